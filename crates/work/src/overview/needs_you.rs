//! What waits for a person, how much each holds up, and whether their answers were heard.

use accounts::Access;
use chrono::TimeDelta;
use lists::{Actor, Item, Note, State, limits::RELATED};
use store::{Asked, ProjectTx};

use super::Whose;
use crate::{Fault, Work};

const SHOWN: usize = 30;
const NOTES: usize = 3;
const JUST_NOW: TimeDelta = TimeDelta::minutes(15);
const JUST_SETTLED: usize = 3;

#[derive(Debug)]
pub struct NeedsYou {
    /// Questions and requests, the most pressing first.
    pub waiting: Vec<Waiting>,
    pub tasks: Vec<Item>,
    /// Ticked, and then deleted unmerged or reverted.
    pub lost: Vec<Item>,
    /// Parents that came in done over an open subtask.
    pub done_too_soon: Vec<Item>,
    /// Outsiders' text that no member has accepted.
    pub unaccepted: Vec<Item>,
    /// There are more of any.
    pub more: bool,
    /// What the caller answered or did just now, newest first.
    pub settled: Vec<(Item, Hearing)>,
}

#[derive(Debug)]
pub struct Waiting {
    pub item: Item,
    pub asker: Option<Actor>,
    /// The first, which has the background or the steps, and the newest few; oldest first.
    pub notes: Vec<Note>,
    /// Open tasks that need it, however indirectly.
    pub holds_up: usize,
    /// How many there are in all that are assumed if this one is, or else that are not.
    pub of_its_kind: usize,
    /// For an assumed answer, the done work that another answer would open again.
    pub rests_on_it: Vec<Item>,
}

impl Waiting {
    /// Counting what an item holds up stops here.
    pub const COUNTED: usize = 50;
}

/// Whether the agent that asked, or another after it stopped, has been told that a question or
/// request is settled.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Hearing {
    /// With the agent's name.
    Heard(String),
    NotYet(String),
    /// It stopped before it heard, and the next session to look at the lists will be told.
    Gone,
    /// The item is not settled, or nobody waits to hear of it.
    NoAgentAsked,
}

impl Work {
    pub async fn needs_you(&self, access: &Access, whose: Whose) -> Result<NeedsYou, Fault> {
        let (mut tx, entry) = self.look(access).await?;
        let person = whose.person(access);
        let mut asked = tx.most_pressing_asks(person, SHOWN + 1, Waiting::COUNTED).await?;
        let mut tasks = tx.most_urgent_tasks(person, SHOWN + 1).await?;
        let mut lost = tx.lost_work(whose.person(access), SHOWN + 1).await?;
        let mut done_too_soon = tx.done_too_soon(SHOWN + 1).await?;
        let mut unaccepted = tx.unaccepted(SHOWN + 1).await?;
        let more = [tasks.len(), asked.len(), lost.len(), done_too_soon.len(), unaccepted.len()]
            .iter()
            .any(|&n| n > SHOWN);
        done_too_soon.truncate(SHOWN);
        unaccepted.truncate(SHOWN);
        lost.truncate(SHOWN);
        tasks.truncate(SHOWN);
        asked.truncate(SHOWN);

        let ids: Vec<_> = asked.iter().map(|asked| asked.item.id).collect();
        let mut askers = tx.adders(&ids).await?;
        let mut notes =
            tx.newest_notes(&ids.iter().map(|&id| (id, NOTES)).collect::<Vec<_>>()).await?;
        for item in asked
            .iter()
            .map(|it| &it.item)
            .filter(|item| item.notes.unsigned_abs() as usize > NOTES)
        {
            notes.extend(tx.notes_from(item.id, 1, 1).await?.pop().map(|first| (item.id, first)));
        }
        notes.sort_by_key(|(_, note)| note.number);
        let mut waiting = Vec::new();
        for Asked { item, holds_up, of_its_kind } in asked {
            waiting.push(Waiting {
                asker: askers.remove(&item.id),
                notes: notes
                    .extract_if(.., |(id, _)| *id == item.id)
                    .map(|(_, note)| note)
                    .collect(),
                holds_up,
                of_its_kind,
                rests_on_it: resting_on(&mut tx, &item).await?,
                item,
            });
        }

        let recent = tx.settled_since(entry.now - JUST_NOW, entry.head.last_event).await?;
        let me = access.caller().person.id;
        let mut recent = tx.items(&recent).await?;
        recent.retain(|item| {
            let by = item.done.as_ref().and_then(|done| done.by.person());
            item.state() == State::Done && by.is_some_and(|person| person.id == me)
        });
        recent.truncate(JUST_SETTLED);
        let mut settled = Vec::new();
        for item in recent {
            let hearing = hearing(&mut tx, &item).await?;
            settled.push((item, hearing));
        }
        tx.commit().await.map(|()| NeedsYou {
            waiting,
            tasks,
            lost,
            done_too_soon,
            unaccepted,
            more,
            settled,
        })
    }

