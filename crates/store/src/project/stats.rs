//! A look at many of an org's projects at once, in the same queries however many they are.

use std::collections::HashMap;

use lists::{Crewmate, Item, Key, List, PersonId, Prio, ProjectId};
use sqlx::{FromRow, Postgres, Row, postgres::PgRow};

use super::{
    claims::{CrewRow, crew_where},
    row::ItemRow,
    rows,
};
use crate::{Fault, Tenant};

/// Where a project stands.
#[derive(Debug, Default)]
pub struct ProjectStats {
    pub lists: Vec<List>,
    /// The live sessions.
    pub crew: Vec<Crewmate>,
    pub claimed: Vec<Item>,
}

/// What there is for a person to look at in a project.
#[derive(Clone, Copy, Debug, Default)]
pub struct Attention {
    /// The open items and unread messages for them, and their agents' lost work.
    pub waiting: usize,
    pub has_crew: bool,
    /// That of the most urgent of those items.
    pub urgency: Prio,
}

#[derive(FromRow)]
struct ListsRow {
    #[sqlx(json)]
    lists: Vec<List>,
}

pub(super) fn numbers(projects: &[ProjectId]) -> Vec<i64> {
    projects.iter().map(|id| id.0).collect()
}

impl Tenant {
    pub async fn stats(
        &mut self,
        projects: &[ProjectId],
    ) -> Result<HashMap<ProjectId, ProjectStats>, Fault> {
        let ids = numbers(projects);
        let mut all_stats: HashMap<_, ProjectStats> = HashMap::new();

        for (project, lists) in self.lists_of(projects).await? {
            all_stats.entry(project).or_default().lists = lists;
        }
        let crew = crew_where!(
            "seat.project_id = ANY ($2) AND (s.lease_until > (SELECT clock()) OR z.session_id IS NOT NULL)"
        );
        for (project, row) in self.by_project::<CrewRow>(crew, &ids).await? {
            all_stats.entry(project).or_default().crew.push(row.into());
        }
        let claimed = concat!(
            "SELECT ", item_columns!(), ", i.project_id FROM unnest($2::bigint[]) asked (id), LATERAL (
                 SELECT * FROM items WHERE org_id = $1 AND project_id = asked.id AND holder IS NOT NULL
                 OFFSET 0) i"
        );
        for (project, row) in self.by_project::<ItemRow>(claimed, &ids).await? {
            all_stats.entry(project).or_default().claimed.push(row.0);
        }
        Ok(all_stats)
    }

    pub async fn lists_of(
        &mut self,
        projects: &[ProjectId],
    ) -> Result<Vec<(ProjectId, Vec<List>)>, Fault> {
        let sql = "SELECT project_id, lists FROM heads WHERE org_id = $1 AND project_id = ANY ($2)";
        let rows = self.by_project(sql, &numbers(projects)).await?;
        Ok(rows.into_iter().map(|(project, ListsRow { lists })| (project, lists)).collect())
    }

    /// Those of the projects that have an item with this key.
    pub async fn projects_with(
        &mut self,
        projects: &[ProjectId],
        key: Key,
    ) -> Result<Vec<ProjectId>, Fault> {
        let query = sqlx::query_scalar(
            "SELECT asked.id FROM unnest($2::bigint[]) asked (id), LATERAL (
                 SELECT list FROM items WHERE org_id = $1 AND project_id = asked.id AND id = $3 OFFSET 0) i
             WHERE i.list = $4",
        );
        let query = query.bind(self.org().0).bind(numbers(projects)).bind(key.id.0);
        let found = query.bind(key.list.to_string()).fetch_all(self.conn()).await?;
        Ok(found.into_iter().map(ProjectId).collect())
    }

    /// What waits is counted at least up to `most` in each project.
    pub async fn attention(
        &mut self,
        projects: &[ProjectId],
        person: PersonId,
        most: usize,
    ) -> Result<Vec<(ProjectId, Attention)>, Fault> {
        let query = sqlx::query_as(
            "SELECT asked.id,
                 (SELECT count(*) FROM (
                      SELECT FROM items WHERE org_id = $1 AND project_id = asked.id AND assigned
                        AND assignee = 'person:' || $3::bigint::text AND starts IS NULL
                      ORDER BY list, place LIMIT $4) open)
                 + (SELECT count(*) FROM (
                      SELECT FROM messages
                      WHERE org_id = $1 AND project_id = asked.id AND person_id = $3 AND to_person AND pending
                      ORDER BY seq LIMIT $4) unread)
                 + (SELECT count(*) FROM (
                      SELECT FROM ticks t, LATERAL (
                          SELECT * FROM items WHERE org_id = $1 AND project_id = asked.id AND id = t.item OFFSET 0) i
                      WHERE t.org_id = $1 AND t.project_id = asked.id AND t.lost AND i.deleted_with IS NULL
                        AND (i.done #>> '{by,person,id}')::bigint = $3
                      LIMIT $4) lost),
                 EXISTS (SELECT FROM seats seat, LATERAL (SELECT * FROM sessions WHERE id = seat.session_id OFFSET 0) s
                         WHERE seat.org_id = $1 AND seat.project_id = asked.id AND s.lease_until > (SELECT clock())
                         OFFSET 0),
                 coalesce((SELECT urgency FROM items WHERE org_id = $1 AND project_id = asked.id AND assigned
                             AND done IS NULL AND assignee = 'person:' || $3::bigint::text AND starts IS NULL
                           ORDER BY urgency LIMIT 1), 2::smallint)
             FROM unnest($2::bigint[]) asked (id)",
        );
        let query =
            query.bind(self.org().0).bind(numbers(projects)).bind(person.0).bind(rows(most));
        let found: Vec<(i64, i64, bool, i16)> = query.fetch_all(self.conn()).await?;
        let typed = |(id, waiting, has_crew, urgency)| {
            let urgency = Prio::ALL.get(urgency as usize).copied().unwrap_or_default();
            (ProjectId(id), Attention { waiting: waiting as usize, has_crew, urgency })
        };
        Ok(found.into_iter().map(typed).collect())
    }

    async fn by_project<T: for<'r> FromRow<'r, PgRow>>(
        &mut self,
        sql: &'static str,
        projects: &[i64],
    ) -> Result<Vec<(ProjectId, T)>, Fault> {
        let query = sqlx::query::<Postgres>(sql).bind(self.org().0).bind(projects);
        let read = |row: &PgRow| Ok((ProjectId(row.try_get("project_id")?), T::from_row(row)?));
        query.fetch_all(self.conn()).await?.iter().map(read).collect()
    }
}
