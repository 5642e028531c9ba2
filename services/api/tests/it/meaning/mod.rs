//! The list does what was meant: in what it offers, what a call changes, and what it finds and tells.

mod arguments;
mod floods;
mod model;
mod parents;
mod projects;
mod searching;
mod spellings;
mod upgrade;
mod urgency;

use testkit::{Agent, Answer, Script, Value, World, json};

/// Dana, signed in to the board.
async fn browser(world: &World) -> Script {
    let (accounts, dana) = (world.accounts(), &world.cast.dana);
    let login = world.login(dana).await;
    world
        .script("")
        .with("cookie", &format!("{}={}", accounts.login_cookie(), login.cookie.expose()))
}

/// Sends a form of `acme/ledger`'s board.
async fn submit(browser: &Script, path: &str, form: &[(&str, &str)]) -> Answer {
    let request = browser.request("POST", &format!("/p/acme/ledger{path}"));
    Answer::to(request.header("accept", "application/json").form(form)).await
}

async fn item(world: &World, key: &str) -> Value {
    world.script(&world.cast.dana.read_token).get(&format!("items/{key}")).await.ok()
}

async fn add(agent: &Agent, new: Value) -> String {
    agent.ok("add", new).await.key()
}

/// The titles in a listing, in its order.
async fn titles(agent: &Agent, filter: Value) -> Vec<String> {
    let reply = agent.ok("list", filter).await;
    let lines = reply.answer().lines().map(str::trim_start).filter(|line| line.starts_with('['));
    lines.map(|line| line.split("  ").nth(1).unwrap().to_owned()).collect()
}

async fn next_up(agent: &Agent) -> String {
    let picture = agent.ok("list", json!({})).await;
    let (_, offer) = picture.answer().split_once("Next up: ").unwrap();
    offer.split_once(' ').unwrap().1.split_once(". Take it").unwrap().0.to_owned()
}
