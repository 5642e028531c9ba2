//! Adds edits up to a task's work.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use evidence::wire::Followed;

use super::marks::{self, File, FileMarks, Mark, Marks};
use super::work::{Part, Work};
use super::{Repository, files};
use crate::checkout::Checkout;
use crate::git::{Branch, Git, Version};
use crate::home;
use crate::ledger::journal::{self, Entry, Means};
use crate::ledger::{Edit, Snapshot};

/// Commits may be dated a little before the work, by a slow clock or a rebase that keeps dates.
const MARGIN: i64 = 86_400;

/// What a file's edits add up to.
#[derive(Default)]
struct Sum {
    marks: Marks,
    /// The marks that were made by someone who had the task earlier.
    inherited: BTreeSet<Mark>,
    /// How many more of each line there are.
    lines: HashMap<String, i64>,
    after: Version,
    /// The agent is known to have written it, and not just as a command's output.
    is_meant: bool,
}

impl Sum {
    fn add(&mut self, git: Git<'_>, edit: &Edit, inherited: bool) -> Option<()> {
        let changes = [&edit.change].into_iter().chain(&edit.besides);
        let versions: Vec<Version> =
            changes.flat_map(|it| [it.before.clone(), it.after.clone()]).collect();
        let files = files::read(git, &versions)?;
        let (own, besides) = files.split_at(2);
        let (mut made, mut lines) = (marks::between(&own[0], &own[1]), more_lines(own));
        for earlier in besides.chunks(2) {
            let carried = marks::between(&earlier[0], &earlier[1]);
            made.retain(|mark, made| carried.get(mark) != Some(made));
            for (line, more) in more_lines(earlier) {
                lines
                    .entry(line)
                    .and_modify(|own| *own = (*own - more).clamp(0.min(*own), 0.max(*own)));
            }
        }
        match inherited {
            true => self.inherited.extend(made.keys().cloned()),
            false => self.inherited.retain(|mark| !made.contains_key(mark)),
        }
        marks::compose(&mut self.marks, made);
        lines
            .into_iter()
            .for_each(|(line, more)| *self.lines.entry(line.to_owned()).or_default() += more);
        self.after.clone_from(&edit.change.after);
        Some(())
    }

    fn held_in(&self, file: &File) -> Vec<bool> {
        marks::held(self.marks.iter().map(|(mark, made)| (mark, *made)), file)
    }

    /// Drops what was given up before the tick. `elsewhere` has the file on the task's other
    /// branches and in stashes, where work may wait.
    fn prune(&mut self, ticked: Option<&File>, elsewhere: &[File], at_fork: &File) {
        let here = ticked.map(|file| self.held_in(file));
        let others: Vec<_> = elsewhere.iter().map(|file| self.held_in(file)).collect();
        let (landed, mut index) = (self.held_in(at_fork), 0);
        let mut dropped = BTreeSet::new();
        self.marks.retain(|mark, _| {
            let is_here = here.as_ref().is_none_or(|here| here[index]);
            let kept = match self.inherited.contains(mark) {
                true => is_here && !landed[index],
                false => is_here || others.iter().any(|other| other[index]),
            };
            index += 1;
            dropped.extend((!kept).then(|| mark.clone()));
            kept
        });
        self.lines.retain(|line, _| !dropped.contains(&Mark::Line(line.trim().to_owned())));
        if let Some(file) = ticked.filter(|file| self.held_in(file).iter().all(|held| *held)) {
            let text = file.text.as_deref().unwrap_or_default();
            let counts = count_lines(text);
            for (line, more) in &mut self.lines {
                *more = (*more).min(counts.get(line.as_str()).copied().unwrap_or_default());
            }
            self.after.clone_from(&file.version);
        }
        // That a file is gone says all there is to say of it.
        if self.marks.get(&Mark::Exists) == Some(&false) {
            self.marks = Marks::from([(Mark::Exists, false)]);
        }
    }
}

fn count_lines(text: &str) -> HashMap<&str, i64> {
    let mut counts = HashMap::new();
    text.lines().for_each(|line| *counts.entry(line).or_default() += 1);
    counts
}

