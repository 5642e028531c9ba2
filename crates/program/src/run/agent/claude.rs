//! Claude Code, under `claude -p`.

use lists::run::Pause;
use serde_json::Value;

use super::{Kind, Reader, Start, Told, conversation};
use crate::install::Agent;
use crate::run::denials::Denial;

/// It would try ten times, over minutes.
const PATIENT_FOR: i64 = 3;

pub const KIND: Kind = Kind {
    agent: Agent::Claude,
    takes_allow_list: true,
    arguments,
    reader: || Box::<Stream>::default(),
    retell,
};

fn arguments(start: &Start<'_>) -> Vec<String> {
    let fixed = "-p --output-format stream-json --verbose --permission-mode acceptEdits --permission-prompts none";
    let mut all = Vec::from_iter(fixed.split(' ').map(str::to_owned));
    all.push(format!("--max-budget-usd={:.6}", start.dollars));
    all.extend(start.conversation.map(|id| format!("--resume={id}")));
    all.extend(["--allowedTools".into(), "mcp__crewlist".into()]);
    all.extend(start.settings.commands.iter().map(|command| format!("Bash({command} *)")));
    all.extend(start.settings.tools.iter().cloned());
    all
}

#[derive(Default)]
struct Stream {
    /// A message comes in several events, each with its usage so far.
    message: (Value, i64),
}

fn sum(usage: &Value, names: [&str; 3]) -> i64 {
    names.iter().filter_map(|&name| usage[name].as_i64()).sum()
}

fn blocks(event: &Value) -> impl Iterator<Item = &Value> {
    event["message"]["content"].as_array().into_iter().flatten()
}

fn pause(error: &Value, status: &Value) -> Option<Pause> {
    match (error.as_str(), status.as_i64()) {
        (Some("rate_limit" | "billing_error"), _) | (_, Some(429)) => Some(Pause::RateLimit),
        (Some("authentication_failed"), _) | (_, Some(401 | 403)) => Some(Pause::SignedOut),
        (Some("server_error" | "overloaded"), _) | (_, Some(500..)) => Some(Pause::Outage),
        _ => None,
    }
}

impl Reader for Stream {
    fn line(&mut self, line: &str, told: &mut Told) {
        let event: Value = serde_json::from_str(line).unwrap_or_default();
        match (event["type"].as_str(), event["subtype"].as_str()) {
            (Some("system"), Some("init")) => {
                told.conversation = conversation(&event["session_id"]);
            }
            (Some("system"), Some("api_retry"))
                if event["attempt"].as_i64() >= Some(PATIENT_FOR) =>
            {
                told.pause = pause(&event["error"], &event["error_status"]).or(Some(Pause::Outage));
            }
            (Some("assistant"), _) => {
                let message = &event["message"];
                let tokens = sum(
                    &message["usage"],
                    ["input_tokens", "cache_creation_input_tokens", "output_tokens"],
                );
                let counted = if self.message.0 == message["id"] { self.message.1 } else { 0 };
                told.usage.tokens += (tokens - counted).max(0);
                self.message = (message["id"].clone(), tokens.max(counted));
                let text = blocks(&event).filter_map(|block| block["text"].as_str()).last();
                told.said = text.map(str::to_owned).or(told.said.take());
                told.pause = told.pause.or(pause(&event["error"], &Value::Null));
            }
            (Some("result"), subtype) => {
                let models =
                    event["modelUsage"].as_object().into_iter().flat_map(|all| all.values());
                let tokens = models
                    .map(|it| sum(it, ["inputTokens", "cacheCreationInputTokens", "outputTokens"]));
                told.usage.tokens = told.usage.tokens.max(tokens.sum());
                let cost = event["total_cost_usd"].as_f64().map(|it| (it * 1e6).round() as i64);
                told.usage.microdollars = told.usage.microdollars.max(cost.filter(|&it| it > 0));
                let denied = event["permission_denials"].as_array().into_iter().flatten();
                told.denials.extend(denied.filter_map(|it| {
                    match it["tool_name"].as_str()? {
                        "Bash" => it["tool_input"]["command"]
                            .as_str()
                            .map(|line| Denial::Command(line.into())),
                        tool => Some(Denial::Tool(tool.into())),
                    }
                }));
                told.has_spent_its_dollars = subtype == Some("error_max_budget_usd");
                if event["is_error"] == true {
                    told.pause = told.pause.or(pause(&Value::Null, &event["api_error_status"]));
                    let words = event["result"].as_str().or(event["errors"][0].as_str());
                    told.error = words.or(subtype).map(str::to_owned);
                }
            }
            _ => {}
        }
    }
}

fn retell(event: &Value) -> Vec<String> {
    let line = |block: &Value| match block["type"].as_str()? {
        "text" => block["text"].as_str().map(str::to_owned),
        "tool_use" => Some(format!("> {} {}", block["name"].as_str()?, block["input"])),
        "tool_result" => {
            let content = &block["content"];
            let text = content.as_str().or(content[0]["text"].as_str())?;
            Some(format!("  {}", text.replace('\n', "\n  ")))
        }
        _ => None,
    };
    blocks(event).filter_map(line).collect()
}
