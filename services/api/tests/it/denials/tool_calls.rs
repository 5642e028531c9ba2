use testkit::{Failure, Reply, Value};
use tools::{Address, Tool};

use super::{Pass, Stage, check_complete, letter_of};

const ANY_TOKEN: &str = "U . . . . . . . . . .";
const STARTS: &str = "U H . . F . . . . . F";
const READS: &str = "U H H . . . . . . . H";
const WRITES: &str = "U H H F F . . . . . H";

/// Who may, the tool, and its arguments.
const ROWS: &[(&str, &str, &str)] = &[
    (ANY_TOKEN, "projects", "{}"),
    (STARTS, "new_project", r#"{"org": "acme", "name": "By tool"}"#),
    (READS, "list", "{}"),
    (READS, "list", r#"{"key": "$TASK", "history": true}"#),
    (READS, "news", "{}"),
    (READS, "lists", "{}"),
    (READS, "view", "{}"),
    (WRITES, "add", r#"{"title": "By tool"}"#),
    (WRITES, "import", r#"{"text": "- [ ] Brought in"}"#),
    (WRITES, "edit", r#"{"key": "$TASK", "add_note": "Seen"}"#),
    (WRITES, "edit", r#"{"key": "$TASK, $QUESTION", "fields": {"size": "big"}}"#),
    (WRITES, "claim", r#"{"key": "$TASK", "force": true}"#),
    (WRITES, "tick", r#"{"key": "$TASK", "force": true}"#),
    (WRITES, "assume", r#"{"key": "$QUESTION", "option": "A"}"#),
    (WRITES, "answer", r#"{"key": "$QUESTION", "answer": "A"}"#),
    (WRITES, "message", r#"{"to": "all", "text": "Hello"}"#),
    (WRITES, "lists", r#"{"name": "bugs"}"#),
    (WRITES, "section", r#"{"name": "Later"}"#),
    (WRITES, "view", r#"{"name": "Mine", "status": "mine"}"#),
];

pub async fn walk(stage: &Stage, pass: Pass) {
    let served = Tool::at(Address::Account).map(|tool| tool.name.to_owned()).collect();
    check_complete(served, ROWS.iter().map(|row| row.1.to_owned()).collect());

    for (row, tool, arguments) in ROWS {
        let in_project = Tool::find(tool, Address::Project).is_some();
        for (caller, expected) in pass.callers(row, [WRITES, STARTS].contains(row)) {
            let agent = stage.world.agent("claude").with_token(&stage.tokens[caller]);
            let mut arguments: Value = serde_json::from_str(&stage.fill(arguments)).unwrap();
            let mut results = Vec::new();
            if in_project && (pass == Pass::Denied || *row == READS) {
                results.push(agent.try_call(tool, arguments.clone()).await);
            }
            if in_project {
                arguments["project"] = "acme/ledger".into();
            }
            results.push(agent.at("/mcp").try_call(tool, arguments).await);
            for (got, text) in results.into_iter().map(read) {
                stage.check(tool, caller, expected, got, &text);
            }
        }
    }
}

fn read(result: Result<Reply, Failure>) -> (char, String) {
    let reply = match result {
        Ok(reply) => reply,
        Err(failure) => {
            let status = failure.status().filter(|status| !status.is_success());
            return (status.map_or('?', |it| letter_of(it.as_u16())), failure.to_string());
        }
    };
    let says = |words: &[&str]| words.iter().any(|words| reply.text.contains(words));
    let letter = match reply.is_error {
        false => '.',
        true if says(&["no project", "No organisation"]) => 'H',
        true if says(&["read-only", "needs a credential"]) => 'F',
        true => '?',
    };
    (letter, reply.to_string())
}
