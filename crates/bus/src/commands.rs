//! A connection for Redis's commands, which is made anew after any failure.
//!
//! redis's own `ConnectionManager` keeps one that has gone silent, and never tries again after a
//! handshake that was refused.

use std::{io, time::Duration};

use redis::{
    AsyncConnectionConfig, Client, FromRedisValue, Pipeline, RedisResult,
    aio::MultiplexedConnection,
};
use tokio::time::timeout;

const PATIENCE: Duration = Duration::from_secs(2);

pub(crate) struct Commands {
    client: Client,
    open: Option<MultiplexedConnection>,
}

impl Commands {
    pub(crate) fn new(client: Client) -> Self {
        Self { client, open: None }
    }

    pub(crate) async fn run<T: FromRedisValue>(&mut self, pipeline: &Pipeline) -> RedisResult<T> {
        let mut connection = match self.open.take() {
            Some(connection) => connection,
            None => {
                let config = AsyncConnectionConfig::new()
                    .set_connection_timeout(Some(PATIENCE))
                    .set_response_timeout(Some(PATIENCE));
                self.client.get_multiplexed_async_connection_with_config(&config).await?
            }
        };
        let answer = pipeline.query_async(&mut connection).await?;
        self.open = Some(connection);
        Ok(answer)
    }
}

/// For the subscriber's connection, which has no timeouts of its own.
pub(crate) async fn patiently<T>(step: impl Future<Output = RedisResult<T>>) -> RedisResult<T> {
    timeout(PATIENCE, step).await.map_err(io::Error::from)?
}
