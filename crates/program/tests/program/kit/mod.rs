#![allow(clippy::unwrap_used)]

mod browser;
mod computer;
mod conversation;
pub mod runner;
mod wire;

pub use browser::Browser;
pub use computer::Computer;
pub use conversation::{Conversation, captured};
use testkit::{Agent, World, json};
pub use wire::{Line, Wire};

/// Gives the repository a remote, in the folder `origin`.
pub const REMOTE: &str = "git init -qb main --bare ../origin && git remote add origin ../origin && git push -qu origin main";

/// The seeds of a property test. `SEEDS=100` runs a hundred, and `SEEDS=7..8` only the eighth.
pub fn seeds(usual: u64) -> std::ops::Range<u64> {
    let Ok(asked) = std::env::var("SEEDS") else { return 0..usual };
    let (first, end) = asked.split_once("..").unwrap_or(("0", &asked));
    first.parse().unwrap()..end.parse().unwrap()
}

/// A server, and a computer that is linked to `acme/ledger` through a [`Wire`].
pub struct Desk {
    pub world: World,
    pub wire: Wire,
    pub computer: Computer,
    /// An agent without the program.
    pub onlooker: Agent,
}

impl Desk {
    pub async fn new() -> Self {
        Self::with_flags([]).await
    }

    pub async fn with_flags<const N: usize>(flags: [&str; N]) -> Self {
        let wire = Wire::open().await;
        let world =
            World::with().flags(flags).flags([format!("--public-url={}", wire.url)]).start().await;
        wire.lead_to(world.nodes[0].address().to_string());
        let computer = Computer::new();
        computer.sh("git init -qb main && echo one > a.txt && echo one > b.txt && git add . && git commit -qm start").await;
        computer.ok(&["login", &wire.url, "--token", &world.cast.dana.token]).await;
        computer.ok(&["init", "acme/ledger"]).await;
        computer.sh("git add . && git commit -qm link").await;
        let onlooker = world.agent("cursor");
        onlooker.ok("list", json!({})).await;
        Self { world, wire, computer, onlooker }
    }

    /// The item in full, as an agent sees it.
    pub async fn item(&self, key: &str) -> String {
        self.onlooker.ok("list", json!({ "key": key })).await.text
    }

    /// What the item's line about git says, after a sync.
    pub async fn git(&self, key: &str) -> String {
        self.computer.ok(&["sync"]).await;
        let item = self.item(key).await;
        item.lines().find_map(|line| line.strip_prefix("Git: ")).unwrap_or_default().to_owned()
    }

    /// Adds a task and has `agent` claim it.
    pub async fn task_for(&self, agent: &mut Conversation, title: &str) -> String {
        let key = self.onlooker.add(title).await;
        agent.ok("claim", json!({ "key": key })).await;
        key
    }
}

#[track_caller]
pub fn has(text: &str, part: &str) {
    assert!(text.contains(part), "no {part:?} in:\n{text}");
}

#[track_caller]
pub fn lacks(text: &str, part: &str) {
    assert!(!text.contains(part), "{part:?} in:\n{text}");
}
