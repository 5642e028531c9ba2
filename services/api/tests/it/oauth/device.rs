use std::time::Duration;

use grants::DEVICE_GRANT;
use testkit::{World, json};

use super::app::{ALLOW, Answer, App, Browser, location, works};

async fn start(world: &World) -> (App<'_>, Answer, String) {
    let metadata =
        json!({ "client_name": "Terminal", "grant_types": [DEVICE_GRANT, "refresh_token"] });
    let app = App::with(world, metadata).await;
    let started = app.send(0, "device", &[]).await;
    let page = started.text("verification_uri_complete").replace(&world.url(""), "");
    (app, started, page)
}

async fn poll(app: &App<'_>, started: &Answer) -> Answer {
    let form = [("grant_type", DEVICE_GRANT), ("device_code", started.text("device_code"))];
    app.send(app.world.nodes.len() - 1, "token", &form).await
}

#[tokio::test]
async fn a_device_waits_until_a_person_types_its_code_and_allows_it() {
    let world = World::with().nodes(2).start().await;
    let (app, started, page) = start(&world).await;
    poll(&app, &started).await.is_error(400, "authorization_pending");
    poll(&app, &started).await.is_error(400, "slow_down");
    world.advance(Duration::from_secs(5)).await;
    poll(&app, &started).await.is_error(400, "authorization_pending");

    let stranger = Browser::stranger(&world);
    assert!(location(&stranger.get(&page).await).starts_with("/login"));
    assert_eq!(stranger.post(&page, ALLOW).await.status(), 401);
    let (browser, code) = (Browser::of(&world, &world.cast.dana).await, started.text("user_code"));
    let typed = code.to_lowercase().replace('-', "+");
    let shown = browser.page(&format!("/device?user_code={typed}")).await;
    assert!(shown.contains("Connect Terminal?") && shown.contains(code), "{shown}");
    assert_eq!(browser.post(&page, ALLOW).await.status(), 200);
    assert_eq!(browser.post(&page, ALLOW).await.status(), 422);

    poll(&App::new(&world).await, &started).await.is_error(400, "invalid_grant");
    let elsewhere = world.url("/p/acme/web/mcp");
    let code = ("device_code", started.text("device_code"));
    let form = [("grant_type", DEVICE_GRANT), code, ("resource", &elsewhere)];
    app.send(0, "token", &form).await.is_error(400, "invalid_target");
    let tokens = poll(&app, &started).await;
    assert!(works(&world, &tokens).await && works(&world, &app.refresh(0, &tokens).await).await);
    poll(&app, &started).await.is_error(400, "invalid_grant");
}

#[tokio::test]
async fn a_device_hears_a_denial_or_an_expiry() {
    let world = World::new().await;
    let browser = Browser::of(&world, &world.cast.dana).await;
    let (app, started, page) = start(&world).await;
    browser.post(&page, &[("decision", "deny")]).await;
    poll(&app, &started).await.is_error(400, "access_denied");

    let (app, started, page) = start(&world).await;
    world.advance(Duration::from_secs(901)).await;
    assert_eq!(browser.post(&page, ALLOW).await.status(), 422);
    poll(&app, &started).await.is_error(400, "expired_token");

    let (app, started, page) = start(&world).await;
    world.advance(Duration::from_secs(600)).await;
    assert_eq!(browser.post(&page, ALLOW).await.status(), 200);
    world.advance(Duration::from_secs(301)).await;
    poll(&app, &started).await.is_error(400, "expired_token");
}

#[tokio::test]
async fn guessing_user_codes_is_throttled() {
    let world = World::new().await;
    let browser = Browser::of(&world, &world.cast.noor).await;
    for _ in 0..10 {
        assert_eq!(browser.get("/device?user_code=AAAA-AAAA").await.status(), 422);
    }
    assert_eq!(browser.get(&start(&world).await.2).await.status(), 429);
}
