//! rmcp, set up afresh for each request so that it keeps no state.
//!
//! For a tool call it only checks the message and frames an empty result. The tool runs after rmcp
//! has gone, since its tasks and channels take 60 KB, which each waiting agent would hold.

use std::{
    borrow::Cow,
    sync::{Arc, LazyLock, OnceLock},
};

use axum::{
    Json,
    body::{Body, Bytes, to_bytes},
    http::{HeaderValue, Request, header, request::Parts},
    response::{IntoResponse, Response},
};
use lists::text::shorten;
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
use serde_json::{Value, json};
use tools::{Address, Reply, Tool};
use work::Fault;

use crate::{message, rejection::Rejection};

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

/// What rmcp made of a message.
pub enum Checked {
    Answered(Response),
    Call(&'static Tool, Frame),
}

/// The response to a tool call in the client's revision, without the tool's reply.
pub struct Frame(Bytes);

impl Frame {
    pub fn around(self, reply: Reply) -> Result<Response, Fault> {
        let mut response: Value = serde_json::from_slice(&self.0).map_err(Fault::internal)?;
        // Text only: given structured content, several clients hide the text from the model.
        let content: Vec<_> = reply.blocks.into_iter().map(ContentBlock::text).collect();
        response["result"]["content"] = json!(content);
        response["result"]["isError"] = reply.refused.into();
        Ok(Json(response).into_response())
    }
}

struct Handler {
    address: Address,
    steered: bool,
    called: OnceLock<&'static Tool>,
}

/// A `steered` client is not offered the newest revision.
pub async fn check(
    address: Address,
    steered: bool,
    mut parts: Parts,
    envelope: Bytes,
) -> Result<Checked, Rejection> {
    // We only ever answer in JSON, and know by now that the body is JSON, so plain curl works.
    let accept = HeaderValue::from_static("application/json, text/event-stream");
    parts.headers.insert(header::ACCEPT, accept);
    parts.headers.insert(header::CONTENT_TYPE, HeaderValue::from_static("application/json"));
    let request = Request::from_parts(parts, Body::from(envelope));

    let handler = Arc::new(Handler { address, steered, called: OnceLock::new() });
    let config = StreamableHttpServerConfig::default()
        .with_legacy_session_mode(false)
        .with_json_response(true)
        .with_max_request_body_bytes(message::LARGEST)
        .disable_allowed_hosts();
    let shared = handler.clone();
    let sessions = Arc::new(NeverSessionManager::default());
    let service = StreamableHttpService::new(move || Ok(shared.clone()), sessions, config);
    let response = service.handle(request).await.map(Body::new);

    let status = response.status();
    // rmcp refuses some headers in plain text, which a client would not show to its user.
    let is_plain =
        status.is_client_error() && !response.headers().contains_key(header::CONTENT_TYPE);
    let called = handler.called.get().filter(|_| status.is_success());
    if called.is_none() && !is_plain {
        return Ok(Checked::Answered(response));
    }
    let body = to_bytes(response.into_body(), usize::MAX).await.map_err(Fault::internal)?;
    let Some(tool) = called else {
        let cause = shorten(&String::from_utf8_lossy(&body), 200);
        return Err(Rejection::new(status, format!("{cause}. Mend the header, or leave it out.")));
    };
    Ok(Checked::Call(tool, Frame(body)))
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
        Ok(ListToolsResult::with_all_items(match self.address {
            Address::Account => ACCOUNT_TOOLS.clone(),
            Address::Project => PROJECT_TOOLS.clone(),
        }))
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        _context: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let tool = Tool::find(&request.name, self.address);
        let tool = tool.ok_or_else(|| no_such_tool(self.address))?;
        self.called.get_or_init(|| tool);
        Ok(CallToolResult::success(Vec::new()).into())
    }
}

fn no_such_tool(address: Address) -> ErrorData {
    let names: Vec<_> = Tool::at(address).map(|tool| tool.name).collect();
    ErrorData::invalid_params(format!("No such tool here. Use one of: {}.", names.join(", ")), None)
}
