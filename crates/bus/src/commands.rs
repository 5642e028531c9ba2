//! A connection for Redis's commands, which is made anew after any failure.
//!
//! redis's own `ConnectionManager` keeps one that has gone silent, and never tries again after a
//! handshake that was refused.

use std::{io, time::Duration};

use redis::{
    AsyncConnectionConfig, Client, ConnectionAddr, FromRedisValue, Pipeline, RedisResult,
    aio::MultiplexedConnection,
};
use tokio::time::timeout;

const PATIENCE: Duration = Duration::from_secs(2);

pub(crate) struct Commands {
    client: Client,
    /// In a cluster, the connection goes to the server that has this key's slot.
    key: Option<String>,
    open: Option<MultiplexedConnection>,
}

impl Commands {
    pub(crate) fn new(client: Client) -> Self {
        Self { client, key: None, open: None }
    }

    /// For commands on keys that share a hash tag with `key`.
    pub(crate) fn beside(client: Client, key: String) -> Self {
        Self { client, key: Some(key), open: None }
    }

    pub(crate) async fn run<T: FromRedisValue>(&mut self, pipeline: &Pipeline) -> RedisResult<T> {
        let mut connection = match self.open.take() {
            Some(connection) => connection,
            None => self.open().await?,
        };
        let answer = pipeline.query_async(&mut connection).await?;
        self.open = Some(connection);
        Ok(answer)
    }

    async fn open(&self) -> RedisResult<MultiplexedConnection> {
        let mut connection = connect(&self.client).await?;
        let Some(key) = &self.key else { return Ok(connection) };
        let Err(error) = redis::cmd("PTTL").arg(key).exec_async(&mut connection).await else {
            return Ok(connection);
        };
        let Some((new_host, new_port)) =
            error.redirect_node().and_then(|(to, _)| to.rsplit_once(':'))
        else {
            return Err(error);
        };
        let info = self.client.get_connection_info().clone();
        let mut address = info.addr().clone();
        if let ConnectionAddr::Tcp(host, port) | ConnectionAddr::TcpTls { host, port, .. } =
            &mut address
        {
            *port = new_port.parse().map_err(io::Error::other)?;
            // An empty host is the one that answered.
            if !new_host.is_empty() {
                new_host.clone_into(host);
            }
        }
        connect(&Client::open(info.set_addr(address))?).await
    }
}

async fn connect(client: &Client) -> RedisResult<MultiplexedConnection> {
    let config = AsyncConnectionConfig::new()
        .set_connection_timeout(Some(PATIENCE))
        .set_response_timeout(Some(PATIENCE));
    client.get_multiplexed_async_connection_with_config(&config).await
}

/// For the subscriber's connection, which has no timeouts of its own.
pub(crate) async fn patiently<T>(step: impl Future<Output = RedisResult<T>>) -> RedisResult<T> {
    timeout(PATIENCE, step).await.map_err(io::Error::from)?
}
