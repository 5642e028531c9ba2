//! Deliveries of projects' events to others' services.

mod manage;
mod reader;
mod sender;

use accounts::{Accounts, DirectoryDb};
use outbound::Outbound;

pub use reader::DeliveryReader;
pub use sender::Sender;

const MOST_WEBHOOKS: usize = 20;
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
