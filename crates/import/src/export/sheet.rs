//! CSV that a spreadsheet opens as it is.

use lists::{Item, List, Note, Proof, Time};

use super::{DECLINED, Frame, Writer, list_name};

/// The fields that have a column of their own, and its name.
const FIELDS: [(&str, &str); 5] = [
    ("prio", "Priority"),
    ("for", "For"),
    ("assignee", "Assignee"),
    ("labels", "Labels"),
    ("due", "Due"),
];
const BEFORE: [&str; 7] = ["Key", "Title", "Status", "List", "Section", "Parent", "Needs"];
const AFTER: [&str; 7] =
    ["Other fields", "Answer", "Notes", "Added at", "Done at", "Options", "Recommended"];
/// Between the notes in a cell.
pub(crate) const NOTE_GAP: &str = "\n\n———\n\n";

pub(super) struct Sheet {
    names_projects: bool,
    project: String,
    lists: Vec<List>,
}

impl Sheet {
    pub fn new(names_projects: bool) -> Self {
        Self { names_projects, project: String::new(), lists: Vec::new() }
    }
}

impl Writer for Sheet {
    fn start(&mut self, out: &mut Vec<u8>) {
        // Without the byte-order mark, Excel garbles every accent.
        out.extend("\u{feff}".as_bytes());
        let project = self.names_projects.then_some("Project");
        row(
            project.into_iter().chain(BEFORE).chain(FIELDS.map(|(_, column)| column)).chain(AFTER),
            out,
        );
    }

    fn project(&mut self, frame: &Frame, _: &mut Vec<u8>) {
        (self.project, self.lists) = (frame.path.clone(), frame.lists.clone());
    }

    fn item(
        &mut self,
        item: &Item,
        notes: &[Note],
        _: &Proof,
        _: &[&lists::run::Run],
        out: &mut Vec<u8>,
    ) {
        let time = |at: Time| at.format("%Y-%m-%d %H:%M:%S").to_string();
        let others = super::flat_fields(item)
            .into_iter()
            .filter(|(name, _)| FIELDS.iter().all(|(own, _)| own != name));
        let question = item.question.clone().unwrap_or_default();
        let recommended = question.recommended.and_then(|index| question.options.get(index));
        let (status, closed) = match item.counted_done() {
            _ if item.is_declined() => (DECLINED, item.done.as_ref()),
            Some(done) => ("done", Some(done)),
            None => ("open", None),
        };
        let before = [
            item.key().to_string(),
            item.title.clone(),
            status.to_owned(),
            list_name(&self.lists, item),
            item.section.clone().unwrap_or_default(),
            item.parent_key().map(|key| key.to_string()).unwrap_or_default(),
            item.needs.iter().map(ToString::to_string).collect::<Vec<_>>().join(", "),
        ];
        let after = [
            others.map(|(name, value)| format!("{name}: {value}")).collect::<Vec<_>>().join("\n"),
            question.choice.map(|choice| choice.text).unwrap_or_default(),
            notes.iter().map(whole).collect::<Vec<_>>().join(NOTE_GAP),
            time(item.added_at),
            closed.map(|done| time(done.at)).unwrap_or_default(),
            question.options.join("\n"),
            recommended.cloned().unwrap_or_default(),
        ];
        let fields = FIELDS.map(|(name, _)| item.fields.get(name).cloned().unwrap_or_default());
        let project = self.names_projects.then_some(&self.project);
        row(
            project.into_iter().chain(&before).chain(&fields).chain(&after).map(String::as_str),
            out,
        );
    }
}

/// The note with its summary as its first line, or the start of that.
fn whole(note: &Note) -> String {
    match note.body.starts_with(note.summary.trim_end_matches('…')) {
        true => note.body.clone(),
        false => format!("{}\n{}", note.summary, note.body).trim_end().to_owned(),
    }
}

/// A cell that a spreadsheet would compute is marked as text.
pub fn row(cells: impl IntoIterator<Item = impl AsRef<str>>, out: &mut Vec<u8>) {
    let mut writer = csv::WriterBuilder::new()
        .terminator(csv::Terminator::CRLF)
        .buffer_capacity(512)
        .from_writer(out);
    let cells = cells.into_iter().map(|cell| match cell.as_ref() {
        cell if is_formula(cell) => format!("'{cell}"),
        cell => cell.to_owned(),
    });
    writer.write_record(cells).expect("memory takes any write");
}

/// Whether a spreadsheet would compute the cell, were it not for any apostrophes at its start.
pub(crate) fn is_formula(cell: &str) -> bool {
    cell.trim_start_matches('\'')
        .trim_start()
        .starts_with(['=', '+', '-', '@', '＝', '＋', '－', '＠'])
}
