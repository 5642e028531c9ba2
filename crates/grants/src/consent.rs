//! What an app asks of a person, and the grant that their approval makes.

use std::time::Duration;

use lists::CredentialId;
use serde_json::json;
use store::{
    Directory,
    directory::{Expiry, NewCredential},
    oauth::{Client, NewCode, NewGrant},
};
use url::Url;

use crate::Grants;
use crate::Resource;
use accounts::{Access, Caller, CredentialKind, Error, Fault, Reach, Refusal, Scope};

/// How long an app has to collect its tokens.
const CODE_LIFE: Duration = Duration::from_secs(600);

#[derive(Clone, Debug)]
pub struct Ask {
    pub(crate) client: Client,
    /// The most that the app wants: `read` or `write`.
    pub scope: Scope,
    pub resource: Resource,
    /// What an org allows it by.
    pub origin: String,
}

impl Ask {
    /// What the app calls itself. Nobody has checked it.
    pub fn app(&self) -> &str {
        &self.client.name
    }

    /// The host that serves the app's metadata document, if it has one.
    pub fn publisher(&self) -> Option<String> {
        Url::parse(&self.client.id).ok().map(|url| url.authority().to_owned())
    }
}

#[derive(Clone, Debug, Default)]
pub struct Approval {
    /// As `org/project`. None is all the person's projects, now and later.
    pub projects: Option<Vec<String>>,
    pub read_only: bool,
}

impl Grants {
    /// The projects that the person could give the app: all of theirs, or the one that it names.
    pub async fn grantable(&self, caller: &Caller, ask: &Ask) -> Result<Vec<Access>, Fault> {
        let mut projects = self.accounts.projects(caller).await?;
        let refusing = self.refusing_orgs(caller, ask).await?;
        projects.retain(|access| !refusing.contains(&access.project().org_slug));
        if let Resource::Project(path) = &ask.resource {
            projects.retain(|access| access.project().path() == *path);
        }
        Ok(projects)
    }

    /// The slugs of the person's orgs that do not allow this app.
    pub async fn refusing_orgs(&self, caller: &Caller, ask: &Ask) -> Result<Vec<String>, Fault> {
        let orgs =
            self.db.directory(Some(caller.person.id)).await?.own_orgs(None).await?.into_iter();
        let refusing =
            orgs.filter(|(org, _)| caller.touches(org.id) && !org.rules.allow_app(&ask.origin));
        Ok(refusing.map(|(org, _)| org.slug).collect())
    }

    /// Makes the grant in a transaction that is left to be committed.
    pub(crate) async fn grant(
        &self,
        caller: &Caller,
        ask: &Ask,
        approval: &Approval,
        code: Option<NewCode<'_>>,
    ) -> Result<(Directory, CredentialId), Error> {
        caller.require_login()?;
        let reach = self.approved_reach(caller, ask, approval).await?;
        let scope = if approval.read_only { Scope::Read } else { ask.scope };
        let (person, client) = (caller.person.id, ask.client.id.as_str());

        let mut directory = self.db.lock_account(caller).await?;
        let credential = caller
            .make_credential(
                &mut directory,
                NewCredential {
                    person,
                    kind: CredentialKind::Grant,
                    name: ask.app(),
                    digest: None,
                    scope,
                    reach: &reach,
                    expiry: Expiry::After(CODE_LIFE),
                },
            )
            .await?;
        let resource = &ask.resource.path();
        directory
            .insert_grant(NewGrant { credential, client, resource, origin: &ask.origin, code })
            .await?;
        let details = json!({ "scope": scope, "client": client });
        let entry = caller.author().did("connection.create", ask.app()).with(details);
        directory.audit_person(person, &reach, &entry).await?;
        Ok((directory, credential))
    }

    async fn approved_reach(
        &self,
        caller: &Caller,
        ask: &Ask,
        approval: &Approval,
    ) -> Result<Reach, Error> {
        let paths = match (&ask.resource, &approval.projects) {
            (Resource::Project(path), _) => std::slice::from_ref(path),
            (Resource::Account, None) => return Ok(caller.reach.clone()),
            (Resource::Account, Some(paths)) => paths,
        };
        let grantable = self.grantable(caller, ask).await?;
        let mut chosen = Vec::new();
        for path in paths {
            let project =
                grantable.iter().map(Access::project).find(|project| project.path() == *path);
            let project = project.ok_or_else(|| Refusal::not_found("project", path))?;
            if !chosen.contains(&(project.org, project.id)) {
                chosen.push((project.org, project.id));
            }
        }
        if chosen.is_empty() {
            return Err(Refusal::invalid("No project is ticked. Tick one, or choose all.").into());
        }
        Ok(Reach::Projects(chosen))
    }
}
