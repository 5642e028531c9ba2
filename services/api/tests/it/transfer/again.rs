//! Importing again doubles nothing, reopens nothing and brings nothing back.

use insta::assert_snapshot;
use testkit::{Agent, World, json};

use super::{counts, import, import_files};

async fn key_of(agent: &Agent, title: &str) -> String {
    agent.ok("list", json!({ "find": title, "status": "all" })).await.key()
}

#[tokio::test]
async fn work_done_here_outlasts_another_import() {
    let world = World::new().await;
    let (claude, codex) = (world.agent("claude"), world.agent("codex"));
    codex.ok("news", json!({})).await;
    let file = "## Now\n- [ ] Ticked\n- [ ] Claimed\n- [ ] Edited\n- [ ] Deleted\n  - [ ] Beneath\n- [ ] Twin\n- [ ] Twin\n";
    claude.ok("import", json!({ "text": file })).await.says("Added 7 items");
    assert_eq!(codex.ok("news", json!({})).await.answer().matches("\n- ").count(), 1);

    claude.ok("tick", json!({ "key": key_of(&claude, "Ticked").await })).await;
    codex.ok("claim", json!({ "key": key_of(&claude, "Claimed").await })).await;
    let edit =
        json!({ "key": key_of(&claude, "Edited").await, "title": "Renamed", "section": "Later" });
    claude.ok("edit", edit).await;
    claude.ok("edit", json!({ "key": key_of(&claude, "Deleted").await, "delete": true })).await;
    let before = claude.ok("list", json!({ "status": "all" })).await;

    assert_eq!(counts(&import(&world, "ledger", "", file).await), [0, 7, 0]);
    assert_eq!(claude.ok("list", json!({ "status": "all" })).await.text, before.answer());

    let grown = file
        .replace("- [ ] Claimed\n", "- [ ] Inserted\n- [ ] Claimed\n")
        .replace("- [ ] Edited\n", "- [ ] Edited\n  - [ ] Under the renamed\n")
        .replace("- [ ] Beneath\n", "- [ ] Beneath\n  - [ ] Under the deleted\n");
    assert_eq!(counts(&import(&world, "ledger", "", &grown).await), [2, 7, 1]);
    assert_snapshot!(world.redact(claude.ok("list", json!({ "status": "all" })).await.answer()));
}

#[tokio::test]
async fn a_line_that_moved_in_its_file_is_the_same_item() {
    let world = World::new().await;
    import(&world, "ledger", "", "## Now\n- [ ] Stays\n- [ ] Moves\n- [x] Release\n").await;
    let later = "## Now\n- [ ] Stays\n## Done\n- [x] Moves\n## Next\n- [ ] Release\n";
    assert_eq!(counts(&import(&world, "ledger", "", later).await), [1, 2, 0]);
    assert_eq!(counts(&import(&world, "ledger", "", later).await), [0, 3, 0]);
    // Nothing else in this file was seen before, so its row only shares a title.
    assert_eq!(counts(&import(&world, "ledger", "", "## Garden\n- [ ] Stays\n").await), [1, 0, 0]);
}

#[tokio::test]
async fn a_new_heading_over_every_row_reopens_nothing_and_brings_nothing_back() {
    let world = World::new().await;
    let claude = world.agent("claude");
    let file = "## Week 1\n- [ ] Ticked\n- [ ] Deleted\n- [ ] Open\n";
    import(&world, "ledger", "", file).await;
    claude.ok("tick", json!({ "key": key_of(&claude, "Ticked").await })).await;
    claude.ok("edit", json!({ "key": key_of(&claude, "Deleted").await, "delete": true })).await;
    let later = file.replace("Week 1", "Week 2") + "- [ ] New\n";
    assert_eq!(counts(&import(&world, "ledger", "", &later).await), [1, 3, 0]);

    import(&world, "web", "source=TODO.md", "## Week 1\n- [ ] Alone\n").await;
    let again = import(&world, "web", "source=TODO.md", "## Week 2\n- [ ] Alone\n").await;
    assert_eq!(counts(&again), [0, 1, 0]);
}

