//! Removing a member, with a preview and a successor.

use testkit::{World, json};

use super::Browser;
use crate::{
    admin_api::{acme, id_of, mutate, refusal},
    handover::{Board, item},
};

#[tokio::test]
async fn the_preview_is_what_then_goes_to_the_successor() {
    let world = World::new().await;
    let (cast, dana) = (&world.cast, world.script(&world.cast.dana.admin_token));
    let (sam, kim) =
        (id_of(&world, &cast.sam.admin_token).await, id_of(&world, &cast.kim.admin_token).await);
    let (agent, sams) = (world.agent("claude"), world.agent("codex").with_token(&cast.sam.token));
    let for_sam = async |title| {
        agent.ok("add", json!({ "title": title, "fields": { "for": "Sam" } })).await.key()
    };
    let (task, finished) = (for_sam("His task").await, for_sam("Finished").await);
    agent.ok("tick", json!({ "key": finished })).await;
    let question = sams.ok("add", json!({ "title": "Which?", "kind": "question", "options": ["A", "B"], "recommended": 1 })).await.key();
    let held = sams.add("Held").await;
    sams.ok("claim", json!({ "key": held })).await;

    let preview = format!(
        r#"offboarding(member: "{sam}") {{ projects {{ project tasks questions claims }} successors {{ name }} }}"#
    );
    assert_eq!(
        acme(&dana, &preview).await,
        json!({
            "projects": [{ "project": "ledger", "tasks": 1, "questions": 1, "claims": 1 }],
            "successors": [{ "name": "Dana" }],
        })
    );
    let remove = |successor: &str| {
        format!(r#"removeMember(org: "acme", member: "{sam}", successor: "{successor}")"#)
    };
    for unfit in [&kim, &sam, &id_of(&world, &cast.noor.admin_token).await] {
        assert_eq!(refusal(&dana, &remove(unfit)).await, "INVALID");
    }
    mutate(&dana, &format!(r#"setProjectMember(org: "acme", project: "ledger", member: "{kim}", role: EDITOR) {{ id }}"#)).await;
    mutate(&dana, &remove(&kim)).await;

    let needs_kim = Board::as_member(&world, &cast.kim).await.page("").await;
    for key in [&task, &question] {
        assert_eq!(item(&world, key).await["fields"]["for"], "Kim");
        assert!(needs_kim.contains(key), "{needs_kim}");
    }
    assert_eq!(item(&world, &finished).await["fields"], json!({ "was-for": "Sam" }));
    assert!(item(&world, &held).await["claim"].is_null());
    let logged =
        acme(&dana, r#"auditLog(filter: { action: "member.remove" }) { nodes { details } }"#).await;
    assert_eq!(logged["nodes"][0]["details"]["successor"], "Kim");
}

#[tokio::test]
async fn the_board_asks_before_a_demotion_stops_what_an_admin_made() {
    let world = World::with().flags(["--allow-private-urls"]).start().await;
    let (sam, dana) = (&world.cast.sam.admin_token, Browser::of(&world, &world.cast.dana).await);
    let webhook =
        format!(r#"createWebhook(org: "acme", url: "{}") {{ secret }}"#, world.url("/in"));
    mutate(&world.script(sam), &webhook).await;
    let sam = id_of(&world, sam).await;
    let form = [("id", sam.as_str()), ("role", "member"), ("confirmed", "yes")];
    dana.submit("/o/acme/members/role", &form[..2]).await.leads_to("/o/acme/members?demote=");
    let preview = dana.get(&format!("/o/acme/members?demote={sam}")).await.text;
    let (_, keep) = preview.split_once(r#"name="keep" value=""#).unwrap();
    let keep = [("keep", keep.split_once('"').unwrap().0)];
    dana.post("/o/acme/members/role", &[&form[..], &keep].concat()).await.says(200, "now member");
    let webhooks = r#"{ organization(slug: "acme") { webhooks { nodes { enabled } } } }"#;
    let found = dana.graphql(webhooks).await.to_string();
    assert!(found.contains(r#"[{"enabled":true}]"#), "{found}");
}

#[tokio::test]
async fn the_board_asks_before_a_demotion_takes_an_admins_work_away() {
    let world = World::new().await;
    let (sam, dana) = (
        id_of(&world, &world.cast.sam.admin_token).await,
        Browser::of(&world, &world.cast.dana).await,
    );
    let task = world
        .agent("claude")
        .ok("add", json!({ "title": "His", "fields": { "for": "Sam" } }))
        .await
        .key();
    let form = [("id", sam.as_str()), ("role", "member"), ("confirmed", "yes")];
    dana.submit("/o/acme/members/role", &form[..2]).await.leads_to("/o/acme/members?demote=");
    dana.get(&format!("/o/acme/members?demote={sam}")).await.says(200, "<td>Ledger</td>");
    assert_eq!(item(&world, &task).await["fields"], json!({ "for": "Sam" }));
    dana.post("/o/acme/members/role", &[&form[..], &[("stays", "yes")]].concat())
        .await
        .says(200, "now member");
    assert_eq!(item(&world, &task).await["fields"], json!({ "for": "Sam" }));

    let script = world.script(&world.cast.dana.admin_token);
    mutate(
        &script,
        &format!(r#"setMemberRole(org: "acme", member: "{sam}", role: ADMIN) {{ id }}"#),
    )
    .await;
    mutate(
        &script,
        &format!(
            r#"removeProjectMember(org: "acme", project: "ledger", member: "{sam}") {{ id }}"#
        ),
    )
    .await;
    dana.post("/o/acme/members/role", &form).await.says(200, "role is now member");
    assert_eq!(item(&world, &task).await["fields"], json!({ "was-for": "Sam" }));
}
