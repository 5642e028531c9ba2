//! What the default branch says of a task: merged, reverted, or nothing yet.

use evidence::GitState;
use evidence::wire::Followed;

use super::fate::Fate;
use super::history::History;
use super::pulls::Pulls;
use super::{Follower, Repository};

/// What the default branch shows of some work, and on which of its commits.
pub type Landing = (Fate, Option<String>);

impl Follower<'_> {
    /// Takes in what the default branch shows. True if that says all there is to say.
    pub(super) fn settle(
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

pub fn landing(history: &History<'_>, repository: &Repository) -> Option<Landing> {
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
