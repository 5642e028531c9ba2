//! Finding a call's session, and ending one.

use accounts::{Access, Caller};
use lists::{Change, Command, Query, SessionId, text};
use sha2::{Digest, Sha256};
use store::{NewSession, SessionKind};

use crate::{Fault, Session, Unread, Work};

/// What a request tells of the conversation that it belongs to.
#[derive(Clone, Debug)]
pub struct Identity {
    pub key: SessionKey,
    /// `claude`, `codex`, …; a session keeps the name that it began with.
    pub agent: String,
    /// The `Mcp-Session-Id` that the call came with, if closing it is to end this session's claims.
    pub transport: Option<String>,
}

/// A key only tells sessions of one credential apart. It is never authority.
#[derive(Clone, Debug)]
pub enum SessionKey {
    /// The `Crewlist-Session` header.
    Header(String),
    /// The client's conversation key in `_meta`.
    Conversation(String),
    /// The `Mcp-Session-Id`.
    Transport(String),
    /// A script's calls without a header: the one standing session of its token.
    Standing,
    /// No key at all: one session for all calls of this client.
    Shared(String),
}

impl SessionKey {
    pub fn digest(&self) -> [u8; 32] {
        let (way, text) = match self {
            Self::Header(text) => ("header:", text.as_str()),
            Self::Conversation(text) => ("conversation:", text.as_str()),
            Self::Transport(text) => ("transport:", text.as_str()),
            Self::Standing => ("standing:", ""),
            Self::Shared(client) => ("shared:", client.as_str()),
        };
        Sha256::new_with_prefix(way).chain_update(text).finalize().into()
    }
}

/// A name that reads as one word in a line of news, whatever a client sent.
fn agent_name(name: &str) -> String {
    let words = name.split(|c: char| !c.is_alphanumeric() && c != '.' && c != '_');
    let name = words.filter(|word| !word.is_empty()).collect::<Vec<_>>().join("-");
    if name.is_empty() { "agent".to_owned() } else { name.chars().take(40).collect() }
}

impl Work {
    /// Finds or starts the session, and renews its lease.
    pub async fn session(&self, caller: &Caller, identity: Identity) -> Result<Session, Fault> {
        let shared = matches!(identity.key, SessionKey::Shared(_));
        let new = NewSession {
            credential: caller.credential,
            key: identity.key.digest(),
            kind: if shared { SessionKind::Shared } else { SessionKind::Own },
            agent: agent_name(&identity.agent),
            transport: identity.transport,
            origin: None,
            briefed: false,
            last_project: None,
        };
        self.db.session(&new, self.options.lease).await
    }

    /// The session behind a `session` argument, if we handed that id to this credential.
    pub async fn handed_session(
        &self,
        caller: &Caller,
        id: SessionId,
    ) -> Result<Option<Session>, Fault> {
        let db = &self.db;
        let session = db.renew_session(caller.credential, id, self.options.lease).await?;
        Ok(session.filter(|session| session.kind == SessionKind::Handed))
    }

    /// Whether the rules are due under a reply that is about no project. True once for a session.
    pub async fn take_rules(&self, session: &Session) -> Result<bool, Fault> {
        if session.briefed { Ok(false) } else { self.db.brief(session.id).await }
    }

    /// Makes a project the one that the session's calls go to when they name none.
    pub async fn remember_project(&self, session: &Session, access: &Access) -> Result<(), Fault> {
        self.db.remember_project(session.id, access.project().id).await
    }

    /// The session that a shared session's call acts as, and the id to tell the caller, if any.
    ///
    /// Several chats may be behind a shared session, so it never holds a claim itself.
    pub(crate) async fn unshare(
        &self,
        access: &Access,
        shared: &Session,
        command: &Command,
    ) -> Result<(Session, Option<SessionId>), Fault> {
        let named = match command {
            Command::Read(query) if is_picture(query) => {
                return Ok((shared.clone(), Some(self.hand_out(access, shared, true).await?.id)));
            }
            Command::Write(change)
                if matches!(**change, Change::Claim { .. } | Change::ClaimAmong(_)) =>
            {
                let own = self.hand_out(access, shared, false).await?;
                return Ok((own.clone(), Some(own.id)));
            }
            Command::Write(change) => change.subject(),
            Command::Read(Query::Item { key, .. }) => Some(*key),
            Command::Read(Query::History { key, .. }) => *key,
            Command::Read(_) => None,
        };
        let Some(key) = named else { return Ok((shared.clone(), None)) };
        let mut tx = self.open(access).await?;
        let holder = tx.holder_begun_by(key.id, shared.id).await?;
        tx.commit().await?;
        let own = match holder {
            Some(id) => self.handed_session(access.caller(), id).await?,
            None => None,
        };
        Ok(own.map_or_else(|| (shared.clone(), None), |own| (own.clone(), Some(own.id))))
    }

    async fn hand_out(
        &self,
        access: &Access,
        shared: &Session,
        briefed: bool,
    ) -> Result<Session, Fault> {
        let new = NewSession {
            credential: access.caller().credential,
            key: rand::random(),
            kind: SessionKind::Handed,
            agent: shared.agent.clone(),
            transport: None,
            origin: Some(shared.id),
            briefed,
            last_project: Some(access.project().id),
        };
        self.db.session(&new, self.options.lease).await
    }

    /// Lets go of the claims of the session with this key, if there is one. It may call again.
    pub async fn close_session(&self, caller: &Caller, key: &SessionKey) -> Result<(), Fault> {
        let touched = self.db.close_session(caller.credential, &key.digest()).await?;
        self.settle_all(touched).await
    }

    /// Issues an `Mcp-Session-Id`. Later calls of the older revisions don't name their client, so
    /// its name is kept with the id.
    pub async fn open_transport(&self, caller: &Caller, client: &str) -> Result<String, Fault> {
        let id = hex::encode(rand::random::<[u8; 16]>());
        self.db.open_transport(caller.credential, &id, &text::excerpt(client)).await?;
        Ok(id)
    }

    /// The name of the client that was issued this id, unless it is unknown or closed.
    pub async fn transport(&self, caller: &Caller, id: &str) -> Result<Option<String>, Fault> {
        self.db.transport(caller.credential, id).await
    }

    /// Ends the id, and lets go of the claims of the sessions that last called with it.
    pub async fn close_transport(&self, caller: &Caller, id: &str) -> Result<(), Fault> {
        let touched = self.db.close_transport(caller.credential, id).await?;
        self.settle_all(touched).await
    }

    /// The session's other projects in which news waits. Asking uses none of it up.
    pub async fn elsewhere(
        &self,
        caller: &Caller,
        session: &Session,
        here: Option<&Access>,
    ) -> Result<Vec<(Access, Unread)>, Fault> {
        let here = here.map(|access| access.project().id);
        let others: Vec<_> =
            session.projects.iter().copied().filter(|&(_, id)| Some(id) != here).collect();
        let mut waiting = Vec::new();
        if !others.is_empty() {
            for (org, project, unread) in self.db.unread(session.id, &others).await? {
                let access = self.accounts.access(caller, org, project).await?;
                waiting.extend(access.map(|access| (access, unread)));
            }
        }
        Ok(waiting)
    }
}

/// Whether a read is the plain `list`, which gives the list picture.
pub(crate) fn is_picture(query: &Query) -> bool {
    matches!(query, Query::Items { filter, page } if *filter == Default::default() && page.from.is_none())
}
