//! A Markdown file as a run of headings, bullets, tables and text.
//!
//! Blocks are found line by line, because people nest by eye: CommonMark reads a box that is
//! indented too far as code, and one straight after `<summary>` as HTML, and both would be lost.

use std::borrow::Cow;
use std::cell::Cell;

use super::inline;
use super::line::{
    dedented, fence_of, front_matter_lines, heading_of, indent_of, is_link_definition, is_rule,
    sign_of, starts_a_detail,
};
use crate::Unreadable;
use crate::bullets::bullet_of;
use crate::left_out::LeftOut;
use crate::limits::{MAX_COLUMNS, MAX_NESTING, MAX_ROWS, MAX_VALUES};

#[derive(Debug)]
pub(crate) enum Block {
    /// A `<summary>` is a heading of level [`SUMMARY`], and `</details>` one without text.
    Heading {
        level: usize,
        text: String,
        span: Span,
    },
    Bullet(Bullet),
    Table(Table),
    /// A paragraph outside any list.
    Text(String, Span),
    Code(String, Span),
}

/// Where a block lies in its file, and whether an item holds it.
#[derive(Debug, Default)]
pub(crate) struct Span {
    /// Its lines that are not empty, counted from 1.
    lines: Vec<usize>,
    /// Whether a rule such as `---` parts it from the block before.
    pub is_after_rule: bool,
    is_kept: Cell<bool>,
}

impl Span {
    pub fn keep(&self) {
        self.is_kept.set(true);
    }

    pub fn is_kept(&self) -> bool {
        self.is_kept.get()
    }

    pub fn lines(&self) -> impl Iterator<Item = usize> {
        self.lines.iter().copied()
    }
}

pub(crate) const SUMMARY: usize = 7;

#[derive(Debug)]
pub(crate) struct Bullet {
    /// How many bullets it lies under.
    pub depth: usize,
    /// Whether its box is ticked, if it has one.
    pub ticked: Option<bool>,
    /// A box such as `[~]` as it was typed, if it says more than open or done.
    pub sign: String,
    /// The first paragraph, after the box.
    pub text: String,
    /// Later paragraphs and code.
    pub body: String,
    pub span: Span,
}

#[derive(Debug)]
pub(crate) struct Table {
    pub span: Span,
    pub header: Vec<String>,
    pub rows: Vec<Vec<String>>,
}

/// The blocks, and the count of the lines that are in none.
pub(crate) fn outline(text: &str) -> Result<(Vec<Block>, LeftOut), Unreadable> {
    let lines: Vec<&str> = text.lines().collect();
    let mut scanner = Scanner { next: front_matter_lines(&lines), lines, ..Scanner::default() };
    scanner.left_out.lines("of front matter", 1..scanner.next + 1);
    while let Some(line) = scanner.take_line() {
        scanner.read(&line)?;
    }
    Ok((scanner.blocks, scanner.left_out))
}

#[derive(Default)]
struct Scanner<'a> {
    lines: Vec<&'a str>,
    next: usize,
    blocks: Vec<Block>,
    /// The indent and block of each bullet that later lines may lie under.
    open: Vec<(usize, usize)>,
    /// Whether the next line of text would continue a paragraph.
    in_paragraph: bool,
    /// Set once a `<!--` is found never to close, so that the search is not repeated.
    comments_ended: bool,
    cells: usize,
    boxes: usize,
    is_after_rule: bool,
    left_out: LeftOut,
}

impl<'a> Scanner<'a> {
    /// The span of a block that starts on the line just taken.
    fn span(&mut self) -> Span {
        let is_after_rule = std::mem::take(&mut self.is_after_rule);
        Span { lines: vec![self.next], is_after_rule, ..Span::default() }
    }

