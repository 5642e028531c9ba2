//! A project's or an org's figures. A reader of the log keeps their sums by day, so a read costs
//! what its span does, however long the log is.

use std::{collections::HashMap, time::Duration};

use accounts::{Access, Error, OrgRole, Refusal, manage::OrgAccess};
use chrono::{Datelike, Days, NaiveDate};
use import::export::csv_row;
use jobs::LogReader;
use lists::{
    Event, OrgId, ProjectId, Time,
    figures::{Counts, Figures, Tally},
};
use store::{ProjectTx, log_cursors::Reader};

use crate::{Export, Fault, Work};

const STILL_COUNTING: &str = "The history is still being counted. Try again in a minute.";
const USUAL_DAYS: u64 = 30;
/// How long a read waits for what has not been counted yet.
const CATCH_UP: Duration = Duration::from_secs(2);

/// Days in UTC, both included. Left out, it ends today and is 30 days long.
#[derive(Clone, Copy, Debug, Default)]
pub struct Span {
    pub from: Option<NaiveDate>,
    pub to: Option<NaiveDate>,
}

impl Span {
    fn ends(self, now: Time) -> Result<(NaiveDate, NaiveDate), Refusal> {
        if self.from.iter().chain(&self.to).any(|day| !(1970..=9999).contains(&day.year())) {
            return Err(Refusal::invalid(
                "A day must be from 1970 to 9999. Write it as 2027-01-31.",
            ));
        }
        let to = self.to.unwrap_or(now.date_naive());
        let from = self.from.unwrap_or(to - Days::new(USUAL_DAYS - 1));
        if from > to {
            return Err(Refusal::Invalid(format!(
                "The span starts on {from}, after its end on {to}. Choose an earlier start."
            )));
        }
        Ok((from, to))
    }
}

impl Work {
    pub async fn figures(&self, access: &Access, span: Span) -> Result<Figures, Error> {
        let (project, ends) = (access.project(), span.ends(access.caller().checked_at)?);
        Ok(self.sum(project.org, &[project.id], Some(project.id), ends).await?)
    }

    /// Of all its projects, with those that were deleted. For its admins.
    pub async fn org_figures(&self, access: &OrgAccess, span: Span) -> Result<Figures, Error> {
        access.require(OrgRole::Admin)?;
        if access.org().suspended_at.is_some() {
            return Err(Refusal::suspended(&access.org().slug).into());
        }
        let ends = span.ends(access.caller().checked_at)?;
        let projects =
            Vec::from_iter(self.accounts.org_projects(access).await?.iter().map(|it| it.id));
        Ok(self.sum(access.org().id, &projects, None, ends).await?)
    }

    /// Its figures outlast it, so the last of its log is counted first.
    pub async fn delete_project(&self, access: &OrgAccess, slug: &str) -> Result<(), Error> {
        access.require(OrgRole::Admin)?;
        let project = self.accounts.org_project(access, slug).await?;
        if !self.count_up(access.org().id, &[project.id]).await? {
            return Err(Refusal::invalid(STILL_COUNTING).into());
        }
        self.accounts.delete_project(access, slug).await
    }

    async fn sum(
        &self,
        org: OrgId,
        live: &[ProjectId],
        only: Option<ProjectId>,
        (from, to): (NaiveDate, NaiveDate),
    ) -> Result<Figures, Fault> {
        let is_complete = self.count_up(org, live).await?;
        let mut tenant = self.db.tenant(org, None).await?;
        let rows = tenant.figures(only, from, to).await?;
        tenant.commit().await?;
        Ok(Figures { from, to, rows, is_complete })
    }

    /// True if all that these projects have logged is counted now.
    pub(crate) async fn count_up(&self, org: OrgId, projects: &[ProjectId]) -> Result<bool, Fault> {
        let projects = Vec::from_iter(projects.iter().map(|&id| (org, id)));
        Box::pin(jobs::catch_up(&Counter, &self.db, &self.bus, &projects, CATCH_UP)).await
    }
}

impl Export {
    /// The sums by day, person and agent. `name` is an org's slug, or `org/project`.
    pub fn of_figures(name: &str, figures: &Figures) -> Result<Self, Refusal> {
        // A file has no place to say that it is not whole.
        if !figures.is_complete {
            return Err(Refusal::invalid(STILL_COUNTING));
        }
        let mut out = Vec::new();
        csv_row(["day", "person", "agent"].iter().chain(Counts::NAMES), &mut out);
        for row in &figures.rows {
            let names =
                [row.cell.day.to_string(), row.cell.person_name.clone(), row.cell.agent.clone()];
            csv_row(
                names.into_iter().chain(row.counts.values().iter().map(i64::to_string)),
                &mut out,
            );
        }
        let file_name =
            format!("{}-figures-{}-{}.csv", name.replace('/', "-"), figures.from, figures.to);
        Ok(Self {
            file_name,
            media_type: crate::ExportFormat::Csv.media_type(),
            pieces: Box::pin(futures::stream::iter([Ok(out)])),
        })
    }
}

pub(crate) struct Counter;

impl LogReader for Counter {
    const READER: Reader = Reader::OfAll("figures");
    type Found = ();

    fn concerns(event: &Event) -> bool {
        event.item.is_some()
    }

    /// Whoever asks for figures has the log read first.
    fn is_urgent(_: &Event) -> bool {
        false
    }

    async fn read(&self, tx: &mut ProjectTx, _: i64, events: &[Event]) -> Result<(), Fault> {
        let of_items =
            || events.iter().filter_map(|event| Some((event.item.as_ref()?.key.id, event)));
        let before = tx.traces(&Vec::from_iter(of_items().map(|(id, _)| id))).await?;
        let (mut tally, mut traces) = (Tally::default(), HashMap::clone(&before));
        for (id, event) in of_items() {
            tally.count(event, traces.entry(id).or_default());
        }
        traces.retain(|id, trace| before.get(id) != Some(trace));
        tx.save_traces(&Vec::from_iter(traces)).await?;
        tx.add_figures(&tally.into_rows()).await
    }
}
