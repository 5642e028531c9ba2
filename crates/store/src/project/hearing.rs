//! What sessions have been told: their cursors, and which of people's notes and decisions.

use std::collections::HashMap;

use lists::{
    Event, Item, ItemId, Kind, Note, Seq, SessionId, What, limits,
    news::{Told, Unheard},
};
use serde_json::json;

use super::{
    ProjectTx, Record,
    items::{NoteRow, numbers},
    parts::Parts,
    rows,
};
use crate::Fault;

/// What a session's reply told it. The default changes nothing.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Heard {
    pub cursor: Option<Seq>,
    /// It was given the whole list picture.
    pub listed: bool,
    /// It has the project's instructions, as of this count of its briefings.
    pub instructed: Option<i32>,
    /// What has reached the agent.
    pub told: Told,
    /// Replaces what the program has fetched and may not have shown yet.
    pub inbox: Option<Told>,
}

/// No two of the records are one session's.
pub(super) fn move_seats(parts: &mut Parts, records: &[&Record]) {
    let sql = "UPDATE seats s SET cursor = greatest(s.cursor, new.cursor), listed = s.listed OR new.listed,
            instructed = greatest(s.instructed, new.instructed), last_tick = coalesce(new.last_tick, s.last_tick),
            inbox = nullif(coalesce(new.inbox, s.inbox), '{}')
        FROM json_populate_recordset(NULL::seats, $4::json) new
        WHERE s.org_id = $1 AND s.project_id = $2 AND s.session_id = ANY ($3)
          AND s.session_id = new.session_id AND $0";
    let moved = records.iter().filter(|record| record.moves_seat());
    let moved: Vec<_> = moved.filter_map(|it| Some((it.turn.actor.session()?.0, it))).collect();
    let row = |&(session, record): &(i32, &&Record)| {
        let Heard { cursor, listed, instructed, inbox, .. } = &record.heard;
        let inbox = inbox.as_ref().map(|it| if it.is_empty() { json!({}) } else { json!(it) });
        json!({
            "session_id": session, "cursor": cursor, "listed": listed, "instructed": instructed,
            "inbox": inbox, "last_tick": record.ticked_at(),
        })
    };
    if !moved.is_empty() {
        parts.add(sql).bind(Vec::from_iter(moved.iter().map(|(session, _)| *session)));
        parts.bind_records(moved.iter().map(row));
    }
}

pub(super) fn note_told(parts: &mut Parts, record: &Record) {
    let (Some(agent), told) = (record.turn.actor.agent(), &record.heard.told) else { return };
    if !told.notes.is_empty() {
        let sql = "INSERT INTO heard_notes (org_id, project_id, session_id, item, number)
            SELECT $1, $2, $3, * FROM unnest($4::integer[], $5::integer[]) WHERE $0 ON CONFLICT DO NOTHING";
        let (items, notes): (Vec<_>, Vec<_>) = told.notes.iter().map(|(id, n)| (id.0, *n)).unzip();
        parts.add(sql).bind(agent.session.0).bind(items).bind(notes);
    }
    if !told.messages.is_empty() {
        super::messages::mark_heard(parts, agent.session, told.messages.iter().copied().collect());
    }
    if !told.decisions.is_empty() {
        // A locked row is being heard by another session, or decided anew.
        let sql = "UPDATE decisions SET heard_by = $4 WHERE ctid = ANY (ARRAY(
            SELECT ctid FROM decisions
            WHERE org_id = $1 AND project_id = $2 AND heard_by IS NULL AND seq = ANY ($3) AND $0
            FOR NO KEY UPDATE SKIP LOCKED))";
        parts.add(sql).bind(Vec::from_iter(told.decisions.iter().copied())).bind(&agent.name);
    }
}

pub(super) fn add_decisions<'a>(parts: &mut Parts, events: impl Iterator<Item = &'a Event>) {
    let decided = events.filter(|event| event.is_decision());
    let (items, seqs): (Vec<_>, Vec<_>) =
        decided.filter_map(|event| Some((event.item.as_ref()?.key.id.0, event.seq))).unzip();
    if !items.is_empty() {
        let sql = "INSERT INTO decisions (org_id, project_id, item, seq)
            SELECT $1, $2, * FROM unnest($3::integer[], $4::bigint[])
            ON CONFLICT (org_id, project_id, item) DO UPDATE SET seq = excluded.seq, heard_by = NULL";
        parts.add(sql).bind(items).bind(seqs);
    }
}

