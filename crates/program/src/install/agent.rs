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

    fn folder(self) -> PathBuf {
        self.moved_folder().unwrap_or_else(|| home::user().join(format!(".{}", self.word())))
    }

    pub fn is_present(self) -> bool {
        self.folder().is_dir() || process::on_path(self.word()).is_some()
    }

    pub fn files(self) -> Vec<(PathBuf, Part)> {
        let folder = self.folder();
        match self {
            Self::Claude => vec![
                (
                    self.moved_folder().unwrap_or_else(home::user).join(".claude.json"),
                    Part::JsonServer,
                ),
                (folder.join("settings.json"), Part::ClaudeSettings),
            ],
            Self::Codex => vec![
                (folder.join("config.toml"), Part::TomlServer),
                (folder.join("hooks.json"), Part::CodexHooks),
            ],
            Self::Cursor => vec![(folder.join("mcp.json"), Part::JsonServer)],
        }
    }
}
