//! Turns what a tool did into reports.

use std::cell::RefCell;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::time::Duration;

use anyhow::Result;
use checks::{Effect, Ending, Plan};
use chrono::{DateTime, TimeDelta, Utc};
use evidence::{Run, Seen, Site};

use super::Hook;
use super::ending::{Ended, tagged};
use crate::git::Git;
use crate::ledger::Ledger;
use crate::ledger::site::{self, Files};
use crate::link::Link;
use crate::session::authors;
use crate::session::{Background, Looked, State};
use crate::{home, sync};

/// Subcommands of git that can't move or remove a branch.
const READING: &[&str] =
    &["status", "diff", "log", "show", "add", "grep", "blame", "ls-files", "rev-parse"];
/// How far off the start of a command may be, when it is worked out from how long it took.
const SLACK: TimeDelta = TimeDelta::seconds(1);

impl Hook {
    pub(super) fn record_edits(&self) -> Result<()> {
        let edits: Vec<_> =
            self.payload.edits().iter().filter_map(|file| self.place_of(file)).collect();
        for in_checkout in edits.chunk_by(|a, b| a.0.checkout == b.0.checkout) {
            let paths: Vec<String> = in_checkout.iter().map(|(_, path)| path.clone()).collect();
            self.session.look_at_edits(&in_checkout[0].0, &paths)?;
        }
        Ok(())
    }

    /// `None` for a file outside every linked checkout. It may be gone, and its folder too.
    fn place_of(&self, file: &Path) -> Option<(Link, String)> {
        let link = self.session.link_at(file.parent()?)?;
        let (standing, real) =
            file.ancestors().find_map(|part| Some((part, part.canonicalize().ok()?)))?;
        let real: PathBuf = real.iter().chain(file.strip_prefix(standing).ok()?).collect();
        let path = real.strip_prefix(&link.checkout.root).ok()?;
        let is_plain = !path.iter().any(|part| part == ".." || part == ".git");
        let path = path.to_str().filter(|_| is_plain)?.to_owned();
        Some((link, path))
    }

    pub(super) fn record_command(&self, line: &str) -> Result<()> {
        let (began, state, table) = (Utc::now(), self.session.state(), self.link.table());
        let ways = checks::folders_of(line);
        let start = self.start_of(&ways, &state)?;
        let mut links = vec![self.link.clone()];
        for way in ways.iter().filter(|way| !way.is_empty()) {
            let link = site::follow(&start, way).and_then(|folder| self.session.link_at(&folder));
            links.extend(
                link.filter(|link| links.iter().all(|known| known.checkout != link.checkout)),
            );
        }
        let writes = effect_in(&self.link, checks::effect_of(&table, line)) > Effect::Reads;
        for link in links.iter().filter(|_| writes) {
            authors::command_ended(link, &self.session, state.started.unwrap_or(began))?;
        }

        let (plan, moves_branches) = (Plan::of(&table, line), may_move_branches(line));
        let mut looks = Vec::new();
        for link in links {
            if plan.is_some() || moves_branches || (writes && !state.has_been_in(&link)) {
                looks.push((self.session.look(&link)?, link));
            }
        }
        if let Some(plan) = plan {
            self.record_checks(plan, line, start, began, &mut looks)?;
        }
        looks.iter().filter(|_| moves_branches).for_each(|(_, link)| sync::later(link));
        Ok(())
    }

    /// Where the line began. Claude Code's shell keeps its folder, and it tells where the line ended.
    fn start_of(&self, ways: &[Vec<String>], state: &State) -> Result<PathBuf> {
        let told = &self.payload.cwd;
        if self.session.identity.agent != "claude" || state.shell_folder.as_ref() == Some(told) {
            return Ok(told.clone());
        }
        self.session.change(|state| state.shell_folder = Some(told.clone()))?;
        let leads_there = |start: &PathBuf| {
            let mut ways = ways.iter().filter(|way| !way.is_empty()).peekable();
            ways.peek().is_some_and(|first| site::follow(start, &first[..1]).is_some())
        };
        Ok(state.shell_folder.clone().filter(leads_there).unwrap_or_else(|| told.clone()))
    }

