//! A stand-in for a GitHub Enterprise Server, on loopback.
//!
//! Its objects and deliveries are GitHub's published examples, from `@octokit/webhooks-examples`, with
//! only the values changed that a test is about. It sends no delivery by itself.

mod api;
mod hub;

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use aws_lc_rs::hmac;
pub use hub::{Delivery, Hub};
use regex::Regex;
use reqwest::{Client, RequestBuilder};
use tokio::net::TcpListener;
use tokio_util::task::AbortOnDropHandle;

use crate::{Answer, http};

pub struct GitHub {
    pub url: String,
    hub: Arc<Mutex<Hub>>,
    http: Client,
    _task: AbortOnDropHandle<std::io::Result<()>>,
}

impl GitHub {
    pub async fn start() -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").await.expect("a free port");
        let url = format!("http://{}", listener.local_addr().expect("its address"));
        let hub = Arc::new(Mutex::new(Hub::new(&url)));
        let serve = axum::serve(listener, api::router(hub.clone()));
        Self {
            url,
            hub,
            http: http(),
            _task: AbortOnDropHandle::new(tokio::spawn(serve.into_future())),
        }
    }

    pub fn hub(&self) -> MutexGuard<'_, Hub> {
        self.hub.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Does what a browser does at a connection's `setupUrl`, up to the address with which GitHub sends
    /// the admin back from installing.
    pub async fn install(&self, setup_url: &str, cookie: &str) -> String {
        let page = Answer::to(self.http.get(setup_url).header("cookie", cookie)).await.ok();
        let form = Regex::new(r#"action="([^"]+)".*?name="manifest" value="([^"]+)""#);
        let form = form
            .expect("a regex")
            .captures(page.as_str().expect("a page"))
            .expect("the manifest's form");
        let manifest = [("manifest", form[2].replace("&quot;", "\""))];
        let onward = async |request: RequestBuilder| {
            let answer = Answer::to(request.header("cookie", cookie)).await;
            assert_eq!(answer.status, 303, "{}", answer.body);
            answer.header("location").to_owned()
        };
        let made = onward(self.http.post(&form[1]).form(&manifest)).await;
        let install = onward(self.http.get(made)).await;
        onward(self.http.get(install)).await
    }

    /// The whole way.
    pub async fn connect(&self, setup_url: &str, cookie: &str) {
        let back = self.http.get(self.install(setup_url, cookie).await);
        let answer = Answer::to(back.header("cookie", cookie)).await;
        assert_eq!(answer.status, 303, "{}", answer.body);
    }

    /// Gives the answer's status.
    pub async fn deliver(&self, delivery: &Delivery) -> u16 {
        let url = self.hub().hook_url();
        self.deliver_to(&url, api::WEBHOOK_SECRET, delivery).await
    }

    pub async fn deliver_to(
        &self,
        url: &str,
        secret: &str,
        Delivery { event, body }: &Delivery,
    ) -> u16 {
        let tag =
            hmac::sign(&hmac::Key::new(hmac::HMAC_SHA256, secret.as_bytes()), body.as_bytes());
        let request = self
            .http
            .post(url)
            .header("x-github-event", event)
            .header("content-type", "application/json");
        let request = request.header("x-hub-signature-256", format!("sha256={}", hex::encode(tag)));
        Answer::to(request.body(body.clone())).await.status
    }
}
