//! Todoist's CSV, where a row is a section, a task, or a comment on the task above.

use lists::Prio;

use crate::Unreadable;
use crate::row::{Link, Row, Rows, State, filled};
use crate::sheet::{Column, Sheet};

pub(super) fn is_one(sheet: &Sheet<'_>) -> bool {
    ["type", "content", "indent"].iter().all(|name| sheet.columns.has_any(&[name]))
}

pub(super) fn read(sheet: &Sheet<'_>) -> Result<Rows, Unreadable> {
    let mut section = None;
    let mut above: Vec<(u32, usize)> = Vec::new();
    sheet.read(|cells, rows| {
        let content = cells.named("content");
        match (cells.named("type").to_lowercase().as_str(), above.last()) {
            ("meta", _) => {}
            ("section", _) => (section, above) = (filled(content), Vec::new()),
            ("note", Some(&(_, task))) => {
                rows.rows[task].comment(content, person(cells.named("author")), "");
            }
            (kind, _) => {
                let mut row = task(content);
                row.state = State::done_if(kind == "completed");
                row.section = section.clone();
                row.describe(cells.get(Column::Description));
                row.field("assignee", person(cells.named("responsible")));
                row.field(
                    "due",
                    cells
                        .all_named("deadline")
                        .chain(cells.all_named("date"))
                        .next()
                        .unwrap_or_default(),
                );
                // The file counts as the app does, from p1 down to p4, which is every task's default.
                row.rank(match cells.named("priority") {
                    "1" => Prio::Urgent,
                    "2" => Prio::High,
                    _ => Prio::Normal,
                });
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
