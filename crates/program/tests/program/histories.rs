//! Random histories in real git, against an oracle that looks for each task's lines by their tags.

use std::collections::BTreeMap;

use rand::prelude::*;
use testkit::{eventually, json};

use crate::kit::{Computer, Conversation, Desk, REMOTE, seeds};

const STEPS: usize = 24;
const PARTS: usize = 12;
const WORDS: [&str; 12] = [
    "amber", "birch", "cedar", "delta", "ember", "fjord", "grove", "heron", "ivory", "juniper",
    "kelp", "lotus",
];
/// Whatever a step leaves half done is given up, as a person would.
const TIDY: &str =
    "for step in rebase merge revert cherry-pick; do git $step --abort; done 2>/dev/null
test -z \"$(git ls-files -u)\" || git reset -q --merge";

struct Task {
    key: String,
    /// One in each of its lines, which a reviewer's edit keeps.
    tags: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Truth {
    OnMain,
    Somewhere,
    Nowhere,
}

struct Play {
    desk: Desk,
    agent: Conversation,
    random: StdRng,
    tasks: Vec<Task>,
    names: usize,
    log: Vec<String>,
}

impl Play {
    async fn new(seed: u64) -> Self {
        let desk = Desk::new().await;
        let shared = format!(
            "for n in $(seq 0 {PARTS}); do echo \"part $n:\"; seq -f \"  old $n.%g\" 4; done > shared.txt"
        );
        let start = format!(
            "{shared} && git add . && git commit -qm shared && {REMOTE} && git clone -q ../origin ../reviewer"
        );
        desk.computer.sh(&start).await;
        let agent = Conversation::start(&desk.computer, "claude").await;
        Self {
            desk,
            agent,
            random: StdRng::seed_from_u64(seed),
            tasks: Vec::new(),
            names: 0,
            log: Vec::new(),
        }
    }

    /// By the agent, whose hooks see it, or by a person.
    async fn run(&mut self, line: &str) {
        let line = format!("{{ {line}; }} || {{ {TIDY}; }}");
        let by_agent = self.random.random();
        self.log.push(format!(
            "{}: {}",
            if by_agent { "agent" } else { "person" },
            &line[..line.find(" || { for").unwrap_or(0)]
        ));
        if by_agent {
            self.agent.run(&line).await;
        } else {
            _ = self.agent.computer.shell(&line).await;
        }
    }

    fn new_name(&mut self) -> String {
        self.names += 1;
        format!("b{}", self.names)
    }

    async fn some_branch(&mut self) -> String {
        let all = self
            .desk
            .computer
            .sh("git for-each-ref --format='%(refname:short)' refs/heads/b*")
            .await;
        all.lines().choose(&mut self.random).unwrap_or("none").to_owned()
    }

    async fn write(&mut self, task: &mut Task) {
        let number = self.tasks.len();
        let mut lines = Vec::new();
        for _ in 0..self.random.random_range(1..4) {
            let words: Vec<_> = WORDS.choose_multiple(&mut self.random, 3).copied().collect();
            lines.push(format!("{} t{number}x{}x", words.join(" "), task.tags.len()));
            task.tags.push(format!("t{number}x{}x", task.tags.len()));
        }
        let line = match self.random.random_range(0..3) {
            0 => format!("printf '{}\\n' >> task{number}.py", lines.join("\\n")),
            1 => format!("sed -i '/^part {number}:/a {}' shared.txt", lines.join("\\n")),
            _ => format!(
                "sed -i '/  old {number}.2/d; /  old {number}.1/a {}' shared.txt",
                lines.join("\\n")
            ),
        };
        self.log.push(format!("write: {line}"));
        self.agent.run(&line).await;
    }

    async fn maybe(&mut self, chance: f64, line: &str) {
        if self.random.random_bool(chance) {
            self.run(line).await;
        }
    }

    async fn do_task(&mut self) {
        const COMMIT: &str = "git add -A && git commit -qm work";
        let key = self.desk.task_for(&mut self.agent, "Task").await;
        self.log.push(format!("claim {key}"));
        let (mut task, name) = (Task { key, tags: Vec::new() }, self.new_name());
        self.maybe(0.5, &format!("git checkout -qb {name}")).await;
        self.write(&mut task).await;
        if self.random.random_bool(0.25) {
            self.log.push("the session dies".to_owned());
            let next =
                Conversation::start(&self.agent.computer, ["claude", "codex"][self.names % 2])
                    .await;
            std::mem::replace(&mut self.agent, next).hang_up().await;
            eventually("the claim to go", async || {
                !self.desk.item(&task.key).await.contains("laimed by")
            })
            .await;
            self.agent.ok("claim", json!({ "key": task.key })).await;
        }
        if self.random.random() {
            self.maybe(0.5, COMMIT).await;
            self.maybe(0.2, "git fetch -q && git rebase -q --autostash origin/main").await;
            self.write(&mut task).await;
        }
        self.maybe(0.5, COMMIT).await;
        self.agent.tick(&task.key).await;
        self.log.push(format!("tick {} {:?}", task.key, task.tags));
        self.tasks.push(task);
        self.maybe(0.3, &format!("git checkout -qb {name}")).await;
        self.maybe(0.7, COMMIT).await;
    }

