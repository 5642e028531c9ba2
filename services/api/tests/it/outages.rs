//! What was acknowledged is still there after a crash, and a node recovers by itself.

use testkit::{Agent, Failure, Proxy, World, eventually, http, json, soon};

use crate::operator::{installation, postgres_runs};

#[tokio::test]
async fn a_first_start_gives_a_working_token_and_data_outlives_restarts_and_kills() {
    let installation = installation();
    let mut server = installation.serve().await;
    let (token, mcp) = (server.token().to_owned(), format!("{}/mcp", server.url));
    let claude_line = format!("crewlist {mcp} --header 'Authorization: Bearer {token}'");
    assert!(server.printed.contains(&claude_line), "{}", server.printed);
    assert!(server.printed.contains(&format!("codex mcp add crewlist --url {mcp} ")));

    let claude = Agent::new(&http(), &mcp, &token, "claude");
    let mut keys = vec![claude.add("Before a restart").await];
    claude.ok("claim", json!({ "key": keys[0] })).await;
    assert!(server.terminate().await.success());
    assert!(!postgres_runs(&installation));

    server = installation.serve().await;
    assert!(!server.printed.contains("crw_"));
    keys.push(claude.on(&server.url).add("Before a kill").await);
    server.kill().await;

    // At once, while the old Postgres is still shutting down.
    server = installation.serve().await;
    let list = claude.on(&server.url).ok("list", json!({})).await;
    assert_eq!(list.says("claimed by you").keys()[..2], keys);
    server.terminate().await;
}

#[tokio::test]
async fn logs_are_json_and_hold_no_secret_and_no_item_text() {
    let installation = installation().with("CREWLIST_LOG", "trace");
    let mut server = installation.serve().await;
    let claude = Agent::new(&http(), &format!("{}/mcp", server.url), server.token(), "claude");
    claude.ok("add", json!({ "title": "Zanzibar", "body": "Zanzibar" })).await;
    claude.refused("add", json!({ "Zanzibar": "Zanzibar" })).await;
    server.terminate().await;

    let log = installation.log();
    let answered = log.lines().rfind(|line| line.contains(r#""message":"answered""#)).unwrap();
    assert!(answered.contains(r#""route":"/mcp","status":200"#), "{answered}");
    for line in log.lines() {
        serde_json::from_str::<serde_json::Value>(line).unwrap();
        assert!(!line.contains("Zanzibar") && !line.contains(server.token()), "{line}");
    }
}

async fn calls_fail_clearly_and_the_node_recovers(outage: fn(&Proxy)) {
    let world = World::with().proxy().start().await;
    let claude = world.agent("claude");
    let key = claude.add("Dark theme").await;
    let status = async |path| world.http.get(world.url(path)).send().await.unwrap().status();

    outage(world.proxy());
    let keyed = claude.with_header("idempotency-key", "light");
    let call = soon("a failure", keyed.try_call("add", json!({ "title": "Light theme" })));
    let (failed, up, ready) = tokio::join!(call, status("/healthz"), status("/readyz"));
    assert_eq!((up.as_u16(), ready.as_u16()), (200, 503));
    let Err(Failure::Http { status: code, retry_after, body }) = failed else {
        panic!("{failed:?}")
    };
    assert_eq!(code, 503, "{body}");
    assert!(retry_after.is_some() && body.contains("again"), "{body}");

    world.proxy().mend();
    eventually("a call to work", async || claude.try_call("news", json!({})).await.is_ok()).await;
    assert_eq!(status("/readyz").await, 200);
    let keys = [key, keyed.add("Light theme").await];
    assert_eq!(claude.ok("list", json!({ "find": "theme" })).await.keys(), keys);
}

#[tokio::test]
async fn postgres_crashes_and_comes_back() {
    calls_fail_clearly_and_the_node_recovers(Proxy::cut).await;
}

#[tokio::test]
async fn postgres_goes_silent_and_comes_back() {
    calls_fail_clearly_and_the_node_recovers(Proxy::freeze).await;
}

#[tokio::test]
async fn wake_ups_go_out_again_after_redis_has_refused_a_handshake() {
    let redis = testkit::Redis::start().await;
    let url = format!("{}/1", redis.url());
    let (org, project) = (lists::OrgId(1), lists::ProjectId(1));
    redis.ask("ACL SETUSER default -select").await;
    let sender = bus::Bus::redis(&url).unwrap();
    sender.announce(org, project, 1);
    let often = regex::Regex::new(r"cmdstat_select:.*rejected_calls=([3-9]|\d\d)").unwrap();
    eventually("refusals", async || often.is_match(&redis.ask("INFO commandstats").await)).await;

    let has_published = async || redis.ask("INFO commandstats").await.contains("cmdstat_publish:");
    assert!(!has_published().await);
    redis.ask("ACL SETUSER default +select").await;
    eventually("the wake-up", has_published).await;
}
