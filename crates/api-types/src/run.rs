//! Runs, runners, and what runs have used.

use chrono::{DateTime, NaiveDate, Utc};
use lists::{Item, run};
use serde::Serialize;
use utoipa::ToSchema;

#[derive(Serialize, ToSchema)]
pub struct Run {
    id: i64,
    /// The task's key.
    task: String,
    title: String,
    /// Who released it.
    person: String,
    /// `queued`, `working`, `waiting` (for a person), `done`, `failed` or `stopped`.
    state: &'static str,
    /// Why it is in that state, in words.
    cause: Option<String>,
    /// Its runner's, once it has one.
    computer: Option<String>,
    agent: Option<String>,
    branch: Option<String>,
    commit: Option<String>,
    /// The agent's last words, cut short and masked.
    said: Option<String>,
    /// How many processes it has had.
    rounds: i32,
    usage: RunUsage,
    queued_at: DateTime<Utc>,
    changed_at: DateTime<Utc>,
}

impl Run {
    pub fn of(run: &run::Run, task: &Item) -> Self {
        let run::Progress { said, branch, commit, usage } = run.progress.clone();
        Self {
            id: run.id,
            task: task.key().to_string(),
            title: task.title.clone(),
            person: run.person.name.clone(),
            state: run.state.word(),
            cause: run.why.as_ref().map(run::Why::words),
            computer: run.host.as_ref().map(|host| host.computer.clone()),
            agent: run.host.as_ref().map(|host| host.agent.clone()),
            branch,
            commit,
            said,
            rounds: run.rounds,
            usage: usage.into(),
            queued_at: run.queued_at,
            changed_at: run.changed_at,
        }
    }
}

#[derive(Serialize, ToSchema)]
pub struct RunUsage {
    seconds: i64,
    /// Without those read from the provider's cache.
    tokens: i64,
    /// Null unless an agent named a price.
    dollars: Option<f64>,
}

impl From<run::Usage> for RunUsage {
    fn from(usage: run::Usage) -> Self {
        Self { seconds: usage.seconds, tokens: usage.tokens, dollars: usage.dollars() }
    }
}

#[derive(Serialize, ToSchema)]
pub struct Costs {
    total: RunUsage,
    /// Newest first.
    months: Vec<MonthCost>,
}

#[derive(Serialize, ToSchema)]
struct MonthCost {
    /// Such as `2027-01`, in UTC.
    month: String,
    usage: RunUsage,
}

impl From<&[(NaiveDate, run::Usage)]> for Costs {
    fn from(months: &[(NaiveDate, run::Usage)]) -> Self {
        let month = |&(day, usage): &(NaiveDate, run::Usage)| MonthCost {
            month: day.format("%Y-%m").to_string(),
            usage: usage.into(),
        };
        let total: run::Usage = months.iter().map(|&(_, usage)| usage).sum();
        Self { total: total.into(), months: months.iter().map(month).collect() }
    }
}

#[derive(Serialize, ToSchema)]
pub struct Runner {
    computer: String,
    agent: String,
    person: String,
    jobs: u16,
    /// False for one that has gone while a run waits for it.
    present: bool,
    /// Why it starts nothing, in words.
    paused: Option<&'static str>,
    heard_at: DateTime<Utc>,
}

impl From<&run::Runner> for Runner {
    fn from(runner: &run::Runner) -> Self {
        let run::Profile { computer, agent, jobs, pause, .. } = runner.profile.clone();
        Self {
            computer,
            agent,
            person: runner.person.name.clone(),
            jobs,
            present: runner.is_present,
            paused: pause.map(run::Pause::words),
            heard_at: runner.heard_at,
        }
    }
}
