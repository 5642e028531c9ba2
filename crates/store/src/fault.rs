//! What went wrong on our side. A fault is logged, and never shown raw to a caller.

use std::{fmt::Display, sync::Arc};

use sqlx::postgres::PgDatabaseError;

#[derive(Debug, thiserror::Error)]
pub enum Fault {
    #[error("{0}")]
    Database(#[source] sqlx::Error),
    #[error("the database could not be migrated: {0}")]
    Migration(#[from] sqlx::migrate::MigrateError),
    /// The database and this server don't fit together. The text names the next step.
    #[error("{0}")]
    Unfit(String),
    #[error("an organisation's calls queued for too long behind one another")]
    Crowded,
    #[error("the project was deleted during the call")]
    ProjectGone,
    #[error("stored data can't be read: {0}")]
    Corrupt(String),
    #[error("{0}")]
    Internal(String),
    /// Of a statement that several calls shared.
    #[error("{0}")]
    Shared(Arc<Self>),
    #[error("{0}")]
    Missed(#[from] Miss),
}

/// Why an optimistic call has to start over. Nothing of it was saved.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Miss {
    #[error("what the node remembered was out of date")]
    Stale,
    #[error("the call needs a transaction")]
    NeedsLock,
    /// The door has to find the caller and the session afresh.
    #[error("the caller is no longer as the node remembered")]
    Admission,
}

impl From<sqlx::Error> for Fault {
    fn from(error: sqlx::Error) -> Self {
        match error {
            sqlx::Error::AnyDriverError(ours) => {
                ours.downcast().map_or_else(Self::internal, |it| *it)
            }
            error => Self::Database(error),
        }
    }
}

impl Fault {
    pub fn corrupt(cause: impl Display) -> Self {
        Self::Corrupt(cause.to_string())
    }

    pub fn internal(cause: impl Display) -> Self {
        Self::Internal(cause.to_string())
    }

    /// For the way through one of sqlx's traits.
    pub(crate) fn into_sqlx(self) -> sqlx::Error {
        sqlx::Error::AnyDriverError(Box::new(self))
    }

    pub(crate) fn cause(&self) -> &Self {
        if let Self::Shared(cause) = self { cause } else { self }
    }

    /// Whether Postgres could not write a file, for a full disk or a limit on its use.
    pub(crate) fn is_out_of_room(&self) -> bool {
        let Self::Database(sqlx::Error::Database(error)) = self else { return false };
        matches!(error.code().as_deref(), Some("53100" | "53400"))
    }

    /// Whether the call's project was deleted under it, which is no failure of ours.
    pub fn is_project_gone(&self) -> bool {
        match self {
            Self::Database(sqlx::Error::Database(error)) => {
                let is_to_project = |key: &str| key.ends_with("_org_id_project_id_fkey");
                error.is_foreign_key_violation() && error.constraint().is_some_and(is_to_project)
            }
            fault => matches!(fault, Self::ProjectGone),
        }
    }

    /// Whether Postgres is away or overloaded, so that the same call may work in a moment.
    pub fn is_unavailable(&self) -> bool {
        use sqlx::Error::{Database, Io, PoolClosed, PoolTimedOut, Tls};
        // Lost connections, rollbacks, exhausted resources, shutdowns and timeouts, and a standby.
        const PASSING: [&str; 7] = ["08", "40", "53", "57", "55P03", "25P03", "25006"];
        match self.cause() {
            Self::Database(Io(_) | Tls(_) | PoolTimedOut | PoolClosed) | Self::Crowded => true,
            Self::Database(Database(error)) => {
                let Some(error) = error.try_downcast_ref::<PgDatabaseError>() else { return false };
                // A newer release has added a column. sqlx prepares the statement anew next time.
                let is_outdated = error.routine() == Some("RevalidateCachedQuery");
                is_outdated || PASSING.iter().any(|class| error.code().starts_with(class))
            }
            _ => false,
        }
    }
}
