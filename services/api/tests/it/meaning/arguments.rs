//! No call does more or less than it says.

use testkit::{Agent, Value, World, json};

use super::{add, item, titles};

/// The call as a client sends it that fills in every argument of the schema.
async fn padded(agent: &Agent, tool: &str, mut arguments: Value) -> Value {
    let tools = agent.rpc("tools/list", json!({})).await.unwrap();
    let found = tools["tools"].as_array().unwrap().iter().find(|it| it["name"] == tool).unwrap();
    for (name, schema) in found["inputSchema"]["properties"].as_object().unwrap() {
        let blank = match schema["type"].as_str().unwrap() {
            "string" => json!(""),
            "array" => json!([]),
            "object" => json!({}),
            "boolean" => json!(false),
            _ => json!(0),
        };
        arguments.as_object_mut().unwrap().entry(name).or_insert(blank);
    }
    arguments
}

#[tokio::test]
async fn blanks_that_pad_a_call_change_nothing() {
    let world = World::new().await;
    let claude = world.agent("claude");
    let need = claude.add("Need").await;
    let parent = add(&claude, json!({ "title": "Parent", "section": "Now" })).await;
    let subtask =
        add(&claude, json!({ "title": "Subtask", "parent": parent, "needs": need })).await;
    let question =
        json!({ "title": "Which?", "kind": "question", "options": ["A", "B"], "needs": need });
    let question = add(&claude, question).await;

    for key in [&subtask, &question, &parent] {
        let note = json!({ "key": key, "add_note": "x" });
        let few = json!({ "key": key, "add_note": "x", "options": [], "parent": "", "needs": [] });
        let mistyped = json!({ "key": key, "add_note": "x", "needs": "", "fields": [], "force": "", "parent": false });
        for call in [padded(&claude, "edit", note).await, few, mistyped] {
            let before = item(&world, key).await;
            claude.ok("edit", call).await.says("has your note").omits("no longer");
            let after = item(&world, key).await;
            for part in ["title", "parent", "section", "needs", "question", "version"] {
                assert_eq!(before[part], after[part], "{part}");
            }
        }
    }
    let idle = claude.ok("edit", padded(&claude, "edit", json!({ "key": subtask })).await).await;
    idle.says("unchanged").says("left as they are: section, needs, parent");
    let by_word = padded(&claude, "edit", json!({ "key": subtask, "needs": ["none"] })).await;
    claude.ok("edit", by_word).await.says(&format!("It no longer has the need {need}."));

    claude.ok("edit", json!({ "key": need, "delete": true })).await;
    let note = padded(&claude, "edit", json!({ "key": need, "add_note": "x" })).await;
    claude.refused("edit", note).await.says("is deleted");
    claude.ok("edit", padded(&claude, "edit", json!({ "key": need })).await).await.says("is back");

    claude.ok("view", json!({ "name": "Hot", "find": "need", "sort": "title" })).await;
    let renamed = padded(&claude, "view", json!({ "name": "Hot", "rename": "Warm" })).await;
    claude.ok("view", renamed).await.says("matching \"need\", sorted by \"title\"");
    for (tool, arguments) in
        [("add", json!({ "title": "New" })), ("list", json!({})), ("claim", json!({}))]
    {
        claude.ok(tool, padded(&claude, tool, arguments).await).await;
    }
}

#[tokio::test]
async fn a_lone_blank_clears_and_the_reply_names_what_went() {
    let world = World::new().await;
    let claude = world.agent("claude");
    let need = claude.add("Need").await;
    let new = json!({ "title": "Which?", "kind": "question", "options": ["A", "B"], "needs": need, "section": "Now" });
    let key = add(&claude, new).await;
    for (call, gone) in [
        (json!({ "key": key, "needs": [] }), format!("the need {need}")),
        (json!({ "key": key, "options": [] }), "the options \"A\", \"B\"".into()),
        (json!({ "key": key, "section": "", "title": "What?" }), "the section \"Now\"".into()),
    ] {
        claude.ok("edit", call).await.says(&format!("It no longer has {gone}."));
    }
}

