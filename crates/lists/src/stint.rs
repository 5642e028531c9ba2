//! Whose reports are a task's evidence. It follows the task, through everyone who has had it.

use evidence::wire::{self, Changes, Followed, Workplace};
use evidence::{Evidence, Unwatched};
use serde::{Deserialize, Serialize};

use crate::{Event, Seq, SessionId, Time, Watch, What};

/// A time during which these sessions had a task.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Span {
    pub sessions: Vec<SessionId>,
    pub since: Time,
    pub until: Time,
}

/// The work that led up to a tick.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Stint {
    /// The session that ticked, with its parent or subagent if they shared the task.
    pub sessions: Vec<SessionId>,
    pub since: Time,
    /// When these sessions turned from other work, if that was before their claim.
    pub free_since: Option<Time>,
    /// The claims before theirs, oldest first.
    pub earlier: Vec<Span>,
    /// When the task was last opened again.
    pub reopened: Option<Time>,
    /// Where the session was at the tick.
    pub place: Option<Workplace>,
    pub unwatched: Option<Unwatched>,
}

/// A claim in a task's history.
struct Hold {
    sessions: Vec<SessionId>,
    since: Time,
    /// A lapse ends it only if someone else goes on with the task.
    lapsed: Option<Time>,
}

impl Hold {
    fn until(self, end: Time) -> Span {
        Span { sessions: self.sessions, since: self.since, until: self.lapsed.unwrap_or(end) }
    }
}

impl Stint {
    /// `history` is the task's, oldest first. `last_tick` is the session's own.
    pub fn before_tick(
        history: &[Event],
        me: SessionId,
        watch: &Watch,
        last_tick: Option<Time>,
        now: Time,
    ) -> Self {
        let is_ours =
            |hold: &Hold| hold.sessions.iter().any(|&it| it == me || Some(it) == watch.parent);
        let (mut earlier, mut reopened, mut held) = (Vec::new(), None, None::<Hold>);
        for event in history {
            match (&event.what, event.actor.session(), &mut held) {
                (What::Claimed { .. }, Some(by), Some(hold))
                    if hold.sessions.contains(&by) || (by == me && is_ours(hold)) =>
                {
                    hold.sessions.push(by);
                    hold.lapsed = None;
                }
                (What::Claimed { .. }, Some(by), _) => {
                    let new = Hold { sessions: vec![by], since: event.at, lapsed: None };
                    earlier.extend(held.replace(new).map(|old| old.until(event.at)));
                }
                (What::HandedOver { to }, _, Some(hold)) => hold.sessions.push(to.session),
                (What::HandedBack { .. }, _, None) => {
                    let resumed =
                        |Span { sessions, since, .. }| Hold { sessions, since, lapsed: None };
                    held = earlier.pop().map(resumed);
                }
                (What::Lapsed { .. }, _, Some(hold)) => hold.lapsed = Some(event.at),
                (What::Released | What::Ticked { .. }, ..) => {
                    earlier.extend(held.take().map(|old| old.until(event.at)));
                }
                (What::Reopened { .. } | What::Overturned { .. }, ..) => reopened = Some(event.at),
                _ => {}
            }
        }

        let free = last_tick.max(reopened).unwrap_or_default();
        let (mut sessions, since, free_since) = match held.take_if(|hold| is_ours(hold)) {
            Some(own) => (own.sessions, own.since, Some(free).filter(|free| *free < own.since)),
            None => (Vec::new(), free, None),
        };
        earlier.extend(held.map(|strangers| strangers.until(now)));
        sessions.push(me);
        sessions.sort_unstable();
        sessions.dedup();
        let place = watch.place.clone().filter(|_| !watch.outdated);
        Self { sessions, since, free_since, earlier, reopened, place, unwatched: watch.unwatched() }
    }

    /// The digest of the whole checkout at the tick.
    pub fn content(&self) -> Option<&str> {
        self.place.as_ref()?.contents.first().map(String::as_str)
    }
}

/// What the reports of a stint add up to.
#[derive(Clone, Debug)]
pub struct Gathered {
    pub stint: Stint,
    pub evidence: Evidence,
    pub changes: Changes,
}

impl Gathered {
    /// What git is to be asked about, unless there can be no work to find.
    pub fn followed(&self, tick: Seq) -> Option<Followed> {
        let place = self
            .stint
            .place
            .as_ref()
            .filter(|place| !(place.settled && self.changes.is_empty()))?;
        let detached = place.head.as_ref().map(|_| wire::NO_BRANCH.to_owned());
        let branch = place.branch.clone().or(detached)?;
        Some(Followed::new(
            tick,
            Workplace { contents: Vec::new(), ..place.clone() },
            branch,
            self.changes.clone(),
        ))
    }
}
