//! Requests to one server, with its credential and no other.

pub mod credentials;
mod loopback;
pub mod oauth;

use std::time::Duration;

use reqwest::{Method, RequestBuilder, Response, StatusCode};
use serde::de::DeserializeOwned;
use serde_json::Value;

#[derive(Debug, thiserror::Error)]
pub enum Failure {
    #[error("can't reach {server} ({cause}); check that it is running and the address is right")]
    Unreachable { server: String, cause: String },
    #[error("not signed in to {0}; run `crewlist login {0}`")]
    SignedOut(String),
    #[error("{detail}")]
    Refused { status: StatusCode, code: Option<String>, detail: String },
    #[error("{0:#}")]
    Local(#[from] anyhow::Error),
}

impl Failure {
    /// Whether the same request may work in a moment.
    pub fn is_passing(&self) -> bool {
        match self {
            Self::Unreachable { .. } => true,
            Self::Refused { status, .. } => {
                status.is_server_error() || *status == StatusCode::TOO_MANY_REQUESTS
            }
            Self::SignedOut(_) | Self::Local(_) => false,
        }
    }
}

#[derive(Clone)]
pub struct Client {
    pub server: String,
    pub http: reqwest::Client,
}

impl Client {
    pub fn new(server: &str) -> anyhow::Result<Self> {
        let mut http = reqwest::Client::builder()
            .user_agent(concat!("crewlist/", env!("CARGO_PKG_VERSION")))
            .redirect(reqwest::redirect::Policy::none())
            .connect_timeout(Duration::from_secs(5))
            .timeout(Duration::from_secs(20));
        if server.starts_with("http:") {
            // Loading the system's certificates would take much of a hook's time.
            http = http.tls_certs_only([]).no_proxy();
        }
        Ok(Self { server: server.to_owned(), http: http.build()? })
    }

    pub fn request(&self, method: Method, path: &str) -> RequestBuilder {
        self.http.request(method, format!("{}{path}", self.server))
    }

    pub async fn get<T: DeserializeOwned>(&self, path: &str) -> Result<T, Failure> {
        self.json(self.request(Method::GET, path)).await
    }

    pub async fn json<T: DeserializeOwned>(&self, request: RequestBuilder) -> Result<T, Failure> {
        self.send(request).await?.json().await.map_err(|error| self.unreachable(error))
    }

    /// Signs the request, refreshing the credential if need be. Any answer but 2xx is a failure.
    pub async fn send(&self, request: RequestBuilder) -> Result<Response, Failure> {
        let again = request.try_clone();
        let token = credentials::token(self, None).await?;
        match (self.send_as(request, &token).await, again) {
            (Err(Failure::SignedOut(_)), Some(request)) => {
                self.send_as(request, &credentials::token(self, Some(&token)).await?).await
            }
            (answer, _) => answer,
        }
    }

    pub async fn send_as(&self, request: RequestBuilder, token: &str) -> Result<Response, Failure> {
        let sent = request.bearer_auth(token).send().await;
        let response = sent.map_err(|error| self.unreachable(error))?;
        match response.status() {
            status if status.is_success() => Ok(response),
            StatusCode::UNAUTHORIZED => Err(Failure::SignedOut(self.server.clone())),
            status => {
                let body: Value = response.json().await.unwrap_or_default();
                let told = body["detail"].as_str().or(body["error"]["message"].as_str());
                let detail = told
                    .map_or_else(|| format!("{} answered {status}", self.server), str::to_owned);
                Err(Failure::Refused {
                    status,
                    code: body["code"].as_str().map(str::to_owned),
                    detail,
                })
            }
        }
    }

    pub fn unreachable(&self, error: impl Into<anyhow::Error>) -> Failure {
        Failure::Unreachable {
            server: self.server.clone(),
            cause: error.into().root_cause().to_string(),
        }
    }
}
