//! From events to figures.

use std::collections::BTreeMap;

use evidence::Verdict;
use serde::{Deserialize, Serialize};

use super::{Cell, Counts, Row};
use crate::{
    Actor, ChoiceSource, Event, Kind, Time, What,
    run::{RunId, Usage},
};

/// What must be remembered of one item's earlier events. It is a stored form.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Trace {
    /// When the task last became ready.
    #[serde(skip_serializing_if = "Option::is_none")]
    ready_at: Option<Time>,
    /// Since when it waits for a person: to be answered, or reviewed.
    #[serde(skip_serializing_if = "Option::is_none")]
    waits_since: Option<Time>,
    #[serde(skip_serializing_if = "Option::is_none")]
    wait: Option<Wait>,
    #[serde(skip_serializing_if = "Option::is_none")]
    tick: Option<Tick>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    runs: Vec<RunSoFar>,
}

/// The latest wait that has ended, as it was counted, for an undo to take back.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Wait {
    cell: Cell,
    since: Time,
    seconds: i64,
    is_review: bool,
    ended_by_reopening: bool,
}

impl Wait {
    fn counts(&self) -> Counts {
        match self.is_review {
            true => Counts { reviews: 1, review_seconds: self.seconds, ..Counts::default() },
            false => Counts { answers: 1, answer_seconds: self.seconds, ..Counts::default() },
        }
    }
}

/// The latest tick, as it was counted.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Tick {
    cell: Cell,
    verdict: Option<Verdict>,
    lead_seconds: Option<i64>,
    is_reopened: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct RunSoFar {
    id: RunId,
    /// Of its agent, on the day that its latest round began.
    cell: Cell,
    usage: Usage,
}

impl Tick {
    fn counts(&self) -> Counts {
        Counts {
            done: 1,
            reopened: self.is_reopened.into(),
            judged: self.verdict.is_some().into(),
            passed: (self.verdict == Some(Verdict::ChecksPassed)).into(),
            failed: (self.verdict == Some(Verdict::CheckFailed)).into(),
            timed: self.lead_seconds.is_some().into(),
            lead_seconds: self.lead_seconds.unwrap_or_default(),
            ..Counts::default()
        }
    }
}

/// What some events add to the figures, or take from them.
#[derive(Default)]
pub struct Tally(BTreeMap<(chrono::NaiveDate, i64, String), Row>);

impl Tally {
    /// `trace` is that of the event's item.
    pub fn count(&mut self, event: &Event, trace: &mut Trace) {
        match event.item.as_ref().map(|item| item.key.list.kind()) {
            Some(Kind::Task) => self.count_task(event, trace),
            Some(Kind::Question | Kind::Request) => self.count_ask(event, trace),
            None => {}
        }
    }

    /// One for each day, person and agent.
    pub fn into_rows(self) -> Vec<Row> {
        self.0.into_values().filter(|row| row.counts != Counts::default()).collect()
    }

    fn count_task(&mut self, event: &Event, trace: &mut Trace) {
        let about = event.particulars().cloned().unwrap_or_default();
        match event.what {
            What::Ticked { .. } if !about.by_undo => {
                let is_agents = event.actor.agent().is_some();
                let tick = Tick {
                    cell: cell_of(event),
                    verdict: about.verdict.filter(|_| is_agents),
                    lead_seconds: trace.ready_at.map(|since| seconds(since, event)),
                    is_reopened: false,
                };
                self.add(&tick.cell, tick.counts());
                (trace.tick, trace.waits_since) = (Some(tick), is_agents.then_some(event.at));
                trace.wait = None;
            }
            What::Ticked { .. } | What::TickRestored { .. } => {
                self.revise(trace, |tick| tick.is_reopened = false);
                if trace.wait.as_ref().is_some_and(|wait| wait.ended_by_reopening) {
                    self.resume_wait(trace);
                }
            }
            What::Reopened { .. } if about.by_undo => {
                if let Some(tick) = trace.tick.take() {
                    self.add(&tick.cell, tick.counts().negated());
                }
                trace.waits_since = None;
            }
            What::Reopened { .. } | What::Overturned { .. } => {
                self.revise(trace, |tick| tick.is_reopened = true);
                self.end_review(event, trace);
                trace.ready_at = about.ready.then_some(event.at);
            }
            What::Reviewed { accepted: true } => self.end_review(event, trace),
            What::Reviewed { accepted: false } => self.resume_wait(trace),
            What::Added | What::Restored | What::Ready => {
                trace.ready_at = about.ready.then_some(event.at);
            }
            What::Ran { run, usage, .. } => self.count_run(event, trace, run, usage),
            _ => {}
        }
        // A late report, or the forge, may have changed it.
        if let Some(verdict) = about.verdict {
            self.revise(trace, |tick| tick.verdict = tick.verdict.and(Some(verdict)));
        }
    }

