//! One HTTP request: its credential, its method, and its `Mcp-Session-Id`.
//!
//! The ids are ours and live in Postgres. rmcp's own would live in one node's memory.

use std::pin::pin;

use accounts::{Access, Caller, bearer::bearer_token};
use axum::{
    body::HttpBody,
    extract::{Path, Request, State},
    http::{HeaderMap, HeaderValue, Method, StatusCode, header, request::Parts},
    response::{IntoResponse, Response},
};
use futures::future::maybe_done;
use rmcp::model::ProtocolVersion;
use serde_json::{Map, Value};
use tools::Address;
use work::SessionKey;

use crate::{
    Door,
    admissions::Key,
    client::{CLAUDE_CODE, Hosted},
    dispatch::{Admitted, Visit},
    events,
    identity::{self, SESSION, Sender, TRANSPORT_ID, Transport},
    message::{Message, Posted},
    protocol,
    rejection::Rejection,
    run::run,
    tool_call::ToolCall,
    waits,
};

pub type Answer = Result<Response, Rejection>;

/// A body this small is read before its sender is known.
const SMALL_BODY: u64 = 16 << 10;

pub enum Accepted {
    Answered(Response),
    Call(Box<Pending>),
}

/// A tool call that has passed every check of the transport.
pub struct Pending {
    id: Value,
    /// Set if the client can cancel it.
    wait: Option<i64>,
    visit: Visit,
    call: ToolCall,
    arguments: Map<String, Value>,
}

/// What came of a request on the strength of an earlier admission.
enum Recalled {
    Answered(Answer),
    /// It was counted against the rate limits, and nothing else was done.
    Outdated,
    Unknown,
}

pub async fn account(State(door): State<Door>, request: Request) -> Answer {
    door.serve(None, request).await
}

pub async fn project(
    State(door): State<Door>,
    Path((org, project)): Path<(String, String)>,
    request: Request,
) -> Answer {
    door.serve(Some((&org, &project)), request).await
}

impl Door {
    async fn serve(&self, project: Option<(&str, &str)>, request: Request) -> Answer {
        // Boxed, so that a call that waits holds none of it.
        let accepted = Box::pin(self.admit(project, request)).await?;
        self.answer(accepted).await
    }

    pub(crate) async fn answer(&self, accepted: Accepted) -> Answer {
        let pending = match accepted {
            Accepted::Answered(response) => return Ok(response),
            Accepted::Call(pending) => pending,
        };
        let Pending { id, wait, visit, call, arguments } = *pending;
        let running = Box::pin(run(visit, call.tool, arguments));
        let reply = match wait {
            Some(number) => tokio::select! {
                biased;
                () = self.work.bus().cancelled(number) => None,
                reply = running => reply,
            },
            None => running.await,
        };
        let cancelled = || Err(Rejection::new(StatusCode::OK, "The call was cancelled."));
        let answer = reply.unwrap_or_else(cancelled).map(|reply| call.respond(reply));
        answer.map_err(|rejection| rejection.answering(&id))
    }

    async fn admit(
        &self,
        project: Option<(&str, &str)>,
        request: Request,
    ) -> Result<Accepted, Rejection> {
        let (parts, body) = request.into_parts();
        let address = if project.is_some() { Address::Project } else { Address::Account };
        let is_small = body.size_hint().upper().is_some_and(|size| size <= SMALL_BODY)
            && !parts.headers.contains_key(header::EXPECT);
        let mut posted = pin!(maybe_done(Posted::read(body)));
        let mut is_paced = false;
        if parts.method == Method::POST && is_small {
            posted.as_mut().await;
            if let Some(Ok(Posted::One(message))) = posted.as_mut().output_mut() {
                match self.call_as_admitted(address, &parts, message).await {
                    Recalled::Answered(answer) => return answer.map(Accepted::Answered),
                    Recalled::Outdated => is_paced = true,
                    Recalled::Unknown => {}
                }
            }
        }

        // Before the method is looked at: Codex starts OAuth from the 401 that a GET gets.
        let (caller, access) = self.authenticate(&parts, project).await?;
        match parts.method {
            Method::POST => posted.as_mut().await,
            Method::DELETE => {
                return Box::pin(self.delete(&caller, &parts.headers))
                    .await
                    .map(Accepted::Answered);
            }
            _ => return Err(not_allowed()),
        }
        match posted.take_output().expect("it was awaited")? {
            Posted::One(message) => {
                let id = message.id().clone();
                let accepted = self.post(caller, access, parts, message, is_paced).await;
                accepted.map_err(|rejection| rejection.answering(&id))
            }
            Posted::Batch(messages) => {
                Box::pin(self.batch(caller, access, parts, messages)).await.map(Accepted::Answered)
            }
        }
    }

