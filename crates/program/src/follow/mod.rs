//! Works out what became of a ticked task's own changes. In doubt, nothing changes.

mod assemble;
mod fate;
mod files;
mod history;
mod lost;
mod marks;
mod pulls;
mod repository;
mod undone;
mod whereabouts;
mod work;

use evidence::wire::{self, Followed};
use evidence::{Diff, GitState};

use self::fate::Fate;
use self::history::History;
use self::pulls::Pulls;
pub use self::repository::Repository;
pub use self::undone::Doubts;
pub use self::work::Shelf;
use self::work::{Part, Work};
use crate::git::Gh;
use crate::ledger::repository_name;
use crate::link::Link;

pub struct Follower<'a> {
    link: &'a Link,
    repository: &'a Repository,
    shelf: &'a Shelf,
    gh: Gh<'a>,
    /// Whether to ask `gh` about the branches of other clones.
    asks_about_others: bool,
}

/// What the default branch shows of some work, and on which of its commits.
type Landing = (Fate, Option<String>);

impl<'a> Follower<'a> {
    pub fn new(
        link: &'a Link,
        repository: &'a Repository,
        shelf: &'a Shelf,
        asks_about_others: bool,
    ) -> Self {
        Self { link, repository, shelf, gh: Gh::new(&link.checkout.root), asks_about_others }
    }

    /// The task as the repository now shows it.
    pub fn look(&mut self, task: &Followed) -> Followed {
        let mut now = task.clone();
        // These came from the server, and go into git's arguments.
        let own_commits = task.diff.iter().flat_map(|diff| &diff.commits);
        let mut commits =
            [&task.work, &task.proof, &task.place.head].into_iter().flatten().chain(own_commits);
        if !commits.all(|commit| wire::is_commit(commit)) {
            return now;
        }
        if task.place.clone_id == self.link.clone_id {
            self.look_at_own(&mut now);
        } else if self.is_same_repository(task) {
            self.look_at_others(&mut now);
        }
        now
    }

    /// A project can have several repositories, and two clones of one can differ in name.
    fn is_same_repository(&self, task: &Followed) -> bool {
        ["", &repository_name(self.link)].contains(&task.place.repository.as_str())
            || task.work.as_ref().is_some_and(|work| self.repository.git().has_commit(work))
    }

    fn look_at_own(&mut self, task: &mut Followed) -> Option<()> {
        let kept = self.shelf.read(task.tick).filter(|work| work.source == Work::source_of(task));
        let mut work = kept.or_else(|| Work::assemble(task, self.repository))?;
        if work.parts.is_empty() {
            // A tick from 0.1.0 has no reports to go by, only a commit that was ahead of the default branch.
            task.empty = task.place.snapshot.is_some();
            let is_in =
                |target: &String| self.repository.git().reaches(task.work.as_ref()?, target);
            if !self.repository.refs.is_default(&task.branch)
                && self.repository.targets.first().and_then(is_in) == Some(true)
            {
                (task.state, task.reverted) = (GitState::Merged, false);
            }
            return None;
        }
        let looked = self.follow(task, &mut work);
        work.last = Some(task.clone());
        self.shelf.write(task.tick, &work).ok().and(looked)
    }

