//! One node: everything that serves requests or works in the background.

use std::{io, net::SocketAddr, time::Duration};

use accounts::Accounts;
use anyhow::{Context, anyhow};
use axum::Router;
use tokio::{
    net::{TcpListener, TcpSocket},
    time::timeout,
};
use tokio_util::{sync::CancellationToken, task::AbortOnDropHandle};
use work::Work;

use crate::{Services, Settings, database::Database, http, router::router, settings::url_of};

const LAST_WORDS: Duration = Duration::from_secs(3);

/// A node that is serving. Dropping it cuts everything off, as a crash would.
pub struct Node {
    address: SocketAddr,
    services: Services,
    router: Router,
    stop: CancellationToken,
    requests: AbortOnDropHandle<()>,
    background: AbortOnDropHandle<()>,
}

impl Node {
    /// Starts a node on the database that the settings' URL names.
    pub async fn start(settings: &Settings) -> anyhow::Result<Self> {
        settings.database_url().context("a node inside another program needs a database URL")?;
        Self::start_on(listen(settings.listen)?, settings, &Database::open(settings).await?).await
    }

    pub(crate) async fn start_on(
        listener: TcpListener,
        settings: &Settings,
        database: &Database,
    ) -> anyhow::Result<Self> {
        let address = listener.local_addr()?;
        let services = Services::open(settings, database, address).await?;
        let stop = CancellationToken::new();

        let router = router(&services, settings);
        let requests = http::serve(
            listener,
            router.clone(),
            services.db.clone(),
            settings.limits(),
            stop.clone(),
        );
        let requests = AbortOnDropHandle::new(tokio::spawn(requests));
        let background = AbortOnDropHandle::new(tokio::spawn(
            services.worker().run(stop.clone().cancelled_owned()),
        ));
        Ok(Self { address, services, router, stop, requests, background })
    }

    /// This node's own address, which may differ from the public one.
    pub fn url(&self) -> String {
        url_of(self.address)
    }

    pub fn address(&self) -> SocketAddr {
        self.address
    }

    pub fn router(&self) -> &Router {
        &self.router
    }

    pub fn services(&self) -> &Services {
        &self.services
    }

    pub fn work(&self) -> &Work {
        &self.services.work
    }

    pub fn accounts(&self) -> &Accounts {
        &self.services.accounts
    }

    /// Takes no new connection, makes waits return, and lets the calls in flight finish.
    pub async fn drain(&mut self) {
        self.stop.cancel();
        self.services.work.drain();
        let _ = (&mut self.requests).await;
        // Bounded, since Postgres may be away; whatever is cut off here rolls back.
        let _ = timeout(LAST_WORDS, async {
            let _ = (&mut self.background).await;
            let _ = self.services.work.accounts().save_usage().await;
            self.services.db.close().await;
        })
        .await;
    }
}

/// With a long queue, since thousands of waiting agents come back at once after a restart.
pub(crate) fn listen(address: SocketAddr) -> anyhow::Result<TcpListener> {
    let bind = || {
        let socket = if address.is_ipv4() { TcpSocket::new_v4() } else { TcpSocket::new_v6() }?;
        socket.set_reuseaddr(true)?;
        socket.bind(address)?;
        socket.listen(4096)
    };
    bind().map_err(|why: io::Error| {
        anyhow!("cannot listen on {address}: {why}. Set CREWLIST_LISTEN to a free address")
    })
}
