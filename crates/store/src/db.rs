//! The pool of connections.

use std::{sync::Arc, time::Duration};

use lists::{OrgId, Time};
use sqlx::{
    AssertSqlSafe, ConnectOptions, Connection, PgConnection, PgPool,
    postgres::{PgConnectOptions, PgPoolOptions},
};
use tokio::time::timeout;

use crate::{
    Fault,
    lanes::{Lanes, Place},
};

const ACQUIRE_TIMEOUT: Duration = Duration::from_secs(3);
const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);

/// A connection that has rested this long may have outlived its server, so it is tried first.
/// A busy node never pays for that.
const TRUSTED_IDLE: Duration = Duration::from_secs(1);

/// Outside the pool, which would retry and then report a timeout in place of the cause.
pub(crate) async fn connect_once(options: &PgConnectOptions) -> Result<PgConnection, Fault> {
    let connected = timeout(CONNECT_TIMEOUT, options.connect()).await;
    Ok(connected.map_err(|elapsed| sqlx::Error::Io(elapsed.into()))??)
}

#[derive(Clone)]
pub struct Db {
    pub(crate) pool: PgPool,
    /// An org gets at most half of the pool, so that it cannot hold up all the others.
    shares: Arc<Lanes<OrgId>>,
    /// The URL's role ignores row-level security, so transactions take on one that does not.
    pub(crate) bypasses_security: bool,
}

impl Db {
    pub async fn connect(url: &str, pool_size: u32) -> Result<Self, Fault> {
        let options = url.parse::<PgConnectOptions>()?.statement_cache_capacity(400);

        let mut conn = connect_once(&options).await?;
        let bypasses_security = sqlx::query_scalar(
            "SELECT rolsuper OR rolbypassrls FROM pg_roles WHERE rolname = current_user",
        )
        .fetch_one(&mut conn)
        .await?;
        conn.close().await?;

        let pool = PgPoolOptions::new()
            .max_connections(pool_size)
            .acquire_timeout(ACQUIRE_TIMEOUT)
            .test_before_acquire(false)
            .before_acquire(|conn, meta| {
                Box::pin(
                    async move { Ok(meta.idle_for < TRUSTED_IDLE || conn.ping().await.is_ok()) },
                )
            })
            .connect_lazy_with(options);
        let shares = Arc::new(Lanes::new((pool_size as usize / 2).max(2)));
        Ok(Self { pool, shares, bypasses_security })
    }

    pub(crate) async fn share_of(&self, org: OrgId) -> Result<Place, Fault> {
        let share = timeout(ACQUIRE_TIMEOUT, self.shares.enter(org)).await;
        share.map_err(|_| Fault::Crowded)
    }

    pub async fn ping(&self) -> Result<(), Fault> {
        Ok(self.pool.acquire().await?.ping().await?)
    }

    /// Takes as long as a new call would wait for a connection, however long that is.
    pub async fn stand_in_queue(&self) {
        while self.pool.num_idle() == 0
            && matches!(self.pool.acquire().await, Err(sqlx::Error::PoolTimedOut))
        {}
    }

    /// Whether Postgres neither answers nor refuses. A full pool alone does not count: a new
    /// connection must meet silence too.
    pub async fn is_silent(&self) -> bool {
        let options = self.pool.connect_options();
        let knock = async { options.connect().await?.close().await };
        timeout(ACQUIRE_TIMEOUT / 2, self.ping()).await.is_err()
            && timeout(ACQUIRE_TIMEOUT * 2, knock).await.is_err()
    }

    /// The pool's places, by their state: `used`, or `free` (open or not).
    pub fn pool_places(&self) -> [(&'static str, u32); 2] {
        let used = self.pool.size().saturating_sub(self.pool.num_idle() as u32);
        [("used", used), ("free", self.pool.options().get_max_connections().saturating_sub(used))]
    }

    /// Waits for the connections in use to come back, and closes them all.
    pub async fn close(&self) {
        self.pool.close().await;
    }

    /// The time by which every expiry is judged.
    pub async fn now(&self) -> Result<Time, Fault> {
        Ok(sqlx::query_scalar("SELECT clock()").fetch_one(&self.pool).await?)
    }

    /// Moves the database's clock forward for every node. For tests.
    pub async fn advance_clock(&self, by: Duration) -> Result<(), Fault> {
        let before: f64 = sqlx::query_scalar("SELECT extract(epoch FROM clock_offset())::float8")
            .fetch_one(&self.pool)
            .await?;
        let replace = format!(
            "CREATE OR REPLACE FUNCTION clock_offset() RETURNS interval LANGUAGE sql STABLE
             AS $$ SELECT interval '{} seconds' $$",
            before + by.as_secs_f64()
        );
        sqlx::query(AssertSqlSafe(replace)).persistent(false).execute(&self.pool).await?;
        Ok(())
    }
}
