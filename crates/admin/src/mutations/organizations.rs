//! Changes to an organisation as a whole.

use accounts::manage::LimitsChange;
use async_graphql::{Context, Object};

use crate::{
    error::Fallible,
    objects::{Organization, OrganizationOverview},
    visit::Visit,
};

#[derive(Default)]
pub(super) struct Organizations;

#[Object]
impl Organizations {
    /// Starts an organisation with the caller as its owner. Without a slug, the name gives one.
    async fn create_organization(
        &self,
        ctx: &Context<'_>,
        name: String,
        slug: Option<String>,
    ) -> Fallible<Organization> {
        let visit = Visit::of(ctx);
        Ok(Some(visit.accounts().create_org(&visit.caller, &name, slug.as_deref()).await?.into()))
    }

    /// Changes the name. The slug stays.
    async fn rename_organization(
        &self,
        ctx: &Context<'_>,
        org: String,
        name: String,
    ) -> Fallible<Organization> {
        let visit = Visit::of(ctx);
        Ok(Some(visit.accounts().rename_org(&visit.org(&org).await?, &name).await?.into()))
    }

    /// Deletes an organisation and all that is in it, for good. For its owners.
    async fn delete_organization(&self, ctx: &Context<'_>, org: String) -> Fallible<bool> {
        let visit = Visit::of(ctx);
        visit.accounts().delete_org(&visit.org(&org).await?).await?;
        Ok(Some(true))
    }

    /// Sets the limits that are given. For the operator.
    async fn set_limits(
        &self,
        ctx: &Context<'_>,
        org: String,
        projects: Option<i32>,
        members: Option<i32>,
        calls_per_minute: Option<i32>,
    ) -> Fallible<OrganizationOverview> {
        let (visit, change) =
            (Visit::of(ctx), LimitsChange { projects, members, calls_per_minute });
        Ok(Some(visit.accounts().set_limits(&visit.caller, &org, change).await?.into()))
    }

    /// Shuts everyone out of an organisation's projects, or lets them in again. For the operator.
    async fn suspend_organization(
        &self,
        ctx: &Context<'_>,
        org: String,
        #[graphql(default = true)] suspended: bool,
    ) -> Fallible<OrganizationOverview> {
        let visit = Visit::of(ctx);
        Ok(Some(visit.accounts().suspend_org(&visit.caller, &org, suspended).await?.into()))
    }
}
