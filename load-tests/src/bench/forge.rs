//! From a forge's delivery to the board, and what a burst of them does to another tenant.

use std::{cell::Cell, time::Duration};

use futures::{StreamExt, stream};
use testkit::{Agent, Answer, Delivery, GitHub, Hub, Value, http, json};
use tokio::time::{Instant, sleep};

use super::{
    Options,
    measure::{at_rate, call, percentile, thousands, timed},
    table::{Pair, Table, Target},
    tasks,
};
use crate::{rig::Rig, site::Site};

/// Of each pull request in a burst: one for its opening, and one for each of its checks.
const DELIVERIES: usize = 10;
const SENDERS: usize = 50;

pub async fn run(rig: &Rig, options: &Options, table: &mut Table) {
    let site = Site::new(rig).await;
    let node = site.installation.clone().with("CREWLIST_ALLOW_PRIVATE_URLS", "true").serve().await;
    let (teams, github, http) = (site.teams(2, 1).await, GitHub::start().await, http());
    let [claude, other] = [0, 1].map(|team| site.agent(&node.url, &teams[team], "claude"));
    let (token, cookie) = (site.admin_token(&teams[0]).await, site.login_cookie(&teams[0]).await);
    let graphql = async |query: String| {
        let request = http.post(format!("{}/graphql", node.url)).bearer_auth(&token);
        Answer::to(request.json(&json!({ "query": query }))).await.ok()["data"]["it"].take()
    };
    let (org, project) = (&teams[0].project.org_slug, &teams[0].project.slug);
    let forge = graphql(format!(
        r#"mutation {{ it: connectGitHub(org: "{org}", url: "{}") {{ id setupUrl }} }}"#,
        github.url
    ))
    .await;
    github.connect(forge["setupUrl"].as_str().expect("a page"), &cookie).await;
    github.hub().requests_left = u64::MAX;
    let mapping = format!(
        r#"org: "{org}", project: "{project}", forge: {}, name: "Codertocat/Hello-World""#,
        forge["id"]
    );
    graphql(format!("mutation {{ it: mapRepository({mapping}) {{ id }} }}")).await;
    let caught_up = async || {
        let query = format!(
            r#"{{ it: organization(slug: "{org}") {{ repositories {{ nodes {{ caughtUp }} }} }} }}"#
        );
        while graphql(query.clone()).await["repositories"]["nodes"][0]["caughtUp"] != true {
            sleep(Duration::from_millis(200)).await;
        }
    };
    tasks::fill(&other, options.size(1000, 100)).await;

    // From sending a delivery to the stream's word that the board is to be drawn again.
    let key = ticked_task(&claude).await;
    let (number, opened) = github.hub().open_pull(Hub::WRITER, &key, "");
    github.deliver(&opened).await;
    caught_up().await;
    let board = format!("{}/p/{org}/{project}", node.url);
    let mut live =
        http.get(format!("{board}/live")).header("cookie", &cookie).send().await.expect("a stream");
    live.chunk().await.expect("where the project is");
    let (head, mut times) = (github.hub().head(number), Vec::new());
    for (state, group) in [("failure", "A check failed"), ("success", "Checks passed")]
        .into_iter()
        .cycle()
        .take(options.size(100, 4))
    {
        let delivery = github.hub().set_status(&head, "test", state);
        let shown = async {
            github.deliver(&delivery).await;
            live.chunk().await.expect("an event");
            let page = Answer::to(http.get(format!("{board}/review")).header("cookie", &cookie))
                .await
                .ok();
            assert!(page.to_string().contains(group), "To review has no {group}");
        };
        times.push(timed(shown).await);
        sleep(Duration::from_millis(100)).await;
    }
    table.figure(
        "A forge's delivery, to To review drawn with it (p95)",
        percentile(times, 95),
        "ms",
        Target::AtMost(1000.0),
    );
    drop(live);

    let ordinary = async |n: usize| match n % 2 {
        0 => timed(call(&other, "list", json!({ "limit": 50 }))).await,
        _ => timed(call(&other, "add", json!({ "title": tasks::title(n) }))).await,
    };
    let (count, mut rounds, mut lost, mut took) =
        (options.size(1000, 5), Vec::new(), 0, Vec::new());
    for _ in 0..options.rounds {
        let (keys, deliveries) = prepare_burst(&claude, &github, count).await;
        caught_up().await;
        site.settle().await;
        let beside = percentile(at_rate(50, options.period(), &ordinary).await, 95);
        let (going, began) = (Cell::new(true), Instant::now());
        let burst = async {
            let send = async |delivery| assert_eq!(github.deliver(delivery).await, 202);
            stream::iter(&deliveries).for_each_concurrent(SENDERS, &send).await;
            caught_up().await;
            going.set(false);
        };
        // The worst stretch counts, since taking deliveries in may weigh more than working them off.
        let worst = async {
            let mut worst = 0.0_f64;
            while going.get() {
                worst = worst.max(percentile(at_rate(50, options.period(), &ordinary).await, 95));
            }
            worst
        };
        rounds.push(Pair { measured: tokio::join!(worst, burst).0, beside });
        took.push(began.elapsed().as_secs_f64());
        for key in keys {
            let url = format!("{}/api/v1/projects/{org}/{project}/items/{key}", node.url);
            let task: Value = Answer::to(http.get(url).bearer_auth(&token)).await.ok();
            lost += DELIVERIES
                - task["pull_requests"][0]["checks"]
                    .as_array()
                    .map_or(0, |checks| checks.len() + 1);
        }
    }
    let burst = format!("a burst of {} deliveries", thousands(count * DELIVERIES));
    table.ratio(
        &format!("A tenant's worst p95 while another takes {burst}, beside quiet"),
        rounds,
        "ms",
        Target::AtMost(2.0),
    );
    table.figure("… deliveries that no task shows", lost as f64, "lost", Target::AtMost(0.0));
    table.note("… until all are worked off", percentile(took, 50), "s");
}

async fn ticked_task(agent: &Agent) -> String {
    let key = call(agent, "add", json!({ "title": "Export" })).await.key();
    call(agent, "tick", json!({ "key": key })).await;
    key
}

/// So many ticked tasks, each with a pull request of which nothing has been told.
async fn prepare_burst(
    agent: &Agent,
    github: &GitHub,
    count: usize,
) -> (Vec<String>, Vec<Delivery>) {
    let (mut keys, mut deliveries) = (Vec::new(), Vec::new());
    for _ in 0..count {
        let key = keys.push_mut(ticked_task(agent).await);
        let mut hub = github.hub();
        let (number, opened) = hub.open_pull(Hub::WRITER, key, "");
        let head = hub.head(number);
        deliveries.push(opened);
        deliveries.extend(
            (1..DELIVERIES).map(|n| hub.set_status(&head, &format!("check {n}"), "success")),
        );
    }
    (keys, deliveries)
}
