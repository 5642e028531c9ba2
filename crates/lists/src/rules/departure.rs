//! Handing on what was for a person who has lost the project.

use super::{Draft, Step};
use crate::{Assignee, ItemId, Person, PersonId, WAS_FOR, What};

#[derive(Clone, Debug)]
pub struct Departure {
    /// What is for people who have left.
    pub items: Vec<ItemId>,
    /// Who is still here.
    pub members: Vec<PersonId>,
    /// Who was named to take over from each of those who left.
    pub successors: Vec<(PersonId, Person)>,
    /// Gets the questions and requests whose asker has left.
    pub heir: Person,
}

impl Draft<'_> {
    /// Without a successor, tasks become anyone's. A question or request needs a person, or nobody would be asked.
    pub fn hand_on(&mut self, departure: &Departure) -> Step<()> {
        self.need_items(departure.items.iter().copied())?;
        for &id in &departure.items {
            let is_open = self.item(id)?.is_open();
            let item = if is_open { self.revise(id)? } else { self.touch(id)? };
            let successor = departure.successors.iter().find_map(|(gone, successor)| {
                (is_open && item.assignee == Some(Assignee::Person(*gone))).then_some(successor)
            });
            let was_for = item.fields.remove("for");
            item.fields.extend(was_for.clone().map(|name| (WAS_FOR.to_owned(), name)));
            self.assign(id)?;

            let mut now_for = String::new();
            let item = self.touch(id)?;
            if let Some(successor) = successor {
                item.fields.insert("for".to_owned(), successor.name.clone());
                item.assignee = Some(Assignee::Person(successor.id));
                now_for.clone_from(&successor.name);
            } else if let Some(Assignee::Person(asker)) = item.assignee
                && !departure.members.contains(&asker)
            {
                item.assignee = Some(Assignee::Person(departure.heir.id));
                now_for.clone_from(&departure.heir.name);
            }
            let was_for = was_for.map(|name| (WAS_FOR.to_owned(), name));
            let (parts, values) = [("for".to_owned(), now_for)].into_iter().chain(was_for).unzip();
            // What is finished is for the history, and no news.
            self.log(Some(id), What::edited(parts, values)).audience = (!is_open).then(Vec::new);
        }
        Ok(())
    }
}
