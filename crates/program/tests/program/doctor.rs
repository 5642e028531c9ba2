#![allow(clippy::unwrap_used)]

use sha2::{Digest, Sha256};
use testkit::{Value, json};

use crate::kit::{Computer, Conversation, Desk, Line, has, lacks};

const PROGRAM: &str = env!("CARGO_BIN_EXE_crewlist");

/// Codex's hash of one of our hooks.
fn trust_hash(program: &str, event: &str) -> String {
    let timeout = if event == "session_end" { 3 } else { 10 };
    let hook = format!(
        r#"{{"async":false,"command":"{program} hook codex","timeout":{timeout},"type":"command"}}"#
    );
    let digest = Sha256::digest(format!(r#"{{"event_name":"{event}","hooks":[{hook}]}}"#));
    format!("sha256:{}", hex::encode(digest))
}

/// What Codex writes when its user trusts the hooks.
fn trust_hooks(computer: &Computer) {
    let mut config = computer.read(".codex/config.toml");
    let file = computer.home.join(".codex/hooks.json");
    let events = "session_start user_prompt_submit post_tool_use subagent_start subagent_stop stop session_end";
    for event in events.split(' ') {
        let (key, hash) = (format!("{}:{event}:0:0", file.display()), trust_hash(PROGRAM, event));
        config += &format!("\n[hooks.state.{key:?}]\ntrusted_hash = {hash:?}\n");
    }
    computer.write(".codex/config.toml", &config);
}

async fn start(computer: &Computer, agent: &'static str) {
    Conversation::start(computer, agent).await.rpc("tools/list", json!({})).await;
}

/// A desk at which `doctor` has said ok of the agent.
async fn working(agent: &'static str) -> Desk {
    let desk = Desk::new().await;
    desk.computer.ok(&["install", agent]).await;
    if agent == "codex" {
        trust_hooks(&desk.computer);
    }
    start(&desk.computer, agent).await;
    has(&report(&desk.computer).await, "set up; a hook ran here 0 min ago");
    desk
}

/// Whatever its exit code, which other agents on this machine's `PATH` have a say in.
async fn report(computer: &Computer) -> String {
    String::from_utf8(computer.run(&["doctor"], "").await.stdout).unwrap()
}

/// What `doctor` says while a file has this text.
async fn report_with(computer: &Computer, name: &str, text: &str) -> String {
    let path = computer.home.join(name);
    let old = std::fs::read_to_string(&path).ok();
    computer.write(name, text);
    let report = report(computer).await;
    old.map_or_else(|| std::fs::remove_file(&path), |old| std::fs::write(&path, old)).unwrap();
    report
}

/// A JSON file's text with more settings.
fn plus(computer: &Computer, name: &str, more: Value) -> String {
    let mut settings: Value = serde_json::from_str(&computer.read(name)).unwrap();
    settings.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
    settings.to_string()
}

#[track_caller]
fn must_mend(report: &str, agent: &str, cause: &str) {
    let start = format!("mend  {agent}:");
    let told = report.lines().any(|line| line.starts_with(&start) && line.contains(cause));
    assert!(told, "nothing to mend about {cause:?} in:\n{report}");
    lacks(report, &format!("ok    {agent}"));
}

#[test]
fn the_hash_is_the_one_that_codex_gave() {
    assert_eq!(
        trust_hash("/home/product/crewlist", "post_tool_use"),
        "sha256:ba5c159598297303f0c5a2f1cab66144e93512f5f788198b9529cbd8aceb817c"
    );
}

#[tokio::test]
async fn no_agent_is_ok_while_the_chain_before_it_is_broken() {
    has(
        &Computer::new().fails(&["doctor"]).await,
        "mend  Server: not signed in; run `crewlist login URL`",
    );
    let Desk { computer, wire, world, .. } = working("claude").await;
    let waits = "note  Claude Code: set up, but its ticks carry no evidence until";
    has(&report(&computer).await, "note  gh: signed out");
    has(&report(&computer.at("bin")).await, waits);

    computer.ok(&["login", &wire.url, "--token", &world.cast.dana.read_token]).await;
    let said = computer.fails(&["doctor"]).await;
    must_mend(&said, "Server", "may only read acme/ledger");
    has(&said, waits);

    wire.set(Line::Cut);
    computer.script("gh", "test $1 = auth");
    let said = computer.fails(&["doctor"]).await;
    has(&said, "note  gh: it fails here; to see why, run `gh pr list --json number,");
    must_mend(&said, "Server", "can't reach");
    has(&said, waits);
}

#[tokio::test]
async fn hooks_and_tools_must_have_been_seen_here_under_these_settings() {
    let desk = Desk::new().await;
    let computer = &desk.computer;
    computer.ok(&["install", "claude"]).await;
    must_mend(&report(computer).await, "Claude Code", "no hook has run in this repository");
    Conversation::start(computer, "claude").await;
    must_mend(&report(computer).await, "Claude Code", "has not loaded the tools");
    start(computer, "claude").await;
    has(&report(computer).await, "ok    Claude Code");

    computer.sh("git clone -q . ../copy").await;
    computer.at("copy").ok(&["init"]).await;
    must_mend(
        &report(&computer.at("copy")).await,
        "Claude Code",
        "no hook has run in this repository",
    );
    computer.sh("touch ~/.claude/settings.json").await;
    must_mend(&report(computer).await, "Claude Code", "no hook has run here since");

    let moved = computer.read(".claude.json").replace(PROGRAM, "/gone/crewlist");
    computer.write(".claude.json", &moved);
    must_mend(&report(computer).await, "Claude Code", "/gone/crewlist, which is gone");
    computer.ok(&["install", "claude"]).await;
    must_mend(&report(computer).await, "Claude Code", "no hook has run in this repository");
}

#[tokio::test]
async fn claude_codes_other_entries_can_hide_ours_or_go_around_it() {
    let desk = working("claude").await;
    desk.computer.sh("mkdir api; git worktree add -q ../dark").await;
    let (computer, root) = (desk.computer.at("pebble/api"), desk.computer.folder.to_str().unwrap());
    let by_address =
        |path: &str| json!({"type": "http", "url": format!("{}{path}", desk.wire.url)});
    let hiding = json!({"mcpServers": {"crewlist": by_address("/p/acme/ledger/mcp")}});
    let local =
        |settings: &Value| plus(&computer, ".claude.json", json!({"projects": {root: settings}}));
    let named = |entry: Value| json!({"mcpServers": {"tasks": entry}}).to_string();
    let proxy = json!({"command": "npx", "args": ["mcp-remote", desk.wire.url.replace("127.0.0.1", "localhost") + "/mcp"]});
    let own_token =
        json!({"command": PROGRAM, "args": ["mcp"], "env": {"CREWLIST_TOKEN": "other"}});
    for (file, text, cause) in [
        (".claude.json", local(&hiding), "claude mcp remove crewlist --scope local"),
        (
            ".claude.json",
            local(&json!({"disabledMcpServers": ["crewlist"]})),
            "disabled in this folder",
        ),
        (
            ".claude.json",
            local(&json!({"mcpServers": {"crewlist": own_token}})),
            "sets CREWLIST_TOKEN",
        ),
        ("pebble/.mcp.json", format!("\u{feff}// Ours.\r\n{hiding}\r\n"), ".mcp.json hides"),
        ("pebble/.mcp.json", named(by_address("/mcp/")), "\"tasks\" in"),
        ("pebble/.mcp.json", named(proxy), "a second connection"),
        (
            ".mcp.json",
            named(json!({"url": format!("${{UNSET:-{}}}/mcp", desk.wire.url)})),
            "a second connection",
        ),
        ("pebble/.mcp.json", "{".to_owned(), "can't read"),
    ] {
        must_mend(&report_with(&computer, file, &text).await, "Claude Code", cause);
    }
    let in_worktree = report_with(&computer.at("dark"), ".claude.json", &local(&hiding)).await;
    must_mend(&in_worktree, "Claude Code", "the local scope hides");

    let the_program = json!({"mcpServers": {"crewlist": {"command": PROGRAM, "args": ["mcp"]}}});
    for harmless in [
        the_program.to_string(),
        named(by_address("/p/acme/web/mcp")),
        named(json!({"url": "https://example.com/mcp"})),
    ] {
        has(&report_with(&computer, "pebble/.mcp.json", &harmless).await, "ok    Claude Code");
    }
    computer
        .write("pebble/.claude/settings.local.json", r#"{"disabledMcpjsonServers": ["crewlist"]}"#);
    has(
        &report_with(&computer, "pebble/.mcp.json", &hiding.to_string()).await,
        "ok    Claude Code",
    );
}

#[tokio::test]
async fn any_layer_of_claude_codes_settings_can_turn_us_off() {
    let Desk { computer, world: _world, .. } = working("claude").await;
    let (managed, local, shared) = (
        ".claude/remote-settings.json",
        "pebble/.claude/settings.local.json",
        "pebble/.claude/settings.json",
    );
    let (off, by_name) = (json!({"disableAllHooks": true}), json!({"serverName": "crewlist"}));
    for (file, settings, cause) in [
        (managed, off.clone(), "disableAllHooks"),
        (local, off.clone(), "disableAllHooks"),
        (shared, off.clone(), "disableAllHooks"),
        (managed, json!({"allowManagedHooksOnly": true}), "allowManagedHooksOnly"),
        (managed, json!({"strictPluginOnlyCustomization": ["mcp"]}), "strictPluginOnly"),
        (managed, json!({"allowedMcpServers": []}), "allowedMcpServers"),
        (
            managed,
            json!({"allowedMcpServers": [by_name, {"serverCommand": ["npx"]}]}),
            "allowedMcpServers",
        ),
        (managed, json!({"env": {"CLAUDE_CODE_SAFE_MODE": "1"}}), "CLAUDE_CODE_SAFE_MODE in"),
        (shared, json!({"deniedMcpServers": [by_name]}), "deniedMcpServers"),
        (shared, json!({"permissions": {"deny": ["mcp__crewlist__tick"]}}), "can't tick"),
    ] {
        must_mend(&report_with(&computer, file, &settings.to_string()).await, "Claude Code", cause);
    }
    let allowed = json!({"allowedMcpServers": [by_name]}).to_string();
    has(&report_with(&computer, managed, &allowed).await, "ok    Claude Code");
    let bare =
        computer.crewlist(&["doctor"]).env("CLAUDE_CODE_SIMPLE", "1").output().await.unwrap();
    must_mend(&String::from_utf8_lossy(&bare.stdout), "Claude Code", "CLAUDE_CODE_SIMPLE");

    computer.write(".claude/settings.json", &plus(&computer, ".claude/settings.json", off));
    start(&computer, "claude").await;
    must_mend(&report(&computer).await, "Claude Code", "disableAllHooks");
    has(&report_with(&computer, local, r#"{"disableAllHooks": false}"#).await, "ok    Claude Code");
}

#[tokio::test]
async fn codex_must_trust_each_hook_as_it_now_is() {
    let Desk { computer, world: _world, .. } = working("codex").await;
    let (config, hash) =
        (computer.read(".codex/config.toml"), trust_hash(PROGRAM, "post_tool_use"));
    for (text, skipped) in [
        (
            config[..config.find("[hooks.state").unwrap()].to_owned(),
            "for SessionStart, UserPromptSubmit",
        ),
        (config.replace(&hash, "sha256:earlier"), "for PostToolUse;"),
        (
            config.replace(&format!("{hash}\""), &format!("{hash}\"\nenabled = false")),
            "for PostToolUse;",
        ),
    ] {
        let said = report_with(&computer, ".codex/config.toml", &text).await;
        must_mend(&said, "Codex", "the program is set up, but Codex skips its hooks");
        has(&said, skipped);
    }
    let mut hooks: Value = serde_json::from_str(&computer.read(".codex/hooks.json")).unwrap();
    let own = json!({"hooks": [{"type": "command", "command": "say done"}]});
    hooks["hooks"]["Stop"].as_array_mut().unwrap().insert(0, own);
    must_mend(
        &report_with(&computer, ".codex/hooks.json", &hooks.to_string()).await,
        "Codex",
        "for Stop;",
    );
}

#[tokio::test]
async fn any_layer_of_codexs_settings_can_turn_us_off() {
    let Desk { computer, wire, world: _world, .. } = working("codex").await;
    let (user, project) = (".codex/config.toml", "pebble/.codex/config.toml");
    let config = computer.read(user);
    let ours = |setting: &str| format!("[mcp_servers.crewlist]\r\n{setting}\r\n");
    let second = format!("[mcp_servers.tasks]\nurl = \"{}/mcp\"\n", wire.url);
    for (file, text, cause) in [
        (
            user,
            config.replace("required = true", "required = true\nenabled = false"),
            "disables our MCP server",
        ),
        (user, format!("{config}[features]\nhooks = false\n"), "turns hooks off"),
        (user, format!("{config}{second}"), "a second connection"),
        (user, ours("url = \"https://example.com/mcp\""), "connected without the program"),
        (
            project,
            "\u{feff}# Ours.\r\nfeatures.codex_hooks = false\r\n".to_owned(),
            "turns hooks off",
        ),
        (project, ours("enabled = false"), "pebble/.codex/config.toml disables"),
        (project, ours("url = \"https://example.com/mcp\""), "pebble/.codex/config.toml hides"),
        (project, ours("command = \"npx\""), "hides"),
        (project, ours("auth = \"oauth\""), "for a connection by address"),
        (project, ours("disabled_tools = [\"tick\"]"), "hides the tick tool"),
        (project, ours("enabled_tools = [\"list\"]"), "hides the tick tool"),
    ] {
        must_mend(&report_with(&computer, file, &text).await, "Codex", cause);
    }
    has(&report_with(&computer, project, &format!("{second}enabled = false")).await, "ok    Codex");
    computer.write(
        user,
        &format!("{config}[projects.{:?}]\ntrust_level = \"untrusted\"\n", computer.folder),
    );
    has(&report_with(&computer, project, &ours("enabled = false")).await, "ok    Codex");
}

#[tokio::test]
async fn cursor_is_never_ok() {
    let Desk { computer, world: _world, .. } = Desk::new().await;
    computer.ok(&["install", "cursor"]).await;
    has(&computer.fails(&["doctor"]).await, "note  Cursor: set up, without hooks");
    let hiding = r#"{"mcpServers": {"crewlist": {"url": "https://example.com/mcp"}}}"#;
    must_mend(&report_with(&computer, "pebble/.cursor/mcp.json", hiding).await, "Cursor", "hides");
}
