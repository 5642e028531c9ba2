//! One list, with its sections and subtasks.

use lists::{Filter, Item, Kind, List, Status};
use maud::{Markup, html};

use super::{
    Page,
    asides::Asides,
    listing::{self, Stretch},
    needs_you, row, search,
};
use crate::{
    look::{self, Field, Sheet, Tone, icon},
    web::{Address, Drawn, PageError, encode},
};

pub async fn show(page: Page) -> Drawn {
    let list = List::find(&page.overview.lists, page.path.text("list"))?.clone();
    draw(&page, &list).await
}

/// An item's own address: its panel, over the page that it belongs on.
pub async fn show_item(mut page: Page) -> Drawn {
    let key = page.key()?;
    page.opened = Some(key);
    // A key in an old link still names its item, but not the list that it has moved to.
    let letter = page.item(key).await?.list;
    let list = page.overview.lists.iter().find(|list| list.letter == letter).cloned();
    match list.filter(|list| list.letter.kind() == Kind::Task) {
        Some(list) => {
            page.here = Address::new(page.list_url(list.letter), "");
            draw(&page, &list).await
        }
        None => {
            page.here = Address::new(page.url(""), "");
            needs_you::show(page).await
        }
    }
}

/// What the page's address asks of the list. A status in the search outranks the tab.
pub(super) async fn filter(page: &Page, list: &List) -> Result<Filter, PageError> {
    let search = listing::read_search(page, page.here.text("find")).await?.resolved();
    let named = search.kind.as_deref().map(|name| List::find(&page.overview.lists, name));
    if let Some(other) = named.transpose()?.filter(|other| other.letter != list.letter) {
        let name = look::sentence_case(&other.name);
        return Err(PageError::invalid(format!(
            "This searches one list. Open {name} to search it."
        )));
    }
    let status = search.status.or(page.here.parsed("status")?).filter(|it| *it != Status::Open);
    Ok(Filter { kind: Some(list.letter.to_string()), status, ..search })
}

async fn draw(page: &Page, list: &List) -> Drawn {
    let read = async {
        let filter = filter(page, list).await?;
        Ok::<_, PageError>((listing::stretch(page, &filter, None).await?, filter))
    };
    let ((found, filter), problem) = match read.await {
        Err(error) if error.status().is_client_error() => (Default::default(), Some(error)),
        read => (read?, None),
    };
    let status = if problem.is_some() { page.here.parsed("status")? } else { filter.status };
    let is_whole = filter == Filter { kind: Some(list.letter.to_string()), ..Filter::default() };
    let keyed = search::with_key(page, page.here.text("find")).await?;
    let elsewhere = keyed.filter(|keyed| found.items.iter().all(|item| item.id != keyed.id));
    let shown: Vec<_> = found.items.iter().chain(&elsewhere).collect();
    let asides = Asides::load(page, &shown, filter.find.as_deref()).await?;
    let all_sections = page.work.sections(&page.access, list.letter).await?;
    let parked = match all_sections.is_empty() {
        true => Vec::new(),
        false => page.work.parked_sections(&page.access, list.letter).await?,
    };
    let groups = groups(&found, &all_sections, is_whole && found.is_first);
    let content = html! {
        @if page.may_edit() && status.is_none() { (adder(page, list)) }
        @if let Some(item) = &elsewhere {
            section #with-key {
                .section-head { h2 { "With this key, in another list or tab" } }
                ul { (listing::rows(page, [item], &asides)) }
            }
        }
        @for (at, (section, items)) in groups.iter().enumerate() {
            // A search comes back to a section for its weaker matches.
            @let is_repeat = !is_whole && groups[..at].iter().any(|(other, _)| other == section);
            section id={ "section-" (encode(section)) @if is_repeat { "/" (at) } } data-ordered[is_whole]
                data-drop=[is_whole.then(|| format!("section={}", encode(section)))] {
                @if !section.is_empty() && !is_repeat {
                    (section_head(page, list, section, &all_sections, parked.iter().any(|it| it == section)))
                }
                ul { (listing::rows(page, items.iter(), &asides)) }
            }
        }
        (found.foot)
        @if problem.is_none() { (super::selection::scope(&filter)) }
        @if let Some(problem) = problem {
            #problem .column { (look::notice(Tone::Warn, problem.message())) }
        } @else if shown.is_empty() {
            (nothing(page, list, is_whole))
        }
    };
    let sheet = Sheet::new(look::sentence_case(&list.name), content)
        .toolbar(toolbar(page, list, status, &filter));
    page.draw(sheet.actions(list_menu(page, list))).await
}

