//! What a reset closes, through its page.

use testkit::{Mailbox, World};

use super::{PASSWORD, code_in, refusal};
use crate::oauth::app::{ALLOW, App, Browser, works};

#[tokio::test]
async fn a_reset_lists_what_the_account_made_and_closes_all_that_is_not_kept() {
    let mut mailbox = Mailbox::start().await;
    let setup = World::with().flags(mailbox.flags()).flags(["--allow-private-urls"]);
    let world = setup.start().await;
    let (sam, app) = (&world.cast.sam, App::new(&world).await);
    let connected = app.connect(sam, &[], ALLOW).await;
    let unredeemed = app.code(&Browser::of(&world, sam).await, &[], ALLOW).await;
    let make = format!(
        r#"mutation {{ createToken(name: "laptop") {{ secret token {{ id }} }}
           createWebhook(org: "acme", url: "{}") {{ secret }} }}"#,
        world.url("/nowhere")
    );
    let laptop = world.script(&sam.admin_token).data(&make).await["createToken"].take();

    world.sign_in().request_reset(sam.email, None).await.unwrap();
    let (letter, browser) = (mailbox.letter().await, Browser::stranger(&world));
    let code = code_in(letter.link());
    let page = browser.page(&format!("/reset?code={code}")).await;
    for listed in ["laptop", "command line", "Planner", "Webhook of acme to 127.0.0.1"] {
        assert!(page.contains(listed), "{listed}: {page}");
    }
    let keep = ("keep", laptop["token"]["id"].as_str().unwrap());
    let form = [("code", code), ("password", PASSWORD), keep];
    assert_eq!(browser.post("/reset", &form).await.status(), 303);

    world.script(laptop["secret"].as_str().unwrap()).get("items").await.ok();
    assert_eq!(world.script(&sam.token).get("items").await.status, 401);
    assert!(!works(&world, &connected).await);
    app.redeem(0, &unredeemed, &[]).await.is_error(400, "invalid_grant");
    let told = mailbox.letter().await.text;
    let (closed, kept) = told.split_once("These were kept:").unwrap();
    assert!(closed.contains("App \"Planner\"") && kept.contains("Token \"laptop\""), "{told}");

    let query = r#"{ organization(slug: "acme") {
        webhooks { nodes { enabled } } auditLog(first: 7) { nodes { action } } } }"#;
    let acme = world.script(&world.cast.dana.admin_token).data(query).await["organization"].take();
    assert_eq!(acme["webhooks"]["nodes"][0]["enabled"], false);
    let log = acme["auditLog"]["nodes"].as_array().unwrap();
    let actions: Vec<_> = log.iter().rev().map(|entry| entry["action"].as_str().unwrap()).collect();
    assert_eq!(
        actions.join(" "),
        "password.reset token.revoke token.revoke token.revoke connection.revoke webhook.disable \
         login.create"
    );
}

#[tokio::test]
async fn a_reset_ends_a_lockout() {
    let world = World::new().await;
    let sam = &world.cast.sam;
    for _ in 0..10 {
        assert_eq!(
            refusal(world.sign_in().sign_in(sam.email, "guess", None).await),
            "wrong_password"
        );
    }
    assert_eq!(
        refusal(world.sign_in().sign_in(sam.email, sam.password, None).await),
        "rate_limited"
    );
    let link = world.sign_in().reset_link(sam.email).await.unwrap();
    let form = [("code", code_in(link.expose())), ("password", PASSWORD)];
    Browser::stranger(&world).post("/reset", &form).await;
    world.sign_in().sign_in(sam.email, PASSWORD, None).await.unwrap();
}
