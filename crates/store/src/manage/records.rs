//! An org's audit log and usage, as its export takes them out and its import puts them back.

use chrono::NaiveDate;
use lists::{ProjectId, Time};
use serde_json::Value;

use crate::{Directory, Fault};

/// A project that the org has, or had.
#[derive(Clone, Debug, sqlx::FromRow)]
pub struct RecordedProject {
    #[sqlx(try_from = "i64")]
    pub id: ProjectId,
    pub slug: String,
    pub is_deleted: bool,
}

/// Which export of another org some records are from.
pub struct Provenance {
    /// Not empty, and the same in each of that org's exports.
    pub source: String,
    pub exported_at: Time,
}

impl Directory {
    pub async fn recorded_projects(&mut self) -> Result<Vec<RecordedProject>, Fault> {
        let all = sqlx::query_as(
            "SELECT id, slug, false AS is_deleted FROM projects WHERE org_id = (SELECT current_org())
             UNION ALL SELECT id, slug, true FROM former_projects WHERE org_id = (SELECT current_org())
             ORDER BY is_deleted, slug, id",
        );
        Ok(all.fetch_all(self.conn()).await?)
    }

    pub async fn insert_former_project(&mut self, slug: &str) -> Result<RecordedProject, Fault> {
        let insert = sqlx::query_as(
            "INSERT INTO former_projects (org_id, id, slug) VALUES (current_org(), new_id(), $1)
             RETURNING id, slug, true AS is_deleted",
        );
        Ok(insert.bind(slug).fetch_one(self.conn()).await?)
    }

    /// Each day, agent and number of calls, oldest first.
    pub async fn usage_of(
        &mut self,
        project: ProjectId,
    ) -> Result<Vec<(NaiveDate, String, i64)>, Fault> {
        let all = sqlx::query_as(
            "SELECT day, agent, calls FROM usage WHERE org_id = (SELECT current_org()) AND project_id = $1 ORDER BY 1, 2",
        );
        Ok(all.bind(project.0).fetch_all(self.conn()).await?)
    }

    /// `rows` have the columns of `usage`. No count goes down, so a repeat adds nothing.
    pub async fn restore_usage(&mut self, rows: &[Value]) -> Result<(), Fault> {
        let restore = sqlx::query(
            "INSERT INTO usage (org_id, day, project_id, agent, calls)
             SELECT current_org(), day, project_id, agent, sum(calls)
             FROM jsonb_populate_recordset(NULL::usage, to_jsonb($1::jsonb[])) GROUP BY 2, 3, 4 ORDER BY 3, 4, 2
             ON CONFLICT (org_id, day, project_id, agent) DO UPDATE SET calls = greatest(usage.calls, excluded.calls)",
        );
        restore.bind(rows).execute(self.conn()).await?;
        Ok(())
    }

