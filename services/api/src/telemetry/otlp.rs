//! Exporters for OTLP over HTTP, set up by the standard `OTEL_*` variables.

use std::{
    env,
    sync::atomic::{AtomicBool, Ordering::Relaxed},
    time::Duration,
};

use anyhow::Context;
use opentelemetry_http::{Bytes, HttpClient, HttpError, Request, Response};
use opentelemetry_otlp::{MetricExporter, SpanExporter, WithHttpConfig};
use tokio::runtime::Handle;

const TIMEOUT: Duration = Duration::from_secs(10);
const UNUSABLE: &str = "an OTEL_EXPORTER_OTLP_* setting is unusable";

pub(super) fn spans() -> anyhow::Result<Option<SpanExporter>> {
    let Some(client) = Client::for_signal("TRACES")? else { return Ok(None) };
    SpanExporter::builder().with_http().with_http_client(client).build().map(Some).context(UNUSABLE)
}

pub(super) fn metrics() -> anyhow::Result<Option<MetricExporter>> {
    let Some(client) = Client::for_signal("METRICS")? else { return Ok(None) };
    MetricExporter::builder()
        .with_http()
        .with_http_client(client)
        .build()
        .map(Some)
        .context(UNUSABLE)
}

/// The SDK exports from threads of its own, which hand each request to our runtime.
#[derive(Debug)]
struct Client {
    http: reqwest::Client,
    runtime: Handle,
    signal: &'static str,
    failing: AtomicBool,
}

impl Client {
    /// None unless the signal has an endpoint: the SDK alone would send to a default one.
    fn for_signal(signal: &'static str) -> anyhow::Result<Option<Self>> {
        let variable = |name: &str| env::var(name).ok().filter(|value| !value.is_empty());
        let setting = |name: &str| {
            variable(&format!("OTEL_EXPORTER_OTLP_{signal}_{name}"))
                .or_else(|| variable(&format!("OTEL_EXPORTER_OTLP_{name}")))
        };
        let is_off = variable("OTEL_SDK_DISABLED")
            .is_some_and(|off| off.eq_ignore_ascii_case("true"))
            || variable(&format!("OTEL_{signal}_EXPORTER")).is_some_and(|name| name == "none");
        let Some(endpoint) = setting("ENDPOINT").filter(|_| !is_off) else { return Ok(None) };
        anyhow::ensure!(
            endpoint.starts_with("http://") || endpoint.starts_with("https://"),
            "OTEL_EXPORTER_OTLP_ENDPOINT must look like http://collector:4318"
        );
        anyhow::ensure!(
            setting("PROTOCOL").is_none_or(|protocol| protocol == "http/protobuf"),
            "OTEL_EXPORTER_OTLP_PROTOCOL can only be http/protobuf, usually on port 4318"
        );
        let timeout = setting("TIMEOUT").and_then(|millis| millis.parse().ok());
        let http =
            reqwest::Client::builder().timeout(timeout.map_or(TIMEOUT, Duration::from_millis));
        Ok(Some(Self {
            http: http.build()?,
            runtime: Handle::current(),
            signal,
            failing: false.into(),
        }))
    }

    /// Logs the first of a series of failures, and its end.
    fn note(&self, failure: Option<String>) {
        let signal = self.signal;
        match (self.failing.swap(failure.is_some(), Relaxed), failure) {
            (false, Some(cause)) => {
                tracing::warn!(
                    signal,
                    cause,
                    "telemetry is not sent. Check the collector and OTEL_EXPORTER_OTLP_*"
                );
            }
            (true, None) => tracing::info!(signal, "telemetry is sent again"),
            _ => {}
        }
    }
}

#[async_trait::async_trait]
impl HttpClient for Client {
    async fn send_bytes(&self, request: Request<Bytes>) -> Result<Response<Bytes>, HttpError> {
        let (http, request) = (self.http.clone(), request.try_into()?);
        let send = async move {
            let answer = http.execute(request).await?;
            let mut response = Response::new(Bytes::new());
            *response.status_mut() = answer.status();
            *response.headers_mut() = answer.headers().clone();
            *response.body_mut() = answer.bytes().await?;
            Ok(response)
        };
        // The address may hold a key.
        let sent = self.runtime.spawn(send).await?.map_err(reqwest::Error::without_url);
        let sent = sent.map_err(anyhow::Error::from);
        self.note(match &sent {
            Ok(response) if response.status().is_success() => None,
            Ok(response) => Some(format!("the collector answered {}", response.status())),
            Err(error) => Some(format!("{error:#}")),
        });
        Ok(sent?)
    }
}
