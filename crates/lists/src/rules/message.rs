//! Messages, and who gets them.

use super::{Draft, Step, Want, bad_input, invalid, refuse};
use crate::{
    Actor, Agent, BadInput, Crewmate, Key, Outcome, Person, PersonId, Refusal, Seq, SessionId,
    Time, What, limits, text,
};

/// What an agent calls the person whom it acts for.
const OWN_PERSON: [&str; 4] = ["you", "me", "human", "user"];

/// A message's place in the thread between people and one session.
#[derive(Clone, Debug)]
pub struct ThreadEntry {
    pub seq: Seq,
    pub at: Time,
    pub agent: Agent,
    pub person: PersonId,
    pub to_person: bool,
}

/// Someone on the project who can sign in, and so read a message.
#[derive(Clone, Debug)]
pub struct Correspondent {
    pub person: Person,
    /// Their latest message to the session that asks.
    pub last_wrote: Option<Seq>,
}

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
        if let Some(key) = to.parse::<Key>().ok().filter(is_ours) {
            let holder = self.holder_to_hear(key)?;
            self.need([Want::Crew(None)])?;
            self.add_to_threads([&holder]);
            let (agent, readers) = (Some(holder.name.clone()), vec![holder]);
            let crossed = self.await_receipts(&readers);
            let what = What::Message { to, text, agent, crossed: crossed.clone() };
            self.log(Some(key.id), what).audience = Some(vec![readers[0].session]);
            return Ok(Outcome::Sent { to: readers, ended: false, crossed: !crossed.is_empty() });
        }

        let name = text::fold(&to);
        let session = name.trim_start_matches("session ").parse::<SessionId>().ok();
        let (is_for_all, crew) = (name == "all", self.crew_to_hear(&name, session)?);
        if let Some(me) = self.turn.actor.agent().filter(|_| !is_for_all && session.is_none())
            && let Some(person) = self.person_to_read(me, &name, !crew.is_empty())?
        {
            return Ok(self.message_person(me.clone(), person, text));
        }
        if crew.is_empty() {
            let live = self.others().filter(|mate| mate.live).map(|mate| mate.agent.clone());
            return refuse(Refusal::NobodyToHear { to, live: live.collect() });
        }

        let listeners = crew.iter().filter(|mate| !(is_for_all && mate.is_script));
        self.add_to_threads(listeners.map(|mate| &mate.agent));
        let audience = (!is_for_all).then(|| crew.iter().map(|mate| mate.agent.session).collect());
        let agent = session.map(|_| crew[0].agent.name.clone());
        let ended = crew.iter().all(|mate| !mate.live);
        let readers: Vec<_> = crew.into_iter().map(|mate| mate.agent).collect();
        let crossed = if is_for_all || ended { Vec::new() } else { self.await_receipts(&readers) };
        let sent = Outcome::Sent { to: readers, ended, crossed: !crossed.is_empty() };
        self.log(None, What::Message { to, text, agent, crossed }).audience = audience;
        Ok(sent)
    }

    /// For the next event, if an agent sends it. Gives the readers whose own message it crosses.
    fn await_receipts(&mut self, readers: &[Agent]) -> Vec<SessionId> {
        let Some(me) = self.session() else { return Vec::new() };
        let seq = self.next_seq();
        self.changes.awaited_receipts.extend(readers.iter().map(|it| (seq, me, it.clone())));
        let writers = self.others().filter(|mate| mate.unheard_by.contains(&me));
        let writers = writers.map(|mate| mate.agent.session);
        writers.filter(|&writer| readers.iter().any(|it| it.session == writer)).collect()
    }

    fn message_person(&mut self, agent: Agent, person: Person, text: String) -> Outcome {
        let (seq, at) = (self.next_seq(), self.turn.now);
        let entry = ThreadEntry { seq, at, agent, person: person.id, to_person: true };
        self.changes.thread_entries.push(entry);
        let what =
            What::Message { to: person.name.clone(), text, agent: None, crossed: Vec::new() };
        self.log(None, what).audience = Some(Vec::new());
        Outcome::SentToPerson(person)
    }

    /// Enters the next event in these sessions' threads, if a person sends it.
    fn add_to_threads<'b>(&mut self, agents: impl IntoIterator<Item = &'b Agent>) {
        let Actor::Person(Person { id: person, .. }) = self.turn.actor else { return };
        let (seq, at) = (self.next_seq(), self.turn.now);
        let entry =
            |agent: &Agent| ThreadEntry { seq, at, agent: agent.clone(), person, to_person: false };
        self.changes.thread_entries.extend(agents.into_iter().map(entry));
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

    fn others(&self) -> impl Iterator<Item = &Crewmate> {
        self.facts.crew.iter().filter(|mate| Some(mate.agent.session) != self.session())
    }

    /// Only its id reaches a session that has ended.
    fn crew_to_hear(&self, name: &str, session: Option<SessionId>) -> Step<Vec<Crewmate>> {
        self.need([Want::Crew(session)])?;
        let is_meant = |mate: &&Crewmate| match session {
            Some(id) => mate.agent.session == id,
            None => mate.live && (name == "all" || text::fold(&mate.agent.name) == name),
        };
        let mut crew: Vec<_> = self.others().filter(is_meant).cloned().collect();
        let me = self.turn.actor.person().map(|person| person.id);
        if name != "all" && crew.iter().any(|mate| Some(mate.agent.person.id) == me) {
            crew.retain(|mate| Some(mate.agent.person.id) == me);
        }
        Ok(crew)
    }

    /// The person whom `name` means, by full name or else by first name.
    ///
    /// A reply has to reach whoever wrote, so they come before any namesake, an agent included.
    fn person_to_read(&self, me: &Agent, name: &str, is_agents: bool) -> Step<Option<Person>> {
        self.need([Want::Correspondents(me.session)])?;
        let everyone = &self.facts.correspondents;
        let name = name.trim_end_matches(" (human)");
        let those = |fits: &dyn Fn(&str) -> bool| -> Vec<_> {
            everyone.iter().filter(|one| fits(&text::fold(&one.person.name))).collect()
        };
        // News shortens a long name.
        let start = name.strip_suffix("...").filter(|start| !start.is_empty());
        let mut named = those(&|full| full == name || start.is_some_and(|it| full.starts_with(it)));
        if named.is_empty() && !is_agents {
            if OWN_PERSON.contains(&name) {
                return match everyone.iter().find(|one| one.person.id == me.person.id) {
                    Some(own) => Ok(Some(own.person.clone())),
                    None => invalid(format!(
                        "You act for a service account, which reads no messages. Give a person's \
                         name: {}.",
                        names(everyone.iter())
                    )),
                };
            }
            named = those(&|full| full.split(' ').next() == Some(name));
        }

        let wrote = named.iter().filter(|one| one.last_wrote.is_some());
        let own = named.iter().find(|one| one.person.id == me.person.id);
        let meant = match (wrote.max_by_key(|one| one.last_wrote), &named[..]) {
            (Some(writer), _) => writer,
            (None, []) => return Ok(None),
            (None, _) if is_agents => return Ok(None),
            (None, [only]) => only,
            (None, _) => match own {
                Some(own) => own,
                None => {
                    return invalid(format!(
                        "Several people here go by that name: {}. Give a full name, or you.",
                        names(named.iter().copied())
                    ));
                }
            },
        };
        Ok(Some(meant.person.clone()))
    }
}

fn names<'a>(people: impl Iterator<Item = &'a Correspondent>) -> String {
    let names: Vec<_> = people.map(|one| one.person.name.as_str()).collect();
    text::shorten(&names.join(", "), 300)
}
