//! Pull requests as the forge tells of them.

use evidence::{Ci, PullState};
use lists::{CheckState, Link, Pull, PullCheck, Tie};
use maud::{Markup, html};

use crate::marks::{icon, plural};

/// With more checks than this, those that passed or were skipped are folded.
const CHECKS_SHOWN: usize = 6;

pub fn pulls(links: &[Link]) -> Markup {
    html! {
        @if let Some(first) = links.first() {
            ul.evidence aria-label="From the forge" {
                li.faint { "From " (first.pull.forge) }
                @for link in links.iter().filter(|link| link.tie() > Tie::Mention) { (pull(&link.pull)) }
                @for link in links.iter().filter(|link| link.tie() == Tie::Mention) {
                    li.faint { (icon("branch")) span.grow { "Mentioned in " (name(&link.pull)) } }
                }
            }
        }
    }
}

fn name(pull: &Pull) -> Markup {
    html! { a href=(pull.url) rel="noreferrer" target="_blank" { "#" (pull.number) " " bdi { (pull.title) } } }
}

fn pull(pull: &Pull) -> Markup {
    let mut checks = Vec::from_iter(&pull.checks);
    checks.sort_by_key(|check| check.state);
    let unfolded =
        checks.partition_point(|it| checks.len() <= CHECKS_SHOWN || it.state < CheckState::Passed);
    let state = match pull.state {
        PullState::Draft => "draft",
        PullState::Open => "open",
        PullState::Merged if pull.has_landed => "merged",
        PullState::Merged => "merged into another branch",
        PullState::Closed => "closed",
    };
    html! {
        li.failed[pull.is_red()].passed[pull.ci() == Ci::Green] {
            (icon("branch"))
            span.grow {
                (name(pull)) " " b { (state) @if let Some(review) = pull.review { ", " (review.words()) } }
                span.faint { @if checks.is_empty() { " · no check on " } @else { " · checks on " } code { (pull.short_head()) } }
            }
        }
        @for each in &checks[..unfolded] { (check(each)) }
        @if unfolded < checks.len() {
            li {
                (icon("check"))
                details.grow {
                    summary { (plural(checks.len() - unfolded, "check")) " passed or skipped " (icon("down")) }
                    ul { @for each in &checks[unfolded..] { (check(each)) } }
                }
            }
        }
    }
}

fn check(check: &PullCheck) -> Markup {
    let (class, symbol) = match check.state {
        CheckState::Failed => ("failed", "close"),
        CheckState::Passed => ("passed", "check"),
        CheckState::Pending => ("ran", "clock"),
        CheckState::Cancelled | CheckState::Skipped => ("earlier", "info"),
    };
    html! {
        li class=(class) {
            (icon(symbol))
            span.grow {
                @match &check.url {
                    Some(url) => a href=(url) rel="noreferrer" target="_blank" { code { (check.name) } },
                    None => code { (check.name) },
                }
                " " b { (check.state.words()) }
            }
        }
    }
}
