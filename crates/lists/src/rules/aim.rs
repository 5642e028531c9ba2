//! A claim that is aimed at a section, a parent or fields.

use super::{Draft, Step, Taker, Want, invalid};
use crate::{
    Aim, Assignee, Filter, Item, Letter, Outcome, Place, Prio, attribute_name, terms, text,
};

/// An [`Aim`], as the project's rows can be asked it.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Target {
    pub list: Letter,
    pub within: Place,
    /// A task has them all.
    pub terms: Vec<String>,
    /// Most such tasks have no field, and so no term.
    pub is_of_normal_prio: bool,
}

impl Target {
    fn has(&self, item: &Item) -> bool {
        let own = terms::of_details(item);
        item.list == self.list
            && self.within.contains(&item.place)
            && self.terms.iter().all(|term| own.contains(term))
            && (!self.is_of_normal_prio || item.prio() == Prio::Normal)
    }
}

impl Draft<'_> {
    pub fn claim_among(&mut self, aim: &Aim) -> Step<Outcome> {
        let (taker, target) = (Taker::of(&self.turn.actor), self.target(aim)?);
        self.need([Want::NextIn(taker.clone(), target.clone())])?;
        let offered = self.all_loaded().filter(|item| taker.may_take(item) && target.has(item));
        match offered.min_by_key(|&item| item.offer_order()).map(Item::key) {
            Some(key) => self.claim(Some(key.into()), false),
            None => Ok(Outcome::NothingThere),
        }
    }

    fn target(&self, aim: &Aim) -> Step<Target> {
        let (list, within) = match (aim.parent, aim.section.as_deref().map(text::section_name)) {
            (Some(_), Some(_)) => return invalid("Give section or parent, not both."),
            (Some(parent), None) => self.find_live(parent).map(|it| (it.list, it.place.clone()))?,
            (None, Some(name)) => {
                let section = self.known_section(self.list_with_section(&name)?, &name)?;
                (section.list, Place::of_section(Some(&section.rank)))
            }
            (None, None) => (Letter::BACKLOG, Place::default()),
        };
        let filter = Filter { fields: aim.fields.clone(), ..Filter::default() };
        let is_of_normal_prio = filter.asks_for_normal_prio();
        let mut terms = Vec::new();
        for (name, value) in text::fields(&aim.fields)? {
            match attribute_name(&name).as_str() {
                "prio" if is_of_normal_prio => {}
                "for" => {
                    self.need([Want::Members])?;
                    let me = self.turn.actor.person();
                    terms.push(terms::assignee(
                        &Assignee::resolve(&value, me, &self.facts.members).0,
                    ));
                }
                name => terms.push(terms::field(name, &self.as_kept(name, value))),
            }
        }
        Ok(Target { list, within, terms, is_of_normal_prio })
    }
}
