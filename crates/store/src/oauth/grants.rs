//! Grants, with their codes and refresh tokens.

use std::time::Duration;

use lists::{CredentialId, Person, PersonId, Time};

use crate::{
    Directory, Fault,
    directory::{Reach, Scope},
};

pub struct NewGrant<'a> {
    pub credential: CredentialId,
    pub client: &'a str,
    pub resource: &'a str,
    pub origin: &'a str,
    pub code: Option<NewCode<'a>>,
}

pub struct NewCode<'a> {
    pub digest: &'a [u8],
    pub redirect_uri: &'a str,
    pub challenge: &'a str,
}

/// A grant that is neither revoked nor expired, locked until the transaction ends.
#[derive(sqlx::FromRow)]
pub struct Grant {
    #[sqlx(try_from = "i64")]
    pub id: CredentialId,
    pub name: String,
    pub client_id: String,
    pub client_secret_digest: Option<Vec<u8>>,
    pub scope: Scope,
    pub resource: String,
    pub redirect_uri: Option<String>,
    pub code_challenge: Option<String>,
    pub started_at: Option<Time>,
    pub now: Time,
    person_id: i64,
    person_name: String,
    reach_orgs: Option<Vec<i64>>,
    reach_projects: Option<Vec<i64>>,
}

impl Grant {
    pub fn person(&self) -> Person {
        Person { id: PersonId(self.person_id), name: self.person_name.clone() }
    }

    pub fn reach(&self) -> Reach {
        Reach::from_columns(self.reach_orgs.clone(), self.reach_projects.clone())
    }
}

#[derive(Clone, Copy)]
pub enum GrantKey<'a> {
    Id(CredentialId),
    Code(&'a [u8]),
    RefreshToken(&'a [u8]),
}

impl Directory {
    pub async fn insert_grant(&mut self, new: NewGrant<'_>) -> Result<(), Fault> {
        let code = new.code.as_ref();
        sqlx::query(
            "WITH approved AS (UPDATE oauth_clients SET approved_at = clock() WHERE id = $2)
             INSERT INTO grants
                 (credential_id, client_id, resource, code_digest, redirect_uri, code_challenge, origin)
             VALUES ($1, $2, $3, $4, $5, $6, $7)",
        )
        .bind(new.credential.0)
        .bind(new.client)
        .bind(new.resource)
        .bind(code.map(|code| code.digest))
        .bind(code.map(|code| code.redirect_uri))
        .bind(code.map(|code| code.challenge)).bind(new.origin)
        .execute(self.conn())
        .await?;
        Ok(())
    }

    /// Exchanges and refreshes of one grant take turns here, on every node.
    pub async fn lock_grant(&mut self, key: GrantKey<'_>) -> Result<Option<Grant>, Fault> {
        let (id, code, refresh_token) = match key {
            GrantKey::Id(id) => (Some(id.0), None, None),
            GrantKey::Code(digest) => (None, Some(digest), None),
            GrantKey::RefreshToken(digest) => (None, None, Some(digest)),
        };
        let lock = sqlx::query_as(
            "SELECT c.id, c.name, c.scope, c.reach_orgs, c.reach_projects, c.person_id,
                    p.name AS person_name, g.client_id, app.secret_digest AS client_secret_digest,
                    g.resource, g.redirect_uri, g.code_challenge, g.started_at, clock() AS now
             FROM credentials c JOIN grants g ON g.credential_id = c.id
             JOIN people p ON p.id = c.person_id JOIN oauth_clients app ON app.id = g.client_id
             WHERE c.revoked_at IS NULL AND c.expires_at > clock() AND c.id = coalesce(
                 $1,
                 (SELECT credential_id FROM grants WHERE code_digest = $2),
                 (SELECT credential_id FROM refresh_tokens WHERE digest = $3))
             FOR NO KEY UPDATE OF c, g",
        );
        Ok(lock.bind(id).bind(code).bind(refresh_token).fetch_optional(self.conn()).await?)
    }

    /// Gives a grant this refresh token and a later expiry, and starts it if it has not started.
    pub async fn extend_grant(
        &mut self,
        id: CredentialId,
        refresh_digest: &[u8],
        life: Duration,
    ) -> Result<(), Fault> {
        sqlx::query(
            "WITH started AS (
                 UPDATE grants SET started_at = clock()
                 WHERE credential_id = $1 AND started_at IS NULL),
             extended AS (UPDATE credentials SET expires_at = clock() + $3 WHERE id = $1)
             INSERT INTO refresh_tokens (digest, credential_id) VALUES ($2, $1)
             ON CONFLICT DO NOTHING",
        )
        .bind(id.0)
        .bind(refresh_digest)
        .bind(life)
        .execute(self.conn())
        .await?;
        Ok(())
    }

    /// Marks a refresh token as used, and gives the time of its first use. None if it is unknown.
    pub async fn use_refresh_token(&mut self, digest: &[u8]) -> Result<Option<Time>, Fault> {
        let mark = sqlx::query_scalar(
            "UPDATE refresh_tokens SET used_at = coalesce(used_at, clock()) WHERE digest = $1
             RETURNING used_at",
        );
        Ok(mark.bind(digest).fetch_optional(self.conn()).await?)
    }
}
