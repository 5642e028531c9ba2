//! One session of a scripted agent. It reaches the server over HTTP, as a real one does.

use accounts::Secret;
use anyhow::Context;
use evidence::{
    Seen,
    wire::{Batch, Receipt, Report, Workplace},
};
use lists::wake::Nudge;
use reqwest::{Client, Response};
use serde_json::{Value, json};

use crate::serve::say;

const REPLY: &str =
    "I heard you. I am only a script, so I go on with the list; a real agent would act on it.";

pub(super) struct Agent {
    name: &'static str,
    http: Client,
    token: Secret,
    mcp: String,
    reports: String,
    wakes: String,
}

/// The first line of a tool's answer.
pub(super) struct Answer(String);

impl Answer {
    /// The key that a write's answer starts with, without its version. A refusal has none.
    pub(super) fn key(&self) -> Option<&str> {
        let (key, _version) = self.0.split(' ').next()?.split_once('@')?;
        Some(key)
    }

    pub(super) fn mentions(&self, words: &str) -> bool {
        self.0.contains(words)
    }
}

impl Agent {
    pub(super) fn new(
        server: &str,
        project: &str,
        token: &Secret,
        name: &'static str,
    ) -> reqwest::Result<Self> {
        Ok(Self {
            name,
            http: Client::builder().no_proxy().tls_certs_only([]).build()?,
            token: token.clone(),
            mcp: format!("{server}{}", addresses::project_mcp(project)),
            reports: format!("{server}{}", addresses::project_api(project, "/reports")),
            wakes: format!("{server}{}", addresses::project_api(project, "/wakes")),
        })
    }

    /// Calls a tool, and replies to the messages that the agent hears with it.
    pub(super) async fn call(&self, tool: &str, arguments: Value) -> anyhow::Result<Answer> {
        let (answer, mut is_asked) = self.call_once(tool, arguments).await?;
        while is_asked {
            say(format_args!("{:<7}says   {REPLY}", self.name));
            (_, is_asked) =
                self.call_once("message", json!({ "to": "you", "text": REPLY })).await?;
        }
        Ok(answer)
    }

    /// Shows on the terminal what the agent changed, and what it heard from the person. Also gives
    /// whether that was a message.
    async fn call_once(&self, tool: &str, arguments: Value) -> anyhow::Result<(Answer, bool)> {
        let params = json!({ "name": tool, "arguments": arguments });
        let call = json!({ "jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params });
        let reply: Value = self.post(&self.mcp, &call).await?.json().await?;
        let blocks = reply["result"]["content"].as_array().context("a tool gave no answer")?;
        let blocks = || blocks.iter().filter_map(|block| block["text"].as_str());
        let answer = Answer(blocks().flat_map(str::lines).next().unwrap_or_default().to_owned());
        if answer.key().is_some() {
            say(format_args!("{:<7}{tool:<6} {}", self.name, answer.0));
        }
        let news = blocks().filter(|block| block.starts_with("Crewlist news")).flat_map(str::lines);
        let mut is_asked = false;
        for heard in news.filter(|line| line.contains(" (human)")) {
            let heard = heard.trim_start_matches("- ");
            say(format_args!("{:<7}hears  {heard}", self.name));
            is_asked |= heard.starts_with("Message from ");
        }
        Ok((answer, is_asked))
    }

    /// Ends its turn, and waits as the `crewlist` program would until there is news for it.
    pub(super) async fn idle(&self) -> anyhow::Result<()> {
        say(format_args!(
            "{:<7}idles  Nothing more happens until there is news for it.",
            self.name
        ));
        loop {
            if let Some(Nudge { causes, .. }) =
                self.post(&self.wakes, &json!({})).await?.json().await?
            {
                say(format_args!("{:<7}wakes  {}", self.name, tools::nudge(&causes)));
                return Ok(());
            }
        }
    }

    /// Sends what the `crewlist` program would, had it seen this on a branch.
    pub(super) async fn report(&self, branch: &str, seen: Vec<Seen>) -> anyhow::Result<()> {
        let place = Workplace {
            checkout: format!("ledger-{}", self.name),
            checkout_id: self.name.to_owned(),
            branch: Some(branch.to_owned()),
            ..Workplace::default()
        };
        let mut batch = Batch { place: Some(place), watching: true, ..Batch::default() };
        for seen in seen {
            let Receipt { now, .. } = self.post(&self.reports, &json!(batch)).await?.json().await?;
            batch.reports = vec![Report { id: now.to_string(), at: now, seen }];
        }
        Ok(self.post(&self.reports, &json!(batch)).await.map(drop)?)
    }

    async fn post(&self, url: &str, body: &Value) -> reqwest::Result<Response> {
        let request = self.http.post(url).bearer_auth(self.token.expose());
        let request = request.header("crewlist-session", self.name);
        request.header("crewlist-agent", self.name).json(body).send().await?.error_for_status()
    }
}
