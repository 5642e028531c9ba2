//! A plan's rows as a tree.

use std::collections::HashMap;

use super::marks::{Marks, Scope};
use crate::{PlanItem, text};

pub(super) struct Outline<'a> {
    by_reference: HashMap<&'a str, usize>,
    parents: Vec<Option<usize>>,
    /// Rows with each parent before its subtasks, and otherwise in the plan's order.
    order: Vec<usize>,
    pub marks: Vec<Marks>,
    dropped: Vec<bool>,
}

impl<'a> Outline<'a> {
    pub fn of(rows: &'a [PlanItem], scope: Scope, warnings: &mut Vec<String>) -> Self {
        let mut by_reference = HashMap::new();
        for (row, reference) in
            rows.iter().enumerate().filter_map(|(at, r)| Some((at, r.reference.as_deref()?)))
        {
            if *by_reference.entry(reference).or_insert(row) != row {
                let id = text::excerpt(reference);
                warnings
                    .push(format!("The id {id} is used more than once; links go to its first row"));
            }
        }
        let parent = |row: &PlanItem| by_reference.get(row.parent.as_deref()?).copied();
        let mut parents: Vec<_> = rows.iter().map(parent).collect();
        for row in break_cycles(&mut parents) {
            let title = text::excerpt(&rows[row].title);
            warnings
                .push(format!("\"{title}\" is its own ancestor, so it was left without a parent"));
        }
        let order = parents_first(&parents);
        let marks = Marks::of_rows(rows, &parents, &order, scope);
        Self { by_reference, parents, order, marks, dropped: vec![false; rows.len()] }
    }

    pub fn row(&self, reference: &str) -> Option<usize> {
        self.by_reference.get(reference).copied()
    }

    pub fn parent(&self, row: usize) -> Option<usize> {
        self.parents[row]
    }

    pub fn in_order(&self) -> Vec<usize> {
        self.order.clone()
    }

    /// Leaves a row out, and with it all below it.
    pub fn drop_row(&mut self, row: usize) {
        self.dropped[row] = true;
    }

    pub fn is_dropped(&self, row: usize) -> bool {
        self.dropped[row]
    }
}

/// Cuts one row of each cycle from its parent, and gives those rows.
fn break_cycles(parents: &mut [Option<usize>]) -> Vec<usize> {
    let (mut reached_from, mut cut) = (vec![None; parents.len()], Vec::new());
    for start in 0..parents.len() {
        let mut next = Some(start);
        while let Some(row) = next.filter(|&row| reached_from[row].is_none()) {
            reached_from[row] = Some(start);
            next = parents[row];
        }
        if let Some(row) = next.filter(|&row| reached_from[row] == Some(start)) {
            parents[row] = None;
            cut.push(row);
        }
    }
    cut
}

fn parents_first(parents: &[Option<usize>]) -> Vec<usize> {
    let mut subtasks: HashMap<Option<usize>, Vec<usize>> = HashMap::new();
    for (row, &parent) in parents.iter().enumerate().rev() {
        subtasks.entry(parent).or_default().push(row);
    }
    let (mut order, mut ahead) = (Vec::new(), subtasks.remove(&None).unwrap_or_default());
    while let Some(row) = ahead.pop() {
        order.push(row);
        ahead.extend(subtasks.remove(&Some(row)).unwrap_or_default());
    }
    order
}
