//! From checked arguments to what the caller asks for.

use lists::{
    Aim, Bulk, Change, Command, Edit, Fields, Filter, Import, ImportOptions, KeyAt, ListChange,
    NewItem, OWN_PLAN, Page, Plan, PlanItem, PlanNote, Query, Refusal, SectionChange, Side,
    ViewChange, limits, rules::Transfer,
};
use serde_json::{Map, Value};

use crate::{
    Address, Tool,
    check::{self, Given},
};

/// A call's arguments, read. A refused call still has its session and project, to hear their news.
#[derive(Debug)]
pub struct Call {
    pub session: Option<String>,
    pub project: Option<String>,
    pub request: Result<Request, Refusal>,
}

#[derive(Debug)]
pub enum Request {
    Command(Command),
    /// A file's text, still to be read into a plan.
    ImportText {
        text: String,
        format: Option<String>,
        options: ImportOptions,
    },
    /// What happened since then, by item.
    Digest {
        since: String,
    },
    /// A move to the project that `to` names.
    Transfer {
        transfer: Transfer,
        to: String,
    },
    Projects,
    NewProject {
        name: String,
        org: Option<String>,
    },
}

type Asked = Result<Request, Refusal>;

impl Tool {
    pub fn read(&self, address: Address, arguments: &Map<String, Value>) -> Call {
        let label = |name| {
            let text = check::label(arguments.get(name)?)?;
            Some(text.trim().to_owned()).filter(|text| !text.is_empty())
        };
        Call {
            session: label("session"),
            project: label("project").filter(|_| address == Address::Account),
            request: check::check(self.name, &self.arguments_at(address), arguments)
                .and_then(self.request),
        }
    }
}

fn ask(command: impl Into<Command>) -> Asked {
    Ok(Request::Command(command.into()))
}

fn key(given: &mut Given) -> KeyAt {
    given.key("key").expect("the tool declares key as required")
}

/// Where to put something, from `before` or `after`.
fn beside<T>(before: Option<T>, after: Option<T>) -> Result<Option<(Side, T)>, Refusal> {
    match (before, after) {
        (Some(_), Some(_)) => Err(Refusal::invalid("Give before or after, not both.")),
        (Some(other), None) => Ok(Some((Side::Before, other))),
        (None, after) => Ok(after.map(|other| (Side::After, other))),
    }
}

fn without_blanks(mut fields: Fields) -> Fields {
    fields.retain(|_, value| !value.trim().is_empty());
    fields
}

pub(crate) fn add(given: Given) -> Asked {
    ask(Change::Add(new_item(given)))
}

fn new_item(mut given: Given) -> NewItem {
    NewItem {
        title: given.get("title"),
        kind: given.filled("kind"),
        section: given.filled("section"),
        summary: given.filled("summary"),
        body: given.filled("body"),
        options: given.get("options"),
        recommended: given.filled("recommended"),
        needs: given.get("needs"),
        fields: without_blanks(given.get("fields")),
        parent: given.key("parent").map(|at| at.key),
        subtasks: given.get::<Vec<Given>>("subtasks").into_iter().map(new_item).collect(),
    }
}

pub(crate) fn answer(mut given: Given) -> Asked {
    ask(Change::Answer {
        key: key(&mut given),
        answer: given.get("answer"),
        resting: lists::Resting::Reopen,
    })
}

pub(crate) fn assume(mut given: Given) -> Asked {
    let key = key(&mut given);
    ask(Change::Assume { key, option: given.filled("option"), why: given.filled("why") })
}

pub(crate) fn claim(mut given: Given) -> Asked {
    let (key, force) = (given.key("key"), given.get("force"));
    let aim = Aim {
        section: given.filled("section"),
        parent: given.key("parent").map(|at| at.key),
        fields: without_blanks(given.get("fields")),
    };
    let is_aimed = aim != Aim::default();
    match (given.get("release"), given.filled("note")) {
        (release, _) if is_aimed && (release || key.is_some()) => Err(Refusal::invalid(
            "section, parent and fields choose among the ready tasks. Leave them out, or leave out key and release.",
        )),
        (false, None) if is_aimed => ask(Change::ClaimAmong(aim)),
        (true, note) => ask(Change::Release { key, note, force }),
        (false, None) => ask(Change::Claim { key, force }),
        (false, Some(_)) => Err(Refusal::invalid(
            "note goes with release: true. Claim without it, and add a note with edit, add_note.",
        )),
    }
}

