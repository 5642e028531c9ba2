//! Several writes as the parts of one statement, since each round trip under a project's lock
//! holds up every other writer.
//!
//! The parts see the same snapshot and not each other's rows, so no two may touch one row.

use std::fmt::Write;

use serde::Serialize;
use sqlx::{
    Arguments, AssertSqlSafe, Encode, Postgres, Type, error::BoxDynError, postgres::PgArguments,
};

use super::ProjectTx;
use crate::Fault;

/// The org and the project, which all parts share.
const SHARED: usize = 2;

pub(super) struct Parts {
    sql: String,
    arguments: Result<PgArguments, BoxDynError>,
}

impl Parts {
    /// Adds a part. Its own parameters count from `$3`, and are bound next.
    pub fn add(&mut self, sql: &'static str) -> &mut Self {
        let earlier = self.arguments.as_ref().map_or(0, |bound| bound.len() - SHARED);
        let (joint, name) = (if self.sql.is_empty() { "WITH" } else { "," }, self.sql.len());
        let _ = write!(self.sql, "{joint} part{name} AS (");
        push_renumbered(&mut self.sql, sql, earlier);
        self.sql.push(')');
        self
    }

    pub fn bind<'q>(&mut self, value: impl Encode<'q, Postgres> + Type<Postgres>) -> &mut Self {
        if let Ok(Err(error)) = self.arguments.as_mut().map(|bound| bound.add(value)) {
            self.arguments = Err(error);
        }
        self
    }

    /// Binds the text of a JSON array, for `json_populate_recordset`.
    pub fn bind_records(&mut self, records: impl Iterator<Item = impl Serialize>) {
        match serde_json::to_string(&records.collect::<Vec<_>>()) {
            Ok(text) => _ = self.bind(text),
            Err(error) => self.arguments = Err(error.into()),
        }
    }
}

impl ProjectTx {
    pub(super) fn parts(&self) -> Parts {
        let mut parts = Parts { sql: String::new(), arguments: Ok(PgArguments::default()) };
        parts.bind(self.org().0).bind(self.id.0);
        parts
    }

    /// Runs the parts, if there are any, and leaves none.
    pub(super) async fn run(&mut self, parts: &mut Parts) -> Result<(), Fault> {
        let Parts { sql, arguments } = std::mem::replace(parts, self.parts());
        if !sql.is_empty() {
            let arguments = arguments.map_err(sqlx::Error::Encode)?;
            let statement = sqlx::query_with(AssertSqlSafe(sql + " SELECT"), arguments);
            statement.execute(self.conn()).await?;
        }
        Ok(())
    }
}

fn push_renumbered(to: &mut String, sql: &str, earlier: usize) {
    let mut pieces = sql.split('$');
    to.extend(pieces.next());
    for piece in pieces {
        let rest = piece.trim_start_matches(|c: char| c.is_ascii_digit());
        let number: usize = piece[..piece.len() - rest.len()].parse().expect("a parameter");
        let _ = write!(to, "${}{rest}", if number > SHARED { number + earlier } else { number });
    }
}
