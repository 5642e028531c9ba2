//! rmcp, set up afresh for each request so that it keeps no state. It answers all but tool calls.

use std::{
    borrow::Cow,
    sync::{Arc, LazyLock},
};

use axum::{
    body::{Body, Bytes, to_bytes},
    http::{HeaderValue, Request, header, request::Parts},
    response::Response,
};
use lists::text::shorten;
use rmcp::{
    ErrorData, RoleServer, ServerHandler,
    model::{
        CallToolRequestParams, CallToolResponse, GetPromptRequestParams, GetPromptResponse,
        GetPromptResult, Implementation, ListPromptsResult, ListToolsResult,
        PaginatedRequestParams, PromptMessage, ProtocolVersion, ReadResourceRequestParams,
        ReadResourceResponse, ReadResourceResult, Role, ServerConfig,
    },
    service::RequestContext,
    transport::streamable_http_server::{
        StreamableHttpServerConfig, StreamableHttpService, session::never::NeverSessionManager,
    },
};
use serde_json::json;
use tools::{Address, Tool};
use work::Fault;

use crate::{card, message, prompts, rejection::Rejection};

/// Oldest first. Only the last has no session id.
pub static REVISIONS: [ProtocolVersion; 4] = [
    ProtocolVersion::V_2025_03_26,
    ProtocolVersion::V_2025_06_18,
    ProtocolVersion::V_2025_11_25,
    ProtocolVersion::V_2026_07_28,
];

static ACCOUNT_TOOLS: LazyLock<Vec<rmcp::model::Tool>> = LazyLock::new(|| listed(Address::Account));
static PROJECT_TOOLS: LazyLock<Vec<rmcp::model::Tool>> = LazyLock::new(|| listed(Address::Project));

fn listed(address: Address) -> Vec<rmcp::model::Tool> {
    let mut tools = tools::definitions(address);
    tools.iter_mut().for_each(card::offer);
    serde_json::from_value(tools.into()).expect("valid tool definitions")
}

#[derive(Clone, Copy)]
pub struct Handler {
    pub address: Address,
    /// The client is not offered the newest revision.
    pub steered: bool,
    /// No other client is told of resources, for which it would give its model more tools.
    pub shows_apps: bool,
}

pub async fn answer(
    handler: Handler,
    mut parts: Parts,
    envelope: Bytes,
) -> Result<Response, Rejection> {
    // We only ever answer in JSON, and know by now that the body is JSON, so plain curl works.
    let accept = HeaderValue::from_static("application/json, text/event-stream");
    parts.headers.insert(header::ACCEPT, accept);
    parts.headers.insert(header::CONTENT_TYPE, HeaderValue::from_static("application/json"));
    let request = Request::from_parts(parts, Body::from(envelope));

    let config = StreamableHttpServerConfig::default()
        .with_legacy_session_mode(false)
        .with_json_response(true)
        .with_max_request_body_bytes(message::LARGEST)
        .disable_allowed_hosts();
    let sessions = Arc::new(NeverSessionManager::default());
    let service = StreamableHttpService::new(move || Ok(handler), sessions, config);
    let response = service.handle(request).await.map(Body::new);

    let status = response.status();
    // rmcp refuses some headers in plain text, which a client would not show to its user.
    let is_plain =
        status.is_client_error() && !response.headers().contains_key(header::CONTENT_TYPE);
    if !is_plain {
        return Ok(response);
    }
    let body = to_bytes(response.into_body(), usize::MAX).await.map_err(Fault::internal)?;
    let cause = shorten(&String::from_utf8_lossy(&body), 200);
    Err(Rejection::new(status, format!("{cause}. Mend the header, or leave it out.")))
}

impl ServerHandler for Handler {
    fn get_info(&self) -> ServerConfig {
        let server = Implementation::new("crewlist", env!("CARGO_PKG_VERSION"));
        let mut capabilities = json!({ "tools": {}, "prompts": {} });
        if self.shows_apps {
            capabilities["resources"] = json!({});
            capabilities["extensions"] = json!({ card::EXTENSION: {} });
        }
        ServerConfig::new(serde_json::from_value(capabilities).expect("valid capabilities"))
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

    async fn list_prompts(
        &self,
        _page: Option<PaginatedRequestParams>,
        _context: RequestContext<RoleServer>,
    ) -> Result<ListPromptsResult, ErrorData> {
        Ok(ListPromptsResult::with_all_items(
            serde_json::from_value(prompts::list()).expect("valid prompts"),
        ))
    }

    async fn get_prompt(
        &self,
        request: GetPromptRequestParams,
        _context: RequestContext<RoleServer>,
    ) -> Result<GetPromptResponse, ErrorData> {
        let text =
            prompts::text(&request.name, self.address, &request.arguments.unwrap_or_default());
        let text = text.map_err(|names| {
            ErrorData::invalid_params(format!("No such prompt. Use one of: {names}."), None)
        })?;
        Ok(GetPromptResult::new(vec![PromptMessage::new_text(Role::User, text)]).into())
    }

    async fn read_resource(
        &self,
        request: ReadResourceRequestParams,
        _context: RequestContext<RoleServer>,
    ) -> Result<ReadResourceResponse, ErrorData> {
        let content = card::resource(&request.uri).ok_or_else(|| {
            ErrorData::invalid_params("No such resource. A tool's _meta names the only one.", None)
        })?;
        Ok(ReadResourceResult::new(vec![
            serde_json::from_value(content).expect("a valid resource"),
        ])
        .into())
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        _context: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        Err(match Tool::find(&request.name, self.address) {
            None => no_such_tool(self.address),
            Some(_) => {
                ErrorData::invalid_request("Send each Mcp- header once, as plain text.", None)
            }
        })
    }
}

fn no_such_tool(address: Address) -> ErrorData {
    let names: Vec<_> = Tool::at(address).map(|tool| tool.name).collect();
    ErrorData::invalid_params(format!("No such tool here. Use one of: {}.", names.join(", ")), None)
}
