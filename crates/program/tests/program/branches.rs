use testkit::json;

use crate::kit::{Browser, Conversation, Desk, REMOTE, has, lacks};

const WORK: &str = "git checkout -qb feat && echo two >> a.txt && git commit -qam one && echo x > c.txt && git add . && git commit -qm two";
const MAIN_MOVES: &str = "git checkout -q main && echo two >> b.txt && git commit -qam other";
const GONE: &str = "git checkout -q main && git branch -qD feat";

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
        self.desk.git(&self.key).await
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

    let without_remote = Ticked::after("echo two >> a.txt").await;
    assert_eq!(without_remote.then("true").await, "done on main");
    assert_eq!(without_remote.then("git commit -qam work").await, "done for everyone");

    let merged_here = Ticked::after(&format!("{REMOTE} && {WORK}")).await;
    let merge = "git checkout -q main && git merge -q feat && git branch -qd feat";
    assert_eq!(merged_here.then(merge).await, "done on main");
}

#[tokio::test]
async fn work_that_is_branched_after_its_tick_is_done_on_that_branch() {
    let ticked = Ticked::after(&format!("{REMOTE} && echo two >> a.txt")).await;
    let branch = "git checkout -qb feat && git commit -qam work && git push -qu origin feat";
    assert_eq!(ticked.then(branch).await, "done on feat, pushed");
    assert_eq!(ticked.then(&format!("{MAIN_MOVES} && git push -q")).await, "done on feat, pushed");
    let delete = "git branch -qD feat && git push -q origin :feat";
    assert_eq!(ticked.then(delete).await, "work on feat was deleted unmerged");
}

#[tokio::test]
async fn a_task_that_changed_nothing_is_not_followed() {
    for nothing in ["true", "git checkout -qb feat", "echo x > scratch.py && rm scratch.py"] {
        assert_eq!(Ticked::after(nothing).await.then(MAIN_MOVES).await, "", "{nothing}");
    }
}

#[tokio::test]
async fn every_kind_of_change_is_known_again() {
    for change in [
        "git rm -q a.txt",
        "git mv a.txt z.txt",
        "chmod +x a.txt",
        ": > a.txt",
        "echo one >> a.txt",
        "sed -i 's/^/  /' a.txt",
        "printf 'a\\0b' > picture.bin",
        "touch empty",
        "ln -s a.txt link",
        "echo x > 'two words \"é\".txt'",
    ] {
        let ticked = Ticked::after(&format!("git checkout -qb feat && {change}")).await;
        let commit = format!("git add -A && git commit -qm work && {MAIN_MOVES}");
        assert_eq!(ticked.then(&commit).await, "done on feat", "{change}");
        let squash = "git merge -q --squash feat && git commit -qm all && git branch -qD feat";
        assert_eq!(ticked.then(squash).await, "done for everyone", "{change}");
        let revert = "git revert --no-edit HEAD";
        assert_eq!(ticked.then(revert).await, "work on feat was merged, then reverted", "{change}");
    }
}

#[tokio::test]
async fn a_squash_counts_though_a_reviewer_changed_a_line() {
    let work = "git checkout -qb feat && seq -f 'line %g' 4 >> a.txt && git commit -qam work";
    let squash = "git checkout -q main && git merge -q --squash feat";
    for review in [
        format!("{squash} && sed -i 's/line 3/better/' a.txt"),
        format!("sed -i 's/line 3/better/' a.txt && git commit -qam review && {squash}"),
        format!("sed -i '/line 3/d' a.txt && git commit -qam review && {squash}"),
        format!("sed -i 's/line/row/' a.txt && git commit -qam review && {squash}"),
    ] {
        let then = format!("{review} && git commit -qam all && git branch -qD feat");
        assert_eq!(Ticked::after(work).await.then(&then).await, "done for everyone", "{review}");
    }
}

#[tokio::test]
async fn a_part_of_the_work_is_not_all_of_it() {
    for part in [
        "git checkout -q main && git merge -q feat~",
        "git checkout -q main && git merge -q feat~ && git branch -qD feat",
        "git checkout -q main && git merge -q -s ours --no-edit feat && git branch -qD feat",
    ] {
        assert_eq!(Ticked::after(WORK).await.then(part).await, "done on feat", "{part}");
    }
}

#[tokio::test]
async fn of_two_tasks_on_a_branch_only_the_one_that_was_dropped_is_lost() {
    let mut ticked =
        Ticked::after("git checkout -qb feat && echo first >> a.txt && git commit -qam one").await;
    let second = ticked.desk.task_for(&mut ticked.claude, "Import").await;
    ticked.claude.run("echo second >> b.txt && git commit -qam two").await;
    ticked.claude.tick(&second).await;
    let drop = "git rebase -q --onto main feat~ && git checkout -q main && git merge -q feat";
    assert_eq!(ticked.then(drop).await, "work on feat was deleted unmerged");
    assert_eq!(ticked.desk.git(&second).await, "done for everyone");
}

