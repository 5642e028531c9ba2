//! Connections to forges, and the repositories that are mapped to projects.

use lists::{OrgId, ProjectId, Time};

use crate::{
    Db, Directory, Fault, ProjectTx, Tenant, connection::Conn, directory::words::words,
    log_cursors::Reader, manage::Makers,
};

/// The kind of the job that works off a repository's backlog. Its payload is `[project, repository]`.
pub const REFRESH_JOB: &str = "refresh";

words!(ForgeKind {
    GitHub = "github",
    /// Or Forgejo.
    Gitea = "gitea",
});

#[derive(Clone, Debug, sqlx::FromRow)]
pub struct Forge {
    pub id: i64,
    pub kind: ForgeKind,
    /// Of its pages, without a trailing slash.
    pub url: String,
    /// The token's user, or where the App is installed. Empty if that is not known yet.
    pub account: String,
    pub sealed_keys: Option<Vec<u8>>,
    pub installation: Option<i64>,
    pub may_write: bool,
    pub disabled_reason: Option<String>,
    pub delivered_at: Option<Time>,
    /// Set while the forge's rate limit forbids any request.
    pub paused_until: Option<Time>,
    /// Set while little is left of that limit.
    pub sparing_until: Option<Time>,
    pub created_at: Time,
    #[sqlx(flatten)]
    pub makers: Makers,
}

#[derive(Clone, Debug, sqlx::FromRow)]
pub struct Repository {
    pub id: i64,
    pub forge: i64,
    #[sqlx(try_from = "i64")]
    pub project_id: ProjectId,
    /// The project's slug.
    pub project: String,
    pub remote_id: i64,
    pub identity: String,
    /// `owner/name`
    pub name: String,
    pub url: String,
    pub issue_label: Option<String>,
    pub labelled_at: Time,
    pub pulls_listed_at: Option<Time>,
    pub issues_listed_at: Option<Time>,
    pub job: Option<i64>,
    /// Its project is archived, or its org suspended.
    pub is_dormant: bool,
    /// Why it is not followed in full: its connection is off or paused, or the oldest failure that lasts.
    pub failure: Option<String>,
    pub failing_since: Option<Time>,
    /// For a reconciliation.
    pub is_due: bool,
    /// Something is yet to be read.
    pub is_behind: bool,
}

pub struct NewRepository<'a> {
    pub forge: i64,
    pub project: ProjectId,
    pub remote_id: i64,
    pub identity: &'a str,
    pub name: &'a str,
    pub url: &'a str,
}

impl ForgeKind {
    pub fn name(self) -> &'static str {
        match self {
            Self::GitHub => "GitHub",
            Self::Gitea => "Gitea",
        }
    }
}

impl Forge {
    pub fn is_set_up(&self) -> bool {
        self.kind == ForgeKind::Gitea || self.installation.is_some()
    }

    /// Its address without the scheme.
    pub fn host(&self) -> &str {
        self.url.split_once("://").map_or(&self.url, |(_, host)| host)
    }
}

async fn forges(conn: &mut Conn, id: Option<i64>) -> Result<Vec<Forge>, Fault> {
    let all = sqlx::query_as(
        "SELECT id, kind, url, account, sealed_keys, installation, may_write, disabled_reason, delivered_at,
                CASE WHEN paused_until > clock() THEN paused_until END AS paused_until,
                CASE WHEN sparing_until > clock() THEN sparing_until END AS sparing_until,
                created_at, made_by, made_with
         FROM forges WHERE org_id = (SELECT current_org()) AND id = coalesce($1, id) ORDER BY created_at, id",
    );
    Ok(all.bind(id).fetch_all(conn).await?)
}

macro_rules! repositories {
    ($which:literal) => {
        concat!(
            "SELECT r.*, r.forge_id AS forge, p.slug AS project,
                    p.archived_at IS NOT NULL OR o.suspended_at IS NOT NULL AS is_dormant,
                    coalesce(f.disabled_reason, failing.failure,
                             CASE WHEN f.paused_until > clock() THEN 'The forge''s rate limit is used up for now.' END) AS failure,
                    failing.failing_since,
                    r.reconcile_at <= clock() AS is_due, r.reconcile_at <= clock() OR r.job IS NOT NULL
                        OR EXISTS (SELECT FROM refreshes WHERE org_id = r.org_id AND repository_id = r.id) AS is_behind
             FROM repositories r JOIN orgs o ON o.id = r.org_id
             JOIN projects p ON (p.org_id, p.id) = (r.org_id, r.project_id)
             JOIN forges f ON (f.org_id, f.id) = (r.org_id, r.forge_id)
             LEFT JOIN LATERAL (
                 SELECT failure, failing_since FROM refreshes
                 WHERE org_id = r.org_id AND repository_id = r.id AND failing_since IS NOT NULL
                 ORDER BY failing_since LIMIT 1) failing ON true
             WHERE ",
            $which,
            " ORDER BY r.name, r.id"
        )
    };
}

