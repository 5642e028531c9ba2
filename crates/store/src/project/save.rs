//! Writing what a call did, as a rule in one statement that holds only the parts it needs.

use lists::{
    Event, Item, ItemId, Note, Time,
    rules::{Changes, ItemTerms, Turn},
};
use sqlx::types::Json;

use super::{
    Heard, ProjectTx, RetryKey,
    activity::count_work,
    events::FORM,
    hearing,
    parts::Parts,
    row::{ItemRecord, UPSERT},
};
use crate::Fault;

/// Rows in one statement, which bounds the memory that a large import takes on both sides.
const BATCH: usize = 2_000;

impl ProjectTx {
    pub async fn save(
        &mut self,
        turn: &Turn,
        changes: &Changes,
        heard: Option<Heard>,
        reply: Option<(&RetryKey, String)>,
    ) -> Result<(), Fault> {
        self.save_arrangement(changes).await?;
        self.save_policy(changes).await?;
        self.save_note_history(changes).await?;
        self.save_undone(changes).await?;
        let parts = &mut self.parts();
        hearing::forget_decisions(parts, &changes.events);
        self.in_batches(parts, &changes.removed_terms, remove_terms).await?;
        self.in_batches(parts, &changes.removed_needs, remove_needs).await?;
        self.in_batches(parts, &changes.removed_notes, remove_notes).await?;
        // What was removed may be added again.
        self.run(parts).await?;
        self.in_batches(parts, &changes.items, put_items).await?;
        self.in_batches(parts, &changes.added_terms, add_terms).await?;
        self.in_batches(parts, &changes.added_needs, add_needs).await?;
        self.in_batches(parts, &changes.added_notes, add_notes).await?;
        self.in_batches(parts, &changes.events, add_events).await?;
        self.in_batches(parts, &changes.thread_entries, super::messages::add).await?;
        count_work(parts, &changes.work_counts);
        hearing::add_decisions(parts, &changes.events);
        move_head(parts, turn, changes);
        if let Some(heard) = heard {
            hearing::record(parts, turn, heard);
        }
        if let Some((key, reply)) = reply {
            keep_reply(parts, key, reply, turn.now);
        }
        self.run(parts).await
    }

    /// Writes each full batch of rows at once, and leaves the rest among the parts.
    async fn in_batches<Row>(
        &mut self,
        parts: &mut Parts,
        rows: &[Row],
        write: fn(&mut Parts, &[Row]),
    ) -> Result<(), Fault> {
        for rows in rows.chunks(BATCH) {
            write(parts, rows);
            if rows.len() == BATCH {
                self.run(parts).await?;
            }
        }
        Ok(())
    }
}

fn put_items(parts: &mut Parts, items: &[Item]) {
    parts.add(UPSERT).bind_records(items.iter().map(ItemRecord));
}

fn remove_terms(parts: &mut Parts, terms: &[ItemTerms]) {
    let sql = "DELETE FROM terms WHERE ctid = ANY (ARRAY(
        SELECT (SELECT ctid FROM terms
                WHERE org_id = $1 AND project_id = $2 AND term = gone.term AND serial = t.serial
                  AND part = t.part)
        FROM unnest($3::integer[], $4::integer[], $5::integer[], $6::text[]) t (item, serial, part, lines),
             unnest(string_to_array(t.lines, E'\\n')) gone (term)))";
    bind_terms(parts.add(sql), terms);
}

pub(super) fn add_terms(parts: &mut Parts, terms: &[ItemTerms]) {
    let sql = "INSERT INTO terms (org_id, project_id, serial, item, part, term)
        SELECT $1, $2, t.serial, t.item, t.part, term
        FROM unnest($3::integer[], $4::integer[], $5::integer[], $6::text[]) t (item, serial, part, lines),
             unnest(string_to_array(t.lines, E'\\n')) term
        ON CONFLICT DO NOTHING";
    bind_terms(parts.add(sql), terms);
}

fn bind_terms(parts: &mut Parts, terms: &[ItemTerms]) {
    let (items, serials, of_parts, lines): (Vec<_>, Vec<_>, Vec<_>, Vec<_>) =
        terms.iter().map(|it| (it.item.0, it.serial, it.part.0, &it.lines[..])).collect();
    parts.bind(items).bind(serials).bind(of_parts).bind(lines);
}

fn remove_needs(parts: &mut Parts, needs: &[(ItemId, ItemId)]) {
    let sql = "DELETE FROM dependents WHERE ctid = ANY (ARRAY(
        SELECT (SELECT ctid FROM dependents
                WHERE org_id = $1 AND project_id = $2 AND need = gone.need AND item = gone.item)
        FROM unnest($3::integer[], $4::integer[]) gone (item, need)))";
    bind_needs(parts.add(sql), needs);
}

