//! Which session a call belongs to, and whether it repeats an earlier call.

use accounts::Caller;
use axum::http::{HeaderMap, HeaderName, header::USER_AGENT};
use work::{Fault, Identity, Retry, Session, SessionKey, Work};

use crate::{client, message::Message};

pub const TRANSPORT_ID: HeaderName = HeaderName::from_static("mcp-session-id");
pub const SESSION: HeaderName = HeaderName::from_static("crewlist-session");
const AGENT: HeaderName = HeaderName::from_static("crewlist-agent");
pub const IDEMPOTENCY_KEY: HeaderName = HeaderName::from_static("idempotency-key");

/// Where Codex, ChatGPT and VS Code name their conversation in `_meta`.
pub const CONVERSATION_KEYS: [&str; 3] = ["threadId", "openai/session", "vscode.conversationId"];
/// Where Claude Code and Codex put an id that stays the same when they retry.
const CALL_IDS: [&str; 2] = ["claudecode/toolUseId", "callId"];

/// A header's text, unless it is blank.
pub fn header(headers: &HeaderMap, name: HeaderName) -> Option<String> {
    let text = String::from_utf8_lossy(headers.get(name)?.as_bytes().trim_ascii());
    (!text.is_empty()).then(|| text.into_owned())
}

/// An `Mcp-Session-Id` that we issued.
#[derive(Clone, Debug)]
pub struct Transport {
    /// None for a hosted client, whose ids mean nothing.
    pub id: Option<String>,
    pub client: String,
}

/// All that a request tells of who sent it, besides its credential.
#[derive(Debug)]
pub struct Sender {
    /// The first two ways to a session, which outrank the `session` argument.
    own_key: Option<SessionKey>,
    pub transport: Option<Transport>,
    pub agent: String,
    idempotency_key: Option<String>,
    call_id: Option<String>,
}

impl Sender {
    pub fn new(
        caller: &Caller,
        headers: &HeaderMap,
        message: &Message,
        transport: Option<Transport>,
    ) -> Self {
        let client = message.client_name().or(transport.as_ref().map(|it| &it.client[..]));
        let client = client.map(str::to_owned);
        let agent = header(headers, AGENT).unwrap_or_else(|| {
            // An HTTP library's name says nothing, so an unknown `User-Agent` is passed over.
            let known = |name: &str| client::agent_of(name).map(str::to_owned);
            let by_user_agent = || known(&header(headers, USER_AGENT)?);
            let name =
                client.or_else(by_user_agent).unwrap_or_else(|| caller.credential_name.clone());
            known(&name).unwrap_or_else(|| name.to_lowercase())
        });
        let conversation =
            || message.meta(&CONVERSATION_KEYS).map(|key| SessionKey::Conversation(key.into()));
        Self {
            own_key: header(headers, SESSION).map(SessionKey::Header).or_else(conversation),
            transport,
            agent,
            idempotency_key: header(headers, IDEMPOTENCY_KEY),
            call_id: message.meta(&CALL_IDS).map(str::to_owned),
        }
    }

    /// The session, by the first of the five ways that the call has. An `argument` that we did not
    /// hand to this credential counts as none.
    pub async fn session(
        &self,
        work: &Work,
        caller: &Caller,
        argument: Option<&str>,
    ) -> Result<Session, Fault> {
        if self.own_key.is_none()
            && let Some(id) = argument.and_then(|id| id.parse().ok())
            && let Some(session) = work.handed_session(caller, id).await?
        {
            return Ok(session);
        }
        let transport = self.transport.as_ref().and_then(|it| it.id.clone());
        let key = (self.own_key.clone())
            .or_else(|| transport.clone().map(SessionKey::Transport))
            .unwrap_or_else(|| SessionKey::Shared(self.agent.clone()));
        work.session(caller, Identity { key, agent: self.agent.clone(), transport }).await
    }

    /// `request` gives bytes that are equal for equal calls.
    pub fn retry(&self, request: impl FnOnce() -> String) -> Option<Retry> {
        match (&self.idempotency_key, &self.call_id) {
            (Some(key), _) => Some(Retry::header(key, request().as_bytes())),
            (None, Some(id)) => Some(Retry::call_id(id, request().as_bytes())),
            (None, None) => None,
        }
    }
}
