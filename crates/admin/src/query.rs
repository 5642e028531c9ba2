//! Where queries start.

use async_graphql::{Context, ID, Object};

use crate::{
    error::{Fallible, Result},
    objects::{
        ConnectedApp, Login, Made, Organization, OrganizationOverview, SecondFactors, Token,
    },
    paging::{CountedPage, Page, Paging, by_age, number},
    visit::Visit,
};

pub(crate) struct Query;

#[Object]
impl Query {
    /// Whoever is calling.
    async fn viewer(&self) -> Viewer {
        Viewer
    }

    /// One of the caller's organisations.
    async fn organization(&self, ctx: &Context<'_>, slug: String) -> Fallible<Organization> {
        Ok(Some(Visit::of(ctx).org(&slug).await?.into()))
    }

    /// Every organisation on the server, by slug. For the operator.
    async fn organizations(
        &self,
        ctx: &Context<'_>,
        first: Option<i32>,
        after: Option<String>,
    ) -> Fallible<Page<OrganizationOverview>> {
        let (visit, paging) = (Visit::of(ctx), Paging::new(first, after)?);
        let after: String = paging.after()?.unwrap_or_default();
        let orgs =
            visit.load(visit.accounts().all_orgs(&visit.caller, &after, paging.size + 1)).await?;
        Ok(Some(paging.page(orgs.into_iter().map(|org| (org.slug.clone(), org.into())))))
    }
}

struct Viewer;

/// The caller's account, as far as their credential reaches.
#[Object]
impl Viewer {
    async fn id(&self, ctx: &Context<'_>) -> ID {
        Visit::of(ctx).caller.person.id.into()
    }

    async fn name(&self, ctx: &Context<'_>) -> String {
        Visit::of(ctx).caller.person.name.clone()
    }

    /// Null for a service account.
    async fn email(&self, ctx: &Context<'_>) -> Option<String> {
        Visit::of(ctx).caller.email.clone()
    }

    async fn is_operator(&self, ctx: &Context<'_>) -> bool {
        Visit::of(ctx).caller.is_operator
    }

    /// Null for a credential that reaches less than the whole account.
    async fn second_factors(&self, ctx: &Context<'_>) -> Fallible<SecondFactors> {
        let visit = Visit::of(ctx);
        if !visit.caller.reaches_everything() {
            return Ok(None);
        }
        Ok(Some(visit.load(visit.sign_in.factors(&visit.caller)).await?.into()))
    }

    /// Where the caller is signed in, oldest first.
    async fn logins(
        &self,
        ctx: &Context<'_>,
        first: Option<i32>,
        after: Option<String>,
    ) -> Result<CountedPage<Login>> {
        let (visit, paging) = (Visit::of(ctx), Paging::new(first, after)?);
        let logins = visit.load(visit.sign_in.logins(&visit.caller)).await?;
        Ok(paging.cut(logins, |it| by_age(it.created_at, it.id.0)).into_page(Login::from))
    }

    /// By slug.
    async fn organizations(
        &self,
        ctx: &Context<'_>,
        first: Option<i32>,
        after: Option<String>,
    ) -> Result<CountedPage<Organization>> {
        let (visit, paging) = (Visit::of(ctx), Paging::new(first, after)?);
        let orgs = visit.load(visit.accounts().orgs(&visit.caller)).await?;
        Ok(paging.cut(orgs, |access| access.org().slug.clone()).into_page(Organization::from))
    }

    /// The caller's own connected apps, oldest first.
    async fn connections(
        &self,
        ctx: &Context<'_>,
        first: Option<i32>,
        after: Option<String>,
    ) -> Result<CountedPage<ConnectedApp>> {
        let (visit, paging) = (Visit::of(ctx), Paging::new(first, after)?);
        let apps = visit.load(visit.grants().connections(&visit.caller)).await?;
        Ok(ConnectedApp::page(&paging, apps))
    }

    /// The caller's own tokens, oldest first.
    async fn tokens(
        &self,
        ctx: &Context<'_>,
        first: Option<i32>,
        after: Option<String>,
    ) -> Result<CountedPage<Token>> {
        let (visit, paging) = (Visit::of(ctx), Paging::new(first, after)?);
        Ok(Token::page(&paging, visit.load(visit.accounts().tokens(&visit.caller)).await?))
    }

    /// What one of the caller's own tokens has made, which revoking it closes. Oldest first.
    async fn made_with(
        &self,
        ctx: &Context<'_>,
        token: ID,
        first: Option<i32>,
        after: Option<String>,
    ) -> Fallible<CountedPage<Made>> {
        let (visit, paging) = (Visit::of(ctx), Paging::new(first, after)?);
        let made = visit.accounts().made_with(&visit.caller, number(&token, "token")?);
        Ok(Some(Made::page(&paging, &visit.load(made).await?)))
    }
}
