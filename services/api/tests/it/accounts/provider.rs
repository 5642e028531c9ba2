//! A sign-in provider on loopback, which plays both GitHub and an OpenID Connect issuer.

use std::{
    collections::HashMap,
    sync::{Arc, Mutex},
};

use aws_lc_rs::{
    digest::{SHA256, digest},
    signature::{ECDSA_P256_SHA256_FIXED_SIGNING, EcdsaKeyPair},
};
use axum::{
    Form, Json, Router,
    extract::{Query, State},
    http::{HeaderMap, StatusCode},
    response::Redirect,
    routing::{get, post},
};
use base64::{
    Engine,
    engine::general_purpose::{STANDARD, URL_SAFE_NO_PAD},
};
use jsonwebtoken::{Algorithm, EncodingKey, Header, get_current_timestamp, jwk::Jwk};
use testkit::{Value, json};
use tokio::net::TcpListener;

type Fields = HashMap<String, String>;

#[derive(Clone)]
pub struct Provider {
    pub url: String,
    issuer: String,
    key: Arc<EncodingKey>,
    /// Claims about whoever is signed in there, which override the usual ones.
    claims: Arc<Mutex<Value>>,
    user_info: Arc<Mutex<Value>>,
    request: Arc<Mutex<Fields>>,
}

impl Provider {
    pub async fn start() -> Self {
        Self::with_issuer_ending("").await
    }

    pub async fn with_issuer_ending(ending: &str) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let url = format!("http://{}", listener.local_addr().unwrap());
        let issuer = format!("{url}{ending}");
        let pair = EcdsaKeyPair::generate(&ECDSA_P256_SHA256_FIXED_SIGNING).unwrap();
        let key = EncodingKey::from_ec_der(pair.to_pkcs8v1().unwrap().as_ref());
        let jwks = json!({ "keys": [Jwk::from_encoding_key(&key, Algorithm::ES256).unwrap()] });
        let configuration = json!({
            "issuer": issuer,
            "authorization_endpoint": format!("{url}/login/oauth/authorize"),
            "token_endpoint": format!("{url}/login/oauth/access_token"),
            "jwks_uri": format!("{url}/jwks"),
            "userinfo_endpoint": format!("{url}/userinfo"),
            "response_types_supported": ["code"],
            "subject_types_supported": ["public"],
            "id_token_signing_alg_values_supported": ["ES256"],
        });
        let provider = Self {
            url,
            issuer,
            key: Arc::new(key),
            claims: Arc::default(),
            user_info: Arc::default(),
            request: Arc::default(),
        };
        let routes = Router::new()
            .route("/.well-known/openid-configuration", get(Json(configuration)))
            .route("/jwks", get(Json(jwks)))
            .route("/userinfo", get(user_info))
            .route("/login/oauth/authorize", get(authorize))
            .route("/login/oauth/access_token", post(token))
            .route("/api/v3/user", get(Json(json!({ "id": 7, "login": "ines", "name": null }))))
            .route("/api/v3/user/emails", get(emails));
        tokio::spawn(axum::serve(listener, routes.with_state(provider.clone())).into_future());
        provider
    }

    pub fn flags(&self) -> Vec<String> {
        let mut flags =
            vec![format!("--oidc-issuer={}", self.url), format!("--github-url={}", self.url)];
        for name in ["oidc", "github"] {
            flags.extend([
                format!("--{name}-client-id=crewlist"),
                format!("--{name}-client-secret=hush"),
            ]);
        }
        flags
    }

    pub fn says(&self, claims: Value) {
        *self.claims.lock().unwrap() = claims;
    }

    /// UserInfo fails until it has something to say.
    pub fn says_at_user_info(&self, claims: Value) {
        *self.user_info.lock().unwrap() = claims;
    }
}

async fn authorize(State(provider): State<Provider>, Query(request): Query<Fields>) -> Redirect {
    let back = format!("{}?code=the-code&state={}", request["redirect_uri"], request["state"]);
    *provider.request.lock().unwrap() = request;
    Redirect::to(&back)
}

async fn token(
    State(provider): State<Provider>,
    headers: HeaderMap,
    Form(form): Form<Fields>,
) -> Result<Json<Value>, StatusCode> {
    let request = provider.request.lock().unwrap().clone();
    let basic = format!("Basic {}", STANDARD.encode("crewlist:hush"));
    let knows_secret = headers.get("authorization").is_some_and(|given| *given == basic)
        || form.get("client_secret").is_some_and(|given| given == "hush");
    let challenge = URL_SAFE_NO_PAD.encode(digest(&SHA256, form["code_verifier"].as_bytes()));
    if !knows_secret || challenge != request["code_challenge"] || form["code"] != "the-code" {
        return Err(StatusCode::BAD_REQUEST);
    }
    let mut claims = json!({
        "iss": provider.issuer,
        "aud": "crewlist",
        "sub": "7",
        "exp": get_current_timestamp() + 300,
        "iat": get_current_timestamp(),
        "nonce": request.get("nonce"),
    });
    claims
        .as_object_mut()
        .unwrap()
        .extend(provider.claims.lock().unwrap().as_object().unwrap().clone());
    let id_token =
        jsonwebtoken::encode(&Header::new(Algorithm::ES256), &claims, &provider.key).unwrap();
    Ok(Json(json!({ "access_token": "theirs", "token_type": "bearer", "id_token": id_token })))
}

async fn user_info(
    State(provider): State<Provider>,
    headers: HeaderMap,
) -> Result<Json<Value>, StatusCode> {
    assert_eq!(headers["authorization"], "Bearer theirs");
    let claims = provider.user_info.lock().unwrap().clone();
    if claims.is_null() { Err(StatusCode::BAD_GATEWAY) } else { Ok(Json(claims)) }
}

async fn emails(State(provider): State<Provider>, headers: HeaderMap) -> Json<Value> {
    assert_eq!(headers["authorization"], "Bearer theirs");
    let claims = provider.claims.lock().unwrap().clone();
    Json(json!([
        { "email": "old@new.test", "primary": false, "verified": true },
        { "email": claims["email"], "primary": true, "verified": claims["email_verified"] },
    ]))
}
