//! Writing the audit log, in the transaction of the change that it tells.

use std::net::IpAddr;

use lists::{CredentialId, OrgId, Person, PersonId};
use serde_json::Value;

use super::{CredentialKind, Reach};
use crate::{Directory, Fault, connection::Conn};

/// Who made a change, through what, and from where.
#[derive(Clone, Debug)]
pub struct Author {
    pub person: Option<PersonId>,
    pub name: String,
    pub credential: Option<(CredentialId, CredentialKind, String)>,
    pub address: Option<IpAddr>,
}

impl Author {
    /// Whoever runs the server's commands.
    pub fn operator() -> Self {
        Self { person: None, name: "operator".into(), credential: None, address: None }
    }

    /// The server itself, for what it does on nobody's word.
    pub fn system() -> Self {
        Self { name: "Crewlist".into(), ..Self::operator() }
    }

    /// Someone who has proved who they are, and has no credential yet.
    pub fn visitor(person: &Person, address: Option<IpAddr>) -> Self {
        Self { person: Some(person.id), name: person.name.clone(), credential: None, address }
    }

    /// `action` is a noun and a verb, as in `project.create`; `target` names what it was done to.
    pub fn did(self, action: &'static str, target: impl Into<String>) -> NewAuditEntry {
        NewAuditEntry { by: self, action, target: target.into(), details: serde_json::json!({}) }
    }
}

/// An audit entry that is yet to be written.
#[derive(Clone, Debug)]
pub struct NewAuditEntry {
    by: Author,
    action: &'static str,
    target: String,
    details: Value,
}

impl NewAuditEntry {
    pub fn with(self, details: Value) -> Self {
        Self { details, ..self }
    }

    /// Adds one detail.
    pub fn and(mut self, name: &str, value: impl Into<Value>) -> Self {
        self.details[name] = value.into();
        self
    }

    /// Locks the org's row until the commit. Do it before anything that frees claims, since an org
    /// is locked before its projects. True if it has queued a webhook's delivery.
    pub(crate) async fn write(&self, conn: &mut Conn) -> Result<bool, Fault> {
        let credential = self.by.credential.as_ref();
        sqlx::query(
            "WITH org AS (
                 UPDATE orgs SET audit_seq = audit_seq + 1 WHERE id = (SELECT current_org())
                 RETURNING id, audit_seq)
             INSERT INTO audit_log (org_id, seq, action, target, details, person_id, person_name,
                                    credential_id, credential_kind, credential_name, address)
             SELECT id, audit_seq, $1, $2, $3, $4, $5, $6, $7, $8, $9 FROM org",
        )
        .bind(self.action)
        .bind(&self.target)
        .bind(&self.details)
        .bind(self.by.person.map(|id| id.0))
        .bind(&self.by.name)
        .bind(credential.map(|(id, ..)| id.0))
        .bind(credential.map(|(_, kind, _)| kind.as_str()))
        .bind(credential.map(|(.., name)| name.as_str()))
        .bind(self.by.address.map(|address| address.to_string()))
        .execute(&mut *conn)
        .await?;
        // A statement of its own, so that it sees the webhooks as they are under the lock.
        let queue = sqlx::query(
            "WITH queued AS (
                 INSERT INTO deliveries (org_id, webhook_id, seq)
                 SELECT o.id, w.id, o.audit_seq FROM orgs o JOIN webhooks w ON w.org_id = o.id
                 WHERE o.id = (SELECT current_org()) AND w.audit_log AND w.disabled_reason IS NULL
                 RETURNING org_id, webhook_id, id)
             INSERT INTO jobs (org_id, lane, kind, payload)
             SELECT org_id, webhook_id, 'webhook', to_jsonb(id) FROM queued",
        );
        Ok(queue.execute(conn).await?.rows_affected() > 0)
    }
}

impl Directory {
    /// Enters `org`, and writes to its log.
    pub async fn audit(&mut self, org: OrgId, entry: &NewAuditEntry) -> Result<(), Fault> {
        self.enter(org).await?;
        self.audited.push(org);
        self.has_queued_jobs |= entry.write(self.conn()).await?;
        Ok(())
    }

    /// The orgs whose logs this transaction has written to.
    pub fn audited(&self) -> &[OrgId] {
        &self.audited
    }

    /// Writes to the log of each of `person`'s orgs that `reach` touches.
    pub async fn audit_person(
        &mut self,
        person: PersonId,
        reach: &Reach,
        entry: &NewAuditEntry,
    ) -> Result<(), Fault> {
        self.identify(person).await?;
        let mut orgs: Vec<_> = self.memberships().await?.iter().map(|member| member.org).collect();
        // Everyone locks orgs in the same order.
        orgs.sort();
        orgs.retain(|&org| reach.touches(org));
        for org in orgs {
            self.audit(org, entry).await?;
        }
        Ok(())
    }
}
