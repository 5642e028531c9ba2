//! What one caller can take of a node: time, connections and memory.

use testkit::{World, soon};
use tokio::{
    io::{AsyncReadExt, AsyncWriteExt},
    net::TcpStream,
};

const HEALTH: &str = "GET /healthz HTTP/1.1\r\nhost: 127.0.0.1\r\n\r\n";

async fn send(world: &World, text: &str) -> TcpStream {
    let mut stream = TcpStream::connect(world.nodes[0].address()).await.unwrap();
    stream.write_all(text.as_bytes()).await.unwrap();
    stream
}

/// The next bytes from the node, or nothing if it has hung up.
async fn hear(stream: &mut TcpStream) -> String {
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
    testkit::eventually("the place to be free", async || health().await.status() == 200).await;
}