    fn follow(&mut self, task: &mut Followed, work: &mut Work) -> Option<()> {
        let is_here = |part: &Part| part.checkout.clone == self.repository.checkout.clone;
        let open = |part: &Part| match is_here(part) {
            true => Some(self.repository.clone()),
            false => Repository::open(&part.checkout, part.superproject.as_ref()),
        };
        work.parts.sort_by_key(|part| !is_here(part));
        let repositories: Vec<Repository> = work.parts.iter().map(open).collect::<Option<_>>()?;
        let histories = work
            .parts
            .iter()
            .zip(&repositories)
            .map(|(part, it)| (History::new(it.git(), part), it));
        let histories: Vec<_> = histories.collect();
        let (history, repository) = histories.first()?;
        let mut diff = Diff {
            added: work.parts.iter().map(|part| part.added).sum(),
            removed: work.parts.iter().map(|part| part.removed).sum(),
            ..task.diff.clone().unwrap_or_default()
        };
        task.diff = Some(diff.clone());

        let spot = history.whereabouts(repository, &task.branch)?;
        let upstream =
            self.repository.refs.local(&task.branch).and_then(|branch| branch.upstream.clone());
        let pushed_as = spot.iter().flat_map(|spot| spot.pushed_as.clone());
        work.heads.extend(
            pushed_as
                .chain(upstream.map(|(_, name)| name).filter(|_| task.state == GitState::Pushed)),
        );
        let spot_name = spot
            .as_ref()
            .and_then(|spot| spot.branch.clone())
            .filter(|name| is_here(history.part) && wire::fits(name));
        let names =
            work.heads.iter().cloned().chain(spot_name.clone()).chain([task.branch.clone()]);
        let pulls = pulls::ask(
            &mut self.gh,
            names,
            task,
            self.repository,
            Some(history).filter(|it| is_here(it.part)),
        );
        task.pull_request = pulls.shown.clone().or(task.pull_request.take());

        let landings: Vec<Landing> =
            histories.iter().map(|(history, it)| landing(history, it)).collect::<Option<_>>()?;
        let is_own_proof = work.last.as_ref().is_some_and(|last| last.proof == task.proof);
        let was_merged = task.state == GitState::Merged;
        let is_settled = self.settle(task, &landings, &pulls, is_own_proof)?;
        if is_settled {
            if let Some((_, Some(target))) = landings.first().filter(|(fate, _)| fate.is_in())
                && history.describe(&mut diff, target, repository, true).is_some()
            {
                let pushed = spot_name.filter(|name| {
                    !was_merged
                        && self.repository.refs.is_default(&task.branch)
                        && !self.repository.refs.is_default(name)
                });
                task.branch = pushed.unwrap_or_else(|| task.branch.clone());
                task.work = diff.commits.last().filter(|_| histories.len() == 1).cloned();
                task.diff = Some(diff);
            }
            return Some(());
        }

        let unmerged = histories.iter().zip(&landings).filter(|(_, (fate, _))| !fate.is_in());
        let spots: Vec<_> = unmerged
            .map(|((history, it), _)| history.whereabouts(it, &task.branch))
            .collect::<Option<_>>()?;
        let was_pushed = task.state == GitState::Pushed || !work.heads.is_empty();
        if spots.iter().all(Option::is_some) {
            let is_pushed = spots.iter().flatten().all(|spot| !spot.pushed_as.is_empty());
            task.state = if is_pushed { GitState::Pushed } else { GitState::OnBranch };
            task.branch = spot_name.unwrap_or_else(|| task.branch.clone());
            let tip = spot.and_then(|spot| spot.tip);
            if tip
                .as_ref()
                .and_then(|tip| history.describe(&mut diff, tip, repository, is_pushed))
                .is_none()
            {
                (diff.commits, diff.url) = (Vec::new(), None);
            }
            let is_whole =
                |tip: &String| histories.len() == 1 && history.of(tip).is_some_and(|it| it.all());
            (task.work, task.diff, task.reverted) = (tip.filter(is_whole), Some(diff), false);
        } else if task.state != GitState::Lost && !work.presumed && !pulls.keeps_it {
            work.heads.insert(task.branch.clone());
            let is_nowhere = |(history, it): &(History, &Repository)| {
                history.is_nowhere(it, &work.heads, was_pushed) == Some(true)
            };
            if histories.iter().all(is_nowhere) {
                task.state = GitState::Lost;
            } else if was_merged {
                task.state = GitState::OnBranch;
            }
            work.heads.retain(|name| was_pushed || *name != task.branch);
        }
        if let Some(parent) = pulls.parent.filter(|_| task.state != GitState::Lost) {
            (task.state, task.branch) = (GitState::Pushed, parent);
        }
        // The server takes merged work back only with the commit that shows it gone.
        task.proof = self.repository.targets.first().filter(|_| was_merged).cloned();
        Some(())
    }

