//! Connect: exactly what to paste into each app, and whether it worked.

use accounts::{
    Scope,
    manage::{NewToken, Token, TokenReach},
};
use chrono::{TimeDelta, Utc};
use maud::{Markup, html};
use serde_json::json;
use url::{Host, Url};

use super::Page;
use crate::{
    look::{self, Sheet, Tone, icon, snippet},
    web::{AtField, Done, Drawn, InProject, Reply, Sent},
};

#[derive(Clone, Copy, PartialEq)]
enum App {
    ClaudeCode,
    Codex,
    Cursor,
    VsCode,
    Claude,
    ChatGpt,
}

const APPS: [(App, &str, &str); 6] = [
    (App::ClaudeCode, "claude-code", "Claude Code"),
    (App::Codex, "codex", "Codex"),
    (App::Cursor, "cursor", "Cursor"),
    (App::VsCode, "vs-code", "VS Code"),
    (App::Claude, "claude", "Claude"),
    (App::ChatGpt, "chatgpt", "ChatGPT"),
];

fn app(word: &str) -> (App, &'static str, &'static str) {
    APPS.into_iter().find(|(_, name, _)| *name == word).unwrap_or(APPS[0])
}

fn mcp_url(visit: &InProject) -> String {
    format!("{}{}", visit.accounts().public_url(), visit.url(addresses::MCP))
}

pub async fn show(page: Page) -> Drawn {
    let (app, word, name) = app(page.here.text("app"));
    let is_hosted = matches!(app, App::Claude | App::ChatGpt);
    let tabs = APPS.map(|(other, word, name)| {
        (html! { (name) }, page.here.with("app", word).to_string(), other == app)
    });
    let status = status(&page).await?;
    let content = html! {
        #apps .stack {
            p.faint { "Give an agent this project’s lists. Choose the app that it runs in." }
            (look::tabs("App", tabs.into()))
            @if is_hosted && is_loopback(page.accounts().public_url()) {
                (look::notice(Tone::Warn, html! {
                    (name) " runs on its maker’s servers, which can’t reach "
                    (page.accounts().public_url())
                    ". Give this server a public https address, and set "
                    code { "CREWLIST_PUBLIC_URL" } " to it."
                }))
            }
        }
        ol #steps .steps {
            li #step-add .stack {
                h2 { "Add Crewlist to " (name) }
                @if matches!(app, App::ClaudeCode | App::Codex | App::Cursor) {
                    p.faint.small {
                        "This gives it this project in every folder. If the Crewlist program is "
                        "installed, run " code { "crewlist init " (page.access.project().path()) }
                        " in the repository instead: a connection by address carries no evidence."
                    }
                }
                @if !is_hosted {
                    form id={ "token-" (word) } .cluster method="post"
                        action=(page.url("/connect")) {
                        (look::hidden(&[("app", word)]))
                        button.button.primary { (icon("key")) "Make a token" }
                        span.faint.small { "It reaches this project only, and is shown once." }
                    }
                    (look::reveal_slot())
                    h3.heading.instead { "Or without a token, signing in through the browser" }
                }
                (instructions(app, &mcp_url(&page), None))
            }
            li #step-ask .stack {
                h2 { "Ask it something" }
                (snippet("the prompt", "Look at our Crewlist and tell me what is next."))
            }
            li #step-status .stack { h2 { "See it connect" } (status) }
        }
        @if matches!(app, App::ClaudeCode | App::Codex) { (with_the_program(&page)) }
        p #apis .faint.small { "For a script, " (crate::settings::api_links()) }
    };
    page.draw(Sheet::column("Connect", content)).await
}

pub async fn make_token(visit: InProject, sent: Sent) -> Done {
    let (app, _, name) = app(sent.text("app"));
    let (project, scope) = (visit.access.project().path(), Scope::Write);
    let new = NewToken { name, scope, reach: TokenReach::Project(&project), expires_at: None };
    let (_, secret) = visit.accounts().create_token(&visit.caller, new).await.at("app")?;
    Ok(Reply::reveal(html! {
        (instructions(app, &mcp_url(&visit), Some(secret.expose())))
        (look::notice(Tone::Warn, "This holds the token. Copy it now: it is not shown again."))
    }))
}

fn with_the_program(visit: &InProject) -> Markup {
    let (server, project) = (visit.accounts().public_url(), visit.access.project().path());
    let commands = format!("crewlist login {server}\ncrewlist init {project}\ncrewlist install");
    html! {
        section #program .card.padded.stack {
            h2.heading { "Or use the Crewlist program" }
            p.faint.small {
                "With it, each repository has its own project, sessions start briefed, done work "
                "follows git, and each tick shows its checks in To review. Run these in the "
                "repository, in place of step 1:"
            }
            (snippet("the program’s commands", &commands))
            p.faint.small {
                "Then start the agent there, and let Codex trust the hooks. "
                code { "crewlist doctor" } " says whether a tick would carry evidence."
            }
        }
    }
}

