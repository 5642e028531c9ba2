//! `mcp`: the tools over stdio, for the linked project or else for the account.
//!
//! It starts and lists its tools anywhere and without the network, since Codex won't open without it.

mod account;
mod chats;
mod identity;
mod relay;
mod workspace;

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use rmcp::model::{
    CacheScope, CallToolRequestParams, CallToolResponse, CallToolResult, ContentBlock,
    Implementation, ListToolsResult, PaginatedRequestParams, ServerCapabilities, ServerConfig,
};
use rmcp::service::RequestContext;
use rmcp::{ErrorData, RoleServer, ServerHandler, ServiceExt};
use tokio::signal::unix::{SignalKind, signal};
use tools::{Address, Tool};

use self::account::AccountSession;
use self::chats::Chats;
use self::workspace::Unlinked;
use crate::client::Client;
use crate::client::credentials::default_server;
use crate::link::Link;
use crate::session::{self, Identity, Session, trail};
use crate::{home, sync};

const RESEND_EVERY: Duration = Duration::from_secs(10);
const SYNC_EVERY: Duration = Duration::from_secs(180);
const LAST_WORDS: Duration = Duration::from_millis(200);

pub async fn run() -> Result<()> {
    let bridge =
        Bridge { conversation: home::random_id(), used: Arc::default(), chats: Arc::default() };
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
    chats: Arc<Chats>,
}

#[derive(Default)]
struct Used {
    clients: HashMap<String, Client>,
    /// By clone.
    links: HashMap<String, Link>,
    sessions: Vec<Session>,
    /// The linked folder of each session that has one, by the session's key.
    folders: HashMap<String, PathBuf>,
    account_sessions: Vec<AccountSession>,
}

impl Bridge {
    fn used(&self) -> MutexGuard<'_, Used> {
        self.used.lock().unwrap_or_else(PoisonError::into_inner)
    }

    async fn call(
        &self,
        mut call: CallToolRequestParams,
        context: &RequestContext<RoleServer>,
    ) -> Result<CallToolResult> {
        let agent = agent_of(context);
        let meta = serde_json::to_value(&context.meta)?;
        let (identity, told) = identity::of_call(&agent, &meta, &self.conversation);
        let known = told.or_else(|| self.used().folders.get(&identity.key()).cloned());
        let named = named_project(&call);
        let link = match known.as_deref().map(Link::at) {
            Some(Ok(link)) => link,
            known => {
                let folders = workspace::folders(&agent, &meta, context).await;
                match (workspace::link(&folders, named.as_deref()), known) {
                    (Ok(link), _) => link,
                    // The server has this session's checks up to now, and would take them for all.
                    (Err(_), Some(Err(broken))) => return Err(broken),
                    (Err(why), _) => return self.call_account(identity, &call, &why).await,
                }
            }
        };
        keep_to_project(&link, &mut call, named.as_deref())?;

        let client = self.client(&link.settings.server)?;
        if !chats::share_a_process(&agent) {
            self.used().folders.insert(identity.key(), link.checkout.root.clone());
            return relay::call(&client, &link, &self.session(&link, identity), &call).await;
        }
        let chat = self.chats.behind(&call, identity, &client, &link).await;
        let session = self.session(&link, chat.identity.clone());
        let result = relay::call(&client, &link, &session, &call).await?;
        Ok(self.chats.answered(chat, &call, result))
    }

    async fn call_account(
        &self,
        identity: Identity,
        call: &CallToolRequestParams,
        why: &Unlinked,
    ) -> Result<CallToolResult> {
        let server = default_server()?.context("not signed in; run `crewlist login URL`")?;
        account::check_names_project(call, why)?;
        let client = self.client(&server)?;
        let session = AccountSession { server, identity };
        let is_new = !self.used().account_sessions.contains(&session);
        if is_new {
            self.used().account_sessions.push(session.clone());
        }
        let mut result = relay::call_account(&client, &session, call).await?;
        if is_new || call.name == "new_project" {
            result.content.push(ContentBlock::text(account::notice(why)));
        }
        Ok(result)
    }

    fn session(&self, link: &Link, identity: Identity) -> Session {
        let session = Session::new(link, identity);
        let mut used = self.used();
        used.links.insert(link.clone_id.clone(), link.clone());
        if !used.sessions.contains(&session) {
            used.sessions.push(session.clone());
        }
        session
    }

    fn client(&self, server: &str) -> Result<Client> {
        let mut used = self.used();
        if !used.clients.contains_key(server) {
            used.clients.insert(server.to_owned(), Client::new(server)?);
        }
        Ok(used.clients[server].clone())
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
            session.end()?;
        }
        let unlinked = std::mem::take(&mut self.used().account_sessions);
        let closed = futures::future::join_all(
            unlinked
                .iter()
                .map(|session| async { session.end(&self.client(&session.server)?).await }),
        );
        // The agent kills us soon after it asks us to stop.
        let (sent, _) = tokio::join!(
            tokio::time::timeout(LAST_WORDS, session::send_all_waiting()),
            tokio::time::timeout(LAST_WORDS, closed),
        );
        if sent.is_err() {
            sync::send_later();
        }
        Ok(())
    }
}

fn agent_of(context: &RequestContext<RoleServer>) -> String {
    identity::agent_name(&context.client_info().map(|client| client.name).unwrap_or_default())
}

/// The call's `project`, as the server reads it.
fn named_project(call: &CallToolRequestParams) -> Option<String> {
    let tool = Tool::find(&call.name, Address::Account)?;
    tool.read(Address::Account, call.arguments.as_ref()?).project
}

/// A client may hold the account's tools and yet call from a linked folder.
fn keep_to_project(
    link: &Link,
    call: &mut CallToolRequestParams,
    named: Option<&str>,
) -> Result<()> {
    let tool = Tool::find(&call.name, Address::Account);
    ensure!(
        tool.is_none_or(Tool::acts_in_a_project)
            && named.is_none_or(|named| workspace::is_project(link, named)),
        "this folder is linked to {}, and every call from it acts there; leave out project, or \
         start in another folder to work on another project",
        link.settings.project
    );
    if let Some(arguments) = &mut call.arguments {
        arguments.remove("project");
    }
    Ok(())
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
        context: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        let agent = agent_of(&context);
        trail::tools_listed(&agent).ok();
        // Codex names its folder only in a call. The account's tools serve either kind of folder.
        let folders = workspace::folders(&agent, &serde_json::Value::Null, &context).await;
        let address =
            workspace::link(&folders, None).map_or(Address::Account, |_| Address::Project);
        let tools = serde_json::from_value(tools::definitions(address).into())
            .map_err(|error| ErrorData::internal_error(error.to_string(), None))?;
        let listed = ListToolsResult::with_all_items(tools);
        Ok(ListToolsResult { ttl_ms: Some(0), cache_scope: Some(CacheScope::Private), ..listed })
    }

    async fn call_tool(
        &self,
        call: CallToolRequestParams,
        context: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let answer = context.ct.run_until_cancelled(self.call(call, &context)).await;
        let answer = answer.ok_or_else(|| ErrorData::internal_error("cancelled", None))?;
        let refusal = |error| {
            let cause = format!("{error:#}");
            let text = format!("Refused: {}.", cause.trim_end_matches('.'));
            CallToolResult::error(vec![ContentBlock::text(text)])
        };
        Ok(answer.unwrap_or_else(refusal).into())
    }
}
