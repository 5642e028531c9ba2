//! Why a file could not be read.

use std::fmt;

/// A file that can't be imported: the cause, where it lies, and what to do next.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Unreadable {
    /// The file's name, when several were given.
    file: Option<String>,
    /// Counted from 1.
    line: Option<usize>,
    cause: String,
    next_step: String,
}

impl Unreadable {
    /// `cause` is a clause that starts in lower case; `next_step` is a whole sentence.
    pub(crate) fn new(cause: impl Into<String>, next_step: impl Into<String>) -> Self {
        Self { file: None, line: None, cause: cause.into(), next_step: next_step.into() }
    }

    pub(crate) fn past_limit(limit: impl fmt::Display) -> Self {
        let cause = format!("it is past the limit of {limit}");
        Self::new(cause, "Split it and import the parts.")
    }

    pub(crate) fn too_deep(line: usize) -> Self {
        let cause = format!("it is nested past the limit of {} levels", crate::limits::MAX_NESTING);
        Self::new(cause, "Flatten it and try again.").at(line)
    }

    pub(crate) fn at(self, line: usize) -> Self {
        Self { line: Some(line), ..self }
    }

    pub(crate) fn in_file(self, name: &str) -> Self {
        Self { file: Some(lists::text::shorten(name, 200)), ..self }
    }
}

impl fmt::Display for Unreadable {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.file {
            Some(name) => write!(f, "Can't import {name:?}")?,
            None => f.write_str("Can't import this")?,
        }
        if let Some(line) = self.line {
            write!(f, " (line {line})")?;
        }
        write!(f, ": {}. {} Nothing was imported.", self.cause, self.next_step)
    }
}

impl std::error::Error for Unreadable {}
