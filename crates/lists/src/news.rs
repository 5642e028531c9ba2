//! The digest: a session's unheard events, in as few lines as lose nothing that matters.

use std::collections::{BTreeSet, HashMap, HashSet};

use serde::{Deserialize, Serialize};

use crate::{Actor, ChoiceSource, Event, ItemId, Note, PersonId, Seq, SessionId, Subject, What};

/// Past this many lines, routine changes are only counted.
pub const MOST_LINES: usize = 12;
/// So many changes of one kind by one actor are folded even if nothing waits behind them.
const MOST_ALIKE: usize = 100;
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
    /// Of a long log only a part is loaded. These events each stand for so many more of their kind.
    pub repeats: HashMap<Seq, usize>,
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
    /// The events of people's messages, and of those that agents sent to this session.
    #[serde(default)]
    pub messages: BTreeSet<Seq>,
}

impl Told {
    /// Whether it has no notes, decisions or messages.
    pub fn is_empty(&self) -> bool {
        self.notes.is_empty() && self.decisions.is_empty() && self.messages.is_empty()
    }

    pub fn add(&mut self, other: Self) {
        self.notes.extend(other.notes);
        self.decisions.extend(other.decisions);
        self.messages.extend(other.messages);
    }
}

#[derive(Debug, PartialEq)]
pub enum Line<'a> {
    One(&'a Event),
    /// One change did to each of `count` items just what this event says of the first.
    Bulk {
        first: &'a Event,
        count: usize,
        named: Vec<&'a Subject>,
    },
    /// One actor did one thing to `count` items. If it names none, it did that `count` times.
    Run {
        actor: &'a Actor,
        verb: &'static str,
        count: usize,
        named: Vec<&'a Subject>,
    },
    /// Other agents' routine changes: how many agents and items, and how often each verb. The first
    /// two are 0 if not all of the changes were loaded.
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
        if self.repeats.is_empty() && whole.len() <= MOST_LINES && fits(&whole) {
            return Digest { lines: whole, through: self.through, more: self.more };
        }
        let digest = self.fold(me, MOST_ALIKE, room, &size);
        let word_waits = self.events.iter().any(|it| it.seq > digest.through && is_word(it));
        if word_waits { self.fold(me, MOST_LINES, room, &size) } else { digest }
    }

    /// Counts routine changes, and gives one line to each kind that would take more than `most`.
    fn fold(
        &self,
        me: SessionId,
        most: usize,
        room: usize,
        size: impl Fn(&Line) -> usize,
    ) -> Digest<'_> {
        let mut kinds: HashMap<_, Vec<&Event>> = HashMap::new();
        for event in self.events.iter().filter(|it| !is_routine(it, me) && !is_word(it)) {
            kinds.entry(kind(event, me)).or_default().push(event);
        }
        let is_partial = |events: &[&Event]| self.repeated(events) > 0;
        let bulks = Bulks::among(&self.events, me);
        let lines = |events: &[&Event]| events.iter().filter(|it| !bulks.follows(it)).count();
        kinds.retain(|_, events| lines(events) > most || is_partial(events));
        // The line that an event begins, if the news were to end at `through`.
        let line = |event, through: Seq| -> Option<Line<'_>> {
            if is_routine(event, me) {
                return None;
            }
            match kinds.get(&kind(event, me)).filter(|_| !is_word(event)) {
                Some(alike) if alike[0].seq == event.seq => {
                    Some(self.run(&alike[..alike.partition_point(|it| it.seq <= through)]))
                }
                Some(_) => None,
                None if bulks.follows(event) => None,
                None => bulks.line(event, through).or(Some(Line::One(event))),
            }
        };

        // The lines of a part are never longer than those of the whole, so this is room enough.
        let mut used = self.counts(&self.events, me).as_ref().map_or(0, &size);
        let told = self.events.iter().take_while(|event| {
            used += line(*event, Seq::MAX).as_ref().map_or(0, &size);
            used <= room
        });
        let (told, rest) = self.events.split_at(told.count());
        let through = rest.first().map_or(self.through, |next| next.seq - 1);
        let lines = told.iter().filter_map(|event| line(event, through));
        Digest {
            lines: lines.chain(self.counts(told, me)).collect(),
            through,
            more: self.more || !rest.is_empty(),
        }
    }

    /// How many events these stand for besides themselves.
    fn repeated(&self, events: &[&Event]) -> usize {
        events.iter().filter_map(|event| self.repeats.get(&event.seq)).sum()
    }

    fn run<'a>(&self, alike: &[&'a Event]) -> Line<'a> {
        let mut named = subjects(alike.iter().copied());
        let count = if named.is_empty() { alike.len() } else { named.len() } + self.repeated(alike);
        named.truncate(MOST_NAMED);
        Line::Run { actor: &alike[0].actor, verb: alike[0].what.verb(), count, named }
    }

    fn counts(&self, events: &[Event], me: SessionId) -> Option<Line<'static>> {
        let routine: Vec<_> = events.iter().filter(|event| is_routine(event, me)).collect();
        let mut verbs: Vec<(&str, usize)> = Vec::new();
        for &event in &routine {
            let times = 1 + self.repeated(&[event]);
            match verbs.iter_mut().find(|(verb, _)| *verb == event.what.verb()) {
                Some((_, count)) => *count += times,
                None => verbs.push((event.what.verb(), times)),
            }
        }
        verbs.sort_by_key(|&(_, count)| std::cmp::Reverse(count));
        let (mut agents, mut items) = (0, 0);
        if self.repeated(&routine) == 0 {
            agents = routine.iter().map(|it| it.actor.session()).collect::<HashSet<_>>().len();
            items = subjects(routine.into_iter()).len();
        }
        (!verbs.is_empty()).then_some(Line::Counts { agents, items, verbs })
    }
}

