//! One test's own database, with nodes that run inside the test's process.

use std::{fmt::Display, time::Duration};

use accounts::Accounts;
use reqwest::Client;
use server::{Node, Settings};

use crate::{Agent, Cast, Database, Proxy, Redactor, Redis, SECRET_KEY, free_port, http};

/// How a [`World`] differs from the usual one. Made by [`World::with`].
pub struct Setup {
    nodes: usize,
    redis: bool,
    proxy: bool,
    database: Option<Database>,
    flags: Vec<String>,
}

impl Setup {
    /// Several nodes, with the first one's address as the public one. Without [`Self::redis`] they
    /// hear of each other only by the slow poll.
    pub fn nodes(self, nodes: usize) -> Self {
        Self { nodes, ..self }
    }

    pub fn redis(self) -> Self {
        Self { redis: true, ..self }
    }

    /// Puts a breakable proxy between the nodes and Postgres.
    pub fn proxy(self) -> Self {
        Self { proxy: true, ..self }
    }

    /// Uses this database as it is. The cast is then not in it, and its tokens do not work.
    pub fn database(self, database: Database) -> Self {
        Self { database: Some(database), ..self }
    }

    /// Settings for every node, as flags: `["--signup=open", "--allow-private-urls"]`.
    pub fn flags(mut self, flags: impl IntoIterator<Item = impl Into<String>>) -> Self {
        self.flags.extend(flags.into_iter().map(Into::into));
        self
    }

    pub async fn start(self) -> World {
        let cast = Database::cast().await;
        let database = match self.database {
            Some(database) => database,
            None => Database::with_cast().await,
        };
        let (proxy, url) = if self.proxy {
            let (proxy, url) = database.behind_proxy().await;
            (Some(proxy), url)
        } else {
            (None, database.url())
        };
        let redis = if self.redis { Some(Redis::start().await) } else { None };

        let mut flags = vec![
            format!("--database-url={url}"),
            format!("--secret-key={SECRET_KEY}"),
            "--pool-size=8".to_owned(),
            // A busy test machine is no reason to turn a call away.
            "--shed-after=60".to_owned(),
        ];
        flags.extend(redis.iter().map(|redis| format!("--redis-url={}", redis.url())));
        flags.extend(self.flags);
        let mut nodes = Vec::new();
        for _ in 0..self.nodes {
            let node = start_node(&flags, format!("127.0.0.1:{}", free_port())).await;
            flags.push(format!("--public-url={}", node.accounts().public_url()));
            nodes.push(node);
        }
        let redactor = Redactor::default();
        World { nodes, cast, http: http(), redactor, flags, redis, proxy, database }
    }
}

async fn start_node(flags: &[String], listen: impl Display) -> Node {
    let flags = flags.iter().cloned().chain([format!("--listen={listen}")]);
    let settings = Settings::from_flags(flags).unwrap_or_else(|error| panic!("{error}"));
    Node::start(&settings).await.unwrap_or_else(|error| panic!("no node: {error:#}"))
}

pub struct World {
    pub nodes: Vec<Node>,
    pub cast: Cast,
    /// Follows no redirect and keeps no cookie.
    pub http: Client,
    redactor: Redactor,
    flags: Vec<String>,
    redis: Option<Redis>,
    proxy: Option<Proxy>,
    pub database: Database,
}

impl World {
    /// One node, on a database that holds the [`Cast`].
    pub async fn new() -> Self {
        Self::with().start().await
    }

    pub fn with() -> Setup {
        show_faults();
        Setup { nodes: 1, redis: false, proxy: false, database: None, flags: Vec::new() }
    }

    /// A path on the first node.
    pub fn url(&self, path: &str) -> String {
        format!("{}{path}", self.nodes[0].url())
    }

    pub fn accounts(&self) -> &Accounts {
        self.nodes[0].accounts()
    }

    pub fn sign_in(&self) -> &sign_in::SignIn {
        &self.nodes[0].services().sign_in
    }

    /// Signs in someone who has no second factor.
    pub async fn login(&self, member: &crate::Member) -> sign_in::Login {
        let admission = self.sign_in().sign_in(member.email, member.password, None).await;
        admission.expect("a sign-in").login().expect("no second factor")
    }

    pub fn grants(&self) -> &grants::Grants {
        &self.nodes[0].services().grants
    }

    pub fn db(&self) -> &store::Db {
        &self.nodes[0].services().db
    }

    pub fn bus(&self) -> &bus::Bus {
        &self.nodes[0].services().bus
    }

    /// A new session of Dana's, in `acme/ledger`, on the first node.
    pub fn agent(&self, name: &str) -> Agent {
        self.agent_on(0, name)
    }

    pub fn agent_on(&self, node: usize, name: &str) -> Agent {
        let url = format!("{}/p/acme/ledger/mcp", self.nodes[node].url());
        Agent::new(&self.http, &url, &self.cast.dana.token, name)
    }

    /// A new session of the other tenant's: Noor's, in `globex/vault`.
    pub fn outsider(&self, name: &str) -> Agent {
        Agent::new(&self.http, &self.url("/p/globex/vault/mcp"), &self.cast.noor.token, name)
    }

    /// Moves the database's clock, by which every node judges every expiry.
    pub async fn advance(&self, by: Duration) {
        self.db().advance_clock(by).await.expect("a later clock");
    }

    /// Drains a node, and starts a new one at its address.
    pub async fn restart(&mut self, node: usize) {
        self.nodes[node].drain().await;
        self.replace(node).await;
    }

    /// Starts a new node at the address of one that has been drained.
    pub async fn replace(&mut self, node: usize) {
        self.nodes[node] = start_node(&self.flags, self.nodes[node].address()).await;
    }

    /// One more node on the database, with none of the others' settings.
    pub async fn plain_node(&self) -> Node {
        let database = format!("--database-url={}", self.database.url());
        let flags = [database, format!("--secret-key={SECRET_KEY}")];
        start_node(&flags, format!("127.0.0.1:{}", free_port())).await
    }

    pub fn redis(&mut self) -> &mut Redis {
        self.redis.as_mut().expect("a world with redis()")
    }

    pub fn proxy(&self) -> &Proxy {
        self.proxy.as_ref().expect("a world with proxy()")
    }

    /// Text for a snapshot. A key or session gets the same stand-in throughout the test.
    pub fn redact(&self, text: impl Display) -> String {
        self.redactor.redact(text)
    }
}

/// A fault is never shown to a caller, so a failing test prints the nodes' warnings instead.
fn show_faults() {
    let logs = tracing_subscriber::fmt()
        .with_max_level(tracing::Level::WARN)
        .with_ansi(false)
        .with_test_writer();
    let _already_set = logs.try_init();
}