fn instructions(app: App, url: &str, token: Option<&str>) -> Markup {
    let step =
        |text: &str, what: &str, code: &str| html! { p.small { (text) } (snippet(what, code)) };
    let settings = |root: &str, mut server: serde_json::Value| {
        if let Some(token) = token {
            server["headers"] = json!({ "Authorization": format!("Bearer {token}") });
        }
        format!("{:#}", json!({ root: { "crewlist": server } }))
    };
    // The scope that `crewlist install` replaces. An entry in any other would hide the program's.
    let claude = format!("claude mcp add --scope user --transport http crewlist {url}");
    let codex = format!("codex mcp add crewlist --url {url}");
    match (app, token) {
        (App::ClaudeCode, Some(token)) => step(
            "Run this:",
            "the command with the token",
            &format!("{claude} --header 'Authorization: Bearer {token}'"),
        ),
        (App::ClaudeCode, None) => {
            step("Run this, then type /mcp in Claude Code to sign in:", "the command", &claude)
        }
        (App::Codex, Some(token)) => step(
            "Run these, and keep the export in your shell’s profile:",
            "the commands with the token",
            &format!(
                "export CREWLIST_TOKEN={token}\n{codex} --bearer-token-env-var CREWLIST_TOKEN"
            ),
        ),
        (App::Codex, None) => {
            step("Run these:", "the commands", &format!("{codex}\ncodex mcp login crewlist"))
        }
        (App::Cursor, _) => step(
            "Add this to ~/.cursor/mcp.json:",
            "the settings",
            &settings("mcpServers", json!({ "url": url })),
        ),
        (App::VsCode, _) => step(
            "Run “MCP: Open User Configuration” from the command palette, and add this:",
            "the settings",
            &settings("servers", json!({ "type": "http", "url": url })),
        ),
        (App::Claude, _) => step(
            "In Claude’s settings, under Connectors, add a custom connector with this link. Then \
             sign in and approve.",
            "the link",
            url,
        ),
        (App::ChatGpt, _) => step(
            "In ChatGPT’s settings, turn on developer mode and create a connector with this link \
             and OAuth. Then sign in and approve.",
            "the link",
            url,
        ),
    }
}

/// The person's newest tokens for this project, and their agents at work in it.
async fn status(page: &Page) -> Drawn {
    let project = page.access.project();
    let is_new_here = |token: &Token| {
        token.org.as_ref() == Some(&project.org_slug)
            && token.project.as_ref() == Some(&project.slug)
            && Utc::now() - token.created_at < TimeDelta::hours(1)
    };
    let tokens = page.accounts().tokens(&page.caller).await?;
    let tokens: Vec<_> = tokens.into_iter().rev().filter(is_new_here).take(3).collect();
    let ids: Vec<_> = tokens.iter().map(|token| token.id).collect();
    let got_through = page.work.connected(&page.access, &ids).await?;
    let mut crew = page.work.crew(&page.access).await?;
    crew.retain(|(mate, _)| mate.agent.person.id == page.caller.person.id);
    let connected = html! { span.chip.good { (icon("check")) "Connected" } };
    let waiting = html! { span.chip { span.dot.waiting.warn {} "Waiting for the first call" } };
    Ok(html! {
        div role="status" data-poll="2" {
            ul.card.entries {
                @for token in &tokens {
                    li id={ "token-" (token.id) } .wraps {
                        .line.grow {
                            (icon("key")) span { b { (token.name) } " " span.faint { "token" } }
                        }
                        @if got_through.contains(&token.id) { (connected) } @else { (waiting) }
                        @if token.last_used_at.is_some() && !got_through.contains(&token.id) {
                            p.hint {
                                "The server has seen this token, but no call has reached this "
                                "project. Ask the agent something. If it reports an error, compare "
                                "its address with the one in step 1."
                            }
                        }
                    }
                }
                @for (mate, _) in crew.iter().take(3) {
                    li {
                        (look::face(&mate.agent.name, "square")) b.grow.clip { (mate.agent.name) }
                        (connected)
                    }
                }
                @if tokens.is_empty() && crew.is_empty() {
                    li.wraps { span.grow.faint { "No agent of yours is here yet." } (waiting) }
                }
            }
        }
    })
}

fn is_loopback(public_url: &str) -> bool {
    Url::parse(public_url).is_ok_and(|url| match url.host() {
        Some(Host::Domain(name)) => name == "localhost" || name.ends_with(".localhost"),
        Some(Host::Ipv4(address)) => address.is_loopback() || address.is_unspecified(),
        Some(Host::Ipv6(address)) => address.is_loopback() || address.is_unspecified(),
        None => false,
    })
}
