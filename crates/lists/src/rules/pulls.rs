//! What follows from a pull request: a task's links, its verdict, its branch and its tick.

use std::collections::HashMap;

use evidence::{GitState, PullState, Verdict, wire::Followed};

use super::{Changes, Draft, Facts, Halt, Step, Turn, Want};
use crate::{
    Branch, Item, ItemId, Key, Kind, Letter, Link, Pull, Round, Tie, What,
    criteria::{self, Criterion, Judged},
};

/// A pull request as it now is, and all that ties it to tasks.
#[derive(Clone, Debug)]
pub struct Sighting {
    pub pull: Pull,
    /// What its own words say. None if those are not to be read again.
    pub named: Option<HashMap<Key, Tie>>,
    pub given: HashMap<ItemId, Tie>,
    /// The tasks that have it already.
    pub linked: Vec<ItemId>,
}

/// What the program knows of ticked tasks.
#[derive(Debug, Default)]
pub struct Reported {
    pub followed: HashMap<ItemId, Followed>,
    /// The verdicts that differ now that the forge has the last word on their pull request.
    pub verdicts: HashMap<ItemId, Verdict>,
}

impl Sighting {
    /// Those that may be concerned. Most words in the shape of a key name no item.
    pub fn items(&self) -> Vec<ItemId> {
        let named = self.named.iter().flatten().map(|(key, _)| key.id);
        let mut all =
            Vec::from_iter(named.chain(self.given.keys().copied()).chain(self.linked.clone()));
        all.sort_unstable();
        all.dedup();
        all
    }
}

pub fn see_pull(
    facts: &Facts,
    turn: &Turn,
    seen: &Sighting,
    reported: &Reported,
) -> Result<Changes, Halt> {
    let (mut draft, mut tasks) = (Draft::new(facts, turn), seen.items());
    draft.need_items(tasks.iter().copied())?;
    tasks.retain(|&id| {
        draft.loaded(id).is_some_and(|it| it.kind() == Kind::Task && it.moved_to.is_none())
    });
    draft.need(tasks.iter().filter_map(|&id| draft.want_links(id)))?;
    for id in tasks {
        draft.link_pull(id, seen, reported)?;
    }
    draft.settle()?;
    draft.into_changes()
}

/// Holds a task's tick against the pull requests that it has.
pub fn weigh_pulls(
    facts: &Facts,
    turn: &Turn,
    id: ItemId,
    reported: &Reported,
) -> Result<Changes, Halt> {
    let mut draft = Draft::new(facts, turn);
    draft.need_items([id])?;
    if draft.loaded(id).is_some_and(|task| task.had_pulls) {
        let links = draft.links(id)?.to_vec();
        draft.apply_links(id, &links, &links, reported)?;
        draft.settle()?;
    }
    draft.into_changes()
}

