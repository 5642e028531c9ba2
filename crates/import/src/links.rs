//! Finds the row that a parent or a dependency names.

use std::collections::HashMap;

use lists::text::excerpt;

use crate::ids::{Exponent, exponent, whole_number};
use crate::plural::counted;
use crate::row::{Link, Row};
use crate::state::State;

/// The parent and needs of one row, as places in the file.
#[derive(Clone, Default)]
pub(crate) struct Links {
    pub parent: Option<usize>,
    pub needs: Vec<usize>,
}

/// Every row's links. One to a row that is skipped or not in the file is left out, with a warning.
pub(crate) fn resolve(rows: &[Row], warnings: &mut Vec<String>) -> Vec<Links> {
    let mut resolver = Resolver::new(rows);
    let mut links = vec![Links::default(); rows.len()];
    for (index, row) in rows.iter().enumerate().filter(|(_, row)| is_kept(row)) {
        links[index].parent =
            row.parent.as_ref().and_then(|parent| resolver.find(parent, index).pop());
        for need in &row.needs {
            links[index].needs.extend(resolver.find(need, index));
        }
        for blocked in row.blocks.iter().flat_map(|blocked| resolver.find(blocked, index)) {
            links[blocked].needs.push(index);
        }
    }
    for links in &mut links {
        links.needs.sort_unstable();
        links.needs.dedup();
    }
    warnings.extend(resolver.outside.warning("Left out", "link", "to what is not in the file"));
    warnings.extend(resolver.skipped.warning("Left out", "link", "to what was skipped"));
    links
}

fn is_blank(name: &str) -> bool {
    matches!(key(name).as_str(), "" | "-" | "–" | "—" | "none" | "n/a" | "null")
}

fn is_kept(row: &Row) -> bool {
    !matches!(row.state, State::Skipped(_))
}

struct Resolver<'a> {
    rows: &'a [Row],
    ids: HashMap<String, Vec<usize>>,
    titles: HashMap<String, Vec<usize>>,
    outside: Cases,
    skipped: Cases,
}

impl<'a> Resolver<'a> {
    fn new(rows: &'a [Row]) -> Self {
        let (mut ids, mut titles) = (HashMap::<_, Vec<_>>::new(), HashMap::<_, Vec<_>>::new());
        // Kept rows come last, since a live task may have taken an archived one's id.
        for kept in [false, true] {
            for (index, row) in rows.iter().enumerate().filter(|(_, row)| is_kept(row) == kept) {
                let names =
                    [&row.id, &row.alias, &row.global_id].into_iter().flatten().map(|id| key(id));
                names.for_each(|id| add(ids.entry(id).or_default(), index, rows));
                add(titles.entry(key(&row.title)).or_default(), index, rows);
            }
        }
        Self { rows, ids, titles, outside: Cases::default(), skipped: Cases::default() }
    }

    /// Of several rows with one name, the nearest above `from` is meant, as ids start again.
    fn named(&self, name: &str, from: usize) -> Option<usize> {
        let name = key(name);
        let by_id = self.ids.get(&name).or_else(|| self.ids.get(&whole_number(&name)?));
        let found = by_id.or_else(|| self.titles.get(&name))?;
        found.get(found.partition_point(|&index| index < from).saturating_sub(1)).copied()
    }

    fn find(&mut self, link: &Link, from: usize) -> Vec<usize> {
        let names: Vec<&str> = match link {
            Link::Row(index) => return self.kept(*index, from).into_iter().collect(),
            Link::Names(names) if names.contains("), ") && names.contains(" (https://") => {
                names.split("), ").collect()
            }
            Link::Names(names) if self.named(names, from).is_none() => {
                names.split([',', ';', '\n']).collect()
            }
            Link::Name(name) | Link::Names(name) => vec![name],
        };
        let mut found = Vec::new();
        for name in names.into_iter().filter(|name| !is_blank(name)) {
            match self.named(name, from) {
                Some(index) => found.extend(self.kept(index, from)),
                None => {
                    self.outside.add(|| format!("{} → {}", label(&self.rows[from]), excerpt(name)));
                }
            }
        }
        found
    }

    fn kept(&mut self, index: usize, from: usize) -> Option<usize> {
        if !is_kept(&self.rows[index]) {
            self.skipped
                .add(|| format!("{} → {}", label(&self.rows[from]), label(&self.rows[index])));
        }
        is_kept(&self.rows[index]).then_some(index)
    }
}

/// Keeps `found` in order, and all kept or all skipped.
fn add(found: &mut Vec<usize>, index: usize, rows: &[Row]) {
    if is_kept(&rows[index]) && found.first().is_some_and(|&first| !is_kept(&rows[first])) {
        found.clear();
    }
    found.push(index);
}

fn key(name: &str) -> String {
    // Notion puts the page's address after its title.
    let name = name.split_once(" (https://").map_or(name, |(title, _)| title);
    let name = lists::text::fold(name.trim().trim_start_matches('#'));
    match exponent(&name) {
        Some(Exponent::Exact(digits)) => digits,
        _ => whole_number(&name).filter(|_| name.ends_with(".0")).unwrap_or(name),
    }
}

pub(crate) fn label(row: &Row) -> String {
    row.id.as_deref().map_or_else(|| format!("{:?}", excerpt(&row.title)), excerpt)
}

/// Many cases of one thing, told as a count and the first few.
#[derive(Default)]
pub(crate) struct Cases {
    count: usize,
    examples: Vec<String>,
}

impl Cases {
    const SHOWN: usize = 8;

    pub fn add(&mut self, example: impl FnOnce() -> String) {
        self.count += 1;
        if self.count <= Self::SHOWN {
            self.examples.push(example());
        }
    }

    /// `Left out 2 links to …: a, b.`, if there was any case.
    pub fn warning(&self, verb: &str, noun: &str, which: &str) -> Option<String> {
        let more = if self.count > Self::SHOWN { ", …" } else { "." };
        let (count, examples) = (counted(self.count, noun), self.examples.join(", "));
        (self.count > 0).then(|| format!("{verb} {count} {which}: {examples}{more}"))
    }
}