    pub async fn hearing(&self, access: &Access, item: &Item) -> Result<Hearing, Fault> {
        let (mut tx, _) = self.look(access).await?;
        let hearing = hearing(&mut tx, item).await?;
        tx.commit().await.map(|()| hearing)
    }

    /// The done work that another answer to this question would open again.
    pub async fn resting_on(&self, access: &Access, question: &Item) -> Result<Vec<Item>, Fault> {
        let (mut tx, _) = self.look(access).await?;
        let work = resting_on(&mut tx, question).await?;
        tx.commit().await.map(|()| work)
    }
}

async fn hearing(tx: &mut ProjectTx, item: &Item) -> Result<Hearing, Fault> {
    let Some(done) = item.done.as_ref().filter(|done| done.by.is_by_hand()) else {
        return Ok(Hearing::NoAgentAsked);
    };
    let asker = tx.adders(&[item.id]).await?.remove(&item.id);
    let Some(session) = asker.and_then(|asker| asker.session()) else {
        return Ok(Hearing::NoAgentAsked);
    };
    let crew = tx.crew(Some(session)).await?;
    let asker = crew.into_iter().find(|mate| mate.agent.session == session);
    Ok(match (asker, tx.decision_heard_by(item.id).await?) {
        (Some(mate), _) if mate.live && mate.cursor < done.seq => Hearing::NotYet(mate.agent.name),
        (Some(mate), _) if mate.live => Hearing::Heard(mate.agent.name),
        (_, Some(Some(agent))) => Hearing::Heard(agent),
        (_, Some(None)) => Hearing::Gone,
        (Some(mate), None) if mate.cursor >= done.seq => Hearing::Heard(mate.agent.name),
        (_, None) => Hearing::NoAgentAsked,
    })
}

/// The tasks that need the question, or whose ancestors do, and were ticked on its choice.
async fn resting_on(tx: &mut ProjectTx, question: &Item) -> Result<Vec<Item>, Fault> {
    let choice = question.question.as_ref().and_then(|question| question.choice.as_ref());
    let Some(choice) = choice.filter(|_| question.derived.was_needed) else {
        return Ok(Vec::new());
    };
    let mut level = tx.dependents(&[question.id], Some(RELATED)).await?;
    let mut work: Vec<Item> = Vec::new();
    loop {
        level.retain(|item| work.iter().all(|known| known.id != item.id));
        let parents = level.iter().filter(|item| item.derived.had_subtasks).map(|item| item.id);
        let parents: Vec<_> = parents.collect();
        work.append(&mut level);
        if parents.is_empty() || work.len() >= RELATED {
            break;
        }
        level = tx.subtasks(&parents, Some(RELATED)).await?;
    }
    work.retain(|item| item.rests_on(choice));
    Ok(work)
}
