//! Numbers the waits, so that `notifications/cancelled` can end one on any node.
//!
//! In the older revisions a client that gives up on a call keeps the request open and drops its
//! reply, so a wait that went on would use up news that nobody reads.

use axum::http::HeaderMap;
use lists::CredentialId;
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use crate::identity::{self, SESSION, TRANSPORT_ID};

/// A request's id means something only within its connection, so without one there is no number.
pub fn number(credential: CredentialId, headers: &HeaderMap, request: &Value) -> Option<i64> {
    let named_by = |name| identity::header(headers, name);
    let connection = named_by(TRANSPORT_ID).or_else(|| named_by(SESSION))?;
    let digest = Sha256::digest(json!([credential.0, connection, request]).to_string());
    digest.first_chunk().copied().map(i64::from_be_bytes)
}