pub(crate) fn edit(mut given: Given) -> Asked {
    let place = beside(given.key("before"), given.key("after"))?;
    let keys: Vec<KeyAt> = given.get("key");
    if let Some(to) = given.filled("to_project") {
        let transfer = Transfer { keys, force: given.get("force") };
        return match (given.is_used_up(), place) {
            (true, None) => Ok(Request::Transfer { transfer, to }),
            _ => Err(Refusal::invalid(
                "to_project goes with key alone. Move it first, and then edit it there.",
            )),
        };
    }
    let edit = Edit {
        key: keys[0],
        title: given.take("title"),
        kind: given.filled("kind"),
        section: given.take("section"),
        fields: given.get("fields"),
        needs: given.take("needs"),
        add_note: given.filled("add_note"),
        summary: given.filled("summary"),
        remove_note: given.take("remove_note").map(|n: usize| n.try_into().unwrap_or(i32::MAX)),
        options: given.take("options"),
        recommended: given.filled("recommended"),
        parent: given.take("parent").map(|parent: Option<KeyAt>| parent.map(|at| at.key)),
        beside: place.map(|(side, at)| (side, at.key)),
        delete: given.take("delete"),
        force: given.get("force"),
        padding: given.padding,
    };
    match keys.len() {
        1 => ask(Change::Edit(edit)),
        _ => ask(Change::Bulk(Bulk::Edit { keys, edit: Box::new(edit) })),
    }
}

pub(crate) fn import(mut given: Given) -> Asked {
    let options = ImportOptions {
        source: given.filled("source"),
        kind: given.filled("kind"),
        section: given.filled("section"),
        dry_run: given.get("dry_run"),
    };
    let (format, items) = (given.filled("format"), given.get::<Vec<Given>>("items"));
    match (given.filled("text"), items.is_empty()) {
        (Some(text), true) if is_a_workbook(text.trim()) => Err(Refusal::invalid(
            "A workbook is not text. Run crewlist import FILE.xlsx, ask a person to drop it on \
                 the board's Import page, or send a sheet as CSV.",
        )),
        (Some(text), true) if is_a_files_name(text.trim()) => Err(Refusal::invalid(
            "text is a file's name or address, and Crewlist can't open those. Read the file \
             yourself, and send its content as text.",
        )),
        (Some(text), true) => Ok(Request::ImportText { text, format, options }),
        (None, false) => {
            let mut plan = Plan { format: OWN_PLAN.into(), ..Plan::default() };
            for item in items {
                add_to_plan(&mut plan, item, None);
            }
            ask(Change::Import(Import { plan, options }))
        }
        (Some(_), false) => Err(Refusal::invalid("Give text or items, not both: make two calls.")),
        (None, true) => Err(Refusal::invalid(
            "There is nothing to import. Give a file's content as text, or your own plan as \
             items: [{\"title\": \"Pick the columns\"}].",
        )),
    }
}

fn is_a_workbook(text: &str) -> bool {
    text.starts_with("PK\u{3}\u{4}")
        || (text.ends_with(".xlsx") && !text.contains(char::is_whitespace))
}

fn is_a_files_name(text: &str) -> bool {
    let endings = [".md", ".txt", ".csv", ".tsv", ".json", ".jsonl"];
    !text.contains(char::is_whitespace)
        && (text.starts_with("https://") || endings.iter().any(|ending| text.ends_with(ending)))
}

fn add_to_plan(plan: &mut Plan, mut given: Given, parent: Option<&str>) {
    let own_ref = given.filled("ref");
    let subtasks: Vec<Given> = given.get("subtasks");
    let made_ref = || (!subtasks.is_empty()).then(|| format!("(entry {})", plan.items.len() + 1));
    let reference = own_ref.clone().or_else(made_ref);
    let (summary, body) = (given.filled("summary"), given.filled("body"));
    let note = (summary.is_some() || body.is_some()).then(|| PlanNote {
        summary,
        body: body.unwrap_or_default(),
        ..PlanNote::default()
    });
    let mut fields = without_blanks(given.get("fields"));
    if let Some(id) = &own_ref {
        fields.entry(lists::terms::SOURCE_ID.to_owned()).or_insert_with(|| id.clone());
    }
    plan.items.push(PlanItem {
        reference: reference.clone(),
        source_id: own_ref,
        title: given.get("title"),
        kind: given.filled("kind"),
        section: given.filled("section"),
        notes: note.into_iter().collect(),
        fields,
        options: given.get("options"),
        recommended: given.filled("recommended"),
        needs: given.get("needs"),
        parent: given.filled("parent").or(parent.map(str::to_owned)),
        done: given.get("done"),
        ..PlanItem::default()
    });
    for subtask in subtasks {
        add_to_plan(plan, subtask, reference.as_deref());
    }
}

