//! Where items go: finding a free place, and moving an item there with its subtasks.

use super::{Draft, Step, Want, bad_input, invalid, refuse};
use crate::{
    BadInput, Item, ItemId, Kind, Letter, List, Place, Rank, Refusal, Section, Side, limits, text,
};

/// What contains an item: a section of a list, or a parent.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Home {
    pub list: Letter,
    pub section: Option<String>,
    /// Of the section.
    pub is_parked: bool,
    pub parent: Option<ItemId>,
    pub place: Place,
}

impl Home {
    pub fn of(item: &Item) -> Self {
        let (section, place) = (item.section.clone(), item.place.container());
        Self {
            list: item.list,
            section,
            is_parked: item.in_parked_section,
            parent: item.parent,
            place,
        }
    }

    pub fn under(parent: &Item) -> Self {
        Self { parent: Some(parent.id), place: parent.place.clone(), ..Self::of(parent) }
    }

    pub fn in_section(list: Letter, section: Option<&Section>) -> Self {
        let place = Place::of_section(section.map(|section| &section.rank));
        let is_parked = section.is_some_and(|section| section.is_parked);
        Self {
            list,
            section: section.map(|section| section.name.clone()),
            is_parked,
            parent: None,
            place,
        }
    }

    /// What must be loaded to add at its end.
    pub fn want_end(&self) -> Want {
        Want::Before(self.list, self.place.end())
    }
}

