//! Posted forms and their first answers, in Postgres so that a repeat may reach any node.

use std::time::Duration;

use crate::{Db, Fault};

/// What is known of a form that was posted before.
pub struct EarlierSubmission {
    pub sealed_answer: Option<Vec<u8>>,
    pub is_overdue: bool,
}

impl Db {
    /// Whether this is the first with its key. Only that one may be handled.
    pub async fn begin_submission(
        &self,
        key: &[u8],
        due_in: Duration,
        life: Duration,
    ) -> Result<bool, Fault> {
        let begin = sqlx::query(
            "INSERT INTO submissions AS s (key, due_at, expires_at)
             VALUES ($1, clock() + $2, clock() + $3)
             ON CONFLICT (key) DO UPDATE
                 SET sealed_answer = NULL, due_at = excluded.due_at, expires_at = excluded.expires_at
                 WHERE s.expires_at <= clock()",
        );
        let begin = begin.bind(key).bind(due_in).bind(life);
        Ok(begin.execute(&mut *self.conn().await?).await?.rows_affected() == 1)
    }

    pub async fn submission(&self, key: &[u8]) -> Result<Option<EarlierSubmission>, Fault> {
        let read = sqlx::query_as(
            "SELECT sealed_answer, due_at <= clock() FROM submissions WHERE key = $1",
        );
        let found = read.bind(key).fetch_optional(&mut *self.conn().await?).await?;
        Ok(found.map(|(sealed_answer, is_overdue)| EarlierSubmission { sealed_answer, is_overdue }))
    }

    /// Without an answer, records that nobody knows what became of it.
    pub async fn end_submission(&self, key: &[u8], sealed: Option<&[u8]>) -> Result<(), Fault> {
        sqlx::query("UPDATE submissions SET sealed_answer = $2, due_at = clock() WHERE key = $1")
            .bind(key)
            .bind(sealed)
            .execute(&mut *self.conn().await?)
            .await?;
        Ok(())
    }

    pub async fn forget_submission(&self, key: &[u8]) -> Result<(), Fault> {
        let forget = sqlx::query("DELETE FROM submissions WHERE key = $1").bind(key);
        forget.execute(&mut *self.conn().await?).await?;
        Ok(())
    }
}
