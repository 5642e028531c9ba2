//! How items are arranged: lists, sections and saved views.

use std::collections::BTreeMap;

use serde::Serialize;
use utoipa::ToSchema;

use super::item::list_name;

#[derive(Serialize, ToSchema)]
pub struct List {
    name: String,
    /// Starts the keys of its items.
    #[schema(example = "B")]
    letter: String,
    /// What it holds: `task`, `request` or `question`.
    kind: &'static str,
    open: i32,
    done: i32,
}

impl From<&lists::List> for List {
    fn from(list: &lists::List) -> Self {
        Self {
            name: list.name.clone(),
            letter: list.letter.to_string(),
            kind: list.letter.kind().word(),
            open: list.open,
            done: list.done,
        }
    }
}

/// A heading in a list.
#[derive(Serialize, ToSchema)]
pub struct Section {
    /// None of its tasks is ready.
    pub parked: bool,
    pub list: String,
    pub name: String,
}

/// A saved way to look at the lists.
#[derive(Serialize, ToSchema)]
pub struct View {
    name: String,
    /// `list`, `board` or `table`.
    layout: &'static str,
    /// The name of the one list that it shows.
    list: Option<String>,
    status: Option<String>,
    fields: BTreeMap<String, String>,
    find: Option<String>,
    group_by: Option<String>,
    sort: Option<String>,
    columns: Vec<String>,
}

impl View {
    pub fn new(view: &lists::View, lists: &[lists::List]) -> Self {
        let letter = view.filter.kind.as_deref().and_then(|letter| letter.parse().ok());
        Self {
            name: view.name.clone(),
            layout: view.layout.word(),
            list: letter.map(|letter| list_name(letter, lists)),
            status: view.filter.status.map(|status| status.word().to_owned()),
            fields: view.filter.fields.clone(),
            find: view.filter.find.clone(),
            group_by: view.group_by.clone(),
            sort: view.sort.clone(),
            columns: view.columns.clone(),
        }
    }
}

#[derive(Serialize, ToSchema)]
pub struct Lists {
    pub lists: Vec<List>,
}

#[derive(Serialize, ToSchema)]
pub struct Sections {
    pub sections: Vec<Section>,
}

#[derive(Serialize, ToSchema)]
pub struct Views {
    pub views: Vec<View>,
}
