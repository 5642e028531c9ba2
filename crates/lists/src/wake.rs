//! Which events are news for one session in particular, and how often agents may wake each other.

use serde::{Deserialize, Serialize};

use crate::{ChoiceSource, Event, Key, Kind, PersonId, Seq, SessionId, Time, What};

/// After so many wakes in a row that no person caused, only a person wakes the session.
pub const MOST_UNATTENDED: i32 = 10;
/// How many causes a nudge names. The news has them all.
const MOST_NAMED: usize = 6;

/// Why a session is woken. It holds nobody's words.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Cause {
    pub reason: Reason,
    pub key: Option<Key>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Reason {
    Answered,
    Declined,
    RequestDone,
    Message,
    Note,
    Reopened,
    Overturned,
    /// An answer to it, or the tick of its request, was taken back.
    Withdrawn,
    CheckFailed,
    /// What a program makes of a newer server's reason.
    #[serde(other)]
    Other,
}

impl Reason {
    /// Whether the session asked for it, and so takes it from anyone.
    pub fn is_reply(self) -> bool {
        matches!(self, Self::Answered | Self::Declined | Self::RequestDone | Self::Withdrawn)
    }
}

/// A session, by its part in an event or in the earlier history of the event's item.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Party {
    Session(SessionId),
    /// The one behind the item's latest event with this [verb](What::verb).
    Last(&'static str),
}

const ASKER: Party = Party::Last("added");
const ASSUMER: Party = Party::Last("assumed");
const TICKER: Party = Party::Last("ticked");

/// Whom an event is for. A session that is several of these has the first one's reason.
pub fn parties(event: &Event) -> Vec<(Party, Reason)> {
    let kind = event.item.as_ref().map(|item| item.key.list.kind());
    match &event.what {
        What::Message { .. } => {
            let readers = event.audience.iter().flatten();
            readers.map(|&reader| (Party::Session(reader), Reason::Message)).collect()
        }
        What::Chosen { source, was, .. } => {
            let answered = (*source != ChoiceSource::Assumed).then_some((ASKER, Reason::Answered));
            answered
                .into_iter()
                .chain(was.as_ref().map(|_| (ASSUMER, Reason::Overturned)))
                .collect()
        }
        What::Declined { .. } => vec![(ASKER, Reason::Declined), (ASSUMER, Reason::Overturned)],
        What::Ticked { .. } if kind == Some(Kind::Request) => vec![(ASKER, Reason::RequestDone)],
        What::Reopened { .. } | What::Overturned { .. } if kind == Some(Kind::Task) => {
            vec![(TICKER, Reason::Reopened)]
        }
        What::ForgePull { fails_tick: true, .. } => vec![(TICKER, Reason::CheckFailed)],
        What::Reopened { .. } => vec![(ASKER, Reason::Withdrawn)],
        What::Noted { .. } | What::NoteEdited { .. } if event.actor.is_human() => {
            let holder = event.item.as_ref().and_then(|item| item.holder).map(Party::Session);
            let otherwise = if kind == Some(Kind::Task) { TICKER } else { ASKER };
            vec![(holder.unwrap_or(otherwise), Reason::Note)]
        }
        _ => Vec::new(),
    }
}

/// One event that is for one session.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Wake {
    pub session: SessionId,
    pub seq: Seq,
    pub at: Time,
    pub cause: Cause,
    pub by_person: bool,
    /// Whom the session's computer has to trust, if it is neither a reply nor its own person's doing.
    pub stranger: Option<PersonId>,
}

/// What starts a turn.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Nudge {
    /// It stands for the wakes up to this event.
    pub through: Seq,
    pub causes: Vec<Cause>,
}

/// A session's latest run of wakes that no person caused.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Streak {
    /// The `through` of its last nudge. One that is asked for again is not counted again.
    pub nudged: Seq,
    pub unattended: i32,
    /// A wake is being held back.
    pub is_capped: bool,
}

impl Streak {
    /// `wakes` are those that the session has not heard, in order.
    pub fn nudge(&mut self, wakes: &[Wake]) -> Option<Nudge> {
        let through = wakes.last()?.seq;
        if through > self.nudged {
            let is_attended = wakes.iter().any(|wake| wake.by_person);
            self.is_capped = !is_attended && self.unattended >= MOST_UNATTENDED;
            if self.is_capped {
                return None;
            }
            self.nudged = through;
            self.unattended = if is_attended { 0 } else { self.unattended + 1 };
        }
        let mut causes = Vec::new();
        for Wake { cause, .. } in wakes {
            if causes.len() < MOST_NAMED && !causes.contains(cause) {
                causes.push(*cause);
            }
        }
        Some(Nudge { through, causes })
    }
}
