//! A claim brings what the tasks that it needs found out.

use testkit::{World, json};

#[tokio::test]
async fn a_claim_has_the_findings_of_its_own_needs_and_its_ancestors() {
    let world = World::new().await;
    let (claude, codex) = (world.agent("claude"), world.agent("codex"));
    let (spike, schema) = (claude.add("Try the PDF libraries").await, claude.add("Schema").await);
    claude.ok("edit", json!({ "key": spike, "add_note": "printpdf has no tables" })).await;
    claude.ok("tick", json!({ "key": spike, "note": "Use typst\nIt embeds fonts." })).await;
    claude.ok("tick", json!({ "key": schema, "note": "Totals are in cents" })).await;
    let subtasks = json!([{ "title": "Draw the table", "needs": [schema] }]);
    claude.ok("add", json!({ "title": "Export", "needs": [spike], "subtasks": subtasks })).await;

    let claim = codex.ok("claim", json!({})).await;
    claim.says("is yours: Draw the table").says(r#""Try the PDF libraries", done by claude"#);
    claim.says("printpdf has no tables").says("    Use typst\n    It embeds fonts.");
    claim.says("Totals are in cents").omits("Not all of it fits");
}

#[tokio::test]
async fn with_many_long_findings_each_need_keeps_its_closing_note_and_a_way_to_the_rest() {
    let world = World::new().await;
    let claude = world.agent("claude");
    let mut needs = Vec::new();
    for n in 0..15 {
        let key = claude.add(&format!("Spike {n}")).await;
        let note = format!("Verdict {n}.\n{}", "Much detail. ".repeat(500));
        claude.ok("tick", json!({ "key": key, "note": note })).await;
        claude.ok("edit", json!({ "key": key, "add_note": format!("Afterthought {n}.") })).await;
        needs.push(key);
    }
    let long = "Much detail. ".repeat(2_000);
    claude.ok("edit", json!({ "key": needs[0], "add_note": long })).await;
    claude
        .ok("add", json!({ "title": "Build", "body": "The brief\nin full", "needs": needs }))
        .await;

    let claim = world.agent("codex").ok("claim", json!({})).await;
    assert!(claim.text.chars().count() <= 10_000);
    claim.says("    The brief\n    in full").says("Afterthought 14.");
    claim.says(&format!("The note goes on: list with key: {}, from: ", needs[0]));
    for (n, key) in needs.iter().enumerate() {
        claim.says(&format!("Verdict {n}.")).says(&format!("notes: list with key: {key}."));
    }
}
