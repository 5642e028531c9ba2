//! The log as people look back on it: sifted, and counted by day.

use chrono::NaiveDate;
use lists::{Event, Seq};
use sqlx::types::Json;

use super::{ProjectTx, rows};
use crate::Fault;

#[derive(Clone, Copy, Debug, sqlx::FromRow)]
pub struct Day {
    /// In UTC.
    pub date: NaiveDate,
    pub added: i64,
    pub done: i64,
}

impl ProjectTx {
    /// Up to `limit` of the events after `after` and up to `through`, newest first, whose actor
    /// has this name and whose verb is one of these.
    pub async fn sift(
        &mut self,
        (after, through): (Seq, Seq),
        name: Option<&str>,
        verbs: Option<&[&str]>,
        limit: usize,
    ) -> Result<Vec<Event>, Fault> {
        let query = self.query(
            "SELECT body FROM events
             WHERE org_id = $1 AND project_id = $2 AND seq > $3 AND seq <= $4
               AND ($5::text[] IS NULL OR verb = ANY ($5))
               AND ($6::text IS NULL OR body #>> '{actor,name}' = $6)
             ORDER BY seq DESC LIMIT $7",
        );
        let query = query.bind(after).bind(through).bind(verbs).bind(name).bind(rows(limit));
        let events: Vec<(Json<Event>,)> = query.fetch_all(self.conn()).await?;
        Ok(events.into_iter().map(|(event,)| event.0).collect())
    }

    /// So many days up to and with `last`, the quiet ones too.
    pub async fn days(&mut self, last: NaiveDate, count: i32) -> Result<Vec<Day>, Fault> {
        let query = self.query(
            "SELECT $3::date - back AS date, coalesce(d.added, 0) AS added, coalesce(d.done, 0) AS done
             FROM generate_series(0, $4 - 1) back LEFT JOIN (
                 SELECT * FROM days WHERE org_id = $1 AND project_id = $2 AND day > $3::date - $4::integer
             ) d ON d.day = $3::date - back
             ORDER BY 1",
        );
        Ok(query.bind(last).bind(count).fetch_all(self.conn()).await?)
    }
}
