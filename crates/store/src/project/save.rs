//! Writing what calls did, as a rule in one statement that holds only the parts it needs.

use std::collections::HashSet;

use lists::{
    Event, Item, ItemId, Note,
    rules::{Changes, ItemTerms},
};
use sqlx::types::Json;

use super::{
    Mode, ProjectTx, Record,
    activity::count_work,
    events::FORM,
    hearing, messages,
    parts::Parts,
    row::{ItemRecord, UPSERT},
    ticks,
};
use crate::Fault;

/// Rows in one statement, which bounds the memory that a large import takes on both sides.
const BATCH: usize = 2_000;
/// How many stamps and ids `heads.trail` keeps.
const TRAIL: usize = 48;

/// Names a state of a project. It is larger than any item's id, beside which it stands in a trail.
#[derive(Clone, Copy)]
pub(super) struct Stamp(pub i64);

impl Stamp {
    pub fn random() -> Self {
        Self(rand::random_range(1 << 32..i64::MAX))
    }
}

impl ProjectTx {
    pub async fn save(&mut self, record: &Record) -> Result<(), Fault> {
        self.save_apart(&record.changes).await?;
        // Also without an event: reports and branches are part of what a node remembers.
        let holds_lock = matches!(self.mode, Mode::Transaction { holds_lock: true, .. });
        for statement in Plan::of(&[record], holds_lock.then(Stamp::random)).0 {
            let parts = &mut self.parts();
            statement.into_iter().for_each(|add| add(parts));
            self.run(parts).await?;
        }
        Ok(())
    }

    /// The rarer changes, each of which is a statement of its own.
    pub(super) async fn save_apart(&mut self, changes: &Changes) -> Result<(), Fault> {
        self.save_arrangement(changes).await?;
        self.save_policy(changes).await?;
        self.save_note_history(changes).await?;
        self.save_undone(changes).await?;
        self.save_links(changes).await?;
        self.mend_ticks(changes).await
    }
}

type AddPart<'a> = Box<dyn FnOnce(&mut Parts) + Send + 'a>;

/// Statements whose rows are encoded only when their turn comes.
pub(super) struct Plan<'a>(Vec<Vec<AddPart<'a>>>);

impl<'a> Plan<'a> {
    /// `records` are in the order in which they were decided.
    pub fn of(records: &'a [&'a Record], stamp: Option<Stamp>) -> Self {
        let mut plan = Self(vec![Vec::new()]);
        let all = || records.iter().map(|record| &record.changes);
        let events = move || all().flat_map(|it| &it.events);
        let mut seen = HashSet::new();
        let mut items: Vec<_> = all()
            .flat_map(|it| &it.items)
            .map(Box::as_ref)
            .rev()
            .filter(|item| seen.insert(item.id))
            .collect();
        items.reverse();

        plan.add(move |parts| hearing::forget_decisions(parts, events()));
        plan.add_rows(all().flat_map(|it| &it.removed_terms), remove_terms);
        plan.add_rows(all().flat_map(|it| &it.removed_needs), remove_needs);
        plan.add_rows(all().flat_map(|it| &it.removed_notes), remove_notes);
        // An edited note and its terms are added again, and so is a decision that is made anew.
        if all().any(|it| !it.removed_notes.is_empty()) || events().any(Event::is_decision) {
            plan.0.push(Vec::new());
        }
        plan.add_rows(items.iter().copied(), put_items);
        plan.add_rows(all().flat_map(|it| &it.added_terms), add_terms);
        plan.add_rows(all().flat_map(|it| &it.added_needs), add_needs);
        plan.add_rows(all().flat_map(|it| &it.added_notes), add_notes);
        plan.add_rows(events(), add_events);
        plan.add_rows(all().flat_map(|it| &it.thread_entries), messages::add);
        plan.add_rows(all().flat_map(|it| &it.awaited_receipts), super::receipts::add);
        plan.add(move |parts| {
            count_work(parts, records.iter().map(|record| &record.changes.work_counts));
            ticks::add_ticks(parts, records);
            hearing::add_decisions(parts, events());
            if let Some(stamp) = stamp {
                move_head(parts, records, &items, stamp);
            }
            hearing::move_seats(parts, records);
            records.iter().for_each(|record| hearing::note_told(parts, record));
            keep_replies(parts, records);
        });
        plan
    }

    /// None unless it is one statement, all of which is under the guard of `parts`.
    pub fn into_one(self, mut parts: Parts) -> Option<Parts> {
        let [statement] = <[_; 1]>::try_from(self.0).ok()?;
        statement.into_iter().for_each(|add| add(&mut parts));
        parts.is_guarded().then_some(parts)
    }

    fn add(&mut self, part: impl FnOnce(&mut Parts) + Send + 'a) {
        self.0.last_mut().expect("a plan has a statement").push(Box::new(part));
    }

    /// Each full batch of rows ends a statement.
    fn add_rows<Row: Sync + 'a>(
        &mut self,
        rows: impl Iterator<Item = &'a Row>,
        write: fn(&mut Parts, &[&Row]),
    ) {
        for rows in Vec::from_iter(rows).chunks(BATCH).map(<[_]>::to_vec) {
            let is_full = rows.len() == BATCH;
            self.add(move |parts| write(parts, &rows));
            self.0.extend(is_full.then(Vec::new));
        }
    }
}

