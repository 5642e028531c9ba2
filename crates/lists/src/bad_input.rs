//! Input that can't be used, where the next step depends on who gave it.
//!
//! It displays in an agent's words, which name arguments. The board words each for a person.

use std::fmt;

use crate::{Key, Kind, Refusal};

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum BadInput {
    /// `argument` is an argument's name, or starts a sentence: "A field's name".
    Blank {
        argument: String,
    },
    BlankMessage,
    NoSearchWord,
    /// A cursor from another kind of reply.
    MisplacedCursor,
    NothingToImport,
    UnknownNote {
        key: Key,
        number: i32,
    },
    NotInReview {
        key: Key,
    },
    /// A move that names both a neighbour and a place that the neighbour is not in.
    NeighbourElsewhere {
        neighbour: Key,
    },
    BesideItself,
    SubtaskOfQuestion {
        parent: Key,
    },
    SubtaskOfOtherKind {
        parent: Key,
        kind: Kind,
    },
    /// `home` is the parent's list and section, in words.
    SubtaskElsewhere {
        parent: Key,
        home: String,
    },
}

impl From<BadInput> for Refusal {
    fn from(input: BadInput) -> Self {
        Self::BadInput(input)
    }
}

impl fmt::Display for BadInput {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Blank { argument } => write!(f, "{argument} is empty. Give it a few words."),
            Self::BlankMessage => write!(f, "text is empty. Say what the other agent should know."),
            Self::NoSearchWord => write!(f, "find has no word in it. Give letters or digits."),
            Self::MisplacedCursor => write!(
                f,
                "That from belongs to another kind of reply. Repeat the call that gave it with \
                 the same arguments, or leave from out to start again."
            ),
            Self::NothingToImport => {
                write!(f, "There are no items to bring in. Give text, or items with titles.")
            }
            Self::UnknownNote { key, number } => {
                write!(f, "{key} has no note {number}. See its notes with list, key: {key}.")
            }
            Self::NotInReview { key } => write!(f, "{key} is not waiting for review any more."),
            Self::NeighbourElsewhere { neighbour } => write!(
                f,
                "{neighbour} is not in that list, section or parent. Give before or after alone: \
                 the item then goes to where {neighbour} is."
            ),
            Self::BesideItself => {
                write!(f, "An item can't go beside itself or its own subtask. Name another.")
            }
            Self::SubtaskOfQuestion { parent } => write!(
                f,
                "{parent} is a question, which has no subtasks. Give the work needs: {parent} instead."
            ),
            Self::SubtaskOfOtherKind { parent, kind } => write!(
                f,
                "A subtask of {parent} is a {} like it. Leave parent out, and link the two with needs.",
                kind.word()
            ),
            Self::SubtaskElsewhere { parent, home } => write!(
                f,
                "A subtask is in its parent's list and section, and {parent} is in {home}. Give no \
                 other list or section, or no parent."
            ),
        }
    }
}
