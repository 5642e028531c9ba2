//! A project's runs, and what they have used.

use std::time::Duration;

use chrono::NaiveDate;
use lists::{
    CredentialId, Item, ItemId, Letter, PersonId, Seq, SessionId, Time,
    run::{Progress, Run, RunId, Runner, State, Usage, wire::Outlook},
};
use serde_json::json;
use sqlx::{FromRow, Postgres, postgres::PgArguments, query::QueryAs, types::Json};

use super::{ProjectTx, items::numbers, rows};
use crate::Fault;

/// Selects [`RunRow`]s of the runs called `r`.
macro_rules! runs_from {
    ($rest:expr) => {
        concat!(
            "SELECT r.body, r.progress, r.alive_until,
                    ARRAY(SELECT id FROM sessions WHERE credential_id = r.credential_id) AS sessions FROM ",
            $rest
        )
    };
}

#[derive(FromRow)]
struct RunRow {
    body: Json<Run>,
    progress: Json<Progress>,
    alive_until: Option<Time>,
    sessions: Vec<i32>,
}

impl ProjectTx {
    async fn fetch_runs(
        &mut self,
        query: QueryAs<'_, Postgres, RunRow, PgArguments>,
    ) -> Result<Vec<Run>, Fault> {
        let run = |row: RunRow| Run {
            progress: row.progress.0,
            alive_until: row.alive_until,
            sessions: row.sessions.into_iter().map(SessionId).collect(),
            ..row.body.0
        };
        Ok(query.fetch_all(self.conn()).await?.into_iter().map(run).collect())
    }

    pub async fn run_by_id(&mut self, id: RunId) -> Result<Option<Run>, Fault> {
        let sql = runs_from!("runs r WHERE org_id = $1 AND project_id = $2 AND id = $3");
        Ok(self.fetch_runs(self.query(sql).bind(id)).await?.pop())
    }

    pub async fn run_with(&mut self, credential: CredentialId) -> Result<Option<Run>, Fault> {
        let sql = runs_from!("runs r WHERE org_id = $1 AND project_id = $2 AND credential_id = $3");
        Ok(self.fetch_runs(self.query(sql).bind(credential.0)).await?.pop())
    }

