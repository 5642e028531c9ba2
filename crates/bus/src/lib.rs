//! Wake-ups between nodes, over Redis or in-process.
//!
//! The bus carries no data, only "look again": Postgres holds the truth. A wake-up may therefore
//! be spurious, and one that is lost costs no more than the time to the node's next slow poll.

mod commands;
mod commits;
mod rates;
mod relay;
mod topics;
mod watch;

use std::{sync::Arc, time::Duration};

use lists::{Event, OrgId, ProjectId, Seq, SessionId};
use tokio::sync::Notify;

use crate::{
    commits::Followers,
    rates::Rates,
    relay::Relay,
    topics::{Topic, Topics},
};
pub use commits::Commits;
pub use rates::Meter;
pub use watch::{Wake, Watch};

/// A Redis address that cannot be read. The address itself is left out: it may hold a password.
#[derive(Debug, thiserror::Error)]
#[error("not a Redis address such as redis://127.0.0.1:6379 ({0})")]
pub struct BadUrl(#[from] redis::RedisError);

/// One node's handle on the wake-ups of all nodes. No method blocks or fails.
#[derive(Clone)]
pub struct Bus {
    topics: Arc<Topics>,
    rates: Arc<Rates>,
    relay: Option<Arc<Relay>>,
    jobs: Arc<Notify>,
    followers: Arc<Followers>,
}

impl Bus {
    /// A bus that reaches only its own clones.
    pub fn in_process() -> Self {
        Self {
            topics: Arc::new(Topics::local()),
            rates: Arc::new(Rates::new()),
            relay: None,
            jobs: Arc::default(),
            followers: Arc::default(),
        }
    }

    /// A bus that reaches every node on the same Redis. It connects in the background, again and
    /// again if need be, until its last clone is dropped. Call it inside a Tokio runtime.
    pub fn redis(url: &str) -> Result<Self, BadUrl> {
        let topics = Arc::new(Topics::relayed());
        let rates = Arc::new(Rates::new());
        let relay = Relay::start(redis::Client::open(url)?, topics.clone(), rates.clone());
        Ok(Self {
            topics,
            rates,
            relay: Some(Arc::new(relay)),
            jobs: Arc::default(),
            followers: Arc::default(),
        })
    }

    /// Says that these events, if any, were logged. Call it after the commit.
    pub fn announce(&self, org: OrgId, project: ProjectId, events: &[Event]) {
        if let Some(last) = events.last() {
            self.announce_seq(org, project, last.seq);
            self.followers.tell(org, project, events);
        }
    }

    /// Says on all nodes that the project's log has reached `seq`.
    pub fn announce_seq(&self, org: OrgId, project: ProjectId, seq: Seq) {
        self.publish(Topic::Project(org, project), Some(seq));
    }

    /// Follows the projects in which this node announces an event that `concerns` the follower.
    pub fn follow_commits(&self, concerns: fn(&Event) -> bool) -> Arc<Commits> {
        self.followers.add(concerns)
    }

    /// Watches a project's log, and access. Make the watch first, then look at the database.
    pub fn watch(&self, org: OrgId, project: ProjectId) -> Watch {
        Watch::new(&self.topics, org, Topic::Project(org, project))
    }

    /// Says on all nodes that the event `seq` is for this session. Call it after the commit.
    pub fn announce_wake(&self, project: ProjectId, session: SessionId, seq: Seq) {
        self.publish(Topic::Session(project, session), Some(seq));
    }

    /// The same on this node alone, if `seq` is higher than any heard of so far.
    pub fn wake_session(&self, project: ProjectId, session: SessionId, seq: Seq) {
        self.topics.wake(Topic::Session(project, session), Some(seq));
    }

    /// Watches for the events that are for one session, and access.
    pub fn watch_session(&self, org: OrgId, project: ProjectId, session: SessionId) -> Watch {
        Watch::new(&self.topics, org, Topic::Session(project, session))
    }

    pub fn has_watched_sessions(&self) -> bool {
        self.topics.has_watched_sessions()
    }

    /// Spares a job that this node has just queued the wait for the next poll.
    pub fn announce_job(&self) {
        self.jobs.notify_one();
    }

    /// For the node's one worker.
    pub async fn job_queued(&self) {
        self.jobs.notified().await;
    }

    /// The projects watched on this node.
    pub fn watched(&self) -> Vec<(OrgId, ProjectId)> {
        self.topics.watched_projects()
    }

    /// Wakes this node's watchers of the project, if `seq` is higher than any heard of so far.
    pub fn wake(&self, org: OrgId, project: ProjectId, seq: Seq) {
        self.topics.wake(Topic::Project(org, project), Some(seq));
    }

    /// Says on all nodes that somebody may have lost access to the organisation, so that its waits
    /// and streams check theirs.
    pub fn access_changed(&self, org: OrgId) {
        self.publish(Topic::Access(org), None);
    }

    /// The same on this node alone, if the organisation's audit log is longer than it was.
    pub fn wake_access(&self, org: OrgId, audited: Seq) {
        self.topics.wake(Topic::Access(org), Some(audited));
    }

    /// Says on all nodes that the organisation's audit log has grown. Call it after the commit.
    pub fn announce_audit(&self, org: OrgId) {
        self.publish(Topic::Audit(org), None);
    }

    /// Watches an organisation's audit log, and access. The slow poll covers only projects, so
    /// the reader must also look on a timer of its own.
    pub fn watch_audit(&self, org: OrgId) -> Watch {
        Watch::new(&self.topics, org, Topic::Audit(org))
    }

    /// Says on all nodes that the call with this number is no longer wanted.
    pub fn cancel(&self, call: i64) {
        self.publish(Topic::Cancel(call), None);
    }

    /// Returns once the call is cancelled, on whichever node.
    pub async fn cancelled(&self, call: i64) {
        // It can't close: the topics keep a sender for as long as it has a receiver.
        let _ = self.topics.subscribe(Topic::Cancel(call)).changed().await;
    }

    /// Counts a call against `limit` a minute, or says how long until there is room for one.
    pub fn count_call(&self, meter: Meter, limit: u32) -> Result<(), Duration> {
        self.rates.take(meter, limit, tokio::time::Instant::now())
    }

    /// Whether this node now hears the others. None for a bus without Redis.
    pub fn is_connected(&self) -> Option<bool> {
        self.relay.as_ref().map(|relay| relay.is_connected())
    }

    fn publish(&self, topic: Topic, seq: Option<Seq>) {
        self.topics.wake(topic, seq);
        if let Some(relay) = &self.relay {
            relay.publish(topic, seq);
        }
    }
}
