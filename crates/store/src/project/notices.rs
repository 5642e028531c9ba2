//! A project's notices, and what each channel shows of them.

use std::time::Duration;

use lists::{Event, ItemId, PersonId, Seq, SessionId, Time};
use serde::{Serialize, de::DeserializeOwned};
use serde_json::json;
use sqlx::{FromRow, types::Json};

use super::{ProjectTx, items::numbers};
use crate::{
    Fault,
    directory::{Channel, NoticeKind},
};

/// Something that happened, for one person.
#[derive(Clone, Debug, FromRow)]
pub struct Notice {
    pub id: i64,
    #[sqlx(rename = "person_id", try_from = "i64")]
    pub person: PersonId,
    pub kind: NoticeKind,
    item: Option<i32>,
    pub seq: Seq,
    pub at: Time,
}

impl Notice {
    pub fn new(person: PersonId, kind: NoticeKind, event: &Event) -> Self {
        let item = event.item.as_ref().map(|item| item.key.id.0);
        let id = rand::random_range(1..i64::MAX);
        Self { id, person, kind, item, seq: event.seq, at: event.at }
    }

    /// None for a message.
    pub fn item(&self) -> Option<ItemId> {
        self.item.map(ItemId)
    }
}

/// What a channel's notices of a project need to know of the two.
#[derive(Clone, Debug, FromRow)]
pub struct Letterhead {
    /// `org/project`
    pub path: String,
    pub name: String,
    pub titles_in_notices: bool,
    /// Only a verified one.
    pub email: Option<String>,
    pub time_zone: Option<String>,
    pub may_edit: bool,
}

