//! Changes to how people sign in, and to an organisation's rules.

use accounts::manage::rules::RulesChange;
use async_graphql::{Context, ID, MaybeUndefined, Object};
use sign_in::sso::NewProvider;

use crate::{
    error::Fallible,
    objects::{Domain, OrganizationRules, Sso},
    paging::number,
    visit::Visit,
};

#[derive(Default)]
pub(super) struct SignIn;

#[Object]
impl SignIn {
    /// Sets the rules that are given, which hold at once. Only an owner changes `requireSso`.
    async fn set_organization_rules(
        &self,
        ctx: &Context<'_>,
        org: String,
        require_second_factor: Option<bool>,
        require_sso: Option<bool>,
        #[graphql(desc = "Null lifts the cap.")] token_days: MaybeUndefined<i32>,
        #[graphql(desc = "Hosts, or `local`. Null allows any app.")] allowed_apps: MaybeUndefined<
            Vec<String>,
        >,
    ) -> Fallible<OrganizationRules> {
        let visit = Visit::of(ctx);
        let change = RulesChange {
            requires_second_factor: require_second_factor,
            requires_sso: require_sso,
            token_days: token_days.into(),
            allowed_apps: allowed_apps.into(),
        };
        Ok(Some(
            Box::pin(visit.accounts().set_org_rules(&visit.org(&org).await?, change)).await?.into(),
        ))
    }

    /// Lets in a member who has a `doubtedAt`. Ask them first, and not by mail.
    async fn confirm_member(
        &self,
        ctx: &Context<'_>,
        org: String,
        member: ID,
        #[graphql(desc = "The `doubtedAt` that you asked about. A later one is refused.")]
        as_of: Option<chrono::DateTime<chrono::Utc>>,
    ) -> Fallible<bool> {
        let visit = Visit::of(ctx);
        let (org, member) = (visit.org(&org).await?, number(&member, "member")?);
        Box::pin(visit.accounts().confirm_member(&org, member, as_of)).await?;
        Ok(Some(true))
    }

    /// Gives the TXT record that proves it. For owners.
    async fn add_domain(&self, ctx: &Context<'_>, org: String, name: String) -> Fallible<Domain> {
        let visit = Visit::of(ctx);
        Ok(Some(Box::pin(visit.sign_in.add_domain(&visit.org(&org).await?, &name)).await?.into()))
    }

    /// Looks for that record. For owners.
    async fn prove_domain(&self, ctx: &Context<'_>, org: String, name: String) -> Fallible<Domain> {
        let visit = Visit::of(ctx);
        Ok(Some(Box::pin(visit.sign_in.prove_domain(&visit.org(&org).await?, &name)).await?.into()))
    }

    /// For owners.
    async fn remove_domain(&self, ctx: &Context<'_>, org: String, name: String) -> Fallible<bool> {
        let visit = Visit::of(ctx);
        Box::pin(visit.sign_in.remove_domain(&visit.org(&org).await?, &name)).await?;
        Ok(Some(true))
    }

    /// With another issuer, everyone goes through it anew. For owners.
    async fn set_sso_provider(
        &self,
        ctx: &Context<'_>,
        org: String,
        issuer: String,
        client_id: String,
        #[graphql(secret, desc = "Left out, it stays as it is.")] client_secret: Option<String>,
        #[graphql(default = true, desc = "A first sign-in makes a member, without an invitation.")]
        joins: bool,
    ) -> Fallible<Sso> {
        let visit = Visit::of(ctx);
        let (org, new) = (
            visit.org(&org).await?,
            NewProvider {
                issuer: &issuer,
                client_id: &client_id,
                client_secret: client_secret.as_deref(),
                joins,
            },
        );
        Box::pin(visit.sign_in.set_provider(&org, new)).await?;
        Ok(Some(Box::pin(visit.sign_in.sso_settings(&org)).await?.into()))
    }

    /// Ends the logins that it made. For owners.
    async fn remove_sso_provider(&self, ctx: &Context<'_>, org: String) -> Fallible<bool> {
        let visit = Visit::of(ctx);
        Box::pin(visit.sign_in.remove_provider(&visit.org(&org).await?)).await?;
        Ok(Some(true))
    }

    /// Ends one of the caller's logins, or without `id` all but the one that calls. Gives how many.
    async fn end_logins(&self, ctx: &Context<'_>, id: Option<ID>) -> Fallible<usize> {
        let (visit, only) = (Visit::of(ctx), id.map(|id| number(&id, "login")).transpose()?);
        Ok(Some(Box::pin(visit.sign_in.end_logins(&visit.caller, only)).await?))
    }

    /// Mails a link that moves the account to this address. It takes a fresh login, and no token.
    async fn request_address_change(&self, ctx: &Context<'_>, email: String) -> Fallible<bool> {
        let visit = Visit::of(ctx);
        Box::pin(visit.sign_in.request_address(&visit.caller, &email)).await?;
        Ok(Some(true))
    }
}
