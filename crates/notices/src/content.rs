//! What a post says, whatever delivers it.

use lists::{
    Event, Item, Kind, Shown, What,
    text::{one_line, shorten},
};
use serde::{Deserialize, Serialize};
use store::{Letterhead, Notice, directory::NoticeKind};

/// Characters of a title or a message. With this, a post fits a push in any script.
const LONGEST: usize = 200;
const LONGEST_REASONS: usize = 300;
const LONGEST_LABEL: usize = 40;
/// How many notices of a burst are named.
const NAMED: usize = 10;

/// A notice that stands, with what it is about.
pub struct Standing {
    pub notice: Notice,
    pub about: About,
}

pub enum About {
    Item(Box<Item>),
    Run(Box<Item>, Box<lists::run::Run>),
    Message(Box<Event>),
}

#[derive(Serialize)]
pub struct Content {
    pub heading: String,
    /// For a burst, the first of its notices.
    pub entries: Vec<Entry>,
    /// How many notices it stands for.
    pub count: usize,
    /// Where a tap leads.
    pub link: String,
    pub buttons: Vec<Button>,
    /// What the options say beyond their buttons' labels, a line for each.
    pub reasons: Vec<String>,
}

#[derive(Serialize)]
pub struct Entry {
    pub kind: &'static str,
    /// The item's key, if its title is kept out.
    pub words: String,
    pub link: String,
}

#[derive(Serialize)]
pub struct Button {
    pub label: String,
    pub action: Action,
}

/// What a button does. It goes out sealed, and may come back weeks later.
#[derive(Clone, Serialize, Deserialize)]
pub struct Action {
    pub notice: i64,
    pub key: lists::Key,
    /// The item as the post showed it.
    pub shown: String,
    /// None marks a request done.
    pub option: Option<usize>,
}

/// The buttons that a medium has room for.
#[derive(Clone, Copy, Default)]
pub struct Room {
    pub buttons: usize,
    /// Its taps are known to be the person's, and so can do more than answer.
    pub is_personal: bool,
}

impl Content {
    pub fn of(notices: &[&Standing], project: &Letterhead, server: &str, room: Room) -> Self {
        let entries: Vec<_> =
            notices.iter().take(NAMED).map(|it| entry(it, project, server)).collect();
        let name = shorten(&project.name, 60);
        let (heading, link, buttons) = match notices {
            [only] => {
                let buttons = if project.titles_in_notices && project.may_edit {
                    buttons(only, room)
                } else {
                    Vec::new()
                };
                (format!("{} in {name}", entries[0].kind), entries[0].link.clone(), buttons)
            }
            _ => {
                let link = format!("{server}{}", addresses::project_page(&project.path, ""));
                (format!("{} things wait for you in {name}", notices.len()), link, Vec::new())
            }
        };
        let reasons = match notices {
            [Standing { about: About::Item(item), .. }] if !buttons.is_empty() => reasons(item),
            _ => Vec::new(),
        };
        Self { heading, entries, count: notices.len(), link, buttons, reasons }
    }

    /// For a person who wants to see that a channel works.
    pub fn trial(server: &str) -> Self {
        let link = format!("{server}{}", addresses::NOTICE_SETTINGS);
        let words = "Your agents’ questions will come here.".to_owned();
        let entries = vec![Entry { kind: "Test", words, link: link.clone() }];
        Self {
            heading: "A test from Crewlist".into(),
            entries,
            count: 1,
            link,
            buttons: Vec::new(),
            reasons: Vec::new(),
        }
    }

    /// What goes under the heading, where there is little room.
    pub fn text(&self) -> String {
        const SHOWN: usize = 4;
        if let [only] = &self.entries[..] {
            return only.words.clone();
        }
        let line = |entry: &Entry| format!("{}: {}", entry.kind, shorten(&entry.words, 80));
        let more = (self.count > SHOWN).then(|| format!("and {} more", self.count - SHOWN));
        Vec::from_iter(self.entries.iter().take(SHOWN).map(line).chain(more)).join("\n")
    }

    /// The text, and under it what a tap would choose.
    pub fn text_with_reasons(&self) -> String {
        [&[self.text()], &self.reasons[..]].concat().join("\n")
    }

    pub fn digest(&self) -> String {
        hex::encode(&secrets::digest(&serde_json::json!(self).to_string())[..12])
    }
}

fn entry(Standing { notice, about }: &Standing, project: &Letterhead, server: &str) -> Entry {
    let path = &project.path;
    let (kind, told, untold, link) = match about {
        About::Message(event) => {
            let text = if let What::Message { text, .. } = &event.what { text } else { "" };
            let agent = event.actor.agent().map_or("An agent", |agent| &agent.name);
            let told = format!("{agent}: {}", one_line(text));
            ("Message", told, "Open it to read it.".into(), addresses::project_page(path, ""))
        }
        About::Run(task, run) => {
            let kind = if run.awaits_approval() { "Run to approve" } else { "Failed run" };
            let cause = run.why.as_ref().map(|why| why.words()).unwrap_or_default();
            let told = format!("{}: {cause}", shorten(&task.title, LONGEST / 2));
            (kind, told, task.key().to_string(), addresses::item_page(path, task.key()))
        }
        About::Item(item) => {
            let kind = match notice.kind {
                NoticeKind::Due => "Due",
                NoticeKind::FailedCheck => "Failed check",
                NoticeKind::LostWork if item.is_lost() => "Lost work",
                NoticeKind::LostWork => "Dropped work",
                _ if item.kind() == Kind::Question => "Question",
                _ => "Request",
            };
            let link = match notice.kind {
                NoticeKind::Ask => addresses::answer_page(path, item.key()),
                _ => addresses::item_page(path, item.key()),
            };
            (kind, item.title.clone(), item.key().to_string(), link)
        }
    };
    let words = if project.titles_in_notices { shorten(&told, LONGEST) } else { untold };
    Entry { kind, words, link: format!("{server}{link}") }
}

/// Every option or none: a few would pass for the whole choice. The same goes for words that had to
/// be cut, since a tap binds to what was seen.
fn buttons(Standing { notice, about }: &Standing, room: Room) -> Vec<Button> {
    let About::Item(item) = about else { return Vec::new() };
    let (key, shown) = (item.key(), Shown::of(item).to_string());
    let button = |label: &str, option| Button {
        label: label.to_owned(),
        action: Action { notice: notice.id, key, shown: shown.clone(), option },
    };
    let all = match &item.question {
        _ if notice.kind != NoticeKind::Ask || item.title.chars().count() > LONGEST => Vec::new(),
        Some(question) => {
            (0..question.options.len()).map(|at| button(question.name_of(at), Some(at))).collect()
        }
        None => Vec::from_iter(room.is_personal.then(|| button("Done", None))),
    };
    let is_whole = |button: &Button| button.label.chars().count() <= LONGEST_LABEL;
    let reasons_fit = reasons(item).concat().chars().count() <= LONGEST_REASONS;
    if all.len() <= room.buttons && all.iter().all(is_whole) && reasons_fit {
        all
    } else {
        Vec::new()
    }
}

fn reasons(item: &Item) -> Vec<String> {
    let Some(question) = &item.question else { return Vec::new() };
    let line = |(at, option): (usize, &String)| match question.recommended == Some(at) {
        true => Some(format!("{option} (recommended)")),
        false => (option != question.name_of(at)).then(|| option.clone()),
    };
    question.options.iter().enumerate().filter_map(line).collect()
}
