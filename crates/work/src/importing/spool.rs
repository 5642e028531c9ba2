//! The history, notes and evidence of a large export: into files of JSON lines as it is read, and
//! from there into the import's transaction.

use std::{
    fs::File,
    io::{self, BufRead, BufReader, BufWriter, Seek, Write},
    mem::take,
    sync::Arc,
};

use import::{
    Unreadable,
    stream::{self, Part},
};
use lists::{
    Attachments, Event, ItemId, Plan, Seq, SharedSpool, Spool, Spooled,
    rules::{self, Changes, Remainder},
};
use serde::{Serialize, de::DeserializeOwned};
use store::{Intent, ProjectTx, Record};

use super::uploads::Source;
use crate::{
    Fault,
    decide::{aside, decide},
};

const EVENTS_AT_ONCE: usize = 2_000;
/// Of notes in one batch, where each note and item counts as a little more than its text.
const BYTES_AT_ONCE: usize = 1 << 20;
const BYTES_OF_A_ROW: usize = 1 << 10;

/// Reads an export. Each project comes with its own spool, and the other parts as they are.
pub(super) fn read(
    source: &Arc<Source>,
    mut sink: impl FnMut(Part) -> io::Result<()>,
) -> io::Result<Result<(), Unreadable>> {
    let mut filling = Filling::default();
    stream::read(source.open()?, |part| match part {
        Part::Attachments(attachments) => filling.attachments.push(&attachments),
        Part::Event(event) => {
            filling.index.push((event.seq, event.item.as_ref().map(|item| item.key.id)));
            filling.history.push(&event)
        }
        Part::Project(mut project) => {
            let Filling { mut index, history, attachments } = take(&mut filling);
            index.shrink_to_fit();
            let filled = Filled {
                index,
                history: history.finish()?,
                attachments: attachments.finish()?,
                _source: source.clone(),
            };
            if let Some(backup) = &mut project.plan.backup {
                backup.spool = Some(SharedSpool(Arc::new(filled)));
            }
            sink(Part::Project(project))
        }
        other => sink(other),
    })
}

/// The plan of a project's export, or of an org's that has only one.
pub(super) fn only_project(source: Source) -> io::Result<Result<Plan, Unreadable>> {
    let (mut first, mut count) = (None, 0);
    let read = read(&Arc::new(source), |part| {
        if let Part::Project(project) = part {
            count += 1;
            first = (count == 1).then_some(project.plan);
        }
        Ok(())
    })?;
    Ok(read.and_then(|()| first.ok_or_else(|| stream::of_an_org(count))))
}

/// Saves an import with all that it left in its spool.
pub(crate) async fn save_with(
    tx: &mut ProjectTx,
    record: &Record,
    rest: &Remainder,
) -> Result<(), Fault> {
    let turn = &record.turn;
    // The history comes first, since the last event that is saved is taken for the log's end.
    let mut history = rest.history().map_err(Fault::internal)?;
    while let Some(events) = next_batch(&mut history, EVENTS_AT_ONCE, |_| 1).await? {
        tx.save(&Record::new(turn.clone(), Changes { events, ..Changes::default() })).await?;
    }
    tx.save(record).await?;

    let head = tx.enter(Intent::Write, None, None).await?.head;
    let weight = |given: &Attachments| {
        let evidence =
            given.evidence.iter().map(|seen| serde_json::to_vec(seen).map_or(0, |json| json.len()));
        let notes = given.notes.iter().map(|note| BYTES_OF_A_ROW + note.body.len());
        BYTES_OF_A_ROW + notes.chain(evidence).sum::<usize>()
    };
    let mut attachments = rest.attachments().map_err(Fault::internal)?;
    while let Some(batch) = next_batch(&mut attachments, BYTES_AT_ONCE, weight).await? {
        let attach = |facts: &_| aside(facts, true, || rules::attach(facts, turn, rest, &batch));
        let changes = decide(tx, &head, turn, attach).await?;
        let changes = changes.map_err(|refusal| {
            Fault::internal(format!("a note was refused: {}", refusal.code()))
        })?;
        tx.save(&Record::new(turn.clone(), changes)).await?;
    }
    Ok(())
}

/// Reads off the async threads, until the batch weighs `most`. None at the end.
async fn next_batch<T: Send + 'static>(
    spooled: &mut Spooled<T>,
    most: usize,
    weight: fn(&T) -> usize,
) -> Result<Option<Vec<T>>, Fault> {
    let mut lent = std::mem::replace(spooled, Box::new(std::iter::empty()));
    let read = move || {
        let (mut batch, mut total) = (Vec::new(), 0);
        while total < most
            && let Some(next) = lent.next().transpose()?
        {
            total += weight(&next);
            batch.push(next);
        }
        io::Result::Ok((batch, lent))
    };
    let (batch, rest) = tokio::task::spawn_blocking(read)
        .await
        .map_err(Fault::internal)?
        .map_err(Fault::internal)?;
    *spooled = rest;
    Ok(Some(batch).filter(|batch| !batch.is_empty()))
}

#[derive(Default)]
struct Filling {
    index: Vec<(Seq, Option<ItemId>)>,
    history: Lines,
    attachments: Lines,
}

/// A file that is made when its first line comes.
#[derive(Default)]
struct Lines(Option<BufWriter<File>>);

impl Lines {
    fn push(&mut self, value: &impl Serialize) -> io::Result<()> {
        let file = match &mut self.0 {
            Some(file) => file,
            none => none.insert(BufWriter::with_capacity(64 << 10, tempfile::tempfile()?)),
        };
        serde_json::to_writer(&mut *file, value)?;
        file.write_all(b"\n")
    }

    fn finish(self) -> io::Result<Option<File>> {
        Ok(self.0.map(BufWriter::into_inner).transpose()?)
    }
}

struct Filled {
    index: Vec<(Seq, Option<ItemId>)>,
    history: Option<File>,
    attachments: Option<File>,
    /// Keeps the org's place on the disk.
    _source: Arc<Source>,
}

impl Spool for Filled {
    fn index(&self) -> &[(Seq, Option<ItemId>)] {
        &self.index
    }

    fn history(&self) -> io::Result<Spooled<Event>> {
        values(self.history.as_ref())
    }

    fn attachments(&self) -> io::Result<Spooled<Attachments>> {
        values(self.attachments.as_ref())
    }
}

fn values<T: DeserializeOwned + 'static>(file: Option<&File>) -> io::Result<Spooled<T>> {
    let mut file = file.map(File::try_clone).transpose()?;
    file.as_mut().map(File::rewind).transpose()?;
    let lines = file.into_iter().flat_map(|file| BufReader::with_capacity(64 << 10, file).lines());
    Ok(Box::new(lines.map(|line| Ok(serde_json::from_str(&line?)?))))
}
