//! Follows a task that was ticked in this clone, whose lines are known here.

use evidence::wire::{self, Followed};
use evidence::{Diff, GitState};

use super::history::History;
use super::landing::{Landing, landing};
use super::work::{Part, Work};
use super::{Follower, Repository, pulls};

impl Follower<'_> {
    pub(super) fn look_at_own(&mut self, task: &mut Followed) -> Option<()> {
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
        for (part, repository) in work.parts.iter_mut().zip(&repositories) {
            let history = History::new(repository.git(), part);
            let is_stray = part.is_stray && history.carriers()?.is_empty();
            (part.files, part.is_stray) = (history.refitted()?, is_stray);
        }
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
            let is_gone = histories.iter().all(is_nowhere);
            if is_gone && work.parts.iter().all(|part| part.is_stray) {
                task.empty = true;
            } else if is_gone {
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
}
