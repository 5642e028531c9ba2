//! One HTTP request: its credential, its method, and its `Mcp-Session-Id`.
//!
//! The ids are ours and live in Postgres. rmcp's own would live in one node's memory.

use accounts::{Access, Caller, bearer::bearer_token};
use axum::{
    extract::{Path, Request, State},
    http::{HeaderMap, HeaderValue, Method, StatusCode, header, request::Parts},
    response::{IntoResponse, Response},
};
use rmcp::model::ProtocolVersion;
use serde_json::{Map, Value};
use tools::Tool;
use work::SessionKey;

use crate::{
    Door,
    client::{CLAUDE_CODE, Hosted},
    dispatch::Visit,
    identity::{self, SESSION, Sender, TRANSPORT_ID, Transport},
    message::{Message, Posted},
    protocol::{self, Checked, Frame},
    rejection::Rejection,
    run::run,
    waits,
};

pub type Answer = Result<Response, Rejection>;

pub enum Admitted {
    Answered(Response),
    Call(Box<Pending>),
}

/// A tool call that has passed every check of the transport.
pub struct Pending {
    id: Value,
    /// Set if the client can cancel it.
    wait: Option<i64>,
    visit: Visit,
    tool: &'static Tool,
    arguments: Map<String, Value>,
    frame: Frame,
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
        let admitted = Box::pin(self.admit(project, request)).await?;
        self.answer(admitted).await
    }

    pub(crate) async fn answer(&self, admitted: Admitted) -> Answer {
        let pending = match admitted {
            Admitted::Answered(response) => return Ok(response),
            Admitted::Call(pending) => pending,
        };
        let Pending { id, wait, visit, tool, arguments, frame } = *pending;
        let call = Box::pin(run(visit, tool, arguments));
        let reply = match wait {
            Some(number) => tokio::select! {
                biased;
                () = self.work.bus().cancelled(number) => None,
                reply = call => Some(reply),
            },
            None => Some(call.await),
        };
        let cancelled = || Err(Rejection::new(StatusCode::OK, "The call was cancelled."));
        let answer = reply.unwrap_or_else(cancelled).and_then(|reply| Ok(frame.around(reply)?));
        answer.map_err(|rejection| rejection.answering(&id))
    }

    async fn admit(
        &self,
        project: Option<(&str, &str)>,
        request: Request,
    ) -> Result<Admitted, Rejection> {
        let (parts, body) = request.into_parts();
        // Before the method is looked at: Codex starts OAuth from the 401 that a GET gets.
        let (caller, access) = self.authenticate(&parts, project).await?;
        match parts.method {
            Method::POST => match Posted::read(body).await? {
                Posted::One(message) => {
                    let id = message.id().clone();
                    let admitted = self.post(caller, access, parts, message).await;
                    admitted.map_err(|rejection| rejection.answering(&id))
                }
                Posted::Batch(messages) => Box::pin(self.batch(caller, access, parts, messages))
                    .await
                    .map(Admitted::Answered),
            },
            Method::DELETE => {
                Box::pin(self.delete(&caller, &parts.headers)).await.map(Admitted::Answered)
            }
            _ => Err(not_allowed()),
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
        match accounts.authenticate(token, project, from).await?.ok_or_else(|| challenge(true))? {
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
    ) -> Result<Admitted, Rejection> {
        let id = message.id().clone();
        let number = |request| waits::number(caller.credential, &parts.headers, request);
        if message.method() == "notifications/cancelled"
            && let Some(call) = number(message.param("requestId"))
        {
            self.work.bus().cancel(call);
        }
        let wait = (message.param("name") == "news").then(|| number(&id)).flatten();

        self.work.accounts().pace(&caller)?;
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

        let sender = Sender::new(&caller, &parts.headers, &message, transport);
        let visit = Visit { work: self.work.clone(), caller, access, sender };
        let checked = protocol::check(visit.address(), steered, parts, message.envelope());
        let mut response = match Box::pin(checked).await? {
            Checked::Answered(response) => response,
            Checked::Call(tool, frame) => {
                let pending =
                    Pending { id, wait, visit, tool, arguments: message.arguments, frame };
                return Ok(Admitted::Call(Box::new(pending)));
            }
        };
        if let Some((caller, client)) = opens.filter(|_| response.status() == StatusCode::OK) {
            let id = match Hosted::named(&client) {
                Some(hosted) => hosted.transport_id(),
                None => self.work.open_transport(&caller, &client).await?,
            };
            response.headers_mut().extend(HeaderValue::try_from(id).map(|id| (TRANSPORT_ID, id)));
        }
        Ok(Admitted::Answered(response))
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
