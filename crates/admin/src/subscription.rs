//! Live readings of the logs. Each ends when its caller loses access, or the node drains.

use async_graphql::{Context, Subscription};
use async_stream::try_stream;
use futures::{Stream, StreamExt, TryStreamExt};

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
    ) -> Result<impl Stream<Item = async_graphql::Result<Event>> + use<>> {
        let visit = Visit::of(ctx);
        let place = visit.accounts().open_stream(&visit.caller)?;
        let access = visit.project(&org, &project).await?;
        let mut follower = visit.work.follow(&access, after.map(i64::from)).await?;
        let events = try_stream! {
            let _place = place;
            while let Some(events) = follower.next_events().await? {
                for event in &events {
                    yield Event::from(event);
                }
            }
        };
        Ok(events.map_err(|error: Error| error.into()))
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
        let (work, place) = (visit.work.clone(), visit.accounts().open_stream(&visit.caller)?);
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
        let drained = async move { work.drained().await };
        Ok(entries.map_err(|error: Error| error.into()).take_until(drained))
    }
}
