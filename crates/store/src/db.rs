//! The database as a whole: its connections, its health and its clock.

use std::{
    sync::{Arc, atomic::AtomicBool},
    time::Duration,
};

use lists::{OrgId, Time};
use sqlx::{AssertSqlSafe, Connection};
use tokio::time::timeout;

use crate::{
    Fault,
    connection::{self, connect_once},
    keyed_semaphore::{KeyedSemaphore, Permit},
    pool::{LONGEST_WAIT, Loan, Pool},
    project::Cache,
};

#[derive(Clone)]
pub struct Db {
    pub(crate) pool: Pool,
    /// An org gets at most half of the pool, so that it cannot hold up all the others.
    shares: Arc<KeyedSemaphore<OrgId>>,
    /// The URL's role ignores row-level security, so transactions take on one that does not.
    pub(crate) bypasses_security: bool,
    pub(crate) disk_full: Arc<AtomicBool>,
    pub(crate) cache: Arc<Cache>,
}

impl Db {
    pub async fn connect(url: &str, pool_size: u32) -> Result<Self, Fault> {
        let options = connection::options(&connection::read_url(url)?)?;
        // The watchdog tells nodes apart by this ending. Postgres keeps 63 bytes of a name.
        let name = options.get_application_name().unwrap_or("crewlist");
        let name = format!("{name:.48} node-{:08x}", rand::random::<u32>());
        let options = options.application_name(&name).statement_cache_capacity(400);

        let mut conn = connect_once(&options).await?;
        let bypasses_security = sqlx::query_scalar(
            "SELECT rolsuper OR rolbypassrls FROM pg_roles WHERE rolname = current_user",
        )
        .fetch_one(&mut conn)
        .await?;
        conn.close().await?;

        let pool = Pool::new(options, pool_size as usize, bypasses_security)?;
        let shares = Arc::new(KeyedSemaphore::new((pool_size as usize / 2).max(2)));
        let cache = Arc::new(Cache::new(0));
        Ok(Self { pool, shares, bypasses_security, disk_full: Arc::default(), cache })
    }

    /// Lets it remember about so much of projects. It starts with room for nothing.
    pub fn with_cache(self, bytes: usize) -> Self {
        Self { cache: Arc::new(Cache::new(bytes)), ..self }
    }

    /// A connection for statements outside any transaction, which see no tenant's rows.
    pub(crate) async fn conn(&self) -> Result<Loan, Fault> {
        self.pool.lend().await
    }

    pub(crate) async fn share_of(&self, org: OrgId) -> Result<Permit, Fault> {
        let share = timeout(LONGEST_WAIT, self.shares.acquire(org)).await;
        share.map_err(|_| Fault::Crowded)
    }

    pub async fn ping(&self) -> Result<(), Fault> {
        let mut conn = self.conn().await?;
        conn.ping().await?;
        conn.give_back();
        Ok(())
    }

    /// Takes as long as a new call would wait for a connection, however long that is.
    pub async fn stand_in_queue(&self) {
        while !self.pool.has_idle()
            && matches!(self.conn().await, Err(Fault::Database(sqlx::Error::PoolTimedOut)))
        {
        }
    }

    /// The pool's places, by their state: `used`, or `free` (open or not).
    pub fn pool_places(&self) -> [(&'static str, u32); 2] {
        let (used, free) = self.pool.places();
        [("used", used as u32), ("free", free as u32)]
    }

    /// Waits for the connections in use to come back, and closes them all.
    pub async fn close(&self) {
        self.pool.close().await;
    }

    /// The time by which every expiry is judged.
    pub async fn now(&self) -> Result<Time, Fault> {
        Ok(sqlx::query_scalar("SELECT clock()").fetch_one(&mut *self.conn().await?).await?)
    }

    /// Moves the database's clock forward for every node. For tests.
    pub async fn advance_clock(&self, by: Duration) -> Result<(), Fault> {
        let before: f64 = sqlx::query_scalar("SELECT extract(epoch FROM clock_offset())::float8")
            .fetch_one(&mut *self.conn().await?)
            .await?;
        let replace = format!(
            "CREATE OR REPLACE FUNCTION clock_offset() RETURNS interval LANGUAGE sql STABLE
             AS $$ SELECT interval '{} seconds' $$",
            before + by.as_secs_f64()
        );
        // The pool's connections may be confined.
        let mut owner = connect_once(self.pool.options()).await?;
        sqlx::query(AssertSqlSafe(replace)).execute(&mut owner).await?;
        Ok(owner.close().await?)
    }
}
