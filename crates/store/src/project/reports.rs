//! What sessions ran and edited.

use evidence::{Seen, wire::Report};
use lists::{SessionId, Span, Time};
use sqlx::types::Json;

use super::{ProjectTx, rows};
use crate::{Fault, Session};

/// Another live session's recent edit of a file.
pub struct Overlap {
    pub path: String,
    pub session: SessionId,
    pub at: Time,
}

fn oldest_first(rows: Vec<(String, Time, Json<Seen>)>) -> Vec<Report> {
    rows.into_iter().rev().map(|(id, at, seen)| Report { id, at, seen: seen.0 }).collect()
}

impl ProjectTx {
    /// A report that is here already keeps its time and its owner. Ids must not repeat in `reports`.
    pub async fn add_reports(
        &mut self,
        session: &Session,
        reports: &[Report],
    ) -> Result<(), Fault> {
        self.statement(
            "INSERT INTO reports (org_id, project_id, session_id, id, counts_for, at, seen, content)
             SELECT $1, $2, $3, id, CASE
                 WHEN $4::integer IS NULL OR EXISTS (
                     SELECT FROM items
                     WHERE org_id = $1 AND project_id = $2 AND holder IS NOT NULL AND holder = $3)
                 THEN $3 ELSE $4 END, at, seen, seen #>> '{checks,0,content,whole}'
             FROM jsonb_populate_recordset(NULL::reports, $5)
             ON CONFLICT (org_id, project_id, session_id, id) DO UPDATE 
             SET seen = excluded.seen, content = excluded.content",
        )
        .bind(session.id.0)
        .bind(session.watch.parent.map(|parent| parent.0))
        .bind(Json(reports))
        .execute(self.conn())
        .await?;
        Ok(())
    }

    /// False if no session's program has a report here.
    pub async fn may_have_reports(&mut self) -> Result<bool, Fault> {
        if let Some(known) = self.recalled_has_reports() {
            return Ok(known);
        }
        let first = self.query(
            "SELECT at FROM reports WHERE org_id = $1 AND project_id = $2 ORDER BY counts_for, at LIMIT 1",
        );
        let first: Option<(Time,)> = first.fetch_optional(self.conn()).await?;
        Ok(first.is_some())
    }

    /// The newest `limit` reports of a span, oldest first.
    pub async fn reports_in(&mut self, span: &Span, limit: usize) -> Result<Vec<Report>, Fault> {
        if self.recalled_has_reports() == Some(false) {
            return Ok(Vec::new());
        }
        let query = self.query(
            "SELECT r.id, r.at, r.seen
             FROM (SELECT unnest($3::integer[]) UNION
                   SELECT ('x' || (watch ->> 'parent'))::bit(32)::integer FROM sessions WHERE id = ANY ($3)
                  ) owner (id),
                  LATERAL (SELECT * FROM reports
                           WHERE org_id = $1 AND project_id = $2 AND counts_for = owner.id
                             AND at BETWEEN $4 AND $5 OFFSET 0) r
             WHERE r.counts_for = ANY ($3) OR r.session_id = ANY ($3)
             ORDER BY r.at DESC LIMIT $6",
        );
        let sessions: Vec<_> = span.sessions.iter().map(|session| session.0).collect();
        let query = query.bind(sessions).bind(span.since).bind(span.until).bind(rows(limit));
        Ok(oldest_first(query.fetch_all(self.conn()).await?))
    }

    /// The newest `limit` runs after `time` on the code with this digest, oldest first.
    pub async fn runs_on(
        &mut self,
        content: &str,
        time: Time,
        limit: usize,
    ) -> Result<Vec<Report>, Fault> {
        let query = self.query(
            "SELECT id, at, seen FROM reports WHERE org_id = $1 AND project_id = $2 AND content = $3 AND at > $4
             ORDER BY at DESC LIMIT $5",
        );
        Ok(oldest_first(
            query.bind(content).bind(time).bind(rows(limit)).fetch_all(self.conn()).await?,
        ))
    }

