//! Moving items to another project.

use testkit::{World, json};

use super::roaming;
use crate::handover::{Board, has, item};

#[tokio::test]
async fn an_item_moves_whole_and_once_and_its_old_key_points_the_way() {
    let world = World::with().nodes(2).start().await;
    let (claude, dana) = (roaming(&world, "claude"), Board::of(&world).await);
    let fields = json!({ "for": "Sam", "start": "someday" });
    let new = json!({ "project": "ledger", "title": "Mobile", "section": "Apps", "body": "Why", "fields": fields, "subtasks": ["One", "Two", "Gone"] });
    let keys = claude.ok("add", new).await.keys();
    claude.ok("edit", json!({ "key": keys[2], "needs": keys[1] })).await;
    claude.ok("edit", json!({ "key": keys[3], "delete": true })).await;
    claude.ok("tick", json!({ "key": keys[1], "note": "Did it" })).await;
    dana.note(&keys[0], "Keep it small").await;
    let there = world.agent_on(1, "codex").at("/p/acme/web/mcp");
    there.ok("list", json!({})).await;

    let call = json!({ "key": keys[0], "to_project": "web" });
    let other_node = claude.on(&world.nodes[1].url());
    let (a, b) = tokio::join!(claude.ok("edit", call.clone()), other_node.ok("edit", call));
    let new_key = a.says("Moved to acme/web").keys().swap_remove(1);
    b.says(&format!("{} is now {new_key}", keys[0]));

    let listed = there.ok("list", json!({})).await;
    listed.says("## Apps").says("for:Sam").says("(parked)").says("(to review)").omits("Gone");
    assert_eq!(listed.answer().matches("Mobile").count(), 1);
    assert!(!listed.news().contains("ticked"), "{}", listed.news());
    there
        .ok("list", json!({ "key": new_key }))
        .await
        .says("Why")
        .says("by Dana (human)")
        .says("Keep it small");
    there
        .ok("list", json!({ "key": new_key, "history": true }))
        .await
        .says("\"Dana\" (imported) added a note");
    there.ok("list", json!({ "find": "small" })).await.says("Mobile");
    there.ok("list", json!({ "status": "deleted" })).await.says("Gone");

    let points = format!("has moved to acme/web, where it is {new_key}");
    claude.ok("list", json!({ "key": keys[0] })).await.says(&points);
    claude.refused("tick", json!({ "key": keys[0] })).await.says(&points);
    claude.refused("edit", json!({ "key": keys[0], "delete": false })).await.says(&points);
    assert_eq!(item(&world, &keys[2]).await["moved_to"]["project"], "acme/web");
    has(&dana.page(&format!("/items/{}", keys[0])).await, &format!("/p/acme/web/items/{new_key}"));
    claude.ok("list", json!({ "status": "review" })).await.says("No item matches");
}

#[tokio::test]
async fn a_move_cuts_no_need_takes_no_claim_and_leaves_no_org() {
    let world = World::new().await;
    let (claude, codex) = (roaming(&world, "claude"), world.agent("codex"));
    let need = codex.add("Needed").await;
    let waiter = codex.ok("add", json!({ "title": "Waits", "needs": need })).await.key();
    let to = |keys: &str, project: &str| json!({ "project": "ledger", "key": keys, "to_project": project });
    for key in [&need, &waiter] {
        claude.refused("edit", to(key, "web")).await.says("Move both");
    }
    let both = format!("{need}, {waiter}");
    claude.refused("edit", to(&both, "globex/vault")).await.says("You have no project");
    claude
        .with_token(&world.cast.dana.read_token)
        .refused("edit", to(&both, "web"))
        .await
        .says("read-only");
    roaming(&world, "thief")
        .with_token(&world.cast.noor.token)
        .refused("edit", to(&both, "vault"))
        .await
        .says("You have no project");
    let own = Board::of(&world).await;
    own.tell("POST", "/orgs", &[("name", "Side")]).await.ok();
    own.tell("POST", "/projects", &[("org", "side"), ("name", "Hobby")]).await.ok();
    claude.refused("edit", to(&both, "hobby")).await.says("another organisation's");
    codex.ok("claim", json!({})).await;
    claude.refused("edit", to(&both, "web")).await.says("is claimed by codex");
    assert_eq!(item(&world, &need).await["deleted"], false);

    codex.ok("claim", json!({ "release": true })).await;
    claude.ok("edit", to(&both, "web")).await;
    claude.ok("list", json!({ "project": "web" })).await.says("Waits  (waits on");
}

#[tokio::test]
async fn a_move_neither_parks_nor_unparks() {
    let world = World::new().await;
    let claude = roaming(&world, "claude");
    let add = async |project: &str, title: &str| {
        let new = json!({ "project": project, "title": title, "section": "Later" });
        claude.ok("add", new).await.key()
    };
    let (parked, ready) = (add("ledger", "Parked").await, add("web", "Ready").await);
    claude.ok("section", json!({ "project": "ledger", "name": "Later", "park": true })).await;
    let parent =
        json!({ "title": "Parent", "fields": { "start": "2160-01-01" }, "subtasks": ["Child"] });
    let child = claude.ok("add", parent).await.keys().swap_remove(1);

    claude
        .ok("edit", json!({ "project": "ledger", "key": [parked, child], "to_project": "web" }))
        .await;
    claude.ok("edit", json!({ "project": "web", "key": ready, "to_project": "ledger" })).await;
    let web = claude.ok("list", json!({ "project": "web" })).await;
    web.says("Parked  start:someday  (parked)").says("(not before 2160-01-01)").omits("Next up");
    claude.ok("claim", json!({ "project": "ledger" })).await.says("Ready");
}

#[tokio::test]
async fn the_holder_of_a_subtask_hears_where_it_went_and_of_no_deletion() {
    let world = World::new().await;
    let (claude, codex) = (roaming(&world, "claude"), world.agent("codex"));
    let new = json!({ "project": "ledger", "title": "Mobile", "subtasks": ["One"] });
    let keys = claude.ok("add", new).await.keys();
    codex.ok("claim", json!({ "key": keys[1] })).await;
    claude.ok("edit", json!({ "key": keys[0], "to_project": "web", "force": true })).await;
    let news = codex.ok("news", json!({})).await;
    news.says(&format!("moved {} \"One\": acme/web, as B-", keys[1]))
        .says("For you")
        .omits("deleted");
}
