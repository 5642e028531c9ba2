//! Calls that have no way to a session of their own, and so may come from several chats.

use testkit::{World, json};

use super::{anonymous, handed_id};

#[tokio::test]
async fn every_plain_list_briefs_a_new_chat() {
    let world = World::new().await;
    let chats = anonymous(&world);
    chats.ok("add", json!({"title": "Dark theme", "fields": {"prio": "high"}})).await;
    let (first, second) = (chats.ok("list", json!({})).await, chats.ok("list", json!({})).await);
    second.says("Crewlist rules").says("Field words so far");
    assert_ne!(handed_id(&first), handed_id(&second));

    let own = chats.ok("list", json!({"session": handed_id(&first)})).await;
    own.omits("Crewlist rules").omits("Pass session");
    chats
        .ok("list", json!({"status": "ready"}))
        .await
        .omits("Crewlist rules")
        .omits("Pass session");
}

#[tokio::test]
async fn two_chats_never_hold_one_task() {
    let world = World::new().await;
    let chats = anonymous(&world);
    let (key, other) = (chats.add("Dark theme").await, chats.add("Export invoices").await);
    let first = chats.ok("claim", json!({})).await;
    chats.refused("claim", json!({"key": key})).await.says("is claimed by");
    let second = chats.ok("claim", json!({})).await;
    assert_eq!((first.key(), second.key()), (key.clone(), other));
    assert_ne!(handed_id(&first), handed_id(&second));
    chats
        .ok("claim", json!({"key": key, "session": handed_id(&first)}))
        .await
        .says("already yours");
}

#[tokio::test]
async fn a_chat_that_forgets_its_id_can_still_finish_its_task() {
    let world = World::new().await;
    let chats = anonymous(&world);
    let key = chats.add("Dark theme").await;
    let session = handed_id(&chats.ok("claim", json!({"key": key})).await);
    let noted = chats.ok("edit", json!({"key": key, "add_note": "Half way"})).await;
    assert_eq!(handed_id(&noted), session);

    let other_client = chats.with_header("crewlist-agent", "other");
    other_client.refused("tick", json!({"key": key})).await.says("is claimed by");
    chats.ok("tick", json!({"key": key})).await.says("is done");
}

#[tokio::test]
async fn its_own_changes_make_versions_stale() {
    let world = World::new().await;
    let chats = anonymous(&world);
    let read = chats.ok("add", json!({"title": "Dark theme"})).await.versioned_key();
    chats.ok("edit", json!({"key": read, "title": "Dark mode"})).await;
    chats.refused("edit", json!({"key": read, "title": "Night mode"})).await.says("Dark mode");
}

#[tokio::test]
async fn it_remembers_no_project_but_a_handed_id_does() {
    let world = World::new().await;
    let chats = anonymous(&world).at("/mcp");
    let session = handed_id(&chats.ok("list", json!({"project": "web"})).await);
    chats.refused("list", json!({})).await.says("acme/ledger, acme/web");
    chats.ok("lists", json!({"session": session})).await.says("Project: acme/web");
    chats.ok("new_project", json!({"name": "Docs"})).await.says("Pass project: acme/docs");
    chats.refused("list", json!({})).await.says("Say which project");
}
