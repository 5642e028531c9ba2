//! Traces: our spans, and below them one for each SQL statement.

use std::{
    fmt::Debug,
    time::{Duration, SystemTime},
};

use opentelemetry::{
    Context as Trace, KeyValue, global,
    trace::{Span, SpanKind, TraceContextExt, Tracer, TracerProvider},
};
use opentelemetry_sdk::{
    propagation::TraceContextPropagator,
    trace::{SdkTracer, SdkTracerProvider},
};
use tracing::{
    Event, Level, Metadata,
    field::{Field, Visit},
};
use tracing_subscriber::{
    Layer, Registry,
    filter::{Targets, filter_fn},
    layer::Context,
};

use super::{NAME, Reading, metrics::is_measured};

pub(super) fn reading(provider: &SdkTracerProvider) -> Reading {
    global::set_text_map_propagator(TraceContextPropagator::new());
    let tracer = provider.tracer(NAME);
    let spans = tracing_opentelemetry::layer().with_tracer(tracer.clone());
    let spans = spans.with_location(false).with_threads(false).with_tracked_inactivity(false);
    let is_traced = |metadata: &Metadata<'_>| {
        is_measured(metadata) || (metadata.is_event() && *metadata.level() == Level::ERROR)
    };
    let statements =
        Statements(tracer).with_filter(Targets::new().with_target("sqlx::query", Level::DEBUG));
    spans.with_filter(filter_fn(is_traced)).and_then(statements).boxed()
}

/// sqlx makes no spans, but reports each statement when it ends, without its parameters.
struct Statements(SdkTracer);

impl Layer<Registry> for Statements {
    fn on_event(&self, event: &Event<'_>, _: Context<'_, Registry>) {
        // The node's own polls would each be a trace of one span.
        let trace = Trace::current();
        if !trace.span().span_context().is_sampled() {
            return;
        }
        let (mut statement, now) = (Statement::default(), SystemTime::now());
        event.record(&mut statement);
        let span = self.0.span_builder("query").with_kind(SpanKind::Client).with_attributes([
            KeyValue::new("db.system.name", "postgresql"),
            KeyValue::new("db.query.text", statement.text),
        ]);
        let span = span.with_start_time(now - statement.took);
        span.start_with_context(&self.0, &trace).end_with_timestamp(now);
    }
}

#[derive(Default)]
struct Statement {
    text: String,
    took: Duration,
}

impl Visit for Statement {
    /// A short statement comes as its `summary` alone.
    fn record_str(&mut self, field: &Field, value: &str) {
        if matches!(field.name(), "summary" | "db.statement") && !value.is_empty() {
            value.trim().clone_into(&mut self.text);
        }
    }

    fn record_f64(&mut self, field: &Field, value: f64) {
        if field.name() == "elapsed_secs" {
            self.took = Duration::from_secs_f64(value);
        }
    }

    fn record_debug(&mut self, _: &Field, _: &dyn Debug) {}
}
