//! Grants, as their owners and their orgs' admins see them.

use lists::{CredentialId, OrgId, PersonId, Time};

use crate::{
    Directory, Fault,
    directory::{Reach, Scope},
};

/// An app that someone has connected by OAuth.
#[derive(Clone, Debug, sqlx::FromRow)]
pub struct Connection {
    #[sqlx(try_from = "i64")]
    pub id: CredentialId,
    /// What the app calls itself.
    pub name: String,
    pub client_id: String,
    /// The host that stands behind it, or `local`. An org allows apps by this.
    pub origin: String,
    pub scope: Scope,
    #[sqlx(try_from = "i64")]
    pub owner: PersonId,
    pub owner_name: String,
    /// The chosen projects that the reader can see, as `org/project`. None for all projects.
    pub projects: Option<Vec<String>>,
    pub created_at: Time,
    pub last_used_at: Option<Time>,
    /// The slugs of the orgs whose admins have shut it out. Only its owner is told.
    pub revoked_in: Vec<String>,
    /// The slugs of the orgs whose rules keep it out. An org's admin is told only of theirs.
    pub kept_out_of: Vec<String>,
    reach_orgs: Option<Vec<i64>>,
    reach_projects: Option<Vec<i64>>,
}

impl Connection {
    pub fn reach(&self) -> Reach {
        Reach::from_columns(self.reach_orgs.clone(), self.reach_projects.clone())
    }
}

macro_rules! connections_where {
    ($condition:literal) => {
        concat!(
            "SELECT c.id, c.name, g.client_id, g.origin, c.scope, c.person_id AS owner, o.name AS owner_name,
                    c.created_at, c.last_used_at, c.reach_orgs, c.reach_projects,
                    CASE WHEN c.reach_projects IS NOT NULL THEN ARRAY(
                        SELECT orgs.slug || '/' || p.slug FROM projects p JOIN orgs ON orgs.id = p.org_id
                        WHERE p.id = ANY (c.reach_projects) AND p.org_id <> ALL (c.barred_orgs)
                        ORDER BY 1) END AS projects,
                    ARRAY(SELECT slug FROM holds(c) WHERE org = coalesce(current_org(), org) ORDER BY 1) AS kept_out_of,
                    ARRAY(SELECT barred.slug FROM orgs barred JOIN members m ON m.org_id = barred.id
                          WHERE barred.id = ANY (c.barred_orgs) AND m.person_id = c.person_id
                            AND (c.reach_orgs IS NULL OR barred.id = ANY (c.reach_orgs))
                            AND c.person_id = (SELECT current_person()) ORDER BY 1) AS revoked_in
             FROM credentials c JOIN grants g ON g.credential_id = c.id
             JOIN people o ON o.id = c.person_id
             WHERE g.started_at IS NOT NULL AND c.revoked_at IS NULL AND c.expires_at > clock() AND ",
            $condition,
            " ORDER BY c.created_at, c.id"
        )
    };
}

impl Directory {
    /// Those of the transaction's person, oldest first.
    pub async fn own_connections(&mut self) -> Result<Vec<Connection>, Fault> {
        let own = sqlx::query_as(connections_where!("c.person_id = (SELECT current_person())"));
        Ok(own.fetch_all(self.conn()).await?)
    }

    /// Those that reach the entered org, oldest first.
    pub async fn org_connections(&mut self) -> Result<Vec<Connection>, Fault> {
        let reaching = sqlx::query_as(connections_where!(
            "c.person_id IN (SELECT person_id FROM members WHERE org_id = (SELECT current_org()))
             AND (c.reach_orgs IS NULL OR current_org() = ANY (c.reach_orgs))
             AND current_org() <> ALL (c.barred_orgs)"
        ));
        Ok(reaching.fetch_all(self.conn()).await?)
    }

    /// Takes one org from a grant, and revokes it if that leaves it none of its chosen projects.
    pub async fn bar_connection(&mut self, id: CredentialId, org: OrgId) -> Result<(), Fault> {
        sqlx::query(
            "UPDATE credentials SET barred_orgs = barred_orgs || $2, revoked_at = coalesce(
                 revoked_at, CASE WHEN reach_orgs <@ (barred_orgs || $2) THEN clock() END)
             WHERE id = $1",
        )
        .bind(id.0)
        .bind(org.0)
        .execute(self.conn())
        .await?;
        Ok(())
    }
}
