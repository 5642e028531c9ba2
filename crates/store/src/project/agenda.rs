//! Items from many of an org's projects, each read in one query however many they are.

use chrono::NaiveDate;
use lists::{Item, PersonId, ProjectId, Time};
use sqlx::{FromRow, Row, postgres::PgRow};

use super::{row::ItemRow, rows, stats::numbers};
use crate::{Fault, Tenant};

/// One of the first items of a group.
pub struct Ranked {
    /// The group's place among its kind's `ALL`.
    pub group: usize,
    /// How many the group has.
    pub total: usize,
    /// The least comes first, also among other orgs' items.
    pub rank: i64,
    pub project: ProjectId,
    pub item: Item,
}

/// An open item on the day that it is due, or starts.
#[derive(Debug)]
pub struct Dated {
    pub day: NaiveDate,
    pub is_start: bool,
    pub project: ProjectId,
    pub item: Item,
    /// Its org lets titles leave the board.
    pub may_be_named: bool,
}

/// The terms from one up to and with another, by which an item has the word with this number.
pub struct TermRange {
    pub word: i32,
    pub from: String,
    pub to: String,
}

/// The first `$3` of each group in `found (project_id, id, grouped, rank)`, as [`Ranked`].
macro_rules! first_of_each_group {
    ($found:expr) => {
        concat!(
            "SELECT ", item_columns!(), ", top.* FROM (
                 SELECT project_id, id AS found, grouped, rank, count(*) OVER (PARTITION BY grouped) AS total,
                        row_number() OVER (PARTITION BY grouped ORDER BY rank, project_id, id) AS nth
                 FROM (", $found, ") found (project_id, id, grouped, rank) OFFSET 0) top, LATERAL (
                 SELECT * FROM items WHERE org_id = $1 AND project_id = top.project_id AND id = top.found OFFSET 0) i
             WHERE nth <= $3"
        )
    };
}

impl FromRow<'_, PgRow> for Ranked {
    fn from_row(row: &PgRow) -> sqlx::Result<Self> {
        Ok(Self {
            group: row.try_get::<i32, _>("grouped")? as usize,
            total: row.try_get::<i64, _>("total")? as usize,
            rank: row.try_get("rank")?,
            project: ProjectId(row.try_get("project_id")?),
            item: ItemRow::from_row(row)?.0,
        })
    }
}

impl FromRow<'_, PgRow> for Dated {
    fn from_row(row: &PgRow) -> sqlx::Result<Self> {
        Ok(Self {
            day: row.try_get("day")?,
            is_start: row.try_get("is_start")?,
            project: ProjectId(row.try_get("project_id")?),
            item: ItemRow::from_row(row)?.0,
            may_be_named: row.try_get("may_be_named")?,
        })
    }
}

