//! The ways in for a person: passwords, passkeys, one-time links and outside providers. Each ends in
//! a [`Login`], after a second factor if the account has one. `accounts` checks that on every request.

mod address;
mod browsers;
mod factors;
mod links;
mod logins;
mod password;
mod recovery;
mod reset;
mod sign_up;
pub mod sso;

use std::{net::SocketAddr, str::FromStr, sync::Arc};

use accounts::{Accounts, DirectoryDb, Error};

pub use store::directory::{LiveLogin, StoredPasskey};

pub use crate::{
    factors::{Answer, AppOffer, Ceremony, Factors, RecoveryCodes},
    links::Link,
    logins::{Admission, LOGIN_LIFE, Login, SECOND_STEP_LIFE},
    reset::Reset,
    sign_up::NewAccount,
};

#[derive(Clone)]
pub struct SignIn {
    db: DirectoryDb,
    accounts: Accounts,
    options: Arc<Options>,
    passwords: password::Hasher,
    outbound: outbound::Outbound,
}

impl SignIn {
    pub fn new(db: DirectoryDb, accounts: Accounts, options: Options) -> Self {
        let outbound = outbound::Outbound::new(options.allow_private_urls).reading_up_to(1 << 20);
        Self { db, accounts, outbound, options: options.into(), passwords: password::Hasher::new() }
    }

    pub fn options(&self) -> &Options {
        &self.options
    }

    /// Checks that a new password is fit for use, and gives what is stored of it.
    pub async fn hash_password(&self, password: &str) -> Result<String, Error> {
        self.passwords.hash(password).await
    }
}

/// What the operator decides.
#[derive(Clone, Debug, Default)]
pub struct Options {
    pub signup: Signup,
    pub providers: Vec<sso::Provider>,
    /// Whether an org's own provider may be at a private address.
    pub allow_private_urls: bool,
    /// Asked for the records that prove domains, in place of the system's.
    pub dns_server: Option<SocketAddr>,
}

/// Who may make an account.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Signup {
    #[default]
    Invite,
    Open,
}

impl FromStr for Signup {
    type Err = &'static str;

    fn from_str(word: &str) -> Result<Self, Self::Err> {
        match word {
            "invite" => Ok(Self::Invite),
            "open" => Ok(Self::Open),
            _ => Err("it must be invite or open"),
        }
    }
}
