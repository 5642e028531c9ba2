//! The mail about questions and requests that have waited for a person.

use accounts::{Accounts, DirectoryDb};
use chrono::TimeDelta;
use jobs::{Attempt, Handler, Job, LogReader, Outcome};
use lists::{Assignee, Event, Item, Kind, PersonId, ProjectId, Time, What, text::shorten};
use mail::Mail;
use serde::{Deserialize, Serialize};
use serde_json::json;
use store::{Fault, Intent, ProjectTx, log_cursors::Reader};

const PATIENCE: TimeDelta = TimeDelta::minutes(5);
const LOOKED_AT: usize = 200;
const NAMED: usize = 10;

#[derive(Serialize, Deserialize)]
pub struct Reminder {
    project: ProjectId,
    person: PersonId,
    /// What has not changed since was in an earlier mail.
    since: Time,
}

impl Job for Reminder {
    const KIND: &'static str = "reminder";
}

/// Queues a [`Reminder`] when a question or request is first somebody's.
pub struct ReminderReader;

impl LogReader for ReminderReader {
    const READER: Reader = Reader::OfAll("reminders");

    fn concerns(event: &Event) -> bool {
        let may_hand_it_over = match &event.what {
            What::Edited { parts, .. } => parts.iter().any(|part| part == "for"),
            what => matches!(what, What::Added | What::Moved { .. }),
        };
        may_hand_it_over && event.item.as_ref().is_some_and(|it| it.key.list.kind() != Kind::Task)
    }

    async fn read(&self, tx: &mut ProjectTx, _: i64, events: &[Event]) -> Result<(), Fault> {
        let project = tx.id();
        for event in events {
            let ids = Vec::from_iter(event.item.as_ref().map(|item| item.key.id));
            let item = tx.items(&ids).await?.pop().filter(Item::is_open);
            let Some(Assignee::Person(person)) = item.and_then(|item| item.assignee) else {
                continue;
            };
            if matches!(event.what, What::Moved { .. }) && !changed_list(tx, event).await? {
                continue;
            }
            // One job stands for all that they are asked until it runs, so they get one mail.
            let same = json!({ "project": project, "person": person });
            if tx.wanted_reminders_at(person, event.at).await?
                && !tx.has_waiting_job(Reminder::KIND, &same).await?
            {
                let job = Reminder { project, person, since: event.at };
                jobs::enqueue_all(tx, &[job], None, Some(event.at + PATIENCE)).await?;
            }
        }
        Ok(())
    }
}

/// An event names its item by the key that it has after the whole change.
async fn changed_list(tx: &mut ProjectTx, moved: &Event) -> Result<bool, Fault> {
    let Some(key) = moved.item.as_ref().map(|item| item.key) else { return Ok(false) };
    // The same change may have logged an edit just before.
    let earlier = tx.history(Some(key.id), moved.seq - 1, 2).await?.into_iter();
    Ok(earlier
        .filter(|event| event.at < moved.at)
        .find_map(|event| event.item)
        .is_none_or(|it| it.key != key))
}

pub struct Reminders {
    pub db: DirectoryDb,
    pub accounts: Accounts,
}

impl Handler for Reminders {
    type Job = Reminder;

    async fn run(&self, job: Reminder, attempt: Attempt) -> Result<Outcome, Fault> {
        let Reminder { project, person, since } = job;
        let mut tx = self.db.tenant(attempt.org()?, None).await?.project(project);
        let Some((to, path, name)) = tx.reminder_heading(person).await? else {
            return Ok(Outcome::Done);
        };
        let now = tx.enter(Intent::Read, None, None).await?.now;
        let mut items = tx.waiting_for(Some(person), LOOKED_AT).await?;
        tx.commit().await?;

        items.retain(|item| {
            item.kind() != Kind::Task && !item.meets_need() && item.changed_at >= since
        });
        let Some(oldest) = items.iter().map(|item| item.added_at).min() else {
            return Ok(Outcome::Done);
        };
        if let Ok(early) = (oldest + PATIENCE - now).to_std() {
            return Ok(Outcome::RetryIn(early));
        }
        let (subject, body) = word(&items, &name, &path, self.accounts.public_url());
        let mut directory = self.db.directory(None).await?;
        self.accounts.mailer().queue(&mut directory, Mail { to, subject, body }).await?;
        self.db.commit(directory).await.map(|()| Outcome::Done)
    }
}

fn word(items: &[Item], project: &str, path: &str, server: &str) -> (String, String) {
    let subject = match items {
        [item] => format!("{project}: {}", shorten(&item.title, 100)),
        _ => format!("{project}: {} things wait for you", items.len()),
    };
    let entry = |item: &Item| {
        let kind = if item.kind() == Kind::Question { "Question" } else { "Request" };
        format!("{kind}: {}\n{server}{}\n\n", item.title, addresses::item_page(path, item.key()))
    };
    let named: String = items.iter().take(NAMED).map(entry).collect();
    let (board, settings) = (addresses::project_page(path, ""), addresses::SETTINGS);
    let body = format!(
        "Work in {project} waits for you.\n\n{named}All that needs you: {server}{board}\n\n\
         You asked for these reminders. To stop them: {server}{settings}\n"
    );
    (subject, body)
}
