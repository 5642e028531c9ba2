//! Subscribing to MCP Events by webhook.

use base64::{Engine, prelude::BASE64_STANDARD};
use chrono::TimeDelta;
use jobs::LogReader;
use lists::{Seq, Time};
use outbound::Signed;
use serde_json::{Value, json};
use sha2::{Digest, Sha256};
use store::{Fault, Subscription};

use crate::{EventError, Feed, Start, Wakes, reader::WakeReader, sender};

pub(crate) const SEALED_AS: &str = "subscription secret";
pub(crate) const ID_HEADER: &str = "x-mcp-subscription-id";
const SHORTEST: TimeDelta = TimeDelta::minutes(1);
const LONGEST: TimeDelta = TimeDelta::days(1);
/// Of one credential in one project.
const MOST: usize = 100;

pub struct Callback<'a> {
    pub url: &'a str,
    /// `whsec_` and base64.
    pub secret: &'a str,
    pub life: Option<TimeDelta>,
}

pub struct Subscribed {
    pub id: String,
    pub expires_at: Time,
    pub cursor: Seq,
    pub is_truncated: bool,
}

impl Feed<'_> {
    fn subscription_id(&self, url: &str) -> String {
        let (credential, project) = (self.access.caller().credential, self.access.project().id);
        let digest = Sha256::digest(json!([credential, project, url, self.filter]).to_string());
        format!("sub_{}", hex::encode(&digest[..12]))
    }
}

impl Wakes {
    /// Starts a subscription once its receiver has shown that it wants it, or renews one.
    pub async fn subscribe(
        &self,
        feed: Feed<'_>,
        callback: Callback<'_>,
        start: Start,
    ) -> Result<Subscribed, EventError> {
        let (key, url) = (signing_key(callback.secret)?, callback.url);
        self.check_url(url)?;
        let (id, credential) = (feed.subscription_id(url), feed.access.caller().credential);
        let find = |all: Vec<Subscription>| {
            let (count, own) = (all.len(), all.into_iter().find(|it| it.id == id));
            if own.is_none() && count >= MOST {
                let text = format!("You have {MOST} subscriptions in this project. End one first.");
                return Err(EventError::TooMany(text));
            }
            Ok(own)
        };
        let mut tx = self.open(feed.access).await?;
        let is_new = find(tx.lock_subscriptions(&[credential]).await?)?.is_none();
        let (cursor, is_truncated) = feed.position(&mut tx, start).await?;
        tx.commit().await?;
        if is_new {
            self.verify(url, &id, &key).await?;
        }

        let mut tx = self.open(feed.access).await?;
        // The reader of the log then either sees this subscription, or has left its wakes to be seen.
        tx.lock_cursor(WakeReader::READER, 0).await?;
        let running = find(tx.lock_subscriptions(&[credential]).await?)?;
        let expires_at =
            tx.now().await? + callback.life.unwrap_or(LONGEST).clamp(SHORTEST, LONGEST);
        let sealed_secret = self.accounts().secret_key().seal(SEALED_AS, &key)?;
        let is_truncated = is_truncated && running.is_none();
        let mut subscription = match running {
            Some(running) => Subscription { sealed_secret, expires_at, ..running },
            None => Subscription {
                id: id.clone(),
                credential,
                url: url.to_owned(),
                sealed_secret,
                filter: feed.filter,
                cursor,
                failures: 0,
                sender: None,
                expires_at,
            },
        };
        tx.save_subscription(&subscription).await?;
        sender::start(&mut tx, &mut subscription).await?;
        tx.commit().await?;
        Ok(Subscribed { id, expires_at, cursor: subscription.cursor, is_truncated })
    }

    /// False if there was no such subscription.
    pub async fn unsubscribe(&self, feed: Feed<'_>, url: &str) -> Result<bool, Fault> {
        let mut tx = self.open(feed.access).await?;
        let was_there = tx.delete_subscription(&feed.subscription_id(url)).await?;
        tx.commit().await.map(|()| was_there)
    }

    fn check_url(&self, url: &str) -> Result<(), EventError> {
        let url = self.outbound.check(url).map_err(|why| EventError::Invalid(why.to_string()))?;
        if url.scheme() != "https" && !outbound::is_loopback(&url) {
            return Err(EventError::Invalid("delivery.url must start with https://.".into()));
        }
        Ok(())
    }

    async fn verify(&self, url: &str, id: &str, key: &[u8]) -> Result<(), EventError> {
        let [challenge, message] = rand::random::<[[u8; 16]; 2]>().map(hex::encode);
        let json = json!({ "type": "verification", "challenge": challenge }).to_string();
        let signed = Signed { key, id: &format!("msg_verification_{message}"), json };
        let reply = self.outbound.post_signed(url, &[(ID_HEADER, id)], signed).await;
        let reply = reply.map_err(|failure| EventError::Callback(failure.to_string()))?;
        let echo: Value = serde_json::from_slice(&reply.body).unwrap_or_default();
        if reply.status.is_success() && echo["challenge"] == challenge {
            return Ok(());
        }
        Err(EventError::Callback(format!(
            "The receiver answered {} to the verification. It must answer 2xx and echo `challenge`.",
            reply.status
        )))
    }
}

fn signing_key(secret: &str) -> Result<Vec<u8>, EventError> {
    let key = secret.strip_prefix("whsec_").and_then(|text| BASE64_STANDARD.decode(text).ok());
    key.filter(|key| (24..=64).contains(&key.len())).ok_or_else(|| {
        EventError::Invalid(
            "delivery.secret must be whsec_ and the base64 of 24 to 64 bytes.".into(),
        )
    })
}