    fn record_checks(
        &self,
        plan: Plan,
        line: &str,
        start: PathBuf,
        began: DateTime<Utc>,
        looks: &mut Vec<(Looked, Link)>,
    ) -> Result<()> {
        let payload = &self.payload;
        let ended = match self.session.identity.agent.as_str() {
            "codex" => Ended::in_codex(payload),
            _ => Ended::in_claude(payload),
        };
        let started =
            ended.took.and_then(|took| began.checked_sub_signed(took - SLACK)).unwrap_or(began);
        let mut changed_afterwards = false;
        let runs = self.judge(plan, &ended, &start, |link, afterwards| {
            if looks.iter().all(|(_, known)| known.checkout != link.checkout) {
                looks.push((self.session.look(link).ok()?, link.clone()));
            }
            let (looked, _) = looks.iter().find(|(_, known)| known.checkout == link.checkout)?;
            let afterwards = effect_in(link, afterwards);
            changed_afterwards |= match afterwards {
                Effect::Reads => false,
                Effect::RunsHooks | Effect::MayWrite => {
                    looked.last_change.is_some_and(|last| last >= began)
                }
                Effect::Swaps => true,
            };
            let is_changed = changed_afterwards && afterwards > Effect::Reads;
            let ledger = Ledger::open(link).ok().filter(|_| looked.complete && !is_changed);
            ledger.filter(|ledger| !ledger.was_edited_since(started))
        });
        let call = payload.tool_use_id.clone().unwrap_or_else(home::random_id);
        // What the line changed goes before its checks, unless it went on to change more.
        let at = if changed_afterwards { began } else { Utc::now() };
        self.session.change(|state| {
            if ended.ending == Ending::Unfinished
                && let Some(output) = payload.tool_response["backgroundOutputPath"].as_str()
            {
                let contents =
                    runs.iter().flat_map(|run| &run.checks).map(|it| it.content.clone()).collect();
                let (line, output) = (line.into(), output.into());
                state.background.insert(
                    call.clone(),
                    Background { line, output, started: at, folder: start, contents },
                );
            }
            record_runs(state, &call, at, runs);
        })
    }

    /// `ledger` gives a checkout's ledger if its last look shows what a check ran on.
    fn judge(
        &self,
        mut plan: Plan,
        ended: &Ended,
        start: &Path,
        mut ledger: impl FnMut(&Link, Effect) -> Option<Ledger>,
    ) -> Vec<Run> {
        if ended.cut_short {
            plan.cut_short();
        }
        plan.judge(ended.ending, &ended.output, |moves, afterwards| {
            let folder = site::follow(start, moves);
            let link = self.session.link_at(folder.as_deref().unwrap_or(start))?;
            let ledger = folder.as_ref().and_then(|_| ledger(&link, afterwards)).map(RefCell::new);
            let files = Files { link, ledger };
            Some(Site {
                folder: folder.and_then(|it| files.inside(&it)),
                repository: Rc::new(files),
            })
        })
    }

    /// A background check counts from when it started, and for the code that it started on.
    pub(super) fn record_background_endings(&self) -> Result<()> {
        let prompt = self.payload.prompt.as_deref().unwrap_or_default();
        for notice in prompt.split("<task-notification>").skip(1) {
            let Some(call) = tagged(notice, "tool-use-id") else { continue };
            let Some(begun) = self.session.change(|state| state.background.remove(call))? else {
                continue;
            };
            let Some(plan) = Plan::of(&self.link.table(), &begun.line) else { continue };
            let ended = Ended::in_notice(notice, &begun.output);
            let mut runs =
                self.judge(plan, &ended, &self.payload.cwd.join(begun.folder), |_, _| None);
            let checks = runs.iter_mut().flat_map(|run| &mut run.checks);
            checks.zip(begun.contents).for_each(|(check, content)| check.content = content);
            self.session.change(|state| record_runs(state, call, begun.started, runs))?;
        }
        Ok(())
    }
}

/// In a repository without hooks, a commit changes no file.
fn effect_in(link: &Link, effect: Effect) -> Effect {
    let git = Git { root: &link.checkout.root, limit: Duration::from_secs(4) };
    match effect {
        Effect::RunsHooks if git.has_hooks() == Some(false) => Effect::Reads,
        effect => effect,
    }
}

fn record_runs(state: &mut State, call: &str, at: DateTime<Utc>, runs: Vec<Run>) {
    for (index, run) in (0..).zip(runs) {
        let in_order = at + TimeDelta::microseconds(index);
        state.record(home::digest(format!("{call} {index}")), in_order, Seen::Run(run));
    }
}

/// Whether the line may have moved a branch or a pull request. A wrong yes costs only a look.
fn may_move_branches(line: &str) -> bool {
    let words: Vec<&str> =
        line.split(|c: char| c.is_whitespace() || ";&|(/'\"".contains(c)).collect();
    words
        .windows(2)
        .any(|pair| pair[0] == "gh" || (pair[0] == "git" && !READING.contains(&pair[1])))
}
