//! The first statement of a call: its locks, and what every call needs to know.

use lists::{List, OrgId, ProjectId, Seq, SessionId, Time, news::Told, rules::Head};
use sqlx::{FromRow, types::Json};

use super::{Mode, ProjectTx, parsed};
use crate::{Fault, Session};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Intent {
    /// Locks at most the session's own seat.
    Read,
    /// A read that also learns whether the picture has more to tell than the open items.
    Picture,
    /// Locks the project, then the seat.
    Write,
}

#[derive(Clone, Debug)]
pub struct RetryKey {
    pub digest: [u8; 32],
    /// A digest of what the call asks.
    pub request: [u8; 32],
}

/// The reply that an earlier call with the same retry key got.
pub struct StoredReply {
    pub reply: String,
    pub request: Vec<u8>,
    pub org: OrgId,
    pub project: ProjectId,
}

pub struct Entry {
    /// By the database's clock, after the locks were taken.
    pub now: Time,
    pub head: Head,
    /// A claim may have lapsed, which has to be settled before the call goes on.
    pub lapse_due: bool,
    /// For a write, whether its credential still has the right, now that the project is locked.
    pub may_write: bool,
    /// The last event that the session was told of.
    pub cursor: Seq,
    /// Whether the session has had the whole list picture.
    pub listed: bool,
    /// The count of the session's briefings when it was last given the project's instructions.
    pub instructed: i32,
    /// What the program has fetched for the session, and may not have shown it yet.
    pub inbox: Told,
    /// Only [`Intent::Picture`] sets it.
    pub has_unheard_decisions: bool,
    /// Work is lost, or a parent is done over an open subtask. Only [`Intent::Picture`] sets it.
    pub has_doubts: bool,
    pub stored: Option<StoredReply>,
}

#[derive(FromRow)]
struct EntryRow {
    now: Time,
    last_event: Seq,
    key_seed: i64,
    keys_used: i32,
    next_lapse: Option<Time>,
    lists: Json<Vec<List>>,
    cursor: Option<Seq>,
    listed: Option<bool>,
    gate: String,
    instructions_at: Option<Time>,
    instructed: Option<i32>,
    inbox: Option<Json<Told>>,
    has_unheard_decisions: bool,
    has_doubts: bool,
    may_write: bool,
    has_forge: bool,
    stored_reply: Option<String>,
    stored_request: Option<Vec<u8>>,
    stored_org: Option<i64>,
    stored_project: Option<i64>,
}

macro_rules! enter {
    ($may_write:literal, $has_forge:literal, $has_unheard_decisions:literal, $has_doubts:literal) => {
        concat!(
            "SELECT now, last_event, key_seed, keys_used, next_lapse, lists, cursor, listed, stored_reply,
                    stored_request, stored_org, stored_project, gate, instructions_at, instructed, inbox, ",
            $may_write, " AS may_write, ", $has_forge, " AS has_forge, ",
            $has_unheard_decisions, " AS has_unheard_decisions, ",
            $has_doubts, " AS has_doubts FROM enter_project($1, $2, $3, $4, $5, $6) WHERE last_event IS NOT NULL"
        )
    };
}

impl ProjectTx {
    /// Gives the session a seat if it has none, and makes this its latest project.
    pub async fn enter(
        &mut self,
        intent: Intent,
        session: Option<&Session>,
        retry: Option<&RetryKey>,
    ) -> Result<Entry, Fault> {
        let session_changes =
            session.is_some_and(|it| !(it.briefed && it.is_seated_in(self.org, self.id)));
        if let Mode::Transaction { holds_lock, .. } = &mut self.mode {
            *holds_lock |= intent == Intent::Write;
        }
        // Postgres sets up even the parts of a statement that it does not run.
        let sql = match intent {
            Intent::Read => enter!("false", "false", "false", "false"),
            Intent::Write => enter!("may_write($1, $2)", "(SELECT has_forge FROM heads WHERE org_id = $1 AND project_id = $2) IS TRUE", "false", "false"),
            Intent::Picture => enter!(
                "false",
                "false",
                "(SELECT seq FROM decisions WHERE org_id = $1 AND project_id = $2 AND heard_by IS NULL
                  ORDER BY seq LIMIT 1) IS NOT NULL",
                "coalesce(
                     (SELECT item FROM ticks WHERE org_id = $1 AND project_id = $2 AND lost ORDER BY at LIMIT 1),
                     (SELECT id FROM items
                      WHERE org_id = $1 AND project_id = $2 AND done IS NOT NULL AND open_subtasks > 0
                      ORDER BY list, place LIMIT 1)) IS NOT NULL"
            ),
        };
        let row: Option<EntryRow> = self
            .query(sql)
            .bind(intent == Intent::Write)
            .bind(session.map(|session| session.id.0))
            .bind(session_changes)
            .bind(retry.map(|key| &key.digest[..]))
            .fetch_optional(self.conn())
            .await?;
        let row = row.ok_or(Fault::ProjectGone)?;

        let EntryRow { now, last_event, key_seed, keys_used, .. } = row;
        let lapse_due = row.next_lapse.is_some_and(|lapse| lapse <= now);
        let (cursor, listed) = (row.cursor.unwrap_or(last_event), row.listed.unwrap_or(false));
        let stored = row.stored_reply.zip(row.stored_request);
        let stored = stored.zip(row.stored_org.zip(row.stored_project));
        let stored = stored.map(|((reply, request), (org, project))| StoredReply {
            reply,
            request,
            org: OrgId(org),
            project: ProjectId(project),
        });
        let head = Head {
            last_event,
            key_seed,
            keys_used,
            lists: row.lists.0,
            gate: parsed(&row.gate)?,
            has_instructions: row.instructions_at.is_some(),
            has_forge: row.has_forge,
        };
        Ok(Entry {
            now,
            head,
            lapse_due,
            may_write: row.may_write,
            cursor,
            listed,
            instructed: row.instructed.unwrap_or_default(),
            inbox: row.inbox.map(|json| json.0).unwrap_or_default(),
            has_unheard_decisions: row.has_unheard_decisions,
            has_doubts: row.has_doubts,
            stored,
        })
    }

    /// Marks the rules as told, if this transaction commits. True for the one call that did.
    pub async fn brief(&mut self, session: SessionId) -> Result<bool, Fault> {
        crate::sessions::brief(self.conn(), session).await
    }
}
