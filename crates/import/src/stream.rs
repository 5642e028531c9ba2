//! Our JSON export, read a part at a time. Only one project's items are ever in memory together, and
//! those without their notes.

use std::{
    cell::Cell,
    fmt,
    io::{self, BufReader, Read},
    mem::take,
};

use encoding_rs_io::DecodeReaderBytesBuilder;
use lists::{Attachments, Event, Plan, PlanItem, Seq};
use serde::de::{
    self, DeserializeOwned, DeserializeSeed, IgnoredAny, MapAccess, SeqAccess, Visitor,
};
use serde_json::{Value, value::RawValue};

pub use crate::formats::crewlist::of_an_org;
use crate::{
    Format, Unreadable, archive,
    formats::crewlist::{Reading, check_version, tame},
    json,
    limits::{MAX_EXPORT_BYTES, MAX_PART_BYTES, MAX_STREAMED_EVENTS, MAX_VALUES},
    org::{AuditEntry, Calls, Figures, OfProject, Org},
};

pub enum Part {
    Org(Org),
    /// These two are of the next [`Part::Project`].
    Attachments(Attachments),
    Event(Event),
    Project(Project),
    Audit(AuditEntry),
    Usage(OfProject<Calls>),
    Figures(OfProject<Figures>),
}

pub struct Project {
    pub name: String,
    /// `org/project`.
    pub path: String,
    pub is_archived: bool,
    pub plan: Plan,
}

/// The outer error is that of `source` or of `sink`, and the inner one the file's own.
pub fn read(
    source: impl Read,
    sink: impl FnMut(Part) -> io::Result<()>,
) -> io::Result<Result<(), Unreadable>> {
    let room = Cell::new(MAX_PART_BYTES);
    let text = DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(source);
    let source = BufReader::with_capacity(64 << 10, Metered { source: text, room: &room });
    let mut reader = Reader { sink: Box::new(sink), room: &room, stopped: None };
    let mut json = serde_json::Deserializer::from_reader(source);
    let read = Document { reader: &mut reader, is_top: true }
        .deserialize(&mut json)
        .and_then(|()| json.end());
    let Err(error) = read else { return Ok(Ok(())) };
    match reader.stopped {
        Some(Stop::Unreadable(why)) => Ok(Err(why.at(error.line()))),
        Some(Stop::Sink(error)) => Err(error),
        None if room.get() == 0 => {
            Ok(Err(Unreadable::past_limit("64 MB in one item with its notes")))
        }
        None if error.is_io() => Err(error.into()),
        None => Ok(Err(json::malformed(&error))),
    }
}

/// Fails once `room` is used up, so that no one value can fill the memory.
struct Metered<'a, R> {
    source: R,
    room: &'a Cell<usize>,
}

impl<R: Read> Read for Metered<'_, R> {
    fn read(&mut self, into: &mut [u8]) -> io::Result<usize> {
        if self.room.get() == 0 {
            return Err(io::ErrorKind::FileTooLarge.into());
        }
        let count = self.source.read(into)?;
        self.room.set(self.room.get().saturating_sub(count));
        Ok(count)
    }
}

enum Stop {
    Unreadable(Unreadable),
    Sink(io::Error),
}

impl From<Unreadable> for Stop {
    fn from(why: Unreadable) -> Self {
        Self::Unreadable(why)
    }
}

struct Reader<'a> {
    sink: Box<dyn FnMut(Part) -> io::Result<()> + 'a>,
    room: &'a Cell<usize>,
    /// The cause, which serde's own error has no place for.
    stopped: Option<Stop>,
}

impl Reader<'_> {
    fn give(&mut self, part: Part) -> Result<(), Stop> {
        (self.sink)(part).map_err(Stop::Sink)
    }

    fn check<T, E: de::Error>(&mut self, result: Result<T, Stop>) -> Result<T, E> {
        result.map_err(|stop| {
            self.stopped = Some(stop);
            E::custom("stopped")
        })
    }

    /// A parsed value takes many times its text's size, so its text is checked first.
    fn parse<T: DeserializeOwned, E: de::Error>(&mut self, raw: &RawValue) -> Result<T, E> {
        self.room.set(MAX_PART_BYTES);
        let parsed = json::check_limits(raw.get(), MAX_VALUES).and_then(|()| {
            serde_json::from_str(raw.get()).map_err(|error| json::malformed(&error))
        });
        self.check(parsed.map_err(Stop::from))
    }

    fn value<'de, T: DeserializeOwned, M: MapAccess<'de>>(
        &mut self,
        map: &mut M,
    ) -> Result<T, M::Error> {
        self.parse(&map.next_value::<Box<RawValue>>()?)
    }

    fn each<'de, T: DeserializeOwned, M: MapAccess<'de>>(
        &mut self,
        map: &mut M,
        mut take: impl FnMut(&mut Self, T) -> Result<(), Stop>,
    ) -> Result<(), M::Error> {
        map.next_value_seed(List(Elements { reader: self, take: &mut take }))
    }
}

/// Has `T` visit a JSON array.
struct List<T>(T);

impl<'de, T: Visitor<'de, Value = ()>> DeserializeSeed<'de> for List<T> {
    type Value = ();

    fn deserialize<D: de::Deserializer<'de>>(self, json: D) -> Result<(), D::Error> {
        json.deserialize_seq(self.0)
    }
}

struct Elements<'r, 'a, T> {
    reader: &'r mut Reader<'a>,
    take: &'r mut dyn FnMut(&mut Reader<'a>, T) -> Result<(), Stop>,
}