impl Draft<'_> {
    pub fn list(&self, kind: &str) -> Step<&List> {
        Ok(List::find(&self.lists, kind)?)
    }

    /// The top level of a list, in the named section, which is made if it is new.
    pub fn home_in(&mut self, list: Letter, section: Option<&str>) -> Step<Home> {
        let name = text::section_name(section.unwrap_or_default());
        let section = match text::optional_line(&name, limits::SECTION_NAME)? {
            Some(name) => Some(self.section_or_new(list, &name)?),
            None => None,
        };
        Ok(Home::in_section(list, section.as_ref()))
    }

    /// The home of a subtask. `kind` and `section` may be given, but only to agree with the parent's.
    pub fn home_under(
        &self,
        parent: &Item,
        kind: Option<&str>,
        section: Option<&str>,
    ) -> Step<Home> {
        let key = parent.key();
        if parent.kind() == Kind::Question {
            return bad_input(BadInput::SubtaskOfQuestion { parent: key });
        }
        let list = kind.map(|kind| self.list(kind)).transpose()?;
        if list.is_some_and(|list| list.letter.kind() != parent.kind()) {
            return bad_input(BadInput::SubtaskOfOtherKind { parent: key, kind: parent.kind() });
        }
        // "task" names the backlog, and also what an item of any list of tasks is.
        let names_a_list = kind.is_some_and(|kind| text::fold(kind.trim()) != Kind::Task.word());
        let section = section.map(text::section_name).filter(|name| !name.is_empty());
        let is_elsewhere = |name: String| {
            parent.section.as_deref().map(text::name_key) != Some(text::name_key(&name))
        };
        if list.is_some_and(|list| names_a_list && list.letter != parent.list)
            || section.is_some_and(is_elsewhere)
        {
            return bad_input(BadInput::SubtaskElsewhere {
                parent: key,
                home: self.describe(&Home { parent: None, ..Home::of(parent) })?,
            });
        }
        Ok(Home::under(parent))
    }

    /// A free place after all that the home contains.
    pub fn last_place(&self, home: &Home) -> Step<Place> {
        if !self.new_places.contains(&(home.list, home.place.clone())) {
            self.need([home.want_end()])?;
        }
        let last = self.place_before(home.list, &home.place.end());
        let low = last.and_then(|place| home.place.rank_of(place));
        Ok(home.place.child(&Rank::between(low.as_ref(), None)))
    }

    /// A free place next to `anchor`, or the place of `mover` if it is there already.
    pub fn place_beside(&self, mover: &Item, side: Side, anchor: &Item) -> Step<Place> {
        let (list, container) = (anchor.list, anchor.place.container());
        let neighbour = match side {
            Side::Before => {
                self.need([Want::Before(list, anchor.place.clone())])?;
                self.place_before(list, &anchor.place)
            }
            Side::After => {
                self.need([Want::From(list, anchor.place.end())])?;
                self.place_from(list, &anchor.place.end())
            }
        };
        let neighbour = neighbour.and_then(|place| container.rank_of(place));
        let is_mover = |rank| mover.list == list && container.child(rank) == mover.place;
        if neighbour.as_ref().is_some_and(is_mover) {
            return Ok(mover.place.clone());
        }
        let own = container.rank_of(&anchor.place);
        Ok(container.child(&match side {
            Side::Before => Rank::between(neighbour.as_ref(), own.as_ref()),
            Side::After => Rank::between(own.as_ref(), neighbour.as_ref()),
        }))
    }

    /// A free place just after the item.
    pub fn place_after(&self, item: &Item) -> Step<Place> {
        self.need([Want::From(item.list, item.place.end())])?;
        let container = item.place.container();
        let next =
            self.place_from(item.list, &item.place.end()).and_then(|at| container.rank_of(at));
        Ok(container.child(&Rank::between(container.rank_of(&item.place).as_ref(), next.as_ref())))
    }

    fn place_before(&self, list: Letter, bound: &Place) -> Option<&Place> {
        let range = (list, Place::default())..(list, bound.clone());
        let sets = [&self.facts.links.places, &self.links.places].into_iter();
        sets.filter_map(|set| set.range(range.clone()).next_back()).map(|(_, at)| at).max()
    }

    fn place_from(&self, list: Letter, bound: &Place) -> Option<&Place> {
        let range = (list, bound.clone())..(list, Place::default().end());
        let sets = [&self.facts.links.places, &self.links.places].into_iter();
        sets.filter_map(|set| set.range(range.clone()).next()).map(|(_, at)| at).min()
    }

    /// Records an item's place and parent, so that later steps of this change find it there.
    pub fn link(&mut self, id: ItemId) {
        let item = &self.items[&id];
        self.links.places.insert((item.list, item.place.clone()));
        if let Some(parent) = item.parent {
            self.links.subtasks.entry(parent).or_default().push(id);
        }
    }

    /// Moves an item to `place` in `home`, and its subtasks with it.
    pub fn relocate(&mut self, id: ItemId, home: &Home, place: &Place) -> Step<()> {
        let family = self.descendants(&[id])?;
        self.carry(id, &family, home, place)
    }

    /// Like [`Self::relocate`], for a caller that already has the item's descendants.
    pub fn carry(&mut self, id: ItemId, family: &[ItemId], home: &Home, place: &Place) -> Step<()> {
        let item = self.item(id)?;
        let from = item.place.clone();
        if item.kind() != home.list.kind() {
            self.check_new_kind(item, home.list.kind(), !family.is_empty())?;
        }
        if item.parent != home.parent {
            self.revise(id)?.parent = home.parent;
        }
        for &id in [id].iter().chain(family) {
            if self.item(id)?.list != home.list {
                self.change_list_of(id, home.list)?;
            }
            let item = self.touch(id)?;
            item.place = item.place.carried(&from, place);
            item.section.clone_from(&home.section);
            item.in_parked_section = home.is_parked;
            limits::DEPTH.check(item.place.depth())?;
            self.link(id);
        }
        Ok(())
    }

    fn check_new_kind(&self, item: &Item, kind: Kind, has_subtasks: bool) -> Step<()> {
        // Otherwise an agent could do in the person's place what was asked of the person.
        let leaves_person = kind == Kind::Task || item.kind() == Kind::Question;
        if leaves_person && !self.turn.actor.is_human() {
            return refuse(Refusal::StaysWithPerson { item: item.mention(), kind: item.kind() });
        }
        if kind == Kind::Question && (has_subtasks || item.done.is_some()) {
            return invalid(format!(
                "{} is done or has subtasks, so it can't become a question. Add a new one.",
                item.key()
            ));
        }
        if kind != Kind::Task && item.holder().is_some() {
            self.refuse_if_held(item, false)?;
        }
        Ok(())
    }

    fn change_list_of(&mut self, id: ItemId, list: Letter) -> Step<()> {
        let changes_kind = self.item(id)?.kind() != list.kind();
        let item = self.revise(id)?;
        item.list = list;
        if changes_kind {
            item.question = (list.kind() == Kind::Question).then(Box::default);
            item.claim = None;
            item.done.take_if(|done| done.declined && list.kind() == Kind::Task);
            self.assign(id)?;
        }
        Ok(())
    }

    /// Where a home is, in words.
    pub fn describe(&self, home: &Home) -> Step<String> {
        let list = &self.list(&home.list.to_string())?.name;
        Ok(match (home.parent, &home.section) {
            (Some(parent), _) => format!("under {}", self.item(parent)?.key()),
            (None, Some(section)) => format!("{list} / {section}"),
            (None, None) => list.clone(),
        })
    }
}
