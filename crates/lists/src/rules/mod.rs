//! The rules for changing a project.
//!
//! A rule reads as if the whole project were in memory. When it touches something that is not, it
//! halts with [`Halt::Missing`]; the caller loads that into the [`Facts`] and runs the rule again.
//! So a call loads only what its rule looked at, and the rules need no database to be tested.

mod add;
mod aim;
mod arrival;
mod briefing;
mod bulk;
mod changes;
mod choose;
mod claim;
mod decline;
mod delete;
mod departure;
mod draft;
mod edit;
mod facts;
mod import;
mod interrupt;
mod issues;
mod lists;
mod loops;
mod message;
mod next_up;
mod notes;
mod parents;
mod particulars;
mod placing;
mod policy;
mod pulls;
mod reopen;
mod repeating;
mod runs;
mod scheduling;
mod sections;
mod settle;
mod shown;
mod tick;
mod transfer;
mod undo;
mod urgency;
mod views;
mod watch;

pub use aim::Target;
pub use arrival::Arrival;
pub use changes::{Changes, ItemTerms};
pub use departure::Departure;
use draft::Draft;
pub use facts::{Edge, Facts, Head, Origin, Want, Whereabouts};
pub use import::{Remainder, attach};
pub use issues::{IssueSighting, origin_of_issue, see_issue};
pub use message::{Correspondent, ThreadEntry};
pub use next_up::Taker;
pub use notes::ERASED;
pub use pulls::{Reported, Sighting, see_pull, weigh_pulls};
pub use runs::{begin_round, log_runs};
pub use shown::check_shown;
pub use transfer::{Belongings, Transfer, arrive, leave, leaving};
pub use undo::undo;
pub use watch::{Finding, learn};

use crate::{
    Actor, Change, ItemId, LapseCause, Now, Outcome, Refusal, SessionId, Time, Watch, Zone,
};

/// Who is changing the project, and when.
#[derive(Clone, Debug)]
pub struct Turn {
    pub actor: Actor,
    /// The session that new versions count as the work of. None for a person, and for a shared
    /// session, behind which the next caller may be someone else.
    pub author: Option<SessionId>,
    /// The term of the session's lease.
    pub term: i32,
    pub now: Time,
    /// That of the person who acts, or whom the agent acts for.
    pub zone: Zone,
    pub watch: Watch,
}

impl Turn {
    /// For a person, and for [`Actor::Crewlist`], the system writing as itself.
    pub fn without_session(actor: Actor, now: Time) -> Self {
        Self { actor, author: None, term: 0, now, zone: Zone::default(), watch: Watch::default() }
    }

    pub fn in_zone(self, zone: &Zone) -> Self {
        Self { zone: zone.clone(), ..self }
    }

    pub fn local(&self) -> Now {
        Now { time: self.now, zone: self.zone.clone() }
    }
}

/// Why a rule stopped before it had an outcome.
#[derive(Debug)]
pub enum Halt {
    Refused(Refusal),
    Missing(Vec<Want>),
}

impl From<Refusal> for Halt {
    fn from(refusal: Refusal) -> Self {
        Self::Refused(refusal)
    }
}

type Step<T> = Result<T, Halt>;

fn refuse<T>(refusal: Refusal) -> Step<T> {
    Err(Halt::Refused(refusal))
}

fn invalid<T>(text: impl Into<String>) -> Step<T> {
    refuse(Refusal::invalid(text))
}

fn bad_input<T>(input: crate::BadInput) -> Step<T> {
    refuse(input.into())
}

/// Decides what a change does.
pub fn decide(facts: &Facts, turn: &Turn, change: &Change) -> Result<(Outcome, Changes), Halt> {
    let mut draft = Draft::new(facts, turn);
    let outcome = match change {
        Change::Add(new) => draft.add(new),
        Change::Admit { key } => draft.admit(*key),
        Change::Answer { key, answer, resting } => draft.answer(*key, answer, *resting),
        Change::Assume { key, option, why } => {
            draft.assume(*key, option.as_deref(), why.as_deref())
        }
        Change::Bulk(bulk) => draft.bulk(bulk),
        Change::Claim { key, force } => draft.claim(*key, *force),
        Change::ClaimAmong(aim) => draft.claim_among(aim),
        Change::Release { key: Some(key), note, force } => {
            draft.release(*key, note.as_deref(), *force)
        }
        Change::Release { key: None, note, .. } => draft.release_all(note.as_deref()),
        Change::Decline { key, reason, resting } => {
            draft.decline(*key, reason.as_deref(), *resting)
        }
        Change::Edit(edit) => draft.edit(edit),
        Change::Gate(gate) => draft.change_gate(*gate),
        Change::Import(import) => draft.import(import),
        Change::Instructions { text } => draft.set_instructions(text).map(|()| Outcome::PolicySet),
        Change::List(change) => draft.change_list(change),
        Change::Message { to, text } => draft.message(to, text),
        Change::Note { key, number, change } => draft.change_note(*key, *number, change),
        Change::Section(change) => draft.change_section(change),
        Change::Tick { key, note, force } => draft.tick(*key, note.as_deref(), *force),
        Change::Reopen { key, note } => draft.reopen(*key, note.as_deref()),
        Change::Review { key, accepted } => draft.review(*key, *accepted),
        Change::View(change) => draft.change_view(change),
    }?;
    if matches!(&outcome, Outcome::Imported(imported) if imported.dry_run) {
        return Ok((outcome, Changes::default()));
    }
    if turn.actor.is_human() {
        draft.changes.undo = draft.undo_step(change)?.map(Box::new);
    }
    Ok((outcome, draft.into_changes()?))
}

/// Frees claims whose lease has ended, and tells each holder. Also hands on what people have left, and
/// moves on the items whose [alarm](crate::Schedule::alarm) has come.
pub fn lapse(
    facts: &Facts,
    turn: &Turn,
    lapsed: &[(ItemId, LapseCause)],
    departure: Option<&Departure>,
    arrival: Option<&Arrival>,
    alarms: &[ItemId],
) -> Result<Changes, Halt> {
    let mut draft = Draft::new(facts, turn);
    departure.map_or(Ok(()), |departure| draft.hand_on(departure))?;
    arrival.map_or(Ok(()), |arrival| draft.welcome(arrival))?;
    draft.ring(alarms)?;
    draft.lapse(lapsed)?;
    draft.into_changes()
}