#[tokio::test]
async fn an_id_counts_alone_only_where_it_can_not_be_another_files() {
    let world = World::new().await;
    let again = async |query, file| counts(&import(&world, "ledger", query, file).await);
    assert_eq!(again("", "Summary,Issue key\nDig,CAF-1\n").await, [1, 0, 0]);
    assert_eq!(again("", "Summary,Issue key\nDig deeper,CAF-1\n").await, [0, 1, 0]);

    assert_eq!(again("", "- [ ] T001 Sow\n").await, [1, 0, 0]);
    assert_eq!(again("", "- [ ] T001 Bake\n").await, [1, 0, 0]);

    assert_eq!(again("source=garden", "- [ ] T001 Weed\n").await, [1, 0, 0]);
    assert_eq!(again("source=garden", "- [ ] T001 Weed well\n").await, [0, 1, 0]);
    assert_eq!(again("source=kitchen", "- [ ] T001 Weed\n").await, [1, 0, 0]);
}

#[tokio::test]
async fn two_imports_at_once_add_each_row_once() {
    let world = World::with().nodes(2).start().await;
    let text: String = (0..40).map(|n| format!("- [ ] Task {n}\n")).collect();
    let (one, other) = (world.agent_on(0, "claude"), world.agent_on(1, "codex"));
    let file = json!({ "text": text });
    let (one, other) = tokio::join!(one.ok("import", file.clone()), other.ok("import", file));
    let added = [one, other].map(|reply| reply.answer().starts_with("Added 40 items"));
    assert_eq!(added.iter().filter(|&&added| added).count(), 1);
    assert_eq!(counts(&import(&world, "ledger", "", &text).await), [0, 40, 0]);
}

#[tokio::test]
async fn loops_and_what_passes_a_limit_are_warnings_and_notes() {
    let world = World::new().await;
    let long = "word ".repeat(70);
    let file = format!("ID,Title,Needs,Parent\n1,Hen,2,\n2,Egg,1,\n3,Self,,3\n4,{long},9,\n");
    let answer = import(&world, "ledger", "", &file).await;
    assert_snapshot!(format!("{answer:#}"));

    let claude = world.agent("claude");
    let shown = claude.ok("list", json!({ "key": key_of(&claude, "word").await })).await;
    shown.says("…").says("The whole title").says(long.trim()).says("(imported)");

    let deep: String =
        (0..12).map(|depth| format!("{}- [ ] Level {depth}\n", "  ".repeat(depth))).collect();
    let answer = import(&world, "ledger", "", &deep).await;
    assert_eq!(counts(&answer), [12, 0, 0]);
    assert!(answer["warnings"].to_string().contains("more than 8 deep"), "{answer}");
}

