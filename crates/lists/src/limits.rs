//! The stated limits. Passing one is refused, never cut in silence.

use std::time::Duration;

use crate::Refusal;

/// Reads as "`what` can have at most `most` `unit`".
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Limit {
    pub what: &'static str,
    pub most: usize,
    pub unit: &'static str,
    /// What to do instead, as a sentence.
    pub instead: &'static str,
}

impl Limit {
    const fn new(
        what: &'static str,
        most: usize,
        unit: &'static str,
        instead: &'static str,
    ) -> Self {
        Self { what, most, unit, instead }
    }

    pub fn check(self, size: usize) -> Result<(), Refusal> {
        if size > self.most { Err(Refusal::TooLarge(self)) } else { Ok(()) }
    }
}

const IN_A_NOTE: &str = "Shorten it, and put the rest in a note.";
const KEEP_THE_GIST: &str = "Keep what every session needs, and put the rest in notes.";
const IN_PARTS: &str = "Take fewer items at a time.";
const SHORTER: &str = "Choose a shorter one.";

pub const TITLE: Limit = Limit::new("a title", 300, "characters", IN_A_NOTE);
pub const SUMMARY: Limit = Limit::new("a summary", 300, "characters", "Put the rest in the body.");
pub const BODY: Limit = Limit::new("a note", 64 * 1024, "bytes (64 KB)", "Split it into several.");
pub const MESSAGE: Limit = Limit::new("a message", 4_000, "characters", IN_A_NOTE);
pub const INSTRUCTIONS: Limit =
    Limit::new("the standing instructions", 2_000, "characters", KEEP_THE_GIST);
pub const INSTRUCTION_LINES: Limit =
    Limit::new("the standing instructions", 60, "lines", KEEP_THE_GIST);
pub const FIELDS: Limit = Limit::new("an item", 40, "fields", "Put the rest in a note.");
pub const FIELD_NAME: Limit = Limit::new("a field's name", 40, "characters", SHORTER);
pub const FIELD_VALUE: Limit = Limit::new("a field's value", 300, "characters", IN_A_NOTE);
pub const OPTIONS: Limit = Limit::new("a question", 20, "options", "Ask two questions.");
pub const OPTION: Limit = Limit::new("an option", 300, "characters", IN_A_NOTE);
pub const ANSWER: Limit = Limit::new("an answer", 2_000, "characters", IN_A_NOTE);
pub const NEEDS: Limit =
    Limit::new("an item", 200, "needs", "Group them under one task, and need that.");
pub const DEPTH: Limit =
    Limit::new("a task", 8, "levels of subtasks", "Put it under a higher one.");
pub const ITEMS: Limit =
    Limit::new("a project", 100_000, "items", "Delete some, or start another project.");
pub const BULK: Limit = Limit::new("one change", 10_000, "items", IN_PARTS);
pub const BULK_TEXT: Limit =
    Limit::new("one change", 2_000_000, "bytes of notes and fields over all its items", IN_PARTS);
pub const REPEATS: Limit = Limit::new("one change", 200, "repeating items", IN_PARTS);
pub const LISTS: Limit = Limit::new("a project", 26, "lists", "Remove one, or use a section.");
pub const VIEWS: Limit = Limit::new("a project", 100, "views", "Remove one first.");
pub const NAME: Limit = Limit::new("a name", 60, "characters", SHORTER);
pub const SECTION_NAME: Limit = Limit::new("a section's name", 200, "characters", SHORTER);
pub const SEARCH_TERMS: Limit = Limit::new("a search", 40, "words", "Use the most telling ones.");
pub const SEARCH: Limit = Limit::new("a search", 300, "characters", "Use the most telling words.");
pub const COLUMNS: Limit = Limit::new("a view", 40, "columns", "Leave some out.");
pub const SOURCE: Limit = Limit::new("a source's name", 300, "characters", SHORTER);
pub const PAGE: Limit = Limit::new("a page", 1_000, "entries", "Ask for fewer, then use from.");

/// The characters in a whole reply to an agent; clients cut longer ones.
pub const REPLY: usize = 10_000;
/// How many subtasks or dependents an item's detail names.
pub const RELATED: usize = 100;
/// How many of an item's newest notes a claim's answer draws on. More would not fit a reply.
pub const BRIEFED_NOTES: usize = 20;
pub const LONGEST_WAIT: Duration = Duration::from_secs(45);
