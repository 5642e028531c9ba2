//! Posts that are signed as Standard Webhooks says.

use std::time::UNIX_EPOCH;

use aws_lc_rs::hmac;
use base64::{Engine, prelude::BASE64_STANDARD};

use crate::{Failure, Outbound, Reply};

pub struct Signed<'a> {
    pub key: &'a [u8],
    /// The same in every attempt.
    pub id: &'a str,
    pub json: String,
}

impl Outbound {
    pub async fn post_signed(
        &self,
        url: &str,
        more_headers: &[(&str, &str)],
        Signed { key, id, json }: Signed<'_>,
    ) -> Result<Reply, Failure> {
        // The receiver compares this with its own clock, which knows nothing of the database's.
        let sent_at = UNIX_EPOCH.elapsed().unwrap_or_default().as_secs().to_string();
        let signed = format!("{id}.{sent_at}.{json}");
        let tag = hmac::sign(&hmac::Key::new(hmac::HMAC_SHA256, key), signed.as_bytes());
        let signature = format!("v1,{}", BASE64_STANDARD.encode(tag));
        let headers = [
            ("content-type", "application/json"),
            ("webhook-id", id),
            ("webhook-timestamp", &sent_at),
            ("webhook-signature", &signature),
        ];
        self.post(url, &[&headers, more_headers].concat(), json.into_bytes()).await
    }
}
