//! Counts the lines of a Markdown file that no item holds.

use super::heading_path::HeadingPath;
use super::outline::{Block, Bullet};
use crate::left_out::LeftOut;

pub(crate) fn count(blocks: &[Block], left_out: &mut LeftOut) {
    let mut heading_path = HeadingPath::at_top(blocks);
    // The headings that nothing kept lies under so far, with their levels.
    let mut bare: Vec<(usize, &Block)> = Vec::new();
    let mut closed = Vec::new();
    for block in blocks {
        heading_path.pass(block);
        if let Block::Heading { level, .. } = block {
            while let Some((_, heading)) = bare.pop_if(|(above, _)| *above >= *level) {
                closed.push(heading);
            }
        }
        let why = match block {
            _ if block.span().is_kept() => {
                bare.clear();
                continue;
            }
            // The title names the file, as a header names a sheet's columns.
            Block::Heading { level, text, .. }
                if text.is_empty() || heading_path.is_title(*level) =>
            {
                continue;
            }
            Block::Heading { level, .. } => {
                bare.push((*level, block));
                continue;
            }
            Block::Bullet(Bullet { text, body, .. }) if text.is_empty() && body.is_empty() => {
                continue;
            }
            _ if heading_path.is_aside() => "of a legend, help or the like",
            Block::Bullet(_) => "of bullets that are not items",
            Block::Table(_) => "of tables that list no tasks",
            Block::Text(..) => "of text outside any item",
            Block::Code(..) => "of code outside any item",
        };
        block.span().lines().for_each(|line| left_out.line(why, line));
    }
    for heading in closed.into_iter().chain(bare.into_iter().map(|(_, heading)| heading)) {
        heading.span().lines().for_each(|line| left_out.line("of headings over no item", line));
    }
}
