//! Adding, changing and inspecting webhooks. `courier` sends them.

use base64::{Engine, prelude::BASE64_STANDARD};
use serde_json::json;
use store::{
    Directory,
    directory::{Author, NewAuditEntry},
    manage::MadeRow,
};
use url::Url;

use super::{Delivery, OrgAccess, Webhook, projects::known_project};
use crate::{Accounts, Error, Fault, OrgRole, Refusal, Secret, courier::SEALED_AS};

pub(crate) const MOST_WEBHOOKS: usize = 20;

impl Accounts {
    /// Oldest first.
    pub async fn webhooks(&self, access: &OrgAccess) -> Result<Vec<Webhook>, Error> {
        Ok(self.view(access, OrgRole::Admin).await?.webhooks().await?)
    }

    /// Sends the events of one project, or of all, to `url`. The signing secret is shown this once.
    pub async fn create_webhook(
        &self,
        access: &OrgAccess,
        url: &str,
        project: Option<&str>,
    ) -> Result<(Webhook, Secret), Error> {
        let (mut directory, access) = self.alter(access, OrgRole::Admin).await?;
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
        let sealed = self.options().secret_key.seal(SEALED_AS, &key)?;
        let id = directory.insert_webhook(&url, project, &sealed).await?;
        directory.record_maker(MadeRow::Webhook(id), access.caller().credential).await?;
        let webhook = known_webhook(&mut directory, id).await?;
        self.commit_webhook(directory, &access, "webhook.create", &webhook).await?;
        Ok((webhook, format!("whsec_{}", BASE64_STANDARD.encode(key)).into()))
    }

    /// Changes the URL, or switches the webhook off or on. While it is off, nothing is queued.
    pub async fn update_webhook(
        &self,
        access: &OrgAccess,
        id: i64,
        url: Option<&str>,
        enabled: Option<bool>,
    ) -> Result<Webhook, Error> {
        let (mut directory, access) = self.alter(access, OrgRole::Admin).await?;
        let mut webhook =
            Webhook { failing_since: None, ..known_webhook(&mut directory, id).await? };
        if let Some(url) = url.map(|url| self.receiver(url)).transpose()?
            && url != webhook.url
        {
            webhook.url = url;
            directory.record_maker(MadeRow::Webhook(id), access.caller().credential).await?;
        }
        if let Some(enabled) = enabled {
            webhook.disabled_reason =
                (!enabled).then(|| format!("{} switched it off.", access.caller().person.name));
        }
        directory.update_webhook(&webhook).await?;
        self.commit_webhook(directory, &access, "webhook.update", &webhook).await?;
        Ok(webhook)
    }

    pub async fn delete_webhook(&self, access: &OrgAccess, id: i64) -> Result<(), Error> {
        let (mut directory, access) = self.alter(access, OrgRole::Admin).await?;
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
        let mut directory = self.view(access, OrgRole::Admin).await?;
        Ok(directory.deliveries(webhooks, before, limit.into()).await?)
    }

    /// Sends a delivery again now, under the same id.
    pub async fn redeliver(&self, access: &OrgAccess, id: i64) -> Result<Delivery, Error> {
        let (mut directory, access) = self.alter(access, OrgRole::Admin).await?;
        directory.requeue_delivery(id).await?;
        let delivery = directory.delivery(id).await?;
        let delivery = delivery.ok_or_else(|| Refusal::not_found("delivery", &id.to_string()))?;
        let webhook = known_webhook(&mut directory, delivery.webhook).await?;
        if webhook.disabled_reason.is_some() {
            return Err(Refusal::invalid("Its webhook is switched off. Switch it on first.").into());
        }
        self.commit_webhook(directory, &access, "webhook.redeliver", &webhook).await?;
        self.0.job_queued.notify_one();
        Ok(delivery)
    }

    fn receiver(&self, url: &str) -> Result<String, Refusal> {
        self.outbound()
            .check(url)
            .map(String::from)
            .map_err(|why| Refusal::Invalid(why.to_string()))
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
        self.commit(directory).await
    }
}

pub(crate) fn audit_entry(by: Author, action: &'static str, webhook: &Webhook) -> NewAuditEntry {
    let details =
        json!({ "id": webhook.id.to_string(), "enabled": webhook.disabled_reason.is_none() });
    by.did(action, host(webhook)).with(details)
}

/// What a webhook is called in logs and mail, since the rest of a URL is often a secret.
pub(super) fn host(webhook: &Webhook) -> String {
    let url = Url::parse(&webhook.url).ok();
    url.as_ref().and_then(Url::host_str).unwrap_or_default().to_owned()
}

async fn known_webhook(directory: &mut Directory, id: i64) -> Result<Webhook, Error> {
    let found = directory.webhooks().await?.into_iter().find(|webhook| webhook.id == id);
    Ok(found.ok_or_else(|| Refusal::not_found("webhook", &id.to_string()))?)
}
