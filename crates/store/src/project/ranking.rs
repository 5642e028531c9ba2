//! What waits for people, the most pressing first, and what it holds up.

use lists::{Item, ItemId, Key, PersonId, Place};
use sqlx::{AssertSqlSafe, FromRow, Row, postgres::PgRow};

use super::{ProjectTx, items::numbers, parsed, row::ItemRow, rows};
use crate::Fault;

/// Counts, up to `$5`, the open tasks that can't end before the item `asked`.
///
/// What can't end keeps its parent from ending and its dependents from starting, and what can't start
/// keeps its subtasks from starting. A parent that is merely unfinished counts only if something
/// needs it, as in Plan. A recursive query yields rows as they are asked for, so the limit ends the walk.
const HOLDS_UP: &str = concat!(
    "(WITH RECURSIVE held (id, is_start, counts) AS (
         SELECT asked.id, false, false
         UNION
         SELECT i.id, next.is_start,
                NOT next.is_start AND i.list NOT IN ('Q', 'R') AND (i.waits_on IS NOT NULL OR i.was_needed)
         FROM held, LATERAL (
             SELECT held.id AS item, false AS is_start WHERE held.is_start
             UNION ALL
             SELECT id, true FROM subtasks_of($1, $2, held.id, NULL) WHERE held.is_start
             UNION ALL
             SELECT item, true FROM dependents
             WHERE org_id = $1 AND project_id = $2 AND need = held.id AND NOT held.is_start
             UNION ALL
             SELECT i.parent, false FROM ",
    item_with_id!("held.id"),
    " WHERE NOT held.is_start
         ) next, ",
    item_with_id!("next.item"),
    "
         WHERE i.state = 'open' AND i.question ->> 'choice' IS NULL)
     SELECT count(*) FROM (SELECT FROM held WHERE counts LIMIT $5) counted)"
);

/// An open question or request.
pub struct Asked {
    pub item: Item,
    /// Open tasks that can't end without it. An assumed answer holds up none.
    pub holds_up: usize,
    /// How many there are in all that are assumed if this one is, or else that are not.
    pub of_its_kind: usize,
}

impl FromRow<'_, PgRow> for Asked {
    fn from_row(row: &PgRow) -> sqlx::Result<Self> {
        let count = |name| row.try_get(name).map(|count: i64| count as usize);
        let item = ItemRow::from_row(row)?.0;
        Ok(Self { item, holds_up: count("holds_up")?, of_its_kind: count("of_its_kind")? })
    }
}

/// An item as a node of the plan.
pub struct Node {
    pub id: ItemId,
    pub place: Place,
    /// Set only for an open item, like `waits_on`.
    pub parent: Option<ItemId>,
    pub waits_on: Vec<Key>,
}

impl ProjectTx {
    /// The first of all open questions and requests for this person, or for anyone: assumed ones
    /// last, urgent and high ones first, and otherwise by what they hold up, counted to `counted`.
    pub async fn most_pressing_asks(
        &mut self,
        person: Option<PersonId>,
        limit: usize,
        counted: usize,
    ) -> Result<Vec<Asked>, Fault> {
        let whose = match person {
            Some(_) => "assigned AND assignee = 'person:' || $3::bigint::text",
            None => "state = 'open'",
        };
        let order =
            "is_assumed, least(ranked.urgency, 2), holds_up DESC, ranked.urgency, ranked.serial";
        let sql = format!(
            "SELECT {columns}, holds_up, of_its_kind FROM (
                 SELECT * FROM (
                     SELECT id, urgency, serial, is_assumed,
                            count(*) OVER (PARTITION BY is_assumed) AS of_its_kind,
                            CASE WHEN matters AND NOT is_assumed THEN {HOLDS_UP} ELSE 0 END AS holds_up
                     FROM unnest(ARRAY['Q', 'R']) kind (list), LATERAL (
                         SELECT id, urgency, serial, was_needed OR parent IS NOT NULL AS matters,
                                question ->> 'choice' IS NOT NULL AS is_assumed
                         FROM items WHERE org_id = $1 AND project_id = $2 AND {whose} AND list = kind.list
                           AND starts IS NULL
                         ORDER BY place OFFSET 0) asked) ranked
                 ORDER BY {order} LIMIT $4) ranked, {item}
             ORDER BY {order}",
            columns = item_columns!(),
            item = item_with_id!("ranked.id"),
        );
        let query = self.query(AssertSqlSafe(sql)).bind(person.map(|person| person.0));
        Ok(query.bind(rows(limit)).bind(rows(counted)).fetch_all(self.conn()).await?)
    }

    /// The most urgent of all open tasks for this person, or for any person.
    pub async fn most_urgent_tasks(
        &mut self,
        person: Option<PersonId>,
        limit: usize,
    ) -> Result<Vec<Item>, Fault> {
        let whose = match person {
            Some(_) => "assignee = 'person:' || $3::bigint::text AND done IS NULL",
            None => "assignee > 'person:' AND assignee < 'person;'",
        };
        let sql = format!(
            "SELECT {} FROM items i
             WHERE org_id = $1 AND project_id = $2 AND assigned AND {whose} AND list NOT IN ('Q', 'R')
               AND starts IS NULL
             ORDER BY urgency, list, place LIMIT $4",
            item_columns!()
        );
        let query = self.query(AssertSqlSafe(sql)).bind(person.map(|person| person.0));
        self.fetch_items(query.bind(rows(limit))).await
    }

    /// These items and all that they can't end without: unmet needs and open subtasks, however deep.
    pub async fn nodes_before(&mut self, ids: &[ItemId]) -> Result<Vec<Node>, Fault> {
        let sql = concat!(
            "WITH RECURSIVE up (id) AS (
                 SELECT unnest($3::integer[])
                 UNION
                 SELECT next.id FROM up, ", item_with_id!("up.id"), ", LATERAL (
                     SELECT id_of_key(key) AS id FROM unnest(i.waits_on) key
                     UNION ALL
                     SELECT id FROM subtasks_of($1, $2, up.id, NULL) WHERE i.open_subtasks > 0 AND state = 'open'
                 ) next WHERE i.state = 'open')
             SELECT i.id, i.place, CASE WHEN i.state = 'open' THEN i.parent END,
                    coalesce(CASE WHEN i.state = 'open' THEN i.waits_on END, '{}')
             FROM up, ", item_with_id!("up.id")
        );
        let found = self.query(sql).bind(numbers(ids)).fetch_all(self.conn()).await?;
        let node = |(id, place, parent, keys): (_, _, Option<_>, Vec<String>)| {
            let waits_on = keys.iter().map(|key| parsed(key)).collect::<Result<_, _>>()?;
            Ok(Node { id: ItemId(id), place: Place(place), parent: parent.map(ItemId), waits_on })
        };
        found.into_iter().map(node).collect()
    }
}