/// Gives a job to each of the repositories `$which` that has none. The caller has locked them.
macro_rules! start_jobs {
    ($which:literal) => {
        concat!(
            "WITH started AS (
                 UPDATE repositories r SET job = new_id()
                 WHERE ",
            $which,
            " AND NOT EXISTS (SELECT FROM jobs WHERE id = r.job) RETURNING *)
             INSERT INTO jobs (id, org_id, kind, payload)
             SELECT job, org_id, $1, jsonb_build_array(project_id, id) FROM started"
        )
    };
}

/// Takes pairs of a repository and a subject.
pub(crate) async fn queue_refreshes(
    org: OrgId,
    conn: &mut Conn,
    all: &[(i64, &str)],
    is_slow: bool,
) -> Result<(), Fault> {
    if all.is_empty() {
        return Ok(());
    }
    let (repositories, subjects): (Vec<_>, Vec<_>) = all.iter().copied().unzip();
    let queue = sqlx::query(
        "INSERT INTO refreshes AS old (org_id, repository_id, subject, is_slow)
         SELECT DISTINCT $1::bigint, id, subject, $4::boolean
         FROM unnest($2::bigint[], $3::text[]) asked (id, subject) JOIN (
             SELECT id FROM repositories WHERE org_id = $1 AND id = ANY ($2) ORDER BY id FOR NO KEY UPDATE) r USING (id)
         ON CONFLICT (org_id, repository_id, subject) DO UPDATE
         SET version = old.version + 1, is_slow = old.is_slow AND $4, due_at = least(old.due_at, clock())",
    );
    queue.bind(org.0).bind(&repositories).bind(subjects).bind(is_slow).execute(&mut *conn).await?;
    let start = sqlx::query(start_jobs!("org_id = $2 AND id = ANY ($3)"));
    start.bind(REFRESH_JOB).bind(org.0).bind(repositories).execute(conn).await?;
    Ok(())
}

impl Db {
    /// Starts the reconciliations and the retries that are due, and says whether there were any.
    pub async fn start_due_refreshes(&self) -> Result<bool, Fault> {
        let mut sweep = self.sweep().await?;
        let start = sqlx::query(start_jobs!(
            "(org_id, id) IN (
                 SELECT org_id, id FROM repositories WHERE due_at <= (SELECT clock()) FOR NO KEY UPDATE SKIP LOCKED)"
        ));
        let started = start.bind(REFRESH_JOB).execute(sweep.conn()).await?.rows_affected();
        sweep.commit().await.map(|()| started > 0)
    }
}

impl Tenant {
    pub async fn forge(&mut self, id: i64) -> Result<Option<Forge>, Fault> {
        Ok(forges(self.conn(), Some(id)).await?.pop())
    }

    /// Takes subjects, each with the forge's id of its repository, or without one for all. Those of
    /// repositories that are not followed come to nothing.
    pub async fn take_deliveries(
        &mut self,
        forge: i64,
        told: &[(Option<i64>, String)],
    ) -> Result<(), Fault> {
        let org = self.org();
        let mapped = sqlx::query_as(
            "WITH noted AS (
                 UPDATE forges SET delivered_at = clock() WHERE org_id = $1 AND id = (
                     SELECT id FROM forges
                     WHERE org_id = $1 AND id = $2 AND coalesce(delivered_at < clock() - interval '1 minute', true)
                     FOR NO KEY UPDATE SKIP LOCKED))
             SELECT r.id, r.remote_id FROM repositories r
             JOIN forges f ON (f.org_id, f.id) = ($1, $2) AND f.disabled_reason IS NULL
             JOIN projects p ON (p.org_id, p.id) = ($1, r.project_id) AND p.archived_at IS NULL
             WHERE r.org_id = $1 AND r.forge_id = $2",
        );
        let mapped: Vec<(i64, i64)> = mapped.bind(org.0).bind(forge).fetch_all(self.conn()).await?;
        let all = told.iter().flat_map(|(about, subject)| {
            let meant =
                mapped.iter().filter(|(_, remote)| about.is_none_or(|about| about == *remote));
            meant.map(|&(id, _)| (id, subject.as_str()))
        });
        queue_refreshes(org, self.conn(), &Vec::from_iter(all), false).await
    }
}

impl ProjectTx {
    pub async fn forge(&mut self, id: i64) -> Result<Option<Forge>, Fault> {
        Ok(forges(self.conn().transaction()?, Some(id)).await?.pop())
    }

    /// The project's, or only the one with this id.
    pub async fn repositories(&mut self, id: Option<i64>) -> Result<Vec<Repository>, Fault> {
        let all = self.query(repositories!(
            "r.org_id = $1 AND r.project_id = $2 AND r.id = coalesce($3, r.id)"
        ));
        Ok(all.bind(id).fetch_all(self.conn()).await?)
    }
}

impl Directory {
    /// Oldest first.
    pub async fn forges(&mut self) -> Result<Vec<Forge>, Fault> {
        forges(self.conn(), None).await
    }

    pub async fn repositories(&mut self) -> Result<Vec<Repository>, Fault> {
        let all = sqlx::query_as(repositories!("r.org_id = (SELECT current_org())"));
        Ok(all.fetch_all(self.conn()).await?)
    }

