//! A real `crewlist run`, whose agent is a shell script.

use std::time::Duration;

use nix::sys::signal::{Signal, kill};
use nix::unistd::Pid;
use testkit::{Value, eventually, soon};
use tokio::process::Child;

use super::{Browser, Computer, Desk};

/// Notes each start and its prompt, and then does what the test has put in `~/bin/agent`.
const COMMAND: &str = r#"echo "$CREWLIST_TASK" >> ~/starts; cat >> ~/prompts; . ~/bin/agent"#;
/// Writes a file named for the task, and ticks it.
pub const FINISHES: &str = r#"crewlist list "$CREWLIST_TASK"; echo done > "$CREWLIST_TASK.txt"; crewlist tick "$CREWLIST_TASK""#;
/// Leaves a child in a session of its own, and an orphan that ignores signals, and never ends.
pub const HANGS: &str = r#"setsid sleep 600 & echo $! >> ~/pids
(sh -c 'trap "" INT TERM HUP; echo $$ >> ~/pids; exec sleep 600' &)
echo $$ >> ~/pids; echo "$CREWLIST_TOKEN" > ~/token; trap "" INT
while true; do echo at work; sleep 0.1; done"#;

pub struct Runner(Child);

impl Runner {
    pub fn start(computer: &Computer, arguments: &[&str]) -> Self {
        let link = computer.home.join("bin/crewlist");
        std::os::unix::fs::symlink(env!("CARGO_BIN_EXE_crewlist"), link).ok();
        Self(
            computer
                .crewlist(&[&["run", "--command", COMMAND], arguments].concat())
                .spawn()
                .unwrap(),
        )
    }

    pub fn signal(&self, signal: Signal) {
        kill(Pid::from_raw(self.0.id().unwrap() as i32), signal).unwrap();
    }

    /// Whether it ended well, and what it printed.
    pub async fn ended(self) -> (bool, String) {
        let output = tokio::time::timeout(Duration::from_secs(90), self.0.wait_with_output());
        let output = output.await.expect("the runner ends").unwrap();
        (
            output.status.success(),
            String::from_utf8([output.stdout, output.stderr].concat()).unwrap(),
        )
    }
}

impl Computer {
    pub fn lines(&self, file: &str) -> Vec<String> {
        let text = std::fs::read_to_string(self.home.join(file)).unwrap_or_default();
        text.lines().map(str::to_owned).collect()
    }

    /// Waits for [`HANGS`] to have left all its processes, and gives them.
    pub async fn hangers(&self) -> Vec<String> {
        eventually("the agent's processes", async || {
            self.lines("pids").len() == 3 && !self.lines("token").is_empty()
        })
        .await;
        let pids = self.lines("pids");
        self.sh("rm ~/pids").await;
        pids
    }
}

pub async fn all_gone(pids: &[String]) {
    let is_gone = |pid: &String| {
        std::fs::read_to_string(format!("/proc/{pid}/stat"))
            .map_or(true, |stat| stat.contains(") Z"))
    };
    eventually("the processes to end", async || pids.iter().all(is_gone)).await;
}

impl Desk {
    /// The task's latest run.
    pub async fn run_of(&self, key: &str) -> Value {
        let dana = self.world.script(&self.world.cast.dana.token);
        dana.get(&format!("runs?task={key}")).await.ok()["runs"][0].clone()
    }

    /// Waits for the state, with a cause that has these words.
    pub async fn run_becomes(&self, key: &str, state: &str, cause: &str) -> Value {
        let mut last = Value::Null;
        for _ in 0..1200 {
            last = self.run_of(key).await;
            if last["state"] == state && last["cause"].as_str().unwrap_or_default().contains(cause)
            {
                return last;
            }
            tokio::time::sleep(Duration::from_millis(50)).await;
        }
        panic!("{key} is not {state} ({cause}): {last}")
    }

    /// Dana's tap on Start.
    pub async fn start(&self, key: &str) {
        let browser = soon("a sign-in", Browser::at(self)).await;
        browser.post("/p/acme/ledger/runs", &[("key", key)]).await;
    }
}
