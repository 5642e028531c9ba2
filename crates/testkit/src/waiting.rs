//! Waiting for something without timing it: the limit only turns a hang into a failure.

use std::time::Duration;

use tokio::time::{sleep, timeout};

const PATIENCE: Duration = Duration::from_secs(30);

/// The future's result, which must come.
pub async fn soon<T>(what: &str, future: impl Future<Output = T>) -> T {
    timeout(PATIENCE, future).await.unwrap_or_else(|_| panic!("gave up waiting for {what}"))
}

/// Checks again and again until the check holds.
pub async fn eventually(what: &str, mut check: impl AsyncFnMut() -> bool) {
    soon(what, async {
        while !check().await {
            sleep(Duration::from_millis(20)).await;
        }
    })
    .await;
}
