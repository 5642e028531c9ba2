//! Mail. It can't be taken back, so it waits longest.

use accounts::Accounts;
use async_trait::async_trait;
use chrono::TimeDelta;
use mail::Mail;
use serde_json::Value;

use super::{Delivery, Medium, Posted, Undelivered};
use crate::content::Entry;

pub const NAME: &str = "mail";

pub struct ByMail(pub Accounts);

#[async_trait]
impl Medium for ByMail {
    fn patience(&self) -> TimeDelta {
        TimeDelta::minutes(5)
    }

    fn label(&self, _: &Value) -> String {
        "After five minutes, if it still waits".into()
    }

    async fn post(&self, delivery: &Delivery<'_>) -> Result<Posted, Undelivered> {
        let refused = |why: &str| Undelivered::Refused(why.into());
        let to = delivery.email.ok_or_else(|| refused("Your address is not verified."))?.to_owned();
        let content = delivery.content;
        let subject = match &content.entries[..] {
            [only] => format!("{}: {}", content.heading, only.words),
            _ => content.heading.clone(),
        };
        let entry = |Entry { kind, words, link }: &Entry| format!("{kind}: {words}\n{link}\n\n");
        let mut body: String = content.entries.iter().map(entry).collect();
        if content.count > content.entries.len() {
            body += &format!("All {} of them: {}\n\n", content.count, content.link);
        }
        body += &format!(
            "You asked for these notices. To stop them: {}\n",
            self.0.url_of(addresses::NOTICE_SETTINGS)
        );
        match self.0.mailer().send(Mail { to, subject, body }, delivery.id).await? {
            true => Ok(Posted { reference: None, is_final: true }),
            false => Err(refused("The mail server refused your address.")),
        }
    }
}
