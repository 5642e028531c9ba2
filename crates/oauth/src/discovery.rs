//! How a client that knows only an MCP address finds the rest. Every URL here comes from the
//! public URL, and none from a request's headers.

use axum::{
    Json,
    extract::State,
    http::{StatusCode, Uri},
};
use grants::Grants;
use grants::{DEVICE_GRANT, Resource};
use serde_json::{Value, json};

use crate::rejection::Rejection;

pub async fn well_known(State(grants): State<Grants>, uri: Uri) -> Result<Json<Value>, Rejection> {
    let path = uri.path().trim_start_matches("/.well-known/");
    let document = match path.split_at(path.find('/').unwrap_or(path.len())) {
        ("oauth-authorization-server", "" | "/") => Some(server(&grants)),
        ("oauth-protected-resource", path) => {
            resource(grants.accounts().public_url(), path, uri.query())
        }
        _ => None,
    };
    let missing =
        || Rejection::new(StatusCode::NOT_FOUND, "not_found", "There is no such document.");
    document.map(Json).ok_or_else(missing)
}

pub async fn jwks(State(grants): State<Grants>) -> Result<Json<Value>, Rejection> {
    Ok(Json(grants.accounts().jwks().await?))
}

/// RFC 8414.
fn server(grants: &Grants) -> Value {
    let issuer = grants.accounts().public_url();
    let methods = ["none", "client_secret_post", "client_secret_basic"];
    json!({
        "issuer": issuer,
        "authorization_endpoint": format!("{issuer}/oauth/authorize"),
        "token_endpoint": format!("{issuer}/oauth/token"),
        "registration_endpoint": format!("{issuer}/oauth/register"),
        "revocation_endpoint": format!("{issuer}/oauth/revoke"),
        "device_authorization_endpoint": format!("{issuer}/oauth/device"),
        "jwks_uri": format!("{issuer}/oauth/jwks"),
        "scopes_supported": ["read", "write", "offline_access"],
        "response_types_supported": ["code"],
        "response_modes_supported": ["query"],
        "grant_types_supported": ["authorization_code", "refresh_token", DEVICE_GRANT],
        "code_challenge_methods_supported": ["S256"],
        "token_endpoint_auth_methods_supported": methods,
        "revocation_endpoint_auth_methods_supported": methods,
        "authorization_response_iss_parameter_supported": true,
        "client_id_metadata_document_supported": grants.takes_client_documents,
    })
}

/// RFC 9728. Clients compare `resource` with the URL that they called, so its path and query are
/// echoed as they came. A project that does not exist is answered like one that does.
fn resource(issuer: &str, path: &str, query: Option<&str>) -> Option<Value> {
    Resource::at(path)?;
    let query = query.map(|query| format!("?{query}")).unwrap_or_default();
    Some(json!({
        "resource": format!("{issuer}{path}{query}"),
        "resource_name": "Crewlist",
        "authorization_servers": [issuer],
        "scopes_supported": ["read", "write"],
        "bearer_methods_supported": ["header"],
    }))
}
