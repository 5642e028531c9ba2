//! `statusline`: the project, this session's task, and what waits for the human.

use std::path::PathBuf;
use std::time::Duration;

use anyhow::Result;
use evidence::wire::Status;
use reqwest::Method;
use serde_json::Value;

use crate::client::Client;
use crate::home;
use crate::link::Link;
use crate::output;
use crate::session::{Identity, Session};

const FRESH: Duration = Duration::from_secs(3);
const PATIENCE: Duration = Duration::from_millis(800);
const LONGEST_TITLE: usize = 50;

pub async fn run() -> Result<()> {
    let input: Value = match std::io::IsTerminal::is_terminal(&std::io::stdin()) {
        true => Value::Null,
        false => serde_json::from_reader(std::io::stdin()).unwrap_or_default(),
    };
    let Ok(link) = Link::at(&PathBuf::from(input["cwd"].as_str().unwrap_or("."))) else {
        return Ok(());
    };
    let conversation = input["session_id"].as_str().unwrap_or_default().to_owned();
    let session = Session::new(&link, Identity::new("claude", conversation, None));

    let mut parts = vec![link.settings.project.clone()];
    match tokio::time::timeout(PATIENCE, status(&link, &session)).await {
        Ok(Ok(status)) => parts.extend(words(&status)),
        _ => parts.push("not connected".to_owned()),
    }
    output::print(parts.join(" · "))
}

async fn status(link: &Link, session: &Session) -> Result<Status> {
    let kept = session.file("status.json");
    if home::age(&kept).is_some_and(|age| age < FRESH)
        && let Ok(Some(status)) = home::read(&kept)
    {
        return Ok(status);
    }
    let client = Client::new(&session.server)?;
    let request = client.request(Method::GET, &link.api("status"));
    let status = client.json(request.header("Crewlist-Session", session.identity.key())).await?;
    home::write(&kept, &status)?;
    Ok(status)
}

fn words(status: &Status) -> Vec<String> {
    let mut parts = Vec::new();
    if let Some((key, title)) = status.holds.first() {
        let mut short: String = title.chars().take(LONGEST_TITLE).collect();
        if short.len() < title.len() {
            short.push('…');
        }
        parts.push(match status.holds.len() {
            1 => format!("{key} {short}"),
            held => format!("{key} {short} (+{})", held - 1),
        });
    }
    let counts = [(status.needs_you, "for you"), (status.to_review, "to review")];
    parts.extend(
        counts
            .iter()
            .filter(|(count, _)| *count > 0)
            .map(|(count, what)| format!("{count} {what}")),
    );
    parts
}
