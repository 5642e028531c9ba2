//! The sums behind the figures, and what their reader remembers of each item.

use std::collections::HashMap;

use chrono::NaiveDate;
use lists::{
    ItemId, ProjectId,
    figures::{Row, Trace},
};
use sqlx::types::Json;

use crate::{Fault, ProjectTx, Tenant};

const ADD: &str = "
    INSERT INTO figures AS f
    SELECT added.* FROM jsonb_array_elements($3::jsonb) given, jsonb_populate_record(
        NULL::figures, given || jsonb_build_object('org_id', $1::bigint, 'project_id', $2::bigint, 'source', '')) added
    ON CONFLICT (org_id, project_id, day, person_id, agent, source) DO UPDATE SET
        done = f.done + excluded.done, reopened = f.reopened + excluded.reopened,
        judged = f.judged + excluded.judged, passed = f.passed + excluded.passed,
        failed = f.failed + excluded.failed, timed = f.timed + excluded.timed,
        lead_seconds = f.lead_seconds + excluded.lead_seconds,
        answers = f.answers + excluded.answers,
        answer_seconds = f.answer_seconds + excluded.answer_seconds,
        reviews = f.reviews + excluded.reviews,
        review_seconds = f.review_seconds + excluded.review_seconds,
        tokens = f.tokens + excluded.tokens,
        priced_tokens = f.priced_tokens + excluded.priced_tokens,
        microdollars = f.microdollars + excluded.microdollars";

/// Someone whom an import named counts as the member of that name, if there is just one.
const SUM: &str = "
    SELECT to_json(sums) FROM (
        SELECT day, who AS person_id, agent,
            coalesce((SELECT name FROM people WHERE id = who), max(person_name)) AS person_name,
            sum(done) AS done, sum(reopened) AS reopened, sum(judged) AS judged,
            sum(passed) AS passed, sum(failed) AS failed, sum(timed) AS timed,
            sum(lead_seconds) AS lead_seconds, sum(answers) AS answers,
            sum(answer_seconds) AS answer_seconds, sum(reviews) AS reviews,
            sum(review_seconds) AS review_seconds, sum(tokens) AS tokens,
            sum(priced_tokens) AS priced_tokens, sum(microdollars) AS microdollars
        FROM figures f LEFT JOIN (
            SELECT p.name, min(p.id) AS id FROM members m JOIN people p ON p.id = m.person_id
            WHERE m.org_id = $1 GROUP BY 1 HAVING count(*) = 1
        ) member ON f.person_id < 0 AND member.name = f.person_name, coalesce(member.id, f.person_id) who
        WHERE org_id = $1 AND project_id BETWEEN $2 AND $3 AND day BETWEEN $4 AND $5
        GROUP BY 1, 2, 3 ORDER BY 1, 2, 3) sums";

impl ProjectTx {
    pub async fn traces(&mut self, items: &[ItemId]) -> Result<HashMap<ItemId, Trace>, Fault> {
        let find = sqlx::query_as(
            "SELECT t.item, t.body FROM unnest($3::integer[]) asked (id), LATERAL (
                 SELECT * FROM traces WHERE org_id = $1 AND project_id = $2 AND item = asked.id OFFSET 0) t",
        );
        let find = find
            .bind(self.org().0)
            .bind(self.id().0)
            .bind(Vec::from_iter(items.iter().map(|id| id.0)));
        let found = find.fetch_all(self.conn()).await?.into_iter();
        Ok(found.map(|(item, Json(trace))| (ItemId(item), trace)).collect())
    }

    pub async fn save_traces(&mut self, traces: &[(ItemId, Trace)]) -> Result<(), Fault> {
        let (items, bodies): (Vec<_>, Vec<_>) =
            traces.iter().map(|(id, trace)| (id.0, Json(trace))).unzip();
        let save = sqlx::query(
            "INSERT INTO traces (org_id, project_id, item, body)
             SELECT $1, $2, * FROM unnest($3::integer[], $4::jsonb[])
             ON CONFLICT (org_id, project_id, item) DO UPDATE SET body = excluded.body",
        );
        save.bind(self.org().0)
            .bind(self.id().0)
            .bind(items)
            .bind(bodies)
            .execute(self.conn())
            .await?;
        Ok(())
    }

    /// No two of `rows` may be of the same day, person and agent.
    pub async fn add_figures(&mut self, rows: &[Row]) -> Result<(), Fault> {
        let rows = serde_json::to_string(rows).map_err(Fault::internal)?;
        sqlx::query(ADD)
            .bind(self.org().0)
            .bind(self.id().0)
            .bind(rows)
            .execute(self.conn())
            .await?;
        Ok(())
    }
}

impl Tenant {
    /// Of one project, or of all that the org has had. By day, each with the person's latest name.
    pub async fn figures(
        &mut self,
        project: Option<ProjectId>,
        from: NaiveDate,
        to: NaiveDate,
    ) -> Result<Vec<Row>, Fault> {
        let (first, last) = project.map_or((0, i64::MAX), |id| (id.0, id.0));
        let sum =
            sqlx::query_scalar(SUM).bind(self.org().0).bind(first).bind(last).bind(from).bind(to);
        let rows: Vec<Json<Row>> = sum.fetch_all(self.conn()).await?;
        Ok(rows
            .into_iter()
            .map(|row| row.0)
            .filter(|row| row.counts != Default::default())
            .collect())
    }
}
