//! What wakes an idle agent: fixed words and keys, and never anything that somebody wrote.

use itertools::Itertools;
use lists::wake::{Cause, Reason};

/// How every nudge starts.
pub const NUDGE: &str = "Crewlist has news for you";

pub fn nudge(causes: &[Cause]) -> String {
    let causes = causes.iter().map(cause).join("; ");
    format!("{NUDGE}: {causes}. Call its news tool to hear it, then go on with your work.")
}

fn cause(Cause { reason, key }: &Cause) -> String {
    let Some(key) = key else { return "a message".into() };
    match reason {
        Reason::Answered => format!("your question {key} was answered"),
        Reason::Declined => format!("a person said no to {key}"),
        Reason::RequestDone => format!("your request {key} is done"),
        Reason::Message => format!("a message about {key}"),
        Reason::Note => format!("a person's note on {key}"),
        Reason::Reopened => format!("your work on {key} was opened again"),
        Reason::Overturned => format!("your assumption on {key} was overturned"),
        Reason::Withdrawn => format!("the reply to {key} was taken back"),
        Reason::CheckFailed => format!("a check failed on the pull request of {key}"),
        Reason::Other => format!("a change to {key}"),
    }
}
