//! Turns what a tool did into reports.

use anyhow::Result;
use chrono::{DateTime, TimeDelta, Utc};
use evidence::{Ending, Observation, Plan, Seen};

use super::Hook;
use super::ending::{Ended, tagged};
use crate::home;
use crate::session::{Background, State};

/// Subcommands of git that can't move or remove a branch.
const READING: &[&str] =
    &["status", "diff", "log", "show", "add", "grep", "blame", "ls-files", "rev-parse"];

impl Hook {
    pub(super) fn record_edits(&self) -> Result<()> {
        let edits = self.payload.edits(&self.link);
        for in_checkout in edits.chunk_by(|a, b| a.0 == b.0) {
            let paths = in_checkout.iter().map(|(_, path)| path.clone()).collect();
            self.session.change(|state| state.record_edit(&in_checkout[0].0, paths))?;
        }
        Ok(())
    }

    pub(super) fn record_checks(&self, line: &str) -> Result<()> {
        let Some(plan) = Plan::of(&self.link.table(), line) else { return Ok(()) };
        let payload = &self.payload;
        let ended = match self.session.identity.agent.as_str() {
            "codex" => Ended::in_codex(payload),
            _ => Ended::in_claude(payload),
        };
        let in_background = ended.ending == Ending::Unfinished;
        let observation = judge(plan, &ended);
        let acts_afterwards = observation.acts_afterwards;
        // Files changed by this line go before its checks, unless the line went on to do more.
        if !acts_afterwards {
            self.session.look(&self.link)?;
        }
        let call = payload.tool_use_id.clone().unwrap_or_else(home::random_id);
        let now = Utc::now();
        self.session.change(|state| {
            record_runs(state, &call, now, observation);
            if in_background
                && let Some(output) = payload.tool_response["backgroundOutputPath"].as_str()
            {
                let started = Background { line: line.into(), output: output.into(), started: now };
                state.background.insert(call, started);
            }
        })?;
        if acts_afterwards { self.session.look(&self.link) } else { Ok(()) }
    }

    /// A background check counts from when it started: it never saw the edits made since.
    pub(super) fn record_background_endings(&self) -> Result<()> {
        let prompt = self.payload.prompt.as_deref().unwrap_or_default();
        for notice in prompt.split("<task-notification>").skip(1) {
            let Some(call) = tagged(notice, "tool-use-id") else { continue };
            self.session.change(|state| {
                let started = state.background.remove(call)?;
                let plan = Plan::of(&self.link.table(), &started.line)?;
                let ended = Ended::in_notice(notice, &started.output);
                record_runs(state, call, started.started, judge(plan, &ended));
                Some(())
            })?;
        }
        Ok(())
    }
}

fn judge(mut plan: Plan, ended: &Ended) -> Observation {
    if ended.cut_short {
        plan.cut_short();
    }
    plan.judge(ended.ending, &ended.output)
}

fn record_runs(state: &mut State, call: &str, at: DateTime<Utc>, observation: Observation) {
    for (index, run) in (0..).zip(observation.runs) {
        let in_order = at + TimeDelta::microseconds(index);
        state.record(home::digest(format!("{call} {index}")), in_order, Seen::Run(run));
    }
}

/// Whether the line may have moved a branch or a pull request. A wrong yes costs only a look.
pub(super) fn may_move_branches(line: &str) -> bool {
    let words: Vec<&str> =
        line.split(|c: char| c.is_whitespace() || ";&|(/'\"".contains(c)).collect();
    words
        .windows(2)
        .any(|pair| pair[0] == "gh" || (pair[0] == "git" && !READING.contains(&pair[1])))
}
