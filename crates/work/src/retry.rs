//! Keys that make a repeated call get its first reply again.

use accounts::{Access, Caller};
use lists::SessionId;
use sha2::{Digest, Sha256};
use store::{Reply, RetryKey, StoredReply};

use crate::{Fault, Session, Work};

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

pub(crate) fn stored_reply(access: &Access, key: &RetryKey, json: String) -> Reply {
    Reply { credential: access.caller().credential, key: key.clone(), json }
}

impl Work {
    /// Whether this is the request that got the reply, and the caller may still see it.
    pub(crate) async fn may_replay(
        &self,
        access: &Access,
        stored: &StoredReply,
        retry: Option<&RetryKey>,
    ) -> Result<bool, Fault> {
        let same_request = retry.is_some_and(|key| key.request[..] == stored.request);
        let visible = stored.project == access.project().id
            || self.accounts.access(access.caller(), stored.org, stored.project).await?.is_some();
        Ok(same_request && visible)
    }

    /// The first reply again, if [`Self::may_replay`].
    pub(crate) async fn replay<R: serde::de::DeserializeOwned>(
        &self,
        access: &Access,
        stored: &StoredReply,
        retry: Option<&RetryKey>,
    ) -> Result<Option<R>, Fault> {
        let may = self.may_replay(access, stored, retry).await?;
        Ok(serde_json::from_str(&stored.reply).ok().filter(|_| may))
    }

    /// Starts a project, once for each key. None if the key was used for something else.
    pub async fn start_project(
        &self,
        caller: &Caller,
        session: Option<&Session>,
        retry: Option<Retry>,
        org: Option<&str>,
        name: &str,
    ) -> Result<Option<Access>, accounts::Error> {
        let key = retry.map(|retry| retry.key(session.map_or(SessionId(0), |session| session.id)));
        self.accounts.create_project_once(caller, org, name, key.as_ref()).await
    }
}
