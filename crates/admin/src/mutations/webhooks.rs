//! Changes to webhooks.

use accounts::manage::WebhookFilter;
use async_graphql::{Context, ID, Object, SimpleObject};
use webhooks::{NewWebhook, WebhookChange};

use crate::{
    error::Fallible,
    objects::{Delivery, Webhook},
    paging::number,
    visit::Visit,
};

#[derive(Default)]
pub(super) struct Webhooks;

#[derive(SimpleObject)]
struct NewWebhookSecret {
    /// `whsec_…`, for checking signatures. Shown only now.
    secret: String,
    webhook: Webhook,
}

#[expect(clippy::too_many_arguments, reason = "they are the schema's")]
#[Object]
impl Webhooks {
    /// Sends the events of one project or of all, or else the audit log, to a URL.
    async fn create_webhook(
        &self,
        ctx: &Context<'_>,
        org: String,
        url: String,
        project: Option<String>,
        #[graphql(default, desc = "Only events of these types.")] types: Vec<String>,
        #[graphql(default, desc = "Only events of items in these lists.")] lists: Vec<String>,
        #[graphql(default, desc = "Sends audit entries in place of events.")] audit_log: bool,
    ) -> Fallible<NewWebhookSecret> {
        let visit = Visit::of(ctx);
        let org = visit.org(&org).await?;
        let filter = WebhookFilter { audit_log, events: lists::EventFilter { types, lists } };
        let new = NewWebhook { url: &url, project: project.as_deref(), filter };
        let (webhook, secret) = visit.webhooks().create(&org, new).await?;
        let (secret, webhook) = (secret.expose().to_owned(), Webhook::alone(&org, webhook));
        Ok(Some(NewWebhookSecret { secret, webhook }))
    }

    /// Signs with a new secret from now on.
    async fn renew_webhook_secret(
        &self,
        ctx: &Context<'_>,
        org: String,
        id: ID,
    ) -> Fallible<NewWebhookSecret> {
        let visit = Visit::of(ctx);
        let (org, id) = (visit.org(&org).await?, number(&id, "webhook")?);
        let (webhook, secret) = visit.webhooks().renew_secret(&org, id).await?;
        Ok(Some(NewWebhookSecret {
            secret: secret.expose().to_owned(),
            webhook: Webhook::alone(&org, webhook),
        }))
    }

    /// Changes a webhook's URL or filter, or switches it off or on. While it is off, nothing is queued.
    async fn update_webhook(
        &self,
        ctx: &Context<'_>,
        org: String,
        id: ID,
        url: Option<String>,
        enabled: Option<bool>,
        types: Option<Vec<String>>,
        lists: Option<Vec<String>>,
    ) -> Fallible<Webhook> {
        let visit = Visit::of(ctx);
        let (org, id) = (visit.org(&org).await?, number(&id, "webhook")?);
        let webhook = visit
            .webhooks()
            .update(&org, id, WebhookChange { url: url.as_deref(), enabled, types, lists })
            .await?;
        Ok(Some(Webhook::alone(&org, webhook)))
    }

    async fn delete_webhook(&self, ctx: &Context<'_>, org: String, id: ID) -> Fallible<bool> {
        let visit = Visit::of(ctx);
        visit.webhooks().delete(&visit.org(&org).await?, number(&id, "webhook")?).await?;
        Ok(Some(true))
    }

    /// Sends a delivery again now, under the same `webhook-id`.
    async fn redeliver_webhook(
        &self,
        ctx: &Context<'_>,
        org: String,
        delivery: ID,
    ) -> Fallible<Delivery> {
        let visit = Visit::of(ctx);
        let (org, id) = (visit.org(&org).await?, number(&delivery, "delivery")?);
        Ok(Some(visit.webhooks().redeliver(&org, id).await?.into()))
    }
}
