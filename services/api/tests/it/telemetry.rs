//! Traces and metrics, as a collector and Prometheus get them from the real binary.

use std::{
    collections::BTreeSet,
    io::Read,
    sync::{Arc, Mutex},
};

use axum::{Router, body::Bytes, routing::post};
use flate2::read::GzDecoder;
use opentelemetry_proto::tonic::{
    collector::{metrics::v1::ExportMetricsServiceRequest, trace::v1::ExportTraceServiceRequest},
    trace::v1::Span,
};
use prost::Message;
use regex::Regex;
use testkit::{Agent, Database, Mailbox, Redis, eventually, free_port, http, json};
use tokio::net::TcpListener;

use crate::operator::installation_on;

const DASHBOARD: &str = include_str!("../../../../deploy/monitoring/dashboard.json");
const ALERTS: &str = include_str!("../../../../deploy/monitoring/alerts.yaml");

#[derive(Default)]
struct Received {
    spans: Vec<Span>,
    metrics: BTreeSet<String>,
}

/// An OTLP receiver on loopback that takes its traces in gzip, and its address.
async fn collector() -> (Arc<Mutex<Received>>, String) {
    let received = Arc::<Mutex<Received>>::default();
    let (for_spans, for_metrics) = (received.clone(), received.clone());
    let traces = async move |body: Bytes| {
        let mut plain = Vec::new();
        GzDecoder::new(&body[..]).read_to_end(&mut plain).unwrap();
        let resources = ExportTraceServiceRequest::decode(&plain[..]).unwrap().resource_spans;
        let scopes = resources.into_iter().flat_map(|resource| resource.scope_spans);
        for_spans.lock().unwrap().spans.extend(scopes.flat_map(|scope| scope.spans));
    };
    let metrics = async move |body: Bytes| {
        let resources = ExportMetricsServiceRequest::decode(body).unwrap().resource_metrics;
        let scopes = resources.into_iter().flat_map(|resource| resource.scope_metrics);
        let names = scopes.flat_map(|scope| scope.metrics).map(|metric| metric.name);
        for_metrics.lock().unwrap().metrics.extend(names);
    };
    let router =
        Router::new().route("/v1/traces", post(traces)).route("/v1/metrics", post(metrics));
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let url = format!("http://{}", listener.local_addr().unwrap());
    tokio::spawn(axum::serve(listener, router).into_future());
    (received, url)
}

async fn agent_at(server: &str, name: &str) -> Agent {
    let token = Database::cast().await.dana.token;
    Agent::new(&http(), &format!("{server}/p/acme/ledger/mcp"), &token, name)
}

#[tokio::test]
async fn the_callers_trace_goes_on_through_request_and_tool_to_query() {
    let (database, (received, endpoint)) = (Database::with_cast().await, collector().await);
    let mut server = installation_on(&database)
        .with("OTEL_EXPORTER_OTLP_ENDPOINT", &endpoint)
        .with("OTEL_EXPORTER_OTLP_TRACES_COMPRESSION", "gzip")
        .serve()
        .await;
    let traceparent = format!("00-{}-{}-01", "ab".repeat(16), "cd".repeat(8));
    agent_at(&server.url, "claude")
        .await
        .with_header("traceparent", &traceparent)
        .add("Zanzibar")
        .await;
    // What is still buffered goes out before the process ends.
    server.terminate().await;

    let Received { spans, metrics } = &*received.lock().unwrap();
    let below = |parent: &[u8], name: &str| -> Vec<&Span> {
        let is_it = |span: &&Span| span.trace_id == [0xab; 16] && span.parent_span_id == parent;
        spans.iter().filter(is_it).filter(|span| span.name == name).collect()
    };
    let [request] = below(&[0xcd; 8], "request")[..] else { panic!("{spans:#?}") };
    let [tool] = below(&request.span_id, "tool")[..] else { panic!("{spans:#?}") };
    assert!(format!("{:?}", below(&tool.span_id, "query")).contains("COMMIT"), "{spans:#?}");
    let all = format!("{spans:?}");
    assert!(!all.contains("Zanzibar") && !all.contains("crw_"));
    assert!(metrics.contains("crewlist.tool.duration"), "{metrics:?}");
}

#[tokio::test]
async fn every_metric_that_the_dashboard_and_the_alerts_use_exists() {
    let (database, redis, mailbox) =
        (Database::with_cast().await, Redis::start().await, Mailbox::start().await);
    let address = format!("127.0.0.1:{}", free_port());
    let server = installation_on(&database)
        .with("CREWLIST_METRICS_LISTEN", &address)
        .with("REDIS_URL", &redis.url())
        .with("CREWLIST_SMTP_URL", &mailbox.url())
        .with("CREWLIST_MAIL_FROM", "crewlist@acme.test")
        .serve()
        .await;
    let http = http();
    let scrape = async || {
        http.get(format!("http://{address}/metrics")).send().await.unwrap().text().await.unwrap()
    };
    let shows = async |line: &str| eventually(line, async || scrape().await.contains(line)).await;

    let (claude, codex) =
        (agent_at(&server.url, "claude").await, agent_at(&server.url, "codex").await);
    claude.refused("tick", json!({ "key": "B-0000" })).await;
    let write = async {
        shows("\ncrewlist_waits 1\n").await;
        codex.add("Dark theme").await
    };
    tokio::join!(claude.ok("news", json!({ "wait": 45 })), write);
    let mail = http.post(format!("{}/forgot", server.url)).header("origin", &server.url);
    mail.form(&[("email", "dana@acme.test")]).send().await.unwrap().error_for_status().unwrap();

    shows("\ncrewlist_waits 0\n").await;
    shows("\ncrewlist_redis_connected 1\n").await;
    shows(r#"crewlist_job_duration_seconds_count{kind="mail",outcome="done"} 1"#).await;
    shows(r#"crewlist_tool_duration_seconds_bucket{outcome="refused",tool="tick",le="+Inf"} 1"#)
        .await;
    shows(r#"_count{route="/p/{org}/{project}/mcp",status="200"} 3"#).await;
    let (metrics, name) = (scrape().await, Regex::new(r"crewlist_\w+").unwrap());
    let exported: BTreeSet<_> = name.find_iter(&metrics).map(|name| name.as_str()).collect();
    for used in name.find_iter(DASHBOARD).chain(name.find_iter(ALERTS)) {
        assert!(exported.contains(used.as_str()), "{} is not in:\n{metrics}", used.as_str());
    }
    let public = http.get(format!("{}/metrics", server.url)).send().await.unwrap();
    assert!(!public.text().await.unwrap().contains("crewlist_waits"));
}

#[tokio::test]
async fn telemetry_that_is_not_taken_is_logged_once_without_its_address() {
    let (database, (_, endpoint)) = (Database::with_cast().await, collector().await);
    let installation = installation_on(&database)
        .with("OTEL_EXPORTER_OTLP_METRICS_ENDPOINT", &format!("{endpoint}/Zanzibar"))
        .with("OTEL_EXPORTER_OTLP_COMPRESSION", "gzip")
        .with("OTEL_METRIC_EXPORT_INTERVAL", "50");
    let mut server = installation.serve().await;
    let warning = "the collector answered 404";
    eventually("a warning", async || installation.log().contains(warning)).await;
    server.terminate().await;
    let log = installation.log();
    assert!(log.matches(warning).count() == 1 && !log.contains("Zanzibar"), "{log}");
}
