//! Finds the criteria in Markdown.

use pulldown_cmark::{Event, HeadingLevel, Options, Parser, Tag, TagEnd};

use super::Criterion;
use crate::{Item, Note, text};

/// What a heading over criteria starts with. The last two are other tools' words.
pub const MENTIONS: [&str; 3] = ["done when", "acceptance criteria", "definition of done"];

/// A quick test that spares most notes a parse.
pub fn may_have(text: &str) -> bool {
    let has = |words: &&str| {
        text.as_bytes().windows(words.len()).any(|it| it.eq_ignore_ascii_case(words.as_bytes()))
    };
    MENTIONS.iter().any(has)
}

/// Whether a note may have criteria, or leave one open.
pub fn bears_on(text: &str) -> bool {
    may_have(text) || text.contains("[ ]")
}

/// The criteria of all the task's notes, oldest first, and then the project's. No later note takes
/// one away.
pub fn of_task<'a>(
    task: &Item,
    notes: impl IntoIterator<Item = &'a Note>,
    instructions: &str,
) -> Vec<Criterion> {
    let mut left_open = Vec::new();
    let of_note = |note: &Note| {
        let is_closing = task.closed_with(note);
        let whole = if note.body.is_empty() { &note.summary } else { &note.body };
        if is_closing {
            left_open.extend(empty_boxes(whole));
        }
        let own =
            move |it: Criterion| Criterion { is_left_open: it.is_left_open && is_closing, ..it };
        read(whole).into_iter().map(own)
    };
    let shared = read(instructions).into_iter().map(|it| Criterion { is_left_open: false, ..it });
    let current = notes.into_iter().filter(|note| !task.has_outlived(note));
    let mut places = std::collections::HashMap::new();
    let mut all: Vec<Criterion> = Vec::new();
    for found in current.flat_map(of_note).chain(shared) {
        match *places.entry(text::fold(&found.text)).or_insert(all.len()) {
            place if place == all.len() => all.push(found),
            place => all[place].is_left_open |= found.is_left_open,
        }
    }
    all.iter_mut().for_each(|it| it.is_left_open |= left_open.contains(&text::fold(&it.text)));
    all
}

/// Folded, and under any heading or none.
fn empty_boxes(markdown: &str) -> impl Iterator<Item = String> {
    let open = lines(markdown)
        .into_iter()
        .filter(|it| matches!(it.role, Role::Entry { is_open: true, .. }));
    open.filter_map(|line| criterion(&line.text, true)).map(|it| text::fold(&it.text))
}

/// The entries of the lists under each such heading, or its lines if it has no list.
pub fn read(markdown: &str) -> Vec<Criterion> {
    if !may_have(markdown) {
        return Vec::new();
    }
    let (mut found, mut lines) = (Vec::new(), lines(markdown).into_iter().peekable());
    while let Some(line) = lines.next() {
        let Some(rest) = line.as_heading() else { continue };
        let is_under = |next: &Line| match (line.role, next.role) {
            (Role::Heading(own), Role::Heading(its)) => its > own,
            (Role::Heading(_), _) => next.as_heading().is_none(),
            // A mere label holds only what follows it at once.
            (own, Role::Entry { depth, .. }) => depth > own.depth(),
            (Role::Prose, Role::Prose) => rest.trim().is_empty() && next.is_lead_in(),
            _ => false,
        };
        let under = Vec::from_iter(std::iter::from_fn(|| lines.next_if(is_under)));
        let first_entry = under.iter().position(|line| line.role.depth() > 0);
        let counts = |line: &&Line| match line.role {
            Role::Entry { .. } => true,
            Role::Prose => first_entry.is_none(),
            Role::Heading(_) => false,
        };
        found.extend(criterion(rest, false));
        let is_open = |line: &Line| matches!(line.role, Role::Entry { is_open: true, .. });
        found.extend(under.iter().filter(counts).filter_map(|it| criterion(&it.text, is_open(it))));
    }
    found
}

fn criterion(line: &str, is_left_open: bool) -> Option<Criterion> {
    let line = text::one_line(line);
    // Backlog.md numbers its entries: `#1 It builds`.
    let unnumbered = line.strip_prefix('#').and_then(|rest| rest.split_once(' '));
    let unnumbered = unnumbered.filter(|(number, _)| number.parse::<u16>().is_ok());
    let text = unnumbered.map_or(line.as_str(), |(_, rest)| rest).to_owned();
    (!text.is_empty()).then_some(Criterion { text, is_left_open })
}

struct Line {
    role: Role,
    text: String,
}

#[derive(Clone, Copy, PartialEq)]
enum Role {
    Heading(HeadingLevel),
    Entry { depth: usize, is_open: bool },
    Prose,
}

impl Role {
    fn depth(self) -> usize {
        if let Self::Entry { depth, .. } = self { depth } else { 0 }
    }
}

impl Line {
    /// Such as "All of these:", between a label and its list.
    fn is_lead_in(&self) -> bool {
        let text = text::fold(self.text.trim());
        text.ends_with(':') && ["these", "following", "all of"].iter().any(|it| text.contains(it))
    }

    /// If it heads criteria, what follows its colon.
    fn as_heading(&self) -> Option<&str> {
        let text = self.text.trim_start_matches(|c: char| !c.is_alphanumeric());
        let rest = MENTIONS.iter().find_map(|words| {
            let (start, rest) = text.split_at_checked(words.len())?;
            start.eq_ignore_ascii_case(words).then_some(rest.trim())
        })?;
        let is_heading = matches!(self.role, Role::Heading(_));
        rest.strip_prefix(':').or((rest.is_empty() || is_heading).then_some(""))
    }
}

/// Code blocks and HTML are left out.
fn lines(markdown: &str) -> Vec<Line> {
    let (mut lines, mut depth, mut is_code) = (Vec::<Line>::new(), 0, false);
    let line = |role| Line { role, text: String::new() };
    for event in Parser::new_ext(markdown, Options::ENABLE_TASKLISTS) {
        match (event, lines.last_mut()) {
            (Event::Start(Tag::CodeBlock(_)), _) => is_code = true,
            (Event::End(TagEnd::CodeBlock), _) => is_code = false,
            (Event::Start(Tag::Heading { level, .. }), _) => lines.push(line(Role::Heading(level))),
            (Event::Start(Tag::Item), _) => {
                depth += 1;
                lines.push(line(Role::Entry { depth, is_open: false }));
            }
            (Event::End(TagEnd::Item), _) => depth -= 1,
            (Event::Start(Tag::Paragraph) | Event::SoftBreak | Event::HardBreak, last) => {
                match last {
                    Some(entry) if depth > 0 => entry.text.push(' '),
                    _ => lines.push(line(Role::Prose)),
                }
            }
            (Event::TaskListMarker(is_ticked), Some(entry)) => {
                entry.role = Role::Entry { depth, is_open: !is_ticked };
            }
            (Event::Text(text) | Event::InlineHtml(text), Some(last)) if !is_code => {
                last.text.push_str(&text);
            }
            (Event::Code(code), Some(last)) => last.text.extend(["`", &code, "`"]),
            _ => {}
        }
    }
    lines
}
