//! A provider: from the operator's settings, or an org's own.

use std::{error::Error, iter::successors};

use lists::OrgId;
use oauth2::{
    AuthorizationCode, ClientId, ClientSecret, CsrfToken, PkceCodeChallenge, PkceCodeVerifier,
    RedirectUrl,
};
use openidconnect::Nonce;
use serde::{Deserialize, Serialize};

use super::{Identity, github, http::Http, oidc};
use accounts::Secret;

const GOOGLE: &str = "https://accounts.google.com";

/// Why a provider could not be used, for the operator's log.
pub(super) type BoxError = Box<dyn Error + Send + Sync>;

#[derive(Clone, Debug)]
pub struct Provider {
    /// Its word in addresses: `/login/<id>` and `/login/<id>/callback`.
    pub id: &'static str,
    pub label: String,
    /// The issuer, or GitHub's address.
    pub(super) url: String,
    pub(super) client_id: ClientId,
    pub(super) client_secret: ClientSecret,
    /// The org whose own it is, with its slug.
    pub(super) org: Option<(OrgId, String)>,
    pub(super) http: Http,
    pub(super) asks_again: bool,
}

/// The random values that tie a provider's answer to the browser that set out.
#[derive(Serialize, Deserialize)]
pub(super) struct Proofs {
    pub state: CsrfToken,
    pub nonce: Nonce,
    pub verifier: PkceCodeVerifier,
}

impl Proofs {
    fn random() -> Self {
        let (_, verifier) = PkceCodeChallenge::new_random_sha256();
        Self { state: CsrfToken::new_random(), nonce: Nonce::new_random(), verifier }
    }

    pub fn challenge(&self) -> PkceCodeChallenge {
        PkceCodeChallenge::from_code_verifier_sha256(&self.verifier)
    }
}

impl Provider {
    /// `url` is `https://github.com`, or that of a GitHub Enterprise Server.
    pub fn github(url: &str, client_id: String, client_secret: Secret) -> Self {
        Self { id: "github", ..Self::oidc("GitHub", url, client_id, client_secret) }
    }

    pub fn google(client_id: String, client_secret: Secret) -> Self {
        Self { id: "google", ..Self::oidc("Google", GOOGLE, client_id, client_secret) }
    }

    pub fn oidc(label: &str, issuer: &str, client_id: String, client_secret: Secret) -> Self {
        Self {
            id: "oidc",
            label: label.to_owned(),
            url: issuer.trim_end_matches('/').to_owned(),
            client_id: ClientId::new(client_id),
            client_secret: ClientSecret::new(client_secret.expose().to_owned()),
            org: None,
            http: Http::Trusted,
            asks_again: false,
        }
    }

    /// The slug of the org whose own it is.
    pub fn org_slug(&self) -> Option<&str> {
        self.org.as_ref().map(|(_, slug)| slug.as_str())
    }

    /// The same, told to ask for a sign-in even of someone whom it knows.
    pub fn asking_again(&self, asks_again: bool) -> Self {
        Self { asks_again, ..self.clone() }
    }

    /// Each provider has its own, so that none can pass another's answer off as its own.
    pub(super) fn callback_path(&self) -> String {
        match &self.org {
            Some((_, slug)) => addresses::org_sso_callback(slug),
            None => addresses::login_callback(self.id),
        }
    }

    /// What its identities are stored under. With the URL in it, they don't pass for those of a
    /// provider that later takes its place in the settings.
    pub(crate) fn key(&self) -> String {
        format!("{} {}", self.id, self.url)
    }

    /// Also when it is set up as any other OpenID Connect provider.
    pub(super) fn is_google(&self) -> bool {
        self.id == "google" || self.url == GOOGLE
    }

    /// The address of the provider's own sign-in page.
    pub(super) async fn authorize_url(
        &self,
        callback: String,
    ) -> Result<(String, Proofs), BoxError> {
        let (callback, proofs) = (RedirectUrl::new(callback)?, Proofs::random());
        let url = match self.id {
            "github" => github::authorize_url(self, callback, &proofs)?,
            _ => oidc::authorize_url(self, callback, &proofs).await?,
        };
        Ok((url.into(), proofs))
    }

    pub(super) async fn identify(
        &self,
        callback: String,
        code: &str,
        proofs: Proofs,
    ) -> Result<Identity, BoxError> {
        let (callback, code) = (RedirectUrl::new(callback)?, AuthorizationCode::new(code.into()));
        match self.id {
            "github" => github::identify(self, callback, code, proofs).await,
            _ => oidc::identify(self, callback, code, proofs).await,
        }
    }
}

/// The libraries' errors say only which step failed, and leave the reason to their sources.
pub(super) fn causes(error: &BoxError) -> String {
    let chain = successors(Some(&**error as &dyn Error), |&error| error.source());
    chain
        .map(|cause| cause.to_string().trim_end_matches('.').to_owned())
        .collect::<Vec<_>>()
        .join(": ")
}
