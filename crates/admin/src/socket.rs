//! `/graphql` over a WebSocket, in the `graphql-transport-ws` protocol or the older `graphql-ws`.

use std::{
    sync::{Arc, OnceLock},
    time::Duration,
};

use crate::Services;
use accounts::{Caller, StreamPermit};
use async_graphql::{Data, Executor, Request, http::ALL_WEBSOCKET_PROTOCOLS};
use async_graphql_axum::{GraphQLProtocol, GraphQLWebSocket};
use axum::{
    extract::{FromRequestParts, WebSocketUpgrade, ws::WebSocket},
    http::{header::AUTHORIZATION, request::Parts},
    response::Response,
};
use futures::{
    StreamExt,
    stream::{self, BoxStream},
};
use serde_json::Value;
use tokio::time::sleep;

use crate::{
    LARGEST_REQUEST, SCHEMA,
    error::{Error, Result},
    visit::{Visit, authenticate},
};

/// How long a socket may stay open without saying who it is.
const PATIENCE: Duration = Duration::from_secs(10);

pub(crate) async fn open(services: Services, mut parts: Parts) -> Result<Response> {
    let refusal =
        || Error::bad_request("Ask for a WebSocket with the protocol graphql-transport-ws.");
    let protocol =
        GraphQLProtocol::from_request_parts(&mut parts, &()).await.map_err(|_| refusal())?;
    let upgrade =
        WebSocketUpgrade::from_request_parts(&mut parts, &()).await.map_err(|_| refusal())?;
    let upgrade = upgrade.protocols(ALL_WEBSOCKET_PROTOCOLS).max_message_size(LARGEST_REQUEST);
    let connection = Connection { services, known: Arc::default() };
    Ok(upgrade.on_upgrade(move |socket| connection.serve(socket, protocol, parts)))
}

#[derive(Clone)]
struct Connection {
    services: Services,
    known: Arc<OnceLock<(Caller, StreamPermit)>>,
}

impl Connection {
    async fn serve(self, socket: WebSocket, protocol: GraphQLProtocol, parts: Parts) {
        let greeter = self.clone();
        let conversation = GraphQLWebSocket::new(socket, self.clone(), protocol)
            .on_connection_init(
                move |payload| async move { Ok(greeter.greet(parts, payload).await?) },
            );
        let stays_unknown = async {
            sleep(PATIENCE).await;
            if self.known.get().is_some() {
                std::future::pending::<()>().await;
            }
        };
        tokio::select! {
            () = conversation.serve() => {}
            () = stays_unknown => {}
            () = self.services.work.drained() => {}
        }
    }

    /// A browser can't set a socket's headers, so the token may come in the first message instead.
    async fn greet(&self, mut parts: Parts, payload: Value) -> Result<Data> {
        let sent = payload["Authorization"].as_str().or(payload["authorization"].as_str());
        if let Some(value) = sent.and_then(|value| value.parse().ok()) {
            parts.headers.insert(AUTHORIZATION, value);
        }
        let accounts = self.services.work.accounts();
        let caller = authenticate(accounts, &parts).await?;
        caller.require_admin_scope()?;
        let place = accounts.open_stream(&caller)?;
        self.known.get_or_init(|| (caller, place));
        Ok(Data::default())
    }

    /// A socket outlives any check, so each operation gets its own.
    async fn admit(&self) -> Result<Visit> {
        let (caller, _) = self.known.get().ok_or_else(Error::unauthenticated)?;
        let caller = self.services.work.accounts().reauthenticate(caller).await?;
        Visit::new(&self.services, caller.ok_or_else(Error::unauthenticated)?)
    }
}

impl Executor for Connection {
    async fn execute(&self, request: Request) -> async_graphql::Response {
        match self.admit().await {
            Ok(visit) => SCHEMA.execute(request.data(visit)).await,
            Err(error) => error.into(),
        }
    }

    fn execute_stream(
        &self,
        request: Request,
        _: Option<Arc<Data>>,
    ) -> BoxStream<'static, async_graphql::Response> {
        let connection = self.clone();
        let answers = async move {
            match connection.admit().await {
                Ok(visit) => SCHEMA.execute_stream(request.data(visit)),
                Err(error) => stream::iter([error.into()]).boxed(),
            }
        };
        stream::once(answers).flatten().boxed()
    }
}
