//! Several writes as the parts of one statement, since each round trip under a project's lock
//! holds up every other writer.
//!
//! The parts see the same snapshot and not each other's rows, so no two may touch one row.

use std::fmt::Write;

use lists::{OrgId, ProjectId};
use serde::Serialize;
use sqlx::{
    Arguments, AssertSqlSafe, Encode, Postgres, Type, error::BoxDynError, postgres::PgArguments,
};

use super::ProjectTx;
use crate::Fault;

/// The org and the project, which all parts share.
const SHARED: usize = 2;
const NO_GUARD: &str = "true";

pub(super) struct Parts {
    /// Each part, after a comma.
    sql: String,
    arguments: Result<PgArguments, BoxDynError>,
    /// The condition that `$0` stands for.
    guard: &'static str,
    /// Every part has a `$0`, and so writes nothing unless the guard is true.
    is_guarded: bool,
}

impl Parts {
    pub fn guarded(org: OrgId, project: ProjectId, guard: &'static str) -> Self {
        let arguments = Ok(PgArguments::default());
        let mut parts = Self { sql: String::new(), arguments, guard, is_guarded: true };
        parts.bind(org.0).bind(project.0);
        parts
    }

    /// Adds a part. Its own parameters count from `$3`, and are bound next.
    pub fn add(&mut self, sql: &'static str) -> &mut Self {
        let earlier = self.arguments.as_ref().map_or(0, |bound| bound.len() - SHARED);
        let name = self.sql.len();
        let _ = write!(self.sql, ", part{name} AS (");
        let (mut pieces, mut has_guard) = (sql.split('$'), false);
        self.sql.extend(pieces.next());
        for piece in pieces {
            let rest = piece.trim_start_matches(|c: char| c.is_ascii_digit());
            let number: usize = piece[..piece.len() - rest.len()].parse().expect("a parameter");
            has_guard |= number == 0;
            let _ = match number {
                0 => write!(self.sql, "{}{rest}", self.guard),
                1..=SHARED => write!(self.sql, "${number}{rest}"),
                _ => write!(self.sql, "${}{rest}", number + earlier),
            };
        }
        self.sql.push(')');
        self.is_guarded &= has_guard;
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

    pub fn is_empty(&self) -> bool {
        self.sql.is_empty()
    }

    pub fn is_in_transaction(&self) -> bool {
        self.guard == NO_GUARD
    }

    pub fn is_guarded(&self) -> bool {
        self.is_guarded
    }

    /// The parts as they follow the first query of a `WITH`, and their arguments.
    pub fn finish(self) -> Result<(String, PgArguments), Fault> {
        Ok((self.sql, self.arguments.map_err(sqlx::Error::Encode)?))
    }
}

impl ProjectTx {
    pub(super) fn parts(&self) -> Parts {
        Parts::guarded(self.org, self.id, NO_GUARD)
    }

    /// Runs the parts, if there are any, and leaves none.
    pub(super) async fn run(&mut self, parts: &mut Parts) -> Result<(), Fault> {
        if !parts.is_empty() {
            let (parts, arguments) = std::mem::replace(parts, self.parts()).finish()?;
            let sql = AssertSqlSafe(format!("WITH{} SELECT", &parts[1..]));
            sqlx::query_with(sql, arguments).execute(self.conn()).await?;
        }
        Ok(())
    }
}
