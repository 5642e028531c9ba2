//! Gathers what stands beside each tick, and mends it when a report comes later.

mod gather;

use evidence::wire::Report;
use lists::{Branch, SessionId, Time, rules::Finding};
use store::ProjectTx;

use self::gather::gather;
pub(crate) use self::gather::gather_wanted;
use crate::Fault;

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
