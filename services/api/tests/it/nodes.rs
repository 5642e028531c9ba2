//! Two nodes on one database keep every promise, with Redis and without it.

use std::time::Duration;

use futures::future::join_all;
use testkit::{Agent, Reply, World, eventually, json, soon};

/// Runs a test twice: with Redis and a poll too slow to help, and with Redis stopped.
macro_rules! with_and_without_redis {
    ($($test:ident),+ $(,)?) => {$(
        mod $test {
            #[tokio::test]
            async fn with_redis() {
                super::$test(super::with_redis().await).await;
            }

            #[tokio::test]
            async fn with_redis_stopped() {
                super::$test(super::with_redis_stopped().await).await;
            }
        }
    )+};
}

with_and_without_redis!(
    one_of_sixteen_wins_a_task,
    every_message_is_heard_once_and_in_order,
    a_wait_wakes_for_a_write_on_the_other_node,
    a_lapse_reaches_only_its_holder,
);

async fn with_redis() -> World {
    World::with().nodes(2).redis().flags(["--poll=3600"]).start().await
}

async fn with_redis_stopped() -> World {
    let mut world = World::with().nodes(2).redis().flags(["--poll=0.2"]).start().await;
    world.redis().stop();
    world
}

/// A session that has made its first call, and so hears what happens from now on.
pub async fn joined(agent: Agent) -> Agent {
    agent.ok("news", json!({})).await;
    agent
}

/// Waits for news on a node, does `meanwhile` once the wait has begun, and gives the wait's reply.
pub async fn wait_while(
    world: &World,
    node: usize,
    agent: &Agent,
    meanwhile: impl Future,
) -> Reply {
    let agent = agent.on(&world.nodes[node].url());
    let bus = &world.nodes[node].services().bus;
    let act = async {
        eventually("the wait to begin", async || !bus.watched().is_empty()).await;
        // Time for its first look, so that it takes a wake-up to end it.
        tokio::time::sleep(Duration::from_millis(200)).await;
        meanwhile.await
    };
    // `soon` gives up before the 45 s are over.
    tokio::join!(soon("the wait to end", agent.ok("news", json!({ "wait": 45 }))), act).0
}

async fn one_of_sixteen_wins_a_task(world: World) {
    let tokens = [&world.cast.dana.token, &world.cast.sam.token, &world.cast.sam.admin_token];
    for tokens in [&tokens[..], &tokens[..1]] {
        let key = world.agent("claude").add("Export invoices").await;
        let racer = |n: usize| {
            world.agent_on(n % 2, &format!("racer{n}x")).with_token(tokens[n % tokens.len()])
        };
        let racers = join_all((0..16).map(racer).map(joined)).await;
        let replies =
            join_all(racers.iter().map(|racer| racer.call("claim", json!({ "key": key })))).await;

        let winners: Vec<_> = (0..16).filter(|&n| !replies[n].is_error).collect();
        assert_eq!(winners.len(), 1, "{replies:#?}");
        for loser in replies.iter().filter(|reply| reply.is_error) {
            assert!(loser.answer().contains(&format!("racer{}x", winners[0])), "{loser}");
        }
    }
}

async fn every_message_is_heard_once_and_in_order(world: World) {
    const EACH: usize = 15;
    let listener = joined(world.agent("listener")).await;
    let senders = [world.agent_on(0, "claude"), world.agent_on(1, "codex")];
    let send = async |sender: usize| {
        for n in 0..EACH {
            let text = format!("word-{sender}-{n}-end");
            senders[sender].ok("message", json!({ "to": "listener", "text": text })).await;
        }
    };
    // The one session listens on both nodes at once.
    let listen = async |node: usize| {
        let (listener, mut heard) = (listener.on(&world.nodes[node].url()), String::new());
        for _ in 0..EACH {
            heard += &listener.ok("list", json!({})).await.text;
        }
        heard
    };
    let ((), (), first, second) = tokio::join!(send(0), send(1), listen(0), listen(1));
    let heard = [first, second, listener.ok("news", json!({})).await.text];

    for sender in 0..2 {
        let words: Vec<_> = (0..EACH).map(|n| format!("word-{sender}-{n}-end")).collect();
        for word in &words {
            assert_eq!(heard.concat().matches(word).count(), 1, "{word} in {heard:#?}");
        }
        for replies in &heard {
            assert!(words.iter().filter_map(|word| replies.find(word)).is_sorted(), "{replies}");
        }
    }
}

async fn a_wait_wakes_for_a_write_on_the_other_node(world: World) {
    let waiter = joined(world.agent("claude")).await;
    let writer = world.agent_on(1, "codex");
    wait_while(&world, 0, &waiter, writer.add("Dark theme")).await.says("Dark theme");
}

async fn a_lapse_reaches_only_its_holder(world: World) {
    let holder = world.agent("claude");
    let key = holder.add("Dark theme").await;
    holder.ok("claim", json!({ "key": key })).await;
    let bystander = joined(world.agent_on(1, "codex")).await;

    world.advance(Duration::from_secs(31 * 60)).await;
    bystander.ok("list", json!({})).await.says(&key).omits("claimed by").omits("lapsed");
    let holder = holder.on(&world.nodes[1].url());
    holder.ok("news", json!({})).await.says(&key).says("lapsed");
    holder.on(&world.nodes[0].url()).ok("news", json!({})).await.omits("lapsed");
    bystander.ok("news", json!({})).await.omits("lapsed");
}

#[tokio::test]
async fn what_was_written_while_redis_was_away_wakes_a_wait_when_it_is_back() {
    let mut world = with_redis().await;
    let (waiter, writer) = (joined(world.agent("claude")).await, world.agent_on(1, "codex"));
    let wait = soon("the wait to end", waiter.ok("news", json!({ "wait": 45 })));
    let redis = world.redis();
    let outage = async {
        eventually("a subscription", async || redis.watched_projects().await == 1).await;
        redis.stop();
        writer.add("Dark theme").await;
        redis.resume().await;
    };
    tokio::join!(wait, outage).0.says("Dark theme");

    wait_while(&world, 0, &waiter, writer.add("Light theme")).await.says("Light theme");
}

#[tokio::test]
async fn draining_ends_a_wait_with_an_answer_and_the_claim_outlives_the_node() {
    let mut world = World::new().await;
    let claude = world.agent("claude");
    let key = claude.add("Dark theme").await;
    claude.ok("claim", json!({ "key": key })).await;

    let bus = world.bus().clone();
    let restart = async {
        eventually("the wait to begin", async || !bus.watched().is_empty()).await;
        world.restart(0).await;
    };
    tokio::join!(soon("the wait to end", claude.ok("news", json!({ "wait": 45 }))), restart);

    world.agent("codex").refused("claim", json!({ "key": key })).await.says("claude");
    claude.ok("tick", json!({ "key": key })).await;
}
