//! A posted form happens once, and a decision holds only for the item as it was shown. What a
//! browser makes of both is tested under `tests/board`.

use std::time::Duration;

use futures::future::join_all;
use regex::Regex;
use testkit::{Agent, Answer, Member, Script, World, json};

const LEDGER: &str = "/p/acme/ledger";

async fn browser(world: &World, node: usize, member: &Member) -> Script {
    let accounts = world.accounts();
    let login = world.login(member).await;
    let cookie = format!("{}={}", accounts.login_cookie(), login.cookie.expose());
    world.script_on(node, "").with("cookie", &cookie)
}

async fn post(browser: &Script, path: &str, form: &[(&str, &str)]) -> Answer {
    Answer::to(browser.request("POST", path).header("accept", "application/json").form(form)).await
}

async fn act(browser: &Script, key: &str, verb: &str, form: &[(&str, &str)]) -> Answer {
    post(browser, &format!("{LEDGER}/items/{key}/{verb}"), form).await
}

/// What the forms in an item's panel say that they show.
async fn shown(browser: &Script, key: &str) -> String {
    let page = browser.get(&format!("{LEDGER}/items/{key}")).await.ok();
    let field = Regex::new(r#"(?s)id="panel".*?name="shown" value="([^"]+)""#).unwrap();
    field.captures(page.as_str().unwrap()).unwrap()[1].to_owned()
}

async fn times_listed(agent: &Agent, title: &str) -> usize {
    agent.ok("list", json!({})).await.answer().matches(title).count()
}

#[tokio::test]
async fn a_link_posted_to_two_nodes_at_once_signs_each_post_in_and_leaves_no_secret_stored() {
    let world = World::with().nodes(2).start().await;
    let link = world.sign_in().sign_in_link(world.cast.dana.email).await.unwrap();
    let code = link.expose().split_once("code=").unwrap().1;
    let spend = async |node: usize, once: &str| {
        post(&world.script_on(node, ""), "/welcome", &[("code", code), ("once", once)]).await
    };

    let answers = join_all((0..6).map(|at| spend(at % 2, "the page's"))).await;
    let cookie = answers[0].header("set-cookie").split(';').next().unwrap();
    for answer in &answers {
        assert_eq!(
            (answer.status, answer.header("set-cookie")),
            (303, answers[0].header("set-cookie"))
        );
    }
    assert_eq!(world.script("").with("cookie", cookie).get(LEDGER).await.status, 200);
    assert_eq!(spend(0, "another page's").await.status, 410);

    let stored =
        sqlx::query_scalar("SELECT encode(key || sealed_answer, 'escape') FROM submissions");
    let stored: Vec<String> = stored.fetch_all(&mut world.database.connect().await).await.unwrap();
    assert_eq!(stored.len(), 1);
    assert!(!stored[0].contains("crw") && !stored[0].contains("set-cookie"), "{stored:?}");

    world.advance(Duration::from_secs(601)).await;
    assert_eq!(spend(1, "the page's").await.status, 410);
    world.db().delete_expired().await.unwrap();
    post(&world.script(""), "/logout", &[("once", "a stranger's")]).await;
    let left = sqlx::query("SELECT FROM submissions");
    assert!(left.fetch_all(&mut world.database.connect().await).await.unwrap().is_empty());
}

#[tokio::test]
async fn an_answer_goes_only_to_the_login_that_got_it_first() {
    let world = World::new().await;
    let (dana, noor) = (&world.cast.dana, &world.cast.noor);
    let (dana, noor) = (browser(&world, 0, dana).await, browser(&world, 0, noor).await);
    let form = [("name", "Laptop"), ("once", "1")];

    let first = post(&dana, "/settings/tokens", &form).await.ok();
    assert!(first["reveal"].as_str().unwrap().contains("crw_"));
    assert_eq!(post(&dana, "/settings/tokens", &form).await.ok(), first);
    assert_ne!(post(&noor, "/settings/tokens", &form).await.ok(), first);
    assert_eq!(post(&world.script(""), "/settings/tokens", &form).await.status, 401);
}

#[tokio::test]
async fn a_refused_post_is_handled_afresh_and_one_that_failed_is_not() {
    let world = World::new().await;
    let (claude, dana) = (world.agent("claude"), browser(&world, 0, &world.cast.dana).await);
    let items = format!("{LEDGER}/items");

    let idea = [("title", "Dark theme"), ("list", "ideas"), ("once", "1")];
    assert_eq!(post(&dana, &items, &idea).await.status, 404);
    post(&dana, &format!("{LEDGER}/lists"), &[("name", "ideas")]).await.ok();
    assert_eq!(post(&dana, &items, &idea).await.ok(), post(&dana, &items, &idea).await.ok());

    let mut database = world.database.connect().await;
    let sabotage = "ALTER TABLE notes ADD CONSTRAINT out_of_order CHECK (false)";
    sqlx::query(sabotage).execute(&mut database).await.unwrap();
    let noted = [("title", "Light theme"), ("body", "A note"), ("once", "2")];
    assert_eq!(post(&dana, &items, &noted).await.status, 500);
    let repair = "ALTER TABLE notes DROP CONSTRAINT out_of_order";
    sqlx::query(repair).execute(&mut database).await.unwrap();
    let again = post(&dana, &items, &noted).await;
    assert!(again.body.to_string().contains("may or may not"), "{}", again.body);
    assert_eq!(times_listed(&claude, "Light theme").await, 0);
}

#[tokio::test]
async fn only_a_change_that_bears_on_a_decision_refuses_it() {
    let world = World::new().await;
    let (claude, codex) = (world.agent("claude"), world.agent("codex"));
    let dana = browser(&world, 0, &world.cast.dana).await;
    let refusal = async |key: &str, verb: &str, seen: &str| {
        let form = [("shown", seen), ("accepted", "true"), ("answer", "Yes")];
        let answer = act(&dana, key, verb, &form).await;
        assert_eq!(answer.status, 409, "{verb}: {}", answer.body);
        answer.body["problem"]["message"].as_str().unwrap().to_owned()
    };

    let key = claude.add("Dark theme").await;
    claude.ok("claim", json!({ "key": key })).await;
    let held_by_claude = shown(&dana, &key).await;
    codex.ok("claim", json!({ "key": key, "force": true })).await;
    for verb in ["free", "tick", "delete"] {
        assert!(refusal(&key, verb, &held_by_claude).await.contains("claimed by codex"));
    }

    codex.ok("tick", json!({ "key": key })).await;
    let first_round = shown(&dana, &key).await;
    act(&dana, &key, "reopen", &[("reason", "Too dark")]).await.ok();
    codex.ok("list", json!({ "key": key })).await;
    codex.ok("tick", json!({ "key": key })).await;
    assert!(refusal(&key, "review", &first_round).await.contains("ticked by codex"));
    act(&dana, &key, "notes", &[("shown", &first_round), ("body", "Thanks")]).await.ok();

    let second_round = shown(&dana, &key).await;
    codex.ok("edit", json!({ "key": key, "add_note": "Also", "fields": { "area": "css" } })).await;
    act(&dana, &key, "review", &[("shown", &second_round), ("accepted", "true")]).await.ok();

    let asked = json!({ "kind": "question", "title": "Tabs?", "options": ["Yes", "No"] });
    let question = claude.ok("add", asked).await.key();
    let as_asked = shown(&dana, &question).await;
    claude.ok("edit", json!({ "key": question, "title": "Drop the table?" })).await;
    assert!(refusal(&question, "answer", &as_asked).await.contains("reworded"));
    assert_eq!(act(&dana, &question, "answer", &[("shown", "odd")]).await.status, 422);
}

#[tokio::test]
async fn words_sent_with_what_was_so_already_become_a_note() {
    let world = World::new().await;
    let (claude, dana) = (world.agent("claude"), browser(&world, 0, &world.cast.dana).await);
    let key = claude.add("Dark theme").await;

    act(&dana, &key, "reopen", &[("reason", "The header is missing")]).await.ok();
    act(&dana, &key, "tick", &[]).await.ok();
    act(&dana, &key, "tick", &[("note", "Paid by card")]).await.ok();
    claude.ok("list", json!({ "key": key })).await.says("header is missing").says("Paid by card");
}
