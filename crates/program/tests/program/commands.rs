use testkit::{Value, json};

use crate::kit::{Conversation, Desk, Wire, has, lacks};

#[tokio::test]
async fn the_terminal_commands_act_as_a_script() {
    let Desk { computer, onlooker, world: _world, .. } = Desk::new().await;
    let key = |printed: String| {
        serde_json::from_str::<Value>(&printed).unwrap()["key"].as_str().unwrap().to_owned()
    };
    let task = key(computer.ok(&["add", "Dark", "theme", "--field", "prio:high", "--json"]).await);
    let ask = [
        "add",
        "Which?",
        "--kind=question",
        "--option=Red",
        "--option=Blue",
        "--recommended=1",
        "--json",
    ];
    let question = key(computer.ok(&ask).await);

    has(
        &computer.ok(&["list"]).await,
        &format!("backlog\n  [ ] {task}  Dark theme  prio:high\nquestions"),
    );
    has(&computer.ok(&["list", &question]).await, "2. Blue");
    has(&computer.ok(&["answer", &question, "2"]).await, "(relayed: Blue");
    onlooker.ok("claim", json!({ "key": task })).await;
    has(&computer.ok(&["list"]).await, "(claimed by cursor)");
    has(&computer.ok(&["tick", &task, "--force"]).await, "[x]");
    has(&computer.ok(&["open", &task]).await, "/p/acme/ledger");
    has(&computer.fails(&["tick", "../x"]).await, "a key looks like");
    let news = onlooker.ok("news", json!({})).await.text;
    has(&news, "ticked");
    lacks(&news, "(human)");
}

#[tokio::test]
async fn work_is_imported_once_and_exported() {
    let Desk { computer, world: _world, .. } = Desk::new().await;
    computer.write("pebble/plans/TODO.md", "- [ ] Dark theme\n- [x] Export\n");
    has(&computer.ok(&["import", "plans", "--dry-run"]).await, "would add 2 items (1 done)");
    has(&computer.ok(&["import", "plans"]).await, "Added 2 items");
    has(&computer.ok(&["import", "plans"]).await, "2 already there");
    has(&computer.fails(&["import", "absent.md"]).await, "can't read absent.md");

    let workbook = concat!(env!("CARGO_MANIFEST_DIR"), "/../import/tests/samples/workbook.xlsx");
    computer
        .sh(&format!("mkdir sheets && cp '{workbook}' sheets && echo x > 'sheets/~$workbook.xlsx'"))
        .await;
    has(&computer.ok(&["import", "sheets", "--dry-run"]).await, "would add 5 items");

    computer.ok(&["export", "-o", "../all.md"]).await;
    has(&computer.read("all.md"), "- [ ] Dark theme");
    computer.sh("ln -s all.md ../linked.csv").await;
    computer.ok(&["export", "-o", "../linked.csv"]).await;
    has(&computer.read("all.md"), ",Dark theme,");
}

#[tokio::test]
async fn a_cloned_or_changed_file_does_nothing_until_it_is_accepted() {
    let desk = Desk::new().await;
    desk.computer.sh("git clone -q . ../copy").await;
    let copy = desk.computer.at("copy");
    let before = desk.wire.sent();
    let mut claude = Conversation::start(&copy, "claude").await;
    has(&claude.call("add", json!({"title": "Export"})).await, ".crewlist.toml is not accepted");
    assert_eq!(desk.wire.sent(), before);

    copy.ok(&["init"]).await;
    claude.ok("add", json!({"title": "Export"})).await;
    copy.sh("printf '[checks]\\ntest = [\"cat\"]\\n' >> .crewlist.toml").await;
    has(&copy.fails(&["list"]).await, "has changed");
    has(&copy.ok(&["init"]).await, "Also reported as a check: \"cat\"");
    copy.ok(&["init", "--remove"]).await;
    has(&copy.fails(&["list"]).await, "not accepted");
}

#[tokio::test]
async fn a_credential_goes_only_to_its_own_server() {
    let desk = Desk::new().await;
    let other = Wire::open().await;
    other.lead_to(desk.world.nodes[0].address().to_string());
    desk.computer.write(
        "pebble/.crewlist.toml",
        &format!("server = \"{}\"\nproject = \"acme/ledger\"", other.url),
    );
    let mut init = desk.computer.crewlist(&["init"]);
    let output = init
        .env("CREWLIST_URL", &desk.wire.url)
        .env("CREWLIST_TOKEN", &desk.world.cast.sam.token)
        .output()
        .await
        .unwrap();
    has(&String::from_utf8_lossy(&output.stderr), "not signed in");
    assert_eq!(other.sent(), "");
    assert_eq!(
        desk.computer.sh("find ~/.crewlist/credentials.json -perm 600 | wc -l").await.trim(),
        "1"
    );
}

#[tokio::test]
async fn init_starts_a_project_in_a_folder_without_git() {
    let desk = Desk::new().await;
    desk.computer.sh("mkdir ../notes").await;
    let notes = desk.computer.at("notes");
    has(&notes.fails(&["init"]).await, "acme/ledger, acme/web");
    has(&notes.fails(&["init", "acme/notes"]).await, "you are on no project \"acme/notes\"");
    has(&notes.ok(&["init", "--new"]).await, "acme/notes");
    let mut codex = Conversation::start(&notes, "codex").await;
    codex.hears("Crewlist · acme/notes · notes").await;
}
