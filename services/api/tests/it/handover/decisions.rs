//! A person's decision is kept until a session has heard it.

use testkit::{World, json};

use super::{Board, Watched, has, lacks};

const KEPT: &str = "Kept for the next agent";
const DECIDED: &str = "Decided while no agent was listening";

async fn ask(asker: &Watched, kind: &str, title: &str) -> String {
    asker.agent.ok("add", json!({ "kind": kind, "title": title })).await.key()
}

#[tokio::test]
async fn what_nobody_heard_is_in_the_next_picture_and_no_later_one() {
    let world = World::new().await;
    let (asker, dana) = (Watched::new(&world, "claude"), Board::of(&world).await);
    let question = ask(&asker, "question", "Which database?").await;
    let request = ask(&asker, "request", "Buy the domain").await;
    let undone = ask(&asker, "request", "Pay the bill").await;
    asker.end().await;
    dana.post(&format!("/items/{question}/answer"), &[("answer", "Postgres")]).await;
    dana.post(&format!("/items/{request}/tick"), &[("note", "It is ledger.dev")]).await;
    dana.post(&format!("/items/{undone}/tick"), &[]).await;
    dana.post(&format!("/items/{undone}/reopen"), &[]).await;
    assert_eq!(dana.page("").await.matches(KEPT).count(), 2);

    // Neither a script's listing nor an agent that may only read uses it up.
    world.script(&world.cast.dana.token).get("items").await.ok();
    let viewer = world.agent("viewer").with_token(&world.cast.dana.read_token);
    viewer.ok("list", json!({})).await.says(DECIDED);
    has(&dana.page("").await, KEPT);

    let codex = world.agent("codex");
    let picture = codex.ok("list", json!({})).await;
    picture.says(r#""Which database?". Answered by Dana (human): Postgres"#);
    picture.says(r#""Buy the domain". Done by Dana (human)."#).says("It is ledger.dev");
    picture.omits(r#""Pay the bill""#);
    let page = dana.page("").await;
    assert_eq!((page.matches("Heard by codex").count(), page.contains(KEPT)), (2, false));
    codex.ok("list", json!({})).await.omits(DECIDED);
    world.agent("cursor").ok("list", json!({})).await.omits(DECIDED);
}

#[tokio::test]
async fn what_a_live_session_heard_as_news_is_in_no_picture() {
    let world = World::new().await;
    let (asker, codex) = (Watched::new(&world, "claude"), world.agent("codex"));
    let question = ask(&asker, "question", "Which database?").await;
    codex.ok("list", json!({})).await;
    asker.end().await;
    let dana = Board::of(&world).await;
    dana.post(&format!("/items/{question}/answer"), &[("answer", "Postgres")]).await;

    codex.ok("list", json!({})).await.omits(DECIDED).says("Dana (human) answered");
    has(&dana.page("").await, "Heard by codex");
    world.agent("cursor").ok("list", json!({})).await.omits(DECIDED);

    dana.post(&format!("/items/{question}/answer"), &[("answer", "SQLite")]).await;
    world.agent("gemini").ok("list", json!({})).await.says("Answered by Dana (human): SQLite");
}

#[tokio::test]
async fn an_answer_that_died_in_an_inbox_is_in_the_next_brief() {
    let world = World::new().await;
    let (asker, dana) = (Watched::new(&world, "claude"), Board::of(&world).await);
    let question = ask(&asker, "question", "Which database?").await;
    dana.post(&format!("/items/{question}/answer"), &[("answer", "Postgres")]).await;
    has(&asker.report(json!({ "want": "news" })).await, "Postgres");
    asker.end().await;
    has(&dana.page("").await, KEPT);

    let brief = async |name| Watched::new(&world, name).report(json!({ "want": "brief" })).await;
    has(&brief("codex").await, "Answered by Dana (human): Postgres");
    has(&dana.page("").await, "Heard by codex");
    lacks(&brief("cursor").await, DECIDED);
}

#[tokio::test]
async fn more_decisions_than_fit_come_with_the_following_pictures() {
    let world = World::new().await;
    let (asker, dana) = (Watched::new(&world, "claude"), Board::of(&world).await);
    let mut keys = Vec::new();
    for n in 0..6 {
        keys.push(ask(&asker, "question", &format!("Question {n}?")).await);
    }
    for (n, key) in keys.iter().enumerate() {
        let answer = format!("Answer {n}. {}", "Because. ".repeat(120));
        dana.post(&format!("/items/{key}/answer"), &[("answer", &answer)]).await;
    }
    let (codex, mut all) = (world.agent("codex"), String::new());
    for more in [true, true, false] {
        let picture = codex.ok("list", json!({})).await;
        assert_eq!(picture.text.contains("More decisions wait"), more, "{picture}");
        all += &picture.text;
    }
    assert!((0..6).all(|n| all.matches(&format!("Answer {n}.")).count() == 1), "{all}");
}

#[tokio::test]
async fn a_no_moves_with_its_project_when_a_person_imports_it() {
    for format in ["json", "csv", "markdown"] {
        let world = World::new().await;
        let (claude, dana) = (world.agent("claude"), Board::of(&world).await);
        for kind in ["question", "request"] {
            let ask = json!({ "title": "Drop the table", "kind": kind });
            let ask = claude.ok("add", ask).await.key();
            claude.ok("add", json!({ "title": "Migrate", "needs": ask })).await;
            dana.post(&format!("/items/{ask}/decline"), &[("reason", "It is still read")]).await;
        }
        claude.ok("lists", json!({})).await.says("requests  (0 open, 1 closed)");
        let url = world.url(&format!("/api/v1/projects/acme/ledger/export?format={format}"));
        let export = world.http.get(url).bearer_auth(&world.cast.dana.token).send().await;
        let export = export.unwrap().text().await.unwrap();

        dana.import("acme/web", &export).await;
        let moved = claude.at("/p/acme/web/mcp");
        let all = moved.ok("list", json!({ "status": "all" })).await;
        assert_eq!(all.text.matches("(declined by a person)").count(), 2, "{format}: {all}");
        moved.ok("list", json!({ "status": "ready" })).await.omits("Migrate");
        claude.ok("import", json!({ "text": export })).await.omits("another title, state");

        let noor = world.outsider("claude");
        noor.ok("import", json!({ "text": export })).await.says("was declined, and is open here");
        noor.ok("list", json!({ "status": "all" })).await.omits("declined by a person");
        noor.ok("list", json!({ "status": "ready" })).await.omits("Migrate");
    }
}
