//! `crewlist run`: the course of a run, and its worktree.

use testkit::{eventually, json};

use crate::kit::runner::{FINISHES, Runner};
use crate::kit::{Browser, Desk, REMOTE, has, lacks};

#[tokio::test]
async fn a_task_starts_from_the_work_that_it_needs_and_the_checkout_is_left_alone() {
    let desk = Desk::new().await;
    let (computer, planner) = (&desk.computer, &desk.onlooker);
    computer.script("agent", FINISHES);
    computer.sh(REMOTE).await;
    computer.sh(r#"printf '[run]\nsetup = "echo x >> ~/set-ups"\npush = true\n' >> .crewlist.toml; git commit -qam runs"#).await;
    computer.ok(&["init"]).await;
    computer.sh("echo mine > a.txt").await;
    let before = computer.sh("git status --short; git rev-parse HEAD origin/main").await;
    let add = async |title: &str, needs: &[&str]| {
        planner
            .ok("add", json!({ "title": title, "needs": needs, "section": "Tonight" }))
            .await
            .key()
    };
    planner.ok("section", json!({ "name": "Tonight" })).await;
    let (one, two) = (add("One", &[]).await, add("Two", &[]).await);
    let both = add("Both", &[&one, &two]).await;
    let other = planner.add("Not released").await;

    let (ended_well, said) =
        Runner::start(computer, &["--section", "tonight", "--jobs", "2"]).ended().await;
    assert!(ended_well, "{said}");
    has(&said, &format!("{both} is done"));
    assert!(desk.run_of(&other).await.is_null());
    let run = desk.run_of(&both).await;
    let branch = run["branch"].as_str().unwrap();
    let files = computer.sh(&format!("git ls-tree --name-only origin/{branch}")).await;
    [&one, &two, &both].iter().for_each(|key| has(&files, &format!("{key}.txt")));
    assert_eq!(computer.lines("set-ups").len(), 3);
    assert_eq!(computer.sh("git status --short; git rev-parse HEAD origin/main").await, before);
    has(&computer.ok(&["run", "logs", &both]).await, &both);
    has(&Browser::at(&desk).await.page("/p/acme/ledger/runs").await, branch);

    // Only the merged one's worktree goes, and not even that while it holds a stray file.
    let folder = |key: &str| format!("~/.crewlist/runs/*/worktrees/{}", key.to_lowercase());
    let merges =
        [&one, &two].map(|key| format!("git merge -q --no-edit crewlist/{}", key.to_lowercase()));
    computer
        .sh(&format!(
            "{} && git push -q && cd {} && touch stray",
            merges.join(" && "),
            folder(&two)
        ))
        .await;
    for key in [&one, &two] {
        Browser::at(&desk)
            .await
            .post(&format!("/p/acme/ledger/items/{key}/review"), &[("accepted", "true")])
            .await;
    }
    let _runner = Runner::start(computer, &[]);
    eventually("its removal", async || {
        computer.shell(&format!("test -d {}", folder(&one))).await.0 != 0
    })
    .await;
    computer.sh(&format!("sleep 1; test -d {} && test -d {}", folder(&two), folder(&both))).await;
}

#[tokio::test]
async fn a_question_parks_a_run_and_its_answer_or_a_reopening_resumes_it() {
    let desk = Desk::new().await;
    let (computer, browser) = (&desk.computer, Browser::at(&desk).await);
    let asks = "crewlist add --json --kind question 'Tabs?' > ~/asked; echo \"$CREWLIST_TOKEN\" > ~/token; echo half > half.txt";
    computer.script("agent", &format!("if test -f half.txt; then {FINISHES}; else {asks}; fi"));
    let key = desk.onlooker.add("Indent").await;
    let _runner = Runner::start(computer, &[]);
    desk.start(&key).await;
    let run = desk.run_becomes(&key, "waiting", "it asked Q-").await;
    let question = run["cause"].as_str().unwrap().rsplit(' ').next().unwrap().to_owned();

    // The claim outlasts a lease, and the credential has ended with the process.
    desk.world.advance(std::time::Duration::from_secs(7200)).await;
    has(&desk.onlooker.call("claim", json!({ "key": key })).await.text, "command");
    assert_eq!(desk.world.script(&computer.lines("token")[0]).get("items").await.status, 401);

    browser.post(&format!("/p/acme/ledger/items/{question}/answer"), &[("answer", "Tabs")]).await;
    assert_eq!(desk.run_becomes(&key, "done", "").await["rounds"], 2);
    browser.post(&format!("/p/acme/ledger/items/{key}/reopen"), &[("reason", "Once more")]).await;
    eventually("a third round", async || desk.run_of(&key).await["rounds"] == 3).await;
    assert_eq!(desk.run_becomes(&key, "done", "").await["id"], run["id"]);

    let dana = desk.world.script(&desk.world.cast.dana.admin_token);
    let export = dana.get("export").await.ok();
    assert_eq!(export["items"][0]["runs"][0]["rounds"], 3);
    let events = dana.get("events").await.ok();
    let ran = events["events"].as_array().unwrap().iter().filter(|it| it["type"] == "ran");
    let states = Vec::from_iter(ran.map(|it| it["details"]["state"].as_str().unwrap())).join(" ");
    assert_eq!(states, "queued working waiting queued working done queued working done");
    let query = r#"{ organization(slug: "acme") { project(slug: "ledger") {
        runs { nodes { state usage { seconds dollars } } } runners { nodes { agent } } runUsage { seconds } } } }"#;
    let project = dana.data(query).await["organization"]["project"].take();
    let run = &project["runs"]["nodes"][0];
    assert_eq!((&run["state"], &run["usage"]["dollars"]), (&json!("DONE"), &json!(null)));
    assert_eq!(project["runUsage"]["seconds"], run["usage"]["seconds"]);
    assert_eq!(project["runners"]["nodes"], json!([{ "agent": "command" }]));
    lacks(&desk.onlooker.ok("news", json!({})).await.text, "Run 1");
}

