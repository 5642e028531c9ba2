//! The log as people look back on it: sifted, and counted by day.

use chrono::NaiveDate;
use lists::{Event, Kind, Seq, What};
use sqlx::types::Json;

use super::{ProjectTx, parts::Parts, rows};
use crate::Fault;

#[derive(Clone, Copy, Debug, sqlx::FromRow)]
pub struct Day {
    /// In UTC.
    pub date: NaiveDate,
    pub added: i64,
    pub done: i64,
}

/// Adds the work that these events tell of to their days. A question is not work.
pub(super) fn count_work(parts: &mut Parts, events: &[Event]) {
    let work = |event: &Event| {
        let is_question =
            event.item.as_ref().is_some_and(|it| it.key.list.kind() == Kind::Question);
        let (added, done) = match event.what {
            What::Added if !is_question => (1, 0),
            What::Imported { added, .. } => (i64::try_from(added).ok()?, 0),
            What::Ticked { .. } => (0, 1),
            _ => return None,
        };
        Some((event.at.date_naive(), added, done))
    };
    let (days, added, done): (Vec<_>, Vec<i64>, Vec<i64>) =
        events.iter().filter_map(work).collect();
    if !days.is_empty() {
        let sql = "INSERT INTO days AS d (org_id, project_id, day, added, done)
            SELECT $1, $2, day, sum(added), sum(done)
            FROM unnest($3::date[], $4::bigint[], $5::bigint[]) work (day, added, done) GROUP BY day
            ON CONFLICT (org_id, project_id, day)
            DO UPDATE SET added = d.added + excluded.added, done = d.done + excluded.done";
        parts.add(sql).bind(days).bind(added).bind(done);
    }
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
