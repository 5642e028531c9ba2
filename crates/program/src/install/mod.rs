//! `install` and `uninstall`.

mod agent;
mod entries;
mod json;
pub mod server;

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};

pub use self::agent::Agent;
use self::entries::Part;
pub use self::entries::is_our_hook;
use crate::session::trail;
use crate::{home, output::print, process};

#[derive(clap::Args)]
pub struct Options {
    /// Left out, it is every one on this computer
    agents: Vec<Agent>,
    /// Say what would change, and change nothing
    #[arg(long)]
    dry_run: bool,
}

impl Options {
    pub fn install(self) -> Result<()> {
        let agents = self.agents();
        ensure!(
            !agents.is_empty(),
            "found none of Claude Code, Codex and Cursor; name one, as in `crewlist install claude`"
        );
        let program = program()?;
        self.each_file(|file| file.install(&program, self.dry_run))?;
        if self.dry_run {
            return Ok(());
        }
        if agents.contains(&Agent::Codex) {
            print(
                "Codex runs hooks only once you trust them: start it, and approve them when it asks.",
            )?;
        }
        print("Start your agents again, then run `crewlist doctor`.")?;
        Ok(())
    }

    pub fn uninstall(self) -> Result<()> {
        if self.agents().is_empty() {
            print("Found none of Claude Code, Codex and Cursor, so there is nothing to take out.")?;
        }
        self.each_file(|file| file.uninstall(self.dry_run))
    }

    fn agents(&self) -> Vec<Agent> {
        let chosen = |agent: &Agent| {
            if self.agents.is_empty() { agent.is_present() } else { self.agents.contains(agent) }
        };
        Agent::ALL.into_iter().filter(chosen).collect()
    }

    fn each_file(&self, change: impl Fn(&File) -> Result<bool>) -> Result<()> {
        let mut failed = false;
        let files = |agent: Agent| agent.files().into_iter().map(move |file| (agent, file));
        for (agent, (path, part)) in self.agents().into_iter().flat_map(files) {
            match File::open(&path, part).and_then(|file| change(&file)) {
                Ok(true) if self.dry_run => print(format!("Would change {}", path.display()))?,
                Ok(true) => {
                    trail::forget(agent.word());
                    print(format!("Changed {}", path.display()))?;
                }
                Ok(false) => print(format!("Nothing to change in {}", path.display()))?,
                Err(error) => {
                    failed = true;
                    eprintln!("Left {} as it is: {error:#}", path.display());
                }
            }
        }
        ensure!(!failed, "mend the settings named above, then run this again");
        Ok(())
    }
}

/// Whether the agent's settings have all of our entries.
pub fn is_installed(agent: Agent) -> Result<bool> {
    let program = program()?;
    agent.files().into_iter().try_fold(true, |all, (path, part)| {
        let text = File::open(&path, part)?.text.unwrap_or_default();
        let wanted =
            part.add(&text, &program).with_context(|| format!("can't read {}", path.display()))?;
        Ok(all && wanted == text)
    })
}

/// The path on `PATH` if that is us, since a package manager keeps that one the same across upgrades.
fn program() -> Result<String> {
    let own = std::env::current_exe()?;
    let listed = process::on_path("crewlist")
        .filter(|path| path.canonicalize().ok() == own.canonicalize().ok());
    listed
        .unwrap_or(own)
        .into_os_string()
        .into_string()
        .ok()
        .context("move crewlist to a path that is valid Unicode")
}

/// Lets `uninstall` give back the very bytes, if nobody has changed the file since.
#[derive(Serialize, Deserialize)]
struct Original {
    text: Option<String>,
    installed_digest: String,
}

struct File {
    /// With links followed, so that a file kept among dotfiles stays linked.
    path: PathBuf,
    part: Part,
    text: Option<String>,
}

impl File {
    fn open(path: &Path, part: Part) -> Result<Self> {
        let path = path.canonicalize().unwrap_or_else(|_| path.into());
        Ok(Self { text: home::read_text(&path)?, path, part })
    }

    fn record(&self) -> PathBuf {
        home::path("originals").join(home::digest(self.path.as_os_str().as_encoded_bytes()))
    }

    /// The file as it would be without us.
    fn original(&self) -> Result<Option<String>> {
        let Some(text) = &self.text else { return Ok(None) };
        match home::read::<Original>(&self.record()).ok().flatten() {
            Some(original) if original.installed_digest == home::digest(text) => Ok(original.text),
            original => {
                let before = original.and_then(|original| original.text).unwrap_or_default();
                self.part.remove(text, &before).map(Some)
            }
        }
    }

    fn install(&self, program: &str, dry_run: bool) -> Result<bool> {
        let wanted = self.part.add(self.text.as_deref().unwrap_or_default(), program)?;
        let changes = self.text.as_ref() != Some(&wanted);
        if changes && !dry_run {
            let text = if self.record().exists() { self.original()? } else { self.text.clone() };
            home::write(
                &self.record(),
                &Original { text, installed_digest: home::digest(&wanted) },
            )?;
            home::replace(&self.path, wanted.as_bytes())?;
        }
        Ok(changes)
    }

    fn uninstall(&self, dry_run: bool) -> Result<bool> {
        let original = self.original()?;
        let changes = original != self.text;
        if changes && !dry_run {
            match original {
                Some(text) => home::replace(&self.path, text.as_bytes())?,
                None => std::fs::remove_file(&self.path)?,
            }
            std::fs::remove_file(self.record()).ok();
        }
        Ok(changes)
    }
}
