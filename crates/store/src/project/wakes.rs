//! The events that are for one session in particular.

use std::collections::HashMap;

use lists::{
    CredentialId, ItemId, Key, PersonId, Seq, SessionId, Time,
    wake::{Cause, Wake},
};
use serde::{Deserialize, Serialize};
use serde_json::json;
use sqlx::{FromRow, types::Json};

use super::{ProjectTx, rows};
use crate::Fault;

/// A session that an event may be for.
#[derive(Clone, Copy, Debug)]
pub struct Addressee {
    pub credential: CredentialId,
    pub person: PersonId,
    /// Set for a subagent.
    pub parent: Option<SessionId>,
}

/// Which of the wakes that people caused a subscriber wants. It is stored.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct WakeFilter {
    pub key: Option<Key>,
    pub from_anyone: bool,
}

#[derive(FromRow)]
pub(super) struct WakeRow {
    session_id: i32,
    seq: Seq,
    at: Time,
    #[sqlx(json)]
    cause: Cause,
    by_person: bool,
    stranger: Option<i64>,
}

impl From<WakeRow> for Wake {
    fn from(WakeRow { session_id, seq, at, cause, by_person, stranger }: WakeRow) -> Self {
        let (session, stranger) = (SessionId(session_id), stranger.map(PersonId));
        Self { session, seq, at, cause, by_person, stranger }
    }
}

impl ProjectTx {
    /// For each item, event and verb: the session behind the item's last such event before that one.
    pub async fn last_sessions(
        &mut self,
        asked: &[(ItemId, Seq, &str)],
    ) -> Result<Vec<Option<SessionId>>, Fault> {
        let query = self.query(
            "SELECT (SELECT session_id FROM events e
                     WHERE org_id = $1 AND project_id = $2 AND e.item >= asked.item
                       AND (e.item, e.seq) < (asked.item, asked.seq) AND e.verb = asked.verb
                     ORDER BY e.item DESC, e.seq DESC LIMIT 1)
             FROM unnest($3::integer[], $4::bigint[], $5::text[]) WITH ORDINALITY asked (item, seq, verb, nth)
             ORDER BY nth",
        );
        let (items, seqs, verbs): (Vec<_>, Vec<_>, Vec<_>) =
            asked.iter().map(|&(item, seq, verb)| (item.0, seq, verb)).collect();
        let found: Vec<(Option<i32>,)> =
            query.bind(items).bind(seqs).bind(verbs).fetch_all(self.conn()).await?;
        Ok(found.into_iter().map(|(id,)| id.map(SessionId)).collect())
    }

    /// Those of the sessions that still exist.
    pub async fn addressees(
        &mut self,
        sessions: &[SessionId],
    ) -> Result<HashMap<SessionId, Addressee>, Fault> {
        let query = self.query(
            "SELECT s.id, c.id, c.person_id, coalesce(s.watch -> 'parent', 'null')
             FROM sessions s JOIN credentials c ON c.id = s.credential_id
             WHERE s.id = ANY ($3) AND $1 = ANY (s.seat_orgs) AND $2 = ANY (s.seat_projects)",
        );
        let ids = Vec::from_iter(sessions.iter().map(|session| session.0));
        let found: Vec<(i32, i64, i64, Json<_>)> = query.bind(ids).fetch_all(self.conn()).await?;
        let typed = |(id, credential, person, Json(parent))| {
            let (credential, person) = (CredentialId(credential), PersonId(person));
            (SessionId(id), Addressee { credential, person, parent })
        };
        Ok(found.into_iter().map(typed).collect())
    }

    /// Of two for one session and event, the first is kept.
    pub async fn add_wakes(&mut self, wakes: &[(CredentialId, Wake)]) -> Result<(), Fault> {
        let insert = self.statement(
            "INSERT INTO wakes (org_id, project_id, session_id, seq, credential_id, at, cause, by_person, stranger)
             SELECT $1, $2, session_id, seq, credential_id, at, cause, by_person, stranger
             FROM jsonb_populate_recordset(NULL::wakes, $3)
             WHERE EXISTS (SELECT FROM sessions WHERE id = session_id OFFSET 0) ON CONFLICT DO NOTHING",
        );
        let record = |(credential, wake): &(CredentialId, Wake)| {
            let Wake { session, seq, at, cause, by_person, stranger } = wake;
            json!({
                "session_id": session.0, "seq": seq, "credential_id": credential, "at": at,
                "cause": cause, "by_person": by_person, "stranger": stranger,
            })
        };
        insert.bind(Json(Vec::from_iter(wakes.iter().map(record)))).execute(self.conn()).await?;
        Ok(())
    }

    /// What people did for any session of the credential after an event, in order: one wake for each
    /// event.
    pub async fn wakes_of_credential(
        &mut self,
        credential: CredentialId,
        filter: WakeFilter,
        after: Seq,
        limit: usize,
    ) -> Result<Vec<Wake>, Fault> {
        let query = self.query(
            "SELECT DISTINCT ON (seq) * FROM wakes
             WHERE org_id = $1 AND project_id = $2 AND credential_id = $3 AND by_person AND seq > $4
               AND (stranger IS NULL OR $5) AND ($6::text IS NULL OR cause ->> 'key' = $6)
             ORDER BY seq, session_id LIMIT $7",
        );
        let query = query.bind(credential.0).bind(after).bind(filter.from_anyone);
        let query = query.bind(filter.key.map(|key| key.to_string())).bind(rows(limit));
        let found: Vec<WakeRow> = query.fetch_all(self.conn()).await?;
        Ok(found.into_iter().map(Wake::from).collect())
    }

    /// The last of those that happened before `moment`.
    pub async fn last_wake_before(
        &mut self,
        credential: CredentialId,
        moment: Time,
    ) -> Result<Option<Seq>, Fault> {
        let query = self.query(
            "SELECT max(seq) FROM wakes
             WHERE org_id = $1 AND project_id = $2 AND credential_id = $3 AND by_person AND at < $4",
        );
        Ok(query.bind(credential.0).bind(moment).fetch_one(self.conn()).await.map(|(seq,)| seq)?)
    }
}
