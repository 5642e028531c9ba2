//! Changes to webhooks.

use async_graphql::{Context, ID, Object, SimpleObject};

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

#[Object]
impl Webhooks {
    /// Sends the events of one project, or of all, to a URL.
    async fn create_webhook(
        &self,
        ctx: &Context<'_>,
        org: String,
        url: String,
        project: Option<String>,
    ) -> Fallible<NewWebhookSecret> {
        let visit = Visit::of(ctx);
        let org = visit.org(&org).await?;
        let (webhook, secret) = visit.webhooks().create(&org, &url, project.as_deref()).await?;
        let (secret, webhook) = (secret.expose().to_owned(), Webhook::alone(&org, webhook));
        Ok(Some(NewWebhookSecret { secret, webhook }))
    }

    /// Changes a webhook's URL, or switches it off or on. While it is off, nothing is queued for it.
    async fn update_webhook(
        &self,
        ctx: &Context<'_>,
        org: String,
        id: ID,
        url: Option<String>,
        enabled: Option<bool>,
    ) -> Fallible<Webhook> {
        let visit = Visit::of(ctx);
        let (org, id) = (visit.org(&org).await?, number(&id, "webhook")?);
        let webhook = visit.webhooks().update(&org, id, url.as_deref(), enabled).await?;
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
