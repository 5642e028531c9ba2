//! `crewlist-server demo`, as a newcomer meets it.

use std::fs;

use reqwest::Url;
use testkit::{Database, PushService, eventually, http};

use crate::operator::installation_on;

#[tokio::test]
async fn the_demos_agents_work_and_go_on_after_an_answer_and_no_real_data_is_touched() {
    let real = Database::blank().await;
    let installation = installation_on(&real);
    let mut demo = installation.start(&["demo", "--pace=0.01"]).await;
    let link = demo.printed.split_whitespace().find(|word| word.contains("/welcome?"));
    let link: Url = link.unwrap().parse().unwrap();
    let (http, origin) = (http(), link.origin().ascii_serialization());
    assert_eq!(link.host_str(), Some("localhost"), "apart from a real server's cookies");

    let post = |path: &str| http.post(format!("{origin}{path}")).header("origin", &origin);
    let form: Vec<_> = link.query_pairs().collect();
    let entered = post("/welcome").form(&form).send().await.unwrap();
    let login = entered.headers()["set-cookie"].to_str().unwrap().split(';').next().unwrap();
    let page = async |path: &str| {
        let page = http.get(format!("{origin}/p/local/ledger{path}")).header("cookie", login);
        page.send().await.unwrap().text().await.unwrap()
    };
    let shows =
        async |path, words| eventually(words, async || page(path).await.contains(words)).await;

    shows("", "How should tax be rounded?").await;
    for words in ["A check failed", "No test run seen", "42 passed", "45 passed"] {
        shows("/review", words).await;
    }
    assert!(!page("/review").await.contains("Compute tax"), "it waits for the answer");

    let question = regex::Regex::new(r"/p/[^\x22]+/Q-\w{4}/answer").unwrap();
    let action = question.find(&page("").await).unwrap().as_str().to_owned();
    let answer = post(&action).header("cookie", login).form(&[("answer", "On the total")]);
    answer.send().await.unwrap().error_for_status().unwrap();
    shows("/review", "51 passed").await;

    let message = post("/p/local/ledger/messages").header("cookie", login);
    let message = message.form(&[("to", "codex"), ("text", "How is it going?")]);
    message.send().await.unwrap().error_for_status().unwrap();
    shows("", "I heard you").await;

    // With the project muted nothing is sent, and the channel only sets the third agent off.
    let mut subscription = PushService::start().await.subscription();
    subscription[0].1 = "https://push.invalid/".into();
    let put = |path| http.put(format!("{origin}/settings/notices/{path}")).header("cookie", login);
    post("/p/local/ledger/mute")
        .header("cookie", login)
        .form(&[("muted", "yes")])
        .send()
        .await
        .unwrap();
    put("push").form(&subscription).send().await.unwrap().error_for_status().unwrap();
    shows("", "Which font for invoices?").await;
    let action = question.find(&page("").await).unwrap().as_str().to_owned();
    post(&action).header("cookie", login).form(&[("answer", "Sans")]).send().await.unwrap();
    shows("/review", "In the font that you chose.").await;

    let folder = demo.printed.split_whitespace().find(|word| word.starts_with("/tmp/")).unwrap();
    let folder = folder.trim_end_matches(',').to_owned();
    assert!(fs::exists(&folder).unwrap());
    assert!(demo.terminate().await.success());
    assert!(!fs::exists(&folder).unwrap());
    let tables = sqlx::query_scalar("SELECT count(*) FROM pg_tables WHERE schemaname = 'public'");
    let tables: i64 = tables.fetch_one(&mut real.connect().await).await.unwrap();
    assert_eq!(tables, 0);
}
