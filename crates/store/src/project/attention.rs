//! What waits for people: to be answered, done or looked over.

use std::collections::HashMap;

use lists::{Actor, Item, ItemId, PersonId, Seq, Time};
use sqlx::{AssertSqlSafe, types::Json};

use super::{ProjectTx, items::numbers, rows};
use crate::Fault;

// Each is a subquery `i` with at most `$4` items from each index. `$3` is a person's id.
const FOR_PERSON: &str = "(
    (SELECT * FROM items WHERE org_id = $1 AND project_id = $2 AND assigned AND starts IS NULL
       AND assignee = 'person:' || $3::bigint::text AND list IN ('Q', 'R')
     ORDER BY list, place LIMIT $4)
    UNION ALL
    (SELECT * FROM items WHERE org_id = $1 AND project_id = $2 AND assigned AND starts IS NULL
       AND assignee = 'person:' || $3::bigint::text AND list NOT IN ('Q', 'R')
     ORDER BY list, place LIMIT $4)) i";
const FOR_PEOPLE: &str = "(
    (SELECT * FROM items WHERE org_id = $1 AND project_id = $2 AND state = 'open' AND list IN ('Q', 'R')
       AND starts IS NULL
     ORDER BY list, place LIMIT $4)
    UNION ALL
    (SELECT * FROM items WHERE org_id = $1 AND project_id = $2 AND assigned AND starts IS NULL
       AND assignee > 'person:' AND assignee < 'person;' AND list NOT IN ('Q', 'R')
     ORDER BY assignee, list, place LIMIT $4)) i";
const TICKED_FOR_PERSON: &str = "(
    SELECT * FROM items WHERE org_id = $1 AND project_id = $2 AND ticked_for = $3::bigint
    ORDER BY list, place LIMIT $4) i";
const TICKED: &str = "(
    SELECT * FROM items WHERE org_id = $1 AND project_id = $2 AND review = 'pending'
    ORDER BY list, place LIMIT $4) i";

/// How far back in the log "just now" is looked for.
const RECENT_EVENTS: Seq = 200;

impl ProjectTx {
    /// Counts, each at least up to `most`: what waits for this person and for anyone, then what
    /// this person's agents and all agents left to review.
    pub async fn count_attention(
        &mut self,
        me: PersonId,
        most: usize,
    ) -> Result<[usize; 4], Fault> {
        let counts = [FOR_PERSON, FOR_PEOPLE, TICKED_FOR_PERSON, TICKED];
        let counts = counts.map(|items| format!("(SELECT count(*) FROM {items})")).join(", ");
        let query = self.query(AssertSqlSafe(format!("SELECT {counts}")));
        let counts: (i64, i64, i64, i64) =
            query.bind(me.0).bind(rows(most)).fetch_one(self.conn()).await?;
        Ok(<[i64; 4]>::from(counts).map(|count| count as usize))
    }

    /// Open items for this person; without one, all questions and requests and people's tasks.
    pub async fn waiting_for(
        &mut self,
        person: Option<PersonId>,
        limit: usize,
    ) -> Result<Vec<Item>, Fault> {
        let items = if person.is_some() { FOR_PERSON } else { FOR_PEOPLE };
        let query = self.query(AssertSqlSafe(format!("SELECT {} FROM {items}", item_columns!())));
        self.fetch_items(query.bind(person.map(|person| person.0)).bind(rows(limit))).await
    }

    /// The open tasks with an outsider's text that no member has accepted.
    pub async fn unaccepted(&mut self, limit: usize) -> Result<Vec<Item>, Fault> {
        let sql = concat!(
            "SELECT ",
            item_columns!(),
            " FROM items i WHERE org_id = $1 AND project_id = $2 AND unaccepted ORDER BY list, place LIMIT $3"
        );
        self.fetch_items(self.query(sql).bind(rows(limit))).await
    }

    /// Who added each of these. An imported item has no such event.
    pub async fn adders(&mut self, ids: &[ItemId]) -> Result<HashMap<ItemId, Actor>, Fault> {
        let query = self.query(
            "SELECT asked.id, e.body -> 'actor' FROM unnest($3::integer[]) asked (id), LATERAL (
                 SELECT item, verb, body FROM events WHERE org_id = $1 AND project_id = $2 AND item >= asked.id
                 ORDER BY item, seq LIMIT 1) e
             WHERE e.item = asked.id AND e.verb = 'added'",
        );
        let adders: Vec<(i32, Json<Actor>)> =
            query.bind(numbers(ids)).fetch_all(self.conn()).await?;
        Ok(adders.into_iter().map(|(id, actor)| (ItemId(id), actor.0)).collect())
    }

    /// The questions and requests that people settled on the board since then, newest first.
    pub async fn settled_since(
        &mut self,
        since: Time,
        last_event: Seq,
    ) -> Result<Vec<ItemId>, Fault> {
        let query = self.query(
            "SELECT item FROM (
                 SELECT * FROM events WHERE org_id = $1 AND project_id = $2 AND seq > $3 ORDER BY seq OFFSET 0) e
             WHERE verb IN ('answered', 'ticked', 'declined') AND session_id IS NULL AND at > $4
               AND left(body #>> '{item,key}', 1) IN ('Q', 'R')
             GROUP BY item ORDER BY max(seq) DESC",
        );
        let ids: Vec<(i32,)> =
            query.bind(last_event - RECENT_EVENTS).bind(since).fetch_all(self.conn()).await?;
        Ok(ids.into_iter().map(|(id,)| ItemId(id)).collect())
    }
}
