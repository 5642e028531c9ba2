//! How a webhook is named in the audit log and in mail, and how many there may be.

use serde_json::json;
use store::directory::{Author, NewAuditEntry};
use url::Url;

use super::Webhook;

/// In one org.
pub const MOST_WEBHOOKS: usize = 20;

pub fn audit_entry(by: Author, action: &'static str, webhook: &Webhook) -> NewAuditEntry {
    let details =
        json!({ "id": webhook.id.to_string(), "enabled": webhook.disabled_reason.is_none() });
    by.did(action, host(webhook)).with(details)
}

/// What a webhook is called in logs and mail, since the rest of a URL is often a secret.
pub(super) fn host(webhook: &Webhook) -> String {
    let url = Url::parse(&webhook.url).ok();
    url.as_ref().and_then(Url::host_str).unwrap_or_default().to_owned()
}
