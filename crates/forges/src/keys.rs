//! A connection's secrets, which are stored sealed.

use serde::{Deserialize, Serialize};
use store::Fault;

use crate::{Forge, Forges};

const SEALED_AS: &str = "forge's keys";

/// A stored form.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Keys {
    /// Signs deliveries.
    pub webhook_secret: String,
    pub login: Login,
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Login {
    Token(String),
    App(App),
}

/// As GitHub gives it in exchange for a manifest.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct App {
    pub id: i64,
    pub html_url: String,
    pub client_id: String,
    pub client_secret: String,
    pub pem: String,
}

impl Forges {
    pub(crate) fn seal(&self, keys: &Keys) -> Result<Vec<u8>, Fault> {
        self.accounts()
            .secret_key()
            .seal(SEALED_AS, &serde_json::to_vec(keys).map_err(Fault::internal)?)
    }

    /// None until GitHub has made the App.
    pub(crate) fn keys(&self, forge: &Forge) -> Result<Option<Keys>, Fault> {
        let Some(sealed) = &forge.sealed_keys else { return Ok(None) };
        let plain = self.accounts().secret_key().open(SEALED_AS, sealed)?;
        serde_json::from_slice(&plain).map_err(|_| Fault::corrupt(SEALED_AS))
    }
}
