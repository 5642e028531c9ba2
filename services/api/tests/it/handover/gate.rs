//! A project's rule that unreviewed work frees nothing.

use testkit::{World, json};

use super::{Board, has, item};

#[tokio::test]
async fn unreviewed_work_frees_nothing_until_a_person_accepts_it() {
    let world = World::new().await;
    let (claude, dana) = (world.agent("claude"), Board::of(&world).await);
    assert_eq!(dana.send("/rules/gate", &[("gate", "all")]).await.status, 422);
    dana.post("/rules/gate", &[("gate", "unreviewed")]).await;
    let need = claude.add("Schema").await;
    let work = claude.ok("add", json!({ "title": "Import", "needs": need })).await.key();

    let tick = claude.ok("tick", json!({ "key": need })).await;
    tick.says("what needs it waits for a person").omits("Now ready");
    claude.ok("list", json!({})).await.says(&format!("(waits on {need} [done, but not reviewed])"));
    claude
        .refused("claim", json!({ "key": work }))
        .await
        .says(r#""Schema" [done, but not reviewed]"#);
    claude.ok("claim", json!({})).await.says("Nothing to claim");
    has(&dana.page("/plan").await, "Schema");
    has(&dana.page("/lists/backlog").await, &format!("Waits on review of {need}"));
    assert_eq!(
        item(&world, &work).await["held_needs"],
        json!([{ "key": need, "why": "unreviewed" }])
    );

    for accepted in [true, false] {
        dana.post(&format!("/items/{need}/review"), &[("accepted", &accepted.to_string())]).await;
        assert_eq!(item(&world, &work).await["ready"], accepted);
    }
    dana.post(&format!("/items/{need}/reopen"), &[("reason", "I'll do it")]).await;
    claude.ok("list", json!({})).await.says(&format!("(waits on {need})"));
    dana.post(&format!("/items/{need}/tick"), &[]).await;
    assert_eq!(item(&world, &work).await["ready"], true);
}

#[tokio::test]
async fn switching_it_by_graphql_settles_what_is_stored_and_is_logged_once() {
    let world = World::new().await;
    let (claude, admin) = (world.agent("claude"), world.script(&world.cast.dana.admin_token));
    let need = claude.add("Schema").await;
    let work = claude.ok("add", json!({ "title": "Import", "needs": need })).await.key();
    claude.ok("tick", json!({ "key": need })).await.says("Now ready");

    for (gate, ready) in
        [("UNREVIEWED", false), ("UNREVIEWED", false), ("FAILED", true), ("OFF", true)]
    {
        let set = format!(
            r#"mutation {{ setProjectGate(org: "acme", project: "ledger", gate: {gate}) {{ gate }} }}"#
        );
        assert_eq!(admin.data(&set).await["setProjectGate"]["gate"], gate);
        assert_eq!(item(&world, &work).await["ready"], ready);
    }
    let news = claude.ok("news", json!({})).await;
    assert_eq!(news.text.matches("- Crewlist set the project's gate: ").count(), 3, "{news}");
    let log =
        admin.data(r#"{ organization(slug: "acme") { auditLog { nodes { action } } } }"#).await;
    assert_eq!(log.to_string().matches("project.gate").count(), 3);
}
