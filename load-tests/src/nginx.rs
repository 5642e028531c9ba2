//! A real nginx in front of the nodes, with the settings that `deploy/` ships.

use std::{fs, net::TcpStream};

use itertools::Itertools;
use nix::{
    sys::signal::{Signal, kill},
    unistd::Pid,
};
use testkit::{eventually, scratch_folder};
use tokio::process::{Child, Command};

const SHIPPED: &str = include_str!("../../deploy/compose/nginx.conf");

pub(crate) struct Nginx {
    process: Child,
}

impl Nginx {
    /// Only the addresses and the folders differ from the shipped file.
    pub async fn start(port: u16, nodes: &[u16]) -> Self {
        let temporary = ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"];
        let temporary = temporary.map(|kind| format!("{kind}_temp_path {kind};")).join(" ");
        let line = |line: &str| match line.trim() {
            "http {" => format!("daemon off; pid nginx.pid; http {{ {temporary}"),
            "listen 8080;" => format!("listen 127.0.0.1:{port};"),
            first if first.starts_with("server node1:8080") => {
                let server = |port| first.replace("node1:8080", &format!("127.0.0.1:{port}"));
                nodes.iter().map(server).join("\n")
            }
            other if other.starts_with("server node") => String::new(),
            line => line.to_owned(),
        };
        let (configuration, folder) = (SHIPPED.lines().map(line).join("\n"), scratch_folder());
        fs::write(folder.join("nginx.conf"), configuration).expect("a configuration");
        let mut command = Command::new("nginx");
        command.arg("-p").arg(&folder).args(["-c", "nginx.conf", "-e", "error.log"]);
        let process = command.spawn().expect("nginx, which load-tests/run installs");
        eventually("nginx to listen", async || TcpStream::connect(("127.0.0.1", port)).is_ok())
            .await;
        Self { process }
    }
}

impl Drop for Nginx {
    /// Asked, not killed, so that it takes its workers with it.
    fn drop(&mut self) {
        if let Some(pid) = self.process.id() {
            let _ = kill(Pid::from_raw(pid.cast_signed()), Signal::SIGTERM);
        }
    }
}
