//! Headings in a list. Their items carry the name and the rank, so a change here rewrites those.

use super::{Draft, Step, Want, invalid, placing::Home, refuse};
use crate::{
    How, Item, ItemId, Letter, Outcome, Place, Rank, Refusal, Section, SectionChange, Side, What,
    limits, text,
};

impl Draft<'_> {
    pub fn section(&self, list: Letter, name: &str) -> Step<Option<Section>> {
        let key = (list, text::name_key(name));
        if let Some(changed) = self.sections.get(&key) {
            return Ok(changed.clone());
        }
        if !self.facts.known.contains(&Want::Sections(list)) {
            self.need([Want::Section(list, key.1.clone())])?;
        }
        Ok(self.facts.sections.get(&key).cloned())
    }

    /// All of a list's sections, in no order.
    pub fn sections_of(&self, list: Letter) -> Step<impl Iterator<Item = &Section>> {
        self.need([Want::Sections(list)])?;
        let stored = self.facts.sections.iter().filter(|(key, _)| !self.sections.contains_key(key));
        let all = stored.map(|(_, section)| section).chain(self.sections.values().flatten());
        Ok(all.filter(move |section| section.list == list))
    }

    pub fn section_or_new(&mut self, list: Letter, name: &str) -> Step<Section> {
        if let Some(section) = self.section(list, name)? {
            return Ok(section);
        }
        let last = match self.last_new_section.get(&list) {
            Some(rank) => Some(rank),
            None => self.sections_of(list)?.map(|section| &section.rank).max(),
        };
        let rank = Rank::between(last, None);
        let section = Section { list, name: name.to_owned(), rank, is_parked: false };
        self.last_new_section.insert(list, section.rank.clone());
        self.new_places.insert((list, Place::of_section(Some(&section.rank))));
        self.sections.insert((list, text::name_key(name)), Some(section.clone()));
        Ok(section)
    }

    pub fn known_section(&self, list: Letter, name: &str) -> Step<Section> {
        if let Some(section) = self.section(list, name)? {
            return Ok(section);
        }
        let mut all: Vec<_> = self.sections_of(list)?.collect();
        all.sort_by_key(|&section| &section.rank);
        let sections = all.iter().take(20).map(|section| section.name.clone()).collect();
        refuse(Refusal::UnknownSection { asked: text::excerpt(name), sections })
    }

    pub fn change_section(&mut self, change: &SectionChange) -> Step<Outcome> {
        let name = checked_name(&change.name, "name")?;
        if change.remove
            && (change.rename.is_some() || change.beside.is_some() || change.park == Some(true))
        {
            return invalid(
                "remove goes alone. Leave out rename, before, after and park, or remove.",
            );
        }
        let list = match &change.kind {
            Some(kind) => self.list(kind)?.letter,
            None => self.list_with_section(&name)?,
        };
        let (name, how) = if change.remove {
            let section = self.known_section(list, &name)?;
            self.empty_into(list, &Place::of_section(Some(&section.rank)), list)?;
            self.sections.insert((list, text::name_key(&section.name)), None);
            (section.name, How::Removed)
        } else {
            self.reshape_section(list, &name, change)?
        };
        self.settle()?;
        let list = self.list(&list.to_string())?.clone();
        if how != How::Unchanged {
            let (list, name, how) = (list.name.clone(), name.clone(), how.clone());
            self.log(None, What::SectionChanged { list, name, how });
        }
        let is_parked = self.section(list.letter, &name)?.is_some_and(|it| it.is_parked);
        Ok(Outcome::SectionChanged { list, name, is_parked, how })
    }

    /// The first list that has such a section, or else the backlog.
    pub fn list_with_section(&self, name: &str) -> Step<Letter> {
        self.need(self.lists.iter().map(|list| Want::Sections(list.letter)))?;
        let has = |&list: &Letter| self.facts.sections.contains_key(&(list, text::name_key(name)));
        Ok(self.lists.iter().map(|list| list.letter).find(has).unwrap_or(Letter::BACKLOG))
    }

    fn reshape_section(
        &mut self,
        list: Letter,
        name: &str,
        change: &SectionChange,
    ) -> Step<(String, How)> {
        let is_new = self.section(list, name)?.is_none();
        let before = match change.rename {
            Some(_) => self.known_section(list, name)?,
            None => self.section_or_new(list, name)?,
        };
        let mut after =
            Section { is_parked: change.park.unwrap_or(before.is_parked), ..before.clone() };
        if let Some(rename) = &change.rename {
            after.name = checked_name(rename, "rename")?;
            if self.section(list, &after.name)?.is_some_and(|other| other != before) {
                return refuse(Refusal::NameTaken { name: after.name });
            }
        }
        if let Some((side, anchor)) = &change.beside {
            let anchor = self.known_section(list, &text::section_name(anchor))?;
            after.rank = self.rank_beside(&before, *side, &anchor)?;
        }
        if after != before {
            self.replace_section(&before, &after)?;
        }
        let how = match () {
            () if is_new => How::Added,
            () if after.name != before.name => How::Renamed { from: before.name },
            () if after.rank != before.rank => How::Moved,
            () if after.is_parked != before.is_parked => How::parking(after.is_parked),
            () => How::Unchanged,
        };
        Ok((after.name, how))
    }

    /// Gives a section, and so its items, another name, rank or state.
    pub fn replace_section(&mut self, before: &Section, after: &Section) -> Step<()> {
        let [from, to] = [before, after].map(|section| Place::of_section(Some(&section.rank)));
        for id in self.items_within(before.list, &from)? {
            let item = self.touch(id)?;
            item.place = item.place.carried(&from, &to);
            (item.section, item.in_parked_section) = (Some(after.name.clone()), after.is_parked);
        }
        self.sections.insert((before.list, text::name_key(&before.name)), None);
        self.sections.insert((after.list, text::name_key(&after.name)), Some(after.clone()));
        Ok(())
    }

    fn rank_beside(&self, mover: &Section, side: Side, anchor: &Section) -> Step<Rank> {
        if mover == anchor {
            return invalid("A section can't go beside itself. Name another one.");
        }
        let (ranks, own) = (self.sections_of(anchor.list)?.map(|s| &s.rank), Some(&anchor.rank));
        let (low, high) = match side {
            Side::Before => (ranks.filter(|&rank| *rank < anchor.rank).max(), own),
            Side::After => (own, ranks.filter(|&rank| *rank > anchor.rank).min()),
        };
        let is_there = [low, high].contains(&Some(&mover.rank));
        Ok(if is_there { mover.rank.clone() } else { Rank::between(low, high) })
    }

    /// The items that a place contains, in order, so each is followed by its descendants.
    pub fn items_within(&self, list: Letter, place: &Place) -> Step<Vec<ItemId>> {
        if !self.facts.known.contains(&Want::Within(list, Place::default())) {
            self.need([Want::Within(list, place.clone())])?;
        }
        let within =
            self.all_loaded().filter(|item| item.list == list && place.contains(&item.place));
        let mut items: Vec<_> = within.collect();
        items.sort_by_key(|&item| &item.place);
        Ok(items.iter().map(|item| item.id).collect())
    }

    /// Moves all that a place contains to the part of a list that has no section.
    pub fn empty_into(&mut self, list: Letter, place: &Place, to: Letter) -> Step<()> {
        let items = self.items_within(list, place)?;
        let is_subtask = |id| self.loaded(id).is_some_and(|item: &Item| item.parent.is_some());
        let families: Vec<_> = items.chunk_by(|_, &next| is_subtask(next)).collect();
        let home = Home::in_section(to, None);
        for family in families {
            self.carry(family[0], &family[1..], &home, &self.last_place(&home)?)?;
        }
        Ok(())
    }
}

fn checked_name(name: &str, argument: &str) -> Result<String, Refusal> {
    text::line(&text::section_name(name), limits::SECTION_NAME, argument)
}
