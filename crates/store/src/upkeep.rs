//! What looks across orgs for the nodes' background work. It reads only ids and counters.

use std::time::Duration;

use lists::{OrgId, ProjectId, Seq, SessionId};

use crate::{
    Db, Fault,
    sessions::{id_columns, project_ids},
};

/// Each deletes up to `$1` rows that nothing can use any more.
const SWEEPS: [&str; 7] = [
    "DELETE FROM wakes WHERE ctid = ANY (ARRAY(
         SELECT ctid FROM wakes WHERE found_at < (SELECT clock() - interval '30 days')
         LIMIT $1 FOR UPDATE SKIP LOCKED))",
    "DELETE FROM subscriptions WHERE ctid = ANY (ARRAY(
         SELECT ctid FROM subscriptions WHERE expires_at < (SELECT clock())
         LIMIT $1 FOR UPDATE SKIP LOCKED))",
    "DELETE FROM undo_steps WHERE ctid = ANY (ARRAY(
         SELECT ctid FROM undo_steps WHERE at < (SELECT clock() - interval '7 days')
         LIMIT $1 FOR UPDATE SKIP LOCKED))",
    "DELETE FROM reports WHERE ctid = ANY (ARRAY(
         SELECT ctid FROM reports WHERE at < (SELECT clock() - interval '365 days')
         LIMIT $1 FOR UPDATE SKIP LOCKED))",
    "DELETE FROM replies WHERE ctid = ANY (ARRAY(
         SELECT ctid FROM replies WHERE at < (SELECT clock() - interval '24 hours')
         LIMIT $1 FOR UPDATE SKIP LOCKED))",
    "DELETE FROM sessions WHERE ctid = ANY (ARRAY(
         SELECT ctid FROM sessions
         WHERE heard_on < (SELECT clock()::date - 30) AND lease_until < (SELECT clock())
         LIMIT $1 FOR UPDATE SKIP LOCKED))",
    "DELETE FROM transports WHERE ctid = ANY (ARRAY(
         SELECT ctid FROM transports WHERE used_on < (SELECT clock()::date - 30)
         LIMIT $1 FOR UPDATE SKIP LOCKED))",
];
const BATCH: i32 = 5_000;

impl Db {
    /// For each project, the numbers of its latest event and of its org's latest audit entry.
    pub async fn log_ends(
        &self,
        projects: &[(OrgId, ProjectId)],
    ) -> Result<Vec<(OrgId, ProjectId, Seq, Seq)>, Fault> {
        let (orgs, projects) = id_columns(projects);
        let mut tx = self.sweep().await?;
        let rows: Vec<(i64, i64, Seq, Seq)> = sqlx::query_as(
            "SELECT org_id, project_id, last_event, (SELECT audit_seq FROM orgs WHERE id = org_id)
             FROM unnest($1::bigint[], $2::bigint[]) watched (org_id, project_id)
             JOIN heads USING (org_id, project_id)",
        )
        .bind(orgs)
        .bind(projects)
        .fetch_all(tx.conn())
        .await?;
        tx.commit().await?;
        let typed = |(org, id, event, audited)| (OrgId(org), ProjectId(id), event, audited);
        Ok(rows.into_iter().map(typed).collect())
    }

    /// Projects in which a claim may have lapsed.
    pub async fn projects_with_lapses(&self) -> Result<Vec<(OrgId, ProjectId)>, Fault> {
        let mut tx = self.sweep().await?;
        let due = sqlx::query_as(
            "SELECT org_id, project_id FROM heads WHERE next_lapse <= (SELECT clock())
             ORDER BY next_lapse LIMIT 500",
        );
        let due = due.fetch_all(tx.conn()).await?;
        tx.commit().await?;
        Ok(project_ids(due))
    }

    /// Projects whose log has grown since their runs were reviewed, or in which a runner is overdue.
    pub async fn projects_with_runs_to_review(&self) -> Result<Vec<(OrgId, ProjectId)>, Fault> {
        let mut tx = self.sweep().await?;
        let due = sqlx::query_as(
            "SELECT org_id, project_id FROM run_heads JOIN heads USING (org_id, project_id)
             WHERE reviewed < last_event
             UNION SELECT org_id, project_id FROM runs WHERE state = 'working' AND alive_until <= (SELECT clock())",
        );
        let due = due.fetch_all(tx.conn()).await?;
        tx.commit().await?;
        Ok(project_ids(due))
    }

    /// Projects in which a session has ended, for which a message waited.
    pub async fn projects_with_ended_readers(&self) -> Result<Vec<(OrgId, ProjectId)>, Fault> {
        let mut tx = self.sweep().await?;
        let due = sqlx::query_as(
            "SELECT DISTINCT org_id, project_id FROM receipts r WHERE has_reader_ended(r) LIMIT 500",
        );
        let due = due.fetch_all(tx.conn()).await?;
        tx.commit().await?;
        Ok(project_ids(due))
    }

    /// The sessions for which a wake was found in the last while, each with its latest event.
    pub async fn recent_wakes(
        &self,
        within: Duration,
    ) -> Result<Vec<(ProjectId, SessionId, Seq)>, Fault> {
        let mut tx = self.sweep().await?;
        let recent = sqlx::query_as(
            "SELECT project_id, session_id, max(seq) FROM wakes
             WHERE found_at > (SELECT clock() - $1::interval) GROUP BY 1, 2",
        );
        let recent = recent.bind(within).fetch_all(tx.conn()).await?;
        tx.commit().await?;
        Ok(recent
            .into_iter()
            .map(|(id, session, seq)| (ProjectId(id), SessionId(session), seq))
            .collect())
    }

    /// Deletes stored replies after a day, steps to undo after a week, wakes, sessions and transport ids
    /// after 30 idle days, and reports after a year.
    pub async fn sweep_sessions(&self) -> Result<(), Fault> {
        for sweep in SWEEPS {
            loop {
                let mut tx = self.sweep().await?;
                let deleted = sqlx::query(sweep).bind(BATCH).execute(tx.conn()).await?;
                tx.commit().await?;
                if deleted.rows_affected() < BATCH as u64 {
                    break;
                }
            }
        }
        Ok(())
    }
}
