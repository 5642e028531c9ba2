//! The parts that pages are drawn from. Their classes are in `assets/styles`.

mod document;
mod form_keys;
mod forms;
mod labels;
mod namesakes;
mod prose;
mod shell;
mod time;

pub use document::Entry;
pub use drawing::marks::{
    Tone, avatar, byline, capped, count, empty, face, icon, name, notice, plural, section,
    sentence_case, tabs,
};
pub use form_keys::FORM_KEY;
pub use forms::{Field, hidden, menu, options, post, reveal_slot, snippet};
pub use labels::{attribute_label, step_labels};
pub use namesakes::{distinct, project_name};
pub use prose::{linked, markdown, note_start, note_text};
pub use shell::{Live, NavLink, Sheet, Shell, project_url};
pub use time::{age, ago, clock, date, day_name, local, moment, today, use_zone, zone_scope};
