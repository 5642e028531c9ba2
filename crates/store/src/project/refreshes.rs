//! The backlog of each repository, and the one job that works it off.

use std::time::Duration;

use lists::Time;

use super::ProjectTx;
use crate::{Fault, forges::queue_refreshes};

#[derive(sqlx::FromRow)]
pub struct QueuedRefresh {
    pub subject: String,
    pub is_slow: bool,
    pub attempts: i32,
    version: i64,
}

impl ProjectTx {
    /// Does nothing for a repository that is gone.
    pub async fn queue_refreshes(
        &mut self,
        repository: i64,
        subjects: &[String],
        is_slow: bool,
    ) -> Result<(), Fault> {
        let all = Vec::from_iter(subjects.iter().map(|subject| (repository, subject.as_str())));
        queue_refreshes(self.org, self.conn().transaction()?, &all, is_slow).await
    }

    pub async fn next_refresh(
        &mut self,
        repository: i64,
        with_slow: bool,
    ) -> Result<Option<QueuedRefresh>, Fault> {
        let next = self.query(
            "SELECT subject, is_slow, attempts, version FROM refreshes
             WHERE org_id = $1 AND repository_id = $3 AND is_slow <= $4 AND due_at <= (SELECT clock())
             ORDER BY is_slow, due_at LIMIT 1",
        );
        Ok(next.bind(repository).bind(with_slow).fetch_optional(self.conn()).await?)
    }

    /// One that was asked for again meanwhile goes to the back.
    pub async fn finish_refresh(
        &mut self,
        repository: i64,
        done: &QueuedRefresh,
    ) -> Result<(), Fault> {
        for sql in [
            "DELETE FROM refreshes WHERE org_id = $1 AND repository_id = $3 AND subject = $4 AND version = $5",
            "UPDATE refreshes SET due_at = clock(), attempts = 0, failure = NULL, failing_since = NULL
             WHERE org_id = $1 AND repository_id = $3 AND subject = $4 AND version > $5",
        ] {
            let finish = self.statement(sql).bind(repository).bind(&done.subject).bind(done.version);
            if finish.execute(self.conn()).await?.rows_affected() > 0 {
                break;
            }
        }
        Ok(())
    }

    pub async fn postpone_refresh(
        &mut self,
        repository: i64,
        failed: &QueuedRefresh,
        failure: &str,
        by: Duration,
    ) -> Result<(), Fault> {
        let postpone = self.statement(
            "UPDATE refreshes SET due_at = clock() + make_interval(secs => $6), attempts = attempts + 1, failure = $5,
                                  failing_since = coalesce(failing_since, clock())
             WHERE org_id = $1 AND repository_id = $3 AND subject = $4",
        );
        let postpone =
            postpone.bind(repository).bind(&failed.subject).bind(failure).bind(by.as_secs_f64());
        postpone.execute(self.conn()).await?;
        Ok(())
    }

    /// Ends the repository's job, and says whether it did. Without a `pause`, it goes on if more has come.
    pub async fn end_refreshing(
        &mut self,
        repository: i64,
        with_slow: bool,
        pause: Option<Duration>,
    ) -> Result<bool, Fault> {
        // Whoever adds to the backlog holds this lock, so nothing is added that no job will see.
        let lock = "SELECT FROM repositories WHERE org_id = $1 AND project_id = $2 AND id = $3 FOR NO KEY UPDATE";
        self.statement(lock).bind(repository).execute(self.conn()).await?;
        if pause.is_none() && self.next_refresh(repository, with_slow).await?.is_some() {
            return Ok(false);
        }
        let end = self.statement(
            "UPDATE repositories r SET job = NULL, due_at = greatest(clock() + make_interval(secs => $4), least(
                 reconcile_at,
                 (SELECT min(due_at) FROM refreshes WHERE org_id = $1 AND repository_id = $3 AND NOT is_slow),
                 (SELECT min(due_at) FROM refreshes WHERE org_id = $1 AND repository_id = $3 AND is_slow)))
             WHERE org_id = $1 AND project_id = $2 AND id = $3",
        );
        end.bind(repository)
            .bind(pause.unwrap_or_default().as_secs_f64())
            .execute(self.conn())
            .await?;
        Ok(true)
    }

    /// Says whether a reconciliation was due, and if so sets the time of the next.
    pub async fn begin_reconciling(
        &mut self,
        repository: i64,
        every: Duration,
    ) -> Result<bool, Fault> {
        let begin = self.statement(
            "UPDATE repositories SET reconcile_at = clock() + make_interval(secs => $4)
             WHERE org_id = $1 AND project_id = $2 AND id = $3 AND reconcile_at <= clock()",
        );
        Ok(begin
            .bind(repository)
            .bind(every.as_secs_f64())
            .execute(self.conn())
            .await?
            .rows_affected()
            > 0)
    }

    pub async fn note_pulls_listed(&mut self, repository: i64, at: Time) -> Result<(), Fault> {
        let note = "UPDATE repositories SET pulls_listed_at = $4 WHERE org_id = $1 AND project_id = $2 AND id = $3";
        self.statement(note).bind(repository).bind(at).execute(self.conn()).await?;
        Ok(())
    }

    /// Unless the label is another by now.
    pub async fn note_issues_listed(
        &mut self,
        repository: i64,
        label: &str,
        at: Time,
    ) -> Result<(), Fault> {
        let note = self.statement(
            "UPDATE repositories SET issues_listed_at = $5
             WHERE org_id = $1 AND project_id = $2 AND id = $3 AND issue_label = $4",
        );
        note.bind(repository).bind(label).bind(at).execute(self.conn()).await?;
        Ok(())
    }

    pub async fn rename_repository(
        &mut self,
        repository: i64,
        name: &str,
        url: &str,
    ) -> Result<(), Fault> {
        let rename = self.statement(
            "UPDATE repositories SET name = $4, url = $5 WHERE org_id = $1 AND project_id = $2 AND id = $3",
        );
        rename.bind(repository).bind(name).bind(url).execute(self.conn()).await?;
        Ok(())
    }

    /// For so long the forge is asked nothing, or with `is_hard` off only what deliveries call for.
    pub async fn keep_to_limit(
        &mut self,
        forge: i64,
        wait: Duration,
        is_hard: bool,
    ) -> Result<(), Fault> {
        let keep = self.statement(
            "UPDATE forges SET sparing_until = greatest(sparing_until, clock() + make_interval(secs => $4)),
                 paused_until = CASE WHEN $5 THEN clock() + make_interval(secs => $4) ELSE paused_until END
             WHERE org_id = $1 AND id = $3",
        );
        keep.bind(forge).bind(wait.as_secs_f64()).bind(is_hard).execute(self.conn()).await?;
        Ok(())
    }
}
