//! Attempts counted in Postgres, so that a limit holds across nodes and without Redis.

use std::time::Duration;

use crate::{Db, Fault};

impl Db {
    /// Counts an attempt. Past `most` in its window, gives the time until the window ends.
    pub async fn count_attempt(
        &self,
        key: &[u8],
        most: i32,
        window: Duration,
    ) -> Result<Option<Duration>, Fault> {
        let (attempts, seconds_left): (i32, f64) = sqlx::query_as(
            "INSERT INTO throttles AS t (key, attempts, expires_at) VALUES ($1, 1, clock() + $2)
             ON CONFLICT (key) DO UPDATE SET
                 attempts = CASE WHEN t.expires_at > clock() THEN t.attempts + 1 ELSE 1 END,
                 expires_at = CASE WHEN t.expires_at > clock()
                                   THEN t.expires_at ELSE excluded.expires_at END
             RETURNING attempts, extract(epoch FROM expires_at - clock())::float8",
        )
        .bind(key)
        .bind(window)
        .fetch_one(&mut *self.conn().await?)
        .await?;
        Ok((attempts > most).then(|| Duration::from_secs_f64(seconds_left.max(1.0))))
    }

    /// Takes back an attempt that turned out well.
    pub async fn forgive_attempt(&self, key: &[u8]) -> Result<(), Fault> {
        sqlx::query("UPDATE throttles SET attempts = attempts - 1 WHERE key = $1 AND attempts > 0")
            .bind(key)
            .execute(&mut *self.conn().await?)
            .await?;
        Ok(())
    }
}
