//! Access tokens: JWTs (RFC 9068) that name their grant, against which each call checks them.

mod keys;
mod resource;

use jsonwebtoken::{Algorithm, Header, Validation};
use lists::CredentialId;
use serde::{Deserialize, Serialize};
use store::{Directory, oauth::Grant};

pub(crate) use keys::KeyCache;
pub use resource::Resource;

use crate::{Accounts, Fault, Scope};

pub const LIFE_SECONDS: i64 = 3600;
const TYPE: &str = "at+jwt";

#[derive(Serialize, Deserialize)]
struct Claims {
    iss: String,
    aud: String,
    sub: String,
    client_id: String,
    scope: String,
    iat: i64,
    exp: i64,
    jti: String,
    /// As text, since many readers of JSON can't hold 63 bits.
    grant: String,
}

impl Accounts {
    pub async fn sign_access_token(
        &self,
        directory: &mut Directory,
        grant: &Grant,
    ) -> Result<String, Fault> {
        let (kid, key) = self.signing_key(directory).await?;
        let mut header = Header::new(Algorithm::ES256);
        (header.typ, header.kid) = (Some(TYPE.into()), Some(kid));
        let claims = Claims {
            iss: self.public_url().to_owned(),
            aud: format!("{}{}", self.public_url(), grant.resource),
            sub: grant.person().id.to_string(),
            client_id: grant.client_id.clone(),
            scope: scope_words(grant.scope).to_owned(),
            iat: grant.now.timestamp(),
            exp: grant.now.timestamp() + LIFE_SECONDS,
            jti: hex::encode(rand::random::<[u8; 16]>()),
            grant: grant.id.to_string(),
        };
        jsonwebtoken::encode(&header, &claims, &key).map_err(Fault::internal)
    }

    /// The grant and expiry of a token that we signed. The database's clock judges the expiry.
    pub async fn read_access_token(
        &self,
        token: &str,
    ) -> Result<Option<(CredentialId, i64)>, Fault> {
        let header = jsonwebtoken::decode_header(token).ok();
        let kid = header
            .filter(|header| header.typ.as_deref() == Some(TYPE))
            .and_then(|header| header.kid);
        let Some(kid) = kid else { return Ok(None) };
        let Some(key) = self.verifying_key(&kid).await? else { return Ok(None) };

        let mut validation = Validation::new(Algorithm::ES256);
        (validation.validate_exp, validation.validate_aud) = (false, false);
        let Ok(decoded) = jsonwebtoken::decode::<Claims>(token, &key, &validation) else {
            return Ok(None);
        };
        let (claims, ours) = (decoded.claims, self.public_url());
        let is_ours = claims.iss == ours && Resource::parse(&claims.aud, ours).is_some();
        Ok(claims.grant.parse().ok().filter(|_| is_ours).map(|id| (CredentialId(id), claims.exp)))
    }
}

/// A granted scope as the protocol writes it, with what it includes.
pub fn scope_words(scope: Scope) -> &'static str {
    if scope == Scope::Read { "read" } else { "read write" }
}
