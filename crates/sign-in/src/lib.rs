//! The ways in for a person: passwords, one-time links and outside providers. Each ends in a
//! [`Login`], which `accounts` then checks on every request.

mod links;
mod logins;
mod password;
mod recovery;
mod reset;
mod sign_up;
pub mod sso;

use std::{str::FromStr, sync::Arc};

use accounts::{Accounts, DirectoryDb, Error};

pub use crate::{
    links::Link,
    logins::{LOGIN_LIFE, Login},
    reset::Reset,
    sign_up::NewAccount,
};

#[derive(Clone)]
pub struct SignIn {
    db: DirectoryDb,
    accounts: Accounts,
    options: Arc<Options>,
    passwords: password::Hasher,
}

impl SignIn {
    pub fn new(db: DirectoryDb, accounts: Accounts, options: Options) -> Self {
        Self { db, accounts, options: options.into(), passwords: password::Hasher::new() }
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