impl Tenant {
    /// By [`lists::Concern`]. What waits is in the order of Home, but that it only asks whether an
    /// item holds anything up, and not how much.
    pub async fn concerns(
        &mut self,
        projects: &[ProjectId],
        (person, today): (PersonId, NaiveDate),
        most: usize,
    ) -> Result<Vec<Ranked>, Fault> {
        // A rank has its weightier parts above the seconds since 1970.
        let sql = first_of_each_group!(
            "SELECT asked.id, f.* FROM unnest($2::bigint[]) asked (id), LATERAL (
                 (SELECT id, 0, (((question ->> 'choice' IS NOT NULL)::integer * 1000 + least(urgency, 2) * 100
                                  + (list NOT IN ('Q', 'R'))::integer * 20 + (NOT was_needed)::integer * 10
                                  + urgency)::bigint << 40) + date_part('epoch', added_at)::bigint
                  FROM items WHERE org_id = $1 AND project_id = asked.id AND assigned AND done IS NULL
                    AND assignee = 'person:' || $4::bigint::text AND starts IS NULL
                    AND (list IN ('Q', 'R') OR (due <= $5) IS NOT TRUE)
                  ORDER BY urgency)
                 UNION ALL
                 (SELECT id, 1, (least(urgency, 2)::bigint << 40) + (due - date '1900-01-01')
                  FROM items WHERE org_id = $1 AND project_id = asked.id AND due <= $5 AND list NOT IN ('Q', 'R')
                    AND (assignee NOT LIKE 'person:%' OR assignee = 'person:' || $4::bigint::text)
                  ORDER BY due)
                 UNION ALL
                 (SELECT id, CASE WHEN done ->> 'verdict' = 'check_failed' THEN 2 ELSE 5 END,
                         (coalesce(array_position('{changed_since,no_test_run_seen,nothing_reported,checks_passed}',
                                                  done ->> 'verdict'), 3)::bigint << 40)
                         - date_part('epoch', changed_at)::bigint
                  FROM items WHERE org_id = $1 AND project_id = asked.id AND ticked_for = $4
                    AND done #>> '{branch,state}' IS DISTINCT FROM 'lost'
                  ORDER BY list, place)
                 UNION ALL
                 (SELECT i.id, 3, -date_part('epoch', t.at)::bigint FROM ticks t, LATERAL (
                      SELECT * FROM items WHERE org_id = $1 AND project_id = asked.id AND id = t.item OFFSET 0) i
                  WHERE t.org_id = $1 AND t.project_id = asked.id AND t.lost AND i.deleted_with IS NULL
                    AND (i.done #>> '{by,person,id}')::bigint = $4
                  ORDER BY t.at)
                 UNION ALL
                 (SELECT id, 4, date_part('epoch', added_at)::bigint
                  FROM items WHERE org_id = $1 AND project_id = asked.id AND offered AND assignee = '' AND urgency = 0
                    AND (due <= $5) IS NOT TRUE
                  ORDER BY due_soon, place)
                 UNION ALL
                 (SELECT id, 6, -date_part('epoch', (claim ->> 'since')::timestamptz)::bigint
                  FROM items WHERE org_id = $1 AND project_id = asked.id AND holder IS NOT NULL
                  ORDER BY list, place)
             ) f"
        );
        let query = sqlx::query_as(sql).bind(self.org().0).bind(numbers(projects)).bind(rows(most));
        Ok(query.bind(person.0).bind(today).fetch_all(self.conn()).await?)
    }