fn add_needs(parts: &mut Parts, needs: &[(ItemId, ItemId)]) {
    let sql = "INSERT INTO dependents (org_id, project_id, item, need)
        SELECT $1, $2, * FROM unnest($3::integer[], $4::integer[])";
    bind_needs(parts.add(sql), needs);
}

fn bind_needs(parts: &mut Parts, needs: &[(ItemId, ItemId)]) {
    let (items, needs): (Vec<_>, Vec<_>) = needs.iter().map(|(i, n)| (i.0, n.0)).unzip();
    parts.bind(items).bind(needs);
}

fn remove_notes(parts: &mut Parts, notes: &[(ItemId, i32)]) {
    let sql = "DELETE FROM notes WHERE ctid = ANY (ARRAY(
        SELECT (SELECT ctid FROM notes
                WHERE org_id = $1 AND project_id = $2 AND item = gone.item AND number = gone.number)
        FROM unnest($3::integer[], $4::integer[]) gone (item, number)))";
    let (items, numbers): (Vec<_>, Vec<_>) = notes.iter().map(|(item, n)| (item.0, *n)).unzip();
    parts.add(sql).bind(items).bind(numbers);
}

fn add_notes(parts: &mut Parts, notes: &[(ItemId, Note)]) {
    let sql = "INSERT INTO notes (org_id, project_id, item, number, summary, body, author, at)
        SELECT $1, $2, item, number, summary, body, author, at
        FROM json_populate_recordset(NULL::notes, $3::json)";
    let record = |(item, note): &(ItemId, Note)| {
        serde_json::json!({
            "item": item, "number": note.number, "summary": note.summary,
            "body": note.body, "author": note.author, "at": note.at,
        })
    };
    parts.add(sql).bind_records(notes.iter().map(record));
}

/// As arrays, since `json_populate_recordset` takes several times as long over a nested body.
fn add_events(parts: &mut Parts, events: &[Event]) {
    let sql = "INSERT INTO events (org_id, project_id, seq, at, item, session_id, audience, verb, form, body)
        SELECT $1, $2, seq, at, item, session_id, audience::integer[], verb, $3, body
        FROM unnest($4::bigint[], $5::timestamptz[], $6::integer[], $7::integer[], $8::text[], $9::text[], $10::jsonb[])
             e (seq, at, item, session_id, audience, verb, body)";
    // An array can't hold arrays of different lengths, so each audience goes as its literal.
    let audience = |event: &Event| {
        let sessions = event.audience.as_ref()?.iter().map(|session| session.0.to_string());
        Some(format!("{{{}}}", Vec::from_iter(sessions).join(",")))
    };
    let all = || events.iter();
    parts.add(sql).bind(FORM).bind(Vec::from_iter(all().map(|event| event.seq)));
    parts.bind(Vec::from_iter(all().map(|event| event.at)));
    parts.bind(Vec::from_iter(all().map(|event| event.item.as_ref().map(|item| item.key.id.0))));
    parts.bind(Vec::from_iter(all().map(|event| event.actor.session().map(|session| session.0))));
    parts.bind(Vec::from_iter(all().map(audience)));
    parts.bind(Vec::from_iter(all().map(|event| event.what.verb())));
    parts.bind(Vec::from_iter(all().map(Json)));
}

fn move_head(parts: &mut Parts, turn: &Turn, changes: &Changes) {
    let Some(last) = changes.events.last() else { return };
    // A new claim can lapse no later than its holder's lease, or at once if that has ended.
    let sql = "UPDATE heads SET last_event = $3, keys_used = coalesce($4, keys_used),
            lists = coalesce($8, lists),
            next_lapse = least(next_lapse, (
                SELECT CASE WHEN term = $6 THEN lease_until ELSE $7 END FROM sessions WHERE id = $5))
        WHERE org_id = $1 AND project_id = $2";
    let me = turn.actor.session();
    let claimant = me.filter(|_| changes.items.iter().any(|item| item.holder() == me));
    parts.add(sql).bind(last.seq).bind(changes.keys_used);
    parts.bind(claimant.map(|session| session.0)).bind(turn.term).bind(turn.now);
    parts.bind(changes.lists.as_ref().map(Json));
}

fn keep_reply(parts: &mut Parts, key: &RetryKey, reply: String, now: Time) {
    let sql = "INSERT INTO replies (credential_id, key, request, org_id, project_id, reply, at)
        VALUES (current_credential(), $3, $4, $1, $2, $5, $6)
        ON CONFLICT (credential_id, key) DO UPDATE
        SET request = $4, org_id = $1, project_id = $2, reply = $5, at = $6";
    parts.add(sql).bind(&key.digest[..]).bind(&key.request[..]).bind(reply).bind(now);
}
