//! Which pull requests are a task's, and what their merge proves.

use testkit::{Hub, Value, json};

use super::{Connected, take_on};
use crate::handover::{Watched, has};

#[tokio::test]
async fn a_mention_only_links_and_closes_ticks_once() {
    let (site, github) = Connected::to_github(false).await;
    let claude = site.world.agent("claude");
    let (closed, mentioned, named) = (
        take_on(&claude, "Closed").await.0,
        claude.add("Mentioned").await,
        take_on(&claude, "Named").await,
    );
    claude.ok("tick", json!({ "key": mentioned })).await;
    let number = site
        .open_pull(&github, Hub::WRITER, &named.1, &format!("Closes {closed}. See {mentioned}"))
        .await;
    site.hear(&github, |hub| hub.set_status(&hub.head(number), "test", "failure")).await;
    site.hear(&github, |hub| hub.close_pull(number, true)).await;

    let task = site.item(&closed).await;
    assert_eq!(
        (&task["done_by"]["type"], &task["git"]["state"]),
        (&json!("forge"), &json!("merged"))
    );
    claude.ok("news", json!({})).await.says("GitHub ticked");
    let task = site.item(&mentioned).await;
    assert_eq!(
        (&task["pull_requests"][0]["tie"], &task["verdict"], &task["git"]),
        (&json!("mention"), &json!("nothing_reported"), &Value::Null)
    );
    assert_eq!(site.item(&named.0).await["done"], false);
    claude.ok("tick", json!({ "key": named.0 })).await.says("is merged, CI red: test");
    assert_eq!(site.item(&named.0).await["git"]["state"], "merged");

    // The first round's merge says nothing of a second.
    claude.ok("tick", json!({ "key": closed, "done": false })).await;
    site.reconcile().await;
    assert_eq!(site.item(&closed).await["done"], false);
    claude.ok("tick", json!({ "key": closed })).await;
    site.reconcile().await;
    let task = site.item(&closed).await;
    assert_eq!((&task["git"], &task["verdict"]), (&Value::Null, &json!("nothing_reported")));
}

#[tokio::test]
async fn a_ticks_note_gives_its_pull_request_but_not_an_old_one() {
    let (site, github) = Connected::to_github(false).await;
    let claude = site.world.agent("claude");
    let (key, _) = take_on(&claude, "Export").await;
    let [old, new] = ["old", "new"].map(|branch| github.hub().open_pull(Hub::WRITER, branch, "").0);
    github.hub().change_pull(
        old,
        "closed",
        json!({ "state": "closed", "merged_at": "2020-01-01T00:00:00Z" }),
    );
    let note =
        format!("Done in {}/Codertocat/Hello-World/pull/{new}/files, like PR #{old}.", github.url);
    claude.ok("tick", json!({ "key": key, "note": note })).await;
    site.settled().await;
    let task = site.item(&key).await;
    let ties =
        Vec::from_iter(task["pull_requests"].as_array().unwrap().iter().map(|it| &it["tie"]));
    assert_eq!(
        (json!(ties), &task["git"]["summary"]),
        (json!(["mention", "work"]), &json!("done on new, pushed"))
    );

    // Closing it is no proof that the work is lost.
    site.hear(&github, |hub| hub.close_pull(new, false)).await;
    let task = site.item(&key).await;
    assert_eq!((&task["done"], &task["git"]), (&json!(true), &Value::Null));
}

#[tokio::test]
async fn the_programs_branch_is_merged_only_if_the_pull_request_holds_its_work() {
    let (site, github) = Connected::to_github(false).await;
    for (name, is_pushed, state) in [("whole", true, "merged"), ("partly", false, "on_branch")] {
        let claude = Watched::new(&site.world, name);
        let (key, _) = take_on(&claude.agent, name).await;
        let number = site.open_pull(&github, Hub::WRITER, name, "").await;
        let head = if is_pushed { github.hub().head(number) } else { "f".repeat(40) };
        let place = json!({ "checkout": "a", "checkout_id": "a", "clone_id": "a", "repository": "hello-world", "branch": name, "head": head });
        claude.report(json!({ "place": place })).await;
        claude.agent.ok("tick", json!({ "key": key })).await;
        site.settled().await;
        site.hear(&github, |hub| hub.close_pull(number, true)).await;
        let task = site.item(&key).await;
        assert_eq!(
            (&task["pull_requests"][0]["state"], &task["git"]["state"]),
            (&json!("merged"), &json!(state))
        );
    }
}

#[tokio::test]
async fn a_stack_lands_with_its_base_and_a_revert_loses_the_work() {
    let (site, github) = Connected::to_github(false).await;
    let claude = site.world.agent("claude");
    let (key, branch) = take_on(&claude, "Export").await;
    claude.ok("tick", json!({ "key": key })).await;
    let base = site.open_pull(&github, Hub::WRITER, "base", "").await;
    let stacked = site.open_pull(&github, Hub::WRITER, &branch, "").await;
    github.hub().change_pull(
        stacked,
        "edited",
        json!({ "base": { "ref": "base" }, "additions": 5, "deletions": 2 }),
    );
    site.hear(&github, |hub| hub.close_pull(stacked, true)).await;
    assert_eq!(site.item(&key).await["git"]["state"], "pushed");
    site.hear(&github, |hub| hub.close_pull(base, true)).await;
    assert_eq!(site.item(&key).await["git"]["state"], "merged");

    for (added, removed, state) in [(1, 1, "merged"), (2, 5, "lost")] {
        let revert =
            site.open_pull(&github, Hub::WRITER, &format!("revert-{stacked}-{branch}"), "").await;
        github.hub().change_pull(
            revert,
            "edited",
            json!({ "additions": added, "deletions": removed }),
        );
        site.hear(&github, |hub| hub.close_pull(revert, true)).await;
        assert_eq!(site.item(&key).await["git"]["state"], state);
    }
    let dana = site.board().await;
    has(&dana.page("").await, "Reverted after it was merged");
    dana.post(&format!("/items/{key}/tick"), &[]).await;
    site.reconcile().await;
    assert_eq!(site.item(&key).await["done"], true);
    assert!(!dana.page("").await.contains("Reverted after"));
}

#[tokio::test]
async fn red_ci_on_a_runs_own_commit_resumes_it() {
    let (site, github) = Connected::to_github(false).await;
    let (runner, key) =
        (crate::runs::Runner::of(&site.world), site.world.agent("planner").add("Export").await);
    site.board().await.post("/runs", &[("key", &key)]).await;
    let (round, exited) = (runner.take().await.unwrap(), json!({ "is": "exited" }));
    let number =
        site.open_pull(&github, Hub::WRITER, &format!("crewlist/{}", key.to_lowercase()), "").await;
    let head = github.hub().head(number);
    round.agent.post(&format!("items/{key}/tick"), json!({})).await.ok();
    assert_eq!(runner.end(&round, json!({ "commit": head }), exited.clone()).await, "done");
    site.hear(&github, |hub| hub.set_status(&head, "test", "failure")).await;
    let round = runner.take().await.unwrap();
    assert_eq!(round.why(), "check_failed");
    // The forge has yet to tell of the commit that mends it.
    assert_eq!(runner.end(&round, json!({ "commit": "1".repeat(40) }), exited).await, "done");
    assert!(runner.take().await.is_none());
}