pub(crate) fn list(mut given: Given) -> Asked {
    let filter = Filter {
        kind: given.filled("kind"),
        status: given.get("status"),
        section: given.filled("section"),
        find: given.filled("find"),
        fields: without_blanks(given.get("fields")),
        since: given.filled("since"),
    };
    // No reply has room for more than a page, and a cut one says how to go on.
    let limit = given.take("limit").unwrap_or(Page::default().limit).min(limits::PAGE.most);
    let page = Page { from: given.get("from"), limit };
    let key = given.key("key").map(|at| at.key);
    if let Some(since) = filter.since.clone()
        && key.is_none()
        && (Filter { since: None, ..filter.clone() }) == Filter::default()
    {
        return Ok(Request::Digest { since });
    }
    match (key, given.get("history")) {
        (Some(_), _) if filter != Filter::default() => Err(Refusal::invalid(
            "key shows one item whole, with its subtasks. Leave out kind, status, section, find, \
             fields and since, or leave out key.",
        )),
        (None, true) if filter != Filter::default() => Err(Refusal::invalid(
            "history is of the whole project, or with key of one item. Leave out kind, status, \
             section, find and fields.",
        )),
        (key, true) => ask(Query::History { key, page }),
        (Some(key), false) => ask(Query::Item { key, from: page.from }),
        (None, false) => ask(Query::Items { filter, page }),
    }
}

pub(crate) fn lists(mut given: Given) -> Asked {
    let (rename, remove) = (given.filled("rename"), given.get("remove"));
    match given.filled("name") {
        Some(name) => ask(Change::List(ListChange { name, rename, remove })),
        None if rename.is_none() && !remove => ask(Query::Lists),
        None => Err(Refusal::invalid("Say which list with name, such as name: \"ideas\".")),
    }
}

pub(crate) fn message(mut given: Given) -> Asked {
    ask(Change::Message { to: given.get("to"), text: given.get("text") })
}

pub(crate) fn news(mut given: Given) -> Asked {
    ask(Query::News { wait: given.get("wait") })
}

pub(crate) fn section(mut given: Given) -> Asked {
    ask(Change::Section(SectionChange {
        kind: given.filled("kind"),
        name: given.get("name"),
        rename: given.filled("rename"),
        beside: beside(given.filled("before"), given.filled("after"))?,
        park: given.take("park"),
        remove: given.get("remove"),
    }))
}

pub(crate) fn tick(mut given: Given) -> Asked {
    let keys: Vec<KeyAt> = given.get("key");
    let (note, force) = (given.filled("note"), given.get("force"));
    ask(match (&keys[..], given.take("done")) {
        (&[key], Some(false)) => Change::Reopen { key, note },
        (&[key], _) => Change::Tick { key, note, force },
        (_, Some(false)) => Change::Bulk(Bulk::Reopen { keys, note }),
        _ => Change::Bulk(Bulk::Tick { keys, note, force }),
    })
}

pub(crate) fn view(mut given: Given) -> Asked {
    let change = ViewChange {
        name: given.filled("name").unwrap_or_default(),
        layout: given.get("layout"),
        kind: given.take("kind"),
        status: given.get("status"),
        fields: given.take("fields").map(without_blanks),
        find: given.take("find"),
        group_by: given.take("group_by"),
        sort: given.take("sort"),
        columns: given.take("columns"),
        rename: given.filled("rename"),
        remove: given.get("remove"),
    };
    let texts = [&change.kind, &change.find, &change.group_by, &change.sort, &change.rename];
    let says_more = texts.into_iter().flatten().any(|text| !text.trim().is_empty())
        || change.layout.is_some()
        || change.status.is_some()
        || change.fields.as_ref().is_some_and(|fields| !fields.is_empty())
        || change.columns.as_ref().is_some_and(|columns| !columns.is_empty())
        || change.remove;
    match (change.name.is_empty(), says_more) {
        (false, _) => ask(Change::View(change)),
        (true, false) => ask(Query::Views),
        (true, true) => Err(Refusal::invalid(
            "Say which view with name, such as name: \"By priority\". To see items, use list.",
        )),
    }
}

pub(crate) fn new_project(mut given: Given) -> Asked {
    Ok(Request::NewProject { name: given.get("name"), org: given.filled("org") })
}
