//! A project's gate and standing instructions.

use accounts::Access;
use lists::{Actor, Change, Gate, Policy, Refusal, rules::Turn};
use serde_json::json;
use store::{Entry, Intent, ProjectTx, Record};

use crate::{Fault, Work, decide};

impl Work {
    pub async fn policy(&self, access: &Access) -> Result<Policy, Fault> {
        let mut tx = self.open(access).await?;
        let entry = tx.enter(Intent::Read, None, None).await?;
        let policy = read(&mut tx, &entry).await?;
        tx.commit().await.map(|()| policy)
    }

    /// For a person on the board, or an admin's token. No agent's door leads here.
    pub async fn set_gate(
        &self,
        access: &Access,
        gate: Gate,
    ) -> Result<Result<(), Refusal>, Fault> {
        if let Some(reason) = access.read_only() {
            return Ok(Err(Refusal::ReadOnly(reason)));
        }
        let change = Change::Gate(gate);
        let _ticket = self.queues.join(access.project(), &change.clone().into()).await?;
        let (tx, entry) = self.enter(access, Intent::Read, None, None).await?;
        tx.commit().await?;
        if entry.head.gate == gate {
            return Ok(Ok(()));
        }

        let mut tx = self.open(access).await?;
        // An org is locked before its projects.
        tx.audit(&access.did("project.gate").with(json!({ "gate": gate }))).await?;
        let entry = tx.enter(Intent::Write, None, None).await?;
        let caller = access.caller();
        // A token is not a person's word. The audit log says whose it was.
        let actor =
            if caller.is_human() { Actor::Person(caller.person.clone()) } else { Actor::Crewlist };
        let turn = Turn::without_session(actor, entry.now);
        let (result, changes) = decide::change(&mut tx, &entry.head, &turn, &change).await?;
        if result.is_ok() {
            self.finish(tx, &Record::new(turn, changes)).await?;
            self.bus.announce_audit(access.project().org);
        }
        Ok(result.map(drop))
    }
}

pub(crate) async fn read(tx: &mut ProjectTx, entry: &Entry) -> Result<Policy, Fault> {
    let instructions = if entry.head.has_instructions { tx.instructions().await? } else { None };
    Ok(Policy { gate: entry.head.gate, instructions })
}