    /// Whether a later export of the same org has come in.
    pub async fn is_outdated(&mut self, export: &Provenance) -> Result<bool, Fault> {
        let find = sqlx::query_scalar(
            "SELECT EXISTS (SELECT FROM imported_records
                 WHERE org_id = (SELECT current_org()) AND source = $1 AND exported_at > $2)",
        );
        Ok(find.bind(&export.source).bind(export.exported_at).fetch_one(self.conn()).await?)
    }

    /// `rows` have the columns of `figures`, and replace what an earlier export said of them.
    pub async fn restore_figures(
        &mut self,
        rows: &[Value],
        export: &Provenance,
    ) -> Result<(), Fault> {
        let clear = "DELETE FROM figures f USING jsonb_populate_recordset(NULL::figures, to_jsonb($1::jsonb[])) given
             WHERE (f.org_id, f.project_id, f.day, f.person_id, f.agent, f.source)
                 = ((SELECT current_org()), given.project_id, given.day, given.person_id, given.agent, $2)
                 AND f.exported_at < $3";
        let restore = "INSERT INTO figures
             SELECT f.* FROM unnest($1::jsonb[]) given, jsonb_populate_record(NULL::figures, given
                 || jsonb_build_object('org_id', current_org(), 'source', $2::text, 'exported_at', $3::timestamptz)) f
             ON CONFLICT DO NOTHING";
        for statement in [clear, restore] {
            let query = sqlx::query(statement).bind(rows).bind(&export.source);
            query.bind(export.exported_at).execute(self.conn()).await?;
        }
        Ok(())
    }

    /// Those that only an earlier export had, such as of a tick that was undone since.
    pub async fn delete_outdated_figures(&mut self, export: &Provenance) -> Result<(), Fault> {
        let delete = sqlx::query(
            "DELETE FROM figures WHERE org_id = (SELECT current_org()) AND source = $1 AND exported_at < $2",
        );
        delete.bind(&export.source).bind(export.exported_at).execute(self.conn()).await?;
        Ok(())
    }

    /// The exported project of that org, if any, whose records are under this one.
    pub async fn origin_of(
        &mut self,
        project: ProjectId,
        export: &Provenance,
    ) -> Result<Option<String>, Fault> {
        let find = sqlx::query_scalar(
            "SELECT origin FROM imported_records WHERE org_id = (SELECT current_org()) AND project_id = $1 AND source = $2",
        );
        Ok(find.bind(project.0).bind(&export.source).fetch_optional(self.conn()).await?)
    }

    /// The project under which an import has put the usage and figures of an exported one.
    pub async fn records_of(&mut self, origin: &str) -> Result<Option<ProjectId>, Fault> {
        let find = sqlx::query_scalar(
            "SELECT project_id FROM imported_records WHERE org_id = (SELECT current_org()) AND origin = $1",
        );
        Ok(find.bind(origin).fetch_optional(self.conn()).await?.map(ProjectId))
    }

    pub async fn set_records_of(
        &mut self,
        origin: &str,
        project: ProjectId,
        export: &Provenance,
    ) -> Result<(), Fault> {
        let set = sqlx::query(
            "INSERT INTO imported_records VALUES (current_org(), $1, $2, $3, $4)
             ON CONFLICT (org_id, origin) DO UPDATE
             SET project_id = $2, exported_at = greatest(imported_records.exported_at, $4)",
        );
        set.bind(origin)
            .bind(project.0)
            .bind(&export.source)
            .bind(export.exported_at)
            .execute(self.conn())
            .await?;
        Ok(())
    }

    /// All the usage of a deleted project, and the figures that an import gave it.
    pub async fn move_records(&mut self, from: ProjectId, to: ProjectId) -> Result<(), Fault> {
        let shift = sqlx::query(
            "WITH imported AS (
                 UPDATE figures f SET project_id = $2
                 WHERE org_id = (SELECT current_org()) AND project_id = $1 AND source <> '' AND NOT EXISTS (
                     SELECT FROM figures WHERE (org_id, project_id, day, person_id, agent, source)
                         = (f.org_id, $2, f.day, f.person_id, f.agent, f.source))),
             calls AS (DELETE FROM usage WHERE org_id = (SELECT current_org()) AND project_id = $1 RETURNING *)
             INSERT INTO usage (org_id, day, project_id, agent, calls) SELECT org_id, day, $2, agent, calls FROM calls
             ON CONFLICT (org_id, day, project_id, agent) DO UPDATE SET calls = usage.calls + excluded.calls",
        );
        shift.bind(from.0).bind(to.0).execute(self.conn()).await?;
        Ok(())
    }

    /// Of the audit entries past `after`: the number that the latest from this other org had there,
    /// or 0, and the number of the last of all.
    pub async fn last_imported_entry(
        &mut self,
        source: &str,
        after: i64,
    ) -> Result<(i64, i64), Fault> {
        let last = sqlx::query_as(
            "SELECT coalesce(max((details #>> '{imported,seq}')::bigint) FILTER (WHERE details #>> '{imported,id}' = $1), 0),
                    coalesce(max(seq), $2)
             FROM audit_log WHERE org_id = (SELECT current_org()) AND seq > $2",
        );
        Ok(last.bind(source).bind(after).fetch_one(self.conn()).await?)
    }

    /// `rows` have the columns of `audit_log`. They name no person or credential here, and go to no
    /// webhook.
    pub async fn restore_audit_entries(&mut self, rows: &[Value]) -> Result<(), Fault> {
        let restore = sqlx::query(
            "WITH org AS (
                 UPDATE orgs SET audit_seq = audit_seq + cardinality($1::jsonb[]) WHERE id = (SELECT current_org())
                 RETURNING id, audit_seq - cardinality($1::jsonb[]) AS before)
             INSERT INTO audit_log (org_id, seq, at, action, target, details, person_name, address)
             SELECT org.id, org.before + given.n, a.at, a.action, a.target, a.details, a.person_name, a.address
             FROM org, unnest($1::jsonb[]) WITH ORDINALITY given (entry, n), jsonb_populate_record(NULL::audit_log, entry) a",
        );
        restore.bind(rows).execute(self.conn()).await?;
        Ok(())
    }
}
