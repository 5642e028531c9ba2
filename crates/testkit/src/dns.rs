//! A real DNS server on loopback, which knows only the `test` domain and asks no other.

use std::process::Stdio;

use tokio::{
    net::TcpStream,
    process::{Child, Command},
};

use crate::{eventually, free_port};

pub struct Dns {
    port: u16,
    process: Option<Child>,
}

impl Dns {
    /// It answers once it has been told what to [serve](Self::serve).
    pub fn reserve() -> Self {
        Self { port: free_port(), process: None }
    }

    /// Makes a server ask this one.
    pub fn flag(&self) -> String {
        format!("--dns-server=127.0.0.1:{}", self.port)
    }

    /// These TXT records, by name and value, in place of any before.
    pub async fn serve(&mut self, records: &[(String, String)]) {
        if let Some(mut process) = self.process.take() {
            process.kill().await.expect("a signal");
        }
        let mut command = Command::new("dnsmasq");
        command.args([
            "--no-daemon",
            "--conf-file=/dev/null",
            "--no-resolv",
            "--no-hosts",
            "--local=/test/",
        ]);
        command.args([
            "--bind-interfaces",
            "--listen-address=127.0.0.1",
            &format!("--port={}", self.port),
        ]);
        command.args(records.iter().map(|(name, value)| format!("--txt-record={name},{value}")));
        command.stderr(Stdio::null()).kill_on_drop(true);
        self.process = Some(command.spawn().expect("dnsmasq, which scripts/test installs"));
        eventually("dnsmasq to start", async || {
            TcpStream::connect(("127.0.0.1", self.port)).await.is_ok()
        })
        .await;
    }
}
