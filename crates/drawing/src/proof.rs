//! What stands beside a tick: the checks, the files and the pull request.

use std::collections::BTreeSet;

use evidence::{Ci, Diff, Evidence, GitState, Line, Outcome, PullRequest, Verdict};
use lists::{Branch, Item, Proof};
use maud::{Markup, html};

use crate::marks::{Tone, icon, notice, plural};

const COMMITS_NAMED: usize = 5;
const FILES_NAMED: usize = 5;
const FILES_LISTED: usize = 200;

/// A group of To review: its id on the page, and what being in it means.
pub fn group(verdict: Verdict) -> (&'static str, &'static str) {
    match verdict {
        Verdict::CheckFailed => ("failed", "A failure still stands, or the pull request is red."),
        Verdict::ChangedSince => ("changed", "Tests passed, but on other code than was ticked."),
        Verdict::NoTestRunSeen => ("unseen", "The Crewlist program saw no test of this work pass."),
        Verdict::NothingReported => (
            "unreported",
            "The Crewlist program was not there to see these agents’ checks, or its hooks did not \
             run, and no pull request has a result. Tests may well have run.",
        ),
        Verdict::ChecksPassed => (
            "passed",
            "Tests passed on the work as it was ticked, or every check of its pull request did, and no failure stands.",
        ),
    }
}

pub fn mark(verdict: Verdict) -> Markup {
    let (class, symbol) = match verdict {
        Verdict::CheckFailed => ("bad", "deleted"),
        Verdict::ChangedSince => ("warn", "edit"),
        Verdict::NoTestRunSeen => ("warn", "alert"),
        Verdict::NothingReported => ("faint", "waiting"),
        Verdict::ChecksPassed => ("good", "done"),
    };
    html! { span class=(class) { (icon(symbol)) } }
}

/// Where the work is, or else the branch that its agent was on.
pub fn branch(item: &Item) -> Markup {
    let ticked_on = item.done.as_ref().and_then(|done| done.by.agent()?.branch.clone());
    let state = item.branch().map(|branch| branch.state);
    html! {
        @if let Some(words) = item.branch().map(|branch| branch.words()).or(ticked_on) {
            span.chip.good[state == Some(GitState::Merged)].bad[state == Some(GitState::Lost)]
                title=(words) {
                (icon("branch")) span.clip { (words) }
            }
        }
    }
}

pub fn proof(item: &Item, proof: &Proof) -> Markup {
    let diff = item.branch().zip(proof.diff.as_ref());
    html! {
        @if let Some(lost) = &proof.redone {
            (notice(Tone::Warn, html! { "Redone after " (lost.words()) "." }))
        }
        (crate::criteria::criteria(&proof.criteria))
        (crate::forge::pulls(&proof.pulls))
        @if proof.evidence.is_some() || diff.is_some() {
            ul.evidence aria-label="Evidence" {
                @if !proof.pulls.is_empty() { li.faint { "From the agent’s own computer" } }
                @if let Some(evidence) = &proof.evidence { (seen(evidence)) }
                @if let Some((branch, diff)) = diff { (changes(branch, diff)) }
            }
        }
    }
}

fn changes(branch: &Branch, diff: &Diff) -> Markup {
    html! {
        li {
            (icon("branch"))
            span.grow {
                code { (branch.name) } " " b { (diff.words()) }
                @for id in diff.short_ids().take(COMMITS_NAMED) { " " code.faint { (id) } }
                @if diff.commits.len() > COMMITS_NAMED { " …" }
                @if let Some(link) = diff.link() {
                    " " a href=(link) rel="noreferrer" target="_blank" { "See the diff" }
                }
            }
        }
    }
}

fn seen(evidence: &Evidence) -> Markup {
    html! {
        @for line in &evidence.lines { (check(line)) }
        @if let Some(doubt) = evidence.doubt() {
            li.faint { (icon("info")) span.grow { (doubt) } }
        }
        @if let Some(pull) = &evidence.pull_request { (pull_request(pull)) }
        @if !evidence.files.is_empty() { li { (icon("edit")) (files(&evidence.files)) } }
        @if !evidence.changed_after_pass.is_empty() {
            li.doubted {
                (icon("alert"))
                span.grow {
                    "Changed after the last passing check: "
                    (named(&evidence.changed_after_pass))
                }
            }
        }
    }
}

fn check(line: &Line) -> Markup {
    let (class, symbol) = match line.outcome {
        _ if line.failure_stands() => ("failed", "close"),
        Outcome::Failed => ("earlier", "close"),
        Outcome::Passed => ("passed", "check"),
        Outcome::Ran => ("ran", "clock"),
    };
    html! {
        li class=(class) {
            (icon(symbol))
            span.grow {
                code { (line.command) }
                @if let Some(folder) = &line.folder { " in " code { (folder) } }
                " " b { (line.words()) }
                @if let Some(count) = &line.counting_line { " " span.faint.tally { (count) } }
            }
        }
    }
}

fn pull_request(pull: &PullRequest) -> Markup {
    let name = format!("Pull request #{}", pull.number);
    html! {
        li.failed[matches!(pull.ci, Ci::Red { .. })].passed[pull.ci == Ci::Green] {
            (icon("branch"))
            span.grow {
                @match pull.link() {
                    Some(link) => a href=(link) rel="noreferrer" target="_blank" { (name) },
                    None => (name),
                }
                " " b { (pull.words()) }
            }
        }
    }
}

fn files(files: &BTreeSet<String>) -> Markup {
    let count = plural(files.len(), "file");
    html! {
        @if files.len() <= FILES_NAMED {
            span.grow { (count) " changed: " (named(files)) }
        } @else {
            details.grow {
                summary { (count) " changed " (icon("down")) }
                @for path in files.iter().take(FILES_LISTED) { div { code { (path) } } }
                @if files.len() > FILES_LISTED {
                    div { "and " (files.len() - FILES_LISTED) " more" }
                }
            }
        }
    }
}

fn named(files: &BTreeSet<String>) -> Markup {
    html! {
        @for (index, path) in files.iter().take(FILES_NAMED).enumerate() {
            @if index > 0 { ", " }
            code { (path) }
        }
        @if files.len() > FILES_NAMED { " and " (files.len() - FILES_NAMED) " more" }
    }
}
