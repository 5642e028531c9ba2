//! What happens to the nodes, Redis and Postgres while the agents work.

use std::time::Duration;

use futures::future::join_all;
use rand::{Rng, SeedableRng, rngs::SmallRng, seq::SliceRandom};
use testkit::{Installation, Process};
use tokio::time::sleep;

use super::{crew::Progress, history::Moment};
use crate::rig::Rig;

#[derive(Clone, Copy)]
enum Mishap {
    KillNode,
    KillRedis,
    CrashPostgres,
    RestartNodesInTurn,
    /// No fault, but it has to work among them.
    Backup,
}

/// Every run has all of these, in its own order.
const MISHAPS: [Mishap; 7] = [
    Mishap::KillNode,
    Mishap::KillNode,
    Mishap::KillNode,
    Mishap::KillRedis,
    Mishap::CrashPostgres,
    Mishap::RestartNodesInTurn,
    Mishap::Backup,
];

pub struct Report {
    pub count: usize,
    pub backup_began: Moment,
}

pub struct Fleet {
    nodes: Vec<(Installation, Process)>,
}

impl Fleet {
    pub async fn start(installation: Installation, ports: &[u16]) -> Self {
        let start = async |port| {
            let installation =
                installation.clone().with("CREWLIST_LISTEN", &format!("127.0.0.1:{port}"));
            let process = installation.serve().await;
            (installation, process)
        };
        Self { nodes: join_all(ports.iter().map(start)).await }
    }

    pub fn backup_file(&self) -> String {
        self.nodes[0].0.folder().join("backup").display().to_string()
    }

    /// Spreads the mishaps over `calls` calls, with some calls between each two, and leaves
    /// everything mended.
    pub async fn break_things(
        &mut self,
        rig: &mut Rig,
        seed: u64,
        progress: &Progress,
        calls: usize,
    ) -> Report {
        let mut random = SmallRng::seed_from_u64(seed);
        let mut mishaps = MISHAPS;
        mishaps.shuffle(&mut random);
        let stretch = calls.div_ceil(mishaps.len() + 1);
        let let_them_work = async |calls: usize| {
            let until = progress.calls.get() + calls;
            while progress.calls.get() < until {
                sleep(Duration::from_millis(5)).await;
            }
        };

        let mut backup_began = Moment::ZERO;
        for mishap in mishaps {
            let_them_work(stretch).await;
            match mishap {
                Mishap::KillNode => {
                    let node = random.random_range(0..self.nodes.len());
                    let (installation, process) = &mut self.nodes[node];
                    process.kill().await;
                    let_them_work(stretch / 4).await;
                    *process = installation.serve().await;
                }
                Mishap::KillRedis => {
                    rig.redis.stop();
                    let_them_work(stretch / 2).await;
                    rig.redis.resume().await;
                }
                Mishap::CrashPostgres => {
                    rig.postgres.interrupt().expect("a crash");
                    sleep(Duration::from_millis(random.random_range(0..1000))).await;
                    rig.postgres.ensure_running().expect("a recovery");
                }
                Mishap::RestartNodesInTurn => {
                    for (installation, process) in &mut self.nodes {
                        assert!(process.terminate().await.success(), "{}", installation.log());
                        *process = installation.serve().await;
                    }
                }
                Mishap::Backup => {
                    backup_began = progress.began.elapsed();
                    self.nodes[0].0.ok(&["backup", &self.backup_file()]).await;
                }
            }
        }
        let_them_work(stretch).await;
        Report { count: mishaps.len() - 1, backup_began }
    }
}
