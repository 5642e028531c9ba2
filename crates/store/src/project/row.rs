//! An item as a row, in both directions.

use lists::{
    Assignee, Claim, Derived, Done, Fields, Item, ItemId, Key, Letter, PersonId, Place, Question,
    Review, Revision, SessionId, State, Time, Version,
};
use serde::Serialize;
use sqlx::{FromRow, types::Json};

use super::parsed;
use crate::Fault;

#[derive(FromRow)]
pub(super) struct ItemRow {
    id: i32,
    serial: i32,
    list: String,
    section: Option<String>,
    place: Vec<u8>,
    parent: Option<i32>,
    title: String,
    fields: Json<Fields>,
    assignee: String,
    needs: Vec<String>,
    question: Option<Json<Question>>,
    version: i32,
    version_author: Option<i32>,
    version_base: i32,
    claim: Option<Json<Claim>>,
    done: Option<Json<Done>>,
    review: Option<String>,
    deleted_with: Option<i32>,
    notes: i32,
    last_note: i32,
    summary: Option<String>,
    added_by: Option<i64>,
    added_at: Time,
    changed_at: Time,
    waits_on: Vec<String>,
    reserved_for: Option<i32>,
    open_subtasks: i32,
    done_subtasks: i32,
    had_subtasks: bool,
    was_needed: bool,
}

impl TryFrom<ItemRow> for Item {
    type Error = Fault;

    fn try_from(row: ItemRow) -> Result<Self, Fault> {
        let keys = |keys: &[String]| keys.iter().map(|key| parsed(key)).collect::<Result<_, _>>();
        let review = row.review.map(|word| serde_json::from_value(word.into()));
        Ok(Self {
            id: ItemId(row.id),
            serial: row.serial,
            list: parsed(&row.list)?,
            section: row.section,
            place: Place(row.place),
            parent: row.parent.map(ItemId),
            title: row.title,
            fields: row.fields.0,
            assignee: Assignee::from_code(&row.assignee),
            needs: keys(&row.needs)?,
            question: row.question.map(|json| json.0),
            revision: Revision {
                current: Version(row.version),
                author: row.version_author.map(SessionId),
                base: Version(row.version_base),
            },
            claim: row.claim.map(|json| json.0),
            done: row.done.map(|json| json.0),
            review: review.transpose().map_err(Fault::corrupt)?,
            deleted_with: row.deleted_with.map(ItemId),
            notes: row.notes,
            last_note: row.last_note,
            summary: row.summary,
            added_by: row.added_by.map(PersonId),
            added_at: row.added_at,
            changed_at: row.changed_at,
            derived: Derived {
                waits_on: keys(&row.waits_on)?,
                reserved_for: row.reserved_for.map(SessionId),
                open_subtasks: row.open_subtasks,
                done_subtasks: row.done_subtasks,
                had_subtasks: row.had_subtasks,
                was_needed: row.was_needed,
            },
        })
    }
}

/// The JSON that `json_populate_recordset` makes a row of.
#[derive(Serialize)]
pub(super) struct ItemRecord<'a> {
    id: ItemId,
    serial: i32,
    list: Letter,
    section: Option<&'a str>,
    place: String,
    parent: Option<ItemId>,
    title: &'a str,
    fields: &'a Fields,
    assignee: String,
    needs: &'a [Key],
    question: Option<&'a Question>,
    version: i32,
    version_author: Option<i32>,
    version_base: i32,
    claim: Option<&'a Claim>,
    done: Option<&'a Done>,
    review: Option<Review>,
    deleted_with: Option<ItemId>,
    notes: i32,
    last_note: i32,
    summary: Option<&'a str>,
    added_by: Option<PersonId>,
    added_at: Time,
    changed_at: Time,
    waits_on: &'a [Key],
    reserved_for: Option<i32>,
    open_subtasks: i32,
    done_subtasks: i32,
    had_subtasks: bool,
    was_needed: bool,
    need_ids: Vec<ItemId>,
    state: State,
    holder: Option<i32>,
    prio: u8,
    ready: bool,
    waiting: bool,
    offered: bool,
    assigned: bool,
}

impl<'a> From<&'a Item> for ItemRecord<'a> {
    fn from(item: &'a Item) -> Self {
        let Item { revision, derived, .. } = item;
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
            need_ids: item.needs.iter().map(|need| need.id).collect(),
            state: item.state(),
            holder: item.holder().map(|session| session.0),
            prio: item.prio() as u8,
            ready: item.is_ready(),
            waiting: item.is_open() && !derived.waits_on.is_empty(),
            offered: item.is_on_offer(),
            assigned: item.is_open() && item.assignee.is_some(),
        }
    }
}
