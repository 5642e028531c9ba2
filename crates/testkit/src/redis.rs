//! A real `redis-server` that a test can stop and start.

use std::process::{Child, Command, Stdio};

use tokio::{
    io::{AsyncReadExt, AsyncWriteExt},
    net::TcpStream,
};

use crate::{eventually, free_port, scratch_folder};

pub struct Redis {
    port: u16,
    flags: Vec<String>,
    process: Option<Child>,
}

impl Redis {
    pub async fn start() -> Self {
        Self::with_flags(Vec::new()).await
    }

    /// The two servers of a cluster. The second has every slot.
    pub async fn cluster() -> [Self; 2] {
        let member = async |gossip: u16| {
            let file = scratch_folder().join("nodes.conf");
            let flags =
                format!("--cluster-enabled yes --cluster-port {gossip} --cluster-config-file");
            Self::with_flags(
                flags.split(' ').map(String::from).chain([file.display().to_string()]).collect(),
            )
            .await
        };
        let gossip = free_port();
        let (first, second) = (member(free_port()).await, member(gossip).await);
        second.ask("CLUSTER ADDSLOTSRANGE 0 16383").await;
        first.ask(&format!("CLUSTER MEET 127.0.0.1 {} {gossip}", second.port)).await;
        for redis in [&first, &second] {
            eventually("a cluster", async || redis.ask("CLUSTER INFO").await.contains("state:ok"))
                .await;
        }
        [first, second]
    }

    async fn with_flags(flags: Vec<String>) -> Self {
        let mut redis = Self { port: free_port(), flags, process: None };
        redis.resume().await;
        redis
    }

    pub fn url(&self) -> String {
        format!("redis://127.0.0.1:{}", self.port)
    }

    /// Kills it, as a crash would.
    pub fn stop(&mut self) {
        if let Some(mut process) = self.process.take() {
            let _ = process.kill();
            let _ = process.wait();
        }
    }

    /// Starts it again on the same port.
    pub async fn resume(&mut self) {
        self.stop();
        let mut command = Command::new("redis-server");
        command.args(["--bind", "127.0.0.1", "--save", "", "--port", &self.port.to_string()]);
        command.args(&self.flags).current_dir("/").stdout(Stdio::null());
        self.process = Some(command.spawn().expect("redis-server, which scripts/test installs"));
        eventually("Redis to start", async || self.ask("PING").await.contains("PONG")).await;
    }

    /// How many projects some node has subscribed to.
    pub async fn watched_projects(&self) -> usize {
        self.ask("PUBSUB CHANNELS").await.matches(":project:").count()
    }

    /// The raw answer to an inline command; empty if Redis is away.
    pub async fn ask(&self, command: &str) -> String {
        let mut answer = String::new();
        if let Ok(mut stream) = TcpStream::connect(("127.0.0.1", self.port)).await
            && stream.write_all(format!("{command}\r\nQUIT\r\n").as_bytes()).await.is_ok()
        {
            let _ = stream.read_to_string(&mut answer).await;
        }
        answer
    }
}

impl Drop for Redis {
    fn drop(&mut self) {
        self.stop();
    }
}
