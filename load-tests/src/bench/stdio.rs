//! An MCP server over standard input and output.

use std::{env, ffi::OsStr, path::Path, process::Stdio};

use testkit::{Value, json};
use tokio::{
    io::{AsyncBufReadExt, AsyncWriteExt, BufReader, Lines},
    process::{Child, ChildStdin, ChildStdout, Command},
};

/// A command with no network, no settings of ours, and `home` as its only folder.
pub fn confined(program: impl AsRef<OsStr>, home: &Path) -> Command {
    let mut command = Command::new("unshare");
    if !nix::unistd::Uid::effective().is_root() {
        command.arg("--map-root-user");
    }
    command.arg("--net").arg(program).current_dir(home).kill_on_drop(true);
    command.env_clear().envs(env::var_os("PATH").map(|path| ("PATH", path)));
    command.env("HOME", home).env("TMPDIR", home).env("LANG", "C.UTF-8");
    command
}

pub struct StdioServer {
    input: ChildStdin,
    output: Lines<BufReader<ChildStdout>>,
    process: Child,
}

impl StdioServer {
    pub async fn start(command: &mut Command) -> Self {
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null());
        let mut process = command.spawn().expect("a program");
        let input = process.stdin.take().expect("a pipe");
        let output = BufReader::new(process.stdout.take().expect("a pipe")).lines();
        let mut server = Self { input, output, process };
        let client = json!({ "name": "load-tests", "version": "1" });
        let hello =
            json!({ "protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client });
        server.request("initialize", hello).await;
        server.send(json!({ "jsonrpc": "2.0", "method": "notifications/initialized" })).await;
        server
    }

    pub fn pid(&self) -> u32 {
        self.process.id().expect("a running server")
    }

    /// The text of a tool's answer.
    pub async fn call(&mut self, tool: &str, arguments: Value) -> String {
        let result =
            self.request("tools/call", json!({ "name": tool, "arguments": arguments })).await;
        assert!(result["isError"] != true, "{tool}: {result}");
        result["content"][0]["text"].as_str().expect("text").to_owned()
    }

    async fn request(&mut self, method: &str, params: Value) -> Value {
        self.send(json!({ "jsonrpc": "2.0", "id": "ours", "method": method, "params": params }))
            .await;
        loop {
            let line = self.output.next_line().await.ok().flatten().expect("the peer's answer");
            let Ok(mut message) = line.parse::<Value>() else { continue };
            if message["id"] == "ours" {
                assert!(message["error"].is_null(), "{method}: {message}");
                return message["result"].take();
            } else if !message["id"].is_null() {
                // Its own request: a ping, or for our roots.
                let result =
                    if message["method"] == "ping" { json!({}) } else { json!({ "roots": [] }) };
                self.send(json!({ "jsonrpc": "2.0", "id": message["id"], "result": result })).await;
            }
        }
    }

    async fn send(&mut self, message: Value) {
        self.input.write_all(format!("{message}\n").as_bytes()).await.expect("a running peer");
    }
}
