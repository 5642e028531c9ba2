//! The names of the formats.

use std::fmt;
use std::str::FromStr;

/// A kind of file that can be imported.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Format {
    Markdown,
    SpecKit,
    Kiro,
    Beads,
    BacklogMd,
    TaskMaster,
    GitHub,
    Linear,
    Jira,
    Trello,
    TodoTxt,
    Taskwarrior,
    Csv,
    Xlsx,
    Json,
    Crewlist,
}

impl Format {
    pub const ALL: [Self; 16] = [
        Self::Markdown,
        Self::SpecKit,
        Self::Kiro,
        Self::Beads,
        Self::BacklogMd,
        Self::TaskMaster,
        Self::GitHub,
        Self::Linear,
        Self::Jira,
        Self::Trello,
        Self::TodoTxt,
        Self::Taskwarrior,
        Self::Csv,
        Self::Xlsx,
        Self::Json,
        Self::Crewlist,
    ];

    /// The value of `format` in the tool, the REST API and the program.
    pub const fn name(self) -> &'static str {
        match self {
            Self::Markdown => "markdown",
            Self::SpecKit => "spec-kit",
            Self::Kiro => "kiro",
            Self::Beads => "beads",
            Self::BacklogMd => "backlog-md",
            Self::TaskMaster => "taskmaster",
            Self::GitHub => "github",
            Self::Linear => "linear",
            Self::Jira => "jira",
            Self::Trello => "trello",
            Self::TodoTxt => "todotxt",
            Self::Taskwarrior => "taskwarrior",
            Self::Csv => "csv",
            Self::Xlsx => "xlsx",
            Self::Json => "json",
            Self::Crewlist => "crewlist",
        }
    }

    /// What its reader takes for an item, for the refusal when there is none.
    pub(crate) const fn looks_for(self) -> &'static str {
        match self {
            Self::Markdown => {
                "checkboxes such as \"- [ ] Write the docs\", a table with a status column, \
                 bullets, a heading for each item, or one item to a line"
            }
            Self::SpecKit => "lines such as \"- [ ] T001 Write the docs\"",
            Self::Kiro => "lines such as \"- [ ] 1.2 Write the docs\"",
            Self::Beads => "one JSON object to a line, each with an id and a title",
            Self::BacklogMd => "Markdown files whose front matter has an id and a title",
            Self::TaskMaster => "a \"tasks\" array, at the top or under a tag",
            Self::GitHub => "a JSON array of issues, each with a title",
            Self::Linear => "rows under a header with ID and Title columns",
            Self::Jira => "rows under a header with Summary and Issue key columns",
            Self::Trello => "a board's \"cards\", or one card",
            Self::TodoTxt => "one task to a line",
            Self::Taskwarrior => "what \"task export\" prints",
            Self::Csv | Self::Xlsx => {
                "rows under a header with a Title, Task, Name or Summary column"
            }
            Self::Json => "a list of objects that each have a title, subject, name or description",
            Self::Crewlist => "the \"items\" of a project exported as JSON",
        }
    }
}

impl fmt::Display for Format {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
#[error(
    "There is no format {:?}. Leave it out to have it detected, or give one of: {}.",
    lists::text::excerpt(.0),
    Format::ALL.map(Format::name).join(", ")
)]
pub struct UnknownFormat(String);

impl FromStr for Format {
    type Err = UnknownFormat;

    /// Ignores letter case and punctuation, so `todo.txt` and `Task Master` are understood.
    fn from_str(name: &str) -> Result<Self, UnknownFormat> {
        let wanted = crate::words::squeezed(name);
        match wanted.as_str() {
            "md" | "text" => Ok(Self::Markdown),
            "tsv" | "asana" | "todoist" => Ok(Self::Csv),
            _ => Self::ALL
                .into_iter()
                .find(|format| crate::words::squeezed(format.name()) == wanted)
                .ok_or_else(|| UnknownFormat(name.to_owned())),
        }
    }
}
