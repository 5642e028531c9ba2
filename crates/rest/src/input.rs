//! Reads bodies and query strings. What can't be read is a problem that says where and why.

use std::str::FromStr;

use axum::{
    body::Bytes,
    extract::{FromRequest, FromRequestParts, Request, rejection::BytesRejection},
    http::{HeaderMap, StatusCode, header::CONTENT_TYPE, request::Parts},
};
use lists::{Cursor, Page, limits, text};
use serde::{Deserialize, Deserializer, de::DeserializeOwned};
use serde_json::error::Category;

use crate::Problem;

/// A JSON object from the request's body. No body at all reads as `{}`.
pub struct Body<T> {
    pub form: T,
    /// As it was sent, to tell a retry from another request with the same idempotency key.
    pub bytes: Bytes,
}

impl<S: Send + Sync, T: DeserializeOwned> FromRequest<S> for Body<T> {
    type Rejection = Problem;

    async fn from_request(request: Request, state: &S) -> Result<Self, Problem> {
        let is_json = says_json(request.headers());
        let bytes = Bytes::from_request(request, state).await?;
        let json = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&bytes).trim_ascii();
        if !json.is_empty() && !is_json {
            let detail = "The body must be JSON. Send it with Content-Type: application/json.";
            return Err(Problem::new(StatusCode::UNSUPPORTED_MEDIA_TYPE, "not_json", detail));
        }
        Ok(Self { form: object(if json.is_empty() { b"{}" } else { json })?, bytes })
    }
}

fn says_json(headers: &HeaderMap) -> bool {
    let value = headers.get(CONTENT_TYPE).and_then(|value| value.to_str().ok()).unwrap_or_default();
    let media = value.split(';').next().unwrap_or_default().trim().to_ascii_lowercase();
    media == "application/json" || media.ends_with("+json")
}

fn object<T: DeserializeOwned>(json: &[u8]) -> Result<T, Problem> {
    // Serde would also fill a struct from an array.
    if !json.starts_with(b"{") {
        return Err(Problem::malformed("The body must be a JSON object, in braces."));
    }
    let not_json = |error| Problem::malformed(format!("The body is not valid JSON: {error}."));
    let mut reader = serde_json::Deserializer::from_slice(json);
    let form = serde_path_to_error::deserialize(&mut reader).map_err(|error| {
        let path = error.path().to_string();
        match error.into_inner() {
            error if error.classify() == Category::Data => {
                Problem::invalid(unfit("body", &path, &error))
            }
            error => not_json(error),
        }
    })?;
    reader.end().map_err(not_json)?;
    Ok(form)
}

fn unfit(whole: &str, path: &str, error: &impl ToString) -> String {
    let error = error.to_string();
    let reason = error.rsplit_once(" at line ").map_or(error.as_str(), |(reason, _)| reason);
    if reason.contains("duplicate field `list`") {
        return format!(
            "The {whole} names a list twice. Give `list` alone: it decides the `kind`."
        );
    }
    let reason = text::shorten(&text::one_line(reason), 400);
    match path {
        path if whole == "query" && reason == "unsupported value" => format!(
            "`{}` is in the query twice. Give it once, with commas between its values if it takes several.",
            text::excerpt(path)
        ),
        "from" | "to" | "since" | "until" if whole == "query" => {
            let like =
                if matches!(path, "from" | "to") { "2027-01-31" } else { "2027-01-31T09:00:00Z" };
            format!("`{path}` in the query does not fit: {reason}. Write it as {like}.")
        }
        "." | "?" => format!("The {whole} does not fit: {reason}."),
        path => format!("`{}` in the {whole} does not fit: {reason}.", text::excerpt(path)),
    }
}

impl From<BytesRejection> for Problem {
    fn from(rejection: BytesRejection) -> Self {
        if rejection.status() == StatusCode::PAYLOAD_TOO_LARGE {
            let detail = "A body can have at most 1 MB, and an import 20 MB. Send it in parts.";
            return Self::new(StatusCode::PAYLOAD_TOO_LARGE, "too_large", detail);
        }
        Self::malformed("The body did not arrive whole. Send the request again.")
    }
}

/// The query string. A name may come several times where its field is a `Vec`.
pub struct Params<T>(pub T);

impl<S: Send + Sync, T: DeserializeOwned> FromRequestParts<S> for Params<T> {
    type Rejection = Problem;

    async fn from_request_parts(parts: &mut Parts, _: &S) -> Result<Self, Problem> {
        let query = parts.uri.query().unwrap_or_default().as_bytes();
        serde_path_to_error::deserialize(serde_html_form::Deserializer::from_bytes(query))
            .map(Self)
            .map_err(|error| {
                Problem::malformed(unfit("query", &error.path().to_string(), error.inner()))
            })
    }
}

/// For a field where `null` means "clear it", and so differs from leaving it out.
pub(crate) fn nullable<'de, D, T>(deserializer: D) -> Result<Option<Option<T>>, D::Error>
where
    D: Deserializer<'de>,
    T: Deserialize<'de>,
{
    Option::deserialize(deserializer).map(Some)
}

pub(crate) fn cursor(from: Option<&str>) -> Result<Option<Cursor>, Problem> {
    let detail = "`from` must be the `next` of an earlier page. Leave it out to start again.";
    from.map(Cursor::from_str).transpose().map_err(|_| Problem::invalid(detail))
}

pub(crate) fn page_size(limit: Option<usize>) -> Result<usize, Problem> {
    let most = limits::PAGE.most;
    Some(limit.unwrap_or(Page::default().limit))
        .filter(|limit| (1..=most).contains(limit))
        .ok_or_else(|| Problem::malformed(format!("`limit` must be from 1 to {most}.")))
}

pub(crate) fn page(from: Option<&str>, limit: Option<usize>) -> Result<Page, Problem> {
    Ok(Page { from: cursor(from)?, limit: page_size(limit)? })
}
