use std::time::Duration;

use grants::DEVICE_GRANT;
use testkit::{World, json};

use super::app::{ALLOW, Answer, App, Browser, CALLBACK, Pairs, VERIFIER, register, works};

#[tokio::test]
async fn the_redirect_uris_of_real_clients_register() {
    let world = World::new().await;
    for uris in [
        json!(["https://claude.ai/api/mcp/auth_callback"]),
        json!(["https://chatgpt.com/connector_platform_oauth_redirect"]),
        json!(["http://127.0.0.1:33418/", "https://vscode.dev/redirect"]),
        json!([
            "cursor://anysphere.cursor-mcp/oauth/callback",
            "http://localhost:8787/callback",
            "https://www.cursor.com/agents/mcp/oauth/callback",
        ]),
    ] {
        let metadata = json!({ "redirect_uris": uris, "client_name": null, "unknown": [1] });
        let answer = register(&world, metadata).await;
        assert_eq!((answer.status.as_u16(), &answer.body["redirect_uris"]), (201, &uris));
        assert_eq!(answer.text("token_endpoint_auth_method"), "none");
    }
}

#[tokio::test]
async fn a_client_is_told_the_grants_that_it_has_and_gets_no_other() {
    let world = World::new().await;
    let metadata = json!({ "redirect_uris": [CALLBACK], "grant_types": [DEVICE_GRANT] });
    let registered = register(&world, metadata).await;
    assert_eq!(registered.body["grant_types"], json!(["refresh_token", DEVICE_GRANT]));
    let app = App { world: &world, id: registered.text("client_id").to_owned() };
    let browser = Browser::of(&world, &world.cast.dana).await;
    assert!(browser.post(&app.request(&[]), ALLOW).await.status().is_client_error());
}

#[tokio::test]
async fn bad_metadata_gets_its_own_error() {
    let world = World::new().await;
    for uris in
        [json!(["javascript:alert(1)"]), json!(["http://app.example/"]), json!(["a:\0"]), json!([])]
    {
        register(&world, json!({ "redirect_uris": uris }))
            .await
            .is_error(400, "invalid_redirect_uri");
    }
    for metadata in [
        json!([]),
        json!({ "redirect_uris": CALLBACK }),
        json!({ "redirect_uris": [CALLBACK], "grant_types": ["password"] }),
        json!({ "redirect_uris": [CALLBACK], "token_endpoint_auth_method": "private_key_jwt" }),
    ] {
        register(&world, metadata).await.is_error(400, "invalid_client_metadata");
    }
    register(&world, json!({ "client_name": "x".repeat(70_000) }))
        .await
        .is_error(413, "invalid_request");
    let named = json!({ "redirect_uris": [CALLBACK], "client_name": "Dana\0 (human)" });
    assert_eq!(register(&world, named).await.text("client_name"), "Unnamed app");
}

#[tokio::test]
async fn a_client_with_a_secret_needs_it_in_the_form_or_by_basic() {
    let world = World::new().await;
    let metadata =
        json!({ "redirect_uris": [CALLBACK], "token_endpoint_auth_method": "client_secret_post" });
    let registered = register(&world, metadata).await;
    let secret = registered.text("client_secret");
    let app = App { world: &world, id: registered.text("client_id").to_owned() };
    let browser = Browser::of(&world, &world.cast.dana).await;

    let code = app.code(&browser, &[], ALLOW).await;
    app.redeem(0, &code, &[]).await.is_error(401, "invalid_client");
    app.redeem(0, &code, &[("client_secret", "wrong")]).await.is_error(401, "invalid_client");
    let tokens = app.redeem(0, &code, &[("client_secret", secret)]).await;
    app.refresh(0, &tokens).await.is_error(401, "invalid_client");

    let code = app.code(&browser, &[], ALLOW).await;
    let form = [("grant_type", "authorization_code"), ("code", &code), ("code_verifier", VERIFIER)];
    let by_basic = async |also: Pairs<'_>| {
        let request = world.http.post(world.url("/oauth/token")).basic_auth(&app.id, Some(secret));
        Answer::of(request.form(&[&form[..], also].concat()).send().await.unwrap()).await
    };
    by_basic(&[("client_id", "another")]).await.is_error(400, "invalid_request");
    by_basic(&[("client_secret", "another")]).await.is_error(400, "invalid_request");
    assert!(works(&world, &by_basic(&[("client_id", &app.id)]).await).await);

    let revoke = async |secret| {
        app.send(0, "revoke", &[("token", "unknown"), ("client_secret", secret)]).await
    };
    revoke("wrong").await.is_error(401, "invalid_client");
    assert_eq!(revoke(secret).await.status, 200);
}

#[tokio::test]
async fn a_client_that_nobody_approved_is_swept() {
    let world = World::new().await;
    let (used, unused) = (App::new(&world).await, App::new(&world).await);
    let tokens = used.connect(&world.cast.dana, &[], ALLOW).await;
    world.advance(Duration::from_secs(8 * 24 * 3600)).await;
    world.db().delete_expired().await.unwrap();
    unused.refresh(0, &tokens).await.is_error(401, "invalid_client");
    assert!(works(&world, &used.refresh(0, &tokens).await).await);
}
