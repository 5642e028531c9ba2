//! A view's groups, as a page draws them.

use lists::{Item, KnownField, text::fold};
use maud::Markup;

use crate::{
    look::sentence_case,
    project::{Page, listing::Paging, row::Standing},
    web::encode,
};

pub struct Group<'a> {
    pub label: String,
    /// What dropping an item on the group posts, if an item can be put there.
    pub drop: Option<String>,
    pub items: Vec<&'a Item>,
    /// How many it has in all.
    pub count: usize,
    /// Leads to those that are not showing.
    pub foot: Markup,
}

impl<'a> Group<'a> {
    pub fn of(page: &Page, by: &str, group: &'a work::Group) -> Self {
        let label = label(by, &group.value);
        Self {
            drop: drop(by, &group.value),
            items: group.items.iter().collect(),
            count: group.count,
            foot: Paging::of_group(page, &group.key, &label).foot_of(group),
            label,
        }
    }

    /// The one group of a view that has none.
    pub fn whole(items: &'a [Item], foot: Markup) -> Self {
        Self { label: String::new(), drop: None, items: Vec::from_iter(items), count: 0, foot }
    }
}

/// What an item has under `name`: a field's value, or its section, list or status.
pub fn value<'a>(page: &'a Page, item: &'a Item, name: &str) -> &'a str {
    let list = || page.overview.lists.iter().find(|list| list.letter == item.list);
    match name {
        "section" => item.section.as_deref().unwrap_or_default(),
        "list" => list().map_or("", |list| &list.name),
        "status" => Standing::of(item).label,
        _ => {
            let scale = KnownField::named(name).filter(|field| !field.steps().is_empty());
            item.fields.get(name).map_or(scale.map_or("", |it| it.unset), String::as_str)
        }
    }
}

pub fn label(by: &str, value: &str) -> String {
    match (KnownField::named(by), value) {
        (Some(field), "") => field.unset.to_owned(),
        (None, "") => format!("No {by}"),
        _ => sentence_case(value),
    }
}

fn drop(by: &str, value: &str) -> Option<String> {
    match (by, fold(value).as_str()) {
        // Waiting follows from needs, and a claim is an agent's to make.
        ("status", status @ ("done" | "ready")) => Some(format!("status={status}")),
        ("status", _) => None,
        ("section" | "list", _) => Some(format!("{by}={}", encode(value))),
        _ => Some(format!("name={}&value={}", encode(by), encode(value))),
    }
}
