//! Where a person left off, and what they have missed.

use std::collections::BTreeMap;

use accounts::Access;
use chrono::TimeDelta;
use lists::{Item, PersonId, Seq, Time};
use store::{Bookmark, Entry, Fate, LastVisit, ProjectTx};

use crate::{Fault, Work};

/// A shorter absence does not replace the one before it, which the person may still be reading of.
/// After so long in silence they have gone, whatever their browser last said.
const LONG: TimeDelta = TimeDelta::minutes(15);
/// How many items of each fate a summary names.
const NAMED: usize = 3;

/// What became of a project's work since a person left it.
#[derive(Clone, Debug)]
pub struct Missed {
    pub since: Time,
    /// How many items met each fate, and the latest of them. Never empty.
    pub fates: BTreeMap<Fate, (usize, Vec<Item>)>,
}

impl Work {
    /// Notes that the person has had the project in front of them up to the event `through`, and
    /// whether they still have.
    pub async fn note_visit(
        &self,
        access: &Access,
        through: Seq,
        present: bool,
    ) -> Result<(), Fault> {
        let (mut tx, entry) = self.look(access).await?;
        let (me, seen) = (access.caller().person.id, bookmark(&entry, through));
        let left = left_off(&mut tx, &entry, me).await?.filter(|left| left.seq < seen.seq);
        tx.save_visit(me, LastVisit { seen, present, left }).await?;
        tx.commit().await
    }

    /// Makes what comes after the event `through` all that the person has missed.
    pub async fn catch_up(&self, access: &Access, through: Seq) -> Result<(), Fault> {
        let (mut tx, entry) = self.look(access).await?;
        let visit = LastVisit { seen: bookmark(&entry, through), present: false, left: None };
        tx.save_visit(access.caller().person.id, visit).await?;
        tx.commit().await
    }
}

fn bookmark(entry: &Entry, through: Seq) -> Bookmark {
    Bookmark { seq: through.clamp(0, entry.head.last_event), at: entry.now }
}

/// None if they have never been here, or have missed nothing.
pub(super) async fn left_off(
    tx: &mut ProjectTx,
    entry: &Entry,
    person: PersonId,
) -> Result<Option<Bookmark>, Fault> {
    let left = tx.last_visit(person).await?.and_then(|visit| match visit {
        _ if entry.now - visit.seen.at > LONG => Some(visit.seen),
        LastVisit { left: None, present: false, seen } => Some(seen),
        LastVisit { left, .. } => left,
    });
    Ok(left.filter(|left| left.seq < entry.head.last_event))
}

pub(super) async fn missed(
    tx: &mut ProjectTx,
    entry: &Entry,
    person: PersonId,
) -> Result<Option<Missed>, Fault> {
    let Some(left) = left_off(tx, entry, person).await? else { return Ok(None) };
    let found = tx.fates(person, (left.seq, entry.head.last_event), NAMED).await?;
    let items = tx.items(&found.iter().map(|&(.., id)| id).collect::<Vec<_>>()).await?;
    let mut fates = BTreeMap::new();
    for (fate, count, id) in found {
        let (_, named) = fates.entry(fate).or_insert((count, Vec::new()));
        named.extend(items.iter().find(|item| item.id == id).cloned());
    }
    Ok((!fates.is_empty()).then_some(Missed { since: left.at, fates }))
}
