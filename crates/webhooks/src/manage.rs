//! Adding, changing and inspecting webhooks.

use accounts::manage::WebhookFilter;
use accounts::{
    Error, Fault, OrgRole, Refusal, Secret,
    manage::{Delivery, OrgAccess, Webhook, known_project, webhooks::audit_entry},
};
use base64::{Engine, prelude::BASE64_STANDARD};
use lists::{EventFilter, List, ProjectId};
use store::{Directory, manage::MadeRow};

use crate::{MOST_WEBHOOKS, SEALED_AS, Webhooks};

#[derive(Default)]
pub struct NewWebhook<'a> {
    pub url: &'a str,
    /// A slug. Without one, it gets the events of all projects.
    pub project: Option<&'a str>,
    pub filter: WebhookFilter,
}

/// What is left out stays as it is.
#[derive(Default)]
pub struct WebhookChange<'a> {
    pub url: Option<&'a str>,
    pub enabled: Option<bool>,
    pub types: Option<Vec<String>>,
    pub lists: Option<Vec<String>>,
}

impl Webhooks {
    /// Oldest first.
    pub async fn all(&self, access: &OrgAccess) -> Result<Vec<Webhook>, Error> {
        Ok(self.db.view(access, OrgRole::Admin).await?.webhooks().await?)
    }

    /// The signing secret is shown this once.
    pub async fn create(
        &self,
        access: &OrgAccess,
        NewWebhook { url, project, filter }: NewWebhook<'_>,
    ) -> Result<(Webhook, Secret), Error> {
        let (mut directory, access) = self.db.alter(access, OrgRole::Admin).await?;
        let url = self.receiver(url)?;
        let project = project_id(&mut directory, &access, project).await?;
        if directory.webhooks().await?.len() >= MOST_WEBHOOKS {
            let text =
                format!("An organisation can have {MOST_WEBHOOKS} webhooks. Delete one first.");
            return Err(Refusal::LimitReached(text).into());
        }
        let filter = checked(&mut directory, project, filter).await?;
        let (secret, sealed) = self.new_secret()?;
        let id = directory.insert_webhook(&url, project, &filter, &sealed).await?;
        directory.start_webhook_cursors(id).await?;
        directory.record_maker(MadeRow::Webhook(id), access.caller().credential).await?;
        let webhook = known_webhook(&mut directory, id).await?;
        self.commit_webhook(directory, &access, "webhook.create", &webhook).await?;
        Ok((webhook, secret))
    }

    /// Signs with a new secret from now on, which is shown this once.
    pub async fn renew_secret(
        &self,
        access: &OrgAccess,
        id: i64,
    ) -> Result<(Webhook, Secret), Error> {
        let (mut directory, access) = self.db.alter(access, OrgRole::Admin).await?;
        let (secret, sealed) = self.new_secret()?;
        directory.set_webhook_secret(id, &sealed).await?;
        let webhook = known_webhook(&mut directory, id).await?;
        self.commit_webhook(directory, &access, "webhook.renew_secret", &webhook).await?;
        Ok((webhook, secret))
    }

    /// While it is off, nothing is queued.
    pub async fn update(
        &self,
        access: &OrgAccess,
        id: i64,
        WebhookChange { url, enabled, types, lists }: WebhookChange<'_>,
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
        if types.is_some() || lists.is_some() {
            let (old, project) = (
                webhook.filter.events.clone(),
                project_id(&mut directory, &access, webhook.project.as_deref()).await?,
            );
            let events = EventFilter {
                types: types.unwrap_or(old.types),
                lists: lists.unwrap_or(old.lists),
            };
            webhook.filter =
                checked(&mut directory, project, WebhookFilter { events, ..webhook.filter })
                    .await?;
        }
        if let Some(enabled) = enabled {
            if enabled && webhook.is_incomplete {
                let text = "An import brought this webhook, without its secret. Give it its whole URL and a new secret first.";
                return Err(Refusal::invalid(text).into());
            }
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

    /// And its sealed form.
    fn new_secret(&self) -> Result<(Secret, Vec<u8>), Fault> {
        let key: [u8; 32] = rand::random();
        let secret = format!("whsec_{}", BASE64_STANDARD.encode(key)).into();
        Ok((secret, self.accounts.secret_key().seal(SEALED_AS, &key)?))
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

async fn project_id(
    directory: &mut Directory,
    access: &OrgAccess,
    slug: Option<&str>,
) -> Result<Option<ProjectId>, Error> {
    let Some(slug) = slug else { return Ok(None) };
    Ok(Some(known_project(directory, access, slug).await?.id))
}

async fn checked(
    directory: &mut Directory,
    project: Option<ProjectId>,
    filter: WebhookFilter,
) -> Result<WebhookFilter, Error> {
    let mut lists = List::built_in().to_vec();
    lists.extend(
        directory.org_lists(project).await?.into_iter().filter(|list| !list.letter.is_built_in()),
    );
    let events =
        filter.events.checked(&lists, project.is_some()).map_err(|refusal| match refusal {
            lists::Refusal::Invalid(text) => Refusal::Invalid(text),
            lists::Refusal::UnknownList { asked, .. } => Refusal::not_found("list", &asked),
            other => Refusal::invalid(other.code()),
        })?;
    if filter.audit_log && (project.is_some() || events != EventFilter::default()) {
        let text = "A webhook for the audit log gets all of it, and no project's events. Leave out the project, types and lists.";
        return Err(Refusal::invalid(text).into());
    }
    Ok(WebhookFilter { events, ..filter })
}

async fn known_webhook(directory: &mut Directory, id: i64) -> Result<Webhook, Error> {
    let found = directory.webhooks().await?.into_iter().find(|webhook| webhook.id == id);
    Ok(found.ok_or_else(|| Refusal::not_found("webhook", &id.to_string()))?)
}
