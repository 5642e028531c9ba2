//! Any sheet with a title-like column, such as Asana's or Azure DevOps's export.

use super::todoist;
use crate::Unreadable;
use crate::row::{Link, Rows};
use crate::sheet::{Column, Sheet};
use crate::state::State;
use crate::words;

pub(crate) fn read(sheet: &Sheet) -> Result<Rows, Unreadable> {
    if todoist::is_one(sheet) {
        return todoist::read(sheet);
    }
    let is_asana = sheet.columns.has_any(&["taskid"])
        && sheet.columns.has_any(&["sectioncolumn", "lastmodified"]);
    // On a Trello board, a card in "Done" is done without being marked so.
    let has_state = sheet.columns.has_state() && !sheet.columns.has_any(&["duecomplete"]);
    let mut above: Vec<(usize, usize)> = Vec::new();
    sheet.read(|cells, rows| {
        let mut row = cells.row(|column| column != Column::Bookkeeping);
        if is_asana {
            row.global_id = row.id.clone();
        }
        if !has_state && row.state == State::Open {
            row.state = row.section.as_deref().and_then(words::state_of_place).unwrap_or_default();
        }
        let level = cells.level();
        while above.pop_if(|(own, _)| *own >= level).is_some() {}
        row.parent = above.last().map(|&(_, parent)| Link::Row(parent)).or(row.parent);
        above.push((level, rows.push(row)?));
        Ok(())
    })
}
