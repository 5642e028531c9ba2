//! What others do in the same organisation should not be felt: many sessions, or a receiver that hangs.

use testkit::{http, json, soon};
use tokio::{
    io::{AsyncWriteExt, copy, sink},
    net::TcpListener,
};

use super::{
    Options,
    measure::{call, median, thousands, timed},
    table::{Pair, Table, Target},
};
use crate::{
    rig::Rig,
    site::{Site, Team},
};

pub async fn run(rig: &Rig, options: &Options, table: &mut Table) {
    let site = Site::new(rig).await;
    let node = site.installation.clone().with("CREWLIST_ALLOW_PRIVATE_URLS", "true").serve().await;
    let teams = site.teams(4, 1).await;

    let many = options.size(2000, 60);
    let beside = agents_page(&site, &node.url, &teams[0], 50).await;
    let measured = agents_page(&site, &node.url, &teams[1], many).await;
    let name = format!("The Agents page's size with {} sessions, beside 50", thousands(many));
    table.ratio(&name, vec![Pair { measured, beside }], "KB", Target::AtMost(2.0));

    let alone = receiver(&site, &node.url, &teams[2]).await;
    let healthy = receiver(&site, &node.url, &teams[3]).await;
    let _hanging = receiver(&site, &node.url, &teams[3]).await;
    let mut rounds = Vec::new();
    for _ in 0..options.rounds {
        let (mut beside, mut measured) = (Vec::new(), Vec::new());
        for _ in 0..options.size(5, 1) {
            beside.push(delivery(&site, &node.url, &teams[2], &alone).await);
            measured.push(delivery(&site, &node.url, &teams[3], &healthy).await);
        }
        rounds.push(Pair { measured: median(measured), beside: median(beside) });
    }
    let name = "From a write to its webhook while another receiver hangs, beside none";
    table.ratio(name, rounds, "ms", Target::AtMost(2.0));
}

/// In KB, uncompressed.
async fn agents_page(site: &Site, node: &str, team: &Team, sessions: usize) -> f64 {
    for _ in 0..sessions {
        call(&site.agent(node, team, "claude"), "news", json!({})).await;
    }
    let request = http().get(format!("{node}/p/{}/agents", team.project.path()));
    let request = request.header("cookie", site.login_cookie(team).await);
    let page = request.send().await.expect("a page").text().await.expect("a body");
    assert!(
        page.contains(&format!("of {sessions}<")),
        "the page does not count {sessions} sessions"
    );
    page.len() as f64 / 1000.0
}

/// A new webhook's receiver, which hangs for as long as nobody accepts its connections.
pub(super) async fn receiver(site: &Site, node: &str, team: &Team) -> TcpListener {
    let listener = TcpListener::bind("127.0.0.1:0").await.expect("a port");
    let (org, address) = (&team.project.org_slug, listener.local_addr().expect("an address"));
    let query = format!(
        r#"mutation {{ createWebhook(org: "{org}", url: "http://{address}/") {{ secret }} }}"#
    );
    let request = http().post(format!("{node}/graphql")).bearer_auth(site.admin_token(team).await);
    let answer = request.json(&json!({ "query": query })).send().await.expect("an answer");
    let answer = answer.text().await.expect("a body");
    assert!(!answer.contains("errors"), "{answer}");
    listener
}

async fn delivery(site: &Site, node: &str, team: &Team, receiver: &TcpListener) -> f64 {
    let (agent, mut accepted) = (site.agent(node, team, "claude"), None);
    let took = timed(async {
        call(&agent, "add", json!({ "title": "News" })).await;
        accepted = soon("a delivery", receiver.accept()).await.ok();
    })
    .await;
    let (mut stream, _) = accepted.expect("a connection");
    stream.readable().await.expect("a request");
    stream
        .write_all(b"HTTP/1.1 204 No Content\r\nconnection: close\r\n\r\n")
        .await
        .expect("a reader");
    copy(&mut stream, &mut sink()).await.ok();
    took
}
