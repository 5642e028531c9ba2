//! People, organisations and credentials, and who may do what.
//!
//! A door turns a request into a [`Caller`], and a caller into an [`Access`] to one project. An
//! access is the only way to a tenant's transaction.

mod access;
mod caller;
mod cipher;
mod courier;
mod invitations;
pub mod jobs;
mod links;
mod logins;
mod mail;
pub mod manage;
mod metering;
pub mod names;
pub mod oauth;
mod operator;
mod options;
pub mod outbound;
mod password;
mod profile;
mod projects;
mod recovery;
mod refusal;
mod reset;
mod roles;
mod secret;
mod sign_up;
mod smtp;
pub mod sso;
mod submissions;
mod throttle;

use std::sync::Arc;

use bus::Bus;
use store::{Db, Directory};
pub use store::{
    Fault,
    directory::{CredentialKind, Membership, OrgRole, ProjectRole, Reach, Scope},
};

pub use crate::{
    access::{Access, Project},
    caller::Caller,
    cipher::SecretKey,
    invitations::{Invitation, Invited, NewInvitation},
    links::Link,
    logins::{LOGIN_LIFE, Login},
    mail::Mail,
    metering::{RateLimited, StreamPermit},
    operator::NewUser,
    options::{Options, Signup},
    refusal::{Error, Refusal, apologise},
    reset::Reset,
    roles::describe_roles,
    secret::Secret,
    sign_up::NewAccount,
    smtp::Smtp,
    submissions::{Precedent, Submission},
};

#[derive(Clone)]
pub struct Accounts(Arc<Shared>);

struct Shared {
    db: Db,
    bus: Bus,
    options: Options,
    passwords: password::Hasher,
    usage: metering::UsageCounter,
    streams: metering::Streams,
    outbound: outbound::Outbound,
    public_keys: oauth::KeyCache,
    /// Spares a job that this node queued the wait for the next poll.
    job_queued: tokio::sync::Notify,
}

impl Accounts {
    pub fn new(db: Db, bus: Bus, options: Options) -> Self {
        Self(Arc::new(Shared {
            db,
            bus,
            usage: metering::UsageCounter::default(),
            streams: metering::Streams::default(),
            passwords: password::Hasher::new(),
            outbound: outbound::Outbound::new(options.allow_private_urls),
            public_keys: oauth::KeyCache::default(),
            job_queued: tokio::sync::Notify::new(),
            options,
        }))
    }

    /// For `work`, which keeps sessions and runs sweeps. A door has no use for it.
    pub fn db(&self) -> &Db {
        &self.0.db
    }

    pub fn bus(&self) -> &Bus {
        &self.0.bus
    }

    pub fn options(&self) -> &Options {
        &self.0.options
    }

    /// The only way to a URL that a user gave.
    pub fn outbound(&self) -> &outbound::Outbound {
        &self.0.outbound
    }

    /// The server's address as the world sees it, without a trailing slash.
    pub fn public_url(&self) -> &str {
        self.0.options.public_url.trim_end_matches('/')
    }

    /// A transaction for changing the caller's ways in. Such changes take turns, so nothing is made
    /// with a credential while it is revoked.
    async fn lock_account(&self, caller: &Caller) -> Result<Directory, Error> {
        let mut directory = self.db().directory(None).await?;
        directory.lock_account(caller.person.id).await?;
        caller.recheck(&mut directory).await?;
        Ok(directory)
    }

    /// Commits, and wakes those who follow the audit logs that were written to.
    async fn commit(&self, directory: Directory) -> Result<(), Fault> {
        let audited = directory.audited().to_vec();
        directory.commit().await?;
        audited.into_iter().for_each(|org| self.bus().announce_audit(org));
        Ok(())
    }

    /// Commits a change that may have taken access away, and has open waits and streams check theirs.
    async fn commit_narrowing(&self, directory: Directory) -> Result<(), Fault> {
        let audited = directory.audited().to_vec();
        self.commit(directory).await?;
        audited.into_iter().for_each(|org| self.bus().access_changed(org));
        Ok(())
    }
}
