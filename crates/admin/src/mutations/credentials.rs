//! Making and revoking credentials.

use accounts::manage::{NewToken, TokenReach};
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
    async fn revoke_token(&self, ctx: &Context<'_>, id: ID, org: Option<String>) -> Fallible<bool> {
        let (visit, id) = (Visit::of(ctx), number(&id, "token")?);
        match org {
            Some(org) => visit.accounts().revoke_org_token(&visit.org(&org).await?, id).await?,
            None => visit.accounts().revoke_token(&visit.caller, id).await?,
        }
        Ok(Some(true))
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
                visit.accounts().revoke_org_connection(&visit.org(&org).await?, id).await?;
            }
            None => visit.accounts().revoke_connection(&visit.caller, id).await?,
        }
        Ok(Some(true))
    }
}
