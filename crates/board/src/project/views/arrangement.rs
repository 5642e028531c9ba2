//! A view's order and its groups.

use lists::{Item, Layout, View, text::fold};

use crate::{
    look::sentence_case,
    project::{Page, row::Standing},
    web::encode,
};

pub struct Group<'a> {
    pub label: String,
    /// What dropping an item on the group posts, if an item can be put there.
    pub drop: Option<String>,
    pub items: Vec<&'a Item>,
    /// More may belong in it than the page has loaded.
    pub is_cut: bool,
}

/// What an item has under `name`: a field's value, or its section, list or status.
pub fn value<'a>(page: &'a Page, item: &'a Item, name: &str) -> &'a str {
    let list = || page.overview.lists.iter().find(|list| list.letter == item.list);
    match name {
        "section" => item.section.as_deref().unwrap_or_default(),
        "list" => list().map_or("", |list| &list.name),
        "status" => Standing::of(item).label,
        _ => item.fields.get(name).map_or("", String::as_str),
    }
}

/// Numbers sort as numbers, and items without the field come last either way.
pub fn sort(items: &mut [Item], by: &str) {
    let (name, reversed) = by.strip_prefix('-').map_or((by, false), |name| (name, true));
    items.sort_by_cached_key(|item| {
        let text = item.fields.get(name).map(|value| fold(value));
        match name {
            "title" => (0, fold(&item.title)),
            "added" => (i64::from(item.serial), String::new()),
            "changed" => (item.changed_at.timestamp_micros(), String::new()),
            "prio" => (item.prio() as i64, String::new()),
            _ => match text.as_ref().and_then(|text| text.parse::<f64>().ok()) {
                Some(number) => ((number * 1e6) as i64, String::new()),
                None => (i64::MAX, text.unwrap_or_default()),
            },
        }
    });
    if reversed {
        items.reverse();
    }
    if !matches!(name, "title" | "added" | "changed" | "prio") {
        items.sort_by_key(|item| !item.fields.contains_key(name));
    }
}

pub fn group<'a>(page: &Page, view: &View, by: Option<&str>, items: &'a [Item]) -> Vec<Group<'a>> {
    let Some(by) = by else {
        return vec![Group {
            label: String::new(),
            drop: None,
            items: items.iter().collect(),
            is_cut: false,
        }];
    };
    let statuses = [Standing::WAITING, Standing::READY, Standing::CLAIMED, Standing::DONE];
    let mut values: Vec<&str> = match by {
        _ if view.layout == Layout::Board && !view.columns.is_empty() => {
            view.columns.iter().map(String::as_str).collect()
        }
        "status" => statuses.map(|standing| standing.label).to_vec(),
        "prio" => vec!["urgent", "high", "", "low"],
        _ => Vec::new(),
    };
    let mut keys: Vec<_> = values.iter().map(|value| fold(value)).collect();
    let given = values.len();
    let mut members = vec![Vec::new(); values.len()];
    for item in items {
        let value = match (by, value(page, item, by)) {
            ("status", "Open") if !keys.iter().any(|key| key == "open") => Standing::WAITING.label,
            ("status", "Answered") => Standing::DONE.label,
            ("prio", value) if fold(value) == "normal" => "",
            (_, value) => value,
        };
        let key = fold(value);
        match keys.iter().position(|other| *other == key) {
            Some(at) => members[at].push(item),
            None => {
                values.push(value);
                keys.push(key);
                members.push(vec![item]);
            }
        }
    }
    let group = |(value, items): (&str, _)| Group {
        label: label(by, value),
        drop: drop(by, value),
        items,
        is_cut: false,
    };
    let mut groups: Vec<_> = values.into_iter().zip(members).collect();
    // In the order of their items, a field's groups would change places at every drop.
    if !matches!(by, "section" | "list") {
        groups[given..].sort_by_key(|(value, _)| (value.is_empty(), fold(value)));
    }
    groups.into_iter().map(group).collect()
}

fn label(by: &str, value: &str) -> String {
    match (by, value) {
        ("prio", "") => "Normal".to_owned(),
        ("for", "") => "For anyone".to_owned(),
        (_, "") => format!("No {by}"),
        _ => sentence_case(value),
    }
}

fn drop(by: &str, value: &str) -> Option<String> {
    match (by, fold(value).as_str()) {
        // Waiting follows from needs, and a claim is an agent's to make.
        ("status", status @ ("done" | "ready" | "open")) => Some(format!("status={status}")),
        ("status", _) => None,
        ("section" | "list", _) => Some(format!("{by}={}", encode(value))),
        _ => Some(format!("name={}&value={}", encode(by), encode(value))),
    }
}
