//! Writing what a call did. A part with nothing to write costs no round trip.

use lists::{
    Event, Item, ItemId, Seq, SessionId,
    rules::{Changes, ItemTerms, Turn},
    text,
};
use serde::Serialize;
use sqlx::types::Json;

use super::{ProjectTx, RetryKey, events::FORM, facts::letters, row::ItemRecord};
use crate::Fault;

/// Rows in one statement, which bounds the memory that a large import takes on both sides.
const BATCH: usize = 2_000;

/// What a session's reply told it.
#[derive(Clone, Copy, Debug)]
pub struct Heard {
    pub session: SessionId,
    pub cursor: Seq,
    /// It was given the whole list picture.
    pub listed: bool,
}

#[derive(Serialize)]
struct EventRecord<'a> {
    seq: Seq,
    at: lists::Time,
    item: Option<ItemId>,
    session_id: Option<i32>,
    audience: Option<Vec<i32>>,
    verb: &'static str,
    body: &'a Event,
}

impl<'a> From<&'a Event> for EventRecord<'a> {
    fn from(event: &'a Event) -> Self {
        Self {
            seq: event.seq,
            at: event.at,
            item: event.item.as_ref().map(|item| item.key.id),
            session_id: event.actor.session().map(|session| session.0),
            audience: event.audience.as_ref().map(|all| all.iter().map(|s| s.0).collect()),
            verb: event.what.verb(),
            body: event,
        }
    }
}

fn json<T: Serialize>(records: impl Iterator<Item = T>) -> Result<String, Fault> {
    serde_json::to_string(&records.collect::<Vec<_>>()).map_err(Fault::internal)
}

