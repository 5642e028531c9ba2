//! People, organisations and credentials, and who may do what.
//!
//! A door turns a request into a [`Caller`], and a caller into an [`Access`] to one project. An
//! access is a door's only way to a tenant's transaction.

mod access;
pub mod access_tokens;
pub mod bearer;
mod caller;
mod directory_db;
pub mod invitations;
pub mod manage;
mod metering;
pub mod names;
mod operator;
mod profile;
mod projects;
mod refusal;
mod roles;
mod submissions;
pub mod throttle;

use std::sync::Arc;

use bus::Bus;
use mail::{Mailer, Smtp};
pub use secrets::Secret;
use secrets::SecretKey;
pub use store::{
    Fault,
    directory::{CredentialKind, Hold, Membership, OrgRole, ProjectRole, Reach, Rule, Scope},
};

pub use crate::{
    access::{Access, Project},
    caller::Caller,
    directory_db::DirectoryDb,
    invitations::{Invitation, Invited, NewInvitation},
    metering::{RateLimited, StreamPermit},
    operator::{NewUser, known_account},
    refusal::{Error, Refusal, apologise},
    roles::describe_roles,
    submissions::{Precedent, Submission},
};

/// What the operator decides.
#[derive(Clone, Debug)]
pub struct Options {
    /// The one source of links, issuer and audience.
    pub public_url: String,
    pub secret_key: SecretKey,
    /// Calls a minute for each credential; 0 for no limit.
    pub rate_limit: u32,
    pub smtp: Option<Smtp>,
}

impl Options {
    pub fn new(public_url: impl Into<String>, secret_key: SecretKey) -> Self {
        Self { public_url: public_url.into(), secret_key, rate_limit: 1200, smtp: None }
    }
}

#[derive(Clone)]
pub struct Accounts(Arc<Shared>);

struct Shared {
    db: DirectoryDb,
    options: Options,
    mailer: Mailer,
    usage: metering::UsageCounter,
    streams: metering::Streams,
    public_keys: access_tokens::KeyCache,
}

impl Accounts {
    pub fn new(db: DirectoryDb, options: Options) -> Self {
        let Options { public_url, secret_key, smtp, .. } = options.clone();
        Self(Arc::new(Shared {
            db,
            options,
            mailer: Mailer { smtp, secret_key, public_url },
            usage: metering::UsageCounter::default(),
            streams: metering::Streams::default(),
            public_keys: access_tokens::KeyCache::default(),
        }))
    }

    fn db(&self) -> &DirectoryDb {
        &self.0.db
    }

    fn bus(&self) -> &Bus {
        &self.0.db.bus
    }

    pub fn secret_key(&self) -> &SecretKey {
        &self.0.options.secret_key
    }

    pub fn mailer(&self) -> &Mailer {
        &self.0.mailer
    }

    /// The server's address as the world sees it, without a trailing slash.
    pub fn public_url(&self) -> &str {
        self.0.options.public_url.trim_end_matches('/')
    }

    /// The whole address of one of the [`addresses`].
    pub fn url_of(&self, path: &str) -> String {
        format!("{}{path}", self.public_url())
    }

    /// The address of a page that takes a one-time code.
    pub fn link_to(&self, page: &str, code: &Secret) -> Secret {
        format!("{}/{page}?code={}", self.public_url(), code.expose()).into()
    }

    /// The name of a login's cookie. On https, the prefix stops other hosts from setting it.
    pub fn login_cookie(&self) -> &'static str {
        if self.public_url().starts_with("https:") { "__Host-crewlist" } else { "crewlist" }
    }

    /// Fails if the database was set up with another key. Call it at start, after migrating.
    pub async fn check_secret_key(&self) -> Result<(), Fault> {
        let check = self.secret_key().derive("key check", b"");
        let mut directory = self.db().directory(None).await?;
        if directory.settle_key_check(&check).await? != check {
            return Err(Fault::Unfit(
                "CREWLIST_SECRET_KEY is not the key that this database was set up with. \
                 Give every node the same key."
                    .into(),
            ));
        }
        directory.commit().await
    }
}
