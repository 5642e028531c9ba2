//! The OAuth 2.1 authorisation server, below its doors.
//!
//! The `oauth` crate serves the endpoints that apps call, and `board` the pages that people see.
//! An app arrives (`clients`, `documents`), a person approves it (`consent`, by way of `authorize`
//! or `device`), and it trades its code for tokens (`exchange`).

mod authorize;
mod clients;
mod connections;
mod consent;
mod device;
mod documents;
mod exchange;
mod known_clients;
mod protocol;
mod redirects;

use accounts::{Accounts, DirectoryDb, access_tokens, manage::Connection};
use outbound::Outbound;

pub use accounts::access_tokens::Resource;
pub use authorize::{Authorization, Unfit};
pub use consent::{Approval, Ask};
pub use device::{DeviceRequest, DeviceStart};
pub use exchange::{ClientClaim, DEVICE_GRANT, Tokens};
pub use protocol::{Code, Denial, Failure, Parameters};
pub use redirects::Destination;

/// How long what an app's metadata document said is believed.
const FRESH_SECONDS: i64 = 3600;

#[derive(Clone)]
pub struct Grants {
    db: DirectoryDb,
    accounts: Accounts,
    outbound: Outbound,
    /// Lets apps name themselves by a URL, which the server has to be able to fetch.
    pub takes_client_documents: bool,
}

impl Grants {
    pub fn new(db: DirectoryDb, accounts: Accounts, outbound: Outbound) -> Self {
        Self { db, accounts, outbound, takes_client_documents: true }
    }

    pub fn accounts(&self) -> &Accounts {
        &self.accounts
    }
}
