//! `/metrics`, in Prometheus's text format. The names are those that a collector would make of the
//! same metrics, so one dashboard serves both ways.

use std::{
    fmt::{self, Write},
    io,
    net::SocketAddr,
    sync::{Arc, Weak},
    time::Duration,
};

use axum::{Router, extract::State, http::StatusCode, routing::get};
use opentelemetry::KeyValue;
use opentelemetry_sdk::{
    error::OTelSdkResult,
    metrics::{
        InstrumentKind, ManualReader, Pipeline, Temporality,
        data::{AggregatedMetrics, Metric, MetricData, ResourceMetrics},
        reader::MetricReader,
    },
};
use tokio::net::TcpListener;

#[derive(Clone, Debug)]
pub(super) struct Scrapes {
    address: SocketAddr,
    reader: Arc<ManualReader>,
}

impl Scrapes {
    pub(super) fn new(address: SocketAddr) -> Self {
        Self { address, reader: Arc::default() }
    }

    /// Serves in the background until the process ends, and so also while it drains.
    pub(super) async fn serve(&self) -> io::Result<()> {
        let router = Router::new().route("/metrics", get(scrape)).with_state(self.clone());
        tokio::spawn(axum::serve(TcpListener::bind(self.address).await?, router).into_future());
        Ok(())
    }
}

async fn scrape(State(scrapes): State<Scrapes>) -> Result<String, StatusCode> {
    let (mut all, mut text) = (ResourceMetrics::default(), String::new());
    scrapes.collect(&mut all).map_err(|_| StatusCode::SERVICE_UNAVAILABLE)?;
    for metric in all.scope_metrics().flat_map(|scope| scope.metrics()) {
        write_metric(&mut text, metric).map_err(|_| StatusCode::INTERNAL_SERVER_ERROR)?;
    }
    Ok(text)
}

/// Knows the kinds that we have: histograms of seconds, and whole numbers that go up and down.
fn write_metric(text: &mut String, metric: &Metric) -> fmt::Result {
    let unit = if metric.unit() == "s" { "_seconds" } else { "" };
    let name = format!("{}{unit}", metric.name().replace('.', "_"));
    writeln!(text, "# HELP {name} {}", metric.description())?;
    let gauges: Vec<_> = match metric.data() {
        AggregatedMetrics::F64(MetricData::Histogram(histogram)) => {
            writeln!(text, "# TYPE {name} histogram")?;
            for point in histogram.data_points() {
                let bounds = point.bounds().map(|bound| bound.to_string()).chain(["+Inf".into()]);
                let mut so_far = 0;
                for (bound, count) in bounds.zip(point.bucket_counts()) {
                    so_far += count;
                    let le = KeyValue::new("le", bound);
                    writeln!(
                        text,
                        "{name}_bucket{} {so_far}",
                        labels(point.attributes().chain([&le]))
                    )?;
                }
                let labels = labels(point.attributes());
                writeln!(text, "{name}_sum{labels} {}", point.sum())?;
                writeln!(text, "{name}_count{labels} {}", point.count())?;
            }
            return Ok(());
        }
        AggregatedMetrics::I64(MetricData::Gauge(gauge)) => {
            gauge.data_points().map(|point| (labels(point.attributes()), point.value())).collect()
        }
        AggregatedMetrics::I64(MetricData::Sum(sum)) if !sum.is_monotonic() => {
            sum.data_points().map(|point| (labels(point.attributes()), point.value())).collect()
        }
        _ => return Err(fmt::Error),
    };
    writeln!(text, "# TYPE {name} gauge")?;
    gauges.iter().try_for_each(|(labels, value)| writeln!(text, "{name}{labels} {value}"))
}

/// Values are our own ASCII words, which Rust quotes as Prometheus does.
fn labels<'a>(labels: impl Iterator<Item = &'a KeyValue>) -> String {
    let mut pairs: Vec<_> =
        labels.map(|label| format!("{}={:?}", label.key, label.value.as_str())).collect();
    pairs.sort();
    if pairs.is_empty() { String::new() } else { format!("{{{}}}", pairs.join(",")) }
}

/// The provider takes its readers by value, and we must keep a hand on this one.
impl MetricReader for Scrapes {
    fn register_pipeline(&self, pipeline: Weak<Pipeline>) {
        self.reader.register_pipeline(pipeline);
    }

    fn collect(&self, metrics: &mut ResourceMetrics) -> OTelSdkResult {
        self.reader.collect(metrics)
    }

    fn force_flush(&self) -> OTelSdkResult {
        self.reader.force_flush()
    }

    fn shutdown_with_timeout(&self, timeout: Duration) -> OTelSdkResult {
        self.reader.shutdown_with_timeout(timeout)
    }

    fn temporality(&self, kind: InstrumentKind) -> Temporality {
        self.reader.temporality(kind)
    }
}
