//! Reading the event log.

use lists::{Count, Event, ItemId, Seq, Time};
use sqlx::{Postgres, postgres::PgArguments, query::QueryAs, types::Json};

use super::{ProjectTx, capped, rows};
use crate::Fault;

/// The form in which events are written. A later one will have to be read beside this.
pub(super) const FORM: i16 = 1;

impl ProjectTx {
    pub(super) async fn fetch_events(
        &mut self,
        query: QueryAs<'_, Postgres, (Json<Event>,), PgArguments>,
    ) -> Result<Vec<Event>, Fault> {
        Ok(query.fetch_all(self.conn()).await?.into_iter().map(|(event,)| event.0).collect())
    }

    /// By the database's clock.
    pub async fn now(&mut self) -> Result<Time, Fault> {
        Ok(sqlx::query_scalar("SELECT clock()").fetch_one(self.conn()).await?)
    }

    pub async fn last_event(&mut self) -> Result<Seq, Fault> {
        let last = self.query("SELECT last_event FROM heads WHERE org_id = $1 AND project_id = $2");
        Ok(last.fetch_optional(self.conn()).await?.map_or(0, |(seq,)| seq))
    }

    pub async fn last_event_before(&mut self, moment: Time) -> Result<Seq, Fault> {
        let query = self.query("SELECT last_event_before($1, $2, $3)").bind(moment);
        query.fetch_one(self.conn()).await.map(|(seq,)| seq).map_err(Into::into)
    }

    /// Every event of these items, oldest first.
    pub async fn events_of(&mut self, items: &[ItemId]) -> Result<Vec<Event>, Fault> {
        let query = self.query(
            "SELECT e.body FROM unnest($3::integer[]) asked (id), LATERAL (
                 SELECT seq, body FROM events WHERE org_id = $1 AND project_id = $2 AND item = asked.id
                 ORDER BY item, seq OFFSET 0) e
             ORDER BY e.seq",
        );
        self.fetch_events(query.bind(super::items::numbers(items))).await
    }

    /// Up to `limit` events after `after`, in order.
    pub async fn events(&mut self, after: Seq, limit: usize) -> Result<Vec<Event>, Fault> {
        let query = self.query(
            "SELECT body FROM events WHERE org_id = $1 AND project_id = $2 AND seq > $3
             ORDER BY seq LIMIT $4",
        );
        self.fetch_events(query.bind(after).bind(rows(limit))).await
    }

    /// Up to `limit` events of an item or the project, from `from` back.
    pub async fn history(
        &mut self,
        item: Option<ItemId>,
        from: Seq,
        limit: usize,
    ) -> Result<Vec<Event>, Fault> {
        let query = match item {
            // The row comparison and the order fit only the index by item.
            Some(item) => self
                .query(
                    "SELECT body FROM events
                     WHERE org_id = $1 AND project_id = $2 AND item >= $3 AND (item, seq) <= ($3, $4)
                     ORDER BY item DESC, seq DESC LIMIT $5",
                )
                .bind(item.0),
            None => self.query(
                "SELECT body FROM events WHERE org_id = $1 AND project_id = $2 AND seq <= $3
                 ORDER BY seq DESC LIMIT $4",
            ),
        };
        self.fetch_events(query.bind(from).bind(rows(limit))).await
    }

    /// Counts an item's events from `from` back, up to `most`.
    pub async fn count_history(
        &mut self,
        item: ItemId,
        from: Seq,
        most: usize,
    ) -> Result<Count, Fault> {
        let (count,) = self
            .query(
                "SELECT count(*) FROM (
                     SELECT FROM events
                     WHERE org_id = $1 AND project_id = $2 AND item >= $3 AND (item, seq) <= ($3, $4)
                     ORDER BY item DESC, seq DESC LIMIT $5) counted",
            )
            .bind(item.0)
            .bind(from)
            .bind(rows(most + 1))
            .fetch_one(self.conn())
            .await?;
        Ok(capped(count, most))
    }
}
