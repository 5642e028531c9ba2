//! Accepts connections, up to a limit, and drains them at the end.

use std::{net::SocketAddr, pin::pin, sync::Arc, time::Duration};

use axum::{
    Router,
    body::Body,
    extract::ConnectInfo,
    http::{Request, StatusCode},
};
use http_body_util::BodyExt;
use hyper::{body::Incoming, server::conn::http1, service::service_fn};
use hyper_util::rt::{TokioIo, TokioTimer};
use tokio::{
    io::AsyncWriteExt,
    net::{TcpListener, TcpStream},
    sync::Semaphore,
    task::JoinSet,
    time::{sleep, timeout},
};
use tokio_util::sync::CancellationToken;
use tower::ServiceExt;

use super::{Limits, pace::Paced, problem_body};

/// Longer than proxies keep an idle connection (600 s at Google's), so that they close it, not we.
const IDLE: Duration = Duration::from_secs(620);
/// Within the 30 s that Kubernetes gives a pod before it kills it.
const DRAIN: Duration = Duration::from_secs(20);
const LARGEST_HEAD: usize = 64 * 1024;
/// Past the limit, this many more connections at a time are told why they are turned away.
const TOLD: usize = 256;

pub(super) async fn accept(
    listener: TcpListener,
    router: Router,
    limits: Limits,
    stop: CancellationToken,
) {
    let places = Arc::new(Semaphore::new(limits.connections));
    let mut connections = JoinSet::new();
    while let Some(accepted) = stop.run_until_cancelled(listener.accept()).await {
        while connections.try_join_next().is_some() {}
        let (stream, peer) = match accepted {
            Ok(accepted) => accepted,
            Err(error) => {
                tracing::warn!(%error, "cannot accept a connection");
                sleep(Duration::from_millis(100)).await;
                continue;
            }
        };
        if let Ok(place) = places.clone().try_acquire_owned() {
            let stream = Paced::new(stream, limits.patience, place);
            connections.spawn(converse(stream, peer, router.clone(), stop.child_token()));
        } else if connections.len() < limits.connections + TOLD {
            connections.spawn(turn_away(stream));
        }
    }
    drop(listener);
    let all_done = async { while connections.join_next().await.is_some() {} };
    if timeout(DRAIN, all_done).await.is_err() {
        tracing::warn!(connections = connections.len(), "cutting off what did not finish in time");
    }
}

async fn converse(stream: Paced, peer: SocketAddr, router: Router, stop: CancellationToken) {
    let turns = stream.turns();
    let service = service_fn(move |mut request: Request<Incoming>| {
        request.extensions_mut().insert(ConnectInfo(peer));
        let (turn, router) = (turns.begin(), router.clone());
        async move {
            router.oneshot(request).await.map(|response| {
                if response.status() == StatusCode::SWITCHING_PROTOCOLS {
                    turn.never_end();
                    return response;
                }
                // The closure owns the turn, which so ends with the body.
                response.map(|body| {
                    Body::new(body.map_err(move |error| {
                        let _turn = &turn;
                        error
                    }))
                })
            })
        }
    });
    let connection = http1::Builder::new()
        .timer(TokioTimer::new())
        .header_read_timeout(IDLE)
        .max_buf_size(LARGEST_HEAD)
        .serve_connection(TokioIo::new(stream), service)
        .with_upgrades();
    let mut connection = pin!(connection);
    let ended = match stop.run_until_cancelled(connection.as_mut()).await {
        Some(ended) => ended,
        None => {
            connection.as_mut().graceful_shutdown();
            connection.await
        }
    };
    if let Err(error) = ended {
        tracing::debug!(%error, "a connection ended badly");
    }
}

async fn turn_away(mut stream: TcpStream) {
    let detail = "This node has as many connections as it takes. Try again in a moment.";
    let body = problem_body(StatusCode::SERVICE_UNAVAILABLE, "overloaded", detail);
    let response = format!(
        "HTTP/1.1 503 Service Unavailable\r\nretry-after: 1\r\nconnection: close\r\n\
         content-type: application/problem+json\r\ncontent-length: {}\r\n\r\n{body}",
        body.len()
    );
    let tell = async {
        // A client takes an answer that comes before its request for a broken connection.
        stream.readable().await?;
        stream.write_all(response.as_bytes()).await?;
        stream.shutdown().await?;
        // Closing with the request unread would reset the connection, and lose the answer.
        tokio::io::copy(&mut stream, &mut tokio::io::sink()).await
    };
    let _ = timeout(Duration::from_secs(1), tell).await;
}
