//! The ways to deliver a post. Each is a file that implements [`Medium`], and a line in [`Media`].

pub mod mail;
pub mod ntfy;
pub mod push;
pub mod slack;

use std::{fmt, time::Duration};

use accounts::{Accounts, DirectoryDb};
use async_trait::async_trait;
use chrono::TimeDelta;
use outbound::{Failure, Outbound, Reply, StatusCode};
use serde::de::DeserializeOwned;
use serde_json::Value;
use store::Fault;

use crate::content::{Content, Room};

/// The longest that a service may ask us to stay away.
const LONGEST_PAUSE: Duration = Duration::from_secs(6 * 3600);

#[async_trait]
pub trait Medium: Send + Sync {
    /// How long a notice waits, in case it is dealt with.
    fn patience(&self) -> TimeDelta {
        TimeDelta::zero()
    }

    fn room(&self) -> Room {
        Room::default()
    }

    /// What tells a channel from its person's others.
    fn label(&self, address: &Value) -> String;

    /// Shows a post, or changes one without a sound.
    async fn post(&self, delivery: &Delivery<'_>) -> Result<Posted, Undelivered>;

    /// Never asked of a post that [is final](Posted::is_final).
    async fn withdraw(&self, _: &Delivery<'_>) -> Result<(), Undelivered> {
        Ok(())
    }
}

pub struct Media {
    pub push: push::Push,
    pub ntfy: ntfy::Ntfy,
    pub slack: Option<slack::Slack>,
    mail: Option<mail::ByMail>,
}

impl Media {
    pub fn new(
        db: &DirectoryDb,
        accounts: &Accounts,
        outbound: Outbound,
        slack: Option<slack::Slack>,
    ) -> Self {
        Self {
            push: push::Push::new(db.clone(), accounts.clone(), outbound.clone()),
            ntfy: ntfy::Ntfy { outbound, tap_url: accounts.url_of(addresses::NTFY_TAP) },
            slack,
            mail: accounts.mailer().is_on().then(|| mail::ByMail(accounts.clone())),
        }
    }

    /// None if this node is not set up for it.
    pub fn named(&self, name: &str) -> Option<&dyn Medium> {
        match name {
            push::NAME => Some(&self.push),
            ntfy::NAME => Some(&self.ntfy),
            slack::NAME => self.slack.as_ref().map(|it| it as _),
            mail::NAME => self.mail.as_ref().map(|it| it as _),
            _ => None,
        }
    }
}

pub struct Delivery<'a> {
    /// In the medium's own form.
    pub address: Value,
    /// The person's, if it is verified.
    pub email: Option<&'a str>,
    /// The same for all that is done to one post.
    pub id: i64,
    /// From [`Posted`], for a post that has been sent.
    pub reference: Option<&'a str>,
    pub is_update: bool,
    pub content: &'a Content,
    pub buttons: Vec<SealedButton>,
}

impl Delivery<'_> {
    fn address<T: DeserializeOwned>(&self) -> Result<T, Fault> {
        T::deserialize(&self.address).map_err(Fault::corrupt)
    }
}

#[derive(serde::Serialize)]
pub struct SealedButton {
    pub label: String,
    pub secret: String,
}

#[derive(Default)]
pub struct Posted {
    pub reference: Option<String>,
    /// It can't be changed or taken back.
    pub is_final: bool,
}

/// Its words are for the channel's person.
#[derive(Debug)]
pub enum Undelivered {
    /// The address has ended for good.
    Gone,
    /// The service will not take this request.
    Refused(String),
    /// It may take it later, and may have said when.
    Unavailable(String, Option<Duration>),
}

impl Undelivered {
    pub fn pause(&self) -> Option<Duration> {
        if let Self::Unavailable(_, pause) = self { *pause } else { None }
    }

    /// Passes on a success.
    fn unless_taken(reply: Reply) -> Result<Reply, Self> {
        let (status, words) = (reply.status, format!("Its service answered {}.", reply.status));
        if status.is_success() {
            return Ok(reply);
        } else if !status.is_server_error()
            && ![StatusCode::TOO_MANY_REQUESTS, StatusCode::REQUEST_TIMEOUT].contains(&status)
        {
            return Err(Self::Refused(words));
        }
        let seconds =
            reply.headers.get("retry-after").and_then(|it| it.to_str().ok()?.parse().ok());
        let pause =
            seconds.map(|seconds: u64| Duration::from_secs(seconds.max(1)).min(LONGEST_PAUSE));
        Err(Self::Unavailable(words, pause))
    }
}

impl fmt::Display for Undelivered {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Gone => {
                f.write_str("The browser has ended its subscription. Turn notices on again there.")
            }
            Self::Refused(words) | Self::Unavailable(words, _) => f.write_str(words),
        }
    }
}

impl From<Failure> for Undelivered {
    fn from(failure: Failure) -> Self {
        Self::Unavailable(failure.to_string(), None)
    }
}

impl From<Fault> for Undelivered {
    fn from(fault: Fault) -> Self {
        tracing::warn!(%fault, "a notice was not delivered");
        Self::Unavailable("The server could not send it, and will try again.".into(), None)
    }
}
