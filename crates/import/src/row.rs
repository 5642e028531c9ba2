//! What every reader yields: rows as the file states them, before they are fitted to our limits.

use chrono::{DateTime, Utc};
use lists::{Exported, Prio, Recurrence};

use crate::Unreadable;
use crate::left_out::LeftOut;
use crate::limits::{MAX_LINKS, MAX_ROWS, MAX_VALUES};
use crate::state::State;
use crate::words;

/// How one row names another.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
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
    /// Set where the file tells the summary from the text.
    pub summary: Option<String>,
    pub author: Option<String>,
    pub at: Option<DateTime<Utc>>,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Row {
    /// The id that the source shows.
    pub id: Option<String>,
    /// An id that no row of any other file has, such as a link or a Jira key.
    pub global_id: Option<String>,
    /// Set if that id may have been another row's before.
    pub recurrence: Option<Recurrence>,
    /// Another name that links may use.
    pub alias: Option<String>,
    pub title: String,
    pub state: State,
    /// Whether a status was read, so that any other is only a field.
    pub has_status: bool,
    pub section: Option<String>,
    pub parent: Option<Link>,
    pub needs: Vec<Link>,
    /// Rows that wait on this one.
    pub blocks: Vec<Link>,
    /// A name may repeat; its values are then joined.
    pub fields: Vec<(String, String)>,
    pub description: String,
    pub comments: Vec<Comment>,
    pub own: Option<Box<Own>>,
}

/// What only the rows of our own CSV and Markdown have.
#[derive(Clone, Debug, Default)]
pub(crate) struct Own {
    pub project: Option<String>,
    pub list: Option<String>,
    pub options: Vec<String>,
    pub recommended: Option<String>,
    pub exported: Exported,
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

    /// Sets the state, and keeps a status such as "In review" that says more than the state does.
    pub fn status(&mut self, text: &str, state: Option<State>) {
        self.state = state.or_else(|| words::status(text)).unwrap_or_default();
        self.has_status |= !text.is_empty();
        let is_plain = match self.state {
            State::Open => words::says_only_open(text),
            State::Done | State::Skipped(_) => words::says_only_done(text),
        };
        if !is_plain {
            let words = text.trim_start_matches(|c: char| !c.is_alphanumeric());
            self.field("status", if words.is_empty() { text } else { words });
        }
    }

    /// Makes a heading the section, or a field if the row names a section of its own.
    pub fn place_under(&mut self, heading: Option<&str>) {
        match (self.section.as_deref(), heading) {
            (None, _) => self.section = heading.map(str::to_owned),
            (Some(own), Some(heading)) if own != heading => self.field("heading", heading),
            (Some(_), _) => {}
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

    /// A time that can't be read stays in the text.
    pub fn comment(&mut self, text: &str, author: &str, at: &str) {
        if !text.trim().is_empty() {
            let (author, moment) = (filled(author), crate::dates::moment(at));
            let text = match moment {
                None if !at.is_empty() => format!("{}\n\n({at})", text.trim()),
                _ => text.trim().to_owned(),
            };
            self.comments.push(Comment { text, summary: None, author, at: moment });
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
    pub left_out: LeftOut,
    /// Whether the file is a single task, whose links lead to the files beside it.
    pub is_one_of_many: bool,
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

    /// Adds the rows of another part of the same list, which may link to these.
    pub fn append(&mut self, other: Self) -> Result<(), Unreadable> {
        let before = self.rows.len();
        for mut row in other.rows {
            for link in row.needs.iter_mut().chain(&mut row.blocks).chain(&mut row.parent) {
                if let Link::Row(index) = link {
                    *index += before;
                }
            }
            self.push(row)?;
        }
        self.warnings.extend(other.warnings);
        self.left_out.extend(other.left_out);
        Ok(())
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
