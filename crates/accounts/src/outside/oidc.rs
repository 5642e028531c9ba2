//! OpenID Connect: discovery, and checking an ID token.

use jsonwebtoken::{AlgorithmFamily, DecodingKey, Validation, jwk::JwkSet};
use oauth2::{AuthType, AuthUrl, TokenUrl};
use serde::Deserialize;
use serde_json::Value;

use super::{
    Identity, Provider,
    provider::{Endpoints, Trouble, fetch},
};

#[derive(Deserialize)]
struct Configuration {
    issuer: String,
    authorization_endpoint: AuthUrl,
    token_endpoint: TokenUrl,
    jwks_uri: String,
    #[serde(default)]
    token_endpoint_auth_methods_supported: Vec<String>,
}

#[derive(Deserialize)]
struct Claims {
    sub: String,
    nonce: Option<String>,
    name: Option<String>,
    email: Option<String>,
    /// Some providers send it as text.
    #[serde(default)]
    email_verified: Value,
}

pub(super) async fn endpoints(provider: &Provider) -> Result<Endpoints, Trouble> {
    let url = format!("{}/.well-known/openid-configuration", provider.url);
    let found: Configuration = fetch(&url, &[]).await?;
    if found.issuer.trim_end_matches('/') != provider.url {
        return Err(format!("{url} names another issuer, {}", found.issuer).into());
    }
    let methods = &found.token_endpoint_auth_methods_supported;
    let takes_basic =
        methods.is_empty() || methods.iter().any(|method| method == "client_secret_basic");
    Ok(Endpoints {
        authorize: found.authorization_endpoint,
        token: found.token_endpoint,
        auth_type: if takes_basic { AuthType::BasicAuth } else { AuthType::RequestBody },
        scope: "openid email profile",
        jwks: Some(found.jwks_uri),
    })
}

pub(super) async fn identify(
    provider: &Provider,
    jwks: &str,
    id_token: &str,
    nonce: &str,
) -> Result<Identity, Trouble> {
    let keys: JwkSet = fetch(jwks, &[]).await?;
    let header = jsonwebtoken::decode_header(id_token)?;
    let key = header.kid.as_deref().map_or(keys.keys.first(), |kid| keys.find(kid));
    let key = DecodingKey::from_jwk(key.ok_or("the ID token's key is not published")?)?;
    if key.family() == AlgorithmFamily::Hmac {
        return Err("the ID token is signed with a key that anyone can read".into());
    }

    // The key decides the family, and not the token.
    let mut validation = Validation::new_for_family(key.family());
    validation.set_required_spec_claims(&["exp", "iss", "aud", "sub"]);
    validation.set_issuer(&[provider.url.clone(), format!("{}/", provider.url)]);
    validation.set_audience(&[&provider.client_id]);
    let claims = jsonwebtoken::decode::<Claims>(id_token, &key, &validation)?.claims;
    if claims.nonce.as_deref() != Some(nonce) {
        return Err("the ID token has another nonce".into());
    }
    Ok(Identity {
        subject: claims.sub,
        name: claims.name,
        email: claims.email,
        email_verified: claims.email_verified == true || claims.email_verified == "true",
    })
}
