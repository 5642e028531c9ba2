//! A look at many of an org's projects at once, in the same three queries however many they are.

use std::collections::HashMap;

use lists::{Crewmate, Item, List, ProjectId};
use sqlx::{FromRow, Postgres, Row, postgres::PgRow};

use super::{claims::CrewRow, row::ItemRow};
use crate::{Fault, Tenant};

/// Where a project stands.
#[derive(Debug, Default)]
pub struct Survey {
    pub lists: Vec<List>,
    /// The live sessions.
    pub crew: Vec<Crewmate>,
    pub claimed: Vec<Item>,
}

#[derive(FromRow)]
struct ListsRow {
    #[sqlx(json)]
    lists: Vec<List>,
}

impl Tenant {
    pub async fn survey(
        &mut self,
        projects: &[ProjectId],
    ) -> Result<HashMap<ProjectId, Survey>, Fault> {
        let ids: Vec<_> = projects.iter().map(|id| id.0).collect();
        let mut surveys: HashMap<_, Survey> = HashMap::new();

        let lists =
            "SELECT project_id, lists FROM heads WHERE org_id = $1 AND project_id = ANY ($2)";
        for (project, ListsRow { lists }) in self.by_project(lists, &ids).await? {
            surveys.entry(project).or_default().lists = lists;
        }
        let crew = "
            SELECT seat.project_id, s.id, s.agent, s.checkout, s.branch, p.id AS person_id,
                   p.name AS person_name, true AS live, s.heard_at, seat.cursor
            FROM seats seat JOIN sessions s ON s.id = seat.session_id
            JOIN credentials c ON c.id = s.credential_id JOIN people p ON p.id = c.person_id
            WHERE seat.org_id = $1 AND seat.project_id = ANY ($2) AND s.lease_until > (SELECT clock())";
        for (project, row) in self.by_project::<CrewRow>(crew, &ids).await? {
            surveys.entry(project).or_default().crew.push(row.into());
        }
        let claimed = concat!(
            "SELECT ", item_columns!(), ", i.project_id FROM unnest($2::bigint[]) asked (id), LATERAL (
                 SELECT * FROM items WHERE org_id = $1 AND project_id = asked.id AND holder IS NOT NULL
                 OFFSET 0) i"
        );
        for (project, row) in self.by_project::<ItemRow>(claimed, &ids).await? {
            surveys.entry(project).or_default().claimed.push(row.0);
        }
        Ok(surveys)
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
