//! `doctor`: checks each link of the chain and says how to mend it.

use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use serde_json::Value;

use crate::checkout::Checkout;
use crate::client::Client;
use crate::git::{Git, try_gh};
use crate::install::{self, Agent};
use crate::link::Link;
use crate::session::{self, trail};
use crate::{home, login, terminal};

#[derive(Default)]
struct Findings {
    faults: usize,
}

impl Findings {
    fn check(&mut self, name: &str, finding: Result<String>) {
        match finding {
            Ok(text) => tell("ok", name, &text),
            Err(error) => {
                self.faults += 1;
                tell("mend", name, &format!("{error:#}"));
            }
        }
    }
}

/// For what the program works without.
fn note(name: &str, text: &str) {
    tell("note", name, text);
}

fn tell(mark: &str, name: &str, text: &str) {
    terminal::print(format_args!("{mark:<5} {name}: {text}")).ok();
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

    match link.map(|link| link.checkout).filter(Checkout::has_git) {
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
    for agent in agents {
        findings.check(agent.title(), agent_state(agent));
    }
    if let Some((age, text)) = trail::last_trouble().filter(|(age, _)| age.as_secs() < 86_400) {
        note("Last trouble", &format!("{} ago: {text}", span(age)));
    }
    ensure!(findings.faults == 0, "{} to mend", findings.faults);
    Ok(())
}

async fn server(link: Option<&Link>) -> Result<String> {
    let server = match link {
        Some(link) => link.settings.server.clone(),
        None => login::default_server()?.context("not signed in; run `crewlist login URL`")?,
    };
    let client = Client::new(&server)?;
    let me: Value = client.get("/api/v1/me").await?;
    if let Some(link) = link {
        let reached = client.get::<Value>(&link.api("status")).await;
        reached.with_context(|| {
            format!("can't use {}; ask its admin to add you", link.settings.project)
        })?;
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

fn agent_state(agent: Agent) -> Result<String> {
    ensure!(install::is_installed(agent)?, "not set up; run `crewlist install {}`", agent.word());
    match (agent, trail::last_hook(agent.word())) {
        (Agent::Cursor, _) => Ok("set up".to_owned()),
        (_, Some(age)) => Ok(format!("set up; a hook ran {} ago", span(age))),
        (Agent::Codex, None) => bail!(
            "set up, but no hook has ever run; start Codex in a linked repository and trust the hooks"
        ),
        (Agent::Claude, None) => {
            bail!("set up, but no hook has ever run; start Claude Code in a linked repository")
        }
    }
}

fn span(age: Duration) -> String {
    match age.as_secs() / 60 {
        minutes @ ..120 => format!("{minutes} min"),
        minutes @ ..2880 => format!("{} h", minutes / 60),
        minutes => format!("{} days", minutes / 1440),
    }
}
