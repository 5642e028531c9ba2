//! Finding what no delivery told of, within the forge's limits.

use std::time::Duration;

use testkit::{Hub, Value, eventually, json};

use super::{Connected, take_on};
use crate::handover::has;

#[tokio::test]
async fn every_page_is_read_and_a_new_name_is_followed() {
    let (site, github) = Connected::to_github(false).await;
    let (key, branch) = take_on(&site.world.agent("claude"), "Export").await;
    let (number, deleted) = {
        let mut hub = github.hub();
        let (number, _) = hub.open_pull(Hub::WRITER, &branch, "");
        let (deleted, _) = hub.open_issue(Hub::WRITER, "The 101st", "crew");
        for n in 0..100 {
            hub.open_pull(Hub::WRITER, "other", "");
            hub.open_issue(Hub::WRITER, "Other", "bug");
            let head = hub.head(number);
            hub.run_check(&head, &format!("a{n}"), Some("success"));
        }
        let head = hub.head(number);
        hub.run_check(&head, "last", Some("failure"));
        hub.name = "Codertocat/Renamed".into();
        (number, deleted)
    };
    site.reconcile().await;
    let pull = site.item(&key).await["pull_requests"][0].take();
    assert_eq!(
        (&pull["number"], &pull["checks"][100]["state"]),
        (&json!(number), &json!("failed"))
    );
    assert!(site.titled("The 101st").await.is_some());
    assert_eq!(site.repository().await["name"], "Codertocat/Renamed");

    github.hub().issues.remove(&deleted);
    site.world.advance(Duration::from_secs(16 * 60)).await;
    eventually("a reconciliation that nobody asked for", async || {
        site.titled("The 101st").await.is_none()
    })
    .await;
}

#[tokio::test]
async fn the_end_of_the_rate_limit_is_kept_for_deliveries_and_then_it_waits() {
    let (site, github) = Connected::to_github(false).await;
    let claude = site.world.agent("claude");
    let ((missed, old), (key, branch)) =
        (take_on(&claude, "Missed").await, take_on(&claude, "Told").await);
    github.hub().open_pull(Hub::WRITER, &old, "");
    github.hub().requests_left = 900;
    let (number, opened) = github.hub().open_pull(Hub::WRITER, &branch, "");
    site.hear(&github, |_| opened).await;
    site.check_now().await;
    let red = {
        let mut hub = github.hub();
        let head = hub.head(number);
        hub.set_status(&head, "test", "failure")
    };
    github.deliver(&red).await;
    site.sees(&key, "/pull_requests/0/checks/0/state", "failed").await;
    assert_eq!(site.item(&missed).await["pull_requests"], Value::Null);

    github.hub().requests_left = 0;
    let (merged, asked) = {
        let mut hub = github.hub();
        (hub.close_pull(number, true), hub.requests.len())
    };
    github.deliver(&merged).await;
    let paused = r#"{ organization(slug: "acme") { forges { nodes { pausedUntil } } } }"#;
    eventually("a pause", async || !site.admin.data(paused).await.to_string().contains("null"))
        .await;
    github.deliver(&merged).await;
    has(&site.board().await.page("/review").await, "rate limit");
    assert_eq!(github.hub().requests.len(), asked + 1);

    github.hub().requests_left = 5_000;
    site.world.advance(Duration::from_secs(3600)).await;
    site.reconcile().await;
    assert_eq!(site.item(&key).await["pull_requests"][0]["state"], "merged");
    assert_eq!(site.item(&missed).await["pull_requests"][0]["state"], "open");
}

#[tokio::test]
async fn a_suspended_app_shows_on_the_board_until_it_is_back() {
    let (site, github) = Connected::to_github(false).await;
    let dana = site.board().await;
    github.hub().is_suspended = true;
    let word = github.hub().delivery("installation", "suspend", json!({}));
    github.deliver(&word).await;
    eventually("word of it", async || dana.page("").await.contains("The App is suspended")).await;
    github.hub().is_suspended = false;
    site.hear(&github, |hub| hub.delivery("installation", "unsuspend", json!({}))).await;
    assert!(!dana.page("").await.contains("out of date"));

    site.mutate(&format!(r#"disconnectForge(org: "acme", id: "{}")"#, site.forge)).await;
    let claude = site.world.agent("claude");
    claude.add("Export").await;
    claude.ok("claim", json!({})).await.omits("branch");
}
