//! Works out what became of a ticked task's own changes. In doubt, nothing changes.

mod assemble;
mod fate;
mod files;
mod history;
mod landing;
mod lost;
mod marks;
mod others;
mod own;
mod pulls;
mod repository;
mod undone;
mod whereabouts;
mod work;

use evidence::wire::{self, Followed};

pub use self::repository::Repository;
pub use self::undone::Doubts;
pub use self::work::Shelf;
use crate::git::Gh;
use crate::link::Link;

pub struct Follower<'a> {
    link: &'a Link,
    repository: &'a Repository,
    shelf: &'a Shelf,
    gh: Gh<'a>,
    /// Whether to ask `gh` about the branches of other clones.
    asks_about_others: bool,
}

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
}
