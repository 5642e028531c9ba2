//! What our own CSV and Markdown bring back: keys, lists, and questions with their answers.

use std::collections::{HashMap, HashSet};

use super::Run;
use crate::{
    Actor, Choice, ChoiceSource, Done, ExportedAnswer, ItemId, Kind, List, PlanItem, PlanNote,
    limits,
    rules::{Draft, Step},
    text,
};

impl Draft<'_> {
    /// Knows each row by its key, if the file was exported from this project. Another project may
    /// have the same key, but not with the same title, nor every key of the file.
    pub(super) fn match_exported_rows(&self, run: &mut Run, taken: &mut HashSet<ItemId>) {
        let rows = &run.import.plan.items;
        let keyed = rows
            .iter()
            .enumerate()
            .filter_map(|(at, row)| Some((at, row, self.stored(row.exported.as_ref()?.key?.id))));
        let mut projects: HashMap<Option<&str>, (bool, bool)> = HashMap::new();
        for (_, row, item) in keyed.clone() {
            let (has_title, has_all) =
                projects.entry(row.folder.as_deref()).or_insert((false, true));
            *has_title |= item.is_some_and(|item| item.title == row.title);
            *has_all &= item.is_some();
        }
        for (at, row, item) in keyed {
            let (has_title, has_all) = projects[&row.folder.as_deref()];
            let Some(item) = item.filter(|_| has_title || has_all) else { continue };
            if run.ids[at].is_none() && taken.insert(item.id) {
                run.ids[at] = Some(item.id);
            }
        }
    }

    /// Adds the lists that new rows lie in, under their old letters where those are free.
    pub(super) fn add_exported_lists(&mut self, run: &Run) -> Step<()> {
        for (row, _) in run.import.plan.items.iter().zip(&run.ids).filter(|(_, id)| id.is_none()) {
            let Some((exported, name)) = row.exported.as_ref().zip(row.kind.as_ref()) else {
                continue;
            };
            if List::find(&self.lists, name).is_err() {
                let name = text::line(name, limits::NAME, "A list's name")?;
                self.add_list(name, exported.key.map(|key| key.list))?;
            }
        }
        Ok(())
    }

    /// Only a person says no, and an agent could have written the file. Gives the warning if so.
    pub(super) fn import_no(&mut self, id: ItemId, no: Done) -> Step<Option<String>> {
        let (vouches, item) = (self.turn.actor.is_human(), self.touch(id)?);
        if item.kind() == Kind::Task || item.done.is_some() {
            return Ok(None);
        }
        if !vouches {
            return Ok(Some(format!(
                "{} was declined, and is open here: only an import by a person, on the board, brings a No in",
                item.key()
            )));
        }
        item.done = Some(Done { declined: true, ..no });
        Ok(None)
    }

    pub(super) fn fill_exported(&mut self, id: ItemId, given: &PlanItem, source: &str) -> Step<()> {
        let Some(exported) = &given.exported else { return Ok(()) };
        if let Some(at) = exported.added_at {
            self.touch(id)?.added_at = at;
        }
        if self.item(id)?.kind() == Kind::Question {
            self.set_options(id, Some(&given.options), given.recommended.as_deref())?;
            let Some(ExportedAnswer { text, is_assumed }) = &exported.answer else { return Ok(()) };
            // Only a person decides, and an agent could have written this file.
            let origin = match (is_assumed, self.turn.actor.is_human()) {
                (true, _) => ChoiceSource::Assumed,
                (false, true) => ChoiceSource::Given,
                (false, false) => ChoiceSource::Relayed,
            };
            let text = text::line(text, limits::ANSWER, "An answer")?;
            let (by, since) = (Actor::imported(source.to_owned()), self.next_seq());
            let at = exported.done_at.unwrap_or(self.turn.now);
            let item = self.touch(id)?;
            item.done = (!is_assumed).then(|| Done::new(by.clone(), at, since));
            item.question.get_or_insert_default().choice =
                Some(Choice { text, source: origin, by, at, since });
            return Ok(());
        }
        // The row was moved out of the questions by hand.
        let answer = exported.answer.iter().map(|answer| &answer.text);
        let said = given.options.iter().chain(&given.recommended).chain(answer);
        let body: String = said.map(|line| format!("{line}\n")).collect();
        if body.is_empty() {
            return Ok(());
        }
        let summary = Some("Its options and answer".to_owned());
        self.import_note(id, &PlanNote { summary, body, ..PlanNote::default() }, source)
    }
}
