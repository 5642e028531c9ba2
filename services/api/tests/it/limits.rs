//! What one caller can take of a node: time, connections and memory.

use std::time::Duration;

use futures::future::join_all;
use sqlx::{AssertSqlSafe, PgConnection};
use testkit::{Failure, World, eventually, json, soon};
use tokio::{
    io::{AsyncRead, AsyncReadExt, AsyncWriteExt},
    net::TcpStream,
};

const HEALTH: &str = "GET /healthz HTTP/1.1\r\nhost: 127.0.0.1\r\n\r\n";

async fn send(world: &World, text: &str) -> TcpStream {
    let mut stream = TcpStream::connect(world.nodes[0].address()).await.unwrap();
    stream.write_all(text.as_bytes()).await.unwrap();
    stream
}

/// The next bytes from the node, or nothing if it has hung up.
async fn hear(stream: &mut (impl AsyncRead + Unpin)) -> String {
    let mut buffer = [0; 4096];
    let read = soon("an answer or a hang-up", stream.read(&mut buffer)).await.unwrap_or(0);
    String::from_utf8_lossy(&buffer[..read]).into_owned()
}

#[tokio::test]
async fn a_slow_head_is_cut_off_but_an_idle_connection_is_kept() {
    let world = World::with().flags(["--stall-timeout=0.5"]).start().await;
    let mut idle = send(&world, HEALTH).await;
    assert!(hear(&mut idle).await.starts_with("HTTP/1.1 200"));

    assert_eq!(hear(&mut send(&world, "").await).await, "");
    assert_eq!(hear(&mut send(&world, &HEALTH[..30]).await).await, "");

    idle.write_all(HEALTH.as_bytes()).await.unwrap();
    assert!(hear(&mut idle).await.starts_with("HTTP/1.1 200"));
    idle.write_all(&HEALTH.as_bytes()[..30]).await.unwrap();
    assert_eq!(hear(&mut idle).await, "");
}

#[tokio::test]
async fn past_the_limit_on_connections_a_caller_is_told_to_retry() {
    let world = World::with().flags(["--max-connections=1"]).start().await;
    let mut first = send(&world, HEALTH).await;
    assert!(hear(&mut first).await.starts_with("HTTP/1.1 200"));

    let health = async || world.http.get(world.url("/healthz")).send().await.unwrap();
    let refused = health().await;
    assert_eq!(refused.status(), 503);
    assert_eq!(refused.headers()["retry-after"], "1");

    drop(first);
    eventually("the place to be free", async || health().await.status() == 200).await;
}

fn post_head(world: &World, framing: &str) -> String {
    let token = &world.cast.dana.token;
    format!(
        "POST /mcp HTTP/1.1\r\nhost: 127.0.0.1\r\nauthorization: Bearer {token}\r\n{framing}\r\n\r\n"
    )
}

/// Sends `piece` again and again until the node answers, and gives the answer.
async fn keep_sending(stream: &mut TcpStream, piece: &[u8], pause: Duration) -> String {
    let (mut reader, mut writer) = stream.split();
    let send = async {
        while writer.write_all(piece).await.is_ok() {
            tokio::time::sleep(pause).await;
        }
        std::future::pending::<()>().await;
    };
    tokio::select! {
        biased;
        answer = hear(&mut reader) => answer,
        () = send => unreachable!(),
    }
}

#[tokio::test]
async fn a_body_that_only_drips_is_refused() {
    let world = World::with().flags(["--stall-timeout=0.5"]).start().await;
    let mut stream = send(&world, &post_head(&world, "content-length: 100000")).await;
    let answer = keep_sending(&mut stream, b" ", Duration::from_millis(50)).await;
    assert!(answer.starts_with("HTTP/1.1 408") && answer.contains("too slowly"), "{answer}");
}

#[tokio::test]
async fn an_endless_body_is_refused() {
    let world = World::new().await;
    let mut stream = send(&world, &post_head(&world, "transfer-encoding: chunked")).await;
    let chunk = format!("80000\r\n{}\r\n", " ".repeat(0x80000));
    let answer = keep_sending(&mut stream, chunk.as_bytes(), Duration::ZERO).await;
    assert!(answer.starts_with("HTTP/1.1 413"), "{answer}");
}

#[tokio::test]
async fn large_bodies_at_once_are_shed_while_small_calls_go_on() {
    let world = World::with().flags(["--stall-timeout=60"]).start().await;
    // Each is within the limit on one body, and stays unfinished.
    let (head, most_of_it) =
        (post_head(&world, "content-length: 19000000"), vec![b' '; 18_000_000]);
    let mut uploads = join_all((0..18).map(|_| send(&world, &head))).await;
    let answers = uploads.iter_mut().map(|upload| {
        Box::pin(async {
            let _ = upload.write_all(&most_of_it).await;
            hear(upload).await
        })
    });
    let (first, ..) = futures::future::select_all(answers).await;
    assert!(first.starts_with("HTTP/1.1 503") && first.contains("retry-after"), "{first}");
    world.agent("claude").add("Dark theme").await;
}

