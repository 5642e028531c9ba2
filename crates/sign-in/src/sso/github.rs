//! GitHub, which speaks plain OAuth and tells who someone is through its API.

use std::time::Duration;

use oauth2::{
    AccessToken, AuthType, AuthUrl, AuthorizationCode, RedirectUrl, Scope, TokenResponse, TokenUrl,
    basic::BasicClient,
};
use serde::{Deserialize, de::DeserializeOwned};
use url::Url;

use super::{
    Assurance, Identity, Provider, http,
    provider::{BoxError, Proofs},
};

#[derive(Deserialize)]
struct User {
    id: u64,
    login: String,
    name: Option<String>,
}

#[derive(Deserialize)]
struct Email {
    email: String,
    primary: bool,
    verified: bool,
}

pub(super) fn authorize_url(
    provider: &Provider,
    callback: RedirectUrl,
    proofs: &Proofs,
) -> Result<Url, BoxError> {
    let (url, _) = client(provider, callback)
        .set_auth_uri(AuthUrl::new(format!("{}/login/oauth/authorize", provider.url))?)
        .authorize_url(|| proofs.state.clone())
        .add_scope(Scope::new("user:email".into()))
        .set_pkce_challenge(proofs.challenge())
        .url();
    Ok(url)
}

pub(super) async fn identify(
    provider: &Provider,
    callback: RedirectUrl,
    code: AuthorizationCode,
    proofs: Proofs,
) -> Result<Identity, BoxError> {
    let client = client(provider, callback)
        .set_token_uri(TokenUrl::new(format!("{}/login/oauth/access_token", provider.url))?);
    let exchange = client.exchange_code(code).set_pkce_verifier(proofs.verifier);
    let tokens = exchange.request_async(&provider.http).await?;

    let user: User = ask(provider, tokens.access_token(), "user").await?;
    // The profile's own address is whatever its owner chose to show.
    let emails: Vec<Email> = ask(provider, tokens.access_token(), "user/emails").await?;
    let primary = emails.into_iter().find(|email| email.primary);
    let is_verified = primary.as_ref().is_some_and(|email| email.verified);
    Ok(Identity {
        subject: user.id.to_string(),
        name: user.name.or(Some(user.login)),
        email: primary.map(|email| email.email),
        assurance: if is_verified { Assurance::Verified } else { Assurance::Unverified },
        // GitHub neither says, nor can be told to ask again.
        age: Duration::ZERO,
    })
}

fn client(provider: &Provider, callback: RedirectUrl) -> BasicClient {
    BasicClient::new(provider.client_id.clone())
        .set_client_secret(provider.client_secret.clone())
        .set_auth_type(AuthType::RequestBody)
        .set_redirect_uri(callback)
}

async fn ask<T: DeserializeOwned>(
    provider: &Provider,
    token: &AccessToken,
    path: &str,
) -> Result<T, BoxError> {
    let url = match provider.url.as_str() {
        "https://github.com" => format!("https://api.github.com/{path}"),
        enterprise => format!("{enterprise}/api/v3/{path}"),
    };
    let request = http::client()?.get(url).header("accept", "application/vnd.github+json");
    Ok(request.bearer_auth(token.secret()).send().await?.error_for_status()?.json().await?)
}
