//! The GraphQL admin API, and through it the operations that manage an org.

mod belonging;
mod departures;
mod leaving;
mod limits;
mod members;
mod orgs;
mod paging;
mod revoking;
mod running;
mod tokens;
pub mod webhooks;

use testkit::{Script, Value, World};

pub fn text(value: &Value) -> String {
    value.as_str().unwrap_or_else(|| panic!("{value} is no text")).to_owned()
}

/// One field of each node of a connection.
fn nodes(connection: &Value, field: &str) -> Vec<String> {
    connection["nodes"].as_array().unwrap().iter().map(|node| text(&node[field])).collect()
}

pub async fn id_of(world: &World, token: &str) -> String {
    text(&world.script(token).get("/api/v1/me").await.ok()["id"])
}

/// The result of one mutation, which must work.
pub async fn mutate(script: &Script, field: &str) -> Value {
    script.data(&format!("mutation {{ done: {field} }}")).await["done"].take()
}

/// The code of the error that one mutation gets.
pub async fn refusal(script: &Script, field: &str) -> String {
    let answer = script.graphql(&format!("mutation {{ done: {field} }}")).await;
    assert!(answer.body["data"]["done"].is_null(), "{field} worked");
    answer.code().to_owned()
}

/// One field of `acme`.
pub async fn acme(script: &Script, field: &str) -> Value {
    let query = format!(r#"{{ organization(slug: "acme") {{ it: {field} }} }}"#);
    script.data(&query).await["organization"]["it"].take()
}
