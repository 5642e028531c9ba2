//! Changes to projects, and to who holds what in them.

use async_graphql::{Context, ID, Object};
use lists::{Key, SessionId};

use crate::{
    error::{Error, Fallible},
    objects::{Gate, Project, ProjectRole, ProjectRules},
    paging::number,
    visit::Visit,
};

#[derive(Default)]
pub(super) struct Projects;

#[Object]
impl Projects {
    /// Starts a project with the caller as its editor. Its slug comes from its name.
    async fn create_project(
        &self,
        ctx: &Context<'_>,
        org: String,
        name: String,
    ) -> Fallible<Project> {
        let visit = Visit::of(ctx);
        let (accounts, org) = (visit.accounts(), visit.org(&org).await?);
        let made = accounts.create_project(&visit.caller, Some(&org.org().slug), &name).await?;
        Ok(Some(Project::alone(&org, accounts.org_project(&org, &made.project().slug).await?)))
    }

    /// Changes the name. The slug stays.
    async fn rename_project(
        &self,
        ctx: &Context<'_>,
        org: String,
        project: String,
        name: String,
    ) -> Fallible<Project> {
        let visit = Visit::of(ctx);
        let org = visit.org(&org).await?;
        Ok(Some(Project::alone(
            &org,
            visit.accounts().rename_project(&org, &project, &name).await?,
        )))
    }

    /// Makes a project read-only, or undoes that.
    async fn archive_project(
        &self,
        ctx: &Context<'_>,
        org: String,
        project: String,
        #[graphql(default = true)] archived: bool,
    ) -> Fallible<Project> {
        let visit = Visit::of(ctx);
        let org = visit.org(&org).await?;
        let project = visit.accounts().archive_project(&org, &project, archived).await?;
        Ok(Some(Project::alone(&org, project)))
    }

    /// Deletes a project with its items and history, for good.
    async fn delete_project(
        &self,
        ctx: &Context<'_>,
        org: String,
        project: String,
    ) -> Fallible<bool> {
        let visit = Visit::of(ctx);
        Box::pin(visit.work.delete_project(&visit.org(&org).await?, &project)).await?;
        Ok(Some(true))
    }

    /// Puts a member on a project, or changes their role there.
    async fn set_project_member(
        &self,
        ctx: &Context<'_>,
        org: String,
        project: String,
        member: ID,
        role: ProjectRole,
    ) -> Fallible<Project> {
        set_member(Visit::of(ctx), &org, &project, &member, Some(role)).await
    }

    async fn remove_project_member(
        &self,
        ctx: &Context<'_>,
        org: String,
        project: String,
        member: ID,
    ) -> Fallible<Project> {
        set_member(Visit::of(ctx), &org, &project, &member, None).await
    }

    /// Sets which ticked work frees nothing that needs it. What is ready follows at once.
    async fn set_project_gate(
        &self,
        ctx: &Context<'_>,
        org: String,
        project: String,
        gate: Gate,
    ) -> Fallible<ProjectRules> {
        let visit = Visit::of(ctx);
        let access = visit.project(&org, &project).await?;
        visit.work.set_gate(&access, gate.into()).await??;
        Ok(Some(visit.work.policy(&access).await?.into()))
    }

    /// Lets go of the claim on an item. Its holder hears of it. False if there was none.
    async fn free_claim(
        &self,
        ctx: &Context<'_>,
        org: String,
        project: String,
        key: String,
    ) -> Fallible<bool> {
        let visit = Visit::of(ctx);
        let access = visit.project(&org, &project).await?;
        let key: Key = key.parse().map_err(|_| Error::not_found("item", &key))?;
        Ok(Some(visit.work.free_claim(&access, key).await??))
    }

    /// Ends a run's credential at once, and has its runner end the agent. False if it was over.
    async fn stop_run(
        &self,
        ctx: &Context<'_>,
        org: String,
        project: String,
        id: ID,
    ) -> Fallible<bool> {
        let visit = Visit::of(ctx);
        let access = visit.project(&org, &project).await?;
        let stopped = Box::pin(visit.work.stop_run(&access, number(&id, "run")?)).await??;
        stopped.map(Some).ok_or_else(|| Error::not_found("run", &id))
    }

    /// Lets go of all that a session holds in a project. False if it held nothing.
    async fn end_session(
        &self,
        ctx: &Context<'_>,
        org: String,
        project: String,
        session: ID,
    ) -> Fallible<bool> {
        let visit = Visit::of(ctx);
        let access = visit.project(&org, &project).await?;
        let id: SessionId = session.parse().map_err(|_| Error::not_found("session", &session))?;
        Ok(Some(visit.work.end_session(&access, id, None).await??))
    }
}

async fn set_member(
    visit: &Visit,
    org: &str,
    project: &str,
    member: &ID,
    role: Option<ProjectRole>,
) -> Fallible<Project> {
    let (org, member) = (visit.org(org).await?, number(member, "member")?);
    let project = visit.accounts().set_project_member(&org, project, member, role.map(Into::into));
    Ok(Some(Project::alone(&org, project.await?)))
}
