//! Looks for a task's marks in commits.

use std::cell::RefCell;
use std::collections::HashMap;
use std::rc::Rc;

use super::files;
use super::marks::{File, Mark};
use super::work::Part;
use crate::git::{Commit, Git, Version};

/// For each of a part's marks, file by file, whether it holds.
#[derive(Clone)]
pub struct Held(pub Vec<Vec<bool>>);

impl Held {
    fn each(&self) -> impl Iterator<Item = bool> {
        self.0.iter().flatten().copied()
    }

    pub fn all(&self) -> bool {
        self.each().all(|held| held)
    }

    /// Whether some mark holds here that does not in `other`.
    pub fn gains_on(&self, other: &Self) -> bool {
        self.each().zip(other.each()).any(|(here, there)| here && !there)
    }

    /// The marks that hold in either.
    pub fn or(&self, other: &Self) -> Self {
        let file =
            |(a, b): (&Vec<bool>, &Vec<bool>)| a.iter().zip(b).map(|(a, b)| *a || *b).collect();
        Self(self.0.iter().zip(&other.0).map(file).collect())
    }
}

pub struct History<'a> {
    pub git: Git<'a>,
    pub part: &'a Part,
    by_commit: RefCell<HashMap<Option<String>, Rc<Held>>>,
    by_version: RefCell<HashMap<(usize, Version), Vec<bool>>>,
}

impl<'a> History<'a> {
    pub fn new(git: Git<'a>, part: &'a Part) -> Self {
        Self { git, part, by_commit: RefCell::default(), by_version: RefCell::default() }
    }

    /// `None` stands for the time before the first commit.
    pub fn at(&self, commit: Option<&str>) -> Option<Rc<Held>> {
        let key = commit.map(str::to_owned);
        if let Some(held) = self.by_commit.borrow().get(&key) {
            return Some(held.clone());
        }
        let versions: Vec<_> = files::versions_at(self.git, commit, &self.part.paths())?
            .into_iter()
            .enumerate()
            .collect();
        let mut known = self.by_version.borrow_mut();
        let (indexes, unread): (Vec<_>, Vec<_>) =
            versions.iter().filter(|it| !known.contains_key(*it)).cloned().unzip();
        for (index, file) in indexes.into_iter().zip(files::read(self.git, &unread)?) {
            known.insert((index, file.version.clone()), self.part.files[index].held_in(&file));
        }
        let held = Rc::new(Held(versions.iter().map(|version| known[version].clone()).collect()));
        self.by_commit.borrow_mut().insert(key, held.clone());
        Some(held)
    }

    pub fn of(&self, commit: &str) -> Option<Rc<Held>> {
        self.at(Some(commit))
    }

    pub fn in_files(&self, files: &[File]) -> Held {
        Held(self.part.files.iter().zip(files).map(|(marks, file)| marks.held_in(file)).collect())
    }

    pub fn files(&self, commit: Option<&str>) -> Option<Vec<File>> {
        files::at(self.git, commit, &self.part.paths())
    }

    /// The files as the task left them.
    pub fn own_files(&self) -> Option<Vec<File>> {
        files::read(
            self.git,
            &self.part.files.iter().map(|file| file.after.clone()).collect::<Vec<_>>(),
        )
    }

    /// How many of the marks that show the work hold, and out of how many. What it added shows it;
    /// only of work that added nothing does what it took away.
    pub fn traces(&self, held: &Held) -> (usize, usize) {
        let marks = || self.part.files.iter().flat_map(|file| &file.marks).zip(held.each());
        let is_added =
            |(mark, made): &(Mark, bool)| *made && !matches!(mark, Mark::Exists | Mark::Executable);
        let any_added = marks().any(|(mark, _)| is_added(mark));
        let telling = marks().filter(|(mark, _)| !any_added || is_added(mark));
        telling.fold((0, 0), |(some, all), (_, held)| (some + usize::from(held), all + 1))
    }

    pub fn has_trace(&self, commit: &str) -> Option<bool> {
        Some(self.traces(&*self.of(commit)?).0 > 0)
    }

    /// The commits that touched the task's files since it left the default branch, parents first.
    pub fn commits(&self, range: &[&str]) -> Option<Vec<Commit>> {
        let fork = self.part.fork.iter().map(|fork| format!("^{fork}")).collect::<Vec<_>>();
        let range: Vec<&str> =
            fork.iter().map(String::as_str).chain(range.iter().copied()).collect();
        self.git.commits(&range, &self.part.paths())
    }

    /// The same of everything that `starts` lead to, such as `--all`, since the work began.
    pub fn recent_commits(&self, starts: &[&str]) -> Option<Vec<Commit>> {
        self.commits(&[&[format!("--since=@{}", self.part.began).as_str()], starts].concat())
    }

    /// Whether the commit made some of the work.
    pub fn adds(&self, commit: &Commit) -> Option<bool> {
        Some(!commit.is_merge() && self.of(&commit.id)?.gains_on(&*self.at(commit.parent())?))
    }
}
