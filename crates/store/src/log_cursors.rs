//! How far each reader of the log has come in each project.

use lists::{OrgId, ProjectId, Seq};

use crate::{Db, Directory, Fault, ProjectTx, sessions::id_columns};

/// A reader's name, and for whom it reads. The name is stored.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reader {
    /// It reads every project once.
    OfAll(&'static str),
    /// It reads for each webhook that is switched on.
    OfWebhooks,
    /// It reads for each repository that is mapped to the project.
    OfRepositories,
}

/// One reader's place in one project.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, sqlx::FromRow)]
pub struct Cursor {
    #[sqlx(try_from = "i64")]
    pub org: OrgId,
    #[sqlx(try_from = "i64")]
    pub project: ProjectId,
    /// A webhook's or a repository's id, or 0.
    pub subscriber: i64,
}

impl Reader {
    pub fn name(self) -> &'static str {
        match self {
            Self::OfAll(name) => name,
            Self::OfWebhooks => "webhooks",
            Self::OfRepositories => "repositories",
        }
    }
}

/// `$heads` is called `h`, and `$subscribers` is called `s`.
macro_rules! behind {
    ($heads:expr, $subscribers:expr) => {
        concat!(
            "SELECT h.org_id AS org, h.project_id AS project, s.id AS subscriber FROM ",
            $heads, ", ", $subscribers,
            " WHERE h.last_event > coalesce((
                 SELECT seq FROM log_cursors c WHERE c.org_id = h.org_id AND c.project_id = h.project_id
                   AND c.reader = $1 AND c.subscriber = s.id), 0)"
        )
    };
    ($heads:expr) => {
        [
            behind!($heads, "(SELECT 0::bigint AS id) s"),
            behind!($heads, "LATERAL (
                SELECT id FROM webhooks w WHERE w.org_id = h.org_id AND w.disabled_reason IS NULL AND NOT w.audit_log
                  AND coalesce(w.project_id, h.project_id) = h.project_id) s"),
            behind!($heads, "LATERAL (
                SELECT id FROM repositories r WHERE h.has_forge AND (r.org_id, r.project_id) = (h.org_id, h.project_id)) s"),
        ]
    };
}

impl Db {
    /// The reader's cursors that have events to read: in these projects, or else in all.
    pub async fn cursors_behind(
        &self,
        reader: Reader,
        among: Option<&[(OrgId, ProjectId)]>,
    ) -> Result<Vec<Cursor>, Fault> {
        let [of_all, of_webhooks, of_repositories] = match among {
            None => behind!("heads h"),
            Some(_) => behind!(
                "unnest($2::bigint[], $3::bigint[]) asked (org, project), LATERAL (
                     SELECT * FROM heads WHERE org_id = asked.org AND project_id = asked.project OFFSET 0) h"
            ),
        };
        let sql = match reader {
            Reader::OfAll(_) => of_all,
            Reader::OfWebhooks => of_webhooks,
            Reader::OfRepositories => of_repositories,
        };
        let (orgs, projects) = id_columns(among.unwrap_or_default());
        let mut sweep = self.sweep().await?;
        let behind = sqlx::query_as(sql).bind(reader.name()).bind(orgs).bind(projects);
        let behind = behind.fetch_all(sweep.conn()).await?;
        sweep.commit().await.map(|()| behind)
    }
}

impl ProjectTx {
    /// The last event that was read. No other node reads on from it until this transaction ends.
    pub async fn lock_cursor(&mut self, reader: Reader, subscriber: i64) -> Result<Seq, Fault> {
        // The project comes first, as it does for whoever deletes it.
        let lock = self.query(
            "INSERT INTO log_cursors AS c (org_id, project_id, reader, subscriber, seq)
             SELECT $1, $2, $3, $4, 0 FROM heads WHERE org_id = $1 AND project_id = $2 FOR KEY SHARE
             ON CONFLICT (org_id, project_id, reader, subscriber) DO UPDATE SET seq = c.seq RETURNING seq",
        );
        let seq = lock.bind(reader.name()).bind(subscriber).fetch_optional(self.conn()).await?;
        seq.map(|(seq,)| seq).ok_or(Fault::ProjectGone)
    }

    /// The last event that a reader of all projects has read.
    pub async fn cursor_of(&mut self, reader: Reader) -> Result<Seq, Fault> {
        let cursor = self.query(
            "SELECT seq FROM log_cursors
             WHERE org_id = $1 AND project_id = $2 AND reader = $3 AND subscriber = 0",
        );
        Ok(cursor.bind(reader.name()).fetch_optional(self.conn()).await?.map_or(0, |(seq,)| seq))
    }

    pub async fn move_cursor(
        &mut self,
        reader: Reader,
        subscriber: i64,
        to: Seq,
    ) -> Result<(), Fault> {
        let update = self.statement(
            "UPDATE log_cursors SET seq = $5
             WHERE org_id = $1 AND project_id = $2 AND reader = $3 AND subscriber = $4",
        );
        update.bind(reader.name()).bind(subscriber).bind(to).execute(self.conn()).await?;
        Ok(())
    }
}

impl Directory {
    /// Makes a webhook of the entered org pass over all that has been logged so far.
    pub async fn start_webhook_cursors(&mut self, webhook: i64) -> Result<(), Fault> {
        let start = sqlx::query(
            "INSERT INTO log_cursors (org_id, project_id, reader, subscriber, seq)
             SELECT h.org_id, h.project_id, $1, w.id, h.last_event FROM webhooks w, heads h
             WHERE w.org_id = (SELECT current_org()) AND w.id = $2 AND NOT w.audit_log
               AND h.org_id = w.org_id AND coalesce(w.project_id, h.project_id) = h.project_id
             ON CONFLICT (org_id, project_id, reader, subscriber) DO UPDATE SET seq = excluded.seq",
        );
        start.bind(Reader::OfWebhooks.name()).bind(webhook).execute(self.conn()).await?;
        Ok(())
    }
}
