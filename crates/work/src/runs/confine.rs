//! A run works on the task that it was released for. Left to its habits, an agent would claim the next.

use accounts::Access;
use lists::{Change, Command, Refusal, What};

use super::surroundings::Surroundings;
use crate::{Fault, Work};

impl Work {
    /// Lets a run claim only its task, and what it has added itself.
    pub(crate) async fn confine(
        &self,
        access: &Access,
        command: Command,
    ) -> Result<Result<Command, Refusal>, Fault> {
        let named = match &command {
            Command::Write(change) => match **change {
                Change::Claim { key, .. } => key.map(|it| it.key.id),
                Change::ClaimAmong(_) => None,
                _ => return Ok(Ok(command)),
            },
            Command::Read(_) => return Ok(Ok(command)),
        };
        let mut tx = self.open(access).await?;
        let run = tx.run_with(access.caller().credential).await?;
        let run = run.ok_or_else(|| Fault::corrupt("a run's credential has no run"))?;
        let around = Surroundings::of(&mut tx, &run).await?;
        let task = &around.situation.task;
        let is_allowed = match named.filter(|&id| id != task.id) {
            Some(other) => (tx.events_of(&[other]).await?.first())
                .is_some_and(|it| it.what == What::Added && run.owns(it.actor.session())),
            None => named.is_some() || task.is_open(),
        };
        // A claim shows the task's text, which may have changed since the round began.
        let runner = tx.runners(run.host.as_ref().map(|host| host.id)).await?.pop();
        let trusts = runner.map(|it| it.profile.trusts).unwrap_or_default();
        let objection = around.objection(&mut tx, &run, &trusts).await?;
        tx.commit().await?;
        Ok(match (is_allowed, objection, named) {
            (false, ..) => Err(Refusal::invalid(format!(
                "This run is for {} alone, and other tasks get runs of their own. Once it is ticked, end your turn.",
                task.key()
            ))),
            (_, Some(_), _) => Err(Refusal::invalid(format!(
                "{} has new text that your human has not approved. End your turn; you will be resumed once they have.",
                task.key()
            ))),
            (.., Some(_)) => Ok(command),
            (.., None) => Ok(Change::Claim { key: Some(task.key().into()), force: false }.into()),
        })
    }
}
