//! Undo, notes that change, and actions that ask before they do more than they say.

mod notes;
mod others;
mod runs;
mod surprises;

use testkit::{Value, World};

use crate::handover::Board;

impl Board {
    /// Presses Z, and gives what the board says.
    async fn undo(&self) -> String {
        let answer = self.send("/undo", &[]).await.body;
        let said = answer["problem"]["message"].as_str().or(answer["toast"].as_str());
        said.unwrap().to_owned()
    }
}

async fn export(world: &World) -> Value {
    world.script(&world.cast.dana.read_token).get("export?format=json").await.ok()
}
