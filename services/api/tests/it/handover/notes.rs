//! A person's note refuses a tick until the session has been shown it.

use testkit::{Agent, World, json};

use super::{Board, Watched, has, item};

const STOP: &str = "STOP, don't ship this.\nThe totals are wrong.";
const SHOWN: &str = "    STOP, don't ship this.\n    The totals are wrong.";

async fn claimed(agent: &Agent, title: &str) -> String {
    let key = agent.add(title).await;
    agent.ok("claim", json!({ "key": key })).await;
    key
}

#[tokio::test]
async fn it_refuses_once_even_by_force_and_a_retry_is_refused_again() {
    let world = World::new().await;
    let (claude, dana) = (world.agent("claude"), Board::of(&world).await);
    let key = claimed(&claude, "Export").await;
    dana.note(&key, STOP).await;

    let (tick, keyed) =
        (json!({ "key": key, "force": true }), claude.with_header("idempotency-key", "1"));
    let refused = keyed.refused("tick", tick.clone()).await;
    has(refused.answer(), SHOWN);
    assert_eq!(refused.text.matches("STOP").count(), 1, "{refused}");
    assert_eq!(keyed.refused("tick", tick.clone()).await, refused);
    assert_eq!(item(&world, &key).await["done"], false);
    claude.ok("tick", tick).await.says("is done").omits("STOP");
}

#[tokio::test]
async fn a_note_that_was_heard_refuses_nothing_and_nor_does_an_agents() {
    let world = World::new().await;
    let (claude, dana) = (world.agent("claude"), Board::of(&world).await);
    let by_news = claimed(&claude, "By news").await;
    dana.note(&by_news, STOP).await;
    claude.ok("news", json!({})).await.says(SHOWN);
    world.agent("codex").ok("edit", json!({ "key": by_news, "add_note": "Stop" })).await;
    claude.ok("tick", json!({ "key": by_news })).await;

    for tool in ["claim", "list"] {
        let key = claude.add(tool).await;
        dana.note(&key, STOP).await;
        let newcomer = world.agent("cursor");
        newcomer.ok(tool, json!({ "key": key })).await.says(SHOWN);
        newcomer.ok("tick", json!({ "key": key })).await;
    }
}

#[tokio::test]
async fn notes_on_an_ancestor_and_on_subtasks_ticked_along_count() {
    let world = World::new().await;
    let (claude, dana) = (world.agent("claude"), Board::of(&world).await);
    let new = json!({ "title": "Top", "subtasks": [{ "title": "Middle", "subtasks": ["Leaf"] }] });
    let [top, middle, leaf] = <[_; 3]>::try_from(claude.ok("add", new).await.keys()).unwrap();
    dana.note(&top, "Not before Friday").await;
    dana.note(&leaf, "Leave this one to me").await;

    // It joins after the notes were written, so they are no news to it.
    let (codex, tick) = (world.agent("codex"), json!({ "key": middle, "force": true }));
    let refused = codex.refused("tick", tick.clone()).await;
    refused.says(r#""Top":"#).says("Not before Friday").says(r#""Leaf":"#).says("Leave this one");
    codex.ok("tick", tick).await.says("with 1 subtask");
    codex.ok("tick", json!({ "key": top })).await;
}

#[tokio::test]
async fn a_subagent_and_its_parent_each_hear_for_themselves() {
    let world = World::new().await;
    let (parent, child) = (Watched::new(&world, "claude"), Watched::new(&world, "helper"));
    let key = claimed(&parent.agent, "Export").await;
    Board::of(&world).await.note(&key, STOP).await;
    parent.agent.ok("news", json!({})).await.says(SHOWN);
    child.report(json!({ "parent": "claude" })).await;
    child.agent.refused("tick", json!({ "key": key })).await.says(SHOWN);
    child.agent.ok("tick", json!({ "key": key })).await;
}

#[tokio::test]
async fn what_a_hook_fetched_is_heard_only_once_a_tool_has_replied() {
    let world = World::new().await;
    let (claude, dana) = (Watched::new(&world, "claude"), Board::of(&world).await);
    for calls_between in [false, true] {
        let key = claimed(&claude.agent, "Export").await;
        dana.note(&key, STOP).await;
        has(&claude.report(json!({ "want": "news" })).await, SHOWN);
        if calls_between {
            claude.agent.ok("lists", json!({})).await;
        } else {
            claude.agent.refused("tick", json!({ "key": key })).await.says(SHOWN);
        }
        claude.agent.ok("tick", json!({ "key": key })).await;
    }
}

#[tokio::test]
async fn a_script_is_refused_once_unless_it_has_read_the_item() {
    let world = World::new().await;
    let (script, dana) = (world.script(&world.cast.dana.token), Board::of(&world).await);
    let (unread, read) = (script.add("Unread").await, script.add("Read").await);
    dana.note(&unread, STOP).await;
    dana.note(&read, STOP).await;

    let (path, keyed) = (format!("items/{unread}/tick"), script.with("idempotency-key", "1"));
    for _ in 0..2 {
        let refused = keyed.post(&path, json!({})).await;
        assert_eq!(refused.outcome(), (409, "unheard_notes"));
        has(refused.body["detail"].as_str().unwrap(), SHOWN);
    }
    assert_eq!(script.post(&path, json!({})).await.ok()["done"], true);

    script.get(&format!("items/{read}")).await.ok();
    assert_eq!(script.post(&format!("items/{read}/tick"), json!({})).await.ok()["done"], true);
}

#[tokio::test]
async fn long_notes_refuse_until_each_has_been_shown_and_a_removed_one_never() {
    let world = World::new().await;
    let dana = Board::of(&world).await;
    let key = world.agent("codex").add("Export").await;
    dana.note(&key, &format!("First.\n{}", "Word. ".repeat(9_000))).await;
    dana.note(&key, &format!("Second.\n{}End.", "Word. ".repeat(1_000))).await;
    dana.note(&key, "Third.").await;
    dana.post(&format!("/items/{key}/notes"), &[("remove", "3")]).await;

    let (claude, tick) = (world.agent("claude"), json!({ "key": key }));
    let first = claude.refused("tick", tick.clone()).await;
    first.says("First.").says("The note goes on").says("1 more note did not fit").omits("Second.");
    assert!(first.text.chars().count() <= 10_000);
    claude.refused("tick", tick.clone()).await.says("Word. End.").omits("First.").omits("Third.");
    claude.ok("tick", tick).await;
}
