//! When a person wants no notices, and what an org lets them say.

use chrono::NaiveTime;
use lists::{OrgId, PersonId, ProjectId, Time};
use sqlx::FromRow;

use crate::{Directory, Fault};

#[derive(Clone, Debug, Default, FromRow)]
pub struct NoticeSettings {
    muted_projects: Vec<i64>,
    quiet_from: Option<NaiveTime>,
    quiet_until: Option<NaiveTime>,
    /// When they last tapped, typed or scrolled on the board.
    pub touched_at: Option<Time>,
}

impl NoticeSettings {
    pub fn mutes(&self, project: ProjectId) -> bool {
        self.muted_projects.contains(&project.0)
    }

    /// From and until, in the person's time zone.
    pub fn quiet_hours(&self) -> Option<(NaiveTime, NaiveTime)> {
        self.quiet_from.zip(self.quiet_until)
    }
}

impl Directory {
    pub async fn notice_settings(&mut self, person: PersonId) -> Result<NoticeSettings, Fault> {
        let find = sqlx::query_as("SELECT * FROM notice_settings WHERE person_id = $1");
        Ok(find.bind(person.0).fetch_optional(self.conn()).await?.unwrap_or_default())
    }

    pub async fn set_muted(
        &mut self,
        person: PersonId,
        project: ProjectId,
        is_muted: bool,
    ) -> Result<(), Fault> {
        let set = sqlx::query(
            "INSERT INTO notice_settings AS s (person_id, muted_projects) VALUES ($1, $3)
             ON CONFLICT (person_id) DO UPDATE SET muted_projects = array_remove(s.muted_projects, $2) || $3",
        );
        let added = Vec::from_iter(is_muted.then_some(project.0));
        set.bind(person.0).bind(project.0).bind(added).execute(self.conn()).await?;
        Ok(())
    }

    pub async fn set_quiet_hours(
        &mut self,
        person: PersonId,
        hours: Option<(NaiveTime, NaiveTime)>,
    ) -> Result<(), Fault> {
        let set = sqlx::query(
            "INSERT INTO notice_settings (person_id, quiet_from, quiet_until) VALUES ($1, $2, $3)
             ON CONFLICT (person_id) DO UPDATE SET quiet_from = $2, quiet_until = $3",
        );
        let (from, until) = hours.unzip();
        set.bind(person.0).bind(from).bind(until).execute(self.conn()).await?;
        Ok(())
    }

    pub async fn note_touch(&mut self, person: PersonId) -> Result<(), Fault> {
        let note = sqlx::query(
            "INSERT INTO notice_settings (person_id, touched_at) VALUES ($1, clock())
             ON CONFLICT (person_id) DO UPDATE SET touched_at = clock()",
        );
        note.bind(person.0).execute(self.conn()).await?;
        Ok(())
    }

    pub async fn titles_in_notices(&mut self, org: OrgId) -> Result<bool, Fault> {
        let find = sqlx::query_scalar("SELECT titles_in_notices FROM orgs WHERE id = $1");
        Ok(find.bind(org.0).fetch_one(self.conn()).await?)
    }

    pub async fn set_titles_in_notices(&mut self, org: OrgId, allowed: bool) -> Result<(), Fault> {
        let set = sqlx::query("UPDATE orgs SET titles_in_notices = $2 WHERE id = $1");
        set.bind(org.0).bind(allowed).execute(self.conn()).await?;
        Ok(())
    }
}
