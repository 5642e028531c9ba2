//! Limits on guessing, and on making the server send mail or store rows for a stranger.

use std::{net::IpAddr, time::Duration};

use ipnet::Ipv6Net;

use crate::{Accounts, Error, Fault, Refusal};

pub struct Throttle {
    name: &'static str,
    most: i32,
    window: Duration,
}

impl Throttle {
    /// Tight for one account from one network, so that a stranger's guesses don't lock its owner out.
    pub const GUESSES_AT_ACCOUNT_FROM_NETWORK: Self = Self::new("guess", 10, 15);
    pub const GUESSES_AT_ACCOUNT: Self = Self::new("guess at", 100, 60);
    pub const GUESSES_FROM_NETWORK: Self = Self::new("guess from", 100, 15);
    pub const MAIL_TO_ADDRESS: Self = Self::new("mail to", 5, 60);
    pub const REQUESTS_FROM_NETWORK: Self = Self::new("request from", 50, 60);
    pub const INVITATIONS_BY_PERSON: Self = Self::new("invite", 300, 60);
    pub const DEVICE_CODE_GUESSES: Self = Self::new("user code", 10, 15);
    /// Six digits are soon guessed, so these count for the account from anywhere.
    pub const CODES_AT_ACCOUNT: Self = Self::new("code at", 5, 15);
    pub const CODES_AT_ACCOUNT_IN_A_DAY: Self = Self::new("codes at", 20, 24 * 60);
    /// Outlasts a passkey's challenge, which it thus lets be answered once.
    pub const ANSWERS_TO_CHALLENGE: Self = Self::new("challenge", 1, 15);
    pub const LOOKUPS_BY_ORG: Self = Self::new("look up", 120, 60);
    /// Loose, since a hosted app registers all its users' connections from a few addresses.
    pub const APPS_FROM_NETWORK: Self = Self::new("app from", 600, 10);

    const fn new(name: &'static str, most: i32, minutes: u64) -> Self {
        Self { name, most, window: Duration::from_secs(minutes * 60) }
    }
}

/// One subscriber has a whole /64 of IPv6 addresses, so that counts as one network.
pub fn network(address: Option<IpAddr>) -> String {
    match address.map(|address| address.to_canonical()) {
        Some(IpAddr::V6(address)) => Ipv6Net::new_assert(address, 64).trunc().to_string(),
        Some(address) => address.to_string(),
        None => String::new(),
    }
}

impl Accounts {
    /// Counts an attempt before it is made, so that many at once can't slip past the limit.
    pub async fn attempt(&self, throttle: &Throttle, subject: &str) -> Result<(), Error> {
        let key = self.secret_key().derive(throttle.name, subject.as_bytes());
        match self.db().count_attempt(&key, throttle.most, throttle.window).await? {
            Some(retry_after) => Err(Refusal::Throttled { retry_after }.into()),
            None => Ok(()),
        }
    }

    pub async fn forgive(&self, throttle: &Throttle, subject: &str) -> Result<(), Fault> {
        let key = self.secret_key().derive(throttle.name, subject.as_bytes());
        self.db().forgive_attempt(&key).await
    }
}
