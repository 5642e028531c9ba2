//! Runs: the runners, what each run is at, and Start, Stop and Try again.

use lists::{
    Item, KeyAt, Kind, Time,
    run::{Run, Runner, State, Usage},
};
use maud::{Markup, html};
use work::{Released, RunFilter, Selection, TaskRun};

use super::{Page, row};
use crate::{
    look::{self, Sheet, icon, plural},
    web::{Done, Drawn, InProject, PageError, Reply, Sent},
};

const SHOWN: usize = 50;
const REFRESH_SECONDS: u8 = 2;

pub async fn show(page: Page) -> Drawn {
    let (work, access) = (&page.work, &page.access);
    let (runners, months) = (work.runners(access).await?, work.usage_by_month(access).await?);
    let mut groups = Vec::new();
    for (id, heading, states) in [
        ("working", "Working", &[State::Working][..]),
        ("waiting", "Waiting for a person", &[State::Waiting]),
        ("queued", "Queued", &[State::Queued]),
        ("ended", "Ended", &State::ENDED),
    ] {
        let filter =
            RunFilter { states, task: None, before: page.here.parsed(id)?, limit: SHOWN + 1 };
        groups.push((id, heading, work.runs(access, filter).await?));
    }
    let is_unused = runners.is_empty() && groups.iter().all(|(.., runs)| runs.is_empty());
    let content = html! {
        #runs .stack data-poll=(REFRESH_SECONDS) {
            @if is_unused {
                (look::empty("prompt", "Let tasks start their own agents",
                    "Make your computer a runner, in a linked repository. Then choose Start on a task, a selection or a section.",
                    look::snippet("the command", "crewlist run")))
            } @else {
                section #runners .stack {
                    h2.heading { "Runners" }
                    @if runners.is_empty() { p.faint.small { "None is connected. " code { "crewlist run" } " in a linked repository makes one." } }
                    @else {
                        ul.card.entries { @for each in &runners { (runner(each)) } }
                        p.faint.small { "To give it work, choose Start in a task’s panel, on a selection, or in a section’s menu." }
                    }
                }
            }
            @for (id, heading, runs) in groups.iter().filter(|(id, _, runs)| !runs.is_empty() || page.here.get(id).is_some()) {
                section id={ "runs-" (id) } .stack {
                    h2.heading { (heading) }
                    @if !runs.is_empty() {
                        ul.card.entries { @for TaskRun { run, task } in runs.iter().take(SHOWN) { (entry(&page, run, task, &runners, true)) } }
                    }
                    .cluster {
                        @if page.here.get(id).is_some() { a.button href=(page.here.without(&[id])) { "Newest" } }
                        @if runs.len() > SHOWN { a.button href=(page.here.with(id, runs[SHOWN - 1].run.id)) { "Older" } }
                    }
                }
            }
            @if !months.is_empty() {
                section #costs .stack {
                    div {
                        h2.heading { "Cost" }
                        p.faint.small { "As the agents report it. Codex names no price, so its runs add only time and tokens." }
                    }
                    ul.card.entries {
                        @for (month, usage) in &months { li { span.grow { (month.format("%B %Y")) } (usage) } }
                        @if months.len() > 1 { li { b.grow { "In all" } b { (months.iter().map(|it| it.1).sum::<Usage>()) } } }
                    }
                }
            }
        }
    };
    page.draw(Sheet::column("Runs", content)).await
}

fn runner(runner: &Runner) -> Markup {
    let profile = &runner.profile;
    html! {
        li id={ "runner-" (runner.id) } .wraps {
            .grow {
                b { bdi { (profile.computer) } } " " span.faint { (profile.agent) " for " (runner.person.name) }
                @if !runner.is_present { p.warn { "Away. It was last heard " (look::ago(runner.heard_at)) "." } }
                @else if let Some(pause) = profile.pause { p.warn { "Paused: " (pause.words()) "." } }
                @else { p.hint { (plural(profile.jobs, "job")) " at once" @if runner.is_aimed() { ", only what its command line names" } } }
            }
        }
    }
}

