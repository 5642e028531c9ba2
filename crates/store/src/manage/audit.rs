//! Reading the audit log.

use lists::{PersonId, Time};
use serde_json::{Value, json};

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

impl AuditEntry {
    /// As exports and webhooks have it. Ids are text, since many readers of JSON can't hold 63 bits.
    pub fn to_json(&self) -> Value {
        let credential = self.credential_kind.map(|kind| {
            json!({ "id": self.credential_id.map(|id| id.to_string()), "kind": kind.word(), "name": self.credential_name })
        });
        json!({
            "seq": self.seq, "at": self.at, "action": self.action, "target": self.target, "details": self.details,
            "actor": { "id": self.person_id.map(|id| id.to_string()), "name": self.person_name },
            "credential": credential, "address": self.address,
        })
    }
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
    /// Only entries numbered higher than this, and then oldest first.
    pub after: Option<i64>,
}

impl Directory {
    /// Newest first, unless the filter has `after`.
    pub async fn audit_entries(
        &mut self,
        filter: &AuditFilter,
        limit: i64,
    ) -> Result<Vec<AuditEntry>, Fault> {
        macro_rules! entries {
            ($order:literal) => {
                concat!(
                    "SELECT * FROM audit_log
                     WHERE org_id = (SELECT current_org()) AND seq < $1 AND seq > $7
                       AND ($2::text IS NULL OR $2 IN (action, split_part(action, '.', 1)))
                       AND ($3::bigint IS NULL OR person_id = $3)
                       AND at >= coalesce($4, at) AND at < coalesce($5::timestamptz, 'infinity')
                     ORDER BY seq ", $order, " LIMIT $6"
                )
            };
        }
        let entries =
            sqlx::query_as(if filter.after.is_some() { entries!("ASC") } else { entries!("DESC") })
                .bind(filter.before.unwrap_or(i64::MAX))
                .bind(filter.action.as_deref().map(lists::text::one_line))
                .bind(filter.person.map(|id| id.0))
                .bind(filter.since)
                .bind(filter.until)
                .bind(limit)
                .bind(filter.after.unwrap_or_default());
        Ok(entries.fetch_all(self.conn()).await?)
    }

    /// By their latest names. It takes a step through the index for each, however long the log is.
    pub async fn audited_people(&mut self) -> Result<Vec<(PersonId, String)>, Fault> {
        let all = sqlx::query_as(
            "WITH RECURSIVE found (id, name) AS (
                 SELECT 9223372036854775807, NULL::text
                 UNION ALL
                 SELECT next.* FROM found, LATERAL (
                     SELECT person_id, person_name FROM audit_log
                     WHERE org_id = (SELECT current_org()) AND person_id < found.id
                     ORDER BY person_id DESC, seq DESC LIMIT 1) next)
             SELECT id, name FROM found WHERE name IS NOT NULL ORDER BY name, id",
        );
        Ok(all
            .fetch_all(self.conn())
            .await?
            .into_iter()
            .map(|(id, name)| (PersonId(id), name))
            .collect())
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
