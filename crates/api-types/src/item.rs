//! Items, alone and in pages.

use std::collections::BTreeMap;

use chrono::{DateTime, Utc};
use lists::{ChoiceSource, Cursor, Key, Letter, Review, State};
use serde::Serialize;
use utoipa::ToSchema;

use super::{
    Actor, Agent, Evidence, Git, all,
    attempts::{HeldNeed, Interruption, Reopening},
    forge::{Criterion, ForgeIssue, ForgePull},
};

/// A task, a request or a question.
#[derive(Serialize, ToSchema)]
pub struct Item {
    #[schema(example = "B-7m2d")]
    key: String,
    /// A base-36 count. It rises with content and state, but not for a claim, a note or a new place.
    #[schema(example = "1a")]
    version: String,
    /// `task`, `request` or `question`.
    kind: &'static str,
    /// The name of its list.
    #[schema(example = "backlog")]
    list: String,
    section: Option<String>,
    title: String,
    done: bool,
    /// It was ticked, but is not `done`: its work was deleted unmerged, or reverted.
    lost: bool,
    /// A person said no to this question or request. It is not `done`, and what needs it waits.
    declined: bool,
    /// For a task that an agent ticked: `pending` until a person has looked it over, then `accepted`.
    #[schema(value_type = Option<String>)]
    review: Option<Review>,
    done_by: Option<Actor>,
    done_at: Option<DateTime<Utc>>,
    deleted: bool,
    /// An open task whose needs are met and that has no open subtask.
    ready: bool,
    fields: BTreeMap<String, String>,
    needs: Vec<String>,
    /// The needs, its own and its parents', that are not met yet.
    waits_on: Vec<String>,
    /// Those of them that are done, and that the project's gate holds until a person accepts them.
    held_needs: Vec<HeldNeed>,
    /// The needs that were opened again while this was done or claimed.
    reopened_needs: Vec<String>,
    parent: Option<String>,
    /// In full when the item is read by its key. Elsewhere, only the newest one's summary.
    notes: Vec<Note>,
    note_count: i32,
    claim: Option<Claim>,
    /// It is open and was begun, and nobody is on it now.
    dropped: bool,
    /// Up to five of the latest claims that ended without a tick, oldest first.
    interruptions: Vec<Interruption>,
    reopened: Option<Reopening>,
    question: Option<Question>,
    added_at: DateTime<Utc>,
    changed_at: DateTime<Utc>,
    /// Set while it is not ready for its own `start`, an ancestor's or a parked section: a day, or `someday`.
    #[serde(skip_serializing_if = "Option::is_none")]
    not_before: Option<String>,
    /// What the checks of an agent's tick came to.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(value_type = Option<String>, example = "checks_passed")]
    verdict: Option<evidence::Verdict>,
    /// Set if it is deleted here because it went to another project.
    #[serde(skip_serializing_if = "Option::is_none")]
    moved_to: Option<Location>,
    #[serde(skip_serializing_if = "Option::is_none")]
    issue: Option<ForgeIssue>,
}

/// An item of some project.
#[derive(Serialize, ToSchema)]
pub struct Location {
    #[schema(example = "acme/ledger")]
    pub project: String,
    #[schema(example = "B-7m2d")]
    pub key: String,
}

