//! Webhooks and their deliveries.

use std::sync::Arc;

use accounts::manage::{self, OrgAccess};
use async_graphql::{ComplexObject, Context, Enum, ID, SimpleObject};
use lists::Time;
use tokio::sync::OnceCell;

use crate::{
    error::Result,
    limits::LARGEST_PAGE,
    paging::{CountedPage, Page, Paging, by_age},
    visit::Visit,
};

/// An address that is told of events, or of audit entries.
#[derive(SimpleObject)]
#[graphql(complex)]
pub(crate) struct Webhook {
    id: ID,
    url: String,
    /// The slug of the one project whose events it gets. Null if it gets all projects'.
    project: Option<String>,
    /// It gets the organisation's audit entries, and no project's events.
    audit_log: bool,
    /// The types of event that it gets. Empty for all.
    types: Vec<String>,
    /// The lists whose items' events it gets, by letter or name. Empty for all.
    lists: Vec<String>,
    enabled: bool,
    /// Why it is switched off.
    disabled_reason: Option<String>,
    /// The first failed attempt since the last delivery that arrived.
    failing_since: Option<Time>,
    created_at: Time,
    #[graphql(skip)]
    number: i64,
    #[graphql(skip)]
    loader: Arc<Loader>,
}

/// Shared by a page of webhooks: the first to be asked for its deliveries loads those of all.
struct Loader {
    org: OrgAccess,
    webhooks: Vec<i64>,
    newest: OnceCell<Result<Vec<manage::Delivery>>>,
}

impl Loader {
    fn new(org: &OrgAccess, webhooks: &[manage::Webhook]) -> Arc<Self> {
        let webhooks = webhooks.iter().map(|webhook| webhook.id).collect();
        Arc::new(Self { org: org.clone(), webhooks, newest: OnceCell::new() })
    }
}

impl Webhook {
    pub fn page(org: &OrgAccess, paging: &Paging, all: Vec<manage::Webhook>) -> CountedPage<Self> {
        let cut = paging.cut(all, |webhook| by_age(webhook.created_at, webhook.id));
        let loader = Loader::new(org, &cut.entries);
        cut.into_page(|webhook| Self::new(webhook, loader.clone()))
    }

    pub fn alone(org: &OrgAccess, webhook: manage::Webhook) -> Self {
        let loader = Loader::new(org, std::slice::from_ref(&webhook));
        Self::new(webhook, loader)
    }

    fn new(webhook: manage::Webhook, loader: Arc<Loader>) -> Self {
        Self {
            id: webhook.id.into(),
            url: webhook.url,
            project: webhook.project,
            audit_log: webhook.filter.audit_log,
            types: webhook.filter.events.types,
            lists: webhook.filter.events.lists,
            enabled: webhook.disabled_reason.is_none(),
            disabled_reason: webhook.disabled_reason,
            failing_since: webhook.failing_since,
            created_at: webhook.created_at,
            number: webhook.id,
            loader,
        }
    }
}

#[ComplexObject]
impl Webhook {
    /// Newest first. They are kept for 30 days.
    async fn deliveries(
        &self,
        ctx: &Context<'_>,
        first: Option<i32>,
        after: Option<String>,
    ) -> Result<Page<Delivery>> {
        let (visit, paging) = (Visit::of(ctx), Paging::new(first, after)?);
        let Loader { org, webhooks, newest } = &*self.loader;
        let before = paging.after()?;
        let load =
            || visit.load(visit.webhooks().deliveries(org, webhooks, before, LARGEST_PAGE + 1));
        // A cursor belongs to one webhook, so only first pages are worth sharing.
        let deliveries = match before {
            None => newest.get_or_init(load).await.clone()?,
            Some(_) => load().await?,
        };
        let own = deliveries.into_iter().filter(|delivery| delivery.webhook == self.number);
        Ok(paging.page(own.map(|delivery| (delivery.id.to_string(), delivery.into()))))
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Enum)]
#[graphql(remote = "manage::DeliveryState")]
enum DeliveryState {
    Pending,
    Delivered,
    /// Given up on. It can be sent again with `redeliverWebhook`.
    Failed,
}

/// One event on its way to one webhook.
#[derive(SimpleObject)]
pub(crate) struct Delivery {
    /// Its `webhook-id` header is `msg_` and this.
    id: ID,
    /// The slug of the event's project. Empty for an audit entry.
    project: String,
    /// The event's number in that project's log.
    seq: i64,
    state: DeliveryState,
    attempts: i32,
    /// The HTTP status of the last attempt, if it got an answer.
    status: Option<i32>,
    /// What went wrong in the last attempt.
    error: Option<String>,
    created_at: Time,
    attempted_at: Option<Time>,
}

impl From<manage::Delivery> for Delivery {
    fn from(delivery: manage::Delivery) -> Self {
        Self {
            id: delivery.id.into(),
            project: delivery.project.unwrap_or_default(),
            seq: delivery.seq,
            state: delivery.state.into(),
            attempts: delivery.attempts,
            status: delivery.status,
            error: delivery.error,
            created_at: delivery.created_at,
            attempted_at: delivery.attempted_at,
        }
    }
}
