//! The figures of 90 days should cost the same, however much happened in them.

use std::time::Instant;

use sqlx::types::Json;
use testkit::{Value, http, json};

use super::{
    Options, history,
    measure::{median, thousands, timed},
    table::{Pair, Table, Target},
};
use crate::{
    rig::{Rig, connect},
    site::{Site, Team},
};

const CALLS: usize = 30;

pub async fn run(rig: &Rig, options: &Options, table: &mut Table) {
    let (many, few) = (options.size(100_000, 200), options.size(1_000, 20));
    let (site, end) = (Site::new(rig).await, chrono::Utc::now());
    let teams = site.teams(2, 1).await;
    for (team, tasks) in teams.iter().zip([many, few]) {
        write_log(&site, team, tasks, end).await;
    }
    let (node, client, began) = (site.installation.serve().await, http(), Instant::now());
    let tokens = [site.admin_token(&teams[0]).await, site.admin_token(&teams[1]).await];
    let from = end.date_naive() - chrono::Days::new(history::DAYS as u64);
    let figures = async |nth: usize| {
        let sums = "sums { done sharePassed meanLeadSeconds waitingSeconds }";
        let query = format!(
            r#"{{ organization(slug: "org{nth}") {{ figures(from: "{from}") {{
                complete total {{ done }} byDay {{ day {sums} }} byAgent {{ agent {sums} }} byPerson {{ name {sums} }} }} }} }}"#
        );
        let request = client.post(format!("{}/graphql", node.url)).bearer_auth(&tokens[nth]);
        let mut answer: Value = request
            .json(&json!({ "query": query }))
            .send()
            .await
            .expect("an answer")
            .json()
            .await
            .expect("JSON");
        assert!(answer["errors"].is_null(), "{answer}");
        answer["data"]["organization"]["figures"].take()
    };
    for (nth, tasks) in [many, few].into_iter().enumerate() {
        while figures(nth).await["complete"] == false {}
        assert_eq!(figures(nth).await["total"]["done"], tasks);
    }
    let counted_in = began.elapsed().as_secs_f64();
    site.settle().await;

    let cost = async |nth| {
        let mut times = Vec::new();
        for _ in 0..CALLS {
            times.push(timed(figures(nth)).await);
        }
        median(times)
    };
    let mut rounds = Vec::new();
    for _ in 0..options.rounds {
        rounds.push(Pair { measured: cost(0).await, beside: cost(1).await });
    }
    let [many, few] = [many, few].map(|tasks| thousands(tasks * history::EVENTS_OF_A_TASK));
    table.ratio(
        &format!("Figures of {many} events, beside {few}"),
        rounds,
        "ms",
        Target::AtMost(2.0),
    );
    table.note("… counting those logs from their start, as after an upgrade", counted_in, "s");
}

/// Straight into the log, since a million calls would take an hour.
async fn write_log(site: &Site, team: &Team, tasks: usize, end: lists::Time) {
    let mut postgres = connect(&site.database_url).await;
    for batch in Vec::from_iter(0..tasks).chunks(1_000) {
        let events = batch.iter().flat_map(|&task| history::of_task(task, tasks, end));
        let (verbs, bodies): (Vec<_>, Vec<_>) =
            events.map(|event| (event.what.verb(), Json(event))).unzip();
        let write = sqlx::query(
            "WITH logged AS (
                 INSERT INTO events (org_id, project_id, seq, at, verb, form, body)
                 SELECT $1, $2, (body ->> 'seq')::bigint, (body ->> 'at')::timestamptz, verb, 1, body
                 FROM unnest($3::text[], $4::jsonb[]) e (verb, body) RETURNING seq)
             UPDATE heads SET last_event = (SELECT max(seq) FROM logged), stamp = new_id(), trail = '{}'
             WHERE org_id = $1 AND project_id = $2",
        );
        write
            .bind(team.project.org.0)
            .bind(team.project.id.0)
            .bind(verbs)
            .bind(bodies)
            .execute(&mut postgres)
            .await
            .expect("events");
    }
}
