//! Reads for a person who looks over a project. Each costs what it shows, at any project's size.

mod absence;
mod activity;
mod assignees;
mod conversation;
mod lookups;
mod needs_you;
mod notes;
mod plan;
mod pressing;
mod review;

pub use absence::Missed;
use accounts::Access;
pub use activity::{Activity, ActivityFilter};
use lists::{Crewmate, Item, Letter, List, PersonId, Seq, View};
pub use needs_you::{Hearing, NeedsYou, Waiting};
pub use plan::{Plan, PlanStep};
pub use pressing::Pressing;
pub use review::Ticked;
use store::{Entry, Intent, Message, ProjectTx};

use crate::{Fault, Work};

/// How many waiting items, and how many agents, a glance names.
const GLANCED: usize = 5;
/// An import can make a section of every heading, and a page has no use for thousands.
const MOST_SECTIONS: usize = 200;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Whose {
    Mine,
    Everyone,
}

impl Whose {
    fn person(self, access: &Access) -> Option<PersonId> {
        (self == Self::Mine).then_some(access.caller().person.id)
    }
}

#[derive(Clone, Copy, Debug)]
pub struct AttentionCount {
    pub mine: usize,
    pub everyone: usize,
}

impl AttentionCount {
    /// Counting stops just past this.
    pub const CAP: usize = 99;
}

/// What every page of a project shows around itself.
#[derive(Clone, Debug)]
pub struct Overview {
    /// The project's latest event.
    pub seq: Seq,
    pub lists: Vec<List>,
    pub views: Vec<View>,
    pub waiting: AttentionCount,
    pub to_review: AttentionCount,
    /// The caller's unread messages, which `waiting` counts too.
    pub messages: usize,
    /// The live sessions, but for scripts.
    pub agents: usize,
}

/// A project as one among several.
#[derive(Clone, Debug)]
pub struct Glance {
    pub overview: Overview,
    /// The most pressing of what waits for the caller.
    pub waiting: Vec<Pressing>,
    /// The first of the caller's unread messages.
    pub messages: Vec<Message>,
    /// The newest of the sessions that hold a claim, each with what it holds.
    pub crew: Vec<(Crewmate, Vec<Item>)>,
    /// How many sessions hold a claim.
    pub at_work: usize,
    /// How many agents hold none.
    pub idle: usize,
    pub missed: Option<Missed>,
}

impl Work {
    pub async fn overview(&self, access: &Access) -> Result<Overview, Fault> {
        let (mut tx, entry) = self.look(access).await?;
        let overview = overview(&mut tx, entry, access).await?;
        tx.commit().await.map(|()| overview)
    }

    pub async fn glance(&self, access: &Access) -> Result<Glance, Fault> {
        let (mut tx, entry) = self.look(access).await?;
        let me = access.caller().person.id;
        let missed = absence::missed(&mut tx, &entry, me).await?;
        let overview = overview(&mut tx, entry, access).await?;
        let mut waiting = Vec::new();
        if overview.waiting.mine > 0 {
            waiting = pressing::first(&mut tx, me, GLANCED).await?;
        }
        let mut messages = Vec::new();
        if overview.messages > 0 {
            messages.extend(tx.unread_messages(me, GLANCED).await?.into_iter().map(|it| it.0));
        }
        let mut crew = crate::crew::with_claims(&mut tx).await?;
        tx.commit().await?;
        let idle = crew.iter().filter(|(mate, held)| held.is_empty() && !mate.is_script).count();
        crew.retain(|(_, held)| !held.is_empty());
        let at_work = crew.len();
        crew.truncate(GLANCED);
        Ok(Glance { overview, waiting, messages, crew, at_work, idle, missed })
    }

    /// The names of a list's first sections, in order.
    pub async fn sections(&self, access: &Access, list: Letter) -> Result<Vec<String>, Fault> {
        let mut tx = self.open(access).await?;
        let names = tx.section_names(list, MOST_SECTIONS).await?;
        tx.commit().await.map(|()| names)
    }

    /// The names of a list's parked sections.
    pub async fn parked_sections(
        &self,
        access: &Access,
        list: Letter,
    ) -> Result<Vec<String>, Fault> {
        let mut tx = self.open(access).await?;
        let names = tx.parked_sections(list).await?;
        tx.commit().await.map(|()| names)
    }

    pub(crate) async fn look(&self, access: &Access) -> Result<(ProjectTx, Entry), Fault> {
        self.enter(access, Intent::Read, None, None).await
    }
}

async fn overview(tx: &mut ProjectTx, entry: Entry, access: &Access) -> Result<Overview, Fault> {
    let [mine, everyone, ticked_for_me, ticked] =
        tx.count_attention(access.caller().person.id, AttentionCount::CAP + 1).await?;
    let lost = tx.lost_work(None, AttentionCount::CAP + 1).await?;
    let me = Some(&access.caller().person.id);
    let is_mine = |item: &&Item| {
        item.done.as_ref().and_then(|done| done.by.person()).map(|person| &person.id) == me
    };
    let (mine, everyone) = (mine + lost.iter().filter(is_mine).count(), everyone + lost.len());
    let messages =
        tx.count_unread_messages(access.caller().person.id, AttentionCount::CAP + 1).await?;
    let (mine, everyone) = (mine + messages, everyone + messages);
    let overview = Overview {
        seq: entry.head.last_event,
        lists: entry.head.lists,
        views: tx.views().await?,
        waiting: AttentionCount { mine, everyone },
        to_review: AttentionCount { mine: ticked_for_me, everyone: ticked },
        messages,
        agents: tx.crew(None).await?.iter().filter(|mate| !mate.is_script).count(),
    };
    // Nobody can answer or review in an archived project, so nothing there waits for anyone.
    let none = AttentionCount { mine: 0, everyone: 0 };
    Ok(match access.is_archived() {
        true => Overview { waiting: none, to_review: none, messages: 0, ..overview },
        false => overview,
    })
}
