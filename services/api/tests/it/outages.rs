//! What was acknowledged is still there after a crash, and a node recovers by itself.

use sqlx::{AssertSqlSafe, query_scalar, raw_sql};
use store::Db;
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
    sender.announce_seq(org, project, 1);
    let often = regex::Regex::new(r"cmdstat_select:.*rejected_calls=([3-9]|\d\d)").unwrap();
    eventually("refusals", async || often.is_match(&redis.ask("INFO commandstats").await)).await;

    let has_published = async || redis.ask("INFO commandstats").await.contains("cmdstat_publish:");
    assert!(!has_published().await);
    redis.ask("ACL SETUSER default +select").await;
    eventually("the wake-up", has_published).await;
}

#[tokio::test]
async fn calls_in_flight_let_go_of_connections_that_will_never_answer() {
    let world = World::with().proxy().start().await;
    let claude = world.agent("claude");
    claude.add("Before").await;
    let mut blocker = world.database.connect().await;
    raw_sql("BEGIN; LOCK items").execute(&mut blocker).await.unwrap();
    let stuck = soon("a failure", claude.try_call("add", json!({ "title": "During" })));
    let vanish = async {
        let waiting = "SELECT EXISTS (SELECT FROM pg_locks WHERE NOT granted AND relation = 'items'::regclass)";
        eventually("a wait", async || query_scalar(waiting).fetch_one(&mut blocker).await.unwrap())
            .await;
        world.proxy().strand();
        drop(blocker);
    };
    let (failed, ()) = tokio::join!(stuck, vanish);
    assert_eq!(failed.err().and_then(|failure| failure.status()).unwrap(), 503);
    claude.add("After").await;
    let is_free = async || world.db().pool_places()[0] == ("used", 0);
    eventually("every place in the pool", is_free).await;
}

#[tokio::test]
async fn a_node_is_not_ready_while_postgres_has_no_room_or_takes_no_writes() {
    let world = World::new().await;
    let mut superuser = world.database.connect().await;
    raw_sql("SET default_transaction_read_only = off").execute(&mut superuser).await.unwrap();
    let mut change = async |setting: &str| {
        let change = format!(
            "DO $$ BEGIN EXECUTE format('ALTER DATABASE %I {setting}', current_database()); END $$"
        );
        raw_sql(AssertSqlSafe(change)).execute(&mut superuser).await.unwrap();
        let reconnect = "SELECT pg_terminate_backend(pid) FROM pg_stat_activity
                         WHERE datname = current_database() AND pid <> pg_backend_pid()";
        raw_sql(reconnect).execute(&mut superuser).await.unwrap();
    };
    let says = async |words: &str| {
        let ready =
            async || world.http.get(world.url("/readyz")).send().await.unwrap().text().await;
        eventually(words, async || ready().await.unwrap().contains(words)).await;
    };
    for (setting, words) in [
        ("SET temp_file_limit = 0", "disk is full"),
        ("SET default_transaction_read_only = on", "takes no writes"),
    ] {
        change(setting).await;
        says(words).await;
        assert_eq!(world.http.get(world.url("/readyz")).send().await.unwrap().status(), 503);
        change("RESET ALL").await;
        says("ok\n").await;
    }
}

#[tokio::test]
async fn a_node_that_is_busy_in_a_transaction_is_not_taken_for_frozen() {
    let world = World::with().nodes(2).start().await;
    let (idle, lively) = (Db::connect(&world.database.url(), 1).await.unwrap(), world.db());
    let mut held = Vec::new();
    for (db, slug) in [(lively, "initech"), (&idle, "hooli")] {
        let mut directory = db.directory(None).await.unwrap();
        directory.insert_org(slug, slug).await.unwrap().unwrap();
        held.push(directory);
    }
    let rival = async |slug| {
        let mut directory = world.nodes[1].services().db.directory(None).await.unwrap();
        directory.insert_org(slug, slug).await.unwrap().is_some()
    };
    let end_busy = async {
        assert!(soon("the frozen node's lock", rival("hooli")).await);
        assert!(held.pop().unwrap().commit().await.is_err());
        held.pop().unwrap().commit().await.unwrap();
    };
    assert!(!tokio::join!(rival("initech"), end_busy).0);
}
