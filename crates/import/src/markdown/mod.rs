//! Markdown in the shapes that real to-do lists and roadmaps have.

pub(crate) mod boxes;
pub(crate) mod headed;
pub(crate) mod inline;
pub(crate) mod line;
pub(crate) mod marks;
pub(crate) mod outline;
pub(crate) mod place;
mod prose;
mod tables;

use self::outline::{Block, Bullet};
use self::place::Place;
use self::tables::Take;
use crate::Unreadable;
use crate::row::{Rows, counted};

pub(crate) fn read(blocks: &[Block]) -> Result<Rows, Unreadable> {
    let census = Census::of(blocks);
    let table_rows = tables::read(blocks, Take::WithStatus)?.rows.len();
    let in_tables = tables::read(blocks, Take::WithTitles)?;
    let uses_tables = census.boxes == 0
        && match table_rows {
            0 => census.bullets == 0 && in_tables.rows.len() > census.leaves_with_sentences,
            // A few rows of status beside a long list are that list's summary.
            rows => rows * 3 >= census.bullets,
        };
    let mut rows = if census.boxes > 0 {
        let mut rows = boxes::read_with(blocks, |text, _| boxes::plain_row(text))?;
        let why = "apart from the checkboxes, which are the items";
        left_out(&mut rows, boxes::bullets_apart(blocks), "plain bullet", why);
        rows
    } else if uses_tables {
        in_tables
    } else if census.has_a_heading_for_each_item() {
        prose::headings(blocks)?
    } else if census.bullets > 0 {
        let mut rows = prose::bullets(blocks)?;
        let why = "with text but no bullets, which are the items";
        left_out(&mut rows, census.leaves_with_text_only, "heading", why);
        let why = "beside the bullets, which are the items";
        left_out(&mut rows, prose::loose_lines(blocks), "plain line", why);
        rows
    } else if census.plain_lines > 0 || census.headings == 0 {
        prose::lines(blocks)?
    } else {
        Rows::default()
    };
    if uses_tables {
        left_out(&mut rows, census.bullets, "bullet", "outside the tables, which hold the items");
    } else {
        left_out(&mut rows, table_rows, "table row", "outside the lists, which hold the items");
    }
    left_out(&mut rows, census.boxes_in_code, "checkbox", "inside code blocks");
    Ok(rows)
}

fn left_out(rows: &mut Rows, count: usize, noun: &str, why: &str) {
    if count > 0 {
        rows.warn(format!("Left out {} {why}.", counted(count, noun)));
    }
}

/// Whether at least half of a file's boxes pass a test, which is how its dialect is known.
pub(crate) fn most_boxes(blocks: &[Block], test: impl Fn(&str) -> bool) -> bool {
    let (mut passed, mut failed) = (0, 0);
    for block in blocks {
        match block {
            Block::Bullet(Bullet { ticked: Some(_), text, .. }) if test(text) => passed += 1,
            Block::Bullet(Bullet { ticked: Some(_), depth: 0, .. }) => failed += 1,
            _ => {}
        }
    }
    passed > 0 && passed >= failed
}

/// How much of each shape a file has.
#[derive(Default)]
struct Census {
    boxes: usize,
    boxes_in_code: usize,
    bullets: usize,
    headings: usize,
    /// Lines of paragraphs that read as a list and not as sentences.
    plain_lines: usize,
    /// Headings without others below them, and how many of them are followed by what.
    leaves: usize,
    leaves_with_bullets: usize,
    leaves_with_sentences: usize,
    leaves_with_status: usize,
    leaves_with_text_only: usize,
    leaves_with_nothing: usize,
}

impl Census {
    fn of(blocks: &[Block]) -> Self {
        let mut census = Self::default();
        let mut place = Place::at_top(blocks);
        let is_box = |line: &&str| {
            line.contains("- [") && matches!(line::bullet_of(line.trim()), Some((Some(_), _)))
        };
        for (index, block) in blocks.iter().enumerate() {
            place.pass(block);
            match block {
                Block::Bullet(bullet) if bullet.ticked.is_some() => {
                    census.boxes += usize::from(!boxes::is_legend(bullet, &place));
                }
                Block::Bullet(bullet) => {
                    census.bullets += usize::from(prose::is_work(bullet, &place));
                }
                Block::Code(code) => census.boxes_in_code += code.lines().filter(is_box).count(),
                Block::Text(text) if !is_sentences(text) && !place.is_aside() => {
                    census.plain_lines += text.lines().count();
                }
                Block::Heading { .. } => census.headings += 1,
                Block::Text(_) | Block::Table(_) => {}
            }
            if let Some((_, content)) = prose::leaf_at(blocks, index, &place) {
                census.count_leaf(content);
            }
        }
        census
    }

    fn count_leaf(&mut self, content: &[Block]) {
        self.leaves += 1;
        if content.is_empty() {
            self.leaves_with_nothing += 1;
        } else if content.iter().all(|block| matches!(block, Block::Text(_))) {
            self.leaves_with_text_only += 1;
        }
        if content.iter().any(|block| prose::stated_status(block).is_some()) {
            self.leaves_with_status += 1;
        } else if content.iter().any(|block| matches!(block, Block::Bullet(_))) {
            self.leaves_with_bullets += 1;
        } else if content
            .iter()
            .any(|block| matches!(block, Block::Text(text) if is_sentences(text)))
        {
            self.leaves_with_sentences += 1;
        }
    }

    fn has_a_heading_for_each_item(&self) -> bool {
        let described = self.leaves_with_sentences + self.leaves_with_status;
        let bare = self.leaves - described - self.leaves_with_bullets;
        match self.bullets {
            // So many headings over nothing can't be sections.
            0 if self.leaves_with_nothing >= 3.max(self.leaves / 3) => true,
            0 => self.leaves > 0 && (self.plain_lines == 0 || described > bare),
            // An introduction and a closing word around one list are not items.
            _ => {
                self.leaves_with_status * 2 > self.leaves
                    || (described >= 3 && described > self.leaves_with_bullets * 2)
            }
        }
    }
}

fn is_sentences(paragraph: &str) -> bool {
    let ends_a_sentence =
        |line: &str| line.trim_end_matches(['*', '_', '~', ')', '"']).ends_with(['.', '。', '!']);
    let (lines, sentences) =
        (paragraph.lines().count(), paragraph.lines().filter(|line| ends_a_sentence(line)).count());
    // Several short lines are a list even when each has its full stop.
    let is_list = lines > 1 && paragraph.len() / lines < 50;
    sentences > 0 && !is_list
}
