//! Undoing a person's changes, the latest first.

use accounts::Access;
use lists::{
    Actor, ReadOnly, Refusal, Seq, Undoable,
    rules::{self, Turn},
};
use store::{Intent, Record};

use crate::{Fault, Work, decide::decide};

#[derive(Debug)]
pub enum Undo {
    Done(Undoable),
    /// The step is dropped, so that it does not bar the way to those before it.
    Refused(Undoable, Refusal),
    Nothing,
}

impl Work {
    /// Undoes the caller's change with this number, or without one their latest.
    pub async fn undo(
        &self,
        access: &Access,
        seq: Option<Seq>,
    ) -> Result<Result<Undo, Refusal>, Fault> {
        if let Some(reason) = access.read_only() {
            return Ok(Err(Refusal::ReadOnly(reason)));
        }
        let person = &access.caller().person;
        let _turn = self.queues.for_write(access.project()).await;
        let (mut tx, entry) = self.enter(access, Intent::Write, None, None).await?;
        if !entry.may_write {
            return Ok(Err(Refusal::ReadOnly(ReadOnly::Withdrawn)));
        }
        let Some(step) = tx.undo_step(person.id, seq).await? else {
            return tx.commit().await.map(|()| Ok(Undo::Nothing));
        };
        let actor = Actor::Person(person.clone());
        let turn = Turn::without_session(actor, entry.now).in_zone(&access.caller().zone);
        let rule =
            |facts: &_| crate::decide::aside(facts, false, || rules::undo(facts, &turn, &step));
        let decided = decide(&mut tx, &entry.head, &turn, rule).await?;
        if decided.is_ok() {
            tx.restore_ticks(person.id, &step).await?;
        }
        tx.drop_undo_step(person.id, step.change.seq).await?;
        Ok(Ok(match decided {
            Ok(changes) => {
                self.finish(tx, &Record::new(turn, changes)).await?;
                Undo::Done(step.change)
            }
            Err(refusal) => {
                tx.commit().await?;
                Undo::Refused(step.change, refusal)
            }
        }))
    }
}