    /// Runs a tool call whose like was admitted before, with no look-up of its own.
    async fn call_as_admitted(
        &self,
        address: Address,
        parts: &Parts,
        message: &Message,
    ) -> Recalled {
        let Some(call) = ToolCall::read(address, &parts.headers, message) else {
            return Recalled::Unknown;
        };
        let key = Key::of(parts, message, call.tool);
        let Some((key, admission)) = key.and_then(|key| Some((key, self.admissions.get(key)?)))
        else {
            return Recalled::Unknown;
        };
        let caller = admission.access.caller().clone();
        if self.work.accounts().pace(&caller).is_err() {
            return Recalled::Unknown;
        }
        let visit = Visit {
            work: self.work.clone(),
            sender: Sender::new(&caller, &parts.headers, message, admission.transport.clone()),
            access: (address == Address::Project).then(|| admission.access.clone()),
            admitted: Admitted::Earlier(admission),
            is_paced: false,
            caller,
        };
        match run(visit, call.tool, message.arguments.clone()).await {
            Some(Ok(reply)) => Recalled::Answered(Ok(call.respond(reply))),
            Some(Err(rejection)) => Recalled::Answered(Err(rejection.answering(message.id()))),
            None => {
                self.admissions.forget(key);
                Recalled::Outdated
            }
        }
    }

    async fn authenticate(
        &self,
        parts: &Parts,
        project: Option<(&str, &str)>,
    ) -> Result<(Caller, Option<Access>), Rejection> {
        let accounts = self.work.accounts();
        let challenge =
            |had| Rejection::unauthenticated(accounts.public_url(), parts.uri.path(), had);
        let sent = parts.headers.get(header::AUTHORIZATION);
        let token =
            sent.and_then(|it| bearer_token(it.as_bytes())).ok_or_else(|| challenge(false))?;
        let from = parts.extensions.get().copied();
        let found =
            accounts.authenticate(token, project, from).await?.ok_or_else(|| challenge(true))?;
        if let Some(held) = project.and_then(|(org, _)| found.0.hold_on(org)) {
            return Err(Rejection::new(StatusCode::FORBIDDEN, held.to_string()));
        }
        match found {
            (_, None) if project.is_some() => Err(Rejection::new(
                StatusCode::NOT_FOUND,
                "You have no project at this address. Check its spelling, or connect to /mcp and \
                 call projects.",
            )),
            found => Ok(found),
        }
    }

