//! A hook event, as Claude Code and Codex send it.

use std::path::PathBuf;

use serde::Deserialize;
use serde_json::Value;

#[derive(Deserialize)]
pub struct Payload {
    pub hook_event_name: String,
    pub session_id: String,
    pub cwd: PathBuf,
    pub agent_id: Option<String>,
    pub transcript_path: Option<PathBuf>,
    pub tool_name: Option<String>,
    pub tool_use_id: Option<String>,
    #[serde(default)]
    pub tool_input: Value,
    #[serde(default)]
    pub tool_response: Value,
    #[serde(default)]
    pub error: Value,
    #[serde(default)]
    pub duration_ms: Value,
    /// Why a session starts, such as `compact`.
    pub source: Option<String>,
    pub prompt: Option<String>,
    pub is_interrupt: Option<bool>,
    pub tool_target_is_remote: Option<bool>,
}

impl Payload {
    pub fn is_our_tool(&self) -> bool {
        self.tool_name.as_ref().is_some_and(|name| name.starts_with("mcp__crewlist__"))
    }

    /// Whether the prompt is a person's, and not Claude Code's word that something has ended.
    pub fn is_typed(&self) -> bool {
        self.prompt
            .as_ref()
            .is_some_and(|it| !it.is_empty() && !it.starts_with("<task-notification>"))
    }

    pub fn is_nudge(&self) -> bool {
        !self.is_typed()
            && self.prompt.as_ref().is_none_or(|it| it.is_empty() || it.contains(tools::NUDGE))
    }

    pub fn command(&self) -> Option<&str> {
        self.tool_input["command"].as_str().filter(|_| self.tool_name.as_deref() == Some("Bash"))
    }

    /// The files that the tool wrote.
    pub fn edits(&self) -> Vec<PathBuf> {
        if self.hook_event_name != "PostToolUse" || self.tool_target_is_remote == Some(true) {
            return Vec::new();
        }
        let input = &self.tool_input;
        let named: Vec<&str> = match self.tool_name.as_deref().unwrap_or_default() {
            "Write" | "Edit" | "MultiEdit" => input["file_path"].as_str().into_iter().collect(),
            "NotebookEdit" => input["notebook_path"].as_str().into_iter().collect(),
            "apply_patch"
                if self.tool_response.as_str().is_some_and(|text| text.contains("Success")) =>
            {
                input["command"].as_str().unwrap_or_default().lines().filter_map(patched).collect()
            }
            _ => Vec::new(),
        };
        named.into_iter().map(|path| self.cwd.join(path)).collect()
    }
}

/// Cursor also runs the hooks in Claude Code's settings. Its tool calls don't name their chat, so
/// what its hooks saw could be put to no tick.
pub fn is_from_cursor(event: &str) -> bool {
    event.contains("\"cursor_version\"")
        && serde_json::from_str::<Value>(event.trim_start_matches('\u{feff}'))
            .is_ok_and(|event| event.get("cursor_version").is_some())
}

fn patched(line: &str) -> Option<&str> {
    let (action, path) = line.strip_prefix("*** ")?.split_once(": ")?;
    matches!(action, "Add File" | "Update File" | "Move to" | "Delete File").then(|| path.trim())
}
