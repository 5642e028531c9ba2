//! Keeps what stands beside each tick, and mends it when a report comes later.

mod gather;

use evidence::{Evidence, wire::Report};
use lists::{
    Actor, Branch, Done, Gathered, ItemId, Kind, Seq, SessionId, Time, What,
    rules::{Changes, Finding, Turn},
};
use store::{ProjectTx, Tick};

use self::gather::gather;
pub(crate) use self::gather::gather_wanted;
use crate::Fault;

/// Brings the ticks in line with a change's events. For most changes it asks nothing of Postgres.
pub(crate) async fn keep_ticks(
    tx: &mut ProjectTx,
    turn: &Turn,
    changes: &Changes,
) -> Result<(), Fault> {
    let imported = |(item, done, evidence): &(ItemId, Done, Evidence)| Tick {
        item: *item,
        seq: done.seq,
        at: done.at,
        stint: None,
        evidence: Some(evidence.clone()),
        followed: None,
        redone: None,
    };
    tx.save_ticks(&changes.imported_evidence.iter().map(imported).collect::<Vec<_>>()).await?;

    let tasks = |is: fn(&What) -> bool| -> Vec<ItemId> {
        // An import's history is not the work of the session that brings it.
        let own = changes.events.iter().filter(|it| !matches!(it.actor, Actor::Imported { .. }));
        let keys =
            own.filter(|event| is(&event.what)).filter_map(|event| Some(event.item.as_ref()?.key));
        keys.filter(|key| key.list.kind() == Kind::Task).map(|key| key.id).collect()
    };
    let reopened = tasks(|what| matches!(what, What::Reopened { .. } | What::Overturned { .. }));
    if !reopened.is_empty() {
        tx.forget_ticks(&reopened).await?;
    }
    let counted = tasks(|what| matches!(what, What::CountedDone));
    if !counted.is_empty() {
        tx.stop_following(&counted).await?;
    }
    let Some(me) = turn.actor.session().filter(|_| !changes.ticks.is_empty()) else {
        return Ok(());
    };
    tx.mark_tick(me, turn.now).await?;
    let tick = |(item, seq, gathered): &(ItemId, Seq, Gathered)| Tick {
        item: *item,
        seq: *seq,
        at: turn.now,
        stint: Some(gathered.stint.clone()),
        evidence: Some(gathered.evidence.clone()),
        followed: gathered.followed(*seq),
        redone: None,
    };
    tx.save_ticks(&changes.ticks.iter().map(tick).collect::<Vec<_>>()).await
}

/// Gathers again for the ticks that `sessions`' new reports bear on: those that came after them,
/// and those of the very code that they checked.
pub(crate) async fn attach_late(
    tx: &mut ProjectTx,
    sessions: &[SessionId],
    earliest: Time,
    reports: &[Report],
) -> Result<Vec<Finding>, Fault> {
    let checks = reports.iter().filter_map(|report| report.seen.run()).flat_map(|run| &run.checks);
    let contents: Vec<_> =
        checks.filter_map(|check| Some(check.content.as_ref()?.whole.as_str())).collect();
    let mut ticks = tx.ticks_touched(earliest, sessions, &contents).await?;
    let mut findings = Vec::new();
    for tick in &mut ticks {
        let (Some(stint), Some(old)) = (&tick.stint, &tick.evidence) else { continue };
        let mut new = gather(tx, stint.clone(), tick.at, true).await?;
        // Reports are kept for a year, and the evidence for good.
        if new.evidence.lines.len() + new.evidence.files.len() == 0
            || !new.evidence.files.is_superset(&old.files)
        {
            continue;
        }
        new.evidence.pull_request.clone_from(&old.pull_request);
        if new.evidence.verdict() != old.verdict() {
            findings.push(Finding::Verdict(tick.item, new.evidence.verdict()));
        }
        match &mut tick.followed {
            Some(followed) if stint.place.is_some() => followed.changes = new.changes,
            None if old.files.is_empty() && !new.evidence.files.is_empty() => {
                tick.followed = new.followed(tick.seq);
                findings.push(Finding::Branch(tick.item, tick.followed.as_ref().map(Branch::from)));
            }
            _ => {}
        }
        tick.evidence = Some(new.evidence);
    }
    tx.save_ticks(&ticks).await.map(|()| findings)
}
