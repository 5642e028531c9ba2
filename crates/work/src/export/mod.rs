//! Exports, as streams.
//!
//! An export first fixes which items and events it will hold, then reads them in batches. So it
//! misses and repeats nothing while the project changes, and holds no connection while its reader
//! is slow.

mod audit;
mod org;

use std::{collections::HashMap, mem::take};

use accounts::{Access, Error, OrgRole, manage::OrgAccess};
use async_stream::try_stream;
use futures::stream::BoxStream;
use import::export::{ExportFormat, Frame, Writer};
use lists::{ItemId, Note, Seq};
use serde_json::json;
use store::{Intent, Listed, ProjectTx};

pub use audit::AuditFormat;

use crate::{Fault, Work};

/// Items and notes, or events, in one batch.
const BATCH: usize = 500;

pub struct Export {
    /// Made of slugs, and so safe in a header.
    pub file_name: String,
    pub media_type: &'static str,
    /// An error means that the export is not whole, and its reader must not take it to be.
    pub pieces: BoxStream<'static, Result<Vec<u8>, Fault>>,
}

impl Work {
    pub fn export(&self, access: &Access, format: ExportFormat) -> Export {
        let name = format!("{}-{}", access.project().org_slug, access.project().slug);
        self.stream(&name, vec![access.clone()], None, format, format.writer(None))
    }

    /// Exports all of an org's projects, for one of its admins, and notes that in the audit log.
    pub async fn export_org(&self, org: &OrgAccess, format: ExportFormat) -> Result<Export, Error> {
        org.require(OrgRole::Admin)?;
        // Its projects are out of reach, and a file without them would pass for a whole one.
        if org.org().suspended_at.is_some() {
            return Err(accounts::Refusal::suspended(&org.org().slug).into());
        }
        let mut projects = self.accounts.projects(org.caller()).await?;
        projects.retain(|access| access.project().org == org.org().id);
        let about = self.about_org(org).await?;
        for access in &projects {
            let details = json!({ "format": format.name(), "with_org": true });
            self.accounts.note_in_audit_log(access, "project.export", details).await?;
        }
        Ok(self.stream(
            &org.org().slug,
            projects,
            Some(org.clone()),
            format,
            format.writer(Some(about)),
        ))
    }

    fn stream(
        &self,
        name: &str,
        projects: Vec<Access>,
        org: Option<OrgAccess>,
        format: ExportFormat,
        mut writer: Box<dyn Writer>,
    ) -> Export {
        let work = self.clone();
        let pieces = try_stream! {
            let mut out = Vec::new();
            writer.start(&mut out);
            for access in projects {
                let (frame, listed, last_event) = work.frame(&access, format).await?;
                writer.project(&frame, &mut out);
                let mut rest = &listed[..];
                while !rest.is_empty() {
                    let (batch, after) = rest.split_at(batch_length(rest));
                    work.write_items(&access, batch, &mut *writer, &mut out).await?;
                    rest = after;
                    yield take(&mut out);
                }
                let mut written = if format.is_whole() { 0 } else { last_event };
                while written < last_event {
                    written = work.write_events(&access, written, last_event, &mut *writer, &mut out).await?;
                    yield take(&mut out);
                }
            }
            if let Some(org) = org.filter(|_| format.is_whole()) {
                for await records in work.records(org) {
                    records?.iter().for_each(|record| writer.record(record, &mut out));
                    yield take(&mut out);
                }
            }
            writer.end(&mut out);
            yield out;
        };
        let file_name = format!("{name}.{}", format.extension());
        Export { file_name, media_type: format.media_type(), pieces: Box::pin(pieces) }
    }

    /// A transaction, if the caller may still see the project.
    async fn reopen(&self, access: &Access) -> Result<ProjectTx, Fault> {
        let project = access.project();
        match self.accounts.access(access.caller(), project.org, project.id).await? {
            Some(access) => self.open(&access).await,
            None => Err(Fault::internal("access to the project ended during its export")),
        }
    }

    async fn frame(
        &self,
        access: &Access,
        format: ExportFormat,
    ) -> Result<(Frame, Vec<Listed>, Seq), Fault> {
        let mut tx = self.reopen(access).await?;
        // The items come first, so that the lists and the count of keys cover every one of them.
        let listed = tx.all_items(format.is_whole()).await?;
        let entry = tx.enter(Intent::Read, None, None).await?;
        let letters: Vec<_> = entry.head.lists.iter().map(|list| list.letter).collect();
        let frame = Frame {
            name: access.project().name.clone(),
            path: access.project().path(),
            at: entry.now,
            is_archived: access.is_archived(),
            key_seed: entry.head.key_seed,
            keys_used: entry.head.keys_used,
            policy: crate::policy::read(&mut tx, &entry).await?,
            lists: entry.head.lists,
            sections: tx.sections(&letters).await?,
            views: tx.views().await?,
        };
        tx.commit().await?;
        Ok((frame, listed, entry.head.last_event))
    }

    async fn write_items(
        &self,
        access: &Access,
        batch: &[Listed],
        writer: &mut dyn Writer,
        out: &mut Vec<u8>,
    ) -> Result<(), Fault> {
        let mut tx = self.reopen(access).await?;
        let items = tx.items(&batch.iter().map(|item| item.id).collect::<Vec<_>>()).await?;
        let proofs = crate::proofs::load(&mut tx, None, &items).await?;
        let runs = tx.runs_of(&Vec::from_iter(items.iter().map(|it| it.id)), usize::MAX).await?;
        let noted: Vec<_> =
            items.iter().filter(|item| item.notes > 0).map(|item| (item.id, usize::MAX)).collect();
        let mut notes: HashMap<ItemId, Vec<Note>> = HashMap::new();
        for (id, note) in tx.newest_notes(&noted).await?.into_iter().rev() {
            notes.entry(id).or_default().push(note);
        }
        tx.commit().await?;
        for (item, proof) in items.iter().zip(&proofs) {
            let runs = Vec::from_iter(runs.iter().rev().filter(|run| run.task == item.id));
            writer.item(item, &notes.remove(&item.id).unwrap_or_default(), proof, &runs, out);
        }
        Ok(())
    }

    /// Writes the next events after `after`, and gives the number of the last.
    async fn write_events(
        &self,
        access: &Access,
        after: Seq,
        last: Seq,
        writer: &mut dyn Writer,
        out: &mut Vec<u8>,
    ) -> Result<Seq, Fault> {
        let mut tx = self.reopen(access).await?;
        let events = tx.events(after, BATCH).await?;
        tx.commit().await?;
        events
            .iter()
            .take_while(|event| event.seq <= last)
            .for_each(|event| writer.event(event, out));
        Ok(events.last().map_or(last, |event| event.seq))
    }
}

/// How many of these items make a batch: at least one.
fn batch_length(items: &[Listed]) -> usize {
    let mut rows = 0;
    let fits = |item: &&Listed| {
        rows += 1 + item.notes;
        rows <= BATCH
    };
    items.iter().take_while(fits).count().max(1)
}

/// A stream has no way to refuse once it has begun.
fn cut_short(error: Error) -> Fault {
    match error {
        Error::Fault(fault) => fault,
        Error::Refused(why) => Fault::internal(format!("an export was cut short: {why}")),
    }
}
