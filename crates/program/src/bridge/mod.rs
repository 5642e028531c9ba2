//! `mcp`: the linked project's tools over stdio.
//!
//! It starts and lists its tools anywhere and without the network, since Codex won't open without it.

mod identity;
mod relay;

use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use anyhow::Result;
use rmcp::model::{
    CacheScope, CallToolRequestParams, CallToolResponse, CallToolResult, ContentBlock,
    Implementation, ListToolsResult, PaginatedRequestParams, ServerCapabilities, ServerConfig,
};
use rmcp::service::RequestContext;
use rmcp::{ErrorData, RoleServer, ServerHandler, ServiceExt};
use tokio::signal::unix::{SignalKind, signal};

use crate::client::Client;
use crate::link::Link;
use crate::session::{self, Session, Whereabouts};
use crate::{home, sync};

const RESEND_EVERY: Duration = Duration::from_secs(10);
const SYNC_EVERY: Duration = Duration::from_secs(180);

pub async fn run() -> Result<()> {
    let bridge = Bridge { conversation: home::random_id(), used: Arc::default() };
    let mut interrupt = signal(SignalKind::interrupt())?;
    let mut terminate = signal(SignalKind::terminate())?;
    let mut hangup = signal(SignalKind::hangup())?;
    let serve = async {
        anyhow::Ok(bridge.clone().serve(rmcp::transport::stdio()).await?.waiting().await?)
    };
    tokio::select! {
        _ = serve => {}
        _ = interrupt.recv() => {}
        _ = terminate.recv() => {}
        _ = hangup.recv() => {}
        () = resend() => {}
        () = bridge.keep_syncing() => {}
    }
    bridge.end().await
}

async fn resend() {
    loop {
        tokio::time::sleep(RESEND_EVERY).await;
        session::send_all_waiting().await.ok();
    }
}

#[derive(Clone)]
struct Bridge {
    conversation: String,
    used: Arc<Mutex<Used>>,
}

#[derive(Default)]
struct Used {
    clients: HashMap<String, Client>,
    /// By clone.
    links: HashMap<String, Link>,
    sessions: Vec<Session>,
}

impl Bridge {
    fn used(&self) -> MutexGuard<'_, Used> {
        self.used.lock().unwrap_or_else(PoisonError::into_inner)
    }

    async fn call(
        &self,
        call: &CallToolRequestParams,
        context: &RequestContext<RoleServer>,
    ) -> Result<CallToolResult> {
        let client_name = context.client_info().map(|client| client.name).unwrap_or_default();
        let Whereabouts { identity, folder } = identity::of_call(
            &client_name,
            &serde_json::to_value(&context.meta)?,
            &self.conversation,
        );
        let link = Link::at(&folder).or_else(|_| Link::here())?;
        let session = Session::new(&link, identity);
        let client = self.remember(&link, &session)?;
        relay::call(&client, &link, &session, call).await
    }

    fn remember(&self, link: &Link, session: &Session) -> Result<Client> {
        let mut used = self.used();
        used.links.insert(link.clone_id.clone(), link.clone());
        if !used.sessions.contains(session) {
            used.sessions.push(session.clone());
        }
        if !used.clients.contains_key(&session.server) {
            used.clients.insert(session.server.clone(), Client::new(&session.server)?);
        }
        Ok(used.clients[&session.server].clone())
    }

    async fn keep_syncing(&self) {
        loop {
            tokio::time::sleep(SYNC_EVERY).await;
            let mut links = self.used().links.clone();
            links.extend(Link::here().map(|link| (link.clone_id.clone(), link)));
            links.values().for_each(sync::later);
        }
    }

    /// Lets go of the claims of every session that was served.
    async fn end(&self) -> Result<()> {
        let sessions = std::mem::take(&mut self.used().sessions);
        for session in &sessions {
            session.change(|state| state.end())?;
        }
        // The agent kills us soon after it asks us to stop.
        let sent =
            tokio::time::timeout(Duration::from_millis(200), session::send_all_waiting()).await;
        if sent.is_err() {
            sync::send_later();
        }
        Ok(())
    }
}

impl ServerHandler for Bridge {
    fn get_info(&self) -> ServerConfig {
        ServerConfig::new(ServerCapabilities::builder().enable_tools().build())
            .with_server_info(Implementation::new("crewlist", env!("CARGO_PKG_VERSION")))
            .with_instructions(tools::INSTRUCTIONS)
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        let tools = serde_json::from_value(tools::definitions(tools::Address::Project).into())
            .map_err(|error| ErrorData::internal_error(error.to_string(), None))?;
        let listed = ListToolsResult::with_all_items(tools);
        Ok(ListToolsResult { ttl_ms: Some(0), cache_scope: Some(CacheScope::Private), ..listed })
    }

    async fn call_tool(
        &self,
        call: CallToolRequestParams,
        context: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let answer = context.ct.run_until_cancelled(self.call(&call, &context)).await;
        let answer = answer.ok_or_else(|| ErrorData::internal_error("cancelled", None))?;
        let refusal = |error| {
            let cause = format!("{error:#}");
            let text = format!("Refused: {}.", cause.trim_end_matches('.'));
            CallToolResult::error(vec![ContentBlock::text(text)])
        };
        Ok(answer.unwrap_or_else(refusal).into())
    }
}
