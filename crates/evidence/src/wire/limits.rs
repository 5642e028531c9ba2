//! How much the program may send. The program keeps within it, and the server checks.

use super::{Batch, Branches, Report};
use crate::{Check, Ci, Seen};

pub const MAX_REPORTS: usize = 100;
pub const MAX_PATHS: usize = 200;
pub const MAX_CONTENTS: usize = 1_000;
pub const MAX_COMMITS: usize = 1_000;
pub const MAX_CHECKS: usize = 20;
/// In characters, for any one text: a command, a path, a branch's name.
pub const MAX_TEXT: usize = 300;

/// Whether `text` is one line within [`MAX_TEXT`], as every text on the wire must be.
pub fn fits(text: &str) -> bool {
    text.chars().count() <= MAX_TEXT && !text.contains(breaks_line)
}

pub fn breaks_line(c: char) -> bool {
    c.is_control() || matches!(c, '\u{2028}' | '\u{2029}' | '\u{202a}'..='\u{202e}')
}

fn text(what: &str, text: &str) -> Result<(), String> {
    fits(text).then_some(()).ok_or_else(|| {
        format!("A {what} must be one line of at most {MAX_TEXT} characters. Shorten it.")
    })
}

fn count(what: &str, count: usize, most: usize) -> Result<(), String> {
    (count <= most).then_some(()).ok_or_else(|| format!("Send at most {most} {what} at a time."))
}

/// Whether `text` is a commit's full id, and so safe to give to git as an argument.
pub fn is_commit(text: &str) -> bool {
    matches!(text.len(), 40 | 64) && text.bytes().all(|byte| byte.is_ascii_hexdigit())
}

fn commit(id: Option<&str>) -> Result<(), String> {
    id.is_none_or(is_commit).then_some(()).ok_or_else(|| "Give a commit by its full id.".to_owned())
}

impl Batch {
    /// Says which limit the batch passes, if any.
    pub fn validate(&self) -> Result<(), String> {
        count("reports", self.reports.len(), MAX_REPORTS)?;
        text("parent", self.parent.as_deref().unwrap_or_default())?;
        if let Some(place) = &self.place {
            for name in [&place.checkout, &place.checkout_id, &place.clone_id, &place.repository] {
                text("checkout's name", name)?;
            }
            count("contents", place.contents.len(), MAX_CONTENTS)?;
            place.contents.iter().chain(&place.snapshot).try_for_each(|it| text("digest", it))?;
            text("branch", place.branch.as_deref().unwrap_or_default())?;
            commit(place.head.as_deref())?;
        }
        self.reports.iter().try_for_each(Report::validate)
    }
}

impl Report {
    fn validate(&self) -> Result<(), String> {
        text("report's id", &self.id)?;
        match &self.seen {
            Seen::Run(run) if run.checks.is_empty() => Err("A run needs a check.".to_owned()),
            Seen::Run(run) => {
                count("checks", run.checks.len(), MAX_CHECKS)?;
                text("counting line", run.counting_line.as_deref().unwrap_or_default())?;
                run.checks.iter().try_for_each(Check::validate)
            }
            Seen::Edited { paths, packages } | Seen::Changed { paths, packages } => {
                count("paths", paths.len().max(packages.len()), MAX_PATHS)?;
                let folders = packages.iter().flat_map(|it| [&it.repository, &it.folder]);
                paths.iter().chain(folders).try_for_each(|path| text("path", path))
            }
        }
    }
}

impl Check {
    fn validate(&self) -> Result<(), String> {
        text("command", &self.command)?;
        if let Some(content) = &self.content {
            count("packages", content.packages.len(), MAX_PATHS)?;
            content
                .packages
                .iter()
                .chain([&content.whole])
                .try_for_each(|it| text("digest", it))?;
        }
        let Some(scope) = &self.scope else { return Ok(()) };
        count("targets", scope.targets.len(), MAX_PATHS)?;
        let paths = scope.targets.iter().flat_map(|target| [&target.path, &target.package]);
        let names = [&scope.repository, &scope.folder, &scope.runner];
        let digests = scope.extras.iter().chain(&scope.filter).chain(&scope.setting);
        paths.chain(names).chain(digests).try_for_each(|part| text("part of a scope", part))
    }
}

impl Branches {
    /// Says which limit the findings pass, if any.
    pub fn validate(&self) -> Result<(), String> {
        count("tasks", self.tasks.len(), MAX_REPORTS)?;
        for task in &self.tasks {
            text("branch", &task.branch)?;
            commit(task.work.as_deref())?;
            commit(task.proof.as_deref())?;
            if let Some(diff) = &task.diff {
                count("commits", diff.commits.len(), MAX_COMMITS)?;
                diff.commits.iter().try_for_each(|id| commit(Some(id)))?;
                text("diff's address", diff.url.as_deref().unwrap_or_default())?;
            }
            let Some(pull) = &task.pull_request else { continue };
            text("pull request's address", pull.url.as_deref().unwrap_or_default())?;
            if let Ci::Red { failing } = &pull.ci {
                count("failing names", failing.len(), MAX_CHECKS)?;
                failing.iter().try_for_each(|name| text("CI check's name", name))?;
            }
        }
        Ok(())
    }
}
