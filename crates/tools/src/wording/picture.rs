//! The list picture, and any other listing of items.

use std::collections::HashMap;

use itertools::Itertools;
use lists::{
    Filter, Item, ItemId, Key, List, Listing, ListingPage, Picture, limits, terms::SOURCE_ID,
};

use super::{
    Reader,
    line::{self, Shown},
    names,
    room::{self, size, total},
    watch,
};
use crate::quote::{inline, quoted};

const LIKELY_TO_FIT: usize = 100;

pub fn word(listing: &Listing, reader: &Reader, room: usize) -> Vec<String> {
    let mut done_under: HashMap<ItemId, Vec<&Item>> = HashMap::new();
    for subtask in &listing.done_subtasks {
        done_under.entry(subtask.parent.unwrap_or(subtask.id)).or_default().push(subtask);
    }
    let in_place =
        Shown { parent: true, subtasks: usize::MAX, tick: !listing.filter.is_of_ticks() };
    let cost = |item: &Item| {
        let family = with_done_subtasks(item, &done_under);
        family.iter().map(|item| total(&item_lines(item, reader, 0, in_place))).sum()
    };

    // Most pages fit whole, and then no line has to be worded twice. Several lists share their room.
    if matches!(&listing.shelves[..], [only] if only.items.len() <= LIKELY_TO_FIT) {
        let whole = page_lines(listing, &listing.page(room, |_| 0), &done_under, reader);
        if total(&whole) <= room {
            return whole;
        }
    }
    // What headings, indents and the cursor cost depends on the page, so shrink it until it fits.
    let mut budget = room;
    loop {
        let page = listing.page(budget, cost);
        let lines = page_lines(listing, &page, &done_under, reader);
        let shown: usize = page.shelves.iter().map(|(_, items)| items.len()).sum();
        if total(&lines) <= room {
            return lines;
        } else if shown <= 1 {
            // Its done subtasks are then only counted.
            return page_lines(listing, &page, &HashMap::new(), reader);
        }
        budget = (budget * room / total(&lines)).saturating_sub(40);
    }
}

fn with_done_subtasks<'a>(item: &'a Item, done: &HashMap<ItemId, Vec<&'a Item>>) -> Vec<&'a Item> {
    let subtasks = done.get(&item.id).into_iter().flatten().filter(|sub| sub.id != item.id);
    [item].into_iter().chain(subtasks.flat_map(|sub| with_done_subtasks(sub, done))).collect()
}

fn page_lines(
    listing: &Listing,
    page: &ListingPage,
    done_under: &HashMap<ItemId, Vec<&Item>>,
    reader: &Reader,
) -> Vec<String> {
    let mut lines = vec![heading(reader)];
    lines.extend(
        listing.since.map(|since| format!("Since {}:", super::dates::moment(since, reader.now))),
    );
    for (list, items) in &page.shelves {
        let items = items.iter().flat_map(|item| with_done_subtasks(item, done_under));
        lines.push(list_heading(list));
        lines.extend(shelf_lines(
            &items.sorted_by_key(|item| &item.place).collect_vec(),
            listing,
            reader,
        ));
    }
    if page.shelves.is_empty() {
        lines.push(nothing(listing));
    }
    if let Some(next) = &page.next {
        let same = if listing.filter == Filter::default() { "" } else { " the same filters and" };
        lines.push(format!(
            "{} more not shown. Narrow with kind, section, status or find, or list again with{same} \
             from: {next}",
            names::count(page.left)
        ));
    }
    if let Some(picture) = listing.picture.as_ref().filter(|_| !page.shelves.is_empty()) {
        lines.extend(closing_lines(picture, reader));
    }
    lines.extend(listing.picture.iter().flat_map(doubts));
    lines
}

fn heading(reader: &Reader) -> String {
    let place = [&reader.agent.checkout, &reader.agent.branch].into_iter().flatten();
    let place = place.map(|part| names::name(part)).join(" on ");
    ["Crewlist", reader.project, &place].into_iter().filter(|part| !part.is_empty()).join(" · ")
}

/// One lower-case word can't be taken for a line of ours; any other name is marked as a name.
fn list_heading(list: &List) -> String {
    if list.name.starts_with(char::is_lowercase) && list.name.chars().all(char::is_alphanumeric) {
        list.name.clone()
    } else {
        format!("list {}", quoted(&list.name, usize::MAX))
    }
}

