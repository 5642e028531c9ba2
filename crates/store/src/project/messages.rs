//! The threads between people and sessions.

use lists::{
    Agent, Event, Person, PersonId, Seq, SessionId, Time,
    rules::{Correspondent, ThreadEntry},
};
use serde_json::json;
use sqlx::{FromRow, types::Json};

use super::{ProjectTx, parts::Parts, rows};
use crate::Fault;

/// A message in one session's thread.
#[derive(Clone, Debug, FromRow)]
pub struct Message {
    #[sqlx(json)]
    pub event: Event,
    /// The session, as it was then.
    #[sqlx(json)]
    pub agent: Agent,
    /// The person who wrote it, or to whom it is.
    #[sqlx(try_from = "i64")]
    pub person_id: PersonId,
    pub to_person: bool,
    /// The session has not heard it, or the person has not dealt with it.
    pub pending: bool,
}

/// The columns of a [`Message`], for a subquery called `m`.
macro_rules! message_columns {
    () => {
        "m.agent, m.person_id, m.to_person, m.pending,
         (SELECT body FROM events WHERE org_id = $1 AND project_id = $2 AND seq = m.seq) AS event"
    };
}

pub(super) fn add(parts: &mut Parts, entries: &[&ThreadEntry]) {
    let sql = "INSERT INTO messages (org_id, project_id, session_id, seq, at, agent, person_id, to_person)
        SELECT $1, $2, session_id, seq, at, agent, person_id, to_person
        FROM json_populate_recordset(NULL::messages, $3::json) WHERE $0";
    let record = |entry: &ThreadEntry| {
        json!({
            "session_id": entry.agent.session.0, "seq": entry.seq, "at": entry.at,
            "agent": entry.agent, "person_id": entry.person, "to_person": entry.to_person,
        })
    };
    parts.add(sql).bind_records(entries.iter().copied().map(record));
}

pub(super) fn mark_heard(parts: &mut Parts, session: SessionId, messages: Vec<Seq>) {
    let sql = "UPDATE messages SET pending = false
        WHERE org_id = $1 AND project_id = $2 AND session_id = $3 AND seq = ANY ($4) AND $0";
    parts.add(sql).bind(session.0).bind(messages);
}

impl ProjectTx {
    pub(super) async fn correspondents(
        &mut self,
        session: SessionId,
    ) -> Result<Vec<Correspondent>, Fault> {
        let query = self.query(
            "SELECT p.id, p.name, wrote.seq FROM members m JOIN people p ON p.id = m.person_id
             LEFT JOIN (
                 SELECT person_id, max(seq) AS seq FROM messages
                 WHERE org_id = $1 AND project_id = $2 AND session_id = $3 AND NOT to_person
                 GROUP BY person_id) wrote ON wrote.person_id = p.id
             WHERE m.org_id = $1 AND p.service_org IS NULL AND (m.role <> 'member' OR EXISTS (
                 SELECT FROM project_members
                 WHERE org_id = $1 AND project_id = $2 AND person_id = m.person_id))
             ORDER BY p.name, p.id",
        );
        let found = query.bind(session.0).fetch_all(self.conn()).await?;
        let correspondent = |(id, name, last_wrote)| Correspondent {
            person: Person { id: PersonId(id), name },
            last_wrote,
        };
        Ok(found.into_iter().map(correspondent).collect())
    }

    /// The last `limit` messages up to `through` in each of these sessions' threads, oldest first.
    pub async fn threads(
        &mut self,
        sessions: &[SessionId],
        through: Seq,
        limit: usize,
    ) -> Result<Vec<Message>, Fault> {
        let query = self.query(concat!(
            "SELECT ",
            message_columns!(),
            " FROM unnest($3::integer[]) asked (id), LATERAL (
                 SELECT * FROM messages
                 WHERE org_id = $1 AND project_id = $2 AND session_id = asked.id AND seq <= $4
                 ORDER BY seq DESC LIMIT $5) m
             ORDER BY m.seq"
        ));
        let sessions: Vec<_> = sessions.iter().map(|session| session.0).collect();
        Ok(query.bind(sessions).bind(through).bind(rows(limit)).fetch_all(self.conn()).await?)
    }

    /// The sessions that have written or been written to since then, as they were at the latest.
    pub async fn sessions_in_touch(&mut self, since: Time) -> Result<Vec<Agent>, Fault> {
        let query = self.query(
            "SELECT DISTINCT ON (session_id) agent FROM (
                 SELECT * FROM messages WHERE org_id = $1 AND project_id = $2 AND at > $3
                 ORDER BY at OFFSET 0) m
             ORDER BY session_id, seq DESC",
        );
        let agents: Vec<(Json<Agent>,)> = query.bind(since).fetch_all(self.conn()).await?;
        Ok(agents.into_iter().map(|(agent,)| agent.0).collect())
    }

    /// The oldest messages that the person has not dealt with. Each comes with what the person wrote
    /// to that session, if that is the message before it in the thread.
    pub async fn unread_messages(
        &mut self,
        person: PersonId,
        limit: usize,
    ) -> Result<Vec<(Message, Option<Event>)>, Fault> {
        #[derive(FromRow)]
        struct Row {
            #[sqlx(flatten)]
            message: Message,
            earlier: Option<Json<Event>>,
        }
        let query = self.query(concat!(
            "SELECT ",
            message_columns!(),
            ", (SELECT (SELECT body FROM events WHERE org_id = $1 AND project_id = $2 AND seq = prior.seq)
                FROM (SELECT * FROM messages
                      WHERE org_id = $1 AND project_id = $2 AND session_id = m.session_id AND seq < m.seq
                      ORDER BY seq DESC LIMIT 1) prior
                WHERE prior.person_id = $3 AND NOT prior.to_person) AS earlier
             FROM (SELECT * FROM messages
                   WHERE org_id = $1 AND project_id = $2 AND person_id = $3 AND to_person AND pending
                   ORDER BY seq LIMIT $4) m
             ORDER BY m.seq"
        ));
        let found: Vec<Row> = query.bind(person.0).bind(rows(limit)).fetch_all(self.conn()).await?;
        Ok(found.into_iter().map(|row| (row.message, row.earlier.map(|event| event.0))).collect())
    }

    /// Counts those, up to `most`.
    pub async fn count_unread_messages(
        &mut self,
        person: PersonId,
        most: usize,
    ) -> Result<usize, Fault> {
        let query = self.query(
            "SELECT count(*) FROM (
                 SELECT FROM messages
                 WHERE org_id = $1 AND project_id = $2 AND person_id = $3 AND to_person AND pending
                 ORDER BY seq LIMIT $4) unread",
        );
        let (count,): (i64,) = query.bind(person.0).bind(rows(most)).fetch_one(self.conn()).await?;
        Ok(count as usize)
    }

    /// Those that are to somebody else stay as they are.
    pub async fn mark_messages_read(
        &mut self,
        person: PersonId,
        messages: &[Seq],
    ) -> Result<(), Fault> {
        let mark = self.statement(
            "UPDATE messages SET pending = false
             WHERE org_id = $1 AND project_id = $2 AND person_id = $3 AND to_person AND pending
               AND seq = ANY ($4)",
        );
        mark.bind(person.0).bind(messages).execute(self.conn()).await?;
        Ok(())
    }
}
