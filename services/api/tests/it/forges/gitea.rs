//! Against a real Gitea, which sends its own deliveries.

use testkit::{Gitea, Value, eventually, json};

use super::{Connected, take_on, text};
use crate::{handover::has, waking::Sleeper};

const READING: [&str; 3] = ["read:user", "read:repository", "read:issue"];

async fn connect(scopes: &[&str]) -> (Connected, Gitea) {
    let (mut site, gitea) = tokio::join!(Connected::begin(), Gitea::start());
    let (token, may_write) = (gitea.token("dana", "crewlist", scopes).await, scopes != READING);
    let arguments =
        format!(r#"org: "acme", url: "{}/", token: "{token}", mayWrite: {may_write}"#, gitea.url);
    let made = site
        .mutate(&format!("connectGitea({arguments}) {{ secret forge {{ id deliveryUrl }} }}"))
        .await;
    let config = json!({ "url": made["forge"]["deliveryUrl"], "secret": made["secret"], "content_type": "json" });
    let events = ["pull_request", "status", "issues"];
    gitea
        .ok(
            "POST",
            "hooks",
            json!({ "type": "gitea", "active": true, "events": events, "config": config }),
        )
        .await;
    site.forge = text(&made["forge"]["id"]);
    site.map(&format!("{}/dana/ledger.git", gitea.url)).await;
    (site, gitea)
}

#[tokio::test]
async fn an_agent_without_the_program_is_proved_wrong_and_then_right() {
    let (site, gitea) = connect(&READING).await;
    let (claude, dana) =
        (Sleeper::of(&site.world, &site.world.cast.dana, "claude").await, site.board().await);
    let (key, branch) = take_on(&claude.agent, "Export invoices; as $(CSV)").await;
    assert_eq!(branch, format!("{}-export-invoices-as-csv", key.to_lowercase()));
    let first = gitea.push("dana", &branch).await;
    let pull = gitea
        .ok("POST", "pulls", json!({ "head": branch, "base": "main", "title": "Export" }))
        .await;
    claude.agent.ok("tick", json!({ "key": key })).await;
    site.sees(&key, "/git/state", "pushed").await;
    has(&dana.page("/review").await, "Nothing reported");

    let status = async |commit: &str, state: &str| {
        gitea
            .ok("POST", &format!("statuses/{commit}"), json!({ "context": "test", "state": state }))
            .await
    };
    status(&first, "failure").await;
    assert_eq!(claude.next().await, [format!("check_failed {key}")]);
    claude.agent.ok("news", json!({})).await.says("open, CI red: test");
    let page = dana.page("/review").await;
    has(&page, "A check failed");
    has(&page, "From Gitea");

    let second = gitea.push("dana", &branch).await;
    site.sees(&key, "/pull_requests/0/head", second.as_str()).await;
    let task = site.item(&key).await;
    assert_eq!(
        (&task["verdict"], &task["pull_requests"][0]["checks"]),
        (&json!("nothing_reported"), &json!([]))
    );

    gitea.add_user("sam", "write").await;
    let approval = json!({ "event": "APPROVED", "body": "Fine" });
    gitea.ask("sam", "POST", &format!("pulls/{}/reviews", pull["number"]), approval).await.ok();
    site.sees(&key, "/pull_requests/0/review", "approved").await;
    status(&second, "success").await;
    site.sees(&key, "/verdict", "checks_passed").await;
    gitea.squash(&pull["number"]).await;
    site.sees(&key, "/git/summary", "done for everyone").await;
    site.reconcile().await;
    let task = site.item(&key).await;
    assert_eq!(
        (&task["verdict"], &task["git"]["branch"]),
        (&json!("checks_passed"), &json!(branch))
    );

    gitea.ok("DELETE", "/users/dana/tokens/crewlist", Value::Null).await;
    site.check_now().await;
    eventually("word of the failure", async || dana.page("").await.contains("is revoked")).await;
    let token = gitea.token("dana", "again", &READING).await;
    site.mutate(&format!(
        r#"updateForge(org: "acme", id: "{}", token: "{token}") {{ id }}"#,
        site.forge
    ))
    .await;
    site.settled().await;
    assert_eq!(site.repository().await["failure"], Value::Null);
}

#[tokio::test]
async fn a_readers_pull_request_counts_once_merged_and_their_issue_once_accepted() {
    let (site, gitea) = connect(&["read:user", "read:repository", "write:issue"]).await;
    let claude = site.world.agent("claude");
    gitea.add_user("mallory", "read").await;
    let theirs = gitea.token("mallory", "theirs", &READING).await;
    let connect = format!(
        r#"connectGitea(org: "acme", url: "{}", token: "{theirs}") {{ forge {{ id }} }}"#,
        gitea.url
    );
    let other = text(&site.mutate(&connect).await["forge"]["id"]);
    has(
        &site.refusal(&site.mapping("dana/ledger").replace(&site.forge, &other)).await,
        "of which mallory is an admin",
    );

    let key = claude.add("Mend the typo").await;
    gitea.ask("mallory", "POST", "forks", json!({})).await.ok();
    gitea.push("mallory", "typo").await;
    let pull = json!({ "head": "mallory:typo", "base": "main", "title": "Typo", "body": format!("Closes {key}") });
    let pull = gitea.ask("mallory", "POST", "pulls", pull).await.ok();
    let before = site.item(&key).await;
    site.reconcile().await;
    assert_eq!(site.item(&key).await, before);
    gitea.squash(&pull["number"]).await;
    site.sees(&key, "/git/summary", "done for everyone").await;

    let label = gitea.ok("POST", "labels", json!({ "name": "crew", "color": "#00aabb" })).await;
    let issue = gitea
        .ask("mallory", "POST", "issues", json!({ "title": "It crashes", "body": "On start" }))
        .await
        .ok();
    let path = format!("issues/{}", issue["number"]);
    gitea.ok("POST", &format!("{path}/labels"), json!({ "labels": [label["id"]] })).await;
    eventually("the issue's task", async || site.titled("It crashes").await.is_some()).await;
    let key = text(&site.titled("It crashes").await.unwrap()["key"]);
    claude.refused("claim", json!({ "key": key, "force": true })).await.says("outsider's text");
    site.board().await.post(&format!("/items/{key}/accept"), &[]).await;
    claude.ok("claim", json!({})).await.says("On start");
    claude.ok("tick", json!({ "key": key })).await;
    eventually("the issue to be closed", async || {
        gitea.ok("GET", &path, Value::Null).await["state"] == "closed"
    })
    .await;
    site.reconcile().await;
    assert_eq!(gitea.ok("GET", &path, Value::Null).await["comments"], 1);
    assert_eq!(site.item(&key).await["done_by"]["name"], "claude");
}
