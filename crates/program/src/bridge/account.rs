//! Calls from a folder without a link. They go to the account's address, and say nothing of the folder.

use anyhow::{Result, ensure};
use reqwest::{Method, RequestBuilder};
use rmcp::model::CallToolRequestParams;
use tools::{Address, Tool};

use super::workspace::Unlinked;
use super::{chats, named_project};
use crate::client::Client;
use crate::session::Identity;

#[derive(Clone, PartialEq)]
pub struct AccountSession {
    pub server: String,
    pub identity: Identity,
}

impl AccountSession {
    /// Without a key, the server hands each chat a session of its own.
    fn key(&self) -> Option<String> {
        (!chats::share_a_process(&self.identity.agent)).then(|| self.identity.key())
    }

    pub fn request(&self, client: &Client, idempotency_key: &str) -> RequestBuilder {
        let request = client
            .request(Method::POST, addresses::MCP)
            .header("Crewlist-Agent", &self.identity.agent)
            .header("Idempotency-Key", idempotency_key);
        match self.key() {
            Some(key) => request.header("Crewlist-Session", key),
            None => request,
        }
    }

    /// Lets go of its claims.
    pub async fn end(&self, client: &Client) -> Result<()> {
        if let Some(key) = self.key() {
            client
                .send(
                    client.request(Method::DELETE, addresses::MCP).header("Crewlist-Session", key),
                )
                .await?;
        }
        Ok(())
    }
}

/// The server would fall back on the last or only project, which may have nothing to do with this folder.
pub fn check_names_project(call: &CallToolRequestParams, Unlinked(why): &Unlinked) -> Result<()> {
    let tool = Tool::find(&call.name, Address::Account);
    let writes = tool.is_some_and(|tool| tool.acts_in_a_project() && !tool.only_reads());
    ensure!(
        !writes || named_project(call).is_some(),
        "a write from here must name its project: pass project (projects lists yours). Why: {why}"
    );
    Ok(())
}

pub fn notice(Unlinked(why): &Unlinked) -> String {
    format!(
        "From here every write needs project, and without a link a tick carries no evidence. Why: {why}."
    )
}
