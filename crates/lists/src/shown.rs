//! What a person was shown of an item, as far as a decision about it rests on that.
//!
//! An item's version does not serve for this. It rises with any field, which is no reason to refuse
//! a tap, and stays when a claim changes hands or a late check fails, which is one.

use std::{fmt, str::FromStr};

use sha2::{Digest, Sha256};

use crate::{Change, Item, Malformed};

/// Digests of the three things that a decision rests on. Notes, fields, needs and place are in none.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Shown {
    words: u64,
    standing: u64,
    /// Zero without a claim.
    claim: u64,
}

/// How an item differs from what was shown.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Difference {
    /// It was ticked, answered, opened again, deleted or restored, or its evidence or branch now
    /// says something else.
    Standing,
    /// Its title, kind or options, or the text of its issue.
    Words,
    /// An agent holds it that did not. A claim that merely ended makes no difference.
    Claim,
}

impl Shown {
    pub fn of(item: &Item) -> Self {
        let question = item.question.as_ref();
        let choice = question.and_then(|question| question.choice.as_ref());
        let words = (item.id.0, item.kind().word(), &item.title, question.map(|it| &it.options));
        let words = match &item.issue {
            Some(issue) => digest((words, &issue.words)),
            None => digest(words),
        };
        let standing = (
            item.done.as_ref().map(|done| (done.seq, done.verdict)),
            item.reopened.as_ref().map(|again| again.at.timestamp_micros()),
            choice.map(|choice| (&choice.text, choice.source)),
            (item.is_lost(), item.deleted_with.is_some()),
        );
        let claim =
            item.claim.as_ref().map(|it| (it.holder.session.0, it.since.timestamp_micros()));
        Self { words, standing: digest(standing), claim: claim.map_or(0, digest) }
    }

    pub fn difference(self, item: &Item) -> Option<Difference> {
        let now = Self::of(item);
        if now.standing != self.standing {
            Some(Difference::Standing)
        } else if now.words != self.words {
            Some(Difference::Words)
        } else {
            (now.claim != 0 && now.claim != self.claim).then_some(Difference::Claim)
        }
    }
}

/// Nothing stores these. Were two releases to disagree on one, a tap would only be refused.
pub(crate) fn digest(parts: impl fmt::Debug) -> u64 {
    let digest = Sha256::digest(format!("{parts:?}"));
    digest[..6].iter().fold(0, |number, &byte| number << 8 | u64::from(byte))
}

impl fmt::Display for Shown {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:x}.{:x}.{:x}", self.words, self.standing, self.claim)
    }
}

impl FromStr for Shown {
    type Err = Malformed;

    fn from_str(text: &str) -> Result<Self, Malformed> {
        let parts = text.split('.').map(|part| u64::from_str_radix(part, 16).ok());
        match parts.collect::<Vec<_>>()[..] {
            [Some(words), Some(standing), Some(claim)] => Ok(Self { words, standing, claim }),
            _ => Err(Malformed),
        }
    }
}

impl Change {
    /// Whether it passes judgement on its item. Adding to one, or putting it in order, is right
    /// whatever has become of it.
    pub fn rests_on_what_was_shown(&self) -> bool {
        match self {
            Self::Edit(edit) => edit.delete.is_some() || edit.kind.is_some(),
            _ => true,
        }
    }
}
