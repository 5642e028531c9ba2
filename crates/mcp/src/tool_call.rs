//! A well-formed `tools/call`, and its response in the client's revision.
//!
//! rmcp does not see these: its tasks and channels take 60 KB, which each waiting agent would hold.
//! Whatever is not well-formed goes to rmcp, for the protocol's own error.

use axum::{
    Json,
    http::HeaderMap,
    response::{IntoResponse, Response},
};
use base64::{Engine, prelude::BASE64_STANDARD};
use rmcp::model::{
    CallToolResult, ContentBlock, JsonRpcResponse, JsonRpcVersion2_0, ProtocolVersion, RequestId,
    RequestMetaObject,
};
use serde::Deserialize;
use serde_json::{Value, json};
use tools::{Address, Reply, Tool};

use crate::{identity::TRANSPORT_ID, message::Message, protocol::REVISIONS};

pub struct ToolCall {
    pub tool: &'static Tool,
    id: RequestId,
    /// Its revision is 2026-07-28, in which each request says all about its client.
    is_self_contained: bool,
}

impl ToolCall {
    pub fn read(address: Address, headers: &HeaderMap, message: &Message) -> Option<Self> {
        let name = message.param("name").as_str().filter(|_| message.is_request("tools/call"))?;
        only(headers, TRANSPORT_ID.as_str())?;
        let revision = only(headers, "mcp-protocol-version")?;
        let is_self_contained = revision >= Some(ProtocolVersion::V_2026_07_28.as_str());

        let meta = match message.param("_meta") {
            Value::Null => RequestMetaObject::default(),
            meta => RequestMetaObject::deserialize(meta).ok()?,
        };
        let is_in_order = match meta.protocol_version() {
            Some(declared) => {
                Some(declared.as_str()) == revision
                    && REVISIONS.contains(&declared)
                    && meta.missing_required_keys(&declared).is_empty()
            }
            None => {
                let mut known = ProtocolVersion::KNOWN_VERSIONS.iter();
                !is_self_contained
                    && revision.is_none_or(|it| known.any(|known| known.as_str() == it))
            }
        };
        if !is_in_order || (is_self_contained && !is_named_in(headers, name)) {
            return None;
        }
        let id = RequestId::deserialize(message.id()).ok()?;
        Some(Self { tool: Tool::find(name, address)?, id, is_self_contained })
    }

    pub fn respond(&self, reply: Reply) -> Response {
        // Text only: given structured content, several clients hide the text from the model.
        let content = reply.blocks.into_iter().map(ContentBlock::text).collect();
        let mut result = CallToolResult::success(content);
        // No model sees this. It tells the card which project to draw.
        let project = reply.project.filter(|_| self.tool.name == "list");
        result.meta = project
            .and_then(|path| serde_json::from_value(json!({ "crewlist/project": path })).ok());
        result.is_error = Some(reply.refused);
        result.result_type = result.result_type.filter(|_| self.is_self_contained);
        Json(JsonRpcResponse { jsonrpc: JsonRpcVersion2_0, id: self.id.clone(), result })
            .into_response()
    }
}

/// A header's text, if it is there. None if it is there twice, or is no text.
fn only<'a>(headers: &'a HeaderMap, name: &str) -> Option<Option<&'a str>> {
    let mut values = headers.get_all(name).iter();
    let first = values.next().map(|value| value.to_str()).transpose().ok()?;
    values.next().is_none().then_some(first)
}

/// The newest revision repeats the method and the tool in headers, for proxies to route by.
fn is_named_in(headers: &HeaderMap, tool: &str) -> bool {
    let names_it =
        |it: &str| it == tool || it == format!("=?base64?{}?=", BASE64_STANDARD.encode(tool));
    only(headers, "mcp-method") == Some(Some("tools/call"))
        && only(headers, "mcp-name").flatten().is_some_and(names_it)
}
