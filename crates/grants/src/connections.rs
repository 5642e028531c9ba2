//! Listing and revoking connected apps.

use lists::CredentialId;
use serde_json::json;
use store::directory::NewAuditEntry;

use crate::Connection;
use crate::Grants;
use accounts::{Caller, Error, OrgRole, Refusal, manage::OrgAccess};

impl Grants {
    /// The caller's own, oldest first. A token that reaches less than the whole account sees none.
    pub async fn connections(&self, caller: &Caller) -> Result<Vec<Connection>, Error> {
        caller.require_admin_scope()?;
        if !caller.is_human() && !caller.reaches_everything() {
            return Ok(Vec::new());
        }
        let mut all = self.db.directory(Some(caller.person.id)).await?.own_connections().await?;
        all.retain(|connection| connection.reach().is_within(&caller.reach));
        Ok(all)
    }

    pub async fn revoke_connection(&self, caller: &Caller, id: CredentialId) -> Result<(), Error> {
        let connection = pick(self.connections(caller).await?, id)?;
        let mut directory = self.db.directory(None).await?;
        let entry = audit_entry(caller, &connection);
        directory.audit_person(connection.owner, &connection.reach(), &entry).await?;
        directory.revoke_credential(id).await?;
        Ok(self.db.commit_narrowing(directory).await?)
    }

    /// Everyone's connections that reach the org, oldest first, with only its projects named.
    pub async fn org_connections(&self, access: &OrgAccess) -> Result<Vec<Connection>, Error> {
        Ok(self.db.view(access, OrgRole::Admin).await?.org_connections().await?)
    }

    /// Takes this org away from a connection, which goes on working in its owner's others.
    pub async fn revoke_org_connection(
        &self,
        access: &OrgAccess,
        id: CredentialId,
    ) -> Result<(), Error> {
        let (mut directory, access) = self.db.alter(access, OrgRole::Admin).await?;
        let (org, connection) = (access.org().id, pick(directory.org_connections().await?, id)?);
        directory.bar_connection(id, org).await?;
        directory.audit(org, &audit_entry(access.caller(), &connection)).await?;
        Ok(self.db.commit_narrowing(directory).await?)
    }
}

fn pick(connections: Vec<Connection>, id: CredentialId) -> Result<Connection, Refusal> {
    let found = connections.into_iter().find(|connection| connection.id == id);
    found.ok_or_else(|| Refusal::not_found("connection", &id.to_string()))
}

fn audit_entry(caller: &Caller, connection: &Connection) -> NewAuditEntry {
    let details = json!({ "scope": connection.scope, "for": connection.owner_name });
    caller.author().did("connection.revoke", &connection.name).with(details)
}
