//! A working day of two agents and their human, reply by reply.

use std::time::Duration;

use lists::Change;
use testkit::{World, json};

use super::{Transcript, board, on_the_board};

const TODO: &str = "# Ledger

## This week
- [ ] Export invoices as CSV
- [ ] Dark theme
- [x] Set up CI

## Later
- [ ] Store invoices in a database
- [ ] Publish the beta
";

#[tokio::test]
async fn a_working_day() {
    let world = World::new().await;
    let (mut day, dana) = (Transcript::from_the_start(&world), board(&world).await);

    day.ok("claude", "list", json!({})).await;
    day.ok("claude", "import", json!({ "text": TODO, "source": "TODO.md" })).await;
    let [export, theme, store, publish] = &day.ok("claude", "list", json!({})).await.keys()[..4]
    else {
        unreachable!()
    };
    day.ok("claude", "edit", json!({ "key": export, "fields": { "prio": "high" } })).await;
    day.ok("claude", "claim", json!({})).await;

    day.ok("codex", "list", json!({})).await;
    day.refused("codex", "claim", json!({ "key": export })).await;
    day.ok("codex", "claim", json!({})).await;
    let columns = json!({ "title": "Pick the columns", "parent": export });
    let columns = day.ok("claude", "add", columns).await.key();
    day.ok("codex", "edit", json!({ "key": export, "add_note": "Dates must be ISO" })).await;
    day.ok("codex", "message", json!({ "to": export, "text": "Leave theme.css to me?" })).await;
    day.refused("claude", "tick", json!({ "key": export })).await;
    day.ok("claude", "message", json!({ "to": "codex", "text": "Yours." })).await;
    // Unheard, a sweep could report it so at any moment once the lease has lapsed.
    day.ok("codex", "news", json!({})).await;
    day.ok("claude", "tick", json!({ "key": columns })).await;
    day.ok("claude", "tick", json!({ "key": export, "note": "8 tests pass; dates are ISO" })).await;

    let question = json!({
        "kind": "question", "title": "Which database?",
        "options": ["SQLite: nothing to run", "Postgres: room to grow"], "recommended": 1,
    });
    let question = day.ok("claude", "add", question).await.key();
    day.ok("claude", "edit", json!({ "key": store, "needs": question })).await;
    let domain = json!({
        "kind": "request", "title": "Buy the domain", "summary": "Needs your card",
        "body": "1. Buy ledger.example\n2. Note the registrar here",
    });
    let domain = day.ok("claude", "add", domain).await.key();
    day.ok("claude", "edit", json!({ "key": publish, "needs": [domain, store] })).await;
    day.ok("claude", "claim", json!({})).await;
    day.ok("claude", "assume", json!({ "key": question, "why": "Dana is at lunch" })).await;
    day.ok("claude", "claim", json!({})).await;
    day.ok("claude", "tick", json!({ "key": store })).await;

    day.meanwhile("Both are quiet for 40 minutes. Then Dana answers, and does the request.");
    world.advance(Duration::from_secs(40 * 60)).await;
    let answer = Change::Answer {
        key: question.parse().unwrap(),
        answer: "Postgres".into(),
        resting: lists::Resting::Reopen,
    };
    on_the_board(&world, &dana, answer).await;
    let note = Some("Bought; the login is in the vault".into());
    on_the_board(&world, &dana, Change::Tick { key: domain.parse().unwrap(), note, force: false })
        .await;

    day.ok("codex", "news", json!({ "wait": 30 })).await;
    day.ok("codex", "claim", json!({ "key": theme })).await;
    day.ok("claude", "claim", json!({})).await;
    day.ok("claude", "tick", json!({ "key": store, "note": "Moved to Postgres" })).await;
    day.ok("codex", "tick", json!({ "key": theme })).await;
    day.ok("codex", "claim", json!({})).await;
    day.ok("codex", "tick", json!({ "key": publish })).await;
    day.ok("claude", "list", json!({})).await;
    day.ok("claude", "list", json!({ "key": store, "history": true })).await;

    insta::assert_snapshot!(day.text());
}
