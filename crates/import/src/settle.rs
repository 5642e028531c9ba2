//! From the rows of a file to a plan.

use std::collections::HashSet;

use lists::text::{field_name, one_line, shorten};
use lists::{Fields, Plan, PlanItem, PlanNote, Skipped};
use unicode_normalization::UnicodeNormalization;

use crate::links::{self, Cases};
use crate::row::{Link, Own, Row, Rows};
use crate::state::{Skip, State};
use crate::text::without_colours;
use crate::{Format, dates, ids};

/// Characters in the summary of a note.
const SUMMARY: usize = 120;

/// Adds a file's rows to the plan.
pub(crate) fn settle(mut rows: Rows, format: Format, plan: &mut Plan) {
    rows.rows.iter_mut().for_each(crate::deferred::settle_start);
    // Our own exports hold a field as it was typed here.
    let foreign = rows.rows.iter_mut().filter(|row| row.own.is_none());
    dates::settle_days(foreign.flat_map(|row| &mut row.fields), &mut rows.warnings);
    ids::settle(&mut rows);
    let Rows { mut rows, mut warnings, left_out, .. } = rows;
    for row in rows.iter_mut().filter(|row| !matches!(row.state, State::Skipped(_))) {
        if one_line(&row.title).is_empty() {
            row.state = State::Skipped(Skip::Untitled);
        }
    }
    skip_repeats(&mut rows, &mut warnings);
    let links = links::resolve(&rows, &mut warnings);
    // References are places in the whole plan, so they can't be taken for keys or clash between files.
    let first = plan.items.len() + plan.skipped.iter().map(|skipped| skipped.count).sum::<usize>();
    let reference = |index: usize| (first + index).to_string();
    for (index, (row, links)) in rows.into_iter().zip(links).enumerate() {
        if let State::Skipped(skip) = row.state {
            count_skipped(plan, skip.reason(), 1);
            continue;
        }
        let (parent, needs) =
            (links.parent.map(reference), links.needs.into_iter().map(reference).collect());
        plan.items.push(PlanItem {
            reference: Some(reference(index)),
            parent,
            needs,
            ..item(row, format)
        });
    }
    plan.warnings.extend(warnings.into_iter().chain(left_out.warnings()));
}

pub(crate) fn count_skipped(plan: &mut Plan, reason: &str, count: usize) {
    match plan.skipped.iter_mut().find(|skipped| skipped.reason == reason) {
        Some(skipped) => skipped.count += count,
        None => plan.skipped.push(Skipped { reason: reason.to_owned(), count }),
    }
}

/// A row with another's id and title is that row again, as where two exports overlap, and the
/// later one is the newer. With another title it is other work under a mistaken id.
fn skip_repeats(rows: &mut [Row], warnings: &mut Vec<String>) {
    let (mut ids, mut whole) = (HashSet::new(), HashSet::new());
    let mut repeated = Cases::default();
    for row in rows.iter_mut().rev().filter(|row| !matches!(row.state, State::Skipped(_))) {
        let Some(id) = row.global_id.clone().or_else(|| row.id.clone()) else { continue };
        let is_copy = !whole.insert((
            id.clone(),
            row.title.clone(),
            row.section.clone().filter(|_| row.global_id.is_none()),
            row.parent.clone().filter(|_| row.global_id.is_none()),
        ));
        // Subtasks are often numbered from 1 under each parent.
        let under =
            row.parent.clone().filter(|it| matches!(it, Link::Row(_)) && row.global_id.is_none());
        if !ids.insert((id, under)) {
            repeated.add(|| links::label(row));
            if is_copy {
                row.state = State::Skipped(Skip::Repeated);
            }
        }
    }
    warnings.extend(repeated.warning("Found", "row", "with another's id"));
}

fn item(row: Row, format: Format) -> PlanItem {
    let id = row.id.clone().filter(|_| row.own.is_none()).map(|id| ("source-id".to_owned(), id));
    let fields = joined(row.fields.into_iter().chain(id));
    let description = Some(row.description).filter(|text| !text.is_empty());
    let description = description.map(note);
    let comments = row.comments.into_iter().map(|comment| {
        let note = note(comment.text);
        PlanNote {
            // Our own CSV and Markdown don't say whose a note is, so it may be a person's.
            is_persons: comment.author.is_some() || row.own.is_some(),
            author: comment.author,
            at: comment.at,
            summary: comment.summary.or(note.summary),
            ..note
        }
    });
    let notes = description.into_iter().chain(comments).collect();
    let item = PlanItem {
        recurrence: row.recurrence.filter(|_| row.global_id.is_some()).map(Box::new),
        id_is_global: row.global_id.is_some(),
        source_id: row.global_id.map(|id| format!("{format} {id}")).or(row.id),
        title: tidy(row.title),
        section: row.section.map(tidy),
        notes,
        fields,
        done: row.state == State::Done,
        ..PlanItem::default()
    };
    let Some(own) = row.own else { return item };
    let Own { project, list, options, recommended, exported } = *own;
    let exported = Some(Box::new(exported));
    PlanItem { folder: project, kind: list, options, recommended, exported, ..item }
}

/// Every list shows the summary, so it is short, and not a template's heading or comment.
fn note(body: String) -> PlanNote {
    let is_telling = |line: &&str| {
        !line.starts_with(['<', '!', '|'])
            && !["# ", "##", "```"].iter().any(|mark| line.starts_with(mark))
            && line.contains(char::is_alphanumeric)
    };
    let line = body.lines().map(str::trim).find(is_telling);
    let summary = line.map(|line| shorten(&one_line(line), SUMMARY));
    PlanNote { summary, body, ..PlanNote::default() }
}

/// One line, with accents composed whichever way the system that saved it wrote them.
fn tidy(text: String) -> String {
    let line = one_line(&without_colours(text));
    if line.is_ascii() { line } else { line.nfc().collect() }
}

/// One value for each name: its different values, between commas.
fn joined(given: impl Iterator<Item = (String, String)>) -> Fields {
    let mut fields = Fields::default();
    let mut seen = HashSet::new();
    for (name, value) in given {
        let name = field_name(&name).unwrap_or_else(|_| "other".to_owned());
        if !seen.insert((name.clone(), value.clone())) {
            continue;
        }
        // These are sorted by, so they hold one value.
        let is_taken = matches!(&*name, "prio" | "due" | "start") && fields.contains_key(&name);
        let name = if is_taken { format!("other-{name}") } else { name };
        let joined = fields.entry(name).or_default();
        match joined.is_empty() {
            true => *joined = tidy(value),
            false => joined.extend([", ", &value]),
        }
    }
    fields
}
