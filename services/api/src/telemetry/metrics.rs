//! Metrics, taken from spans as they open and close.

use std::{fmt::Debug, time::Instant};

use opentelemetry::{
    KeyValue,
    metrics::{Histogram, Meter, UpDownCounter},
};
use tracing::{
    Event, Metadata,
    field::{Field, Visit},
    span::{Attributes, Id, Record},
};
use tracing_subscriber::{Layer, Registry, filter::filter_fn, layer::Context};

use super::Reading;

/// The fields that become labels. Each has few values, and no caller chooses them.
const LABELS: [&str; 5] = ["route", "status", "tool", "outcome", "kind"];
const SECONDS: [f64; 15] =
    [0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1.0, 2.5, 5.0, 10.0, 30.0, 60.0];
/// The field of the event with which `work` reports that a wait got its news.
const NEWS_DELAY: &str = "news_delay";

pub(super) fn is_measured(metadata: &Metadata<'_>) -> bool {
    metadata.is_span()
        && matches!(metadata.name(), "request" | "tool" | "wait" | "job")
        && !metadata.target().starts_with("async_graphql")
}

pub(super) fn reading(meter: &Meter) -> Reading {
    let seconds = |name: &'static str, about: &'static str| {
        let histogram = meter.f64_histogram(name).with_unit("s").with_description(about);
        histogram.with_boundaries(SECONDS.into()).build()
    };
    let waits =
        meter.i64_up_down_counter("crewlist.waits").with_description("Agents waiting for news");
    let metrics = Metrics {
        requests: seconds("crewlist.request.duration", "Requests, until their response begins"),
        tools: seconds("crewlist.tool.duration", "Tool calls, waits included"),
        jobs: seconds("crewlist.job.duration", "Runs of background jobs"),
        news: seconds("crewlist.news.delay", "From an event to the reply of a wait that it ended"),
        waits: waits.build(),
    };
    metrics.waits.add(0, &[]);
    let is_wanted = |metadata: &Metadata<'_>| {
        is_measured(metadata) || metadata.fields().field(NEWS_DELAY).is_some()
    };
    metrics.with_filter(filter_fn(is_wanted)).boxed()
}

struct Metrics {
    requests: Histogram<f64>,
    tools: Histogram<f64>,
    jobs: Histogram<f64>,
    news: Histogram<f64>,
    waits: UpDownCounter<i64>,
}

/// Kept with a span while it is open.
struct Measurement {
    began: Instant,
    labels: Vec<KeyValue>,
}

impl Layer<Registry> for Metrics {
    fn on_new_span(&self, attributes: &Attributes<'_>, id: &Id, context: Context<'_, Registry>) {
        if attributes.metadata().name() == "wait" {
            return self.waits.add(1, &[]);
        }
        let mut measurement = Measurement { began: Instant::now(), labels: Vec::new() };
        attributes.record(&mut measurement);
        if let Some(span) = context.span(id) {
            span.extensions_mut().insert(measurement);
        }
    }

    fn on_record(&self, id: &Id, values: &Record<'_>, context: Context<'_, Registry>) {
        if let Some(span) = context.span(id)
            && let Some(measurement) = span.extensions_mut().get_mut::<Measurement>()
        {
            values.record(measurement);
        }
    }

    fn on_close(&self, id: Id, context: Context<'_, Registry>) {
        let Some(span) = context.span(&id) else { return };
        let histogram = match span.name() {
            "wait" => return self.waits.add(-1, &[]),
            "request" => &self.requests,
            "tool" => &self.tools,
            _ => &self.jobs,
        };
        if let Some(Measurement { began, labels }) = span.extensions().get() {
            histogram.record(began.elapsed().as_secs_f64(), labels);
        }
    }

    fn on_event(&self, event: &Event<'_>, _: Context<'_, Registry>) {
        event.record(&mut Delays(&self.news));
    }
}

impl Visit for Measurement {
    fn record_str(&mut self, field: &Field, value: &str) {
        if LABELS.contains(&field.name()) {
            self.labels.push(KeyValue::new(field.name(), value.to_owned()));
        }
    }

    fn record_debug(&mut self, field: &Field, value: &dyn Debug) {
        self.record_str(field, &format!("{value:?}"));
    }
}

struct Delays<'a>(&'a Histogram<f64>);

impl Visit for Delays<'_> {
    fn record_f64(&mut self, field: &Field, value: f64) {
        if field.name() == NEWS_DELAY {
            self.0.record(value, &[]);
        }
    }

    fn record_debug(&mut self, _: &Field, _: &dyn Debug) {}
}