    /// Notes a session's edits: distinct paths, each with its time and whether it is certain.
    ///
    /// Gives up to `limit` edits of them since `recent` that the pair has not been told of, and
    /// counts those as told.
    pub async fn add_edits(
        &mut self,
        session: &Session,
        edits: &[(&str, Time, bool)],
        recent: Time,
        limit: usize,
    ) -> Result<Vec<Overlap>, Fault> {
        let (paths, times, certain): (Vec<_>, Vec<_>, Vec<_>) = edits.iter().copied().collect();
        let checkout = session.watch.place.as_ref().map_or("", |place| &place.checkout_id);
        let found: Vec<(String, i32, Time)> = self
            .query(
                "WITH mine AS (
                     INSERT INTO edits AS e (org_id, project_id, session_id, checkout, path, at, certain)
                     SELECT $1, $2, $3, $4, * FROM unnest($5::text[], $6::timestamptz[], $7::boolean[])
                     ON CONFLICT (org_id, project_id, path, session_id) DO UPDATE
                     SET checkout = excluded.checkout, at = greatest(e.at, excluded.at),
                         certain = excluded.certain OR (e.certain AND e.at >= $8)
                     RETURNING path, at, certain
                 ), found AS (
                     SELECT mine.path, other.session_id, other.at
                     FROM mine,
                          LATERAL (SELECT * FROM edits
                                   WHERE org_id = $1 AND project_id = $2 AND path = mine.path
                                     AND session_id <> $3 AND at >= $8 OFFSET 0) other,
                          LATERAL (SELECT * FROM sessions WHERE id = other.session_id OFFSET 0) s
                     WHERE mine.at >= $8 AND s.lease_until > clock()
                       AND (other.checkout <> $4 OR (mine.certain AND other.certain))
                       AND s.id IS DISTINCT FROM $9 AND s.watch ->> 'parent' IS DISTINCT FROM $10
                       AND NOT EXISTS (
                           SELECT FROM warnings
                           WHERE org_id = $1 AND project_id = $2 AND path = mine.path
                             AND lesser = least($3, s.id) AND greater = greatest($3, s.id) OFFSET 0)
                     ORDER BY mine.path, other.at DESC LIMIT $11
                 ), told AS (
                     INSERT INTO warnings (org_id, project_id, path, lesser, greater)
                     SELECT $1, $2, path, least($3, session_id), greatest($3, session_id) FROM found
                 )
                 SELECT * FROM found",
            )
            .bind(session.id.0)
            .bind(checkout)
            .bind(paths)
            .bind(times)
            .bind(certain)
            .bind(recent)
            .bind(session.watch.parent.map(|parent| parent.0))
            .bind(session.id.to_string())
            .bind(rows(limit))
            .fetch_all(self.conn())
            .await?;
        Ok(found
            .into_iter()
            .map(|(path, id, at)| Overlap { path, session: SessionId(id), at })
            .collect())
    }

    /// Makes the whole list picture and the rules due again.
    pub async fn unbrief(&mut self, session: SessionId) -> Result<(), Fault> {
        self.statement(
            "WITH seat AS (
                 UPDATE seats SET listed = false WHERE org_id = $1 AND project_id = $2 AND session_id = $3)
             UPDATE sessions SET briefed = false WHERE id = $3",
        )
        .bind(session.0)
        .execute(self.conn())
        .await?;
        Ok(())
    }

    /// Counts the tasks that wait for review, up to `most`.
    pub async fn count_to_review(&mut self, most: usize) -> Result<i64, Fault> {
        let count = self.query(
            "SELECT count(*) FROM (
                 SELECT FROM items WHERE org_id = $1 AND project_id = $2 AND review = 'pending' LIMIT $3) counted",
        );
        let (count,) = count.bind(rows(most)).fetch_one(self.conn()).await?;
        Ok(count)
    }
}
