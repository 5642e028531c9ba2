//! The account's address, where a call has to find its project.

use accounts::Scope;
use testkit::{World, json};

#[tokio::test]
async fn a_project_is_named_in_any_way_and_then_remembered() {
    let world = World::new().await;
    let claude = world.agent("claude").at("/mcp");
    let unsure = claude.refused("add", json!({"title": "Dark theme"})).await;
    unsure.says("one of acme/ledger, acme/web").says("Crewlist rules");
    for name in ["acme/web", "WEB", " Acme/Web "] {
        claude.ok("list", json!({"project": "ledger"})).await.says("acme/ledger");
        claude.ok("lists", json!({"project": name})).await.says("Project: acme/web");
        claude.ok("add", json!({"title": name})).await.says("Project: acme/web").omits("rules");
    }
    claude.refused("tick", json!({})).await.says("Project: acme/web");
    world.outsider("claude").at("/mcp").ok("list", json!({})).await.says("globex/vault");
}

#[tokio::test]
async fn a_project_that_the_caller_is_not_on_is_refused_like_a_missing_one() {
    let world = World::new().await;
    let kim = world.agent("claude").with_token(&world.cast.kim.token);
    for caller in [world.outsider("claude").at("/mcp"), kim.at("/mcp")] {
        let hidden = caller.refused("list", json!({"project": "acme/ledger"})).await;
        let missing = caller.refused("list", json!({"project": "acme/nothing"})).await;
        assert_eq!(hidden.answer().replace("ledger", "nothing"), missing.answer());
        caller.ok("projects", json!({})).await.omits("acme");
    }
    let noor = world.outsider("claude").at("/mcp");
    let hidden = noor.refused("new_project", json!({"name": "Mine", "org": "acme"})).await;
    let missing = noor.refused("new_project", json!({"name": "Mine", "org": "nothing"})).await;
    assert_eq!(hidden.answer().replace("acme", "nothing"), missing.answer());
}

#[tokio::test]
async fn a_key_of_another_project_is_pointed_to_only_for_those_on_it() {
    let world = World::new().await;
    let key = world.agent("codex").add("Dark theme").await;
    let claude = world.agent("claude").at("/mcp");
    let refused = claude.refused("claim", json!({"key": key, "project": "web"})).await;
    refused.says("Call again with project: acme/ledger");
    claude.at("/p/acme/web/mcp").refused("claim", json!({"key": key})).await.omits("ledger");
    world.outsider("claude").at("/mcp").refused("claim", json!({"key": key})).await.omits("acme");
}

#[tokio::test]
async fn other_projects_get_a_pointer_line_that_uses_up_nothing() {
    let world = World::new().await;
    let (claude, codex) = (world.agent("claude").at("/mcp"), world.agent("codex"));
    claude.ok("list", json!({"project": "ledger"})).await;
    for text in ["Are you there?", "Hello?"] {
        codex.ok("message", json!({"to": "claude", "text": text})).await;
    }
    for (tool, arguments) in [("list", json!({"project": "web"})), ("projects", json!({}))] {
        claude.ok(tool, arguments).await.says("2 messages wait in acme/ledger").omits("Hello?");
    }
    claude.ok("news", json!({"project": "ledger"})).await.says("Are you there?").says("Hello?");
    claude.ok("list", json!({"project": "web"})).await.omits("Crewlist news");
}

#[tokio::test]
async fn projects_shows_what_is_open_and_what_is_read_only() {
    let world = World::new().await;
    let claude = world.agent("claude").at("/mcp");
    claude.ok("add", json!({"title": "Dark theme", "project": "ledger"})).await;
    claude.ok("add", json!({"title": "Buy the domain", "kind": "request"})).await;
    assert_eq!(
        world.redact(claude.ok("projects", json!({})).await.text),
        "Today, [day] (UTC):\n\
         Waiting for the human (1):\n  \
         acme/ledger  [ ] R-0001@1  Buy the domain\n\
         Your projects:\n  \
         acme/ledger  \"Ledger\"  1 open task  1 request for the human  (current)\n  \
         acme/web  \"Web\"  0 open tasks\n\
         To work in one, call list with project."
    );
    let reader = claude.with_token(&world.cast.dana.read_token);
    reader.ok("projects", json!({})).await.says("0 open tasks  (read-only)");
}

#[tokio::test]
async fn a_new_project_becomes_the_sessions() {
    let world = World::new().await;
    let claude = world.agent("claude").at("/mcp");
    claude.ok("new_project", json!({"name": "Pebble App"})).await.says("acme/pebble-app");
    claude.ok("list", json!({})).await.says("Crewlist · acme/pebble-app").says("Nothing here yet");
    claude.ok("list", json!({"project": "pebble app"})).await.says("acme/pebble-app");
    claude.refused("new_project", json!({"name": "pebble app"})).await.says("already has");

    let dana = &world.cast.dana;
    let narrow = world.accounts().add_token(dana.email, Scope::Write, Some("acme/web")).await;
    for token in [narrow.unwrap().expose(), &dana.read_token] {
        claude.with_token(token).refused("new_project", json!({"name": "Docs"})).await;
    }
}

#[tokio::test]
async fn where_the_caller_may_only_read_any_other_call_gets_just_the_reason() {
    let world = World::new().await;
    let reader = world.agent("claude").with_token(&world.cast.dana.read_token);
    for (tool, arguments) in [
        ("add", json!({"title": "Dark theme"})),
        ("add", json!({"titel": "Dark theme"})),
        ("import", json!({"text": "{"})),
        ("lists", json!({"name": "ideas"})),
    ] {
        assert_eq!(reader.refused(tool, arguments).await.says("read-only").blocks.len(), 1);
    }
    reader.ok("lists", json!({})).await.says("Crewlist rules");
    for tool in ["list", "news", "view"] {
        reader.ok(tool, json!({})).await;
    }
}

#[tokio::test]
async fn a_repeated_new_project_gets_the_first_reply() {
    let world = World::new().await;
    let claude = world.agent("claude").at("/mcp").with_header("idempotency-key", "once");
    let first = claude.ok("new_project", json!({"name": "Pebble"})).await;
    assert_eq!(claude.ok("new_project", json!({"name": "Pebble"})).await.answer(), first.answer());
    claude.refused("new_project", json!({"name": "Rock"})).await.says("other arguments");
}
