//! An item as a row, in both directions. `columns` lists what a row has.

use chrono::NaiveDate;
use lists::{
    Assignee, Claim, Derived, Done, Fields, Forwarding, HeldNeed, Interruption, Item, ItemId, Key,
    PersonId, Place, Prio, Question, Reopening, Review, Revision, Schedule, SessionId, Start, Time,
    Version,
};
use serde::{Deserialize, Deserializer, Serialize, Serializer, de::Error, ser::SerializeMap};
use sqlx::{FromRow, Row, error::BoxDynError, postgres::PgRow, types::Json};

use super::parsed;

type MaybeJson<T> = Option<Json<T>>;
type Keys = Option<Vec<String>>;

#[derive(sqlx::Decode)]
#[sqlx(transparent)]
struct Bytes(Vec<u8>);

/// A row that starts with `item_columns!`, or a whole row as JSON.
pub(super) struct ItemRow(pub Item);

/// The JSON that `json_populate_recordset` makes a row of, for [`UPSERT`].
pub(super) struct ItemRecord<'a>(pub &'a Item);

macro_rules! define_row {
    (
        |$item:ident|
        stored { $($name:ident: $type:ty = $value:expr,)* }
        indexed { $($indexed:ident = $indexed_value:expr,)* }
    ) => {
        /// Takes the org, the project and an array of [`ItemRecord`]s.
        pub(super) const UPSERT: &str = concat!(
            "INSERT INTO items (org_id, project_id, id",
            $(", ", stringify!($name),)* $(", ", stringify!($indexed),)*
            ") SELECT $1, $2, id",
            $(", ", stringify!($name),)* $(", ", stringify!($indexed),)*
            " FROM json_populate_recordset(NULL::items, $3::json) WHERE $0
              ON CONFLICT (org_id, project_id, id) DO UPDATE SET id = excluded.id",
            $(", ", stringify!($name), " = excluded.", stringify!($name),)*
            $(", ", stringify!($indexed), " = excluded.", stringify!($indexed),)*
        );

        #[derive(Deserialize)]
        struct Stored<'r> {
            id: i32,
            $($name: $type,)*
        }

        impl<'r> Stored<'r> {
            /// In the list's order and on trust: finding each name and type again for each row
            /// would be much of what a `list` costs.
            fn read(row: &'r PgRow) -> sqlx::Result<Self> {
                let mut column = 0;
                Ok(Self {
                    id: row.try_get_unchecked(0)?,
                    $($name: {
                        column += 1;
                        row.try_get_unchecked(column)?
                    },)*
                })
            }
        }

        impl Serialize for ItemRecord<'_> {
            fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                let ($item, mut record) = (self.0, serializer.serialize_map(None)?);
                record.serialize_entry("id", &$item.id)?;
                $(put(&mut record, stringify!($name), $value)?;)*
                $(put(&mut record, stringify!($indexed), $indexed_value)?;)*
                record.end()
            }
        }
    };
}

with_item_columns!(define_row);

/// What a record leaves out is NULL.
fn put<M: SerializeMap>(
    record: &mut M,
    name: &str,
    value: Option<impl Serialize>,
) -> Result<(), M::Error> {
    value.map_or(Ok(()), |value| record.serialize_entry(name, &value))
}

fn filled<T>(all: &[T]) -> Option<&[T]> {
    Some(all).filter(|all| !all.is_empty())
}

/// The person whose agent's tick waits for review.
fn reviewer(item: &Item) -> Option<PersonId> {
    let done = item.done.as_ref().filter(|_| item.review == Some(Review::Pending))?;
    Some(done.by.agent()?.person.id)
}

impl FromRow<'_, PgRow> for ItemRow {
    fn from_row(row: &PgRow) -> sqlx::Result<Self> {
        Self::new(Stored::read(row)?)
    }
}

impl<'de> Deserialize<'de> for ItemRow {
    fn deserialize<D: Deserializer<'de>>(json: D) -> Result<Self, D::Error> {
        Self::new(Stored::deserialize(json)?).map_err(D::Error::custom)
    }
}

impl<'de> Deserialize<'de> for Bytes {
    fn deserialize<D: Deserializer<'de>>(json: D) -> Result<Self, D::Error> {
        let text = String::deserialize(json)?;
        hex::decode(text.trim_start_matches("\\x")).map(Self).map_err(D::Error::custom)
    }
}

impl ItemRow {
    /// A field of `Item` without a column fails to compile here, and a column that nothing reads warns.
    fn new(row: Stored<'_>) -> sqlx::Result<Self> {
        let review = |word: &str| serde_json::from_value(word.into()).map_err(undecodable);
        Ok(Self(Item {
            id: ItemId(row.id),
            serial: row.serial,
            list: parsed(row.list).map_err(undecodable)?,
            section: row.section,
            in_parked_section: row.in_parked_section.unwrap_or_default(),
            place: Place(row.place.0),
            parent: row.parent.map(ItemId),
            title: row.title,
            fields: json(row.fields).unwrap_or_default(),
            assignee: Assignee::from_code(&row.assignee),
            schedule: json(row.schedule).unwrap_or_default(),
            needs: keys(row.needs)?,
            question: json(row.question).map(Box::new),
            revision: Revision {
                current: Version(row.version),
                author: row.version_author.map(SessionId),
                base: Version(row.version_base),
            },
            claim: json(row.claim),
            done: json(row.done),
            review: row.review.map(review).transpose()?,
            deleted_with: row.deleted_with.map(ItemId),
            moved_to: json(row.moved_to),
            notes: row.notes,
            last_note: row.last_note,
            summary: row.summary,
            added_by: row.added_by.map(PersonId),
            added_at: row.added_at,
            changed_at: row.changed_at,
            derived: Derived {
                waits_on: keys(row.waits_on)?,
                reserved_for: row.reserved_for.map(SessionId),
                starts: json(row.starts),
                due_soon: row.due_soon,
                open_subtasks: row.open_subtasks,
                done_subtasks: row.done_subtasks,
                had_subtasks: row.had_subtasks,
                was_needed: row.was_needed,
                held_needs: json(row.held_needs).unwrap_or_default(),
                urgency: urgency(row.urgency)?,
                urgent_waiters: row.urgent_waiters,
                high_waiters: row.high_waiters,
            },
            interruptions: json(row.interruptions).unwrap_or_default(),
            reopened: json(row.reopened).map(Box::new),
            reopened_needs: keys(row.reopened_needs)?,
            had_persons_note: row.had_persons_note,
            had_criteria: row.had_criteria.unwrap_or_default(),
            had_pulls: row.had_pulls.unwrap_or_default(),
            issue: json(row.issue),
        }))
    }
}

fn json<T>(column: MaybeJson<T>) -> Option<T> {
    column.map(|json| json.0)
}

fn keys(column: Keys) -> sqlx::Result<Vec<Key>> {
    column.iter().flatten().map(|key| parsed(key).map_err(undecodable)).collect()
}

fn urgency(number: i16) -> sqlx::Result<Prio> {
    let prio = usize::try_from(number).ok().and_then(|at| Prio::ALL.get(at));
    prio.copied().ok_or_else(|| undecodable(format!("{number} is no priority")))
}

fn undecodable(error: impl Into<BoxDynError>) -> sqlx::Error {
    sqlx::Error::Decode(error.into())
}
