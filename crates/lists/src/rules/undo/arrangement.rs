//! Putting back lists, sections, views, the gate and the standing instructions.

use crate::{
    Diff, How, Letter, List, Place, Rank, Section, UndoStep, View, What, limits,
    rules::{Draft, Step, Want, invalid},
    text::{self, name_key},
};

fn changed_since<T>(thing: &str, name: &str) -> Step<T> {
    invalid(format!("The {thing} “{}” has been changed or used since.", text::excerpt(name)))
}

/// How the undo changes something that was called `before`, and is called `after`.
fn how(before: Option<&str>, after: Option<&str>, otherwise: How) -> How {
    match (before, after) {
        (None, _) => How::Removed,
        (_, None) => How::Added,
        (Some(before), Some(after)) if before != after => How::Renamed { from: after.to_owned() },
        _ => otherwise,
    }
}

impl Draft<'_> {
    /// Brings back removed lists, and old names.
    pub(super) fn bring_back_lists(&mut self, step: &UndoStep) -> Step<()> {
        for Diff { before, after } in &step.lists {
            let Some(before) = before else { continue };
            let now = self.lists.iter().position(|list| list.letter == before.letter);
            let name_now = now.map(|at| &self.lists[at].name);
            let namesake = List::find(&self.lists, &before.name);
            if name_now != after.as_ref().map(|after| &after.name)
                || namesake.is_ok_and(|other| other.letter != before.letter)
            {
                return changed_since("list", name_now.unwrap_or(&before.name));
            }
            match now {
                Some(at) => self.lists[at].name.clone_from(&before.name),
                None => _ = self.add_list(before.name.clone(), Some(before.letter))?,
            }
            let how = how(Some(&before.name), after.as_ref().map(|it| &*it.name), How::Changed);
            self.log(None, What::ListChanged { name: before.name.clone(), how });
        }
        Ok(())
    }

    /// Moves what is deleted in the added lists to the backlog, and gives their letters.
    pub(super) fn empty_added_lists(&mut self, step: &UndoStep) -> Step<Vec<Letter>> {
        let added = step.lists.iter().filter(|diff| diff.before.is_none());
        let mut letters = Vec::new();
        for List { letter, name, .. } in added.filter_map(|diff| diff.after.as_ref()) {
            self.need([Want::Views, Want::Sections(*letter)])?;
            let shows_it = |view: &View| {
                view.filter.kind == Some(letter.to_string())
                    && !self.changes.removed_views.contains(&name_key(&view.name))
            };
            if !self.lists.iter().any(|list| (list.letter, &list.name) == (*letter, name))
                || self.facts.views.iter().any(shows_it)
                || self.sections_of(*letter)?.next().is_some()
                || self.is_in_use(*letter, &Place::default())?
            {
                return changed_since("list", name);
            }
            self.empty_into(*letter, &Place::default(), Letter::BACKLOG)?;
            self.log(None, What::ListChanged { name: name.clone(), how: How::Removed });
            letters.push(*letter);
        }
        Ok(letters)
    }

    fn is_in_use(&self, list: Letter, place: &Place) -> Step<bool> {
        let mut within = self.items_within(list, place)?.into_iter();
        Ok(within.any(|id| self.loaded(id).is_some_and(|item| item.deleted_with.is_none())))
    }

    /// Brings back removed sections, and old names and ranks.
    pub(super) fn bring_back_sections(&mut self, step: &UndoStep) -> Step<()> {
        for Diff { before, after } in &step.sections {
            let Some(before) = before else { continue };
            self.need([Want::Sections(before.list)])?;
            let now = match after {
                Some(after) => match self.section(after.list, &after.name)? {
                    Some(now) if before.rank == after.rank || now.rank == after.rank => Some(now),
                    _ => return changed_since("section", &after.name),
                },
                None => None,
            };
            if self.section(before.list, &before.name)?.is_some_and(|it| Some(&it) != now.as_ref())
            {
                return changed_since("section", &before.name);
            }
            let rank = match (&now, after) {
                (Some(now), Some(after)) if before.rank == after.rank => now.rank.clone(),
                _ => self.free_rank_at(before)?,
            };
            let has_parked =
                after.as_ref().is_some_and(|after| after.is_parked != before.is_parked);
            let is_parked = now.as_ref().filter(|_| !has_parked).unwrap_or(before).is_parked;
            let section = Section { rank, is_parked, ..before.clone() };
            match &now {
                Some(now) => self.replace_section(now, &section)?,
                None => {
                    self.sections.insert((section.list, name_key(&section.name)), Some(section));
                }
            }
            let how = how(
                Some(&before.name),
                after.as_ref().map(|it| &*it.name),
                if has_parked { How::parking(is_parked) } else { How::Moved },
            );
            self.log_section(before, how)?;
        }
        Ok(())
    }

    /// The section's own rank, or one just before if another section has taken that.
    fn free_rank_at(&self, section: &Section) -> Step<Rank> {
        let ranks: Vec<_> = self.sections_of(section.list)?.map(|other| &other.rank).collect();
        let below = ranks.iter().copied().filter(|&rank| *rank < section.rank).max();
        Ok(match ranks.contains(&&section.rank) {
            true => Rank::between(below, Some(&section.rank)),
            false => section.rank.clone(),
        })
    }

    /// A section that only came with an item stays, if others have put items in it.
    pub(super) fn withdraw_sections(&mut self, step: &UndoStep) -> Step<()> {
        let added = step.sections.iter().filter(|diff| diff.before.is_none());
        let added: Vec<_> = added.filter_map(|diff| diff.after.as_ref()).collect();
        let lists = added.iter().map(|section| section.list);
        self.need(lists.clone().map(Want::Sections))?;
        if added.len() > 1 {
            // One query for an import's sections, however many.
            self.need(lists.map(|list| Want::Within(list, Place::default())))?;
        }
        for section in added {
            let now = self.section(section.list, &section.name)?;
            match now.map(|now| Place::of_section(Some(&now.rank))) {
                Some(place) if !self.is_in_use(section.list, &place)? => {
                    self.empty_into(section.list, &place, section.list)?;
                    self.sections.insert((section.list, name_key(&section.name)), None);
                    if !step.is_import {
                        self.log_section(section, How::Removed)?;
                    }
                }
                _ if step.items.is_empty() && step.added_items.is_empty() => {
                    return changed_since("section", &section.name);
                }
                _ => {}
            }
        }
        Ok(())
    }

    fn log_section(&mut self, section: &Section, how: How) -> Step<()> {
        let list = self.list(&section.list.to_string())?.name.clone();
        self.log(None, What::SectionChanged { list, name: section.name.clone(), how });
        Ok(())
    }

    pub(super) fn put_back_views(&mut self, step: &UndoStep) -> Step<()> {
        for Diff { before, after } in &step.views {
            self.need([Want::Views])?;
            let views = &self.facts.views;
            let named =
                |view: &View| views.iter().find(|it| name_key(&it.name) == name_key(&view.name));
            if let Some(after) = after {
                if named(after) != Some(after) {
                    return changed_since("view", &after.name);
                }
                self.changes.removed_views.push(name_key(&after.name));
            }
            if let Some(before) = before {
                if named(before).is_some_and(|other| Some(other) != after.as_ref()) {
                    return changed_since("view", &before.name);
                }
                limits::VIEWS.check(views.len() + usize::from(after.is_none()))?;
                before.filter.kind.as_ref().map(|list| self.list(list)).transpose()?;
                self.changes.views.push(before.clone());
            }
            let [before, after] = [before, after].map(|view| view.as_ref().map(|it| &*it.name));
            let name = before.or(after).unwrap_or_default().to_owned();
            self.log(None, What::ViewChanged { name, how: how(before, after, How::Changed) });
        }
        Ok(())
    }

    pub(super) fn put_back_policy(&mut self, step: &UndoStep) -> Step<()> {
        if let Some(Diff { before, after }) = step.gate {
            if self.gate() != after {
                return invalid("The gate has been changed since.");
            }
            self.set_gate(before)?;
        }
        if let Some(Diff { before, after }) = &step.instructions {
            if self.instructions()? != after {
                return invalid("The standing instructions have been changed since.");
            }
            self.set_instructions(before)?;
        }
        Ok(())
    }
}
