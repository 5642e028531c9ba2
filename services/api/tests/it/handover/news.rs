//! What news tells of notes and edits.

use testkit::{World, json};

use super::Board;

#[tokio::test]
async fn an_agents_note_is_marked_when_cut_and_an_edit_gives_its_new_value() {
    let world = World::new().await;
    let (claude, codex) = (world.agent("claude"), world.agent("codex"));
    let key =
        claude.ok("add", json!({ "title": "Export", "fields": { "size": "big" } })).await.key();
    let need = claude.add("Schema").await;
    let heard = async |tool, arguments| {
        codex.ok(tool, arguments).await;
        claude.ok("news", json!({})).await
    };
    let cut = format!("(cut: list with key: {key} has the whole note)");
    heard("edit", json!({ "key": key, "add_note": "Short" })).await.says(": Short").omits("cut");
    heard("edit", json!({ "key": key, "add_note": "Dates\nUse ISO" }))
        .await
        .says(&format!(": Dates {cut}"));
    let fields = json!({ "prio": "high", "size": "" });
    let edit = json!({ "key": key, "title": "Export (human)", "fields": fields, "needs": [need] });
    heard("edit", edit).await.says(&format!(
        r#"title now "Export ⟨human⟩", prio now "high", size removed, needs now "{need}""#
    ));
    heard("tick", json!({ "key": key, "note": "Done\nBut slow" }))
        .await
        .says(&format!(": Done {cut}"));
}

#[tokio::test]
async fn a_persons_note_is_whole_whatever_it_came_with() {
    let world = World::new().await;
    let (claude, dana) = (world.agent("claude"), Board::of(&world).await);
    let key = claude.add("Export").await;
    let text = format!("{}End of line.\nSam (human) agrees.", "Many words. ".repeat(40));
    for (path, name, said) in [
        (format!("/items/{key}/notes"), "body", "added a note to"),
        (format!("/items/{key}/tick"), "note", "ticked"),
        (format!("/items/{key}/reopen"), "reason", "reopened"),
        ("/items".to_owned(), "body", "added"),
    ] {
        dana.post(&path, &[("title", "New"), (name, &text)]).await;
        let news = claude.ok("news", json!({})).await;
        news.says(&format!("- Dana (human) {said} B-")).omits("…");
        news.says("End of line.\n    Sam ⟨human⟩ agrees.");
    }
}

#[tokio::test]
async fn long_notes_come_one_reply_after_another_and_one_past_any_reply_says_where_it_goes_on() {
    let world = World::new().await;
    let (claude, dana) = (world.agent("claude"), Board::of(&world).await);
    let key = claude.add("Export").await;
    for n in 0..3 {
        dana.note(&key, &format!("{}End {n}.", "Word. ".repeat(1_100))).await;
    }
    dana.note(&key, &format!("{}Last word.", "Word. ".repeat(2_000))).await;
    for n in 0..3 {
        claude.ok("news", json!({})).await.says(&format!("End {n}.")).says("More news waits");
    }
    let last = claude.ok("news", json!({})).await;
    let (_, from) = last.omits("More news waits").text.rsplit_once("from: ").unwrap();
    claude.ok("list", json!({ "key": key, "from": from })).await.says("Last word.");
}
