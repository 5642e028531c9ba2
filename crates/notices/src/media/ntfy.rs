//! ntfy. Whoever can read a topic has its buttons, so a topic's name has to be a secret.

use accounts::Refusal;
use async_trait::async_trait;
use outbound::{Method, Outbound};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::{Delivery, Medium, Posted, SealedButton, Undelivered};
use crate::content::Room;

pub const NAME: &str = "ntfy";
/// Of a topic that no access token guards.
const SHORTEST_OPEN_TOPIC: usize = 20;
/// These neither ring nor vibrate, and do.
const QUIET: u8 = 2;
const LOUD: u8 = 4;

#[derive(Clone, Serialize, Deserialize)]
pub struct NtfyTopic {
    pub server: String,
    /// Left empty, a random one is made.
    pub topic: String,
    pub token: Option<String>,
}

impl NtfyTopic {
    pub(crate) fn url(&self) -> String {
        format!("{}/{}", self.server, self.topic)
    }
}

pub struct Ntfy {
    pub outbound: Outbound,
    pub tap_url: String,
}

impl Ntfy {
    pub fn complete(&self, given: NtfyTopic) -> Result<NtfyTopic, Refusal> {
        let url =
            self.outbound.check(&given.server).map_err(|why| Refusal::Invalid(why.to_string()))?;
        if url.path() != "/" || url.query().is_some() {
            return Err(Refusal::invalid(
                "Give the server alone, as https://ntfy.sh, and the topic in its own field.",
            ));
        }
        let topic = match given.topic.trim() {
            "" => format!("crewlist-{}", hex::encode(rand::random::<[u8; 12]>())),
            topic => topic.to_owned(),
        };
        let token = given.token.map(|token| token.trim().to_owned()).filter(|it| !it.is_empty());
        let is_word = |text: &str| {
            text.len() <= 64
                && text.bytes().all(|it| it.is_ascii_alphanumeric() || b"-_".contains(&it))
        };
        if !is_word(&topic) || !token.as_deref().is_none_or(is_word) {
            return Err(Refusal::invalid(
                "A topic or token has up to 64 letters, digits, - and _. Check what you pasted.",
            ));
        }
        if token.is_none() && topic.len() < SHORTEST_OPEN_TOPIC {
            return Err(Refusal::invalid(
                "Anyone who guesses that topic could read and answer your questions. Leave it empty \
                 for a random one, or give the access token of a protected topic.",
            ));
        }
        Ok(NtfyTopic { server: url.origin().ascii_serialization(), topic, token })
    }

    async fn send(
        &self,
        to: &NtfyTopic,
        method: Method,
        url: &str,
        body: Vec<u8>,
    ) -> Result<(), Undelivered> {
        let bearer = to.token.as_ref().map(|token| format!("Bearer {token}"));
        let headers = Vec::from_iter(bearer.as_deref().map(|it| ("authorization", it)));
        Undelivered::unless_taken(self.outbound.send(method, url, &headers, body).await?).map(drop)
    }
}

#[async_trait]
impl Medium for Ntfy {
    fn room(&self) -> Room {
        Room { buttons: 3, is_personal: false }
    }

    fn label(&self, address: &Value) -> String {
        NtfyTopic::deserialize(address).map(|topic| topic.url()).unwrap_or_default()
    }

    async fn post(&self, delivery: &Delivery<'_>) -> Result<Posted, Undelivered> {
        let (to, content): (NtfyTopic, _) = (delivery.address()?, delivery.content);
        let action = |SealedButton { label, secret }: &SealedButton| json!({ "action": "http", "label": label, "url": self.tap_url, "method": "POST", "body": secret, "clear": true });
        let message = json!({
            "topic": to.topic, "sequence_id": delivery.id.to_string(),
            "title": content.heading, "message": content.text_with_reasons(), "click": content.link,
            "priority": if delivery.is_update { QUIET } else { LOUD },
            "actions": Vec::from_iter(delivery.buttons.iter().map(action)),
        });
        self.send(&to, Method::POST, &to.server, message.to_string().into()).await?;
        Ok(Posted::default())
    }

    async fn withdraw(&self, delivery: &Delivery<'_>) -> Result<(), Undelivered> {
        let to: NtfyTopic = delivery.address()?;
        self.send(&to, Method::PUT, &format!("{}/{}/clear", to.url(), delivery.id), Vec::new())
            .await
    }
}
