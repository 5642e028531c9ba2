//! Starting a project.

use lists::{
    OrgId,
    text::{fold, one_line},
};
use store::{Directory, RetryKey, directory::Author};

use crate::{
    Access, Accounts, Caller, Error, Fault, Membership, Project, ProjectRole, Refusal, Scope, names,
};

impl Accounts {
    /// The caller's orgs in which their credential reaches anything.
    pub async fn memberships(&self, caller: &Caller) -> Result<Vec<Membership>, Fault> {
        let mut directory = self.db().directory(Some(caller.person.id)).await?;
        let mut memberships = directory.memberships().await?;
        memberships.retain(|membership| caller.touches(membership.org));
        Ok(memberships)
    }

    /// Starts a project with the caller as its editor. `org` may be left out by those with one.
    pub async fn create_project(
        &self,
        caller: &Caller,
        org: Option<&str>,
        name: &str,
    ) -> Result<Access, Error> {
        let made = self.create_project_once(caller, org, name, None).await?;
        Ok(made.ok_or_else(|| Refusal::not_found("project", name))?)
    }

    /// The same, where a retry gets the project that the first call made. None if the key was
    /// used for something else, or the project is out of the caller's reach by now.
    pub async fn create_project_once(
        &self,
        caller: &Caller,
        org: Option<&str>,
        name: &str,
        retry: Option<&RetryKey>,
    ) -> Result<Option<Access>, Error> {
        let org = choose_org(self.memberships(caller).await?, org)?;
        if caller.scope == Scope::Read || !caller.covers(org.org) {
            return Err(Refusal::forbidden(
                "Starting a project needs a credential that may write to the whole organisation. \
                 Start it on the board, or connect again with access to all projects.",
            )
            .into());
        }
        let mut directory = self.db().directory(None).await?;
        if let Some(key) = retry
            && let Some(first) = directory.take_retry_key(caller.credential, key).await?
        {
            drop(directory);
            let access = self.access(caller, first.org, first.project).await?;
            return Ok(access.filter(|_| first.request == key.request));
        }
        let project = insert(&mut directory, org.org, &org.slug, name, caller.author()).await?;
        directory.put_on_project(project.id, caller.person.id, ProjectRole::Editor).await?;
        if let Some(key) = retry {
            directory.spend_retry_key(key, project.id).await?;
        }
        self.db().commit(directory).await?;
        Ok(self.access(caller, project.org, project.id).await?)
    }
}

fn choose_org(mut orgs: Vec<Membership>, asked: Option<&str>) -> Result<Membership, Refusal> {
    if let Some(asked) = asked {
        let word = fold(&one_line(asked));
        // Several may have one name, and then the caller has to say which.
        let is_slug = orgs.iter().any(|org| org.slug == word);
        orgs.retain(|org| if is_slug { org.slug == word } else { fold(&org.name) == word });
        if orgs.is_empty() {
            return Err(Refusal::not_found("organisation", asked));
        }
    }
    let suspended = orgs.extract_if(.., |org| org.suspended).last();
    if orgs.len() > 1 {
        return Err(Refusal::WhichOrg(orgs.into_iter().map(|org| org.slug).collect()));
    }
    orgs.pop().ok_or_else(|| match suspended {
        Some(org) => Refusal::suspended(&org.slug),
        None => Refusal::NoOrg,
    })
}

pub(crate) async fn insert(
    directory: &mut Directory,
    org: OrgId,
    org_slug: &str,
    name: &str,
    by: Author,
) -> Result<Project, Error> {
    insert_at(directory, (org, org_slug), None, name, by).await
}

/// Without a slug, the name gives one.
pub(crate) async fn insert_at(
    directory: &mut Directory,
    (org, org_slug): (OrgId, &str),
    slug: Option<String>,
    name: &str,
    by: Author,
) -> Result<Project, Error> {
    let name = names::name(name, "A project's name")?;
    let room = directory.enter_to_add(org).await?;
    if room.projects >= room.max_projects {
        return Err(Refusal::org_limit("projects", room.max_projects).into());
    }
    let mut slug =
        slug.or_else(|| names::slug_of(&name)).unwrap_or_else(|| names::unique_slug("project"));
    // A slug keeps only Latin letters and digits, so "C#" and "C++" ask for the same one.
    let holder = directory.org_projects(None, Some(&slug)).await?.pop();
    if holder.is_some_and(|holder| spelling(&holder.name) != spelling(&name)) {
        slug = names::unique_slug(&slug);
    }
    let id = directory.insert_project(&slug, &name, by.person).await?.ok_or_else(|| {
        Refusal::Taken(format!(
            "{org_slug} already has a project with a name like \"{name}\". \
             Use that one, or choose another name."
        ))
    })?;
    let project = Project { org, id, org_slug: org_slug.to_owned(), slug, name };
    directory.audit(org, &by.did("project.create", project.path())).await?;
    Ok(project)
}

/// "Pebble App" and "pebble-app" are one name, spelled in two ways.
fn spelling(name: &str) -> String {
    fold(name).replace(['-', '_'], " ")
}
