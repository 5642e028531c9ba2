//! A real server, database and clients for tests.
//!
//! ```text
//! let world = World::new().await;
//! let claude = world.agent("claude");
//! let key = claude.ok("add", json!({ "title": "Dark theme" })).await.key();
//! ```
//!
//! Everything here panics on failure, as a test should.

mod agent;
mod cast;
mod dns;
mod gitea;
mod github;
mod mailbox;
mod pooler;
mod ports;
mod postgres;
mod process;
mod proxy;
mod push_service;
mod redact;
mod redis;
mod reply;
mod script;
mod waiting;
mod world;

pub use agent::{Agent, Failure, http};
pub use cast::{Cast, Member, SECRET_KEY};
pub use dns::Dns;
pub use gitea::Gitea;
pub use github::{Delivery, GitHub, Hub};
pub use mailbox::{Letter, Mailbox};
pub use pooler::Pooler;
pub use ports::free_port;
pub use postgres::{Database, scratch_folder};
pub use process::{Installation, Process};
pub use proxy::Proxy;
pub use push_service::PushService;
pub use redact::Redactor;
pub use redis::Redis;
pub use reply::Reply;
pub use script::{Answer, Script, Stream};
pub use serde_json::{Value, json};
pub use waiting::{eventually, soon};
pub use world::{Setup, World};
