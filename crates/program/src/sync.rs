//! `sync`: sends waiting reports, and tells the server what became of ticked work.

use std::time::Duration;

use anyhow::Result;
use evidence::wire::Branches;
use reqwest::Method;

use crate::client::Client;
use crate::git::{Follower, Git};
use crate::home::{self, Lock};
use crate::link::Link;
use crate::terminal::print;
use crate::{process, session};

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
        session::sweep();
        let link = Link::here()?;
        let changes = follow(&link, self.unattended).await?;
        print(if changes.is_empty() { "Nothing has changed.".into() } else { changes.join("\n") })?;
        sent
    }
}

/// Returns a line for each branch whose state changed.
async fn follow(link: &Link, unattended: bool) -> Result<Vec<String>> {
    if !link.checkout.has_git() {
        return Ok(Vec::new());
    }
    let file = |name: &str| home::path("syncs").join(&link.clone_id).join(name);
    let next_in_line = Lock::if_free(&file("next.lock"))?;
    if unattended && next_in_line.is_none() {
        return Ok(Vec::new());
    }
    // One at a time, or an older look could be reported over a newer one.
    let _lock = Lock::wait(&file("look.lock")).await?;
    drop(next_in_line);
    let asked = home::age(&file("asked"));
    let asks_about_others = !unattended || asked.is_none_or(|age| age >= ASK_ABOUT_OTHERS_EVERY);
    if asks_about_others {
        home::replace(&file("asked"), b"")?;
    }
    let client = Client::new(&link.settings.server)?;
    let git = Git { root: &link.checkout.root, limit: Duration::from_secs(20) };
    let mut lines = Vec::new();
    let mut after = 0;
    loop {
        let known: Branches = client.get(&link.api(&format!("branches?after={after}"))).await?;
        let Some(last) = known.tasks.last() else { break };
        after = last.tick;
        let Some(mut follower) = Follower::new(git, &link.clone_id, asks_about_others) else {
            anyhow::bail!("git could not read this repository; run `crewlist doctor`");
        };
        let mut found = Branches::default();
        for task in &known.tasks {
            let now = follower.look(task);
            if now.state != task.state {
                lines.push(format!("{}: {}", now.branch, now.state.words(&now.branch)));
            }
            if now != *task {
                found.tasks.push(now);
            }
        }
        if !found.tasks.is_empty() {
            client.send(client.request(Method::POST, &link.api("branches")).json(&found)).await?;
        }
    }
    lines.dedup();
    Ok(lines)
}
