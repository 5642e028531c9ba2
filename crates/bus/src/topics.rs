//! Who on this node watches what.

use std::{
    collections::{HashMap, HashSet},
    mem,
    sync::{Mutex, MutexGuard, PoisonError},
    time::{Duration, Instant},
};

use lists::{OrgId, ProjectId, Seq, SessionId};
use tokio::sync::{
    Notify,
    watch::{Receiver, Sender},
};

/// Unwatched topics are dropped this often, not at once: an agent that waits again and again then
/// keeps its Redis subscription.
const PRUNE_EVERY: Duration = Duration::from_secs(60);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Topic {
    Project(OrgId, ProjectId),
    /// The wakes of one session in a project.
    Session(ProjectId, SessionId),
    Audit(OrgId),
    Access(OrgId),
    /// The cancelling of one call.
    Cancel(i64),
}

pub(crate) struct Topics {
    state: Mutex<State>,
    came_or_went: Notify,
}

struct State {
    senders: HashMap<Topic, Sender<Seq>>,
    /// Topics added or dropped since the relay last asked. `None` when there is no relay.
    unsettled: Option<HashSet<Topic>>,
    pruned: Instant,
}

impl Topics {
    pub(crate) fn local() -> Self {
        Self::new(None)
    }

    pub(crate) fn relayed() -> Self {
        Self::new(Some(HashSet::new()))
    }

    fn new(unsettled: Option<HashSet<Topic>>) -> Self {
        let state = State { senders: HashMap::new(), unsettled, pruned: Instant::now() };
        Self { state: Mutex::new(state), came_or_went: Notify::new() }
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(crate) fn subscribe(&self, topic: Topic) -> Receiver<Seq> {
        let State { senders, unsettled, pruned } = &mut *self.state();
        let mut unsettle = |topic: Topic| {
            if let Some(unsettled) = unsettled {
                unsettled.insert(topic);
                self.came_or_went.notify_one();
            }
        };
        let sender = senders.entry(topic).or_insert_with(|| {
            unsettle(topic);
            Sender::new(0)
        });
        let receiver = sender.subscribe();
        if pruned.elapsed() > PRUNE_EVERY {
            *pruned = Instant::now();
            senders.extract_if(|_, sender| sender.is_closed()).for_each(|(gone, _)| unsettle(gone));
        }
        receiver
    }

    /// Wakes the topic's watchers: always without a `seq`, and with one only if it is the highest.
    pub(crate) fn wake(&self, topic: Topic, seq: Option<Seq>) {
        let Some(sender) = self.state().senders.get(&topic).cloned() else { return };
        sender.send_if_modified(|highest| match seq {
            Some(seq) => mem::replace(highest, seq.max(*highest)) < seq,
            None => true,
        });
    }

    pub(crate) fn watched_projects(&self) -> Vec<(OrgId, ProjectId)> {
        let state = self.state();
        let watched = state.senders.iter().filter(|(_, sender)| !sender.is_closed());
        watched
            .filter_map(|(topic, _)| match *topic {
                Topic::Project(org, project) => Some((org, project)),
                _ => None,
            })
            .collect()
    }

    pub(crate) fn has_watched_sessions(&self) -> bool {
        let state = self.state();
        state
            .senders
            .iter()
            .any(|(it, sender)| matches!(it, Topic::Session(..)) && !sender.is_closed())
    }

    /// Marks every topic as new, for a connection that has no subscriptions yet.
    pub(crate) fn unsettle_all(&self) {
        let mut state = self.state();
        state.unsettled = Some(state.senders.keys().copied().collect());
        self.came_or_went.notify_one();
    }

    /// Waits for topics to come or go, and says of each whether it is now wanted. Cancel-safe.
    pub(crate) async fn unsettled(&self) -> Vec<(Topic, bool)> {
        self.came_or_went.notified().await;
        let State { senders, unsettled, .. } = &mut *self.state();
        let topics = unsettled.iter_mut().flat_map(HashSet::drain);
        topics.map(|topic| (topic, senders.contains_key(&topic))).collect()
    }
}
