//! Whom a node has lately let in, so that their next call need not ask who they are.
//!
//! An admission is only a guess. `work` has Postgres check it, in the round trip that does the call.

use std::{
    sync::Arc,
    time::{Duration, Instant},
};

use accounts::Access;
use axum::http::{header, request::Parts};
use quick_cache::sync::Cache;
use sha2::{Digest, Sha256};
use tools::Tool;
use work::Session;

use crate::{
    identity::{CONVERSATION_KEYS, SESSION, TRANSPORT_ID, Transport},
    message::Message,
};

/// After this long, a call goes the long way once, which keeps its transport id from being swept.
const LIFETIME: Duration = Duration::from_secs(3600);
/// About what one takes.
const BYTES: usize = 2_000;

pub struct Admission {
    pub access: Access,
    pub session: Session,
    pub transport: Option<Transport>,
    since: Instant,
}

/// A digest of all in a request that decides its credential, its session and its project.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Key([u8; 32]);

#[derive(Clone)]
pub struct Admissions(Arc<Cache<Key, Arc<Admission>>>);

impl Key {
    /// None for a call that does something before `work` has checked it, or that may wait.
    pub fn of(parts: &Parts, message: &Message, tool: &Tool) -> Option<Self> {
        let Message { arguments, .. } = message;
        let reaches_further = ["since", "to_project", crate::card::ARGUMENT]
            .iter()
            .any(|it| arguments.contains_key(*it))
            || (tool.name == "list"
                && parts.uri.path().trim_end_matches('/') == addresses::MCP
                && ["find", "fields"].iter().any(|it| arguments.contains_key(*it)));
        if !tool.acts_in_a_project()
            || tool.name == "import"
            || arguments.contains_key("wait")
            || reaches_further
        {
            return None;
        }
        let headers = [header::AUTHORIZATION, header::USER_AGENT, SESSION, TRANSPORT_ID];
        let headers = headers.map(|name| parts.headers.get(name).map(|value| value.as_bytes()));
        let revision = parts.headers.get("mcp-protocol-version").map(|value| value.as_bytes());
        let named = ["session", "project"].map(|name| arguments.get(name).map(|it| it.to_string()));
        let texts = [Some(parts.uri.path()), message.meta(&CONVERSATION_KEYS)];
        let texts = texts.into_iter().chain(named.iter().map(Option::as_deref));

        let mut digest = Sha256::new();
        for part in
            headers.into_iter().chain([revision]).chain(texts.map(|it| it.map(str::as_bytes)))
        {
            digest.update(part.map_or(usize::MAX, <[u8]>::len).to_le_bytes());
            digest.update(part.unwrap_or_default());
        }
        Some(Self(digest.finalize().into()))
    }
}

impl Admissions {
    pub fn new(bytes: usize) -> Self {
        Self(Arc::new(Cache::new(bytes / BYTES)))
    }

    pub fn get(&self, key: Key) -> Option<Arc<Admission>> {
        self.0.get(&key).filter(|admission| admission.since.elapsed() < LIFETIME)
    }

    /// Several chats may be behind a shared session, and a first call changes any other.
    pub fn put(&self, key: Key, access: Access, session: Session, transport: Option<Transport>) {
        let project = access.project();
        if !session.is_shared() && session.briefed && session.is_seated_in(project.org, project.id)
        {
            self.0.insert(
                key,
                Arc::new(Admission { access, session, transport, since: Instant::now() }),
            );
        }
    }

    pub fn forget(&self, key: Key) {
        self.0.remove(&key);
    }
}
