use sign_in::NewAccount;
use testkit::{World, eventually, json};

use super::{acme, mutate, nodes, text};

#[tokio::test]
async fn an_admin_runs_an_org_by_graphql_alone() {
    let world = World::with().nodes(2).redis().start().await;
    let [sam, sam_far] = [0, 1].map(|node| world.script_on(node, &world.cast.sam.admin_token));
    let start = acme(&sam, "auditLog(first: 1) { nodes { seq } }").await["nodes"][0]["seq"].take();
    let audit = format!(r#"subscription {{ auditLog(org: "acme", after: {start}) {{ action }} }}"#);
    let mut audit = sam_far.subscribe(&audit).await;

    mutate(&sam, r#"createProject(org: "acme", name: "Pebble App") { slug }"#).await;
    let invite = r#"inviteMember(org: "acme", email: "Lee@acme.test",
        projects: [{ project: "pebble-app", role: VIEWER }]) { link }"#;
    let link = text(&mutate(&sam, invite).await["link"]);
    let open = acme(&sam, "invitations { nodes { email invitedBy projects } }").await;
    assert_eq!(
        open["nodes"],
        json!([{ "email": "lee@acme.test", "invitedBy": "Sam", "projects": ["pebble-app"] }])
    );
    let lee = NewAccount { email: "lee@acme.test", name: "Lee", password: "a long test password" };
    let code = link.split_once("code=").unwrap().1;
    let lee = world.sign_in().sign_up_invited(lee, code, None).await.unwrap().person.id;
    let role = format!(r#"setMemberRole(org: "acme", member: "{lee}", role: ADMIN) {{ role }}"#);
    assert_eq!(mutate(&sam, &role).await["role"], "ADMIN");

    let token = r#"createToken(name: "ci", org: "acme", project: "pebble-app") { secret }"#;
    let token = text(&mutate(&sam, token).await["secret"]);
    let events = r#"subscription { projectEvents(org: "acme", project: "pebble-app", after: 0) { type agent } }"#;
    let mut events = sam_far.subscribe(events).await;
    let codex = world.agent_on(1, "codex").at("/p/acme/pebble-app/mcp").with_token(&token);
    let key = codex.add("Stuck").await;
    codex.ok("claim", json!({ "key": key })).await;

    let project = r#"project(slug: "pebble-app") {
        counts { openTasks claimed } sessions { nodes { agent } } claims { nodes { key } }
        members { nodes { role member { name } } } }"#;
    let project = acme(&sam, project).await;
    assert_eq!(project["counts"], json!({ "openTasks": 1, "claimed": 1 }));
    assert_eq!(
        (nodes(&project["sessions"], "agent"), nodes(&project["claims"], "key")),
        (vec!["codex".into()], vec![key.clone()])
    );
    assert_eq!(
        project["members"]["nodes"][1],
        json!({ "role": "VIEWER", "member": { "name": "Lee" } })
    );
    let free = format!(r#"freeClaim(org: "acme", project: "pebble-app", key: "{key}")"#);
    assert_eq!([mutate(&sam, &free).await, mutate(&sam, &free).await], [true, false]);
    codex.ok("news", json!({})).await.says("An admin freed your claim");

    for kind in ["added", "claimed", "lapsed"] {
        assert_eq!(events.next().await.unwrap()["data"]["projectEvents"]["type"], kind);
    }
    let mut live = Vec::new();
    while live.last().is_none_or(|action| action != "claim.free") {
        live.push(text(&audit.next().await.unwrap()["data"]["auditLog"]["action"]));
    }
    insta::assert_snapshot!(live.join("\n"));
    let made = r#"auditLog(first: 1, filter: { action: "token" }) {
        nodes { action target actorName credentialKind credentialName address } }"#;
    assert_eq!(
        acme(&sam, made).await["nodes"][0],
        json!({ "action": "token.create", "target": "ci", "actorName": "Sam", "credentialKind": "token",
            "credentialName": "command line", "address": "127.0.0.1" })
    );
    let counted = json!([{ "project": "pebble-app", "agent": "codex", "calls": 3 }]);
    eventually("the other node's usage", async || {
        acme(&sam, "usage { nodes { project agent calls } }").await["nodes"] == counted
    })
    .await;
}

#[tokio::test]
async fn a_login_works_from_our_own_pages_only() {
    let world = World::new().await;
    let dana = &world.cast.dana;
    let login = world.login(dana).await;
    let browser = world.script("").with("cookie", &format!("crewlist={}", login.cookie.expose()));
    let query = "{ viewer { name } }";

    assert_eq!(browser.with("origin", &world.url("")).data(query).await["viewer"]["name"], "Dana");
    let elsewhere = browser.with("origin", "https://elsewhere.test").graphql(query).await;
    assert_eq!(elsewhere.outcome(), (403, "FORBIDDEN"));
    assert_eq!(browser.get("/api/v1/me").await.status, 401);
    assert_eq!(
        browser.get("/graphql?query=mutation{deleteOrganization(org:\"acme\")}").await.status,
        405
    );
}

#[tokio::test]
async fn a_node_that_stops_tells_its_subscribers_to_resume() {
    let mut world = World::new().await;
    let dana = world.script(&world.cast.dana.admin_token);
    dana.add("First").await;
    let query =
        r#"subscription { projectEvents(org: "acme", project: "ledger", after: 0) { seq } }"#;
    let mut events = dana.subscribe(query).await;
    assert_eq!(events.next().await.unwrap()["data"]["projectEvents"]["seq"], 1);

    world.nodes[0].drain().await;
    assert_eq!(events.next().await.unwrap()["errors"][0]["extensions"]["code"], "UNAVAILABLE");
    assert_eq!(events.next().await, None);
}