    async fn step(&mut self) {
        let (branch, other) = (self.some_branch().await, self.some_branch().await);
        let review = |line: &str| {
            format!(
                "git push -qf origin {branch} && (cd ~/reviewer && git fetch -qp && git reset -q --hard origin/main \
                 && {line} && git push -q origin HEAD:main)"
            )
        };
        let task = self.random.random_range(0..self.tasks.len().max(1));
        let edit = format!(
            "sed -i 's/.* t{task}x0x/reviewed t{task}x0x/' *.py shared.txt 2>/dev/null; true"
        );
        let squash = format!("git merge -q --squash origin/{branch}");
        let line = match self.random.random_range(0..22) {
            0..=4 if self.tasks.len() < PARTS => return self.do_task().await,
            5 => "git stash -qu".to_owned(),
            6 => "git stash pop -q".to_owned(),
            7 => "git checkout -q main && git pull -q --rebase".to_owned(),
            8 => format!("git checkout -q {branch}"),
            9 => format!("git push -qf origin {branch}"),
            10 => "git push -q origin main".to_owned(),
            11 => review(&format!("git merge -q --no-ff --no-edit origin/{branch}")),
            12 => review(&format!("{squash} && git commit -qm squash")),
            13 => review(&format!("{squash} && {{ {edit}; }} && git commit -qam squash")),
            14 => "(cd ~/reviewer && git fetch -q && git reset -q --hard origin/main \
                   && git log -1 --format=%s | grep -qv shared && git revert -m1 --no-edit HEAD && git push -q origin HEAD:main)"
                .to_owned(),
            15 => "git fetch -q && git rebase -q origin/main".to_owned(),
            16 => "git log -1 --format=%s HEAD~ | grep -q work && git rebase -q --onto HEAD~2 HEAD~".to_owned(),
            17 => format!("git checkout -q main; git branch -qD {branch}; git push -q origin :{branch}"),
            18 => format!("git checkout -q {other} && git merge -q --squash {branch} && git commit -qm stack"),
            19 => "git reset -q --hard && git clean -qfd".to_owned(),
            20 => {
                let name = self.new_name();
                self.agent.computer = self.desk.computer.clone();
                self.run(&format!("git worktree add -qb {name} ~/{name} origin/main")).await;
                self.agent.computer = self.desk.computer.at(&name);
                return;
            }
            _ => "git fetch -qp".to_owned(),
        };
        self.run(&line).await;
    }

    /// Holds each task's state against the truth, and gives both.
    async fn check(&self) -> Vec<(Truth, &'static str)> {
        let computer = &self.desk.computer;
        computer.ok(&["sync"]).await;
        let (fetched, shared) =
            (tags(computer, "origin/main").await, tags(&computer.at("origin"), "main").await);
        let anywhere = computer.sh(ANYWHERE).await;
        let listed = self.desk.onlooker.ok("list", json!({"status": "all"})).await.text;
        let mut found = Vec::new();
        for task in &self.tasks {
            let line = listed.lines().find(|line| line.contains(&task.key)).expect("its line");
            let item = self.desk.item(&task.key).await;
            let has_all = |tags: &str| task.tags.iter().all(|tag| tags.contains(tag));
            let truth = match task.tags.iter().any(|tag| anywhere.contains(tag)) {
                _ if has_all(&fetched) => Truth::OnMain,
                true => Truth::Somewhere,
                false => Truth::Nowhere,
            };
            let (said, is_right) = match () {
                () if item.contains("Git: done for everyone") => {
                    ("done", has_all(&fetched) || has_all(&shared))
                }
                () if line.contains("deleted unmerged") => ("lost", truth == Truth::Nowhere),
                () if line.contains("then reverted") => ("reverted", truth != Truth::OnMain),
                () => ("on a branch", true),
            };
            assert!(
                is_right,
                "{truth:?}, but:\n{item}\nin {:?}, after:\n{}",
                computer.home,
                self.log.join("\n")
            );
            found.push((truth, said));
        }
        found
    }
}

/// The tags on any branch here or on the remote, in any stash, and in any worktree.
const ANYWHERE: &str = r#"tags='t[0-9]*x[0-9]*x'
for tip in $(git for-each-ref --format='%(objectname)') $(git stash list --format='%H %H^3'); do git grep -oh $tags $tip; done 2>/dev/null
for tip in $(git -C ~/origin for-each-ref --format='%(objectname)'); do git -C ~/origin grep -oh $tags $tip; done
git worktree list --porcelain | sed -n 's/^worktree //p' | xargs grep -roh --exclude-dir=.git $tags; true"#;

async fn tags(computer: &Computer, commit: &str) -> String {
    computer.shell(&format!("git grep -oh 't[0-9]*x[0-9]*x' {commit}")).await.1
}

#[tokio::test]
async fn no_task_is_falsely_done_for_everyone_or_lost() {
    let mut tally: BTreeMap<(Truth, &str), usize> = BTreeMap::new();
    for seed in seeds(4) {
        let mut play = Play::new(seed).await;
        play.log.push(format!("seed {seed}"));
        play.do_task().await;
        for _ in 0..STEPS {
            play.step().await;
            if play.random.random_bool(0.3) {
                play.check().await;
            }
        }
        play.desk.computer.sh("git fetch -qp").await;
        for (index, found) in play.check().await.into_iter().enumerate() {
            *tally.entry(found).or_default() += 1;
            if matches!(found, (Truth::OnMain | Truth::Nowhere, "on a branch")) {
                println!("can't tell: seed {seed}, task {index}, {:?}", found.0);
            }
        }
    }
    println!("{tally:#?}");
    for told in [(Truth::OnMain, "done"), (Truth::Nowhere, "lost")] {
        assert!(tally.contains_key(&told), "it never said {told:?}");
    }
}
