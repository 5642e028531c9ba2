//! Files' contents: in commits, and in the program's own store for what is not committed.

use std::collections::BTreeMap;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::Git;
use crate::home;

const SYMLINK: u32 = 0o120_000;
const SUBMODULE: u32 = 0o160_000;
/// Paths in one command line.
const AT_ONCE: usize = 500;

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Blob {
    pub mode: u32,
    pub id: String,
}

/// A path's content; `None` where there is no such file.
pub type Version = Option<Blob>;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Change {
    pub before: Version,
    pub after: Version,
}

impl Blob {
    /// Larger files are known by their ids alone.
    pub const LARGEST: u64 = 1 << 20;

    pub(super) fn parse(mode: &str, id: &str) -> Version {
        let mode = u32::from_str_radix(mode, 8).ok().filter(|mode| *mode != 0)?;
        Some(Self { mode, id: id.to_owned() })
    }

    pub fn link(id: String) -> Self {
        Self { mode: SYMLINK, id }
    }

    pub fn is_submodule(&self) -> bool {
        self.mode == SUBMODULE
    }
}

/// Where uncommitted content is kept, as git objects.
pub fn kept_objects() -> PathBuf {
    home::path("objects")
}

impl Git<'_> {
    /// The ids that these working files would have in a commit. With `keep`, stores their content.
    pub fn hash_files(&self, paths: &[&str], keep: bool) -> Option<Vec<String>> {
        home::make_parent(&kept_objects().join("info")).ok()?;
        let options: &[&str] =
            if keep { &["hash-object", "-w", "--"] } else { &["hash-object", "--"] };
        let mut ids = Vec::new();
        for paths in paths.chunks(AT_ONCE) {
            let mut command = self.command(&[options, paths].concat());
            let output =
                self.output(command.env("GIT_OBJECT_DIRECTORY", kept_objects()), Vec::new())?;
            ids.extend(String::from_utf8_lossy(&output).lines().map(str::to_owned));
        }
        (ids.len() == paths.len()).then_some(ids)
    }

    pub fn hash_bytes(&self, bytes: Vec<u8>) -> Option<String> {
        let output = self.output(&mut self.command(&["hash-object", "--stdin"]), bytes)?;
        Some(String::from_utf8_lossy(&output).trim_end().to_owned())
    }

    /// For each id its text, or `None` if it is missing, large or binary.
    pub fn texts(&self, ids: &[&str]) -> Option<Vec<Option<String>>> {
        let ask = |mode: &str, ids: &[&str]| {
            let mut command = self.command(&["cat-file", mode]);
            command.env("GIT_ALTERNATE_OBJECT_DIRECTORIES", format!("{:?}", kept_objects()));
            self.output(
                &mut command,
                ids.iter().flat_map(|id| [id, "\n"]).collect::<String>().into(),
            )
        };
        let headers = String::from_utf8(ask("--batch-check", ids)?).ok()?;
        let size = |header: &str| header.split_once(" blob ")?.1.parse().ok();
        let sizes: Vec<Option<usize>> = headers
            .lines()
            .map(|it| size(it).filter(|size| *size as u64 <= Blob::LARGEST))
            .collect();
        let wanted: Vec<&str> =
            ids.iter().zip(&sizes).filter_map(|(id, size)| size.map(|_| *id)).collect();
        let output = ask("--batch", &wanted)?;
        let mut rest = &output[..];
        let mut next = |size: usize| {
            let start = rest.iter().position(|byte| *byte == b'\n')? + 1;
            let content = rest.get(start..start + size)?;
            rest = rest.get(start + size + 1..)?;
            (!content.contains(&0)).then(|| String::from_utf8_lossy(content).into_owned())
        };
        (sizes.len() == ids.len()).then(|| sizes.into_iter().map(|size| next(size?)).collect())
    }

    /// The files of a commit that are at or under `paths`; all of them for the empty path.
    pub fn files(&self, commit: &str, paths: &[&str]) -> Option<BTreeMap<String, Blob>> {
        let mut files = BTreeMap::new();
        for paths in paths.chunks(AT_ONCE) {
            let paths = if paths.contains(&"") { &[] } else { paths };
            let listed = self
                .text(&[&["ls-tree", "-r", "-z", "--full-tree", commit, "--"], paths].concat())?;
            for entry in listed.split_terminator('\0') {
                let (about, path) = entry.split_once('\t')?;
                let [mode, _, id] = about.splitn(3, ' ').collect::<Vec<_>>()[..] else {
                    return None;
                };
                files.insert(path.to_owned(), Blob::parse(mode, id)?);
            }
        }
        Some(files)
    }

    /// What differs between two commits. `None` stands for the time before the first.
    pub fn changes(
        &self,
        old: Option<&str>,
        new: Option<&str>,
    ) -> Option<BTreeMap<String, Change>> {
        let all = |commit, change: fn(Blob) -> Change| {
            Some(
                self.files(commit, &[""])?
                    .into_iter()
                    .map(|(path, blob)| (path, change(blob)))
                    .collect(),
            )
        };
        let (old, new) = match (old, new) {
            _ if old == new => return Some(BTreeMap::new()),
            (Some(old), Some(new)) => (old, new),
            (Some(old), None) => {
                return all(old, |blob| Change { before: Some(blob), after: None });
            }
            (None, new) => return all(new?, |blob| Change { before: None, after: Some(blob) }),
        };
        let listed =
            self.text(&["diff-tree", "-r", "-z", "--no-renames", "--no-abbrev", old, new])?;
        let entries: Vec<&str> = listed.split_terminator('\0').collect();
        let change = |entry: &[&str]| {
            let fields: Vec<&str> = entry[0].trim_start_matches(':').split(' ').collect();
            let [old_mode, new_mode, old, new, _] = fields[..] else { return None };
            let change =
                Change { before: Blob::parse(old_mode, old), after: Blob::parse(new_mode, new) };
            Some((entry[1].to_owned(), change))
        };
        entries.chunks_exact(2).map(change).collect()
    }

    /// The folders of the working tree that hold a file of this name.
    pub fn folders_with(&self, name: &str) -> Option<Vec<String>> {
        let pattern = format!(":(glob)**/{name}");
        let listed = self.text(&[
            "--no-literal-pathspecs",
            "ls-files",
            "-z",
            "-co",
            "--exclude-standard",
            &pattern,
        ])?;
        let folder = |path: &str| path.rsplit_once('/').map_or("", |(folder, _)| folder).to_owned();
        Some(
            listed
                .split_terminator('\0')
                .map(folder)
                .filter(|it| evidence::wire::fits(it))
                .collect(),
        )
    }

    /// The files that have one of these lines, whatever its indent: in a commit, or else in the
    /// working tree.
    pub fn files_with(&self, lines: &[&str], commit: Option<&str>) -> Option<Vec<String>> {
        let escape =
            |c: char| if r"\^$.|?*+()[]{}".contains(c) { format!("\\{c}") } else { c.into() };
        let pattern = |line: &&str| {
            format!("^[[:space:]]*{}[[:space:]]*$\n", line.chars().map(escape).collect::<String>())
        };
        let mut command = self.command(&[
            "grep",
            "-l",
            "-z",
            "-I",
            "-E",
            "-f",
            "-",
            commit.unwrap_or("--untracked"),
        ]);
        let patterns: String = lines.iter().map(pattern).collect();
        let found = crate::process::run(&mut command, patterns.into(), self.limit)
            .filter(|it| it.code <= 1)?;
        let prefix = commit.map(|commit| format!("{commit}:")).unwrap_or_default();
        let names = String::from_utf8_lossy(&found.output);
        Some(
            names
                .split_terminator('\0')
                .map(|name| name.trim_start_matches(&prefix).to_owned())
                .collect(),
        )
    }
}
