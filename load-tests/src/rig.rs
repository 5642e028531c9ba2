//! The Postgres and the Redis of one run.

use std::path::{Path, PathBuf};

use local_postgres::Cluster;
use sqlx::{AssertSqlSafe, Connection, PgConnection};
use testkit::{Installation, Redis, SECRET_KEY, scratch_folder};

/// Durability is Postgres's default. A checkpoint would fall on one side of a ratio only.
pub(crate) const SETTINGS: [&str; 3] =
    ["shared_buffers=1GB", "max_wal_size=16GB", "checkpoint_timeout=1h"];

pub(crate) struct Rig {
    pub postgres: Cluster,
    pub redis: Redis,
    pub server: PathBuf,
}

impl Rig {
    pub async fn start(server: &Path) -> Self {
        let postgres = Cluster::open(&scratch_folder(), &SETTINGS);
        let postgres = postgres.unwrap_or_else(|error| panic!("{error}"));
        Self { postgres, redis: Redis::start().await, server: server.to_owned() }
    }

    /// Makes an empty database in place of any of that name, and gives its URL.
    pub async fn database(&self, name: &str) -> String {
        let url = self.postgres.url("postgres");
        execute(&url, format!("DROP DATABASE IF EXISTS {name} WITH (FORCE)")).await;
        execute(&url, format!("CREATE DATABASE {name}")).await;
        self.postgres.url(name)
    }

    /// The settings of nodes on one database. The rate limiter counts, and refuses nothing.
    pub fn installation(&self, database_url: &str) -> Installation {
        Installation::new(&self.server)
            .with("DATABASE_URL", database_url)
            .with("REDIS_URL", &self.redis.url())
            .with("CREWLIST_SECRET_KEY", SECRET_KEY)
            .with("CREWLIST_RATE_LIMIT", "100000000")
    }
}

pub(crate) async fn connect(url: &str) -> PgConnection {
    PgConnection::connect(url).await.expect("a connection to Postgres")
}

pub(crate) async fn execute(url: &str, statement: impl Into<String>) {
    let mut connection = connect(url).await;
    let statement = AssertSqlSafe(statement.into());
    sqlx::raw_sql(statement).execute(&mut connection).await.expect("a statement");
    connection.close().await.expect("a clean close");
}
