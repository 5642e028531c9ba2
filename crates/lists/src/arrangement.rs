//! What a view groups, sorts and shows by, under the names that people see.

use std::{cmp::Ordering, sync::LazyLock};

use crate::{
    Filter, KNOWN_FIELDS, KnownField, Layout, Status, Values, View,
    text::{field_name, fold},
};

/// The stored name of a field or a built-in column, from any way to write it.
pub fn attribute_name(name: &str) -> String {
    let name = field_name(name).unwrap_or_else(|_| name.to_lowercase());
    KnownField::called(&name).map_or(name, |field| field.name.to_owned())
}

/// What every item can be grouped by, whatever its fields.
pub static GROUPINGS: LazyLock<Vec<&str>> = LazyLock::new(|| {
    let (scales, others): (Vec<_>, Vec<_>) = (KNOWN_FIELDS.iter())
        .filter(|it| !matches!(it.values, Values::Day | Values::Rhythm))
        .partition(|it| !it.steps().is_empty());
    let [scales, others] = [scales, others].map(|fields| fields.into_iter().map(|it| it.name));
    ["status"].into_iter().chain(scales).chain(["section", "list"]).chain(others).collect()
});
/// What else it can be sorted by, or show in a table.
pub const ORDERINGS: [&str; 4] = ["title", "key", "added", "changed"];

impl View {
    /// The view as it is drawn. It is stored as it was given, so its names may be any that a page
    /// shows.
    pub fn resolved(&self) -> Self {
        let column = |name: &str| match attribute_name(name) {
            name if name == "item" => "title".to_owned(),
            name => name,
        };
        let sort = self.sort.as_deref().map(|sort| match sort.strip_prefix('-') {
            Some(name) => format!("-{}", column(name)),
            None => column(sort),
        });
        let is_board = self.layout == Layout::Board;
        let group_by = self.group_by.as_deref().or(is_board.then_some("status"));
        let columns = match is_board {
            true => self.columns.clone(),
            false => self.columns.iter().map(|name| column(name)).collect(),
        };
        Self {
            name: self.name.clone(),
            layout: self.layout,
            filter: self.filter.clone().resolved(),
            group_by: group_by.map(attribute_name),
            sort,
            columns,
        }
    }
}

impl Filter {
    /// Takes `priority`, `section`, `list` and `status` among the fields for what a page calls so.
    /// An import's `status:"In progress"` and `priority:P1` are none of ours, and stay fields.
    pub fn resolved(mut self) -> Self {
        for (name, value) in std::mem::take(&mut self.fields) {
            let word = fold(&value);
            let status = match word.as_str() {
                "to review" => Some(Status::Review),
                "answered" => Some(Status::Done),
                word => word.parse().ok(),
            };
            let on_scale = KnownField::called(&name)
                .filter(|it| !word.is_empty() && it.step_of(&word).is_some());
            match name.as_str() {
                "section" => self.section = Some(value),
                "list" => self.kind = Some(value),
                "status" if status.is_some() => self.status = status,
                _ => _ = self.fields.insert(on_scale.map_or(name, |it| it.name.into()), value),
            }
        }
        self
    }
}

/// The lanes of a board by status, in order. Every item is in exactly one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Progress {
    /// For a need, its start or its subtasks.
    Waiting,
    Ready,
    Claimed,
    NeedsAnswer,
    Assumed,
    NeedsPerson,
    Done,
    Deleted,
}

impl Progress {
    pub const ALL: [Self; 8] = [
        Self::Waiting,
        Self::Ready,
        Self::Claimed,
        Self::NeedsAnswer,
        Self::Assumed,
        Self::NeedsPerson,
        Self::Done,
        Self::Deleted,
    ];

    pub fn label(self) -> &'static str {
        match self {
            Self::Waiting => "Waiting",
            Self::Ready => "Ready",
            Self::Claimed => "Claimed",
            Self::NeedsAnswer => "Needs an answer",
            Self::Assumed => "Assumed",
            Self::NeedsPerson => "Needs a person",
            Self::Done => "Done",
            Self::Deleted => "Deleted",
        }
    }

    /// The lanes that a status on a page stands for.
    pub fn named(name: &str) -> Vec<Self> {
        match fold(name).as_str() {
            "open" => vec![Self::Waiting, Self::Ready, Self::Claimed],
            "answered" => vec![Self::Done],
            name => Self::ALL.into_iter().filter(|it| fold(it.label()) == name).collect(),
        }
    }
}

/// What makes two values of `attribute` one group. Items without a value have the empty key.
pub fn group_key(attribute: &str, value: &str) -> String {
    let key = fold(value);
    let is_none = match KnownField::named(attribute) {
        Some(field) => field.means_unset(value),
        None => key.strip_prefix("no ") == Some(attribute),
    };
    if is_none { String::new() } else { key }
}

/// A value as it sorts: a scale's steps, then numbers as numbers, then text without case or accents.
#[derive(Clone, Debug, PartialEq, PartialOrd)]
pub enum SortKey {
    Step(usize),
    Number(f64),
    Text(String),
    Missing,
}

impl SortKey {
    pub fn of(value: Option<&str>) -> Self {
        let Some(value) = value else { return Self::Missing };
        let number = value.parse().ok().filter(|number: &f64| number.is_finite());
        number.map_or_else(|| Self::Text(fold(value)), Self::Number)
    }

    /// What is missing comes last either way.
    pub fn compare(&self, other: &Self, reversed: bool) -> Ordering {
        let order = self.partial_cmp(other).unwrap_or(Ordering::Equal);
        let has_both = *self != Self::Missing && *other != Self::Missing;
        if reversed && has_both { order.reverse() } else { order }
    }
}
