//! The wiring: the database and the bus, and all that is built on them.

use std::{net::SocketAddr, time::Duration};

use accounts::{Accounts, DirectoryDb};
use anyhow::Context;
use bus::Bus;
use forges::Forges;
use futures::FutureExt;
use grants::Grants;
use jobs::Worker;
use notices::Notices;
use outbound::Outbound;
use sign_in::SignIn;
use store::Db;
use wakes::Wakes;
use webhooks::Webhooks;
use work::Work;

use crate::{Settings, database::Database, settings::url_of};

const SAVE_USAGE_EVERY: Duration = Duration::from_secs(5);
const DELETE_EXPIRED_EVERY: Duration = Duration::from_secs(600);

/// Doors get the parts that they need, and never the database.
#[derive(Clone)]
pub struct Services {
    pub db: Db,
    pub bus: Bus,
    pub accounts: Accounts,
    pub work: Work,
    pub sign_in: SignIn,
    pub grants: Grants,
    pub webhooks: Webhooks,
    pub wakes: Wakes,
    pub forges: Forges,
    pub notices: Notices,
}

impl Services {
    /// `bound` gives the public URL, unless the settings do.
    pub(crate) async fn open(
        settings: &Settings,
        database: &Database,
        bound: SocketAddr,
    ) -> anyhow::Result<Self> {
        let options = accounts::Options {
            public_url: settings.public_url.clone().unwrap_or_else(|| url_of(bound)),
            secret_key: database.secret_key(settings)?,
            rate_limit: settings.rate_limit,
            smtp: settings.sign_in.smtp()?,
        };
        let ways_in = sign_in::Options {
            signup: settings.signup,
            providers: settings.sign_in.providers()?,
            allow_private_urls: settings.allow_private_urls,
            dns_server: settings.sign_in.dns_server,
        };
        let timing = work::Options { lease: settings.claim_lease, poll: settings.poll };
        let outbound = Outbound::new(settings.allow_private_urls);
        let bus = match settings.redis_url() {
            Some(url) => Bus::redis(url).context("REDIS_URL")?,
            None => Bus::in_process(),
        };
        let db = database.connect(settings).await?.with_cache(settings.cache_for_projects());
        let directory = DirectoryDb::new(db.clone(), bus.clone());

        let accounts = Accounts::new(directory.clone(), options);
        accounts.check_secret_key().await?;
        let mut grants = Grants::new(directory.clone(), accounts.clone(), outbound.clone());
        grants.takes_client_documents = settings.sign_in.client_documents;
        let work = Work::new(db.clone(), bus.clone(), accounts.clone(), timing);
        Ok(Self {
            notices: Notices::new(
                directory.clone(),
                work.clone(),
                outbound.clone(),
                settings.slack.app()?,
            ),
            wakes: Wakes::new(directory.clone(), work.clone(), outbound.clone()),
            forges: Forges::new(directory.clone(), work.clone(), outbound.clone()),
            sign_in: SignIn::new(directory.clone(), accounts.clone(), ways_in),
            webhooks: Webhooks::new(directory, accounts.clone(), outbound),
            work,
            grants,
            accounts,
            bus,
            db,
        })
    }

    /// Every job that a node takes, and every schedule that it keeps.
    pub(crate) fn worker(&self) -> Worker {
        let Self { db, bus, accounts, .. } = self.clone();
        let mut worker = Worker::new(db.clone(), bus);
        // A node that can't send mail leaves that to one that can.
        if accounts.mailer().is_on() {
            worker.handle(accounts.mailer().clone());
        }
        worker.read_log(webhooks::DeliveryReader);
        worker.handle(webhooks::Sender::new(self.webhooks.clone()));
        self.work.schedule(&mut worker);
        self.wakes.schedule(&mut worker);
        self.forges.schedule(&mut worker);
        self.notices.schedule(&mut worker);
        worker.every(SAVE_USAGE_EVERY, "saving of usage", accounts, |it| it.save_usage().boxed());
        worker.every(DELETE_EXPIRED_EVERY, "deleting of expired rows", db, |db| {
            db.delete_expired().boxed()
        });
        worker
    }
}
