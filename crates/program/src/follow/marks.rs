//! A change as marks by which to know it again, in any commit and whatever else the file holds.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use serde::{Deserialize, Serialize};
use similar::{Algorithm, DiffOp};

use crate::git::{Blob, Version};

const EXECUTABLE: u32 = 0o100_755;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Mark {
    /// The file has this line, whatever its indent.
    Line(String),
    /// It has these two lines in a row. For a change that only repeats, moves or indents lines.
    Pair(String, String),
    /// It is exactly this. For what is not text.
    Blob(String),
    Exists,
    Executable,
}

/// A path's content, with its text if it has one.
#[derive(Clone, Default)]
pub struct File {
    pub version: Version,
    pub text: Option<String>,
}

impl File {
    pub fn lines(&self) -> impl Iterator<Item = &str> {
        self.text.as_deref().unwrap_or_default().lines().map(str::trim)
    }

    /// Blank lines and brackets are in every change, and tell none from another.
    fn line_marks(&self) -> BTreeSet<Mark> {
        let telling = self.lines().filter(|line| line.contains(char::is_alphanumeric));
        let own = self.version.iter().flat_map(|blob| {
            [Some(Mark::Exists), (blob.mode == EXECUTABLE).then_some(Mark::Executable)]
        });
        telling.map(|line| Mark::Line(line.to_owned())).chain(own.flatten()).collect()
    }

    fn pair_marks(&self) -> BTreeSet<Mark> {
        let Some(text) = &self.text else { return BTreeSet::new() };
        let lines: Vec<&str> = ["\n"].into_iter().chain(text.lines()).chain(["\n"]).collect();
        lines.windows(2).map(|pair| Mark::Pair(pair[0].to_owned(), pair[1].to_owned())).collect()
    }

    fn blob_mark(&self) -> Option<Mark> {
        self.version.as_ref().map(|Blob { id, .. }| Mark::Blob(id.clone()))
    }

    fn is_opaque(&self) -> bool {
        self.version.is_some() && self.text.is_none()
    }

    /// For each of this file's lines that `other` has something else in place of, that something.
    pub fn replacements<'a>(&'a self, other: &'a Self) -> HashMap<&'a str, Vec<&'a str>> {
        let (old, new): (Vec<_>, Vec<_>) = (self.lines().collect(), other.lines().collect());
        let mut replaced = HashMap::new();
        for change in similar::capture_diff_slices(Algorithm::Patience, &old, &new) {
            if let DiffOp::Replace { .. } = change {
                let standing = &new[change.new_range()];
                replaced
                    .extend(old[change.old_range()].iter().map(|line| (*line, standing.to_vec())));
            }
        }
        replaced
    }
}

/// Each mark, and whether the change made it true or false.
pub type Marks = BTreeMap<Mark, bool>;

/// The plainest marks that tell `after` from `before`.
pub fn between(before: &File, after: &File) -> Marks {
    if before.version == after.version {
        return Marks::new();
    }
    let (old, new) = (before.line_marks(), after.line_marks());
    let mut marks: Marks =
        old.symmetric_difference(&new).map(|it| (it.clone(), new.contains(it))).collect();
    if before.is_opaque() || after.is_opaque() {
        marks.retain(|mark, _| !matches!(mark, Mark::Line(_)));
    } else if !marks.keys().any(|mark| matches!(mark, Mark::Line(_))) {
        marks.extend((&after.pair_marks() - &before.pair_marks()).into_iter().map(|it| (it, true)));
    }
    if (marks.is_empty() || before.is_opaque() || after.is_opaque())
        && before.blob_mark() != after.blob_mark()
    {
        marks.extend(after.blob_mark().map(|mark| (mark, true)));
    }
    marks
}

/// Adds a later change. What it takes back of the earlier is no change at all.
pub fn compose(marks: &mut Marks, later: Marks) {
    for (mark, made) in later {
        if marks.insert(mark.clone(), made) == Some(!made) {
            marks.remove(&mark);
        }
    }
}

/// For each mark, whether the file is as the change left it.
pub fn held<'a>(marks: impl Iterator<Item = (&'a Mark, bool)> + Clone, file: &File) -> Vec<bool> {
    let mut own = file.line_marks();
    own.extend(file.blob_mark());
    if marks.clone().any(|(mark, _)| matches!(mark, Mark::Pair(..))) {
        own.append(&mut file.pair_marks());
    }
    let is_unread = |mark: &Mark| file.is_opaque() && matches!(mark, Mark::Line(_));
    marks.map(|(mark, made)| own.contains(mark) == made && !is_unread(mark)).collect()
}

/// What a task did to one file.
#[derive(Clone, Serialize, Deserialize)]
pub struct FileMarks {
    pub path: String,
    pub marks: Vec<(Mark, bool)>,
    /// The file as the task left it.
    pub after: Version,
}

impl FileMarks {
    pub fn held_in(&self, file: &File) -> Vec<bool> {
        held(self.marks.iter().map(|(mark, made)| (mark, *made)), file)
    }

    pub fn added_lines(&self) -> impl Iterator<Item = &str> {
        self.lines(true)
    }

    pub fn lines(&self, added: bool) -> impl Iterator<Item = &str> {
        self.marks.iter().filter_map(move |mark| match mark {
            (Mark::Line(line), made) if *made == added => Some(line.as_str()),
            _ => None,
        })
    }

    pub fn is_new(&self) -> bool {
        self.marks.contains(&(Mark::Exists, true))
    }
}
