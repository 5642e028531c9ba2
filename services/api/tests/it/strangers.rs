//! Every route but the public few refuses a caller who has not signed in.

use regex::Regex;
use reqwest::{Method, Response};
use testkit::{World, json};

/// What a stranger may reach. A new public route has to be named here.
const PUBLIC: &[&str] = &[
    "/.well-known/{*document}",
    "/api",
    "/api/{*unknown}",
    "/assets/{version}/{name}",
    "/calendar.ics",
    "/forges/{org}/{forge}",
    "/forgot",
    "/graphql/explorer.css",
    "/graphql/explorer.js",
    "/healthz",
    "/invite",
    "/login",
    "/login/passkey",
    "/login/second-step",
    "/login/{provider}",
    "/login/{provider}/callback",
    "/logout",
    "/ntfy/tap",
    "/oauth/authorize",
    "/oauth/device",
    "/oauth/jwks",
    "/oauth/register",
    "/oauth/revoke",
    "/oauth/token",
    "/openapi.json",
    "/readyz",
    "/reset",
    "/service-worker.js",
    "/sign-up",
    "/sso",
    "/sso/{provider}",
    "/sso/{provider}/callback",
    "/welcome",
];

/// The router's own list, so that no route can be forgotten. axum shows it only by `Debug`.
fn routes(world: &World) -> Vec<String> {
    let router = format!("{:?}", world.nodes[0].router());
    let (routes, _) = router.split_once("fallback_router").unwrap();
    let route = Regex::new(r#"RouteId\(\d+\): "([^"]+)""#).unwrap();
    route.captures_iter(routes).map(|found| found[1].to_owned()).collect()
}

fn is_refusal(response: &Response) -> bool {
    let location = response.headers().get("location").and_then(|to| to.to_str().ok());
    match response.status().as_u16() {
        401 | 405 => true,
        303 => location.is_some_and(|to| to.contains("/login")),
        _ => false,
    }
}

#[tokio::test]
async fn every_route_but_the_public_few_refuses_a_stranger() {
    let world = World::new().await;
    let key = world.agent("claude").add("Zanzibar").await;
    let routes = routes(&world);
    assert!(routes.iter().any(|route| route == "/p/{org}/{project}/mcp"), "{routes:?}");

    let other_parameter = Regex::new(r"\{[^}]+\}").unwrap();
    let mut open = Vec::new();
    for route in routes.iter().filter(|route| !PUBLIC.contains(&route.as_str())) {
        let path =
            route.replace("{org}", "acme").replace("{project}", "ledger").replace("{key}", &key);
        let url = world.url(&other_parameter.replace_all(&path, "1"));
        for method in [Method::GET, Method::POST, Method::PUT, Method::PATCH, Method::DELETE] {
            // With our own origin, so that it is not the check on origins that refuses.
            let request = world.http.request(method.clone(), &url).header("origin", world.url(""));
            let response = request.json(&json!({})).send().await.unwrap();
            if !is_refusal(&response) {
                open.push(format!("{method} {route}: {}", response.status()));
            }
            assert!(!response.text().await.unwrap().contains("Zanzibar"), "{method} {route}");
        }
    }
    assert!(open.is_empty(), "{open:#?}");
}
