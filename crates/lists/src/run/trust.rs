//! Whose words may start an agent on a person's computer without that person's tap.

use super::{Approval, Why};
use crate::{Actor, Event, Instructions, Item, PersonId, SessionId, What};

/// These fields take only values that say nothing.
const WORDLESS: [&str; 3] = ["prio", "due", "start"];

pub struct Trust {
    /// The runner's own person.
    pub person: PersonId,
    /// Those of that person's runs.
    pub sessions: Vec<SessionId>,
    /// Named on the runner's side. Their agents and tokens count too.
    pub named: Vec<PersonId>,
    pub everyone: bool,
}

impl Trust {
    /// The first thing that the agent would read and that nobody vouches for. `events` are those of
    /// the `items`, and the messages to the run.
    pub fn objection(
        &self,
        approval: Approval,
        items: &[Item],
        events: &[Event],
        instructions: Option<&Instructions>,
    ) -> Option<Why> {
        let item_of = |event: &Event| {
            event.item.as_ref().and_then(|about| items.iter().find(|it| it.id == about.key.id))
        };
        let new = Vec::from_iter(events.iter().filter(|event| event.seq > approval.seq));
        let written = new.iter().find(|it| has_words(it, item_of(it)) && !self.covers(&it.actor));
        if let Some(event) = written {
            let on = item_of(event).map(Item::key);
            return Some(Why::Unapproved { by: event.actor.full_name(), on });
        }
        // An import logs no event for each item.
        let was_logged = |item: &Item| {
            let mut additions = new.iter().filter(|event| event.what == What::Added);
            additions.any(|event| item_of(event).is_some_and(|it| it.id == item.id))
        };
        if let Some(item) = items.iter().find(|it| it.added_at > approval.at && !was_logged(it)) {
            return Some(Why::Unapproved { by: "an import".into(), on: Some(item.key()) });
        }
        let changed = instructions.filter(|it| it.at > approval.at);
        let foreign = changed.filter(|it| !self.covers(&Actor::Person(it.by.clone())));
        foreign.map(|it| Why::Unapproved { by: it.by.name.clone(), on: None })
    }

    fn covers(&self, actor: &Actor) -> bool {
        let is_own = match actor {
            Actor::Person(person) | Actor::NtfyButton(person) => person.id == self.person,
            Actor::Agent(agent) => self.sessions.contains(&agent.session),
            // These two have only fixed words. A forge's user is someone else.
            Actor::Crewlist | Actor::Forge { user: None, .. } => true,
            Actor::Card { .. } | Actor::Imported { .. } | Actor::Forge { .. } => false,
        };
        is_own || actor.person().is_some_and(|it| self.everyone || self.named.contains(&it.id))
    }
}

fn has_words(event: &Event, item: Option<&Item>) -> bool {
    match &event.what {
        What::Edited { parts, .. } => parts.iter().any(|part| !WORDLESS.contains(&part.as_str())),
        // A branch's code is merged into the worktree, and may be run there.
        What::Ticked { note } => note.is_some() || item.is_some_and(|it| it.branch().is_some()),
        What::Added
        | What::Noted { .. }
        | What::NoteEdited { .. }
        | What::Reopened { .. }
        | What::Overturned { .. }
        | What::Chosen { .. }
        | What::Declined { .. }
        | What::Moved { .. }
        | What::Restored
        | What::Message { .. } => true,
        _ => false,
    }
}
