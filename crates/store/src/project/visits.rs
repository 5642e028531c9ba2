//! Where each person left off, and what has happened since.

use lists::{ItemId, PersonId, Seq, Time};
use sqlx::FromRow;

use super::{ProjectTx, rows};
use crate::Fault;

/// A moment, and the event that the project was at.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Bookmark {
    pub seq: Seq,
    pub at: Time,
}

/// When a person last had the project in front of them.
#[derive(Clone, Copy, Debug)]
pub struct LastVisit {
    pub seen: Bookmark,
    /// They had not gone, as far as their browser said.
    pub present: bool,
    /// The start of the absence that they came back from, if they missed anything in it.
    pub left: Option<Bookmark>,
}

/// What became of an item while a person was away, worst first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, sqlx::Type)]
#[sqlx(type_name = "text", rename_all = "lowercase")]
pub enum Fate {
    /// Ticked, but a check failed or the work was lost.
    Failed,
    /// Its claim ended without a tick, and nobody is on it.
    Dropped,
    Assumed,
    Finished,
}

#[derive(FromRow)]
struct VisitRow {
    seen_seq: Seq,
    seen_at: Time,
    present: bool,
    left_seq: Option<Seq>,
    left_at: Option<Time>,
}

impl ProjectTx {
    pub async fn last_visit(&mut self, person: PersonId) -> Result<Option<LastVisit>, Fault> {
        let query = self
            .query("SELECT * FROM visits WHERE org_id = $1 AND project_id = $2 AND person_id = $3");
        let row: Option<VisitRow> = query.bind(person.0).fetch_optional(self.conn()).await?;
        Ok(row.map(|row| LastVisit {
            seen: Bookmark { seq: row.seen_seq, at: row.seen_at },
            present: row.present,
            left: row.left_seq.zip(row.left_at).map(|(seq, at)| Bookmark { seq, at }),
        }))
    }

    /// A tab that is behind another takes nothing back.
    pub async fn save_visit(&mut self, person: PersonId, visit: LastVisit) -> Result<(), Fault> {
        let LastVisit { seen, present, left } = visit;
        let save = self.statement(
            "INSERT INTO visits AS v (org_id, project_id, person_id, seen_seq, seen_at, present, left_seq, left_at)
             VALUES ($1, $2, $3, $4, $5, $6, $7, $8)
             ON CONFLICT (org_id, project_id, person_id) DO UPDATE
             SET seen_seq = greatest(v.seen_seq, $4), seen_at = $5, present = $6, left_seq = $7, left_at = $8",
        );
        let save = save.bind(person.0).bind(seen.seq).bind(seen.at).bind(present);
        let save = save.bind(left.map(|left| left.seq)).bind(left.map(|left| left.at));
        save.execute(self.conn()).await?;
        Ok(())
    }

    /// The items that met each fate after the event `since`, other than by the person's own hand,
    /// and still stand so. Gives the latest `limit` of each, beside the count of all.
    pub async fn fates(
        &mut self,
        person: PersonId,
        (since, through): (Seq, Seq),
        limit: usize,
    ) -> Result<Vec<(Fate, usize, ItemId)>, Fault> {
        let sql = concat!(
            "WITH touched AS (
                 SELECT item, max(seq) AS last, array_agg(DISTINCT verb) AS verbs FROM (
                     SELECT seq, item, verb, session_id, body FROM events
                     WHERE org_id = $1 AND project_id = $2 AND seq > $4 AND seq <= $5 ORDER BY seq OFFSET 0) e
                 WHERE verb IN ('ticked', 'reported', 'tracked', 'assumed', 'lapsed', 'released')
                   AND (session_id IS NOT NULL OR (
                        body #>> '{actor,is}' <> 'imported'
                        AND (body #>> '{actor,id}')::bigint IS DISTINCT FROM $3))
                 GROUP BY item
             ), fated AS (
                 SELECT i.id, t.last, CASE
                     WHEN i.state = 'done' THEN CASE
                         WHEN t.verbs && '{ticked,reported}' AND i.done ->> 'verdict' = 'check_failed' THEN 'failed'
                         WHEN t.verbs && '{tracked}' AND (
                             SELECT lost FROM ticks WHERE org_id = $1 AND project_id = $2 AND item = i.id) THEN 'failed'
                         WHEN t.verbs && '{ticked}' THEN 'finished' END
                     WHEN i.state = 'open' THEN CASE
                         WHEN t.verbs && '{assumed}' AND i.question #>> '{choice,source}' = 'assumed' THEN 'assumed'
                         WHEN t.verbs && '{lapsed,released}' AND i.holder IS NULL
                             AND jsonb_array_length(i.interruptions) > 0 THEN 'dropped' END
                     END AS fate
                 FROM touched t, ", item_with_id!("t.item"), "
             )
             SELECT fate, total, id FROM (
                 SELECT *, count(*) OVER (PARTITION BY fate) AS total,
                        row_number() OVER (PARTITION BY fate ORDER BY last DESC) AS nth
                 FROM fated WHERE fate IS NOT NULL) ranked
             WHERE nth <= $6 ORDER BY nth"
        );
        let query = self.query(sql).bind(person.0).bind(since).bind(through).bind(rows(limit));
        let found: Vec<(Fate, i64, i32)> = query.fetch_all(self.conn()).await?;
        Ok(found.into_iter().map(|(fate, total, id)| (fate, total as usize, ItemId(id))).collect())
    }
}
