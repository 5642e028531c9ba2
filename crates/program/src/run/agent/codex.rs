//! Codex, under `codex exec`. It names no price, and its sandbox, not a list, says what it may do.

use std::fs::File;
use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};

use lists::run::Pause;
use serde_json::Value;

use super::{Kind, Reader, Start, Told, conversation};
use crate::home;
use crate::install::Agent;

pub const KIND: Kind = Kind {
    agent: Agent::Codex,
    takes_allow_list: false,
    arguments,
    reader: || Box::<Stream>::default(),
    retell,
};

fn arguments(start: &Start<'_>) -> Vec<String> {
    // It hides from the bridge every variable that its settings don't name.
    let session =
        format!("mcp_servers.crewlist.env.{}=\"{}\"", crate::run::VARIABLE, start.session);
    let resume = start.conversation.into_iter().flat_map(|id| ["resume", id]);
    let fixed = ["exec", "--json", "--sandbox", "workspace-write", "-c", &session];
    fixed.into_iter().chain(resume).chain(["-"]).map(str::to_owned).collect()
}

/// Its output has the tokens only at a turn's end, so a cap needs the log that it keeps for itself.
#[derive(Default)]
struct Stream {
    rollout: Option<BufReader<File>>,
    unfinished_line: Vec<u8>,
}

fn count(usage: &Value, told: &mut Told) {
    let of = |name: &str| usage[name].as_i64().unwrap_or(0);
    let tokens = of("input_tokens") - of("cached_input_tokens") + of("output_tokens");
    told.usage.tokens = told.usage.tokens.max(tokens);
}

fn pause(message: &str) -> Option<Pause> {
    let says = |any: &[&str]| any.iter().any(|words| message.to_lowercase().contains(words));
    if says(&["429", "usage limit", "rate limit", "quota"]) {
        Some(Pause::RateLimit)
    } else if says(&["401", "403", "log in", "sign in", "missing environment variable"]) {
        Some(Pause::SignedOut)
    } else {
        says(&["status 5", "status: 5", "high demand", "disconnected", "connection"])
            .then_some(Pause::Outage)
    }
}

/// Under `sessions/YEAR/MONTH/DAY`.
fn find_rollout(folder: &Path, thread: &str) -> Option<PathBuf> {
    let mut entries = home::entries(folder);
    entries.sort();
    entries.into_iter().rev().find_map(|entry| match entry.is_dir() {
        true => find_rollout(&entry, thread),
        false => entry.to_string_lossy().ends_with(&format!("{thread}.jsonl")).then_some(entry),
    })
}

impl Reader for Stream {
    fn line(&mut self, line: &str, told: &mut Told) {
        let event: Value = serde_json::from_str(line).unwrap_or_default();
        match event["type"].as_str().unwrap_or_default() {
            "thread.started" => told.conversation = conversation(&event["thread_id"]),
            "item.completed" if event["item"]["type"] == "agent_message" => {
                told.said = event["item"]["text"].as_str().map(str::to_owned);
            }
            "turn.completed" => count(&event["usage"], told),
            "turn.failed" => {
                let message = event["error"]["message"].as_str().unwrap_or("its turn failed");
                (told.pause, told.error) = (pause(message), Some(message.to_owned()));
            }
            _ => {}
        }
    }

    fn look(&mut self, told: &mut Told) -> bool {
        if let (None, Some(thread)) = (&self.rollout, &told.conversation) {
            let found = find_rollout(&Agent::Codex.folder().join("sessions"), thread);
            self.rollout = found.and_then(|path| File::open(path).ok()).map(BufReader::new);
        }
        let (Some(rollout), line) = (&mut self.rollout, &mut self.unfinished_line) else {
            return false;
        };
        let mut has_grown = false;
        while rollout.read_until(b'\n', line).is_ok_and(|read| read > 0) {
            has_grown = true;
            if line.ends_with(b"\n") {
                let event: Value =
                    serde_json::from_slice(&std::mem::take(line)).unwrap_or_default();
                count(&event["payload"]["info"]["total_token_usage"], told);
            }
        }
        has_grown
    }
}

fn retell(event: &Value) -> Vec<String> {
    let item = &event["item"];
    let line = match (event["type"].as_str(), item["text"].as_str()) {
        (Some("item.completed"), Some(text)) => Some(text.to_owned()),
        (Some("item.completed"), None) => Some(format!("> {item}")),
        (Some("error"), _) => event["message"].as_str().map(str::to_owned),
        _ => None,
    };
    Vec::from_iter(line)
}
