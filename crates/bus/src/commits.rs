//! The projects in which this node has logged something that a reader of the log cares about.

use std::{
    collections::HashSet,
    sync::{Arc, Mutex, PoisonError, RwLock, Weak},
};

use lists::{Event, OrgId, ProjectId};
use tokio::sync::Notify;

#[derive(Default)]
pub(crate) struct Followers(RwLock<Vec<Weak<Commits>>>);

/// Made by [`Bus::follow_commits`](crate::Bus::follow_commits).
pub struct Commits {
    concerns: fn(&Event) -> bool,
    projects: Mutex<HashSet<(OrgId, ProjectId)>>,
    grown: Notify,
}

impl Followers {
    pub fn add(&self, concerns: fn(&Event) -> bool) -> Arc<Commits> {
        let commits =
            Arc::new(Commits { concerns, projects: Mutex::default(), grown: Notify::new() });
        self.0.write().unwrap_or_else(PoisonError::into_inner).push(Arc::downgrade(&commits));
        commits
    }

    pub fn tell(&self, org: OrgId, project: ProjectId, events: &[Event]) {
        let all = self.0.read().unwrap_or_else(PoisonError::into_inner);
        for it in all.iter().filter_map(Weak::upgrade).filter(|it| events.iter().any(it.concerns)) {
            it.projects.lock().unwrap_or_else(PoisonError::into_inner).insert((org, project));
            it.grown.notify_one();
        }
    }
}

impl Commits {
    /// Waits for some, and gives those since it last returned.
    pub async fn next(&self) -> Vec<(OrgId, ProjectId)> {
        loop {
            let projects: Vec<_> =
                self.projects.lock().unwrap_or_else(PoisonError::into_inner).drain().collect();
            if !projects.is_empty() {
                return projects;
            }
            self.grown.notified().await;
        }
    }
}
