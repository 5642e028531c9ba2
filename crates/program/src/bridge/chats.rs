//! Tells apart the chats of a client that has one process for all of them, and names none in a call.
//!
//! It works as the server's shared sessions do. The handles are made here, so that a chat's place
//! can be reported before its first claim.

use std::sync::{Mutex, MutexGuard, PoisonError};

use evidence::wire::Status;
use reqwest::Method;
use rmcp::model::{CallToolRequestParams, CallToolResult, ContentBlock};
use serde_json::Value;

use crate::client::Client;
use crate::home;
use crate::link::Link;
use crate::session::Identity;

const PREFIX: &str = "chat-";
const DIGITS: usize = 8;
/// Each costs a request when a chat has forgotten its handle.
const MOST_CLAIMERS: usize = 20;

pub fn share_a_process(agent: &str) -> bool {
    agent == "cursor"
}

#[derive(Default)]
pub struct Chats {
    /// The chats that have claimed something, the latest first.
    claimers: Mutex<Vec<Identity>>,
}

pub struct Chat {
    pub identity: Identity,
    /// The call came without the handle that it acts under.
    tell_handle: bool,
}

impl Chats {
    fn claimers(&self) -> MutexGuard<'_, Vec<Identity>> {
        self.claimers.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// `shared` takes the calls that no chat can be found for. It never holds a claim.
    pub async fn behind(
        &self,
        call: &CallToolRequestParams,
        shared: Identity,
        client: &Client,
        link: &Link,
    ) -> Chat {
        let text = |name: &str| call.arguments.as_ref()?.get(name)?.as_str().map(str::trim);
        let with = |handle: String| Identity { conversation: handle, ..shared.clone() };
        if let Some(handle) = text("session").filter(|text| is_handle(text)) {
            return Chat { identity: with(handle.to_owned()), tell_handle: false };
        }
        let own = match text("key") {
            _ if is_claim(call) || is_plain_list(call) => {
                Some(with(format!("{PREFIX}{}", &home::random_id()[..DIGITS])))
            }
            Some(key) => self.holder(key, client, link).await,
            None => None,
        };
        Chat { tell_handle: own.is_some(), identity: own.unwrap_or(shared) }
    }

    pub fn answered(
        &self,
        chat: Chat,
        call: &CallToolRequestParams,
        mut result: CallToolResult,
    ) -> CallToolResult {
        if result.is_error == Some(true) {
            return result;
        }
        if chat.tell_handle {
            let handle = &chat.identity.conversation;
            result.content.push(ContentBlock::text(format!(
                "Pass session: \"{handle}\" on every Crewlist call in this chat from now on."
            )));
        }
        if is_claim(call) {
            let mut claimers = self.claimers();
            claimers.retain(|claimer| *claimer != chat.identity);
            claimers.insert(0, chat.identity);
            claimers.truncate(MOST_CLAIMERS);
        }
        result
    }

    async fn holder(&self, key: &str, client: &Client, link: &Link) -> Option<Identity> {
        let claimers = self.claimers().clone();
        for claimer in claimers {
            let request = client.request(Method::GET, &link.api("status"));
            let request = request.header("Crewlist-Session", claimer.key());
            let status: Status = client.json(request).await.ok()?;
            if status.holds.iter().any(|(held, _)| bare(held) == bare(key)) {
                return Some(claimer);
            }
        }
        None
    }
}

fn is_handle(text: &str) -> bool {
    let digits = text.strip_prefix(PREFIX).unwrap_or_default();
    digits.len() == DIGITS && digits.bytes().all(|digit| digit.is_ascii_hexdigit())
}

pub fn is_claim(call: &CallToolRequestParams) -> bool {
    let release = call.arguments.as_ref().and_then(|arguments| arguments.get("release"));
    call.name == "claim" && !release.is_some_and(|release| release == true || release == "true")
}

fn is_plain_list(call: &CallToolRequestParams) -> bool {
    let is_blank = |value: &Value| value.is_null() || value == "";
    let mut arguments = call.arguments.iter().flatten();
    call.name == "list" && arguments.all(|(name, value)| name == "session" || is_blank(value))
}

/// A key without its version, however it was typed.
fn bare(key: &str) -> String {
    let key = key.split('@').next().unwrap_or_default();
    key.chars().filter(char::is_ascii_alphanumeric).collect::<String>().to_ascii_uppercase()
}
