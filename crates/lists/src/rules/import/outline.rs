//! A plan's rows as a tree, and the marks by which a later import knows each row again.

use std::collections::HashMap;

use sha2::{Digest, Sha256};

use crate::{ItemId, PlanItem, rules::Origin, text};

pub(super) struct Outline<'a> {
    by_reference: HashMap<&'a str, usize>,
    parents: Vec<Option<usize>>,
    /// Rows with each parent before its subtasks, and otherwise in the plan's order.
    order: Vec<usize>,
    marks: Vec<Marks>,
    dropped: Vec<bool>,
}

/// A source may be named in one import and not in the next, and the rows must still match.
#[derive(Clone, Copy, Default)]
struct Marks {
    /// What a row is stored under.
    left: [Origin; 2],
    /// What an earlier import of it may have left, the surest first.
    sought: [Origin; 2],
    /// Its title and its ancestors' alone, which outlast a new heading or number.
    by_title: Option<Origin>,
}

impl<'a> Outline<'a> {
    pub fn of(rows: &'a [PlanItem], source: Option<&str>, warnings: &mut Vec<String>) -> Self {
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
        let marks = marks(rows, &parents, &order, source);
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

    pub fn sought(&self) -> impl Iterator<Item = Origin> {
        self.marks.iter().flat_map(|marks| marks.sought.into_iter().chain(marks.by_title))
    }

    pub fn marks(&self, row: usize) -> impl Iterator<Item = Origin> + use<> {
        self.marks[row].left.into_iter().chain(self.marks[row].by_title)
    }

    pub fn title_mark(&self, row: usize) -> Option<Origin> {
        self.marks[row].by_title
    }

    /// The item that an earlier import made of this row.
    pub fn find(&self, row: usize, origins: &HashMap<Origin, ItemId>) -> Option<ItemId> {
        self.marks[row].sought.iter().find_map(|origin| origins.get(origin)).copied()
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

fn marks(
    rows: &[PlanItem],
    parents: &[Option<usize>],
    order: &[usize],
    source: Option<&str>,
) -> Vec<Marks> {
    let mut seen: HashMap<Origin, u32> = HashMap::new();
    // Rows that are alike in every other way are told apart by their order.
    let mut numbered = |mark: Origin| {
        let count = seen.entry(mark).and_modify(|count| *count += 1).or_default();
        digest(&[&mark, &count.to_be_bytes()])
    };
    let mut unnamed = vec![Origin::default(); rows.len()];
    let mut titles = unnamed.clone();
    let mut marks = vec![Marks::default(); rows.len()];
    for &at in order {
        let row = &rows[at];
        let title = text::fold(&text::one_line(&row.title));
        let section = text::fold(&text::one_line(row.section.as_deref().unwrap_or_default()));
        // Most ids repeat between sources, so without a source's name the title has to match too.
        unnamed[at] = numbered(match (&row.source_id, parents[at]) {
            (Some(id), _) if row.id_is_global => digest(&[b"global id", id.as_bytes()]),
            (Some(id), _) => digest(&[b"id", id.as_bytes(), title.as_bytes()]),
            (None, Some(parent)) => digest(&[b"under", &unnamed[parent], title.as_bytes()]),
            (None, None) => digest(&[b"in", section.as_bytes(), title.as_bytes()]),
        });
        let above =
            parents[at].map_or(source.unwrap_or_default().as_bytes(), |parent| &titles[parent]);
        titles[at] = numbered(digest(&[b"title", above, title.as_bytes()]));
        let by_title = (!row.id_is_global).then_some(titles[at]);
        let (of_any, of_none) = (digest(&[b"any", &unnamed[at]]), digest(&[b"none", &unnamed[at]]));
        marks[at] = match source.map(str::as_bytes) {
            None => Marks { left: [of_none, of_any], sought: [of_none, of_any], by_title },
            Some(source) => {
                let of_source = match &row.source_id {
                    Some(id) => numbered(digest(&[b"source id", source, id.as_bytes()])),
                    None => digest(&[b"source", source, &unnamed[at]]),
                };
                Marks { left: [of_source, of_any], sought: [of_source, of_none], by_title }
            }
        };
    }
    marks
}

/// These digests are stored, so their parts and order are a stored format.
fn digest(parts: &[&[u8]]) -> Origin {
    let mut hash = Sha256::new();
    for part in parts {
        hash.update((part.len() as u64).to_be_bytes());
        hash.update(part);
    }
    let hash = hash.finalize();
    std::array::from_fn(|at| hash[at])
}
