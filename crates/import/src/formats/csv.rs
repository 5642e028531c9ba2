//! Any sheet with a title-like column, such as Asana's or Azure DevOps's export.

use super::todoist;
use crate::Unreadable;
use crate::row::{Link, Rows, State};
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
    let mut above: Vec<(usize, usize)> = Vec::new();
    sheet.read(|cells, rows| {
        let mut row = cells.row(|_| true);
        if is_asana {
            row.global_id = row.id.clone();
        }
        if !has_state && row.state == State::Open {
            row.state = words::state_of_place(cells.get(Column::Section)).unwrap_or_default();
        }
        let level = cells.level();
        while above.pop_if(|(own, _)| *own >= level).is_some() {}
        row.parent = above.last().map(|&(_, parent)| Link::Row(parent)).or(row.parent);
        above.push((level, rows.push(row)?));
        Ok(())
    })
}
