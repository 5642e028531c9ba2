//! The open items that wait on one another: for their needs, and as parents for their subtasks.

use std::{
    cmp::Reverse,
    collections::{HashMap, HashSet},
};

use accounts::Access;
use lists::{Item, ItemId};
use store::Node;

use crate::{Fault, Work};

#[derive(Debug, Default)]
pub struct Plan {
    /// In the order of the lists.
    pub steps: Vec<PlanStep>,
    /// More items wait, or are waited on, than these.
    pub more: bool,
}

#[derive(Debug)]
pub struct PlanStep {
    pub item: Item,
    /// The steps that it waits on. The end of the longest chain that leads to it is always among them.
    pub after: Vec<usize>,
    /// How many more items it waits on.
    pub left_out: usize,
}

/// What each item waits on.
type Graph = HashMap<ItemId, Vec<ItemId>>;

impl Work {
    /// The first `most` waiting items with the chains that lead to them, from their starts.
    pub async fn plan(&self, access: &Access, most: usize) -> Result<Plan, Fault> {
        let (mut tx, entry) = self.look(access).await?;
        let lists = Vec::from_iter(entry.head.lists.iter().map(|list| list.letter));
        let mut waiting = tx.first_with_unmet_needs(&lists, most + 1).await?;
        let is_cut = waiting.len() > most;
        waiting.truncate(most);

        let graph = graph(tx.nodes_before(&waiting).await?);
        let shown = choose(&graph, &waiting, most);
        let mut items = tx.items(&shown).await?;
        tx.commit().await?;

        items.sort_by(|a, b| (a.list.order(), &a.place).cmp(&(b.list.order(), &b.place)));
        let at: HashMap<_, _> = items.iter().enumerate().map(|(at, item)| (item.id, at)).collect();
        let step = |item: Item| {
            let all = &graph[&item.id];
            let after: Vec<_> = all.iter().filter_map(|id| at.get(id).copied()).collect();
            PlanStep { left_out: all.len() - after.len(), after, item }
        };
        let more = is_cut || items.len() < graph.len();
        Ok(Plan { steps: items.into_iter().map(step).collect(), more })
    }
}

fn graph(mut nodes: Vec<Node>) -> Graph {
    nodes.sort_by(|a, b| a.place.cmp(&b.place));
    let needs = |node: &Node| (node.id, node.waits_on.iter().map(|key| key.id).collect());
    let mut graph: Graph = nodes.iter().map(needs).collect();
    for node in &nodes {
        if let Some(before) = node.parent.and_then(|parent| graph.get_mut(&parent)) {
            before.push(node.id);
        }
    }
    graph
}

/// Up to three items for each of `most`, none without the longest chain that leads to it, so that each
/// is drawn at its true step. Of what an item waits on, the farthest `most / 2` are followed.
fn choose(graph: &Graph, waiting: &[ItemId], most: usize) -> Vec<ItemId> {
    let mut depths: HashMap<ItemId, usize> = HashMap::new();
    for id in starts_first(graph, waiting) {
        let before = graph[&id].iter().filter_map(|need| depths.get(need));
        depths.insert(id, before.max().map_or(0, |depth| depth + 1));
    }
    let mut followed = graph.clone();
    if graph.len() > 3 * most {
        for before in followed.values_mut() {
            before.sort_by_key(|id| Reverse(depths.get(id)));
            before.truncate(most.div_ceil(2));
        }
    }
    let mut shown = starts_first(&followed, waiting);
    shown.truncate(3 * most);
    // The cut may have taken all that waits on one of the last.
    let needed: HashSet<_> = shown.iter().flat_map(|id| &graph[id]).copied().collect();
    shown.retain(|id| needed.contains(id) || !graph[id].is_empty());
    shown
}

/// `ends` and all that they wait on, each after what it waits on. A chain may be as long as a project,
/// so this does not recurse.
fn starts_first(graph: &Graph, ends: &[ItemId]) -> Vec<ItemId> {
    let (mut order, mut seen) = (Vec::new(), HashSet::new());
    let mut stack: Vec<_> = ends.iter().rev().map(|&id| (id, false)).collect();
    while let Some((id, is_reached)) = stack.pop() {
        if is_reached {
            order.push(id);
        } else if let Some(before) = graph.get(&id).filter(|_| seen.insert(id)) {
            stack.push((id, true));
            stack.extend(before.iter().rev().map(|&id| (id, false)));
        }
    }
    order
}
