//! Tells a file's format from its content, and hands it to that format's reader.

use serde_json::Value;

use crate::formats::{
    backlog_md, beads, csv, github, jira, kiro, linear, spec_kit, taskmaster, todotxt, trello,
};
use crate::json::{self, Record};
use crate::markdown::{self, headed, outline::outline};
use crate::row::Rows;
use crate::sheet::{self, Sheet};
use crate::{Format, Unreadable};

/// Reads the text as `given`, or else as what it turns out to be.
pub(crate) fn read(text: &str, given: Option<Format>) -> Result<(Format, Rows), Unreadable> {
    let text = unfenced(text);
    match given {
        Some(Format::Markdown | Format::SpecKit | Format::Kiro) => read_markdown(text, given),
        Some(Format::Linear | Format::Jira | Format::Csv) => {
            read_sheet(&Sheet::find(text).ok_or_else(|| sheet::no_header(text))?, given)
        }
        Some(
            Format::Beads | Format::TaskMaster | Format::GitHub | Format::Trello | Format::Crewlist,
        ) => read_json(text, given),
        Some(Format::BacklogMd) => read_backlog_task(text),
        Some(Format::TodoTxt) => Ok((Format::TodoTxt, todotxt::read(text)?)),
        None if json::is_json(&json::uncommented(text)) => read_json(text, None),
        None if backlog_md::is_one(text) => read_backlog_task(text),
        None => {
            refuse_other_kinds(text)?;
            match Sheet::find(text) {
                Some(sheet) => read_sheet(&sheet, None),
                None if todotxt::is_one(text) => read(text, Some(Format::TodoTxt)),
                None if sheet::is_tabular(text) => Err(sheet::no_header(text)),
                None => read_markdown(text, None),
            }
        }
    }
}

/// A file pasted from a chat often comes in one code fence.
fn unfenced(text: &str) -> &str {
    let inside = text.trim().strip_prefix("```").and_then(|rest| rest.strip_suffix("\n```"));
    let Some((language, body)) = inside.and_then(|inside| inside.split_once('\n')) else {
        return text;
    };
    let is_data = ["markdown", "md", "csv", "tsv", "json", "jsonl"].contains(&language.trim());
    if is_data && !body.contains("\n```") { body } else { text }
}

/// What would otherwise pass for plain notes, one item to a line.
fn refuse_other_kinds(text: &str) -> Result<(), Unreadable> {
    let start: String = text.trim_start().chars().take(16).collect::<String>().to_lowercase();
    if ["<!doctype", "<html", "<?xml", "<rss"].iter().any(|tag| start.starts_with(tag)) {
        return Err(Unreadable::new(
            "it is a web page or XML",
            "Download the raw file, or export as CSV, JSON or Markdown.",
        ));
    }
    let conflict = text.lines().position(|line| line.starts_with("<<<<<<< "));
    match conflict.filter(|_| text.contains("\n>>>>>>> ")) {
        Some(index) => {
            Err(Unreadable::new("it has an unresolved merge conflict", "Resolve it first.")
                .at(index + 1))
        }
        None => Ok(()),
    }
}

fn read_markdown(text: &str, given: Option<Format>) -> Result<(Format, Rows), Unreadable> {
    let blocks = outline(text)?;
    let has_ids =
        given.is_none_or(|given| given == Format::SpecKit) && spec_kit::is_headed(&blocks);
    let is_task = |text: &str| headed::has_box(text) || (has_ids && spec_kit::is_task(text));
    let blocks = headed::as_boxes(blocks, is_task);
    let is = |format, is_one: fn(&[_]) -> bool| {
        given.map_or_else(|| is_one(&blocks), |given| given == format)
    };
    if is(Format::SpecKit, spec_kit::is_one) {
        Ok((Format::SpecKit, spec_kit::read(&blocks)?))
    } else if is(Format::Kiro, kiro::is_one) {
        Ok((Format::Kiro, kiro::read(&blocks)?))
    } else {
        Ok((Format::Markdown, markdown::read(&blocks)?))
    }
}

fn read_sheet(sheet: &Sheet<'_>, given: Option<Format>) -> Result<(Format, Rows), Unreadable> {
    let is = |format, is_one: bool| given.map_or(is_one, |given| given == format);
    if is(Format::Jira, jira::is_one(sheet)) {
        Ok((Format::Jira, jira::read(sheet)?))
    } else if is(Format::Linear, linear::is_one(sheet)) {
        Ok((Format::Linear, linear::read(sheet)?))
    } else {
        Ok((Format::Csv, csv::read(sheet)?))
    }
}

fn read_json(text: &str, given: Option<Format>) -> Result<(Format, Rows), Unreadable> {
    let records = json::records(&json::uncommented(text))
        .map_err(|error| refuse_other_kinds(text).err().unwrap_or(error))?;
    let format = given.or_else(|| json_format(&records)).ok_or_else(|| {
        let cause = "it is JSON, but no items were found in it";
        Unreadable::new(cause, "Give an export of beads, Task Master, GitHub issues, Trello or Crewlist, or an array of objects that each have a title.")
    })?;
    let rows = match format {
        Format::Beads => beads::read(&records),
        Format::TaskMaster => taskmaster::read(&records),
        Format::Trello => trello::read(&records),
        _ => github::read(&records),
    };
    Ok((format, rows?))
}

fn json_format(records: &[Value]) -> Option<Format> {
    let any = |is_one: fn(&Value) -> bool| records.iter().take(100).any(is_one);
    if any(trello::is_one) {
        Some(Format::Trello)
    } else if any(taskmaster::is_one) {
        Some(Format::TaskMaster)
    } else if any(beads::is_one) {
        Some(Format::Beads)
    } else {
        any(|record| github::issues(record).iter().any(|issue| issue.has("title")))
            .then_some(Format::GitHub)
    }
}

fn read_backlog_task(text: &str) -> Result<(Format, Rows), Unreadable> {
    let mut rows = Rows::default();
    backlog_md::read("", text, &backlog_md::Config::default(), &mut rows)?;
    Ok((Format::BacklogMd, rows))
}
