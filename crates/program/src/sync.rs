//! `sync`: sends waiting reports, and tells the server what became of ticked work.

use std::collections::HashSet;
use std::time::Duration;

use anyhow::{Context, Result};
use evidence::wire::{self, Branches, Changes, Followed};
use reqwest::Method;

use crate::client::Client;
use crate::follow::{Doubts, Follower, Repository, Shelf};
use crate::home::{self, Lock};
use crate::link::Link;
use crate::output::print;
use crate::visits::Visit;
use crate::{process, session, sweep};

/// Well under the server's limit on a request's body, however many commits each task has.
const SENT_AT_ONCE: usize = 10;
/// Each question to `gh` counts against the user's rate limit, and a team has many branches.
const ASK_ABOUT_OTHERS_EVERY: Duration = Duration::from_secs(600);

#[derive(clap::Args)]
pub struct Sync {
    /// Only send the reports that are waiting
    #[arg(long)]
    reports: bool,
    /// Started by a hook or the bridge, with nobody waiting for the result
    #[arg(long, hide = true)]
    unattended: bool,
}

pub fn later(link: &Link) {
    process::detach(&link.checkout.root, &["sync", "--unattended"]);
}

pub fn send_later() {
    process::detach(&home::path(""), &["sync", "--reports"]);
}

impl Sync {
    pub async fn run(self) -> Result<()> {
        let sent = session::send_all_waiting().await;
        if self.reports {
            return sent;
        }
        sweep::run();
        let link = Link::here()?;
        let mut changes = follow(&link, &link.settings.project, self.unattended).await?;
        for (link, project) in Visit::concerning(&link) {
            changes.extend(follow(&link, &project, self.unattended).await?);
        }
        changes.dedup();
        print(if changes.is_empty() { "Nothing has changed.".into() } else { changes.join("\n") })?;
        sent
    }
}

/// Returns a line for each branch whose state changed.
async fn follow(link: &Link, project: &str, unattended: bool) -> Result<Vec<String>> {
    if !link.checkout.has_git() {
        return Ok(Vec::new());
    }
    let shelf = Shelf::of(&link.clone_id, &link.settings.server, project);
    let next_in_line = Lock::if_free(&shelf.file("next.lock"))?;
    if unattended && next_in_line.is_none() {
        return Ok(Vec::new());
    }
    // One at a time, or an older look could be reported over a newer one.
    let _lock = Lock::wait(&shelf.file("look.lock")).await?;
    drop(next_in_line);
    let asked = home::age(&shelf.file("asked"));
    let asks_about_others = !unattended || asked.is_none_or(|age| age >= ASK_ABOUT_OTHERS_EVERY);
    if asks_about_others {
        home::replace(&shelf.file("asked"), b"")?;
    }

    let (client, route) =
        (Client::new(&link.settings.server)?, addresses::project_api(project, "/branches"));
    let mut tasks = all_pages(&client, &route, false).await?;
    let repository = Repository::open(&link.checkout, None)
        .context("git could not read this repository; run `crewlist doctor`")?;
    let last_target: Option<String> = home::read(&shelf.file("target")).ok().flatten();
    let last_target = last_target.filter(|commit| wire::is_commit(commit));
    let doubts =
        last_target.and_then(|old| Doubts::since(&old, &repository, &shelf)).unwrap_or_default();
    if !doubts.reverted.is_empty() {
        tasks.extend(
            all_pages(&client, &route, true).await?.into_iter().filter(|task| doubts.name(task)),
        );
    }
    tasks.extend(doubts.own);

    let mut follower = Follower::new(link, &repository, &shelf, asks_about_others);
    let (mut seen, mut lines, mut found) = (HashSet::new(), Vec::new(), Vec::new());
    for task in tasks.iter().filter(|task| seen.insert(task.tick)) {
        let now = follower.look(task);
        if now.words() != task.words() {
            lines.push(format!("{}: {}", now.branch, now.words()));
        }
        found.extend((now != *task).then(|| Followed { changes: Changes::default(), ..now }));
    }
    for tasks in found.chunks(SENT_AT_ONCE) {
        client
            .send(client.request(Method::POST, &route).json(&Branches { tasks: tasks.to_vec() }))
            .await?;
    }
    if let Some(target) = repository.targets.first() {
        home::write(&shelf.file("target"), target)?;
    }
    Ok(lines)
}

/// The ticks that are still followed, or else the merged ones.
async fn all_pages(client: &Client, route: &str, merged: bool) -> Result<Vec<Followed>> {
    let mut tasks: Vec<Followed> = Vec::new();
    loop {
        let after = tasks.last().map_or(0, |last| last.tick);
        let page: Branches = client.get(&format!("{route}?after={after}&merged={merged}")).await?;
        if page.tasks.is_empty() {
            return Ok(tasks);
        }
        tasks.extend(page.tasks);
    }
}
