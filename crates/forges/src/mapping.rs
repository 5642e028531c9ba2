//! Which project a repository's pull requests and issues go to.

use accounts::{
    Access, Error, Fault, OrgRole, Refusal,
    manage::{OrgAccess, known_project},
};
use lists::text;
use serde_json::json;
use store::{Directory, forges::NewRepository};

use crate::{
    Forge, ForgeKind, Forges, Repository,
    api::{Failure, shapes},
    connections::known_forge,
};

const MOST_REPOSITORIES: usize = 500;
const LONGEST_LABEL: usize = 100;

impl Forges {
    /// By name.
    pub async fn repositories(&self, access: &OrgAccess) -> Result<Vec<Repository>, Error> {
        Ok(self.db.view(access, OrgRole::Admin).await?.repositories().await?)
    }

    pub async fn of_project(&self, access: &Access) -> Result<Vec<Repository>, Fault> {
        let mut tx = self.accounts().begin(access).await?.project(access.project().id);
        let all = tx.repositories(None).await?;
        tx.commit().await.map(|()| all)
    }

    /// `name` is `owner/name`, or the repository's address. To map it again changes its label.
    pub async fn map(
        &self,
        access: &OrgAccess,
        forge: i64,
        name: &str,
        project: &str,
        label: Option<&str>,
    ) -> Result<Repository, Error> {
        let forge = self.one(access, forge).await?;
        let label = label.map(text::one_line).filter(|label| !label.is_empty());
        if label.as_ref().is_some_and(|it| it.contains(',') || it.chars().count() > LONGEST_LABEL) {
            return Err(Refusal::Invalid(format!(
                "Give one label, of at most {LONGEST_LABEL} characters."
            ))
            .into());
        }
        let found = self.confirm(&forge, name).await?;
        let url = shapes::link(&found.html_url, &forge.url).ok_or(Failure::Unreadable)?;
        let (identity, name) =
            (format!("{}/{}", forge.host(), found.id), shapes::name(&found.full_name));

        let (mut directory, access) = self.db.alter(access, OrgRole::Admin).await?;
        known_forge(&mut directory, forge.id).await?;
        let project = known_project(&mut directory, &access, project).await?.id;
        let all = directory.repositories().await?;
        let id = match all.iter().find(|it| it.identity == identity) {
            Some(mapped) if (mapped.project_id, mapped.forge) == (project, forge.id) => mapped.id,
            // A key means one item only within a project.
            Some(Repository { project, .. }) => {
                return Err(Refusal::Taken(format!(
                    "{name} is mapped to {project} already. Unmap it first."
                ))
                .into());
            }
            None if all.len() >= MOST_REPOSITORIES => {
                let text = format!(
                    "An organisation can map {MOST_REPOSITORIES} repositories. Unmap one first."
                );
                return Err(Refusal::LimitReached(text).into());
            }
            None => {
                let new = NewRepository {
                    forge: forge.id,
                    project,
                    remote_id: found.id,
                    identity: &identity,
                    name: &name,
                    url: &url,
                };
                directory.insert_repository(new).await?
            }
        };
        directory.set_issue_label(id, label.as_deref()).await?;
        directory.reconcile_now(forge.id).await?;
        let repository = known_repository(&mut directory, id).await?;
        self.commit_mapping(directory, &access, "repository.map", &repository)
            .await
            .map(|()| repository)
    }

    /// Tasks keep what it has told.
    pub async fn unmap(&self, access: &OrgAccess, id: i64) -> Result<(), Error> {
        let (mut directory, access) = self.db.alter(access, OrgRole::Admin).await?;
        let repository = known_repository(&mut directory, id).await?;
        directory.delete_repository(&repository).await?;
        self.commit_mapping(directory, &access, "repository.unmap", &repository).await
    }

    /// The repository, if the forge says that it is this connection's.
    async fn confirm(&self, forge: &Forge, typed: &str) -> Result<shapes::Repository, Error> {
        let name =
            typed.trim().trim_start_matches(&forge.url).trim_matches('/').trim_end_matches(".git");
        if !name.split_once('/').is_some_and(|(owner, name)| is_name(owner) && is_name(name)) {
            return Err(Refusal::invalid(
                "Give the repository as owner/name, such as acme/ledger.",
            )
            .into());
        }
        let mut client = self.client(forge)?;
        client.forget_token();
        if let Some(found) = Failure::unless_gone(client.repository(name).await)?
            && client.is_given(&found).await?
        {
            return Ok(found);
        }
        Err(Refusal::Invalid(match forge.kind {
            ForgeKind::GitHub => format!(
                "The App is not installed on {name}. Check the spelling, or add it to the App on GitHub."
            ),
            ForgeKind::Gitea => format!(
                "There is no {name} of which {} is an admin. Check the spelling, or use the token of one who is.",
                forge.account
            ),
        }))?
    }

    async fn commit_mapping(
        &self,
        mut directory: Directory,
        access: &OrgAccess,
        action: &'static str,
        it: &Repository,
    ) -> Result<(), Error> {
        let details = json!({ "project": it.project, "label": it.issue_label });
        directory
            .audit(access.org().id, &access.caller().author().did(action, &it.name).with(details))
            .await?;
        Ok(self.db.commit(directory).await?)
    }
}

/// Whether it can be an owner's or a repository's.
pub(crate) fn is_name(word: &str) -> bool {
    let is_plain = word.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_.".contains(&byte));
    is_plain && word.len() <= 100 && !word.trim_matches('.').is_empty()
}

async fn known_repository(directory: &mut Directory, id: i64) -> Result<Repository, Error> {
    let found = directory.repositories().await?.into_iter().find(|it| it.id == id);
    Ok(found.ok_or_else(|| Refusal::not_found("repository", &id.to_string()))?)
}
