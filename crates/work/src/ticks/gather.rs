//! Adds a task's reports up to its evidence.

use std::collections::{HashMap, HashSet};

use evidence::wire::{Changes, Report};
use evidence::{Evidence, Outcome, Run, Unwatched};
use lists::{
    Event, Gathered, ItemId, Span, Stint, Time,
    rules::{Facts, Turn, Want},
};
use store::ProjectTx;

use crate::Fault;

/// More reports than this in one span are not read, and the evidence says so.
const MOST_REPORTS: usize = 20_000;

/// Adds to the facts what the reports show of the tasks that a rule asked about.
pub(crate) async fn gather_wanted(
    tx: &mut ProjectTx,
    turn: &Turn,
    wants: &[Want],
    facts: &mut Facts,
) -> Result<(), Fault> {
    let task = |want: &Want| if let Want::Reports(id) = want { Some(*id) } else { None };
    let tasks: Vec<ItemId> = wants.iter().filter_map(task).collect();
    let Some(me) = turn.actor.session().filter(|_| !tasks.is_empty()) else { return Ok(()) };
    if turn.watch.unwatched() == Some(Unwatched::NoProgram) && !tx.may_have_reports().await? {
        return Ok(());
    }
    let last_tick = tx.last_tick(me).await?;
    let mut histories: HashMap<ItemId, Vec<Event>> = HashMap::new();
    for event in tx.claim_history(&tasks).await? {
        if let Some(item) = &event.item {
            histories.entry(item.key.id).or_default().push(event);
        }
    }
    // Subtasks that are ticked along with their parent mostly share one stint.
    let mut known: Vec<Gathered> = Vec::new();
    for id in tasks {
        let history = histories.remove(&id).unwrap_or_default();
        let stint = Stint::before_tick(&history, me, &turn.watch, last_tick, turn.now);
        let gathered = match known.iter().find(|known| known.stint == stint) {
            Some(same) => same.clone(),
            None => known.push_mut(gather(tx, stint, turn.now, false).await?).clone(),
        };
        let is_blank = gathered.evidence.lines.is_empty() && gathered.evidence.files.is_empty();
        if !(is_blank && gathered.stint.unwatched == Some(Unwatched::NoProgram)) {
            facts.gathered.insert(id, gathered);
        }
    }
    Ok(())
}

/// `until` is the time of the tick. With `and_later`, the checks since then on the same code count.
pub(super) async fn gather(
    tx: &mut ProjectTx,
    stint: Stint,
    until: Time,
    and_later: bool,
) -> Result<Gathered, Fault> {
    let ids = |reports: &[Report]| -> Vec<String> {
        reports.iter().filter(|it| it.seen.change().is_some()).map(|it| it.id.clone()).collect()
    };
    let (mut changes, mut reports, mut incomplete) = (Changes::default(), Vec::new(), false);
    for span in &stint.earlier {
        let found = tx.reports_in(span, MOST_REPORTS).await?;
        incomplete |= found.len() == MOST_REPORTS;
        changes.inherited.extend(ids(&found));
        // Another's pass says nothing of this work unless it says what it ran on.
        let is_blind = |run: &Run| {
            run.outcome() == Outcome::Passed && run.checks.iter().any(|it| it.content.is_none())
        };
        let telling = found.into_iter().filter(|report| !report.seen.run().is_some_and(is_blind));
        // Without its scope, a failure from an earlier round might never be cleared.
        let carries_over = |run: &Run| run.checks.iter().all(|it| it.scope.is_some());
        let is_this_round = Some(span.until) > stint.reopened;
        reports
            .extend(telling.filter(|it| is_this_round || it.seen.run().is_none_or(carries_over)));
    }
    let own = Span { sessions: stint.sessions.clone(), since: stint.since, until };
    let found = tx.reports_in(&own, MOST_REPORTS).await?;
    incomplete |= found.len() == MOST_REPORTS;
    changes.own = ids(&found);
    changes.inherited.retain(|id| !changes.own.contains(id));
    reports.extend(found);
    if let Some(since) = stint.free_since.filter(|_| changes.is_empty()) {
        let before = tx.reports_in(&Span { since, until: own.since, ..own }, MOST_REPORTS).await?;
        changes.presumed = ids(&before);
        reports.extend(before.into_iter().filter(|_| !changes.presumed.is_empty()));
    }
    // A second round also answers for what ran on this very code between the two.
    let since = stint.reopened.map(|_| Time::default()).or(and_later.then_some(until));
    if let Some((content, since)) = stint.content().zip(since) {
        let later = tx.runs_on(content, since, MOST_REPORTS).await?.into_iter();
        reports.extend(
            later.filter(|it| it.seen.run().is_some_and(|run| run.outcome() != Outcome::Ran)),
        );
    }

    let mut counted = HashSet::new();
    reports.retain(|report| counted.insert((report.id.clone(), report.at)));
    reports.sort_by_key(|report| report.at);
    let seen: Vec<_> = reports.into_iter().map(|report| report.seen).collect();
    let contents = stint.place.as_ref().map_or(&[][..], |place| &place.contents);
    let evidence =
        Evidence { incomplete, unwatched: stint.unwatched, ..Evidence::gather(&seen, contents) };
    // A part of the work must not be followed as if it were all.
    Ok(Gathered { stint, evidence, changes: if incomplete { Changes::default() } else { changes } })
}
