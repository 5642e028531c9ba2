//! Gathers a task's evidence when it is ticked, and again when a report comes late.

use std::collections::HashMap;

use evidence::{Evidence, GitState, wire::Followed};
use lists::{
    Actor, Done, Event, ItemId, Kind, SessionId, Stint, Time, What,
    rules::{Changes, Finding, Turn},
};
use store::{ProjectTx, Tick};

use crate::Fault;

/// More reports than this for one task are not read, and its evidence says so.
const MOST_REPORTS: usize = 5_000;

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

    let tasks = |is: fn(&What) -> bool| {
        // An import's history is not the work of the session that brings it.
        let own = changes.events.iter().filter(|it| !matches!(it.actor, Actor::Imported { .. }));
        let events = own.filter(move |event| is(&event.what));
        let about = events.filter_map(|event| Some((event.item.as_ref()?.key, event.seq)));
        about
            .filter(|(key, _)| key.list.kind() == Kind::Task)
            .map(|(key, seq)| (key.id, seq))
            .unzip()
    };
    let (reopened, _): (Vec<_>, Vec<_>) =
        tasks(|what| matches!(what, What::Reopened { .. } | What::Overturned { .. }));
    if !reopened.is_empty() {
        tx.forget_ticks(&reopened).await?;
    }
    let (counted, _) = tasks(|what| matches!(what, What::CountedDone));
    if !counted.is_empty() {
        tx.stop_following(&counted).await?;
    }
    let (ticked, numbers) = tasks(|what| matches!(what, What::Ticked { .. }));
    let watch = &turn.watch;
    let reported = !ticked.is_empty() && (watch.watching || watch.branch().is_some());
    let Some(me) = turn.actor.session().filter(|_| reported) else { return Ok(()) };

    let last_tick = tx.mark_tick(me, turn.now).await?;
    let mut histories: HashMap<ItemId, Vec<Event>> = HashMap::new();
    for event in tx.claim_history(&ticked).await? {
        if let Some(item) = &event.item {
            histories.entry(item.key.id).or_default().push(event);
        }
    }
    let mut gathered = HashMap::new();
    let mut ticks = Vec::new();
    for (item, seq) in ticked.into_iter().zip(numbers) {
        let history = histories.remove(&item).unwrap_or_default();
        let stint =
            watch.watching.then(|| Stint::before_tick(&history, me, watch.parent, last_tick));
        if let Some(stint) = stint.as_ref().filter(|stint| !gathered.contains_key(*stint)) {
            gathered.insert(stint.clone(), gather(tx, stint, turn.now).await?);
        }
        let evidence = stint.as_ref().and_then(|stint| gathered.get(stint)).cloned();
        let followed = watch.branch().zip(watch.place.clone()).map(|(branch, place)| Followed {
            tick: seq,
            place,
            branch: branch.to_owned(),
            state: GitState::OnBranch,
            work: None,
            pull_request: None,
        });
        ticks.push(Tick { item, seq, at: turn.now, stint, evidence, followed, redone: None });
    }
    tx.save_ticks(&ticks).await
}

/// Gathers again for the ticks that came after `sessions` saw something at `earliest`.
pub(super) async fn attach_late(
    tx: &mut ProjectTx,
    sessions: &[SessionId],
    earliest: Time,
) -> Result<Vec<Finding>, Fault> {
    let mut ticks = tx.ticks_since(earliest, sessions).await?;
    let mut findings = Vec::new();
    for tick in &mut ticks {
        let (Some(stint), Some(old)) = (&tick.stint, &tick.evidence) else { continue };
        let new = Evidence {
            pull_request: old.pull_request.clone(),
            ..gather(tx, stint, tick.at).await?
        };
        if new.verdict() != old.verdict() {
            let what = What::LateEvidence { verdict: new.verdict() };
            findings.push(Finding::News { item: Some(tick.item), what, audience: None });
        }
        tick.evidence = Some(new);
    }
    tx.save_ticks(&ticks).await.map(|()| findings)
}

async fn gather(tx: &mut ProjectTx, stint: &Stint, until: Time) -> Result<Evidence, Fault> {
    let seen = tx.seen_in(stint, until, MOST_REPORTS).await?;
    Ok(Evidence { incomplete: seen.len() == MOST_REPORTS, ..Evidence::gather(&seen, None) })
}