    /// A changed answer, or an agent, can end it without anyone having looked.
    fn end_review(&mut self, event: &Event, trace: &mut Trace) {
        let is_review = event.actor.is_by_hand() && !matches!(event.what, What::Overturned { .. });
        if is_review {
            self.end_wait(event, trace, true);
        }
        trace.waits_since = None;
    }

    fn end_wait(&mut self, event: &Event, trace: &mut Trace, is_review: bool) {
        let Some(since) = trace.waits_since.take() else { return };
        let wait = trace.wait.insert(Wait {
            // An agent only passes on what its person said.
            cell: Cell { agent: String::new(), ..cell_of(event) },
            since,
            seconds: seconds(since, event),
            is_review,
            ended_by_reopening: matches!(event.what, What::Reopened { .. }),
        });
        self.add(&wait.cell, wait.counts());
    }

    /// What ended the latest wait was taken back, so it goes on.
    fn resume_wait(&mut self, trace: &mut Trace) {
        if let Some(wait) = trace.wait.take() {
            self.add(&wait.cell, wait.counts().negated());
            trace.waits_since = Some(wait.since);
        }
    }

    fn count_ask(&mut self, event: &Event, trace: &mut Trace) {
        let by_undo = event.particulars().is_some_and(|about| about.by_undo);
        match event.what {
            What::Reopened { .. } if by_undo => self.resume_wait(trace),
            What::Added | What::Reopened { .. } => trace.waits_since = Some(event.at),
            // Nobody was asked while it was deferred or deleted.
            What::Started | What::Restored => {
                trace.waits_since = trace.waits_since.and(Some(event.at));
            }
            What::Chosen { source: ChoiceSource::Assumed, .. } => {}
            // Its earlier answer is back, and was counted then.
            What::Chosen { .. }
            | What::Ticked { .. }
            | What::TickRestored { .. }
            | What::Declined { .. }
                if by_undo =>
            {
                trace.waits_since = None;
            }
            What::Chosen { .. } | What::Ticked { .. } | What::Declined { .. } => {
                self.end_wait(event, trace, false);
            }
            _ => {}
        }
    }

    /// Each of a run's events has all that it has used so far.
    fn count_run(&mut self, event: &Event, trace: &mut Trace, id: RunId, usage: Usage) {
        let at = trace.runs.iter().position(|run| run.id == id).unwrap_or(trace.runs.len());
        if at == trace.runs.len() {
            trace.runs.push(RunSoFar { id, cell: cell_of(event), usage: Usage::default() });
        }
        let run = &mut trace.runs[at];
        if event.actor.agent().is_some() {
            run.cell = cell_of(event);
        }
        let tokens = usage.tokens - run.usage.tokens;
        let microdollars =
            usage.microdollars.unwrap_or_default() - run.usage.microdollars.unwrap_or_default();
        let priced_tokens = if microdollars > 0 { tokens } else { 0 };
        let cell = Cell { day: event.at.date_naive(), ..run.cell.clone() };
        self.add(&cell, Counts { tokens, priced_tokens, microdollars, ..Counts::default() });
        run.usage = usage;
    }

    fn revise(&mut self, trace: &mut Trace, change: impl FnOnce(&mut Tick)) {
        if let Some(tick) = &mut trace.tick {
            self.add(&tick.cell, tick.counts().negated());
            change(tick);
            self.add(&tick.cell, tick.counts());
        }
    }

    fn add(&mut self, cell: &Cell, counts: Counts) {
        let row = self.0.entry((cell.day, cell.person_id, cell.agent.clone()));
        row.or_insert_with(|| Row { cell: cell.clone(), counts: Counts::default() }).counts +=
            counts;
    }
}

fn cell_of(event: &Event) -> Cell {
    let person = event.actor.person();
    let agent = match &event.actor {
        Actor::Agent(agent) => agent.name.clone(),
        Actor::Forge { .. } => "the forge".to_owned(),
        _ => String::new(),
    };
    Cell {
        day: event.at.date_naive(),
        person_id: person.map_or(0, |person| person.id.0),
        person_name: person.map(|person| person.name.clone()).unwrap_or_default(),
        agent,
    }
}

fn seconds(since: Time, event: &Event) -> i64 {
    (event.at - since).num_seconds().max(0)
}
