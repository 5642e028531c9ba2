use std::{
    sync::{Arc, Mutex},
    time::Duration,
};

use axum::{Json, Router, http::StatusCode, response::Redirect, routing::get};
use grants::DEVICE_GRANT;
use testkit::{Value, World, json};
use tokio::net::TcpListener;

use super::app::{ALLOW, App, Browser, CALLBACK, works};

/// An app's host on loopback. It answers 500 while its document is null.
struct Publisher {
    id: String,
    served: Arc<Mutex<(Value, usize)>>,
}

impl Publisher {
    async fn start() -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let id = format!("http://{}/client.json", listener.local_addr().unwrap());
        let document =
            json!({ "client_id": id, "client_name": "Planner", "redirect_uris": [CALLBACK] });
        let served = Arc::new(Mutex::new((document, 0)));
        let state = served.clone();
        let serve = move || async move {
            let (document, requests) = &mut *state.lock().unwrap();
            *requests += 1;
            let document = Some(document.clone()).filter(|document| !document.is_null());
            document.map(Json).ok_or(StatusCode::INTERNAL_SERVER_ERROR)
        };
        let routes = Router::new()
            .route("/client.json", get(serve))
            .route("/moved.json", get(async || Redirect::to("/client.json")));
        tokio::spawn(axum::serve(listener, routes).into_future());
        Self { id, served }
    }

    fn change(&self, change: impl FnOnce(&mut Value)) {
        change(&mut self.served.lock().unwrap().0);
    }

    fn requests(&self) -> usize {
        self.served.lock().unwrap().1
    }
}

async fn refusal(world: &World, id: &str) -> String {
    let app = App { world, id: id.to_owned() };
    let response = Browser::stranger(world).get(&app.request(&[])).await;
    assert_eq!(response.status(), 400);
    response.text().await.unwrap()
}

#[tokio::test]
async fn a_document_that_prefers_private_key_jwt_and_lists_none_completes() {
    let world = World::with().flags(["--allow-private-urls"]).start().await;
    let publisher = Publisher::start().await;
    publisher.change(|document| {
        document["token_endpoint_auth_method"] = "private_key_jwt".into();
        document["token_endpoint_auth_methods_supported"] = json!(["none", "private_key_jwt"]);
    });
    let app = App { world: &world, id: publisher.id.clone() };
    let page = Browser::of(&world, &world.cast.dana).await.page(&app.request(&[])).await;
    assert!(
        page.contains("Connect Planner?") && page.contains("This app from <b>127.0.0.1:"),
        "{page}"
    );

    // All its users share one client id, and each has a grant of their own.
    let danas = app.connect(&world.cast.dana, &[], ALLOW).await;
    let sams = app.connect(&world.cast.sam, &[], ALLOW).await;
    app.send(0, "revoke", &[("token", danas.text("refresh_token"))]).await;
    assert!(!works(&world, &danas).await && works(&world, &sams).await);
    assert_eq!(publisher.requests(), 1);
}

#[tokio::test]
async fn nobody_starts_the_device_grant_in_the_name_of_an_app_that_does_not_use_it() {
    let world = World::with().flags(["--allow-private-urls"]).start().await;
    let publisher = Publisher::start().await;
    let published = App { world: &world, id: publisher.id.clone() };
    for app in [&published, &App::new(&world).await] {
        app.send(0, "device", &[]).await.is_error(400, "unauthorized_client");
    }

    publisher.change(|document| document["grant_types"] = json!([DEVICE_GRANT]));
    world.advance(Duration::from_secs(3700)).await;
    assert_eq!(published.send(0, "device", &[]).await.status, 200);
}

#[tokio::test]
async fn the_last_good_copy_serves_until_a_new_one_comes() {
    let world = World::with().flags(["--allow-private-urls"]).start().await;
    let publisher = Publisher::start().await;
    let app = App { world: &world, id: publisher.id.clone() };
    let browser = Browser::of(&world, &world.cast.dana).await;
    app.code(&browser, &[], ALLOW).await;

    publisher.change(|document| *document = Value::Null);
    world.advance(Duration::from_secs(3700)).await;
    app.code(&browser, &[], ALLOW).await;
    app.code(&browser, &[], ALLOW).await;
    assert_eq!(publisher.requests(), 2);

    let moved = json!({ "client_id": app.id, "redirect_uris": ["https://app.example/new"] });
    publisher.change(|document| *document = moved);
    world.advance(Duration::from_secs(70)).await;
    assert!(refusal(&world, &app.id).await.contains("did not register"));
}

#[tokio::test]
async fn a_wrong_moved_or_huge_document_is_refused_with_the_reason() {
    let world = World::with().flags(["--allow-private-urls"]).start().await;
    let publisher = Publisher::start().await;
    let moved = publisher.id.replace("client", "moved");
    assert!(refusal(&world, &moved).await.contains("answered 303"));
    assert_eq!(publisher.requests(), 0);

    publisher.change(|document| document["token_endpoint_auth_method"] = "private_key_jwt".into());
    assert!(refusal(&world, &publisher.id).await.contains("method none"));
    publisher.change(|document| document["client_id"] = "https://app.example/client.json".into());
    assert!(refusal(&world, &publisher.id).await.contains("not its own address"));
    publisher.change(|document| document["padding"] = "x".repeat(70_000).into());
    assert!(refusal(&world, &publisher.id).await.contains("larger than 64 KiB"));
}

#[tokio::test]
async fn nothing_is_fetched_from_a_private_address_or_with_documents_off() {
    let publisher = Publisher::start().await;
    let world = World::new().await;
    assert!(
        refusal(&world, &publisher.id.replace("http:", "https:")).await.contains("private address")
    );

    let world =
        World::with().flags(["--allow-private-urls", "--client-documents=off"]).start().await;
    assert!(refusal(&world, &publisher.id).await.contains("does not know the app"));
    let metadata = Browser::stranger(&world).page("/.well-known/oauth-authorization-server").await;
    assert!(metadata.contains(r#""client_id_metadata_document_supported":false"#));
    assert_eq!(publisher.requests(), 0);
}

/// With documents off, nothing is fetched even if this fails. The setting plays no other part.
#[tokio::test]
async fn claude_connects_without_its_document_but_only_to_its_own_addresses() {
    let world = World::with().flags(["--client-documents=off"]).start().await;
    for (document, callback) in [
        ("mcp-oauth-client-metadata", "https://claude.ai/api/mcp/auth_callback"),
        ("claude-code-client-metadata", "http://localhost:5123/callback"),
    ] {
        let app = App { world: &world, id: format!("https://claude.ai/oauth/{document}") };
        let tokens = app.connect(&world.cast.dana, &[("redirect_uri", callback)], ALLOW).await;
        assert!(works(&world, &app.refresh(0, &tokens).await).await);
        refusal(&world, &app.id).await;
    }
}
