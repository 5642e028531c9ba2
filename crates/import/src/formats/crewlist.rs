//! Our own export. It may have been edited or forged, so nobody in it is more than a name.

use std::collections::HashMap;
use std::sync::LazyLock;

use lists::text::{excerpt, lines, one_line, shorten};
use lists::{
    Actor, Backup, BackupList, Choice, Done, Event, Issue, ItemId, Key, Letter, Past, Plan,
    PlanItem, PlanNote, Reopening, Subject, Version, View, What, limits,
};
use regex::Regex;
use serde::Deserialize;
use serde_json::Value;
use serde_json::value::RawValue;

use crate::archive::{self, Archive, VERSION};
use crate::export::{is_about_sessions, without_sessions};
use crate::limits::{MAX_EXPORT_VALUES, MAX_ROWS};
use crate::plural::counted;
use crate::{Unreadable, json, pattern};

/// Of one task's evidence, in JSON. Every read of the task loads all of it.
const MOST_EVIDENCE_BYTES: usize = 1 << 20;

pub(crate) fn is_one(text: &str) -> bool {
    // Inside a JSON string the quotes would be escaped, so this finds only a key.
    static MARK: LazyLock<Regex> = LazyLock::new(|| pattern(r#"[{,]\s*"crewlist"\s*:\s*[0-9]"#));
    json::is_json(text) && MARK.is_match(text)
}

#[derive(Deserialize)]
struct Envelope<'a> {
    crewlist: u32,
    #[serde(borrow)]
    projects: Option<Vec<&'a RawValue>>,
}

pub(crate) fn read(text: &str) -> Result<Plan, Unreadable> {
    json::check_limits(text, MAX_EXPORT_VALUES)?;
    let envelope: Envelope<'_> =
        serde_json::from_str(text).map_err(|error| json::malformed(&error))?;
    check_version(envelope.crewlist)?;
    let project = match envelope.projects.as_deref() {
        None => text,
        Some([only]) => only.get(),
        Some(several) => {
            return Err(of_an_org(several.len()));
        }
    };
    let archive: Archive =
        serde_json::from_str(project).map_err(|error| json::malformed(&error))?;
    let Archive { project, lists, views, items, history } = archive;
    let mut reading = Reading::default();
    for given in items {
        reading.add_item(given)?;
    }
    let mut history = Vec::from_iter(history.into_iter().filter_map(|given| reading.event(given)));
    history.sort_by_key(|event| event.seq);
    Ok(reading.finish(project, lists, views, history))
}

pub(crate) fn check_version(version: u32) -> Result<(), Unreadable> {
    if version <= VERSION {
        return Ok(());
    }
    let cause = format!(
        "it is in version {version} of the format, and this server reads version {VERSION}"
    );
    Err(Unreadable::new(cause, "Upgrade the server."))
}

pub fn of_an_org(projects: usize) -> Unreadable {
    Unreadable::new(
        format!("it is an organisation's export, with {}", counted(projects, "project")),
        "Import it under the organisation's General settings, or take one project with jq -c '.projects[0]'.",
    )
}

/// One project, as far as it has been read.
#[derive(Default)]
pub(crate) struct Reading {
    items: Vec<PlanItem>,
    live: usize,
    warnings: Vec<String>,
    events_left_out: usize,
}

impl Reading {
    pub fn add_item(&mut self, given: archive::Item) -> Result<&mut PlanItem, Unreadable> {
        self.live += usize::from(given.deleted_with.is_none());
        if self.live > MAX_ROWS {
            return Err(Unreadable::past_limit("100,000 items"));
        }
        // No project has made more.
        if self.items.len() >= ItemId::COUNT as usize {
            return Err(Unreadable::past_limit("a project's keys"));
        }
        Ok(self.items.push_mut(item(given, &mut self.warnings)))
    }

    pub fn event(&mut self, given: archive::Event<Box<RawValue>>) -> Option<Event> {
        let event = event(given);
        self.events_left_out += usize::from(event.is_none());
        event
    }

    pub fn finish(
        self,
        project: archive::Project,
        lists: Vec<archive::List>,
        views: Vec<View>,
        history: Vec<Event>,
    ) -> Plan {
        let Self { mut items, mut warnings, events_left_out, .. } = self;
        let names: HashMap<Letter, &str> =
            lists.iter().map(|list| (list.letter, list.name.as_str())).collect();
        let list_of = |letter: Letter| {
            let name = names.get(&letter).filter(|_| !letter.is_built_in());
            name.map_or_else(|| letter.to_string(), |name| excerpt(name))
        };
        for item in &mut items {
            item.kind = item.past.as_ref().map(|past| list_of(past.key.list));
        }
        items.shrink_to_fit();
        if events_left_out > 0 {
            warnings.push(format!(
                "Left out {} that this server can't show.",
                counted(events_left_out, "event")
            ));
        }
        let list = |archive::List { letter, name, sections, parked_sections }| BackupList {
            letter,
            name,
            sections,
            parked_sections,
        };
        let backup = Backup {
            key_seed: project.key_seed.parse().unwrap_or_default(),
            keys_used: project.keys_used,
            lists: lists.into_iter().map(list).collect(),
            views,
            gate: project.gate,
            instructions: project.instructions,
            history,
            spool: None,
        };
        Plan { items, warnings, backup: Some(backup), ..Plan::default() }
    }
}

/// Not in the shape of a key, which would find an unrelated item of the importing project.
fn reference(key: Key) -> String {
    format!(
        "the exported {}",
        Key { list: Letter::BACKLOG, ..key }.to_string().trim_start_matches("B-")
    )
}

fn imported(name: &str) -> Actor {
    Actor::imported(excerpt(name))
}

fn item(mut given: archive::Item, warnings: &mut Vec<String>) -> PlanItem {
    let mut warn = |what: &str| warnings.push(format!("\"{}\" {what}", excerpt(&given.title)));
    if let Some(branch) = &given.lost_on {
        warn(&format!(
            "is open, since {}",
            lists::Branch::lost(excerpt(branch), given.reverted).words()
        ));
    }
    let seen = given.done.as_mut().and_then(|done| done.evidence.take());
    let evidence = seen.and_then(|mut seen| {
        flatten(&mut seen);
        let fits = seen.to_string().len() <= MOST_EVIDENCE_BYTES;
        let read = serde_json::from_value(seen).ok().filter(|_| fits);
        if read.is_none() {
            warn("has evidence that is over 1 MB or can't be read, so that was left out");
        }
        read
    });
    let [done, declined] = [(given.done, false), (given.declined, true)].map(|(done, declined)| {
        done.map(|done| Done {
            note: done.note.map(|note| shorten(&one_line(&note), limits::SUMMARY.most)),
            declined,
            ..Done::new(imported(&done.by), done.at, done.event)
        })
    });
    let choice = given.choice.map(|choice| Choice {
        text: shorten(&one_line(&choice.text), limits::ANSWER.most),
        source: choice.source,
        by: imported(&choice.by),
        at: choice.at,
        since: choice.event,
    });
    let reopened = given.reopened.map(|again| Reopening {
        by: imported(&again.by),
        at: again.at,
        reason: again.reason.map(|reason| shorten(&one_line(&reason), limits::SUMMARY.most)),
        notes_before: again.notes_before.try_into().unwrap_or(i32::MAX),
        undone_ticks: again.undone_ticks.into_iter().take(limits::BRIEFED_NOTES).collect(),
    });
    let note = |note: archive::Note| PlanNote {
        summary: Some(note.summary),
        body: note.body,
        is_persons: note
            .by_person
            .unwrap_or_else(|| !note.by.contains(" for ") && note.by != "Crewlist"),
        author: Some(note.by),
        at: Some(note.at),
    };
    PlanItem {
        reference: Some(reference(given.key)),
        // Two projects may share a key, but hardly also the moment that it was made.
        source_id: Some(format!(
            "crewlist {} {}",
            given.key.id.0,
            given.added_at.timestamp_micros()
        )),
        id_is_global: true,
        recurrence: None,
        folder: None,
        exported: None,
        title: given.title,
        kind: None,
        section: given.section,
        notes: given.notes.into_iter().map(note).collect(),
        fields: given.fields,
        options: given.options,
        recommended: given.recommended,
        needs: given.needs.into_iter().map(reference).collect(),
        parent: given.parent.map(reference),
        done: done.is_some() && given.key.list != Letter::QUESTIONS,
        past: Some(Box::new(Past {
            key: given.key,
            serial: given.serial,
            version: Version(given.version.clamp(1, i32::MAX / 2)),
            added_at: given.added_at,
            changed_at: given.changed_at,
            done,
            declined: declined.map(Box::new),
            evidence: evidence.map(Box::new),
            issue: given.issue.map(issue).map(Box::new),
            choice: choice.map(Box::new),
            reopened: reopened.map(Box::new),
            reopened_needs: given.reopened_needs,
            deleted_with: given.deleted_with,
        })),
    }
}

/// It keeps its mark as an outsider's, and is tied to no repository.
fn issue(given: Issue) -> Issue {
    let is_link = ["https://", "http://"].iter().any(|start| given.url.starts_with(start));
    let digests = |words: [String; 2]| words.map(|digest| excerpt(&digest));
    Issue {
        forge: excerpt(&given.forge),
        repository: String::new(),
        url: if is_link {
            shorten(&one_line(&given.url), limits::FIELD_VALUE.most)
        } else {
            String::new()
        },
        author: excerpt(&given.author),
        words: digests(given.words),
        accepted: given.accepted.map(digests),
        ..given
    }
}

fn event(given: archive::Event<Box<RawValue>>) -> Option<Event> {
    // Parsed only now, since all of a long history's values at once would take many times its size.
    let mut what: Value = serde_json::from_str(given.what.get()).ok()?;
    let message = what
        .get("text")
        .and_then(Value::as_str)
        .map(|text| shorten(&lines(text), limits::MESSAGE.most));
    tame(&mut what);
    let what = match serde_json::from_value(without_sessions(what)).ok()? {
        What::Message { to, text, agent, .. } => {
            What::Message { to, text: message.unwrap_or(text), agent, crossed: Vec::new() }
        }
        What::InstructionsChanged { text } => {
            What::InstructionsChanged { text: message.unwrap_or(text) }
        }
        What::Imported { added, source } => What::Imported { added: added.min(MAX_ROWS), source },
        what if is_about_sessions(&what) => return None,
        what => what,
    };
    let title = shorten(&one_line(&given.title.unwrap_or_default()), limits::TITLE.most);
    let about = given.about.and_then(|about| {
        let mut about = serde_json::from_str(about.get()).ok()?;
        tame(&mut about);
        serde_json::from_value(about).ok()
    });
    let item = given.key.map(|key| Subject { about, ..Subject::new(key, title) });
    Some(Event {
        seq: given.number,
        at: given.at,
        actor: imported(&given.by),
        item,
        audience: None,
        what,
        note: None,
    })
}

/// Makes every text in an event one short line, as the rules would have left it.
pub(crate) fn tame(value: &mut Value) {
    match value {
        Value::String(text) => *text = shorten(&one_line(text), limits::ANSWER.most),
        Value::Array(values) => {
            values.truncate(limits::FIELDS.most * 2);
            values.iter_mut().for_each(tame);
        }
        Value::Object(fields) => {
            fields.retain(|name, _| !name.contains(char::is_control));
            fields.values_mut().for_each(tame);
        }
        _ => {}
    }
}

/// Makes every text one line, and cuts nothing.
fn flatten(value: &mut Value) {
    match value {
        Value::String(text) => *text = one_line(text),
        Value::Array(values) => values.iter_mut().for_each(flatten),
        Value::Object(fields) => fields.values_mut().for_each(flatten),
        _ => {}
    }
}
