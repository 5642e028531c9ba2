//! Todoist's CSV, where a row is a section, a task, or a comment on the task above.

use lists::Prio;

use crate::Unreadable;
use crate::row::{Link, Row, Rows, filled};
use crate::sheet::{Column, Sheet};

pub(super) fn is_one(sheet: &Sheet) -> bool {
    ["type", "content", "indent"].iter().all(|name| sheet.columns.has_any(&[name]))
}

pub(super) fn read(sheet: &Sheet) -> Result<Rows, Unreadable> {
    let mut section = None;
    let mut above: Vec<(u32, usize)> = Vec::new();
    sheet.read(|cells, rows| {
        let kind = cells.named("type").to_lowercase();
        if kind == "meta" {
            return Ok(());
        }
        let content = cells.named("content");
        match (kind.as_str(), above.last()) {
            ("section", _) => (section, above) = (filled(content), Vec::new()),
            ("note", Some(&(_, task))) => {
                rows.rows[task].comment(content, person(cells.named("author")), "");
            }
            (kind, _) => {
                let mut row = task(content);
                if kind != "task" {
                    row.status(kind, None);
                }
                row.section = section.clone();
                row.describe(cells.get(Column::Description));
                row.field("assignee", person(cells.named("responsible")));
                match (cells.named("deadline"), cells.named("date")) {
                    ("", date) => row.field("due", date),
                    (deadline, date) => {
                        row.field("due", deadline);
                        row.field("date", date);
                    }
                }
                // The file counts as the app does, from p1 down to p4, which is every task's default.
                match cells.named("priority") {
                    "1" => row.rank(Prio::Urgent),
                    "2" => row.rank(Prio::High),
                    "3" | "4" => {}
                    other => row.priority(other),
                }
                let indent = cells.named("indent").parse().unwrap_or(1);
                while above.pop_if(|(level, _)| *level >= indent).is_some() {}
                row.parent = above.last().map(|&(_, parent)| Link::Row(parent));
                above.push((indent, rows.push(row)?));
            }
        }
        Ok(())
    })
}

fn task(content: &str) -> Row {
    let (labels, title): (Vec<&str>, Vec<&str>) =
        content.split_whitespace().partition(|word| word.len() > 1 && word.starts_with('@'));
    let mut row = Row::titled(title.join(" "));
    labels.iter().for_each(|label| row.field("labels", &label[1..]));
    row
}

/// The name in `Kai (48151623)`.
fn person(cell: &str) -> &str {
    cell.rsplit_once(" (").map_or(cell, |(name, _)| name)
}
