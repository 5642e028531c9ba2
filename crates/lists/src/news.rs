//! The digest: a session's unheard events, in as few lines as lose nothing that matters.

use std::collections::{BTreeSet, HashMap, HashSet};

use serde::{Deserialize, Serialize};

use crate::{Actor, ChoiceSource, Event, ItemId, Note, Seq, SessionId, Subject, What};

/// Past this many lines, routine changes are only counted.
const MOST_LINES: usize = 12;
/// How many items a line about several names.
const MOST_NAMED: usize = 8;

/// The log after a session's cursor.
#[derive(Clone, Debug, Default)]
pub struct Unheard {
    /// Those that are news to the session, in order.
    pub events: Vec<Event>,
    /// The last event that was looked at.
    pub through: Seq,
    /// The log goes on after `through`.
    pub more: bool,
    /// The notes that people wrote with these events, by event, unless they have been removed.
    pub notes: HashMap<Seq, Note>,
}

/// What a reply tells its session.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Told {
    /// The news up to this event, so the cursor moves here. None if it tells no news.
    #[serde(skip)]
    pub through: Option<Seq>,
    /// The project's standing instructions.
    #[serde(skip)]
    pub instructions: bool,
    /// People's notes, by item and number.
    pub notes: BTreeSet<(ItemId, i32)>,
    /// The events of people's decisions.
    pub decisions: BTreeSet<Seq>,
}

impl Told {
    /// Whether it has no notes and no decisions.
    pub fn is_empty(&self) -> bool {
        self.notes.is_empty() && self.decisions.is_empty()
    }

    pub fn add(&mut self, other: Self) {
        self.notes.extend(other.notes);
        self.decisions.extend(other.decisions);
    }
}

#[derive(Debug, PartialEq)]
pub enum Line<'a> {
    One(&'a Event),
    /// One agent did one thing to `count` items in a row.
    Run {
        actor: &'a Actor,
        verb: &'static str,
        count: usize,
        named: Vec<&'a Subject>,
    },
    /// Other agents' routine changes: how many agents and items, and how often each verb.
    Counts {
        agents: usize,
        items: usize,
        verbs: Vec<(&'static str, usize)>,
    },
}

#[derive(Debug)]
pub struct Digest<'a> {
    pub lines: Vec<Line<'a>>,
    /// The lines tell every event up to this one, and none after. The cursor moves here.
    pub through: Seq,
    /// Some news did not fit, and comes with the next reply.
    pub more: bool,
}

impl Unheard {
    /// Tells as much as fits in `room`, where each line costs `size`.
    pub fn digest(&self, me: SessionId, room: usize, size: impl Fn(&Line) -> usize) -> Digest<'_> {
        let fits = |lines: &[Line]| lines.iter().map(&size).sum::<usize>() <= room;
        let whole = in_runs(&self.events, me);
        if whole.len() <= MOST_LINES && fits(&whole) {
            return Digest { lines: whole, through: self.through, more: self.more };
        }

        // The counts of a part are never longer than those of the whole, so this is room enough.
        let mut used = counts(&self.events, me).as_ref().map_or(0, &size);
        let told = self.events.iter().take_while(|event| {
            if !is_routine(event, me) {
                used += size(&Line::One(event));
            }
            used <= room
        });
        let (told, rest) = self.events.split_at(told.count());
        let weighty = told.iter().filter(|event| !is_routine(event, me)).map(Line::One);
        Digest {
            lines: weighty.chain(counts(told, me)).collect(),
            through: rest.first().map_or(self.through, |next| next.seq - 1),
            more: self.more || !rest.is_empty(),
        }
    }
}

/// Whether an event may be folded: another agent's everyday change to an item that isn't ours.
fn is_routine(event: &Event, me: SessionId) -> bool {
    let weighty = match event.what {
        What::Chosen { source, .. } => source != ChoiceSource::Assumed,
        What::Overturned { .. } | What::HandedOver { .. } | What::Imported { .. } => true,
        _ => false,
    };
    let addressed = event.audience.is_some() || matches!(event.what, What::Message { .. });
    event.actor.agent().is_some() && !weighty && !addressed && !event.concerns(me)
}

fn in_runs(events: &[Event], me: SessionId) -> Vec<Line<'_>> {
    let joins = |event: &Event| is_routine(event, me) && event.item.is_some();
    let alike = |a: &Event, b: &Event| {
        joins(a)
            && joins(b)
            && a.actor.session() == b.actor.session()
            && a.what.verb() == b.what.verb()
    };
    let mut lines = Vec::new();
    for run in events.chunk_by(alike) {
        let mut seen = HashSet::new();
        let subjects = run.iter().filter_map(|event| event.item.as_ref());
        let mut named: Vec<_> = subjects.filter(|item| seen.insert(item.key.id)).collect();
        let count = named.len();
        if count < 2 {
            lines.extend(run.iter().map(Line::One));
        } else {
            named.truncate(MOST_NAMED);
            lines.push(Line::Run { actor: &run[0].actor, verb: run[0].what.verb(), count, named });
        }
    }
    lines
}

fn counts(events: &[Event], me: SessionId) -> Option<Line<'static>> {
    let (mut agents, mut items) = (HashSet::new(), HashSet::new());
    let mut verbs: Vec<(&str, usize)> = Vec::new();
    for event in events.iter().filter(|event| is_routine(event, me)) {
        agents.insert(event.actor.session());
        items.extend(event.item.as_ref().map(|item| item.key.id));
        match verbs.iter_mut().find(|(verb, _)| *verb == event.what.verb()) {
            Some((_, count)) => *count += 1,
            None => verbs.push((event.what.verb(), 1)),
        }
    }
    verbs.sort_by_key(|&(_, count)| std::cmp::Reverse(count));
    (!verbs.is_empty()).then_some(Line::Counts { agents: agents.len(), items: items.len(), verbs })
}
