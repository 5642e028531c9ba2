//! The pool of connections.

use std::time::Duration;

use lists::Time;
use sqlx::{
    AssertSqlSafe, ConnectOptions, Connection, PgPool,
    postgres::{PgConnectOptions, PgPoolOptions},
};

use crate::Fault;

const ACQUIRE_TIMEOUT: Duration = Duration::from_secs(3);
const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);

/// A connection that has rested this long may have outlived its server, so it is tried first.
/// A busy node never pays for that.
const TRUSTED_IDLE: Duration = Duration::from_secs(1);

#[derive(Clone)]
pub struct Db {
    pub(crate) pool: PgPool,
    /// The URL's role ignores row-level security, so transactions take on one that does not.
    pub(crate) bypasses_security: bool,
}

impl Db {
    pub async fn connect(url: &str, pool_size: u32) -> Result<Self, Fault> {
        let options = url.parse::<PgConnectOptions>()?.statement_cache_capacity(400);

        // Outside the pool, which would retry and then report a timeout in place of the cause.
        let first = tokio::time::timeout(CONNECT_TIMEOUT, options.connect()).await;
        let mut conn = first.map_err(|elapsed| sqlx::Error::Io(elapsed.into()))??;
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
        Ok(Self { pool, bypasses_security })
    }

    pub async fn ping(&self) -> Result<(), Fault> {
        Ok(self.pool.acquire().await?.ping().await?)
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
