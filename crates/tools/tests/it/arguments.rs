//! Arguments are checked by us: strictly for names, kindly for forms.

use crewlist_tools::{Address, Request, Tool, definitions, explain};
use lists::{Change, Command, Plan};
use serde_json::{Map, Value, json};

fn read(tool: &str, arguments: &Value) -> Result<Request, String> {
    let tool = Tool::find(tool, Address::Account).unwrap();
    let is_in_one = tool.acts_in_a_project() && arguments.get("to_project").is_none();
    let address = if is_in_one { Address::Project } else { Address::Account };
    tool.read(address, arguments.as_object().unwrap()).request.map_err(|no| explain(&no))
}

fn meaning(tool: &str, arguments: &Value) -> String {
    format!("{:?}", read(tool, arguments).unwrap_or_else(|no| panic!("{arguments}: {no}")))
}

fn plan(arguments: &Value) -> Plan {
    let Ok(Request::Command(Command::Write(change))) = read("import", arguments) else {
        panic!("not a change");
    };
    let Change::Import(import) = *change else { panic!("not an import") };
    import.plan
}

/// A value that the schema allows, and that says something.
fn sample(name: &str, schema: &Value) -> Value {
    match (name, schema["type"].as_str().unwrap()) {
        ("key" | "parent" | "before" | "after", _) => json!("B-7m2d"),
        ("needs", _) => json!(["B-7m2d"]),
        ("from", _) => json!("e-5"),
        ("done", _) => json!(false),
        (_, "string") => schema["enum"].get(1).cloned().unwrap_or(json!("word")),
        (_, "boolean") => json!(true),
        (_, "array") => json!(["word"]),
        (_, "object") => json!({"word": "value"}),
        _ => json!(7),
    }
}

#[test]
fn every_argument_in_a_schema_changes_what_is_asked() {
    for tool in definitions(Address::Account) {
        let (name, schema) = (tool["name"].as_str().unwrap(), &tool["inputSchema"]);
        let mut needed = schema["required"].as_array().cloned().unwrap_or_default();
        match name {
            "lists" | "view" => needed.push(json!("name")),
            "import" => needed.push(json!("text")),
            _ => {}
        }
        let properties = schema["properties"].as_object().unwrap();
        let least: Map<_, _> = (properties.iter())
            .filter(|(argument, _)| needed.contains(&json!(argument)))
            .map(|(argument, schema)| (argument.clone(), sample(argument, schema)))
            .collect();
        let plain = meaning(name, &least.clone().into());
        for (argument, schema) in properties {
            if least.contains_key(argument) || argument == "session" || argument == "project" {
                continue;
            }
            let mut more = least.clone();
            more.insert(argument.clone(), sample(argument, schema));
            more.retain(|other, _| argument != "items" || other != "text");
            let mut plain = plain.clone();
            if (name, argument.as_str()) == ("claim", "note") {
                more.insert("release".into(), true.into());
                plain = meaning(name, &json!({ "release": true }));
            }
            assert_ne!(meaning(name, &more.into()), plain, "{name} ignores {argument}");
        }
    }
}

