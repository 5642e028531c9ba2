//! The tools in a folder that has no link.

use testkit::{Value, eventually, json};

use crate::kit::{Computer, Conversation, Desk, Wire, has, lacks};

async fn elsewhere(desk: &Desk) -> Computer {
    desk.computer.sh("git init -qb private-branch ../private-folder").await;
    desk.computer.at("private-folder")
}

async fn tools(conversation: &mut Conversation) -> Vec<Value> {
    let listed = conversation.rpc("tools/list", json!({})).await;
    listed["tools"].as_array().expect("a list of tools").clone()
}

#[tokio::test]
async fn a_write_names_its_project_and_nothing_of_the_folder_is_sent() {
    for agent in ["claude", "codex"] {
        let desk = Desk::new().await;
        let key = desk.onlooker.add("Dark theme").await;
        let before = desk.wire.sent();
        let mut session = Conversation::start(&elsewhere(&desk).await, agent).await;
        session.edit("private.txt", "text").await;
        session.run("echo cargo test").await;
        assert_eq!((session.heard.as_str(), desk.wire.sent()), ("", before));

        let first = session.ok("projects", json!({})).await;
        has(&first, "acme/web");
        has(&first, "without a link a tick carries no evidence");
        session.ok("claim", json!({"key": key, "project": "acme/ledger"})).await;
        has(&session.ok("list", json!({"status": "mine"})).await, "Dark theme");
        for project in [Value::Null, json!(" ")] {
            let refusal =
                session.call("add", json!({"title": "Guessed", "project": project})).await;
            has(&refusal, "Refused: a write from here must name its project");
        }
        lacks(&desk.onlooker.ok("list", json!({})).await.text, "Guessed");
        has(&session.ok("add", json!({"title": "Named", "project": "web"})).await, "acme/web");
        has(
            &session.ok("new_project", json!({"name": "Notes"})).await,
            "every write needs project",
        );
        for private in ["private", "/reports"] {
            lacks(&desk.wire.sent(), private);
        }

        has(&desk.item(&key).await, "laimed by");
        session.hang_up().await;
        eventually("the claim to go", async || !desk.item(&key).await.contains("laimed by")).await;
    }
}

#[tokio::test]
async fn the_tools_fit_the_folder_without_the_network() {
    let desk = Desk::new().await;
    let (unlinked, before) = (elsewhere(&desk).await, desk.wire.sent());
    for (computer, agent, count) in [
        (&desk.computer, "claude", 13),
        (&unlinked, "claude", 15),
        (&desk.computer, "codex", 15),
        (&unlinked, "codex", 15),
    ] {
        let tools = tools(&mut Conversation::without_hooks(computer, agent).await).await;
        assert_eq!(tools.len(), count);
        assert_eq!(tools[0]["inputSchema"]["properties"]["project"].is_object(), count == 15);
    }
    assert_eq!(desk.wire.sent(), before);
}

#[tokio::test]
async fn the_bridge_opens_without_a_sign_in() {
    let mut codex = Conversation::without_hooks(&Computer::new(), "codex").await;
    assert!(codex.rpc("server/discover", json!({})).await["capabilities"]["tools"].is_object());
    assert_eq!(tools(&mut codex).await.len(), 15);
    has(&codex.call("list", json!({})).await, "run `crewlist login URL`");
}

#[tokio::test]
async fn the_folder_of_codexs_daemon_decides_nothing() {
    let desk = Desk::new().await;
    let unlinked = elsewhere(&desk).await;
    let mut codex = Conversation::without_hooks(&desk.computer, "codex").await;
    codex.computer = unlinked.clone();
    has(&codex.call("add", json!({"title": "Stray"})).await, "must name its project");

    let mut codex = Conversation::without_hooks(&unlinked, "codex").await;
    codex.computer = desk.computer.clone();
    let key = desk.task_for(&mut codex, "Export").await;
    has(&desk.item(&key).await, "on main in pebble");
    codex.ok("add", json!({"title": "Named", "project": "acme/ledger"})).await;
    for (tool, arguments) in [
        ("add", json!({"title": "Stray", "project": "acme/web"})),
        ("new_project", json!({"name": "Stray"})),
    ] {
        has(&codex.call(tool, arguments).await, "Refused: this folder is linked to acme/ledger");
    }
}

#[tokio::test]
async fn a_file_that_is_not_accepted_chooses_neither_server_nor_project() {
    let desk = Desk::new().await;
    let (other, cloned) = (Wire::open().await, elsewhere(&desk).await);
    other.lead_to(desk.world.nodes[0].address().to_string());
    let file = format!("server = \"{}\"\nproject = \"acme/web\"", other.url);
    let mut linked = Conversation::start(&desk.computer, "codex").await;
    let key = desk.task_for(&mut linked, "Export").await;
    for (computer, why) in [(&cloned, "is not accepted"), (&desk.computer, "has changed")] {
        std::fs::write(computer.folder.join(".crewlist.toml"), &file).unwrap();
        let mut claude = Conversation::start(computer, "claude").await;
        let refusal = claude.call("add", json!({"title": "Stray"})).await;
        has(&refusal, "must name its project");
        has(&refusal, why);
        let picture = claude.ok("list", json!({"project": "acme/ledger"})).await;
        has(&picture, "Export");
        has(&picture, why);
    }
    assert_eq!(other.sent(), "");

    // Its hooks have gone silent, so this tick would carry only the earlier checks.
    let refusal = linked.call("tick", json!({"key": key, "project": "acme/ledger"})).await;
    has(&refusal, "Refused: .crewlist.toml has changed");
}
