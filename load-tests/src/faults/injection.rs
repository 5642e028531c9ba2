//! What happens to the nodes, Redis and Postgres while the agents work.

use std::time::{Duration, Instant};

use futures::future::join_all;
use nix::sys::signal::Signal;
use rand::{Rng, SeedableRng, rngs::SmallRng, seq::SliceRandom};
use testkit::{Agent, Installation, Process, Proxy, eventually};
use tokio::time::sleep;

use super::{
    crew::Progress, freshness::served_after_revoking, history::Moment, prober::Prober, standby,
};
use crate::rig::{Rig, connect};

/// How long the database's name goes on leading to the old primary.
const STALE_NAME: Duration = Duration::from_secs(2);

#[derive(Clone, Copy)]
enum Fault {
    KillNode,
    FreezeNode,
    KillRedis,
    CrashPostgres,
    FailOver,
    RestartNodesInTurn,
    /// These two are no faults, but have to work among them.
    Backup,
    RevokeToken,
}

/// Every run has all of these, in its own order.
const FAULTS: [Fault; 10] = [
    Fault::KillNode,
    Fault::KillNode,
    Fault::KillNode,
    Fault::FreezeNode,
    Fault::KillRedis,
    Fault::CrashPostgres,
    Fault::FailOver,
    Fault::RestartNodesInTurn,
    Fault::Backup,
    Fault::RevokeToken,
];

#[derive(Default)]
pub struct Report {
    pub count: usize,
    pub backup_began: Moment,
    pub served_after_revoking: usize,
    /// How long writes stood still for a frozen node, and for the failover.
    pub frozen_for: Duration,
    pub failed_over_in: Duration,
}

pub struct Fleet {
    nodes: Vec<(Installation, Process)>,
    /// The nodes' way to Postgres, which stands for its name in DNS.
    name: Proxy,
}

impl Fleet {
    pub async fn start(installation: Installation, ports: &[u16], rig: &Rig) -> Self {
        let name = Proxy::start(rig.postgres.socket()).await;
        let url = format!("postgres://crewlist@{}/site?sslmode=disable", name.address());
        let installation = installation.with("DATABASE_URL", &url);
        let start = async |port| {
            let installation =
                installation.clone().with("CREWLIST_LISTEN", &format!("127.0.0.1:{port}"));
            let process = installation.serve().await;
            (installation, process)
        };
        Self { nodes: join_all(ports.iter().map(start)).await, name }
    }

    pub fn backup_file(&self) -> String {
        self.nodes[0].0.folder().join("backup").display().to_string()
    }

    /// Spreads the faults over `calls` calls, with some calls between each two, and leaves
    /// everything mended.
    pub async fn break_things(
        &mut self,
        rig: &mut Rig,
        seed: u64,
        progress: &Progress,
        calls: usize,
        prober: &Prober,
        to_revoke: (&Agent, &str),
    ) -> Report {
        let mut random = SmallRng::seed_from_u64(seed);
        let mut faults = FAULTS;
        faults.shuffle(&mut random);
        let stretch = calls.div_ceil(faults.len() + 1);
        let let_them_work = async |calls: usize| {
            let until = progress.calls.get() + calls;
            while progress.calls.get() < until {
                sleep(Duration::from_millis(5)).await;
            }
        };

        let mut report = Report { count: faults.len() - 2, ..Report::default() };
        for fault in faults {
            let_them_work(stretch).await;
            match fault {
                Fault::KillNode => {
                    let node = random.random_range(0..self.nodes.len());
                    let (installation, process) = &mut self.nodes[node];
                    process.kill().await;
                    let_them_work(stretch / 4).await;
                    *process = installation.serve().await;
                }
                Fault::FreezeNode => {
                    let node = random.random_range(0..self.nodes.len());
                    report.frozen_for = self.freeze(node, rig, prober).await;
                }
                Fault::FailOver => {
                    let standby = standby::of(&rig.postgres).await;
                    let_them_work(stretch / 2).await;
                    let began = Instant::now();
                    let _reader = standby::fail_over(&mut rig.postgres, standby).await;
                    sleep(STALE_NAME).await;
                    self.name.lead_to(rig.postgres.socket());
                    report.failed_over_in = prober.pause(began, self.urls()).await;
                    let_them_work(stretch / 2).await;
                }
                Fault::KillRedis => {
                    rig.redis.stop();
                    let_them_work(stretch / 2).await;
                    rig.redis.resume().await;
                }
                Fault::CrashPostgres => {
                    rig.postgres.interrupt().expect("a crash");
                    sleep(Duration::from_millis(random.random_range(0..1000))).await;
                    rig.postgres.ensure_running().expect("a recovery");
                }
                Fault::RestartNodesInTurn => {
                    for (installation, process) in &mut self.nodes {
                        assert!(process.terminate().await.success(), "{}", installation.log());
                        *process = installation.serve().await;
                    }
                }
                Fault::RevokeToken => {
                    let (nodes, database) = (self.addresses(), rig.postgres.url("site"));
                    report.served_after_revoking =
                        served_after_revoking(to_revoke, &nodes, &database).await;
                }
                Fault::Backup => {
                    report.backup_began = progress.began.elapsed();
                    self.nodes[0].0.ok(&["backup", &self.backup_file()]).await;
                }
            }
        }
        let_them_work(stretch).await;
        report
    }

    pub fn addresses(&self) -> Vec<String> {
        self.urls().map(String::from).collect()
    }

    fn urls(&self) -> impl Iterator<Item = &str> {
        self.nodes.iter().map(|(_, process)| process.url.as_str())
    }

    /// Stops a node while it holds a project's lock, until the others write again.
    async fn freeze(&self, node: usize, rig: &Rig, prober: &Prober) -> Duration {
        let (process, mut observer) =
            (&self.nodes[node].1, connect(&rig.postgres.url("site")).await);
        let is_stuck = "SELECT EXISTS (SELECT FROM pg_stat_activity JOIN pg_locks USING (pid)
            WHERE relation = 'heads'::regclass AND backend_xid IS NOT NULL AND mode <> 'AccessShareLock'
              AND state = 'idle in transaction' AND state_change < now() - interval '0.2 seconds')";
        let mut began = Instant::now();
        let catch = eventually("the node to be caught with a lock", async || {
            began = Instant::now();
            process.signal(Signal::SIGSTOP);
            sleep(Duration::from_millis(300)).await;
            let is_caught = sqlx::query_scalar::<_, bool>(is_stuck)
                .fetch_one(&mut observer)
                .await
                .expect("a state");
            if !is_caught {
                process.signal(Signal::SIGCONT);
                sleep(Duration::from_millis(100)).await;
            }
            is_caught
        });
        tokio::select! {
            () = catch => {}
            () = prober.keep_importing(&process.url) => {}
        }
        let pause = prober.pause(began, self.urls().filter(|url| *url != process.url)).await;
        process.signal(Signal::SIGCONT);
        pause
    }
}
