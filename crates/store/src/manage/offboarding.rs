//! What a member has in an org's projects, and who takes it over.

use lists::{Letter, PersonId, ProjectId};

use crate::{Directory, Fault};

/// What is open and a member's in one project.
#[derive(Clone, Debug, sqlx::FromRow)]
pub struct Workload {
    #[sqlx(try_from = "i64")]
    pub project: ProjectId,
    pub slug: String,
    pub name: String,
    pub tasks: i64,
    /// Questions and requests.
    pub asks: i64,
    /// What their agents hold.
    pub claims: i64,
}

impl Directory {
    /// By slug, for the projects in which they have anything.
    pub async fn workloads(&mut self, person: PersonId) -> Result<Vec<Workload>, Fault> {
        let all = sqlx::query_as(
            "SELECT p.id AS project, p.slug, p.name, own.tasks, own.asks, held.claims FROM projects p,
             LATERAL (SELECT count(*) FILTER (WHERE list <> ALL ($2)) AS tasks,
                             count(*) FILTER (WHERE list = ANY ($2)) AS asks
                      FROM items WHERE org_id = p.org_id AND project_id = p.id
                        AND assigned AND assignee = 'person:' || $1::bigint::text) own,
             LATERAL (SELECT count(*) AS claims FROM items WHERE org_id = p.org_id AND project_id = p.id
                        AND holder IS NOT NULL AND (claim #>> '{holder,person,id}')::bigint = $1) held
             WHERE p.org_id = (SELECT current_org()) AND own.tasks + own.asks + held.claims > 0
             ORDER BY p.slug",
        );
        let asks = [Letter::QUESTIONS, Letter::REQUESTS].map(|letter| letter.to_string());
        Ok(all.bind(person.0).bind(asks).fetch_all(self.conn()).await?)
    }

    /// In place of whoever was named when they left before.
    pub async fn set_successor(
        &mut self,
        person: PersonId,
        successor: Option<PersonId>,
    ) -> Result<(), Fault> {
        let forget = sqlx::query(
            "DELETE FROM successors WHERE org_id = (SELECT current_org()) AND person_id = $1",
        );
        forget.bind(person.0).execute(self.conn()).await?;
        let name = sqlx::query(
            "INSERT INTO successors (org_id, person_id, successor_id)
             SELECT current_org(), $1, $2 WHERE $2::bigint IS NOT NULL",
        );
        name.bind(person.0).bind(successor.map(|id| id.0)).execute(self.conn()).await?;
        Ok(())
    }
}
