//! Live readings of the logs. Each ends when its caller loses access, or the node drains.

use async_graphql::{Context, Subscription};
use async_stream::{stream, try_stream};
use axum::http::StatusCode;
use futures::{FutureExt, Stream, StreamExt, stream::BoxStream};
use work::Work;

use crate::{
    error::{Error, Result},
    objects::{AuditEntry, Event},
    visit::Visit,
};

pub(crate) struct Subscription;

#[Subscription]
impl Subscription {
    /// A project's events, whichever node they happen on.
    async fn project_events(
        &self,
        ctx: &Context<'_>,
        org: String,
        project: String,
        #[graphql(desc = "Starts after the event with this `seq`; without it, from now on.")]
        after: Option<u32>,
        #[graphql(default, desc = "Only events of these types.")] types: Vec<String>,
        #[graphql(default, desc = "Only events of items in these lists.")] lists: Vec<String>,
    ) -> Result<impl Stream<Item = async_graphql::Result<Event>> + use<>> {
        let visit = Visit::of(ctx);
        let place = visit.accounts().open_stream(&visit.caller)?;
        let access = visit.project(&org, &project).await?;
        let filter =
            visit.work.event_filter(&access, &lists::EventFilter { types, lists }).await??;
        let mut follower = visit.work.follow(&access, after.map(i64::from)).await?;
        let events = try_stream! {
            let _place = place;
            while let Some(events) = follower.next_events().await? {
                for event in events.iter().filter(|event| filter.passes(event, &[])) {
                    yield Event::from(event);
                }
            }
        };
        Ok(until_drained(&visit.work, events))
    }

    /// An organisation's audit entries as they are written. For its admins.
    async fn audit_log(
        &self,
        ctx: &Context<'_>,
        org: String,
        #[graphql(desc = "Starts after the entry with this `seq`; without it, from now on.")]
        after: Option<u32>,
    ) -> Result<impl Stream<Item = async_graphql::Result<AuditEntry>> + use<>> {
        let visit = Visit::of(ctx);
        let place = visit.accounts().open_stream(&visit.caller)?;
        let access = visit.org(&org).await?;
        let mut follower = visit.accounts().follow_audit(&access, after.map(i64::from)).await?;
        let entries = try_stream! {
            let _place = place;
            loop {
                for entry in follower.next_entries().await? {
                    yield AuditEntry::from(entry);
                }
            }
        };
        Ok(until_drained(&visit.work, entries))
    }
}

/// A drain ends in an error, since a client would take a plain end to mean that there is no more.
fn until_drained<T: Send + 'static>(
    work: &Work,
    entries: impl Stream<Item = Result<T>> + Send + 'static,
) -> BoxStream<'static, async_graphql::Result<T>> {
    let work = work.clone();
    let answers = stream! {
        for await entry in entries.take_until(work.drained()) {
            yield entry;
        }
        if work.drained().now_or_never().is_some() {
            let message = "This node is stopping. Subscribe again, with the last `seq` as `after`.";
            yield Err(Error::new(StatusCode::SERVICE_UNAVAILABLE, "UNAVAILABLE", message));
        }
    };
    answers.map(|answer| answer.map_err(Into::into)).boxed()
}
