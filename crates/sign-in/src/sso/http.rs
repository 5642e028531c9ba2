//! Requests to sign-in providers. The operator names them, so unlike a user's URL one may be on a
//! private network, or behind the proxy in `HTTPS_PROXY`.

use std::{sync::LazyLock, time::Duration};

use futures::future::BoxFuture;
use oauth2::{AsyncHttpClient, HttpRequest, HttpResponse};
use reqwest::{Client, redirect::Policy};

use outbound::{Failure, USER_AGENT};

const TIME_LIMIT: Duration = Duration::from_secs(10);

static CLIENT: LazyLock<Result<Client, Failure>> = LazyLock::new(|| {
    let builder = Client::builder().redirect(Policy::none()).timeout(TIME_LIMIT);
    Ok(builder.user_agent(USER_AGENT).build()?)
});

pub(super) fn client() -> Result<&'static Client, Failure> {
    CLIENT.as_ref().map_err(Failure::clone)
}

/// The same client, for `oauth2` and `openidconnect`.
pub(super) struct Http;

impl<'c> AsyncHttpClient<'c> for Http {
    type Error = Failure;
    type Future = BoxFuture<'c, Result<HttpResponse, Failure>>;

    fn call(&'c self, request: HttpRequest) -> Self::Future {
        Box::pin(async move {
            let answer = client()?.execute(request.try_into()?).await?;
            let (status, headers) = (answer.status(), answer.headers().clone());
            let mut response = HttpResponse::new(answer.bytes().await?.into());
            (*response.status_mut(), *response.headers_mut()) = (status, headers);
            Ok(response)
        })
    }
}
