//! Needs and parents never form a loop, since nothing in one could ever be ready.
//!
//! Each item has a start and an end (see [`Edge`]), and a loop is a cycle among those. Done and
//! deleted items count too: they can come back.

use std::collections::{HashMap, HashSet};

use super::{Draft, Edge, Step, Want, refuse};
use crate::{Item, ItemId, Refusal};

type Moment = (ItemId, Edge);

/// Items that each wait on the next; the last is the first again.
pub(super) struct Loop {
    pub path: Vec<ItemId>,
    /// The need that breaks the loop when dropped: an item, and what it needs.
    pub weakest: (ItemId, ItemId),
}

impl Draft<'_> {
    /// Refuses if the needs or parents that these items were given close a loop.
    pub fn refuse_loops(&self, rewired: &[ItemId]) -> Step<()> {
        let Some(found) = self.find_loops(rewired)?.into_iter().next() else { return Ok(()) };
        let path = found.path.iter().filter_map(|&id| self.loaded(id)).map(Item::mention);
        refuse(Refusal::Loop { path: path.collect() })
    }

    /// Finds loops through these items until dropping every weakest need would leave none.
    pub fn find_loops(&self, rewired: &[ItemId]) -> Step<Vec<Loop>> {
        let through_stored = self.may_loop_through_stored(rewired)?;
        if through_stored {
            let items = rewired.iter().filter_map(|&id| self.loaded(id));
            let moments = items.flat_map(|item| waits_to_start(item).chain([(item.id, Edge::End)]));
            let stored = moments.filter(|&(id, _)| self.stored(id).is_some());
            self.need(stored.map(|(id, edge)| Want::Upstream(id, edge)))?;
        }
        let mut search = Search::new(self, through_stored);
        for &id in rewired {
            search.explore((id, Edge::End));
        }
        Ok(search.loops)
    }

    /// Stored items wait on new ones only as their ancestors, and a loop comes back into a family
    /// only by a need on one of its members. So most changes can be cleared without loading more.
    fn may_loop_through_stored(&self, rewired: &[ItemId]) -> Step<bool> {
        let items: Vec<_> = rewired.iter().filter_map(|&id| self.loaded(id)).collect();
        let is_stored = |item: &Item| self.stored(item.id).is_some();
        if items.iter().all(|item| !is_stored(item) && item.needs.is_empty()) {
            return Ok(false);
        }
        let (mut joins_stored, mut is_needed) = (false, false);
        for item in items {
            let family = self.ancestors(item.id)?.into_iter().chain([item]);
            for member in family {
                joins_stored |= is_stored(member);
                is_needed |= member.derived.was_needed;
            }
            // Its subtasks are not loaded, and any of them may be needed.
            is_needed |= is_stored(item) && item.derived.had_subtasks;
        }
        Ok(joins_stored && is_needed)
    }
}

fn waits_to_start(item: &Item) -> impl Iterator<Item = Moment> {
    let needs = item.needs.iter().map(|need| (need.id, Edge::End));
    needs.chain(item.parent.map(|parent| (parent, Edge::Start)))
}

/// A depth-first search with its own stack, since a chain of needs can be as long as the project.
struct Search<'a> {
    draft: &'a Draft<'a>,
    through_stored: bool,
    /// The path so far, each moment with those that it has yet to visit.
    path: Vec<(Moment, Vec<Moment>)>,
    on_path: HashMap<Moment, usize>,
    cleared: HashSet<Moment>,
    dropped: HashSet<(ItemId, ItemId)>,
    loops: Vec<Loop>,
}

impl<'a> Search<'a> {
    fn new(draft: &'a Draft<'a>, through_stored: bool) -> Self {
        Self {
            draft,
            through_stored,
            path: Vec::new(),
            on_path: HashMap::new(),
            cleared: HashSet::new(),
            dropped: HashSet::new(),
            loops: Vec::new(),
        }
    }

    fn explore(&mut self, from: Moment) {
        self.visit(from);
        while let Some((moment, ahead)) = self.path.last_mut() {
            let moment = *moment;
            match ahead.pop() {
                Some(next) => match self.on_path.get(&next) {
                    Some(&start) => self.close_loop(start, next),
                    None => self.visit(next),
                },
                None => {
                    self.cleared.insert(moment);
                    self.unwind_to(self.path.len() - 1);
                }
            }
        }
    }

    fn visit(&mut self, moment @ (id, edge): Moment) {
        let in_scope = self.through_stored || self.draft.stored(id).is_none();
        let item = self.draft.loaded(id).filter(|_| in_scope && !self.cleared.contains(&moment));
        let Some(item) = item else { return };
        let ahead = match edge {
            Edge::Start => waits_to_start(item)
                .filter(|&(next, edge)| edge == Edge::Start || !self.dropped.contains(&(id, next)))
                .collect(),
            Edge::End => {
                let subtasks = self.draft.loaded_subtasks(id).into_iter();
                subtasks.map(|item| (item.id, Edge::End)).chain([(id, Edge::Start)]).collect()
            }
        };
        self.on_path.insert(moment, self.path.len());
        self.path.push((moment, ahead));
    }

    /// Records the loop from `start` on, and backs up to before its weakest need.
    fn close_loop(&mut self, start: usize, closing: Moment) {
        // An import can hold thousands of long loops, and only the first is ever shown whole.
        let shown = if self.loops.is_empty() { usize::MAX } else { 0 };
        let moment = |at: usize| self.path.get(at).map_or(closing, |(moment, _)| *moment);
        let is_need = |&at: &usize| (moment(at).1, moment(at + 1).1) == (Edge::Start, Edge::End);
        let is_new = |&at: &usize| self.draft.stored(moment(at).0).is_none();
        let mut needs = (start..self.path.len()).rev().filter(is_need);
        let weakest = needs.clone().find(is_new).or_else(|| needs.next());
        let weakest = weakest.expect("parents alone form no loop");

        let mut path: Vec<_> =
            (start..=self.path.len()).take(shown).map(|at| moment(at).0).collect();
        path.dedup();
        if let [only] = path[..] {
            path.push(only);
        }
        let need = (moment(weakest).0, moment(weakest + 1).0);
        self.dropped.insert(need);
        self.loops.push(Loop { path, weakest: need });
        self.unwind_to(weakest + 1);
    }

    fn unwind_to(&mut self, length: usize) {
        for (moment, _) in self.path.drain(length..) {
            self.on_path.remove(&moment);
        }
    }
}
