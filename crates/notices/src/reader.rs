//! Keeps a project's notices in step with its log.

use std::collections::{BTreeSet, HashMap};

use jobs::LogReader;
use lists::{Event, Item, Kind, What};
use store::{Fault, Notice, ProjectTx, directory::NoticeKind, log_cursors::Reader};

use crate::{kinds, sender};

pub(crate) struct NoticeReader;

impl LogReader for NoticeReader {
    const READER: Reader = Reader::OfAll("notices");

    type Found = ();

    fn concerns(event: &Event) -> bool {
        event.item.is_some() || is_to_a_person(event)
    }

    /// Agents' everyday work on tasks is most of a log, and is read in bulk.
    fn is_urgent(event: &Event) -> bool {
        let is_on_task = event.item.as_ref().is_some_and(|it| it.key.list.kind() == Kind::Task);
        !is_on_task || event.actor.agent().is_none()
    }

    async fn read(&self, tx: &mut ProjectTx, _: i64, events: &[Event]) -> Result<(), Fault> {
        let id_of = |event: &Event| Some(event.item.as_ref()?.key.id);
        let touched = Vec::from_iter(BTreeSet::from_iter(events.iter().filter_map(id_of)));
        let old = tx.notices_on(&touched).await?;
        let raising = events.iter().filter(|event| kinds::raised_by(event).is_some());
        let wanted = raising.filter_map(id_of).chain(old.iter().filter_map(Notice::item));
        let items = tx.items(&Vec::from_iter(BTreeSet::from_iter(wanted))).await?;
        let items: HashMap<_, Item> = items.into_iter().map(|item| (item.id, item)).collect();
        let raised = events.iter().filter(|it| kinds::raised_by(it) == Some(NoticeKind::Run));
        let of_runs = old.iter().filter(|it| it.kind == NoticeKind::Run).filter_map(Notice::item);
        let runs = tx.runs_of(&Vec::from_iter(raised.filter_map(id_of).chain(of_runs)), 1).await?;
        let whom = |kind, id| kinds::whom(kind, items.get(&id?)?, &runs);

        let mut new = Vec::new();
        for event in events {
            if let Some(kind) = kinds::raised_by(event)
                && let Some(person) = whom(kind, id_of(event))
                && !is_own_doing(event, person)
                && (!matches!(event.what, What::Moved { .. }) || changed_list(tx, event).await?)
            {
                new.push(Notice::new(person, kind, event));
            } else if let Some(session) = event.actor.session().filter(|_| is_to_a_person(event))
                && let Some(person) = tx.unread_by(session, event.seq).await?
            {
                new.push(Notice::new(person, NoticeKind::Message, event));
            }
        }
        if old.is_empty() && new.is_empty() {
            return Ok(());
        }
        // A notice that still stands may have been reworded.
        let mut people = Vec::from_iter(old.iter().map(|notice| notice.person));
        let mut dealt_with = old;
        dealt_with.retain(|it| whom(it.kind, it.item()) != Some(it.person));
        tx.delete_notices(&dealt_with).await?;
        people.extend(tx.add_notices(&new).await?);
        sender::refresh(tx, &people).await
    }
}

fn is_to_a_person(event: &Event) -> bool {
    matches!(event.what, What::Message { .. }) && event.audience.as_ref().is_some_and(Vec::is_empty)
}

fn is_own_doing(event: &Event, person: lists::PersonId) -> bool {
    event.actor.is_human() && event.actor.person().is_some_and(|actor| actor.id == person)
}

/// An event names its item by the key that it has after the whole change.
async fn changed_list(tx: &mut ProjectTx, moved: &Event) -> Result<bool, Fault> {
    let Some(key) = moved.item.as_ref().map(|item| item.key) else { return Ok(false) };
    // The same change may have logged an edit just before.
    let earlier = tx.history(Some(key.id), moved.seq - 1, 2).await?.into_iter();
    Ok(earlier
        .filter(|event| event.at < moved.at)
        .find_map(|event| event.item)
        .is_none_or(|it| it.key != key))
}
