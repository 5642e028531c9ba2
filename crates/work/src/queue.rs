//! Transactions that write, and costly reads, wait their turn here before they take a connection.
//!
//! A project's writes run one at a time whatever we do. If they all waited for its lock inside
//! Postgres, one busy or importing project would use up the pool and starve every other. And an
//! import or a search costs as much as many other calls, so counting calls is no fair share of them.

use std::{num::NonZero, sync::Arc, thread, time::Duration};

use accounts::Project;
use lists::{Change, Command, OrgId, ProjectId, Query};
use store::keyed_semaphore::{KeyedSemaphore, Permit};
use tokio::{
    sync::{OwnedSemaphorePermit, Semaphore},
    time::{Instant, sleep, timeout},
};

use crate::Fault;

/// One write holds the project's lock while the next begins its transaction.
const WRITES_AT_ONCE: usize = 2;
/// Imports take much memory.
const IMPORTS_AT_ONCE: usize = 2;
/// A change to more items than this takes its turn as an import does.
const LARGE_BULK: usize = 200;
const LONGEST_SEARCH_QUEUE: Duration = Duration::from_secs(3);
/// While an org's costly calls queue, each is followed by a pause of this many times its length.
const REST: u32 = 3;
const LONGEST_REST: Duration = Duration::from_secs(1);

pub(crate) struct Queues {
    writes: KeyedSemaphore<ProjectId>,
    searches: KeyedSemaphore<OrgId>,
    imports: KeyedSemaphore<OrgId>,
    all_imports: Arc<Semaphore>,
}

/// A command's turn, which lasts as long as this is kept.
#[derive(Default)]
pub(crate) struct Ticket {
    _write: Option<Permit>,
    _import: Option<OwnedSemaphorePermit>,
    /// Its place among its org's costly calls, and since when it has had it.
    costly: Option<(Permit, Instant)>,
}

impl Default for Queues {
    fn default() -> Self {
        Self::for_cores(thread::available_parallelism().map_or(1, NonZero::get))
    }
}

impl Queues {
    fn for_cores(cores: usize) -> Self {
        Self {
            writes: KeyedSemaphore::new(WRITES_AT_ONCE),
            searches: KeyedSemaphore::new(cores.div_ceil(2)),
            imports: KeyedSemaphore::new(1),
            all_imports: Arc::new(Semaphore::new(IMPORTS_AT_ONCE)),
        }
    }

    pub async fn join(&self, project: &Project, command: &Command) -> Result<Ticket, Fault> {
        let mut ticket = Ticket::default();
        match command {
            Command::Write(_) => {
                if is_costly(command) {
                    let permit = self.imports.acquire(project.org).await;
                    ticket._import = self.for_import().await;
                    ticket.costly = Some((permit, Instant::now()));
                }
                ticket._write = Some(self.for_write(project).await);
            }
            Command::Read(_) if is_costly(command) => return self.for_search(project).await,
            Command::Read(_) => {}
        }
        Ok(ticket)
    }

    pub async fn for_write(&self, project: &Project) -> Permit {
        self.writes.acquire(project.id).await
    }

    /// Also for a view that passes over all of its items.
    pub async fn for_search(&self, project: &Project) -> Result<Ticket, Fault> {
        let permit = timeout(LONGEST_SEARCH_QUEUE, self.searches.acquire(project.org)).await;
        let costly = Some((permit.map_err(|_| Fault::Crowded)?, Instant::now()));
        Ok(Ticket { _write: None, _import: None, costly })
    }

    pub async fn for_import(&self) -> Option<OwnedSemaphorePermit> {
        self.all_imports.clone().acquire_owned().await.ok()
    }
}

/// An import, a large change or a search.
pub(crate) fn is_costly(command: &Command) -> bool {
    match command {
        Command::Write(change) => match &**change {
            Change::Bulk(bulk) => bulk.count() > LARGE_BULK,
            change => matches!(change, Change::Import(_)),
        },
        Command::Read(Query::Items { filter, .. }) => {
            filter.find.is_some() || !filter.fields.is_empty() || filter.since.is_some()
        }
        Command::Read(_) => false,
    }
}

impl Drop for Ticket {
    fn drop(&mut self) {
        if let Some((permit, since)) = self.costly.take().filter(|(permit, _)| permit.is_awaited())
        {
            let rest = (since.elapsed() * REST).min(LONGEST_REST);
            tokio::spawn(async move {
                sleep(rest).await;
                drop(permit);
            });
        }
    }
}

#[cfg(test)]
mod tests {
    use futures::FutureExt;
    use lists::{Filter, Page};

    use super::*;

    async fn join(queues: &Queues, org: i64, find: Option<&str>) -> Result<Ticket, Fault> {
        let (org_slug, slug, name) = Default::default();
        let project = Project { org: OrgId(org), id: ProjectId(org), org_slug, slug, name };
        let filter = Filter { find: find.map(String::from), ..Filter::default() };
        queues.join(&project, &Query::Items { filter, page: Page::default() }.into()).await
    }

    #[tokio::test]
    async fn an_org_whose_searches_queue_rests_after_each() {
        let queues = Queues::for_cores(1);
        let first = join(&queues, 1, Some("login")).await.unwrap();
        let (began, took) = (Instant::now(), Duration::from_millis(20));
        let end_first = async move {
            sleep(took).await;
            drop(first);
        };
        let (second, ()) = tokio::join!(join(&queues, 1, Some("login")), end_first);
        assert!(began.elapsed() >= took + took * REST);

        drop(second.unwrap());
        let third = join(&queues, 1, Some("login")).now_or_never();
        assert!(third.is_some(), "with nobody waiting, there is no rest");
    }

    #[tokio::test]
    async fn a_search_that_queues_too_long_is_told_to_come_back_and_holds_up_nothing_else() {
        let queues = Queues::for_cores(1);
        let _running = join(&queues, 1, Some("login")).await.unwrap();
        assert!(join(&queues, 1, None).now_or_never().is_some());
        assert!(join(&queues, 2, Some("login")).now_or_never().is_some());
        let queued = join(&queues, 1, Some("login")).await;
        assert!(queued.is_err_and(|fault| fault.is_unavailable()));
    }
}
