use reqwest::Method;
use testkit::{Value, World, json};

use super::app::{ALLOW, Answer, App, agent};

async fn get(world: &World, url: &str) -> Value {
    let request = world.http.get(url).header("host", "evil.example");
    let response = request.header("x-forwarded-host", "evil.example").send().await.unwrap();
    assert_eq!(response.status(), 200, "{url}");
    response.json().await.unwrap()
}

#[tokio::test]
async fn a_client_finds_everything_from_an_mcp_address_whatever_the_host_headers_say() {
    let world = World::new().await;
    for path in ["/mcp", "/p/acme/ledger/mcp", "/p/no/such/mcp"] {
        let refused = world.http.get(world.url(path)).send().await.unwrap();
        assert_eq!(refused.status(), 401);
        let challenge = refused.headers()["www-authenticate"].to_str().unwrap();
        let url =
            challenge.split("resource_metadata=\"").nth(1).unwrap().split('"').next().unwrap();
        let resource = get(&world, url).await;
        assert_eq!(resource["resource"], world.url(path));
        assert_eq!(resource["authorization_servers"], json!([world.url("")]));
        assert_eq!(resource["scopes_supported"], json!(["read", "write"]));
    }
    let bare = get(&world, &world.url("/.well-known/oauth-protected-resource")).await;
    assert_eq!(bare["resource"], world.url(""));

    let server = get(&world, &world.url("/.well-known/oauth-authorization-server")).await;
    assert_eq!(server["issuer"], world.url(""));
    assert_eq!(server["token_endpoint"], world.url("/oauth/token"));
    assert_eq!(server["code_challenge_methods_supported"], json!(["S256"]));
    assert_eq!(server["client_id_metadata_document_supported"], true);
    assert_eq!(server["authorization_response_iss_parameter_supported"], true);
    assert!(!server.to_string().contains("evil"));
}

#[tokio::test]
async fn an_unknown_well_known_path_is_a_json_404() {
    let world = World::new().await;
    for path in
        ["openid-configuration", "oauth-authorization-server/mcp", "oauth-protected-resource/x"]
    {
        let response = world.http.get(world.url(&format!("/.well-known/{path}"))).send().await;
        Answer::of(response.unwrap()).await.is_error(404, "not_found");
    }
}

#[tokio::test]
async fn a_page_of_any_origin_may_call_the_endpoints_but_without_cookies() {
    let world = World::new().await;
    for path in [
        "/.well-known/oauth-authorization-server",
        "/oauth/register",
        "/oauth/token",
        "/oauth/revoke",
    ] {
        let preflight = world.http.request(Method::OPTIONS, world.url(path));
        let preflight = preflight
            .header("origin", "https://inspector.example")
            .header("access-control-request-method", "POST")
            .header("access-control-request-headers", "authorization");
        let response = preflight.send().await.unwrap();
        assert_eq!(response.status(), 200, "{path}");
        assert_eq!(response.headers()["access-control-allow-origin"], "*");
        assert_eq!(response.headers()["access-control-allow-headers"], "authorization");
        assert!(!response.headers().contains_key("access-control-allow-credentials"));
    }
    let refused = world.http.post(world.url("/oauth/token")).send().await.unwrap();
    assert_eq!(refused.headers()["access-control-allow-origin"], "*");
    assert_eq!(refused.headers()["cache-control"], "no-store");
    assert_eq!(refused.headers()["pragma"], "no-cache");
}

#[tokio::test]
async fn a_call_passes_with_the_public_host_of_a_balancer() {
    let world = World::with().flags(["--public-url=http://list.example"]).start().await;
    let resource = [("resource", "http://list.example/mcp")];
    let tokens = App::new(&world).await.connect(&world.cast.dana, &resource, ALLOW).await;
    agent(&world, &tokens).with_header("host", "list.example").add("Through the balancer").await;
}

#[tokio::test]
async fn a_page_of_any_origin_finds_its_way_from_the_rest_api_too() {
    let world = World::new().await;
    let page = world.script("crw_stale").with("origin", "https://app.example");
    let asking = page.with("access-control-request-method", "PATCH");
    let allowed = asking.send("OPTIONS", "items/B-7m2d", Value::Null).await;
    assert_eq!((allowed.status, allowed.header("access-control-allow-methods")), (200, "PATCH"));

    let refused = page.get("items?status=ready").await;
    assert_eq!((refused.status, refused.header("access-control-allow-origin")), (401, "*"));
    let (error, metadata) =
        refused.header("www-authenticate").split_once(", resource_metadata=").unwrap();
    assert_eq!(error, r#"Bearer error="invalid_token""#);
    let called = world.url("/api/v1/projects/acme/ledger/items?status=ready");
    assert_eq!(get(&world, metadata.trim_matches('"')).await["resource"], called);

    let app = App::new(&world).await;
    let tokens = app.connect(&world.cast.dana, &[("resource", &called)], ALLOW).await;
    world.script(tokens.text("access_token")).get("items?status=ready").await.ok();
}

#[tokio::test]
async fn a_write_with_a_token_that_only_reads_is_told_the_scope_that_it_needs() {
    let world = World::new().await;
    let app = App::new(&world).await;
    let tokens = app.connect(&world.cast.dana, &[("scope", "read")], ALLOW).await;
    let script = world.script(tokens.text("access_token"));
    for (path, body) in
        [("items", json!({ "title": "A" })), ("/api/v1/projects", json!({ "name": "A" }))]
    {
        let refused = script.post(path, body).await;
        assert_eq!(
            (refused.status, refused.header("www-authenticate")),
            (403, r#"Bearer error="insufficient_scope", scope="write""#)
        );
    }
}
