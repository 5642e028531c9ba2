//! What the agents saw, and what the database holds afterwards.

use std::{collections::BTreeSet, fmt, sync::LazyLock, time::Duration};

use regex::Regex;

use crate::{rig::connect, site::Team};

/// Time since the run began, by the one clock that all agents share.
pub type Moment = Duration;

/// A word that one write puts in its text, by which it can be followed into logs and replies.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Mark {
    pub kind: Kind,
    pub project: usize,
    pub agent: usize,
    pub number: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Kind {
    Task,
    Message,
}

impl fmt::Display for Mark {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:?}-p{}-a{}-n{}-end", self.kind, self.project, self.agent, self.number)
    }
}

impl Mark {
    pub fn all_in(text: &str) -> impl Iterator<Item = Self> {
        static MARK: LazyLock<Regex> = LazyLock::new(|| {
            Regex::new("(Task|Message)-p([0-9]+)-a([0-9]+)-n([0-9]+)-end").expect("a regex")
        });
        MARK.captures_iter(text).map(|found| {
            let [project, agent, number] = [2, 3, 4].map(|at| found[at].parse().expect("digits"));
            let kind = if &found[1] == "Task" { Kind::Task } else { Kind::Message };
            Self { kind, project, agent, number }
        })
    }
}

#[derive(Clone)]
pub struct History {
    pub agents: Vec<Witness>,
    /// By project.
    pub stored: Vec<Stored>,
    pub runs: super::runners::Runs,
    /// When a backup began, and what its restored copy holds.
    pub backup: (Moment, Vec<Stored>),
    /// By project: how many open tasks each node showed, once that copy had taken the database's place.
    pub shown_after_restore: Vec<Vec<usize>>,
    pub served_after_revoking: usize,
}

/// What one agent was told.
#[derive(Clone, Default)]
pub struct Witness {
    pub project: usize,
    pub agent: usize,
    pub acknowledged: Vec<(Mark, Moment)>,
    pub holds: Vec<Hold>,
    /// When it first sent each `list`, and how many open tasks the reply told of.
    pub lists: Vec<(Moment, usize)>,
    /// The messages in its news, in order.
    pub heard: Vec<Mark>,
    /// The projects whose marks were in any of its replies.
    pub projects_seen: BTreeSet<usize>,
}

/// From the reply that granted a claim until its release was first sent.
#[derive(Clone)]
pub struct Hold {
    pub key: String,
    pub from: Moment,
    pub until: Moment,
    /// Whether the release found the claim still standing.
    pub kept: bool,
}

/// One project in the database.
#[derive(Clone)]
pub struct Stored {
    /// Each event's number, and the mark in it.
    pub log: Vec<(i64, Option<Mark>)>,
    pub items: Vec<Mark>,
    /// Also those without a mark.
    pub item_count: usize,
}

impl Stored {
    pub async fn read(database_url: &str, teams: &[Team]) -> Vec<Self> {
        let mut postgres = connect(database_url).await;
        let mut projects = Vec::new();
        for team in teams {
            let events = "SELECT seq, e::text FROM events e WHERE project_id = $1 ORDER BY seq";
            let events = sqlx::query_as::<_, (i64, String)>(events).bind(team.project.id.0);
            let events = events.fetch_all(&mut postgres).await.expect("the events");
            let titles = "SELECT title FROM items WHERE project_id = $1";
            let titles = sqlx::query_scalar::<_, String>(titles).bind(team.project.id.0);
            let titles = titles.fetch_all(&mut postgres).await.expect("the items");
            projects.push(Self {
                log: events.iter().map(|(seq, text)| (*seq, Mark::all_in(text).next())).collect(),
                item_count: titles.len(),
                items: titles.iter().flat_map(|title| Mark::all_in(title)).collect(),
            });
        }
        projects
    }

    pub fn logged(&self) -> impl Iterator<Item = Mark> {
        self.log.iter().filter_map(|(_, mark)| *mark)
    }
}