#[tokio::test]
async fn subtasks_that_a_run_adds_get_runs_and_it_goes_on_after_them() {
    let desk = Desk::new().await;
    let (computer, key) = (&desk.computer, desk.onlooker.add("Big").await);
    let splits = format!("echo plan > plan.txt; crewlist add --parent {key} Part");
    computer.script("agent", &format!("if test -f plan.txt; then {FINISHES}; else {splits}; fi"));
    let (ended_well, said) = Runner::start(computer, &[&key]).ended().await;
    assert!(ended_well, "{said}");
    let starts = computer.lines("starts");
    assert_eq!(starts, [&*key, &*starts[1], &*key], "{said}");
    has(
        &computer.sh(&format!("git ls-tree --name-only crewlist/{}", key.to_lowercase())).await,
        &starts[1],
    );
}

#[tokio::test]
async fn a_run_that_never_ticks_fails_after_three_rounds_and_can_be_tried_again() {
    let desk = Desk::new().await;
    let (computer, key) = (&desk.computer, desk.onlooker.add("Hard").await);
    computer.script("agent", "echo kept >> log.txt; echo \"My token is $CREWLIST_TOKEN, in /home/dev/x, password: hunter2\"");
    let (ended_well, said) = Runner::start(computer, &[&key]).ended().await;
    assert!(!ended_well, "{said}");
    let run = desk.run_becomes(&key, "failed", "without a tick").await;
    assert_eq!(
        (&run["rounds"], &run["said"]),
        (&json!(3), &json!("My token is *** in *** password: ***"))
    );
    let needs_you = Browser::at(&desk).await.page("/p/acme/ledger").await;
    has(&needs_you, "The agent ended without a tick");
    has(&needs_you, "Try again");

    computer.script("agent", FINISHES);
    desk.start(&key).await;
    assert!(Runner::start(computer, &["--until-empty"]).ended().await.0);
    let run = desk.run_becomes(&key, "done", "").await;
    assert_eq!(
        computer.sh(&format!("git show {}:log.txt", run["commit"].as_str().unwrap())).await,
        "kept\n".repeat(3)
    );
    lacks(&Browser::at(&desk).await.page("/p/acme/ledger").await, "Try again");
}

#[tokio::test]
async fn ticked_work_gets_one_draft_pull_request_if_the_repository_asks() {
    let desk = Desk::new().await;
    let (computer, key) = (&desk.computer, desk.onlooker.add("--base=x $(touch ~/owned)").await);
    computer.script("agent", FINISHES);
    computer.script(
        "gh",
        r#"case $2 in create) printf '%s\n' "$@" >> ~/created;; *) echo '[]';; esac"#,
    );
    computer.sh(&format!("printf '[run]\\npull_request = true\\n' >> .crewlist.toml; git commit -qam runs; {REMOTE}")).await;
    has(&computer.fails(&["run", "--command", "true"]).await, "has changed");
    has(&computer.ok(&["init"]).await, "draft pull request");
    assert!(Runner::start(computer, &[&key]).ended().await.0);
    let created = computer.lines("created");
    assert_eq!(
        created[..6],
        [
            "pr",
            "create",
            "--draft",
            "--head",
            &format!("crewlist/{}", key.to_lowercase()),
            &format!("--title={key} --base=x $(touch ~/owned)")
        ]
    );
    assert!(!computer.home.join("owned").exists());
}

#[tokio::test]
async fn long_words_a_detached_head_and_ignored_output_all_come_through() {
    let desk = Desk::new().await;
    let (computer, keys) =
        (&desk.computer, [desk.onlooker.add("Report").await, desk.onlooker.add("Stray").await]);
    computer.sh("echo out > .gitignore; git add .; git commit -qm Ignore").await;
    computer.script(
        "agent",
        "echo precious > out; crewlist tick $CREWLIST_TASK; yes größer | head -99 | xargs",
    );
    assert!(Runner::start(computer, &[&keys[0]]).ended().await.0);
    has(desk.run_of(&keys[0]).await["said"].as_str().unwrap(), "größer größer");
    computer.script(
        "agent",
        &format!("sleep 1; git checkout -q --detach; {FINISHES}; git add .; git commit -qm Away"),
    );
    assert!(Runner::start(computer, &[&keys[1]]).ended().await.0);
    has(&computer.sh(&format!("git log crewlist/{}", keys[1].to_lowercase())).await, "Away");
    assert_eq!(computer.sh("cat ~/.crewlist/runs/*/worktrees/*/out").await, "precious\n");
}

#[tokio::test]
async fn a_push_that_failed_is_tried_again_without_the_agent() {
    let desk = Desk::new().await;
    let (computer, key) = (&desk.computer, desk.onlooker.add("Export").await);
    computer.script("agent", FINISHES);
    computer.sh("printf '[run]\\npush = true\\n' >> .crewlist.toml; git commit -qam runs").await;
    computer.ok(&["init"]).await;
    has(&Runner::start(computer, &[&key]).ended().await.1, "has failed: there is no remote");
    computer.sh(REMOTE).await;
    assert!(Runner::start(computer, &[&key]).ended().await.0);
    has(&computer.sh("git branch -r").await, &key.to_lowercase());
    assert_eq!(computer.lines("starts").len(), 1);
}
