//! Kiro's `tasks.md`: `- [ ] 2.1 text`, where the number gives the parent, whatever the indent.

use std::collections::HashMap;
use std::sync::LazyLock;

use regex::Regex;

use crate::json::Json;
use crate::markdown::outline::Block;
use crate::markdown::{self, boxes};
use crate::row::{Link, Row, Rows};
use crate::{Unreadable, pattern};

/// A star straight after the box marks an optional task.
static NUMBER: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"^(\\?\* *)?(\*\*)?([0-9]{1,4}[a-z]?(?:\.[0-9]{1,4}[a-z]?){1,8}|[0-9]{1,4}[a-z]?\.)\.? +",
    )
});

pub(crate) fn is_one(blocks: &[Block]) -> bool {
    markdown::most_boxes(blocks, |text| NUMBER.is_match(text))
}

pub(crate) fn read(blocks: &[Block]) -> Result<Rows, Unreadable> {
    let waves = blocks.iter().rev().find_map(waves).unwrap_or_default();
    let mut rows = boxes::read_with(blocks, |text, _| row(text))?;
    // The latest row with each number, since numbers may start again under a new heading.
    let mut numbered: HashMap<String, usize> = HashMap::new();
    for (index, row) in rows.rows.iter_mut().enumerate() {
        let Some(number) = row.id.clone() else { continue };
        let parent = number.rmatch_indices('.').find_map(|(dot, _)| numbered.get(&number[..dot]));
        row.parent = parent.map(|&parent| Link::Row(parent));
        numbered.insert(number, index);
    }
    let row_of = |id: &String| numbered.get(id.trim_end_matches('.')).copied();
    let mut before: &[String] = &[];
    for wave in waves.iter().filter(|wave| wave.iter().any(|id| row_of(id).is_some())) {
        for task in wave.iter().filter_map(row_of) {
            for id in before {
                rows.need(task, row_of(id).map_or_else(|| Link::Name(id.clone()), Link::Row))?;
            }
        }
        before = wave;
    }
    Ok(rows)
}

fn row(text: &str) -> Row {
    let Some(found) = NUMBER.captures(text) else { return boxes::plain_row(text) };
    let bold = found.get(2).map_or("", |bold| bold.as_str());
    let mut row = boxes::plain_row(&format!("{bold}{}", &text[found[0].len()..]));
    row.id = Some(found[3].trim_end_matches('.').to_owned());
    if found.get(1).is_some() {
        row.field("optional", "yes");
    }
    row
}

/// The numbers in each wave of a closing JSON block. A wave starts when the one before it is done.
fn waves(block: &Block) -> Option<Vec<Vec<String>>> {
    let Block::Code(code, span) = block else { return None };
    let json = code.get(code.find('{')?..=code.rfind('}')?)?;
    let graph = crate::json::records(json).ok()?.pop().filter(|graph| graph.has("waves"))?;
    let numbers = |wave: &Json| {
        let tasks = wave.get("tasks").unwrap_or(wave).elements();
        tasks.iter().map(|task| task.read().to_owned()).collect()
    };
    span.keep();
    Some(graph.list("waves").iter().map(numbers).collect())
}
