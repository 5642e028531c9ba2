//! Dynamic client registration (RFC 7591).

use std::net::IpAddr;

use lists::text::{excerpt, shorten};
use serde::Deserialize;
use serde_json::{Value, json};
use store::oauth::Client;

use crate::Grants;
use crate::{Code, DEVICE_GRANT, Denial, Destination, Failure};
use accounts::{
    Fault, names,
    throttle::{Throttle, network},
};
use secrets::Prefix;

const MOST_REDIRECT_URIS: usize = 20;
const LONGEST_ID: usize = 1000;
const GRANT_TYPES: [&str; 3] = ["authorization_code", "refresh_token", DEVICE_GRANT];

/// What we read of an app's metadata. Other fields are passed over.
#[derive(Deserialize)]
pub(crate) struct Metadata {
    pub client_id: Option<String>,
    client_name: Option<String>,
    pub redirect_uris: Option<Vec<String>>,
    grant_types: Option<Vec<String>>,
    pub token_endpoint_auth_method: Option<String>,
    pub token_endpoint_auth_methods_supported: Option<Vec<String>>,
}

impl Metadata {
    pub fn parse(json: &[u8]) -> Result<Self, Denial> {
        // By way of a map, since serde would also read an array as a struct.
        let object = serde_json::from_slice(json).map(Value::Object);
        object.and_then(serde_json::from_value).map_err(|error| {
            let why = excerpt(&error.to_string());
            let text = format!("The body is not a JSON object of client metadata: {why}.");
            Code::InvalidClientMetadata.because(text)
        })
    }

    /// A name that can't be shown is replaced, since it is no reason to turn an app away.
    pub fn name(&self) -> String {
        let name = shorten(self.client_name.as_deref().unwrap_or_default(), 60);
        names::name(&name, "client_name").unwrap_or_else(|_| "Unnamed app".into())
    }

    pub fn uses_device_grant(&self) -> bool {
        self.grant_types.iter().flatten().any(|asked| asked == DEVICE_GRANT)
    }

    /// Every client is given refresh tokens, so the answer says so.
    fn grant_types(&self) -> Result<Vec<&'static str>, Denial> {
        let Some(asked) = &self.grant_types else { return Ok(GRANT_TYPES[..2].to_vec()) };
        let mut known = GRANT_TYPES.to_vec();
        known.retain(|&known| known == "refresh_token" || asked.iter().any(|asked| asked == known));
        if known == ["refresh_token"] {
            let text = format!("grant_types must hold authorization_code or {DEVICE_GRANT}.");
            return Err(Code::InvalidClientMetadata.because(text));
        }
        Ok(known)
    }

    fn checked_redirect_uris(&self) -> Result<Vec<String>, Denial> {
        let uris = self.redirect_uris.clone().unwrap_or_default();
        if !(1..=MOST_REDIRECT_URIS).contains(&uris.len()) {
            let text = format!("redirect_uris must hold 1 to {MOST_REDIRECT_URIS} URIs.");
            return Err(Code::InvalidRedirectUri.because(text));
        }
        match uris.iter().find(|uri| Destination::of(uri).is_none()) {
            None => Ok(uris),
            Some(uri) => Err(Code::InvalidRedirectUri.because(format!(
                "'{}' can't be a redirect URI. Use https, http on a loopback address, or the app's \
                 own scheme, without a fragment.",
                excerpt(uri)
            ))),
        }
    }
}

impl Grants {
    /// Takes the request's JSON and gives the response's, which holds the secret if there is one.
    pub async fn register_client(
        &self,
        json: &[u8],
        from: Option<IpAddr>,
    ) -> Result<Value, Failure> {
        let metadata = Metadata::parse(json)?;
        let grant_types = metadata.grant_types()?;
        let uses_codes = grant_types.contains(&"authorization_code");
        // Without a redirect URI, a client can't start the code flow that it did not register for.
        let redirect_uris = if uses_codes { metadata.checked_redirect_uris()? } else { Vec::new() };
        let method = metadata.token_endpoint_auth_method.as_deref().unwrap_or("none");
        let secret = match method {
            "none" => None,
            "client_secret_post" | "client_secret_basic" => Some(Prefix::CLIENT_SECRET.generate()),
            _ => Err(Code::InvalidClientMetadata.because(
                "token_endpoint_auth_method must be none, client_secret_post or client_secret_basic.",
            ))?,
        };
        self.accounts.attempt(&Throttle::APPS_FROM_NETWORK, &network(from)).await?;

        let client = Client {
            id: hex::encode(rand::random::<[u8; 16]>()),
            name: metadata.name(),
            redirect_uris,
            secret_digest: secret.as_ref().map(|secret| secret.digest().to_vec()),
            uses_device_grant: metadata.uses_device_grant(),
            document_age: None,
        };
        self.db.save_client(&client).await?;
        let issued_at = self.db.now().await?;
        let mut response = json!({
            "client_id": client.id,
            "client_id_issued_at": issued_at.timestamp(),
            "client_name": client.name,
            "redirect_uris": client.redirect_uris,
            "grant_types": grant_types,
            "response_types": if uses_codes { json!(["code"]) } else { json!([]) },
            "token_endpoint_auth_method": method,
        });
        if let Some(secret) = secret {
            response["client_secret"] = secret.expose().into();
            response["client_secret_expires_at"] = 0.into();
        }
        Ok(response)
    }

    /// A client that has registered, or whose document has been read.
    pub(crate) async fn stored_client(&self, id: &str) -> Result<Option<Client>, Fault> {
        if is_plain_id(id) { self.db.client(id).await } else { Ok(None) }
    }
}

pub(crate) fn is_plain_id(id: &str) -> bool {
    id.len() <= LONGEST_ID && id.bytes().all(|byte| byte.is_ascii_graphic())
}

pub(crate) fn unknown_client() -> Denial {
    Code::InvalidClient.because(
        "This server does not know the app. Remove the connection in the app, and add it again.",
    )
}
