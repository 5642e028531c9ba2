//! Carries wake-ups to and from other nodes, on one Redis channel for each topic.

use std::{
    collections::HashMap,
    convert::Infallible,
    hash::{BuildHasher, RandomState},
    io, mem,
    sync::{
        Arc, Mutex, MutexGuard, PoisonError,
        atomic::{AtomicBool, Ordering::Relaxed},
    },
    time::Duration,
};

use futures::{StreamExt, future::try_join_all};
use lists::{OrgId, ProjectId, Seq, SessionId};
use redis::{
    Client, Msg, RedisResult,
    aio::{PubSub, PubSubSink},
};
use tokio::{sync::Notify, time::sleep};
use tokio_util::task::AbortOnDropHandle;

use crate::{
    commands::{Commands, patiently},
    rates::Rates,
    topics::{Topic, Topics},
};

const RETRY_AFTER: Duration = Duration::from_millis(500);
/// A connection that died without a word is noticed by a ping.
const PING_EVERY: Duration = Duration::from_secs(10);

pub(crate) struct Relay {
    shared: Arc<Shared>,
    _task: AbortOnDropHandle<()>,
}

struct Shared {
    /// Channels ignore Redis's database number, so the prefix holds it: two installations can
    /// then share a Redis.
    prefix: String,
    /// Sent with each message, so that a node can tell its own echo.
    node: String,
    topics: Arc<Topics>,
    /// Holds one entry for each topic, so it stays small while Redis is away.
    outbox: Mutex<HashMap<Topic, Option<Seq>>>,
    posted: Notify,
    connected: AtomicBool,
}

impl Relay {
    pub(crate) fn start(client: Client, topics: Arc<Topics>, rates: Arc<Rates>) -> Self {
        let shared = Arc::new(Shared {
            prefix: format!("crewlist:{}:", client.get_connection_info().redis_settings().db()),
            node: format!("{:x}", RandomState::new().hash_one(())),
            topics,
            outbox: Mutex::default(),
            posted: Notify::new(),
            connected: AtomicBool::new(false),
        });
        let task = tokio::spawn({
            let shared = shared.clone();
            async move {
                let counting = rates.share(&shared.prefix, client.clone());
                let sending = shared.send(Commands::new(client.clone()));
                tokio::join!(sending, shared.receive(client), counting);
            }
        });
        Self { shared, _task: AbortOnDropHandle::new(task) }
    }

    pub(crate) fn is_connected(&self) -> bool {
        self.shared.connected.load(Relaxed)
    }

    pub(crate) fn publish(&self, topic: Topic, seq: Option<Seq>) {
        self.shared.post(topic, seq);
    }
}

impl Shared {
    fn outbox(&self) -> MutexGuard<'_, HashMap<Topic, Option<Seq>>> {
        self.outbox.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn post(&self, topic: Topic, seq: Option<Seq>) {
        self.outbox().entry(topic).and_modify(|queued| *queued = seq.max(*queued)).or_insert(seq);
        self.posted.notify_one();
    }

    async fn send(&self, mut commands: Commands) {
        let mut failing = false;
        loop {
            self.posted.notified().await;
            let batch = mem::take(&mut *self.outbox());
            let mut pipeline = redis::pipe();
            for (&topic, seq) in &batch {
                let number = if let Topic::Cancel(call) = topic { Some(call) } else { *seq };
                let seq = number.map(|number| number.to_string()).unwrap_or_default();
                pipeline.publish(self.channel(topic), format!("{} {seq}", self.node));
            }
            if batch.is_empty() {
                continue;
            }
            let sent = commands.run::<()>(&pipeline).await;
            let was_failing = mem::replace(&mut failing, sent.is_err());
            if let Err(error) = sent {
                if !was_failing {
                    tracing::warn!(%error, "Redis takes no wake-ups; other nodes hear by the slow poll");
                }
                let lasting =
                    batch.into_iter().filter(|(topic, _)| !matches!(topic, Topic::Cancel(_)));
                lasting.for_each(|(topic, seq)| self.post(topic, seq));
                sleep(RETRY_AFTER).await;
            }
        }
    }

    async fn receive(&self, client: Client) {
        let mut away = false;
        loop {
            let Err(error) = match patiently(client.get_async_pubsub()).await {
                Ok(connection) => {
                    if mem::take(&mut away) {
                        tracing::info!("Redis is back");
                    }
                    self.connected.store(true, Relaxed);
                    self.listen(connection).await
                }
                Err(error) => Err(error),
            };
            self.connected.store(false, Relaxed);
            if !mem::replace(&mut away, true) {
                tracing::warn!(%error, "Redis is away; news between nodes travels by the slow poll");
            }
            sleep(RETRY_AFTER).await;
        }
    }

    async fn listen(&self, connection: PubSub) -> RedisResult<Infallible> {
        let (mut sink, mut messages) = connection.split();
        patiently(sink.subscribe(self.channel(Topic::Cancel(0)))).await?;
        self.topics.unsettle_all();
        loop {
            tokio::select! {
                message = messages.next() => {
                    self.deliver(&message.ok_or(io::Error::from(io::ErrorKind::UnexpectedEof))?);
                }
                topics = self.topics.unsettled() => {
                    let each = topics.into_iter().map(|topic| self.settle(sink.clone(), topic));
                    patiently(try_join_all(each)).await?;
                }
                () = sleep(PING_EVERY) => {
                    patiently(sink.ping::<redis::Value>()).await?;
                }
            }
        }
    }

    async fn settle(
        &self,
        mut sink: PubSubSink,
        (topic, wanted): (Topic, bool),
    ) -> RedisResult<()> {
        if matches!(topic, Topic::Cancel(_)) {
            return Ok(());
        } else if !wanted {
            return sink.unsubscribe(self.channel(topic)).await;
        }
        sink.subscribe(self.channel(topic)).await?;
        // Whatever was announced before Redis confirmed the subscription has been missed.
        self.topics.wake(topic, None);
        Ok(())
    }

    fn deliver(&self, message: &Msg) {
        let payload = String::from_utf8_lossy(message.get_payload_bytes());
        if let Some((node, seq)) = payload.split_once(' ')
            && node != self.node
            && let Some(topic) = self.topic(message.get_channel_name(), seq)
        {
            self.topics
                .wake(topic, seq.parse().ok().filter(|_| !matches!(topic, Topic::Cancel(_))));
        }
    }

    fn channel(&self, topic: Topic) -> String {
        let prefix = &self.prefix;
        match topic {
            Topic::Project(org, project) => format!("{prefix}project:{org}:{project}"),
            Topic::Session(project, session) => format!("{prefix}session:{project}:{}", session.0),
            Topic::Audit(org) => format!("{prefix}audit:{org}"),
            Topic::Access(org) => format!("{prefix}access:{org}"),
            // One channel for all calls, or each wait would cost a subscription.
            Topic::Cancel(_) => format!("{prefix}cancel"),
        }
    }

    fn topic(&self, channel: &str, number: &str) -> Option<Topic> {
        let mut parts = channel.strip_prefix(&self.prefix)?.split(':');
        let kind = parts.next()?;
        let mut id = || parts.next()?.parse::<i64>().ok();
        match kind {
            "project" => Some(Topic::Project(OrgId(id()?), ProjectId(id()?))),
            "session" => Some(Topic::Session(ProjectId(id()?), SessionId(id()?.try_into().ok()?))),
            "audit" => Some(Topic::Audit(OrgId(id()?))),
            "access" => Some(Topic::Access(OrgId(id()?))),
            "cancel" => number.parse().ok().map(Topic::Cancel),
            _ => None,
        }
    }
}
