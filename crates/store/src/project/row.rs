//! An item as a row, in both directions.

use lists::{
    Assignee, Claim, Derived, Done, Fields, HeldNeed, Interruption, Item, ItemId, Key, Letter,
    PersonId, Place, Prio, Question, Reopening, Review, Revision, SessionId, State, Time, Version,
};
use serde::{Serialize, de::DeserializeOwned};
use sqlx::{Decode, FromRow, Postgres, Row, error::BoxDynError, postgres::PgRow, types::Json};

use super::parsed;

/// A row that starts with `item_columns!`. It is read by position and on trust: finding thirty names
/// and types again for each row would be much of what a `list` costs.
pub(super) struct ItemRow(pub Item);

struct Columns<'r> {
    row: &'r PgRow,
    read: usize,
}

impl<'r> Columns<'r> {
    fn next<T: Decode<'r, Postgres>>(&mut self) -> sqlx::Result<T> {
        self.read += 1;
        self.row.try_get_unchecked(self.read - 1)
    }

    fn json<T: DeserializeOwned + 'r>(&mut self) -> sqlx::Result<Option<T>> {
        Ok(self.next::<Option<Json<T>>>()?.map(|json| json.0))
    }

    fn keys(&mut self) -> sqlx::Result<Vec<Key>> {
        let keys: Option<Vec<String>> = self.next()?;
        keys.iter().flatten().map(|key| parsed(key).map_err(undecodable)).collect()
    }
}

fn undecodable(error: impl Into<BoxDynError>) -> sqlx::Error {
    sqlx::Error::Decode(error.into())
}

fn urgency(number: i16) -> sqlx::Result<Prio> {
    let prio = usize::try_from(number).ok().and_then(|at| Prio::ALL.get(at));
    prio.copied().ok_or_else(|| undecodable(format!("{number} is no priority")))
}

impl FromRow<'_, PgRow> for ItemRow {
    fn from_row(row: &PgRow) -> sqlx::Result<Self> {
        let mut columns = Columns { row, read: 0 };
        let review = |word: &str| serde_json::from_value(word.into()).map_err(undecodable);
        Ok(Self(Item {
            id: ItemId(columns.next()?),
            serial: columns.next()?,
            list: parsed(columns.next()?).map_err(undecodable)?,
            section: columns.next()?,
            place: Place(columns.next()?),
            parent: columns.next::<Option<_>>()?.map(ItemId),
            title: columns.next()?,
            fields: columns.json()?.unwrap_or_default(),
            assignee: Assignee::from_code(columns.next()?),
            needs: columns.keys()?,
            question: columns.json()?,
            revision: Revision {
                current: Version(columns.next()?),
                author: columns.next::<Option<_>>()?.map(SessionId),
                base: Version(columns.next()?),
            },
            claim: columns.json()?,
            done: columns.json()?,
            review: columns.next::<Option<_>>()?.map(review).transpose()?,
            deleted_with: columns.next::<Option<_>>()?.map(ItemId),
            notes: columns.next()?,
            last_note: columns.next()?,
            summary: columns.next()?,
            added_by: columns.next::<Option<_>>()?.map(PersonId),
            added_at: columns.next()?,
            changed_at: columns.next()?,
            derived: Derived {
                waits_on: columns.keys()?,
                reserved_for: columns.next::<Option<_>>()?.map(SessionId),
                open_subtasks: columns.next()?,
                done_subtasks: columns.next()?,
                had_subtasks: columns.next()?,
                was_needed: columns.next()?,
                held_needs: columns.json()?.unwrap_or_default(),
                urgency: urgency(columns.next()?)?,
                urgent_waiters: columns.next()?,
                high_waiters: columns.next()?,
            },
            interruptions: columns.json()?.unwrap_or_default(),
            reopened: columns.json()?,
            reopened_needs: columns.keys()?,
            had_persons_note: columns.next()?,
        }))
    }
}

