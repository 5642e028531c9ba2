//! The yardstick for throughput: `floor/*.sql`, run by pgbench on the same Postgres.

use std::{net::SocketAddr, path::PathBuf, process::Stdio, time::Duration};

use tokio::{io::AsyncWriteExt, process::Command};

use crate::rig::Rig;

pub const CLIENTS: usize = 8;
pub const WRITE: &str = include_str!("../../floor/write.sql");
pub const WRITE_AT_ONCE: &str = include_str!("../../floor/write_at_once.sql");
pub const READ: &str = include_str!("../../floor/read.sql");
const SCHEMA: &str = include_str!("../../floor/schema.sql");

pub struct Floor {
    pgbench: PathBuf,
    url: String,
    items: usize,
}

impl Floor {
    pub async fn load(rig: &Rig, projects: usize, items: usize) -> Self {
        let url = rig.database("floor").await;
        let mut psql = Command::new(rig.postgres.programs().path("psql"));
        psql.args(["--no-psqlrc", "--set=ON_ERROR_STOP=1", &url]);
        psql.args([format!("--set=projects={projects}"), format!("--set=items={items}")]);
        output(psql, SCHEMA).await;
        let pgbench = rig.postgres.programs().path("pgbench");
        Self { pgbench, url: url.replacen("crewlist@", "floor@", 1), items }
    }

    /// The same floor, reached at this address.
    pub fn through(&self, link: SocketAddr) -> Self {
        let url = format!("postgres://floor@{link}/floor?sslmode=disable");
        Self { url, pgbench: self.pgbench.clone(), ..*self }
    }

    /// Transactions a second, over the first `projects`.
    pub async fn rate(&self, script: &str, projects: usize, period: Duration) -> f64 {
        let mut pgbench = Command::new(&self.pgbench);
        pgbench.args(["--no-vacuum", "--protocol=prepared", "--file=-"]).args([
            format!("--client={CLIENTS}"),
            format!("--time={}", period.as_secs()),
            format!("--define=projects={projects}"),
            format!("--define=items={}", self.items),
        ]);
        pgbench.arg(&self.url);
        let report = output(pgbench, script).await;
        let rate = report.lines().find_map(|line| line.strip_prefix("tps = ")?.split(' ').next());
        rate.and_then(|rate| rate.parse().ok()).unwrap_or_else(|| panic!("no rate in:\n{report}"))
    }
}

async fn output(mut command: Command, input: &str) -> String {
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut child = command.spawn().expect("one of Postgres's programs");
    child.stdin.take().expect("a pipe").write_all(input.as_bytes()).await.expect("its input");
    let output = child.wait_with_output().await.expect("its output");
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8_lossy(&output.stdout).into_owned()
}
