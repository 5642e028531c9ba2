//! Runs, runners, and what runs have used.

use async_graphql::{Enum, ID, SimpleObject};
use lists::{Time, run};
use work::TaskRun;

#[derive(Clone, Copy, PartialEq, Eq, Enum)]
#[graphql(remote = "run::State")]
pub(crate) enum RunState {
    Queued,
    Working,
    /// For a person.
    Waiting,
    Done,
    Failed,
    Stopped,
}

/// One conversation of an agent that a runner starts on one task.
#[derive(SimpleObject)]
pub(crate) struct Run {
    id: ID,
    /// The task's key.
    task: String,
    title: String,
    /// Who released it.
    person: String,
    state: RunState,
    /// Why it is in that state, in words.
    cause: Option<String>,
    /// Its runner's, once it has one.
    computer: Option<String>,
    agent: Option<String>,
    branch: Option<String>,
    /// The agent's last words, cut short and masked.
    said: Option<String>,
    usage: RunUsage,
    queued_at: Time,
    changed_at: Time,
}

impl From<TaskRun> for Run {
    fn from(TaskRun { run, task }: TaskRun) -> Self {
        let (computer, agent) = run.host.map(|host| (host.computer, host.agent)).unzip();
        Self {
            id: run.id.into(),
            task: task.key().to_string(),
            title: task.title,
            person: run.person.name,
            state: run.state.into(),
            cause: run.why.as_ref().map(run::Why::words),
            computer,
            agent,
            branch: run.progress.branch,
            said: run.progress.said,
            usage: run.progress.usage.into(),
            queued_at: run.queued_at,
            changed_at: run.changed_at,
        }
    }
}

/// Floats, since the sums outgrow an `Int`.
#[derive(SimpleObject)]
pub(crate) struct RunUsage {
    seconds: f64,
    /// Without those read from the provider's cache.
    tokens: f64,
    /// Null unless an agent named a price.
    dollars: Option<f64>,
}

impl From<run::Usage> for RunUsage {
    fn from(usage: run::Usage) -> Self {
        Self {
            seconds: usage.seconds as f64,
            tokens: usage.tokens as f64,
            dollars: usage.dollars(),
        }
    }
}

#[derive(SimpleObject)]
pub(crate) struct Runner {
    computer: String,
    agent: String,
    person: String,
    jobs: u16,
    /// False for one that has gone while a run waits for it.
    present: bool,
    /// Why it starts nothing, in words.
    paused: Option<&'static str>,
    heard_at: Time,
}

impl From<run::Runner> for Runner {
    fn from(run::Runner { person, profile, heard_at, is_present, .. }: run::Runner) -> Self {
        let run::Profile { computer, agent, jobs, pause, .. } = profile;
        let paused = pause.map(run::Pause::words);
        Self { computer, agent, person: person.name, jobs, present: is_present, paused, heard_at }
    }
}
