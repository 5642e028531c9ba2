use testkit::Value;

use crate::kit::{Computer, has, lacks};

const SETTINGS: &str = r#"{
    // Mine.
    "statusLine": {"type": "command", "command": "my-line"},
    "permissions": {"allow": []},
    "hooks": {"Stop": [{"hooks": [{"type": "command", "command": "say done"}]}]}
}"#;
const CODEX: &str =
    "# Mine.\r\nmodel = \"o\"\r\n\r\n[mcp_servers.other]\r\ncommand = \"other\" # Keep.\r\n";
const ALL: [&str; 4] = ["install", "claude", "codex", "cursor"];

fn settled_in() -> Computer {
    let computer = Computer::new();
    computer.write(".claude/settings.json", SETTINGS);
    computer.write(".claude.json", "\u{feff}{\"numStartups\":3}");
    computer.write(".codex/config.toml", CODEX);
    computer
}

async fn settings(computer: &Computer) -> String {
    computer
        .sh("cd ~; find .claude* .codex .cursor -type f 2>/dev/null | sort | xargs tail -n +1")
        .await
}

#[tokio::test]
async fn twice_equals_once_and_uninstall_gives_back_every_byte() {
    let computer = settled_in();
    let before = settings(&computer).await;
    has(&computer.ok(&["install", "claude", "--dry-run"]).await, "Would change");
    assert_eq!(settings(&computer).await, before);

    computer.ok(&ALL).await;
    let once = settings(&computer).await;
    for kept in ["// Mine.", "my-line", "say done", "# Keep.", "numStartups"] {
        has(&once, kept);
    }
    for added in
        ["crewlist hook claude", "crewlist hook codex", "mcp__crewlist", "required = true\r\n"]
    {
        has(&once, added);
    }
    lacks(&computer.ok(&ALL).await, "Changed");
    assert_eq!(settings(&computer).await, once);

    computer.ok(&["uninstall"]).await;
    assert_eq!(settings(&computer).await, before);
}

#[tokio::test]
async fn uninstall_keeps_what_the_user_changed_since() {
    let computer = Computer::new();
    computer.ok(&ALL).await;
    let edited = computer.read(".claude/settings.json").replacen('{', "{\"model\": \"opus\",", 1);
    has(&edited, "crewlist statusline");
    computer.write(".claude/settings.json", &edited);
    computer.write(
        ".codex/config.toml",
        &format!("model = \"o\"\n{}", computer.read(".codex/config.toml")),
    );

    computer.ok(&["uninstall"]).await;
    let left: Value = serde_json::from_str(&computer.read(".claude/settings.json")).unwrap();
    assert_eq!(left, testkit::json!({"model": "opus"}));
    assert_eq!(computer.read(".codex/config.toml").trim(), "model = \"o\"");
}

