//! Questions about commits.

use serde::{Deserialize, Serialize};

use super::Git;

#[derive(Clone, Debug)]
pub struct Commit {
    pub id: String,
    pub parents: Vec<String>,
    pub message: String,
}

impl Commit {
    pub fn parent(&self) -> Option<&str> {
        self.parents.first().map(String::as_str)
    }

    pub fn is_merge(&self) -> bool {
        self.parents.len() > 1
    }

    /// Whether its message says that it takes something back.
    pub fn is_revert(&self) -> bool {
        let subject = self.message.lines().next().unwrap_or_default().to_lowercase();
        let verbs = ["revert", "undo", "back out", "roll back", "rollback"];
        verbs.iter().any(|verb| subject.starts_with(verb)) || self.reverted().next().is_some()
    }

    /// The commits that `git revert` named in its message.
    pub fn reverted(&self) -> impl Iterator<Item = &str> {
        let rests = self.message.split("This reverts commit ").skip(1);
        let ids = rests.filter_map(|rest| rest.split(|c: char| !c.is_ascii_hexdigit()).next());
        ids.filter(|id| evidence::wire::is_commit(id))
    }
}

/// An entry of a checkout's reflog.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct HeadMove {
    pub to: String,
    /// In seconds since 1970.
    pub at: i64,
    /// Such as `commit (amend)`, without the message.
    pub action: String,
}

impl HeadMove {
    /// Whether it put new work in a commit, as opposed to bringing in or rearranging commits.
    pub fn is_authored(&self) -> bool {
        let verb = self.action.split(' ').next().unwrap_or_default();
        matches!(verb, "commit" | "cherry-pick" | "revert" | "am")
            && !self.action.contains("(merge)")
    }
}

impl Git<'_> {
    /// Where this checkout's head has been, newest first.
    pub fn head_moves(&self) -> Option<Vec<HeadMove>> {
        let log = self.text(&[
            "log",
            "-g",
            "-n1000",
            "--date=unix",
            "--format=%H %gd %gs",
            "HEAD",
            "--",
        ])?;
        let read = |line: &str| {
            let [to, name, subject] = line.splitn(3, ' ').collect::<Vec<_>>()[..] else {
                return None;
            };
            let at = name.rsplit_once('{')?.1.trim_end_matches('}').parse().ok()?;
            Some(HeadMove { to: to.to_owned(), at, action: subject.split(':').next()?.to_owned() })
        };
        Some(log.lines().filter_map(read).collect())
    }

    /// The commits in `range` that touch `paths`, or all without any, parents first.
    pub fn commits(&self, range: &[&str], paths: &[&str]) -> Option<Vec<Commit>> {
        let options =
            ["log", "-z", "--full-history", "--topo-order", "--reverse", "--format=%H %P%n%B"];
        let log = self.text(&[&options[..], range, &["--"], paths].concat())?;
        let read = |entry: &str| {
            let (ids, message) = entry.split_once('\n').unwrap_or((entry, ""));
            let mut ids = ids.split_whitespace().map(str::to_owned);
            Some(Commit { id: ids.next()?, parents: ids.collect(), message: message.to_owned() })
        };
        log.split_terminator('\0').map(read).collect()
    }

    /// Whether `commit` is `other` or in its history.
    pub fn reaches(&self, commit: &str, other: &str) -> Option<bool> {
        self.holds(&["merge-base", "--is-ancestor", commit, other])
    }

    pub fn merge_base(&self, one: &str, other: &str) -> Option<String> {
        self.text(&["merge-base", one, other])
    }

    pub fn has_commit(&self, id: &str) -> bool {
        self.holds(&["cat-file", "-e", &format!("{id}^{{commit}}")]) == Some(true)
    }

    pub fn is_shallow(&self) -> Option<bool> {
        Some(self.text(&["rev-parse", "--is-shallow-repository"])? == "true")
    }
}
