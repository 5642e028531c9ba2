//! Items by status, in the order of their lists.

use evidence::Verdict;
use lists::{Assignee, Count, Item, Letter, Place, Prio, SessionId, Status, Time};
use sqlx::{AssertSqlSafe, Postgres, postgres::PgArguments, query::QueryAs};

use super::{ProjectTx, capped, rows};
use crate::Fault;

/// Which items a read is about, apart from its search terms.
#[derive(Clone, Debug)]
pub struct Selection {
    pub status: Status,
    /// With `assignee`, what [`Status::Mine`] means.
    pub session: Option<SessionId>,
    pub assignee: Option<Assignee>,
    pub prio: Option<Prio>,
    /// Ticked since then if the status is of done work, and otherwise changed.
    pub since: Option<Time>,
    /// An agent's name, or a person's full or first name.
    pub ticked_by: Option<String>,
    pub verdict: Option<Verdict>,
    pub spans: Vec<Span>,
}

/// A stretch of a list: from a place to before another.
#[derive(Clone, Debug)]
pub struct Span {
    pub list: Letter,
    pub from: Place,
    pub to: Place,
}

impl Span {
    /// All that the place contains.
    pub fn of(list: Letter, place: Place) -> Self {
        Self { list, to: place.end(), from: place }
    }
}

/// Binds a selection as `$3` to `$7`.
pub(super) const SPANS: &str =
    "unnest($3::text[], $4::bytea[], $5::bytea[]) span (list, from_place, to_place)";
pub(super) const IN_SPAN: &str =
    "i.list = span.list AND i.place >= span.from_place AND i.place < span.to_place";

impl Selection {
    /// For a status that means the same to everyone.
    pub fn of(status: Status, spans: Vec<Span>) -> Self {
        Self {
            status,
            session: None,
            assignee: None,
            prio: None,
            since: None,
            ticked_by: None,
            verdict: None,
            spans,
        }
    }

    /// Conditions that no item meets two of, each served by one index.
    pub(super) fn conditions(&self) -> &'static [&'static str] {
        match self.status {
            Status::Open => &["i.state = 'open'"],
            Status::Done => &["i.state = 'done'"],
            Status::Deleted => &["i.state = 'deleted'"],
            Status::All => &["i.state = 'open'", "i.state = 'done'"],
            Status::Ready => &["i.ready"],
            Status::Waiting => &["i.waiting"],
            Status::Claimed => &["i.holder IS NOT NULL"],
            Status::Review => &["i.review = 'pending'"],
            Status::Mine => &[
                "i.holder = $6",
                "i.assigned AND i.assignee = ($7::text[])[1] AND NOT coalesce(i.holder = $6, false)",
            ],
        }
    }

    /// Whether it asks more than a status.
    pub fn is_narrowed(&self) -> bool {
        !self.narrowing().is_empty()
    }

    /// To follow any of the conditions.
    pub(super) fn narrowing(&self) -> String {
        let since = match self.status {
            Status::Done | Status::Review => {
                "(i.done ->> 'at')::timestamptz >= ($7::text[])[2]::timestamptz"
            }
            _ => "i.changed_at >= ($7::text[])[2]::timestamptz",
        };
        // A field of the project's own that is called so counts too.
        let by = "lower(($7::text[])[3]) IN (
            lower(i.done #>> '{by,name}'), lower(split_part(i.done #>> '{by,name}', ' ', 1)),
            lower(i.done #>> '{by,person,name}'), lower(split_part(i.done #>> '{by,person,name}', ' ', 1)),
            lower(i.fields ->> 'by'))";
        let verdict = "coalesce(i.done ->> 'verdict', CASE WHEN i.review IS NOT NULL THEN 'nothing_reported' END)
            = ($7::text[])[4]";
        let prio = self.prio.map(|prio| format!("i.prio = {}", prio as u8));
        let all = [
            prio.as_deref(),
            self.since.map(|_| since),
            self.ticked_by.as_ref().map(|_| by),
            self.verdict.map(|_| verdict),
        ];
        all.into_iter().flatten().map(|condition| format!(" AND {condition}")).collect()
    }

    /// For each span, a subquery `i` of up to `$8` items under each condition.
    fn first_in_spans(&self, columns: &str) -> String {
        let narrowing = self.narrowing();
        let part = |condition| {
            format!(
                "(SELECT {columns} FROM items i
                  WHERE org_id = $1 AND project_id = $2 AND {condition} {narrowing} AND {IN_SPAN}
                  ORDER BY place LIMIT $8)"
            )
        };
        let parts: Vec<_> = self.conditions().iter().map(part).collect();
        format!("{SPANS}, LATERAL ({}) i", parts.join(" UNION ALL "))
    }
}

impl ProjectTx {
    /// A query with the project and the selection bound. `sql` is built from constants only.
    pub(super) fn select<'q, Row>(
        &self,
        sql: String,
        selection: &Selection,
        spans: &[Span],
    ) -> QueryAs<'q, Postgres, Row, PgArguments>
    where
        Row: for<'r> sqlx::FromRow<'r, sqlx::postgres::PgRow>,
    {
        let (lists, from, to): (Vec<_>, Vec<_>, Vec<_>) =
            spans.iter().map(|s| (s.list.to_string(), s.from.0.clone(), s.to.0.clone())).collect();
        self.query(AssertSqlSafe(sql))
            .bind(lists)
            .bind(from)
            .bind(to)
            .bind(selection.session.map(|session| session.0))
            .bind([
                selection.assignee.as_ref().map(Assignee::code),
                selection.since.map(|since| since.to_rfc3339()),
                selection.ticked_by.clone(),
                selection.verdict.and_then(|it| serde_json::json!(it).as_str().map(str::to_owned)),
            ])
    }

    pub(super) async fn load_spans(
        &mut self,
        selection: &Selection,
        limit: usize,
    ) -> Result<Vec<Item>, Fault> {
        if selection.spans.is_empty() {
            return Ok(Vec::new());
        }
        let sql = format!("SELECT i.* FROM {}", selection.first_in_spans(item_columns!()));
        self.fetch_items(self.select(sql, selection, &selection.spans).bind(rows(limit))).await
    }

    /// Counts the selected items of one span, up to `most`.
    pub async fn count(
        &mut self,
        selection: &Selection,
        span: &Span,
        most: usize,
    ) -> Result<Count, Fault> {
        let sql = format!("SELECT count(*) FROM {}", selection.first_in_spans("1"));
        let count = self.select(sql, selection, std::slice::from_ref(span)).bind(rows(most + 1));
        let (count,) = count.fetch_one(self.conn()).await?;
        Ok(capped(count, most))
    }
}
