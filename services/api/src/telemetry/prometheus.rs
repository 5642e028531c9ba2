//! `/metrics`, in Prometheus's text format. The names are those that a collector would make of the
//! same metrics, so one dashboard serves both ways.

use std::{io, net::SocketAddr};

use axum::{Router, extract::State, http::StatusCode, routing::get};
use opentelemetry_prometheus::PrometheusExporter;
use opentelemetry_sdk::error::OTelSdkError;
use prometheus::{Registry, TextEncoder};
use tokio::net::TcpListener;

pub(super) struct Scrapes {
    address: SocketAddr,
    registry: Registry,
}

impl Scrapes {
    pub(super) fn new(address: SocketAddr) -> Self {
        Self { address, registry: Registry::new() }
    }

    pub(super) fn reader(&self) -> Result<PrometheusExporter, OTelSdkError> {
        let exporter = opentelemetry_prometheus::exporter().with_registry(self.registry.clone());
        exporter.scope_info_enabled(false).without_target_info().build()
    }

    /// Serves in the background until the process ends, and so also while it drains.
    pub(super) async fn serve(&self) -> io::Result<()> {
        let router = Router::new().route("/metrics", get(scrape)).with_state(self.registry.clone());
        tokio::spawn(axum::serve(TcpListener::bind(self.address).await?, router).into_future());
        Ok(())
    }
}

async fn scrape(State(registry): State<Registry>) -> Result<String, StatusCode> {
    let text = TextEncoder::new().encode_to_string(&registry.gather());
    text.map_err(|_| StatusCode::INTERNAL_SERVER_ERROR)
}