    /// Another computer's work is known here only by its commits, and is never called lost.
    fn look_at_others(&mut self, task: &mut Followed) -> Option<()> {
        let git = self.repository.git();
        let commits = task.diff.iter().flat_map(|diff| &diff.commits);
        let step = |commit: &String| {
            (git.text(&["rev-parse", "-q", "--verify", &format!("{commit}^")]), commit.clone())
        };
        let steps: Vec<_> = commits.map(step).collect();
        let part = task
            .work
            .as_ref()
            .and_then(|last| assemble::of_commits(git, &self.repository.checkout, &steps, last));
        let part = part.filter(|part| !part.files.is_empty());
        let history = part.as_ref().map(|part| History::new(git, part));
        let names = self.asks_about_others.then(|| task.branch.clone());
        let pulls = pulls::ask(&mut self.gh, names, task, self.repository, history.as_ref());
        task.pull_request = pulls.shown.clone().or(task.pull_request.take());

        let is_shared = self.repository.refs.remote.is_some();
        let landing =
            history.as_ref().filter(|_| is_shared).and_then(|it| landing(it, self.repository));
        let landing = landing.filter(|(fate, _)| match fate {
            // Its commits may hold others' work too, so only a revert of a whole commit counts.
            Fate::Reverted(commit) => commit.reverted().next().is_some(),
            Fate::In | Fate::Out => true,
        });
        self.settle(task, &[landing.unwrap_or((Fate::Out, None))], &pulls, false).map(drop)
    }

    /// Takes in what the default branch shows. True if that says all there is to say.
    fn settle(
        &self,
        task: &mut Followed,
        landings: &[Landing],
        pulls: &Pulls,
        is_own_proof: bool,
    ) -> Option<bool> {
        let (git, targets) = (self.repository.git(), &self.repository.targets);
        let is_settled = task.state == GitState::Merged || task.reverted;
        let has_proof = task
            .proof
            .as_ref()
            .filter(|_| is_settled)
            .map(|proof| targets.iter().any(|it| git.reaches(proof, it) == Some(true)));
        let is_rewritten =
            task.proof.as_ref().filter(|_| has_proof == Some(false)).is_some_and(|proof| {
                git.has_commit(proof)
                    && (is_own_proof
                        || targets.iter().all(|it| git.reaches(it, proof) == Some(false)))
            });
        if has_proof == Some(false) && !is_rewritten {
            return Some(true);
        }
        let is_reverted = landings.iter().any(|(fate, _)| matches!(fate, Fate::Reverted(_)));
        let by_pull = pulls.landed.as_ref().filter(|_| !is_rewritten && !task.reverted);
        let is_in =
            landings.iter().skip(usize::from(by_pull.is_some())).all(|(fate, _)| fate.is_in());
        let state = match () {
            () if is_reverted => GitState::Lost,
            () if is_in => GitState::Merged,
            () => return Some(is_settled && !is_rewritten),
        };
        if (task.state, task.reverted) != (state, is_reverted) || is_rewritten {
            let is_seen_here = is_reverted || landings.first()?.0.is_in();
            let here = landings
                .first()?
                .1
                .clone()
                .filter(|it| targets.contains(it))
                .or(targets.first().cloned());
            task.proof =
                if is_seen_here { here } else { by_pull?.merge_commit().map(str::to_owned) };
            (task.state, task.reverted) = (state, is_reverted);
        }
        Some(true)
    }
}

fn landing(history: &History<'_>, repository: &Repository) -> Option<Landing> {
    let mut best = (Fate::Out, None);
    for target in &repository.targets {
        match history.fate_through_others(target)? {
            Fate::Out => {}
            Fate::In if !matches!(best.0, Fate::Out) => {}
            fate => best = (fate, Some(target.clone())),
        }
    }
    Some(best)
}
