//! A whole project in memory. It gives a rule only what the rule asks for, as the store does.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use crewlist_lists::{
    rules::{self, Changes, Edge, Facts, Finding, Halt, Head, Origin, Turn, Want},
    *,
};

pub fn dana() -> Person {
    Person { id: PersonId(1), name: "Dana".into() }
}

/// Sessions 1 and up are agents; 0 is the person.
pub fn actor(session: i32) -> Actor {
    let name = ["codex", "claude"][session as usize % 2].into();
    let agent =
        Agent { session: SessionId(session), name, person: dana(), checkout: None, branch: None };
    if session == 0 { Actor::Person(dana()) } else { Actor::Agent(agent) }
}

#[derive(Clone)]
pub struct Project {
    pub head: Head,
    pub items: BTreeMap<ItemId, Item>,
    pub notes: BTreeMap<(ItemId, i32), Note>,
    pub terms: BTreeSet<(ItemId, terms::Part, String)>,
    /// Pairs of an item and what it needs.
    pub needs: BTreeSet<(ItemId, ItemId)>,
    pub sections: BTreeMap<(Letter, String), Section>,
    origins: HashMap<Origin, ItemId>,
}

impl Project {
    pub fn new() -> Self {
        Self {
            head: Head {
                has_instructions: false,
                has_forge: false,
                last_event: 0,
                key_seed: 7,
                keys_used: 0,
                lists: List::built_in(),
                gate: Gate::Off,
            },
            items: BTreeMap::new(),
            notes: BTreeMap::new(),
            terms: BTreeSet::new(),
            needs: BTreeSet::new(),
            sections: BTreeMap::new(),
            origins: HashMap::new(),
        }
    }

    pub fn run(&mut self, session: i32, change: &Change) -> Result<Outcome, Refusal> {
        self.decide(actor(session), |facts, turn| rules::decide(facts, turn, change))
    }

    /// Gives what was logged.
    pub fn learn(&mut self, finding: Finding) -> Vec<What> {
        let rule = |facts: &Facts, turn: &Turn| {
            let changes = rules::learn(facts, turn, std::slice::from_ref(&finding))?;
            Ok((changes.events.iter().map(|event| event.what.clone()).collect(), changes))
        };
        self.decide(Actor::Crewlist, rule).unwrap()
    }

    fn decide<T>(
        &mut self,
        actor: Actor,
        rule: impl Fn(&Facts, &Turn) -> Result<(T, Changes), Halt>,
    ) -> Result<T, Refusal> {
        let turn = Turn {
            zone: Default::default(),
            author: actor.session(),
            actor,
            term: 1,
            now: Time::UNIX_EPOCH,
            watch: Default::default(),
        };
        let mut facts = Facts::new(self.head.clone());
        for _ in 0..100 {
            match rule(&facts, &turn) {
                Ok((outcome, changes)) => {
                    self.apply(changes);
                    return Ok(outcome);
                }
                Err(Halt::Refused(refusal)) => return Err(refusal),
                Err(Halt::Missing(wants)) => {
                    wants.iter().for_each(|want| self.load(want, &mut facts));
                    facts.mark_known(wants);
                }
            }
        }
        panic!("the rule never had enough facts");
    }

    /// The item that the change was about.
    pub fn change(&mut self, session: i32, change: Change) -> Item {
        match self.run(session, &change) {
            Ok(Outcome::Changed(changed)) => changed.item,
            other => panic!("{change:?} gave {other:?}"),
        }
    }

    pub fn add(&mut self, title: &str) -> Key {
        self.change(1, Change::Add(NewItem { title: title.into(), ..NewItem::default() })).key()
    }

    pub fn in_order(&self) -> Vec<&Item> {
        let mut items: Vec<_> = self.items.values().collect();
        items.sort_by_key(|&item| (item.list.order(), &item.place));
        items
    }

    pub fn subtasks(&self, id: ItemId) -> impl Iterator<Item = &Item> {
        self.items.values().filter(move |item| item.parent == Some(id))
    }

    /// The moments that this one waits for directly.
    pub fn waits(&self, (id, edge): (ItemId, Edge)) -> Vec<(ItemId, Edge)> {
        let item = &self.items[&id];
        match edge {
            Edge::End => {
                self.subtasks(id).map(|s| (s.id, Edge::End)).chain([(id, Edge::Start)]).collect()
            }
            Edge::Start => {
                let needs = item.needs.iter().map(|need| (need.id, Edge::End));
                needs.chain(item.parent.map(|parent| (parent, Edge::Start))).collect()
            }
        }
    }

    /// The moments that this one waits for, however indirectly.
    pub fn upstream(&self, from: (ItemId, Edge)) -> HashSet<(ItemId, Edge)> {
        let (mut seen, mut ahead) = (HashSet::new(), self.waits(from));
        while let Some(next) = ahead.pop() {
            if seen.insert(next) {
                ahead.extend(self.waits(next));
            }
        }
        seen
    }

