//! Tasks that are written as headings, such as `### [ ] Dark theme` or `### T004 Add an index`.

use super::outline::{Block, Bullet, SUMMARY, append};
use super::{marks, prose};
use crate::row::State;
use crate::words;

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
/// everything else its note.
pub(crate) fn as_boxes(blocks: Vec<Block>, is_task: impl Fn(&str) -> bool) -> Vec<Block> {
    let mut turned = Vec::with_capacity(blocks.len());
    let mut open: Vec<Task> = Vec::new();
    for block in blocks {
        if let Block::Heading { level, text } = &block {
            while open.pop_if(|task| task.level >= *level).is_some() {}
            if *level < SUMMARY && is_task(text) {
                let marks::Marked { title, state: stated } = marks::read(text);
                turned.push(Block::Bullet(Bullet {
                    depth: open.len(),
                    ticked: Some(stated == Some(State::Done)),
                    text: title.text,
                    body: title.links.join("\n"),
                }));
                let (level, block) = (*level, turned.len() - 1);
                open.push(Task { level, block, stated, all_ticked: None, boxes: Vec::new() });
                continue;
            }
        }
        let depth = open.len();
        match open.last_mut() {
            Some(task) => task.take(block, depth, &mut turned),
            None => turned.push(block),
        }
    }
    turned
}

pub(crate) fn has_box(heading: &str) -> bool {
    heading.starts_with('[') && super::line::box_of(heading).is_some()
}

impl Task {
    fn take(&mut self, block: Block, depth: usize, turned: &mut Vec<Block>) {
        self.stated = self.stated.or_else(|| words::status(&prose::stated_status(&block)?));
        let (gap, note) = match block {
            Block::Heading { text, .. } if text.is_empty() => return,
            Block::Heading { text, .. } => ("\n\n", format!("## {text}")),
            Block::Text(text) | Block::Code(text) => ("\n\n", text),
            Block::Table(table) => ("\n\n", table.to_markdown()),
            Block::Bullet(bullet) => ("\n", self.take_bullet(bullet, depth, turned)),
        };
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
