//! Messages, and who gets them.

use super::{Draft, Step, Want, bad_input, refuse};
use crate::{Agent, BadInput, Key, Outcome, Refusal, SessionId, What, limits, text};

impl Draft<'_> {
    pub fn message(&mut self, to: &str, text: &str) -> Step<Outcome> {
        let text = text::lines(text);
        limits::MESSAGE.check(text.chars().count())?;
        if text.trim().is_empty() {
            return bad_input(BadInput::BlankMessage);
        }
        let to = text::excerpt(to);
        // An agent may be called something like "a-team", which reads as a key of no list here.
        let is_ours = |key: &Key| self.lists.iter().any(|list| list.letter == key.list);
        let key = to.parse::<Key>().ok().filter(is_ours);
        let hearers = match key {
            Some(key) => vec![self.holder_to_hear(key)?],
            None => self.crew_to_hear(&to)?,
        };
        let is_for_all = to.eq_ignore_ascii_case("all");
        let audience = (!is_for_all).then(|| hearers.iter().map(|agent| agent.session).collect());
        self.log(key.map(|key| key.id), What::Message { to, text }).audience = audience;
        Ok(Outcome::Sent { to: hearers })
    }

    /// Whoever is on the item: its holder, or else that of its nearest claimed ancestor.
    fn holder_to_hear(&self, key: Key) -> Step<Agent> {
        let item = self.find(key)?;
        let family = [item].into_iter().chain(self.ancestors(item.id)?);
        let mut holders = family.filter_map(|item| item.claim.as_ref()).map(|claim| &claim.holder);
        match holders.find(|holder| Some(holder.session) != self.session()) {
            Some(holder) => Ok(holder.clone()),
            None => refuse(Refusal::NobodyOn { item: item.mention() }),
        }
    }

    fn crew_to_hear(&self, to: &str) -> Step<Vec<Agent>> {
        let name = text::fold(to);
        let session = name.trim_start_matches("session ").parse::<SessionId>().ok();
        self.need([Want::Crew(session)])?;
        let others =
            self.facts.crew.iter().filter(|mate| Some(mate.agent.session) != self.session());
        let live = others.clone().filter(|mate| mate.live).map(|mate| mate.agent.clone());

        let mut hearers: Vec<_> = match session {
            Some(id) => {
                others.map(|mate| &mate.agent).filter(|a| a.session == id).cloned().collect()
            }
            None => live.clone().filter(|a| name == "all" || text::fold(&a.name) == name).collect(),
        };
        let me = self.turn.actor.person().map(|person| person.id);
        if name != "all" && hearers.iter().any(|agent| Some(agent.person.id) == me) {
            hearers.retain(|agent| Some(agent.person.id) == me);
        }
        if hearers.is_empty() {
            return refuse(Refusal::NobodyToHear { to: to.to_owned(), live: live.collect() });
        }
        Ok(hearers)
    }
}
