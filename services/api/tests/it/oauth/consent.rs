use testkit::{World, json};

use super::app::{ALLOW, App, Browser, CALLBACK, agent, location, sent_back};

#[tokio::test]
async fn consent_names_the_app_and_answers_303_with_code_state_and_issuer() {
    let world = World::new().await;
    let app =
        App::with(&world, json!({ "client_name": "<i>Planner", "redirect_uris": [CALLBACK] }))
            .await;
    let request = app.request(&[]);
    let to_sign_in = Browser::stranger(&world).get(&request).await;
    assert!(location(&to_sign_in).starts_with("/login?next=%2Foauth%2Fauthorize"));

    let browser = Browser::of(&world, &world.cast.dana).await;
    let shown = browser.get(&request).await;
    let policy = shown.headers()["content-security-policy"].to_str().unwrap();
    assert!(policy.contains("frame-ancestors 'none'") && !policy.contains("form-action"));
    let page = shown.text().await.unwrap();
    assert!(
        page.contains("Connect &lt;i&gt;Planner?") && page.contains("<b>app.example</b>"),
        "{page}"
    );
    assert!(page.contains("acme/ledger") && !page.contains("vault") && !page.contains("<script"));

    let allowed = browser.post(&request, ALLOW).await;
    assert!(location(&allowed).starts_with("https://app.example/callback?code="));
    let denied = sent_back(&browser.post(&request, &[("decision", "deny")]).await);
    assert_eq!(denied["error"], "access_denied");
    for answer in [sent_back(&allowed), denied] {
        assert_eq!((answer["state"].as_str(), &answer["iss"]), ("a b&c", &world.url("")));
    }
}

#[tokio::test]
async fn only_a_login_on_our_own_page_can_consent() {
    let world = World::new().await;
    let url = world.url(&App::new(&world).await.request(&[]));
    let browser = Browser::of(&world, &world.cast.dana).await;
    let post = || world.http.post(&url).form(ALLOW);
    let token = &world.cast.dana.admin_token;
    for (request, status) in [
        (post(), 401),
        (post().bearer_auth(token), 401),
        (post().header("cookie", format!("crewlist={token}")), 401),
        (post().header("cookie", &browser.cookie).header("origin", "https://app.example"), 403),
    ] {
        assert_eq!(request.send().await.unwrap().status(), status);
    }
}

#[tokio::test]
async fn any_loopback_port_passes_and_no_other_difference_does() {
    let world = World::new().await;
    let uris = ["http://localhost/callback", "http://127.0.0.1:1/callback", CALLBACK];
    let app = App::with(&world, json!({ "redirect_uris": uris })).await;
    let browser = Browser::of(&world, &world.cast.dana).await;
    for uri in ["http://localhost:50123/callback", "http://127.0.0.1:50123/callback"] {
        let allowed = browser.post(&app.request(&[("redirect_uri", uri)]), ALLOW).await;
        assert!(location(&allowed).starts_with(uri));
    }
    for change in [
        ("redirect_uri", "http://localhost:50123/other"),
        ("redirect_uri", "http://localhost.app.example/callback"),
        ("redirect_uri", "https://app.example:444/callback"),
        ("redirect_uri", ""),
        ("client_id", "unknown"),
        ("client_id", "\0"),
    ] {
        let request = app.request(&[change]);
        assert_eq!(browser.get(&request).await.status(), 400, "{change:?}");
        assert_eq!(browser.post(&request, ALLOW).await.status(), 400, "{change:?}");
    }
}

#[tokio::test]
async fn a_bad_request_goes_back_to_the_app_but_not_from_a_stranger() {
    let world = World::new().await;
    let (app, browser) = (App::new(&world).await, Browser::of(&world, &world.cast.dana).await);
    for (change, error) in [
        (("response_type", "token"), "unsupported_response_type"),
        (("code_challenge_method", "plain"), "invalid_request"),
        (("code_challenge", ""), "invalid_request"),
        (("resource", "https://other.example/mcp"), "invalid_target"),
    ] {
        let request = app.request(&[change]);
        let answer = sent_back(&browser.get(&request).await);
        assert_eq!((answer["error"].as_str(), &answer["iss"]), (error, &world.url("")));
        assert!(location(&Browser::stranger(&world).get(&request).await).starts_with("/login"));
    }
}

#[tokio::test]
async fn the_person_chooses_projects_and_read_only() {
    let world = World::new().await;
    let app = App::new(&world).await;
    let choice = [
        ("decision", "allow"),
        ("reach", "some"),
        ("project", "acme/ledger"),
        ("read_only", "yes"),
    ];
    let tokens = app.connect(&world.cast.dana, &[], &choice).await;
    assert_eq!(tokens.text("scope"), "read");
    let planner = agent(&world, &tokens);
    planner.at("/mcp").ok("projects", json!({})).await.says("acme/ledger").omits("acme/web");
    planner.refused("add", json!({ "title": "Not allowed" })).await.says("read");

    let browser = Browser::of(&world, &world.cast.dana).await;
    assert_eq!(browser.post(&app.request(&[]), &choice[..2]).await.status(), 422);
    let others = [("decision", "allow"), ("reach", "some"), ("project", "globex/vault")];
    assert_eq!(browser.post(&app.request(&[]), &others).await.status(), 404);
}

#[tokio::test]
async fn a_projects_address_binds_the_token_to_it() {
    let world = World::new().await;
    let app = App::new(&world).await;
    let resource = world.url("/p/Acme/ledger/mcp/");
    let tokens = app.connect(&world.cast.dana, &[("resource", &resource)], ALLOW).await;
    let planner = agent(&world, &tokens);
    planner.add("Allowed").await;
    assert!(planner.at("/p/acme/web/mcp").try_call("list", json!({})).await.is_err());
    planner.at("/mcp").refused("new_project", json!({ "name": "Wider" })).await;

    for (project, status) in [("ledger", 200), ("web", 404)] {
        let items = world.http.get(world.url(&format!("/api/v1/projects/acme/{project}/items")));
        let response = items.bearer_auth(tokens.text("access_token")).send().await.unwrap();
        assert_eq!(response.status(), status, "{project}");
    }

    // Another tenant's project is told exactly as one that does not exist.
    let browser = Browser::of(&world, &world.cast.dana).await;
    for path in ["globex/vault", "globex/nothing"] {
        let request = app.request(&[("resource", &world.url(&format!("/p/{path}/mcp")))]);
        let page = browser.page(&request).await;
        assert!(
            page.contains(&format!("There is no project <b>{path}</b>"))
                && !page.contains("\"allow\"")
        );
        assert_eq!(browser.post(&request, ALLOW).await.status(), 404);
    }
}

#[tokio::test]
async fn oauth_never_grants_admin_and_a_grant_is_no_person() {
    let world = World::new().await;
    let app = App::new(&world).await;
    for (asked, granted) in
        [("admin", "read write"), ("read offline_access", "read"), ("openid", "read write")]
    {
        let tokens = app.connect(&world.cast.dana, &[("scope", asked)], ALLOW).await;
        assert_eq!(tokens.text("scope"), granted);
        let found = world.accounts().authenticate(tokens.text("access_token"), None, None).await;
        let (caller, _) = found.unwrap().unwrap();
        assert!(caller.require_admin_scope().is_err() && !caller.is_human());
    }
}
