//! An exported audit log, usage and figures, written back a batch at a time.

use std::{collections::HashMap, mem::take};

use accounts::{DirectoryDb, Error, OrgRole, manage::OrgAccess};
use chrono::{Datelike, NaiveDate};
use import::{
    org::{AuditEntry, OfProject, Org},
    stream::Part,
};
use lists::{
    ProjectId,
    text::{excerpt, one_line, shorten},
};
use serde_json::{Value, json};
use store::{
    Directory,
    manage::{Provenance, RecordedProject},
};

const BATCH: usize = 1_000;
/// Far above any real count, and low enough that no sum of them overflows.
const LARGEST: i64 = 1 << 40;

pub(super) struct Records<'a> {
    db: &'a DirectoryDb,
    access: &'a OrgAccess,
    source: &'a Org,
    export: Provenance,
    /// The exported number of the last audit entry that is here.
    last_entry: i64,
    /// How far this org's own log has been searched for that.
    searched_to: i64,
    /// By their exported ids.
    projects: HashMap<String, ProjectId>,
    audit: Vec<(i64, Value)>,
    usage: Vec<Value>,
    figures: Vec<Value>,
    entries: usize,
}

impl<'a> Records<'a> {
    pub fn of(db: &'a DirectoryDb, access: &'a OrgAccess, source: &'a Org) -> Self {
        let (last_entry, searched_to, projects, audit, usage, figures, entries) =
            Default::default();
        let export = Provenance {
            source: format!("org {}", excerpt(&source.id)),
            exported_at: Some(source.exported_at)
                .filter(|at| is_day(at.date_naive()))
                .unwrap_or_default(),
        };
        Self {
            export,
            db,
            access,
            source,
            last_entry,
            searched_to,
            projects,
            audit,
            usage,
            figures,
            entries,
        }
    }

    pub async fn add(&mut self, part: Part) -> Result<(), Error> {
        // An org that takes its own export back has all of these.
        if self.source.id == self.access.org().id.to_string() {
            return Ok(());
        }
        match part {
            Part::Audit(entry) if is_day(entry.at.date_naive()) => {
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
                    "person_id": stand_in_id(&row.person_id), "person_name": name(&row.person),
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
        self.write().await?;
        let (mut directory, _) = self.db.alter(self.access, OrgRole::Owner).await?;
        directory.delete_outdated_figures(&self.export).await?;
        self.db.commit(directory).await?;
        Ok(self.entries)
    }

    /// It is marked, since a file can say anything.
    fn add_entry(&mut self, mut entry: AuditEntry) {
        let mark = json!({ "id": excerpt(&self.source.id), "org": excerpt(&self.source.slug), "seq": entry.seq });
        entry.details.insert("imported".into(), mark);
        let columns = json!({
            "at": entry.at, "action": name(&entry.action), "target": name(&entry.target), "details": entry.details,
            "person_name": name(&entry.actor.name), "address": entry.address.as_deref().map(name),
        });
        self.audit.push((entry.seq, columns));
    }

    /// A project's rows count once, however often it is imported and deleted here. Those of one that
    /// is not here count under a deleted one of its slug.
    async fn project<T>(&mut self, given: &OfProject<T>) -> Result<ProjectId, Error> {
        let (origin, slug) = (excerpt(&given.project_id), excerpt(&given.project));
        if let Some(&id) = self.projects.get(&origin) {
            return Ok(id);
        }
        let (mut directory, _) = self.db.alter(self.access, OrgRole::Owner).await?;
        let (all, earlier) =
            (directory.recorded_projects().await?, directory.records_of(&origin).await?);
        let earlier = all.iter().find(|it| Some(it.id) == earlier);
        let live =
            all.iter().find(|it| it.slug == slug && !it.is_deleted && !given.project_deleted);
        let live = match live {
            Some(live) if self.vacate(&mut directory, live, &origin).await? => Some(live.id),
            _ => None,
        };
        let id = match (earlier, live) {
            (Some(earlier), Some(live)) if earlier.is_deleted => {
                directory.move_records(earlier.id, live).await.map(|()| live)?
            }
            (Some(earlier), _) => earlier.id,
            (None, Some(live)) => live,
            (None, None) => directory.insert_former_project(&slug).await?.id,
        };
        directory.set_records_of(&origin, id, &self.export).await?;
        self.db.commit(directory).await?;
        self.projects.insert(origin, id);
        Ok(id)
    }

    /// Whether `origin`'s records can go under this project. Over there, one project may have been
    /// deleted and another have taken its slug. The later export's keeps it.
    async fn vacate(
        &self,
        directory: &mut Directory,
        project: &RecordedProject,
        origin: &str,
    ) -> Result<bool, Error> {
        let holder = directory.origin_of(project.id, &self.export).await?;
        let Some(other) = holder.filter(|holder| holder != origin) else { return Ok(true) };
        if directory.is_outdated(&self.export).await? {
            return Ok(false);
        }
        let former = directory.insert_former_project(&project.slug).await?.id;
        directory.move_records(project.id, former).await?;
        directory.set_records_of(&other, former, &self.export).await?;
        Ok(true)
    }

    /// The org's lock lets it see what an import beside it has written.
    async fn write(&mut self) -> Result<(), Error> {
        let (mut directory, _) = self.db.alter(self.access, OrgRole::Owner).await?;
        let (last, end) =
            directory.last_imported_entry(&excerpt(&self.source.id), self.searched_to).await?;
        (self.last_entry, self.searched_to) = (self.last_entry.max(last), end);
        let new = self.audit.drain(..).filter(|(seq, _)| *seq > self.last_entry);
        let new = Vec::from_iter(new.map(|(_, columns)| columns));
        self.entries += new.len();
        directory.restore_audit_entries(&new).await?;
        directory.restore_usage(&take(&mut self.usage)).await?;
        let figures = take(&mut self.figures);
        if !directory.is_outdated(&self.export).await? {
            directory.restore_figures(&figures, &self.export).await?;
        }
        Ok(self.db.commit(directory).await?)
    }
}

fn is_day(day: NaiveDate) -> bool {
    (1970..=9999).contains(&day.year())
}

fn name(text: &str) -> String {
    shorten(&one_line(text), 300)
}

/// Below 0, which no person's id is, and the same for one person in every import. 0 is nobody.
fn stand_in_id(exported: &str) -> i64 {
    match exported.parse::<i64>().unwrap_or_default() {
        0 => 0,
        id => id | i64::MIN,
    }
}
