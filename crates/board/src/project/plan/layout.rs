//! Places a graph without loops on a grid: each node to the right of all that it waits on.

use std::{cmp::Reverse, collections::BTreeSet};

#[derive(Clone, Debug, Default)]
pub struct Spot {
    pub column: usize,
    pub row: usize,
    /// Every node that waits on this one, however indirectly.
    pub holds_up: BTreeSet<usize>,
}

/// `needs[n]` holds the nodes that `n` waits on. What holds up most comes first.
pub fn place(needs: &[Vec<usize>]) -> Vec<Spot> {
    let nodes = 0..needs.len();
    let mut spots = vec![Spot::default(); needs.len()];
    // A path is no longer than the graph, so this ends even if a loop got in.
    for _ in nodes.clone() {
        let mut moved = false;
        for node in nodes.clone() {
            let column = needs[node].iter().map(|&need| spots[need].column + 1).max().unwrap_or(0);
            moved |= std::mem::replace(&mut spots[node].column, column) != column;
        }
        if !moved {
            break;
        }
    }
    let mut order: Vec<_> = nodes.collect();
    order.sort_by_key(|&node| Reverse(spots[node].column));
    for &node in &order {
        let behind = spots[node].holds_up.clone();
        for &need in &needs[node] {
            spots[need].holds_up.extend(behind.iter().chain([&node]));
        }
    }

    order.sort_by_key(|&node| (spots[node].column, Reverse(spots[node].holds_up.len())));
    let mut top = 0;
    while let Some(&first) = order.first() {
        let island = island(first, needs);
        let members: Vec<_> = order.extract_if(.., |node| island.contains(node)).collect();
        top = place_island(&members, needs, &mut spots, top);
    }
    spots
}

/// The nodes that are joined to `start`, in either direction.
fn island(start: usize, needs: &[Vec<usize>]) -> BTreeSet<usize> {
    let (mut found, mut unvisited) = (BTreeSet::from([start]), vec![start]);
    while let Some(node) = unvisited.pop() {
        let dependents = (0..needs.len()).filter(|&other| needs[other].contains(&node));
        let neighbours = needs[node].iter().copied().chain(dependents);
        unvisited.extend(neighbours.filter(|&other| found.insert(other)));
    }
    found
}

/// Puts each node as near as it can to the row of its nearest need, but not on a line that passes
/// through its column: that would read as a need. Gives the first free row.
fn place_island(members: &[usize], needs: &[Vec<usize>], spots: &mut [Spot], top: usize) -> usize {
    let last = members.iter().map(|&node| spots[node].column).max().unwrap_or(0);
    let mut bottom = top;
    for column in 0..=last {
        let wanted = |node: usize| {
            let nearest = needs[node].iter().filter(|&&need| spots[need].column + 1 == column);
            nearest.map(|&need| spots[need].row).min().unwrap_or(top)
        };
        let here = members.iter().filter(|&&node| spots[node].column == column);
        let mut here: Vec<_> = here.map(|&node| (wanted(node), node)).collect();
        here.sort_by_key(|&(row, _)| row);
        let beyond = members.iter().filter(|&&node| spots[node].column > column);
        let passing = beyond.flat_map(|&node| &needs[node]).map(|&need| &spots[need]);
        let lines: BTreeSet<_> =
            passing.filter(|need| need.column < column).map(|need| need.row).collect();
        let mut free = top;
        for (row, node) in here {
            free = free.max(row);
            while lines.contains(&free) {
                free += 1;
            }
            spots[node].row = free;
            free += 1;
        }
        bottom = bottom.max(free);
    }
    bottom
}
