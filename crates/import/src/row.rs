//! What every reader yields: rows as the file states them, before they are fitted to our limits.

use chrono::{DateTime, Utc};
use lists::Prio;

use crate::Unreadable;
use crate::limits::{MAX_LINKS, MAX_ROWS, MAX_VALUES};
use crate::words;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum State {
    #[default]
    Open,
    Done,
    Skipped(Skip),
}

impl State {
    pub fn done_if(done: bool) -> Self {
        if done { Self::Done } else { Self::Open }
    }
}

/// Why a row is counted but not imported.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Skip {
    Cancelled,
    Archived,
    Deleted,
    PullRequest,
    NotATask,
    Untitled,
    Repeated,
}

impl Skip {
    pub const fn reason(self) -> &'static str {
        match self {
            Self::Cancelled => "cancelled",
            Self::Archived => "archived",
            Self::Deleted => "deleted",
            Self::PullRequest => "pull request",
            Self::NotATask => "not a task",
            Self::Untitled => "without a title",
            Self::Repeated => "repeated",
        }
    }
}

/// How one row names another.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Link {
    /// By its place in [`Rows`].
    Row(usize),
    /// By its id, an alias or its title, in any letter case.
    Name(String),
    /// A cell that holds one name, or several between commas or semicolons.
    Names(String),
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Comment {
    pub text: String,
    pub author: Option<String>,
    pub at: Option<DateTime<Utc>>,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Row {
    /// The id that the source shows.
    pub id: Option<String>,
    /// An id that no row of any other file has, such as a link or a Jira key.
    pub global_id: Option<String>,
    /// Another name that links may use.
    pub alias: Option<String>,
    pub title: String,
    pub state: State,
    pub section: Option<String>,
    pub parent: Option<Link>,
    pub needs: Vec<Link>,
    /// Rows that wait on this one.
    pub blocks: Vec<Link>,
    /// A name may repeat; its values are then joined.
    pub fields: Vec<(String, String)>,
    pub description: String,
    pub comments: Vec<Comment>,
}

impl Row {
    pub fn titled(title: impl Into<String>) -> Self {
        Self { title: title.into(), ..Self::default() }
    }

    pub fn field(&mut self, name: &str, value: impl AsRef<str>) {
        let value = value.as_ref().trim();
        if !value.is_empty() {
            self.fields.push((name.to_owned(), value.to_owned()));
        }
    }

    pub fn rank(&mut self, priority: Prio) {
        match priority {
            Prio::Urgent => self.field("prio", "urgent"),
            Prio::High => self.field("prio", "high"),
            Prio::Normal => {}
            Prio::Low => self.field("prio", "low"),
        }
    }

    /// Puts a priority on our scale, or keeps it as typed when its place there is unknown.
    pub fn priority(&mut self, text: &str) {
        match words::priority(text) {
            Some(priority) => self.rank(priority),
            None => self.field("priority", text),
        }
    }

    /// Sets the state, and keeps a status such as "In review" that says more than "open".
    pub fn status(&mut self, text: &str, state: Option<State>) {
        self.state = state.or_else(|| words::status(text)).unwrap_or_default();
        if self.state == State::Open && !words::is_plain_open(text) {
            self.field("status", text.trim_start_matches(|c: char| !c.is_alphanumeric()));
        }
    }

    /// Adds a paragraph to the description.
    pub fn describe(&mut self, text: &str) {
        if !text.trim().is_empty() {
            if !self.description.is_empty() {
                self.description.push_str("\n\n");
            }
            self.description.push_str(text.trim_end().trim_start_matches('\n'));
        }
    }

    pub fn describe_under(&mut self, heading: &str, text: &str) {
        if !text.trim().is_empty() {
            self.describe(&format!("## {heading}\n\n{}", text.trim()));
        }
    }

    pub fn comment(&mut self, text: &str, author: &str, at: &str) {
        if !text.trim().is_empty() {
            let (author, at) = (filled(author), crate::dates::moment(at));
            self.comments.push(Comment { text: text.trim().to_owned(), author, at });
        }
    }
}

/// The text without its outer spaces, unless nothing is left.
pub(crate) fn filled(text: impl AsRef<str>) -> Option<String> {
    Some(text.as_ref().trim()).filter(|text| !text.is_empty()).map(str::to_owned)
}

/// The rows of one file, in order.
#[derive(Debug, Default)]
pub(crate) struct Rows {
    pub rows: Vec<Row>,
    pub warnings: Vec<String>,
    links: usize,
    fields: usize,
}

impl Rows {
    /// Adds a row and gives its place.
    pub fn push(&mut self, row: Row) -> Result<usize, Unreadable> {
        if self.rows.len() == MAX_ROWS {
            return Err(Unreadable::past_limit("100,000 items"));
        }
        self.count_links(row.needs.len() + row.blocks.len())?;
        self.fields += row.fields.len() + row.comments.len();
        if self.fields > MAX_VALUES {
            return Err(Unreadable::past_limit("2,000,000 values"));
        }
        self.rows.push(row);
        Ok(self.rows.len() - 1)
    }

    pub fn need(&mut self, row: usize, need: Link) -> Result<(), Unreadable> {
        self.count_links(1)?;
        self.rows[row].needs.push(need);
        Ok(())
    }

    fn count_links(&mut self, more: usize) -> Result<(), Unreadable> {
        self.links += more;
        if self.links > MAX_LINKS {
            return Err(Unreadable::past_limit("1,000,000 dependencies"));
        }
        Ok(())
    }

    pub fn warn(&mut self, warning: impl Into<String>) {
        self.warnings.push(warning.into());
    }
}

/// `1 row`, `2 rows`.
pub(crate) fn counted(count: usize, noun: &str) -> String {
    let ending = if count == 1 {
        ""
    } else if noun.ends_with('x') {
        "es"
    } else {
        "s"
    };
    format!("{count} {noun}{ending}")
}
