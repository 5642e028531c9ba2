//! Jira's CSV export, whose headers repeat and are often translated.

use super::jira_markup::to_markdown;
use crate::Unreadable;
use crate::row::{Link, Row, Rows, filled};
use crate::sheet::{Cells, Column, JIRA_KEYS, Sheet};
use crate::state::State;
use crate::words;

#[rustfmt::skip]
const NUMBER: &[&str] = &[
    "issueid", "workitemid", "vorgangsid", "iddeticket", "iddelaincidencia", "iddaitem",
    "iddoitem", "идентификаторзадачи", "課題id", "问题id", "이슈id", "idzgłoszenia",
];
#[rustfmt::skip]
const CATEGORY: &[&str] = &[
    "statuscategory", "statuskategorie", "statuscategorie", "catégoriedétat",
    "categoríadeestado", "categoriadostatus", "категориястатуса", "ステータスカテゴリ", "状态类别", "상태범주",
    "kategoriastatusu",
];
#[rustfmt::skip]
const RESOLUTION: &[&str] = &[
    "resolution", "lösung", "résolution", "resolución", "resolução", "oplossing", "решение",
    "解決状況", "解决结果", "해결",
];
#[rustfmt::skip]
const RESOLVED: &[&str] = &[
    "resolved", "erledigt", "gelöst", "résolu", "resuelta", "resolvido", "opgelost",
    "датарешения", "解決日", "已解决", "해결됨",
];

/// Custom fields that Jira keeps for itself, or that have a place of their own here.
#[rustfmt::skip]
const INTERNAL: &[&str] = &[
    "rank", "issuecolor", "development", "epiccolor", "epiccolour", "epicname", "epicstatus",
    "epiclink", "storypoints", "storypointestimate", "lockedforms", "openforms", "submittedforms",
    "totalforms",
];
#[rustfmt::skip]
const ATTACHMENT: &[&str] = &["attachment", "anhang", "piècejointe", "adjunto", "anexo", "bijlage"];

pub(crate) fn is_one(sheet: &Sheet) -> bool {
    sheet.columns.has_any(JIRA_KEYS)
        || sheet.columns.has_any(NUMBER) && sheet.columns.has_any(&["summary"])
        || sheet.columns.has_any(CATEGORY)
}

pub(crate) fn read(sheet: &Sheet) -> Result<Rows, Unreadable> {
    // A sheet that was written for Jira, and not by it, has no such ids, and may hold Markdown.
    let has_markup = sheet.columns.has_any(NUMBER) && sheet.columns.has_any(JIRA_KEYS);
    sheet.read(|cells, rows| {
        let mut row = cells.row(|column| {
            use Column::{Bookkeeping, Comment, Done, Other, Parent, Status};
            !matches!(column, Other | Bookkeeping | Comment | Status | Done | Parent)
        });
        row.alias = NUMBER.iter().find_map(|name| cells.peek(name)).map(str::to_owned);
        row.id = row.id.or_else(|| filled(first(cells, NUMBER)));
        row.global_id = row.id.clone();
        let epic = || filled(first(cells, &["customfieldepiclink", "epiclink"]));
        row.parent = filled(cells.get(Column::Parent)).or_else(epic).map(Link::Name);
        let status = filled(cells.get(Column::Status));
        row.status(status.as_deref().unwrap_or(first(cells, CATEGORY)), state(cells));
        let resolution = first(cells, RESOLUTION);
        if !words::says_only_done(resolution) && !is_unresolved(resolution) {
            row.field("resolution", resolution);
        }
        cells.all(Column::Comment).for_each(|cell| comment(&mut row, cell));
        // An issue lists every sprint that it passed through; the last is where it is now.
        row.field("sprint", cells.last_named("sprint"));
        row.field("estimate", cells.named("storypoints"));
        labelled(&mut row, "Environment", cells.named("environment"));
        custom_fields(&mut row, cells);
        if has_markup {
            row.description = to_markdown(&row.description);
            row.comments.iter_mut().for_each(|comment| comment.text = to_markdown(&comment.text));
        }
        let files = ATTACHMENT.iter().flat_map(|name| cells.all_named(name));
        row.describe_under("Attachments", &files.map(attachment).collect::<String>());
        for (field, column) in [("components", "components"), ("milestone", "fixversions")] {
            cells.all_named(column).for_each(|cell| row.field(field, cell));
        }
        rows.push(row).map(drop)
    })
}

/// `Custom field (Acceptance criteria)`, in any language, and links such as `… link (Relates)`.
fn custom_fields(row: &mut Row, cells: &Cells<'_>) {
    for (column, cell) in cells.others() {
        let Some((_, name)) = column.strip_suffix(')').and_then(|name| name.split_once(" ("))
        else {
            continue;
        };
        let bare = words::squeezed(name);
        if bare.starts_with("storypoint") {
            row.field("estimate", cell.read().strip_suffix(".0").unwrap_or(cell.read()));
        }
        if !INTERNAL.contains(&bare.as_str()) && !name.starts_with("[CHART]") {
            labelled(row, &lists::text::excerpt(name), cell.read());
        }
    }
}

fn labelled(row: &mut Row, name: &str, text: &str) {
    if !text.is_empty() {
        let gap = if text.contains('\n') { '\n' } else { ' ' };
        row.describe(&format!("{name}:{gap}{text}"));
    }
}

/// An attachment's cell is `time;author;name;address`.
fn attachment(cell: &str) -> String {
    match cell.splitn(3, ';').nth(2).and_then(|file| file.rsplit_once(';')) {
        Some((name, address)) => format!("- [{name}]({address})\n"),
        None => format!("- {cell}\n"),
    }
}

fn is_unresolved(resolution: &str) -> bool {
    matches!(words::squeezed(resolution).as_str(), "" | "unresolved" | "nichterledigt")
}

fn first<'a>(cells: &'a Cells<'_>, names: &[&'a str]) -> &'a str {
    names.iter().map(|name| cells.named(name)).find(|cell| !cell.is_empty()).unwrap_or_default()
}

/// The category decides, except that it files "Won't Do" and "Duplicate" under Done.
fn state(cells: &Cells<'_>) -> Option<State> {
    let (status, resolution) = (words::status(cells.get(Column::Status)), first(cells, RESOLUTION));
    let is_resolved =
        RESOLVED.iter().any(|name| cells.peek(name).is_some()) || !is_unresolved(resolution);
    let is_over = match first(cells, CATEGORY) {
        "" => is_resolved || status.is_some_and(|status| status != State::Open),
        category => words::status(category).map_or(is_resolved, |category| category == State::Done),
    };
    let dropped = [status, words::status(resolution)]
        .into_iter()
        .flatten()
        .find(|state| matches!(state, State::Skipped(_)));
    Some(if is_over { dropped.unwrap_or(State::Done) } else { State::Open })
}

/// A comment's cell is `time;author;text`.
fn comment(row: &mut Row, cell: &str) {
    match cell.splitn(3, ';').collect::<Vec<_>>()[..] {
        [at, author, text] if at.starts_with(|c: char| c.is_ascii_digit()) && at.contains(':') => {
            row.comment(text, author, at);
        }
        _ => row.comment(cell, "", ""),
    }
}
