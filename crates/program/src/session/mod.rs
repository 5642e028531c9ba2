//! One conversation's state on disk, shared by its hooks and its bridge.
//!
//! A report is written here before anything is sent, and removed only when the server has it.

pub mod authors;
mod deliver;
mod look;
mod lookup;
mod places;
mod stretch;
pub mod trail;

use std::collections::BTreeMap;
use std::path::PathBuf;

use anyhow::Result;
use chrono::{DateTime, TimeDelta, Utc};
use evidence::wire::{Batch, Report, Workplace};
use evidence::{Content, Seen};
use serde::{Deserialize, Serialize};

pub use self::deliver::send_all_waiting;
pub use self::look::Looked;
pub use self::lookup::{LookupKey, Whereabouts};
use crate::home::{self, Lock};
use crate::link::Link;
use crate::wake::Waking;

/// Who a session is to the server.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Identity {
    /// `claude`, `codex`, …
    pub agent: String,
    /// The agent's own id for the conversation.
    pub conversation: String,
    pub subagent: Option<String>,
    /// The session that the server has begun for a run, which all its conversations are.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub run: Option<String>,
}

impl Identity {
    pub fn new(agent: &str, conversation: String, subagent: Option<String>) -> Self {
        Self { agent: agent.to_owned(), conversation, subagent, run: crate::run::current() }
    }

    /// The value of `Crewlist-Session`.
    pub fn key(&self) -> String {
        if let (Some(run), None) = (&self.run, &self.subagent) {
            return run.clone();
        }
        let own = self.subagent.as_deref().unwrap_or_default();
        home::digest(format!("{}\n{}\n{own}", self.agent, self.conversation))
    }

    fn parent_key(&self) -> Option<String> {
        self.subagent.as_ref().map(|_| Self { subagent: None, ..self.clone() }.key())
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Session {
    pub server: String,
    pub project: String,
    pub identity: Identity,
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct State {
    /// A hook has run for it.
    pub watching: bool,
    pub owes_brief: bool,
    pub ended: bool,
    end_told: bool,
    /// When a hook last asked for the news.
    pub tried: Option<DateTime<Utc>>,
    /// There is something that no hook has tried to send.
    pub untried: bool,
    /// Checks in the background, by the id of the tool call that started each.
    pub background: BTreeMap<String, Background>,
    place: Option<Workplace>,
    pub place_told: bool,
    places: places::Places,
    pub stretch: stretch::Stretch,
    /// When it first and last looked at a checkout.
    pub started: Option<DateTime<Utc>>,
    looked: Option<DateTime<Utc>>,
    /// Where its shell was after its last command.
    pub shell_folder: Option<PathBuf>,
    reports: Vec<Report>,
    /// Sent, perhaps received. It goes again unchanged, so that its news is not lost.
    outgoing: Option<(String, Batch)>,
    /// Text from the server that the agent has not been shown yet.
    inbox: Vec<String>,
    /// The server's clock minus ours.
    skew_ms: i64,
    pub waking: Waking,
}

#[derive(Serialize, Deserialize)]
pub struct Background {
    pub line: String,
    pub output: PathBuf,
    pub started: DateTime<Utc>,
    /// Where the line began.
    #[serde(default)]
    pub folder: PathBuf,
    /// What each of its checks started on.
    #[serde(default)]
    pub contents: Vec<Option<Content>>,
}

impl State {
    pub fn record(&mut self, id: String, at: DateTime<Utc>, seen: Seen) {
        self.reports.retain(|report| report.id != id);
        self.reports.push(Report { id, at, seen });
        self.untried = true;
    }

    pub fn resume(&mut self) {
        (self.ended, self.end_told) = (false, false);
    }

    pub fn has_unsent(&self) -> bool {
        let untold_end = self.ended && !self.end_told;
        let untold_place = !self.ended && self.place.is_some() && !self.place_told;
        !self.reports.is_empty() || self.outgoing.is_some() || untold_end || untold_place
    }

    pub fn is_located(&self) -> bool {
        self.place.is_some()
    }

    pub fn has_text(&self) -> bool {
        !self.inbox.is_empty()
    }

    /// As much of the waiting text as fits in so many characters, and at least one piece.
    pub fn take_text(&mut self, longest: usize) -> Option<String> {
        let mut length = 0;
        let fitting = self.inbox.iter().take_while(|text| {
            length += text.chars().count() + 2;
            length <= longest
        });
        let count = fitting.count().max(1).min(self.inbox.len());
        if count == self.inbox.len() && self.outgoing.is_none() {
            self.waking.caught_up = Some(Utc::now() + TimeDelta::milliseconds(self.skew_ms));
        }
        (count > 0).then(|| self.inbox.drain(..count).collect::<Vec<_>>().join("\n\n"))
    }
}

impl Session {
    pub fn new(link: &Link, identity: Identity) -> Self {
        Self {
            server: link.settings.server.clone(),
            project: link.settings.project.clone(),
            identity,
        }
    }

    fn name(&self) -> String {
        home::digest(format!("{}/{}/{}", self.server, self.project, self.identity.key()))
    }

    pub fn file(&self, name: &str) -> PathBuf {
        home::path("sessions").join(self.name()).join(name)
    }

    pub fn state(&self) -> State {
        home::read(&self.file("state.json")).ok().flatten().unwrap_or_default()
    }

    pub fn change<T>(&self, change: impl FnOnce(&mut State) -> T) -> Result<T> {
        let _lock = Lock::brief(&self.file("state.lock"))?;
        let path = self.file("state.json");
        let mut state = match home::read::<State>(&path) {
            Ok(state) => state.unwrap_or_default(),
            Err(error) => {
                trail::trouble(&error);
                std::fs::rename(&path, self.file("damaged.json"))?;
                State::default()
            }
        };
        let result = change(&mut state);
        let mark = home::path("unsent").join(self.name());
        if state.has_unsent() && !mark.exists() {
            home::write(&mark, self)?;
        }
        home::write(&path, &state)?;
        if !state.has_unsent() {
            std::fs::remove_file(mark).ok();
        }
        Ok(result)
    }

    /// Lets go of its claims. A run's outlast its processes.
    pub fn end(&self) -> Result<()> {
        let is_a_run = self.identity.run.is_some() && self.identity.subagent.is_none();
        self.change(|state| state.ended |= !is_a_run)
    }

    /// The sessions that have something to send, and whose credential this process has.
    fn waiting() -> Vec<Self> {
        let all = home::entries("unsent")
            .into_iter()
            .filter_map(|mark| home::read::<Self>(&mark).ok()?);
        all.filter(|session| session.identity.run == crate::run::current()).collect()
    }
}