impl Draft<'_> {
    pub fn want_links(&self, id: ItemId) -> Option<Want> {
        self.stored(id).filter(|item| item.had_pulls).map(|_| Want::Pulls(id))
    }

    pub fn links(&self, id: ItemId) -> Step<&[Link]> {
        self.need(self.want_links(id))?;
        Ok(self.changes.pulls.get(&id).or(self.facts.pulls.get(&id)).map_or(&[], Vec::as_slice))
    }

    /// What [`Self::criteria`] has to load.
    pub fn want_criteria(&self, id: ItemId) -> impl Iterator<Item = Want> {
        let own = self.stored(id).filter(|item| item.had_criteria).map(|_| Want::Criteria(id));
        own.into_iter().chain(self.facts.head.has_instructions.then_some(Want::Instructions))
    }

    pub fn criteria(&self, id: ItemId) -> Step<Vec<Criterion>> {
        let task = self.item(id)?;
        if task.kind() != Kind::Task {
            return Ok(Vec::new());
        }
        self.need(self.want_criteria(id))?;
        let notes = [&self.facts.notes, &self.new_notes].into_iter().filter_map(|all| all.get(&id));
        let instructions = self.facts.instructions.as_ref().map_or("", |it| &it.text);
        Ok(criteria::of_task(task, notes.flatten(), instructions))
    }

    /// For the reply to an agent whose tick this change is.
    pub fn judge_tick(&self, id: ItemId) -> Step<(Vec<Judged>, Vec<Pull>)> {
        let task = self.item(id)?;
        if task.review.is_none() || !self.stored(id).is_some_and(Item::is_open) {
            return Ok(Default::default());
        }
        let pulls = Round::of(task, self.links(id)?).counted();
        let evidence = self.facts.gathered.get(&id).map(|it| &it.evidence);
        let judged = criteria::judge(&self.criteria(id)?, evidence, &pulls);
        Ok((judged, pulls.into_iter().filter(|pull| pull.is_red()).cloned().collect()))
    }

    fn link_pull(&mut self, id: ItemId, seen: &Sighting, reported: &Reported) -> Step<()> {
        let (task, pull, before) = (self.item(id)?, &seen.pull, self.links(id)?.to_vec());
        let old = before.iter().find(|link| link.pull.is(pull));
        // A key outlives a move out of the backlog, but "e-mail" is not one.
        let of_task = |named: &HashMap<Key, Tie>| {
            [task.list, Letter::BACKLOG]
                .iter()
                .filter_map(|&list| named.get(&Key { list, id }))
                .max()
                .copied()
        };
        let has_ended = matches!(pull.state, PullState::Merged | PullState::Closed);
        let seen_ended = old.filter(|it| it.pull.state == pull.state).and_then(|it| it.seen_ended);
        let new = Link {
            pull: Pull { may_be_stale: old.is_some_and(|it| it.pull.may_be_stale), ..pull.clone() },
            named: seen.named.as_ref().map_or(old.and_then(|it| it.named), of_task),
            given: seen.given.get(&id).copied().max(old.and_then(|it| it.given)),
            seen_ended: has_ended.then(|| seen_ended.unwrap_or(self.turn.now)),
        };
        let new = Some(new).filter(|new| new.named.or(new.given).is_some());
        if old.is_none() && new.is_none() {
            return Ok(());
        }
        let mut links = before.clone();
        links.retain(|link| !link.pull.is(pull));
        links.extend(new.clone());
        links.sort_by(|a, b| {
            (&a.pull.repository, a.pull.number).cmp(&(&b.pull.repository, b.pull.number))
        });
        if links != before {
            self.touch(id)?.had_pulls = true;
            self.changes.pulls.insert(id, links.clone());
            self.tell_of_pull(id, pull, old, new.as_ref())?;
        }
        self.close_by_merge(id, &before, &links)?;
        self.apply_links(id, &before, &links, reported)
    }

    /// One check of thirty that has ended is no event. The task's own agent hears the rest.
    fn tell_of_pull(
        &mut self,
        id: ItemId,
        pull: &Pull,
        old: Option<&Link>,
        new: Option<&Link>,
    ) -> Step<()> {
        let gist = |it: &Link| (it.tie(), it.pull.in_brief(), it.pull.review, it.pull.head.clone());
        if old.map(gist) == new.map(gist) {
            return Ok(());
        }
        let task = self.item(id)?;
        let ticker = task.done.as_ref().and_then(|done| done.by.session());
        let is_red = |link: &Link| link.tie() > Tie::Mention && link.pull.is_red();
        let was_red = old.is_some_and(|old| is_red(old) && old.pull.head == pull.head);
        let counts = Round::of(task, self.links(id)?).counted().iter().any(|it| it.is(pull));
        let fails_tick = ticker.is_some() && counts && new.is_some_and(is_red) && !was_red;
        let audience = (!fails_tick).then(|| Vec::from_iter(task.holder().or(ticker)));
        let (tie, review) = (new.map(Link::tie), pull.review);
        let what = What::ForgePull { pull: pull.in_brief(), tie, review, fails_tick };
        self.log(Some(id), what).audience = audience;
        Ok(())
    }

    /// Open subtasks are work that the merge says nothing of.
    fn close_by_merge(&mut self, id: ItemId, before: &[Link], links: &[Link]) -> Step<()> {
        let task = self.item(id)?;
        let is_due = task.is_open() && task.derived.open_subtasks == 0;
        let Some(pull) = Round::of(task, links).closing().filter(|_| is_due) else { return Ok(()) };
        if Round::of(task, before).closing().is_none() {
            let note =
                self.add_note(id, None, Some(&format!("Closed by the merge of {}", pull.url)))?;
            self.finish(id, note)?;
            self.repeat_if_ticked(id)?;
        }
        Ok(())
    }

    fn apply_links(
        &mut self,
        id: ItemId,
        before: &[Link],
        links: &[Link],
        reported: &Reported,
    ) -> Step<()> {
        let task = self.item(id)?;
        let Some(done) = task.done.as_ref().filter(|_| !task.came_in_done()) else { return Ok(()) };
        let (round, was) = (Round::of(task, links), Round::of(task, before).branch());
        let branch = match (reported.followed.get(&id), round.branch()) {
            // A person has counted it done, or it was ticked after the revert.
            (None, Some(now))
                if now.reverted && done.branch.is_none() && was.as_ref() == Some(&now) =>
            {
                None
            }
            (None, now) => now,
            // The program follows the work's own lines, and so knows more, but for a merge that it
            // was not running to see.
            (Some(followed), Some(now)) if now.state != GitState::Pushed => {
                let is_news = match followed.state {
                    GitState::Merged => now.reverted && was.as_ref() != Some(&now),
                    _ if followed.reverted => was.is_some_and(|was| was.reverted),
                    _ => round.holds(followed, done.at),
                };
                if is_news {
                    Some(Branch { name: followed.branch.clone(), ..now })
                } else {
                    done.branch.clone()
                }
            }
            (Some(_), _) => done.branch.clone(),
        };
        let (moves, by_program) = (branch != done.branch, done.reported());
        if task.review.is_some() {
            self.judge(id, reported.verdicts.get(&id).copied().or(by_program), round.verdict())?;
        }
        if moves { self.move_branch(id, branch.as_ref()) } else { Ok(()) }
    }
}
