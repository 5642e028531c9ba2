//! Requests to sign-in providers. One that the operator names may, unlike an org's, be on a
//! private network, or behind the proxy in `HTTPS_PROXY`.

use std::{fmt, sync::LazyLock, time::Duration};

use futures::future::BoxFuture;
use oauth2::{AsyncHttpClient, HttpRequest, HttpResponse};
use reqwest::{Client, redirect::Policy};

use outbound::{Failure, Outbound, USER_AGENT};

const TIME_LIMIT: Duration = Duration::from_secs(10);

static CLIENT: LazyLock<Result<Client, Failure>> = LazyLock::new(|| {
    let builder = Client::builder().redirect(Policy::none()).timeout(TIME_LIMIT);
    Ok(builder.user_agent(USER_AGENT).build()?)
});

pub(super) fn client() -> Result<&'static Client, Failure> {
    CLIENT.as_ref().map_err(Failure::clone)
}

/// A client for `oauth2` and `openidconnect`.
#[derive(Clone)]
pub(super) enum Http {
    Trusted,
    /// For an org's own provider, whose addresses are a user's.
    Guarded(Outbound),
}

impl fmt::Debug for Http {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(if matches!(self, Self::Trusted) { "Trusted" } else { "Guarded" })
    }
}

impl<'c> AsyncHttpClient<'c> for Http {
    type Error = Failure;
    type Future = BoxFuture<'c, Result<HttpResponse, Failure>>;

    fn call(&'c self, request: HttpRequest) -> Self::Future {
        Box::pin(async move {
            let (status, headers, body) = match self {
                Self::Trusted => {
                    let answer = client()?.execute(request.try_into()?).await?;
                    (answer.status(), answer.headers().clone(), answer.bytes().await?.into())
                }
                Self::Guarded(outbound) => {
                    let (head, body) = request.into_parts();
                    let headers = head
                        .headers
                        .iter()
                        .filter_map(|(name, value)| Some((name.as_str(), value.to_str().ok()?)));
                    let reply = outbound
                        .send(
                            head.method.clone(),
                            &head.uri.to_string(),
                            &Vec::from_iter(headers),
                            body,
                        )
                        .await?;
                    (reply.status, reply.headers, reply.body)
                }
            };
            let mut response = HttpResponse::new(body);
            (*response.status_mut(), *response.headers_mut()) = (status, headers);
            Ok(response)
        })
    }
}
