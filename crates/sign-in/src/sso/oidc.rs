//! OpenID Connect: the code flow, and what a provider's claims say of an address.

use std::time::Duration;

use openidconnect::{
    AccessToken, AdditionalClaims, AuthType, AuthorizationCode, DiscoveryError,
    EmptyExtraTokenFields, EndpointMaybeSet, EndpointNotSet, EndpointSet, IdTokenFields, IssuerUrl,
    OAuth2TokenResponse, RedirectUrl, Scope, StandardErrorResponse, StandardTokenResponse,
    SubjectIdentifier, TokenResponse, UserInfoClaims,
    core::{
        CoreAuthDisplay, CoreAuthPrompt, CoreAuthenticationFlow, CoreClientAuthMethod,
        CoreErrorResponseType, CoreGenderClaim, CoreJsonWebKey, CoreJweContentEncryptionAlgorithm,
        CoreJwsSigningAlgorithm, CoreProviderMetadata, CoreRevocableToken,
        CoreRevocationErrorResponse, CoreTokenIntrospectionResponse, CoreTokenType,
    },
};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use url::Url;

use super::{
    Assurance, Identity, Provider,
    provider::{BoxError, Proofs, causes},
};

/// Any `max_age` obliges a provider to say when the person signed in. This one asks nothing more.
const LONG_AGO: Duration = Duration::from_secs(365 * 24 * 3600);

#[derive(Clone, Debug, Serialize, Deserialize)]
struct VendorClaims {
    /// Google: the domain of the Workspace that manages the account.
    hd: Option<String>,
    /// Entra: whether the address's domain is proved to be its tenant's. It may come as text.
    xms_edov: Option<Value>,
}

impl AdditionalClaims for VendorClaims {}

/// The library's `CoreClient` after discovery, with [`VendorClaims`].
type Client = openidconnect::Client<
    VendorClaims,
    CoreAuthDisplay,
    CoreGenderClaim,
    CoreJweContentEncryptionAlgorithm,
    CoreJsonWebKey,
    CoreAuthPrompt,
    StandardErrorResponse<CoreErrorResponseType>,
    StandardTokenResponse<TokenFields, CoreTokenType>,
    CoreTokenIntrospectionResponse,
    CoreRevocableToken,
    CoreRevocationErrorResponse,
    EndpointSet,
    EndpointNotSet,
    EndpointNotSet,
    EndpointNotSet,
    EndpointMaybeSet,
    EndpointMaybeSet,
>;

type TokenFields = IdTokenFields<
    VendorClaims,
    EmptyExtraTokenFields,
    CoreGenderClaim,
    CoreJweContentEncryptionAlgorithm,
    CoreJwsSigningAlgorithm,
>;

pub(super) async fn authorize_url(
    provider: &Provider,
    callback: RedirectUrl,
    proofs: &Proofs,
) -> Result<Url, BoxError> {
    let (state, nonce) = (proofs.state.clone(), proofs.nonce.clone());
    let client = client_for(provider, discover(provider).await?, callback);
    let mut request = client
        .authorize_url(CoreAuthenticationFlow::AuthorizationCode, || state, || nonce)
        .add_scopes(["email", "profile"].map(|scope| Scope::new(scope.into())))
        .set_max_age(LONG_AGO)
        .set_pkce_challenge(proofs.challenge());
    if provider.asks_again {
        request = request.add_prompt(CoreAuthPrompt::Login);
    }
    Ok(request.url().0)
}

