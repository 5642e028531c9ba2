//! Items by id, by relation and by place, and their notes.

use lists::{
    Actor, Assignee, Item, ItemId, Letter, Note, Place, Prio, Time,
    rules::{Edge, Taker, Target},
};
use serde_json::{Value, json};
use sqlx::{FromRow, types::Json};

use super::{ProjectTx, rows};
use crate::Fault;

/// One subquery for each of the three indexes that hold a list in order, joined as `i`.
macro_rules! in_any_state {
    ($rest:expr) => {
        concat!(
            "(",
            in_any_state!("open", $rest),
            " UNION ALL ",
            in_any_state!("done", $rest),
            " UNION ALL ",
            in_any_state!("deleted", $rest),
            ") i"
        )
    };
    ($state:literal, $rest:expr) => {
        concat!(
            "(SELECT * FROM items WHERE org_id = $1 AND project_id = $2 AND state = '",
            $state,
            "' AND list = at.list AND ",
            $rest,
            ")"
        )
    };
}

#[derive(FromRow)]
pub(super) struct NoteRow {
    item: i32,
    number: i32,
    summary: String,
    body: String,
    author: Json<Actor>,
    at: Time,
}

impl From<NoteRow> for (ItemId, Note) {
    fn from(NoteRow { item, number, summary, body, author, at }: NoteRow) -> Self {
        (ItemId(item), Note { number, summary, body, author: author.0, at })
    }
}

pub(super) fn numbers(ids: &[ItemId]) -> Vec<i32> {
    ids.iter().map(|id| id.0).collect()
}

fn place_columns<'a>(places: &[(Letter, &'a Place)]) -> (Vec<String>, Vec<&'a [u8]>) {
    places.iter().map(|(list, place)| (list.to_string(), &place.0[..])).unzip()
}

/// The assignees whose tasks the taker is offered, its session, and the mark of a claim freed from it.
fn taker_columns(taker: &Taker) -> (Vec<String>, Option<i32>, Json<Value>) {
    let assignees = taker.assignee.iter().map(Assignee::code).chain([String::new()]).collect();
    let freed = json!([{ "cause": "freed", "holder": { "session": taker.session } }]);
    (assignees, taker.session.map(|session| session.0), Json(freed))
}

impl ProjectTx {
    pub(super) async fn load_items(&mut self, ids: &[ItemId]) -> Result<Vec<Item>, Fault> {
        let sql = concat!(
            "SELECT ",
            item_columns!(),
            " FROM unnest($3::integer[]) asked (id), ",
            item_with_id!("asked.id")
        );
        self.fetch_items(self.query(sql).bind(numbers(ids))).await
    }

    /// Up to `limit` direct subtasks of each parent, in order and in any state.
    pub async fn subtasks(
        &mut self,
        parents: &[ItemId],
        limit: Option<usize>,
    ) -> Result<Vec<Item>, Fault> {
        let sql = concat!(
            "SELECT ",
            item_columns!(),
            " FROM unnest($3::integer[]) asked (id), subtasks_of($1, $2, asked.id, $4) i"
        );
        self.fetch_items(self.query(sql).bind(numbers(parents)).bind(limit.map(rows))).await
    }

    pub async fn done_subtasks(&mut self, parents: &[ItemId]) -> Result<Vec<Item>, Fault> {
        let sql = concat!(
            "SELECT ",
            item_columns!(),
            " FROM unnest($3::integer[]) asked (id), subtasks_of($1, $2, asked.id, NULL) i
             WHERE i.state = 'done'"
        );
        self.fetch_items(self.query(sql).bind(numbers(parents))).await
    }

