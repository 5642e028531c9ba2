//! Deliveries of projects' events, and of orgs' audit entries, to others' services.

mod manage;
mod reader;
mod sender;

use accounts::{Accounts, DirectoryDb, manage::webhooks::MOST_WEBHOOKS};
use outbound::Outbound;

pub use manage::{NewWebhook, WebhookChange};
pub use reader::DeliveryReader;
pub use sender::Sender;

/// The purpose under which a signing secret is sealed.
const SEALED_AS: &str = "webhook secret";

#[derive(Clone)]
pub struct Webhooks {
    db: DirectoryDb,
    accounts: Accounts,
    outbound: Outbound,
}

impl Webhooks {
    pub fn new(db: DirectoryDb, accounts: Accounts, outbound: Outbound) -> Self {
        Self { db, accounts, outbound }
    }
}
