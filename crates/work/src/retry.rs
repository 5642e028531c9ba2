//! Keys that make a repeated call get its first reply again.

use lists::SessionId;
use sha2::{Digest, Sha256};
use store::RetryKey;

/// A caller's key for one call, with a digest of what the call asks.
#[derive(Clone, Debug)]
pub struct Retry {
    key: String,
    scope: Scope,
    request: [u8; 32],
}

#[derive(Clone, Copy, Debug)]
enum Scope {
    Credential,
    Session,
}

impl Retry {
    /// An `Idempotency-Key`: unique for its credential, and refused with another `request`.
    ///
    /// `request` is anything that is equal for equal calls, such as address, tool and arguments.
    pub fn header(key: &str, request: &[u8]) -> Self {
        Self { key: key.into(), scope: Scope::Credential, request: Sha256::digest(request).into() }
    }

    /// A client's own call id: unique for its session, and a new call with another `request`.
    pub fn call_id(id: &str, request: &[u8]) -> Self {
        Self { key: id.into(), scope: Scope::Session, request: Sha256::digest(request).into() }
    }

    pub(crate) fn key(&self, session: SessionId) -> RetryKey {
        let scope = match self.scope {
            Scope::Credential => Sha256::new_with_prefix([0]),
            Scope::Session => Sha256::new_with_prefix([1])
                .chain_update(session.0.to_be_bytes())
                .chain_update(self.request),
        };
        RetryKey { digest: scope.chain_update(&self.key).finalize().into(), request: self.request }
    }
}
