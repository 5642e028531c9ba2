//! Reading the audit log.

use lists::{PersonId, Time};
use serde_json::Value;

use crate::{Directory, Fault, directory::CredentialKind};

#[derive(Clone, Debug, sqlx::FromRow)]
pub struct AuditEntry {
    /// Its number in the org's log: from 1, without gaps, in commit order.
    pub seq: i64,
    pub at: Time,
    pub action: String,
    pub target: String,
    pub details: Value,
    /// None for the operator's commands.
    pub person_id: Option<i64>,
    pub person_name: String,
    pub credential_id: Option<i64>,
    pub credential_kind: Option<CredentialKind>,
    pub credential_name: Option<String>,
    pub address: Option<String>,
}

#[derive(Clone, Debug, Default)]
pub struct AuditFilter {
    /// A whole action, such as `token.create`, or its noun alone.
    pub action: Option<String>,
    pub person: Option<PersonId>,
    pub since: Option<Time>,
    pub until: Option<Time>,
    /// Only entries numbered lower than this.
    pub before: Option<i64>,
}

impl Directory {
    /// Newest first.
    pub async fn audit_entries(
        &mut self,
        filter: &AuditFilter,
        limit: i64,
    ) -> Result<Vec<AuditEntry>, Fault> {
        let entries = sqlx::query_as(
            "SELECT * FROM audit_log WHERE org_id = (SELECT current_org()) AND seq < $1
               AND ($2::text IS NULL OR $2 IN (action, split_part(action, '.', 1)))
               AND ($3::bigint IS NULL OR person_id = $3)
               AND at >= coalesce($4, at) AND at < coalesce($5::timestamptz, 'infinity')
             ORDER BY seq DESC LIMIT $6",
        )
        .bind(filter.before.unwrap_or(i64::MAX))
        .bind(filter.action.as_deref().map(lists::text::one_line))
        .bind(filter.person.map(|id| id.0))
        .bind(filter.since)
        .bind(filter.until)
        .bind(limit);
        Ok(entries.fetch_all(self.conn()).await?)
    }

    /// Oldest first.
    pub async fn audit_after(&mut self, seq: i64, limit: i64) -> Result<Vec<AuditEntry>, Fault> {
        let entries = sqlx::query_as(
            "SELECT * FROM audit_log WHERE org_id = (SELECT current_org()) AND seq > $1
             ORDER BY seq LIMIT $2",
        );
        Ok(entries.bind(seq).bind(limit).fetch_all(self.conn()).await?)
    }
}
