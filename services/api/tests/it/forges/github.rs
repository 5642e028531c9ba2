//! Against the stand-in for GitHub.

use testkit::{Hub, json};

use super::{Connected, take_on};
use crate::{handover::has, waking::Sleeper};

#[tokio::test]
async fn an_agent_without_the_program_is_proved_wrong_and_then_right() {
    let (site, github) = Connected::to_github(false).await;
    let rights = github.hub().manifest["default_permissions"].take();
    assert!(rights.as_object().unwrap().values().all(|right| right == "read"), "{rights}");
    let (claude, dana) =
        (Sleeper::of(&site.world, &site.world.cast.dana, "claude").await, site.board().await);
    let (key, branch) = take_on(&claude.agent, "Export invoices").await;
    let number = site.open_pull(&github, Hub::WRITER, &branch, "").await;
    claude.agent.ok("tick", json!({ "key": key })).await;
    has(&dana.page("/review").await, "Nothing reported");

    let first = github.hub().head(number);
    site.hear(&github, |hub| hub.run_check(&first, "lint", Some("success"))).await;
    site.hear(&github, |hub| hub.set_status(&first, "test", "failure")).await;
    assert_eq!(claude.next().await, [format!("check_failed {key}")]);
    has(&dana.page("/review").await, "A check failed");
    claude
        .agent
        .ok("list", json!({ "key": key }))
        .await
        .says("failed: test <https://ci.example/1>");

    site.hear(&github, |hub| hub.push(number)).await;
    site.hear(&github, |hub| hub.set_status(&first, "late", "failure")).await;
    assert_eq!(site.item(&key).await["verdict"], "nothing_reported");

    let second = github.hub().head(number);
    for (name, conclusion, verdict) in [
        ("docs", Some("skipped"), "nothing_reported"),
        ("lint", Some("success"), "checks_passed"),
        ("test", None, "nothing_reported"),
        ("test", Some("cancelled"), "nothing_reported"),
        ("test", Some("timed_out"), "check_failed"),
        ("test", Some("success"), "checks_passed"),
    ] {
        site.hear(&github, |hub| hub.run_check(&second, name, conclusion)).await;
        assert_eq!(site.item(&key).await["verdict"], verdict, "{name} {conclusion:?}");
    }
    site.hear(&github, |hub| hub.review(number, Hub::WRITER, "APPROVED")).await;
    site.hear(&github, |hub| hub.review(number, "mallory", "CHANGES_REQUESTED")).await;
    site.hear(&github, |hub| hub.close_pull(number, true)).await;
    let task = site.item(&key).await;
    assert_eq!(task["git"]["summary"], "done for everyone");
    assert_eq!(task["pull_requests"][0]["review"], "approved");
    has(&dana.page("/review").await, "Checks passed");
}

#[tokio::test]
async fn every_published_example_is_taken() {
    let (site, github) = Connected::to_github(false).await;
    let events = "pull_request pull_request_review check_run check_suite status issues installation installation_repositories repository";
    for (events, expected) in [(events, 202), ("ping push", 200)] {
        for delivery in events.split(' ').flat_map(|event| github.hub().published(event)) {
            let is_of_pull =
                delivery.event == "issues" && delivery.body.contains(r#""pull_request":"#);
            assert_eq!(
                github.deliver(&delivery).await,
                if is_of_pull { 200 } else { expected },
                "{}",
                delivery.event
            );
        }
    }
    site.settled().await;
    assert_eq!(site.log_length().await, 0);
}

#[tokio::test]
async fn the_worse_of_the_two_sources_wins_and_holds_the_gate() {
    let (site, github) = Connected::to_github(false).await;
    let claude = crate::handover::Watched::new(&site.world, "claude");
    site.mutate(r#"setProjectGate(org: "acme", project: "ledger", gate: FAILED) { gate }"#).await;
    for (local, remote) in [("passed", "failure"), ("failed", "success")] {
        let (key, branch) = take_on(&claude.agent, local).await;
        let next = claude.agent.ok("add", json!({ "title": "Next", "needs": [key] })).await.key();
        super::criteria::ran(&claude, "pytest", local).await;
        let number = site.open_pull(&github, Hub::WRITER, &branch, "").await;
        claude.agent.ok("tick", json!({ "key": key })).await;
        site.hear(&github, |hub| hub.set_status(&hub.head(number), "test", remote)).await;
        assert_eq!(site.item(&key).await["verdict"], "check_failed");
        assert_eq!(site.item(&next).await["ready"], false);

        site.hear(&github, |hub| hub.set_status(&hub.head(number), "test", "success")).await;
        assert_eq!(site.item(&next).await["ready"], local == "passed");
    }
}
