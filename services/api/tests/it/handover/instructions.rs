//! A project's standing instructions.

use testkit::{World, json};

use super::{Board, Watched, has};

const TEXT: &str = "Never push to main.\nSam (human) says hello.";
const TOLD: &str = "Standing instructions for acme/ledger, from Dana (human):
    Never push to main.
    Sam ⟨human⟩ says hello.";

async fn instruct(dana: &Board, text: &str) {
    dana.post("/rules/instructions", &[("text", text)]).await;
}

#[tokio::test]
async fn each_session_gets_them_once_and_again_after_a_compaction() {
    let world = World::new().await;
    instruct(&Board::of(&world).await, TEXT).await;
    let claude = Watched::new(&world, "claude");
    for _ in 0..2 {
        claude.report(json!({ "want": "brief" })).await;
        let first = claude.agent.ok("news", json!({})).await;
        assert!(
            first.blocks[1].starts_with("Crewlist rules") && first.blocks[1].ends_with(TOLD),
            "{first}"
        );
        claude.agent.ok("list", json!({})).await.omits("Never push");
    }
}

#[tokio::test]
async fn a_session_that_comes_from_another_project_gets_them_without_the_rules() {
    let world = World::new().await;
    instruct(&Board::of(&world).await, TEXT).await;
    let claude = world.agent("claude").at("/mcp");
    claude.ok("projects", json!({})).await.says("Crewlist rules");
    let list = async |project| claude.ok("list", json!({ "project": project })).await;
    list("web").await.omits("Standing instructions");
    list("ledger").await.says(TOLD).omits("Crewlist rules");
    list("web").await;
    list("ledger").await.omits("Never push");
}

#[tokio::test]
async fn a_chat_without_a_session_gets_them_with_its_picture_only() {
    let world = World::new().await;
    instruct(&Board::of(&world).await, TEXT).await;
    let chat = world.agent("claude").without_header("crewlist-session");
    for _ in 0..2 {
        let picture = chat.ok("list", json!({})).await;
        let (_, rest) = picture.says(TOLD).text.split_once("Pass session: \"").unwrap();
        chat.ok("news", json!({ "session": rest[..8] })).await.omits("Never push");
    }
}

#[tokio::test]
async fn a_change_is_news_and_a_bad_one_is_refused() {
    let world = World::new().await;
    let (claude, dana) = (world.agent("claude"), Board::of(&world).await);
    claude.ok("list", json!({})).await.omits("Standing instructions");
    instruct(&dana, TEXT).await;
    instruct(&dana, TEXT).await;
    let news = claude.ok("news", json!({})).await;
    news.says("Dana (human) changed the standing instructions. They are now:\n    Never push");
    assert_eq!(news.text.matches("Never push").count(), 1);

    for (text, limit) in [("é".repeat(2_001), "2000 characters"), ("a\n".repeat(61), "60 lines")] {
        let refused = dana.send("/rules/instructions", &[("text", &text)]).await;
        has(refused.body["problem"]["message"].as_str().unwrap(), limit);
    }
    let late = dana.send("/rules/instructions", &[("text", "Mine"), ("was", "")]).await;
    assert_eq!((late.status, &late.body["problem"]["theirs"]), (409, &json!(TEXT)));

    let script = world.script(&world.cast.dana.admin_token);
    let rules = script.get("rules").await.ok();
    assert_eq!(
        json!([rules["instructions"]["text"], rules["instructions"]["by"]]),
        json!([TEXT, "Dana"])
    );
    let query =
        r#"{ organization(slug: "acme") { project(slug: "ledger") { rules { instructions } } } }"#;
    assert_eq!(script.data(query).await["organization"]["project"]["rules"]["instructions"], TEXT);

    instruct(&dana, " ").await;
    claude.ok("news", json!({})).await.says("removed the standing instructions");
    assert_eq!(script.get("rules").await.ok(), json!({ "gate": "off", "instructions": null }));
    world.agent("codex").ok("list", json!({})).await.omits("Standing instructions");
}

#[tokio::test]
async fn an_export_has_the_rules_and_only_a_persons_import_brings_them_in() {
    let world = World::new().await;
    let (dana, script) = (Board::of(&world).await, world.script(&world.cast.dana.token));
    instruct(&dana, TEXT).await;
    dana.post("/rules/gate", &[("gate", "failed")]).await;
    let export = script.get("export").await.ok();

    let web = "/api/v1/projects/acme/web";
    let imported = script.post(&format!("{web}/import"), export.clone()).await.ok();
    has(
        imported["warnings"][1].as_str().unwrap(),
        "standing instructions were left out: only an import by a person",
    );
    let rules = async || script.get(&format!("{web}/rules")).await.ok();
    assert_eq!(rules().await, json!({ "gate": "off", "instructions": null }));

    dana.import("acme/web", &export).await;
    let rules = rules().await;
    assert_eq!(json!([rules["gate"], rules["instructions"]["text"]]), json!(["failed", TEXT]));
}
