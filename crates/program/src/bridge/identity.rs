//! Finds the session behind a tool call, so that it is the one that the hooks report for.

use std::path::PathBuf;

use serde_json::Value;

use crate::home;
use crate::session::{Identity, LookupKey, Whereabouts};

/// The session, and its folder if a hook has told it. `fallback` names the conversation of a
/// client that gives no id for it.
pub fn of_call(agent: &str, meta: &Value, fallback: &str) -> (Identity, Option<PathBuf>) {
    let text = |name: &str| meta[name].as_str().map(str::to_owned);
    let told = |found: Whereabouts| (found.identity, Some(found.folder));
    if agent == "claude" {
        // The process's own session id goes stale after `/clear`, so it comes last.
        let by_call =
            meta["claudecode/toolUseId"].as_str().and_then(|call| LookupKey::Call(call).find());
        if let Some(found) =
            by_call.or_else(|| LookupKey::Process(std::os::unix::process::parent_id()).find())
        {
            return told(found);
        }
    }
    let conversation = match agent {
        "claude" => home::setting("CLAUDE_CODE_SESSION_ID"),
        _ => text("sessionId").or_else(|| text("vscode.conversationId")),
    };
    let conversation = conversation.unwrap_or_else(|| fallback.to_owned());
    let subagent = text("threadId").filter(|thread| *thread != conversation);
    let identity = Identity::new(agent, conversation, subagent);
    LookupKey::Session(&identity).find().map_or((identity, None), told)
}

/// `claude-code` is `claude`, and `codex-mcp-client` is `codex`.
pub fn agent_name(client: &str) -> String {
    if client == "Visual Studio Code" {
        return "vscode".to_owned();
    }
    let first = client.split(|c: char| !c.is_ascii_alphanumeric()).find(|word| !word.is_empty());
    first.unwrap_or("agent").chars().take(32).collect::<String>().to_ascii_lowercase()
}
