use testkit::{Value, json};

use crate::kit::{Conversation, Desk, REMOTE, has};

/// A desk with a task that was ticked on the branch `fix`, and that task's key.
async fn ticked() -> (Desk, String) {
    let desk = Desk::new().await;
    let mut claude = Conversation::start(&desk.computer, "claude").await;
    let key = desk.task_for(&mut claude, "Export").await;
    desk.computer.sh("git checkout -qb fix && echo two >> a.txt && git commit -qam fix").await;
    claude.tick(&key).await;
    (desk, key)
}

/// The task's line about its pull request, once `gh` lists these.
async fn shown(desk: &Desk, key: &str, pulls: Value) -> String {
    desk.computer.gh_answers("list", &pulls);
    desk.computer.ok(&["sync"]).await;
    let item = desk.item(key).await;
    item.lines().find_map(|line| line.strip_prefix("  Pull request ")).unwrap_or_default().into()
}

fn job(workflow: &str, conclusion: &str, from: u32, to: u32) -> Value {
    let at = |minute| format!("2026-01-01T05:{minute:02}:00Z");
    json!({"__typename": "CheckRun", "name": "test", "workflowName": workflow, "status": "COMPLETED",
        "conclusion": conclusion, "startedAt": at(from), "completedAt": at(to)})
}

#[tokio::test]
async fn only_the_latest_run_of_a_job_counts() {
    let (desk, key) = ticked().await;
    let mut pull = desk.computer.pull("pr-list", "fix").await;
    let failed = job("CI", "FAILURE", 0, 5);
    for (jobs, expected) in [
        (json!([failed, job("CI", "SUCCESS", 6, 9)]), "CI green"),
        (json!([failed, job("CI", "SUCCESS", 1, 9)]), "CI red: test"),
        (json!([job("CI", "CANCELLED", 0, 2), job("CI", "SUCCESS", 1, 9)]), "CI green"),
        (json!([failed, job("Nightly", "SUCCESS", 6, 9)]), "CI red: test"),
        (json!([failed, job("CI", "", 6, 0)]), "CI pending"),
        (json!([failed, job("CI", "SKIPPED", 6, 6)]), "CI red: test"),
        (
            json!([{"__typename": "StatusContext", "context": "ci/x", "state": "ERROR"}]),
            "CI red: ci/x",
        ),
        (Value::Null, "no CI"),
    ] {
        pull["statusCheckRollup"] = jobs;
        assert_eq!(
            shown(&desk, &key, json!([pull])).await,
            format!("#7: draft, {expected}"),
            "{pull}"
        );
    }
}

#[tokio::test]
async fn a_failure_past_the_hundred_listed_jobs_is_seen() {
    let (desk, key) = ticked().await;
    let mut jobs = vec![job("CI", "SUCCESS", 0, 5); 100];
    let mut pull = desk.computer.pull("pr-list", "fix").await;
    pull["statusCheckRollup"] = json!(jobs);
    let listed = json!([pull]);
    assert_eq!(shown(&desk, &key, listed.clone()).await, "");

    jobs.push(job("Last", "FAILURE", 0, 5));
    pull["statusCheckRollup"] = json!(jobs);
    desk.computer.gh_answers("view", &pull);
    assert_eq!(shown(&desk, &key, listed).await, "#7: draft, CI red: test");
}

#[tokio::test]
async fn a_strangers_branch_of_the_same_name_is_not_the_tasks() {
    let (desk, key) = ticked().await;
    let mut own = desk.computer.pull("pr-list-no-checks", "fix").await;
    own["isCrossRepository"] = json!(true);
    let mut strangers = own.clone();
    (strangers["number"], strangers["headRefOid"]) = (json!(8), json!("a".repeat(40)));
    assert_eq!(shown(&desk, &key, json!([strangers])).await, "");
    assert_eq!(shown(&desk, &key, json!([strangers, own])).await, "#7: draft, no CI");
}

#[tokio::test]
async fn forced_colours_do_not_hide_a_pull_request() {
    let (desk, key) = ticked().await;
    desk.computer.ok(&["sync"]).await;
    desk.computer.gh_answers("list", &json!([desk.computer.pull("pr-list", "fix").await]));
    let sync = desk.computer.crewlist(&["sync"]).env("CLICOLOR_FORCE", "1").output().await.unwrap();
    assert!(sync.status.success(), "{sync:?}");
    has(&desk.item(&key).await, "Pull request #7");
}

#[tokio::test]
async fn a_stacked_pull_request_is_done_on_its_parent_until_that_is_merged() {
    let desk = Desk::new().await;
    let parent = "git checkout -qb parent && echo base >> b.txt && git commit -qam base";
    desk.computer.sh(&format!("{REMOTE} && {parent} && git push -qu origin parent")).await;
    let mut claude = Conversation::start(&desk.computer, "claude").await;
    let key = desk.task_for(&mut claude, "Export").await;
    claude.run("git checkout -qb child && echo two >> a.txt && git commit -qam fix && git push -qu origin child").await;
    claude.tick(&key).await;

    let mut pull = desk.computer.pull("pr-list-no-checks", "child").await;
    (pull["state"], pull["baseRefName"]) = (json!("MERGED"), json!("parent"));
    desk.computer.script("gh", r#"test "$4" = child && cat ~/gh-list.json || echo []"#);
    desk.computer.gh_answers("list", &json!([pull]));
    assert_eq!(desk.git(&key).await, "done on parent, pushed");
    for (line, expected) in [
        (
            "git checkout -q parent && git merge -q --squash child && git commit -qm child",
            "done on parent, pushed",
        ),
        (
            "git push -q && git branch -qD child && git push -q origin :child",
            "done on parent, pushed",
        ),
        (
            "git checkout -q main && git merge -q --squash parent && git commit -qm all && git push -q",
            "done for everyone",
        ),
    ] {
        desk.computer.sh(line).await;
        assert_eq!(desk.git(&key).await, expected, "{line}");
    }
}

#[tokio::test]
async fn a_branch_pushed_under_another_name_has_its_pull_request() {
    let (desk, key) = ticked().await;
    desk.computer.script("gh", r#"test "$4" = dana/export && cat ~/gh-list.json || echo []"#);
    desk.computer.sh(&format!("{REMOTE} && git push -q origin fix:dana/export")).await;
    let mut pull = desk.computer.pull("pr-list-no-checks", "fix").await;
    assert_eq!(shown(&desk, &key, json!([pull])).await, "#7: draft, no CI");
    assert_eq!(desk.git(&key).await, "done on fix, pushed");

    pull["state"] = json!("MERGED");
    desk.computer.sh("git push -q origin :dana/export").await;
    assert_eq!(shown(&desk, &key, json!([pull])).await, "#7: merged, no CI");
    assert_eq!(desk.git(&key).await, "done for everyone");
}