    /// How many of their agents' messages the person has yet to read, where there are any.
    pub async fn unread_counts(
        &mut self,
        projects: &[ProjectId],
        person: PersonId,
    ) -> Result<Vec<(ProjectId, usize)>, Fault> {
        let query = sqlx::query_as(
            "SELECT asked.id, unread FROM unnest($2::bigint[]) asked (id), LATERAL (
                 SELECT count(*) AS unread FROM messages
                 WHERE org_id = $1 AND project_id = asked.id AND person_id = $3 AND to_person AND pending) m
             WHERE unread > 0",
        );
        let query = query.bind(self.org().0).bind(numbers(projects)).bind(person.0);
        let found: Vec<(i64, i64)> = query.fetch_all(self.conn()).await?;
        Ok(found.into_iter().map(|(id, count)| (ProjectId(id), count as usize)).collect())
    }

    /// By [`lists::Upshot`], the latest first. It passes over the events since then. An import has one
    /// event for all that it adds, so after one it passes over the project's items too.
    pub async fn upshots(
        &mut self,
        projects: &[ProjectId],
        since: Time,
        most: usize,
    ) -> Result<Vec<Ranked>, Fault> {
        let sql = first_of_each_group!(
            "SELECT asked.id, i.id,
                    CASE WHEN i.state = 'deleted' THEN 7
                         WHEN i.state = 'done' AND NOT e.was_closed THEN CASE WHEN e.was_added THEN 5 ELSE 6 END
                         WHEN i.state = 'done' AND i.list IN ('Q', 'R') THEN 2
                         WHEN i.done ->> 'verdict' = 'check_failed' THEN 0
                         WHEN i.state = 'done' AND i.done #>> '{branch,state}' IS DISTINCT FROM 'lost' THEN 1
                         WHEN i.holder IS NOT NULL THEN 3
                         WHEN e.was_closed OR e.was_claimed THEN 4
                         WHEN e.was_added THEN 5 ELSE 6 END,
                    -date_part('epoch', e.at)::bigint
             FROM unnest($2::bigint[]) asked (id), last_event_before($1, asked.id, $4) before, LATERAL (
                 WITH span AS MATERIALIZED (
                     SELECT item, at, verb FROM events
                     WHERE org_id = $1 AND project_id = asked.id AND seq > before ORDER BY seq)
                 SELECT item, max(at) AS at, bool_or(verb IN ('ticked', 'answered', 'declined')) AS was_closed,
                        bool_or(verb = 'claimed') AS was_claimed, bool_or(verb = 'added') AS was_added
                 FROM (TABLE span UNION ALL
                       SELECT id, added_at, 'added' FROM items WHERE org_id = $1 AND project_id = asked.id
                         AND EXISTS (SELECT FROM span WHERE verb = 'imported')) happened
                 WHERE item IS NOT NULL AND at >= $4 GROUP BY item) e, LATERAL (
                 SELECT * FROM items WHERE org_id = $1 AND project_id = asked.id AND id = e.item OFFSET 0) i"
        );
        let query = sqlx::query_as(sql).bind(self.org().0).bind(numbers(projects)).bind(rows(most));
        Ok(query.bind(since).fetch_all(self.conn()).await?)
    }

    /// The first `limit` starts and due dates within these days, of all that is not another person's.
    pub async fn dated(
        &mut self,
        projects: &[ProjectId],
        person: PersonId,
        (from, to): (NaiveDate, NaiveDate),
        limit: usize,
    ) -> Result<Vec<Dated>, Fault> {
        let sql = concat!(
            "SELECT ", item_columns!(), ", first.*, (SELECT titles_in_notices FROM orgs WHERE id = $1) AS may_be_named
             FROM (SELECT asked.id AS project_id, f.* FROM unnest($2::bigint[]) asked (id), LATERAL (
                       (SELECT id AS found, serial AS nth, assignee AS whose, due AS day, false AS is_start FROM items
                        WHERE org_id = $1 AND project_id = asked.id AND due BETWEEN $4 AND $5 ORDER BY due)
                       UNION ALL
                       (SELECT id, serial, assignee, start_day, true FROM items
                        WHERE org_id = $1 AND project_id = asked.id AND start_day BETWEEN $4 AND $5
                          AND start_day IS DISTINCT FROM due ORDER BY start_day)) f
                   WHERE whose NOT LIKE 'person:%' OR whose = 'person:' || $3::bigint::text
                   ORDER BY day, is_start, project_id, nth LIMIT $6) first, LATERAL (
                 SELECT * FROM items WHERE org_id = $1 AND project_id = first.project_id AND id = first.found OFFSET 0) i"
        );
        let query = sqlx::query_as(sql).bind(self.org().0).bind(numbers(projects)).bind(person.0);
        Ok(query.bind(from).bind(to).bind(rows(limit)).fetch_all(self.conn()).await?)
    }

    /// Those of the projects that have each word somewhere, be that in different items.
    pub async fn projects_with_words(
        &mut self,
        projects: &[ProjectId],
        ranges: &[TermRange],
    ) -> Result<Vec<ProjectId>, Fault> {
        let query = sqlx::query_scalar(
            "SELECT asked.id FROM unnest($2::bigint[]) asked (id)
             WHERE (SELECT count(DISTINCT word) FROM unnest($3::integer[]) all_words (word)) = (
                 SELECT count(DISTINCT r.word) FROM unnest($3, $4::text[], $5::text[]) r (word, low, high), LATERAL (
                     SELECT FROM terms WHERE org_id = $1 AND project_id = asked.id AND term >= r.low AND term <= r.high
                     ORDER BY term LIMIT 1) hit)",
        );
        let (words, from, to): (Vec<_>, Vec<_>, Vec<_>) =
            ranges.iter().map(|it| (it.word, &*it.from, &*it.to)).collect();
        let query =
            query.bind(self.org().0).bind(numbers(projects)).bind(words).bind(from).bind(to);
        Ok(query.fetch_all(self.conn()).await?.into_iter().map(ProjectId).collect())
    }
}
