//! Reads a GraphQL request from a body or a query string, as GraphQL over HTTP describes them.

use std::collections::HashMap;

use async_graphql::{Request, Variables};
use axum::http::{HeaderMap, StatusCode, header::CONTENT_TYPE};
use serde::Deserialize;
use serde_json::{Map, Value};

use crate::error::{Error, Result};

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Parameters {
    query: String,
    operation_name: Option<String>,
    variables: Option<Map<String, Value>>,
    #[serde(rename = "extensions")]
    _extensions: Option<Map<String, Value>>,
}

/// A form can't send JSON, so requiring it also stops other sites from posting here.
pub(crate) fn from_body(headers: &HeaderMap, body: &[u8]) -> Result<Request> {
    let media = headers.get(CONTENT_TYPE).and_then(|media| media.to_str().ok()?.split(';').next());
    if !media.is_some_and(|media| media.trim().eq_ignore_ascii_case("application/json")) {
        let message = "Send the request as JSON, with Content-Type: application/json.";
        return Err(Error::new(StatusCode::UNSUPPORTED_MEDIA_TYPE, "BAD_REQUEST", message));
    }
    let body = body.strip_prefix("\u{feff}".as_bytes()).unwrap_or(body);
    read(serde_json::from_slice(body).map_err(unreadable)?)
}

pub(crate) fn from_query(query: &str) -> Result<Request> {
    let pairs: HashMap<String, String> = serde_urlencoded::from_str(query).map_err(unreadable)?;
    let parameter = |(name, text): (String, String)| match name.as_str() {
        "variables" | "extensions" => Ok((name, serde_json::from_str(&text).map_err(unreadable)?)),
        _ => Ok((name, Value::String(text))),
    };
    read(
        pairs
            .into_iter()
            .filter(|(_, text)| !text.is_empty())
            .map(parameter)
            .collect::<Result<_>>()?,
    )
}

fn read(parameters: Map<String, Value>) -> Result<Request> {
    let Parameters { query, operation_name, variables, .. } =
        Parameters::deserialize(Value::Object(parameters)).map_err(unreadable)?;
    let variables = Variables::from_json(variables.unwrap_or_default().into());
    let mut request = Request::new(query).variables(variables);
    request.operation_name = operation_name;
    Ok(request)
}

fn unreadable(cause: impl ToString) -> Error {
    Error::bad_request(format!(
        "The request can't be read: {}. Send one object with a query, and variables if it has any.",
        lists::text::shorten(&cause.to_string(), 200)
    ))
}
