//! Linear's CSV export. Its columns vary by year, and its status names by team.

use lists::Prio;

use crate::Unreadable;
use crate::row::Rows;
use crate::sheet::{Column, Sheet};
use crate::state::State;

pub(crate) fn is_one(sheet: &Sheet) -> bool {
    let has = |names: &[&str]| sheet.columns.has_any(names);
    has(&["id"])
        && has(&["title"])
        && (has(&["cyclenumber", "cyclename", "parentissue"])
            || (has(&["team"]) && has(&["canceled"])))
}

pub(crate) fn read(sheet: &Sheet) -> Result<Rows, Unreadable> {
    let has_dates = sheet.columns.find(Column::Done).is_some();
    sheet.read(|cells, rows| {
        let mut row = cells.row(|column| {
            !matches!(
                column,
                Column::Other | Column::Bookkeeping | Column::Priority | Column::Status
            )
        });
        row.global_id = row.id.clone();
        // A team's "Merged" may come before its "Done", so the dates decide where there are any.
        let status = cells.get(Column::Status);
        let is_built_in =
            ["done", "canceled", "duplicate"].contains(&status.to_lowercase().as_str());
        let by_dates =
            (row.state != State::Open || (has_dates && !is_built_in)).then_some(row.state);
        row.status(status, by_dates);
        match cells.get(Column::Priority) {
            "1" => row.rank(Prio::Urgent),
            "2" => row.rank(Prio::High),
            "0" | "3" => {}
            "4" => row.rank(Prio::Low),
            word => row.priority(word),
        }
        let kept = [
            ("project", "project"),
            ("milestone", "projectmilestone"),
            ("milestone", "milestone"),
            ("cycle", "cyclename"),
            ("estimate", "estimate"),
        ];
        for (field, column) in kept {
            row.field(field, cells.named(column));
        }
        rows.push(row).map(drop)
    })
}
