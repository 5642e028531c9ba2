//! One change to many items should cost far less than a change to each.

use testkit::{http, json};
use tokio::net::TcpListener;

use super::{
    Options,
    crowds::receiver,
    measure::{call, median, thousands, timed},
    table::{Pair, Table, Target},
    tasks,
};
use crate::{
    rig::Rig,
    site::{Site, Team},
};

pub async fn run(rig: &Rig, options: &Options, table: &mut Table) {
    let site = Site::new(rig).await;
    let node = site.installation.clone().with("CREWLIST_ALLOW_PRIVATE_URLS", "true").serve().await;
    let teams = site.teams(2, 1).await;
    let count = options.size(1000, 20);

    let name = format!("A new `prio` for {} tasks in one call, beside one", thousands(count));
    let rounds = measure(&site, &node.url, &teams[0], options, count).await;
    table.ratio(&name, rounds, "ms", Target::AtMost(30.0));

    // It takes no delivery, so the node spends nothing on sending while it is measured.
    let _hanging: TcpListener = receiver(&site, &node.url, &teams[1]).await;
    let rounds = measure(&site, &node.url, &teams[1], options, count).await;
    table.ratio("… with a webhook, whose deliveries it queues", rounds, "ms", Target::AtMost(30.0));
}

async fn measure(
    site: &Site,
    node: &str,
    team: &Team,
    options: &Options,
    count: usize,
) -> Vec<Pair> {
    let agent = site.agent(node, team, "claude");
    let titles: Vec<_> = (0..=count).map(tasks::title).collect();
    call(&agent, "import", json!({ "items": titles })).await;
    let mut keys = Vec::new();
    let mut from = String::new();
    while keys.len() <= count {
        let url = format!("{node}/api/v1/projects/{}/items?from={from}", team.project.path());
        let page = http().get(url).bearer_auth(&team.token).send().await.expect("a page");
        let page: testkit::Value = page.json().await.expect("JSON");
        keys.extend(page["items"].as_array().expect("items").iter().map(|it| it["key"].clone()));
        from = page["next"].as_str().unwrap_or_default().to_owned();
    }
    let (one, many) = keys.split_at(1);

    let change = async |keys: &[testkit::Value], turn: usize| {
        let edit = json!({ "key": keys, "fields": { "prio": (["high", "low"][turn % 2]) } });
        timed(async {
            call(&agent, "edit", edit).await.says("changed").omits("lready so");
        })
        .await
    };
    let mut rounds = Vec::new();
    // The first round is not kept: it has no old value to take away, and warms both up.
    for round in 0..=usize::from(options.rounds) {
        let mut singles = Vec::new();
        for turn in 0..10 {
            singles.push(change(one, turn).await);
        }
        rounds.push(Pair { measured: change(many, round).await, beside: median(singles) });
    }
    rounds.split_off(1)
}
