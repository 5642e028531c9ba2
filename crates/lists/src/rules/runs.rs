//! What a run's course writes to the log. No agent hears it.

use super::{Changes, Draft, Facts, Halt, Step, Turn};
use crate::run::Run;

pub fn log_runs(facts: &Facts, turn: &Turn, runs: &[Run]) -> Result<Changes, Halt> {
    let mut draft = Draft::new(facts, turn);
    draft.log_runs(runs)?;
    draft.into_changes()
}

/// `turn` is that of the run's session, which claims the task unless it is done.
pub fn begin_round(facts: &Facts, turn: &Turn, run: &Run) -> Result<Changes, Halt> {
    let mut draft = Draft::new(facts, turn);
    draft.need_items([run.task])?;
    let task = draft.item(run.task)?;
    if task.is_open() {
        draft.claim(Some(task.key().into()), false)?;
    }
    draft.log_runs(std::slice::from_ref(run))?;
    draft.into_changes()
}

impl Draft<'_> {
    fn log_runs(&mut self, runs: &[Run]) -> Step<()> {
        self.need_items(runs.iter().map(|run| run.task))?;
        for run in runs {
            self.log(Some(run.task), run.event()).audience = Some(Vec::new());
        }
        Ok(())
    }
}
