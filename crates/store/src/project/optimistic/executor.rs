//! Lets every query of a project run in either mode.

use std::fmt;

use futures::{
    FutureExt, StreamExt, TryFutureExt,
    future::{BoxFuture, ready},
    stream::{self, BoxStream},
};
use sqlx::{
    Describe, Either, Error, Execute, Executor, Postgres, SqlStr,
    postgres::{PgArguments, PgQueryResult, PgRow, PgStatement, PgTypeInfo},
};

use crate::{Fault, Miss, connection::Conn, project::Mode};

/// Without a transaction, a query goes with a check, and anything else is [`Miss::NeedsLock`].
pub(crate) struct Link<'c>(pub(in crate::project) &'c mut Mode);

impl<'c> Link<'c> {
    pub fn transaction(self) -> Result<&'c mut Conn, Error> {
        match self.0 {
            Mode::Transaction { tenant, .. } => Ok(tenant.conn()),
            Mode::Optimistic(_) => Err(Fault::from(Miss::NeedsLock).into_sqlx()),
        }
    }

    /// Not generic, so that it is compiled once for all queries.
    fn rows(
        self,
        sql: SqlStr,
        arguments: Result<PgArguments, Error>,
    ) -> BoxFuture<'c, Result<Vec<PgRow>, Error>> {
        Box::pin(async move {
            match self.0 {
                Mode::Transaction { tenant, .. } => {
                    tenant.conn().fetch_all(sqlx::query_with(sql, arguments?)).await
                }
                Mode::Optimistic(optimistic) => {
                    optimistic.load(sql.as_str(), arguments?).await.map_err(Fault::into_sqlx)
                }
            }
        })
    }
}

impl<'c> Executor<'c> for Link<'c> {
    type Database = Postgres;

    fn execute<'e, 'q: 'e, E>(self, query: E) -> BoxFuture<'e, Result<PgQueryResult, Error>>
    where
        'c: 'e,
        E: 'q + Execute<'q, Postgres>,
    {
        ready(self.transaction()).and_then(|conn| conn.execute(query)).boxed()
    }

    fn fetch_all<'e, 'q: 'e, E>(self, mut query: E) -> BoxFuture<'e, Result<Vec<PgRow>, Error>>
    where
        'c: 'e,
        E: 'q + Execute<'q, Postgres>,
    {
        let arguments = query.take_arguments().map(Option::unwrap_or_default);
        self.rows(query.sql(), arguments.map_err(Error::Encode))
    }

    fn fetch_many<'e, 'q: 'e, E>(
        self,
        query: E,
    ) -> BoxStream<'e, Result<Either<PgQueryResult, PgRow>, Error>>
    where
        'c: 'e,
        E: 'q + Execute<'q, Postgres>,
    {
        match self.0 {
            Mode::Transaction { tenant, .. } => tenant.conn().fetch_many(query),
            Mode::Optimistic(_) => (self.fetch_all(query))
                .map_ok(|rows| stream::iter(rows).map(|row| Ok(Either::Right(row))))
                .try_flatten_stream()
                .boxed(),
        }
    }

    fn fetch_optional<'e, 'q: 'e, E>(self, query: E) -> BoxFuture<'e, Result<Option<PgRow>, Error>>
    where
        'c: 'e,
        E: 'q + Execute<'q, Postgres>,
    {
        self.fetch_all(query).map_ok(|rows| rows.into_iter().next()).boxed()
    }

    fn prepare_with<'e>(
        self,
        sql: SqlStr,
        parameters: &'e [PgTypeInfo],
    ) -> BoxFuture<'e, Result<PgStatement, Error>>
    where
        'c: 'e,
    {
        ready(self.transaction()).and_then(|conn| conn.prepare_with(sql, parameters)).boxed()
    }

    fn describe<'e>(self, sql: SqlStr) -> BoxFuture<'e, Result<Describe<Postgres>, Error>>
    where
        'c: 'e,
    {
        ready(self.transaction()).and_then(|conn| conn.describe(sql)).boxed()
    }
}

impl fmt::Debug for Link<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Link")
    }
}
