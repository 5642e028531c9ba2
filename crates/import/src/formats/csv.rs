//! Any sheet with a title-like column, Asana's export among them.

use super::todoist;
use crate::Unreadable;
use crate::row::{Rows, State};
use crate::sheet::{Column, Sheet};
use crate::words;

pub(crate) fn read(sheet: &Sheet<'_>) -> Result<Rows, Unreadable> {
    if todoist::is_one(sheet) {
        return todoist::read(sheet);
    }
    let is_asana = sheet.columns.has_any(&["taskid"])
        && sheet.columns.has_any(&["sectioncolumn", "lastmodified"]);
    let has_state =
        sheet.columns.find(Column::Status).or(sheet.columns.find(Column::Done)).is_some();
    sheet.read(|cells, rows| {
        let mut row = cells.row(|_| true);
        if is_asana {
            row.global_id = row.id.clone();
        }
        if !has_state && row.state == State::Open {
            row.state = words::state_of_place(cells.get(Column::Section)).unwrap_or_default();
        }
        rows.push(row).map(drop)
    })
}