/// What keeps a queued run from starting, as far as it shows.
fn obstacle(run: &Run, task: &Item, runners: &[Runner]) -> Option<String> {
    let may_take = |it: &&Runner| {
        it.is_present
            && run
                .host
                .as_ref()
                .map_or(it.person.id == run.person.id && !it.is_aimed(), |host| host.id == it.id)
    };
    let takers = Vec::from_iter(runners.iter().filter(may_take));
    let is_for = |it: &&Runner| {
        task.assignee
            .as_ref()
            .is_none_or(|whom| *whom == lists::Assignee::Named(it.profile.agent.clone()))
    };
    let needs = Vec::from_iter(task.derived.waits_on.iter().map(ToString::to_string));
    Some(match &run.host {
        _ if task.is_open() && !needs.is_empty() => format!("Waits on {}", needs.join(", ")),
        Some(host) if takers.is_empty() => format!("Waits for its runner on {}", host.computer),
        None if takers.is_empty() => format!("Waits for a runner of {}’s", run.person.name),
        _ if !task.is_open() => return None,
        _ if task.derived.open_subtasks > 0 => "Waits for its subtasks".into(),
        _ if task.derived.starts.is_some() => "Waits for its start".into(),
        _ if task.awaits_acceptance() => "Waits for its outsider’s text to be accepted".into(),
        _ if task.claim.is_some() && !run.owns(task.holder()) => {
            "Another agent holds its task".into()
        }
        _ if task.claim.is_none() && !takers.iter().any(is_for) => {
            "Its task is for someone else".into()
        }
        _ => return None,
    })
}

fn entry(page: &Page, run: &Run, task: &Item, runners: &[Runner], with_task: bool) -> Markup {
    let now: Time = page.caller.checked_at;
    let is_ending = run.state != State::Working && run.alive_until.is_some_and(|until| until > now);
    let (label, tone) = match run.state {
        State::Stopped if is_ending => ("Stopping", "warn"),
        State::Queued => ("Queued", "minor"),
        State::Working => ("Working", "accent"),
        State::Waiting => ("Waiting", "warn"),
        State::Done => ("Done", "good"),
        State::Failed => ("Failed", "bad"),
        State::Stopped => ("Stopped", "minor"),
    };
    let progress = &run.progress;
    html! {
        li id={ @if with_task { "run-" } @else { "panel-run-" } (run.id) } .wraps {
            .grow.stack.tight {
                .line.wraps {
                    span class={ "chip " (tone) } { (label) }
                    @if with_task { span.key { (task.key()) } (row::link(page, task, "")) }
                }
                @if let Some(why) = &run.why { p.small { (look::sentence_case(&why.words())) "." } }
                @if let Some(obstacle) = obstacle(run, task, runners).filter(|_| run.state == State::Queued) { p.small { (obstacle) "." } }
                @if let Some(said) = progress.said.as_ref().filter(|it| !it.is_empty()) { p.small { q { bdi { (said) } } } }
                .byline {
                    span { @if let Some(host) = &run.host { (host.agent) " on " bdi { (host.computer) } ", " } "for " (run.person.name) }
                    @if run.rounds > 0 { span { (progress.usage) } }
                    @if let Some(branch) = &progress.branch { span.chip { (icon("branch")) span.clip { (branch) } } }
                    span { (look::ago(run.changed_at)) }
                }
            }
            @if page.may_edit() { .cluster.end { (buttons(page, run, task, with_task)) } }
        }
    }
}

fn buttons(page: &Page, run: &Run, task: &Item, is_beside_task: bool) -> Markup {
    let stop = |label| {
        look::post(
            &page.url("/runs/stop"),
            &[("run", &run.id.to_string())],
            html! { button.button { (label) } },
        )
    };
    let start = |label| {
        start_form(page, &[("key", &task.key().to_string())], html! { button.button { (label) } })
    };
    let may_try_again = is_beside_task
        && (run.needs_its_person(task)
            || (run.state == State::Stopped && task.is_open() && task.claim.is_none()));
    html! {
        // The new text is in the panel, so that is where it is approved.
        @if run.awaits_approval() && run.person.id == page.caller.person.id {
            @if is_beside_task { a.button href=(page.item_url(task.key(), "")) data-item=(task.key()) { "Read it" } }
            @else { (start("Approve and go on")) }
        }
        @if run.state.is_live() { (stop("Stop")) }
        @else if may_try_again { (start("Try again")) }
        @if run.state == State::Failed && run.needs_its_person(task) { (stop("Dismiss")) }
    }
}