#[tokio::test]
async fn deeply_nested_json_is_refused() {
    let world = World::new().await;
    let nested = format!("{}{}", "[".repeat(100_000), "]".repeat(100_000));
    let call = format!(
        r#"{{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{{"name":"add","arguments":{{"title":{nested}}}}}}}"#
    );
    let claude = world.agent("claude");
    let response = claude.request(reqwest::Method::POST).body(call).send().await.unwrap();
    assert_eq!(response.status(), 400);
    claude.add("Dark theme").await;
}

/// Holds a lock that makes calls wait in Postgres, each with a connection of the node's.
async fn blocking(world: &World, lock: String) -> PgConnection {
    let mut database = world.database.connect().await;
    sqlx::raw_sql(AssertSqlSafe(format!("BEGIN; {lock}"))).execute(&mut database).await.unwrap();
    database
}

#[tokio::test]
async fn while_calls_queue_for_postgres_new_ones_are_turned_away() {
    let world = World::with().flags(["--pool-size=2", "--shed-after=0.1"]).start().await;
    let claude = world.agent("claude");
    let lock = blocking(&world, "LOCK credentials".into()).await;
    let queued = join_all((0..3).map(|_| claude.try_call("news", json!({}))));
    let overload = async {
        let stranger = async || world.http.post(world.url("/mcp")).send().await.unwrap();
        eventually("shedding", async || stranger().await.status() == 503).await;
        assert_eq!(stranger().await.headers()["retry-after"], "1");
        assert_eq!(world.http.get(world.url("/healthz")).send().await.unwrap().status(), 200);
        drop(lock);
    };
    for outcome in tokio::join!(queued, overload).0 {
        assert!(matches!(outcome, Ok(_) | Err(Failure::Http { retry_after: Some(_), .. })));
    }
    eventually("recovery", async || claude.try_call("news", json!({})).await.is_ok()).await;
}

#[tokio::test]
async fn one_organisation_cannot_take_every_connection() {
    let world = World::new().await;
    let acme = world.cast.ledger.org;
    let lock =
        blocking(&world, format!("SELECT FROM heads WHERE org_id = {acme} FOR UPDATE")).await;
    // Twice the pool. A session's first call has to wait for that lock, even a read.
    let stuck =
        join_all((0..16).map(async |_| world.agent("claude").try_call("list", json!({})).await));
    let other_tenant = async {
        let mut database = world.database.connect().await;
        let waiting = "SELECT count(*) >= 4 FROM pg_stat_activity
                       WHERE datname = current_database() AND wait_event_type = 'Lock'";
        eventually("calls to pile up", async || {
            sqlx::query_scalar(waiting).fetch_one(&mut database).await.unwrap()
        })
        .await;
        let codex = world.outsider("codex");
        for _ in 0..5 {
            codex.add("Not held up").await;
        }
        drop(lock);
    };
    tokio::join!(stuck, other_tenant);
}

#[tokio::test]
async fn one_organisations_imports_leave_room_for_anothers() {
    let world = World::new().await;
    let acme = world.cast.ledger.org;
    let lock =
        blocking(&world, format!("SELECT FROM heads WHERE org_id = {acme} FOR UPDATE")).await;
    let plan = || json!({ "items": [{ "title": "Planned" }] });
    // More than a node runs at once.
    let stuck = join_all((0..3).map(async |_| world.agent("claude").ok("import", plan()).await));
    let other_tenant = async {
        let mut database = world.database.connect().await;
        let waiting = "SELECT count(*) > 0 FROM pg_stat_activity
                       WHERE datname = current_database() AND wait_event_type = 'Lock'";
        eventually("an import to be held up", async || {
            sqlx::query_scalar(waiting).fetch_one(&mut database).await.unwrap()
        })
        .await;
        for _ in 0..3 {
            soon("the other import", world.outsider("codex").ok("import", plan())).await;
        }
        drop(lock);
    };
    tokio::join!(stuck, other_tenant);
}

#[tokio::test]
async fn an_answer_that_comes_before_the_body_keeps_the_connection_or_says_that_it_ends() {
    let world = World::new().await;
    let head = "POST /mcp HTTP/1.1\r\nhost: 127.0.0.1\r\ncontent-length: 200000\r\n\r\n";
    let mut whole = send(&world, &format!("{head}{}", " ".repeat(200_000))).await;
    let answer = hear(&mut whole).await;
    assert!(answer.starts_with("HTTP/1.1 401"), "{answer}");
    if !answer.contains("connection: close") {
        whole.write_all(HEALTH.as_bytes()).await.unwrap();
        assert!(hear(&mut whole).await.starts_with("HTTP/1.1 200"));
    }

    let answer = hear(&mut send(&world, head).await).await;
    assert!(answer.starts_with("HTTP/1.1 401") && answer.contains("connection: close"), "{answer}");
}

#[tokio::test]
async fn a_large_body_that_is_refused_early_can_be_sent_on_until_the_answer_is_seen() {
    let world = World::new().await;
    let head = "POST /api/v1/orgs/acme/import HTTP/1.1\r\nhost: 127.0.0.1\r\ncontent-length: 300000000\r\n\r\n";
    let mut upload = send(&world, head).await;
    assert!(hear(&mut upload).await.starts_with("HTTP/1.1 401"));
    // More than the sockets hold, so the node must be reading.
    upload.write_all(&vec![b' '; 16 << 20]).await.unwrap();
}
