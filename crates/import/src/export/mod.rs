//! Writes projects out a piece at a time, so that no export is ever whole in memory.

mod checklist;
mod json;
mod sheet;

use std::str::FromStr;

use lists::{Event, Fields, Item, List, Note, Policy, Proof, SOMEDAY, Section, Time, View};

pub(crate) use self::checklist::{FACT_GAP, unescaped};
pub(crate) use self::json::{is_about_sessions, without_sessions};
pub use self::sheet::row as csv_row;
pub(crate) use self::sheet::{NOTE_GAP, is_formula};
use crate::org::{Org, Record};

/// What CSV and Markdown say of a question or request to which a person said no.
pub(crate) const DECLINED: &str = "declined";

/// CSV and Markdown can't say that a section is parked, or that an outsider's text is yet to be accepted.
/// So they park the item itself, and keep its own start as `was-start`.
fn flat_fields(item: &Item) -> Fields {
    let mut fields = item.fields.clone();
    if (item.in_parked_section && item.is_open() && item.parent.is_none())
        || item.awaits_acceptance()
    {
        let own = fields.insert("start".into(), SOMEDAY.into()).filter(|own| own != SOMEDAY);
        fields.extend(own.map(|own| ("was-start".into(), own)));
    }
    fields
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum ExportFormat {
    /// The whole project, to import again.
    #[default]
    Json,
    Markdown,
    Csv,
}

impl ExportFormat {
    pub const ALL: [Self; 3] = [Self::Json, Self::Markdown, Self::Csv];

    pub const fn name(self) -> &'static str {
        match self {
            Self::Json => "json",
            Self::Markdown => "markdown",
            Self::Csv => "csv",
        }
    }

    pub const fn extension(self) -> &'static str {
        match self {
            Self::Markdown => "md",
            other => other.name(),
        }
    }

    pub const fn media_type(self) -> &'static str {
        match self {
            Self::Json => "application/json",
            Self::Markdown => "text/markdown; charset=utf-8",
            Self::Csv => "text/csv; charset=utf-8",
        }
    }

    /// Whether it holds deleted items and history too.
    pub const fn is_whole(self) -> bool {
        matches!(self, Self::Json)
    }

    /// A writer for one project, or for all of an org's.
    pub fn writer(self, org: Option<Org>) -> Box<dyn Writer> {
        match self {
            Self::Json => Box::new(json::Json::new(org)),
            Self::Markdown => Box::<checklist::Checklist>::default(),
            Self::Csv => Box::new(sheet::Sheet::new(org.is_some())),
        }
    }
}

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
#[error("There is no export as {:?}. Give json, markdown or csv.", lists::text::excerpt(.0))]
pub struct UnknownExportFormat(String);

impl FromStr for ExportFormat {
    type Err = UnknownExportFormat;

    fn from_str(name: &str) -> Result<Self, UnknownExportFormat> {
        match name.trim().to_lowercase().as_str() {
            "json" | "crewlist" => Ok(Self::Json),
            "markdown" | "md" => Ok(Self::Markdown),
            "csv" => Ok(Self::Csv),
            _ => Err(UnknownExportFormat(name.to_owned())),
        }
    }
}

/// All of a project but its items and history.
#[derive(Clone, Debug)]
pub struct Frame {
    pub name: String,
    /// `org/project`.
    pub path: String,
    pub at: Time,
    pub is_archived: bool,
    pub key_seed: i64,
    pub keys_used: i32,
    pub lists: Vec<List>,
    /// In order within each list.
    pub sections: Vec<Section>,
    pub views: Vec<View>,
    pub policy: Policy,
}

/// Takes `start`; then for each project its frame, its items in the order of the lists, and its
/// events, oldest first; then an org's records, list by list; then `end`. Each
/// call adds to `out`, which may be emptied between calls.
pub trait Writer: Send {
    fn start(&mut self, _out: &mut Vec<u8>) {}
    fn project(&mut self, frame: &Frame, out: &mut Vec<u8>);
    fn item(
        &mut self,
        item: &Item,
        notes: &[Note],
        proof: &Proof,
        runs: &[&lists::run::Run],
        out: &mut Vec<u8>,
    );
    fn event(&mut self, _event: &Event, _out: &mut Vec<u8>) {}
    fn record(&mut self, _record: &Record, _out: &mut Vec<u8>) {}
    fn end(&mut self, _out: &mut Vec<u8>) {}
}

fn list_name(lists: &[List], item: &Item) -> String {
    lists
        .iter()
        .find(|list| list.letter == item.list)
        .map_or_else(|| item.list.to_string(), |list| list.name.clone())
}
