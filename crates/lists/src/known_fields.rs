//! The fields that Crewlist knows by name. Every other field is free text that means nothing to it.
//!
//! A row here gives a field its label, picker, control, lanes, order and hints.

use crate::text::fold;

#[derive(Debug)]
pub struct KnownField {
    /// As it is stored, and as agents write it.
    pub name: &'static str,
    /// What pages call it. Views and filters take this too.
    pub label: &'static str,
    /// What else an agent may call it, in an argument of its own, without separators.
    pub aliases: &'static [&'static str],
    pub example: &'static str,
    pub values: Values,
    /// What pages call having none.
    pub unset: &'static str,
}

#[derive(Debug)]
pub enum Values {
    /// Words in their order, with the empty one where the lane and the choice for having none go.
    /// Any other word is kept and sorts after them, and the agent that sets it is told
    /// `advice`.
    Scale { steps: &'static [&'static str], advice: &'static str },
    /// A member or an agent.
    Assignee,
    /// A day, kept as `2027-01-31`.
    Day,
    /// A [`Repeat`](crate::Repeat).
    Rhythm,
}

/// In the order in which lines and panels show them.
pub const KNOWN_FIELDS: &[KnownField] = &[
    KnownField {
        name: "prio",
        label: "Priority",
        aliases: &["urgent"],
        example: "high",
        values: Values::Scale {
            steps: &["urgent", "high", "", "low"],
            advice: "Only the field prio, as urgent, high or low, changes what is next up.",
        },
        unset: "Normal",
    },
    KnownField {
        name: "for",
        label: "For",
        aliases: &["assignee", "assignedto", "owner"],
        example: "you",
        values: Values::Assignee,
        unset: "For anyone",
    },
    KnownField {
        name: "start",
        label: "Start",
        aliases: &["startdate", "defer", "deferuntil", "notbefore", "snooze"],
        example: "monday",
        values: Values::Day,
        unset: "No start",
    },
    KnownField {
        name: "due",
        label: "Due",
        aliases: &["duedate", "deadline"],
        example: "2030-01-31",
        values: Values::Day,
        unset: "No due date",
    },
    KnownField {
        name: "repeat",
        label: "Repeat",
        aliases: &["recur", "recurring", "recurrence", "rrule", "every"],
        example: "every monday",
        values: Values::Rhythm,
        unset: "No repeat",
    },
];

impl KnownField {
    /// By its stored name.
    pub fn named(name: &str) -> Option<&'static Self> {
        KNOWN_FIELDS.iter().find(|field| field.name == name)
    }

    /// By its stored name or its label, in any case.
    pub fn called(name: &str) -> Option<&'static Self> {
        let is = |word: &str| word.eq_ignore_ascii_case(name.trim());
        KNOWN_FIELDS.iter().find(|field| is(field.name) || is(field.label))
    }

    /// Empty unless it is a scale.
    pub fn steps(&self) -> &'static [&'static str] {
        match self.values {
            Values::Scale { steps, .. } => steps,
            Values::Assignee | Values::Day | Values::Rhythm => &[],
        }
    }

    /// Whether this value is a way to say that an item has none.
    pub fn means_unset(&self, value: &str) -> bool {
        let value = fold(value);
        value.is_empty()
            || value == fold(self.unset)
            || (value == "none" && !self.steps().is_empty())
    }

    /// A value's place on the scale, if it has one.
    pub fn step_of(&self, value: &str) -> Option<usize> {
        let value = if self.means_unset(value) { String::new() } else { fold(value) };
        self.steps().iter().position(|step| *step == value)
    }
}
