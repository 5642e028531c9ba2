//! What is in a project: its items, its sessions and their claims.

use async_graphql::{Enum, ID, Json, SimpleObject};
use lists::{Crewmate, Cursor, Fields, Kind, List, Listing, Place, Time};
use work::ProjectStats;

use super::Date;
use crate::paging::by_age;

#[derive(SimpleObject)]
pub(crate) struct Counts {
    open_tasks: i32,
    open_requests: i32,
    open_questions: i32,
    done: i32,
    claimed: usize,
}

impl From<&ProjectStats> for Counts {
    fn from(stats: &ProjectStats) -> Self {
        let open = |kind: Kind| {
            stats.lists.iter().filter(|list| list.letter.kind() == kind).map(|list| list.open).sum()
        };
        Self {
            open_tasks: open(Kind::Task),
            open_requests: open(Kind::Request),
            open_questions: open(Kind::Question),
            done: stats.lists.iter().map(|list| list.done).sum(),
            claimed: stats.claimed.len(),
        }
    }
}

/// One agent's conversation, or a script's run.
#[derive(SimpleObject)]
pub(crate) struct Session {
    id: ID,
    agent: String,
    /// The name of the person whom it acts for.
    person: String,
    checkout: Option<String>,
    branch: Option<String>,
    heard_at: Time,
}

impl From<&Crewmate> for Session {
    fn from(Crewmate { agent, heard_at, .. }: &Crewmate) -> Self {
        Self {
            id: agent.session.into(),
            agent: agent.name.clone(),
            person: agent.person.name.clone(),
            checkout: agent.checkout.clone(),
            branch: agent.branch.clone(),
            heard_at: *heard_at,
        }
    }
}

/// An item that a session holds.
#[derive(SimpleObject)]
pub(crate) struct Claim {
    key: String,
    title: String,
    session_id: ID,
    agent: String,
    person: String,
    since: Time,
    #[graphql(skip)]
    serial: i32,
}

impl Claim {
    pub fn on(item: &lists::Item) -> Option<Self> {
        let lists::Claim { holder, since, .. } = item.claim.as_ref()?;
        Some(Self {
            key: item.key().to_string(),
            title: item.title.clone(),
            session_id: holder.session.into(),
            agent: holder.name.clone(),
            person: holder.person.name.clone(),
            since: *since,
            serial: item.serial,
        })
    }

    pub fn cursor(&self) -> String {
        by_age(self.since, self.serial.into())
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Enum)]
#[graphql(remote = "lists::Status")]
pub(crate) enum ItemStatus {
    Open,
    Ready,
    Waiting,
    Claimed,
    /// For the caller.
    Mine,
    /// Ticked by an agent, and not yet looked over.
    Review,
    Done,
    Deleted,
    /// Open and done.
    All,
}

#[derive(Clone, Copy, PartialEq, Eq, Enum)]
#[graphql(remote = "evidence::Verdict")]
enum Verdict {
    CheckFailed,
    /// Files changed after the tests had passed.
    ChangedSince,
    NoTestRunSeen,
    NothingReported,
    ChecksPassed,
}

/// A task, a request or a question. Its notes and history are in the REST API.
#[derive(SimpleObject)]
pub(crate) struct Item {
    key: String,
    version: String,
    /// `task`, `request` or `question`.
    kind: &'static str,
    list: String,
    section: Option<String>,
    title: String,
    done: bool,
    /// It was ticked, but is not `done`: its work was deleted unmerged, or reverted.
    lost: bool,
    ready: bool,
    fields: Json<Fields>,
    needs: Vec<String>,
    parent: Option<String>,
    /// The newest note's summary.
    summary: Option<String>,
    claim: Option<Claim>,
    added_at: Time,
    changed_at: Time,
    /// When it was ticked or answered, if it is `done`.
    done_at: Option<Time>,
    /// The day from which it can be begun, if it has one.
    start: Option<Date>,
    due: Option<Date>,
    /// What the checks of an agent's tick come to.
    verdict: Option<Verdict>,
    /// Where it was ticked.
    branch: Option<String>,
}

impl Item {
    /// The listing's items in paging order, each with the cursor that goes on after it.
    pub fn all(listing: &Listing) -> Vec<(String, Self)> {
        let mut all = Vec::new();
        for (at, shelf) in listing.shelves.iter().enumerate() {
            let later =
                listing.shelves[at + 1..].iter().map(|it| (it.list.letter, Place::default()));
            for item in &shelf.items {
                let (rating, serial) = listing.found_at(item);
                let cursor = if listing.ratings.is_some() {
                    Cursor::Found(rating, serial + 1)
                } else {
                    let just_after = Place([&item.place.0[..], &[0]].concat());
                    Cursor::Places(
                        [(item.list, just_after)].into_iter().chain(later.clone()).collect(),
                    )
                };
                all.push(((rating, serial), cursor.to_string(), Self::new(item, &shelf.list)));
            }
        }
        if listing.ratings.is_some() {
            all.sort_by_key(|(found_at, ..)| *found_at);
        }
        all.into_iter().map(|(_, cursor, item)| (cursor, item)).collect()
    }

    fn new(item: &lists::Item, list: &List) -> Self {
        Self {
            key: item.key().to_string(),
            version: item.revision.current.to_string(),
            kind: item.kind().word(),
            list: list.name.clone(),
            section: item.section.clone(),
            title: item.title.clone(),
            done: item.counted_done().is_some(),
            lost: item.lost_branch().is_some(),
            ready: item.is_ready(),
            fields: Json(item.fields.clone()),
            needs: item.needs.iter().map(ToString::to_string).collect(),
            parent: item.parent_key().map(|key| key.to_string()),
            summary: item.summary.clone(),
            claim: Claim::on(item),
            added_at: item.added_at,
            changed_at: item.changed_at,
            done_at: item.counted_done().map(|done| done.at),
            start: item.start_day().map(Date),
            due: item.due().map(Date),
            verdict: item.verdict().map(Verdict::from),
            branch: item.done.as_ref().and_then(|done| Some(done.branch.as_ref()?.name.clone())),
        }
    }
}
