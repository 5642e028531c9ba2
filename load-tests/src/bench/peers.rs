//! The same three calls among the same 1,000 tasks, beside Backlog.md and Task Master.
//!
//! The peers answer over a pipe and do not sync their files; Crewlist answers over HTTP and does.

use std::{fs, path::Path};

use testkit::{Agent, Value, json, scratch_folder};

use super::{
    Options,
    measure::{call, median, timed},
    stdio::{StdioServer, confined},
    table::{Pair, Table, Target},
    tasks::title,
};
use crate::{
    rig::{Rig, connect},
    site::Site,
};

const TASKS: usize = 1000;
/// One task in this many is open: 50 in all.
const OPEN_EVERY: usize = 20;
const DESCRIPTION: &str = "It misbehaves when two requests arrive together. Reproduce it with a \
    test, correct the cause, and note the change in the changelog, so that users can find it later.";

#[derive(Clone, Copy)]
enum Step {
    List,
    /// Changes a done task, so that the 50 listed stay the same.
    Update,
    Add,
}

enum Product {
    Crewlist { agent: Agent, done: Vec<String> },
    Backlog(StdioServer),
    TaskMaster { server: StdioServer, root: String },
}

pub async fn run(rig: &Rig, options: &Options, table: &mut Table) {
    let installed = options.peers.as_ref().expect("--peers");
    let modules = installed.join("node_modules").canonicalize().expect("the peers' node_modules");
    let site = Site::new(rig).await;
    let node = site.installation.serve().await;
    let agent = site.agent(&node.url, &site.teams(1, 1).await[0], "claude");
    let mut products =
        [crewlist(agent).await, backlog(&modules).await, task_master(&modules).await];
    site.settle().await;

    let calls = options.size(11, 1);
    for (name, step, target) in [
        ("`list` of 50", Step::List, 10.0),
        ("An update", Step::Update, 8.0),
        ("An add", Step::Add, 6.0),
    ] {
        let mut rounds = Vec::new();
        for round in 0..usize::from(options.rounds) {
            let mut medians = Vec::new();
            for product in &mut products {
                let mut times = Vec::new();
                for n in (round * (calls + 1)..).take(calls + 1) {
                    times.push(timed(product.take(step, n)).await);
                }
                // The first call only warms up.
                medians.push(median(times.split_off(1)));
            }
            rounds.push(Pair { measured: medians[1].min(medians[2]), beside: medians[0] });
        }
        let name = format!("{name} among 1,000 tasks: the faster peer, beside Crewlist");
        table.ratio(&name, rounds, "ms", Target::AtLeast(target));
    }
    table.note("… of which Crewlist's wait for the disk, in a write", sync_time(&site).await, "ms");
}

impl Product {
    async fn take(&mut self, step: Step, n: usize) {
        let (new, done_id) = (title(TASKS + 1 + n), n % (TASKS / OPEN_EVERY) * OPEN_EVERY + 1);
        let (tool, arguments) = match (&*self, step) {
            (Self::Crewlist { .. }, Step::List) => ("list", json!({ "limit": 50 })),
            (Self::Crewlist { done, .. }, Step::Update) => (
                "edit",
                json!({ "key": done[n % done.len()], "fields": { "stage": n.to_string() } }),
            ),
            (Self::Crewlist { .. }, Step::Add) => {
                ("add", json!({ "title": new, "body": DESCRIPTION }))
            }
            (Self::Backlog(_), Step::List) => {
                ("task_list", json!({ "status": "To Do", "limit": 50 }))
            }
            (Self::Backlog(_), Step::Update) => {
                let status = ["In Progress", "Done"][n * OPEN_EVERY / TASKS % 2];
                ("task_edit", json!({ "id": format!("TASK-{done_id}"), "status": status }))
            }
            (Self::Backlog(_), Step::Add) => {
                ("task_create", json!({ "title": new, "description": DESCRIPTION }))
            }
            (Self::TaskMaster { root, .. }, Step::List) => {
                ("get_tasks", json!({ "projectRoot": root, "status": "pending" }))
            }
            (Self::TaskMaster { root, .. }, Step::Update) => {
                let (id, status) =
                    (done_id.to_string(), ["in-progress", "done"][n * OPEN_EVERY / TASKS % 2]);
                ("set_task_status", json!({ "projectRoot": root, "id": id, "status": status }))
            }
            (Self::TaskMaster { root, .. }, Step::Add) => (
                "add_task",
                json!({ "projectRoot": root, "title": new, "description": DESCRIPTION }),
            ),
        };
        let answer = match self {
            Self::Crewlist { agent, .. } => call(agent, tool, arguments).await.text,
            Self::Backlog(server) | Self::TaskMaster { server, .. } => {
                server.call(tool, arguments).await
            }
        };
        if matches!(step, Step::List) {
            assert!(
                answer.contains(&title(OPEN_EVERY)) && answer.contains(&title(TASKS)),
                "{answer}"
            );
        }
    }
}

