//! Whether a node serves what it remembered, after that has stopped being true.

use std::sync::LazyLock;

use regex::Regex;
use reqwest::StatusCode;
use testkit::{Agent, Reply, eventually, json};

use crate::{rig::execute, site::keyed};

/// How many open tasks a reply to `list` says that there are.
pub fn open_tasks(reply: &Reply) -> usize {
    static MORE: LazyLock<Regex> =
        LazyLock::new(|| Regex::new("([0-9,]+) more not shown").expect("a regex"));
    let shown = reply.answer().lines().filter(|line| line.starts_with("  [")).count();
    let more = MORE.captures(reply.answer()).map(|found| found[1].replace(',', "").parse());
    shown + more.unwrap_or(Ok(0)).expect("digits")
}

/// The first reply to `list` that each node gives.
pub async fn lists(agent: &Agent, nodes: &[String]) -> Vec<Reply> {
    let mut replies = Vec::new();
    for node in nodes {
        let list = async || {
            let reply = agent.on(node).try_call("list", json!({ "limit": 10 })).await;
            reply.map(|reply| replies.push(reply)).is_ok()
        };
        eventually("a list", list).await;
    }
    replies
}

/// Revokes the agent's token behind the backs of nodes that know it well. Counts the calls that
/// they serve all the same.
pub async fn served_after_revoking(
    (agent, token): (&Agent, &str),
    nodes: &[String],
    database_url: &str,
) -> usize {
    for _ in 0..3 {
        lists(agent, nodes).await;
    }
    let digest = secrets::Prefix::TOKEN.digest_of(token).map(hex::encode).expect("a token");
    let revoke =
        format!("UPDATE credentials SET revoked_at = clock() WHERE digest = '\\x{digest}'");
    execute(database_url, revoke).await;
    let mut served = 0;
    for (node, tool) in nodes.iter().zip(["list", "claim"].into_iter().cycle()) {
        let refused = keyed(&agent.on(node)).try_call(tool, json!({})).await.err();
        let status = refused.map_or(Some(StatusCode::OK), |failure| failure.status());
        served += usize::from(status == Some(StatusCode::OK));
    }
    served
}
