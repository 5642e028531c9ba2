//! Who is calling. A login's cookie counts for nothing here.

use std::net::SocketAddr;

use accounts::{Access, Caller};
use axum::{
    extract::{ConnectInfo, FromRequestParts},
    http::{
        HeaderMap, StatusCode,
        header::{AUTHORIZATION, WWW_AUTHENTICATE},
        request::Parts,
    },
};
use work::Work;

use crate::{PREFIX, Problem};

/// The holder of a working API token or OAuth access token, within its rate limit.
pub struct Bearer(pub Caller);

impl FromRequestParts<Work> for Bearer {
    type Rejection = Problem;

    async fn from_request_parts(parts: &mut Parts, work: &Work) -> Result<Self, Problem> {
        Ok(Self(authenticate(work, parts, None).await?.0))
    }
}

pub async fn authenticate(
    work: &Work,
    parts: &Parts,
    project: Option<(&str, &str)>,
) -> Result<(Caller, Option<Access>), Problem> {
    let refuse = |error: &str, detail: &str| {
        let origin = work.accounts().public_url();
        let metadata = format!("{origin}/.well-known/oauth-protected-resource{PREFIX}");
        Problem::new(StatusCode::UNAUTHORIZED, "unauthenticated", detail)
            .with(WWW_AUTHENTICATE, format!("Bearer {error}resource_metadata=\"{metadata}\""))
    };
    let token = header(&parts.headers, AUTHORIZATION.as_str())
        .and_then(|value| {
            let (scheme, token) = value.split_once(' ')?;
            scheme.eq_ignore_ascii_case("bearer").then(|| token.to_owned())
        })
        .ok_or_else(|| refuse("", "Send a token in the header Authorization: Bearer crw_…"))?;
    let (mut caller, access) =
        work.accounts().authenticate(&token, project).await?.ok_or_else(|| {
            let detail = "This token is unknown, expired or revoked. Make a new one in Settings.";
            refuse("error=\"invalid_token\", ", detail)
        })?;
    caller.address = parts.extensions.get::<ConnectInfo<SocketAddr>>().map(|peer| peer.ip());
    work.accounts().pace(&caller)?;
    Ok((caller, access))
}

/// A header's text, unless it is absent or blank.
pub fn header(headers: &HeaderMap, name: &str) -> Option<String> {
    let value = String::from_utf8_lossy(headers.get(name)?.as_bytes().trim_ascii());
    (!value.is_empty()).then(|| value.into_owned())
}
