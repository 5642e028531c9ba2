//! The job queue. A job is queued in the transaction of the change that calls for it.

use std::time::Duration;

use lists::{OrgId, Time};
use serde::{Serialize, de::DeserializeOwned};
use serde_json::Value;
use sqlx::types::Json;

use crate::{Db, Directory, Fault, ProjectTx};

#[derive(Clone, sqlx::FromRow)]
pub struct QueuedJob {
    pub id: i64,
    org_id: Option<i64>,
    /// Jobs of one lane share a few places on a node: a webhook's deliveries, or else an org's jobs.
    pub lane: Option<i64>,
    pub kind: String,
    payload: Value,
    /// 1 on the first run.
    pub attempts: i32,
    pub created_at: Time,
}

impl QueuedJob {
    pub fn org(&self) -> Option<OrgId> {
        self.org_id.map(OrgId)
    }

    pub fn payload<T: DeserializeOwned>(&self) -> Result<T, Fault> {
        T::deserialize(&self.payload).map_err(Fault::corrupt)
    }
}

/// What a node can take on.
pub struct Room<'a> {
    /// How many more of each kind.
    pub kinds: Vec<(&'a str, i32)>,
    /// The most of one lane's jobs to take at a time.
    pub of_one_lane: usize,
    /// Lanes whose jobs are passed over.
    pub busy_lanes: Vec<i64>,
}

impl ProjectTx {
    pub async fn enqueue(
        &mut self,
        kind: &str,
        payloads: &[impl Serialize + Sync],
        lane: Option<i64>,
        due: Option<Time>,
    ) -> Result<(), Fault> {
        let insert = self.statement(
            "INSERT INTO jobs (org_id, kind, lane, run_at, payload)
             SELECT $1, $3, $4, coalesce($5, clock()), jsonb_array_elements($6)",
        );
        insert.bind(kind).bind(lane).bind(due).bind(Json(payloads)).execute(self.conn()).await?;
        Ok(())
    }

    /// Deletes the jobs just like this one that wait for their first run.
    pub async fn dequeue(
        &mut self,
        kind: &str,
        payload: &(impl Serialize + Sync),
    ) -> Result<(), Fault> {
        let delete = self.statement(
            "DELETE FROM jobs WHERE id = ANY (ARRAY(
                 SELECT id FROM jobs WHERE org_id = $1 AND kind = $3 AND attempts = 0 AND payload = $4
                 FOR UPDATE SKIP LOCKED))",
        );
        delete.bind(kind).bind(Json(payload)).execute(self.conn()).await?;
        Ok(())
    }
}

impl Directory {
    pub fn has_queued_jobs(&self) -> bool {
        self.has_queued_jobs
    }

    pub async fn enqueue(
        &mut self,
        kind: &str,
        payload: &(impl Serialize + Sync),
    ) -> Result<(), Fault> {
        self.has_queued_jobs = true;
        let insert = sqlx::query("INSERT INTO jobs (kind, payload) VALUES ($1, $2)");
        insert.bind(kind).bind(Json(payload)).execute(self.conn()).await?;
        Ok(())
    }
}

impl Db {
    /// Unless it is settled, a job falls due again when its lease ends, so one outlives its node.
    pub async fn take_jobs(
        &self,
        room: &Room<'_>,
        lease: Duration,
    ) -> Result<Vec<QueuedJob>, Fault> {
        let (kinds, counts): (Vec<&str>, Vec<i32>) = room.kinds.iter().copied().unzip();
        let mut sweep = self.sweep().await?;
        let jobs = sqlx::query_as(
            "WITH due AS (
                 SELECT due.*, row_number() OVER (PARTITION BY lane ORDER BY run_at) AS place
                 FROM unnest($1::text[], $2::int[]) AS room (kind, count), LATERAL (
                     SELECT j.id, coalesce(j.lane, j.org_id) AS lane, j.run_at FROM jobs j
                     WHERE j.kind = room.kind AND j.run_at <= (SELECT clock())
                       AND (j.org_id IS NULL OR coalesce(j.lane, j.org_id) <> ALL ($3))
                     ORDER BY j.run_at LIMIT room.count FOR UPDATE SKIP LOCKED) due)
             UPDATE jobs SET attempts = attempts + 1, run_at = clock() + $5
             WHERE id = ANY (ARRAY(SELECT id FROM due WHERE lane IS NULL OR place <= $4))
             RETURNING id, org_id, coalesce(lane, org_id) AS lane, kind, payload, attempts, created_at",
        )
        .bind(kinds)
        .bind(counts)
        .bind(&room.busy_lanes)
        .bind(room.of_one_lane as i64)
        .bind(lease)
        .fetch_all(sweep.conn())
        .await?;
        sweep.commit().await?;
        Ok(jobs)
    }

    /// Deletes a job, or sets its next run unless another node has taken it since.
    pub async fn settle_job(
        &self,
        job: &QueuedJob,
        again_in: Option<Duration>,
    ) -> Result<(), Fault> {
        let mut sweep = self.sweep().await?;
        let settle = match again_in {
            None => sqlx::query("DELETE FROM jobs WHERE id = $1").bind(job.id),
            Some(delay) => sqlx::query(
                "UPDATE jobs SET run_at = clock() + make_interval(secs => $3)
                 WHERE id = $1 AND attempts = $2",
            )
            .bind(job.id)
            .bind(job.attempts)
            .bind(delay.as_secs_f64()),
        };
        settle.execute(sweep.conn()).await?;
        sweep.commit().await
    }
}