/// The items under each section's name; the first name is empty. With `with_empty`, sections
/// without items stand in their places, as far as the listing reaches.
fn groups<'a>(
    found: &'a Stretch,
    sections: &'a [String],
    with_empty: bool,
) -> Vec<(&'a str, &'a [Item])> {
    if found.is_sorted {
        return vec![("", &found.items)];
    }
    let names = [""].into_iter().chain(sections.iter().map(String::as_str));
    let mut unseen: Vec<_> = names.filter(|_| with_empty).collect();
    let mut groups = Vec::new();
    for items in found.items.chunk_by(|a, b| a.section == b.section) {
        let name = items[0].section.as_deref().unwrap_or_default();
        if let Some(at) = unseen.iter().position(|other| *other == name) {
            groups.extend(unseen.drain(..=at).take(at).map(|name| (name, &[][..])));
        }
        groups.push((name, items));
    }
    if found.is_last {
        groups.extend(unseen.into_iter().map(|name| (name, &[][..])));
    }
    groups
}

fn toolbar(page: &Page, list: &List, status: Option<Status>, filter: &Filter) -> Markup {
    use Status::{Claimed, Deleted, Done, Mine, Open, Ready, Waiting};
    let statuses: &[Status] = match list.letter.kind() {
        Kind::Task => &[Open, Ready, Claimed, Waiting, Mine, Done, Deleted],
        _ => &[Open, Mine, Done, Deleted],
    };
    let mut start = page.here.without(&["show", "from", "skip"]);
    if page.here.text("find").to_lowercase().contains("status:") {
        start = start.with("find", listing::write_search(filter));
    }
    let tab = |&tab: &Status| {
        let address = start.with("status", if tab == Open { "" } else { tab.word() });
        (
            html! { (look::sentence_case(tab.word())) },
            address.to_string(),
            tab == status.unwrap_or(Open),
        )
    };
    html! {
        .toolbar {
            (look::tabs("Status", statuses.iter().map(tab).collect()))
            form #filter .line.end action=(page.here.path) role="search" {
                (look::hidden(&[("status", page.here.text("status"))]))
                .search {
                    (icon("search"))
                    input.input type="search" name="find" value=(page.here.text("find"))
                        data-keys="/" autocomplete="off" aria-label="Search this list"
                        placeholder="Search, or prio:high";
                }
            }
        }
    }
}

fn adder(page: &Page, list: &List) -> Markup {
    let label = format!("Add a {}", list.letter.kind().word());
    html! {
        form id={ "add-" (list.letter) } .inline-form.adder method="post"
            action=(page.url("/items")) {
            (look::hidden(&[("list", &list.letter.to_string())]))
            (icon("plus"))
            input.input.bare name="title" required autocomplete="off" enterkeyhint="done" data-rapid
                data-keys="c" aria-label=(label) placeholder={ (label) "…" };
            kbd.wide-only aria-hidden="true" { "C" }
        }
    }
}

