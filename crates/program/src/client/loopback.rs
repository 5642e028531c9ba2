//! Receives the browser's redirect at the end of a sign-in.

use std::collections::HashMap;
use std::time::Duration;

use anyhow::{Context, Result, anyhow};
use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::net::{TcpListener, TcpStream};
use tokio::time::timeout;

pub(super) struct Loopback(TcpListener);

impl Loopback {
    pub async fn open() -> Result<Self> {
        let listener = TcpListener::bind("127.0.0.1:0").await;
        listener.map(Self).context("can't listen on loopback; use `crewlist login --device`")
    }

    pub fn address(&self) -> Result<String> {
        Ok(format!("http://{}/callback", self.0.local_addr()?))
    }

    /// Waits for the redirect that carries `state`, and turns every other request away.
    pub async fn code(self, state: &str, issuer: &str) -> Result<String> {
        let wait = async {
            loop {
                let (mut stream, _) = self.0.accept().await?;
                // Browsers open connections that they never use.
                let query = timeout(Duration::from_secs(2), read_query(&mut stream)).await;
                let query = query.ok().flatten().unwrap_or_default();
                let has =
                    |name: &str, value: &str| query.get(name).is_some_and(|given| given == value);
                if !(has("state", state) && has("iss", issuer)) {
                    answer(
                        stream,
                        "400 Bad Request",
                        "This is not the sign-in that crewlist is waiting for.",
                    )
                    .await;
                } else if let Some(code) = query.get("code") {
                    answer(stream, "200 OK", "Signed in. You can close this tab.").await;
                    return Ok(code.clone());
                } else {
                    answer(stream, "200 OK", "Not signed in. You can close this tab.").await;
                    return Err(anyhow!("the sign-in was not approved"));
                }
            }
        };
        timeout(Duration::from_secs(600), wait)
            .await
            .context("nobody approved the sign-in in ten minutes")?
    }
}

async fn read_query(stream: &mut TcpStream) -> Option<HashMap<String, String>> {
    let mut lines = BufReader::new(stream.take(64 * 1024)).lines();
    let first = lines.next_line().await.ok()??;
    while !lines.next_line().await.ok()??.is_empty() {}
    let query = first.split(' ').nth(1)?.strip_prefix("/callback?")?;
    Some(url::form_urlencoded::parse(query.as_bytes()).into_owned().collect())
}

async fn answer(mut stream: TcpStream, status: &str, text: &str) {
    let head = format!("HTTP/1.1 {status}\r\nContent-Type: text/plain\r\nConnection: close");
    let response = format!("{head}\r\nContent-Length: {}\r\n\r\n{text}", text.len());
    stream.write_all(response.as_bytes()).await.ok();
}
