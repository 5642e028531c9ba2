//! The readers, through the crate's two entry points.

mod accounting;
mod criteria;
mod damage;
mod export;
mod json;
mod limits;
mod markdown;
mod mutation;
mod saved;
mod shapes;
mod sheets;
mod specs;
mod statuses;
mod task_lists;
mod workbooks;

use std::fmt::Write;

use crewlist_import::read;
use lists::Plan;

/// A plan as text: its format, a line for each item, what was skipped, and the warnings.
fn picture(plan: &Plan) -> String {
    let title_of = |reference: &String| {
        let item = plan.items.iter().find(|item| item.reference.as_ref() == Some(reference));
        item.map_or("?", |item| &item.title)
    };
    let mut text = format!("{}\n", plan.format);
    let mut section = &None;
    for item in &plan.items {
        if section != &item.section {
            section = &item.section;
            text += &format!("## {}\n", section.as_deref().unwrap_or("(none)"));
        }
        text += &format!("[{}] {}", if item.done { 'x' } else { ' ' }, item.title);
        text.extend(item.fields.iter().map(|(name, value)| format!("  {name}:{value}")));
        text.extend(item.parent.iter().map(|parent| format!("  (under {})", title_of(parent))));
        text.extend(item.needs.iter().map(|need| format!("  (needs {})", title_of(need))));
        text.push('\n');
        for note in &item.notes {
            let author = note.author.as_ref().map_or(String::new(), |name| format!("{name}: "));
            let at = note.at.map_or(String::new(), |at| format!(" at {at}"));
            let _ = writeln!(text, "    {author}{:?}{at}", note.body);
        }
    }
    text.extend(
        plan.skipped.iter().map(|rows| format!("skipped {} {}\n", rows.count, rows.reason)),
    );
    text.extend(plan.warnings.iter().map(|warning| format!("warning: {warning}\n")));
    text
}

/// The picture of a file whose format is detected, or the refusal.
fn shown(file: impl AsRef<[u8]>) -> String {
    read(file.as_ref(), None).map_or_else(|error| error.to_string(), |plan| picture(&plan))
}
