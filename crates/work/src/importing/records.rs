//! An exported audit log, usage and figures, written back a batch at a time.

use std::mem::take;

use accounts::{DirectoryDb, Error, OrgRole, manage::OrgAccess};
use chrono::Datelike;
use import::{
    org::{AuditEntry, OfProject, Org},
    stream::Part,
};
use lists::{
    ProjectId,
    text::{excerpt, one_line, shorten},
};
use serde_json::{Value, json};
use sha2::{Digest, Sha256};
use store::manage::RecordedProject;

const BATCH: usize = 1_000;
/// Far above any real count, and low enough that no sum of them overflows.
const LARGEST: i64 = 1 << 40;

pub(super) struct Records<'a> {
    db: &'a DirectoryDb,
    access: &'a OrgAccess,
    source: &'a Org,
    /// The exported number of the last audit entry that is here.
    last_entry: i64,
    projects: Vec<RecordedProject>,
    audit: Vec<Value>,
    usage: Vec<Value>,
    figures: Vec<Value>,
    entries: usize,
}

impl<'a> Records<'a> {
    pub async fn of(
        db: &'a DirectoryDb,
        access: &'a OrgAccess,
        source: &'a Org,
    ) -> Result<Self, Error> {
        let last_entry = db
            .view(access, OrgRole::Owner)
            .await?
            .last_imported_entry(&excerpt(&source.id))
            .await?;
        let (projects, audit, usage, figures) = Default::default();
        Ok(Self { db, access, source, last_entry, projects, audit, usage, figures, entries: 0 })
    }

    pub async fn add(&mut self, part: Part) -> Result<(), Error> {
        // An org that takes its own export back has all of these.
        if self.source.id == self.access.org().id.to_string() {
            return Ok(());
        }
        let is_day = |day: chrono::NaiveDate| (1970..=9999).contains(&day.year());
        match part {
            Part::Audit(entry) if entry.seq > self.last_entry && is_day(entry.at.date_naive()) => {
                self.add_entry(entry);
            }
            Part::Usage(given) if is_day(given.row.day) => {
                let (project, row) = (self.project(&given).await?, given.row);
                self.usage.push(json!({ "project_id": project.0, "day": row.day, "agent": name(&row.agent), "calls": row.calls.clamp(0, LARGEST) }));
            }
            Part::Figures(given) if is_day(given.row.day) => {
                let (project, row) = (self.project(&given).await?, given.row);
                let mut columns = json!({
                    "project_id": project.0, "day": row.day, "agent": name(&row.agent),
                    "person_id": stand_in_id(&row.person), "person_name": name(&row.person),
                });
                for (column, count) in lists::figures::Counts::NAMES.iter().zip(row.counts.values())
                {
                    columns[column] = count.clamp(0, LARGEST).into();
                }
                self.figures.push(columns);
            }
            _ => {}
        }
        if self.audit.len() + self.usage.len() + self.figures.len() >= BATCH {
            self.write().await
        } else {
            Ok(())
        }
    }

    /// Gives how many audit entries were new.
    pub async fn finish(mut self) -> Result<usize, Error> {
        self.write().await.map(|()| self.entries)
    }

    /// It is marked, since a file can say anything.
    fn add_entry(&mut self, mut entry: AuditEntry) {
        let mark = json!({ "id": excerpt(&self.source.id), "org": excerpt(&self.source.slug), "seq": entry.seq });
        entry.details.insert("imported".into(), mark);
        self.last_entry = entry.seq;
        self.audit.push(json!({
            "at": entry.at, "action": name(&entry.action), "target": name(&entry.target), "details": entry.details,
            "person_name": name(&entry.actor.name), "address": entry.address.as_deref().map(name),
        }));
    }

    /// A row of a project that is not here counts under a deleted one of that slug.
    async fn project<T>(&mut self, given: &OfProject<T>) -> Result<ProjectId, Error> {
        let slug = excerpt(&given.project);
        let find = |all: &[RecordedProject]| {
            all.iter()
                .find(|it| it.slug == slug && (it.is_deleted || !given.project_deleted))
                .map(|it| it.id)
        };
        if let Some(id) = find(&self.projects) {
            return Ok(id);
        }
        let (mut directory, _) = self.db.alter(self.access, OrgRole::Owner).await?;
        self.projects = directory.recorded_projects().await?;
        let id = match find(&self.projects) {
            Some(id) => id,
            None => self.projects.push_mut(directory.insert_former_project(&slug).await?).id,
        };
        self.db.commit(directory).await?;
        Ok(id)
    }

    async fn write(&mut self) -> Result<(), Error> {
        let (mut directory, _) = self.db.alter(self.access, OrgRole::Owner).await?;
        self.entries += self.audit.len();
        directory.restore_audit_entries(&take(&mut self.audit)).await?;
        directory.restore_usage(&take(&mut self.usage)).await?;
        directory.restore_figures(&take(&mut self.figures)).await?;
        Ok(self.db.commit(directory).await?)
    }
}

fn name(text: &str) -> String {
    shorten(&one_line(text), 300)
}

/// Below 0, which no person's id is, and the same for one name in every import.
fn stand_in_id(person: &str) -> i64 {
    let digest = Sha256::digest(person);
    let bits = i64::from_be_bytes(std::array::from_fn(|at| digest[at]));
    if person.is_empty() { 0 } else { bits | i64::MIN }
}
