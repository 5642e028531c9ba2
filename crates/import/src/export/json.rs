//! The `crewlist` format, with one item or event to a line.

use lists::{Event, Item, Key, Note, Proof, What};
use serde::Serialize;
use serde_json::Value;

use super::{Frame, Org, Record, Writer};
use crate::archive::{self, VERSION};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Within {
    Top,
    Items,
    History,
    /// One of the lists that follow an org's projects.
    Records(&'static str),
}

pub(super) struct Json {
    org: Option<Org>,
    within: Within,
    is_first: bool,
}

impl Json {
    pub fn new(org: Option<Org>) -> Self {
        Self { org, within: Within::Top, is_first: true }
    }

    fn element(&mut self, value: &impl Serialize, out: &mut Vec<u8>) {
        put(if std::mem::take(&mut self.is_first) { "\n" } else { ",\n" }, value, out);
    }

    fn open_history(&mut self, out: &mut Vec<u8>) {
        if self.within == Within::Items {
            out.extend(b"\n],\n\"history\":[");
            (self.within, self.is_first) = (Within::History, true);
        }
    }

    fn close_project(&mut self, then: &str, out: &mut Vec<u8>) {
        self.open_history(out);
        if self.within == Within::History {
            out.extend(b"\n]}");
            out.extend(then.as_bytes());
        }
    }
}

impl Writer for Json {
    fn start(&mut self, out: &mut Vec<u8>) {
        if let Some(org) = &self.org {
            put("{\"crewlist\":", &VERSION, out);
            put(",\"org\":", org, out);
            out.extend(b",\"projects\":[\n");
        }
    }

    fn project(&mut self, frame: &Frame, out: &mut Vec<u8>) {
        self.close_project(",\n", out);
        let project = archive::Project {
            name: frame.name.clone(),
            path: frame.path.clone(),
            exported_at: frame.at,
            key_seed: frame.key_seed.to_string(),
            keys_used: frame.keys_used,
            gate: frame.policy.gate,
            archived: frame.is_archived,
            instructions: frame.policy.instructions.iter().map(|it| it.text.as_str()).collect(),
        };
        let lists = frame.lists.iter().map(|list| {
            let sections = frame.sections.iter().filter(|section| section.list == list.letter);
            let parked = sections.clone().filter(|section| section.is_parked);
            let parked_sections = parked.map(|section| section.name.clone()).collect();
            let sections = sections.map(|section| section.name.clone()).collect();
            archive::List {
                letter: list.letter,
                name: list.name.clone(),
                sections,
                parked_sections,
            }
        });
        put("{\"crewlist\":", &VERSION, out);
        put(",\n\"project\":", &project, out);
        put(",\n\"lists\":", &lists.collect::<Vec<_>>(), out);
        put(",\n\"views\":", &frame.views, out);
        out.extend(b",\n\"items\":[");
        (self.within, self.is_first) = (Within::Items, true);
    }

    fn item(
        &mut self,
        item: &Item,
        notes: &[Note],
        proof: &Proof,
        runs: &[&lists::run::Run],
        out: &mut Vec<u8>,
    ) {
        let runs = runs.iter().map(|run| api_types::Run::of(run, item)).collect();
        self.element(&archive::Item { runs, ..archived(item, notes, proof) }, out);
    }

    fn event(&mut self, event: &Event, out: &mut Vec<u8>) {
        if is_about_sessions(&event.what) {
            return;
        }
        self.open_history(out);
        let event = archive::Event {
            number: event.seq,
            at: event.at,
            by: event.actor.full_name(),
            key: event.item.as_ref().map(|item| item.key),
            title: event.item.as_ref().map(|item| item.title.clone()),
            about: event.particulars().and_then(|about| serde_json::to_value(about).ok()),
            what: without_sessions(serde_json::to_value(&event.what).unwrap_or_default()),
        };
        self.element(&event, out);
    }

    fn record(&mut self, record: &Record, out: &mut Vec<u8>) {
        if self.within != Within::Records(record.list()) {
            self.close_project("\n", out);
            out.extend(format!("],\n\"{}\":[", record.list()).bytes());
            (self.within, self.is_first) = (Within::Records(record.list()), true);
        }
        self.element(record, out);
    }

    fn end(&mut self, out: &mut Vec<u8>) {
        self.close_project("\n", out);
        if self.org.is_some() {
            out.extend(b"]}\n");
        }
    }
}

fn put(before: &str, value: &impl Serialize, out: &mut Vec<u8>) {
    out.extend(before.as_bytes());
    serde_json::to_writer(out, value)
        .expect("these types have only strings for keys, and memory takes any write");
}

/// Such an event says nothing without its sessions, and those stay behind.
pub(crate) fn is_about_sessions(what: &What) -> bool {
    matches!(
        what,
        What::Lapsed { .. }
            | What::HandedOver { .. }
            | What::HandedBack { .. }
            | What::SameFile { .. }
            | What::Receipt { .. }
    )
}

/// What happened, without the agents that it names by session and person.
pub(crate) fn without_sessions(mut what: Value) -> Value {
    if let Some(fields) = what.as_object_mut() {
        fields.retain(|name, value| name != "crossed" && value.get("session").is_none());
    }
    what
}

fn archived(item: &Item, notes: &[Note], proof: &Proof) -> archive::Item {
    let question = item.question.clone().unwrap_or_default();
    let note = |note: &Note| archive::Note {
        summary: note.summary.clone(),
        body: note.body.clone(),
        by: note.author.full_name(),
        by_person: Some(note.author.may_be_person()),
        at: note.at,
    };
    let was_reopened = |need: &Key| item.reopened_needs.iter().any(|it| it.id == need.id);
    archive::Item {
        key: item.key(),
        serial: item.serial,
        version: item.revision.current.0,
        title: item.title.clone(),
        section: item.section.clone(),
        parent: item.parent_key(),
        fields: item.fields.clone(),
        needs: item.needs.clone(),
        recommended: question.recommended.and_then(|index| question.options.get(index).cloned()),
        options: question.options,
        choice: question.choice.map(|choice| archive::Choice {
            by: choice.by.full_name(),
            text: choice.text,
            source: choice.source,
            at: choice.at,
            event: choice.since,
        }),
        done: item.counted_done().cloned().map(|done| archive::Done {
            by: done.by.full_name(),
            at: done.at,
            event: done.seq,
            note: done.note,
            evidence: proof.evidence.as_ref().and_then(|seen| serde_json::to_value(seen).ok()),
        }),
        declined: item.done.clone().filter(|done| done.declined).map(|no| archive::Done {
            by: no.by.full_name(),
            at: no.at,
            event: no.seq,
            note: no.note,
            evidence: None,
        }),
        reverted: item.lost_branch().is_some_and(|branch| branch.reverted),
        reopened: item.reopened.clone().map(|again| archive::Reopening {
            by: again.by.full_name(),
            at: again.at,
            reason: again.reason,
            notes_before: notes.iter().filter(|note| note.number <= again.notes_before).count(),
            undone_ticks: again.undone_ticks,
        }),
        reopened_needs: item.derived.waits_on.iter().copied().filter(was_reopened).collect(),
        lost_on: item.lost_branch().map(|branch| branch.name.clone()),
        deleted_with: item.deleted_with.map(|id| Key { list: item.list, id }),
        issue: item.issue.as_deref().cloned(),
        pulls: proof.pulls.clone(),
        runs: Vec::new(),
        notes: notes.iter().map(note).collect(),
        added_at: item.added_at,
        changed_at: item.changed_at,
    }
}
