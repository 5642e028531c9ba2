//! One round trip: `check_beliefs`, and the query or the writes that depend on its answer.

use std::{
    mem::take,
    sync::Arc,
    time::{Duration, Instant},
};

use lists::{ItemId, OrgId, ProjectId, Seq, SessionId, Time, news::Told};
use serde::{Deserialize, Serialize};
use sqlx::{
    AssertSqlSafe, Row,
    postgres::{PgArguments, PgRow},
    types::Json,
};

use super::{
    Guest,
    snapshot::{Flags, Snapshot, Update},
};
use crate::{
    Db, Fault, Miss, Record, Session,
    directory::Standing,
    project::{
        parts::Parts,
        save::{Plan, Stamp},
    },
    sessions::SessionRow,
};

/// `check_beliefs` has so many arguments, and so many columns.
const ARGUMENTS: usize = 12;
const COLUMNS: usize = 6;

#[derive(Clone)]
pub(super) struct Target {
    pub db: Db,
    pub org: OrgId,
    pub project: ProjectId,
    pub lease: Duration,
}

pub(super) struct Check {
    pub known: Option<Arc<Snapshot>>,
    /// It holds only if `known` is still the project's state.
    pub pinned: bool,
    pub beliefs: Vec<Belief>,
    /// If the project has moved on, this session's seat and this item come with the news of that.
    pub reader: Option<SessionId>,
    pub subject: Option<ItemId>,
}

pub(super) enum Statement<'a> {
    Nothing,
    Query(&'a str, PgArguments),
    /// With a stamp if they change the project.
    Save {
        records: &'a [&'a Record],
        stamp: Option<Stamp>,
    },
}

/// What a call takes to be true of its caller.
#[derive(Serialize)]
pub(super) struct Belief {
    pub credential: i64,
    standing: Standing,
    expires_at: Option<Time>,
    pub session: i32,
    mark: i64,
    #[serde(flatten)]
    seat: Option<Seat>,
    #[serde(skip)]
    moves_seat: bool,
    pub retry: Option<String>,
    /// The time that its changes bear.
    at: Option<Time>,
    /// When the node took that to be the time.
    #[serde(skip)]
    timed: Instant,
    /// If it was right, the database's clock is no later than this.
    arrives_by: Option<Time>,
}

/// A session's row in `seats`.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Seat {
    pub cursor: Seq,
    pub listed: bool,
    pub instructed: i32,
    pub inbox: Option<Told>,
    pub last_tick: Option<Time>,
}

pub(super) struct Checked {
    pub holds: bool,
    /// The project's state is the one that was known.
    pub is_current: bool,
    pub needs_lock: bool,
    /// If it is not, and the check was pinned: the one that it has.
    pub snapshot: Option<Arc<Snapshot>>,
    /// The reader's seat in that state.
    pub seat: Option<Seat>,
    /// The callers of whom something else is true than was believed.
    pub callers: Vec<CallerNow>,
}

#[derive(Deserialize)]
pub(super) struct CallerNow {
    pub id: i32,
    /// Its retry key has been used, or is in use.
    pub is_repeat: bool,
    /// None if its credential, its rights or its lease are not as believed.
    pub admitted: Option<Admitted>,
}

#[derive(Deserialize)]
pub(super) struct Admitted {
    session: SessionRow,
    mark: i64,
    pub seat: Seat,
}

impl Admitted {
    pub fn session(&self) -> Session {
        Session { mark: self.mark, ..self.session.clone().into() }
    }
}

impl Belief {
    pub fn new(guest: &Guest, seat: Option<Seat>, record: Option<&Record>, timed: Instant) -> Self {
        Self {
            credential: guest.credential.0,
            standing: guest.standing.clone(),
            expires_at: guest.expires_at,
            session: guest.session.id.0,
            mark: guest.session.mark,
            seat,
            moves_seat: record.is_some_and(|it| it.moves_seat() || !it.heard.told.is_empty()),
            retry: guest.retry.as_ref().map(|key| format!("\\x{}", hex::encode(key.digest))),
            at: record.filter(|it| !it.changes.is_empty()).map(|it| it.turn.now),
            timed,
            arrives_by: None,
        }
    }
}

impl Seat {
    /// As `hearing::move_seats` changes the row.
    pub fn apply(&mut self, record: &Record) {
        let heard = &record.heard;
        self.cursor = self.cursor.max(heard.cursor.unwrap_or(self.cursor));
        self.listed |= heard.listed;
        self.instructed = self.instructed.max(heard.instructed.unwrap_or(self.instructed));
        if let Some(inbox) = &heard.inbox {
            self.inbox = Some(inbox.clone()).filter(|inbox| !inbox.is_empty());
        }
        self.last_tick = record.ticked_at().or(self.last_tick);
    }
}