/// The JSON that `json_populate_recordset` makes a row of. What it leaves out is NULL.
#[derive(Serialize)]
pub(super) struct ItemRecord<'a> {
    id: ItemId,
    serial: i32,
    list: Letter,
    #[serde(skip_serializing_if = "Option::is_none")]
    section: Option<&'a str>,
    place: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    parent: Option<ItemId>,
    title: &'a str,
    #[serde(skip_serializing_if = "Fields::is_empty")]
    fields: &'a Fields,
    assignee: String,
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    needs: &'a [Key],
    #[serde(skip_serializing_if = "Option::is_none")]
    question: Option<&'a Question>,
    version: i32,
    #[serde(skip_serializing_if = "Option::is_none")]
    version_author: Option<i32>,
    version_base: i32,
    #[serde(skip_serializing_if = "Option::is_none")]
    claim: Option<&'a Claim>,
    #[serde(skip_serializing_if = "Option::is_none")]
    done: Option<&'a Done>,
    #[serde(skip_serializing_if = "Option::is_none")]
    review: Option<Review>,
    #[serde(skip_serializing_if = "Option::is_none")]
    deleted_with: Option<ItemId>,
    notes: i32,
    last_note: i32,
    #[serde(skip_serializing_if = "Option::is_none")]
    summary: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    added_by: Option<PersonId>,
    added_at: Time,
    changed_at: Time,
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    waits_on: &'a [Key],
    #[serde(skip_serializing_if = "Option::is_none")]
    reserved_for: Option<i32>,
    open_subtasks: i32,
    done_subtasks: i32,
    had_subtasks: bool,
    was_needed: bool,
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    held_needs: &'a [HeldNeed],
    urgency: u8,
    urgent_waiters: i32,
    high_waiters: i32,
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    interruptions: &'a [Interruption],
    #[serde(skip_serializing_if = "Option::is_none")]
    reopened: Option<&'a Reopening>,
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    reopened_needs: &'a [Key],
    had_persons_note: bool,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    need_ids: Vec<ItemId>,
    state: State,
    #[serde(skip_serializing_if = "Option::is_none")]
    holder: Option<i32>,
    prio: u8,
    ready: bool,
    waiting: bool,
    offered: bool,
    assigned: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    ticked_for: Option<PersonId>,
}

impl<'a> From<&'a Item> for ItemRecord<'a> {
    fn from(item: &'a Item) -> Self {
        let Item { revision, derived, .. } = item;
        let to_review = item.done.as_ref().filter(|_| item.review == Some(Review::Pending));
        Self {
            id: item.id,
            serial: item.serial,
            list: item.list,
            section: item.section.as_deref(),
            place: format!("\\x{}", hex::encode(&item.place.0)),
            parent: item.parent,
            title: &item.title,
            fields: &item.fields,
            assignee: item.assignee.as_ref().map(Assignee::code).unwrap_or_default(),
            needs: &item.needs,
            question: item.question.as_ref(),
            version: revision.current.0,
            version_author: revision.author.map(|session| session.0),
            version_base: revision.base.0,
            claim: item.claim.as_ref(),
            done: item.done.as_ref(),
            review: item.review,
            deleted_with: item.deleted_with,
            notes: item.notes,
            last_note: item.last_note,
            summary: item.summary.as_deref(),
            added_by: item.added_by,
            added_at: item.added_at,
            changed_at: item.changed_at,
            waits_on: &derived.waits_on,
            reserved_for: derived.reserved_for.map(|session| session.0),
            open_subtasks: derived.open_subtasks,
            done_subtasks: derived.done_subtasks,
            had_subtasks: derived.had_subtasks,
            was_needed: derived.was_needed,
            held_needs: &derived.held_needs,
            urgency: derived.urgency as u8,
            urgent_waiters: derived.urgent_waiters,
            high_waiters: derived.high_waiters,
            interruptions: &item.interruptions,
            reopened: item.reopened.as_ref(),
            reopened_needs: &item.reopened_needs,
            had_persons_note: item.had_persons_note,
            need_ids: item.needs.iter().map(|need| need.id).collect(),
            state: item.state(),
            holder: item.holder().map(|session| session.0),
            prio: item.prio() as u8,
            ready: item.is_ready(),
            waiting: item.is_open() && !derived.waits_on.is_empty(),
            offered: item.is_on_offer(),
            assigned: item.is_open() && item.own_assignee().is_some(),
            ticked_for: to_review.and_then(|done| done.by.agent()).map(|agent| agent.person.id),
        }
    }
}
