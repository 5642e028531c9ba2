//! Undo, notes that change, and actions that ask before they do more than they say.

mod notes;
mod others;
mod runs;
mod surprises;

use accounts::Access;
use lists::{Command, Outcome, Refusal, Seq};
use testkit::{Value, World};
use work::Work;

use crate::handover::Board;

impl Board {
    /// Presses Z, and gives what the board says.
    pub async fn undo(&self) -> String {
        let answer = self.send("/undo", &[]).await.body;
        let said = answer["problem"]["message"].as_str().or(answer["toast"].as_str());
        said.unwrap().to_owned()
    }
}

pub async fn act_and_agree(
    work: &Work,
    access: &Access,
    command: Command,
) -> Result<(Outcome, Option<Seq>), Refusal> {
    match work.act_as_shown(access, command.clone(), None, None).await.unwrap() {
        Err(Refusal::Unconfirmed(effects)) => {
            work.act_as_shown(access, command, None, Some(&effects.token())).await.unwrap()
        }
        result => result,
    }
}

async fn export(world: &World) -> Value {
    world.script(&world.cast.dana.read_token).get("export?format=json").await.ok()
}
