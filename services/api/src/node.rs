//! One node: everything that serves requests or works in the background.

use std::{io, net::SocketAddr, time::Duration};

use accounts::{Accounts, jobs::Runner};
use anyhow::{Context, anyhow};
use axum::Router;
use bus::Bus;
use tokio::{
    net::{TcpListener, TcpSocket},
    time::timeout,
};
use tokio_util::{sync::CancellationToken, task::AbortOnDropHandle};
use work::Work;

use crate::{Settings, database::Database, http, router::router, settings::url_of};

const LAST_WORDS: Duration = Duration::from_secs(3);

/// A node that is serving. Dropping it cuts everything off, as a crash would.
pub struct Node {
    address: SocketAddr,
    work: Work,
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
        let accounts = open_accounts(settings, database, address).await?;
        let options = work::Options { lease: settings.claim_lease, poll: settings.poll };
        let work = Work::new(accounts, options);
        let stop = CancellationToken::new();

        let router = router(&work, settings);
        let requests = http::serve(
            listener,
            router.clone(),
            work.accounts().db().clone(),
            settings.limits(),
            stop.clone(),
        );
        let requests = AbortOnDropHandle::new(tokio::spawn(requests));
        let background =
            AbortOnDropHandle::new(tokio::spawn(background(work.clone(), stop.clone())));
        Ok(Self { address, work, router, stop, requests, background })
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

    pub fn work(&self) -> &Work {
        &self.work
    }

    pub fn accounts(&self) -> &Accounts {
        self.work.accounts()
    }

    /// Takes no new connection, makes waits return, and lets the calls in flight finish.
    pub async fn drain(&mut self) {
        self.stop.cancel();
        self.work.drain();
        let _ = (&mut self.requests).await;
        // Bounded, since Postgres may be away; whatever is cut off here rolls back.
        let _ = timeout(LAST_WORDS, async {
            let _ = (&mut self.background).await;
            let _ = self.work.accounts().save_usage().await;
            self.work.accounts().db().close().await;
        })
        .await;
    }
}

/// The jobs that every node runs. Each ends at `stop`.
async fn background(work: Work, stop: CancellationToken) {
    let accounts = work.accounts();
    let jobs = Runner::new(accounts.clone()).with_webhooks(accounts.clone(), rest::webhook_body);
    let reminding = work.clone();
    let jobs = jobs.on(Work::REMINDER, move |job| reminding.clone().remind(job));
    tokio::join!(work.run(stop.clone()), jobs.run(stop.cancelled()));
}

pub(crate) async fn open_accounts(
    settings: &Settings,
    database: &Database,
    bound: SocketAddr,
) -> anyhow::Result<Accounts> {
    let mut options = settings.accounts(bound, database.secret_key(settings)?);
    settings.sign_in.apply(&mut options)?;
    let bus = match settings.redis_url() {
        Some(url) => Bus::redis(url).context("REDIS_URL")?,
        None => Bus::in_process(),
    };
    let accounts = Accounts::new(database.connect(settings).await?, bus, options);
    accounts.check_secret_key().await?;
    Ok(accounts)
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
