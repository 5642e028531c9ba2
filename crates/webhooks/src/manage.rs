//! Adding, changing and inspecting webhooks.

use accounts::{
    Error, Fault, OrgRole, Refusal, Secret,
    manage::{Delivery, OrgAccess, Webhook, known_project, webhooks::audit_entry},
};
use base64::{Engine, prelude::BASE64_STANDARD};
use store::{Directory, manage::MadeRow};

use crate::{MOST_WEBHOOKS, SEALED_AS, Webhooks};

impl Webhooks {
    /// Oldest first.
    pub async fn all(&self, access: &OrgAccess) -> Result<Vec<Webhook>, Error> {
        Ok(self.db.view(access, OrgRole::Admin).await?.webhooks().await?)
    }

    /// Sends the events of one project, or of all, to `url`. The signing secret is shown this once.
    pub async fn create(
        &self,
        access: &OrgAccess,
        url: &str,
        project: Option<&str>,
    ) -> Result<(Webhook, Secret), Error> {
        let (mut directory, access) = self.db.alter(access, OrgRole::Admin).await?;
        let url = self.receiver(url)?;
        let project = match project {
            Some(slug) => Some(known_project(&mut directory, &access, slug).await?.id),
            None => None,
        };
        if directory.webhooks().await?.len() >= MOST_WEBHOOKS {
            let text =
                format!("An organisation can have {MOST_WEBHOOKS} webhooks. Delete one first.");
            return Err(Refusal::LimitReached(text).into());
        }
        let key: [u8; 32] = rand::random();
        let sealed = self.accounts.secret_key().seal(SEALED_AS, &key)?;
        let id = directory.insert_webhook(&url, project, &sealed).await?;
        directory.start_webhook_cursors(id).await?;
        directory.record_maker(MadeRow::Webhook(id), access.caller().credential).await?;
        let webhook = known_webhook(&mut directory, id).await?;
        self.commit_webhook(directory, &access, "webhook.create", &webhook).await?;
        Ok((webhook, format!("whsec_{}", BASE64_STANDARD.encode(key)).into()))
    }

    /// Changes the URL, or switches the webhook off or on. While it is off, nothing is queued.
    pub async fn update(
        &self,
        access: &OrgAccess,
        id: i64,
        url: Option<&str>,
        enabled: Option<bool>,
    ) -> Result<Webhook, Error> {
        let (mut directory, access) = self.db.alter(access, OrgRole::Admin).await?;
        let mut webhook =
            Webhook { failing_since: None, ..known_webhook(&mut directory, id).await? };
        if let Some(url) = url.map(|url| self.receiver(url)).transpose()?
            && url != webhook.url
        {
            webhook.url = url;
            directory.record_maker(MadeRow::Webhook(id), access.caller().credential).await?;
        }
        if let Some(enabled) = enabled {
            if enabled && webhook.disabled_reason.is_some() {
                directory.start_webhook_cursors(id).await?;
            }
            webhook.disabled_reason =
                (!enabled).then(|| format!("{} switched it off.", access.caller().person.name));
        }
        directory.update_webhook(&webhook).await?;
        self.commit_webhook(directory, &access, "webhook.update", &webhook).await?;
        Ok(webhook)
    }

    pub async fn delete(&self, access: &OrgAccess, id: i64) -> Result<(), Error> {
        let (mut directory, access) = self.db.alter(access, OrgRole::Admin).await?;
        let webhook = known_webhook(&mut directory, id).await?;
        directory.delete_webhook(id).await?;
        Ok(self.commit_webhook(directory, &access, "webhook.delete", &webhook).await?)
    }

    /// For each of these webhooks, up to `limit` deliveries older than `before`, newest first.
    pub async fn deliveries(
        &self,
        access: &OrgAccess,
        webhooks: &[i64],
        before: Option<i64>,
        limit: u16,
    ) -> Result<Vec<Delivery>, Error> {
        let mut directory = self.db.view(access, OrgRole::Admin).await?;
        Ok(directory.deliveries(webhooks, before, limit.into()).await?)
    }

    /// Sends a delivery again now, under the same id.
    pub async fn redeliver(&self, access: &OrgAccess, id: i64) -> Result<Delivery, Error> {
        let (mut directory, access) = self.db.alter(access, OrgRole::Admin).await?;
        directory.requeue_delivery(id).await?;
        let delivery = directory.delivery(id).await?;
        let delivery = delivery.ok_or_else(|| Refusal::not_found("delivery", &id.to_string()))?;
        let webhook = known_webhook(&mut directory, delivery.webhook).await?;
        if webhook.disabled_reason.is_some() {
            return Err(Refusal::invalid("Its webhook is switched off. Switch it on first.").into());
        }
        self.commit_webhook(directory, &access, "webhook.redeliver", &webhook).await?;
        Ok(delivery)
    }

    fn receiver(&self, url: &str) -> Result<String, Refusal> {
        self.outbound.check(url).map(String::from).map_err(|why| Refusal::Invalid(why.to_string()))
    }

    async fn commit_webhook(
        &self,
        mut directory: Directory,
        access: &OrgAccess,
        action: &'static str,
        webhook: &Webhook,
    ) -> Result<(), Fault> {
        directory
            .audit(access.org().id, &audit_entry(access.caller().author(), action, webhook))
            .await?;
        self.db.commit(directory).await
    }
}

async fn known_webhook(directory: &mut Directory, id: i64) -> Result<Webhook, Error> {
    let found = directory.webhooks().await?.into_iter().find(|webhook| webhook.id == id);
    Ok(found.ok_or_else(|| Refusal::not_found("webhook", &id.to_string()))?)
}