    /// Up to `limit` of the items that need each of these, in any state.
    pub async fn dependents(
        &mut self,
        needs: &[ItemId],
        limit: Option<usize>,
    ) -> Result<Vec<Item>, Fault> {
        let sql = concat!(
            "SELECT ", item_columns!(), " FROM unnest($3::integer[]) asked (id), LATERAL (
                 SELECT item FROM dependents WHERE org_id = $1 AND project_id = $2 AND need = asked.id
                 LIMIT $4) d, ", item_with_id!("d.item"), " ORDER BY i.serial"
        );
        self.fetch_items(self.query(sql).bind(numbers(needs)).bind(limit.map(rows))).await
    }

    /// Every item that these moments wait for: see [`Edge`].
    pub(super) async fn upstream(
        &mut self,
        moments: &[(ItemId, Edge)],
    ) -> Result<Vec<Item>, Fault> {
        let (ids, ends): (Vec<_>, Vec<_>) =
            moments.iter().map(|&(id, edge)| (id.0, edge == Edge::End)).unzip();
        let sql = concat!(
            "WITH RECURSIVE up (id, is_end) AS (
                 SELECT * FROM unnest($3::integer[], $4::boolean[])
                 UNION
                 SELECT next.* FROM up, ", item_with_id!("up.id"), ", LATERAL (
                     SELECT up.id, false WHERE up.is_end
                     UNION ALL
                     SELECT id, true FROM subtasks_of($1, $2, up.id, NULL) WHERE up.is_end AND i.had_subtasks
                     UNION ALL
                     SELECT i.parent, false WHERE NOT up.is_end
                     UNION ALL
                     SELECT unnest(i.need_ids), true WHERE NOT up.is_end
                 ) next
             )
             SELECT ", item_columns!(), " FROM (SELECT DISTINCT id FROM up) found, ",
            item_with_id!("found.id")
        );
        self.fetch_items(self.query(sql).bind(ids).bind(ends)).await
    }

    pub(super) async fn load_before(
        &mut self,
        places: &[(Letter, &Place)],
    ) -> Result<Vec<Item>, Fault> {
        let sql = concat!(
            "SELECT ",
            item_columns!(),
            " FROM unnest($3::text[], $4::bytea[]) at (list, place),
             LATERAL (SELECT * FROM ",
            in_any_state!("place < at.place ORDER BY place DESC LIMIT 1"),
            " ORDER BY place DESC LIMIT 1) i"
        );
        let (lists, places) = place_columns(places);
        self.fetch_items(self.query(sql).bind(lists).bind(places)).await
    }

    /// Up to `limit` items of each state from `from` to before `to`.
    pub(super) async fn between(
        &mut self,
        list: Letter,
        (from, to): (&Place, &Place),
        limit: Option<usize>,
    ) -> Result<Vec<Item>, Fault> {
        let sql = concat!(
            "SELECT ",
            item_columns!(),
            " FROM (SELECT $3::text AS list) at, LATERAL ",
            in_any_state!("place >= $4 AND place < $5 ORDER BY place LIMIT $6")
        );
        let query = self.query(sql).bind(list.to_string()).bind(&from.0).bind(&to.0);
        self.fetch_items(query.bind(limit.map(rows))).await
    }

    pub(super) async fn load_next_up(
        &mut self,
        taker: &Taker,
        except: &[ItemId],
    ) -> Result<Option<Item>, Fault> {
        let sql = concat!(
            "SELECT ",
            item_columns!(),
            " FROM unnest($3::text[]) taker (assignee), LATERAL (
                 SELECT * FROM items
                 WHERE org_id = $1 AND project_id = $2 AND offered AND assignee = taker.assignee
                   AND (reserved_for IS NULL OR reserved_for = $4) AND id <> ALL ($5)
                   AND (interruptions IS NULL OR NOT interruptions @> $6)
                 ORDER BY urgency, due_soon, place LIMIT 1) i
             ORDER BY i.urgency, i.due_soon, i.place LIMIT 1"
        );
        let (assignees, session, freed) = taker_columns(taker);
        let query = self.query(sql).bind(assignees).bind(session).bind(numbers(except));
        Ok(self.fetch_items(query.bind(freed)).await?.pop())
    }

    /// It passes over every ready task of the target's list, section or parent.
    pub(super) async fn next_in(
        &mut self,
        taker: &Taker,
        target: &Target,
    ) -> Result<Option<Item>, Fault> {
        let sql = concat!(
            "SELECT ", item_columns!(), " FROM (
                 SELECT * FROM items
                 WHERE org_id = $1 AND project_id = $2 AND ready AND list = $6 AND place >= $7 AND place < $8
                 ORDER BY place OFFSET 0) i
             WHERE holder IS NULL AND assignee = ANY ($3) AND (reserved_for IS NULL OR reserved_for = $4)
               AND (interruptions IS NULL OR NOT interruptions @> $5) AND prio = coalesce($9, prio)
               AND NOT EXISTS (SELECT FROM unnest($10::text[]) asked (term) WHERE NOT EXISTS (
                   SELECT FROM terms WHERE org_id = $1 AND project_id = $2 AND term = asked.term AND serial = i.serial
                   OFFSET 0) OFFSET 0)
             ORDER BY urgency, due_soon, place LIMIT 1"
        );
        let (assignees, session, freed) = taker_columns(taker);
        let query = self.query(sql).bind(assignees).bind(session).bind(freed);
        let query =
            query.bind(target.list.to_string()).bind(&target.within.0).bind(target.within.end().0);
        let prio = target.is_of_normal_prio.then_some(Prio::Normal as i16);
        Ok(self.fetch_items(query.bind(prio).bind(&target.terms)).await?.pop())
    }

    /// Up to `limit` parents that are done over an open subtask.
    pub async fn done_too_soon(&mut self, limit: usize) -> Result<Vec<Item>, Fault> {
        let sql = concat!(
            "SELECT ",
            item_columns!(),
            " FROM items i WHERE org_id = $1 AND project_id = $2 AND done IS NOT NULL AND open_subtasks > 0
             ORDER BY list, place LIMIT $3"
        );
        self.fetch_items(self.query(sql).bind(rows(limit))).await
    }

    /// Up to `limit` notes from this number on, oldest first.
    pub async fn notes_from(
        &mut self,
        item: ItemId,
        first: i32,
        limit: usize,
    ) -> Result<Vec<Note>, Fault> {
        let notes: Vec<NoteRow> = self
            .query(
                "SELECT item, number, summary, body, author, at FROM notes
                 WHERE org_id = $1 AND project_id = $2 AND item = $3 AND number >= $4
                 ORDER BY number LIMIT $5",
            )
            .bind(item.0)
            .bind(first)
            .bind(rows(limit))
            .fetch_all(self.conn())
            .await?;
        Ok(notes.into_iter().map(|row| <(ItemId, Note)>::from(row).1).collect())
    }

    /// Those of these items' notes that may have criteria, oldest first.
    pub async fn notes_with_criteria(
        &mut self,
        items: &[ItemId],
    ) -> Result<Vec<(ItemId, Note)>, Fault> {
        if items.is_empty() {
            return Ok(Vec::new());
        }
        let query = self.query(
            "SELECT n.* FROM unnest($3::integer[]) asked (id), LATERAL (
                 SELECT item, number, summary, body, author, at FROM notes
                 WHERE org_id = $1 AND project_id = $2 AND item = asked.id AND summary || ' ' || body ~* $4
                 ORDER BY number OFFSET 0) n",
        );
        let query =
            query.bind(numbers(items)).bind(lists::criteria::MENTIONS.join("|") + r"|\[ \]");
        let notes: Vec<NoteRow> = query.fetch_all(self.conn()).await?;
        Ok(notes.into_iter().map(Into::into).collect())
    }

    /// So many of each item's newest notes, newest first.
    pub async fn newest_notes(
        &mut self,
        asked: &[(ItemId, usize)],
    ) -> Result<Vec<(ItemId, Note)>, Fault> {
        let (ids, counts): (Vec<_>, Vec<_>) = asked.iter().map(|&(id, n)| (id.0, rows(n))).unzip();
        let notes: Vec<NoteRow> = self
            .query(
                "SELECT n.* FROM unnest($3::integer[], $4::bigint[]) asked (id, most), LATERAL (
                     SELECT item, number, summary, body, author, at FROM notes
                     WHERE org_id = $1 AND project_id = $2 AND item = asked.id
                     ORDER BY number DESC LIMIT asked.most) n",
            )
            .bind(ids)
            .bind(counts)
            .fetch_all(self.conn())
            .await?;
        Ok(notes.into_iter().map(Into::into).collect())
    }
}