/// The tap vouches for what was written up to the event that the page shows, and for nothing later.
pub fn start_form(page: &Page, values: &[(&str, &str)], button: Markup) -> Markup {
    let seen = page.overview.seq.to_string();
    look::post(&page.url("/runs"), &[values, &[("seen", &seen)]].concat(), button)
}

/// For a task's panel. Without a runner or a run, it is nothing.
pub async fn of_task(page: &Page, task: &Item) -> Drawn {
    if task.kind() != Kind::Task {
        return Ok(html! {});
    }
    let (runs, runners) = (
        page.work.runs_of(&page.access, &[task.id]).await?,
        page.work.runners(&page.access).await?,
    );
    let has_runner = runners.iter().any(|it| it.person.id == page.caller.person.id);
    let latest = runs.first();
    let may_start = page.may_edit()
        && latest.map_or(has_runner && task.is_open(), |run| {
            !run.state.is_live() && (task.is_open() || run.needs_its_person(task))
        });
    Ok(html! {
        @if may_start || latest.is_some() {
            section #panel-runs .stack aria-label="Runs" data-poll=[latest.filter(|it| it.state.is_live() || it.alive_until > Some(page.caller.checked_at)).map(|_| REFRESH_SECONDS)] {
                @if !runs.is_empty() { ul.card.entries { @for run in &runs { (entry(page, run, task, &runners, false)) } } }
                .cluster {
                    @if may_start {
                        (start_form(page, &[("key", &task.key().to_string())], html! {
                            button.button { (icon("prompt")) @if runs.is_empty() { "Start" } @else { "Try again" } }
                        }))
                    }
                    @if runs.len() > 1 { span.faint.small { "In all " (runs.iter().map(|run| run.progress.usage).sum::<Usage>()) } }
                }
            }
        }
    })
}

/// For Needs you.
pub async fn halted(page: &Page) -> Drawn {
    let halted = page.work.runs_needing(&page.access).await?;
    Ok(html! {
        @if !halted.is_empty() {
            section #halted-runs .stack {
                h2.heading { "Runs that stand still " span.count { (halted.len()) } }
                ul.card.entries { @for TaskRun { run, task } in halted.iter().take(SHOWN) { (entry(page, run, task, &[], true)) } }
                @if halted.len() > SHOWN { p.small { a href=(page.url("/runs")) { "The rest are under Runs" } } }
            }
        }
    })
}

pub async fn start(visit: InProject, sent: Sent) -> Done {
    let keys: Result<Vec<KeyAt>, _> = sent.all("key").map(str::parse).collect();
    let keys =
        keys.map_err(|_| PageError::invalid("That is no key. Reload the page, and try again."))?;
    let list = sent.parsed("list")?;
    let selection = Selection { keys, section: sent.owned("section").map(|name| (list, name)) };
    let released = visit.work.start_runs(&visit.access, &selection, sent.parsed("seen")?).await??;
    let Released { queued, under_way, unfit, has_runner } = released;
    let mut said = if queued > 0 {
        format!("Queued {}", plural(queued, "run"))
    } else {
        "Nothing new was queued".into()
    };
    if under_way > 0 {
        said += &format!(". {under_way} had a run already");
    }
    if unfit > 0 {
        said += &format!(". Left out {unfit} that no agent can take");
    }
    if !has_runner {
        said += ". No runner of yours is connected: “crewlist run” starts one";
    }
    Ok(Reply::say(said))
}

pub async fn stop(visit: InProject, sent: Sent) -> Done {
    match visit.work.stop_run(&visit.access, sent.required("run")?).await?? {
        Some(true) => Ok(Reply::say("The run is over")),
        Some(false) => Ok(Reply::say("That run had ended already")),
        None => Err(PageError::not_found()),
    }
}
