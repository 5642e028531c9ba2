//! Versions, and whose work they are.

use std::{fmt, str::FromStr};

use crate::{
    Malformed, SessionId,
    key::{base36, from_base36},
};

/// A count of an item's changes, shown in base 36.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Version(pub i32);

impl fmt::Display for Version {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&base36(self.0.unsigned_abs(), 1))
    }
}

impl FromStr for Version {
    type Err = Malformed;

    fn from_str(text: &str) -> Result<Self, Malformed> {
        from_base36(text).map(Self)
    }
}

/// An item's version, and enough of its past to tell whether someone else changed it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Revision {
    pub current: Version,
    /// The session that made the current version; none for a person or a shared session.
    pub author: Option<SessionId>,
    /// Every version after this one is the author's.
    pub base: Version,
}

impl Revision {
    pub fn first(author: Option<SessionId>) -> Self {
        Self { current: Version(1), author, base: Version(1) }
    }

    pub fn raise(&mut self, author: Option<SessionId>) {
        if author.is_none() || author != self.author {
            self.base = self.current;
        }
        self.author = author;
        self.current.0 += 1;
    }

    /// Whether `author`, having read `read`, has seen all that others did.
    pub fn admits(&self, read: Version, author: Option<SessionId>) -> bool {
        let own_since = author.is_some() && author == self.author && read >= self.base;
        read == self.current || (own_since && read < self.current)
    }
}
