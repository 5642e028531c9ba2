//! Connecting forges, and mapping their repositories.

use async_graphql::{Context, ID, Object, SimpleObject};

use crate::{
    error::Fallible,
    objects::{Forge, Repository},
    paging::number,
    visit::Visit,
};

#[derive(Default)]
pub(super) struct Forges;

#[derive(SimpleObject)]
struct NewForgeSecret {
    /// For the forge's webhooks to sign with. Shown only now.
    secret: String,
    forge: Forge,
}

#[Object]
impl Forges {
    /// Begins a connection to GitHub. An admin finishes it in a browser, at its `setupUrl`.
    #[graphql(name = "connectGitHub")]
    async fn connect_github(
        &self,
        ctx: &Context<'_>,
        org: String,
        #[graphql(desc = "Of an Enterprise Server.")] url: Option<String>,
        #[graphql(desc = "The organisation on GitHub. Without one, the App is the admin's own.")]
        owner: Option<String>,
        #[graphql(default)] may_write: bool,
    ) -> Fallible<Forge> {
        let visit = Visit::of(ctx);
        let org = visit.org(&org).await?;
        let forge =
            visit.forges.begin_github(&org, url.as_deref(), owner.as_deref(), may_write).await?;
        Ok(Some(Forge::new(visit, &org, forge)))
    }

    /// Connects Gitea or Forgejo, with the token of someone who is an admin of the repositories.
    async fn connect_gitea(
        &self,
        ctx: &Context<'_>,
        org: String,
        url: String,
        #[graphql(secret)] token: String,
        #[graphql(default)] may_write: bool,
    ) -> Fallible<NewForgeSecret> {
        let visit = Visit::of(ctx);
        let org = visit.org(&org).await?;
        let (forge, secret) = visit.forges.connect_gitea(&org, &url, &token, may_write).await?;
        Ok(Some(NewForgeSecret {
            secret: secret.expose().to_owned(),
            forge: Forge::new(visit, &org, forge),
        }))
    }

    /// Changes what is given, and switches the connection on.
    async fn update_forge(
        &self,
        ctx: &Context<'_>,
        org: String,
        id: ID,
        #[graphql(secret)] token: Option<String>,
        may_write: Option<bool>,
    ) -> Fallible<Forge> {
        let visit = Visit::of(ctx);
        let (org, id) = (visit.org(&org).await?, number(&id, "forge")?);
        let forge = visit.forges.update(&org, id, token.as_deref(), may_write).await?;
        Ok(Some(Forge::new(visit, &org, forge)))
    }

    /// Looks now for what was missed, and tries again what has failed.
    async fn reconcile_forge(&self, ctx: &Context<'_>, org: String, id: ID) -> Fallible<Forge> {
        let visit = Visit::of(ctx);
        let (org, id) = (visit.org(&org).await?, number(&id, "forge")?);
        Ok(Some(Forge::new(visit, &org, visit.forges.reconcile(&org, id).await?)))
    }

    /// Unmaps its repositories too. Tasks keep what it has told.
    async fn disconnect_forge(&self, ctx: &Context<'_>, org: String, id: ID) -> Fallible<bool> {
        let visit = Visit::of(ctx);
        visit.forges.disconnect(&visit.org(&org).await?, number(&id, "forge")?).await?;
        Ok(Some(true))
    }

    /// Follows `owner/name` in a project. To map it again changes its label.
    async fn map_repository(
        &self,
        ctx: &Context<'_>,
        org: String,
        forge: ID,
        name: String,
        project: String,
        issue_label: Option<String>,
    ) -> Fallible<Repository> {
        let visit = Visit::of(ctx);
        let (org, forge) = (visit.org(&org).await?, number(&forge, "forge")?);
        Ok(Some(
            visit.forges.map(&org, forge, &name, &project, issue_label.as_deref()).await?.into(),
        ))
    }

    async fn unmap_repository(&self, ctx: &Context<'_>, org: String, id: ID) -> Fallible<bool> {
        let visit = Visit::of(ctx);
        visit.forges.unmap(&visit.org(&org).await?, number(&id, "repository")?).await?;
        Ok(Some(true))
    }
}
