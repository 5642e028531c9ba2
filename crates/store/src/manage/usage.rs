//! Calls counted by day, project and agent.

use chrono::NaiveDate;
use lists::ProjectId;

use crate::{Directory, Fault, Tenant};

#[derive(Clone, Debug, PartialEq, Eq, sqlx::FromRow)]
pub struct Usage {
    /// In UTC.
    pub day: NaiveDate,
    /// The project's slug.
    pub project: String,
    pub project_deleted: bool,
    pub agent: String,
    pub calls: i64,
}

impl Tenant {
    /// Adds to today's counts, and drops those of the org that are more than `kept_days` old.
    pub async fn add_usage(
        &mut self,
        counts: &[(ProjectId, &str, i64)],
        kept_days: i32,
    ) -> Result<(), Fault> {
        // The order keeps two nodes from locking the same rows the other way round.
        sqlx::query(
            "WITH today AS (SELECT (clock() AT TIME ZONE 'UTC')::date AS day),
             swept AS (DELETE FROM usage WHERE org_id = (SELECT current_org())
                         AND day < (SELECT day FROM today) - $4::integer)
             INSERT INTO usage (org_id, day, project_id, agent, calls)
             SELECT o.id, today.day, new.id, new.agent, new.calls
             FROM today, orgs o, unnest($1::bigint[], $2::text[], $3::bigint[]) AS new (id, agent, calls)
             WHERE o.id = (SELECT current_org())
             ORDER BY new.id, new.agent
             ON CONFLICT (org_id, day, project_id, agent)
             DO UPDATE SET calls = usage.calls + excluded.calls",
        )
        .bind(counts.iter().map(|(project, ..)| project.0).collect::<Vec<_>>())
        .bind(counts.iter().map(|&(_, agent, _)| agent).collect::<Vec<_>>())
        .bind(counts.iter().map(|&(.., calls)| calls).collect::<Vec<_>>())
        .bind(kept_days)
        .execute(self.conn())
        .await?;
        Ok(())
    }
}

impl Directory {
    /// The counts of the last `days` days, today included, newest first.
    pub async fn usage(&mut self, days: i32) -> Result<Vec<Usage>, Fault> {
        let usage = sqlx::query_as(
            "SELECT u.day, coalesce(p.slug, f.slug) AS project, p.id IS NULL AS project_deleted, u.agent,
                    sum(u.calls)::bigint AS calls
             FROM usage u LEFT JOIN projects p ON (p.org_id, p.id) = (u.org_id, u.project_id)
             LEFT JOIN former_projects f ON (f.org_id, f.id) = (u.org_id, u.project_id)
             WHERE u.org_id = (SELECT current_org())
               AND u.day > (SELECT (clock() AT TIME ZONE 'UTC')::date - $1::integer)
             GROUP BY 1, 2, 3, 4 ORDER BY 1 DESC, 2, 3, 4",
        );
        Ok(usage.bind(days).fetch_all(self.conn()).await?)
    }
}
