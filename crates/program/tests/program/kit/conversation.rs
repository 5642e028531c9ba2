use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use testkit::{Value, json, soon};
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader, Lines};
use tokio::process::{Child, ChildStdout};

use super::Computer;

pub fn captured(name: &str) -> Value {
    let path = format!("{}/tests/payloads/{name}.json", env!("CARGO_MANIFEST_DIR"));
    serde_json::from_str(&std::fs::read_to_string(path).unwrap()).unwrap()
}

fn fresh_id() -> String {
    static NEXT: AtomicU32 = AtomicU32::new(1);
    format!("id-{}", NEXT.fetch_add(1, Relaxed))
}

/// Drives the hooks and the bridge as Claude Code or Codex does.
pub struct Conversation {
    pub computer: Computer,
    pub id: String,
    pub subagent: Option<String>,
    /// All that hooks and tools have put in front of the model.
    pub heard: String,
    agent: &'static str,
    bridge: Child,
    replies: Lines<BufReader<ChildStdout>>,
}

impl Conversation {
    pub async fn start(computer: &Computer, agent: &'static str) -> Self {
        let mut conversation = Self::without_hooks(computer, agent).await;
        conversation.hook("session-start", json!({})).await;
        conversation
    }

    pub async fn without_hooks(computer: &Computer, agent: &'static str) -> Self {
        let mut bridge = computer.crewlist(&["mcp"]).spawn().unwrap();
        let replies = BufReader::new(bridge.stdout.take().unwrap()).lines();
        let (computer, heard) = (computer.clone(), String::new());
        Self { computer, id: fresh_id(), subagent: None, heard, agent, bridge, replies }
    }

    /// Sends a captured event with some of its fields changed.
    pub async fn hook(&mut self, name: &str, changes: Value) {
        let mut event = captured(&format!("{}/{name}", self.agent));
        event["session_id"] = json!(self.id);
        event["agent_id"] = json!(self.subagent);
        event["cwd"] = json!(self.computer.folder);
        event["transcript_path"] = Value::Null;
        event["tool_use_id"] = json!(fresh_id());
        event.as_object_mut().unwrap().extend(changes.as_object().unwrap().clone());
        let output = self.computer.run(&["hook", self.agent], &event.to_string()).await;
        assert!(output.status.success() && output.stderr.is_empty(), "{output:?}");
        if !output.stdout.is_empty() {
            let shown =
                &serde_json::from_slice::<Value>(&output.stdout).unwrap()["hookSpecificOutput"];
            assert_eq!(shown["hookEventName"], event["hook_event_name"]);
            self.heard += shown["additionalContext"].as_str().unwrap();
            self.heard.push('\n');
        }
    }

    /// Prompts until the model has been shown `text`. On a busy machine a hook may leave it to the next.
    pub async fn hears(&mut self, text: &str) {
        for _ in 0..40 {
            if self.heard.contains(text) {
                return;
            }
            self.hook("prompt-submit", json!({})).await;
        }
        panic!("never heard {text:?} in:\n{}", self.heard);
    }

    /// Really runs the command, and reports it as the agent would.
    pub async fn run(&mut self, command: &str) {
        let (code, output) = self.computer.shell(command).await;
        let input = json!({ "command": command });
        if self.agent == "codex" {
            let mut line = captured("codex/transcript-line-shell-fail");
            let (call, item) = (fresh_id(), &mut line["payload"]["item"]);
            (item["id"], item["exit_code"], item["aggregated_output"]) =
                (json!(call), json!(code), json!(output));
            self.computer.write("transcript.jsonl", &format!("{line}\n"));
            let transcript = self.computer.home.join("transcript.jsonl");
            let event = json!({"tool_input": input, "tool_response": output, "tool_use_id": call, "transcript_path": transcript});
            self.hook("shell-pass", event).await;
        } else if code == 0 {
            self.hook(
                "shell-pass",
                json!({"tool_input": input, "tool_response": {"stdout": output}}),
            )
            .await;
        } else {
            self.hook(
                "shell-fail",
                json!({"tool_input": input, "error": format!("Exit code {code}\n{output}")}),
            )
            .await;
        }
    }

    pub async fn edit(&mut self, name: &str, text: &str) {
        let path = self.computer.folder.join(name);
        std::fs::write(&path, text).unwrap();
        let input = match self.agent {
            "codex" => {
                json!({"command": format!("*** Begin Patch\n*** Update File: {name}\n@@\n+{text}\n*** End Patch\n")})
            }
            _ => json!({"file_path": path, "new_string": text}),
        };
        self.hook("file-edit", json!({ "tool_input": input })).await;
    }

    pub async fn rpc(&mut self, method: &str, mut params: Value) -> Value {
        let client = if self.agent == "codex" { "codex-mcp-client" } else { "claude-code" };
        let meta = &mut params["_meta"];
        meta["io.modelcontextprotocol/protocolVersion"] = json!("2026-07-28");
        meta["io.modelcontextprotocol/clientInfo"] = json!({"name": client, "version": "1"});
        meta["io.modelcontextprotocol/clientCapabilities"] = json!({});
        let message =
            json!({"jsonrpc": "2.0", "id": fresh_id(), "method": method, "params": params});
        self.bridge
            .stdin
            .as_mut()
            .unwrap()
            .write_all(format!("{message}\n").as_bytes())
            .await
            .unwrap();
        let reply = soon("the bridge's reply", self.replies.next_line()).await.unwrap().unwrap();
        serde_json::from_str::<Value>(&reply).unwrap()["result"].take()
    }

    /// The text of all the reply's blocks.
    pub async fn call(&mut self, tool: &str, arguments: Value) -> String {
        let call = fresh_id();
        let meta = if self.agent == "codex" {
            let thread = self.subagent.as_ref().unwrap_or(&self.id);
            json!({"sessionId": self.id, "threadId": thread, "x-codex-turn-metadata": {"workspaces": {self.computer.folder.to_str().unwrap(): {}}}})
        } else {
            let event = json!({"tool_name": format!("mcp__crewlist__{tool}"), "tool_use_id": call});
            self.hook("pre-mcp-tool-call", event).await;
            json!({"claudecode/toolUseId": call})
        };
        let result = self
            .rpc("tools/call", json!({"name": tool, "arguments": arguments, "_meta": meta}))
            .await;
        let blocks = result["content"].as_array().unwrap().iter();
        let text: String =
            blocks.map(|block| format!("{}\n", block["text"].as_str().unwrap())).collect();
        self.heard += &text;
        text
    }

    pub async fn ok(&mut self, tool: &str, arguments: Value) -> String {
        let text = self.call(tool, arguments).await;
        assert!(!text.starts_with("Refused"), "{text}");
        text
    }

    pub async fn tick(&mut self, key: &str) -> String {
        self.ok("tick", json!({ "key": key })).await
    }

    /// As when the agent is killed: only stdin closes.
    pub async fn hang_up(mut self) {
        soon("the bridge to end", self.bridge.wait()).await.unwrap();
    }
}