impl Item {
    pub fn new(item: &lists::Item, lists: &[lists::List]) -> Self {
        let keys = |keys: &[Key]| keys.iter().map(Key::to_string).collect();
        Self {
            key: item.key().to_string(),
            version: item.revision.current.to_string(),
            kind: item.kind().word(),
            list: list_name(item.list, lists),
            section: item.section.clone(),
            title: item.title.clone(),
            done: item.counted_done().is_some(),
            lost: item.lost_branch().is_some(),
            declined: item.is_declined(),
            review: item.review,
            done_by: item.done.as_ref().map(|done| (&done.by).into()),
            done_at: item.done.as_ref().map(|done| done.at),
            deleted: item.state() == State::Deleted,
            ready: item.is_ready(),
            fields: item.fields.clone(),
            needs: keys(&item.needs),
            waits_on: keys(&item.derived.waits_on),
            held_needs: all(&item.derived.held_needs),
            reopened_needs: keys(&item.reopened_needs),
            parent: item.parent_key().map(|key| key.to_string()),
            notes: item.summary.iter().cloned().map(Note::summarised).collect(),
            note_count: item.notes,
            claim: item.claim.as_ref().map(Claim::from),
            dropped: item.dropped().is_some(),
            interruptions: all(&item.interruptions),
            reopened: item.reopened.as_deref().map(Reopening::from),
            question: item.question.as_deref().map(Question::from),
            added_at: item.added_at,
            changed_at: item.changed_at,
            not_before: item.derived.starts.filter(|_| item.is_open()).map(lists::Start::as_field),
            verdict: item.verdict(),
            issue: item.issue.as_deref().map(ForgeIssue::from),
            moved_to: item
                .moved_to
                .as_ref()
                .map(|to| Location { project: to.project.clone(), key: to.key.to_string() }),
        }
    }
}

/// What has outlived its list goes by the letter.
pub(super) fn list_name(letter: Letter, lists: &[lists::List]) -> String {
    let list = lists.iter().find(|list| list.letter == letter);
    list.map_or_else(|| letter.to_string(), |list| list.name.clone())
}

/// An item with its notes and the items around it.
#[derive(Serialize, ToSchema)]
pub struct ItemDetail {
    #[serde(flatten)]
    item: Item,
    /// The first 100, in order.
    subtasks: Vec<Mention>,
    /// Up to 100 of the items that need it.
    needed_by: Vec<Mention>,
    /// For a task that was ticked on a branch.
    #[serde(skip_serializing_if = "Option::is_none")]
    git: Option<Git>,
    /// For a task that was ticked while the `crewlist` program was watching.
    #[serde(skip_serializing_if = "Option::is_none")]
    evidence: Option<Evidence>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    #[schema(required = false)]
    pull_requests: Vec<ForgePull>,
    /// For a task that an agent ticked, unmet first.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    #[schema(required = false)]
    criteria: Vec<Criterion>,
    /// Pass it as `from` for the rest of the notes.
    next: Option<String>,
}

impl From<&lists::Detail> for ItemDetail {
    fn from(detail: &lists::Detail) -> Self {
        let mentions =
            |items: &[lists::Item]| items.iter().map(|i| (&i.mention()).into()).collect();
        let item = Item::new(&detail.item, std::slice::from_ref(&detail.list));
        Self {
            item: Item { notes: all(&detail.notes), ..item },
            subtasks: mentions(&detail.subtasks),
            needed_by: mentions(&detail.needed_by),
            git: detail.item.branch().map(|branch| {
                Git::new(branch, detail.proof.as_ref().and_then(|it| it.diff.as_ref()))
            }),
            evidence: detail
                .proof
                .as_ref()
                .and_then(|proof| proof.evidence.as_ref())
                .map(|seen| Evidence::new(seen, detail.item.came_in_done())),
            pull_requests: all(&detail.pulls),
            criteria: all(detail.proof.iter().flat_map(|proof| &proof.criteria)),
            next: detail.next_note.map(|number| Cursor::Note { number, offset: 0 }.to_string()),
        }
    }
}

/// An item after a write.
#[derive(Serialize, ToSchema)]
pub struct ChangedItem {
    #[serde(flatten)]
    item: Item,
    /// False if it was already so, and nothing was written.
    changed: bool,
    /// Other tasks that this made ready.
    made_ready: Vec<Mention>,
    /// Parents that were done, and are open again because they now have an open subtask.
    reopened_parents: Vec<Mention>,
}

impl ChangedItem {
    pub fn new(changed: &lists::Changed, lists: &[lists::List]) -> Self {
        let item = Item::new(&changed.item, lists);
        let (made_ready, reopened_parents) = (all(&changed.ready), all(&changed.reopened_parents));
        Self { item, changed: !changed.already, made_ready, reopened_parents }
    }
}