#[test]
fn the_ways_that_models_really_call_mean_the_same() {
    for (tool, loose, strict) in [
        ("list", json!({"key": null, "nonsense": null, "find": ""}), json!({})),
        ("list", json!({"limit": "5", "history": "True"}), json!({"limit": 5, "history": true})),
        ("list", json!({"limit": 5.0, "status": " READY"}), json!({"limit": 5, "status": "ready"})),
        ("list", json!({"key": "", "status": "", "from": "", "fields": ""}), json!({})),
        ("list", json!({"fields": r#"{"size": 3}"#}), json!({"fields": {"size": "3"}})),
        ("tick", json!({"key": ["B-7m2d"]}), json!({"key": "B-7m2d"})),
        ("news", json!({"wait": "600"}), json!({"wait": 45})),
        ("answer", json!({"key": "q-E9WN", "answer": 2}), json!({"key": "Q-e9wn", "answer": "2"})),
        (
            "add",
            json!({"title": "a", "needs": "B-7m2d@3"}),
            json!({"title": "a", "needs": ["B-7m2d"]}),
        ),
        (
            "add",
            json!({"title": "a", "needs": r#"["B-7m2d", "R-c6tu"]"#, "subtasks": r#"["[b]"]"#}),
            json!({"title": "a", "needs": "B-7m2d, R-c6tu", "subtasks": [{"title": "[b]"}]}),
        ),
        (
            "edit",
            json!({"key": "B-7m2d", "fields": {"prio": null, "labels": ["ui", "bug"]}}),
            json!({"key": "B-7m2d", "fields": {"prio": "", "labels": "ui, bug"}}),
        ),
    ] {
        assert_eq!(meaning(tool, &loose), meaning(tool, &strict), "{loose}");
    }
}

#[test]
fn a_blank_clears_a_parent_or_a_section() {
    let edit = meaning("edit", &json!({"key": "B-7m2d", "parent": "", "section": "", "needs": []}));
    for cleared in ["parent: Some(None)", r#"section: Some("")"#, "needs: Some([])"] {
        assert!(edit.contains(cleared), "{edit}");
    }
}

#[test]
fn a_refusal_says_where_the_word_belongs() {
    let calls = [
        ("add", json!({"title": "a", "prio": "high"})),
        ("add", json!({"title": "a", "description": "b", "dependsOn": []})),
        ("add", json!({"titel": "a"})),
        (
            "add",
            json!({"title": "a", "subtasks": ["b", {"title": "c", "subtasks": [{"name": "d"}]}]}),
        ),
        ("add", json!({})),
        ("add", json!({"title": 5})),
        ("add", json!({"title": "a", "fields": ["high"]})),
        ("add", json!({"title": "a", "needs": ["the export"]})),
        ("edit", json!({"key": "B-7m2d", "status": "done", "note": "b"})),
        ("edit", json!({"key": "B-7m2d", "before": "B-0001", "after": "B-0002"})),
        ("import", json!({"file": "TODO.md", "dryRun": true})),
        ("import", json!({})),
        ("import", json!({"text": "docs/TODO.md\n"})),
        ("list", json!({"ready": true})),
        ("list", json!({"status": "todo"})),
        ("list", json!({"limit": "many"})),
        ("list", json!({"from": "2"})),
        ("list", json!({"project": "acme/web"})),
        ("list", json!({"history": true, "find": "a"})),
        ("lists", json!({"remove": true})),
        ("message", json!({"to": "all", "message": "a"})),
        ("news", json!({"wait": -1})),
        ("tick", json!({"id": "B-7m2d"})),
        ("tick", json!({"key": ""})),
        ("tick", json!({"key": "B-7m2d", "force": "please"})),
        ("view", json!({"layout": "board"})),
    ];
    let told =
        calls.map(|(tool, sent)| format!("{tool} {sent}\n{}\n", read(tool, &sent).unwrap_err()));
    insta::assert_snapshot!(told.join("\n"));
}

#[test]
fn a_refused_call_still_names_its_session_and_project() {
    let sent = json!({"oops": 1, "session": 12345678, "project": " acme/web "});
    let call = Tool::find("list", Address::Account).unwrap();
    let call = call.read(Address::Account, sent.as_object().unwrap());
    assert!(call.request.is_err());
    assert_eq!(
        (call.session.unwrap(), call.project.unwrap()),
        ("12345678".into(), "acme/web".into())
    );
}

#[test]
fn a_plan_is_flattened_and_its_refs_are_ids_only_within_a_source() {
    let items = json!([{"title": "a", "subtasks": ["b"]}, {"title": "c", "ref": 1, "done": true}]);
    let flat = plan(&json!({"items": items})).items;
    assert_eq!(flat.iter().map(|item| item.title.as_str()).collect::<Vec<_>>(), ["a", "b", "c"]);
    assert!(flat[1].parent.is_some() && flat[1].parent == flat[0].reference);
    assert!(flat[2].done);
    let sourced = plan(&json!({"items": items, "source": "launch"})).items;
    assert_eq!(
        (sourced[0].source_id.as_deref(), sourced[2].source_id.as_deref()),
        (None, Some("1"))
    );
}
