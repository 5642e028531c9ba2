//! An imported item's content. What passes a limit is kept in a note, not refused.

use crate::{
    Actor, Done, Fields, ItemId, Kind, PlanItem, PlanNote, limits,
    rules::{Draft, Step},
    text,
};

impl Draft<'_> {
    pub(super) fn fill(
        &mut self,
        id: ItemId,
        given: &PlanItem,
        source: &str,
        warnings: &mut Vec<String>,
    ) -> Step<()> {
        let (fields, overflow) = fitting_fields(&given.fields);
        self.merge_fields(id, &fields)?;
        if self.stays_with_asker(self.item(id)?) {
            let title = text::excerpt(&given.title);
            warnings
                .push(format!("\"{title}\" is for no member of this project, so it waits for you"));
        }
        // A file's reader has told of its dates.
        for name in self.item(id)?.unread_dates().filter(|_| !self.takes_only_iso_days) {
            let title = text::excerpt(&given.title);
            warnings.push(format!(
                "\"{title}\" has a {name} that was not understood, so it is only text"
            ));
        }
        let is_question = self.item(id)?.kind() == Kind::Question;
        if let Some(exported) = &given.exported {
            self.fill_exported(id, given, source)?;
            if exported.is_declined && !given.done {
                let at = exported.done_at.unwrap_or(self.turn.now);
                let no = Done::new(Actor::imported(source.to_owned()), at, self.next_seq());
                warnings.extend(self.import_no(id, no)?);
            }
        } else if is_question || !given.options.is_empty() {
            self.set_options(id, Some(&given.options), given.recommended.as_deref())?;
        }
        if is_question && given.done && self.item(id)?.done.is_none() {
            let title = text::excerpt(&given.title);
            warnings
                .push(format!("\"{title}\" is a question, so it stays open until it is answered"));
        }

        let title = text::one_line(&given.title);
        let whole_title = (title != self.item(id)?.title).then_some(("The whole title", title));
        let overflow = (!overflow.is_empty()).then_some(("Fields that did not fit", overflow));
        for (summary, body) in whole_title.into_iter().chain(overflow) {
            let note = PlanNote { summary: Some(summary.into()), body, ..PlanNote::default() };
            self.import_note(id, &note, source)?;
        }
        given.notes.iter().try_for_each(|note| self.import_note(id, note, source))
    }

    pub(super) fn import_note(&mut self, id: ItemId, note: &PlanNote, source: &str) -> Step<()> {
        let name = text::excerpt(note.author.as_deref().unwrap_or(source));
        let whole = text::one_line(note.summary.as_deref().unwrap_or_default());
        let summary = text::shorten(&whole, limits::SUMMARY.most);
        let body = if summary == whole { &note.body } else { &format!("{whole}\n\n{}", note.body) };
        let mut rest = body.as_str();
        loop {
            let (part, after) = rest.split_at(rest.floor_char_boundary(limits::BODY.most));
            if let Some((summary, body)) = text::note(Some(&summary), Some(part))? {
                let author = Actor::Imported { name: name.clone(), is_person: note.is_persons };
                self.push_note(id, summary, body, author, note.at.unwrap_or(self.turn.now))?;
            }
            rest = after;
            if rest.is_empty() {
                return Ok(());
            }
        }
    }
}

/// The fields that are within the limits, and the others as lines of a note.
fn fitting_fields(given: &Fields) -> (Fields, String) {
    let (mut fields, mut overflow) = (Fields::new(), String::new());
    for (name, value) in given {
        let fitting =
            text::field_name(name).ok().zip(text::optional_line(value, limits::FIELD_VALUE).ok());
        match fitting {
            Some((_, None)) => {}
            Some((name, Some(value)))
                if fields.len() < limits::FIELDS.most && !fields.contains_key(&name) =>
            {
                fields.insert(name, value);
            }
            _ => overflow.push_str(&format!("{name}: {value}\n")),
        }
    }
    (fields, overflow)
}
