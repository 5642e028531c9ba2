//! Which project a repository belongs to, and whether this computer has agreed to that.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use anyhow::{Context, Result, bail, ensure};
use evidence::{Kind, Table};
use serde::{Deserialize, Serialize};

use crate::checkout::{Checkout, LINK_FILE};
use crate::home;

/// The content of [`LINK_FILE`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Settings {
    pub server: String,
    pub project: String,
    #[serde(default)]
    pub checks: BTreeMap<Kind, Vec<String>>,
    #[serde(default, skip_serializing_if = "RunSettings::is_default")]
    pub run: RunSettings,
}

/// The repository's choices for `crewlist run`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct RunSettings {
    /// A shell command for each new worktree.
    pub setup: Option<String>,
    pub push: bool,
    /// Pushes too.
    pub pull_request: bool,
}

impl RunSettings {
    fn is_default(&self) -> bool {
        *self == Self::default()
    }
}

impl Settings {
    pub fn read(root: &Path) -> Result<Option<Self>> {
        let path = root.join(LINK_FILE);
        let Some(text) = home::read_text(&path)? else { return Ok(None) };
        Self::parse(&text).map(Some).with_context(|| format!("mend {}", path.display()))
    }

    fn parse(text: &str) -> Result<Self> {
        let settings: Self = toml_edit::de::from_str(text.trim_start_matches('\u{feff}'))?;
        check_project(&settings.project)?;
        Ok(Self { server: origin(&settings.server)?, ..settings })
    }
}

/// A server's address in the one form by which credentials are looked up.
pub fn origin(address: &str) -> Result<String> {
    let address = address.trim();
    let mut rests =
        ["localhost", "127.0.0.1", "[::1]"].iter().filter_map(|host| address.strip_prefix(host));
    let local = rests.any(|rest| rest.is_empty() || rest.starts_with([':', '/']));
    let scheme = if address.contains("://") {
        ""
    } else if local {
        "http://"
    } else {
        "https://"
    };
    let url = url::Url::parse(&format!("{scheme}{address}")).ok();
    let url =
        url.filter(|url| matches!(url.scheme(), "http" | "https") && url.username().is_empty());
    let url = url.context("a server's address looks like https://crewlist.example.com")?;
    Ok(url.origin().ascii_serialization())
}

fn check_project(project: &str) -> Result<()> {
    let slug = |text: &str| {
        !text.is_empty() && text.chars().all(|c| c.is_alphanumeric() || "-_".contains(c))
    };
    let valid = project.split_once('/').is_some_and(|(org, name)| slug(org) && slug(name));
    ensure!(valid, "{project:?} is not a project; give it as org/project");
    Ok(())
}

/// What `init` agreed to for one clone. It is kept outside the repository, so none can bring it along.
#[derive(Serialize, Deserialize)]
struct Accepted {
    clone_id: String,
    /// Tells this clone from a later one in the same folder.
    born: Option<SystemTime>,
    /// Oldest first. Worktrees on other branches may have an older file.
    settings: Vec<Settings>,
}

impl Accepted {
    fn path(checkout: &Checkout) -> PathBuf {
        home::path("links").join(home::digest(checkout.clone.as_os_str().as_encoded_bytes()))
    }

    fn read(checkout: &Checkout) -> Result<Option<Self>> {
        let accepted: Option<Self> = home::read(&Self::path(checkout))?;
        Ok(accepted.filter(|accepted| accepted.born == born(checkout)))
    }
}

fn born(checkout: &Checkout) -> Option<SystemTime> {
    checkout.clone.metadata().ok()?.created().ok()
}

#[derive(Clone, Debug)]
pub struct Link {
    pub checkout: Checkout,
    pub clone_id: String,
    pub settings: Settings,
}

impl Link {
    /// The link that holds in `folder`, or why there is none.
    pub fn at(folder: &Path) -> Result<Self> {
        const UNLINKED: &str = "this folder is not linked to a project; run `crewlist init` in it";
        let checkout = Checkout::around(folder).context(UNLINKED)?;
        let file = Settings::read(&checkout.root)?;
        let Some(mut accepted) = Accepted::read(&checkout)? else {
            if let Some(outer) = checkout.superproject() {
                return Self::at(&outer.root);
            }
            ensure!(
                file.is_none(),
                "{LINK_FILE} is not accepted on this computer yet; read it, then run `crewlist init`"
            );
            bail!(UNLINKED);
        };
        let settings = match file {
            Some(file) if accepted.settings.contains(&file) => file,
            Some(_) => {
                bail!("{LINK_FILE} has changed; read it, then run `crewlist init` to accept it")
            }
            None => accepted.settings.pop().context(UNLINKED)?,
        };
        Ok(Self { checkout, clone_id: accepted.clone_id, settings })
    }

    pub fn here() -> Result<Self> {
        Self::at(&std::env::current_dir()?)
    }

    pub fn accept(checkout: &Checkout, settings: &Settings) -> Result<()> {
        let mut accepted = Accepted::read(checkout).ok().flatten().unwrap_or_else(|| Accepted {
            clone_id: home::random_id(),
            born: born(checkout),
            settings: Vec::new(),
        });
        accepted.settings.retain(|old| {
            old != settings && old.server == settings.server && old.project == settings.project
        });
        accepted.settings.push(settings.clone());
        home::write(&Accepted::path(checkout), &accepted)
    }

    /// What this computer last agreed to for the clone, whatever its file says now.
    pub fn last_accepted(checkout: &Checkout) -> Option<Settings> {
        Accepted::read(checkout).ok()??.settings.pop()
    }

    /// Whether there was a link to forget.
    pub fn forget(checkout: &Checkout) -> bool {
        std::fs::remove_file(Accepted::path(checkout)).is_ok()
    }

    pub fn table(&self) -> Table {
        let mut table = Table::default();
        for (kind, commands) in &self.settings.checks {
            commands.iter().for_each(|command| table.add(command, *kind));
        }
        table
    }

    /// The path of one of the project's REST routes.
    pub fn api(&self, route: &str) -> String {
        addresses::project_api(&self.settings.project, &format!("/{route}"))
    }

    pub fn board(&self) -> String {
        format!("{}{}", self.settings.server, addresses::project_page(&self.settings.project, ""))
    }
}
