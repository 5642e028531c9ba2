//! Two runners of one person that compete for tasks, on any node, and speak the program's protocol.

use std::{cell::Cell, time::Duration};

use rand::{Rng, SeedableRng, rngs::StdRng};
use testkit::{Value, http, json};
use tokio::time::sleep;

use super::{crew::Progress, history::Moment};
use crate::{rig::connect, site::Team};

const WORK: Duration = Duration::from_millis(100);
const PATIENCE: Duration = Duration::from_secs(3);

/// A round for which a runner had a process.
#[derive(Clone)]
pub struct Stint {
    pub run: i64,
    pub round: i64,
    pub task: String,
    pub from: Moment,
    pub until: Moment,
    /// The server acknowledged the run as done.
    pub is_done: bool,
}

#[derive(Clone, Default)]
pub struct Runs {
    pub stints: Vec<Stint>,
    /// Each run's id and state in the database, once both runners have left.
    pub stored: Vec<(i64, String)>,
}

pub struct Yard<'a> {
    pub team: &'a Team,
    pub cookie: String,
    pub entrances: &'a [String],
    /// The server's public address.
    pub origin: String,
    pub progress: &'a Progress,
}

impl Yard<'_> {
    pub async fn work(&self, seed: u64, going: &Cell<bool>) -> Vec<Stint> {
        let (one, two, ()) = tokio::join!(
            self.runner(2 * seed, going),
            self.runner(2 * seed + 1, going),
            self.release(going)
        );
        [one, two].concat()
    }

    pub async fn read(&self, database_url: &str, stints: Vec<Stint>) -> Runs {
        let stored = sqlx::query_as("SELECT id, state FROM runs WHERE project_id = $1")
            .bind(self.team.project.id.0);
        Runs {
            stints,
            stored: stored.fetch_all(&mut connect(database_url).await).await.expect("the runs"),
        }
    }

    /// None if it failed in any way.
    async fn post(&self, node: usize, route: &str, token: &str, body: &Value) -> Option<Value> {
        let url = format!(
            "{}{}",
            self.entrances[node % self.entrances.len()],
            addresses::project_api(self.team.project.path(), route)
        );
        let answer =
            http().post(url).bearer_auth(token).json(body).timeout(PATIENCE).send().await.ok()?;
        answer.error_for_status().ok()?.json().await.ok()
    }

    /// Their person adds tasks, and taps Start.
    async fn release(&self, going: &Cell<bool>) {
        let (http, runs) = (http(), addresses::project_page(self.team.project.path(), "/runs"));
        for node in (0..).take_while(|_| going.get()) {
            if let Some(task) =
                self.post(node, "/items", &self.team.token, &json!({ "title": "Released" })).await
            {
                let start =
                    http.post(format!("{}{runs}", self.entrances[node % self.entrances.len()]));
                let start = start.header("cookie", &self.cookie).header("origin", &self.origin);
                start.form(&[("key", &task["key"])]).timeout(PATIENCE).send().await.ok();
            }
            sleep(WORK * 3).await;
        }
    }

    async fn runner(&self, seed: u64, going: &Cell<bool>) -> Vec<Stint> {
        let (mut random, mut stints, mut reports) =
            (StdRng::seed_from_u64(seed), Vec::<Stint>::new(), Vec::new());
        loop {
            let (node, is_leaving) = (random.random_range(0..6), !going.get());
            let told = json!({
                "key": format!("{seed:024}"), "profile": { "agent": "command", "clone": seed.to_string() },
                "reports": reports, "free": u16::from(!is_leaving), "is_leaving": is_leaving,
            });
            let orders = self.post(node, "/runner", &self.team.token, &told).await;
            // It also loses a tenth of its answers, with the assignments in them.
            let Some(orders) = orders.filter(|_| random.random_bool(0.9)) else {
                sleep(WORK).await;
                continue;
            };
            if let Some(last) =
                stints.last_mut().filter(|_| !std::mem::take(&mut reports).is_empty())
            {
                last.is_done = orders["ended"]
                    .as_array()
                    .into_iter()
                    .flatten()
                    .any(|it| it["task"] == *last.task && it["state"] == "done");
            }
            if is_leaving {
                return stints;
            }
            let (start, from) = (&orders["start"][0], self.progress.began.elapsed());
            sleep(WORK).await;
            let (Some(run), Some(round)) = (start["run"].as_i64(), start["round"].as_i64()) else {
                continue;
            };
            let [task, token] =
                ["task", "token"].map(|name| start[name].as_str().expect("text").to_owned());
            if random.random_bool(0.7) {
                self.post(
                    node + 1,
                    &format!("/items/{task}/tick"),
                    &token,
                    &json!({ "force": true }),
                )
                .await;
            }
            stints.push(Stint {
                run,
                round,
                task,
                from,
                until: self.progress.began.elapsed(),
                is_done: false,
            });
            reports.push(
                json!({ "run": run, "round": round, "progress": {}, "ending": { "is": "exited" } }),
            );
        }
    }
}
