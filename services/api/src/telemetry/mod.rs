//! Logs, traces and metrics.
//!
//! All three are readings of `tracing`'s spans and events, so no other crate knows OpenTelemetry:
//! the spans `request`, `tool`, `wait` and `job`, and sqlx's event for each statement.

mod gauges;
mod logs;
mod metrics;
mod otlp;
mod prometheus;
mod requests;
mod traces;

use anyhow::Context;
use opentelemetry::{KeyValue, metrics::MeterProvider};
use opentelemetry_sdk::{Resource, metrics::SdkMeterProvider, trace::SdkTracerProvider};
use tracing_subscriber::{Layer, Registry, layer::SubscriberExt};

use self::prometheus::Scrapes;
use crate::{Node, Settings};
pub(crate) use requests::observe_request;

/// The instrumentation scope, and the service's name unless `OTEL_SERVICE_NAME` gives another.
const NAME: &str = "crewlist";

type Reading = Box<dyn Layer<Registry> + Send + Sync>;

#[derive(Default)]
pub(crate) struct Telemetry {
    traces: Option<SdkTracerProvider>,
    metrics: Option<SdkMeterProvider>,
    scrapes: Option<Scrapes>,
}

impl Telemetry {
    /// For the operator's commands.
    pub(crate) fn logs_only(settings: &Settings) -> anyhow::Result<Self> {
        install(vec![logs::reading(settings)?])?;
        Ok(Self::default())
    }

    /// What is not switched on costs nothing.
    pub(crate) fn start(settings: &Settings) -> anyhow::Result<Self> {
        let mut readings = vec![logs::reading(settings)?];
        let resource = resource();
        let traces = otlp::spans()?.map(|exporter| {
            let provider = SdkTracerProvider::builder().with_resource(resource.clone());
            provider.with_batch_exporter(exporter).build()
        });
        readings.extend(traces.as_ref().map(traces::reading));

        let (pushed, scrapes) = (otlp::metrics()?, settings.metrics_listen.map(Scrapes::new));
        let scraped = scrapes.as_ref().map(Scrapes::reader).transpose()?;
        let metrics = (pushed.is_some() || scrapes.is_some()).then(|| {
            let provider = SdkMeterProvider::builder().with_resource(resource);
            let provider =
                pushed.into_iter().fold(provider, |all, one| all.with_periodic_exporter(one));
            scraped.into_iter().fold(provider, |all, one| all.with_reader(one)).build()
        });
        readings.extend(metrics.as_ref().map(|provider| metrics::reading(&provider.meter(NAME))));

        install(readings)?;
        Ok(Self { traces, metrics, scrapes })
    }

    /// Adds the node's gauges, and serves `/metrics` if it has an address.
    pub(crate) async fn watch(&self, node: &Node) -> anyhow::Result<()> {
        if let Some(provider) = &self.metrics {
            gauges::register(&provider.meter(NAME), node.services());
        }
        match &self.scrapes {
            Some(scrapes) => {
                scrapes.serve().await.context("cannot listen on CREWLIST_METRICS_LISTEN")
            }
            None => Ok(()),
        }
    }

    /// Sends what is still buffered.
    pub(crate) async fn finish(self) {
        let flush = move || {
            let traces = self.traces.map(|provider| provider.shutdown());
            let metrics = self.metrics.map(|provider| provider.shutdown());
            for error in traces.into_iter().chain(metrics).filter_map(Result::err) {
                tracing::warn!(%error, "the last telemetry was not sent");
            }
        };
        let _ = tokio::task::spawn_blocking(flush).await;
    }
}

/// Without the bridge from `log`: sqlx asks it whether a statement is wanted, and a question with
/// no event after it leaves each reading's "no" standing for the thread's next span or event.
fn install(readings: Vec<Reading>) -> anyhow::Result<()> {
    Ok(tracing::subscriber::set_global_default(tracing_subscriber::registry().with(readings))?)
}

/// The standard variables win over these.
fn resource() -> Resource {
    let host = nix::unistd::gethostname().unwrap_or_default();
    let ours = [
        KeyValue::new("service.name", NAME),
        KeyValue::new("service.version", env!("CARGO_PKG_VERSION")),
        KeyValue::new("service.instance.id", format!("{}-{}", host.display(), std::process::id())),
    ];
    let standard = Resource::builder().build();
    let is_unset = |attribute: &KeyValue| {
        standard
            .get(&attribute.key)
            .is_none_or(|value| value.as_str().starts_with("unknown_service"))
    };
    Resource::builder().with_attributes(ours.into_iter().filter(is_unset)).build()
}
