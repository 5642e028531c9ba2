//! Items in groups and in a view's own order.

use lists::{ItemId, Letter, Place, Progress};

use super::{
    ProjectTx, Selection,
    items::numbers,
    listing::{IN_SPAN, SPANS},
    parsed, rows,
};
use crate::Fault;

/// What a view needs of an item to give it its group and its place.
pub struct Sortable {
    pub id: ItemId,
    pub list: Letter,
    pub place: Place,
    pub group: Option<String>,
    pub sort: Option<String>,
}

/// What [`Sortable`] holds of an item. A list comes as its letter, a status as its place in
/// [`Progress::ALL`], and a time as a number.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Attribute<'a> {
    Nothing,
    Field(&'a str),
    Title,
    Key,
    Section,
    List,
    Progress,
    Prio,
    Added,
    Changed,
    DoneAt,
}

impl<'a> Attribute<'a> {
    /// `parameter` is bound to [`Self::field`].
    fn sql(self, parameter: &str) -> String {
        let sql = match self {
            Self::Field(_) => return format!("i.fields ->> {parameter}"),
            Self::Nothing => "NULL",
            Self::Title => "i.title",
            Self::Key => "ascii(i.list) * 10000000::bigint + i.id",
            Self::Section => "i.section",
            Self::List => "i.list",
            Self::Progress => {
                "CASE WHEN i.state = 'deleted' THEN 7 WHEN i.state = 'done' THEN 6
                      WHEN i.holder IS NOT NULL THEN 2 WHEN i.list = 'R' THEN 5
                      WHEN i.question ->> 'choice' IS NOT NULL THEN 4 WHEN i.list = 'Q' THEN 3
                      WHEN i.ready THEN 1 ELSE 0 END"
            }
            Self::Prio => "i.prio",
            Self::Added => "i.serial",
            Self::Changed => "extract(epoch FROM i.changed_at)",
            Self::DoneAt => "extract(epoch FROM (i.done ->> 'at')::timestamptz)",
        };
        format!("({sql})::text")
    }

    fn field(self) -> &'a str {
        if let Self::Field(name) = self { name } else { "" }
    }
}

/// Conditions that no item meets two of, each served by one index. They hold within the lists of the
/// lane's own kind of item.
fn conditions(selection: &Selection, lane: Option<Progress>) -> &'static [&'static str] {
    match lane {
        None => selection.conditions(),
        Some(Progress::Waiting) => &[
            "i.waiting AND i.holder IS NULL",
            "i.open_subtasks > 0 AND i.waits_on IS NULL AND i.done IS NULL AND i.deleted_with IS NULL
             AND i.holder IS NULL AND i.starts IS NULL",
        ],
        Some(Progress::Ready) => &["i.ready AND i.holder IS NULL"],
        Some(Progress::Claimed) => &["i.holder IS NOT NULL"],
        Some(Progress::NeedsAnswer) => {
            &["i.state = 'open' AND i.holder IS NULL AND i.question ->> 'choice' IS NULL"]
        }
        Some(Progress::Assumed) => {
            &["i.state = 'open' AND i.holder IS NULL AND i.question ->> 'choice' IS NOT NULL"]
        }
        Some(Progress::NeedsPerson) => &["i.state = 'open' AND i.holder IS NULL"],
        Some(Progress::Done) => &["i.state = 'done'"],
        Some(Progress::Deleted) => &["i.state = 'deleted'"],
    }
}

/// For each span, a subquery `i` of the items that meet one of the conditions.
fn in_spans(conditions: &[&str], columns: &str, rest: &str) -> String {
    let part = |condition| {
        format!(
            "(SELECT {columns} FROM items i
              WHERE org_id = $1 AND project_id = $2 AND {condition} AND {IN_SPAN} {rest})"
        )
    };
    let parts: Vec<_> = conditions.iter().map(part).collect();
    format!("{SPANS}, LATERAL ({}) i", parts.join(" UNION ALL "))
}

fn ids(found: Vec<(i32,)>) -> Vec<ItemId> {
    found.into_iter().map(|(id,)| ItemId(id)).collect()
}

impl ProjectTx {
    /// The first of a selection, or of one lane within its spans, in the order of the spans.
    pub async fn first_in_lane(
        &mut self,
        selection: &Selection,
        lane: Option<Progress>,
        limit: usize,
    ) -> Result<Vec<ItemId>, Fault> {
        let rest = format!("{} ORDER BY place LIMIT $8", selection.narrowing());
        let sql = format!(
            "SELECT i.id FROM {} ORDER BY array_position($3::text[], span.list), i.place LIMIT $8",
            in_spans(conditions(selection, lane), "id, place", &rest)
        );
        let query = self.select(sql, selection, &selection.spans).bind(rows(limit));
        Ok(ids(query.fetch_all(self.conn()).await?))
    }

