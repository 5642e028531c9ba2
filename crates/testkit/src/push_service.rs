//! A stand-in for a browser and its push service, on loopback.

use std::sync::Arc;

use axum::{Router, body::Bytes, http::StatusCode, routing::post};
use base64::{Engine, prelude::BASE64_URL_SAFE_NO_PAD};
use serde_json::Value;
use tokio::{
    net::TcpListener,
    sync::{mpsc, watch},
};
use tokio_util::task::AbortOnDropHandle;
use web_push_native::p256::SecretKey;

use crate::soon;

const AUTH: [u8; 16] = [7; 16];

pub struct PushService {
    endpoint: String,
    key: Arc<SecretKey>,
    status: watch::Sender<Option<u16>>,
    pushes: mpsc::UnboundedReceiver<Value>,
    _task: AbortOnDropHandle<std::io::Result<()>>,
}

impl PushService {
    pub async fn start() -> Self {
        let key = Arc::new(SecretKey::from_slice(&[9; 32]).expect("a key"));
        let ((sender, pushes), (status, told)) =
            (mpsc::unbounded_channel(), watch::channel(Some(201)));
        let private = key.clone();
        let receive = async move |body: Bytes| {
            let plain =
                web_push_native::decrypt(body.into(), &private, &AUTH.into()).expect("our key");
            sender.send(serde_json::from_slice(&plain).expect("JSON")).ok();
            let status = told.clone().wait_for(Option::is_some).await.map_or(None, |it| *it);
            (
                StatusCode::from_u16(status.unwrap_or(500)).expect("a status"),
                [("retry-after", "90")],
            )
        };
        let listener = TcpListener::bind("127.0.0.1:0").await.expect("a free port");
        let endpoint = format!("http://{}/push", listener.local_addr().expect("its address"));
        let serve = axum::serve(listener, Router::new().route("/push", post(receive)));
        let _task = AbortOnDropHandle::new(tokio::spawn(serve.into_future()));
        Self { endpoint, key, status, pushes, _task }
    }

    /// As the board's script sends it.
    pub fn subscription(&self) -> [(&'static str, String); 3] {
        let public = BASE64_URL_SAFE_NO_PAD.encode(self.key.public_key().to_sec1_bytes());
        [
            ("endpoint", self.endpoint.clone()),
            ("p256dh", public),
            ("auth", BASE64_URL_SAFE_NO_PAD.encode(AUTH)),
        ]
    }

    /// Without a status it hangs. Any answer asks for a pause of 90 seconds.
    pub fn answer_with(&self, status: Option<u16>) {
        self.status.send_replace(status);
    }

    /// The next push that was sent, whatever it was answered.
    pub async fn next(&mut self) -> Value {
        soon("a push", self.pushes.recv()).await.expect("a running service")
    }

    pub fn is_empty(&self) -> bool {
        self.pushes.is_empty()
    }
}
