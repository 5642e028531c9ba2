//! GitHub, which speaks plain OAuth and tells who someone is through its API.

use oauth2::{AuthType, AuthUrl, TokenUrl};
use serde::Deserialize;

use super::{
    Identity, Provider,
    provider::{Endpoints, Trouble, fetch},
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

pub(super) fn endpoints(provider: &Provider) -> Result<Endpoints, Trouble> {
    Ok(Endpoints {
        authorize: AuthUrl::new(format!("{}/login/oauth/authorize", provider.url))?,
        token: TokenUrl::new(format!("{}/login/oauth/access_token", provider.url))?,
        auth_type: AuthType::RequestBody,
        scope: "user:email",
        jwks: None,
    })
}

pub(super) async fn identify(provider: &Provider, access_token: &str) -> Result<Identity, Trouble> {
    let api = match provider.url.as_str() {
        "https://github.com" => "https://api.github.com".to_owned(),
        enterprise => format!("{enterprise}/api/v3"),
    };
    let bearer = format!("Bearer {access_token}");
    let headers = [("authorization", bearer.as_str()), ("accept", "application/vnd.github+json")];
    let user: User = fetch(&format!("{api}/user"), &headers).await?;
    // The profile's own address is whatever its owner chose to show.
    let emails: Vec<Email> = fetch(&format!("{api}/user/emails"), &headers).await?;
    let primary = emails.into_iter().find(|email| email.primary);
    Ok(Identity {
        subject: user.id.to_string(),
        name: user.name.or(Some(user.login)),
        email_verified: primary.as_ref().is_some_and(|email| email.verified),
        email: primary.map(|email| email.email),
    })
}
