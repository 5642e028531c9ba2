//! The tools, as an agent calls them. Most tests are snapshots of whole conversations.

mod arranging;
mod bulk;
mod claims;
mod day;
mod editing;
mod finding;
mod hearing;
mod importing;
mod limits;
mod questions;
mod tenants;
mod transcript;

use accounts::Access;
use lists::{Command, Outcome};
use testkit::{Reply, World};
use transcript::Transcript;

/// Dana on the board of `acme/ledger`.
pub async fn board(world: &World) -> Access {
    let (accounts, dana) = (world.accounts(), &world.cast.dana);
    let login = world.login(dana).await;
    let found =
        accounts.authenticate_login(login.cookie.expose(), Some(("acme", "ledger")), None).await;
    found.unwrap().unwrap().1.unwrap()
}

/// Agrees to whatever the board would ask first.
async fn on_the_board(world: &World, board: &Access, command: impl Into<Command>) -> Outcome {
    crate::undo::act_and_agree(world.nodes[0].work(), board, command.into()).await.unwrap().0
}

/// The `from` that continues a cut reply.
fn from_of(reply: &Reply) -> Option<String> {
    let (_, rest) = reply.answer().rsplit_once("from: ")?;
    let is_part = |c: &char| c.is_ascii_alphanumeric() || *c == '-';
    Some(rest.trim_start_matches('"').chars().take_while(is_part).collect())
}
