//! The agents that `install` knows, and where each keeps its settings.

use std::path::PathBuf;

use super::entries::Part;
use crate::{home, process};

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
pub enum Agent {
    Claude,
    Codex,
    Cursor,
}

impl Agent {
    pub const ALL: [Self; 3] = [Self::Claude, Self::Codex, Self::Cursor];

    pub fn word(self) -> &'static str {
        match self {
            Self::Claude => "claude",
            Self::Codex => "codex",
            Self::Cursor => "cursor",
        }
    }

    pub fn title(self) -> &'static str {
        match self {
            Self::Claude => "Claude Code",
            Self::Codex => "Codex",
            Self::Cursor => "Cursor",
        }
    }

    fn moved_folder(self) -> Option<PathBuf> {
        match self {
            Self::Claude => home::setting("CLAUDE_CONFIG_DIR").map(PathBuf::from),
            Self::Codex => home::setting("CODEX_HOME").map(PathBuf::from),
            Self::Cursor => None,
        }
    }

    pub fn folder(self) -> PathBuf {
        self.moved_folder().unwrap_or_else(|| home::user().join(format!(".{}", self.word())))
    }

    pub fn is_present(self) -> bool {
        self.folder().is_dir() || process::on_path(self.word()).is_some()
    }

    /// The file that has the user's MCP servers.
    pub fn servers_file(self) -> PathBuf {
        match self {
            Self::Claude => self.moved_folder().unwrap_or_else(home::user).join(".claude.json"),
            Self::Codex => self.folder().join("config.toml"),
            Self::Cursor => self.folder().join("mcp.json"),
        }
    }

    pub fn hooks_file(self) -> Option<PathBuf> {
        match self {
            Self::Claude => Some(self.folder().join("settings.json")),
            Self::Codex => Some(self.folder().join("hooks.json")),
            Self::Cursor => None,
        }
    }

    pub(super) fn files(self) -> Vec<(PathBuf, Part)> {
        let parts: &[Part] = match self {
            Self::Claude => &[Part::ClaudeServer, Part::ClaudeSettings],
            Self::Codex => &[Part::CodexServer, Part::CodexHooks],
            Self::Cursor => &[Part::CursorServer],
        };
        let files = [self.servers_file()].into_iter().chain(self.hooks_file());
        files.zip(parts.iter().copied()).collect()
    }
}
