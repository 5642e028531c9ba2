//! What a client's name tells us.

/// A word in a client's name or `User-Agent`, and the agent that it stands for. The first match
/// counts: Cursor calls itself `cursor-vscode`.
const AGENTS: [(&str, &str); 10] = [
    ("claude", "claude"),
    ("anthropic", "claude"),
    ("codex", "codex"),
    ("cursor", "cursor"),
    ("openai", "chatgpt"),
    ("chatgpt", "chatgpt"),
    ("gemini", "gemini"),
    ("copilot", "copilot"),
    ("visual studio code", "vscode"),
    ("vscode", "vscode"),
];

pub const CLAUDE_CODE: &str = "claude-code";

/// The agent behind a client that we know.
pub fn agent_of(client: &str) -> Option<&'static str> {
    let client = client.to_lowercase();
    AGENTS.iter().find(|(word, _)| client.contains(word)).map(|(_, agent)| *agent)
}

/// The hosted Claude and ChatGPT. Their transport ids are new for each call, or shared between
/// chats, or used again after a DELETE, and they may not recover from a 404.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Hosted {
    Claude,
    ChatGpt,
}

impl Hosted {
    /// By `clientInfo.name` or `User-Agent`.
    pub fn named(client: &str) -> Option<Self> {
        let client = client.to_lowercase();
        let is = |names: &[&str]| names.iter().any(|name| client.starts_with(name));
        let claude = is(&["anthropic/", "claude-ai", "claude-user"]).then_some(Self::Claude);
        claude.or_else(|| is(&["openai-mcp"]).then_some(Self::ChatGpt))
    }

    pub fn client_name(self) -> &'static str {
        match self {
            Self::Claude => "claude-ai",
            Self::ChatGpt => "openai-mcp",
        }
    }

    /// An id that only carries the client's name. It is stored nowhere, so it never expires.
    pub fn transport_id(self) -> String {
        format!("{}.{:016x}", self.client_name(), rand::random::<u64>())
    }

    pub fn of_transport_id(id: &str) -> Option<Self> {
        Self::named(id.split_once('.')?.0)
    }
}
