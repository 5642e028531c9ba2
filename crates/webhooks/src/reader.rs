//! Queues a delivery of each event to each webhook that wants it.

use jobs::LogReader;
use lists::Event;
use store::{Fault, ProjectTx, log_cursors::Reader};

use crate::sender::Deliver;

pub struct DeliveryReader;

impl LogReader for DeliveryReader {
    const READER: Reader = Reader::OfWebhooks;

    type Found = ();

    fn concerns(_: &Event) -> bool {
        true
    }

    async fn read(&self, tx: &mut ProjectTx, webhook: i64, events: &[Event]) -> Result<(), Fault> {
        let Some((filter, lists)) = tx.webhook_filter(webhook).await? else { return Ok(()) };
        let events: Vec<_> = events
            .iter()
            .filter(|event| filter.passes(event, &lists))
            .map(|event| event.seq)
            .collect();
        let jobs: Vec<_> =
            tx.add_deliveries(webhook, &events).await?.into_iter().map(Deliver).collect();
        jobs::enqueue_all(tx, &jobs, Some(webhook), None).await
    }
}
