//! Metrics that are read off the node when they are asked for.

use opentelemetry::{KeyValue, metrics::Meter};

use crate::Services;

pub(super) fn register(meter: &Meter, services: &Services) {
    let db = services.db.clone();
    meter
        .i64_observable_gauge("crewlist.pool.connections")
        .with_description("Places in the pool of connections to Postgres")
        .with_callback(move |gauge| {
            for (state, count) in db.pool_places() {
                gauge.observe(count.into(), &[KeyValue::new("state", state)]);
            }
        })
        .build();

    let db = services.db.clone();
    meter
        .i64_observable_gauge("crewlist.postgres.disk_full")
        .with_description("1 while Postgres has no room for a file")
        .with_callback(move |gauge| gauge.observe(db.is_disk_full().into(), &[]))
        .build();

    let bus = services.bus.clone();
    meter
        .i64_observable_gauge("crewlist.redis.connected")
        .with_description("1 while the node hears other nodes through Redis; absent without Redis")
        .with_callback(move |gauge| {
            if let Some(connected) = bus.is_connected() {
                gauge.observe(connected.into(), &[]);
            }
        })
        .build();
}