/// Each task's number, and whether it is open.
fn tasks() -> impl Iterator<Item = (usize, bool)> {
    (1..=TASKS).map(|n| (n, n.is_multiple_of(OPEN_EVERY)))
}

async fn crewlist(agent: Agent) -> Product {
    let item = |(n, open): (usize, bool)| json!({ "title": title(n), "summary": "Two requests at once", "body": DESCRIPTION, "done": !open });
    call(&agent, "import", json!({ "items": tasks().map(item).collect::<Value>() })).await;
    let done = call(&agent, "list", json!({ "status": "done", "limit": 50 })).await.keys();
    Product::Crewlist { agent, done }
}

async fn backlog(modules: &Path) -> Product {
    let (home, program) = (scratch_folder(), modules.join("backlog.md-linux-x64/backlog"));
    let set_up = async |program: &Path, arguments: &str| {
        let output = confined(program, &home).args(arguments.split(' ')).output().await;
        assert!(output.as_ref().is_ok_and(|output| output.status.success()), "{output:?}");
    };
    let git = Path::new("git");
    set_up(git, "init").await;
    set_up(&program, "init tasks --defaults --integration-mode none").await;
    for (n, open) in tasks() {
        let (title, status) = (title(n), if open { "To Do" } else { "Done" });
        let file = format!(
            "---\nid: TASK-{n}\ntitle: {title}\nstatus: {status}\nassignee: []\n\
             created_date: '2026-01-01 10:00'\nlabels: []\ndependencies: []\nordinal: {n}000\n---\n\n\
             ## Description\n\n<!-- SECTION:DESCRIPTION:BEGIN -->\n{DESCRIPTION}\n<!-- SECTION:DESCRIPTION:END -->\n"
        );
        let name = format!("backlog/tasks/task-{n} - {}.md", title.replace(' ', "-"));
        fs::write(home.join(name), file).expect("a task's file");
    }
    set_up(git, "add backlog").await;
    set_up(git, "-c user.name=tests -c user.email=tests@example.test commit -m tasks").await;
    Product::Backlog(StdioServer::start(confined(&program, &home).args(["mcp", "start"])).await)
}

async fn task_master(modules: &Path) -> Product {
    let home = scratch_folder();
    let task = |(n, open): (usize, bool)| {
        json!({
            "id": n, "title": title(n), "description": DESCRIPTION, "details": "", "testStrategy": "",
            "priority": "medium", "status": if open { "pending" } else { "done" },
            "dependencies": [], "subtasks": [],
        })
    };
    let all =
        json!({ "master": { "metadata": {}, "tasks": tasks().map(task).collect::<Value>() } });
    let settings = json!({ "global": { "anonymousTelemetry": false } });
    fs::create_dir_all(home.join(".taskmaster/tasks")).expect("its folder");
    fs::write(home.join(".taskmaster/tasks/tasks.json"), format!("{all:#}")).expect("its tasks");
    fs::write(home.join(".taskmaster/config.json"), settings.to_string()).expect("its settings");

    let mut node = confined("node", &home);
    // Its default tools cannot add a task.
    node.arg(modules.join("task-master-ai/dist/mcp-server.js")).env("TASK_MASTER_TOOLS", "all");
    Product::TaskMaster {
        server: StdioServer::start(&mut node).await,
        root: home.display().to_string(),
    }
}

/// What a small commit costs with its sync, less what it costs without.
async fn sync_time(site: &Site) -> f64 {
    let mut postgres = connect(&site.database_url).await;
    let mut commit = async |sync: &str| {
        let mut times = Vec::new();
        for _ in 0..51 {
            let write =
                "UPDATE orgs SET name = name WHERE set_config('synchronous_commit', $1, true) = $1";
            let write = sqlx::query(write).bind(sync).execute(&mut postgres);
            times.push(timed(async { write.await.expect("a write") }).await);
        }
        median(times)
    };
    commit("on").await - commit("off").await
}