    /// The next line, without its HTML comments.
    fn take_line(&mut self) -> Option<Cow<'a, str>> {
        let mut rest = *self.lines.get(self.next)?;
        self.next += 1;
        let mut kept = String::new();
        while let Some((before, after)) = rest.split_once("<!--") {
            let is_text = before.ends_with('\\') || before.matches('`').count() % 2 == 1;
            if self.comments_ended || is_text {
                break;
            }
            let first = self.next;
            let after = match after.split_once("-->") {
                Some((_, after)) => after,
                // Only a comment that starts its line may run on, as in CommonMark.
                None if !before.trim().is_empty() => break,
                None => {
                    let mut later = self.lines[self.next..].iter().enumerate();
                    let Some((skip, (_, after))) =
                        later.find_map(|(n, line)| Some((n, line.split_once("-->")?)))
                    else {
                        self.comments_ended = true;
                        break;
                    };
                    self.next += skip + 1;
                    after
                }
            };
            self.left_out.lines("with comments", first..self.next + 1);
            kept.push_str(before);
            rest = after;
        }
        Some(if kept.is_empty() { rest.into() } else { (kept + rest).into() })
    }

    fn read(&mut self, line: &str) -> Result<(), Unreadable> {
        let (indent, content) = indent_of(line);
        let continues = std::mem::take(&mut self.in_paragraph);
        if content.is_empty() {
            return Ok(());
        }
        if is_link_definition(content) {
            self.left_out.line("of images, links or markup", self.next);
        } else if let Some(fence) = fence_of(content) {
            self.read_code(indent, content, fence);
        } else if is_rule(content) {
            self.read_rule(content, continues);
        } else if let Some((level, text)) =
            heading_of(content).filter(|_| indent < 4 || self.open.is_empty())
        {
            self.open.clear();
            let span = self.span();
            self.blocks.push(Block::Heading { level, text, span });
        } else if let Some((ticked, text)) = bullet_of(content) {
            let sign = sign_of(&content[..content.len() - text.len()]).to_owned();
            self.read_bullet(indent, ticked, sign, text)?;
        } else if self.starts_table(content) && (indent == 0 || self.open.is_empty()) {
            self.read_table(content)?;
        } else if !inline::is_only_markup(content) {
            self.read_text(indent, line, continues);
        } else if content.contains(['=', '(']) {
            self.left_out.line("of images, links or markup", self.next);
        }
        Ok(())
    }

    fn read_code(&mut self, indent: usize, opening: &str, fence: &str) {
        let closes = |line: &str| {
            let line = indent_of(line).1;
            line.starts_with(fence) && line.bytes().all(|byte| byte == fence.as_bytes()[0])
        };
        // A fence in a bullet ends with the bullet, even if it was never closed.
        let in_bullet = indent > 0 && !self.open.is_empty();
        let (mut code, mut span) = (opening.to_owned(), self.span());
        while let Some(&line) = self.lines.get(self.next) {
            let (own, content) = indent_of(line);
            if in_bullet && own < indent && matches!(bullet_of(content), Some((Some(_), _))) {
                break;
            }
            self.next += 1;
            span.lines.extend((!content.is_empty()).then_some(self.next));
            code.push('\n');
            code.push_str(dedented(line, indent));
            if closes(line) {
                break;
            }
        }
        match self.bullet_around(indent) {
            Some(bullet) => {
                append(&mut bullet.body, "\n\n", &code);
                bullet.span.lines.extend(span.lines);
            }
            None => self.blocks.push(Block::Code(code, span)),
        }
    }

    fn read_rule(&mut self, rule: &str, under_text: bool) {
        let level = if rule.starts_with('=') { 1 } else { 2 };
        let underlines = under_text && self.open.is_empty() && rule.starts_with(['=', '-']);
        if let Some(last) = self.blocks.last_mut().filter(|_| underlines)
            && let Block::Text(text, span) = last
            && !text.contains('\n')
        {
            *last =
                Block::Heading { level, text: std::mem::take(text), span: std::mem::take(span) };
        } else {
            self.is_after_rule = true;
        }
        self.open.clear();
    }

    fn read_bullet(
        &mut self,
        indent: usize,
        ticked: Option<bool>,
        sign: String,
        text: &str,
    ) -> Result<(), Unreadable> {
        // One stray space does not make a subtask.
        while self.open.pop_if(|(above, _)| *above + 2 > indent).is_some() {}
        if self.open.len() == MAX_NESTING {
            return Err(Unreadable::too_deep(self.next));
        }
        self.boxes += usize::from(ticked.is_some());
        if self.boxes > MAX_ROWS {
            return Err(Unreadable::past_limit("100,000 items").at(self.next));
        }
        let (depth, text, span) = (self.open.len(), text.to_owned(), self.span());
        let bullet = Bullet { depth, ticked, sign, text, body: String::new(), span };
        self.open.push((indent, self.blocks.len()));
        self.blocks.push(Block::Bullet(bullet));
        self.in_paragraph = true;
        Ok(())
    }

    fn read_text(&mut self, indent: usize, line: &str, continues: bool) {
        self.in_paragraph = true;
        let content = line.trim();
        let is_last = self.open.last().is_none_or(|&(_, block)| block + 1 == self.blocks.len());
        // Unindented text under a bullet is its wrapped end, unless it is plainly a new label.
        let is_label = indent == 0 && (content.starts_with("**") || content.ends_with(':'));
        let number = self.next;
        match self.blocks.last_mut() {
            Some(Block::Text(text, span)) if continues => {
                span.lines.push(number);
                return append(text, "\n", line.trim_end());
            }
            Some(Block::Bullet(bullet))
                if continues && is_last && !is_label && !self.open.is_empty() =>
            {
                bullet.span.lines.push(number);
                let is_wrapped = bullet.body.is_empty() && !starts_a_detail(content);
                return match is_wrapped {
                    true => append(&mut bullet.text, " ", content),
                    false => append(&mut bullet.body, "\n", content),
                };
            }
            _ => {}
        }
        match self.bullet_around(indent) {
            Some(bullet) => {
                append(&mut bullet.body, if continues { "\n" } else { "\n\n" }, content);
                bullet.span.lines.push(number);
            }
            None => {
                let span = self.span();
                self.blocks.push(Block::Text(line.trim_end().to_owned(), span));
            }
        }
    }

    /// The bullet that a line with this indent belongs to. Deeper ones end here.
    fn bullet_around(&mut self, indent: usize) -> Option<&mut Bullet> {
        while self.open.pop_if(|(above, _)| *above >= indent).is_some() {}
        match &mut self.blocks[self.open.last()?.1] {
            Block::Bullet(bullet) => Some(bullet),
            _ => None,
        }
    }

    fn starts_table(&self, header: &str) -> bool {
        let is_ruler = |line: &&str| {
            line.contains('|')
                && line.contains('-')
                && line.chars().all(|c| "|-:+".contains(c) || c.is_whitespace())
        };
        header.contains('|') && self.lines.get(self.next).is_some_and(is_ruler)
    }

    fn read_table(&mut self, header: &str) -> Result<(), Unreadable> {
        let mut table =
            Table { span: self.span(), header: self.cells_of(header)?, rows: Vec::new() };
        self.next += 1;
        loop {
            // An empty line inside a table ends it only if no row, or another table, follows.
            let blanks =
                self.lines[self.next..].iter().take_while(|line| line.trim().is_empty()).count();
            let resume = self.next;
            self.next += blanks;
            match self.take_line() {
                Some(row)
                    if row.contains('|')
                        && (blanks == 0 || row.trim().starts_with('|'))
                        && !self.starts_table(&row) =>
                {
                    table.span.lines.push(self.next);
                    table.rows.push(self.cells_of(&row)?);
                }
                _ => break self.next = resume,
            }
        }
        self.open.clear();
        self.blocks.push(Block::Table(table));
        Ok(())
    }

    fn cells_of(&mut self, row: &str) -> Result<Vec<String>, Unreadable> {
        let row = row.trim().replace("\\|", "\0");
        let row = row.strip_prefix('|').unwrap_or(&row);
        let cells = row.strip_suffix('|').unwrap_or(row).split('|').take(MAX_COLUMNS + 1);
        let cells: Vec<String> = cells.map(|cell| cell.trim().replace('\0', "|")).collect();
        self.cells += cells.len();
        if cells.len() > MAX_COLUMNS || self.cells > MAX_VALUES {
            return Err(Unreadable::past_limit("5,000 columns or 2,000,000 cells").at(self.next));
        }
        Ok(cells)
    }
}

