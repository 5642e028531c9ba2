//! Telling people what waits for them, when they are not at the board.

mod reminder;

pub use reminder::{ReminderReader, Reminders};
