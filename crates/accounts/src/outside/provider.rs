//! A provider from the operator's settings, and the OAuth exchange that all of them share.

use std::sync::LazyLock;

use futures::future::BoxFuture;
use oauth2::{
    AsyncHttpClient, AuthType, AuthUrl, AuthorizationCode, ClientId, ClientSecret, CsrfToken,
    ExtraTokenFields, HttpRequest, HttpResponse, PkceCodeChallenge, PkceCodeVerifier, RedirectUrl,
    RequestTokenError, StandardRevocableToken, StandardTokenResponse, TokenResponse, TokenUrl,
    basic::{
        BasicErrorResponse, BasicRevocationErrorResponse, BasicTokenIntrospectionResponse,
        BasicTokenType,
    },
};
use serde::{Deserialize, Serialize, de::DeserializeOwned};

use super::{Identity, github, oidc};
use crate::{
    Secret,
    outbound::{Failure, Outbound},
};

/// The operator names the providers, so one may be on a private network.
static WEB: LazyLock<Outbound> = LazyLock::new(|| Outbound::new(true));

/// Why a provider could not be used, for the operator's log.
pub(super) type Trouble = Box<dyn std::error::Error + Send + Sync>;

#[derive(Clone, Debug)]
pub struct Provider {
    /// Its word in addresses: `/login/<id>` and `/login/<id>/callback`.
    pub id: &'static str,
    pub label: String,
    /// The issuer, or GitHub's address.
    pub(super) url: String,
    pub(super) client_id: String,
    client_secret: Secret,
}

/// The random values that tie a provider's answer to the browser that set out.
#[derive(Serialize, Deserialize)]
pub(super) struct Proofs {
    pub state: String,
    pub nonce: String,
    verifier: String,
}

pub(super) struct Endpoints {
    pub authorize: AuthUrl,
    pub token: TokenUrl,
    pub auth_type: AuthType,
    pub scope: &'static str,
    /// None for GitHub, which has no ID tokens.
    pub jwks: Option<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
struct IdToken {
    id_token: Option<String>,
}

impl ExtraTokenFields for IdToken {}

type Client = oauth2::Client<
    BasicErrorResponse,
    StandardTokenResponse<IdToken, BasicTokenType>,
    BasicTokenIntrospectionResponse,
    StandardRevocableToken,
    BasicRevocationErrorResponse,
>;

impl Provider {
    /// `url` is `https://github.com`, or that of a GitHub Enterprise Server.
    pub fn github(url: &str, client_id: String, client_secret: Secret) -> Self {
        let url = url.trim_end_matches('/').to_owned();
        Self { id: "github", label: "GitHub".into(), url, client_id, client_secret }
    }

    pub fn google(client_id: String, client_secret: Secret) -> Self {
        let issuer = "https://accounts.google.com";
        Self { id: "google", ..Self::oidc("Google", issuer, client_id, client_secret) }
    }

    pub fn oidc(label: &str, issuer: &str, client_id: String, client_secret: Secret) -> Self {
        let url = issuer.trim_end_matches('/').to_owned();
        Self { id: "oidc", label: label.to_owned(), url, client_id, client_secret }
    }

    /// What its identities are stored under. With the URL in it, they don't pass for those of a
    /// provider that later takes its place in the settings.
    pub(super) fn key(&self) -> String {
        format!("{} {}", self.id, self.url)
    }

    /// The address of the provider's own sign-in page.
    pub(super) async fn authorize_url(
        &self,
        callback: String,
    ) -> Result<(String, Proofs), Trouble> {
        let endpoints = self.endpoints().await?;
        let (challenge, verifier) = PkceCodeChallenge::new_random_sha256();
        let nonce = CsrfToken::new_random().into_secret();
        let (url, state) = self
            .client(callback)?
            .set_auth_uri(endpoints.authorize)
            .authorize_url(CsrfToken::new_random)
            .add_scope(oauth2::Scope::new(endpoints.scope.into()))
            .add_extra_param("nonce", &nonce)
            .set_pkce_challenge(challenge)
            .url();
        Ok((
            url.into(),
            Proofs { state: state.into_secret(), nonce, verifier: verifier.into_secret() },
        ))
    }

    pub(super) async fn identify(
        &self,
        callback: String,
        code: &str,
        proofs: &Proofs,
    ) -> Result<Identity, Trouble> {
        let Endpoints { token, auth_type, jwks, .. } = self.endpoints().await?;
        let client = self.client(callback)?.set_token_uri(token).set_auth_type(auth_type);
        let tokens = client
            .exchange_code(AuthorizationCode::new(code.to_owned()))
            .set_pkce_verifier(PkceCodeVerifier::new(proofs.verifier.clone()))
            .request_async(&*WEB)
            .await
            .map_err(|error| match error {
                RequestTokenError::Request(failure) => failure.to_string(),
                other => other.to_string(),
            })?;
        let Some(jwks) = jwks else {
            return github::identify(self, tokens.access_token().secret()).await;
        };
        let id_token = tokens.extra_fields().id_token.as_deref().ok_or("no ID token came")?;
        oidc::identify(self, &jwks, id_token, &proofs.nonce).await
    }

    async fn endpoints(&self) -> Result<Endpoints, Trouble> {
        if self.id == "github" { github::endpoints(self) } else { oidc::endpoints(self).await }
    }

    fn client(&self, callback: String) -> Result<Client, Trouble> {
        Ok(Client::new(ClientId::new(self.client_id.clone()))
            .set_client_secret(ClientSecret::new(self.client_secret.expose().to_owned()))
            .set_redirect_uri(RedirectUrl::new(callback)?))
    }
}

pub(super) async fn fetch<T: DeserializeOwned>(
    url: &str,
    headers: &[(&str, &str)],
) -> Result<T, Trouble> {
    let reply = WEB.get(url, headers).await?;
    if !reply.status.is_success() {
        return Err(format!("{url} answered {}", reply.status).into());
    }
    Ok(serde_json::from_slice(&reply.body)?)
}

impl<'c> AsyncHttpClient<'c> for Outbound {
    type Error = Failure;
    type Future = BoxFuture<'c, Result<HttpResponse, Failure>>;

    fn call(&'c self, request: HttpRequest) -> Self::Future {
        Box::pin(async move {
            let (head, body) = request.into_parts();
            let mut headers = Vec::new();
            for (name, value) in &head.headers {
                headers.push((name.as_str(), value.to_str().unwrap_or_default()));
            }
            let reply = self.post(&head.uri.to_string(), &headers, body).await?;
            let mut response = HttpResponse::new(reply.body);
            (*response.status_mut(), *response.headers_mut()) = (reply.status, reply.headers);
            Ok(response)
        })
    }
}
