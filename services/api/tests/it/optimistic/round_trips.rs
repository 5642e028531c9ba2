//! Each statement is one round trip, so these count the statements that requests send.

use std::{
    sync::{
        Arc,
        atomic::{AtomicUsize, Ordering::Relaxed},
    },
    time::Duration,
};

use futures::future::join_all;
use testkit::{Agent, Reply, Value, World, json};
use tracing::{Event, subscriber::DefaultGuard};
use tracing_subscriber::{
    Layer, Registry,
    layer::{Context, SubscriberExt},
};

use super::warmed;

/// A test's nodes run on its one thread. Their background work is in no request's span.
#[derive(Clone, Default)]
struct Statements(Arc<AtomicUsize>);

impl Layer<Registry> for Statements {
    fn on_event(&self, event: &Event<'_>, context: Context<'_, Registry>) {
        let mut spans = context.event_scope(event).into_iter().flatten();
        if event.metadata().target() == "sqlx::query" && spans.any(|it| it.name() == "request") {
            self.0.fetch_add(1, Relaxed);
        }
    }
}

impl Statements {
    fn counting() -> (Self, DefaultGuard) {
        let counter = Self::default();
        let guard = tracing::subscriber::set_default(Registry::default().with(counter.clone()));
        (counter, guard)
    }

    async fn during<T>(&self, work: impl Future<Output = T>) -> (usize, T) {
        self.0.store(0, Relaxed);
        let done = work.await;
        (self.0.load(Relaxed), done)
    }

    async fn of(&self, agent: &Agent, tool: &str, arguments: Value) -> (usize, Reply) {
        let agent = agent.with_header("idempotency-key", &rand::random::<u64>().to_string());
        self.during(agent.ok(tool, arguments)).await
    }
}

/// A write that the machine held up for a quarter of a second goes again, so the best of several rounds counts.
async fn fewest<const N: usize>(mut round: impl AsyncFnMut() -> [usize; N]) -> [usize; N] {
    let mut fewest = [usize::MAX; N];
    for _ in 0..8 {
        let counts = round().await;
        fewest = std::array::from_fn(|at| fewest[at].min(counts[at]));
    }
    fewest
}

#[tokio::test]
async fn a_warm_read_takes_one_and_a_warm_write_one_or_two() {
    let (statements, _counting) = Statements::counting();
    let world = World::new().await;
    let (claude, codex) = (warmed(world.agent("claude")).await, world.agent("codex").at("/mcp"));
    codex.ok("list", json!({ "project": "acme/ledger" })).await;
    let codex = warmed(codex).await;

    let counts = fewest(async || {
        let (add, added) = statements.of(&claude, "add", json!({ "title": "Dark theme" })).await;
        let key = json!({ "key": added.key() });
        let (list, listed) = statements.of(&claude, "list", json!({})).await;
        listed.says("Dark theme");
        let (list_with_news, listed) = statements.of(&codex, "list", json!({})).await;
        assert!(listed.news().contains("added"), "{listed}");
        let (show, _) = statements.of(&claude, "list", key.clone()).await;
        let edit = json!({ "key": added.key(), "title": "Light theme" });
        let (edit, _) = statements.of(&claude, "edit", edit).await;
        let (claim, _) = statements.of(&claude, "claim", json!({})).await;
        let (tick, _) = statements.of(&claude, "tick", key).await;
        [list, list_with_news, show, add, edit, claim, tick]
    });
    let [list, list_with_news, show, add, edit, claim, tick] = counts.await;
    assert_eq!([list, list_with_news, show], [1, 1, 1]);
    assert_eq!([add, edit, claim, tick], [2, 1, 1, 1]);
}

#[tokio::test]
async fn a_slow_link_adds_none() {
    let (statements, _counting) = Statements::counting();
    let world = World::with().proxy().start().await;
    let claude = warmed(world.agent("claude")).await;
    claude.add("So that the list has an end to add to").await;
    world.proxy().slow_down(Duration::from_millis(300));

    let add = async || [statements.of(&claude, "add", json!({ "title": "Dark theme" })).await.0];
    assert_eq!(fewest(add).await, [2]);
}

#[tokio::test]
async fn catching_up_with_another_node_takes_one_more() {
    let (statements, _counting) = Statements::counting();
    let world = World::with().nodes(2).start().await;
    let key = world.agent("planner").add("Dark theme").await;
    let here = warmed(world.agent_on(0, "claude")).await;
    let there = warmed(here.on(&world.nodes[1].url())).await;

    there.add("So that the first round has something to catch up with").await;

    let counts = fewest(async || {
        let (claim, _) = statements.of(&here, "claim", json!({ "key": key })).await;
        let (list, listed) = statements.of(&there, "list", json!({})).await;
        listed.says("claimed by you");
        let release = json!({ "key": key, "release": true });
        statements.of(&there, "claim", release).await.1.says("released");
        [list, claim]
    });
    assert_eq!(counts.await, [1, 2]);
}

#[tokio::test]
async fn writes_that_queue_on_a_project_share_a_commit() {
    const AGENTS: usize = 12;
    let (statements, _counting) = Statements::counting();
    let world = World::new().await;
    let mut claims = Vec::new();
    for number in 0..AGENTS {
        let agent = warmed(world.agent("claude")).await;
        claims.push((agent.add(&format!("Task {number}")).await, agent));
    }
    let all = async |release: bool| {
        let call = async |(key, agent): &(String, Agent)| {
            let agent = agent.with_header("idempotency-key", &rand::random::<u64>().to_string());
            agent.ok("claim", json!({ "key": key, "release": release })).await
        };
        statements.during(join_all(claims.iter().map(call))).await.0
    };
    let [claim, release] = fewest(async || [all(false).await, all(true).await]).await;
    assert!(claim.max(release) <= AGENTS / 2, "{claim} and {release} statements");

    let log = "SELECT count(*), max(seq) FROM events";
    let log: (i64, i64) =
        sqlx::query_as(log).fetch_one(&mut world.database.connect().await).await.unwrap();
    assert_eq!(log, (AGENTS as i64 * 17, AGENTS as i64 * 17));
}
