//! The branch and the changed files of a checkout.

use std::collections::BTreeSet;

use super::Git;

#[derive(Default)]
pub struct Status {
    pub branch: Option<String>,
    pub head: Option<String>,
    /// Modified, deleted or untracked.
    pub dirty: Vec<String>,
    pub untracked: BTreeSet<String>,
}

impl Git<'_> {
    pub fn status(&self) -> Option<Status> {
        let arguments = [
            "status",
            "--porcelain=v2",
            "--branch",
            "--no-ahead-behind",
            "--no-renames",
            "-uall",
            "-z",
        ];
        let mut status = Status::default();
        for entry in self.text(&arguments)?.split('\0') {
            let after =
                |fields: usize| entry.splitn(fields + 1, ' ').nth(fields).map(str::to_owned);
            match entry.split(' ').take(2).collect::<Vec<_>>()[..] {
                ["#", "branch.oid"] => status.head = after(2).filter(|head| head != "(initial)"),
                ["#", "branch.head"] => {
                    status.branch = after(2).filter(|name| name != "(detached)");
                }
                ["1", _] => status.dirty.extend(after(8)),
                ["u", _] => status.dirty.extend(after(10)),
                ["?", _] => status.untracked.extend(after(1)),
                _ => {}
            }
        }
        status.dirty.extend(status.untracked.iter().cloned());
        Some(status)
    }

    /// The files of commits made in this checkout since its head was `old`, as opposed to pulled in.
    pub fn committed_since(&self, old: &str) -> Option<Vec<String>> {
        let moves = self.reflog("HEAD")?;
        let since = &moves[..moves.iter().position(|(commit, _)| commit == old)?];
        let made = since
            .iter()
            .filter(|(_, action)| action.starts_with("commit") && !action.contains("(merge)"));
        let commits: String = made.map(|(commit, _)| format!("{commit}\n")).collect();
        let arguments =
            ["diff-tree", "--stdin", "--no-commit-id", "--name-only", "--root", "-r", "-z"];
        let names = self.bytes(&arguments, commits.into_bytes())?;
        Some(String::from_utf8_lossy(&names).split_terminator('\0').map(str::to_owned).collect())
    }

    /// Whether `branch` is the default one of a repository that has no remote.
    pub fn is_settled(&self, branch: &str) -> Option<bool> {
        Some(self.text(&["remote"])?.is_empty() && self.refs()?.default.as_deref() == Some(branch))
    }
}
