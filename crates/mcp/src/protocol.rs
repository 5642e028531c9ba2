//! rmcp, set up afresh for each request so that it keeps no state.

use std::{
    borrow::Cow,
    mem,
    panic::AssertUnwindSafe,
    sync::{Arc, LazyLock, Mutex, OnceLock, PoisonError},
};

use axum::{
    body::Body,
    http::{HeaderValue, Request, header, request::Parts},
    response::Response,
};
use futures::FutureExt;
use rmcp::{
    ErrorData, RoleServer, ServerHandler,
    model::{
        CallToolRequestParams, CallToolResponse, CallToolResult, ContentBlock, Implementation,
        ListToolsResult, PaginatedRequestParams, ProtocolVersion, ServerCapabilities, ServerConfig,
    },
    service::RequestContext,
    transport::streamable_http_server::{
        StreamableHttpServerConfig, StreamableHttpService, session::never::NeverSessionManager,
    },
};
use serde_json::{Map, Value};
use tools::{Address, Reply, Tool};
use tracing::{Instrument, Span, field::Empty};
use work::Fault;

use crate::{
    dispatch::{Stop, Visit},
    message::{self, Message},
    rejection::{Rejection, report},
};

/// Oldest first. Only the last has no session id.
static REVISIONS: [ProtocolVersion; 4] = [
    ProtocolVersion::V_2025_03_26,
    ProtocolVersion::V_2025_06_18,
    ProtocolVersion::V_2025_11_25,
    ProtocolVersion::V_2026_07_28,
];

static ACCOUNT_TOOLS: LazyLock<Vec<rmcp::model::Tool>> = LazyLock::new(|| listed(Address::Account));
static PROJECT_TOOLS: LazyLock<Vec<rmcp::model::Tool>> = LazyLock::new(|| listed(Address::Project));

fn listed(address: Address) -> Vec<rmcp::model::Tool> {
    serde_json::from_value(tools::definitions(address).into()).expect("valid tool definitions")
}

struct Handler {
    visit: Visit,
    steered: bool,
    arguments: Mutex<Map<String, Value>>,
    /// rmcp runs a handler on a task of its own, outside the request's span.
    span: Span,
    /// What takes the place of rmcp's response, which can have no status of ours.
    rejection: OnceLock<Rejection>,
}

/// Answers one message. A `steered` client is not offered the newest revision.
pub async fn answer(
    visit: Visit,
    steered: bool,
    mut parts: Parts,
    message: Message,
) -> Result<Response, Rejection> {
    // We only ever answer in JSON, and know by now that the body is JSON, so plain curl works.
    let accept = HeaderValue::from_static("application/json, text/event-stream");
    parts.headers.insert(header::ACCEPT, accept);
    parts.headers.insert(header::CONTENT_TYPE, HeaderValue::from_static("application/json"));
    let request = Request::from_parts(parts, Body::from(message.envelope()));

    let handler = Arc::new(Handler {
        visit,
        steered,
        arguments: Mutex::new(message.arguments),
        span: Span::current(),
        rejection: OnceLock::new(),
    });
    let config = StreamableHttpServerConfig::default()
        .with_legacy_session_mode(false)
        .with_json_response(true)
        .with_max_request_body_bytes(message::LARGEST)
        .disable_allowed_hosts();
    let shared = handler.clone();
    let sessions = Arc::new(NeverSessionManager::default());
    let service = StreamableHttpService::new(move || Ok(shared.clone()), sessions, config);
    let response = Box::pin(service.handle(request)).await;
    handler.rejection.get().cloned().map_or_else(|| Ok(response.map(Body::new)), Err)
}

impl ServerHandler for Handler {
    fn get_info(&self) -> ServerConfig {
        let server = Implementation::new("crewlist", env!("CARGO_PKG_VERSION"));
        ServerConfig::new(ServerCapabilities::builder().enable_tools().build())
            .with_server_info(server.with_title("Crewlist"))
            .with_instructions(tools::INSTRUCTIONS)
    }

    fn supported_protocol_versions(&self) -> Cow<'static, [ProtocolVersion]> {
        Cow::Borrowed(&REVISIONS[..REVISIONS.len() - usize::from(self.steered)])
    }

    async fn list_tools(
        &self,
        _page: Option<PaginatedRequestParams>,
        _context: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        Ok(ListToolsResult::with_all_items(match self.visit.address() {
            Address::Account => ACCOUNT_TOOLS.clone(),
            Address::Project => PROJECT_TOOLS.clone(),
        }))
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        context: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let address = self.visit.address();
        let tool = Tool::find(&request.name, address).ok_or_else(|| no_such_tool(address))?;
        let arguments =
            mem::take(&mut *self.arguments.lock().unwrap_or_else(PoisonError::into_inner));
        let span =
            tracing::info_span!(parent: &self.span, "tool", tool = tool.name, outcome = Empty);
        let call = Box::pin(self.visit.call(tool, arguments, context.ct).instrument(span.clone()));

        let ended = caught(call).await;
        let outcome = match &ended {
            Ok(reply) if reply.refused => "refused",
            Ok(_) => "done",
            Err(_) => "fault",
        };
        span.record("outcome", outcome);
        let reply = match ended {
            Ok(reply) => reply,
            Err(Stop::Limited(limited)) => {
                self.rejection.get_or_init(|| limited.into());
                return Err(ErrorData::internal_error("rate limited", None));
            }
            Err(Stop::Fault(fault)) if fault.is_unavailable() => {
                self.rejection.get_or_init(|| fault.into());
                return Err(ErrorData::internal_error("unavailable", None));
            }
            Err(Stop::Fault(fault)) => {
                Reply { blocks: vec![span.in_scope(|| report(&fault))], refused: true }
            }
        };
        // Text only: given structured content, several clients hide the text from the model.
        let content = reply.blocks.into_iter().map(ContentBlock::text).collect();
        Ok(match reply.refused {
            true => CallToolResult::error(content).into(),
            false => CallToolResult::success(content).into(),
        })
    }
}

/// After a panic rmcp would send nothing, and the client would wait until it gave up.
async fn caught(call: impl Future<Output = Result<Reply, Stop>>) -> Result<Reply, Stop> {
    let ended = AssertUnwindSafe(call).catch_unwind().await;
    ended.unwrap_or_else(|_| Err(Fault::internal("the tool panicked").into()))
}

fn no_such_tool(address: Address) -> ErrorData {
    let names: Vec<_> = Tool::at(address).map(|tool| tool.name).collect();
    ErrorData::invalid_params(format!("No such tool here. Use one of: {}.", names.join(", ")), None)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_panic_in_a_tool_ends_as_a_fault() {
        let ended = caught(async { panic!("a slip") }).now_or_never();
        assert!(matches!(ended, Some(Err(Stop::Fault(fault))) if !fault.is_unavailable()));
    }
}
