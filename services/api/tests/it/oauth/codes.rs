use std::time::Duration;

use futures::future::join_all;
use testkit::World;

use super::app::{ALLOW, Answer, App, Browser, works};

#[tokio::test]
async fn a_code_works_once_even_in_a_race_between_nodes() {
    let world = World::with().nodes(2).start().await;
    let app = App::new(&world).await;
    let code = app.code(&Browser::of(&world, &world.cast.dana).await, &[], ALLOW).await;
    let answers = join_all((0..8).map(|turn| app.redeem(turn % 2, &code, &[]))).await;
    let (won, lost): (Vec<_>, Vec<_>) = answers.iter().partition(|answer| answer.status == 200);
    assert_eq!(won.len(), 1);
    lost.iter().for_each(|answer| answer.is_error(400, "invalid_grant"));
    assert!(works(&world, won[0]).await);

    // Later, it is a replay.
    world.advance(Duration::from_secs(60)).await;
    app.redeem(1, &code, &[]).await.is_error(400, "invalid_grant");
    assert!(!works(&world, won[0]).await);
}

#[tokio::test]
async fn a_code_is_bound_to_its_request_and_a_wrong_try_does_not_spend_it() {
    let world = World::new().await;
    let (app, other) = (App::new(&world).await, App::new(&world).await);
    let browser = Browser::of(&world, &world.cast.dana).await;
    let code = app.code(&browser, &[], ALLOW).await;
    for (change, status, error) in [
        (("code_verifier", &*"a".repeat(43)), 400, "invalid_grant"),
        (("code_verifier", &"a".repeat(42)), 400, "invalid_request"),
        (("code_verifier", &"a".repeat(129)), 400, "invalid_request"),
        (("code_verifier", &"+".repeat(43)), 400, "invalid_request"),
        (("client_id", ""), 400, "invalid_request"),
        (("code_verifier", ""), 400, "invalid_request"),
        (("redirect_uri", "https://app.example/other"), 400, "invalid_grant"),
        (("resource", &world.url("/p/acme/web/mcp")), 400, "invalid_target"),
        (("client_id", &other.id), 400, "invalid_grant"),
        (("client_id", "un\0known"), 401, "invalid_client"),
        (("code", "\0"), 400, "invalid_grant"),
        (("grant_type", "password"), 400, "unsupported_grant_type"),
    ] {
        app.redeem(0, &code, &[change]).await.is_error(status, error);
    }
    assert!(works(&world, &app.redeem(0, &code, &[("resource", &world.url("/MCP/"))]).await).await);

    let late = app.code(&browser, &[], ALLOW).await;
    world.advance(Duration::from_secs(601)).await;
    app.redeem(0, &late, &[]).await.is_error(400, "invalid_grant");
}

#[tokio::test]
async fn a_body_that_is_no_form_is_an_invalid_request() {
    let world = World::new().await;
    for endpoint in ["token", "revoke", "device"] {
        for body in [&b""[..], b"{\"grant_type\":1}", b"\xff\0=%", b"client_id=a&client_id=b"] {
            let request = world.http.post(world.url(&format!("/oauth/{endpoint}"))).body(body);
            Answer::of(request.send().await.unwrap()).await.is_error(400, "invalid_request");
        }
    }
}
