//! No tool shows or changes another tenant's work, and a reader changes nothing.

use testkit::{Agent, Value, World, json};

/// A call of each tool that acts in a project, aimed at these items.
fn calls(task: &str, question: &str) -> Vec<(&'static str, Value)> {
    vec![
        ("add", json!({ "title": "Mine", "parent": task, "needs": question })),
        ("answer", json!({ "key": question, "answer": "1" })),
        ("assume", json!({ "key": question, "option": "1" })),
        ("claim", json!({ "key": task, "force": true })),
        ("edit", json!({ "key": task, "title": "Mine" })),
        ("import", json!({ "text": "- [ ] Mine", "kind": "I" })),
        ("list", json!({ "key": task })),
        ("lists", json!({ "name": "I", "rename": "mine" })),
        ("message", json!({ "to": task, "text": "Hello" })),
        ("news", json!({})),
        ("section", json!({ "name": "Shared name", "remove": true })),
        ("tick", json!({ "key": task, "force": true })),
        ("view", json!({ "name": "Shared name", "remove": true })),
    ]
}

async fn furnish(agent: &Agent) -> (String, String) {
    agent.ok("lists", json!({ "name": "i-secret" })).await;
    agent.ok("view", json!({ "name": "Shared name", "find": "secret" })).await;
    let task =
        json!({ "title": "A secret", "section": "Shared name", "fields": { "secret": "secret" } });
    let task = agent.ok("add", task).await.key();
    agent.ok("claim", json!({ "key": task })).await;
    let question = json!({ "title": "Which secret?", "kind": "Q", "options": ["secret"] });
    (task, agent.ok("add", question).await.key())
}

async fn history(agent: &Agent) -> String {
    agent.ok("list", json!({ "history": true })).await.text
}

#[tokio::test]
async fn every_tool_treats_another_tenants_work_as_absent() {
    let world = World::new().await;
    let (claude, noor) = (world.agent("claude"), world.outsider("claude").at("/mcp"));
    noor.ok("news", json!({})).await;
    let (task, question) = furnish(&claude).await;
    let before = history(&claude).await;

    let mut tried = vec!["projects", "new_project"];
    for (tool, arguments) in calls(&task, &question) {
        tried.push(tool);
        let in_own_project = noor.call(tool, arguments.clone()).await;
        assert_eq!(in_own_project.omits("secret").omits("acme").is_error, tool != "news");

        let named = async |project: &str| {
            let mut arguments = arguments.clone();
            arguments["project"] = project.into();
            let at_its_address =
                noor.at(&format!("/p/{project}/mcp")).try_call(tool, json!({})).await;
            let replies =
                format!("{}\n{}", noor.refused(tool, arguments).await, at_its_address.unwrap_err());
            replies.replace(project, "[project]")
        };
        assert_eq!(named("acme/ledger").await, named("acme/absent").await, "{tool}");
    }
    for arguments in [json!({}), json!({ "find": "secret" }), json!({ "history": true })] {
        assert_eq!(noor.ok("list", arguments).await.keys(), [""; 0]);
    }
    noor.refused("message", json!({ "to": "all", "text": "Hello" })).await;
    noor.ok("projects", json!({})).await.omits("acme");
    let in_org = async |org: &str| {
        noor.refused("new_project", json!({ "name": "Mine", "org": org }))
            .await
            .text
            .replace(org, "[org]")
    };
    assert_eq!(in_org("acme").await, in_org("absent").await);
    assert_eq!(history(&claude).await, before);

    let listed = noor.rpc("tools/list", json!({})).await.unwrap();
    for tool in listed["tools"].as_array().unwrap() {
        assert!(
            tried.contains(&tool["name"].as_str().unwrap()),
            "{} has no denial test",
            tool["name"]
        );
    }
}

#[tokio::test]
async fn a_reader_gets_one_block_for_any_change() {
    let world = World::new().await;
    let claude = world.agent("claude");
    let (task, question) = furnish(&claude).await;
    let before = history(&claude).await;

    let reader = world.agent("codex").with_token(&world.cast.dana.read_token);
    for (tool, arguments) in calls(&task, &question) {
        let reply = reader.call(tool, arguments).await;
        if matches!(tool, "list" | "news") {
            assert!(!reply.is_error, "{reply}");
        } else {
            assert!(reply.is_error && reply.blocks.len() == 1, "{tool}: {reply}");
            reply.says("read");
        }
    }
    reader.ok("lists", json!({})).await.says("i-secret");
    reader.ok("view", json!({})).await.says("Shared name");
    reader.at("/mcp").refused("new_project", json!({ "name": "Mine" })).await;
    assert_eq!(history(&claude).await, before);
}
