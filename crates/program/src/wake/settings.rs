//! `wake`: where idle agents are woken, and by whom.
//!
//! A wake is an unattended turn on this computer, so neither a repository nor the server has a say.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Result, ensure};
use evidence::wire::EVERYONE;
use serde::{Deserialize, Serialize};

use crate::home::{self, Lock};
use crate::link::Link;
use crate::output;

#[derive(Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Settings {
    /// The ids of the clones in which nothing is woken.
    off: BTreeSet<String>,
    /// By server.
    trusted: BTreeMap<String, BTreeSet<String>>,
}

impl Settings {
    pub fn read() -> Result<Self> {
        Ok(home::read(&home::path("wake.json"))?.unwrap_or_default())
    }

    pub fn is_on(&self, link: &Link) -> bool {
        !self.off.contains(&link.clone_id)
    }

    pub fn trusted(&self, server: &str) -> Vec<String> {
        self.trusted.get(server).into_iter().flatten().cloned().collect()
    }

    pub(super) async fn changed(&self) {
        while Self::read().is_ok_and(|now| now == *self) {
            tokio::time::sleep(super::LOOK_EVERY).await;
        }
    }

    pub fn describe(&self, link: &Link) -> String {
        if !self.is_on(link) {
            return "off in this repository; `crewlist wake on` switches it on".into();
        }
        let others = match self.trusted(&link.settings.server) {
            all if all.is_empty() => String::new(),
            all if all.iter().any(|who| who == EVERYONE) => {
                ", and by everyone on the project".into()
            }
            all => format!(", and by {} and their agents", all.join(", ")),
        };
        format!(
            "on: an idle agent is woken by you, your agents and replies to what it asked{others}"
        )
    }
}

#[derive(clap::Args)]
pub struct Wake {
    /// Left out, it shows how things are
    #[command(subcommand)]
    change: Option<Change>,
}

#[derive(clap::Subcommand)]
enum Change {
    /// Wake idle agents in this repository, as is the default
    On,
    /// Wake no agent in this repository
    Off,
    /// Let this person, and their agents, wake yours on this server
    Trust {
        /// An e-mail address, or `everyone`
        who: String,
    },
    /// Take that back
    Distrust {
        /// An e-mail address, or `everyone`
        who: String,
    },
}

impl Wake {
    pub fn run(self) -> Result<()> {
        let link = Link::here()?;
        let _lock = Lock::brief(&home::path("wake.lock"))?;
        let mut settings = Settings::read()?;
        if let Some(change) = self.change {
            let trusted = settings.trusted.entry(link.settings.server.clone()).or_default();
            match change {
                Change::On => _ = settings.off.remove(&link.clone_id),
                Change::Off => _ = settings.off.insert(link.clone_id.clone()),
                Change::Trust { who } => _ = trusted.insert(named(&who)?),
                Change::Distrust { who } => ensure!(
                    trusted.remove(&named(&who)?),
                    "{who:?} is not among those trusted; `crewlist wake` shows who is"
                ),
            }
            home::write(&home::path("wake.json"), &settings)?;
        }
        output::print(format!("Waking is {}.", settings.describe(&link)))
    }
}

/// Anyone can change their name, so a person goes by the address that they sign in with.
pub fn named(who: &str) -> Result<String> {
    let who = who.trim().to_lowercase();
    let is_address =
        who.contains('@') && !who.contains(|c: char| c.is_whitespace() || c.is_control());
    ensure!(
        is_address || who == EVERYONE,
        "give the e-mail address that they sign in with, or {EVERYONE}"
    );
    Ok(who)
}
