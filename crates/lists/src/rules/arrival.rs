//! Giving a person who has gained the project what was waiting under their name.

use super::{Draft, Step, Want};
use crate::{Assignee, ItemId, PersonId, What, text::fold};

#[derive(Clone, Debug)]
pub struct Arrival {
    pub people: Vec<PersonId>,
    /// The open items that have a `for`, with its value.
    pub items: Vec<(ItemId, String)>,
}

impl Draft<'_> {
    pub fn welcome(&mut self, arrival: &Arrival) -> Step<()> {
        self.need([Want::Members])?;
        let members = &self.facts.members;
        let newcomer = |(id, name): &(ItemId, String)| match Assignee::resolve(name, None, members)
        {
            _ if Assignee::KNOWN_AGENTS.contains(&fold(name).as_str()) => None,
            (Assignee::Person(person), name) if arrival.people.contains(&person) => {
                Some((*id, person, name))
            }
            _ => None,
        };
        let named = Vec::from_iter(arrival.items.iter().filter_map(newcomer));
        self.need_items(named.iter().map(|(id, ..)| *id))?;
        for (id, person, name) in named {
            let (item, who) = (self.item(id)?, Assignee::Person(person));
            // It is theirs already, or a namesake's, or that of someone who goes by another name now.
            let is_placed = matches!(item.assignee, Some(Assignee::Person(holder))
                if Some(holder) != item.added_by || members.iter().any(|it| it.id == holder && it.name == name));
            if !is_placed && self.can_take(item, &who) {
                let item = self.revise(id)?;
                item.assignee = Some(who);
                item.fields.insert("for".to_owned(), name.clone());
                self.log(Some(id), What::edited(vec!["for".to_owned()], vec![name]));
            }
        }
        Ok(())
    }
}
