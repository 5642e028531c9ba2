//! Changing an item's content and its place.

use super::{Draft, Step, bad_input, invalid, placing::Home, refuse};
use crate::{
    Actor, BadInput, ChoiceSource, Did, Edit, Item, ItemId, Kind, Outcome, Place, Question,
    Refusal, Removed, Side, SideEffect, What, limits, text,
};

impl Draft<'_> {
    pub fn edit(&mut self, edit: &Edit) -> Step<Outcome> {
        let id = edit.key.key.id;
        let did = self.apply_edit(edit)?;
        self.settle()?;
        match did {
            Did::Delete { .. } if self.changes.is_empty() => {
                self.changed_with(edit.add_note.as_deref(), id, did)
            }
            did => self.changed(id, did),
        }
    }

    /// The edit, short of settling.
    pub fn apply_edit(&mut self, edit: &Edit) -> Step<Did> {
        let named = edit.parent.flatten().into_iter().chain(edit.beside.map(|(_, key)| key));
        let named = named.chain(edit.needs.iter().flatten().copied()).chain([edit.key.key]);
        self.need_items(named.map(|key| key.id))?;

        let item = self.find(edit.key.key)?;
        let (id, was_deleted) = (item.id, item.deleted_with.is_some());
        if was_deleted && edit.delete == Some(true) {
            return Ok(Did::Delete { subtasks: 0 });
        }
        self.check_version(edit.key)?;
        let restored = match (was_deleted, edit.delete) {
            (true, Some(false)) => Some(self.restore(id)?),
            _ => self.find_live(edit.key.key).map(|_| None)?,
        };

        // The move goes first: it may make the item a question, which can then take options.
        let moved = self.edit_place(id, edit)?;
        let (mut parts, values): (Vec<_>, _) = self.edit_content(id, edit)?.into_iter().unzip();
        let rewired = |item: &Item| (item.parent, item.needs.clone());
        if self.stored(id).map(rewired) != Some(rewired(self.item(id)?)) {
            self.refuse_loops(&[id])?;
        }
        if !parts.is_empty() {
            self.log(Some(id), What::edited(parts.clone(), values));
        }
        if let Some(to) = moved {
            self.log(Some(id), What::Moved { to });
            parts.push("place".into());
        }
        if let Some(summary) =
            self.add_note(id, edit.summary.as_deref(), edit.add_note.as_deref())?
        {
            self.log_with_note(id, What::Noted { summary });
            parts.push("note".into());
        }
        let did = match (edit.delete, restored) {
            (Some(true), _) => Did::Delete { subtasks: self.delete(id, edit.force)? },
            (_, Some(subtasks)) => Did::Restore { subtasks },
            _ => {
                let item = self.item(id)?;
                let removed = self.stored(id).map(|before| removed(before, item));
                let kept = edit.padding.iter().copied().filter(|part| has(item, part)).collect();
                Did::Edit { parts, removed: Box::new(removed.unwrap_or_default()), kept }
            }
        };
        Ok(did)
    }

    /// Gives the names of the parts that changed, each with what it now is.
    fn edit_content(&mut self, id: ItemId, edit: &Edit) -> Step<Vec<(String, String)>> {
        let mut parts = Vec::new();
        if let Some(title) = &edit.title {
            let title = text::line(title, limits::TITLE, "title")?;
            if title != self.item(id)?.title {
                self.revise(id)?.title.clone_from(&title);
                parts.push(("title".into(), title));
            }
        }
        for name in self.merge_fields(id, &edit.fields)? {
            let value = self.item(id)?.fields.get(&name).cloned().unwrap_or_default();
            parts.push((name, value));
        }
        if let Some(needs) = &edit.needs
            && self.set_needs(id, needs)?
        {
            let keys: Vec<_> = self.item(id)?.needs.iter().map(ToString::to_string).collect();
            parts.push(("needs".into(), keys.join(", ")));
        }
        if (edit.options.is_some() || edit.recommended.is_some())
            && self.set_options(id, edit.options.as_deref(), edit.recommended.as_deref())?
        {
            let options = self.item(id)?.question.as_deref().map(options_in_brief);
            parts.push(("options".into(), options.unwrap_or_default()));
        }
        if let Some(number) = edit.remove_note {
            self.remove_note(id, number)?;
            parts.push(("notes".into(), format!("without note {number}")));
        }
        if parts.iter().any(|(part, _)| part == "title" || part == "options") {
            self.refuse_rewording(id)?;
        }
        Ok(parts)
    }

    /// A person's answer or tick must not come to stand under words that they never saw.
    fn refuse_rewording(&self, id: ItemId) -> Step<()> {
        let item = self.item(id)?;
        let is_by_person = item.done.as_ref().is_some_and(|done| done.by.is_human());
        if is_by_person && item.kind() != Kind::Task && !self.turn.actor.is_human() {
            return invalid(format!(
                "A person dealt with {} as it stands, so its words stay. To ask for something \
                 else, add another.",
                item.key()
            ));
        }
        Ok(())
    }

    /// Says where the item went, if it moved.
    fn edit_place(&mut self, id: ItemId, edit: &Edit) -> Step<Option<String>> {
        let item = self.item(id)?.clone();
        let asked = self.asked_home(&item, edit)?;
        let (home, place, to) = match (edit.beside, asked) {
            (Some((side, anchor)), asked) => {
                let anchor = self.find_live(anchor)?;
                let home = Home::of(anchor);
                let key = anchor.key();
                let fits = |asked: Home| {
                    ((edit.kind.is_none() && edit.section.is_none()) || asked.list == home.list)
                        && (edit.section.is_none() || asked.section == home.section)
                        && (edit.parent.is_none() || asked.parent == home.parent)
                };
                if !asked.is_none_or(fits) {
                    return bad_input(BadInput::NeighbourElsewhere { neighbour: key });
                }
                if anchor.id == id
                    || (anchor.list == item.list && item.place.contains(&anchor.place))
                {
                    return bad_input(BadInput::BesideItself);
                }
                let side_word = if side == Side::Before { "before" } else { "after" };
                (home, self.place_beside(&item, side, anchor)?, format!("{side_word} {key}"))
            }
            (None, Some(home)) if home != Home::of(&item) => {
                let (place, to): (Place, _) = (self.last_place(&home)?, self.describe(&home)?);
                (home, place, to)
            }
            (None, _) => return Ok(None),
        };
        if (home.list, &place) == (item.list, &item.place) {
            return Ok(None);
        }
        self.refuse_unasked_parting(&item, &home, edit)?;
        let kind = home.list.kind();
        if kind != item.kind() && self.turn.actor.is_human() {
            self.free_family(id)?;
        }
        self.relocate(id, &home, &place)?;
        if kind != Kind::Question {
            self.keep_question_as_note(&item)?;
        }
        if kind == Kind::Task {
            self.keep_no_as_note(&item)?;
        }
        Ok(Some(to))
    }

    /// A claim does not outlast a change of kind, and its holder has to hear that.
    fn free_family(&mut self, id: ItemId) -> Step<()> {
        let mut family = self.descendants(&[id])?;
        family.insert(0, id);
        self.locate_holders(family.iter().copied())?;
        for member in family {
            if self.item(member)?.claim.is_some() {
                self.note_side_effect(self.item(member)?.mention(), SideEffect::EndsClaim);
                self.let_go(member, None)?;
            }
        }
        Ok(())
    }

    /// For an item that is now a task, which can't be declined.
    fn keep_no_as_note(&mut self, was: &Item) -> Step<()> {
        let Some(no) = was.done.as_ref().filter(|done| done.declined) else { return Ok(()) };
        self.note_side_effect(was.mention(), SideEffect::TakesBackNo);
        let why = no.note.iter().map(|why| format!(": {why}")).collect::<String>();
        let body = format!("It was a {}, and a person said no{why}", was.kind().word());
        let summary = text::shorten(&body, limits::SUMMARY.most);
        self.push_note(was.id, summary, body, Actor::Crewlist, self.turn.now)
    }

    /// For an item that is no question any more.
    fn keep_question_as_note(&mut self, was: &Item) -> Step<()> {
        let Some(question) = was.question.as_deref().filter(|it| **it != Question::default())
        else {
            return Ok(());
        };
        self.note_side_effect(was.mention(), SideEffect::EndsQuestion);
        let summary = match &question.choice {
            Some(choice) => {
                let how =
                    if choice.source == ChoiceSource::Assumed { "assumed" } else { "answered" };
                format!("It was a question, {how}: {}", choice.text)
            }
            None => "It was a question".to_owned(),
        };
        let options = question.options.iter().map(|option| format!("\n- {option}"));
        let body = format!("{summary}\n{}", options.collect::<String>());
        let summary = text::shorten(&summary, limits::SUMMARY.most);
        // Not in the mover's name, since it quotes what agents wrote.
        self.push_note(was.id, summary, body, Actor::Crewlist, self.turn.now)
    }

    /// What needs a parent waits for its subtasks, so none leaves as a side effect of a move. A
    /// person who drags one beside another item sees where it lands.
    fn refuse_unasked_parting(&self, item: &Item, home: &Home, edit: &Edit) -> Step<()> {
        let is_human = self.turn.actor.is_human();
        let is_asked = edit.parent.is_some() || (is_human && edit.beside.is_some());
        let Some(parent) = item.parent_key().filter(|_| home.parent != item.parent && !is_asked)
        else {
            return Ok(());
        };
        let otherwise = match home.parent {
            _ if is_human => "or move this out of its parent first".to_owned(),
            Some(other) => format!("or also give parent: {}", self.item(other)?.key()),
            None => "or also give parent: \"\" to make this an item of its own".to_owned(),
        };
        invalid(format!(
            "{} is a subtask of {parent}, and that move would take it out. Move {parent} instead, \
             {otherwise}.",
            item.key()
        ))
    }

    /// The home that `parent`, `kind` and `section` ask for, if any of them is given.
    fn asked_home(&mut self, item: &Item, edit: &Edit) -> Step<Option<Home>> {
        if let Some(Some(parent)) = edit.parent {
            let parent = self.find_live(parent)?;
            if parent.list == item.list
                && (parent.id == item.id || item.place.contains(&parent.place))
            {
                let mut path = vec![item.mention(), parent.mention(), item.mention()];
                path.truncate(if parent.id == item.id { 2 } else { 3 });
                return refuse(Refusal::Loop { path });
            }
            return self
                .home_under(parent, edit.kind.as_deref(), edit.section.as_deref())
                .map(Some);
        }
        if edit.kind.is_none() && edit.section.is_none() && edit.parent.is_none() {
            return Ok(None);
        }
        let list = match &edit.kind {
            Some(kind) => self.list(kind)?.letter,
            None => item.list,
        };
        let home = self.home_in(list, edit.section.as_deref().or(item.section.as_deref()))?;
        // Naming the list and section that a subtask is in leaves it under its parent.
        let stays = edit.parent.is_none() && (list, &home.section) == (item.list, &item.section);
        Ok(Some(if stays { Home::of(item) } else { home }))
    }
}

fn removed(before: &Item, now: &Item) -> Removed {
    let options = |item: &Item| item.question.clone().unwrap_or_default().options;
    let mut removed = Removed {
        parent: before.parent_key().filter(|_| before.parent != now.parent),
        section: before.section.clone().filter(|_| now.section.is_none()),
        needs: before.needs.clone(),
        options: options(before),
        fields: before.fields.clone(),
    };
    removed.needs.retain(|need| now.needs.iter().all(|kept| kept.id != need.id));
    removed.options.retain(|option| !options(now).contains(option));
    removed.fields.retain(|name, _| !now.fields.contains_key(name));
    removed
}

fn has(item: &Item, part: &str) -> bool {
    match part {
        "parent" => item.parent.is_some(),
        "section" => item.section.is_some(),
        "needs" => !item.needs.is_empty(),
        "options" => item.question.as_ref().is_some_and(|question| !question.options.is_empty()),
        _ => false,
    }
}

pub(super) fn options_in_brief(question: &Question) -> String {
    let option = |at| {
        let mark = if question.recommended == Some(at) { " (recommended)" } else { "" };
        format!("{}{mark}", question.name_of(at))
    };
    (0..question.options.len()).map(option).collect::<Vec<_>>().join("; ")
}