fn shelf_lines(items: &[&Item], listing: &Listing, reader: &Reader) -> Vec<String> {
    let subtasks_shown = items.iter().filter_map(|item| item.parent).counts();
    let mut lines = Vec::new();
    let mut section = None;
    let mut ancestors: Vec<ItemId> = Vec::new();
    for item in items {
        if item.section.as_ref() != section {
            section = item.section.as_ref();
            lines.extend(section.map(|name| format!("  ## {}", inline(name, usize::MAX))));
        }
        while ancestors.pop_if(|last| Some(*last) != item.parent).is_some() {}
        let subtasks = subtasks_shown.get(&item.id).copied().unwrap_or_default();
        let shown =
            Shown { parent: !ancestors.is_empty(), subtasks, tick: !listing.filter.is_of_ticks() };
        lines.extend(item_lines(item, reader, ancestors.len(), shown));
        ancestors.push(item.id);
    }
    lines
}

fn item_lines(item: &Item, reader: &Reader, depth: usize, shown: Shown) -> Vec<String> {
    let indent = "  ".repeat(depth + 1);
    let summary = line::summaries(item).map(|summary| format!("{indent}    {summary}"));
    let own = format!("{indent}{}", line::whole(item, reader, shown));
    [own].into_iter().chain(summary).collect()
}

fn nothing(listing: &Listing) -> String {
    match &listing.picture {
        Some(picture) if picture.done == 0 => {
            "Nothing here yet. Begin with add, or bring in a TODO file or another tracker's export \
             with import."
                .into()
        }
        Some(picture) => format!(
            "Nothing is open; {} closed (list with status: done). Record new work with add.",
            names::counted(picture.done, "item")
        ),
        None if listing.filter.find.as_ref().is_some_and(|find| find.parse::<Key>().is_ok()) => {
            "No item mentions that key. To see the item itself, give it as key.".into()
        }
        None if listing.filter.fields.contains_key("verdict") && listing.filter.verdict().is_none() => {
            "No item matches. A tick's verdict is one of failed, changed, untested, unreported, passed.".into()
        }
        None if listing.filter.status.is_none() && listing.filter.status_meant() == lists::Status::Open => {
            "No open item matches. Try fewer filters, or status: all to take in what is done."
                .into()
        }
        None => "No item matches. Try fewer filters, or list without any.".into(),
    }
}

/// What is ticked, and yet not finished.
fn doubts(picture: &Picture) -> Vec<String> {
    let named = |items: &[Item]| {
        let item = |item: &Item| {
            let how = item.lost_branch().map(|lost| format!(" ({})", watch::branch(lost)));
            format!("{} {}{}", item.key_at(), quoted(&item.title, 40), how.unwrap_or_default())
        };
        let more = if items.len() > Picture::DOUBTS { " and more" } else { "" };
        format!("{}{more}", items.iter().take(Picture::DOUBTS).map(item).join(", "))
    };
    let mut lines = Vec::new();
    if !picture.lost.is_empty() {
        lines.push(format!(
            "Lost work, which does not count as done: {}. To redo one, tick with done: false.",
            named(&picture.lost)
        ));
    }
    if !picture.done_too_soon.is_empty() {
        lines.push(format!(
            "Done, but with open subtasks: {}. Finish those, or open it: tick with done: false.",
            named(&picture.done_too_soon)
        ));
    }
    lines
}

fn closing_lines(picture: &Picture, reader: &Reader) -> Vec<String> {
    let none_ready = || "No free task is ready for you. To wait for one: news, wait: 45.".into();
    let mut lines = vec![picture.next_up.as_ref().map_or_else(none_ready, names::next_up)];

    let claims = picture.taken.iter().filter_map(|item| Some((item.key(), item.claim.as_ref()?)));
    let is_mine = |claim: &lists::Claim| claim.holder.session == reader.agent.session;
    let taken = claims.clone().map(|(key, claim)| match is_mine(claim) {
        true => format!("{key} by you"),
        false => format!("{key} by {}", names::agent_at_work(&claim.holder)),
    });
    let taken = room::fit(taken.collect(), 600, |_| "more (list with status: claimed)".into());
    if !taken.is_empty() {
        let others = claims.filter(|(_, claim)| !is_mine(claim));
        let reach = others.map(|(key, _)| format!(" To reach them, message {key}.")).next();
        lines.push(format!("Taken: {}.{}", taken.join(", "), reach.unwrap_or_default()));
    }

    let words = picture.field_words.iter().filter(|(name, _)| name != SOURCE_ID && name != "link");
    let words = words.map(|(name, values)| field_word(name, values));
    let words = room::fit(words.collect(), 400, |left| format!("{left} more"));
    if !words.is_empty() {
        lines.push(format!("Field words so far, to use again: {}.", words.join(", ")));
    }
    lines
}

/// Long values are links or ids, which nobody uses again.
fn field_word(name: &str, values: &[String]) -> String {
    let name = inline(name, limits::FIELD_NAME.most);
    let short = values.iter().filter(|value| size(value) <= 30).take(5);
    match short.map(|value| inline(value, usize::MAX)).join(", ") {
        values if values.is_empty() => name,
        // The brackets that we add could complete our own mark.
        values => inline(&format!("{name} ({values})"), usize::MAX),
    }
}