fn put_items(parts: &mut Parts, items: &[&Item]) {
    parts.add(UPSERT).bind_records(items.iter().copied().map(ItemRecord));
}

fn remove_terms(parts: &mut Parts, terms: &[&ItemTerms]) {
    let sql = "DELETE FROM terms WHERE ctid = ANY (ARRAY(
        SELECT (SELECT ctid FROM terms
                WHERE org_id = $1 AND project_id = $2 AND term = gone.term AND serial = t.serial
                  AND part = t.part)
        FROM unnest($3::integer[], $4::integer[], $5::integer[], $6::text[]) t (item, serial, part, lines),
             unnest(string_to_array(t.lines, E'\\n')) gone (term) WHERE $0))";
    bind_terms(parts.add(sql), terms);
}

pub(super) fn add_terms(parts: &mut Parts, terms: &[&ItemTerms]) {
    let sql = "INSERT INTO terms (org_id, project_id, serial, item, part, term)
        SELECT $1, $2, t.serial, t.item, t.part, term
        FROM unnest($3::integer[], $4::integer[], $5::integer[], $6::text[]) t (item, serial, part, lines),
             unnest(string_to_array(t.lines, E'\\n')) term WHERE $0
        ON CONFLICT DO NOTHING";
    bind_terms(parts.add(sql), terms);
}

fn bind_terms(parts: &mut Parts, terms: &[&ItemTerms]) {
    let (items, serials, of_parts, lines): (Vec<_>, Vec<_>, Vec<_>, Vec<_>) =
        terms.iter().map(|it| (it.item.0, it.serial, it.part.0, &it.lines[..])).collect();
    parts.bind(items).bind(serials).bind(of_parts).bind(lines);
}

fn remove_needs(parts: &mut Parts, needs: &[&(ItemId, ItemId)]) {
    let sql = "DELETE FROM dependents WHERE ctid = ANY (ARRAY(
        SELECT (SELECT ctid FROM dependents
                WHERE org_id = $1 AND project_id = $2 AND need = gone.need AND item = gone.item)
        FROM unnest($3::integer[], $4::integer[]) gone (item, need) WHERE $0))";
    bind_needs(parts.add(sql), needs);
}

fn add_needs(parts: &mut Parts, needs: &[&(ItemId, ItemId)]) {
    let sql = "INSERT INTO dependents (org_id, project_id, item, need)
        SELECT $1, $2, * FROM unnest($3::integer[], $4::integer[]) WHERE $0";
    bind_needs(parts.add(sql), needs);
}

fn bind_needs(parts: &mut Parts, needs: &[&(ItemId, ItemId)]) {
    let (items, needs): (Vec<_>, Vec<_>) = needs.iter().map(|(i, n)| (i.0, n.0)).unzip();
    parts.bind(items).bind(needs);
}

fn remove_notes(parts: &mut Parts, notes: &[&(ItemId, i32)]) {
    let sql = "DELETE FROM notes WHERE ctid = ANY (ARRAY(
        SELECT (SELECT ctid FROM notes
                WHERE org_id = $1 AND project_id = $2 AND item = gone.item AND number = gone.number)
        FROM unnest($3::integer[], $4::integer[]) gone (item, number)))";
    let (items, numbers): (Vec<_>, Vec<_>) = notes.iter().map(|(item, n)| (item.0, *n)).unzip();
    parts.add(sql).bind(items).bind(numbers);
}

fn add_notes(parts: &mut Parts, notes: &[&(ItemId, Note)]) {
    let sql = "INSERT INTO notes (org_id, project_id, item, number, summary, body, author, at)
        SELECT $1, $2, item, number, summary, body, author, at
        FROM json_populate_recordset(NULL::notes, $3::json) WHERE $0";
    let record = |(item, note): &(ItemId, Note)| {
        serde_json::json!({
            "item": item, "number": note.number, "summary": note.summary,
            "body": note.body, "author": note.author, "at": note.at,
        })
    };
    parts.add(sql).bind_records(notes.iter().copied().map(record));
}

