//! A POST's body: its limits, and the parts of it that the door reads before rmcp does.

use axum::{
    body::{Body, Bytes, HttpBody},
    http::StatusCode,
};
use http_body_util::{BodyExt, LengthLimitError, Limited};
use rmcp::model::ErrorCode;
use serde::Deserialize;
use serde_json::{Map, Value, value::RawValue};
use work::{Fault, LARGEST_IMPORT};

use crate::rejection::Rejection;

pub const LARGEST: usize = 1 << 20;
/// A parsed value takes some forty times the bytes of a short one in the body.
const MOST_VALUES: usize = 1_000_000;

pub struct Message {
    /// The JSON-RPC message, without a tool's arguments.
    envelope: Value,
    /// Kept from rmcp, which would copy them several times, and refuses `null`.
    pub arguments: Map<String, Value>,
}

pub enum Posted {
    One(Message),
    /// Each is yet to be read as a message.
    Batch(Vec<Value>),
}

impl Posted {
    pub async fn read(body: Body) -> Result<Self, Rejection> {
        if body.size_hint().lower() > LARGEST_IMPORT as u64 {
            return Err(too_large());
        }
        let bytes = match Limited::new(body, LARGEST_IMPORT).collect().await {
            Ok(body) => body.to_bytes(),
            Err(error) if error.is::<LengthLimitError>() => return Err(too_large()),
            Err(_) => return Err(bad("The request's body broke off. Send it again.")),
        };
        if bytes.len() <= LARGEST {
            return Self::parse(&bytes);
        }
        let parse = move || admit_large(&bytes).and_then(|()| Self::parse(&bytes));
        tokio::task::spawn_blocking(parse).await.map_err(Fault::internal)?
    }

    fn parse(bytes: &[u8]) -> Result<Self, Rejection> {
        let body = serde_json::from_slice(bytes).map_err(|error| {
            bad(format!("The body is not JSON: {error}.")).with_code(ErrorCode::PARSE_ERROR)
        })?;
        match body {
            Value::Array(_) if bytes.len() > LARGEST => Err(too_large()),
            Value::Array(messages) => Ok(Self::Batch(messages)),
            message => Message::new(message).map(Self::One),
        }
    }
}

impl Message {
    pub fn new(mut envelope: Value) -> Result<Self, Rejection> {
        if !envelope.is_object() {
            return Err(bad("A JSON-RPC message is an object."));
        }
        let is_call = envelope["method"] == "tools/call";
        let params = envelope.get_mut("params").and_then(Value::as_object_mut).filter(|_| is_call);
        let arguments = match params.and_then(|params| params.remove("arguments")) {
            None | Some(Value::Null) => Some(Map::new()),
            Some(Value::Object(arguments)) => Some(arguments),
            Some(Value::String(json)) if json.len() <= LARGEST => serde_json::from_str(&json).ok(),
            Some(_) => None,
        };
        let arguments = arguments.ok_or_else(|| {
            bad("A tool's arguments are an object, such as {\"title\": \"Dark theme\"}.")
                .with_code(ErrorCode::INVALID_PARAMS)
                .answering(&envelope["id"])
        })?;
        Ok(Self { envelope, arguments })
    }

    pub fn id(&self) -> &Value {
        &self.envelope["id"]
    }

    pub fn method(&self) -> &str {
        self.envelope["method"].as_str().unwrap_or_default()
    }

    pub fn is_request(&self, method: &str) -> bool {
        self.envelope["jsonrpc"] == "2.0" && self.method() == method
    }

    pub fn params(&self) -> &Value {
        &self.envelope["params"]
    }

    pub fn param(&self, name: &str) -> &Value {
        &self.envelope["params"][name]
    }

    /// The first of these `_meta` keys that has a value.
    pub fn meta(&self, keys: &[&str]) -> Option<&str> {
        let meta = self.param("_meta");
        keys.iter().find_map(|key| meta[key].as_str().filter(|text| !text.is_empty()))
    }

    /// The older revisions give it on `initialize` only, the newest on every request.
    pub fn client_name(&self) -> Option<&str> {
        let params = &self.envelope["params"];
        let infos = [&params["clientInfo"], &params["_meta"]["io.modelcontextprotocol/clientInfo"]];
        infos.into_iter().find_map(|info| info["name"].as_str())
    }

    /// Whether the client says here that it has this extension.
    pub fn declares(&self, extension: &str) -> bool {
        let params = self.params();
        let all = [
            &params["capabilities"],
            &params["_meta"]["io.modelcontextprotocol/clientCapabilities"],
        ];
        all.iter().any(|capabilities| capabilities["extensions"][extension].is_object())
    }

    pub fn envelope(&self) -> Bytes {
        self.envelope.to_string().into()
    }
}

/// Lets only an import pass the ordinary limit, judging it without building any value.
fn admit_large(bytes: &[u8]) -> Result<(), Rejection> {
    #[derive(Deserialize)]
    struct Large<'a> {
        id: Option<rmcp::model::RequestId>,
        #[serde(borrow)]
        params: Params<'a>,
    }
    #[derive(Deserialize)]
    struct Params<'a> {
        name: String,
        #[serde(borrow)]
        arguments: Arguments<'a>,
    }
    #[derive(Deserialize)]
    struct Arguments<'a> {
        #[serde(borrow)]
        text: Option<&'a RawValue>,
    }

    let large: Large = serde_json::from_slice(bytes).map_err(|_| too_large())?;
    let id = serde_json::json!(large.id);
    if large.params.name != "import" {
        return Err(too_large().answering(&id));
    }
    let commas = |bytes: &[u8]| bytes.iter().filter(|&&byte| byte == b',').count();
    let text = large.params.arguments.text.map(RawValue::get).filter(|text| text.starts_with('"'));
    if commas(bytes) - commas(text.unwrap_or_default().as_bytes()) > MOST_VALUES {
        let message = "Refused: an import can have at most a million values. Send it in parts.";
        return Err(Rejection::new(StatusCode::PAYLOAD_TOO_LARGE, message).answering(&id));
    }
    Ok(())
}

fn too_large() -> Rejection {
    let message = "Refused: a request can be at most 1 MB, and an import 20 MB. Send it in parts.";
    Rejection::new(StatusCode::PAYLOAD_TOO_LARGE, message)
}

pub fn bad(message: impl Into<String>) -> Rejection {
    Rejection::new(StatusCode::BAD_REQUEST, message)
}
