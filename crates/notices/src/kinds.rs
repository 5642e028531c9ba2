//! Which events raise a notice about an item, for whom, and how long it stands.

use evidence::Verdict;
use lists::{
    Assignee, Event, InterruptionCause, Item, Kind, PersonId, Review, What,
    run::{Run, State, Why},
};
use store::directory::NoticeKind;

/// The notice that the event raises, if the item [stands so](whom).
pub fn raised_by(event: &Event) -> Option<NoticeKind> {
    let is_task = event.item.as_ref()?.key.list.kind() == Kind::Task;
    match &event.what {
        What::Edited { parts, .. } if !is_task => {
            parts.iter().any(|part| part == "for" || part == "start").then_some(NoticeKind::Ask)
        }
        What::Added
        | What::Moved { .. }
        | What::Reopened { .. }
        | What::Restored
        | What::Started
            if !is_task =>
        {
            Some(NoticeKind::Ask)
        }
        What::Ran { state: State::Failed, .. }
        | What::Ran { why: Some(Why::Unapproved { .. }), .. } => Some(NoticeKind::Run),
        What::FellDue => Some(NoticeKind::Due),
        What::Ticked { .. } | What::LateEvidence { .. } if is_task => Some(NoticeKind::FailedCheck),
        What::Git { .. } | What::Lapsed { .. } | What::Released if is_task => {
            Some(NoticeKind::LostWork)
        }
        _ => None,
    }
}

/// The person for whom a notice of this kind stands, as the item and its latest run are now.
pub fn whom(kind: NoticeKind, item: &Item, runs: &[Run]) -> Option<PersonId> {
    let ticker = || item.done.as_ref()?.by.agent().map(|agent| agent.person.id);
    match kind {
        NoticeKind::Ask => match item.assignee {
            Some(Assignee::Person(person)) if item.kind() != Kind::Task => {
                (item.is_open() && !item.meets_need() && !item.is_deferred()).then_some(person)
            }
            _ => None,
        },
        NoticeKind::FailedCheck => {
            let has_failed = item.done.as_ref()?.verdict == Some(Verdict::CheckFailed);
            let waits = item.review == Some(Review::Pending) && item.deleted_with.is_none();
            ticker().filter(|_| has_failed && waits)
        }
        NoticeKind::LostWork if item.is_lost() => ticker(),
        NoticeKind::LostWork => {
            use InterruptionCause::{Closed, Quiet, Released};
            let last =
                item.interruptions.last().filter(|_| item.is_open() && item.claim.is_none())?;
            matches!(last.cause, Quiet | Closed | Released).then_some(last.holder.person.id)
        }
        NoticeKind::Due => {
            let has_come = item.is_open() && item.schedule.due?.tell_at.is_none();
            match item.assignee {
                Some(Assignee::Person(person)) => Some(person),
                _ => item.added_by,
            }
            .filter(|_| has_come)
        }
        NoticeKind::Run => {
            let run = runs.iter().find(|run| run.task == item.id)?;
            run.needs_its_person(item).then_some(run.person.id)
        }
        NoticeKind::Message => None,
    }
}
