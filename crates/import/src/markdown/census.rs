//! Which shape a Markdown file has its items in.

use super::heading_path::HeadingPath;
use super::outline::Block;
use super::{boxes, prose};
use crate::words;

/// How much of each shape a file has.
#[derive(Default)]
pub(super) struct Census {
    pub boxes: usize,
    pub bullets: usize,
    pub headings: usize,
    /// Headings such as "Task 2: …", and the bullets under them.
    numbered: usize,
    bullets_under_numbered: usize,
    /// Lines of paragraphs that read as a list and not as sentences.
    pub plain_lines: usize,
    /// Headings without others below them, and how many of them are followed by what.
    leaves: usize,
    leaves_with_bullets: usize,
    pub leaves_with_sentences: usize,
    leaves_with_details: usize,
    leaves_with_nothing: usize,
}

impl Census {
    pub fn of(blocks: &[Block]) -> Self {
        let mut census = Self::default();
        let mut heading_path = HeadingPath::at_top(blocks);
        for (index, block) in blocks.iter().enumerate() {
            heading_path.pass(block);
            match block {
                Block::Bullet(bullet) if bullet.ticked.is_some() => {
                    census.boxes += usize::from(!boxes::is_legend(bullet, &heading_path));
                }
                Block::Bullet(bullet) => {
                    census.bullets += usize::from(prose::is_work(bullet, &heading_path));
                }
                Block::Text(text, _) if !is_sentences(text) && !heading_path.is_aside() => {
                    census.plain_lines += text.lines().count();
                }
                Block::Heading { .. } => census.headings += 1,
                Block::Text(..) | Block::Code(..) | Block::Table(_) => {}
            }
            if let Some((_, content)) = prose::numbered_at(blocks, index, &heading_path) {
                census.numbered += 1;
                census.bullets_under_numbered +=
                    content.iter().filter(|block| matches!(block, Block::Bullet(_))).count();
            }
            if let Some((_, content)) = prose::leaf_at(blocks, index, &heading_path) {
                census.count_leaf(content);
            }
        }
        census
    }

    fn count_leaf(&mut self, content: &[Block]) {
        self.leaves += 1;
        if content.is_empty() {
            self.leaves_with_nothing += 1;
        }
        if content.iter().any(|block| prose::stated_status(block).is_some()) || has_details(content)
        {
            self.leaves_with_details += 1;
        } else if content.iter().any(|block| matches!(block, Block::Bullet(_))) {
            self.leaves_with_bullets += 1;
        } else if content
            .iter()
            .any(|block| matches!(block, Block::Text(text, _) if is_sentences(text)))
        {
            self.leaves_with_sentences += 1;
        }
    }

    /// A few steps of a how-to beside a long list are not the file's work.
    pub fn has_numbered_tasks(&self) -> bool {
        let others = self.bullets.saturating_sub(self.bullets_under_numbered);
        self.numbered > 0 && others <= self.bullets_under_numbered + 3 * self.numbered
    }

    pub fn has_a_heading_for_each_item(&self) -> bool {
        let described = self.leaves_with_sentences + self.leaves_with_details;
        let bare = self.leaves - described - self.leaves_with_bullets;
        match self.bullets {
            // So many headings over nothing can't be sections.
            0 if self.leaves_with_nothing >= 3.max(self.leaves / 3) => true,
            0 => self.leaves > 0 && (self.plain_lines == 0 || described > bare),
            // An introduction and a closing word around one list are not items.
            _ => {
                self.leaves_with_details * 2 > self.leaves
                    || (described >= 3 && described > self.leaves_with_bullets * 2)
            }
        }
    }
}

/// Whether the bullets under a heading tell of one task, as those under "Files:" do.
fn has_details(content: &[Block]) -> bool {
    #[rustfmt::skip]
    const LISTS: [&str; 8] = [
        "files", "filestochange", "filestomodify", "acceptance", "acceptancecriteria", "donewhen",
        "definitionofdone", "stepstoreproduce",
    ];
    #[rustfmt::skip]
    const FACTS: [&str; 14] = [
        "priority", "owner", "assignee", "effort", "estimate", "due", "why", "description",
        "dependson", "dependencies", "create", "modify", "file", "type",
    ];
    let is_one_of = |names: &[&str], line: &str| {
        let label = line.split(':').next().map(words::squeezed).unwrap_or_default();
        names.contains(&label.as_str())
    };
    let mut bullets = content.iter().filter_map(|block| match block {
        Block::Bullet(bullet) if bullet.depth == 0 => Some(bullet.text.as_str()),
        _ => None,
    });
    let heads_a_list = |block: &Block| matches!(block, Block::Text(text, _) if text.lines().any(|line| is_one_of(&LISTS, line)));
    let is_fact =
        |text: &str| text.contains(':') && (is_one_of(&FACTS, text) || is_one_of(&LISTS, text));
    content.iter().any(heads_a_list) || (bullets.clone().next().is_some() && bullets.all(is_fact))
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
