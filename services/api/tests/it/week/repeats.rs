//! A tick makes a repeating item's next copy.

use testkit::{Value, World, json};

use super::{add, be_at};
use crate::handover::{Board, item};

async fn open(world: &World) -> Vec<Value> {
    let mut page = world.script(&world.cast.dana.read_token).get("items").await.ok();
    std::mem::take(page["items"].as_array_mut().unwrap())
}

#[tokio::test]
async fn two_nodes_a_restart_and_a_second_round_make_one_copy_with_subtasks_and_first_note() {
    let mut world = World::with().nodes(2).start().await;
    be_at(&world, "2060-03-26T12:00:00Z").await;
    let (claude, codex) = (world.agent("claude"), world.agent_on(1, "codex"));
    let fields = json!({ "repeat": "every monday", "prio": "high" });
    let new = json!({ "title": "Backups", "body": "Restore one", "fields": fields, "subtasks": ["Fetch", "Check"] });
    let added = claude.ok("add", new).await;
    let keys = added.says("the next turn is Mon 29 Mar 2060").keys();
    claude
        .ok("edit", json!({ "key": keys[2], "needs": keys[1], "add_note": "How to check" }))
        .await;
    claude.ok("edit", json!({ "key": keys[0], "add_note": "Found this time" })).await;

    let tick = json!({ "key": keys[0], "force": true, "note": "All well" });
    let (a, b) = tokio::join!(claude.ok("tick", tick.clone()), codex.ok("tick", tick.clone()));
    assert_eq!([a.answer(), b.answer()].concat().matches("It repeats").count(), 1);
    world.restart(0).await;
    claude.ok("tick", json!({ "key": keys[0], "done": false })).await;
    claude.ok("tick", tick).await;

    let [copy, fetch, check] = &open(&world).await[..] else { panic!("{:#?}", open(&world).await) };
    assert_eq!(
        copy["fields"],
        json!({ "prio": "high", "repeat": "every monday", "start": "2060-03-29" })
    );
    assert_eq!(
        (&copy["note_count"], &copy["notes"][0]["summary"]),
        (&json!(1), &json!("Restore one"))
    );
    assert_eq!((&check["needs"], &check["note_count"]), (&json!([fetch["key"]]), &json!(1)));
    claude.ok("claim", json!({})).await.says("Nothing to claim");
    be_at(&world, "2060-03-29T00:00:01Z").await;
    assert_eq!(claude.ok("claim", json!({})).await.key(), fetch["key"]);
}

#[tokio::test]
async fn the_31st_survives_february_and_missed_turns_do_not_pile_up() {
    let world = World::new().await;
    be_at(&world, "2060-01-20T12:00:00Z").await;
    let claude = world.agent("claude");
    add(
        &claude,
        "Invoice",
        json!({ "repeat": "monthly", "due": "2060-01-31", "start": "2060-01-28" }),
    )
    .await;
    for (ticked_at, start, due) in [
        ("2060-01-30T12:00:00Z", "2060-02-26", "2060-02-29"),
        ("2060-02-29T12:00:00Z", "2060-03-28", "2060-03-31"),
        ("2060-07-10T12:00:00Z", "2060-07-28", "2060-07-31"),
        // A late turn starts tomorrow, and the next has its three days again.
        ("2060-08-29T12:00:00Z", "2060-08-30", "2060-08-31"),
        ("2060-08-31T12:00:00Z", "2060-09-27", "2060-09-30"),
    ] {
        be_at(&world, ticked_at).await;
        claude.ok("tick", json!({ "key": open(&world).await[0]["key"] })).await;
        let [only] = &open(&world).await[..] else { panic!("copies piled up") };
        assert_eq!(only["fields"], json!({ "repeat": "monthly", "start": start, "due": due }));
    }
}

#[tokio::test]
async fn undoing_the_tick_takes_the_copy_back_and_several_repeat_in_one_tick() {
    let world = World::new().await;
    let (claude, dana) = (world.agent("claude"), Board::of(&world).await);
    let mut keys = Vec::new();
    for (title, rule) in [
        ("Daily", "daily"),
        ("Weekly", "FREQ=WEEKLY"),
        ("Once", "FREQ=DAILY;COUNT=1"),
        ("Odd", "now and then"),
    ] {
        keys.push(add(&claude, title, json!({ "repeat": rule })).await);
    }
    dana.post(&format!("/items/{}/tick", keys[0]), &[]).await;
    assert_eq!(open(&world).await.len(), 4);
    dana.post("/undo", &[]).await;
    assert_eq!(open(&world).await.len(), 4);
    assert_eq!(item(&world, &keys[0]).await["fields"]["repeat"], "daily");

    claude.ok("tick", json!({ "key": keys.join(", ") })).await.says("The next turns");
    let titles = Vec::from_iter(open(&world).await.into_iter().map(|mut it| it["title"].take()));
    assert_eq!(titles, ["Daily", "Weekly"]);
}