/// How many more of each line the second file has than the first.
fn more_lines(pair: &[File]) -> HashMap<&str, i64> {
    let [before, mut more] =
        [0, 1].map(|at| count_lines(pair[at].text.as_deref().unwrap_or_default()));
    before.into_iter().for_each(|(line, count)| *more.entry(line).or_default() -= count);
    more.retain(|_, more| *more != 0);
    more
}

/// Edits in one repository, oldest first, each with whether it is inherited.
fn part(entries: &[(Entry, bool)], ticked: Option<&Snapshot>) -> Option<Part> {
    let own = || entries.iter().filter(|(_, inherited)| !inherited).map(|(entry, _)| entry);
    let (first, last) = (own().next().or(entries.first().map(|it| &it.0))?, &entries.last()?.0);
    let repository = Repository::open(&last.checkout, last.superproject.as_ref())?;
    let git = repository.git();
    let mut sums: BTreeMap<&str, Sum> = BTreeMap::new();
    for (entry, inherited) in entries {
        for edit in &entry.edits {
            let sum = sums.entry(&edit.path).or_default();
            sum.add(git, edit, *inherited)?;
            sum.is_meant |= match entry.means {
                Means::Tool => true,
                Means::Command => !evidence::is_output(&edit.path),
                Means::Unseen => false,
            };
        }
    }
    let dirty = |path: &str| ticked.and_then(|it| it.dirty.get(path));
    let is_stray = sums.iter().all(|(path, sum)| !sum.is_meant && dirty(path).is_some());
    if sums.values().any(|sum| sum.is_meant) {
        sums.retain(|path, sum| {
            sum.is_meant || dirty(path).is_none_or(|it| it.committed.is_some())
        });
    }

    let paths: Vec<&str> = sums.keys().copied().collect();
    let base = first.base.clone().filter(|base| git.has_commit(base));
    let fork = base.as_ref().map(|base| {
        repository
            .targets
            .first()
            .and_then(|target| git.merge_base(base, target))
            .unwrap_or_else(|| base.clone())
    });
    let at_fork = files::at(git, fork.as_deref(), &paths)?;
    let in_snapshot = ticked.map(|snapshot| files::read(git, &snapshot.versions(git, &paths)?));
    let in_snapshot = in_snapshot.map_or(Some(None), |files| files.map(Some))?;
    // Work is often branched off only after it is written.
    let grew_from_it = |branch: &&Branch| {
        let is_recent = branch.remote.is_none() && branch.at >= first.at - MARGIN;
        is_recent && base.as_ref().is_some_and(|base| git.reaches(base, &branch.tip) == Some(true))
    };
    let branches = own().filter_map(|entry| repository.refs.local(entry.branch.as_ref()?));
    let branches = branches.chain(repository.refs.branches.iter().filter(grew_from_it));
    let branches =
        branches.filter(|branch| ticked.is_none_or(|it| it.branch.as_ref() != Some(&branch.name)));
    let tips: BTreeSet<String> =
        branches.map(|branch| branch.tip.clone()).chain(git.stashes()?).collect();
    let mut elsewhere: Vec<_> =
        tips.iter().map(|tip| files::at(git, Some(tip), &paths)).collect::<Option<_>>()?;
    let others: BTreeSet<_> = own()
        .map(|entry| &entry.checkout.root)
        .filter(|root| **root != last.checkout.root)
        .collect();
    elsewhere.extend(others.into_iter().filter_map(|root| files::in_worktree(git, root, &paths)));

    let mut part = Part {
        checkout: last.checkout.clone(),
        superproject: last.superproject.clone(),
        began: entries.first()?.0.at - MARGIN,
        base,
        fork,
        files: Vec::new(),
        is_stray,
        added: 0,
        removed: 0,
    };
    for (index, (path, mut sum)) in sums.into_iter().enumerate() {
        // A stash of untracked files holds only those, and does not say that the rest are gone.
        let others = elsewhere
            .iter()
            .map(|files| files[index].clone())
            .filter(|it| it.version.is_some() || sum.after.is_none());
        sum.prune(
            in_snapshot.as_ref().map(|files| &files[index]),
            &others.collect::<Vec<_>>(),
            &at_fork[index],
        );
        if !sum.marks.is_empty() {
            let total =
                |sign: i64| sum.lines.values().map(|more| (more * sign).max(0)).sum::<i64>();
            part.added += u32::try_from(total(1)).ok()?;
            part.removed += u32::try_from(total(-1)).ok()?;
            part.files.push(FileMarks {
                path: path.to_owned(),
                marks: sum.marks.into_iter().collect(),
                after: sum.after,
            });
        }
    }
    Some(part)
}

