//! Takes in a batch of reports. Doing so twice changes nothing, so the program may always retry.

use std::collections::BTreeMap;

use accounts::Access;
use chrono::TimeDelta;
use evidence::{
    Seen,
    wire::{Batch, Report, Want},
};
use lists::{Actor, Agent, Editor, Refusal, Subject, Time, Watch, What, rules::Finding};
use store::{Intent, ProjectTx};

use crate::ticks::attach_late;
use crate::{Fault, Identity, Session, SessionKey, Work, call::agent};

/// How long an edit counts as recent.
const RECENT: TimeDelta = TimeDelta::minutes(30);
/// A formatter can touch every file. Further files are told of when they are next edited.
const MOST_WARNINGS: usize = 10;

/// A batch that has been taken in.
pub struct Reported {
    pub session: Session,
    pub now: Time,
}

impl Work {
    /// The runs that an `outdated` program saw are left out, since it can't tell what they were about.
    pub async fn report(
        &self,
        access: &Access,
        identity: Identity,
        batch: &Batch,
        outdated: bool,
    ) -> Result<Result<Reported, Refusal>, Fault> {
        if let Some(reason) = access.read_only() {
            return Ok(Err(Refusal::ReadOnly(reason)));
        }
        if let Err(limit) = batch.validate() {
            return Ok(Err(Refusal::invalid(limit)));
        }
        let key = identity.key.clone();
        let parent = self.parent(access, &identity, batch).await?;
        let mut session = self.session(access.caller(), identity).await?;
        let watch = Watch {
            parent: parent
                .as_ref()
                .map(|parent| parent.id)
                .filter(|&id| id != session.id)
                .or(session.watch.parent),
            place: batch.place.clone().or_else(|| session.watch.place.clone()),
            watching: batch.watching || session.watch.watching,
            outdated,
        };
        if watch != session.watch {
            self.db.watch_session(&mut session, watch).await?;
        }

        // The project's lock orders reports and ticks, so that no tick misses one.
        let writes = !batch.reports.is_empty() || batch.want == Want::Brief;
        let intent = if writes { Intent::Write } else { Intent::Read };
        let (mut tx, entry) = self.enter(access, intent, Some(&session), None).await?;
        if batch.want == Want::Brief {
            tx.unbrief(session.id).await?;
        }
        if batch.ended {
            tx.forget_sleeper(session.id).await?;
        }
        let mut reports = in_the_past(&batch.reports, entry.now);
        reports.retain(|report| !(outdated && report.seen.run().is_some()));
        let mut findings = Vec::new();
        if let Some(earliest) = reports.iter().map(|report| report.at).min() {
            tx.add_reports(&session, &reports).await?;
            let family: Vec<_> = session.watch.parent.into_iter().chain([session.id]).collect();
            findings = attach_late(&mut tx, &family, earliest - CLOCK_DOUBT, &reports).await?;
            findings.extend(
                warn(&mut tx, &agent(access, &session), &session, &reports, entry.now).await?,
            );
        }
        let now = self.learn(tx, &entry, Actor::Crewlist, &findings, None).await?;

        if batch.ended {
            if let Some(parent) = parent.filter(|parent| parent.id != session.id) {
                let (tx, entry) = self.enter(access, Intent::Write, None, None).await?;
                let heir = Finding::Heir(agent(access, &parent), parent.term);
                self.learn(tx, &entry, Actor::Agent(agent(access, &session)), &[heir], None)
                    .await?;
            }
            self.close_session(access.caller(), &key).await?;
        }
        Ok(Ok(Reported { session, now }))
    }

    /// A subagent at work keeps its parent's lease alive. One that stops does not revive it.
    async fn parent(
        &self,
        access: &Access,
        child: &Identity,
        batch: &Batch,
    ) -> Result<Option<Session>, Fault> {
        let Some(key) = batch.parent.clone().map(SessionKey::Header) else { return Ok(None) };
        let caller = access.caller();
        if batch.ended && self.db.live_session(caller.credential, &key.digest()).await?.is_none() {
            return Ok(None);
        }
        self.session(caller, Identity { key, ..child.clone() }).await.map(Some)
    }
}

/// A replaced report keeps its first time, which may be a little before the one now given.
const CLOCK_DOUBT: TimeDelta = TimeDelta::seconds(5);

/// The last report of each id. If the program's clock is ahead, all move back alike and keep their order.
fn in_the_past(reports: &[Report], now: Time) -> Vec<Report> {
    let ahead = reports
        .iter()
        .map(|report| report.at - now)
        .max()
        .unwrap_or_default()
        .max(TimeDelta::zero());
    let by_id: BTreeMap<_, _> = reports.iter().map(|report| (&report.id, report)).collect();
    let moved = |report: &Report| {
        let at = report.at.checked_sub_signed(ahead).unwrap_or_default().max(Time::UNIX_EPOCH);
        Report { at, ..report.clone() }
    };
    by_id.into_values().map(moved).collect()
}

async fn warn(
    tx: &mut ProjectTx,
    me: &Agent,
    session: &Session,
    reports: &[Report],
    now: Time,
) -> Result<Vec<Finding>, Fault> {
    let mut edits: BTreeMap<&str, (Time, bool)> = BTreeMap::new();
    for report in reports {
        let Some((paths, _)) = report.seen.change() else { continue };
        for path in paths {
            let (at, certain) = edits.entry(path).or_default();
            *at = report.at.max(*at);
            *certain |= matches!(report.seen, Seen::Edited { .. });
        }
    }
    if edits.is_empty() {
        return Ok(Vec::new());
    }
    let rows: Vec<_> = edits.iter().map(|(&path, &(at, certain))| (path, at, certain)).collect();
    let overlaps = tx.add_edits(session, &rows, now - RECENT, MOST_WARNINGS).await?;
    if overlaps.is_empty() {
        return Ok(Vec::new());
    }

    let (crew, claimed) = (tx.crew(None).await?, tx.claimed(None, None).await?);
    let editor = |agent: &Agent, at| {
        let task = claimed.iter().find(|item| item.holder() == Some(agent.session));
        let task = task.map(|item| Subject::new(item.key(), item.title.clone()));
        Editor { agent: agent.clone(), task, at }
    };
    let warning = |overlap: store::Overlap| {
        let other = crew.iter().find(|mate| mate.agent.session == overlap.session)?;
        let editors =
            [editor(&other.agent, overlap.at), editor(me, edits.get(overlap.path.as_str())?.0)];
        let what = What::SameFile { path: overlap.path, editors: Box::new(editors) };
        Some(Finding::News { item: None, what, audience: Some(vec![overlap.session, me.session]) })
    };
    Ok(overlaps.into_iter().filter_map(warning).collect())
}
