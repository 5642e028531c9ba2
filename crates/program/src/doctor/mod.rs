//! `doctor`: whether a tick made here and now would carry evidence, and what to mend if not.

mod agent;
mod claude;
mod codex;
mod servers;
mod settings;

use std::time::Duration;

use anyhow::{Context, Result, ensure};
use reqwest::Method;
use serde_json::Value;

pub use self::agent::obstacles;
use crate::checkout::Checkout;
use crate::client::Client;
use crate::client::credentials::default_server;
use crate::git::{Git, try_gh};
use crate::install::Agent;
use crate::link::Link;
use crate::output;
use crate::session::{self, trail};
use crate::{home, login, wake};

#[derive(Default)]
struct Findings {
    faults: usize,
}

impl Findings {
    fn check(&mut self, name: &str, finding: Result<String>) {
        match finding {
            Ok(text) => tell("ok", name, &text),
            Err(error) => self.fault(name, &format!("{error:#}")),
        }
    }

    fn fault(&mut self, name: &str, text: &str) {
        self.faults += 1;
        tell("mend", name, text);
    }

    /// Whether the agent's ticks would carry evidence. `ready` is whether all else is in order.
    fn agent(&mut self, agent: Agent, link: Option<&Link>, ready: bool) -> bool {
        let name = agent.title();
        let obstacles = obstacles(agent, link).unwrap_or_else(|it| vec![format!("{it:#}")]);
        obstacles.iter().for_each(|obstacle| self.fault(name, obstacle));
        if !obstacles.is_empty() {
            return false;
        }
        let Some(hooks) = agent.hooks_file() else {
            note(name, "set up, without hooks: its ticks follow git, but carry no evidence");
            return false;
        };
        match link.map(|link| agent::seen_working(agent, &hooks, link)) {
            Some(Err(unseen)) => self.fault(name, &unseen.to_string()),
            Some(Ok(age)) if ready => {
                tell("ok", name, &format!("set up; a hook ran here {} ago", span(age)));
                return true;
            }
            _ => note(name, "set up, but its ticks carry no evidence until the above is mended"),
        }
        false
    }

    async fn waking(&mut self, link: &Link, has_codex: bool) {
        let settings = match wake::settings::Settings::read() {
            Ok(settings) => settings,
            Err(error) => return self.check("Waking", Err(error)),
        };
        if !settings.is_on(link) {
            return note("Waking", &settings.describe(link));
        }
        // Without a session's name the server answers at once, if it wakes agents at all.
        let ask = async {
            let client = Client::new(&link.settings.server)?;
            let answer = client.send(client.request(Method::POST, &link.api("wakes"))).await;
            answer
                .context("the server wakes no agent; have it upgraded, or run `crewlist wake off`")
        };
        self.check("Waking", ask.await.map(|_| settings.describe(link)));
        if has_codex && wake::codex::Daemon::connect().await.is_err() {
            note(
                "Waking",
                "Codex's daemon does not answer; Codex is woken only while it runs in a terminal",
            );
        }
    }
}

/// For what the program works without.
fn note(name: &str, text: &str) {
    tell("note", name, text);
}

fn tell(mark: &str, name: &str, text: &str) {
    output::print(format_args!("{mark:<5} {name}: {text}")).ok();
}

pub async fn run() -> Result<()> {
    let mut findings = Findings::default();
    let folder = home::replace(&home::path("probe"), b"")
        .and_then(|()| Ok(std::fs::remove_file(home::path("probe"))?));
    findings.check("Folder", folder.map(|()| home::path("").display().to_string()));

    let (link, linked) = match Link::here() {
        Ok(link) => (Some(link.clone()), Ok(link.board())),
        Err(error) => (None, Err(error)),
    };
    findings.check("Link", linked);
    findings.check("Server", server(link.as_ref()).await);
    findings.check("Reports", reports().await);

    match link.clone().map(|link| link.checkout).filter(Checkout::has_git) {
        Some(Checkout { root, .. }) => {
            findings.check("git", git_state(Git { root: &root, limit: Duration::from_secs(10) }));
            match try_gh(&root) {
                Ok(()) => tell("ok", "gh", "lists this repository's pull requests"),
                Err(error) => {
                    note("gh", &format!("{error}. Without it, no pull requests are shown"));
                }
            }
        }
        None => note("git", "no linked repository here, so no branches are followed"),
    }
    let agents: Vec<Agent> = Agent::ALL.into_iter().filter(|agent| agent.is_present()).collect();
    if agents.is_empty() {
        note("Agents", "found none of Claude Code, Codex and Cursor");
    }
    let (ready, mut evidence) = (findings.faults == 0, false);
    for &agent in &agents {
        evidence |= findings.agent(agent, link.as_ref(), ready);
    }
    if let Some(link) = link.filter(|_| evidence) {
        findings.waking(&link, agents.contains(&Agent::Codex)).await;
    }
    if let Some((age, text)) = trail::last_trouble().filter(|(age, _)| age.as_secs() < 86_400) {
        note("Last trouble", &format!("{} ago: {text}", span(age)));
    }
    ensure!(findings.faults == 0, "{} to mend", findings.faults);
    ensure!(evidence, "no tick made here would carry evidence; that takes Claude Code or Codex");
    Ok(())
}

async fn server(link: Option<&Link>) -> Result<String> {
    let server = match link {
        Some(link) => link.settings.server.clone(),
        None => default_server()?.context("not signed in; run `crewlist login URL`")?,
    };
    let client = Client::new(&server)?;
    let me: Value = client.get(addresses::API_ME).await?;
    if let Some(link) = link {
        let name = &link.settings.project;
        let project = client.get::<Value>(&addresses::project_api(name, "")).await;
        let project =
            project.with_context(|| format!("can't use {name}; ask its admin to add you"))?;
        ensure!(project["archived"] != true, "{name} is archived; ask its admin to bring it back");
        ensure!(
            project["read_only"] == false,
            "this sign-in may only read {name}, so it can't tick; run `crewlist login` with one that \
             may write, or ask the project's admin for that right"
        );
    }
    Ok(format!("signed in to {server} as {}", login::name_in(&me)))
}

async fn reports() -> Result<String> {
    session::send_all_waiting().await?;
    let refused = home::entries("refused").len();
    ensure!(
        refused == 0,
        "the server refused {refused}; update crewlist, then delete {}",
        home::path("refused").display()
    );
    Ok("all sent".to_owned())
}

fn git_state(git: Git<'_>) -> Result<String> {
    let version =
        git.text(&["--version"]).context("not found; install git to follow branches and files")?;
    git.status().context("`git status` fails here; run it to see why")?;
    Ok(version)
}

fn span(age: Duration) -> String {
    match age.as_secs() / 60 {
        minutes @ ..120 => format!("{minutes} min"),
        minutes @ ..2880 => format!("{} h", minutes / 60),
        minutes => format!("{} days", minutes / 1440),
    }
}
