//! Cursor starts one bridge for all its chats, outside the workspace.
#![allow(clippy::unwrap_used)]

use testkit::{Value, eventually, json, soon};
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader, Lines};
use tokio::process::{Child, ChildStdout};

use crate::kit::{Computer, Desk, captured, has, lacks};

struct Cursor {
    bridge: Child,
    lines: Lines<BufReader<ChildStdout>>,
    /// Without any, it offers roots and refuses to list them, as some versions do.
    roots: Vec<String>,
}

impl Cursor {
    async fn start(computer: &Computer, variables: &[(&str, &str)], roots: &[&str]) -> Self {
        let mut command = computer.at("").crewlist(&["mcp"]);
        let mut bridge = command.envs(variables.iter().copied()).spawn().unwrap();
        let lines = BufReader::new(bridge.stdout.take().unwrap()).lines();
        let mut cursor =
            Self { bridge, lines, roots: roots.iter().map(|it| it.to_string()).collect() };
        let client = json!({"name": "cursor-vscode", "version": "1.0.0"});
        let opening = json!({"protocolVersion": "2025-06-18", "capabilities": {"roots": {}}, "clientInfo": client});
        cursor.rpc("initialize", opening).await;
        cursor.send(json!({"method": "notifications/initialized"})).await;
        cursor
    }

    async fn in_workspace(computer: &Computer) -> Self {
        Self::start(computer, &[], &[&format!("file://{}", computer.folder.display())]).await
    }

    async fn send(&mut self, mut message: Value) {
        message["jsonrpc"] = json!("2.0");
        let stdin = self.bridge.stdin.as_mut().unwrap();
        stdin.write_all(format!("{message}\n").as_bytes()).await.unwrap();
    }

    async fn rpc(&mut self, method: &str, params: Value) -> Value {
        self.send(json!({"id": "own", "method": method, "params": params})).await;
        loop {
            let line = soon("the bridge's reply", self.lines.next_line()).await.unwrap().unwrap();
            let mut message: Value = serde_json::from_str(&line).unwrap();
            if message["method"] != "roots/list" {
                return message["result"].take();
            }
            let roots: Vec<_> = self.roots.iter().map(|uri| json!({ "uri": uri })).collect();
            self.send(match roots.is_empty() {
                true => json!({"id": message["id"], "error": {"code": -32601, "message": "Method not found"}}),
                false => json!({"id": message["id"], "result": {"roots": roots}}),
            })
            .await;
        }
    }

    async fn call(&mut self, tool: &str, arguments: Value) -> String {
        let result = self.rpc("tools/call", json!({"name": tool, "arguments": arguments})).await;
        let blocks = result["content"].as_array().unwrap().iter();
        blocks.map(|block| format!("{}\n", block["text"].as_str().unwrap())).collect()
    }
}

fn handle(reply: &str) -> String {
    has(reply, "Pass session: \"");
    reply.split("Pass session: \"").nth(1).unwrap().split('"').next().unwrap().to_owned()
}

#[tokio::test]
async fn the_workspace_is_found_however_cursor_names_it() {
    let desk = Desk::new().await;
    desk.computer.sh("git worktree add -qb dark '../dark, blue'; mkdir ../notes").await;
    desk.computer.ok(&["install", "cursor"]).await;
    let settings: Value = serde_json::from_str(&desk.computer.read(".cursor/mcp.json")).unwrap();
    assert_eq!(
        settings["mcpServers"]["crewlist"]["env"],
        json!({"CREWLIST_WORKSPACE": "${workspaceFolder}"})
    );

    let home = desk.computer.home.display();
    let (path, uri) = (format!("{home}/dark, blue"), format!("file://{home}/dark,%20blue"));
    let unfilled = ("CREWLIST_WORKSPACE", "${workspaceFolder}");
    let ways: [(&[(_, &str)], &[&str]); 5] = [
        (&[("CREWLIST_WORKSPACE", &path)], &[]),
        (&[("CREWLIST_WORKSPACE", "~/dark, blue")], &[]),
        (&[unfilled, ("WORKSPACE_FOLDER_PATHS", &path)], &[]),
        (&[("CREWLIST_WORKSPACE", "~/pebble")], &[&uri]),
        (&[unfilled], &[&format!("{home}/notes"), &path]),
    ];
    for (variables, roots) in ways {
        let mut cursor = Cursor::start(&desk.computer, variables, roots).await;
        assert_eq!(
            cursor.rpc("tools/list", json!({})).await["tools"].as_array().unwrap().len(),
            13
        );
        has(&cursor.call("list", json!({})).await, "acme/ledger · dark, blue on dark");
    }
}

