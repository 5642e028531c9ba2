//! Making and revoking credentials.

use accounts::manage::{Keep, NewToken, TokenReach};
use async_graphql::{Context, ID, Object, SimpleObject};
use lists::Time;

use crate::{
    error::{Error, Fallible},
    objects::{Scope, Token},
    paging::number,
    visit::Visit,
};

#[derive(Default)]
pub(super) struct Credentials;

#[derive(SimpleObject)]
struct NewTokenSecret {
    /// Shown only now.
    secret: String,
    token: Token,
}

#[Object]
impl Credentials {
    /// Makes a token that reaches no further, and lasts no longer, than the caller's own.
    #[expect(clippy::too_many_arguments, reason = "they are the field's")]
    async fn create_token(
        &self,
        ctx: &Context<'_>,
        name: String,
        #[graphql(default_with = "Scope::Write")] scope: Scope,
        #[graphql(desc = "Limits it to this organisation.")] org: Option<String>,
        #[graphql(desc = "Limits it to this project of `org`.")] project: Option<String>,
        #[graphql(desc = "Makes it for this service account of `org`.")] service_account: Option<
            ID,
        >,
        expires_at: Option<Time>,
    ) -> Fallible<NewTokenSecret> {
        let visit = Visit::of(ctx);
        if org.is_none() && (project.is_some() || service_account.is_some()) {
            return Err(Error::invalid("`project` and `serviceAccount` need `org` too. Add it."));
        }
        let path = org.as_ref().zip(project).map(|(org, project)| format!("{org}/{project}"));
        let reach =
            path.as_deref().map(TokenReach::Project).or(org.as_deref().map(TokenReach::Org));
        let reach = reach.unwrap_or(TokenReach::All);
        let new = NewToken { name: &name, scope: scope.into(), reach, expires_at };
        let (token, secret) = match org.as_ref().zip(service_account) {
            Some((org, owner)) => {
                let (org, owner) = (visit.org(org).await?, number(&owner, "member")?);
                visit.accounts().create_service_token(&org, owner, new).await?
            }
            None => visit.accounts().create_token(&visit.caller, new).await?,
        };
        Ok(Some(NewTokenSecret { secret: secret.expose().to_owned(), token: token.into() }))
    }

    /// Revokes one of the caller's own tokens. With `org`, shuts anyone's out of that organisation.
    ///
    /// The tokens, webhooks and invitations that it made go with it, except in a rotation: when
    /// the caller is that token, or one that it made.
    async fn revoke_token(
        &self,
        ctx: &Context<'_>,
        id: ID,
        org: Option<String>,
        #[graphql(
            desc = "Whether what it made goes on working. The caller's token does, unless it is the one revoked."
        )]
        keep: Option<bool>,
    ) -> Fallible<bool> {
        let (visit, id, keep) = (Visit::of(ctx), number(&id, "token")?, keep.map(Keep::from));
        let accounts = visit.accounts();
        match org {
            Some(org) => accounts.revoke_org_token(&visit.org(&org).await?, id, keep).await?,
            None => accounts.revoke_token(&visit.caller, id, keep).await?,
        };
        Ok(Some(true))
    }

    /// Switches on again a service account's token that was paused.
    async fn resume_token(&self, ctx: &Context<'_>, org: String, id: ID) -> Fallible<Token> {
        let visit = Visit::of(ctx);
        let (org, id) = (visit.org(&org).await?, number(&id, "token")?);
        Ok(Some(visit.accounts().resume_token(&org, id).await?.into()))
    }

    /// Disconnects one of the caller's own apps. With `org`, takes that organisation from anyone's.
    async fn revoke_connection(
        &self,
        ctx: &Context<'_>,
        id: ID,
        org: Option<String>,
    ) -> Fallible<bool> {
        let (visit, id) = (Visit::of(ctx), number(&id, "connection")?);
        match org {
            Some(org) => {
                visit.grants().revoke_org_connection(&visit.org(&org).await?, id).await?;
            }
            None => visit.grants().revoke_connection(&visit.caller, id).await?,
        }
        Ok(Some(true))
    }
}