pub(super) fn append(text: &mut String, separator: &str, more: &str) {
    if !text.is_empty() {
        text.push_str(separator);
    }
    text.push_str(more);
}

impl Block {
    pub fn span(&self) -> &Span {
        match self {
            Self::Heading { span, .. } | Self::Text(_, span) | Self::Code(_, span) => span,
            Self::Bullet(Bullet { span, .. }) | Self::Table(Table { span, .. }) => span,
        }
    }

    pub fn is_box(&self) -> bool {
        matches!(self, Self::Bullet(Bullet { ticked: Some(_), .. }))
    }

    /// Adds it to a note, and marks it as kept.
    pub(super) fn add_to(&self, note: &mut String) {
        self.span().keep();
        match self {
            Self::Heading { text, .. } if text.is_empty() => {}
            Self::Heading { text, .. } => append(note, "\n\n", &format!("## {text}")),
            Self::Text(text, _) | Self::Code(text, _) => append(note, "\n\n", text),
            Self::Table(table) => append(note, "\n\n", table.to_markdown().trim_end()),
            Self::Bullet(bullet) => append(note, "\n", &bullet.to_markdown(bullet.depth)),
        }
    }
}

impl Bullet {
    /// As it was typed, `depth` levels in.
    pub(super) fn to_markdown(&self, depth: usize) -> String {
        let indent = "  ".repeat(depth);
        let mark = match self.ticked {
            None => "",
            Some(true) => "[x] ",
            Some(false) if self.sign.is_empty() => "[ ] ",
            Some(false) => &format!("{} ", self.sign),
        };
        let mut text = format!("{indent}- {mark}{}", self.text);
        for line in self.body.lines() {
            append(&mut text, "\n", format!("{indent}  {line}").trim_end());
        }
        text
    }
}

impl Table {
    pub(super) fn to_markdown(&self) -> String {
        let ruler = vec!["---".to_owned(); self.header.len()];
        let rows = [&self.header, &ruler].into_iter().chain(&self.rows);
        rows.map(|cells| format!("| {} |\n", cells.join(" | "))).collect()
    }
}
