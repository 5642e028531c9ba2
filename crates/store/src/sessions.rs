//! Sessions, their leases, and the transport ids of the older MCP revisions.

use std::time::Duration;

use lists::{CredentialId, OrgId, ProjectId, SessionId, Watch};
use serde::Deserialize;
use sqlx::{FromRow, types::Json};

use crate::{Db, Fault};

#[derive(Clone, Debug)]
pub struct Session {
    pub id: SessionId,
    pub kind: SessionKind,
    pub agent: String,
    pub checkout: Option<String>,
    pub branch: Option<String>,
    pub watch: Watch,
    /// The term of its lease.
    pub term: i32,
    /// Whether it has been told the rules.
    pub briefed: bool,
    /// How often it has been told them.
    pub briefings: i32,
    /// Never set for a shared session.
    pub last_project: Option<ProjectId>,
    /// The projects that it has used.
    pub projects: Vec<(OrgId, ProjectId)>,
    /// The `Mcp-Session-Id` that it last called with.
    pub(crate) transport: Option<String>,
    /// The `session_mark` of the row that this was read from.
    pub(crate) mark: i64,
}

impl Session {
    pub fn is_shared(&self) -> bool {
        self.kind == SessionKind::Shared
    }

    /// Whether it has a seat in the project, and a call there would not change its latest project.
    pub fn is_seated_in(&self, org: OrgId, project: ProjectId) -> bool {
        (self.is_shared() || self.last_project == Some(project))
            && self.projects.contains(&(org, project))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, sqlx::Type)]
#[serde(rename_all = "lowercase")]
#[sqlx(type_name = "text", rename_all = "lowercase")]
pub enum SessionKind {
    /// Its client names the conversation.
    Own,
    /// Its client does not, so several chats may be behind it.
    Shared,
    /// Begun by a shared session's call, and named by the `session` argument from then on.
    Handed,
}

/// How to find a session, and what it starts with if it is new.
pub struct NewSession {
    pub credential: CredentialId,
    pub key: [u8; 32],
    pub kind: SessionKind,
    pub agent: String,
    pub transport: Option<String>,
    pub origin: Option<SessionId>,
    pub briefed: bool,
    pub last_project: Option<ProjectId>,
}

/// What waits for a session in a project.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Unread {
    pub messages: usize,
    pub changes: usize,
}

#[derive(Clone, Deserialize, FromRow)]
pub(crate) struct SessionRow {
    id: i32,
    kind: SessionKind,
    agent: String,
    checkout: Option<String>,
    branch: Option<String>,
    watch: Option<Json<Watch>>,
    term: i32,
    briefed: bool,
    briefings: i32,
    last_project: Option<i64>,
    seat_orgs: Vec<i64>,
    seat_projects: Vec<i64>,
    transport: Option<String>,
    #[serde(default)]
    mark: i64,
}

impl From<SessionRow> for Session {
    fn from(row: SessionRow) -> Self {
        Self {
            id: SessionId(row.id),
            kind: row.kind,
            agent: row.agent,
            checkout: row.checkout,
            branch: row.branch,
            watch: row.watch.map(|json| json.0).unwrap_or_default(),
            term: row.term,
            briefed: row.briefed,
            briefings: row.briefings,
            last_project: row.last_project.map(ProjectId),
            projects: project_ids(row.seat_orgs.into_iter().zip(row.seat_projects)),
            transport: row.transport,
            mark: row.mark,
        }
    }
}

pub(crate) fn project_ids(pairs: impl IntoIterator<Item = (i64, i64)>) -> Vec<(OrgId, ProjectId)> {
    pairs.into_iter().map(|(org, project)| (OrgId(org), ProjectId(project))).collect()
}

pub(crate) fn id_columns(projects: &[(OrgId, ProjectId)]) -> (Vec<i64>, Vec<i64>) {
    projects.iter().map(|(org, project)| (org.0, project.0)).unzip()
}

