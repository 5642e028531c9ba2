//! Web Push (RFC 8030, 8291 and 8292). The board's service worker shows what this sends.

use std::{
    collections::HashMap,
    sync::{Mutex, PoisonError},
};

use accounts::{Accounts, DirectoryDb, Refusal};
use async_trait::async_trait;
use aws_lc_rs::signature::{ECDSA_P256_SHA256_FIXED_SIGNING as P256, EcdsaKeyPair, KeyPair};
use base64::{Engine, prelude::BASE64_URL_SAFE_NO_PAD};
use chrono::Utc;
use jsonwebtoken::{Algorithm, EncodingKey, Header};
use lists::text::{one_line, shorten};
use outbound::{Outbound, StatusCode};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use store::Fault;
use tokio::sync::OnceCell;
use web_push_native::{Auth, p256::PublicKey};

use super::{Delivery, Medium, Posted, Undelivered};
use crate::content::Room;

pub const NAME: &str = "push";
const SEALED_AS: &str = "push key";
/// How long a push service keeps a message for a device that is off: a week, in seconds.
const TIME_TO_LIVE: &str = "604800";
/// Apple wants a token used again for an hour, and none lasts more than a day.
const TOKEN_USE: i64 = 2 * 3600;

/// What a browser's `PushSubscription` holds, and a name for that browser.
#[derive(Clone, Serialize, Deserialize)]
pub struct PushSubscription {
    pub endpoint: String,
    pub p256dh: String,
    pub auth: String,
    pub browser: String,
}

impl PushSubscription {
    fn keys(&self) -> Option<(PublicKey, Auth)> {
        let decode = |text: &str| BASE64_URL_SAFE_NO_PAD.decode(text.trim_end_matches('=')).ok();
        let auth = <[u8; 16]>::try_from(decode(&self.auth)?).ok()?;
        Some((PublicKey::from_sec1_bytes(&decode(&self.p256dh)?).ok()?, auth.into()))
    }
}

pub struct Push {
    db: DirectoryDb,
    accounts: Accounts,
    outbound: Outbound,
    /// The private key, and the public one in base64.
    key: OnceCell<(EncodingKey, String)>,
    /// By push service, with when each was made.
    tokens: Mutex<HashMap<String, (i64, String)>>,
}

impl Push {
    pub fn new(db: DirectoryDb, accounts: Accounts, outbound: Outbound) -> Self {
        Self { db, accounts, outbound, key: OnceCell::new(), tokens: Mutex::default() }
    }

    pub fn check(&self, browser: &PushSubscription) -> Result<(), Refusal> {
        self.outbound.check(&browser.endpoint).map_err(|why| Refusal::Invalid(why.to_string()))?;
        if browser.keys().is_none() || browser.browser.len() > 200 {
            return Err(Refusal::invalid(
                "The browser's subscription can't be read. Reload, and try again.",
            ));
        }
        Ok(())
    }

    pub async fn public_key(&self) -> Result<&str, Fault> {
        Ok(&self.key().await?.1)
    }

    /// The first node to need one makes it.
    async fn key(&self) -> Result<&(EncodingKey, String), Fault> {
        let load = async || {
            let secret = self.accounts.secret_key();
            let new = EcdsaKeyPair::generate(&P256)
                .and_then(|it| it.to_pkcs8v1())
                .map_err(Fault::internal)?;
            let mut directory = self.db.directory(None).await?;
            let sealed = directory.settle_push_key(&secret.seal(SEALED_AS, new.as_ref())?).await?;
            directory.commit().await?;
            let pkcs8 = secret.open(SEALED_AS, &sealed)?;
            let pair = EcdsaKeyPair::from_pkcs8(&P256, &pkcs8).map_err(Fault::corrupt)?;
            Ok((EncodingKey::from_ec_der(&pkcs8), BASE64_URL_SAFE_NO_PAD.encode(pair.public_key())))
        };
        self.key.get_or_try_init(load).await
    }

    async fn authorization(&self, service: String) -> Result<String, Fault> {
        let ((private, public), now) = (self.key().await?, Utc::now().timestamp());
        let mut tokens = self.tokens.lock().unwrap_or_else(PoisonError::into_inner);
        tokens.retain(|_, (made, _)| now - *made < TOKEN_USE);
        if !tokens.contains_key(&service) {
            let server = self.accounts.public_url();
            let contact =
                if server.starts_with("https:") { server } else { "mailto:crewlist@example.com" };
            let claims = json!({ "aud": service, "exp": now + 6 * TOKEN_USE, "sub": contact });
            let token = jsonwebtoken::encode(&Header::new(Algorithm::ES256), &claims, private);
            tokens.insert(service.clone(), (now, token.map_err(Fault::internal)?));
        }
        Ok(format!("vapid t={}, k={public}", tokens[&service].1))
    }

    /// Whether the service is Apple's, which rings for every push and so takes no changes.
    async fn send(&self, delivery: &Delivery<'_>, message: Value) -> Result<bool, Undelivered> {
        let browser: PushSubscription = delivery.address()?;
        let url = self.outbound.check(&browser.endpoint)?;
        let (key, auth) = browser.keys().ok_or(Undelivered::Gone)?;
        let body = web_push_native::encrypt(message.to_string().into(), &key, &auth);
        let body = body.map_err(Fault::internal)?;
        let authorization = self.authorization(url.origin().ascii_serialization()).await?;
        // The topic replaces what still waits for a device that is off.
        let topic = format!("{:016x}", delivery.id);
        let headers = [
            ("authorization", &*authorization),
            ("content-encoding", "aes128gcm"),
            ("content-type", "application/octet-stream"),
            ("ttl", TIME_TO_LIVE),
            ("topic", &topic),
            ("urgency", if delivery.is_update { "normal" } else { "high" }),
        ];
        let reply = self.outbound.post(url.as_str(), &headers, body).await?;
        if matches!(reply.status, StatusCode::NOT_FOUND | StatusCode::GONE) {
            return Err(Undelivered::Gone);
        }
        Undelivered::unless_taken(reply)?;
        Ok(url.domain().is_some_and(|host| host.ends_with(".push.apple.com")))
    }
}

#[async_trait]
impl Medium for Push {
    fn room(&self) -> Room {
        Room { buttons: 2, is_personal: true }
    }

    fn label(&self, address: &Value) -> String {
        shorten(&one_line(address["browser"].as_str().unwrap_or_default()), 60)
    }

    async fn post(&self, delivery: &Delivery<'_>) -> Result<Posted, Undelivered> {
        let content = delivery.content;
        let message = json!({
            "tag": delivery.id.to_string(), "title": content.heading, "body": content.text(),
            "link": content.link, "count": content.count, "buttons": delivery.buttons,
            "reasons": content.reasons, "isUpdate": delivery.is_update,
        });
        Ok(Posted { reference: None, is_final: self.send(delivery, message).await? })
    }

    async fn withdraw(&self, delivery: &Delivery<'_>) -> Result<(), Undelivered> {
        self.send(delivery, json!({ "tag": delivery.id.to_string(), "count": 0 })).await.map(drop)
    }
}