#[tokio::test]
async fn a_connection_by_address_comes_back_though_the_agent_rewrote_its_settings() {
    let computer = Computer::new();
    let files = [
        (
            ".claude.json",
            r#"{"n": 1, "mcpServers": {"crewlist": {"type": "http", "url": "https://example.com/mcp"}}}"#,
        ),
        (".claude/settings.json", r#"{"n": 1, "permissions": {"allow": ["mcp__crewlist"]}}"#),
        (
            ".codex/config.toml",
            "n = 1\n\n[mcp_servers.crewlist]\nurl = \"https://example.com/mcp\"\n",
        ),
    ];
    files.iter().for_each(|(name, text)| computer.write(name, text));
    computer.ok(&ALL).await;
    for (name, _) in files {
        lacks(&computer.read(name), "example.com");
        computer.write(name, &computer.read(name).replacen('1', "2", 1));
    }

    computer.ok(&["uninstall"]).await;
    lacks(&computer.ok(&["uninstall"]).await, "Changed");
    let meaning = |text: &str| serde_json::from_str::<Value>(text).unwrap_or_else(|_| text.into());
    for (name, text) in files {
        assert_eq!(meaning(&computer.read(name)), meaning(&text.replacen('1', "2", 1)));
    }
}

#[tokio::test]
async fn uninstall_leaves_a_connection_that_install_never_touched() {
    let computer = Computer::new();
    let own = r#"{"mcpServers": {"crewlist": {"url": "https://example.com/mcp"}}}"#;
    computer.write(".cursor/mcp.json", own);
    computer.ok(&["install", "claude"]).await;
    computer.ok(&["uninstall"]).await;
    assert_eq!(computer.read(".cursor/mcp.json"), own);
}

#[tokio::test]
async fn settings_that_cannot_be_read_are_left_alone() {
    for broken in ["{\"hooks\": ", "[]", "{\"hooks\": {\"Stop\": \"mine\"}}"] {
        let computer = settled_in();
        computer.write(".claude/settings.json", broken);
        has(&computer.fails(&ALL).await, "settings.json as it is");
        assert_eq!(computer.read(".claude/settings.json"), broken);
        has(&computer.read(".codex/config.toml"), "[mcp_servers.crewlist]");
        has(&computer.fails(&["doctor"]).await, "mend  Claude Code: can't read");
    }
}

#[tokio::test]
async fn a_linked_file_stays_linked() {
    let computer = settled_in();
    computer
        .sh("cd ~; mv .claude/settings.json mine.json; ln -s ../mine.json .claude/settings.json")
        .await;
    computer.ok(&ALL).await;
    has(&computer.read("mine.json"), "hook claude");
}

#[tokio::test]
async fn a_reader_that_has_gone_does_not_stop_it_halfway() {
    let computer = settled_in();
    let (_, closed) = std::io::pipe().unwrap();
    assert!(computer.crewlist(&ALL).stdout(closed).status().await.unwrap().success());
    has(&computer.read(".cursor/mcp.json"), "crewlist");
}

/// Each agent's own connection, with every setting that only suits an address.
const BY_ADDRESS: [(&str, &str); 3] = [
    (
        ".claude.json",
        r#"{"n": 1, "mcpServers": {"crewlist": {"type": "http", "url": "https://example.com/mcp",
            "headers": {"A": "theirs"}, "headersHelper": "theirs", "oauth": {"clientId": "theirs"}}}}"#,
    ),
    (
        ".cursor/mcp.json",
        r#"{"n": 1, "mcpServers": {"crewlist": {"url": "https://example.com/mcp", "auth": {"CLIENT_ID": "theirs"}}}}"#,
    ),
    (
        ".codex/config.toml",
        "\u{feff}n = 1\r\n\r\n[mcp_servers.crewlist]\r\nurl = \"https://example.com/mcp\"\r\n\
         oauth_resource = \"theirs\"\r\nauth = \"theirs\"\r\nhttp_headers_helper = \"theirs\"\r\n\
         bearer_token = \"theirs\"\r\nof_a_later_codex = \"theirs\"\r\ntool_timeout_sec = 90\r\n\r\n\
         [mcp_servers.crewlist.env_http_headers]\r\nA = \"theirs\"\r\n\r\n\
         [mcp_servers.crewlist.oauth]\r\nclient_id = \"theirs\"\r\n",
    ),
];
const BY_PROXY: [(&str, &str); 2] = [
    (
        ".claude.json",
        r#"{"n": 1, "mcpServers": {"crewlist": {"command": "npx", "args": ["theirs"], "env": {"A": "theirs"}}}}"#,
    ),
    (
        ".codex/config.toml",
        "n = 1\n\n[mcp_servers.crewlist]\ncommand = \"npx\"\nargs = [\"theirs\"]\ncwd = \"theirs\"\ntool_timeout_sec = 90\n",
    ),
];

#[tokio::test]
async fn nothing_of_another_connection_stays_in_our_entry_and_all_of_it_comes_back() {
    for files in [&BY_ADDRESS[..], &BY_PROXY[..]] {
        for rewritten in [false, true] {
            let computer = Computer::new();
            files.iter().for_each(|(name, text)| computer.write(name, text));
            computer.ok(&ALL).await;
            has(&computer.read(".codex/config.toml"), "tool_timeout_sec = 90");
            let change = |text: &str| text.replacen('1', if rewritten { "2" } else { "1" }, 1);
            for (name, _) in files {
                let text = computer.read(name);
                has(&text, "[\"mcp\"]");
                lacks(&text, "theirs");
                lacks(&text, "example.com");
                computer.write(name, &change(&text));
            }

            computer.ok(&["uninstall"]).await;
            let meaning = |text: String| serde_json::from_str(&text).unwrap_or(Value::String(text));
            for (name, text) in files {
                assert_eq!(meaning(computer.read(name)), meaning(change(text)), "{name}");
            }
        }
    }
}

#[tokio::test]
async fn install_mends_our_entry_and_leaves_the_hooks_as_codex_trusts_them() {
    let computer = Computer::new();
    computer.ok(&["install", "codex"]).await;
    let (sound, hooks) = (computer.read(".codex/config.toml"), computer.read(".codex/hooks.json"));
    let own = "env = { HTTPS_PROXY = \"mine\" }\n";
    computer.write(".codex/config.toml", &format!("{sound}{own}oauth_resource = \"left\"\n"));
    computer.ok(&["install", "codex"]).await;
    assert_eq!(computer.read(".codex/config.toml"), format!("{sound}{own}"));
    assert_eq!(computer.read(".codex/hooks.json"), hooks);
    let command = format!("{} hook codex", env!("CARGO_BIN_EXE_crewlist"));
    assert_eq!(
        serde_json::from_str::<Value>(&hooks).unwrap()["hooks"]["PostToolUse"],
        testkit::json!([{"hooks": [{"type": "command", "command": command, "timeout": 10}]}])
    );
}
