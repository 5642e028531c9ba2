//! What people lay down for a whole project: its gate, and its standing instructions.

use std::str::FromStr;

use evidence::Verdict;
use serde::{Deserialize, Serialize};

use crate::{Item, Key, Malformed, Person, Review, Time};

/// Which ticked work frees nothing that needs it, until a person accepts it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Gate {
    #[default]
    Off,
    /// Work on which a check failed.
    Failed,
    /// All that an agent ticked.
    Unreviewed,
}

impl Gate {
    pub const ALL: [Self; 3] = [Self::Off, Self::Failed, Self::Unreviewed];

    pub fn word(self) -> &'static str {
        match self {
            Self::Off => "off",
            Self::Failed => "failed",
            Self::Unreviewed => "unreviewed",
        }
    }

    /// The rule, as a clause.
    pub fn meaning(self) -> &'static str {
        match self {
            Self::Off => "every tick frees what needs it",
            Self::Failed => "failed work frees nothing until a person accepts it",
            Self::Unreviewed => "an agent's work frees nothing until a person accepts it",
        }
    }

    /// Why the item, though done, does not free what needs it.
    pub fn hold(self, item: &Item) -> Option<Hold> {
        if item.is_declined() {
            return Some(Hold::Declined);
        }
        let awaits_review = item.review == Some(Review::Pending) && item.deleted_with.is_none();
        let done = item.counted_done().filter(|_| awaits_review)?;
        match self {
            Self::Off => None,
            _ if done.verdict == Some(Verdict::CheckFailed) => Some(Hold::Failed),
            Self::Failed => None,
            Self::Unreviewed => Some(Hold::Unreviewed),
        }
    }
}

impl FromStr for Gate {
    type Err = Malformed;

    fn from_str(text: &str) -> Result<Self, Malformed> {
        Self::ALL.into_iter().find(|gate| gate.word() == text).ok_or(Malformed)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Hold {
    Failed,
    Unreviewed,
    /// Under every gate.
    Declined,
}

impl Hold {
    /// What is the matter with the need.
    pub fn words(self) -> &'static str {
        match self {
            Self::Failed => "done, but a check failed",
            Self::Unreviewed => "done, but not reviewed",
            Self::Declined => "declined by a person",
        }
    }
}

/// A need that is done, and that the gate does not count as met.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct HeldNeed {
    pub key: Key,
    pub why: Hold,
}

impl HeldNeed {
    pub fn find(all: &[Self], need: Key) -> Option<Hold> {
        all.iter().find(|held| held.key.id == need.id).map(|held| held.why)
    }
}

/// What people tell every session of a project. The text is never blank.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Instructions {
    pub text: String,
    pub by: Person,
    pub at: Time,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Policy {
    pub gate: Gate,
    pub instructions: Option<Instructions>,
}

impl Item {
    /// What it waits on to which a person has said no.
    pub fn declined_needs(&self) -> impl Iterator<Item = Key> {
        self.derived
            .held_needs
            .iter()
            .filter(|need| need.why == Hold::Declined)
            .map(|need| need.key)
    }

    pub fn is_need_declined(&self, need: Key) -> bool {
        HeldNeed::find(&self.derived.held_needs, need) == Some(Hold::Declined)
    }
}