impl Target {
    /// Also gives a query's rows, and brings the cache up to date.
    pub async fn send(
        &self,
        mut check: Check,
        statement: Statement<'_>,
    ) -> Result<(Checked, Vec<PgRow>), Fault> {
        let (mut rows, round_trip) = self.run(&mut check, statement).await?;
        let row = rows.first().ok_or(sqlx::Error::RowNotFound)?;
        let first = row.len() - COLUMNS;
        let now = row.try_get_unchecked(first + 1)?;
        self.db.cache.set_clock(now, round_trip);

        let known = check.known.as_deref();
        let (mut snapshot, mut seat) = (None, None);
        let moved_on: Option<Json<(Update, Option<Flags>)>> = row.try_get_unchecked(first + 4)?;
        if let Some(Json((mut update, flags))) = moved_on {
            seat = update.seat.take();
            let newer = snapshot.insert(Arc::new(Snapshot::updated(known, update, flags, now)?));
            self.db.cache.put_snapshot(self.project, newer.clone(), known.map(|it| it.stamp));
        }
        let callers: Option<Vec<Json<CallerNow>>> = row.try_get_unchecked(first + 5)?;
        let checked = Checked {
            holds: row.try_get_unchecked(first)?,
            is_current: row.try_get_unchecked(first + 2)?,
            needs_lock: row.try_get_unchecked(first + 3)?,
            snapshot,
            seat,
            callers: callers.into_iter().flatten().map(|json| json.0).collect(),
        };
        if first == 0 || row.try_get_unchecked::<Option<bool>, _>(first - 1)?.is_none() {
            rows.clear();
        }
        Ok((checked, rows))
    }

    /// Each row ends with the check's columns. Also gives how long Postgres took to answer.
    async fn run(
        &self,
        check: &mut Check,
        statement: Statement<'_>,
    ) -> Result<(Vec<PgRow>, Duration), Fault> {
        let (mut changes, mut writes) = (false, false);
        let (sql, arguments) = match statement {
            Statement::Nothing => (format!("SELECT * FROM {}", call(0)), PgArguments::default()),
            // The reference to `c` makes the query wait until the statement is bound to its org.
            Statement::Query(query, arguments) => {
                let sql = format!(
                    "SELECT q.*, c.* FROM {} c LEFT JOIN LATERAL (
                         SELECT *, true AS is_found FROM ({query}) q WHERE c.holds OFFSET 0) q ON true",
                    call(sqlx::Arguments::len(&arguments))
                );
                (sql, arguments)
            }
            Statement::Save { records, stamp } => {
                let parts = Parts::guarded(self.org, self.project, "(SELECT holds FROM c)");
                let parts = Plan::of(records, stamp).into_one(parts).ok_or(Miss::NeedsLock)?;
                (changes, writes) = (stamp.is_some(), !parts.is_empty());
                let (parts, arguments) = parts.finish()?;
                let check = call(sqlx::Arguments::len(&arguments));
                (
                    format!(
                        "WITH c AS MATERIALIZED (SELECT * FROM {check}){parts} SELECT * FROM c"
                    ),
                    arguments,
                )
            }
        };
        check.beliefs.sort_by_key(|belief| belief.session);
        let movers = check.beliefs.iter().filter(|it| it.moves_seat).map(|it| it.session);
        let movers = writes.then(|| Vec::from_iter(movers));
        let callers = Vec::from_iter(check.beliefs.iter().map(|it| it.credential));

        let _share = self.db.share_of(self.org).await?;
        let mut conn = self.db.conn().await?;
        let leeway = self.db.cache.leeway();
        for belief in &mut check.beliefs {
            belief.arrives_by = belief.at.map(|at| at + belief.timed.elapsed() + leeway);
        }
        let beliefs = serde_json::to_string(&take(&mut check.beliefs)).map_err(Fault::internal)?;
        let query = sqlx::query_with(AssertSqlSafe(sql), arguments)
            .bind(self.org.0)
            .bind(self.project.0)
            .bind(check.known.as_ref().map(|known| known.stamp))
            .bind(check.known.as_ref().map(|known| known.head.last_event))
            .bind(check.pinned)
            .bind(changes)
            .bind(movers)
            .bind(callers)
            .bind(self.lease)
            .bind(check.reader.map(|session| session.0))
            .bind(check.subject.map(|item| item.0))
            .bind(beliefs);

        let sent = Instant::now();
        let rows = query.fetch_all(&mut *conn).await?;
        conn.give_back();
        Ok((rows, sent.elapsed()))
    }
}

/// The call of `check_beliefs`, whose arguments follow so many others.
fn call(others: usize) -> String {
    let arguments: Vec<_> = (1..=ARGUMENTS).map(|nth| format!("${}", others + nth)).collect();
    format!("check_beliefs({}::json)", arguments.join(", "))
}
