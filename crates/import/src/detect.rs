//! Tells a file's format from its content, and hands it to that format's reader.

use crate::formats::{
    backlog_md, beads, csv, github, jira, kiro, linear, own_checklist, own_sheet, spec_kit,
    task_list, taskmaster, taskwarrior, todotxt, trello,
};
use crate::json::{self, Json};
use crate::limits::most_lines;
use crate::markdown::outline::{Block, outline};
use crate::markdown::{self, headed, unread};
use crate::row::Rows;
use crate::sheet::{Sheet, delimited};
use crate::{Format, Unreadable};

/// Reads the text as `given`, or else as what it turns out to be.
pub(crate) fn read(text: &str, given: Option<Format>) -> Result<(Format, Rows), Unreadable> {
    let text = unfenced(text);
    let most = most_lines(text.as_bytes());
    if text.matches('\n').nth(most - 1).is_some() {
        return Err(Unreadable::past_limit(format!("{},000,000 lines", most / 1_000_000)));
    }
    match given {
        Some(Format::Markdown | Format::SpecKit | Format::Kiro) => read_markdown(text, given),
        Some(Format::Linear | Format::Jira | Format::Csv | Format::Xlsx) => {
            read_sheet(&delimited::sheet(text)?.ok_or_else(|| delimited::no_header(text))?, given)
        }
        Some(
            Format::Beads
            | Format::TaskMaster
            | Format::GitHub
            | Format::Trello
            | Format::Taskwarrior
            | Format::Json
            | Format::Crewlist,
        ) => read_json(text, given),
        Some(Format::BacklogMd) => read_backlog_task(text),
        Some(Format::TodoTxt) => Ok((Format::TodoTxt, todotxt::read(text)?)),
        None if json::is_json(&json::uncommented(text)) => read_json(text, None),
        None if backlog_md::is_one(text) => read_backlog_task(text),
        None => {
            refuse_other_kinds(text)?;
            match delimited::sheet(text)? {
                Some(sheet) => read_sheet(&sheet, None),
                None if todotxt::is_one(text) => read(text, Some(Format::TodoTxt)),
                None if delimited::is_tabular(text) => Err(delimited::no_header(text)),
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
    let (blocks, mut left_out) = outline(text)?;
    let is_own = own_checklist::is_one(&blocks);
    let blocks = if is_own { blocks } else { with_headings_as_boxes(blocks, given) };
    let is = |format, is_one: fn(&[_]) -> bool| {
        given.map_or_else(|| is_one(&blocks), |given| given == format)
    };
    let (format, mut rows) = if is_own {
        (Format::Markdown, own_checklist::read(&blocks)?)
    } else if is(Format::SpecKit, spec_kit::is_one) {
        (Format::SpecKit, spec_kit::read(&blocks)?)
    } else if is(Format::Kiro, kiro::is_one) {
        (Format::Kiro, kiro::read(&blocks)?)
    } else {
        (Format::Markdown, markdown::read(&blocks)?)
    };
    unread::count(&blocks, &mut left_out);
    rows.left_out.extend(left_out);
    Ok((format, rows))
}

fn with_headings_as_boxes(blocks: Vec<Block>, given: Option<Format>) -> Vec<Block> {
    let has_ids =
        given.is_none_or(|given| given == Format::SpecKit) && spec_kit::is_headed(&blocks);
    // Among boxes, "Task 3" without any is a task. With some, it is their section.
    let is_checklist = blocks.iter().any(Block::is_box) && !spec_kit::is_one(&blocks);
    headed::as_boxes(blocks, |text, has_boxes| {
        headed::has_box(text)
            || (has_ids && spec_kit::is_task(text))
            || (is_checklist && !has_boxes && headed::is_numbered_task(text))
    })
}

pub(crate) fn read_sheet(
    sheet: &Sheet,
    given: Option<Format>,
) -> Result<(Format, Rows), Unreadable> {
    let given = given.filter(|&given| given != Format::Xlsx);
    let is = |format, is_one: bool| given.map_or(is_one, |given| given == format);
    if own_sheet::is_one(sheet) {
        Ok((Format::Csv, own_sheet::read(sheet)?))
    } else if is(Format::Jira, jira::is_one(sheet)) {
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
    let format = given.unwrap_or_else(|| json_format(&records));
    let mut rows = match format {
        Format::Beads => beads::read(&records),
        Format::TaskMaster => taskmaster::read(&records),
        Format::Trello => trello::read(&records),
        Format::GitHub => github::read(&records),
        Format::Taskwarrior => taskwarrior::read(&records),
        _ => task_list::read(&records),
    }?;
    rows.is_one_of_many = matches!(&records[..], [only] if task_list::is_lone_task(only));
    for (line, _) in (1..).zip(json::comments(text)).filter(|(_, it)| !it.trim().is_empty()) {
        rows.left_out.line("of comments", line);
    }
    records.iter().for_each(|record| record.count_unread("no name", &mut rows.left_out));
    Ok((format, rows))
}

fn json_format(records: &[Json]) -> Format {
    let any = |is_one: fn(&Json) -> bool| records.iter().any(is_one);
    if any(trello::is_one) {
        Format::Trello
    } else if any(taskmaster::is_one) {
        Format::TaskMaster
    } else if any(task_list::has_subtasks) {
        Format::Json
    } else if any(taskwarrior::is_one) {
        Format::Taskwarrior
    } else if any(beads::is_one) {
        Format::Beads
    } else if any(github::is_one) {
        Format::GitHub
    } else {
        Format::Json
    }
}

fn read_backlog_task(text: &str) -> Result<(Format, Rows), Unreadable> {
    let mut rows = Rows::default();
    backlog_md::read("", text, &backlog_md::Config::default(), &mut rows)?;
    Ok((Format::BacklogMd, rows))
}
