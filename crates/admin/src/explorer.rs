//! The page that a browser gets at `/graphql`: an editor, the answer, and the schema.

use axum::{
    http::header::{CONTENT_SECURITY_POLICY, CONTENT_TYPE, VARY},
    response::{Html, IntoResponse, Response},
};

const POLICY: &str =
    "default-src 'self'; base-uri 'none'; frame-ancestors 'none'; form-action 'none'";

pub(crate) fn page() -> Response {
    let schema = crate::sdl().replace('&', "&amp;").replace('<', "&lt;");
    let page = include_str!("../explorer/index.html").replace("<!-- schema -->", &schema);
    ([(CONTENT_SECURITY_POLICY, POLICY), (VARY, "accept")], Html(page)).into_response()
}

pub(crate) async fn script() -> impl IntoResponse {
    ([(CONTENT_TYPE, "text/javascript; charset=utf-8")], include_str!("../explorer/explorer.js"))
}

pub(crate) async fn style() -> impl IntoResponse {
    ([(CONTENT_TYPE, "text/css; charset=utf-8")], include_str!("../explorer/explorer.css"))
}
