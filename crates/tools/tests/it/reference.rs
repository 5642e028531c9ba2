//! The end of `docs/tools.md` is made from the tools themselves.

use crewlist_tools::{Address, RULES, definitions};
use serde_json::{Value, json};

const MARKER: &str = "<!-- The rest is generated: scripts/contracts -->\n";

fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

fn row(name: &str, schema: &Value, required: bool) -> String {
    let words = schema["enum"].as_array().into_iter().flatten();
    let words: Vec<_> = words.map(|word| format!("`{}`", text(word))).collect();
    let (kind, about) = (text(&schema["type"]), text(&schema["description"]));
    let required = if required { ", required" } else { "" };
    format!("| `{name}` | {kind}{required} | {about}{} |\n", words.join(", "))
}

fn section(tool: &Value) -> String {
    let schema = &tool["inputSchema"];
    let required = schema["required"].as_array().cloned().unwrap_or_default();
    let rows: String = (schema["properties"].as_object().unwrap().iter())
        .filter(|(name, _)| *name != "session" && *name != "project")
        .map(|(name, schema)| row(name, schema, required.contains(&json!(name))))
        .collect();
    let head = if rows.is_empty() { "" } else { "\n| Argument | Type | |\n|---|---|---|\n" };
    let [name, title, about] = ["name", "title", "description"].map(|part| text(&tool[part]));
    format!("\n### `{name}`: {title}\n\n{about}\n{head}{rows}")
}

#[test]
fn the_reference_in_the_docs_is_current() {
    let tools: String = definitions(Address::Account).iter().map(section).collect();
    let reference = format!("\n## The rules\n\n```text\n{RULES}\n```\n\n## The tools\n{tools}");
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/../../docs/tools.md");
    let page = std::fs::read_to_string(path).unwrap();
    let (written, generated) = page.split_once(MARKER).unwrap();
    if std::env::var_os("UPDATE_CONTRACTS").is_some() {
        return std::fs::write(path, format!("{written}{MARKER}{reference}")).unwrap();
    }
    assert!(generated == reference, "docs/tools.md is stale; run with UPDATE_CONTRACTS=1");
}
