//! Renaming, archiving and deleting projects, and choosing who is on them.

use lists::{
    PersonId, ProjectId,
    text::{fold, one_line},
};
use serde_json::json;
use store::{Directory, directory::NewAuditEntry};

use super::{OrgAccess, OrgProject, ProjectMember, members::known_member};
use crate::{Accounts, Error, OrgRole, ProjectRole, Refusal, names};

impl Accounts {
    /// By slug. An admin sees every project, and a member those that they are on.
    pub async fn org_projects(&self, access: &OrgAccess) -> Result<Vec<OrgProject>, Error> {
        let mut directory = self.db().view(access, OrgRole::Member).await?;
        Ok(directory.org_projects(only_of(access), None).await?)
    }

    pub async fn org_project(&self, access: &OrgAccess, slug: &str) -> Result<OrgProject, Error> {
        known_project(&mut self.db().view(access, OrgRole::Member).await?, access, slug).await
    }

    /// The projects that the caller started and is still on as an editor, and so may rename.
    pub async fn started_projects(&self, access: &OrgAccess) -> Result<Vec<OrgProject>, Error> {
        let mut directory = self.db().view(access, OrgRole::Member).await?;
        Ok(directory.projects_started_by(access.caller().person.id).await?)
    }

    /// Who has been put on these projects. The org's admins reach them without that.
    pub async fn project_members(
        &self,
        access: &OrgAccess,
        projects: &[ProjectId],
    ) -> Result<Vec<ProjectMember>, Error> {
        let mut directory = self.db().view(access, OrgRole::Member).await?;
        let mut members = directory.members_of_projects(projects).await?;
        if let Some(me) = only_of(access) {
            let own = members.iter().filter(|on| on.member.id == me);
            let own: Vec<_> = own.map(|on| on.project).collect();
            members.retain(|on| own.contains(&on.project));
        }
        Ok(members)
    }

    /// The project with this slug, which is started if the org has none. An import keeps the slug,
    /// since agents' addresses hold it.
    pub async fn find_or_start_project(
        &self,
        access: &OrgAccess,
        slug: &str,
        name: &str,
    ) -> Result<OrgProject, Error> {
        let (mut directory, access) = self.db().alter(access, OrgRole::Admin).await?;
        let (org, slug) = (access.org(), names::slug(slug)?);
        if directory.org_projects(None, Some(&slug)).await?.is_empty() {
            crate::projects::insert_at(
                &mut directory,
                (org.id, &org.slug),
                Some(slug.clone()),
                name,
                access.caller().author(),
            )
            .await?;
        }
        let project = known_project(&mut directory, &access, &slug).await?;
        self.db().commit(directory).await?;
        Ok(project)
    }

    /// Changes the name, for an admin or the project's starter. The slug stays, since agents'
    /// addresses hold it.
    pub async fn rename_project(
        &self,
        access: &OrgAccess,
        slug: &str,
        name: &str,
    ) -> Result<OrgProject, Error> {
        let (mut directory, fresh) = self.db().alter(access, OrgRole::Member).await?;
        let own = directory.projects_started_by(fresh.caller().person.id).await?;
        if own.iter().all(|project| project.slug != fold(&one_line(slug))) {
            fresh.require(OrgRole::Admin)?;
        }
        let old = known_project(&mut directory, &fresh, slug).await?;
        let project = OrgProject { name: names::name(name, "A project's name")?, ..old.clone() };
        if !directory.update_project(&project).await? {
            let text =
                format!("Another project is called \"{}\". Choose another name.", project.name);
            return Err(Refusal::Taken(text).into());
        }
        let details = json!({ "from": old.name, "to": project.name });
        let entry = audit_entry(access, "project.rename", &project).with(details);
        directory.audit(access.org().id, &entry).await?;
        self.db().commit(directory).await?;
        Ok(project)
    }

    /// An archived project can be read, but not changed.
    pub async fn archive_project(
        &self,
        access: &OrgAccess,
        slug: &str,
        archived: bool,
    ) -> Result<OrgProject, Error> {
        let (mut directory, mut project) = self.alter_project(access, slug).await?;
        if archived != project.archived_at.is_some() {
            project.archived_at = archived.then_some(directory.now().await?);
            directory.update_project(&project).await?;
            let action = if archived { "project.archive" } else { "project.unarchive" };
            directory.audit(access.org().id, &audit_entry(access, action, &project)).await?;
            self.db().commit_narrowing(directory).await?;
        }
        Ok(project)
    }

    /// Deletes the project with its items and history. There is no way back.
    pub async fn delete_project(&self, access: &OrgAccess, slug: &str) -> Result<(), Error> {
        let (mut directory, project) = self.alter_project(access, slug).await?;
        directory.delete_project(project.id).await?;
        directory.audit(access.org().id, &audit_entry(access, "project.delete", &project)).await?;
        Ok(self.db().commit_narrowing(directory).await?)
    }

    /// Puts a member on a project, changes their role there, or with no role takes them off.
    pub async fn set_project_member(
        &self,
        access: &OrgAccess,
        slug: &str,
        person: PersonId,
        role: Option<ProjectRole>,
    ) -> Result<OrgProject, Error> {
        let (mut directory, project) = self.alter_project(access, slug).await?;
        let member = known_member(&mut directory, person).await?;
        match role {
            Some(role) => directory.put_on_project(project.id, person, role).await?,
            None => directory.take_off_project(project.id, person).await?,
        }
        let details = json!({ "member": member.label(), "role": role });
        let entry = audit_entry(access, "project.set_member", &project).with(details);
        directory.audit(access.org().id, &entry).await?;
        self.db().commit_narrowing(directory).await?;
        Ok(project)
    }

    async fn alter_project(
        &self,
        access: &OrgAccess,
        slug: &str,
    ) -> Result<(Directory, OrgProject), Error> {
        let (mut directory, access) = self.db().alter(access, OrgRole::Admin).await?;
        let project = known_project(&mut directory, &access, slug).await?;
        Ok((directory, project))
    }
}

fn only_of(access: &OrgAccess) -> Option<PersonId> {
    (!access.is_admin()).then_some(access.caller().person.id)
}

pub async fn known_project(
    directory: &mut Directory,
    access: &OrgAccess,
    slug: &str,
) -> Result<OrgProject, Error> {
    let found = directory.org_projects(only_of(access), Some(&fold(&one_line(slug)))).await?.pop();
    Ok(found.ok_or_else(|| Refusal::not_found("project", slug))?)
}

fn audit_entry(access: &OrgAccess, action: &'static str, project: &OrgProject) -> NewAuditEntry {
    access.caller().author().did(action, format!("{}/{}", access.org().slug, project.slug))
}