impl Db {
    /// Finds or starts a session, and renews its lease.
    pub async fn session(&self, new: &NewSession, lease: Duration) -> Result<Session, Fault> {
        // An insert does nothing if a parallel call got there first or the random id is taken.
        loop {
            let (key, transport) = (Some(&new.key[..]), new.transport.as_deref());
            if let Some(session) = self.hear(new.credential, key, None, transport, lease).await? {
                return Ok(session);
            }
            sqlx::query(
                "INSERT INTO sessions
                     (id, credential_id, key, kind, agent, origin, briefed, last_project, lease_until)
                 VALUES ((new_id() >> 1)::bit(32)::integer, $1, $2, $3, $4, $5, $6, $7,
                         clock() + make_interval(secs => $8))
                 ON CONFLICT DO NOTHING",
            )
            .bind(new.credential.0)
            .bind(key)
            .bind(new.kind)
            .bind(&new.agent)
            .bind(new.origin.map(|id| id.0))
            .bind(new.briefed)
            .bind(new.last_project.map(|id| id.0))
            .bind(lease.as_secs_f64())
            .execute(&mut *self.conn().await?)
            .await?;
        }
    }

    /// Renews the lease of the credential's session with this id, if it has one.
    pub async fn renew_session(
        &self,
        credential: CredentialId,
        id: SessionId,
        lease: Duration,
    ) -> Result<Option<Session>, Fault> {
        self.hear(credential, None, Some(id), None, lease).await
    }

    async fn hear(
        &self,
        credential: CredentialId,
        key: Option<&[u8]>,
        id: Option<SessionId>,
        transport: Option<&str>,
        lease: Duration,
    ) -> Result<Option<Session>, Fault> {
        let mut conn = self.conn().await?;
        let row = hear(&mut *conn, credential, key, id, transport, lease).await?;
        conn.give_back();
        Ok(row)
    }

    /// The session with this key, if its lease runs. Asking does not renew it.
    pub async fn live_session(
        &self,
        credential: CredentialId,
        key: &[u8],
    ) -> Result<Option<SessionId>, Fault> {
        let find = sqlx::query_scalar(
            "SELECT id FROM sessions WHERE credential_id = $1 AND key = $2 AND lease_until > clock()",
        );
        Ok(find
            .bind(credential.0)
            .bind(key)
            .fetch_optional(&mut *self.conn().await?)
            .await?
            .map(SessionId))
    }

    /// Stores what the program tells of a session.
    pub async fn watch_session(&self, session: &mut Session, watch: Watch) -> Result<(), Fault> {
        session.checkout = watch.place.as_ref().map(|place| place.checkout.clone());
        session.branch = watch.place.as_ref().and_then(|place| place.branch.clone());
        session.watch = watch;
        // No mark fits this reading of the row, so an optimistic call will read it again.
        session.mark = 0;
        sqlx::query("UPDATE sessions SET checkout = $2, branch = $3, watch = $4 WHERE id = $1")
            .bind(session.id.0)
            .bind(&session.checkout)
            .bind(&session.branch)
            .bind(Json(&session.watch))
            .execute(&mut *self.conn().await?)
            .await?;
        Ok(())
    }

    /// Marks the rules as told. True for the one call that did.
    pub async fn brief(&self, id: SessionId) -> Result<bool, Fault> {
        brief(&mut *self.conn().await?, id).await
    }

    pub async fn remember_project(&self, id: SessionId, project: ProjectId) -> Result<(), Fault> {
        sqlx::query("UPDATE sessions SET last_project = $2 WHERE id = $1 AND kind <> 'shared'")
            .bind(id.0)
            .bind(project.0)
            .execute(&mut *self.conn().await?)
            .await?;
        Ok(())
    }

