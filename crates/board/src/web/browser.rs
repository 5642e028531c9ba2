//! A name by which its owner knows one browser among their others.

use axum::http::{HeaderMap, header::USER_AGENT};

/// Each names those after it too, so the first that is found counts.
const BROWSERS: [(&str, &str); 4] =
    [("Edg/", "Edge"), ("Firefox/", "Firefox"), ("Chrome/", "Chrome"), ("Safari/", "Safari")];
const SYSTEMS: [&str; 6] = ["Android", "iPhone", "iPad", "Mac", "Windows", "Linux"];

pub(super) fn name(headers: &HeaderMap) -> Option<String> {
    let agent = headers.get(USER_AGENT)?.to_str().ok()?;
    let (_, browser) = BROWSERS.iter().find(|(sign, _)| agent.contains(sign))?;
    Some(match SYSTEMS.iter().find(|system| agent.contains(**system)) {
        Some(system) => format!("{browser} on {system}"),
        None => (*browser).to_owned(),
    })
}