/// As arrays, since `json_populate_recordset` takes several times as long over a nested body.
fn add_events(parts: &mut Parts, events: &[&Event]) {
    let sql = "INSERT INTO events (org_id, project_id, seq, at, item, session_id, audience, verb, form, body)
        SELECT $1, $2, seq, at, item, session_id, audience::integer[], verb, $3, body
        FROM unnest($4::bigint[], $5::timestamptz[], $6::integer[], $7::integer[], $8::text[], $9::text[], $10::jsonb[])
             e (seq, at, item, session_id, audience, verb, body) WHERE $0";
    // An array can't hold arrays of different lengths, so each audience goes as its literal.
    let audience = |event: &Event| {
        let sessions = event.audience.as_ref()?.iter().map(|session| session.0.to_string());
        Some(format!("{{{}}}", Vec::from_iter(sessions).join(",")))
    };
    let all = || events.iter().copied();
    parts.add(sql).bind(FORM).bind(Vec::from_iter(all().map(|event| event.seq)));
    parts.bind(Vec::from_iter(all().map(|event| event.at)));
    parts.bind(Vec::from_iter(all().map(|event| event.item.as_ref().map(|item| item.key.id.0))));
    parts.bind(Vec::from_iter(all().map(|event| event.actor.session().map(|session| session.0))));
    parts.bind(Vec::from_iter(all().map(audience)));
    parts.bind(Vec::from_iter(all().map(|event| event.what.verb())));
    parts.bind(Vec::from_iter(all().map(Json)));
}

fn move_head(parts: &mut Parts, records: &[&Record], items: &[&Item], stamp: Stamp) {
    macro_rules! update {
        ($claims:literal) => {
            concat!(
                "UPDATE heads SET last_event = coalesce($3, last_event), keys_used = coalesce($4, keys_used),
                     lists = coalesce($5, lists), stamp = $6,
                     trail = coalesce((trail || stamp || $7::bigint[])[cardinality(trail) + $8:], '{}'),
                     next_lapse = least(next_lapse, $9::timestamptz",
                $claims,
                ") WHERE org_id = $1 AND project_id = $2 AND $0"
            )
        };
    }
    let claimant = |Record { turn, changes, .. }: &&Record| {
        let me = turn.actor.session()?;
        changes.items.iter().any(|item| item.holder() == Some(me)).then_some((me.0, turn.term))
    };
    let (sessions, terms): (Vec<_>, Vec<_>) = records.iter().filter_map(claimant).unzip();
    let sql = match sessions.is_empty() {
        true => update!(""),
        // A new claim can lapse no later than its holder's lease, or at once if that has ended.
        false => update!(
            ", (SELECT min(CASE WHEN term = ($11::integer[])[array_position($10::integer[], id)]
                                 THEN lease_until ELSE clock() END)
                 FROM sessions WHERE id = ANY ($10))"
        ),
    };
    let newest = || records.iter().rev().map(|record| &record.changes);
    parts.add(sql).bind(newest().find_map(|it| it.events.last()).map(|event| event.seq));
    parts.bind(newest().find_map(|it| it.keys_used));
    parts.bind(newest().find_map(|it| it.lists.as_ref()).map(Json)).bind(stamp.0);

    // A node can follow the trail only over changes to items and additions to the log.
    let changes_more = |it: &Changes| {
        !(it.sections.is_empty() && it.removed_sections.is_empty() && it.removed_lists.is_empty())
            || it.erased_note.is_some()
            || it.instructions.is_some()
    };
    let can_follow = items.len() + 1 < TRAIL && !newest().any(changes_more);
    let ids = items.iter().map(|item| i64::from(item.id.0));
    let ids =
        can_follow.then(|| Vec::from_iter(ids.chain(parts.is_in_transaction().then_some(-1))));
    let first_kept = ids.as_ref().map(|ids| ids.len() as i32 + 2 - TRAIL as i32);
    parts.bind(ids).bind(first_kept).bind(items.iter().filter_map(|it| it.schedule.alarm()).min());

    if !sessions.is_empty() {
        parts.bind(sessions).bind(terms);
    }
}

fn keep_replies(parts: &mut Parts, records: &[&Record]) {
    // A key is free again once its reply has expired, which may be before it is swept.
    let sql = "INSERT INTO replies (org_id, project_id, at, credential_id, key, request, reply)
        SELECT $1, $2, clock(), * FROM unnest($3::bigint[], $4::bytea[], $5::bytea[], $6::text[]) WHERE $0
        ON CONFLICT (credential_id, key) DO UPDATE
        SET org_id = $1, project_id = $2, at = excluded.at, request = excluded.request, reply = excluded.reply";
    let replies = records.iter().filter_map(|record| record.reply.as_ref());
    let (credentials, keys, requests, texts): (Vec<_>, Vec<_>, Vec<_>, Vec<_>) = replies
        .map(|it| (it.credential.0, &it.key.digest[..], &it.key.request[..], &it.json[..]))
        .collect();
    if !keys.is_empty() {
        parts.add(sql).bind(credentials).bind(keys).bind(requests).bind(texts);
    }
}
