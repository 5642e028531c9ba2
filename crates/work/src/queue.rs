//! Writes wait their turn here, before they take a connection.
//!
//! A project's writes run one at a time whatever we do. If they all waited for its lock inside
//! Postgres, one busy or importing project would use up the pool and starve every other.

use std::sync::Arc;

use lists::{Change, Command, ProjectId};
use store::Lanes;
use tokio::sync::{OwnedSemaphorePermit, Semaphore};

/// One write holds the project's lock while the next begins its transaction.
const WRITES_AT_ONCE: usize = 2;
/// Imports take much memory and CPU.
const IMPORTS_AT_ONCE: usize = 2;

pub(crate) struct Queues {
    projects: Lanes<ProjectId>,
    imports: Arc<Semaphore>,
}

impl Default for Queues {
    fn default() -> Self {
        Self {
            projects: Lanes::new(WRITES_AT_ONCE),
            imports: Arc::new(Semaphore::new(IMPORTS_AT_ONCE)),
        }
    }
}

impl Queues {
    /// Waits for the command's turn, which lasts as long as the result is kept. Reads never wait.
    pub async fn join(
        &self,
        project: ProjectId,
        command: Option<&Command>,
    ) -> Vec<OwnedSemaphorePermit> {
        let mut turn = Vec::new();
        if let Some(Command::Write(change)) = command {
            if matches!(**change, Change::Import(_)) {
                turn.extend(self.for_import().await);
            }
            turn.push(self.projects.enter(project).await);
        }
        turn
    }

    pub async fn for_import(&self) -> Option<OwnedSemaphorePermit> {
        self.imports.clone().acquire_owned().await.ok()
    }
}