    pub(crate) async fn post(
        &self,
        caller: Caller,
        access: Option<Access>,
        parts: Parts,
        message: Message,
        is_paced: bool,
    ) -> Result<Accepted, Rejection> {
        let id = message.id().clone();
        let number = |request| waits::number(caller.credential, &parts.headers, request);
        if message.method() == "notifications/cancelled"
            && let Some(call) = number(message.param("requestId"))
        {
            self.work.bus().cancel(call);
        }
        let wait = (message.param("name") == "news").then(|| number(&id)).flatten();

        if !is_paced {
            self.work.accounts().pace(&caller)?;
        }
        let client = message.client_name().unwrap_or_default();
        let opens = (message.method() == "initialize").then(|| (caller.clone(), client.to_owned()));
        let steered = self.options.steer_claude_code
            && message.method() == "server/discover"
            && client == CLAUDE_CODE
            && identity::header(&parts.headers, SESSION).is_none();
        let transport = match opens {
            Some(_) => None,
            None => self.transport(&caller, &parts.headers).await?,
        };

        if message.method().starts_with("events/") && !id.is_null() {
            return Box::pin(self.events(&caller, access, &message)).await.map(Accepted::Answered);
        }
        let sender = Sender::new(&caller, &parts.headers, &message, transport);
        let address = if access.is_some() { Address::Project } else { Address::Account };
        if let Some(call) = ToolCall::read(address, &parts.headers, &message) {
            let key = Key::of(&parts, &message, call.tool);
            let admitted = Admitted::Now(key.map(|key| (self.admissions.clone(), key)));
            let visit =
                Visit { work: self.work.clone(), caller, access, sender, admitted, is_paced };
            let pending = Pending { id, wait, visit, call, arguments: message.arguments };
            return Ok(Accepted::Call(Box::new(pending)));
        }
        let shows_apps =
            message.declares(crate::card::EXTENSION) || Hosted::named(client).is_some();
        let handler = protocol::Handler { address, steered, shows_apps };
        let mut response = Box::pin(protocol::answer(handler, parts, message.envelope())).await?;
        if message.method() == "server/discover" && response.status() == StatusCode::OK && !steered
        {
            response = events::advertise(response).await?;
        }
        if let Some((caller, client)) = opens.filter(|_| response.status() == StatusCode::OK) {
            let id = match Hosted::named(&client) {
                Some(hosted) => hosted.transport_id(),
                None => self.work.open_transport(&caller, &client).await?,
            };
            response.headers_mut().extend(HeaderValue::try_from(id).map(|id| (TRANSPORT_ID, id)));
        }
        Ok(Accepted::Answered(response))
    }

    /// The request's transport, if its revision has such a thing and it names one.
    pub(crate) async fn transport(
        &self,
        caller: &Caller,
        headers: &HeaderMap,
    ) -> Result<Option<Transport>, Rejection> {
        let id = identity::header(headers, TRANSPORT_ID).filter(|_| has_transport_ids(headers));
        let Some(id) = id else { return Ok(None) };
        let by_user_agent = || Hosted::named(&identity::header(headers, header::USER_AGENT)?);
        if let Some(hosted) = Hosted::of_transport_id(&id).or_else(by_user_agent) {
            return Ok(Some(Transport { id: None, client: hosted.client_name().into() }));
        }
        match self.work.transport(caller, &id).await? {
            Some(client) => Ok(Some(Transport { id: Some(id), client })),
            None => Err(Rejection::new(
                StatusCode::NOT_FOUND,
                "This Mcp-Session-Id is unknown or has ended. Send initialize for a new one.",
            )),
        }
    }

    /// Ends a connection, which lets its claims go.
    async fn delete(&self, caller: &Caller, headers: &HeaderMap) -> Answer {
        match (self.transport(caller, headers).await?, identity::header(headers, SESSION)) {
            (Some(Transport { id: Some(id), .. }), _) => {
                self.work.close_transport(caller, &id).await?;
            }
            (Some(Transport { id: None, .. }), _) => {}
            (None, Some(key)) => self.work.close_session(caller, &SessionKey::Header(key)).await?,
            (None, None) if has_transport_ids(headers) => {
                let message = "Name the session to end, with Mcp-Session-Id or Crewlist-Session.";
                return Err(Rejection::new(StatusCode::BAD_REQUEST, message));
            }
            (None, None) => return Err(not_allowed()),
        }
        Ok(StatusCode::OK.into_response())
    }
}

/// Revisions are dates, so they compare as text.
fn has_transport_ids(headers: &HeaderMap) -> bool {
    let first_without = ProtocolVersion::V_2026_07_28;
    let revision = headers.get("mcp-protocol-version");
    revision.is_none_or(|revision| revision.as_bytes() < first_without.as_str().as_bytes())
}

fn not_allowed() -> Rejection {
    Rejection::new(StatusCode::METHOD_NOT_ALLOWED, "This is an MCP address: POST JSON-RPC to it.")
        .with_header(header::ALLOW, "POST, DELETE")
}
