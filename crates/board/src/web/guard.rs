//! What every request to the board passes through.

use axum::{
    extract::{Request, State},
    http::{
        HeaderMap, HeaderName, HeaderValue, StatusCode,
        header::{
            ACCEPT, CACHE_CONTROL, CONTENT_LENGTH, CONTENT_SECURITY_POLICY, HOST, ORIGIN, REFERER,
            REFERRER_POLICY, X_CONTENT_TYPE_OPTIONS,
        },
    },
    middleware::Next,
    response::{IntoResponse, Response},
};
use url::{Position, Url};
use work::Work;

use super::{PageError, Params, Reply, local_path};

/// No inline script or style, no outside host, and no framing.
const POLICY: &str = "default-src 'self'; object-src 'none'; base-uri 'none'; \
                      frame-ancestors 'none'; form-action 'self'";

/// For a page whose form ends in a redirect to another site, which `form-action` would stop.
pub fn leads_elsewhere() -> [(HeaderName, &'static str); 1] {
    [(CONTENT_SECURITY_POLICY, POLICY.trim_end_matches("; form-action 'self'"))]
}

/// A handler's own value for one of these stands.
const HEADERS: [(HeaderName, &str); 4] = [
    (CONTENT_SECURITY_POLICY, POLICY),
    (CACHE_CONTROL, "no-store"),
    (REFERRER_POLICY, "same-origin"),
    (X_CONTENT_TYPE_OPTIONS, "nosniff"),
];

pub async fn guard(State(work): State<Work>, request: Request, next: Next) -> Response {
    let (headers, is_safe) = (request.headers(), request.method().is_safe());
    let asker = Asker::of(headers, is_safe);
    let response = if is_safe || is_from_here(headers, work.accounts().public_url()) {
        next.run(request).await
    } else {
        let message = "This came from another site, so nothing was changed. Do it on the board.";
        PageError::new(StatusCode::FORBIDDEN, message).into_response()
    };
    let mut response = asker.answer(response);
    for (name, value) in HEADERS {
        response.headers_mut().entry(name).or_insert(HeaderValue::from_static(value));
    }
    response
}

/// What decides the form that a [`Reply`] takes.
pub(super) struct Asker {
    is_script: bool,
    back: String,
    typed: Vec<String>,
}

impl Asker {
    pub fn of(headers: &HeaderMap, is_safe: bool) -> Self {
        let back = text(headers, REFERER).filter(|_| !is_safe).and_then(|url| Url::parse(url).ok());
        let back = back.as_ref().map_or("/", |url| local_path(&url[Position::BeforePath..]));
        let is_script = text(headers, ACCEPT) == Some("application/json");
        Self { is_script, back: back.to_owned(), typed: Vec::new() }
    }

    /// Without the script a refusal is a page of its own, which has to give the words back.
    pub fn having_typed(self, form: &Params) -> Self {
        const WORDS: [&str; 6] = ["title", "body", "answer", "note", "reason", "text"];
        Self { typed: WORDS.iter().filter_map(|name| form.owned(name)).collect(), ..self }
    }

    pub fn answer(&self, mut response: Response) -> Response {
        let Some(reply) = response.extensions_mut().remove::<Reply>() else { return response };
        let (mut head, _) = response.into_parts();
        let mut response = match self.is_script {
            true => reply.for_script(head.status),
            false => reply.for_browser(head.status, &self.back, &self.typed),
        };
        head.headers.remove(CONTENT_LENGTH);
        response.headers_mut().extend(head.headers);
        response
    }
}

/// Browsers say where a post comes from. One that says nothing is no browser's, and so carries
/// no cookie but its sender's own.
fn is_from_here(headers: &HeaderMap, public_url: &str) -> bool {
    if let Some(site) = headers.get("sec-fetch-site") {
        return site == "same-origin" || site == "none";
    }
    let Some(origin) = headers.get(ORIGIN) else { return true };
    let origin = origin.to_str().unwrap_or_default();
    let host = origin.split_once("://").map(|(_, host)| host);
    // An https board takes nothing from its own host over plain http.
    let is_as_safe = origin.starts_with("https:") || !public_url.starts_with("https:");
    origin == public_url || (is_as_safe && host.is_some() && host == text(headers, HOST))
}

fn text(headers: &HeaderMap, name: HeaderName) -> Option<&str> {
    headers.get(name)?.to_str().ok()
}
