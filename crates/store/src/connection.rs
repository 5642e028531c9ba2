//! Connections to Postgres: how one is opened, and one whose statements can be given up.

use std::{io, time::Duration};

use futures::{StreamExt, future::BoxFuture, stream::BoxStream};
use sqlx::{
    ConnectOptions, Connection, Describe, Either, Error, Execute, Executor, PgConnection, Postgres,
    SqlStr,
    postgres::{PgConnectOptions, PgQueryResult, PgRow, PgStatement, PgTypeInfo},
};
use tokio::time::timeout;
use tokio_util::sync::CancellationToken;
use url::Url;

use crate::Fault;

const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);

/// Takes a parameter out of a URL.
pub fn take_parameter(url: &mut Url, wanted: impl Fn(&str, &str) -> bool) -> Option<String> {
    // As they were written: libpq does not read `+` as a space.
    let pairs = url.query()?.split('&').filter(|pair| !pair.is_empty()).zip(url.query_pairs());
    let (taken, kept): (Vec<_>, Vec<_>) = pairs.partition(|(_, (name, value))| wanted(name, value));
    let taken = taken.last().map(|(_, (_, value))| value.to_string())?;
    let kept = kept.iter().map(|(pair, _)| *pair).collect::<Vec<_>>().join("&");
    url.set_query(Some(&kept).filter(|kept| !kept.is_empty()).map(String::as_str));
    Some(taken)
}

/// Reads a database's URL. As in libpq, `sslrootcert=system` means `sslmode=verify-full`.
pub fn read_url(url: &str) -> Result<Url, Fault> {
    let mut url: Url = url.parse().map_err(|error| Error::Configuration(Box::new(error)))?;
    if take_parameter(&mut url, |name, value| (name, value) == ("sslrootcert", "system")).is_some()
    {
        take_parameter(&mut url, |name, _| name == "sslmode");
        url.query_pairs_mut().append_pair("sslmode", "verify-full");
    }
    Ok(url)
}

/// PgBouncer refuses a client that asks for `extra_float_digits`.
pub fn options(url: &Url) -> Result<PgConnectOptions, Fault> {
    Ok(PgConnectOptions::from_url(url)?.extra_float_digits(None))
}

/// Outside the pool, which would retry and then report a timeout in place of the cause.
pub async fn connect_once(options: &PgConnectOptions) -> Result<PgConnection, Fault> {
    let connected = timeout(CONNECT_TIMEOUT, options.connect()).await;
    Ok(connected.map_err(|elapsed| Error::Io(elapsed.into()))??)
}

/// A connection whose statements fail once its server is given up.
///
/// When a server vanishes without closing its sockets, the kernel takes a quarter of an hour to say
/// so, and sqlx lets us neither tune a socket nor shut it.
#[derive(Debug)]
pub(crate) struct Conn {
    inner: PgConnection,
    given_up: CancellationToken,
}

impl Conn {
    pub fn new(inner: PgConnection, given_up: CancellationToken) -> Self {
        Self { inner, given_up }
    }

    pub fn is_given_up(&self) -> bool {
        self.given_up.is_cancelled()
    }

    pub async fn ping(&mut self) -> Result<(), Error> {
        unless(&self.given_up, self.inner.ping()).await
    }

    pub async fn close(self) -> Result<(), Error> {
        unless(&self.given_up, self.inner.close()).await
    }
}

fn lost() -> Error {
    Error::Io(io::Error::new(io::ErrorKind::TimedOut, "Postgres fell silent, or takes no writes"))
}

async fn unless<T>(
    given_up: &CancellationToken,
    step: impl Future<Output = Result<T, Error>>,
) -> Result<T, Error> {
    given_up.run_until_cancelled(step).await.unwrap_or_else(|| Err(lost()))
}

impl<'c> Executor<'c> for &'c mut Conn {
    type Database = Postgres;

    fn fetch_many<'e, 'q: 'e, E>(
        self,
        query: E,
    ) -> BoxStream<'e, Result<Either<PgQueryResult, PgRow>, Error>>
    where
        'c: 'e,
        E: 'q + Execute<'q, Postgres>,
    {
        let Conn { inner, given_up } = self;
        let given_up = &*given_up;
        // Rows that were cut short must not look complete.
        let ending = futures::stream::iter([()])
            .filter_map(move |()| std::future::ready(given_up.is_cancelled().then(|| Err(lost()))));
        inner.fetch_many(query).take_until(given_up.cancelled()).chain(ending).boxed()
    }

    fn fetch_optional<'e, 'q: 'e, E>(self, query: E) -> BoxFuture<'e, Result<Option<PgRow>, Error>>
    where
        'c: 'e,
        E: 'q + Execute<'q, Postgres>,
    {
        Box::pin(unless(&self.given_up, self.inner.fetch_optional(query)))
    }

    fn prepare_with<'e>(
        self,
        sql: SqlStr,
        parameters: &'e [PgTypeInfo],
    ) -> BoxFuture<'e, Result<PgStatement, Error>>
    where
        'c: 'e,
    {
        Box::pin(unless(&self.given_up, self.inner.prepare_with(sql, parameters)))
    }

    fn describe<'e>(self, sql: SqlStr) -> BoxFuture<'e, Result<Describe<Postgres>, Error>>
    where
        'c: 'e,
    {
        Box::pin(unless(&self.given_up, self.inner.describe(sql)))
    }
}
