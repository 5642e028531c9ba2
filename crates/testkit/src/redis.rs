//! A real `redis-server` that a test can stop and start.

use std::process::{Child, Command, Stdio};

use tokio::{
    io::{AsyncReadExt, AsyncWriteExt},
    net::TcpStream,
};

use crate::{eventually, free_port};

pub struct Redis {
    port: u16,
    process: Option<Child>,
}

impl Redis {
    pub async fn start() -> Self {
        let mut redis = Self { port: free_port(), process: None };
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
        command.current_dir("/").stdout(Stdio::null());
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
