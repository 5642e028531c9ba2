//! spec-kit's `tasks.md`: `- [ ] T012 [P] [US1] text` under phase headings.

use std::collections::HashMap;
use std::sync::LazyLock;

use regex::Regex;

use crate::Unreadable;
use crate::markdown::heading_path::HeadingPath;
use crate::markdown::outline::{Block, Bullet};
use crate::markdown::{self, boxes, marks};
use crate::pattern;
use crate::row::{Link, Row, Rows};

static ID: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"^[*`\[]*([Tt]-?[0-9]{2,5}[a-zA-Z]?(?:[.-][0-9a-z]{1,3})?)[*`\]:.]*(?: +|$)")
});
static TAG: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"^[*`]*\[(P|[A-Z][A-Za-z0-9 ,/+-]{0,20})\][*`:]*(?: +|$)"));
/// The words that introduce blockers, and the ids that follow them.
static NEEDS: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?i-u)\b(?:depends(?: on)?|dependenc(?:y|ies)|deps|blocked by|requires|needs|after)[*: ]+((?:T[0-9]+[a-z]?\b(?:(?u:–)|[-., &+/]|and|through|to)*)+)",
    )
});
static RANGE: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"(?i-u)(T[0-9]+[a-z]?)(?: *(?:\.\.+|-|(?u:–)|through|to) *(T[0-9]+[a-z]?))?")
});

pub(crate) fn is_one(blocks: &[Block]) -> bool {
    markdown::most_boxes(blocks, |text| ID.is_match(text))
}

/// Whether the tasks are headings, `### T012 [P] text`, and not boxes.
pub(crate) fn is_headed(blocks: &[Block]) -> bool {
    let is_heading = |block: &&Block| matches!(block, Block::Heading { text, .. } if is_task(text));
    let is_box = |block: &Block| match block {
        Block::Bullet(Bullet { ticked: Some(_), text, .. }) => ID.is_match(text),
        _ => false,
    };
    !blocks.iter().any(is_box) && blocks.iter().filter(is_heading).nth(1).is_some()
}

pub(crate) fn is_task(heading: &str) -> bool {
    ID.is_match(&marks::read(heading).title.text)
}

pub(crate) fn read(blocks: &[Block]) -> Result<Rows, Unreadable> {
    let mut rows = boxes::read_with(blocks, row)?;
    let places: HashMap<String, usize> = rows
        .rows
        .iter()
        .enumerate()
        .rev()
        .filter_map(|(index, row)| Some((row.id.as_ref()?.to_uppercase(), index)))
        .collect();
    let place_of = |id: &str| places.get(&id.to_uppercase()).copied();
    for index in 0..rows.rows.len() {
        let text = format!("{}\n{}", rows.rows[index].title, rows.rows[index].description);
        for clause in NEEDS.captures_iter(&text) {
            for range in RANGE.captures_iter(&clause[1]) {
                let ends = || range.iter().skip(1).flatten().map(|id| id.as_str());
                // A range takes in what was slipped between its ends later, such as T025a.
                match ends().map(place_of).collect::<Option<Vec<_>>>().as_deref() {
                    Some(&[first, last]) if first <= last => {
                        for need in (first..=last).filter(|&need| need != index) {
                            rows.need(index, Link::Row(need))?;
                        }
                    }
                    _ => ends().try_for_each(|id| rows.need(index, Link::Name(id.to_owned())))?,
                }
            }
        }
    }
    Ok(rows)
}

fn row(text: &str, heading_path: &HeadingPath) -> Row {
    let id = ID.captures(text);
    let mut rest = id.as_ref().map_or(text, |id| &text[id[0].len()..]);
    let mut tags = Vec::new();
    while let Some(tag) = TAG.captures(rest).filter(|_| tags.len() < 8) {
        tags.push(tag[1].to_owned());
        rest = &rest[tag[0].len()..];
    }
    let undashed = ["- ", "– ", "— "].iter().find_map(|dash| rest.strip_prefix(dash));
    let mut row = boxes::plain_row(undashed.unwrap_or(rest));
    row.id = id.map(|id| id[1].to_owned());
    // The headings inside a phase only part its tests from its code.
    if let Some((phase, inner)) = heading_path.path().split_first() {
        row.section = Some((*phase).to_owned());
        row.field("heading", inner.join(" / "));
    }
    for tag in tags {
        match tag.as_str() {
            "P" => row.field("parallel", "yes"),
            story if story.starts_with("US") => row.field("story", story),
            label => row.field("labels", label),
        }
    }
    row
}
