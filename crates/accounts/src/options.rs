//! What the operator decides.

use std::str::FromStr;

use crate::{SecretKey, Smtp, sso::Provider};

/// Start from [`Options::new`], and set the fields that differ.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Options {
    /// The one source of links, issuer and audience.
    pub public_url: String,
    pub secret_key: SecretKey,
    pub signup: Signup,
    /// Lets outbound requests go to private and loopback addresses.
    pub allow_private_urls: bool,
    /// Calls a minute for each credential; 0 for no limit.
    pub rate_limit: u32,
    /// Without it no mail is sent, and links are passed on by hand.
    pub smtp: Option<Smtp>,
    /// Lets OAuth clients name themselves by a URL, which the server has to be able to fetch.
    pub client_documents: bool,
    pub providers: Vec<Provider>,
}

impl Options {
    pub fn new(public_url: impl Into<String>, secret_key: SecretKey) -> Self {
        Self {
            public_url: public_url.into(),
            secret_key,
            signup: Signup::Invite,
            allow_private_urls: false,
            rate_limit: 1200,
            smtp: None,
            client_documents: true,
            providers: Vec::new(),
        }
    }
}

/// Who may make an account.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Signup {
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