#[tokio::test]
async fn a_revert_shows_in_needs_you_until_the_work_is_back() {
    for undo in
        ["git revert -m1 --no-edit HEAD", "git revert -m1 -n HEAD && git commit -qm 'Not yet'"]
    {
        let mut ticked = Ticked::after(WORK).await;
        let merge = "git checkout -q main && git merge -q --no-ff --no-edit feat";
        assert_eq!(ticked.then(merge).await, "done for everyone");
        assert_eq!(ticked.then(undo).await, "work on feat was merged, then reverted");
        let browser = Browser::at(&ticked.desk).await;
        has(&browser.page("/p/acme/ledger").await, "Reverted after it was merged");
        ticked
            .claude
            .hears("no longer counts as done: work on feat was merged, then reverted")
            .await;

        assert_eq!(ticked.then("git revert --no-edit HEAD").await, "done for everyone");
        lacks(&browser.page("/p/acme/ledger").await, "Reverted after");
    }
}

#[tokio::test]
async fn merged_work_that_is_built_on_stays_done() {
    let ticked = Ticked::after(WORK).await;
    assert_eq!(ticked.then("git checkout -q main && git merge -q feat").await, "done for everyone");
    for later in ["sed -i s/two/three/ a.txt", "git mv c.txt d.txt", "git rm -q a.txt b.txt d.txt"]
    {
        let then = format!("{later} && git commit -qam later");
        assert_eq!(ticked.then(&then).await, "done for everyone", "{later}");
    }
}

#[tokio::test]
async fn another_computer_sees_a_merge_and_its_revert_and_one_that_is_behind_says_nothing() {
    let ticked = Ticked::after(&format!("{REMOTE} && {WORK} && git push -qu origin feat")).await;
    assert_eq!(ticked.then("git clone -q ../origin ../other").await, "done on feat, pushed");
    let other = ticked.desk.computer.at("other");
    other.ok(&["init"]).await;
    for (line, expected) in [
        ("git merge -q --squash origin/feat && git commit -qm all", "Git: done for everyone"),
        ("git revert --no-edit HEAD", "Git: work on feat was merged, then reverted"),
    ] {
        ticked.desk.computer.sh("git fetch -q").await;
        other.sh(&format!("{line} && git push -q")).await;
        other.ok(&["sync"]).await;
        ticked.desk.computer.ok(&["sync"]).await;
        has(&ticked.desk.item(&ticked.key).await, expected);
    }
}

#[tokio::test]
async fn work_that_may_have_been_merged_on_the_remote_is_not_lost_before_a_fetch() {
    let ticked = Ticked::after(&format!("{REMOTE} && {WORK} && git push -qu origin feat")).await;
    let elsewhere = "git clone -q ../origin ../other && (cd ../other && git merge -q --squash origin/feat \
                     && git commit -qm all && git push -q)";
    let then = format!("{elsewhere} && git push -q origin :feat && {GONE}");
    assert_eq!(ticked.then(&then).await, "done on feat, pushed");
    assert_eq!(ticked.then("git fetch -q").await, "done for everyone");
}

#[tokio::test]
async fn a_finished_task_shows_its_commits_its_size_and_its_diff() {
    let ticked =
        Ticked::after(&format!("{REMOTE} && {WORK} && echo uno > b.txt && git commit -qam three"))
            .await;
    let computer = &ticked.desk.computer;
    let ids = computer.sh("git rev-parse main feat~2 feat~ feat").await;
    let ids: Vec<&str> = ids.lines().collect();
    let forge =
        "git push -q origin feat:main && git remote set-url origin git@github.com:acme/pebble.git";
    assert_eq!(ticked.then(forge).await, "done for everyone");
    let link = format!("https://github.com/acme/pebble/compare/{}...{}", ids[0], ids[3]);
    let short = ids[1..].iter().map(|id| &id[..7]).collect::<Vec<_>>().join(", ");
    let expected = format!("Changes on feat: +3 −1 in 3 commits ({short}): {link}");
    has(&ticked.desk.item(&ticked.key).await, &expected);
    has(&computer.ok(&["list", &ticked.key]).await, &format!("+3 −1 in 3 commits {link}"));
    has(&Browser::at(&ticked.desk).await.page("/p/acme/ledger/review").await, &link);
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
    let uncommitted = "git checkout -qb feat && echo two >> a.txt";
    for (work, then, expected) in [
        (WORK, "git branch -m feat export", "done on export"),
        (WORK, &format!("git branch keep && {GONE}"), "done on keep"),
        (WORK, &format!("git tag keep && {GONE}"), "done on feat"),
        (WORK, &format!("git rev-parse main > .git/shallow && {GONE}"), "done on feat"),
        (WORK, "git reset -q main", "done on feat"),
        (uncommitted, GONE, "done on main"),
        (uncommitted, &format!("git stash -q && {GONE}"), "done on feat"),
        (uncommitted, "sed -i s/two/deux/ a.txt", "done on feat"),
        ("git checkout -qb feat && echo new > c.txt", "mv c.txt d.txt", "done on feat"),
        ("git checkout -q --detach && echo two >> a.txt", "true", "done on a detached head"),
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
        "work on feat was deleted unmerged"
    );
    ticked.claude.hears("deleted unmerged").await;
    has(&ticked.desk.item(&next).await, &format!("waits on {key}"));
    let refusal = ticked.claude.call("tick", json!({"key": key, "force": true})).await;
    has(&refusal, "Refused:");
    has(&refusal, "board");

    ticked.claude.ok("tick", json!({"key": key, "done": false})).await;
    ticked.claude.tick(&key).await;
    has(&ticked.desk.item(&key).await, "Redone after work on feat was deleted unmerged");
    lacks(&ticked.desk.item(&next).await, "waits on");
}