impl<'de, T: DeserializeOwned> Visitor<'de> for Elements<'_, '_, T> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a list")
    }

    fn visit_seq<S: SeqAccess<'de>>(self, mut list: S) -> Result<(), S::Error> {
        while let Some(raw) = list.next_element::<Box<RawValue>>()? {
            let element = self.reader.parse(&raw)?;
            let taken = (self.take)(self.reader, element);
            self.reader.check(taken)?;
        }
        Ok(())
    }
}

/// A project's object, or an org's. As a list, the projects of an org.
struct Document<'r, 'a> {
    reader: &'r mut Reader<'a>,
    is_top: bool,
}

impl<'de> DeserializeSeed<'de> for Document<'_, '_> {
    type Value = ();

    fn deserialize<D: de::Deserializer<'de>>(self, json: D) -> Result<(), D::Error> {
        json.deserialize_map(self)
    }
}

impl<'de> Visitor<'de> for Document<'_, '_> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a Crewlist export")
    }

    fn visit_seq<S: SeqAccess<'de>>(self, mut projects: S) -> Result<(), S::Error> {
        while projects.next_element_seed(Document { reader: self.reader, is_top: false })?.is_some()
        {
        }
        Ok(())
    }

    fn visit_map<M: MapAccess<'de>>(self, mut map: M) -> Result<(), M::Error> {
        let (Self { reader, is_top }, map) = (self, &mut map);
        let (mut about, mut lists, mut views) =
            (archive::Project::default(), Vec::new(), Vec::new());
        let (mut project, mut has_items, mut has_projects) = (Streamed::default(), false, false);
        while let Some(key) = map.next_key::<String>()? {
            match (key.as_str(), is_top) {
                ("crewlist", _) => {
                    let known = check_version(reader.value(map)?);
                    reader.check(known.map_err(Stop::from))?;
                }
                ("project", _) => about = reader.value(map)?,
                ("lists", _) => lists = reader.value(map)?,
                ("views", _) => views = reader.value(map)?,
                ("items", _) => {
                    has_items = reader
                        .each(map, |reader, item| project.item(reader, item))
                        .map(|()| true)?;
                }
                ("history", _) => reader.each(map, |reader, event| project.event(reader, event))?,
                ("org", true) => {
                    let org = reader.value(map)?;
                    let given = reader.give(Part::Org(org));
                    reader.check(given)?;
                }
                ("projects", true) => {
                    has_projects = map
                        .next_value_seed(List(Document { reader, is_top: false }))
                        .map(|()| true)?;
                }
                ("audit_log", true) => reader.each(map, |reader, mut entry: AuditEntry| {
                    let mut details = Value::Object(take(&mut entry.details));
                    tame(&mut details);
                    entry.details = details.as_object_mut().map(take).unwrap_or_default();
                    reader.give(Part::Audit(entry))
                })?,
                ("usage", true) => reader.each(map, |reader, row| reader.give(Part::Usage(row)))?,
                ("figures", true) => {
                    reader.each(map, |reader, row| reader.give(Part::Figures(row)))?;
                }
                _ => drop(map.next_value::<IgnoredAny>()?),
            }
        }
        match (has_items, has_projects) {
            (false, true) => return Ok(()),
            (true, false) => {}
            _ => return Err(de::Error::custom("an export has either `items` or `projects`")),
        }
        let (name, path, is_archived) =
            (take(&mut about.name), take(&mut about.path), about.archived);
        let plan = project.reading.finish(about, lists, views, Vec::new());
        let plan = Plan { format: Format::Crewlist.name().to_owned(), ..plan };
        let given = reader.give(Part::Project(Project { name, path, is_archived, plan }));
        reader.check(given)
    }
}

#[derive(Default)]
struct Streamed {
    reading: Reading,
    /// Of the text that stays in memory.
    bytes: usize,
    events: usize,
    last_event: Option<Seq>,
}

impl Streamed {
    fn item(&mut self, reader: &mut Reader<'_>, given: archive::Item) -> Result<(), Stop> {
        let id = given.key.id;
        let item = self.reading.add_item(given)?;
        self.bytes += text_size(item);
        if self.bytes > MAX_EXPORT_BYTES {
            return Err(
                Unreadable::past_limit("256 MB in a project's titles, fields and needs").into()
            );
        }
        let (notes, past) = (take(&mut item.notes), item.past.as_mut());
        let notes_before =
            past.as_ref().and_then(|past| past.reopened.as_ref()).map_or(0, |it| it.notes_before);
        let evidence = past.and_then(|past| past.evidence.take()).map(|boxed| *boxed);
        if notes.is_empty() && evidence.is_none() {
            return Ok(());
        }
        reader.give(Part::Attachments(Attachments { item: id, notes, notes_before, evidence }))
    }

    fn event(
        &mut self,
        reader: &mut Reader<'_>,
        given: archive::Event<Box<RawValue>>,
    ) -> Result<(), Stop> {
        self.events += 1;
        if self.events > MAX_STREAMED_EVENTS {
            return Err(Unreadable::past_limit("20,000,000 events in a project").into());
        }
        if self.last_event.replace(given.number) > Some(given.number) {
            return Err(Unreadable::new(
                "its history is out of order",
                "Sort it by number, or export it again.",
            )
            .into());
        }
        self.reading.event(given).map_or(Ok(()), |event| reader.give(Part::Event(event)))
    }
}

fn text_size(item: &PlanItem) -> usize {
    let fields = item.fields.iter().flat_map(|(name, value)| [name, value]);
    let texts = [&item.title]
        .into_iter()
        .chain(&item.section)
        .chain(&item.recommended)
        .chain(fields)
        .chain(&item.options)
        .chain(&item.needs);
    texts.map(|text| size_of::<String>() + text.len()).sum()
}
