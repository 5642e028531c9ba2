//! A Markdown checklist, for people to read.

use lists::{Branch, ChoiceSource, Item, Letter, List, Note, Proof};

use super::{DECLINED, Frame, Writer, list_name};
use crate::markdown::inline::plain;

/// Between the key, the fields and the needs of an item.
pub(crate) const FACT_GAP: &str = " · ";
/// What a backslash goes before.
const SPECIAL: &str = "\\`*_~[]<>&";

#[derive(Default)]
pub(super) struct Checklist {
    lists: Vec<List>,
    /// The list and section of the last item written.
    heading: Option<(Letter, Option<String>)>,
    has_started: bool,
}

impl Checklist {
    fn headings(&mut self, item: &Item) -> String {
        let before = self.heading.replace((item.list, item.section.clone()));
        let mut text = String::new();
        if before.as_ref().is_none_or(|(list, _)| *list != item.list) {
            text += &format!("\n## {}\n", escaped(&list_name(&self.lists, item)));
        }
        if before != self.heading {
            text.extend(item.section.iter().map(|section| format!("\n### {}\n", escaped(section))));
            text.push('\n');
        }
        text
    }
}

impl Writer for Checklist {
    fn project(&mut self, frame: &Frame, out: &mut Vec<u8>) {
        let gap = if self.has_started { "\n" } else { "" };
        out.extend(format!("{gap}# {}\n", escaped(&frame.name)).as_bytes());
        *self = Self { lists: frame.lists.clone(), heading: None, has_started: true };
    }

    fn item(
        &mut self,
        item: &Item,
        notes: &[Note],
        _: &Proof,
        _: &[&lists::run::Run],
        out: &mut Vec<u8>,
    ) {
        let mut facts = vec![item.key().to_string()];
        facts.extend(item.is_declined().then(|| DECLINED.to_owned()));
        facts.extend(
            super::flat_fields(item).iter().map(|(name, value)| format!("{name}: {value}")),
        );
        facts.extend(item.needs.iter().map(|need| format!("needs {need}")));
        facts.extend(item.lost_branch().map(Branch::words));
        let facts: Vec<_> =
            facts.iter().map(|fact| escaped(fact).replace('·', "&middot;")).collect();
        let mut details = Vec::new();
        if let Some(question) = &item.question {
            details.extend(question.options.iter().map(|option| format!("Option: {option}")));
            let recommended = question.recommended.and_then(|index| question.options.get(index));
            details.extend(recommended.map(|option| format!("Recommended: {option}")));
            details.extend(question.choice.iter().map(|choice| match choice.source {
                ChoiceSource::Assumed => format!("Assumed: {}", choice.text),
                ChoiceSource::Given | ChoiceSource::Relayed => format!("Answer: {}", choice.text),
            }));
        }
        details.extend(notes.iter().map(|note| format!("Note: {}", note.summary)));

        let indent = "  ".repeat(item.place.depth());
        let tick = if item.counted_done().is_some() { 'x' } else { ' ' };
        let mut text = self.headings(item);
        text += &format!("{indent}- [{tick}] {}\n", escaped(&item.title));
        text += &format!("{indent}  - {}\n", facts.join(FACT_GAP));
        text.extend(details.iter().map(|detail| format!("{indent}  - {}\n", escaped(detail))));
        out.extend(text.as_bytes());
    }
}

/// A line that shows as typed, and is never taken for HTML, an image or a link.
fn escaped(line: &str) -> String {
    if !line.contains(['<', '[']) && plain(line) == line {
        return line.to_owned();
    }
    let mut escaped = String::new();
    for c in line.chars() {
        escaped.extend(SPECIAL.contains(c).then_some('\\'));
        escaped.push(c);
    }
    escaped
}

/// The line that [`escaped`] was given, or the plain text of one that a person wrote.
pub(crate) fn unescaped(line: &str) -> String {
    let mut bare = String::new();
    let mut chars = line.chars().peekable();
    while let Some(c) = chars.next() {
        bare.push(chars.next_if(|&next| c == '\\' && SPECIAL.contains(next)).unwrap_or(c));
    }
    if escaped(&bare) == line { bare } else { plain(line) }
}
