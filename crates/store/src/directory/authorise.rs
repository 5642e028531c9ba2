//! The one query that stands before every call: who is this, and which projects do they reach?

use std::sync::Arc;

use lists::{CredentialId, OrgId, PersonId, ProjectId, Time};
use serde::{Deserialize, Serialize};
use sqlx::types::Json;

use super::{CredentialKind, OrgRole, Rule, Scope};
use crate::{Db, Fault};

#[derive(Clone, Copy)]
pub enum Presented<'a> {
    Digest(&'a [u8]),
    Id(CredentialId),
}

/// Which of a credential's projects to find. Words are in folded form.
#[derive(Clone, Copy)]
pub enum Wanted<'a> {
    None,
    Path {
        org: &'a str,
        project: &'a str,
    },
    Id(ProjectId),
    /// A slug or a name, with or without `org/` before it.
    Named(&'a str),
    All,
}

/// A credential that works now, with its person.
#[derive(Deserialize)]
pub struct LiveCredential {
    pub id: CredentialId,
    pub kind: CredentialKind,
    pub name: String,
    pub scope: Scope,
    pub expires_at: Option<Time>,
    pub reach_orgs: Option<Vec<i64>>,
    pub reach_projects: Option<Vec<i64>>,
    pub barred_orgs: Vec<OrgId>,
    pub person_id: PersonId,
    pub person_name: String,
    pub email: Option<String>,
    pub email_verified: bool,
    pub is_operator: bool,
    pub checked_at: Time,
    pub time_zone: Option<String>,
    pub time_zone_chosen: bool,
    pub created_at: Time,
    /// Set if it counts as older than it is.
    pub aged_from: Option<Time>,
    pub holds: Vec<Hold>,
    /// It is a login for one org, and its person is in others too.
    pub has_other_orgs: bool,
}

/// An org that a credential would reach, but for one of its rules.
#[derive(Clone, Debug, PartialEq, Eq, Deserialize)]
pub struct Hold {
    pub org: OrgId,
    pub slug: String,
    pub rule: Rule,
}

#[derive(Deserialize)]
pub struct ReachedProject {
    pub org_id: OrgId,
    pub id: ProjectId,
    pub org_slug: String,
    pub slug: String,
    pub name: String,
    pub archived: bool,
    pub viewer: bool,
    pub org_role: OrgRole,
    pub calls_per_minute: u32,
}

/// All that a call reads of its caller's access to a project, as `check_beliefs` compares it.
#[derive(Clone, Debug, Serialize)]
pub struct Standing(Arc<[Option<String>; 10]>);

impl Standing {
    pub fn new(live: &LiveCredential, project: &ReachedProject) -> Self {
        Self(Arc::new([
            Some(live.person_name.clone()),
            live.time_zone.clone(),
            Some(live.scope.as_str().into()),
            Some(project.org_slug.clone()),
            Some(project.slug.clone()),
            Some(project.name.clone()),
            Some(project.org_role.as_str().into()),
            Some(project.archived.to_string()),
            Some(project.viewer.to_string()),
            Some(project.calls_per_minute.to_string()),
        ]))
    }
}

type Row = (Json<LiveCredential>, Option<Json<Vec<ReachedProject>>>);

impl Db {
    /// None if the credential is unknown, revoked or expired.
    pub async fn authorise(
        &self,
        presented: Presented<'_>,
        wanted: Wanted<'_>,
    ) -> Result<Option<(LiveCredential, Vec<ReachedProject>)>, Fault> {
        let (digest, id) = match presented {
            Presented::Digest(digest) => (Some(digest), None),
            Presented::Id(id) => (None, Some(id.0)),
        };
        let (how, org, word, project) = match wanted {
            Wanted::None => ("none", None, None, None),
            Wanted::Path { org, project } => ("path", Some(org), Some(project), None),
            Wanted::Id(id) => ("id", None, None, Some(id.0)),
            Wanted::Named(name) => {
                ("name", name.split_once('/').map(|(org, _)| org), Some(name), None)
            }
            Wanted::All => ("all", None, None, None),
        };
        let mut conn = self.conn().await?;
        let row: Option<Row> = sqlx::query_as("SELECT * FROM authorise($1, $2, $3, $4, $5, $6)")
            .bind(digest)
            .bind(id)
            .bind(how)
            .bind(org)
            .bind(word)
            .bind(project)
            .fetch_optional(&mut *conn)
            .await?;
        conn.give_back();
        Ok(row.map(|(credential, projects)| (credential.0, projects.unwrap_or_default().0)))
    }
}
