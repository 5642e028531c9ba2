//! What is remembered of a repository's pull requests and issues, to find them again.

use std::collections::HashMap;

use lists::{ItemId, Time};
use sqlx::{Postgres, postgres::PgArguments, query::QueryAs, types::Json};

use super::{ProjectTx, rows};
use crate::Fault;

pub struct KnownPull<'a> {
    pub number: u32,
    pub head: &'a str,
    pub branch: &'a str,
    pub merged_into: Option<&'a str>,
    /// When it was merged, if it has landed and is from no fork.
    pub landed_at: Option<Time>,
    pub reverts: Option<u32>,
}

impl ProjectTx {
    pub(super) async fn fetch_numbers(
        &mut self,
        query: QueryAs<'_, Postgres, (i64,), PgArguments>,
    ) -> Result<Vec<u32>, Fault> {
        let found = query.fetch_all(self.conn()).await?;
        found.into_iter().map(|(number,)| number.try_into().map_err(Fault::corrupt)).collect()
    }

    /// Gives the tasks whose ticks gave it, each with when the work on it began.
    pub async fn know_pull(
        &mut self,
        repository: i64,
        pull: KnownPull<'_>,
    ) -> Result<HashMap<ItemId, Time>, Fault> {
        let put = self.query(
            "INSERT INTO known_pulls (org_id, repository_id, number, head, branch, merged_into, landed_at, reverts)
             VALUES ($1, $3, $4, $5, $6, $7, $8, $9)
             ON CONFLICT (org_id, repository_id, number) DO UPDATE
             SET head = $5, branch = $6, merged_into = $7, landed_at = $8, reverts = $9 RETURNING given",
        );
        let put =
            put.bind(repository).bind(i64::from(pull.number)).bind(pull.head).bind(pull.branch);
        let put = put.bind(pull.merged_into).bind(pull.landed_at).bind(pull.reverts.map(i64::from));
        let (Json(given),) = put.fetch_one(self.conn()).await?;
        Ok(given)
    }

    /// Notes that a task's tick gave these pull requests.
    pub async fn give_pulls(
        &mut self,
        repository: i64,
        numbers: &[u32],
        task: ItemId,
        since: Time,
    ) -> Result<(), Fault> {
        let put = self.statement(
            "INSERT INTO known_pulls AS p (org_id, repository_id, number, given)
             SELECT DISTINCT $1, $3::bigint, unnest($4::bigint[]), $5::jsonb
             ON CONFLICT (org_id, repository_id, number) DO UPDATE SET given = p.given || excluded.given",
        );
        let numbers = Vec::from_iter(numbers.iter().copied().map(i64::from));
        let given = Json(HashMap::from([(task, since)]));
        put.bind(repository).bind(numbers).bind(given).execute(self.conn()).await?;
        Ok(())
    }

    /// Those of tasks that have this commit as their newest.
    pub async fn linked_pulls_at(
        &mut self,
        repository: i64,
        identity: &str,
        commit: &str,
    ) -> Result<Vec<u32>, Fault> {
        let query = self.query(
            "SELECT number FROM known_pulls k WHERE org_id = $1 AND repository_id = $3 AND head = $5 AND EXISTS (
                 SELECT FROM task_pulls WHERE org_id = $1 AND project_id = $2 AND repository = $4 AND number = k.number)",
        );
        self.fetch_numbers(query.bind(repository).bind(identity).bind(commit)).await
    }

    /// Those from this branch that had not landed by then.
    pub async fn pulls_from(
        &mut self,
        repository: i64,
        branch: &str,
        since: Time,
    ) -> Result<Vec<u32>, Fault> {
        let query = self.query(
            "SELECT number FROM known_pulls
             WHERE org_id = $1 AND repository_id = $3 AND branch = $4 AND coalesce(landed_at + interval '2 s' > $5, true)",
        );
        self.fetch_numbers(query.bind(repository).bind(branch).bind(since)).await
    }

    /// Whether a pull request from this branch has landed that was merged no earlier than `since`.
    pub async fn has_branch_landed(
        &mut self,
        repository: i64,
        branch: &str,
        since: Time,
    ) -> Result<bool, Fault> {
        let query = self.query(
            "SELECT number FROM known_pulls
             WHERE org_id = $1 AND repository_id = $3 AND branch = $4 AND landed_at >= $5 LIMIT 1",
        );
        Ok(!self.fetch_numbers(query.bind(repository).bind(branch).bind(since)).await?.is_empty())
    }

    /// Those whose meaning rests on one that has landed: its reverts, and those merged into its branch.
    pub async fn pulls_resting_on(
        &mut self,
        repository: i64,
        number: u32,
        branch: Option<&str>,
    ) -> Result<Vec<u32>, Fault> {
        let query = self.query(
            "SELECT number FROM known_pulls WHERE org_id = $1 AND repository_id = $3 AND reverts = $4
             UNION
             SELECT number FROM known_pulls
             WHERE org_id = $1 AND repository_id = $3 AND merged_into = $5 AND landed_at IS NULL",
        );
        self.fetch_numbers(query.bind(repository).bind(i64::from(number)).bind(branch)).await
    }

    pub async fn know_issue(
        &mut self,
        repository: i64,
        number: u32,
        is_open: bool,
    ) -> Result<(), Fault> {
        let put = self.statement(
            "INSERT INTO known_issues (org_id, repository_id, number, is_open) VALUES ($1, $3, $4, $5)
             ON CONFLICT (org_id, repository_id, number) DO UPDATE SET is_open = $5, read_at = clock()",
        );
        put.bind(repository).bind(i64::from(number)).bind(is_open).execute(self.conn()).await?;
        Ok(())
    }

    /// Those of these that have been seen with the label.
    pub async fn known_issues(
        &mut self,
        repository: i64,
        among: &[u32],
    ) -> Result<Vec<u32>, Fault> {
        let query = self.query(
            "SELECT number FROM known_issues WHERE org_id = $1 AND repository_id = $3 AND number = ANY ($4)",
        );
        let among = Vec::from_iter(among.iter().copied().map(i64::from));
        self.fetch_numbers(query.bind(repository).bind(among)).await
    }

    /// The open ones that have gone unread the longest.
    pub async fn stalest_issues(
        &mut self,
        repository: i64,
        limit: usize,
    ) -> Result<Vec<u32>, Fault> {
        let query = self.query(
            "SELECT number FROM known_issues WHERE org_id = $1 AND repository_id = $3 AND is_open
             ORDER BY read_at LIMIT $4",
        );
        self.fetch_numbers(query.bind(repository).bind(rows(limit))).await
    }
}
