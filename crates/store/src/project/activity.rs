//! The log as people look back on it: sifted, and counted by day.

use chrono::{Days, NaiveDate};
use lists::{Event, Seq, WorkCounts, Zone};
use sqlx::types::Json;

use super::{ProjectTx, parts::Parts, rows};
use crate::Fault;

#[derive(Clone, Copy, Debug, sqlx::FromRow)]
pub struct Day {
    pub date: NaiveDate,
    pub added: i64,
    pub done: i64,
}

pub(super) fn count_work<'a>(parts: &mut Parts, all: impl Iterator<Item = &'a WorkCounts>) {
    let mut counts = WorkCounts::default();
    for (quarter, count) in all.flat_map(|counts| &counts.0) {
        let sum = counts.0.entry(*quarter).or_default();
        (sum.added, sum.done) = (sum.added + count.added, sum.done + count.done);
    }
    let (quarters, added, done): (Vec<_>, Vec<i64>, Vec<i64>) =
        counts.0.iter().map(|(quarter, count)| (*quarter, count.added, count.done)).collect();
    if !quarters.is_empty() {
        let sql = "INSERT INTO work_counts AS w (org_id, project_id, quarter, added, done)
            SELECT $1, $2, * FROM unnest($3::timestamptz[], $4::bigint[], $5::bigint[]) WHERE $0
            ON CONFLICT (org_id, project_id, quarter)
            DO UPDATE SET added = w.added + excluded.added, done = w.done + excluded.done";
        parts.add(sql).bind(quarters).bind(added).bind(done);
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

    /// So many of the zone's days up to and with `last`, the quiet ones too.
    pub async fn days(
        &mut self,
        zone: &Zone,
        last: NaiveDate,
        count: u64,
    ) -> Result<Vec<Day>, Fault> {
        let span = |day| (day, zone.start_of(day), zone.start_of(day + Days::new(1)));
        let (dates, starts, ends): (Vec<_>, Vec<_>, Vec<_>) =
            (0..count).map(|back| span(last - Days::new(back))).collect();
        let query = self.query(
            "SELECT day.date, w.* FROM unnest($3::date[], $4::timestamptz[], $5::timestamptz[]) day (date, since, until),
             LATERAL (
                 SELECT coalesce(sum(added), 0)::bigint AS added, coalesce(sum(done), 0)::bigint AS done
                 FROM work_counts
                 WHERE org_id = $1 AND project_id = $2 AND quarter >= day.since AND quarter < day.until) w
             ORDER BY day.date",
        );
        Ok(query.bind(dates).bind(starts).bind(ends).fetch_all(self.conn()).await?)
    }
}
