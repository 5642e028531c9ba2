//! Making and revoking tokens, grants and logins.

use std::time::Duration;

use lists::{CredentialId, OrgId, PersonId, ProjectId, Time};

use super::{CredentialKind, Scope};
use crate::{Directory, Fault};

/// Which of its person's projects a credential may be used on.
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Reach {
    All,
    Org(OrgId),
    Projects(Vec<(OrgId, ProjectId)>),
}

impl Reach {
    /// From the columns `reach_orgs` and `reach_projects`.
    pub fn from_columns(orgs: Option<Vec<i64>>, projects: Option<Vec<i64>>) -> Self {
        match (orgs.as_deref(), projects) {
            (None, None) => Self::All,
            (Some(&[org]), None) => Self::Org(OrgId(org)),
            (orgs, projects) => {
                let pairs = orgs.unwrap_or_default().iter().zip(projects.unwrap_or_default());
                Self::Projects(pairs.map(|(&org, id)| (OrgId(org), ProjectId(id))).collect())
            }
        }
    }

    fn columns(&self) -> (Option<Vec<i64>>, Option<Vec<i64>>) {
        match self {
            Self::All => (None, None),
            Self::Org(org) => (Some(vec![org.0]), None),
            Self::Projects(pairs) => {
                let (orgs, projects) = pairs.iter().map(|(org, id)| (org.0, id.0)).unzip();
                (Some(orgs), Some(projects))
            }
        }
    }

    pub fn is_within(&self, outer: &Self) -> bool {
        match (self, outer) {
            (_, Self::All) => true,
            (Self::Org(inner), Self::Org(outer)) => inner == outer,
            (Self::Projects(inner), Self::Org(outer)) => inner.iter().all(|(org, _)| org == outer),
            (Self::Projects(inner), Self::Projects(outer)) => {
                inner.iter().all(|p| outer.contains(p))
            }
            (Self::All | Self::Org(_), _) => false,
        }
    }

    /// Whether it reaches anything in `org`.
    pub fn touches(&self, org: OrgId) -> bool {
        match self {
            Self::All => true,
            Self::Org(own) => *own == org,
            Self::Projects(pairs) => pairs.iter().any(|(own, _)| *own == org),
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub enum Expiry {
    Never,
    At(Time),
    After(Duration),
}

pub struct NewCredential<'a> {
    pub person: PersonId,
    pub kind: CredentialKind,
    pub name: &'a str,
    pub digest: Option<&'a [u8]>,
    pub scope: Scope,
    pub reach: &'a Reach,
    pub expiry: Expiry,
}

impl Directory {
    pub async fn insert_credential(
        &mut self,
        new: NewCredential<'_>,
    ) -> Result<CredentialId, Fault> {
        let (orgs, projects) = new.reach.columns();
        let (at, after) = match new.expiry {
            Expiry::Never => (None, None),
            Expiry::At(time) => (Some(time), None),
            Expiry::After(life) => (None, Some(life)),
        };
        let id = sqlx::query_scalar(
            "INSERT INTO credentials
                 (person_id, kind, name, digest, scope, reach_orgs, reach_projects, expires_at)
             VALUES ($1, $2, $3, $4, $5, $6, $7, coalesce($8, clock() + $9)) RETURNING id",
        )
        .bind(new.person.0)
        .bind(new.kind.as_str())
        .bind(new.name)
        .bind(new.digest)
        .bind(new.scope.as_str())
        .bind(orgs)
        .bind(projects)
        .bind(at)
        .bind(after)
        .fetch_one(self.conn())
        .await?;
        Ok(CredentialId(id))
    }

    /// The orgs that a credential is shut out of, by an admin or by a rule. None if it is revoked.
    pub async fn barred_orgs(&mut self, id: CredentialId) -> Result<Option<Vec<OrgId>>, Fault> {
        let find = sqlx::query_scalar(
            "SELECT barred_orgs || ARRAY(SELECT org FROM holds(c)) FROM credentials c
             WHERE id = $1 AND revoked_at IS NULL",
        );
        let barred: Option<Vec<i64>> = find.bind(id.0).fetch_optional(self.conn()).await?;
        Ok(barred.map(|orgs| orgs.into_iter().map(OrgId).collect()))
    }

    /// Shuts a new credential out of these orgs. If a token made it, it is as old as that one.
    pub async fn inherit(
        &mut self,
        id: CredentialId,
        maker: CredentialId,
        barred: &[OrgId],
    ) -> Result<(), Fault> {
        let inherit = sqlx::query(
            "UPDATE credentials SET barred_orgs = $3, aged_from = (
                 SELECT coalesce(aged_from, created_at) FROM credentials WHERE id = $2 AND kind = 'token')
             WHERE id = $1",
        );
        let barred = Vec::from_iter(barred.iter().map(|org| org.0));
        inherit.bind(id.0).bind(maker.0).bind(barred).execute(self.conn()).await?;
        Ok(())
    }

    pub async fn revoke_logins(
        &mut self,
        person: PersonId,
        except: CredentialId,
    ) -> Result<(), Fault> {
        let revoke = sqlx::query(
            "UPDATE credentials SET revoked_at = clock()
             WHERE person_id = $1 AND kind = 'login' AND revoked_at IS NULL AND id <> $2",
        );
        revoke.bind(person.0).bind(except.0).execute(self.conn()).await?;
        Ok(())
    }

    /// Revokes a person's logins, tokens, grants and channels. Mail stays: it goes to their own address.
    pub async fn revoke_credentials(
        &mut self,
        person: PersonId,
        except: &[CredentialId],
    ) -> Result<(), Fault> {
        let revoke = sqlx::query(
            "UPDATE credentials SET revoked_at = clock()
             WHERE person_id = $1 AND revoked_at IS NULL AND id <> ALL ($2)
               AND id NOT IN (SELECT credential_id FROM channels WHERE person_id = $1 AND medium = 'mail')",
        );
        let except: Vec<_> = except.iter().map(|id| id.0).collect();
        revoke.bind(person.0).bind(except).execute(self.conn()).await?;
        Ok(())
    }

    /// False if it was revoked already.
    pub async fn revoke_credential(&mut self, id: CredentialId) -> Result<bool, Fault> {
        let revoked = sqlx::query(
            "UPDATE credentials SET revoked_at = clock(), paused_reason = NULL
             WHERE id = $1 AND (revoked_at IS NULL OR paused_reason IS NOT NULL)",
        )
        .bind(id.0)
        .execute(self.conn())
        .await?;
        Ok(revoked.rows_affected() > 0)
    }
}
