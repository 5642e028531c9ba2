//! What runs may do without asking, and whose words may start one. Both are in the program's folder,
//! where neither a repository nor the server has a say.

use std::collections::BTreeSet;
use std::io::{IsTerminal, Write};

use anyhow::{Result, ensure};
use serde::{Deserialize, Serialize};

use super::shelf::Shelf;
use crate::home::{self, Lock};
use crate::link::Link;
use crate::output;
use crate::wake::settings::named;

/// A file that tells the kind of repository, and that kind's checks.
const USUAL_CHECKS: [(&str, &[&str]); 6] = [
    ("Cargo.toml", &["cargo test", "cargo check", "cargo clippy", "cargo build", "cargo fmt"]),
    ("package.json", &["npm test", "npm run test", "npm run lint", "npm run build"]),
    ("pyproject.toml", &["pytest", "python -m pytest", "ruff check", "mypy"]),
    ("pytest.ini", &["pytest", "python -m pytest"]),
    ("go.mod", &["go test", "go vet", "go build"]),
    ("Makefile", &["make test", "make lint"]),
];

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Settings {
    /// By their first words.
    pub commands: BTreeSet<String>,
    /// The agent's own, such as `WebFetch`.
    pub tools: BTreeSet<String>,
    pub trusted: BTreeSet<String>,
    was_offered: bool,
}

#[derive(clap::Subcommand)]
pub enum Change {
    /// Let runs in this repository use a command, by its first words. Without one, show what is set
    Allow {
        command: Option<String>,
        /// One of the agent's own tools, such as WebFetch
        #[arg(long, conflicts_with = "command")]
        tool: Option<String>,
        /// The repository's checks, `git add` and `git commit`
        #[arg(long)]
        checks: bool,
    },
    /// Take back a command or a tool
    Disallow { what: String },
    /// Let what this person, their agents and their tokens write start a run without your tap
    Trust {
        /// An e-mail address, or `everyone`
        who: String,
    },
    /// Take that back
    Distrust { who: String },
}

impl Change {
    pub fn apply(self, link: &Link) -> Result<()> {
        let settings = Settings::change(link, |settings| {
            match self {
                Self::Allow { command, tool, checks } => {
                    settings.commands.extend(command.as_deref().map(rule).transpose()?);
                    settings.tools.extend(tool.as_deref().map(rule).transpose()?);
                    if checks {
                        settings.commands.extend(usual(link));
                        settings.was_offered = true;
                    }
                }
                Self::Disallow { what } => ensure!(
                    settings.commands.remove(&rule(&what)?) | settings.tools.remove(what.trim()),
                    "{what:?} is not allowed as such; `crewlist run allow` shows what is"
                ),
                Self::Trust { who } => _ = settings.trusted.insert(named(&who)?),
                Self::Distrust { who } => ensure!(
                    settings.trusted.remove(&named(&who)?),
                    "{who:?} is not among those trusted; `crewlist run allow` shows who is"
                ),
            }
            Ok(())
        })?;
        let listed =
            |all: Vec<&str>, none: &str| if all.is_empty() { none.into() } else { all.join(", ") };
        output::print(format_args!(
            "Runs may use: {}\nTrusted besides you: {}",
            listed(
                settings.commands.iter().chain(&settings.tools).map(String::as_str).collect(),
                "nothing more than the agent allows itself"
            ),
            listed(settings.trusted.iter().map(String::as_str).collect(), "nobody"),
        ))
    }
}

/// The agent's rules have patterns and lists, which a plain command must not turn into.
fn rule(typed: &str) -> Result<String> {
    let words = Vec::from_iter(typed.split_whitespace()).join(" ");
    let is_plain = !words.is_empty() && !words.contains(|c| "*(),;|&$`<>".contains(c));
    ensure!(
        is_plain,
        "give one command's first words, such as 'make deploy', with no pattern or pipe"
    );
    Ok(words)
}

fn usual(link: &Link) -> BTreeSet<String> {
    let found = USUAL_CHECKS.iter().filter(|(file, _)| link.checkout.root.join(file).exists());
    let own = link.settings.checks.values().flatten().map(String::as_str);
    let all = found.flat_map(|(_, checks)| checks.iter().copied()).chain(own);
    all.chain(["git add", "git commit"]).filter_map(|it| rule(it).ok()).collect()
}

impl Settings {
    pub fn read(link: &Link) -> Result<Self> {
        Ok(home::read(&Shelf::of(link).file("settings.json"))?.unwrap_or_default())
    }

    fn change(link: &Link, change: impl FnOnce(&mut Self) -> Result<()>) -> Result<Self> {
        let shelf = Shelf::of(link);
        let _lock = Lock::brief(&shelf.file("settings.lock"))?;
        let mut settings = Self::read(link)?;
        change(&mut settings)?;
        home::write(&shelf.file("settings.json"), &settings).map(|()| settings)
    }

    /// Asks once. Where nobody can answer, it allows nothing.
    pub fn offer(link: &Link) -> Result<()> {
        if Self::read(link)?.was_offered {
            return Ok(());
        }
        let (usual, stdin) = (usual(link), std::io::stdin());
        let listed = Vec::from_iter(usual.iter().map(String::as_str)).join(", ");
        output::print(format_args!(
            "Nobody is there to approve a run's commands, so each that the agent may not use becomes a \
             request to you.\nThese are usual here: {listed}\nChecks run code that the agent wrote, with your rights."
        ))?;
        if !stdin.is_terminal() {
            return output::print("To allow those commands: crewlist run allow --checks");
        }
        let mut answer = String::new();
        write!(std::io::stdout(), "Allow them in runs? [y/N] ")?;
        std::io::stdout().flush()?;
        stdin.read_line(&mut answer)?;
        let is_yes = answer.trim().to_lowercase().starts_with('y');
        let answered = Self::change(link, |settings| {
            settings.commands.extend(usual.into_iter().filter(|_| is_yes));
            settings.was_offered = true;
            Ok(())
        });
        answered.map(drop)
    }
}