#[tokio::test]
async fn another_file_of_the_same_name_is_not_taken_for_the_first() {
    let world = World::new().await;
    let again = async |file| import(&world, "ledger", "source=tasks.md", file).await;
    again("- [ ] T001 Dig\n- [ ] T002 Sow\n- [ ] T003 Reap\n").await;
    let renumbered = "- [ ] T001 Dig\n- [ ] T002 Rake\n- [ ] T003 Sow\n- [ ] T004 Reap\n";
    assert_eq!(counts(&again(renumbered).await), [1, 3, 0]);
    key_of(&world.agent("claude"), "Rake").await;

    let reworded = again("- [ ] T001 Dig deep\n- [ ] T002 Rake\n").await;
    assert_eq!(counts(&reworded), [0, 2, 0]);
    let warning = reworded["warnings"][0].as_str().unwrap();
    assert!(warning.starts_with(r#""Dig deep" was taken for "Dig""#), "{warning}");

    let other = "- [ ] T001 Knead\n- [ ] T002 Prove\n- [ ] T003 Bake\n";
    assert_eq!(counts(&again(other).await), [3, 0, 0]);
    assert_eq!(counts(&again(other).await), [0, 3, 0]);
}

#[tokio::test]
async fn rows_that_are_sent_to_another_place_are_other_work() {
    let world = World::new().await;
    let file = "- [ ] Design\n- [ ] Write tests\n- [ ] Update docs\n";
    for place in ["section=Login", "section=Search", "list=request", ""] {
        assert_eq!(counts(&import(&world, "ledger", place, file).await), [3, 0, 0], "{place}");
    }
    for place in ["section=LOGIN", "list=requests", "list=backlog"] {
        assert_eq!(counts(&import(&world, "ledger", place, file).await), [0, 3, 0], "{place}");
    }
}

#[tokio::test]
async fn each_features_folder_keeps_the_rows_that_all_features_have() {
    let world = World::new().await;
    let login = ("specs/login/tasks.md", "- [x] T001 Set up\n- [x] T002 Sign in\n");
    let billing = ("specs/billing/tasks.md", "- [ ] T001 Set up\n- [ ] T002 Charge\n");
    let send = async |files: &[(&str, &str)]| {
        let files: Vec<_> = files.iter().map(|&(path, text)| (path, text.as_bytes())).collect();
        counts(&import_files(&world, &files).await)
    };
    assert_eq!(send(&[login]).await, [2, 0, 0]);
    assert_eq!(send(&[billing, login]).await, [2, 2, 0]);
    let open = world.agent("claude").ok("list", json!({})).await;
    open.says("Set up").says("Charge").omits("Sign in");

    assert_eq!(send(&[login, billing]).await, [0, 4, 0]);
    assert_eq!(counts(&import(&world, "ledger", "", billing.1).await), [0, 2, 0]);
}

#[tokio::test]
async fn an_id_that_is_handed_out_again_brings_its_new_task() {
    let world = World::new().await;
    let task = |id: u8, title: &str, more: &str| {
        format!("---\nid: task-{id}\ntitle: {title}\nstatus: To Do\n{more}---\n")
    };
    let send = async |tasks: &[(&str, &String)]| {
        let tasks = tasks.iter().map(|&(path, text)| (path, text.as_bytes()));
        let config = ("backlog/config.yml", &b"project_name: Ledger\n"[..]);
        counts(&import_files(&world, &tasks.chain([config]).collect::<Vec<_>>()).await)
    };
    let (live, archived) = ("backlog/tasks/task.md", "backlog/archive/tasks/task.md");
    let (theme, key) = (task(1, "Dark theme", ""), task(1, "Rotate the signing key", ""));
    assert_eq!(send(&[(live, &theme)]).await, [1, 0, 0]);
    assert_eq!(send(&[(live, &key), (archived, &theme)]).await, [1, 0, 1]);
    assert_eq!(send(&[(live, &key), (archived, &theme)]).await, [0, 1, 1]);
    key_of(&world.agent("claude"), "Rotate").await;

    // With no trace of the earlier task, the day that it was made tells, or else its title.
    let [monday, friday] = ["05", "09"].map(|day| format!("created_date: 2026-01-{day}\n"));
    for (file, added) in [
        (task(2, "Fix the login bug", &monday), 1),
        (task(2, "Let people in", &monday), 0),
        (task(2, "Fix the signup bug", &friday), 1),
        (task(3, "Export invoices", ""), 1),
        (task(3, "Export invoices as CSV", ""), 0),
        (task(3, "Publish the beta", ""), 1),
    ] {
        assert_eq!(send(&[(live, &file)]).await, [added, 1 - added, 0], "{file}");
    }

    for title in ["Dig", "Bake"] {
        let list = json!([{ "id": "T-1", "title": title, "status": "open" }]).to_string();
        assert_eq!(counts(&import(&world, "ledger", "", &list).await), [1, 0, 0]);
    }
}

#[tokio::test]
async fn needs_past_the_limit_are_named_in_a_note_and_the_met_ones_go_first() {
    let world = World::new().await;
    let steps: String = (100..=300).map(|n| format!("- [ ] T{n} Step\n")).collect();
    let file = steps.replacen("[ ]", "[x]", 1) + "- [ ] T400 Ship after T100..T300\n";
    let answer = import(&world, "ledger", "", &file).await;
    assert!(answer["warnings"].to_string().contains("a note names the others"), "{answer}");

    let export = super::export(&world, "ledger", "json").await;
    let items = &serde_json::from_str::<testkit::Value>(&export).unwrap()["items"];
    assert_eq!(items[201]["needs"].as_array().unwrap().len(), 200);
    assert_eq!(items[201]["notes"][0]["body"], items[0]["key"]);
}
