//! A command without a session: a signed-in person's, or anyone's read. It hears no news.

use accounts::Access;
use lists::{Actor, Change, Command, Key, Outcome, Refusal, Seq, Shown, rules::Turn};
use store::Record;

use crate::{
    Fault, Work,
    call::{intent, perform, permit},
};

impl Work {
    pub async fn act(
        &self,
        access: &Access,
        command: impl Into<Command>,
    ) -> Result<Result<Outcome, Refusal>, Fault> {
        Ok(self.act_as_shown(access, command.into(), None, None).await?.map(|(outcome, _)| outcome))
    }

    /// Like [`Self::act`], but refused as stale unless the item is still as it was shown.
    /// `agreed` is the token of the side effects that the person has seen. Also gives the number
    /// by which [`Self::undo`] takes the change back.
    pub async fn act_as_shown(
        &self,
        access: &Access,
        command: Command,
        shown: Option<(Key, Shown)>,
        agreed: Option<&str>,
    ) -> Result<Result<(Outcome, Option<Seq>), Refusal>, Fault> {
        let caller = access.caller();
        if matches!(command, Command::Write(_))
            && !caller.is_human()
            && access.read_only().is_none()
        {
            return Ok(Err(Refusal::invalid("A change by a token needs a session.")));
        }
        self.act_as(Actor::Person(caller.person.clone()), access, command, shown, agreed).await
    }

    /// A tap away from the board: on a notice's button, or in a chat's card. Its door has found out who
    /// the `actor` is.
    pub async fn act_on_tap(
        &self,
        actor: Actor,
        access: &Access,
        change: Change,
        shown: (Key, Shown),
    ) -> Result<Result<Outcome, Refusal>, Fault> {
        let done = self.act_as(actor, access, change.into(), Some(shown), None).await?;
        Ok(done.map(|(outcome, _)| outcome))
    }

    pub(crate) async fn act_as(
        &self,
        actor: Actor,
        access: &Access,
        command: Command,
        shown: Option<(Key, Shown)>,
        agreed: Option<&str>,
    ) -> Result<Result<(Outcome, Option<Seq>), Refusal>, Fault> {
        let command = match permit(access, command) {
            Ok(command) => command,
            Err(refusal) => return Ok(Err(refusal)),
        };
        let _ticket = self.queues.join(access.project(), &command).await?;
        let (mut tx, entry) = self.enter(access, intent(&command), None, None).await?;
        let turn = Turn::without_session(actor, entry.now).in_zone(&access.caller().zone);
        if let Err(stale) = crate::decide::as_shown(&mut tx, &entry.head, &turn, shown).await? {
            return tx.commit().await.map(|()| Err(stale));
        }
        let (result, changes) = perform(&mut tx, &entry, &turn, &command, false).await?;
        if !changes.side_effects.are_agreed_to(agreed) {
            return tx.commit().await.map(|()| Err(Refusal::Unconfirmed(changes.side_effects)));
        }
        if let Some(step) = &changes.undo {
            tx.push_undo_step(access.caller().person.id, step).await?;
        }
        let record = Record::new(turn, changes);
        self.finish(tx, &record).await?;
        let undoable = record.changes.undo.filter(|step| !step.is_final());
        Ok(result.map(|outcome| (outcome, undoable.map(|step| step.change.seq))))
    }
}