    /// Ends a session's lease, and gives the projects where claims of it are now to be freed.
    pub async fn close_session(
        &self,
        credential: CredentialId,
        key: &[u8],
    ) -> Result<Vec<(OrgId, ProjectId)>, Fault> {
        let close = sqlx::query_as(
            "SELECT org, project FROM close_sessions(
                 ARRAY(SELECT id FROM sessions WHERE credential_id = $1 AND key = $2), NULL)",
        );
        Ok(project_ids(
            close.bind(credential.0).bind(key).fetch_all(&mut *self.conn().await?).await?,
        ))
    }

    pub async fn open_transport(
        &self,
        credential: CredentialId,
        id: &str,
        client: &str,
    ) -> Result<(), Fault> {
        let open =
            sqlx::query("INSERT INTO transports (credential_id, id, client) VALUES ($1, $2, $3)");
        open.bind(credential.0).bind(id).bind(client).execute(&mut *self.conn().await?).await?;
        Ok(())
    }

    /// The name of the client that holds this id.
    pub async fn transport(
        &self,
        credential: CredentialId,
        id: &str,
    ) -> Result<Option<String>, Fault> {
        let find = sqlx::query_as(
            "SELECT client, used_on < clock()::date FROM transports WHERE credential_id = $1 AND id = $2",
        );
        let mut conn = self.conn().await?;
        let found = find.bind(credential.0).bind(id).fetch_optional(&mut *conn).await?;
        if let Some((_, true)) = found {
            sqlx::query(
                "UPDATE transports SET used_on = clock() WHERE credential_id = $1 AND id = $2",
            )
            .bind(credential.0)
            .bind(id)
            .execute(&mut *conn)
            .await?;
        }
        conn.give_back();
        Ok(found.map(|(client, _)| client))
    }

    /// Forgets the id, and closes the sessions that last called with it.
    pub async fn close_transport(
        &self,
        credential: CredentialId,
        id: &str,
    ) -> Result<Vec<(OrgId, ProjectId)>, Fault> {
        let close = sqlx::query_as(
            "WITH forgotten AS (DELETE FROM transports WHERE credential_id = $1 AND id = $2)
             SELECT org, project FROM close_sessions(
                 ARRAY(SELECT id FROM sessions WHERE credential_id = $1 AND transport = $2), NULL)",
        );
        Ok(project_ids(
            close.bind(credential.0).bind(id).fetch_all(&mut *self.conn().await?).await?,
        ))
    }

    /// Counts a session's unheard events in those of these projects that have any.
    pub async fn unread(
        &self,
        session: SessionId,
        projects: &[(OrgId, ProjectId)],
    ) -> Result<Vec<(OrgId, ProjectId, Unread)>, Fault> {
        let (orgs, projects) = id_columns(projects);
        let rows: Vec<(i64, i64, i64, i64)> =
            sqlx::query_as("SELECT org, project, messages, changes FROM unread($1, $2, $3)")
                .bind(session.0)
                .bind(orgs)
                .bind(projects)
                .fetch_all(&mut *self.conn().await?)
                .await?;
        let unread = |(org, project, messages, changes): (i64, i64, i64, i64)| {
            let unread = Unread { messages: messages as usize, changes: changes as usize };
            (OrgId(org), ProjectId(project), unread)
        };
        Ok(rows.into_iter().map(unread).collect())
    }
}

pub(crate) async fn brief(on: impl sqlx::PgExecutor<'_>, id: SessionId) -> Result<bool, Fault> {
    let brief = sqlx::query(
        "UPDATE sessions SET briefed = true, briefings = briefings + 1 WHERE id = $1 AND NOT briefed",
    );
    Ok(brief.bind(id.0).execute(on).await?.rows_affected() == 1)
}

async fn hear(
    on: impl sqlx::PgExecutor<'_>,
    credential: CredentialId,
    key: Option<&[u8]>,
    id: Option<SessionId>,
    transport: Option<&str>,
    lease: Duration,
) -> Result<Option<Session>, Fault> {
    let hear = sqlx::query_as(
        "SELECT id, kind, agent, checkout, branch, watch, term, briefed, briefings, last_project,
                seat_orgs, seat_projects, transport, session_mark(s) AS mark
         FROM hear_session($1, $2, $3, make_interval(secs => $4), $5) s",
    );
    let hear = hear.bind(credential.0).bind(key).bind(id.map(|id| id.0));
    let row: Option<SessionRow> =
        hear.bind(lease.as_secs_f64()).bind(transport).fetch_optional(on).await?;
    Ok(row.map(Session::from))
}

/// Like [`Db::session`], inside a transaction that has more to do.
pub(crate) async fn find_or_start(
    tx: &mut crate::connection::Conn,
    credential: CredentialId,
    key: &[u8],
    agent: &str,
    lease: Duration,
) -> Result<Session, Fault> {
    loop {
        if let Some(session) = hear(&mut *tx, credential, Some(key), None, None, lease).await? {
            // A renewal lets its commit skip the wait for the disk, which this one must not.
            sqlx::query("SET LOCAL synchronous_commit TO DEFAULT").execute(tx).await?;
            return Ok(session);
        }
        let start = sqlx::query(
            "INSERT INTO sessions (id, credential_id, key, kind, agent, briefed, lease_until)
             VALUES ((new_id() >> 1)::bit(32)::integer, $1, $2, 'own', $3, false, clock() + $4)
             ON CONFLICT DO NOTHING",
        );
        start.bind(credential.0).bind(key).bind(agent).bind(lease).execute(&mut *tx).await?;
    }
}
