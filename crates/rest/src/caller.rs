//! Who is calling. A login's cookie counts for nothing here.

use accounts::{
    Access, Caller,
    bearer::{bearer_token, challenge},
};
use axum::{
    extract::FromRequestParts,
    http::{
        HeaderMap, StatusCode,
        header::{AUTHORIZATION, WWW_AUTHENTICATE},
        request::Parts,
    },
};
use work::Work;

use crate::Problem;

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
    let accounts = work.accounts();
    let refuse = |had_token, detail: &str| {
        // The router has taken the prefix off.
        let called = format!(
            "{}{}",
            addresses::API,
            parts.uri.path_and_query().map_or("", |it| it.as_str())
        );
        Problem::new(StatusCode::UNAUTHORIZED, "unauthenticated", detail)
            .with(WWW_AUTHENTICATE, challenge(accounts.public_url(), &called, had_token))
    };
    let token = parts.headers.get(AUTHORIZATION).and_then(|value| bearer_token(value.as_bytes()));
    let token = token
        .ok_or_else(|| refuse(false, "Send a token in the header Authorization: Bearer crw_…"))?;
    let found = accounts.authenticate(token, project, parts.extensions.get().copied()).await?;
    let (caller, access) = found.ok_or_else(|| {
        refuse(true, "This token is unknown, expired or revoked. Make a new one in Settings, or look under Access if it is a service account's.")
    })?;
    accounts.pace(&caller)?;
    Ok((caller, access))
}

/// A header's text, unless it is absent or blank.
pub fn header(headers: &HeaderMap, name: &str) -> Option<String> {
    let value = String::from_utf8_lossy(headers.get(name)?.as_bytes().trim_ascii());
    (!value.is_empty()).then(|| value.into_owned())
}
