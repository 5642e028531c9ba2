//! The marks by which a later import knows each row again. They are a stored format.

use std::collections::HashMap;

use sha2::{Digest, Sha256};

use crate::{ItemId, Letter, PlanItem, rules::Origin, text};

/// What an import says of all its rows.
#[derive(Clone, Copy)]
pub(super) struct Scope<'a> {
    pub source: Option<&'a str>,
    /// Where the rows that name no list or section go.
    pub list: Letter,
    pub section: Option<&'a str>,
}

/// A source may be named in one import and not in the next, and the rows must still match. So a row
/// leaves a mark under its source and one under any, and seeks those under its source or none.
#[derive(Clone, Default)]
pub(super) struct Marks {
    left: [Origin; 2],
    /// The surest first.
    sought: [Origin; 2],
    folder: Option<Box<FolderMarks>>,
    /// Its title and its ancestors' alone, which outlast a new heading or number.
    pub by_title: Option<Origin>,
    /// Its source and an id that other files use too, which outlast a new title.
    pub by_id: Option<Origin>,
    pub recurring: Option<Box<RecurringMarks>>,
}

/// For a row whose id may have been other work's, the marks of that id with what else is known.
#[derive(Clone)]
pub(super) struct RecurringMarks {
    left: Vec<Origin>,
    /// With its title, or with when it was made.
    pub sure: Vec<Origin>,
    /// Leads to an item that came in under the id and left such marks.
    pub of_any: Origin,
}

/// The same again for a row whose file came with its folder.
#[derive(Clone)]
struct FolderMarks {
    left: [Origin; 2],
    sought: [Origin; 2],
    /// Leads to the item that such a row became in whichever folder came first.
    of_any: Origin,
}

impl Marks {
    /// `order` has each parent before its subtasks.
    pub fn of_rows(
        rows: &[PlanItem],
        parents: &[Option<usize>],
        order: &[usize],
        scope: Scope,
    ) -> Vec<Self> {
        let place = digest(&[scope.list.to_string().as_bytes(), &folded(scope.section)]);
        let source = scope.source.map(str::as_bytes);
        let mut seen: HashMap<(Option<&str>, Origin), u32> = HashMap::new();
        let mut unnamed = vec![Origin::default(); rows.len()];
        let mut titles = unnamed.clone();
        let mut marks = vec![Self::default(); rows.len()];
        for &at in order {
            let row = &rows[at];
            // Rows of a file that are alike in every other way are told apart by their order.
            let mut numbered = |parts: &[&[u8]]| {
                let mark = digest(parts);
                let count = seen.entry((row.folder.as_deref(), mark));
                digest(&[&mark, &count.and_modify(|count| *count += 1).or_default().to_be_bytes()])
            };
            let (title, folder) = (folded(Some(&row.title)), folded(row.folder.as_deref()));
            let id = row.source_id.as_deref().map(str::as_bytes);
            let local_id = id.filter(|_| !row.id_is_global);
            unnamed[at] = match (id, parents[at]) {
                (Some(id), _) if row.id_is_global => numbered(&[b"global id", id]),
                (Some(id), _) => numbered(&[b"id", &place, id, &title]),
                (None, Some(parent)) => numbered(&[b"under", &unnamed[parent], &title]),
                (None, None) => numbered(&[b"in", &place, &folded(row.section.as_deref()), &title]),
            };
            titles[at] = match parents[at] {
                Some(parent) => numbered(&[b"title", &titles[parent], &title]),
                None => numbered(&[b"title", source.unwrap_or_default(), &folder, &place, &title]),
            };
            let of_source = source.map(|source| match local_id {
                Some(id) => numbered(&[b"source", source, id, &title]),
                None => digest(&[b"source", source, &unnamed[at]]),
            });
            let [of_any, of_none] =
                ["any", "none"].map(|of| digest(&[of.as_bytes(), &unnamed[at]]));
            let (left, sought) = match of_source {
                Some(own) => ([own, of_any], [own, of_none]),
                None => ([of_none, of_any], [of_none, of_any]),
            };
            let in_folder = |mark: Origin| digest(&[b"folder", &folder, &mark]);
            let folder_marks = || FolderMarks {
                left: left.map(in_folder),
                sought: sought.map(in_folder),
                of_any: digest(&[b"any folder", &unnamed[at]]),
            };
            let recurring = row.recurrence.as_ref().map(|recurrence| {
                let made = recurrence.made.as_ref().filter(|_| !recurrence.has_recurred);
                let known = [("titled", Some(&title[..])), ("made", made.map(String::as_bytes))];
                let with = |mark: Origin| {
                    known.iter().filter_map(move |(name, it)| {
                        Some(digest(&[name.as_bytes(), &mark, (*it)?]))
                    })
                };
                Box::new(RecurringMarks {
                    left: left.into_iter().flat_map(with).collect(),
                    sure: sought.into_iter().flat_map(with).collect(),
                    of_any: digest(&[b"recurring", &unnamed[at]]),
                })
            });
            let is_local = !row.id_is_global;
            marks[at] = Self {
                left,
                sought,
                recurring,
                folder: (is_local && row.folder.is_some()).then(|| Box::new(folder_marks())),
                by_title: is_local.then_some(titles[at]),
                by_id: source.zip(local_id).map(|(of, id)| numbered(&[b"id of", of, &folder, id])),
            };
        }
        marks
    }

    /// The item that an earlier import made of this very row.
    pub fn find(&self, origins: &HashMap<Origin, ItemId>) -> Option<ItemId> {
        let first = |marks: &[Origin]| marks.iter().find_map(|mark| origins.get(mark)).copied();
        let Some(folder) = &self.folder else { return first(&self.sought) };
        let had_no_folder = |id: &ItemId| origins.get(&folder.of_any) != Some(id);
        first(&folder.sought).or_else(|| first(&self.sought).filter(had_no_folder))
    }

    /// What the row is stored under.
    pub fn left(&self) -> impl Iterator<Item = Origin> {
        let in_folder = self.folder.iter().flat_map(|folder| folder.left);
        let recurring = self.recurring.iter().flat_map(|marks| marks.left.iter().copied());
        self.left.into_iter().chain(in_folder).chain(recurring).chain(self.both_ways())
    }

    /// All that an earlier import of the row may have left.
    pub fn sought(&self) -> impl Iterator<Item = Origin> {
        let in_folder = self.folder.iter().flat_map(|folder| folder.sought);
        let recurring = self.recurring.iter().flat_map(|marks| marks.sure.iter().copied());
        self.sought.into_iter().chain(in_folder).chain(recurring).chain(self.both_ways())
    }

    fn both_ways(&self) -> impl Iterator<Item = Origin> {
        let of_any_folder = self.folder.as_ref().map(|folder| folder.of_any);
        let recurring = self.recurring.as_ref().map(|marks| marks.of_any);
        [of_any_folder, recurring, self.by_title, self.by_id].into_iter().flatten()
    }
}

fn folded(text: Option<&str>) -> Vec<u8> {
    text::fold(&text::one_line(text.unwrap_or_default())).into_bytes()
}

fn digest(parts: &[&[u8]]) -> Origin {
    let mut hash = Sha256::new();
    for part in parts {
        hash.update((part.len() as u64).to_be_bytes());
        hash.update(part);
    }
    let hash = hash.finalize();
    std::array::from_fn(|at| hash[at])
}
