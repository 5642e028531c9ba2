//! How a GitHub App proves itself: a signed claim buys a token for its installation.

use std::time::{Duration, Instant, UNIX_EPOCH};

use jsonwebtoken::{Algorithm, EncodingKey, Header};
use outbound::{Method, StatusCode};
use quick_cache::sync::Cache;
use serde::Deserialize;
use serde_json::json;

use super::{Client, Failure, shapes::Installation};
use crate::keys::{App, Login};

/// GitHub gives one for an hour.
const USED_FOR: Duration = Duration::from_secs(50 * 60);

/// Each connection's, with when it was given.
pub(crate) struct Tokens(Cache<i64, (String, Instant)>);

impl Default for Tokens {
    fn default() -> Self {
        Self(Cache::new(1_000))
    }
}

#[derive(Deserialize)]
struct Given {
    token: String,
}

impl App {
    /// It starts a minute back, for a clock that is ahead of GitHub's.
    fn claim(&self) -> Result<String, Failure> {
        let now = UNIX_EPOCH.elapsed().unwrap_or_default().as_secs();
        let claims = json!({ "iss": self.id.to_string(), "iat": now - 60, "exp": now + 480 });
        let key = EncodingKey::from_rsa_pem(self.pem.as_bytes());
        key.and_then(|key| jsonwebtoken::encode(&Header::new(Algorithm::RS256), &claims, &key))
            .map_err(|_| Failure::Unreadable)
    }
}

impl Client<'_> {
    pub(super) async fn token(&self) -> Result<String, Failure> {
        let (app, installation) = match (&self.login, self.forge.installation) {
            (Login::Token(token), _) => return Ok(token.clone()),
            (Login::App(app), installation) => (app, installation.ok_or(Failure::NotSetUp)?),
        };
        if let Some((token, _)) =
            self.tokens.0.get(&self.forge.id).filter(|it| it.1.elapsed() < USED_FOR)
        {
            return Ok(token);
        }
        let path = format!("app/installations/{installation}/access_tokens");
        let Given { token } = match self.server.ask(Method::POST, &path, &app.claim()?).await {
            Err(Failure::Gone | Failure::Denied(StatusCode::FORBIDDEN)) => {
                Err(Failure::Uninstalled)
            }
            given => given,
        }?;
        self.tokens.0.insert(self.forge.id, (token.clone(), Instant::now()));
        Ok(token)
    }

    /// Whether there was one.
    pub fn forget_token(&self) -> bool {
        self.tokens.0.remove(&self.forge.id).is_some()
    }

    /// Any token reads a public repository, so reading one is no proof that it is ours to follow.
    pub async fn is_given(&self, repository: &super::shapes::Repository) -> Result<bool, Failure> {
        let Login::App(app) = &self.login else { return Ok(repository.permissions.admin) };
        let path = format!("repos/{}/installation", repository.full_name);
        let found = self.server.ask::<Installation>(Method::GET, &path, &app.claim()?).await;
        Ok(Failure::unless_gone(found)?.map(|it| it.id) == self.forge.installation)
    }
}