pub(super) async fn identify(
    provider: &Provider,
    callback: RedirectUrl,
    code: AuthorizationCode,
    proofs: Proofs,
) -> Result<Identity, BoxError> {
    let metadata = discover(provider).await?;
    let tells_age = metadata
        .claims_supported()
        .is_some_and(|names| names.iter().any(|name| name.as_str() == "auth_time"));
    let client = client_for(provider, metadata, callback);
    let exchange = client.exchange_code(code)?.set_pkce_verifier(proofs.verifier);
    let tokens = exchange.request_async(&provider.http).await?;
    // Some providers list more audiences than us, and then name the one that it is for in `azp`.
    let verifier = client.id_token_verifier().set_other_audience_verifier_fn(|_| true);
    let claims = tokens.id_token().ok_or("no ID token came")?.claims(&verifier, &proofs.nonce)?;
    if claims.authorized_party().is_some_and(|party| *party != provider.client_id) {
        return Err("the ID token was issued to another client".into());
    }

    let vendor = claims.additional_claims();
    let mut name = claims.name().cloned();
    let mut email = claims.email().cloned();
    let mut verified = claims.email_verified().or(vendor.xms_edov.as_ref().map(is_true));
    // Okta and Authelia keep these for UserInfo. An identity that is known here needs none of them.
    if (email.is_none() || verified.is_none() || name.is_none()) && client.user_info_url().is_some()
    {
        match user_info(provider, &client, tokens.access_token(), claims.subject()).await {
            Ok(info) => {
                name = name.or(info.name().cloned());
                // A verdict counts only for the address that came with it.
                if (email.is_none() || verified.is_none()) && info.email().is_some() {
                    (email, verified) = (info.email().cloned(), info.email_verified());
                }
            }
            Err(error) => {
                let error = causes(&error);
                tracing::warn!(provider = provider.id, error, "UserInfo could not be read");
            }
        }
    }

    let email = email.map(String::from);
    let assurance = match email.as_deref().filter(|_| verified == Some(true)) {
        None => Assurance::Unverified,
        Some(email)
            if provider.is_google() && !is_hosted_by_google(email, vendor.hd.as_deref()) =>
        {
            Assurance::VerifiedOnce
        }
        Some(_) => Assurance::Verified,
    };
    let name = name.and_then(|name| Some(name.get(None)?.to_string()));
    let age = match claims.auth_time() {
        // Both are by the provider's clock.
        Some(at) => (claims.issue_time() - at).to_std().unwrap_or_default().min(LONG_AGO),
        // Whoever has the browser can take `max_age` out of the address.
        None if tells_age => LONG_AGO,
        None => Duration::ZERO,
    };
    Ok(Identity { subject: claims.subject().to_string(), name, email, assurance, age })
}

async fn discover(provider: &Provider) -> Result<CoreProviderMetadata, BoxError> {
    let (bare, slashed) =
        (IssuerUrl::new(provider.url.clone())?, IssuerUrl::new(format!("{}/", provider.url))?);
    Ok(match CoreProviderMetadata::discover_async(bare, &provider.http).await {
        // An issuer must match exactly, and some end in a slash, which the setting need not have.
        Err(DiscoveryError::Validation(_)) => {
            CoreProviderMetadata::discover_async(slashed, &provider.http).await
        }
        found => found,
    }?)
}

fn client_for(
    provider: &Provider,
    metadata: CoreProviderMetadata,
    callback: RedirectUrl,
) -> Client {
    let takes_basic = metadata.token_endpoint_auth_methods_supported().is_none_or(|methods| {
        methods.is_empty() || methods.contains(&CoreClientAuthMethod::ClientSecretBasic)
    });
    let (id, secret) = (provider.client_id.clone(), provider.client_secret.clone());
    Client::from_provider_metadata(metadata, id, Some(secret))
        .set_auth_type(if takes_basic { AuthType::BasicAuth } else { AuthType::RequestBody })
        .set_redirect_uri(callback)
}

async fn user_info(
    provider: &Provider,
    client: &Client,
    token: &AccessToken,
    subject: &SubjectIdentifier,
) -> Result<UserInfoClaims<VendorClaims, CoreGenderClaim>, BoxError> {
    let request = client.user_info(token.clone(), Some(subject.clone()))?;
    Ok(request.request_async(&provider.http).await?)
}

fn is_true(claim: &Value) -> bool {
    *claim == true || *claim == 1 || matches!(claim.as_str(), Some("true" | "True" | "1"))
}

/// A Google account can be made under any address, and outlasts its owner's hold on the mailbox.
fn is_hosted_by_google(email: &str, workspace: Option<&str>) -> bool {
    let email = email.to_lowercase();
    let domain = email.rsplit('@').next().unwrap_or_default();
    let is_under = |hd: String| domain == hd || domain.ends_with(&format!(".{hd}"));
    matches!(domain, "gmail.com" | "googlemail.com")
        || workspace.map(str::to_lowercase).is_some_and(is_under)
}
