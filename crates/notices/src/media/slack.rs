//! Slack: direct messages from the operator's app, in one workspace.

use accounts::Secret;
use async_trait::async_trait;
use aws_lc_rs::hmac;
use chrono::Utc;
use outbound::Outbound;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::{Delivery, Medium, Posted, SealedButton, Undelivered};
use crate::content::Room;

pub const NAME: &str = "slack";
/// How far a request's time may be from ours, in seconds.
const FRESH_FOR: u64 = 300;
/// Slack reports these with status 200, and they pass.
const PASSING: [&str; 5] =
    ["ratelimited", "internal_error", "fatal_error", "service_unavailable", "request_timeout"];

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct SlackUser {
    pub team: String,
    pub id: String,
    pub name: String,
}

impl SlackUser {
    pub(crate) fn key(&self) -> [u8; 32] {
        secrets::digest(&format!("{}\n{}", self.team, self.id))
    }
}

#[derive(Clone)]
pub struct Slack {
    /// `https://slack.com`, without a slash.
    url: String,
    bot_token: Secret,
    signing_secret: Secret,
    outbound: Outbound,
}

impl Slack {
    pub fn new(url: &str, bot_token: Secret, signing_secret: Secret) -> Self {
        // Its addresses come from the operator, or under Slack's signature.
        let outbound = Outbound::new(true);
        Self { url: url.trim_end_matches('/').to_owned(), bot_token, signing_secret, outbound }
    }

    /// Whether Slack sent this body just now.
    pub fn has_signed(&self, timestamp: &str, signature: &str, body: &[u8]) -> bool {
        let is_fresh =
            timestamp.parse().is_ok_and(|at| Utc::now().timestamp().abs_diff(at) <= FRESH_FOR);
        let tag =
            signature.strip_prefix("v0=").and_then(|tag| hex::decode(tag).ok()).unwrap_or_default();
        let key = hmac::Key::new(hmac::HMAC_SHA256, self.signing_secret.expose().as_bytes());
        is_fresh
            && hmac::verify(&key, &[b"v0:", timestamp.as_bytes(), b":", body].concat(), &tag)
                .is_ok()
    }

    /// Says something to whoever tapped, and to nobody else.
    pub async fn respond(&self, response_url: &str, text: &str) {
        let mut message = Self::plain(text);
        (message["response_type"], message["replace_original"]) =
            ("ephemeral".into(), false.into());
        let headers = [("content-type", "application/json")];
        if let Err(failure) =
            self.outbound.post(response_url, &headers, message.to_string().into()).await
        {
            tracing::warn!(%failure, "Slack took no response to a tap");
        }
    }

    /// A message in which nothing is a mention, a link or markup.
    pub fn plain(text: &str) -> Value {
        let escaped = text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;");
        json!({
            "text": escaped, "mrkdwn": false, "unfurl_links": false, "unfurl_media": false,
            "blocks": [{ "type": "section", "text": plain_text(text) }],
        })
    }

    async fn call(&self, method: &str, arguments: Value) -> Result<Value, Undelivered> {
        let bearer = format!("Bearer {}", self.bot_token.expose());
        let headers =
            [("authorization", &*bearer), ("content-type", "application/json; charset=utf-8")];
        let url = format!("{}/api/{method}", self.url);
        let reply = self.outbound.post(&url, &headers, arguments.to_string().into()).await?;
        let answer: Value =
            serde_json::from_slice(&Undelivered::unless_taken(reply)?.body).unwrap_or_default();
        match answer["error"].as_str() {
            None if answer["ok"] == true => Ok(answer),
            Some(error) if !PASSING.contains(&error) => {
                Err(Undelivered::Refused(format!("Slack answered {error}.")))
            }
            _ => {
                Err(Undelivered::Unavailable("Slack is not taking messages just now.".into(), None))
            }
        }
    }
}

fn plain_text(text: &str) -> Value {
    json!({ "type": "plain_text", "text": text, "emoji": false })
}

/// The conversation and the time by which Slack knows a message.
fn sent<'a>(delivery: &Delivery<'a>) -> Option<(&'a str, &'a str)> {
    delivery.reference?.split_once(' ')
}

#[async_trait]
impl Medium for Slack {
    fn room(&self) -> Room {
        Room { buttons: 24, is_personal: true }
    }

    fn label(&self, address: &Value) -> String {
        format!("Direct messages to {}", address["name"].as_str().unwrap_or_default())
    }

    async fn post(&self, delivery: &Delivery<'_>) -> Result<Posted, Undelivered> {
        let (user, content): (SlackUser, _) = (delivery.address()?, delivery.content);
        let button = |(at, SealedButton { label, secret }): (usize, &SealedButton)| json!({ "type": "button", "action_id": format!("tap-{at}"), "text": plain_text(label), "value": secret });
        let open = json!({ "type": "button", "action_id": "open", "text": plain_text("Open"), "url": content.link });
        let buttons = Vec::from_iter(delivery.buttons.iter().enumerate().map(button).chain([open]));
        let mut message =
            Self::plain(&format!("{}\n{}", content.heading, content.text_with_reasons()));
        message["blocks"] =
            json!([message["blocks"][0], { "type": "actions", "elements": buttons }]);
        let answer = match sent(delivery) {
            Some((conversation, time)) => {
                (message["channel"], message["ts"]) = (conversation.into(), time.into());
                self.call("chat.update", message).await?
            }
            None => {
                message["channel"] = user.id.into();
                self.call("chat.postMessage", message).await?
            }
        };
        let known_by = answer["channel"].as_str().zip(answer["ts"].as_str());
        let reference = known_by.map(|(conversation, time)| format!("{conversation} {time}"));
        Ok(Posted { is_final: reference.is_none(), reference })
    }

    async fn withdraw(&self, delivery: &Delivery<'_>) -> Result<(), Undelivered> {
        let Some((conversation, time)) = sent(delivery) else { return Ok(()) };
        self.call("chat.delete", json!({ "channel": conversation, "ts": time })).await.map(drop)
    }
}