/// The work behind some reports. `None` if git could not tell.
pub fn of_reports(
    inherited: &[String],
    own: &[String],
    snapshots: &[(Checkout, Snapshot)],
) -> Option<Vec<Part>> {
    let ids = inherited.iter().map(|id| (id, true)).chain(own.iter().map(|id| (id, false)));
    let mut by_clone: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for (entry, inherited) in ids.filter_map(|(id, inherited)| Some((Entry::read(id)?, inherited)))
    {
        by_clone.entry(entry.checkout.clone.clone()).or_default().push((entry, inherited));
    }
    let mut parts = Vec::new();
    for (clone, entries) in &by_clone {
        let ticked = snapshots.iter().find(|(checkout, _)| checkout.clone == *clone);
        let is_left_behind = ticked.is_none() && entries.iter().all(|(_, inherited)| *inherited);
        if !is_left_behind && clone.exists() && entries[0].0.checkout.has_git() {
            parts.push(part(entries, ticked.map(|(_, snapshot)| snapshot))?);
        }
    }
    // Work in a submodule is followed through whichever commit of it comes to be pinned.
    let inner: Vec<_> = parts
        .iter()
        .filter(|it| !it.files.is_empty())
        .filter_map(|it| it.superproject.clone())
        .collect();
    for part in &mut parts {
        part.files.retain(|file| {
            !inner.iter().any(|(_, prefix)| prefix.trim_end_matches('/') == file.path)
        });
    }
    parts.retain(|part| !part.files.is_empty());
    Some(parts)
}

/// The changes from each of some commits to another, as far as `last` still has them.
pub fn of_commits(
    git: Git<'_>,
    checkout: &Checkout,
    steps: &[(Option<String>, String)],
    last: &str,
) -> Option<Part> {
    let at = git.text(&["log", "-1", "--format=%ct", &steps.first()?.1])?.parse().ok()?;
    let entry = |(old, new): &(Option<String>, String)| {
        let changes = git.changes(old.as_deref(), Some(new))?.into_iter();
        let changes = changes.filter(|(path, _)| !evidence::is_litter(path));
        let edits =
            changes.map(|(path, change)| Edit { path, change, besides: Vec::new() }).collect();
        let (checkout, base) = (checkout.clone(), old.clone());
        Some((
            Entry {
                checkout,
                superproject: None,
                branch: None,
                base,
                at,
                means: Means::Tool,
                edits,
            },
            false,
        ))
    };
    let entries: Vec<_> = steps.iter().map(entry).collect::<Option<_>>()?;
    part(&entries, Some(&Snapshot { head: Some(last.to_owned()), ..Snapshot::default() }))
}

impl Work {
    pub fn source_of(task: &Followed) -> String {
        home::digest(format!("{:?} {:?}", task.changes, task.place))
    }

    /// For a task that was ticked in this clone.
    pub fn assemble(task: &Followed, repository: &Repository) -> Option<Self> {
        let changes = &task.changes;
        let snapshots = task.place.snapshot.as_deref().map(journal::snapshots).unwrap_or_default();
        let mut parts = of_reports(&changes.inherited, &changes.own, &snapshots)?;
        let presumed = parts.is_empty();
        if parts.is_empty() {
            parts = of_reports(&[], &changes.presumed, &snapshots)?;
        }
        // A task can be to finish a branch that was written elsewhere.
        let ticked = task.work.as_ref().or(task.place.head.as_ref());
        if let (true, Some(head), Some(target)) =
            (parts.is_empty(), ticked, repository.targets.first())
            && !repository.refs.is_default(&task.branch)
        {
            let git = repository.git();
            let step = (git.merge_base(head, target), head.clone());
            parts.extend(
                of_commits(git, &repository.checkout, &[step], head)
                    .filter(|it| !it.files.is_empty()),
            );
        }
        Some(Self { source: Self::source_of(task), parts, presumed, ..Self::default() })
    }
}