#[tokio::test]
async fn among_several_linked_folders_a_call_names_its_project() {
    let desk = Desk::new().await;
    desk.computer.sh("git init -qb trunk ../site").await;
    desk.computer.at("site").ok(&["init", "acme/web"]).await;
    let both = format!("{0}/pebble,{0}/site", desk.computer.home.display());
    let mut cursor = Cursor::start(&desk.computer, &[("WORKSPACE_FOLDER_PATHS", &both)], &[]).await;
    has(&cursor.call("add", json!({"title": "Stray"})).await, "several linked folders are open");
    has(&cursor.call("list", json!({"project": "web"})).await, "acme/web · site");
    has(&cursor.call("list", json!({"project": "ledger"})).await, "acme/ledger · pebble");
}

#[tokio::test]
async fn each_chat_is_a_session_whose_work_follows_git() {
    let desk = Desk::new().await;
    desk.computer.sh("git switch -qc feat/dark").await;
    let (first, second) = (desk.onlooker.add("Export").await, desk.onlooker.add("Import").await);
    let mut cursor = Cursor::in_workspace(&desk.computer).await;
    let one = handle(&cursor.call("list", json!({})).await);
    lacks(&cursor.call("claim", json!({"key": first, "session": one})).await, "Pass session");
    has(&desk.item(&first).await, "on feat/dark in pebble");

    has(&cursor.call("claim", json!({ "key": first })).await, "Refused");
    let two = handle(&cursor.call("claim", json!({"key": second, "session": "made up"})).await);
    assert_ne!(one, two);
    let mine = cursor.call("list", json!({"status": "mine", "session": two})).await;
    has(&mine, &format!("[ ] {second}"));
    lacks(&mine, &format!("[ ] {first}"));
    has(&cursor.call("tick", json!({"key": first, "session": two})).await, "Refused");

    desk.computer.sh("echo dark > a.txt; git commit -qam dark").await;
    assert_eq!(handle(&cursor.call("tick", json!({"key": first.to_lowercase()})).await), one);
    has(&desk.item(&first).await, "on feat/dark");
    assert_eq!(handle(&cursor.call("claim", json!({"key": second, "release": true})).await), two);

    cursor.call("claim", json!({"key": second, "session": two})).await;
    has(&desk.item(&second).await, "laimed by cursor");
    soon("the bridge to end", cursor.bridge.wait()).await.unwrap();
    eventually("the claim to go", async || !desk.item(&second).await.contains("laimed by")).await;
}

#[tokio::test]
async fn chats_are_told_apart_without_a_link_too() {
    let desk = Desk::new().await;
    let key = desk.onlooker.add("Export").await;
    let mut cursor = Cursor::start(&desk.computer, &[], &[]).await;
    let claim = json!({"key": key, "project": "acme/ledger"});
    let session = handle(&cursor.call("claim", claim.clone()).await);
    has(&cursor.call("claim", claim).await, "Refused");
    has(&cursor.call("list", json!({"status": "mine", "session": session})).await, "Export");
}

#[tokio::test]
async fn claude_codes_hooks_do_nothing_when_cursor_runs_them() {
    let desk = Desk::new().await;
    let before = desk.wire.sent();
    let mut as_claude = captured("claude/session-start");
    (as_claude["cwd"], as_claude["cursor_version"]) = (json!(desk.computer.folder), json!("2.4.0"));
    let own = json!({"hook_event_name": "sessionStart", "conversation_id": "c", "cursor_version": "2.4.0"});
    for event in [&as_claude, &own] {
        let output = desk.computer.run(&["hook", "claude"], &event.to_string()).await;
        assert!(output.status.success() && output.stdout.is_empty(), "{output:?}");
    }
    assert_eq!(desk.wire.sent(), before);
    lacks(&desk.computer.fails(&["doctor"]).await, "Last trouble");

    as_claude.as_object_mut().unwrap().remove("cursor_version");
    as_claude["tool_input"] = json!({"cursor_version": "only quoted"});
    desk.computer.run(&["hook", "claude"], &as_claude.to_string()).await;
    eventually("a report", async || desk.wire.sent().contains("/reports")).await;
}
