//! The pool of connections.
//!
//! It is not sqlx's, which pings a connection each time it comes back and lends the one that has
//! rested longest. The last one used has its statements prepared and warm.

use std::{
    mem,
    ops::{Deref, DerefMut},
    sync::{Mutex, MutexGuard, PoisonError},
    time::{Duration, Instant},
};

use deadpool::managed::{self, Metrics, Object, PoolError, QueueMode, RecycleError, RecycleResult};
use sqlx::{AssertSqlSafe, ConnectOptions, Executor, Row, postgres::PgConnectOptions};
use tokio::{
    runtime::Handle,
    time::{sleep, timeout},
};
use tokio_util::sync::CancellationToken;

use crate::{Fault, connection::Conn, migrate::CONFINED_ROLE};

pub(crate) const LONGEST_WAIT: Duration = Duration::from_secs(3);
const RETRY_EVERY: Duration = Duration::from_millis(100);
/// A connection that has rested this long may have outlived its server, so it is tried first.
const TRUSTED_REST: Duration = Duration::from_secs(1);
/// So that connections follow an address that has come to name another server.
const LIFETIME: Duration = Duration::from_secs(30 * 60);

/// None of these bears on what a connection may see. The timeout ends a frozen node's transactions
/// where no other node's watchdog does. A plan that was made while a table was small must still be
/// right when it is large, so only a transaction that asks for them gets scans.
const SETTINGS: &str = "SET plan_cache_mode = force_generic_plan; SET jit = off; SET bytea_output = hex; \
    SET enable_seqscan = off; SET enable_bitmapscan = off; \
    SET idle_in_transaction_session_timeout = '60s'; \
    SELECT current_setting('transaction_read_only')::boolean";

#[derive(Clone)]
pub(crate) struct Pool(managed::Pool<Connector>);

struct Connector {
    options: PgConnectOptions,
    /// The URL's role ignores row-level security, and a lone statement can't take on another.
    confines: bool,
    /// Fired for all connections made so far, when their server is given up.
    server: Mutex<CancellationToken>,
}

impl Connector {
    fn server(&self) -> MutexGuard<'_, CancellationToken> {
        self.server.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// `None` from a standby, as when a name still leads to the server that was demoted.
    async fn connect(&self) -> Result<Option<Conn>, Fault> {
        let given_up = self.server().child_token();
        let mut conn = Conn::new(self.options.connect().await?, given_up);
        if self.confines {
            conn.execute(AssertSqlSafe(format!("SET ROLE {CONFINED_ROLE}"))).await?;
        }
        let read_only: bool = conn.fetch_one(SETTINGS).await?.try_get(0)?;
        if read_only { Ok(conn.close().await.map(|()| None)?) } else { Ok(Some(conn)) }
    }
}

struct Pooled {
    conn: Conn,
    /// When it last answered all that it was asked, outside a transaction. None while it is lent.
    rested_since: Option<Instant>,
}

/// A connection that is out of the pool. Dropping it is always safe: whatever it was doing is
/// seen to its end and rolled back before it is lent again.
pub(crate) struct Loan {
    pooled: Option<Object<Connector>>,
    in_transaction: bool,
}

impl Pool {
    pub fn new(options: PgConnectOptions, size: usize, confines: bool) -> Result<Self, Fault> {
        let pool =
            managed::Pool::builder(Connector { options, confines, server: Mutex::default() })
                .max_size(size);
        pool.queue_mode(QueueMode::Lifo).build().map(Self).map_err(Fault::internal)
    }

    pub fn options(&self) -> &PgConnectOptions {
        &self.0.manager().options
    }

    /// Fails the statements under way, and lends none of today's connections again.
    pub fn give_up_server(&self) {
        mem::take(&mut *self.0.manager().server()).cancel();
    }

    pub async fn lend(&self) -> Result<Loan, Fault> {
        let mut pooled = match timeout(LONGEST_WAIT, self.0.get()).await {
            Ok(Ok(pooled)) => pooled,
            Ok(Err(PoolError::Backend(fault))) => return Err(fault),
            Ok(Err(_)) => return Err(sqlx::Error::PoolClosed.into()),
            Err(_) => return Err(sqlx::Error::PoolTimedOut.into()),
        };
        pooled.rested_since = None;
        Ok(Loan { pooled: Some(pooled), in_transaction: false })
    }

    pub fn has_idle(&self) -> bool {
        self.0.status().available > 0
    }

    /// How many places are used, and how many are free, whether their connections are open or not.
    pub fn places(&self) -> (usize, usize) {
        let status = self.0.status();
        let used = status.size - status.available;
        (used, status.max_size.saturating_sub(used))
    }

    /// Closes the idle connections, and waits for those in use to come back.
    pub async fn close(&self) {
        let idle = self.0.retain(|_, _| false).removed;
        self.0.close();
        for pooled in idle {
            let _ = pooled.conn.close().await;
        }
        while self.0.status().size > 0 {
            sleep(RETRY_EVERY / 10).await;
        }
    }
}

impl managed::Manager for Connector {
    type Type = Pooled;
    type Error = Fault;

    /// Keeps trying while Postgres restarts, fails over or is full.
    async fn create(&self) -> Result<Pooled, Fault> {
        loop {
            match Box::pin(self.connect()).await {
                Ok(Some(conn)) => return Ok(Pooled { conn, rested_since: None }),
                Err(fault) if !fault.is_unavailable() => return Err(fault),
                Ok(None) | Err(_) => sleep(RETRY_EVERY).await,
            }
        }
    }

    async fn recycle(&self, pooled: &mut Pooled, metrics: &Metrics) -> RecycleResult<Fault> {
        match pooled.rested_since.filter(|_| metrics.age() < LIFETIME && !pooled.conn.is_given_up())
        {
            Some(since) if since.elapsed() < TRUSTED_REST => Ok(()),
            Some(_) => Ok(pooled.conn.ping().await.map_err(Fault::from)?),
            None => Err(RecycleError::message("it is old, or its state is unknown")),
        }
    }
}

impl Loan {
    /// `statements` start with `BEGIN`.
    pub async fn begin(&mut self, statements: AssertSqlSafe<String>) -> Result<(), Fault> {
        self.in_transaction = true;
        self.execute(statements).await?;
        Ok(())
    }

    pub async fn commit(mut self) -> Result<(), Fault> {
        self.execute("COMMIT").await?;
        self.give_back();
        Ok(())
    }

    /// Spares the round trip that dropping it costs. Only for when its last statement was answered.
    pub fn give_back(mut self) {
        if let Some(mut pooled) = self.pooled.take() {
            pooled.rested_since = Some(Instant::now());
        }
    }
}

impl Drop for Loan {
    fn drop(&mut self) {
        let (Some(mut pooled), Ok(runtime)) = (self.pooled.take(), Handle::try_current()) else {
            return;
        };
        let in_transaction = self.in_transaction;
        runtime.spawn(async move {
            let tidied = match in_transaction {
                true => pooled.conn.execute("ROLLBACK").await.map(drop),
                false => pooled.conn.ping().await,
            };
            match tidied {
                Ok(()) => pooled.rested_since = Some(Instant::now()),
                Err(_) => drop(Object::take(pooled)),
            }
        });
    }
}

impl Deref for Loan {
    type Target = Conn;

    fn deref(&self) -> &Conn {
        &self.pooled.as_ref().expect("a loan has its connection until it ends").conn
    }
}

impl DerefMut for Loan {
    fn deref_mut(&mut self) -> &mut Conn {
        &mut self.pooled.as_mut().expect("a loan has its connection until it ends").conn
    }
}