fn section_head(
    page: &Page,
    list: &List,
    name: &str,
    sections: &[String],
    is_parked: bool,
) -> Markup {
    let (letter, action) = (list.letter.to_string(), page.url("/sections"));
    let id = format!("{letter}-{}", encode(name));
    let at = sections.iter().position(|other| other == name);
    let neighbour = |step| sections.get(at?.checked_add_signed(step)?);
    let entry = |change: (&str, &str), symbol, label| {
        let values = [("list", letter.as_str()), ("name", name), change];
        look::post(&action, &values, html! { button.menu-item { (icon(symbol)) (label) } })
    };
    let add = html! {
        form id={ "add-to-" (id) } .inline-form method="post" action=(page.url("/items")) {
            (look::hidden(&[("list", &letter), ("section", name)]))
            input.input name="title" required autocomplete="off" data-rapid data-first
                aria-label="Title" placeholder="Title, then Enter";
        }
    };
    let change = html! {
        form id={ "rename-" (id) } .inline-form method="post" action=(action) {
            (look::hidden(&[("list", &letter), ("name", name)]))
            input.input name="rename" value=(name) required autocomplete="off"
                aria-label="Section’s name";
            button.button { "Rename" }
        }
        hr;
        @if list.letter.kind() == Kind::Task {
            (super::runs::start_form(page, &[("list", &letter), ("section", name)], html! {
                button.menu-item { (icon("prompt")) "Start its tasks" }
            }))
        }
        @if let Some(above) = neighbour(-1) { (entry(("before", above), "up", "Move up")) }
        @if let Some(below) = neighbour(1) { (entry(("after", below), "down", "Move down")) }
        @if is_parked {
            (entry(("park", "false"), "ready", "Take up again"))
        } @else {
            (entry(("park", "true"), "waiting", "Park"))
        }
        (entry(("remove", "yes"), "trash", "Remove, keeping its items"))
    };
    html! {
        .section-head {
            h2.grow.clip { (name) }
            @if is_parked { span.chip { "Parked" } }
            @if page.may_edit() {
                (look::menu("plus", &format!("Add to {name}"), add))
                (look::menu("more", &format!("Change the section {name}"), change))
            }
        }
    }
}

fn list_menu(page: &Page, list: &List) -> Markup {
    let letter = list.letter.to_string();
    let as_view = Address::new(page.url("/views"), "").with("list", &letter);
    let as_view =
        as_view.with("status", page.here.text("status")).with("find", page.here.text("find"));
    let body = html! {
        form id={ "new-section-" (letter) } .stack method="post" action=(page.url("/sections")) {
            (look::hidden(&[("list", &letter)]))
            (Field::new("new-section", "name", "New section").placeholder("This week").first())
            button.button { "Add section" }
        }
        hr;
        a.menu-item href=(as_view) { (icon("filter")) "Save as a view" }
        @if !list.letter.is_built_in() {
            hr;
            form id={ "rename-list-" (letter) } .inline-form method="post"
                action=(page.url("/lists")) {
                (look::hidden(&[("name", &list.name)]))
                input.input name="rename" value=(list.name) required autocomplete="off"
                    aria-label="List’s name";
                button.button { "Rename" }
            }
            (look::post(&page.url("/lists"), &[("name", &list.name), ("remove", "yes")], html! {
                button.menu-item { (icon("trash")) "Remove this list" }
            }))
        }
    };
    html! { @if page.may_edit() { (look::menu("more", "Sections and list", body)) } }
}

fn nothing(page: &Page, list: &List, is_whole: bool) -> Markup {
    if !is_whole {
        let text = "No item in this list fits. Try other words, or another status.";
        let all = html! { a.button href=(page.here.path) { "Show all open items" } };
        return look::empty("search", "Nothing matches", text, all);
    }
    let text = match list.letter.kind() {
        Kind::Task => "Add one above, or ask an agent to plan its work here.",
        Kind::Request => "Agents put chores here that take a person, such as paying or signing up.",
        Kind::Question => "Agents ask here when a choice is a person’s to make.",
    };
    let title = format!("No open {}s", list.letter.kind().word());
    look::empty(row::list_symbol(list.letter), &title, text, html! {})
}
