//! Where a word belongs, when a tool is sent an argument that it does not take.

use itertools::Itertools;
use lists::{KNOWN_FIELDS, KnownField};
use lists::{Status, text::excerpt};

use crate::{TOOLS, argument::Argument};

/// Words that models use for one thing. The hint is the first of a row that the tool takes.
const SYNONYMS: &[&[&str]] = &[
    &["key", "id", "taskid", "itemid", "task", "item", "taskkey", "itemkey", "keys", "ids"],
    &["body", "add_note", "note", "text", "why", "description", "details", "content", "notes"],
    &["body", "add_note", "note", "text", "why", "comment", "message", "reason", "summary"],
    &["title", "name", "subject", "task", "text", "question"],
    &["kind", "type", "list", "category"],
    &["section", "name", "heading", "group", "column"],
    &["needs", "dependson", "depends", "dependencies", "deps", "blockedby", "waitson", "after"],
    &["parent", "parentid", "parentkey", "epic", "under"],
    &["subtasks", "children", "steps", "checklist"],
    &["options", "choices"],
    &["answer", "option", "recommended", "choice", "default", "recommendation"],
    &["find", "query", "search", "q", "filter", "text", "title"],
    &["from", "cursor", "offset", "page", "next"],
    &["limit", "max", "count"],
    &["wait", "timeout", "seconds"],
    &["to", "recipient", "agent", "target"],
    &["remove", "delete", "release", "unclaim"],
    &["rename", "newname"],
    &["items", "tasks", "plan"],
    &["ref", "id"],
    &["done", "completed", "checked"],
    &["status", "state"],
    &["since", "after", "period", "days"],
];

/// Words that are free fields, each with the field to use and a value for it.
const FIELD_WORDS: &[(&[&str], &str, &str)] = &[
    (&["labels", "label", "tags", "tag"], "labels", "ui, bug"),
    (&["size", "estimate", "effort"], "size", "small"),
];

/// How many unknown arguments one refusal names.
const MOST_NAMED: usize = 6;

pub(crate) fn unknown_arguments(owner: &str, declared: &[Argument], unknown: &[&str]) -> String {
    let named = &unknown[..unknown.len().min(MOST_NAMED)];
    let names = named.iter().map(|name| format!("{:?}", excerpt(name))).join(", ");
    let others = if unknown.len() > named.len() { " and others" } else { "" };
    let hints = named.iter().filter_map(|name| hint(owner, declared, name)).unique();
    let hints: String = hints.map(|hint| format!(" {hint}")).collect();
    let takes = declared.iter().map(|argument| argument.name).join(", ");
    format!("{owner} does not take {names}{others}.{hints} It takes: {takes}.")
}

/// Without case or separators, so that `dryRun` and `dry_run` are one word.
fn bare(name: &str) -> String {
    name.chars().filter(|c| c.is_alphanumeric()).take(40).collect::<String>().to_lowercase()
}

fn hint(owner: &str, declared: &[Argument], sent: &str) -> Option<String> {
    let word = bare(sent);
    let word = word.as_str();
    let takes = |name: &str| declared.iter().any(|argument| argument.name == name);
    let instead = |name: &str| format!("For {}, use {name}.", excerpt(sent));

    if let Some(argument) = declared.iter().find(|argument| bare(argument.name) == word) {
        return Some(instead(argument.name));
    }
    let known =
        KnownField::called(word).or(KNOWN_FIELDS.iter().find(|it| it.aliases.contains(&word)));
    let free = FIELD_WORDS.iter().find(|(words, ..)| words.contains(&word));
    if let Some((field, value)) =
        known.map(|it| (it.name, it.example)).or(free.map(|it| (it.1, it.2)))
    {
        let with = if takes("fields") { "" } else { ", with edit" };
        if takes("fields") || takes("key") {
            return Some(format!("Put {field} in fields{with}: {{\"{field}\": \"{value}\"}}."));
        }
    }
    if takes("status") && word.parse::<Status>().is_ok() {
        return Some(format!("That is a status: use status: \"{word}\"."));
    }
    if let Some(advice) = other_tool(owner, word) {
        return Some(advice.into());
    }
    let rows = SYNONYMS.iter().filter(|row| row.iter().any(|name| bare(name) == word));
    let synonym = rows.flat_map(|row| row.iter().copied()).find(|name| takes(name));
    // What another tool takes is no slip of the pen, however like one of ours it looks.
    let is_a_word = TOOLS.iter().flat_map(|tool| tool.arguments).any(|it| bare(it.name) == word);
    let slip =
        || nearest(word, declared.iter().map(|argument| argument.name)).filter(|_| !is_a_word);
    synonym.or_else(slip).map(instead)
}

fn other_tool(owner: &str, word: &str) -> Option<&'static str> {
    Some(match (owner, word) {
        ("add" | "edit", "done" | "status" | "state") => "To finish an item, use tick.",
        ("tick" | "claim", "delete" | "remove") => "To delete an item, use edit with delete: true.",
        ("edit", "answer") => "To record the human's answer, use the answer tool.",
        ("edit", "subtasks") => "To add a subtask, use add with parent.",
        ("add", "items" | "tasks") => "To add many items at once, use import with items.",
        ("import", "file" | "path" | "url") => "Read the file yourself, and send it as text.",
        ("lists" | "view", "key" | "id") | ("lists", "kind" | "status" | "find") => {
            "To see items, use list."
        }
        ("edit", "to" | "move" | "moveto" | "destination") => {
            "To move it, give section, kind or parent; to give it to someone, the field for."
        }
        ("edit", "toproject") => {
            "This connection is to one project. Move it on the board, or by /mcp."
        }
        ("message", "key") => "For key, use to.",
        ("tick" | "answer" | "assume", "section" | "kind") => "To move an item, use edit.",
        (_, "version") => "A version goes after the key, as in B-7m2d@2.",
        ("new_project", "project") => "For project, use name.",
        ("projects", "project") => "To see one project, use list.",
        (_, "project") if !owner.ends_with(']') => {
            "This connection is to one project, so leave project out."
        }
        _ => return None,
    })
}

/// The name that `word` is a slip of the pen for.
pub(crate) fn nearest<'a>(word: &str, names: impl Iterator<Item = &'a str>) -> Option<&'a str> {
    let word = bare(word);
    let slips = if word.len() < 5 { 1 } else { 2 };
    let distances = names.map(|name| (strsim::damerau_levenshtein(&word, &bare(name)), name));
    distances.filter(|(distance, _)| *distance <= slips).min_by_key(|near| near.0).map(|n| n.1)
}
