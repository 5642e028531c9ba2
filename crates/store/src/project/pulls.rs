//! The pull requests of tasks.

use std::collections::HashMap;

use lists::{CheckState, ItemId, Link, rules::Changes};
use serde_json::json;
use sqlx::types::Json;

use super::{ProjectTx, items::numbers};
use crate::Fault;

impl ProjectTx {
    /// Each task's, by repository and number.
    pub async fn links(&mut self, items: &[ItemId]) -> Result<HashMap<ItemId, Vec<Link>>, Fault> {
        let mut links = HashMap::<_, Vec<_>>::new();
        if items.is_empty() {
            return Ok(links);
        }
        let query = self.query(
            "SELECT item, link, is_unsettled AND EXISTS (
                 SELECT FROM repositories r JOIN forges f ON (f.org_id, f.id) = ($1, r.forge_id)
                 WHERE r.org_id = $1 AND r.identity = p.repository AND (f.disabled_reason IS NOT NULL OR EXISTS (
                     SELECT FROM refreshes WHERE org_id = $1 AND repository_id = r.id
                       AND failing_since IS NOT NULL AND subject NOT ILIKE '%issue%')) OFFSET 0)
             FROM unnest($3::integer[]) asked (id), LATERAL (
                 SELECT * FROM task_pulls WHERE org_id = $1 AND project_id = $2 AND item = asked.id
                 ORDER BY repository, number OFFSET 0) p",
        );
        let found: Vec<(i32, Json<Link>, bool)> =
            query.bind(numbers(items)).fetch_all(self.conn()).await?;
        for (item, Json(mut link), may_be_stale) in found {
            link.pull.may_be_stale = may_be_stale;
            links.entry(ItemId(item)).or_default().push(link);
        }
        Ok(links)
    }

    pub async fn tasks_of_pull(
        &mut self,
        repository: &str,
        number: u32,
    ) -> Result<Vec<ItemId>, Fault> {
        let query = self.query(
            "SELECT item FROM task_pulls WHERE org_id = $1 AND project_id = $2 AND repository = $3 AND number = $4",
        );
        let tasks = query.bind(repository).bind(i64::from(number)).fetch_all(self.conn()).await?;
        Ok(tasks.into_iter().map(|(id,)| ItemId(id)).collect())
    }

    /// Those whose checks may yet change, which no listing of the forge's would show.
    pub async fn unsettled_pulls(&mut self, repository: &str) -> Result<Vec<u32>, Fault> {
        let query = self.query(
            "SELECT DISTINCT number FROM task_pulls
             WHERE org_id = $1 AND project_id = $2 AND repository = $3 AND is_unsettled
               AND coalesce((link ->> 'seen_ended')::timestamptz > clock() - interval '1 day', true)",
        );
        self.fetch_numbers(query.bind(repository)).await
    }

    /// The numbers of the repository's issues whose tasks are open.
    pub async fn followed_issues(&mut self, repository: &str) -> Result<Vec<u32>, Fault> {
        let query = self.query(
            "SELECT (issue ->> 'number')::bigint FROM items
             WHERE org_id = $1 AND project_id = $2 AND state = 'open' AND issue ->> 'repository' = $3",
        );
        let found: Vec<(i64,)> = query.bind(repository).fetch_all(self.conn()).await?;
        Ok(found.into_iter().map(|(number,)| number as u32).collect())
    }

    pub(super) async fn save_links(&mut self, changes: &Changes) -> Result<(), Fault> {
        if changes.pulls.is_empty() {
            return Ok(());
        }
        let clear =
            "DELETE FROM task_pulls WHERE org_id = $1 AND project_id = $2 AND item = ANY ($3)";
        let items = Vec::from_iter(changes.pulls.keys().map(|id| id.0));
        self.statement(clear).bind(items).execute(self.conn()).await?;
        let record = |item: &ItemId, link: &Link| {
            let pull = &link.pull;
            let is_running = pull.checks.iter().any(|check| check.state == CheckState::Pending);
            json!({
                "item": item, "repository": pull.repository, "number": pull.number, "link": link,
                "is_unsettled": pull.ended_at.is_none() || is_running || pull.is_red() || pull.checks.is_empty(),
            })
        };
        let all = changes
            .pulls
            .iter()
            .flat_map(|(item, links)| links.iter().map(move |it| record(item, it)));
        let parts = &mut self.parts();
        let put = "INSERT INTO task_pulls (org_id, project_id, item, repository, number, link, is_unsettled)
            SELECT $1, $2, item, repository, number, link, is_unsettled
            FROM json_populate_recordset(NULL::task_pulls, $3::json)";
        parts.add(put).bind_records(all);
        self.run(parts).await
    }
}