#[tokio::test]
async fn a_calls_tail_inside_a_text_is_refused_but_text_about_markup_is_kept() {
    let world = World::new().await;
    let claude = world.agent("claude");
    for body in [
        "Steps.</body>\n<parameter name=\"needs\">[\"R-0000\"]",
        "Steps.</parameter>\n<parameter name=\"needs\">[\"R-0000\"]",
        "Steps.\n<x:parameter name=\"needs\">[\"R-0000\"]",
        "Steps.</body>\n<needs>[\"R-0000\"]</needs>",
        "Steps.\n<parameter=needs>\n[\"R-0000\"]",
        "Steps.\", \"needs\": [\"R-0000\"]",
    ] {
        let refused = claude.refused("add", json!({ "title": "Ship it", "body": body })).await;
        refused.says("needs ended up inside body");
    }
    let key = claude.add("Markup").await;
    let note = "Done.</note><parameter name=\"done\">false";
    claude
        .refused("tick", json!({ "key": key, "note": note }))
        .await
        .says("done ended up inside note");
    for body in [
        "```\n</body>\n<parameter name=\"needs\">\n```",
        "It wrote `</body><parameter name=\"needs\">` once.",
        "<html><body>Hi</body>\n<section>x</section></html>",
        "Send {\"title\": \"a\", \"needs\": []}.",
        "Mind <parameter name=\"colour\"> in the XML.",
    ] {
        let key = add(&claude, json!({ "title": "Kept", "summary": "s", "body": body })).await;
        assert_eq!(item(&world, &key).await["notes"][0]["body"], body);
    }
}

#[tokio::test]
async fn a_list_written_as_one_text_is_refused() {
    let world = World::new().await;
    let claude = world.agent("claude");
    for list in [
        json!("['One', 'Two']"),
        json!("[One, Two]"),
        json!("[\"One\", \"Two\""),
        json!("- One\n- Two"),
        json!(["['One', 'Two']"]),
    ] {
        claude.refused("add", json!({ "title": "x", "subtasks": list })).await.says("an array");
        let question = json!({ "title": "x", "kind": "question", "options": list });
        claude.refused("add", question).await.says("an array");
    }
    claude.ok("add", json!({ "title": "x", "subtasks": "[UI] One, mostly" })).await;
    assert_eq!(titles(&claude, json!({})).await, ["x", "[UI] One, mostly"]);
}

#[tokio::test]
async fn no_argument_is_dropped_in_silence() {
    let world = World::new().await;
    let claude = world.agent("claude");
    claude.ok("lists", json!({ "name": "ideas" })).await;
    claude.ok("view", json!({ "name": "Hot" })).await;
    let parent = add(&claude, json!({ "title": "Parent", "section": "Now" })).await;
    let other = claude.add("Other").await;
    for (tool, arguments, reason) in [
        (
            "add",
            json!({ "title": "x", "parent": parent, "section": "Later" }),
            "is in backlog / Now",
        ),
        ("add", json!({ "title": "x", "parent": parent, "kind": "ideas" }), "is in backlog / Now"),
        (
            "edit",
            json!({ "key": other, "parent": parent, "section": "Later" }),
            "is in backlog / Now",
        ),
        ("list", json!({ "key": parent, "find": "x" }), "key shows one item"),
        ("lists", json!({ "name": "ideas", "rename": "bugs", "remove": true }), "not both"),
        (
            "section",
            json!({ "name": "Now", "rename": "Soon", "remove": true }),
            "remove goes alone",
        ),
        ("view", json!({ "name": "Hot", "layout": "board", "remove": true }), "remove goes alone"),
    ] {
        claude.refused(tool, arguments).await.says(reason);
    }
    let nested = json!({ "title": "x", "subtasks": [{ "title": "y", "section": "Later" }] });
    assert_eq!(world.script(&world.cast.dana.token).post("items", nested).await.status, 422);
    claude
        .ok("add", json!({ "title": "x", "parent": parent, "section": "now", "kind": "task" }))
        .await;
}
