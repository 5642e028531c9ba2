//! Lists and their sections.

use std::{fmt, str::FromStr};

use crate::{Malformed, Rank, ids::serde_as_text};

/// The letter that identifies a list within its project and starts its items' keys.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Letter(u8);

impl Letter {
    pub const BACKLOG: Self = Self(b'B');
    pub const REQUESTS: Self = Self(b'R');
    pub const QUESTIONS: Self = Self(b'Q');

    pub fn new(letter: char) -> Option<Self> {
        letter.is_ascii_alphabetic().then(|| Self(letter.to_ascii_uppercase() as u8))
    }

    pub fn kind(self) -> Kind {
        match self {
            Self::REQUESTS => Kind::Request,
            Self::QUESTIONS => Kind::Question,
            _ => Kind::Task,
        }
    }

    pub fn is_built_in(self) -> bool {
        matches!(self, Self::BACKLOG | Self::REQUESTS | Self::QUESTIONS)
    }

    /// Sorts lists as they are shown: the built-in ones, then the others by letter.
    pub fn order(self) -> u8 {
        match self {
            Self::BACKLOG => 0,
            Self::REQUESTS => 1,
            Self::QUESTIONS => 2,
            Self(letter) => letter,
        }
    }
}

impl fmt::Display for Letter {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        char::from(self.0).fmt(f)
    }
}

impl FromStr for Letter {
    type Err = Malformed;

    fn from_str(text: &str) -> Result<Self, Malformed> {
        text.parse().ok().and_then(Self::new).ok_or(Malformed)
    }
}

serde_as_text!(Letter, "a list's letter");

/// What an item is. It follows from the item's list.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Task,
    Request,
    Question,
}

impl Kind {
    pub fn word(self) -> &'static str {
        match self {
            Self::Task => "task",
            Self::Request => "request",
            Self::Question => "question",
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub struct List {
    pub letter: Letter,
    pub name: String,
    pub open: i32,
    pub done: i32,
}

impl List {
    pub fn new(letter: Letter, name: impl Into<String>) -> Self {
        Self { letter, name: name.into(), open: 0, done: 0 }
    }

    /// The lists that every project starts with.
    pub fn built_in() -> Vec<Self> {
        vec![
            Self::new(Letter::BACKLOG, "backlog"),
            Self::new(Letter::REQUESTS, "requests"),
            Self::new(Letter::QUESTIONS, "questions"),
        ]
    }

    /// Finds the list that `kind` means: by its name, its letter, or the kind of item it holds.
    pub fn find<'a>(lists: &'a [Self], kind: &str) -> Result<&'a Self, crate::Refusal> {
        let word = crate::text::fold(kind.trim());
        let letter = match word.as_str() {
            "task" | "tasks" | "backlog" => Some(Letter::BACKLOG),
            "request" | "requests" => Some(Letter::REQUESTS),
            "question" | "questions" => Some(Letter::QUESTIONS),
            letter => letter.parse().ok(),
        };
        let named = |word: &str| lists.iter().find(|list| crate::text::fold(&list.name) == word);
        named(&word)
            .or_else(|| lists.iter().find(|list| Some(list.letter) == letter))
            .or_else(|| named(&format!("{word}s")))
            .ok_or_else(|| crate::Refusal::UnknownList {
                asked: crate::text::excerpt(kind),
                lists: lists.iter().map(|list| list.name.clone()).collect(),
            })
    }
}

/// A heading in a list.
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub struct Section {
    pub list: Letter,
    pub name: String,
    pub rank: Rank,
    /// Its items are not ready, as if each had `start: someday`.
    #[serde(default)]
    pub is_parked: bool,
}
