//! What a runner keeps in the program's folder, for one clone.

use std::path::PathBuf;

use anyhow::Result;
use lists::Key;
use lists::run::wire::Assignment;
use lists::run::{Progress, Run};
use serde::{Deserialize, Serialize};

use crate::home;
use crate::link::Link;

#[derive(Clone)]
pub struct Shelf(PathBuf);

/// What one round of a run leaves for the next.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Memory {
    /// The agent's own id for it.
    pub conversation: Option<String>,
    pub progress: Progress,
    /// What it has been denied, and has asked for.
    pub requested: Vec<String>,
}

impl Shelf {
    pub fn of(link: &Link) -> Self {
        let project =
            format!("{} {}/{}", link.clone_id, link.settings.server, link.settings.project);
        Self(home::path("runs").join(home::digest(project)))
    }

    pub fn file(&self, name: &str) -> PathBuf {
        self.0.join(name)
    }

    /// Holds each task's worktree, by its key.
    pub fn worktrees(&self) -> PathBuf {
        self.file("worktrees")
    }

    /// Holds a folder for each of the task's runs.
    pub fn task(&self, task: Key) -> PathBuf {
        self.file("tasks").join(task.id.0.to_string())
    }

    pub fn run(&self, assignment: &Assignment) -> PathBuf {
        self.task(assignment.task).join(Run::session_name(assignment.run, assignment.queued_at))
    }

    /// By which the server knows the runner again. Call it under the runner's lock.
    pub fn key(&self, agent: &str) -> Result<String> {
        let file = self.file(&format!("{agent}.key"));
        if let Some(key) = home::read_text(&file)? {
            return Ok(key);
        }
        let key = home::random_id() + &home::random_id();
        home::replace(&file, key.as_bytes()).map(|()| key)
    }
}