/// Several items after one write.
#[derive(Serialize, ToSchema)]
pub struct ChangedItems {
    /// Each of the named items once, in the order given.
    items: Vec<ChangedMention>,
    /// Other tasks that this made ready.
    made_ready: Vec<Mention>,
    /// Parents that were done, and are open again because they now have an open subtask.
    reopened_parents: Vec<Mention>,
}

#[derive(Serialize, ToSchema)]
struct ChangedMention {
    #[serde(flatten)]
    item: Mention,
    /// False if it was already so.
    changed: bool,
}

impl ChangedItems {
    pub fn new(bulk: &lists::BulkChanged) -> Self {
        let item = |(item, changed): &(lists::Item, bool)| ChangedMention {
            item: (&item.mention()).into(),
            changed: *changed,
        };
        Self {
            items: bulk.items.iter().map(item).collect(),
            made_ready: all(&bulk.ready),
            reopened_parents: all(&bulk.reopened_parents),
        }
    }
}

#[derive(Serialize, ToSchema)]
pub struct ItemPage {
    items: Vec<Item>,
    /// Pass it as `from` for the next page. Null on the last one.
    next: Option<String>,
}

impl From<&lists::Listing> for ItemPage {
    fn from(listing: &lists::Listing) -> Self {
        let page = listing.page(usize::MAX, |_| 0);
        let items = page.shelves.iter().flat_map(|(list, items)| {
            items.iter().map(|item| Item::new(item, std::slice::from_ref(*list)))
        });
        Self { items: items.collect(), next: page.next.as_ref().map(Cursor::to_string) }
    }
}

/// An item named in passing.
#[derive(Serialize, ToSchema)]
pub struct Mention {
    key: String,
    version: Option<String>,
    title: String,
}

impl From<&lists::Mention> for Mention {
    fn from(mention: &lists::Mention) -> Self {
        Self {
            key: mention.key.key.to_string(),
            version: mention.key.version.map(|version| version.to_string()),
            title: mention.title.clone(),
        }
    }
}

#[derive(Serialize, ToSchema)]
struct Note {
    #[serde(skip_serializing_if = "Option::is_none")]
    number: Option<i32>,
    summary: String,
    /// Markdown. Empty when the summary says it all.
    #[serde(skip_serializing_if = "Option::is_none")]
    body: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    author: Option<Actor>,
    #[serde(skip_serializing_if = "Option::is_none")]
    at: Option<DateTime<Utc>>,
}

impl Note {
    fn summarised(summary: String) -> Self {
        Self { number: None, summary, body: None, author: None, at: None }
    }
}

impl From<&lists::Note> for Note {
    fn from(note: &lists::Note) -> Self {
        Self {
            number: Some(note.number),
            summary: note.summary.clone(),
            body: Some(note.body.clone()),
            author: Some((&note.author).into()),
            at: Some(note.at),
        }
    }
}

#[derive(Serialize, ToSchema)]
struct Claim {
    #[serde(flatten)]
    holder: Agent,
    since: DateTime<Utc>,
}

impl From<&lists::Claim> for Claim {
    fn from(claim: &lists::Claim) -> Self {
        Self { holder: (&claim.holder).into(), since: claim.since }
    }
}

#[derive(Serialize, ToSchema)]
struct Question {
    options: Vec<String>,
    /// One of the options.
    recommended: Option<String>,
    choice: Option<Choice>,
}

/// An answer, or an assumption that stands in for one.
#[derive(Serialize, ToSchema)]
struct Choice {
    /// An option's label, or free words.
    text: String,
    /// `given` by a person on the board, `relayed` by an agent, or `assumed`.
    source: &'static str,
    by: Actor,
    at: DateTime<Utc>,
}

impl From<&lists::Question> for Question {
    fn from(question: &lists::Question) -> Self {
        let choice = question.choice.as_ref().map(|choice| Choice {
            text: choice.text.clone(),
            source: match choice.source {
                ChoiceSource::Given => "given",
                ChoiceSource::Relayed => "relayed",
                ChoiceSource::Assumed => "assumed",
            },
            by: (&choice.by).into(),
            at: choice.at,
        });
        Self {
            options: question.options.clone(),
            recommended: question.recommended.and_then(|at| question.options.get(at).cloned()),
            choice,
        }
    }
}
