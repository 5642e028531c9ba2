//! The queries on one project. In all of them `$1` is the org and `$2` the project.

/// The project's item with the given id, as a lateral subquery called `i`. The offset keeps the
/// planner from turning it into a join over the whole project.
macro_rules! item_with_id {
    ($id:literal) => {
        concat!(
            "LATERAL (SELECT * FROM items WHERE org_id = $1 AND project_id = $2 AND id = ",
            $id,
            " OFFSET 0) i"
        )
    };
}

#[macro_use]
mod columns;

mod activity;
mod agenda;
mod arranged;
mod arrangement;
mod attention;
mod callers;
mod claims;
mod departures;
mod enter;
mod events;
mod export;
mod facts;
mod hearing;
mod items;
mod known;
mod listing;
mod messages;
mod news;
mod note_history;
mod notices;
mod optimistic;
mod parts;
mod policy;
mod pulls;
mod ranking;
mod receipts;
mod record;
mod refreshes;
mod reindex;
mod reports;
mod row;
mod runners;
mod runs;
mod save;
mod search;
mod sleepers;
mod stats;
mod subscriptions;
mod ticks;
mod undo;
mod visits;
mod wakes;

use lists::{Item, OrgId, ProjectId};
use sqlx::{
    Postgres, SqlSafeStr,
    postgres::PgArguments,
    query::{Query, QueryAs},
};

pub use activity::Day;
pub use agenda::{Dated, Ranked, TermRange};
pub use arranged::{Attribute, Sortable};
pub use enter::{Entry, Intent, RetryKey, StoredReply};
pub use export::Listed;
pub use hearing::Heard;
pub use known::KnownPull;
pub use listing::{Selection, Span};
pub use messages::Message;
pub use notices::{Letterhead, Notice};
pub(crate) use optimistic::Cache;
pub use optimistic::Guest;
use optimistic::{Link, Optimistic};
pub use ranking::{Asked, Node};
pub use record::{Record, Reply};
pub use refreshes::QueuedRefresh;
pub use reports::Overlap;
use row::ItemRow;
pub use search::AnyOf;
pub use sleepers::Unheeded;
pub use stats::{Attention, ProjectStats};
pub use subscriptions::Subscription;
pub use ticks::Tick;
pub use visits::{Bookmark, Fate, LastVisit};
pub use wakes::{Addressee, WakeFilter};

use crate::{Fault, Tenant, directory::NewAuditEntry};

/// A tenant's transaction narrowed to one project, or an optimistic call that stands in for one.
pub struct ProjectTx {
    org: OrgId,
    id: ProjectId,
    mode: Mode,
}

enum Mode {
    Transaction {
        tenant: Tenant,
        /// It has entered the project to write.
        holds_lock: bool,
    },
    Optimistic(Box<Optimistic>),
}

impl Tenant {
    pub fn project(self, id: ProjectId) -> ProjectTx {
        ProjectTx {
            org: self.org(),
            id,
            mode: Mode::Transaction { tenant: self, holds_lock: false },
        }
    }
}

impl ProjectTx {
    pub fn org(&self) -> OrgId {
        self.org
    }

    pub fn id(&self) -> ProjectId {
        self.id
    }

    /// Goes on in another project of the org, within the same transaction. Every project that it turns to
    /// has to be entered with the same intent.
    pub fn turn_to(&mut self, id: ProjectId) {
        self.id = id;
    }

    /// Writes to the org's audit log.
    pub async fn audit(&mut self, entry: &NewAuditEntry) -> Result<(), Fault> {
        entry.write(self.conn().transaction()?).await.map(drop)
    }

    pub async fn commit(self) -> Result<(), Fault> {
        match self.mode {
            Mode::Transaction { tenant, .. } => tenant.commit().await,
            Mode::Optimistic(_) => Err(Fault::internal("an optimistic call ends with confirm")),
        }
    }

    pub(crate) fn conn(&mut self) -> Link<'_> {
        Link(&mut self.mode)
    }

    /// A statement with the org and the project bound.
    pub(crate) fn statement<'q>(&self, sql: impl SqlSafeStr) -> Query<'q, Postgres, PgArguments> {
        sqlx::query(sql).bind(self.org().0).bind(self.id.0)
    }

    /// A query with the org and the project bound.
    pub(crate) fn query<'q, Row>(
        &self,
        sql: impl SqlSafeStr,
    ) -> QueryAs<'q, Postgres, Row, PgArguments>
    where
        Row: for<'r> sqlx::FromRow<'r, sqlx::postgres::PgRow>,
    {
        sqlx::query_as(sql).bind(self.org().0).bind(self.id.0)
    }

    async fn fetch_items(
        &mut self,
        query: QueryAs<'_, Postgres, ItemRow, PgArguments>,
    ) -> Result<Vec<Item>, Fault> {
        Ok(query.fetch_all(self.conn()).await?.into_iter().map(|row| row.0).collect())
    }
}

/// A count as a `LIMIT`.
fn rows(count: usize) -> i64 {
    i64::try_from(count).unwrap_or(i64::MAX)
}

/// A count that was stopped one past `most`.
fn capped(counted: i64, most: usize) -> lists::Count {
    lists::Count { number: most.min(counted as usize), at_least: counted as usize > most }
}

/// Reads a stored key or letter.
fn parsed<T: std::str::FromStr>(text: &str) -> Result<T, Fault> {
    text.parse().map_err(|_| Fault::corrupt(format!("{text:?} is not a key or a letter")))
}
