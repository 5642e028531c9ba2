//! Reads a repository, and never changes or fetches it.
//!
//! Every answer is an `Option`, where `None` is "git could not tell". It is never taken for "no".

mod ci;
mod gh;
mod history;
mod objects;
mod refs;
mod remote;
mod status;

use std::path::Path;
use std::process::Command;
use std::time::Duration;

pub use self::gh::{Gh, Pull, try_gh};
pub use self::history::{Commit, HeadMove};
pub use self::objects::{Blob, Change, Version, kept_objects};
pub use self::refs::{Branch, Refs};
pub use self::status::Status;
use crate::process::{self, Finished};

#[derive(Clone, Copy)]
pub struct Git<'a> {
    pub root: &'a Path,
    /// For each command.
    pub limit: Duration,
}

impl Git<'_> {
    fn command(&self, arguments: &[&str]) -> Command {
        let mut command = Command::new("git");
        command.current_dir(self.root).args(["--no-optional-locks", "--literal-pathspecs"]);
        command.args(["-c", "log.showSignature=false", "-c", "log.follow=false"]);
        command.args(["-c", "color.ui=never"]).args(arguments);
        command.env("GIT_NO_LAZY_FETCH", "1");
        for name in ["GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE"] {
            command.env_remove(name);
        }
        command
    }

    fn run(&self, arguments: &[&str]) -> Option<Finished> {
        process::run(&mut self.command(arguments), Vec::new(), self.limit)
    }

    fn output(&self, command: &mut Command, input: Vec<u8>) -> Option<Vec<u8>> {
        let finished = process::run(command, input, self.limit);
        finished.filter(|finished| finished.code == 0).map(|finished| finished.output)
    }

    pub fn text(&self, arguments: &[&str]) -> Option<String> {
        let output = self.output(&mut self.command(arguments), Vec::new())?;
        Some(String::from_utf8_lossy(&output).trim_end_matches('\n').to_owned())
    }

    /// Whether a commit or a push runs scripts of the repository's.
    pub fn has_hooks(&self) -> Option<bool> {
        let folder = self.root.join(self.text(&["rev-parse", "--git-path", "hooks"])?);
        Some(
            ["pre-commit", "post-commit", "pre-push"].iter().any(|name| folder.join(name).exists()),
        )
    }

    /// For commands that answer by exiting 0 or 1.
    fn holds(&self, arguments: &[&str]) -> Option<bool> {
        match self.run(arguments)?.code {
            0 => Some(true),
            1 => Some(false),
            _ => None,
        }
    }
}
