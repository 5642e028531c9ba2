//! What a runner and the server say to each other. Nothing from the server is a command, a flag or
//! a path, and none of its text reaches a prompt.

use serde::{Deserialize, Serialize};

use super::{Cap, Pause, Profile, Progress, RunId, State, Why};
use crate::{Key, Refusal, Time};

pub const MOST_JOBS: u16 = 64;
/// Characters of what an agent said, or of an error.
pub const LONGEST_TEXT: usize = 300;
const MOST_TRUSTED: usize = 1_000;
const LARGEST_AMOUNT: i64 = 1 << 42;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct CheckIn {
    /// A secret of the runner's, so that no other holder of its person's token can pass for it.
    pub key: String,
    pub profile: Profile,
    /// Every round that it has a process for, or whose end is yet to be acknowledged.
    pub reports: Vec<Report>,
    /// How many more it would start.
    pub free: u16,
    /// From its command line.
    pub release: Option<Release>,
    pub is_leaving: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Report {
    pub run: RunId,
    pub round: i32,
    pub progress: Progress,
    pub ending: Option<Ending>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "is", rename_all = "snake_case")]
pub enum Ending {
    Exited,
    Crashed { error: String },
    Stalled,
    Capped { cap: Cap },
    Paused { pause: Pause },
    Interrupted,
    Error { error: String },
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Release {
    pub keys: Vec<Key>,
    pub section: Option<String>,
}

#[derive(Default, Serialize, Deserialize)]
pub struct Orders {
    /// A process must be gone this long after the check-in was sent, unless another is answered.
    pub lease_ms: u64,
    pub start: Vec<Assignment>,
    pub stop: Vec<RunId>,
    /// For its profile from now on.
    pub aimed_at: Option<Time>,
    /// The runs that it could yet be given, and those whose end it has just told.
    pub outlook: Outlook,
    pub ended: Vec<Standing>,
}

/// No `Debug`: it holds a secret.
#[derive(Clone, Serialize, Deserialize)]
pub struct Assignment {
    pub run: RunId,
    pub round: i32,
    pub queued_at: Time,
    pub task: Key,
    pub why: Option<Why>,
    pub token: String,
    pub builds_on: Vec<Foundation>,
}

/// Finished work that a worktree must hold.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Foundation {
    pub task: Key,
    /// The default branch has it.
    pub is_merged: bool,
    pub commit: Option<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Standing {
    pub task: Key,
    pub state: State,
    pub why: Option<Why>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Outlook {
    pub queued: i64,
    pub waiting: i64,
    pub working: Vec<RunId>,
    /// Another runner is at work, and may make one of the queued ready.
    pub others_work: bool,
}

/// Waits until a check-in would bring something new.
#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Watch {
    pub key: String,
    pub is_free: bool,
    pub known: Option<Outlook>,
}

impl CheckIn {
    pub fn check(&self) -> Result<(), Refusal> {
        let Profile { computer, agent, clone, jobs, trusts, .. } = &self.profile;
        let fits =
            |it: &String| !it.contains(char::is_control) && it.chars().count() <= LONGEST_TEXT;
        let is_word = !agent.is_empty() && agent.chars().all(|c| c.is_ascii_alphanumeric());
        let is_sound = |Report { progress, ending, .. }: &Report| {
            let error = match ending {
                Some(Ending::Crashed { error } | Ending::Error { error }) => Some(error),
                _ => None,
            };
            let usage = progress.usage;
            let amounts = [usage.seconds, usage.tokens, usage.microdollars.unwrap_or(0)];
            progress.said.iter().chain(&progress.branch).chain(error).all(fits)
                && progress.commit.as_deref().is_none_or(evidence::wire::is_commit)
                && amounts.iter().all(|amount| (0..LARGEST_AMOUNT).contains(amount))
        };
        let section = self.release.iter().flat_map(|it| &it.section);
        let is_sound = self.key.len() >= 24
            && is_word
            && [computer, agent, clone].into_iter().chain(trusts).chain(section).all(fits)
            && trusts.len() <= MOST_TRUSTED
            && (*jobs).max(self.free) <= MOST_JOBS
            && self.reports.len() <= usize::from(MOST_JOBS)
            && self.reports.iter().all(is_sound);
        is_sound.then_some(()).ok_or_else(|| {
            Refusal::invalid("This is no check-in of `crewlist run`. Upgrade the program.")
        })
    }
}
