//! Moving items back to the very ranks that they had, so that the steps before find them there.

use std::collections::HashMap;

use crate::{
    Container, ItemId, Kind, Position, Rank, UndoStep, What,
    rules::{Draft, Step, Want, invalid, placing::Home},
    text,
};

impl Draft<'_> {
    pub(super) fn move_back(&mut self, step: &UndoStep) -> Step<()> {
        let moved = step.items.iter().filter(|it| it.before.position != it.after.position);
        let moves: Vec<_> = moved.map(|change| (change.id, &change.before.position)).collect();
        if moves.is_empty() {
            return Ok(());
        }
        self.load_destinations(&moves)?;

        let mut occupants: HashMap<_, _> =
            self.all_loaded().map(|item| (item.position(), item.id)).collect();
        for (id, position) in moves {
            occupants.remove(&self.item(id)?.position());
            let home = self.home_of(id, position)?;
            if let Some(occupant) = occupants.insert(position.clone(), id) {
                let place = self.place_after(self.item(occupant)?)?;
                self.relocate(occupant, &home, &place)?;
                occupants.insert(self.item(occupant)?.position(), occupant);
            }
            // Nothing done becomes a question, but an answered one goes back to being one.
            let done = self.touch(id)?.done.take();
            self.relocate(id, &home, &home.place.child(&position.rank))?;
            self.touch(id)?.done = done;
            self.log(Some(id), What::Moved { to: format!("back in {}", self.describe(&home)?) });
        }
        Ok(())
    }

    /// Loads all that moves, and whatever is now in its way, in a few rounds.
    fn load_destinations(&self, moves: &[(ItemId, &Position)]) -> Step<()> {
        let (mut parents, mut sections) = (Vec::new(), Vec::new());
        for (_, position) in moves {
            match position.container {
                Container::Parent(parent) => parents.push(Want::Item(parent)),
                Container::Section(list, _) => sections.push(Want::Sections(list)),
            }
        }
        self.need(parents.into_iter().chain(sections))?;
        self.descendants(&moves.iter().map(|&(id, _)| id).collect::<Vec<_>>())?;
        let mut occupants = Vec::new();
        for &(id, position) in moves {
            let home = self.home_of(id, position)?;
            let just_after = home.place.child(&position.rank).child(&Rank(Vec::new()));
            occupants.push(Want::Before(home.list, just_after));
        }
        self.need(occupants)
    }

    fn home_of(&self, id: ItemId, position: &Position) -> Step<Home> {
        let item = self.item(id)?;
        let home = match &position.container {
            Container::Parent(parent) => {
                let parent = self.item(*parent)?;
                let is_below = parent.list == item.list && item.place.contains(&parent.place);
                if is_below || parent.kind() == Kind::Question {
                    return self.overtaken(parent.id, "has been moved");
                }
                Home::under(parent)
            }
            Container::Section(list, None) => {
                Home::in_section(self.list(&list.to_string())?.letter, None)
            }
            Container::Section(list, Some(name)) => match self.section(*list, name)? {
                Some(section) => Home::in_section(*list, Some(&section)),
                None => {
                    let name = text::excerpt(name);
                    return invalid(format!("The section “{name}” was renamed or removed since."));
                }
            },
        };
        if home.list.kind() != item.kind() && item.claim.is_some() {
            return self.overtaken(id, "has been claimed");
        }
        Ok(home)
    }
}
