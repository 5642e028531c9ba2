//! Tasks that are written as headings, such as `### [ ] Dark theme` or `### T004 Add an index`.

use std::sync::LazyLock;

use regex::Regex;

use super::inline::plain;
use super::outline::{Block, Bullet, SUMMARY, Span, append};
use super::{marks, prose};
use crate::state::State;
use crate::{pattern, words};

/// A heading whose content is still being read.
struct Task {
    level: usize,
    block: usize,
    /// What its heading or a `Status:` line says.
    stated: Option<State>,
    /// Whether all its boxes are ticked, once it has any.
    all_ticked: Option<bool>,
    /// The depths, as written, of the boxes that the next bullet may lie under.
    boxes: Vec<usize>,
}

/// Turns each heading that is a task into a box. The boxes under it become its subtasks, and
/// everything else its note. `is_task` is also told whether the heading has any boxes under it.
pub(crate) fn as_boxes(blocks: Vec<Block>, is_task: impl Fn(&str, bool) -> bool) -> Vec<Block> {
    let has_boxes: Vec<bool> =
        (0..blocks.len()).map(|index| content(&blocks, index).iter().any(Block::is_box)).collect();
    let mut turned = Vec::with_capacity(blocks.len());
    let mut open: Vec<Task> = Vec::new();
    for (block, has_boxes) in blocks.into_iter().zip(has_boxes) {
        if let Block::Heading { level, .. } = &block {
            while open.pop_if(|task| task.level >= *level).is_some() {}
        }
        let depth = open.len();
        match (block, open.last_mut()) {
            (Block::Heading { level, text, span }, _)
                if level < SUMMARY && is_task(&text, has_boxes) =>
            {
                let marks::Marked { title, state: stated, said: sign } = marks::read(&text);
                let ticked = Some(stated == Some(State::Done));
                let (text, body) = (title.text, title.links.join("\n"));
                if depth == 0 {
                    // It still ends the section before it.
                    turned.push(Block::Heading {
                        level,
                        text: String::new(),
                        span: Span::default(),
                    });
                }
                let block = turned.len();
                turned.push(Block::Bullet(Bullet { depth, ticked, sign, text, body, span }));
                open.push(Task { level, block, stated, all_ticked: None, boxes: Vec::new() });
            }
            (block, Some(task)) => task.take(block, depth, &mut turned),
            (block, None) => turned.push(block),
        }
    }
    turned
}

/// All that lies under the heading at `index`, lower headings included.
pub(super) fn content(blocks: &[Block], index: usize) -> &[Block] {
    let Block::Heading { level: own, .. } = &blocks[index] else { return &[] };
    let rest = &blocks[index + 1..];
    let ends = |block: &Block| matches!(block, Block::Heading { level, .. } if level <= own);
    &rest[..rest.iter().position(ends).unwrap_or(rest.len())]
}

pub(crate) fn has_box(heading: &str) -> bool {
    heading.starts_with('[') && crate::bullets::box_of(heading).is_some()
}

/// Whether a heading says that it is one task, as `Task 3: Ship` and `US-014 Ship` do.
pub(crate) fn is_numbered_task(heading: &str) -> bool {
    static NUMBERED: LazyLock<Regex> = LazyLock::new(|| {
        let word =
            r"(?i:task|step|ticket|issue|bug|todo|story|user story) *#?[A-Z]?[0-9][0-9a-z.]*";
        pattern(&format!(r"^[^\w\[]*\[?(?:{word}|[A-Z]{{1,10}}-[0-9]{{1,6}})\]?[ :.)–—-]"))
    });
    NUMBERED.is_match(&plain(heading))
}

impl Task {
    fn take(&mut self, block: Block, depth: usize, turned: &mut Vec<Block>) {
        self.stated = self.stated.or_else(|| words::status(&prose::stated_status(&block)?));
        let mut note = String::new();
        let gap = if matches!(block, Block::Bullet(_)) { "\n" } else { "\n\n" };
        match block {
            Block::Bullet(bullet) => note = self.take_bullet(bullet, depth, turned),
            other => other.add_to(&mut note),
        }
        if let Block::Bullet(own) = &mut turned[self.block] {
            let by_boxes = self.all_ticked == Some(true);
            own.ticked = Some(self.stated.map_or(by_boxes, |state| state == State::Done));
            if !note.is_empty() {
                append(&mut own.body, gap, &note);
            }
        }
    }

    /// Gives the bullet's lines for the note, unless it is a box or lies under one.
    fn take_bullet(&mut self, bullet: Bullet, depth: usize, turned: &mut Vec<Block>) -> String {
        while self.boxes.pop_if(|above| *above >= bullet.depth).is_some() {}
        let depth = depth + self.boxes.len();
        match bullet.ticked {
            Some(ticked) => {
                self.all_ticked = Some(ticked && self.all_ticked != Some(false));
                self.boxes.push(bullet.depth);
            }
            None if self.boxes.is_empty() => return bullet.to_markdown(bullet.depth),
            None => {}
        }
        turned.push(Block::Bullet(Bullet { depth, ..bullet }));
        String::new()
    }
}
