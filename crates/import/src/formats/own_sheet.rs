//! Our own CSV export, also after a spreadsheet has changed it.

use lists::{Exported, ExportedAnswer};

use crate::Unreadable;
use crate::dates::moment;
use crate::export::{DECLINED, NOTE_GAP};
use crate::row::{Comment, Own, Row, Rows, filled};
use crate::sheet::{Cells, Column, Sheet};
use crate::state::State;

pub(crate) fn is_one(sheet: &Sheet) -> bool {
    let columns = ["key", "title", "status", "list", "section", "parent", "needs"];
    columns.iter().all(|name| sheet.columns.has_any(&[name]))
}

pub(crate) fn read(sheet: &Sheet) -> Result<Rows, Unreadable> {
    sheet.read(|cells, rows| {
        let mut own = own(cells);
        let fields =
            [("prio", "priority"), ("for", "for")].map(|(to, from)| (to, cells.named(from)));
        let (others, notes) = (cells.named("otherfields"), cells.named("notes"));
        let (answer, due) = (filled(cells.named("answer")), cells.named("due"));
        // In other files this word marks a row to skip, which would free all that needs it.
        own.exported.is_declined = cells
            .named_if("status", |it| it.eq_ignore_ascii_case(DECLINED).then_some(()))
            .is_some();
        let mut row = cells.row(|column| !matches!(column, Column::Bookkeeping | Column::Done));
        fields.iter().for_each(|(name, value)| row.field(name, value));
        row.field("due", due);
        others.lines().for_each(|line| other_field(&mut row, line));
        row.comments.extend(notes.split(NOTE_GAP).filter_map(note));
        // A question that has an answer is open only while that is assumed.
        let is_assumed = row.state != State::Done;
        own.exported.answer = answer.map(|text| ExportedAnswer { text, is_assumed });
        own.exported.key = row.id.as_ref().and_then(|key| key.parse().ok());
        row.own = Some(Box::new(own));
        rows.push(row).map(drop)
    })
}

fn own(cells: &Cells<'_>) -> Own {
    let time = |name| cells.named_if(name, moment);
    Own {
        project: filled(cells.named("project")),
        list: filled(cells.named("list")),
        options: cells.named("options").lines().filter_map(filled).collect(),
        recommended: filled(cells.named("recommended")),
        exported: Exported {
            added_at: time("addedat"),
            done_at: time("doneat"),
            ..Exported::default()
        },
    }
}

fn other_field(row: &mut Row, line: &str) {
    match line.split_once(": ") {
        Some((name, value)) => row.field(name, value),
        None => row.describe(line),
    }
}

fn note(text: &str) -> Option<Comment> {
    let text = filled(text)?;
    let summary =
        text.lines().next().map(|line| lists::text::shorten(line, lists::limits::SUMMARY.most));
    Some(Comment { text, summary, ..Comment::default() })
}
