//! What `tools/list` promises: its size, its plain schemas, and the checked-in copy.

use crewlist_tools::{Address, INSTRUCTIONS, definitions};
use serde_json::{Value, json};

fn names_where(hint: &str) -> Vec<String> {
    let tools = definitions(Address::Account).into_iter();
    let hinted = tools.filter(|tool| tool["annotations"][hint] == true);
    hinted.map(|tool| tool["name"].as_str().unwrap_or_default().to_owned()).collect()
}

#[test]
fn the_tool_list_keeps_to_its_budget() {
    for (address, tools, budget) in [(Address::Project, 13, 9_000), (Address::Account, 15, 11_000)]
    {
        let listed = definitions(address);
        assert_eq!(listed.len(), tools);
        let reply = json!({"jsonrpc": "2.0", "id": 1, "result": {"tools": listed}}).to_string();
        assert!(reply.len() < budget, "{address:?} takes {} bytes", reply.len());
    }
}

#[test]
fn the_instructions_are_short_and_name_the_first_tools() {
    assert!(INSTRUCTIONS.len() < 600);
    assert!(["list", "claim", "tick"].iter().all(|tool| INSTRUCTIONS.contains(tool)));
}

#[test]
fn schemas_are_plain() {
    for address in [Address::Project, Address::Account] {
        for tool in definitions(address) {
            let (name, schema) = (&tool["name"], &tool["inputSchema"]);
            assert!(tool.get("outputSchema").is_none() && !tool.to_string().contains("$ref"));
            assert_eq!(schema["type"], "object");
            let properties = schema["properties"].as_object().unwrap();
            for (argument, property) in properties {
                assert!(property["type"].is_string(), "{name} {argument}");
                assert_eq!(property["type"] == "array", property["items"].is_object());
            }
            assert!(properties.contains_key("session"));
            let in_project = name != "projects" && name != "new_project";
            assert_eq!(
                properties.contains_key("project"),
                in_project && address == Address::Account
            );
        }
    }
}

#[test]
fn annotations_are_true() {
    assert_eq!(names_where("readOnlyHint"), ["list", "news", "projects"]);
    assert_eq!(names_where("destructiveHint"), ["edit", "lists", "section", "view"]);
    assert_eq!(names_where("openWorldHint"), [""; 0]);
}

#[test]
fn the_checked_in_tool_list_is_current() {
    let current = json!({
        "instructions": INSTRUCTIONS,
        "/mcp": definitions(Address::Account),
        "/p/{org}/{project}/mcp": definitions(Address::Project),
    });
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/../../openapi/mcp-tools.json");
    if std::env::var_os("UPDATE_CONTRACTS").is_some() {
        std::fs::write(path, format!("{current:#}\n")).unwrap();
    }
    let stored: Value = serde_json::from_str(&std::fs::read_to_string(path).unwrap()).unwrap();
    assert!(stored == current, "openapi/mcp-tools.json is stale; run with UPDATE_CONTRACTS=1");
}
