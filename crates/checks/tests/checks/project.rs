//! A repository of several packages, in memory.

use std::collections::BTreeMap;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::rc::Rc;

use crewlist_checks::{Ending, Plan};
use evidence::{
    Content, Evidence, Package, Repository, Run, Seen, Site, Table, is_code, is_within,
};

const FILES: &[(&str, &str)] = &[
    ("README.md", ""),
    ("Makefile", "test:"),
    ("pyproject.toml", ""),
    ("app.py", ""),
    ("tests/test_a.py", ""),
    ("tests/test_b.py", ""),
    ("api/package.json", r#"{"name": "api", "scripts": {"test": "jest"}}"#),
    ("api/a.test.js", ""),
    (
        "web/package.json",
        r#"{"name": "@acme/web", "scripts": {"test": "jest", "test:all": "tsc && jest"}}"#,
    ),
    ("web/a.test.js", ""),
    ("site/package.json", r#"{"scripts": {"test": "eslint .", "test:none": "echo no tests"}}"#),
    ("rust/Cargo.toml", "[workspace]\n[package]\nname = \"top\""),
    ("rust/store/Cargo.toml", "[package]\nname = \"store\""),
    ("rust/store/lib.rs", ""),
    ("go/go.mod", ""),
    ("go/auth/auth.go", ""),
];

#[derive(Clone)]
pub struct Project {
    files: BTreeMap<String, String>,
    seen: Vec<Seen>,
}

impl Default for Project {
    fn default() -> Self {
        let files = FILES.iter().map(|&(path, text)| (path.to_owned(), text.to_owned()));
        Self { files: files.collect(), seen: Vec::new() }
    }
}

impl Project {
    pub fn runs(&self, line: &str, ending: Ending, output: &str) -> Vec<Run> {
        let site = |moves: &[String], _| {
            let folder = moves.iter().try_fold(String::new(), |folder, to| self.find(&folder, to));
            Some(Site { repository: Rc::new(self.clone()), folder })
        };
        Plan::of(&Table::default(), line)
            .map_or_else(Vec::new, |plan| plan.judge(ending, output, site))
    }

    /// Each step is `red COMMAND`, `green COMMAND`, `edit PATH` or `undo PATH`.
    pub fn after(steps: &[&str]) -> Evidence {
        let mut project = Self::default();
        for (verb, rest) in steps.iter().filter_map(|step| step.split_once(' ')) {
            if let "red" | "green" = verb {
                let runs = project.runs(rest, Ending::Exited(i32::from(verb == "red")), "");
                project.seen.extend(runs.into_iter().map(Seen::Run));
                continue;
            }
            let text = project.files.entry(rest.to_owned()).or_default();
            if verb == "edit" {
                text.push(' ');
            } else {
                _ = text.pop();
            }
            let packages = Vec::from_iter(Package::of(rest, &project));
            project.seen.push(Seen::Edited { paths: vec![rest.to_owned()], packages });
        }
        let folders = ["", "api", "web", "site", "rust", "rust/store", "go"];
        Evidence::gather(&project.seen, &folders.map(|folder| project.digest(folder)))
    }

    fn digest(&self, folder: &str) -> String {
        let code = self.files.iter().filter(|(path, _)| is_within(path, folder) && is_code(path));
        self.seal(&format!("{folder} {:?}", code.collect::<Vec<_>>()))
    }
}

impl Repository for Project {
    fn name(&self) -> String {
        "pebble".to_owned()
    }

    fn find(&self, folder: &str, typed: &str) -> Option<String> {
        let (folder, typed) =
            typed.strip_prefix("/repo/").map_or((folder, typed), |rest| ("", rest));
        let mut path = folder.to_owned();
        for part in Some(typed).filter(|it| !it.is_empty() && !it.starts_with('/'))?.split('/') {
            path = match part {
                "" | "." => path,
                ".." if path.is_empty() => return None,
                ".." => path.rsplit_once('/').map_or("", |(parent, _)| parent).to_owned(),
                _ => format!("{path}/{part}").trim_start_matches('/').to_owned(),
            };
            self.files.keys().any(|file| is_within(file, &path)).then_some(())?;
        }
        Some(path)
    }

    fn read(&self, path: &str) -> Option<String> {
        self.files.get(path).cloned()
    }

    fn folders_with(&self, name: &str) -> Vec<String> {
        let folders = self.files.keys().filter_map(|path| path.strip_suffix(name));
        folders.map(|folder| folder.trim_end_matches('/').to_owned()).collect()
    }

    fn seal(&self, text: &str) -> String {
        let mut hasher = DefaultHasher::new();
        text.hash(&mut hasher);
        hasher.finish().to_string()
    }

    fn content(&self, packages: &[&str]) -> Option<Content> {
        let packages = packages.iter().map(|folder| self.digest(folder)).collect();
        Some(Content { whole: self.digest(""), packages })
    }
}
