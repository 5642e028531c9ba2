//! A parent is never done over an open subtask.

use super::{Draft, Step};
use crate::{Actor, Item, State, What, text};

impl Draft<'_> {
    /// Opens the done parents under which this change has put open work, and theirs in turn.
    pub fn reopen_parents(&mut self) -> Step<()> {
        let is_new_there = |item: &&Item| {
            let was_there = |before: &Item| before.is_open() && before.parent == item.parent;
            item.is_open() && !self.stored(item.id).is_some_and(was_there)
        };
        let mut level: Vec<_> = (self.touched().filter(is_new_there))
            .filter_map(|item| Some((item.serial, item.key(), item.parent?)))
            .collect();
        level.sort_unstable_by_key(|&(serial, ..)| serial);

        while !level.is_empty() {
            self.need_items(level.iter().map(|&(.., parent)| parent))?;
            for (_, subtask, id) in std::mem::take(&mut level) {
                let parent = self.item(id)?;
                if parent.state() != State::Done {
                    continue;
                }
                level.extend(parent.parent.map(|above| (parent.serial, parent.key(), above)));
                let reason = format!("Its subtask {subtask} is open");
                self.push_note(id, reason.clone(), String::new(), Actor::Crewlist, self.turn.now)?;
                self.unfinish(id, Actor::Crewlist, Some(reason.clone()))?;
                self.log(Some(id), What::Reopened { note: Some(reason) });
                self.reopened_parents.push(id);
            }
        }
        self.flag_work_on(&self.reopened_parents.clone())
    }

    /// A warning for each parent that an import has left done over an open subtask.
    pub fn done_over_open_subtasks(&self) -> Vec<String> {
        let gained = |item: &&Item| {
            let before = self.stored(item.id).map_or(0, |before| before.derived.open_subtasks);
            item.is_done_over_open_subtasks() && item.derived.open_subtasks > before
        };
        let mut parents: Vec<_> = self.touched().filter(gained).collect();
        parents.sort_unstable_by_key(|item| item.serial);
        let warning = |item: &Item| {
            let title = text::excerpt(&item.title);
            format!("\"{title}\" is done, but has open subtasks. Tick those, or open it again")
        };
        parents.into_iter().map(warning).collect()
    }
}