    /// The first items that wait on a need, in the order of these lists.
    pub async fn first_with_unmet_needs(
        &mut self,
        lists: &[Letter],
        limit: usize,
    ) -> Result<Vec<ItemId>, Fault> {
        let query = self.query(
            "SELECT i.id FROM unnest($3::text[]) WITH ORDINALITY asked (list, nth), LATERAL (
                 SELECT id, place FROM items
                 WHERE org_id = $1 AND project_id = $2 AND waiting AND list = asked.list AND waits_on IS NOT NULL
                 ORDER BY place LIMIT $4) i
             ORDER BY asked.nth, i.place LIMIT $4",
        );
        Ok(ids(query
            .bind(super::facts::letters(lists))
            .bind(rows(limit))
            .fetch_all(self.conn())
            .await?))
    }

    /// The done items within the selection's spans that were finished last.
    pub async fn newest_done(
        &mut self,
        selection: &Selection,
        limit: usize,
    ) -> Result<Vec<ItemId>, Fault> {
        let newest = in_spans(
            &["i.done IS NOT NULL AND i.deleted_with IS NULL"],
            r#"id, serial, rtrim(done ->> 'at', 'Z') COLLATE "C" AS at"#,
            &format!("{} ORDER BY at DESC, serial DESC LIMIT $8", selection.narrowing()),
        );
        let sql = format!("SELECT i.id FROM {newest} ORDER BY i.at DESC, i.serial DESC LIMIT $8");
        let query = self.select(sql, selection, &selection.spans).bind(rows(limit));
        Ok(ids(query.fetch_all(self.conn()).await?))
    }

    /// Counts all of a selection, or of one lane within its spans.
    pub async fn count_lane(
        &mut self,
        selection: &Selection,
        lane: Option<Progress>,
    ) -> Result<usize, Fault> {
        let all = in_spans(conditions(selection, lane), "1", &selection.narrowing());
        let query = self.select(format!("SELECT count(*) FROM {all}"), selection, &selection.spans);
        let (count,): (i64,) = query.fetch_one(self.conn()).await?;
        Ok(count as usize)
    }

    /// Every selected item, or else each of `only`, in no order.
    pub async fn sortables(
        &mut self,
        selection: &Selection,
        only: Option<&[ItemId]>,
        (group, sort): (Attribute<'_>, Attribute<'_>),
    ) -> Result<Vec<Sortable>, Fault> {
        let columns = format!(
            "i.id, i.list, i.place, {} AS grouped, {} AS sorted",
            group.sql("$8"),
            sort.sql("$9")
        );
        let sql = match only {
            Some(_) => format!(
                "SELECT {columns} FROM unnest($10::integer[]) asked (id), {}",
                item_with_id!("asked.id")
            ),
            None => format!(
                "SELECT i.* FROM {}",
                in_spans(selection.conditions(), &columns, &selection.narrowing())
            ),
        };
        let query = self.select(sql, selection, &selection.spans);
        let query = query.bind(group.field()).bind(sort.field());
        let found = query.bind(numbers(only.unwrap_or_default())).fetch_all(self.conn()).await?;
        let sortable = |(id, list, place, group, sort): (_, String, _, _, _)| {
            Ok(Sortable { id: ItemId(id), list: parsed(&list)?, place: Place(place), group, sort })
        };
        found.into_iter().map(sortable).collect()
    }

    pub async fn is_selected(&mut self, selection: &Selection, id: ItemId) -> Result<bool, Fault> {
        let sql = format!(
            "SELECT i.id FROM (SELECT $8::integer AS id) asked, {}, {SPANS}
             WHERE ({}) {} AND {IN_SPAN}",
            item_with_id!("asked.id"),
            selection.conditions().join(" OR "),
            selection.narrowing(),
        );
        let query = self.select(sql, selection, &selection.spans).bind(id.0);
        Ok(!ids(query.fetch_all(self.conn()).await?).is_empty())
    }

    /// The first names of the fields that items have, in order.
    pub async fn field_names(&mut self, limit: usize) -> Result<Vec<String>, Fault> {
        // Fields' terms are "=name=value", and ">" follows "=", so "=name>" skips past a name.
        let query = self.query(
            "WITH RECURSIVE found (name, past) AS (
                 SELECT '' COLLATE \"C\", '=' COLLATE \"C\"
                 UNION ALL
                 SELECT next.name, '=' || next.name || '>' FROM found, LATERAL (
                     SELECT split_part(term, '=', 2) AS name FROM terms
                     WHERE org_id = $1 AND project_id = $2 AND term > found.past AND term < '>'
                     ORDER BY term LIMIT 1) next)
             SELECT name FROM found OFFSET 1 LIMIT $3",
        );
        let names: Vec<(String,)> = query.bind(rows(limit)).fetch_all(self.conn()).await?;
        Ok(names.into_iter().map(|(name,)| name).collect())
    }
}