    /// Of each task, its newest runs, up to so many.
    pub async fn runs_of(&mut self, tasks: &[ItemId], most: usize) -> Result<Vec<Run>, Fault> {
        if tasks.is_empty() {
            return Ok(Vec::new());
        }
        let sql = runs_from!(
            "unnest($3::integer[]) asked (id), LATERAL (
                 SELECT * FROM runs WHERE org_id = $1 AND project_id = $2 AND item = asked.id
                 ORDER BY item DESC, id DESC LIMIT $4) r"
        );
        self.fetch_runs(self.query(sql).bind(numbers(tasks)).bind(rows(most))).await
    }

    /// Newest first.
    pub async fn runs_in(
        &mut self,
        states: &[State],
        before: RunId,
        limit: usize,
    ) -> Result<Vec<Run>, Fault> {
        let sql = runs_from!(
            "unnest($3::text[]) asked (state), LATERAL (
                 SELECT * FROM runs WHERE org_id = $1 AND project_id = $2 AND state = asked.state AND id < $4
                 ORDER BY state DESC, id DESC LIMIT $5) r
             ORDER BY r.id DESC LIMIT $5"
        );
        let states = Vec::from_iter(states.iter().map(|state| state.word()));
        self.fetch_runs(self.query(sql).bind(states).bind(before).bind(rows(limit))).await
    }

    /// The person's latest runs of their tasks that wait or have failed, unless the task is settled.
    pub async fn halted_runs(&mut self, person: PersonId) -> Result<Vec<Run>, Fault> {
        let sql = runs_from!(concat!(
            "runs r, ",
            item_with_id!("r.item"),
            " WHERE r.org_id = $1 AND r.project_id = $2 AND r.state IN ('waiting', 'failed') AND r.person_id = $3
                AND (i.state = 'open' OR i.review = 'pending')
                AND NOT EXISTS (
                    SELECT FROM runs WHERE org_id = $1 AND project_id = $2 AND item = r.item AND id > r.id OFFSET 0)
              ORDER BY r.id"
        ));
        self.fetch_runs(self.query(sql).bind(person.0)).await
    }

    /// The runs that events since the last review may bear on, and those whose runner is overdue.
    pub async fn runs_to_review(&mut self) -> Result<Vec<Run>, Fault> {
        let sql = runs_from!(concat!(
            "(WITH touched AS (
                 SELECT DISTINCT item FROM events
                 WHERE org_id = $1 AND project_id = $2 AND verb NOT IN ('ran', 'added', 'noted')
                   AND seq > (SELECT reviewed FROM run_heads WHERE org_id = $1 AND project_id = $2)
             ), tasks AS (
                 SELECT item FROM touched
                 UNION SELECT item FROM runs
                 WHERE org_id = $1 AND project_id = $2 AND asked IS NOT NULL AND EXISTS (SELECT FROM touched)
                   AND asked && ARRAY(SELECT item FROM touched)
                 UNION SELECT live.item FROM runs live, ",
            item_with_id!("live.item"),
            "    WHERE live.org_id = $1 AND live.project_id = $2 AND live.is_live
                   AND (i.state <> 'open' OR live.state = 'working'))
             SELECT item FROM tasks) tasks, LATERAL (
                 SELECT * FROM runs WHERE org_id = $1 AND project_id = $2 AND item = tasks.item
                 ORDER BY item DESC, id DESC LIMIT 1) r
             WHERE r.is_live OR r.state = 'done' ORDER BY r.id"
        ));
        self.fetch_runs(self.query(sql)).await
    }

    pub async fn mark_runs_reviewed(&mut self, through: Seq) -> Result<(), Fault> {
        let mark = self.statement(
            "UPDATE run_heads SET reviewed = $3 WHERE org_id = $1 AND project_id = $2 AND reviewed < $3",
        );
        mark.bind(through).execute(self.conn()).await?;
        Ok(())
    }

    /// The queued runs that may be ready for the runner: those begun, then as Next up orders tasks.
    pub async fn queue_of(&mut self, runner: &Runner) -> Result<Vec<RunId>, Fault> {
        let query = self.query(concat!(
            "SELECT r.id FROM runs r, ",
            item_with_id!("r.item"),
            " WHERE r.org_id = $1 AND r.project_id = $2 AND r.state = 'queued' AND r.person_id = $3
                AND CASE WHEN $5::timestamptz IS NULL THEN coalesce(r.runner_id = $4, true)
                         ELSE r.runner_id = $4 AND (r.body #>> '{approval,at}')::timestamptz >= $5 END
                AND (i.state = 'done' OR i.holder = r.session_id OR (i.ready AND i.holder IS NULL))
                AND NOT EXISTS (
                    SELECT FROM runs WHERE org_id = $1 AND project_id = $2 AND item = r.item
                      AND alive_until > clock() OFFSET 0)
              ORDER BY r.session_id IS NULL, i.prio, i.list, i.place"
        ));
        let query = query.bind(runner.person.id.0).bind(runner.id).bind(runner.profile.aimed_at);
        Ok(query.fetch_all(self.conn()).await?.into_iter().map(|(id,)| id).collect())
    }

    pub async fn outlook(&mut self, runner: &Runner) -> Result<Outlook, Fault> {
        let query = self.query(
            "SELECT count(*) FILTER (WHERE state = 'queued' AND is_for_it),
                    count(*) FILTER (WHERE state = 'waiting' AND is_for_it),
                    coalesce(array_agg(id ORDER BY id) FILTER (WHERE state = 'working' AND runner_id = $4), '{}'),
                    coalesce(bool_or(state = 'working' AND runner_id <> $4), false)
             FROM (SELECT *, person_id = $3 AND CASE WHEN $5::timestamptz IS NULL THEN coalesce(runner_id = $4, true)
                       ELSE runner_id = $4 AND (body #>> '{approval,at}')::timestamptz >= $5 END AS is_for_it
                   FROM runs WHERE org_id = $1 AND project_id = $2 AND is_live) live",
        );
        let query = query.bind(runner.person.id.0).bind(runner.id).bind(runner.profile.aimed_at);
        let (queued, waiting, working, others_work) = query.fetch_one(self.conn()).await?;
        Ok(Outlook { queued, waiting, working, others_work })
    }

    /// The first of so many new ids.
    pub async fn next_run_ids(&mut self, count: usize) -> Result<RunId, Fault> {
        let take = self.query(
            "INSERT INTO run_heads AS h (org_id, project_id, last_run, reviewed)
             SELECT $1, $2, $3, last_event FROM heads WHERE org_id = $1 AND project_id = $2
             ON CONFLICT (org_id, project_id) DO UPDATE SET last_run = h.last_run + $3
             RETURNING last_run - $3 + 1",
        );
        take.bind(rows(count)).fetch_one(self.conn()).await.map(|(id,)| id).map_err(Into::into)
    }

    /// Under the project's lock. A run that ends must come before the one that replaces it.
    pub async fn save_runs(&mut self, runs: &[Run]) -> Result<(), Fault> {
        let record = |run: &Run| {
            json!({
                "id": run.id, "body": run, "item": run.task.0, "state": run.state,
                "is_live": run.state.is_live(), "person_id": run.person.id,
                "runner_id": run.host.as_ref().map(|host| host.id),
                "session_id": run.session.map(|it| it.0), "credential_id": run.credential.map(|it| it.0),
                "asked": Some(numbers(&run.asked)).filter(|all| !all.is_empty()),
            })
        };
        let save = self.statement(
            "INSERT INTO runs (org_id, project_id, id, body, item, state, is_live, person_id, runner_id,
                               session_id, credential_id, asked)
             SELECT $1, $2, id, body, item, state, is_live, person_id, runner_id, session_id, credential_id, asked
             FROM jsonb_populate_recordset(NULL::runs, $3)
             ON CONFLICT (org_id, project_id, id) DO UPDATE
             SET body = excluded.body, state = excluded.state, is_live = excluded.is_live,
                 runner_id = excluded.runner_id, session_id = excluded.session_id,
                 credential_id = excluded.credential_id, asked = excluded.asked",
        );
        save.bind(Json(Vec::from_iter(runs.iter().map(record)))).execute(self.conn()).await?;
        Ok(())
    }

    /// With no `life`, its process is known to be gone.
    pub async fn renew_run(&mut self, id: RunId, life: Option<Duration>) -> Result<(), Fault> {
        let renew = self.statement(
            "UPDATE runs SET alive_until = clock() + $4 WHERE org_id = $1 AND project_id = $2 AND id = $3",
        );
        renew.bind(id).bind(life).execute(self.conn()).await?;
        Ok(())
    }

    /// Adds what is new in it to this month's usage.
    pub async fn save_progress(&mut self, id: RunId, told: &Progress) -> Result<(), Fault> {
        let lock = self.query(
            "SELECT progress FROM runs WHERE org_id = $1 AND project_id = $2 AND id = $3 FOR NO KEY UPDATE",
        );
        let (Json(old),): (Json<Progress>,) = lock.bind(id).fetch_one(self.conn()).await?;
        let usage = told.usage.at_least(old.usage);
        let used = usage.since(old.usage);
        let progress = Progress {
            said: told.said.clone().or(old.said),
            branch: told.branch.clone().or(old.branch),
            commit: told.commit.clone().or(old.commit),
            usage,
        };
        let save = self.statement(
            "WITH saved AS (UPDATE runs SET progress = $4 WHERE org_id = $1 AND project_id = $2 AND id = $3)
             INSERT INTO run_months AS m (org_id, project_id, month, seconds, tokens, microdollars)
             VALUES ($1, $2, date_trunc('month', clock() AT TIME ZONE 'UTC'), $5, $6, $7)
             ON CONFLICT (org_id, project_id, month) DO UPDATE
             SET seconds = m.seconds + $5, tokens = m.tokens + $6,
                 microdollars = coalesce(m.microdollars + $7, m.microdollars, $7)",
        );
        let save = save.bind(id).bind(Json(progress)).bind(used.seconds).bind(used.tokens);
        save.bind(used.microdollars).execute(self.conn()).await?;
        Ok(())
    }

    /// Newest first, each by its first day.
    pub async fn usage_by_month(&mut self) -> Result<Vec<(NaiveDate, Usage)>, Fault> {
        let query = self.query(
            "SELECT month, seconds, tokens, microdollars FROM run_months
             WHERE org_id = $1 AND project_id = $2 ORDER BY month DESC",
        );
        let month = |(month, seconds, tokens, microdollars)| {
            (month, Usage { seconds, tokens, microdollars })
        };
        Ok(query.fetch_all(self.conn()).await?.into_iter().map(month).collect())
    }

    /// The open tasks of the sections with this name, in any case.
    pub async fn open_tasks_in(
        &mut self,
        list: Option<Letter>,
        section: &str,
    ) -> Result<Vec<Item>, Fault> {
        let query = self.query(concat!(
            "SELECT ",
            item_columns!(),
            " FROM items i WHERE org_id = $1 AND project_id = $2 AND state = 'open' AND list NOT IN ('Q', 'R')
                AND list = coalesce($3, list) AND section IN (
                    SELECT name FROM sections WHERE org_id = $1 AND project_id = $2 AND name_key = $4)
              ORDER BY list, place"
        ));
        let query = query.bind(list.map(|letter| letter.to_string()));
        self.fetch_items(query.bind(lists::text::name_key(section))).await
    }
}
