//! The branch and the changed files of a checkout.

use std::collections::BTreeMap;

use super::{Blob, Git, Version};

#[derive(Default)]
pub struct Status {
    pub branch: Option<String>,
    pub head: Option<String>,
    /// What is modified, deleted or untracked.
    pub dirty: BTreeMap<String, Entry>,
}

#[derive(Default)]
pub struct Entry {
    pub committed: Version,
    /// The working file's mode as git takes it. Untracked files have none.
    pub mode: Option<u32>,
}

impl Git<'_> {
    pub fn status(&self) -> Option<Status> {
        self.status_of(&[])
    }

    /// Without `paths`, of the whole checkout.
    pub fn status_of(&self, paths: &[&str]) -> Option<Status> {
        let command = ["status", "--porcelain=v2", "--branch", "--no-ahead-behind", "--no-renames"];
        let options = ["--ignore-submodules=all", "-uall", "-z", "--"];
        let mut status = Status::default();
        for entry in self.text(&[&command[..], &options, paths].concat())?.split('\0') {
            let fields = |count| entry.splitn(count, ' ').collect::<Vec<_>>();
            let mut tracked = |path: &str, committed, mode: &str| {
                let mode = u32::from_str_radix(mode, 8).ok().filter(|mode| *mode != 0);
                status.dirty.insert(path.to_owned(), Entry { committed, mode });
            };
            match entry.get(..2) {
                Some("1 ") => {
                    let [_, _, _, old, _, mode, id, _, path] = fields(9)[..] else { return None };
                    tracked(path, Blob::parse(old, id), mode);
                }
                Some("u ") => {
                    let [_, _, _, _, old, _, mode, _, id, _, path] = fields(11)[..] else {
                        return None;
                    };
                    tracked(path, Blob::parse(old, id), mode);
                }
                Some("? ") => _ = status.dirty.entry(entry[2..].to_owned()).or_default(),
                _ => match fields(3)[..] {
                    [_, "branch.oid", head] if head != "(initial)" => {
                        status.head = Some(head.into());
                    }
                    [_, "branch.head", name] if name != "(detached)" => {
                        status.branch = Some(name.into());
                    }
                    _ => {}
                },
            }
        }
        Some(status)
    }
}
