//! The operations on a project: load, decide, write, log.

use std::time::Duration;

use accounts::Accounts;
use tokio_util::sync::CancellationToken;

#[derive(Clone, Copy, Debug)]
pub struct Options {
    /// How long a session may be quiet before its claims are let go.
    pub lease: Duration,
    /// How often the node looks for what the bus did not tell it.
    pub poll: Duration,
}

#[derive(Clone)]
pub struct Work {
    accounts: Accounts,
    options: Options,
    draining: CancellationToken,
}

impl Work {
    pub fn new(accounts: Accounts, options: Options) -> Self {
        Self { accounts, options, draining: CancellationToken::new() }
    }

    pub fn accounts(&self) -> &Accounts {
        &self.accounts
    }

    pub fn options(&self) -> Options {
        self.options
    }

    /// Makes every wait return and every stream end, now and from now on.
    pub fn drain(&self) {
        self.draining.cancel();
    }

    /// Runs until `stop`.
    pub async fn run(&self, stop: CancellationToken) {
        stop.cancelled().await;
    }
}