impl ProjectTx {
    pub async fn save(
        &mut self,
        turn: &Turn,
        changes: &Changes,
        heard: Option<Heard>,
        reply: Option<(&RetryKey, String)>,
    ) -> Result<(), Fault> {
        for items in changes.items.chunks(BATCH) {
            self.save_items(items).await?;
        }
        self.save_terms(changes).await?;
        self.save_needs(changes).await?;
        self.save_notes(changes).await?;
        self.save_arrangement(changes).await?;
        if changes.is_empty() && heard.is_none() && reply.is_none() {
            return Ok(());
        }

        // A new claim can lapse no later than its holder's lease, or at once if that has ended.
        let me = turn.actor.session();
        let claimant = me.filter(|_| changes.items.iter().any(|item| item.holder() == me));
        let (key, reply) = reply.unzip();
        self.statement(
            "WITH logged AS (
                 INSERT INTO events (org_id, project_id, seq, at, item, session_id, audience, verb, form, body)
                 SELECT $1, $2, seq, at, item, session_id, audience, verb, $4, body
                 FROM json_populate_recordset(NULL::events, $5::json)
             ), head AS (
                 UPDATE heads SET last_event = $6, keys_used = coalesce($7, keys_used),
                     next_lapse = least(next_lapse, (
                         SELECT CASE WHEN term = $9 THEN lease_until ELSE $3 END FROM sessions WHERE id = $8))
                 WHERE org_id = $1 AND project_id = $2 AND $6 IS NOT NULL
             ), counted AS (
                 INSERT INTO lists (org_id, project_id, letter, name, open, done)
                 SELECT $1, $2, letter, name, open, done FROM json_populate_recordset(NULL::lists, $10::json)
                 ON CONFLICT (org_id, project_id, letter)
                 DO UPDATE SET name = excluded.name, open = excluded.open, done = excluded.done
             ), seat AS (
                 UPDATE seats SET cursor = greatest(cursor, $12), listed = listed OR $13
                 WHERE org_id = $1 AND project_id = $2 AND session_id = $11
             )
             INSERT INTO replies (credential_id, key, request, org_id, project_id, reply, at)
             SELECT current_credential(), $14, $15, $1, $2, $16, $3 WHERE $14 IS NOT NULL
             ON CONFLICT (credential_id, key) DO UPDATE
             SET request = excluded.request, org_id = $1, project_id = $2, reply = excluded.reply, at = $3",
        )
        .bind(turn.now)
        .bind(FORM)
        .bind(json(changes.events.iter().map(EventRecord::from))?)
        .bind(changes.events.last().map(|event| event.seq))
        .bind(changes.keys_used)
        .bind(claimant.map(|session| session.0))
        .bind(turn.term)
        .bind(json(changes.lists.iter())?)
        .bind(heard.map(|heard| heard.session.0))
        .bind(heard.map(|heard| heard.cursor))
        .bind(heard.map(|heard| heard.listed))
        .bind(key.map(|key| &key.digest[..]))
        .bind(key.map(|key| &key.request[..]))
        .bind(reply)
        .execute(self.conn())
        .await?;
        Ok(())
    }

    async fn save_items(&mut self, items: &[Item]) -> Result<(), Fault> {
        macro_rules! upsert {
            ($($column:ident),*) => {
                concat!(
                    "INSERT INTO items (org_id, project_id, id", $(", ", stringify!($column),)* ")
                     SELECT $1, $2, id", $(", ", stringify!($column),)*
                    " FROM json_populate_recordset(NULL::items, $3::json)
                     ON CONFLICT (org_id, project_id, id) DO UPDATE SET id = excluded.id",
                    $(", ", stringify!($column), " = excluded.", stringify!($column),)*
                )
            };
        }
        #[rustfmt::skip]
        let sql = upsert!(
            serial, list, section, place, parent, title, fields, assignee, needs, question, version,
            version_author, version_base, claim, done, review, deleted_with, notes, last_note,
            summary, added_by, added_at, changed_at, waits_on, reserved_for, open_subtasks,
            done_subtasks, had_subtasks, was_needed, need_ids, state, holder, prio, ready, waiting,
            offered, assigned
        );
        let records = json(items.iter().map(ItemRecord::from))?;
        self.statement(sql).bind(records).execute(self.conn()).await?;
        Ok(())
    }

    async fn save_terms(&mut self, changes: &Changes) -> Result<(), Fault> {
        const REMOVE: &str = "DELETE FROM terms WHERE ctid = ANY (ARRAY(
            SELECT (SELECT ctid FROM terms
                    WHERE org_id = $1 AND project_id = $2 AND term = gone.term AND serial = t.serial)
            FROM unnest($3::integer[], $4::integer[], $5::text[]) t (item, serial, lines),
                 unnest(string_to_array(t.lines, E'\\n')) gone (term)))";
        const ADD: &str = "INSERT INTO terms (org_id, project_id, serial, item, term)
            SELECT $1, $2, t.serial, t.item, term
            FROM unnest($3::integer[], $4::integer[], $5::text[]) t (item, serial, lines),
                 unnest(string_to_array(t.lines, E'\\n')) term
            ON CONFLICT DO NOTHING";
        for (sql, terms) in [(REMOVE, &changes.removed_terms), (ADD, &changes.added_terms)] {
            for terms in terms.chunks(BATCH) {
                let columns =
                    |terms: &'_ ItemTerms| (terms.item.0, terms.serial, terms.lines.clone());
                let (items, serials, lines): (Vec<_>, Vec<_>, Vec<_>) =
                    terms.iter().map(columns).collect();
                self.statement(sql)
                    .bind(items)
                    .bind(serials)
                    .bind(lines)
                    .execute(self.conn())
                    .await?;
            }
        }
        Ok(())
    }

    async fn save_needs(&mut self, changes: &Changes) -> Result<(), Fault> {
        const REMOVE: &str = "DELETE FROM dependents WHERE ctid = ANY (ARRAY(
            SELECT (SELECT ctid FROM dependents
                    WHERE org_id = $1 AND project_id = $2 AND need = gone.need AND item = gone.item)
            FROM unnest($3::integer[], $4::integer[]) gone (item, need)))";
        const ADD: &str = "INSERT INTO dependents (org_id, project_id, item, need)
            SELECT $1, $2, * FROM unnest($3::integer[], $4::integer[])";
        for (sql, pairs) in [(REMOVE, &changes.removed_needs), (ADD, &changes.added_needs)] {
            if !pairs.is_empty() {
                let (items, needs): (Vec<_>, Vec<_>) =
                    pairs.iter().map(|(i, n)| (i.0, n.0)).unzip();
                self.statement(sql).bind(items).bind(needs).execute(self.conn()).await?;
            }
        }
        Ok(())
    }

    async fn save_notes(&mut self, changes: &Changes) -> Result<(), Fault> {
        for (item, number) in &changes.removed_notes {
            self.statement("DELETE FROM notes WHERE org_id = $1 AND project_id = $2 AND item = $3 AND number = $4")
                .bind(item.0)
                .bind(number)
                .execute(self.conn())
                .await?;
        }
        for notes in changes.added_notes.chunks(BATCH) {
            let record = |(item, note): &(ItemId, lists::Note)| {
                serde_json::json!({
                    "item": item, "number": note.number, "summary": note.summary,
                    "body": note.body, "author": note.author, "at": note.at,
                })
            };
            self.statement(
                "INSERT INTO notes (org_id, project_id, item, number, summary, body, author, at)
                 SELECT $1, $2, item, number, summary, body, author, at
                 FROM json_populate_recordset(NULL::notes, $3::json)",
            )
            .bind(json(notes.iter().map(record))?)
            .execute(self.conn())
            .await?;
        }
        Ok(())
    }

    /// Sections, views, removed lists and the origins of imported items.
    async fn save_arrangement(&mut self, changes: &Changes) -> Result<(), Fault> {
        if !changes.removed_lists.is_empty() {
            self.statement(
                "WITH emptied AS (
                     DELETE FROM sections WHERE org_id = $1 AND project_id = $2 AND list = ANY ($3))
                 DELETE FROM lists WHERE org_id = $1 AND project_id = $2 AND letter = ANY ($3)",
            )
            .bind(letters(&changes.removed_lists))
            .execute(self.conn())
            .await?;
        }
        for (list, key) in &changes.removed_sections {
            self.statement("DELETE FROM sections WHERE org_id = $1 AND project_id = $2 AND list = $3 AND name_key = $4")
                .bind(list.to_string())
                .bind(key)
                .execute(self.conn())
                .await?;
        }
        if !changes.sections.is_empty() {
            let columns = changes.sections.iter().map(|section| {
                (
                    section.list.to_string(),
                    text::name_key(&section.name),
                    &section.name[..],
                    &section.rank.0[..],
                )
            });
            let (lists, keys, names, ranks): (Vec<_>, Vec<_>, Vec<_>, Vec<_>) = columns.collect();
            self.statement(
                "INSERT INTO sections (org_id, project_id, list, name_key, name, rank)
                 SELECT $1, $2, * FROM unnest($3::text[], $4::text[], $5::text[], $6::bytea[])
                 ON CONFLICT (org_id, project_id, list, name_key)
                 DO UPDATE SET name = excluded.name, rank = excluded.rank",
            )
            .bind(lists)
            .bind(keys)
            .bind(names)
            .bind(ranks)
            .execute(self.conn())
            .await?;
        }
        if let Some(key) = &changes.removed_view {
            self.statement(
                "DELETE FROM views WHERE org_id = $1 AND project_id = $2 AND name_key = $3",
            )
            .bind(key)
            .execute(self.conn())
            .await?;
        }
        if let Some(seed) = changes.key_seed {
            self.statement("UPDATE heads SET key_seed = $3 WHERE org_id = $1 AND project_id = $2")
                .bind(seed)
                .execute(self.conn())
                .await?;
        }
        for view in &changes.views {
            self.statement(
                "INSERT INTO views (org_id, project_id, name_key, view) VALUES ($1, $2, $3, $4)",
            )
            .bind(text::name_key(&view.name))
            .bind(Json(view))
            .execute(self.conn())
            .await?;
        }
        if !changes.origins.is_empty() {
            let (origins, items): (Vec<_>, Vec<_>) =
                changes.origins.iter().map(|(origin, item)| (&origin[..], item.0)).unzip();
            self.statement(
                "INSERT INTO origins (org_id, project_id, origin, item)
                 SELECT $1, $2, * FROM unnest($3::bytea[], $4::integer[]) ON CONFLICT DO NOTHING",
            )
            .bind(origins)
            .bind(items)
            .execute(self.conn())
            .await?;
        }
        Ok(())
    }
}
