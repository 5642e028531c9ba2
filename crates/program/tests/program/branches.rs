use testkit::json;

use crate::kit::{Conversation, Desk, has, lacks};

const WORK: &str = "git checkout -qb feat && echo two >> a.txt && git commit -qam one && echo x > c.txt && git add . && git commit -qm two";
const MAIN_MOVES: &str = "git checkout -q main && echo two >> b.txt && git commit -qam other";
const REMOTE: &str =
    "git init -q --bare ../origin && git remote add origin ../origin && git push -qu origin main";

struct Ticked {
    desk: Desk,
    claude: Conversation,
    key: String,
}

impl Ticked {
    async fn after(work: &str) -> Self {
        let desk = Desk::new().await;
        let mut claude = Conversation::start(&desk.computer, "claude").await;
        let key = desk.task_for(&mut claude, "Export").await;
        desk.computer.sh(work).await;
        claude.tick(&key).await;
        Self { desk, claude, key }
    }

    /// The task's git line after a person has run `line`.
    async fn then(&self, line: &str) -> String {
        // A sync that the tick started must not see the line half done.
        self.desk.computer.ok(&["sync"]).await;
        self.desk.computer.sh(line).await;
        self.desk.computer.ok(&["sync"]).await;
        let item = self.desk.item(&self.key).await;
        item.lines().find_map(|line| line.strip_prefix("Git: ")).unwrap_or_default().to_owned()
    }

    async fn news(&self) -> String {
        self.desk.onlooker.ok("news", json!({})).await.text
    }
}

#[tokio::test]
async fn work_reaches_the_default_branch_in_any_of_four_ways() {
    for merge in [
        format!("{MAIN_MOVES} && git merge -q --no-edit feat"),
        "git checkout -q main && git merge -q --ff-only feat".to_owned(),
        format!(
            "{MAIN_MOVES} && git cherry-pick main..feat && echo later >> a.txt && git commit -qam later"
        ),
        format!(
            "{MAIN_MOVES} && git merge -q --squash feat && git commit -qm all && echo later >> c.txt && git commit -qam later"
        ),
        format!(
            "{MAIN_MOVES} && git rebase -q main feat && git checkout -q main && git merge -q feat"
        ),
    ] {
        let ticked = Ticked::after(WORK).await;
        assert_eq!(ticked.then("true").await, "done on feat");
        assert_eq!(
            ticked.then(&format!("{merge} && git branch -qD feat")).await,
            "done for everyone",
            "{merge}"
        );
    }
}

#[tokio::test]
async fn a_push_and_a_merge_are_news_and_a_dependent_is_told_where_the_work_is() {
    let mut ticked = Ticked::after(&format!("{REMOTE} && {WORK}")).await;
    let onlooker = &ticked.desk.onlooker;
    let next = onlooker.ok("add", json!({"title": "Publish", "needs": [ticked.key]})).await.key();
    has(&onlooker.ok("claim", json!({ "key": next })).await.text, "done on feat");
    has(&onlooker.ok("list", json!({"status": "done"})).await.text, "(done on feat)");

    assert_eq!(ticked.then("git push -qu origin feat").await, "done on feat, pushed");
    ticked.claude.hears("feat was pushed").await;
    let elsewhere = "git clone -qb main ../origin ../other && git -C ../other merge -q origin/feat && git -C ../other push -q && git fetch -q";
    ticked.desk.computer.sh(elsewhere).await;
    ticked.desk.computer.ok(&["sync"]).await;
    has(&ticked.news().await, "done for everyone");
}

#[tokio::test]
async fn work_on_the_default_branch_is_everyones_once_pushed() {
    let ticked = Ticked::after(&format!("{REMOTE} && echo two >> a.txt")).await;
    assert_eq!(ticked.then("git push -q").await, "done on main");
    assert_eq!(ticked.then("git commit -qam work").await, "done on main");
    assert_eq!(ticked.then("git push -q").await, "done for everyone");

    for nowhere_to_go in ["echo two >> a.txt", "git checkout -q --detach && echo two >> a.txt"] {
        assert_eq!(Ticked::after(nowhere_to_go).await.then("true").await, "");
    }
}

#[tokio::test]
async fn work_ticked_before_its_commit_is_followed() {
    let ticked = Ticked::after("git checkout -qb feat && echo two >> a.txt").await;
    let all_at_once =
        "git commit -qam work && git checkout -q main && git merge -q feat && git branch -qd feat";
    assert_eq!(ticked.then(all_at_once).await, "done for everyone");
}

#[tokio::test]
async fn files_left_out_of_a_commit_do_not_hide_its_merge() {
    let ticked = Ticked::after(&format!("{WORK} && touch test.log")).await;
    assert_eq!(ticked.then("git checkout -q main && git merge -q feat").await, "done for everyone");
}

#[tokio::test]
async fn a_merged_pull_request_counts_only_if_it_had_the_work() {
    let ticked = Ticked::after(WORK).await;
    let computer = &ticked.desk.computer;
    for (state, last, expected) in [
        ("OPEN", "feat~", "done on feat"),
        ("MERGED", "feat~", "done on feat"),
        ("MERGED", "feat", "done for everyone"),
    ] {
        let mut pull = computer.pull("pr-list-no-checks", last).await;
        pull["state"] = json!(state);
        computer.gh_answers("list", &json!([pull]));
        assert_eq!(ticked.then("true").await, expected, "{state} at {last}");
    }
}

#[tokio::test]
async fn in_doubt_nothing_is_said() {
    let gone = "git checkout -q main && git branch -qD feat";
    for (work, then, expected) in [
        (WORK, "git branch -m feat export", "done on export"),
        (WORK, &format!("git branch keep && {gone}"), "done on feat"),
        (WORK, &format!("git rev-parse main > .git/shallow && {gone}"), "done on feat"),
        (WORK, "git reset -q --hard main", "done on feat"),
        ("git checkout -qb feat", MAIN_MOVES, "done on feat"),
        ("git checkout -qb feat", gone, "done on feat"),
        ("git checkout -qb feat && echo two >> a.txt", gone, "done on feat"),
    ] {
        assert_eq!(Ticked::after(work).await.then(then).await, expected, "{work}, then {then}");
    }

    let ticked = Ticked::after(WORK).await;
    ticked.desk.computer.sh("git clone -qb main --single-branch . ../other").await;
    let other = ticked.desk.computer.at("other");
    other.ok(&["init"]).await;
    other.ok(&["sync"]).await;
    assert_eq!(ticked.then("true").await, "done on feat");
}

#[tokio::test]
async fn work_deleted_unmerged_no_longer_counts() {
    let mut ticked = Ticked::after(WORK).await;
    let key = ticked.key.clone();
    let next =
        ticked.desk.onlooker.ok("add", json!({"title": "Publish", "needs": [key]})).await.key();
    assert_eq!(
        ticked.then(&format!("{MAIN_MOVES} && git branch -qD feat")).await,
        "feat was deleted unmerged"
    );
    ticked.claude.hears("deleted unmerged").await;
    has(&ticked.desk.item(&next).await, &format!("waits on {key}"));
    let refusal = ticked.claude.call("tick", json!({"key": key, "force": true})).await;
    has(&refusal, "Refused:");
    has(&refusal, "board");

    ticked.claude.ok("tick", json!({"key": key, "done": false})).await;
    ticked.claude.tick(&key).await;
    has(&ticked.desk.item(&key).await, "Redone after feat was deleted unmerged");
    lacks(&ticked.desk.item(&next).await, "waits on");
}