    fn load(&self, want: &Want, facts: &mut Facts) {
        let all = self.in_order().into_iter();
        let found: Vec<_> = match want {
            Want::Item(id) => self.items.get(id).into_iter().collect(),
            Want::Subtasks(id) => self.subtasks(*id).collect(),
            Want::Dependents(id) => {
                all.filter(|item| self.needs.contains(&(item.id, *id))).collect()
            }
            Want::Upstream(id, edge) => {
                let ids = self.upstream((*id, *edge)).into_iter().map(|(id, _)| id);
                ids.chain([*id]).map(|id| &self.items[&id]).collect()
            }
            Want::Within(list, at) => {
                all.filter(|i| i.list == *list && at.contains(&i.place)).collect()
            }
            Want::Before(list, at) => {
                all.rev().filter(|i| i.list == *list && i.place < *at).take(1).collect()
            }
            Want::From(list, at) => {
                all.filter(|i| i.list == *list && i.place >= *at).take(1).collect()
            }
            Want::Namesake(term) => {
                let alike = all.filter(|i| {
                    i.is_open() && self.terms.contains(&(i.id, terms::Part::TITLE, term.clone()))
                });
                alike.min_by_key(|item| item.serial).into_iter().collect()
            }
            Want::NextUp(taker, except) => {
                let offered =
                    all.filter(|item| taker.is_offered(item) && !except.contains(&item.id));
                offered.min_by_key(|item| item.derived.urgency).into_iter().collect()
            }
            Want::HeldBy(session) => all.filter(|item| item.holder() == Some(*session)).collect(),
            Want::Unreviewed => all
                .filter(|item| item.review == Some(Review::Pending) && item.derived.was_needed)
                .collect(),
            _ => return self.load_others(want, facts),
        };
        found.into_iter().for_each(|item| facts.add_item(item.clone()));
    }

    fn load_others(&self, want: &Want, facts: &mut Facts) {
        match want {
            Want::Note(id, number) => {
                let note = self.notes.get(&(*id, *number)).into_iter();
                note.for_each(|note| facts.add_note(*id, note.clone()));
            }
            Want::Notes(id, count) => {
                for (_, note) in self.notes.range((*id, 0)..(*id, i32::MAX)).rev().take(*count) {
                    facts.add_note(*id, note.clone());
                }
            }
            Want::Section(list, key) => {
                self.sections
                    .get(&(*list, key.clone()))
                    .into_iter()
                    .for_each(|s| facts.add_section(s.clone()));
            }
            Want::Sections(list) => {
                self.sections
                    .values()
                    .filter(|s| s.list == *list)
                    .for_each(|s| facts.add_section(s.clone()));
            }
            // Here every session has heard every note, and none has the program.
            Want::Views | Want::UnheardNotes(..) | Want::Whereabouts(_) | Want::Reports(_) => {}
            Want::Members => facts.members = vec![dana()],
            Want::Origin(origin) => facts.origins.extend(self.origins.get_key_value(origin)),
            _ => panic!("these tests have no {want:?}"),
        }
    }

    fn apply(&mut self, changes: Changes) {
        assert!(!changes.is_empty() || changes.items.is_empty(), "a change without an event");
        for event in &changes.events {
            self.head.last_event += 1;
            assert_eq!(event.seq, self.head.last_event);
        }
        self.head.keys_used = changes.keys_used.unwrap_or(self.head.keys_used);
        self.head.gate = changes.gate.unwrap_or(self.head.gate);
        self.items.extend(changes.items.into_iter().map(|item| (item.id, *item)));
        changes.removed_needs.iter().for_each(|pair| assert!(self.needs.remove(pair)));
        changes.added_needs.into_iter().for_each(|pair| assert!(self.needs.insert(pair)));
        changes.removed_notes.iter().for_each(|key| assert!(self.notes.remove(key).is_some()));
        self.notes
            .extend(changes.added_notes.into_iter().map(|(id, note)| ((id, note.number), note)));
        for terms in changes.removed_terms {
            for term in terms.lines.lines() {
                assert!(self.terms.remove(&(terms.item, terms.part, term.to_owned())));
            }
        }
        for terms in changes.added_terms {
            self.terms
                .extend(terms.lines.lines().map(|term| (terms.item, terms.part, term.to_owned())));
        }
        if let Some(lists) = changes.lists {
            self.head.lists = lists;
        }
        self.sections.retain(|key, _| {
            !changes.removed_sections.contains(key) && !changes.removed_lists.contains(&key.0)
        });
        self.sections
            .extend(changes.sections.into_iter().map(|s| ((s.list, text::name_key(&s.name)), s)));
        for (origin, item) in changes.origins {
            self.origins.entry(origin).or_insert(item);
        }
    }
}