impl ProjectTx {
    pub async fn notices_on(&mut self, items: &[ItemId]) -> Result<Vec<Notice>, Fault> {
        let query = self.query(
            "SELECT n.* FROM unnest($3::integer[]) asked (id), LATERAL (
                 SELECT * FROM notices WHERE org_id = $1 AND project_id = $2 AND item = asked.id OFFSET 0) n",
        );
        Ok(query.bind(numbers(items)).fetch_all(self.conn()).await?)
    }

    /// Oldest first.
    pub async fn notices_for(&mut self, person: PersonId) -> Result<Vec<Notice>, Fault> {
        let query = self.query(
            "SELECT * FROM notices WHERE org_id = $1 AND project_id = $2 AND person_id = $3 ORDER BY seq, id",
        );
        Ok(query.bind(person.0).fetch_all(self.conn()).await?)
    }

    /// Leaves out those that are there already, or that no channel wants. Gives whom the rest are for.
    pub async fn add_notices(&mut self, notices: &[Notice]) -> Result<Vec<PersonId>, Fault> {
        let insert = self.query(
            "INSERT INTO notices (org_id, project_id, person_id, id, kind, item, seq, at)
             SELECT $1, $2, person_id, id, kind, item, seq, at FROM jsonb_populate_recordset(NULL::notices, $3) n
             WHERE EXISTS (SELECT FROM channels c WHERE c.person_id = n.person_id AND n.kind = ANY (c.kinds) OFFSET 0)
               AND NOT EXISTS (
                   SELECT FROM notice_settings s WHERE s.person_id = n.person_id AND $2 = ANY (s.muted_projects) OFFSET 0)
             ON CONFLICT DO NOTHING RETURNING person_id",
        );
        let record = |Notice { id, person, kind, item, seq, at }: &Notice| json!({ "id": id, "person_id": person, "kind": kind, "item": item, "seq": seq, "at": at });
        let insert = insert.bind(Json(Vec::from_iter(notices.iter().map(record))));
        Ok(insert.fetch_all(self.conn()).await?.into_iter().map(|(id,)| PersonId(id)).collect())
    }

    pub async fn delete_notices(&mut self, notices: &[Notice]) -> Result<(), Fault> {
        let delete = self.statement(
            "DELETE FROM notices n USING unnest($3::bigint[], $4::bigint[]) gone (person, id)
             WHERE n.org_id = $1 AND n.project_id = $2 AND n.person_id = gone.person AND n.id = gone.id",
        );
        let (people, ids): (Vec<_>, Vec<_>) = notices.iter().map(|it| (it.person.0, it.id)).unzip();
        delete.bind(people).bind(ids).execute(self.conn()).await?;
        Ok(())
    }

    /// The person to whom a session sent this message, if they have not dealt with it.
    pub async fn unread_by(
        &mut self,
        session: SessionId,
        seq: Seq,
    ) -> Result<Option<PersonId>, Fault> {
        let query = self.query(
            "SELECT person_id FROM messages
             WHERE org_id = $1 AND project_id = $2 AND session_id = $3 AND seq = $4 AND to_person AND pending",
        );
        let found = query.bind(session.0).bind(seq).fetch_optional(self.conn()).await?;
        Ok(found.map(|(id,)| PersonId(id)))
    }

    /// Those of these messages to the person that they have not dealt with.
    pub async fn unread_among(
        &mut self,
        person: PersonId,
        seqs: &[Seq],
    ) -> Result<Vec<Event>, Fault> {
        let query = self.query(
            "SELECT (SELECT body FROM events WHERE org_id = $1 AND project_id = $2 AND seq = m.seq) FROM messages m
             WHERE org_id = $1 AND project_id = $2 AND person_id = $3 AND to_person AND pending AND seq = ANY ($4)",
        );
        self.fetch_events(query.bind(person.0).bind(seqs)).await
    }

    pub async fn channels_of(&mut self, people: &[PersonId]) -> Result<Vec<i64>, Fault> {
        let query = self.query("SELECT id FROM channels WHERE person_id = ANY ($3)");
        let people = Vec::from_iter(people.iter().map(|person| person.0));
        Ok(query.bind(people).fetch_all(self.conn()).await?.into_iter().map(|(id,)| id).collect())
    }

    /// None unless the channel's person is on the project, and the project is in use.
    pub async fn letterhead(&mut self, channel: &Channel) -> Result<Option<Letterhead>, Fault> {
        let query = self.query(
            "SELECT o.slug || '/' || p.slug AS path, p.name, o.titles_in_notices, who.time_zone,
                    CASE WHEN who.email_verified_at IS NOT NULL THEN who.email END AS email,
                    m.role <> 'member' OR pm.role = 'editor' AS may_edit
             FROM people who, projects p, orgs o, members m LEFT JOIN project_members pm
                 ON pm.org_id = $1 AND pm.project_id = $2 AND pm.person_id = $3
             WHERE who.id = $3 AND m.org_id = $1 AND m.person_id = $3 AND o.id = $1 AND o.suspended_at IS NULL
               AND p.org_id = $1 AND p.id = $2 AND p.archived_at IS NULL
               AND (m.role <> 'member' OR pm.role IS NOT NULL)
               AND NOT EXISTS (SELECT FROM credentials c WHERE id = $4 AND (
                   $1 = ANY (barred_orgs) OR $1 <> ALL (reach_orgs) OR unmet_rule(c, $1, m.role) IS NOT NULL))",
        );
        let query = query.bind(channel.person.0).bind(channel.credential.0);
        Ok(query.fetch_optional(self.conn()).await?)
    }

    /// Takes a channel's outbox for so long. None if another job has it, or the project has gone.
    pub async fn take_outbox<T: DeserializeOwned + Send + Unpin + 'static>(
        &mut self,
        channel: i64,
        lease: Duration,
    ) -> Result<Option<T>, Fault> {
        let take = self.query(
            "INSERT INTO outboxes AS o (org_id, project_id, channel_id, busy_until)
             SELECT $1, $2, $3, clock() + $4 FROM heads WHERE org_id = $1 AND project_id = $2
             ON CONFLICT (org_id, project_id, channel_id) DO UPDATE SET busy_until = excluded.busy_until
             WHERE (o.busy_until > clock()) IS NOT TRUE RETURNING state",
        );
        let taken = take.bind(channel).bind(lease).fetch_optional(self.conn()).await?;
        Ok(taken.map(|(Json(state),)| state))
    }

    pub async fn give_outbox_back(
        &mut self,
        channel: i64,
        state: &(impl Serialize + Sync),
    ) -> Result<(), Fault> {
        let give = self.statement(
            "UPDATE outboxes SET state = $4, busy_until = NULL
             WHERE org_id = $1 AND project_id = $2 AND channel_id = $3",
        );
        give.bind(channel).bind(Json(state)).execute(self.conn()).await?;
        Ok(())
    }
}