pub(super) fn forget_decisions<'a>(parts: &mut Parts, events: impl Iterator<Item = &'a Event>) {
    let undone = events.filter(|it| matches!(it.what, What::Reopened { .. } | What::Deleted));
    let asked = undone.filter_map(|event| event.item.as_ref()).map(|item| item.key);
    let items: Vec<_> = asked.filter(|key| key.list.kind() != Kind::Task).map(|k| k.id.0).collect();
    if !items.is_empty() {
        let sql = "DELETE FROM decisions WHERE org_id = $1 AND project_id = $2 AND item = ANY ($3)";
        parts.add(sql).bind(items);
    }
}

impl ProjectTx {
    /// The notes by people on these items that the session has not been shown, oldest first.
    pub(super) async fn unheard_notes(
        &mut self,
        items: &[ItemId],
        session: SessionId,
    ) -> Result<Vec<(ItemId, Note)>, Fault> {
        let query = self.query(
            "SELECT n.* FROM unnest($3::integer[]) asked (id), LATERAL (
                 SELECT item, number, summary, body, author, at FROM notes n
                 WHERE org_id = $1 AND project_id = $2 AND item = asked.id AND author ->> 'is' = 'person'
                   AND NOT EXISTS (
                       SELECT FROM heard_notes h
                       WHERE h.org_id = $1 AND h.project_id = $2 AND h.session_id = $4
                         AND h.item = asked.id AND h.number = n.number)
                 ORDER BY number) n",
        );
        let notes: Vec<NoteRow> =
            query.bind(numbers(items)).bind(session.0).fetch_all(self.conn()).await?;
        Ok(notes.into_iter().map(Into::into).collect())
    }

    /// Loads the notes that people wrote with the events. The news ends where those fill a reply.
    pub(super) async fn add_peoples_notes(&mut self, news: &mut Unheard) -> Result<(), Fault> {
        let (mut wanted, mut length) = (HashMap::new(), 0);
        for (at, event) in news.events.iter().enumerate().filter(|(_, it)| it.actor.is_human()) {
            let Some((item, note)) = event.item.as_ref().zip(event.note) else { continue };
            if length > limits::REPLY {
                (news.through, news.more) = (event.seq - 1, true);
                news.events.truncate(at);
                break;
            }
            length += note.length;
            wanted.insert((item.key.id.0, note.number), event.seq);
        }
        if wanted.is_empty() {
            return Ok(());
        }
        let query = self.query(
            "SELECT n.* FROM unnest($3::integer[], $4::integer[]) asked (id, number), LATERAL (
                 SELECT item, number, summary, body, author, at FROM notes
                 WHERE org_id = $1 AND project_id = $2 AND item = asked.id AND number = asked.number
                 OFFSET 0) n",
        );
        let (items, notes): (Vec<_>, Vec<_>) = wanted.keys().copied().unzip();
        let found: Vec<NoteRow> = query.bind(items).bind(notes).fetch_all(self.conn()).await?;
        for (item, note) in found.into_iter().map(<(ItemId, Note)>::from) {
            news.notes.extend(wanted.get(&(item.0, note.number)).map(|&seq| (seq, note)));
        }
        Ok(())
    }

    /// The items whose decision, made no later than `through`, no session has heard; oldest first.
    pub async fn unheard_decisions(
        &mut self,
        through: Seq,
        limit: usize,
    ) -> Result<Vec<Item>, Fault> {
        let sql = concat!(
            "SELECT ",
            item_columns!(),
            " FROM decisions d, ",
            item_with_id!("d.item"),
            " WHERE d.org_id = $1 AND d.project_id = $2 AND d.heard_by IS NULL AND d.seq <= $3
               AND (i.done -> 'seq')::bigint = d.seq
             ORDER BY d.seq LIMIT $4"
        );
        self.fetch_items(self.query(sql).bind(through).bind(rows(limit))).await
    }

    /// If the item's decision is kept track of: the agent that first heard it, if any has.
    pub async fn decision_heard_by(
        &mut self,
        item: ItemId,
    ) -> Result<Option<Option<String>>, Fault> {
        let query = self.query(
            "SELECT heard_by FROM decisions WHERE org_id = $1 AND project_id = $2 AND item = $3",
        );
        Ok(query.bind(item.0).fetch_optional(self.conn()).await?.map(|(name,)| name))
    }
}
