//! Who an operation runs for.

use accounts::{Access, Accounts, Caller, bearer::bearer_token, manage::OrgAccess};
use async_graphql::Context;
use axum::http::{
    HeaderMap, StatusCode,
    header::{AUTHORIZATION, HOST, ORIGIN},
    request::Parts,
};
use axum_extra::extract::CookieJar;
use tokio::sync::{Semaphore, SemaphorePermit};
use work::Work;

use crate::{
    Services,
    error::{Error, Result},
};

/// Fields resolve side by side, and one wide query must not take the node's whole pool.
const CONNECTIONS_AT_ONCE: usize = 2;

pub(crate) struct Visit {
    pub work: Work,
    pub caller: Caller,
    pub forges: forges::Forges,
    pub sign_in: sign_in::SignIn,
    grants: grants::Grants,
    webhooks: webhooks::Webhooks,
    turns: Semaphore,
}

impl Visit {
    /// Admits one operation of a caller whose credential has just been checked.
    pub fn new(services: &Services, caller: Caller) -> Result<Self> {
        let Services { work, grants, webhooks, forges, sign_in } = services.clone();
        work.accounts().pace(&caller)?;
        caller.require_admin_scope()?;
        Ok(Self {
            work,
            grants,
            webhooks,
            forges,
            sign_in,
            caller,
            turns: Semaphore::new(CONNECTIONS_AT_ONCE),
        })
    }

    pub fn of<'a>(ctx: &Context<'a>) -> &'a Self {
        ctx.data_unchecked()
    }

    pub fn accounts(&self) -> &Accounts {
        self.work.accounts()
    }

    pub fn grants(&self) -> &grants::Grants {
        &self.grants
    }

    pub fn webhooks(&self) -> &webhooks::Webhooks {
        &self.webhooks
    }

    /// Runs a read when the operation has a turn at the database.
    pub async fn load<T, E: Into<Error>>(
        &self,
        read: impl Future<Output = std::result::Result<T, E>>,
    ) -> Result<T> {
        let _turn: Option<SemaphorePermit<'_>> = self.turns.acquire().await.ok();
        read.await.map_err(Into::into)
    }

    pub async fn org(&self, slug: &str) -> Result<OrgAccess> {
        self.load(self.accounts().org(&self.caller, slug)).await
    }

    pub async fn project(&self, org: &str, project: &str) -> Result<Access> {
        let path = format!("{org}/{project}");
        let found = self.load(self.accounts().find_projects(&self.caller, &path)).await?;
        let named = |access: &Access| access.project().path().eq_ignore_ascii_case(&path);
        found.into_iter().find(named).ok_or_else(|| self.caller.no_project(&path).into())
    }
}

/// The holder of the request's token or, from our own pages, of its login.
pub(crate) async fn authenticate(accounts: &Accounts, parts: &Parts) -> Result<Caller> {
    let (headers, from) = (&parts.headers, parts.extensions.get().copied());
    let found = if let Some(authorization) = headers.get(AUTHORIZATION) {
        let token = bearer_token(authorization.as_bytes()).ok_or_else(Error::unauthenticated)?;
        accounts.authenticate(token, None, from).await?
    } else if let Some(login) = CookieJar::from_headers(headers).get(accounts.login_cookie()) {
        if !is_from_here(headers, accounts.public_url()) {
            let message = "A login counts only on this server's own pages. Use a token.";
            return Err(Error::new(StatusCode::FORBIDDEN, "FORBIDDEN", message));
        }
        accounts.authenticate_login(login.value(), None, from).await?
    } else {
        None
    };
    found.map(|(caller, _)| caller).ok_or_else(Error::unauthenticated)
}

/// A browser names the origin of every POST and WebSocket, and lets no other origin read a GET.
fn is_from_here(headers: &HeaderMap, public_url: &str) -> bool {
    let Some(origin) = headers.get(ORIGIN) else { return true };
    let scheme = public_url.split(':').next().unwrap_or_default();
    let host = headers.get(HOST).and_then(|host| host.to_str().ok());
    origin == public_url || host.is_some_and(|host| *origin == format!("{scheme}://{host}"))
}