/// Whether an event is something that was said, which is never folded: a message, an answer, or a
/// person's note, decision or rule.
fn is_word(event: &Event) -> bool {
    match event.what {
        What::Message { .. } | What::InstructionsChanged { .. } | What::GateChanged { .. } => true,
        What::Chosen { source, .. } => source != ChoiceSource::Assumed,
        _ => event.is_decision() || (event.actor.is_human() && event.note.is_some()),
    }
}

/// The events by which one change did the same to several items. A change has one actor, and all
/// of its events have one time.
#[derive(Default)]
struct Bulks<'a> {
    /// By the first event's number.
    all: HashMap<Seq, Vec<&'a Event>>,
    later: HashSet<Seq>,
}

impl<'a> Bulks<'a> {
    fn among(events: &'a [Event], me: SessionId) -> Self {
        let may_join = |event: &&Event| match event.what {
            _ if is_word(event) || event.item.is_none() => false,
            What::Edited { .. } | What::Moved { .. } => true,
            // A run says all that matters of these, and takes in the agent's other calls too.
            _ if is_routine(event, me) => false,
            What::Added | What::Deleted | What::Restored | What::Reviewed { .. } => true,
            What::Ticked { .. } | What::Reopened { .. } | What::Noted { .. } => true,
            _ => false,
        };
        let mut bulks = Self::default();
        for change in events.chunk_by(|a, b| a.at == b.at && a.actor == b.actor) {
            let mut groups: Vec<Vec<&Event>> = Vec::new();
            for event in change.iter().filter(may_join) {
                let is_alike =
                    |it: &Event| it.what == event.what && it.concerns(me) == event.concerns(me);
                match groups.iter_mut().find(|group| is_alike(group[0])) {
                    Some(group) => group.push(event),
                    None => groups.push(vec![event]),
                }
            }
            for group in groups.into_iter().filter(|group| group.len() > 1) {
                bulks.later.extend(group[1..].iter().map(|event| event.seq));
                bulks.all.insert(group[0].seq, group);
            }
        }
        bulks
    }

    fn begins(&self, event: &Event) -> bool {
        self.all.contains_key(&event.seq)
    }

    /// Whether an earlier event's line tells this one.
    fn follows(&self, event: &Event) -> bool {
        self.later.contains(&event.seq)
    }

    /// The line that the event begins, if the news were to end at `through`.
    fn line(&self, event: &Event, through: Seq) -> Option<Line<'a>> {
        let group = self.all.get(&event.seq)?;
        let mut named = subjects(group.iter().copied().take_while(|it| it.seq <= through));
        let count = named.len();
        named.truncate(MOST_NAMED);
        Some(Line::Bulk { first: group[0], count, named })
    }
}

/// What the events of one folded line have in common.
fn kind(event: &Event, me: SessionId) -> (Option<SessionId>, Option<PersonId>, &'static str, bool) {
    let person = event.actor.person().map(|person| person.id);
    (event.actor.session(), person, event.what.verb(), event.concerns(me))
}

/// The items that the events are about, each once.
fn subjects<'a>(events: impl Iterator<Item = &'a Event>) -> Vec<&'a Subject> {
    let mut seen = HashSet::new();
    events.filter_map(|event| event.item.as_ref()).filter(|item| seen.insert(item.key.id)).collect()
}

/// Whether an event may be only counted: another agent's everyday change to an item that isn't ours.
fn is_routine(event: &Event, me: SessionId) -> bool {
    let weighty = matches!(
        event.what,
        What::Overturned { .. } | What::HandedOver { .. } | What::Imported { .. }
    );
    let is_ours = event.audience.is_some() || event.concerns(me);
    event.actor.agent().is_some() && !weighty && !is_ours && !is_word(event)
}

fn in_runs(events: &[Event], me: SessionId) -> Vec<Line<'_>> {
    let bulks = Bulks::among(events, me);
    let joins =
        |event: &Event| is_routine(event, me) && event.item.is_some() && !bulks.begins(event);
    let alike = |a: &&Event, b: &&Event| {
        joins(a)
            && joins(b)
            && a.actor.session() == b.actor.session()
            && a.what.verb() == b.what.verb()
    };
    let mut lines = Vec::new();
    let events: Vec<_> = events.iter().filter(|event| !bulks.follows(event)).collect();
    for run in events.chunk_by(alike) {
        let mut named = subjects(run.iter().copied());
        let count = named.len();
        if count < 2 {
            lines.extend(run.iter().map(|it| bulks.line(it, Seq::MAX).unwrap_or(Line::One(it))));
        } else {
            named.truncate(MOST_NAMED);
            lines.push(Line::Run { actor: &run[0].actor, verb: run[0].what.verb(), count, named });
        }
    }
    lines
}
