//! The program as an OAuth client.

use std::pin::Pin;
use std::time::Duration;

use anyhow::{Context, Result, anyhow, ensure};
use chrono::Utc;
use oauth2::basic::{BasicClient, BasicErrorResponseType, BasicTokenResponse};
use oauth2::{
    AsyncHttpClient, AuthUrl, AuthorizationCode, ClientId, CsrfToken, DeviceAuthorizationUrl,
    EndpointNotSet, EndpointSet, HttpRequest, HttpResponse, PkceCodeChallenge, RedirectUrl,
    RefreshToken, RequestTokenError, Scope, StandardDeviceAuthorizationResponse, TokenResponse,
    TokenUrl,
};
use reqwest::{Method, RequestBuilder};
use serde_json::{Value, json};

use super::credentials::{Credential, Grant};
use super::loopback::Loopback;
use super::{Client, Failure};
use crate::browser;
use crate::link::origin;
use crate::output::print;

type OAuth = BasicClient<EndpointSet, EndpointSet, EndpointNotSet, EndpointNotSet, EndpointSet>;

const DEVICE_GRANT: &str = "urn:ietf:params:oauth:grant-type:device_code";

pub async fn by_browser(client: &Client) -> Result<Credential> {
    let loopback = Loopback::open().await?;
    let client_id = register(client).await?;
    let oauth = oauth(client, &client_id)?.set_redirect_uri(RedirectUrl::new(loopback.address()?)?);
    let (challenge, verifier) = PkceCodeChallenge::new_random_sha256();
    let (address, state) = oauth
        .authorize_url(CsrfToken::new_random)
        .add_scopes(scopes())
        .add_extra_param("resource", resource(client))
        .set_pkce_challenge(challenge)
        .url();
    print(format!(
        "Approve the sign-in in your browser:\n\n  {address}\n\nNo browser here? Use `crewlist login --device`."
    ))?;
    browser::open(address.as_str());

    let code = loopback.code(state.secret(), &client.server).await?;
    let exchange = oauth.exchange_code(AuthorizationCode::new(code)).set_pkce_verifier(verifier);
    let tokens = exchange.request_async(client).await.context("the sign-in failed; try again")?;
    grant(client_id, &tokens).map(Credential::Grant)
}

pub async fn by_device(client: &Client) -> Result<Credential> {
    let client_id = register(client).await?;
    let oauth = oauth(client, &client_id)?;
    let asked = oauth
        .exchange_device_code()
        .add_scopes(scopes())
        .add_extra_param("resource", resource(client));
    let device: StandardDeviceAuthorizationResponse =
        asked.request_async(client).await.context("the sign-in could not start")?;
    let address = device.verification_uri().as_str();
    print(format!(
        "On any device, open {address} and enter the code {}",
        device.user_code().secret()
    ))?;

    let waiting = oauth.exchange_device_access_token(&device);
    let tokens = waiting.request_async(client, tokio::time::sleep, None).await;
    grant(client_id, &tokens.context("the sign-in was not approved; try again")?)
        .map(Credential::Grant)
}

pub async fn refresh(client: &Client, old: &Grant) -> Result<Grant, Failure> {
    let token = RefreshToken::new(old.refresh.clone());
    let oauth = oauth(client, &old.client_id)?;
    match oauth.exchange_refresh_token(&token).request_async(client).await {
        Ok(tokens) => Ok(grant(old.client_id.clone(), &tokens)?),
        Err(RequestTokenError::ServerResponse(refusal))
            if matches!(
                refusal.error(),
                BasicErrorResponseType::InvalidGrant | BasicErrorResponseType::InvalidClient
            ) =>
        {
            Err(Failure::SignedOut(client.server.clone()))
        }
        Err(RequestTokenError::Request(error)) => Err(client.unreachable(error)),
        Err(_) => Err(client.unreachable(anyhow!("it could not renew the sign-in"))),
    }
}

/// By hand, because `oauth2` won't revoke over plain http, even on loopback.
pub async fn revoke(client: &Client, grant: &Grant) -> Result<()> {
    let form = [("token", &grant.refresh), ("client_id", &grant.client_id)];
    client.request(Method::POST, "/oauth/revoke").form(&form).send().await?.error_for_status()?;
    Ok(())
}

async fn register(client: &Client) -> Result<String> {
    // The server signs in only under the address that it knows itself by.
    let about = client.request(Method::GET, "/.well-known/oauth-authorization-server");
    let issuer = origin(&text_in_answer(client, about, "issuer").await?)?;
    ensure!(issuer == client.server, "this server goes by {issuer}; run `crewlist login {issuer}`");

    let request = client.request(Method::POST, "/oauth/register").json(&json!({
        "client_name": "Crewlist program",
        "redirect_uris": ["http://127.0.0.1/callback"],
        "grant_types": ["authorization_code", "refresh_token", DEVICE_GRANT],
        "token_endpoint_auth_method": "none",
    }));
    text_in_answer(client, request, "client_id").await
}

async fn text_in_answer(client: &Client, request: RequestBuilder, field: &str) -> Result<String> {
    let response = request.send().await.map_err(|error| client.unreachable(error))?;
    let status = response.status();
    let answer: Value = response.json().await.unwrap_or_default();
    answer[field].as_str().map(str::to_owned).with_context(|| {
        format!("{} answered {status}; check that it is a Crewlist server", client.server)
    })
}

fn oauth(client: &Client, client_id: &str) -> Result<OAuth> {
    let endpoint = |name: &str| format!("{}/oauth/{name}", client.server);
    Ok(BasicClient::new(ClientId::new(client_id.to_owned()))
        .set_auth_uri(AuthUrl::new(endpoint("authorize"))?)
        .set_device_authorization_url(DeviceAuthorizationUrl::new(endpoint("device"))?)
        .set_token_uri(TokenUrl::new(endpoint("token"))?))
}

fn scopes() -> [Scope; 2] {
    ["write", "offline_access"].map(|scope| Scope::new(scope.to_owned()))
}

fn resource(client: &Client) -> String {
    format!("{}{}", client.server, addresses::MCP)
}

fn grant(client_id: String, tokens: &BasicTokenResponse) -> Result<Grant> {
    Ok(Grant {
        client_id,
        access: tokens.access_token().secret().clone(),
        refresh: tokens
            .refresh_token()
            .context("the server gave no refresh token")?
            .secret()
            .clone(),
        expires: Utc::now() + tokens.expires_in().unwrap_or(Duration::from_secs(600)),
    })
}

impl<'c> AsyncHttpClient<'c> for Client {
    type Error = reqwest::Error;
    type Future = Pin<Box<dyn Future<Output = reqwest::Result<HttpResponse>> + Send + 'c>>;

    fn call(&'c self, request: HttpRequest) -> Self::Future {
        Box::pin(async move {
            let answer = self.http.execute(request.try_into()?).await?;
            let mut response = HttpResponse::default();
            *response.status_mut() = answer.status();
            *response.headers_mut() = answer.headers().clone();
            *response.body_mut() = answer.bytes().await?.to_vec();
            Ok(response)
        })
    }
}
