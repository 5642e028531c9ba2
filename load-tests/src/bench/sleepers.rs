//! Many idle sessions whose programs wait on one node, ten to a project.

use std::time::{Duration, Instant};

use futures::{StreamExt, stream};
use testkit::{Value, http, json};
use tokio::time::sleep;

use super::{
    Options,
    measure::{call, cpu_time, peak_memory, thousands},
    table::{Table, Target},
};
use crate::{rig::Rig, site::Site};

const PER_PROJECT: usize = 10;
/// Long enough for every connection to have had a heartbeat.
const REST: Duration = Duration::from_secs(25);

pub async fn run(rig: &Rig, options: &Options, table: &mut Table) {
    let site = Site::new(rig).await;
    let teams = site.teams(options.size(1000, 3), 10).await;
    let (node, http) = (site.installation.serve().await, http());
    let agent = |team, session: &str| {
        site.agent(&node.url, team, "claude").with_header("crewlist-session", session)
    };
    let fall_asleep = async |n: usize| {
        let (team, session) = (&teams[n % teams.len()], format!("idle-{n}"));
        let question = json!({ "kind": "question", "title": "Which way?" });
        let key = call(&agent(team, &session), "add", question).await.key();
        let url = format!("{}/api/v1/projects/{}/wakes", node.url, team.project.path());
        let wait = http.post(url).bearer_auth(&team.token).header("crewlist-session", session);
        (team, key, wait.send().await.and_then(|it| it.error_for_status()).expect("a wait"))
    };
    let seats = 0..teams.len() * PER_PROJECT;
    let mut waits: Vec<_> = stream::iter(seats).map(fall_asleep).buffered(4).collect().await;
    let name = format!("{} idle sessions on one node", thousands(waits.len()));

    let (began, cpu_before) = (Instant::now(), cpu_time(&node));
    sleep(if options.tiny { REST / 25 } else { REST }).await;
    let load = (cpu_time(&node) - cpu_before).div_duration_f64(began.elapsed());
    for (team, key, wait) in waits.drain(..options.size(100, 3)) {
        call(&agent(team, "other"), "answer", json!({ "key": key, "answer": "Left" })).await;
        let nudge: Value = wait.json().await.expect("a nudge");
        assert_eq!(nudge["causes"][0]["key"], key, "a wait did not last");
    }
    table.figure(&format!("{name}: peak memory"), peak_memory(&node), "MB", Target::AtMost(250.0));
    table.note("… the node's share of one core meanwhile", load * 100.0, "%");
}
