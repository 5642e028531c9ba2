use std::time::Duration;

use testkit::{Value, soon};
use tokio::io::{AsyncBufReadExt, BufReader};
use tokio::task::JoinSet;

use crate::kit::{Browser, Desk, has};

const ALLOW: &[(&str, &str)] = &[("decision", "allow"), ("reach", "all")];

/// Runs `login`, and gives `approve` the line with the address on it.
async fn sign_in(desk: &Desk, flags: &[&str], approve: impl AsyncFnOnce(&str)) {
    desk.computer.ok(&["logout"]).await;
    has(&desk.computer.fails(&["list"]).await, "not signed in");
    let mut login = desk.computer.crewlist(&["login"]).args(flags).spawn().expect("crewlist");
    let mut lines = BufReader::new(login.stdout.take().expect("a pipe")).lines();
    loop {
        let line = soon("the address", lines.next_line()).await.ok().flatten().expect("an address");
        if let Some((_, path)) = line.split_once(&desk.wire.url) {
            approve(path).await;
            break;
        }
    }
    let output = soon("the sign-in", login.wait_with_output()).await.expect("an exit");
    assert!(output.status.success(), "{output:?}");
    desk.computer.ok(&["list"]).await;
}

#[tokio::test]
async fn a_browser_sign_in_is_refreshed_once_by_many_processes_and_revoked_at_logout() {
    let desk = Desk::new().await;
    let browser = Browser::at(&desk).await;
    sign_in(&desk, &[], async |path| {
        let redirect = browser.post(path, ALLOW).await;
        let callback = redirect.headers()["location"].to_str().unwrap();
        let forged =
            desk.world.http.get(callback.replace("state=", "state=x")).send().await.unwrap();
        assert_eq!(forged.status(), 400);
        assert_eq!(desk.world.http.get(callback).send().await.unwrap().status(), 200);
    })
    .await;

    desk.world.advance(Duration::from_secs(2 * 3600)).await;
    let mut lists = JoinSet::new();
    for computer in std::iter::repeat_n(desk.computer.clone(), 6) {
        lists.spawn(async move { computer.ok(&["list"]).await });
    }
    lists.join_all().await;
    assert_eq!(desk.wire.sent().matches("grant_type=refresh_token").count(), 1);

    let stored: Value =
        serde_json::from_str(&desk.computer.read(".crewlist/credentials.json")).unwrap();
    let script = desk.world.script(stored["servers"][&desk.wire.url]["access"].as_str().unwrap());
    assert_eq!(script.get("/api/v1/me").await.status, 200);
    desk.computer.ok(&["logout"]).await;
    assert_eq!(script.get("/api/v1/me").await.status, 401);
}

#[tokio::test]
async fn a_computer_without_a_browser_signs_in_by_a_code() {
    let desk = Desk::new().await;
    let browser = Browser::at(&desk).await;
    sign_in(&desk, &["--device"], async |line| {
        let (page, code) = line.split_once(" and enter the code ").unwrap();
        browser.post(&format!("{page}?user_code={code}"), ALLOW).await;
    })
    .await;
}

#[tokio::test]
async fn a_wrong_token_is_refused_and_the_old_sign_in_stays() {
    let desk = Desk::new().await;
    has(&desk.computer.fails(&["login", "--token", "crw_wrong"]).await, "does not know this token");
    desk.computer.ok(&["list"]).await;
}

#[tokio::test]
async fn a_wrong_token_in_the_environment_is_named() {
    let desk = Desk::new().await;
    let mut list = desk.computer.crewlist(&["list"]);
    list.env("CREWLIST_URL", &desk.wire.url).env("CREWLIST_TOKEN", "crw_wrong");
    let output = list.output().await.unwrap();
    has(&String::from_utf8_lossy(&output.stderr), "does not know CREWLIST_TOKEN");
}

#[tokio::test]
async fn a_server_under_another_address_says_which_to_use() {
    let desk = Desk::new().await;
    let direct = desk.world.nodes[0].address().to_string();
    let hint = format!("run `crewlist login {}`", desk.wire.url);
    has(&desk.computer.fails(&["login", &direct]).await, &hint);
}
