//! A node's own connection to Postgres, on which it asks every second how things stand.
//!
//! The question is also the node's pulse: other nodes see it, and so tell a frozen node from a busy one.

use std::{sync::atomic::Ordering::Relaxed, time::Duration};

use sqlx::{ConnectOptions, Executor, PgConnection};
use tokio::time::{sleep, timeout};

use crate::{Db, Fault};

const PULSE: Duration = Duration::from_secs(1);
/// After this long without an answer, the server is given up.
const SILENCE: Duration = Duration::from_secs(6);
const PULSES_BETWEEN_DISK_TRIALS: u32 = 5;

/// A node is frozen if it holds up a transaction, Postgres waits for it, and none of its connections
/// has said anything for six seconds. All its transactions go, or the next in line would take the lock.
const END_FROZEN_NODES: &str = "
    WITH ours AS (
        SELECT pid, application_name AS node, query_start, xact_start, wait_event_type, wait_event
        FROM pg_stat_activity
        WHERE datname = current_database() AND usename = session_user
          AND application_name ~ ' node-[0-9a-f]{8}$'
    ), quiet AS MATERIALIZED (
        SELECT node FROM ours GROUP BY node HAVING max(query_start) < now() - interval '6 seconds'
    ), frozen AS MATERIALIZED (
        SELECT node FROM ours JOIN quiet USING (node)
        WHERE wait_event IN ('ClientRead', 'ClientWrite') AND EXISTS (
            SELECT FROM ours waiter
            WHERE waiter.wait_event_type = 'Lock' AND ours.pid = ANY (pg_blocking_pids(waiter.pid)))
    )
    SELECT current_setting('transaction_read_only')::boolean, count(pg_terminate_backend(pid))
    FROM ours WHERE xact_start IS NOT NULL AND node IN (SELECT node FROM frozen)";

/// Spills about 300 KB to a temporary file beside the data, which takes no WAL and leaves nothing.
const TRY_THE_DISK: &str =
    "SET work_mem = '64kB'; SELECT count(*) FROM generate_series(1, 20000); RESET work_mem";

impl Db {
    /// Never returns.
    pub async fn keep_watch(&self) {
        let mut was_well = true;
        loop {
            let trouble = self.watch_until_trouble(&mut was_well).await;
            if std::mem::take(&mut was_well) {
                tracing::warn!("{trouble}");
            }
            sleep(PULSE).await;
        }
    }

    /// Whether Postgres had no room for a file when it was last tried.
    pub fn is_disk_full(&self) -> bool {
        self.disk_full.load(Relaxed)
    }

    async fn watch_until_trouble(&self, was_well: &mut bool) -> String {
        let (mut conn, mut pulses) = (None, 0);
        let why = loop {
            let tries_disk = pulses % PULSES_BETWEEN_DISK_TRIALS == 0;
            match timeout(SILENCE, self.pulse(&mut conn, tries_disk)).await {
                Ok(Ok(true)) => {}
                Ok(Ok(false)) => break "Postgres takes no writes",
                Err(_) => break "Postgres is silent",
                Ok(Err(fault)) => return format!("Postgres is away: {fault}"),
            }
            if !std::mem::replace(was_well, true) {
                tracing::info!("Postgres is back");
            }
            pulses = pulses.wrapping_add(1);
            sleep(PULSE).await;
        };
        self.pool.give_up_server();
        format!("{why}, so its connections are given up")
    }

    /// Whether the server takes writes.
    async fn pulse(
        &self,
        conn: &mut Option<PgConnection>,
        tries_disk: bool,
    ) -> Result<bool, Fault> {
        let conn = match conn {
            Some(conn) => conn,
            None => conn.insert(self.pool.options().connect().await?),
        };
        let (read_only, ended): (bool, i64) =
            sqlx::query_as(END_FROZEN_NODES).fetch_one(&mut *conn).await?;
        if ended > 0 {
            tracing::warn!(
                transactions = ended,
                "another node is frozen, and its locks were freed"
            );
        }
        if tries_disk {
            let refusal = match conn.execute(TRY_THE_DISK).await.map_err(Fault::from) {
                Err(fault) if fault.is_out_of_room() => Some(fault),
                tried => tried.map(|_| None)?,
            };
            if !self.disk_full.swap(refusal.is_some(), Relaxed)
                && let Some(fault) = refusal
            {
                tracing::error!(%fault, "Postgres's disk is full");
            }
        }
        Ok(!read_only)
    }
}
