//! What is kept of a person's change, so that it can be undone.

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use crate::{
    Assignee, Claim, Done, Fields, Gate, Interruption, Item, ItemId, Key, Letter, List, Note,
    Question, Rank, Reopening, Review, Section, Seq, Subject, Time, View,
};

/// A change as a person would name it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Undoable {
    /// The change's first event, which identifies it.
    pub seq: Seq,
    /// Such as `ticking`, which `item` follows, or `moving 20 items`.
    pub doing: String,
    pub item: Option<Subject>,
}

/// One change: what it found, and what it left.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct UndoStep {
    pub change: Undoable,
    pub at: Time,
    pub items: Vec<ItemChange>,
    /// Each with its [`Item::fingerprint`].
    pub added_items: Vec<(ItemId, u64)>,
    pub is_import: bool,
    /// An edited note is among both.
    pub added_notes: Vec<(ItemId, i32)>,
    pub removed_notes: Vec<(ItemId, Note)>,
    pub lists: Vec<Diff<Option<List>>>,
    pub sections: Vec<Diff<Option<Section>>>,
    pub views: Vec<Diff<Option<View>>>,
    pub gate: Option<Diff<Gate>>,
    pub instructions: Option<Diff<String>>,
}

impl UndoStep {
    /// Whether the change left nothing that could be put back, as a message does.
    pub fn is_final(&self) -> bool {
        *self == Self { change: self.change.clone(), at: self.at, ..Self::default() }
    }

    /// The items that were there before, and whose text the step may hold.
    pub fn changed_items(&self) -> impl Iterator<Item = ItemId> {
        let noted = self.added_notes.iter().map(|(id, _)| *id);
        let noted = noted.chain(self.removed_notes.iter().map(|(id, _)| *id));
        self.items.iter().map(|change| change.id).chain(noted)
    }

    /// The items whose tick the change made, changed or took away.
    pub fn changed_ticks(&self) -> impl Iterator<Item = ItemId> {
        self.items.iter().filter(|it| it.before.done != it.after.done).map(|change| change.id)
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Diff<T> {
    pub before: T,
    pub after: T,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ItemChange {
    pub id: ItemId,
    pub before: Snapshot,
    pub after: Snapshot,
    /// As it was before.
    pub open_subtasks: i32,
}

/// All of an item that does not follow from other items.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Snapshot {
    pub title: String,
    pub fields: Fields,
    /// The [`Assignee::code`] that its `for` field stands for.
    pub assignee: Option<String>,
    pub needs: Vec<ItemId>,
    pub position: Position,
    pub question: Option<Box<Question>>,
    pub done: Option<Done>,
    pub reopened: Option<Box<Reopening>>,
    pub review: Option<Review>,
    pub deleted_with: Option<ItemId>,
    pub claim: Option<Claim>,
    pub interruptions: Vec<Interruption>,
    pub reopened_needs: Vec<Key>,
    /// The words of its issue that a member accepted.
    #[serde(default)]
    pub accepted: Option<[String; 2]>,
}

/// Where an item is among its siblings. Unlike a place, it stays the same when its parent or its
/// section moves.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Position {
    pub container: Container,
    pub rank: Rank,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Container {
    Section(Letter, Option<String>),
    Parent(ItemId),
}

impl Item {
    pub fn position(&self) -> Position {
        let section = || Container::Section(self.list, self.section.clone());
        Position {
            container: self.parent.map_or_else(section, Container::Parent),
            rank: self.place.container().rank_of(&self.place).expect("a place ends in a rank"),
        }
    }

    pub fn snapshot(&self) -> Snapshot {
        let assignee = self.assignee.as_ref().filter(|_| self.fields.contains_key("for"));
        Snapshot {
            title: self.title.clone(),
            fields: self.fields.clone(),
            assignee: assignee.map(Assignee::code),
            needs: self.needs.iter().map(|need| need.id).collect(),
            position: self.position(),
            question: self.question.clone(),
            done: self.done.clone(),
            reopened: self.reopened.clone(),
            review: self.review,
            deleted_with: self.deleted_with,
            claim: self.claim.clone(),
            interruptions: self.interruptions.clone(),
            reopened_needs: self.reopened_needs.clone(),
            accepted: self.issue.as_ref().and_then(|issue| issue.accepted.clone()),
        }
    }

    /// Differs once anyone has changed the item or begun it. An import keeps only this of each.
    pub fn fingerprint(&self) -> u64 {
        let Snapshot { title, fields, needs, position, question, done, deleted_with, .. } =
            self.snapshot();
        let content = (title, fields, needs, question, self.notes);
        let place = (self.list, self.parent, position.rank);
        let state =
            (done.map(|done| done.at), deleted_with, self.holder(), self.interruptions.len());
        let all = serde_json::to_vec(&(content, place, state)).expect("only strings are keys");
        let [a, b, c, d, e, f, g, h, ..] = <[u8; 32]>::from(Sha256::digest(all));
        u64::from_be_bytes([a, b, c, d, e, f, g, h])
    }
}
