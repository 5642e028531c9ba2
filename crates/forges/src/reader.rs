//! Has each mapped repository look at the ticks of its project.

use jobs::LogReader;
use lists::{Event, Kind, What};
use store::{Fault, ProjectTx, log_cursors::Reader};

use crate::refresh::{Refresh, queue};

pub(crate) struct TickReader;

impl LogReader for TickReader {
    const READER: Reader = Reader::OfRepositories;

    type Found = ();

    fn concerns(event: &Event) -> bool {
        use What::{CountedDone, Git, LateEvidence, TickRestored, Ticked};
        let is_task = event.item.as_ref().is_some_and(|item| item.key.list.kind() == Kind::Task);
        is_task
            && matches!(
                event.what,
                Ticked { .. }
                    | TickRestored { .. }
                    | Git { .. }
                    | CountedDone
                    | LateEvidence { .. }
            )
    }

    async fn read(
        &self,
        tx: &mut ProjectTx,
        repository: i64,
        events: &[Event],
    ) -> Result<(), Fault> {
        let tasks = Vec::from_iter(
            events.iter().flat_map(|event| &event.item).map(|item| Refresh::Task(item.key.id)),
        );
        queue(tx, repository, tasks, false).await
    }
}
