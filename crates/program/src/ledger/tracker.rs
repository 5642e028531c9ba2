//! Keeps up with one repository: a checkout, or a submodule of it.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::authored::{Edit, Interval};
use super::snapshot::{Snapshot, Stamp};
use super::sums::{Nesting, Sums};
use crate::checkout::{Checkout, own_git_folder};
use crate::git::{Change, Git, HeadMove};

/// So many entries find our place in a reflog again, though entries can repeat.
const LANDMARK: usize = 3;

#[derive(Default, Serialize, Deserialize)]
pub(super) struct Tracker {
    pub snapshot: Snapshot,
    pub sums: Sums,
    /// The reflog's newest entries at the last look.
    landmark: Vec<HeadMove>,
    /// Of the reflogs of the head and of the stash.
    stamps: [Option<Stamp>; 2],
    stashed: BTreeMap<String, Change>,
}

/// What a look at a repository found.
#[derive(Default)]
pub(super) struct Found {
    pub edits: Vec<Edit>,
    /// The head that the edits began from.
    pub base: Option<String>,
    /// A branch was merged in.
    pub merged: bool,
}

fn stamps(checkout: &Checkout) -> [Option<Stamp>; 2] {
    let head =
        own_git_folder(&checkout.root).and_then(|folder| Stamp::of(&folder.join("logs/HEAD")));
    let stash = ["logs/refs/stash", "reftable/tables.list"];
    [head, stash.iter().find_map(|file| Stamp::of(&checkout.clone.join(file)))]
}

impl Tracker {
    /// The repository as it was at `since`, in nanoseconds, as far as its reflog and its files'
    /// times tell: an agent can be at work in a checkout before any hook has seen it.
    pub fn reaching_back(git: Git<'_>, checkout: &Checkout, since: Option<i64>) -> Option<Self> {
        let mut tracker = Self { stamps: stamps(checkout), ..Self::default() };
        tracker.snapshot = tracker.look(git, checkout)?;
        let moves = git.head_moves().unwrap_or_default();
        let recent =
            moves.iter().take_while(|it| since.is_some_and(|since| it.at >= since / 1_000_000_000));
        // The oldest entry made the checkout.
        let back = recent.count().min(moves.len().saturating_sub(1));
        tracker.landmark = moves.iter().skip(back).take(LANDMARK).cloned().collect();
        if back > 0 {
            (tracker.snapshot.head, tracker.stamps[0]) = (Some(moves[back].to.clone()), None);
        }
        let is_old = |path: &String| {
            since.is_none_or(|since| Stamp::last_change(&git.root.join(path)) < since)
        };
        tracker.snapshot.dirty.retain(|path, _| is_old(path));
        Some(tracker)
    }

    fn look(&self, git: Git<'_>, checkout: &Checkout) -> Option<Snapshot> {
        match checkout.has_git() {
            true => Snapshot::take(git, git.status()?, &self.snapshot),
            false => Snapshot::of_folder(git.root, git.limit),
        }
    }

    /// Looks at all files. If git can't tell, nothing changes here, and the next look makes up for it.
    pub fn advance(
        &mut self,
        git: Git<'_>,
        checkout: &Checkout,
        nesting: Nesting,
    ) -> Option<Found> {
        let stamps = stamps(checkout);
        let new = self.look(git, checkout)?;
        let is_still = (stamps[0].is_some() || !checkout.has_git()) && stamps[0] == self.stamps[0];
        let log =
            if is_still { self.landmark.clone() } else { git.head_moves().unwrap_or_default() };
        // A commit that was made while we looked would be half seen.
        (self::stamps(checkout) == stamps).then_some(())?;
        let known = (0..log.len())
            .find(|&at| !self.landmark.is_empty() && log[at..].starts_with(&self.landmark));
        let last_seen = self.landmark.first().map_or(0, |last| last.at);
        let known = known.unwrap_or_else(|| log.iter().take_while(|it| it.at > last_seen).count());
        let moves: Vec<HeadMove> = log[..known].iter().rev().cloned().collect();

        // The old head is gone if its branch was, and git has cleaned up since.
        let moved = git.changes(self.snapshot.head.as_deref(), new.head.as_deref());
        if moved.is_none() && self.snapshot.head.as_ref().is_some_and(|head| !git.has_commit(head))
        {
            *self = Self::reaching_back(git, checkout, None)?;
            return Some(Found::default());
        }
        let (moved, stash_changed) = (moved?, stamps[1] != self.stamps[1]);
        let interval = Interval {
            old: &self.snapshot,
            new: &new,
            moved: &moved,
            moves: &moves,
            stash_changed,
        };
        let edits = interval.edits(git, &mut self.stashed)?;
        let first = moves.iter().position(HeadMove::is_authored).unwrap_or(moves.len());
        let base = moves[..first].last().map(|last| last.to.clone()).or(self.snapshot.head.take());
        self.sums.apply(&moved, nesting);
        (self.snapshot, self.stamps) = (new, stamps);
        self.landmark = log.into_iter().take(LANDMARK).collect();
        Some(Found { edits, base, merged: moves.iter().any(|it| it.action.starts_with("merge ")) })
    }

    /// Looks only at `paths`, which is quick in any repository. `None` if git has been at work too.
    pub fn advance_paths(
        &mut self,
        git: Git<'_>,
        checkout: &Checkout,
        paths: &[&str],
    ) -> Option<Found> {
        (checkout.has_git() && stamps(checkout) == self.stamps).then_some(())?;
        let part = Snapshot::take(git, git.status_of(paths)?, &self.snapshot)?;
        (part.head == self.snapshot.head).then_some(())?;
        let mut new = self.snapshot.clone();
        new.dirty.retain(|path, _| !paths.contains(&path.as_str()));
        new.dirty.extend(part.dirty);
        let moved = &BTreeMap::new();
        let interval =
            Interval { old: &self.snapshot, new: &new, moved, moves: &[], stash_changed: false };
        let edits = interval.edits(git, &mut self.stashed)?;
        self.snapshot = new;
        Some(Found { edits, base: part.head, merged: false })
    }
}