    pub async fn insert_forge(&mut self, kind: ForgeKind, url: &str) -> Result<i64, Fault> {
        let insert = sqlx::query_scalar(
            "INSERT INTO forges (org_id, kind, url, account, may_write)
             VALUES (current_org(), $1, $2, '', false) RETURNING id",
        );
        Ok(insert.bind(kind.as_str()).bind(url).fetch_one(self.conn()).await?)
    }

    /// Also has its repositories reconciled now, and all that has failed tried again.
    pub async fn update_forge(&mut self, forge: &Forge) -> Result<(), Fault> {
        let update = sqlx::query(
            "UPDATE forges SET account = $2, sealed_keys = $3, installation = $4, may_write = $5, disabled_reason = $6
             WHERE org_id = (SELECT current_org()) AND id = $1",
        );
        let update = update.bind(forge.id).bind(&forge.account).bind(&forge.sealed_keys);
        let update =
            update.bind(forge.installation).bind(forge.may_write).bind(&forge.disabled_reason);
        update.execute(self.conn()).await?;
        self.reconcile_now(forge.id).await
    }

    pub async fn reconcile_now(&mut self, forge: i64) -> Result<(), Fault> {
        self.has_queued_jobs = true;
        for sql in [
            "UPDATE repositories SET reconcile_at = clock(), due_at = clock() WHERE org_id = (SELECT current_org()) AND id IN (
                 SELECT id FROM repositories WHERE org_id = (SELECT current_org()) AND forge_id = $1
                 ORDER BY id FOR NO KEY UPDATE)",
            "UPDATE refreshes SET due_at = clock()
             WHERE org_id = (SELECT current_org()) AND failing_since IS NOT NULL AND repository_id IN (
                 SELECT id FROM repositories WHERE org_id = (SELECT current_org()) AND forge_id = $1)",
        ] {
            sqlx::query(sql).bind(forge).execute(self.conn()).await?;
        }
        let start = sqlx::query(start_jobs!("org_id = (SELECT current_org()) AND forge_id = $2"));
        start.bind(REFRESH_JOB).bind(forge).execute(self.conn()).await?;
        Ok(())
    }

    /// Unmap its repositories first.
    pub async fn delete_forge(&mut self, id: i64) -> Result<(), Fault> {
        let delete =
            sqlx::query("DELETE FROM forges WHERE org_id = (SELECT current_org()) AND id = $1");
        delete.bind(id).execute(self.conn()).await?;
        Ok(())
    }

    /// Its reader passes over all that has been logged so far.
    pub async fn insert_repository(&mut self, new: NewRepository<'_>) -> Result<i64, Fault> {
        let insert = sqlx::query_scalar(
            "WITH added AS (
                 INSERT INTO repositories (org_id, forge_id, project_id, remote_id, identity, name, url)
                 VALUES (current_org(), $1, $2, $3, $4, $5, $6) RETURNING *)
             INSERT INTO log_cursors (org_id, project_id, reader, subscriber, seq)
             SELECT org_id, project_id, $7, id, last_event FROM added JOIN heads USING (org_id, project_id)
             RETURNING subscriber",
        );
        let insert =
            insert.bind(new.forge).bind(new.project.0).bind(new.remote_id).bind(new.identity);
        let insert = insert.bind(new.name).bind(new.url).bind(Reader::OfRepositories.name());
        let id = insert.fetch_one(self.conn()).await?;
        self.flag_forge(new.project).await.map(|()| id)
    }

    /// The issues of another label are followed no more, and their tasks stay as they are.
    pub async fn set_issue_label(
        &mut self,
        repository: i64,
        label: Option<&str>,
    ) -> Result<(), Fault> {
        let set = sqlx::query(
            "WITH changed AS (
                 UPDATE repositories SET issue_label = $2, labelled_at = clock(), issues_listed_at = NULL
                 WHERE org_id = (SELECT current_org()) AND id = $1 AND issue_label IS DISTINCT FROM $2 RETURNING id)
             DELETE FROM known_issues WHERE org_id = (SELECT current_org()) AND repository_id = (SELECT id FROM changed)",
        );
        set.bind(repository).bind(label).execute(self.conn()).await?;
        Ok(())
    }

    pub async fn delete_repository(&mut self, repository: &Repository) -> Result<(), Fault> {
        // The cursor goes first, in the order in which its reader takes its locks.
        for sql in [
            "DELETE FROM log_cursors WHERE org_id = (SELECT current_org()) AND subscriber = $1",
            "DELETE FROM repositories WHERE org_id = (SELECT current_org()) AND id = $1",
        ] {
            sqlx::query(sql).bind(repository.id).execute(self.conn()).await?;
        }
        self.flag_forge(repository.project_id).await
    }

    async fn flag_forge(&mut self, project: ProjectId) -> Result<(), Fault> {
        let flag = sqlx::query(
            "UPDATE heads h SET stamp = new_id(), trail = '{}',
                 has_forge = EXISTS (SELECT FROM repositories WHERE org_id = h.org_id AND project_id = $1)
             WHERE org_id = (SELECT current_org()) AND project_id = $1",
        );
        flag.bind(project.0).execute(self.conn()).await?;
        Ok(())
    }
}
