//! An org's rules: a second factor, the age of tokens, and which apps.

use testkit::{Mailbox, World, json};

use super::{Browser, DAY};
use crate::{
    admin_api::{acme, id_of, mutate, refusal, text},
    oauth::app::{self, ALLOW, App},
};

fn rules(arguments: &str) -> String {
    format!(r#"setOrganizationRules(org: "acme", {arguments}) {{ tokenDays allowedApps }}"#)
}

#[tokio::test]
async fn a_login_without_a_factor_is_kept_out_and_so_is_all_that_it_makes() {
    let world = World::new().await;
    let (dana, sam) =
        (Browser::of(&world, &world.cast.dana).await, Browser::of(&world, &world.cast.sam).await);
    dana.post("/o/acme/rules", &[("second_factor", "yes")])
        .await
        .says(422, "no second factor yourself");
    dana.add_app().await;
    dana.post("/o/acme/rules", &[("second_factor", "yes")]).await.says(200, "Saved");
    dana.post("/settings/security/app/remove", &[])
        .await
        .says(403, "acme requires a second factor");

    for path in ["/p/acme/ledger", "/o/acme/members"] {
        sam.get(path).await.leads_to("/settings/security");
    }
    for words in ["acme requires a second factor", "once this sign-in gets in"] {
        sam.get("/").await.says(200, words);
    }
    sam.post("/p/acme/ledger/items", &[("title", "In")]).await.says(403, "second factor");
    assert_eq!(
        sam.graphql(r#"{ organization(slug: "acme") { name } }"#).await["errors"][0]["extensions"]
            ["code"],
        "FORBIDDEN"
    );
    let made = sam.post("/settings/tokens", &[("name", "Around"), ("scope", "admin")]).await;
    made.says(200, "It does not reach acme");
    assert_eq!(world.script(&made.snippet()).get("items").await.status, 404);
    let connected = App::new(&world).await.connect(&world.cast.sam, &[], ALLOW).await;
    assert_eq!(world.script(connected.text("access_token")).get("items").await.status, 404);
    assert_eq!(world.script(&world.cast.sam.token).get("items").await.status, 200);

    sam.add_app().await;
    assert_eq!(sam.get("/p/acme/ledger").await.status, 200);
    let script = world.script(&world.cast.dana.admin_token);
    let people = acme(&script, "signIns { nodes { hasSecondFactor } }").await;
    assert_eq!(
        people["nodes"],
        json!([true, true, false].map(|has| json!({ "hasSecondFactor": has })))
    );
}

async fn require_second_factor(world: &World) -> Browser<'_> {
    let dana = Browser::of(world, &world.cast.dana).await;
    dana.add_app().await;
    dana.post("/o/acme/rules", &[("second_factor", "yes")]).await.says(200, "Saved");
    dana
}

#[tokio::test]
async fn a_factor_that_follows_a_reset_by_mail_counts_once_an_admin_confirms_it() {
    let mut mailbox = Mailbox::start().await;
    let world = World::with().flags(mailbox.flags()).start().await;
    let (dana, sam) = (require_second_factor(&world).await, Browser::new(&world));
    let id = id_of(&world, &world.cast.sam.admin_token).await;
    assert_eq!(sam.reset(&mut mailbox, &world.cast.sam).await.status, 303);
    let looked_at = world.db().now().await.unwrap().to_rfc3339();
    sam.add_app().await;
    dana.post("/o/acme/members/confirm", &[("id", &id), ("as_of", &looked_at)])
        .await
        .says(422, "since you looked");
    sam.post("/p/acme/ledger/items", &[("title", "In")]).await.says(403, "to confirm you");
    sam.post("/o/acme/members/confirm", &[("id", &id)]).await.says(403, "to confirm you");

    dana.get("/o/acme/sign-in").await.says(200, "It was them");
    for _ in 0..2 {
        dana.post("/o/acme/members/confirm", &[("id", &id)]).await.says(200, "Sam is confirmed");
    }
    assert_eq!(sam.get("/p/acme/ledger").await.status, 200);
    let log = dana.get("/o/acme/audit?what=member").await.text;
    assert_eq!(
        ["and must be confirmed", "confirmed <"].map(|said| log.matches(said).count()),
        [1, 1],
        "{log}"
    );
}

#[tokio::test]
async fn a_login_that_is_kept_out_has_no_use_of_what_still_gets_in() {
    let world = World::new().await;
    let (sam, script) =
        (Browser::of(&world, &world.cast.sam).await, world.script(&world.cast.sam.admin_token));
    let topic =
        [("server", "https://ntfy.example"), ("topic", "sams-secret-topic"), ("token", "tk_own")];
    sam.post("/settings/notices/ntfy", &topic).await.says(200, "Added");
    sam.get("/settings/notices").await.says(200, "sams-secret-topic");
    let maker =
        mutate(&script, r#"createToken(name: "Maker", scope: ADMIN) { secret token { id } }"#)
            .await;
    let invite = r#"inviteMember(org: "acme", email: "lee@acme.test") { id }"#;
    mutate(&world.script(&text(&maker["secret"])), invite).await;
    require_second_factor(&world).await;

    let page = sam.get("/settings/notices").await;
    page.says(200, "never reaches it");
    assert!(!page.text.contains("sams-secret-topic"));
    sam.post("/settings/notices/ntfy", &topic).await.says(403, "second factor");
    sam.post("/settings/tokens/revoke", &[("id", &text(&maker["token"]["id"]))])
        .await
        .says(403, "second factor");
    sam.get(&App::new(&world).await.request(&[])).await.says(200, "never reaches it");

    // One that it adds now reaches the org only when it is added again by a login that does.
    let second =
        [("server", "https://ntfy.example"), ("topic", "sams-second-topic"), ("token", "tk_own")];
    let channels = async || {
        let all =
            acme(&script, r#"project(slug: "ledger") { reachedBy { nodes { kind } } }"#).await;
        all.to_string().matches("CHANNEL").count()
    };
    sam.post("/settings/notices/ntfy", &second).await.says(200, "Added");
    sam.add_app().await;
    assert_eq!(channels().await, 1);
    sam.get("/settings/notices").await.says(200, "kept your sign-in out");
    sam.post("/settings/notices/ntfy", &second).await.says(200, "Added");
    assert_eq!(channels().await, 2);
}

#[tokio::test]
async fn a_form_that_was_drawn_earlier_does_not_allow_again_what_another_admin_took_out() {
    let world = World::new().await;
    let (dana, script) =
        (Browser::of(&world, &world.cast.dana).await, world.script(&world.cast.sam.admin_token));
    mutate(&script, &rules(r#"allowedApps: ["claude.ai", "cursor.com"]"#)).await;
    let drawn = json!({ "allowed_apps": ["claude.ai", "local"] }).to_string();
    let form = [
        ("rules", drawn.as_str()),
        ("limits_apps", "yes"),
        ("apps", "claude.ai, local, chatgpt.com"),
    ];
    dana.post("/o/acme/rules", &form).await.says(200, "Saved");
    assert_eq!(
        acme(&script, "rules { allowedApps }").await["allowedApps"],
        json!(["chatgpt.com", "claude.ai", "cursor.com"])
    );
}

#[tokio::test]
async fn a_token_stops_at_the_cap_in_that_org_alone_and_can_not_renew_itself() {
    let world = World::new().await;
    let new = accounts::NewUser {
        email: world.cast.sam.email,
        name: "Sam",
        org: "globex",
        role: accounts::OrgRole::Admin,
        password_hash: None,
    };
    world.accounts().add_user(new).await.unwrap();
    let (sam, agent) = (world.script(&world.cast.sam.admin_token), world.agent("claude"));
    assert_eq!(refusal(&sam, &rules("tokenDays: 0")).await, "INVALID");
    mutate(&sam, &rules("tokenDays: 30")).await;
    let own =
        mutate(&sam, r#"createToken(name: "Own", org: "acme") { token { expiresAt } }"#).await;
    assert!(own["token"]["expiresAt"].is_string());
    let far =
        r#"createToken(name: "Far", org: "acme", expiresAt: "2999-01-01T00:00:00Z") { secret }"#;
    assert_eq!(refusal(&sam, far).await, "INVALID");

    world.advance(29 * DAY).await;
    agent.add("Still in").await;
    assert_eq!(refusal(&sam, &rules("tokenDays: 7")).await, "INVALID");
    let child = world
        .script(&text(&mutate(&sam, r#"createToken(name: "Child") { secret }"#).await["secret"]));
    world.advance(2 * DAY).await;
    for script in [&sam, &child] {
        let refused = script.get("items").await;
        assert_eq!(refused.outcome(), (403, "forbidden"));
        assert!(refused.body["detail"].as_str().unwrap().contains("older than acme allows"));
        assert_eq!(script.get("/api/v1/projects/globex/vault/items").await.status, 200);
    }
    assert_eq!(agent.try_call("list", json!({})).await.unwrap_err().status().unwrap(), 403);
    agent.at("/mcp").refused("list", json!({})).await.says("older than acme allows");
    for (member, page) in
        [(&world.cast.sam, "/settings/tokens"), (&world.cast.dana, "/o/acme/access")]
    {
        Browser::of(&world, member).await.get(page).await.says(200, "It does not work in acme");
    }
    let in_globex =
        sam.data(r#"{ organization(slug: "globex") { tokens { nodes { keptOutOf } } } }"#).await;
    assert!(!in_globex.to_string().contains("acme"), "{in_globex}");
}

#[tokio::test]
async fn an_app_that_is_not_allowed_loses_the_org_and_its_claims_at_once() {
    let world = World::new().await;
    let (dana, planner) = (world.script(&world.cast.dana.admin_token), App::new(&world).await);
    let agent = app::agent(&world, &planner.connect(&world.cast.sam, &[], ALLOW).await);
    let key = agent.add("Held").await;
    agent.ok("claim", json!({ "key": key })).await;
    assert_eq!(
        acme(&dana, "connections { nodes { origin } }").await["nodes"][0]["origin"],
        "app.example"
    );

    let set = mutate(&dana, &rules(r#"allowedApps: ["Local", "https://Claude.ai/"]"#)).await;
    assert_eq!(set["allowedApps"], json!(["claude.ai", "local"]));
    assert_eq!(agent.try_call("list", json!({})).await.unwrap_err().status().unwrap(), 403);
    assert!(dana.get(&format!("items/{key}")).await.ok()["claim"].is_null());
    assert_eq!(
        acme(&dana, "connections { nodes { keptOutOf } }").await["nodes"][0]["keptOutOf"],
        json!(["acme"])
    );
    let consent = app::Browser::of(&world, &world.cast.sam).await.page(&planner.request(&[])).await;
    assert!(consent.contains("It gets nothing of <b>acme</b>") && !consent.contains("Ledger"));

    for allowed in [r#"["app.example"]"#, "null"] {
        mutate(&dana, &rules(&format!("allowedApps: {allowed}"))).await;
        agent.ok("list", json!({})).await;
    }
}

#[test]
fn an_apps_origin_is_not_what_it_says_of_itself() {
    for (id, redirect, origin) in [
        ("https://claude.ai/client", Some("http://localhost/back"), "claude.ai"),
        ("abc", Some("https://claude.ai@evil.test/back"), "evil.test"),
        ("abc", Some("cursor://claude.ai/back"), "local"),
        ("abc", None, "local"),
    ] {
        assert_eq!(accounts::manage::rules::app_origin(id, redirect), origin);
    }
}
