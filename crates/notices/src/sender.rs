//! Brings what one channel shows of one project in step with its person's notices, a step at a time.
//!
//! Each channel has jobs of its own, so one that is slow or dead holds up no other.

use std::{collections::HashMap, time::Duration};

use accounts::Access;
use chrono::TimeDelta;
use jobs::{Attempt, Handler, Job, Outcome, back_off};
use lists::{Item, OrgId, PersonId, ProjectId, Time, Zone};
use serde::{Deserialize, Serialize};
use store::{
    Fault, Letterhead, Notice, ProjectTx,
    directory::{Channel, NoticeKind, NoticeSettings},
};

use crate::{
    Notices,
    content::{About, Content, Standing},
    kinds,
    media::{Delivery, Medium, Undelivered},
    outbox::{Outbox, Post, Step, Timing, Wanted},
};

/// Longer than a job may take.
const LEASE: Duration = Duration::from_secs(50);
const LONGEST_BACK_OFF: Duration = Duration::from_secs(600);
/// Dropped work is often taken up again at once.
const DROPPED_FOR: TimeDelta = TimeDelta::minutes(2);
/// These take about four days.
const MOST_ATTEMPTS: i32 = 24;

#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Refresh {
    project: ProjectId,
    channel: i64,
}

impl Job for Refresh {
    const KIND: &'static str = "notices";
}

impl Refresh {
    async fn enqueue(self, tx: &mut ProjectTx, due: Option<Time>) -> Result<(), Fault> {
        jobs::enqueue_all(tx, &[self], Some(self.channel), due).await
    }
}

/// Has each channel of these people look at their notices in this project again.
pub(crate) async fn refresh(tx: &mut ProjectTx, people: &[PersonId]) -> Result<(), Fault> {
    for channel in tx.channels_of(people).await? {
        Refresh { project: tx.id(), channel }.enqueue(tx, None).await?;
    }
    Ok(())
}

impl Notices {
    /// For what no event tells, such as that the caller has read a message.
    pub async fn refresh(&self, access: &Access) -> Result<(), Fault> {
        let mut tx = self.accounts().begin(access).await?.project(access.project().id);
        refresh(&mut tx, &[access.caller().person.id]).await?;
        tx.commit().await?;
        self.work.bus().announce_job();
        Ok(())
    }
}

/// One job's hold on an outbox.
struct Turn<'a> {
    notices: &'a Notices,
    medium: &'a dyn Medium,
    org: OrgId,
    job: Refresh,
    channel: Channel,
    project: Letterhead,
    standing: HashMap<i64, Standing>,
    outbox: Outbox,
    now: Time,
}

impl Handler for Notices {
    type Job = Refresh;

    /// Waiting for a service costs a socket and no more.
    const AT_ONCE: usize = 1024;

    async fn run(&self, job: Refresh, attempt: Attempt) -> Result<Outcome, Fault> {
        let mut directory = self.db.directory(None).await?;
        let Some(channel) = directory.channel(job.channel).await?.filter(|it| it.is_live) else {
            return Ok(Outcome::Done);
        };
        let settings = directory.notice_settings(channel.person).await?;
        directory.commit().await?;
        let Some(medium) = self.media.named(&channel.medium) else {
            // Another node may have the settings that this one lacks.
            let again = (attempt.number < MOST_ATTEMPTS).then(|| back_off(attempt.number));
            return Ok(again.map_or(Outcome::Done, Outcome::RetryIn));
        };

        let org = attempt.org()?;
        let mut tx = self.db.tenant(org, None).await?.project(job.project);
        let Some(project) = tx.letterhead(&channel).await? else { return Ok(Outcome::Done) };
        let Some(outbox) = tx.take_outbox(channel.id, LEASE).await? else {
            // The job that has it looks again when it is through, unless its node dies.
            return Ok(Outcome::RetryIn(Duration::from_secs(1)));
        };
        // This run sees all that they were queued for.
        tx.dequeue(Refresh::KIND, &job).await?;
        let (standing, now) = (standing(&mut tx, &channel).await?, tx.now().await?);
        let mut turn =
            Turn { notices: self, medium, org, job, channel, project, standing, outbox, now };
        let due = match turn.next_step(&settings) {
            Step::Rest(until) => until,
            step => {
                tx.commit().await?;
                let delivered = turn.take(step).await;
                turn.note(delivered).await?;
                tx = self.db.tenant(org, None).await?.project(job.project);
                Some(turn.now)
            }
        };
        tx.give_outbox_back(job.channel, &turn.outbox).await?;
        if due.is_some() {
            job.enqueue(&mut tx, due).await?;
        }
        tx.commit().await.map(|()| Outcome::Done)
    }
}

/// The person's notices that the channel is for, and that have not been dealt with.
async fn standing(tx: &mut ProjectTx, channel: &Channel) -> Result<HashMap<i64, Standing>, Fault> {
    let mut notices = tx.notices_for(channel.person).await?;
    notices.retain(|it| it.at >= channel.created_at && channel.kinds.contains(&it.kind));
    let items = tx.items(&Vec::from_iter(notices.iter().filter_map(Notice::item))).await?;
    let items: HashMap<_, Item> = items.into_iter().map(|item| (item.id, item)).collect();
    let messages = notices.iter().filter(|it| it.kind == NoticeKind::Message).map(|it| it.seq);
    let unread = tx.unread_among(channel.person, &Vec::from_iter(messages)).await?;
    let mut unread: HashMap<_, _> = unread.into_iter().map(|event| (event.seq, event)).collect();
    let of_runs = notices.iter().filter(|it| it.kind == NoticeKind::Run).filter_map(Notice::item);
    let runs = tx.runs_of(&Vec::from_iter(of_runs), 1).await?;
    let stands = |notice: Notice| {
        let about = match notice.item() {
            None => About::Message(Box::new(unread.remove(&notice.seq)?)),
            Some(id) => {
                let stands =
                    |item: &&Item| kinds::whom(notice.kind, item, &runs) == Some(notice.person);
                let item = Box::new(items.get(&id).filter(stands)?.clone());
                match runs.iter().find(|run| run.task == id && notice.kind == NoticeKind::Run) {
                    Some(run) => About::Run(item, Box::new(run.clone())),
                    None => About::Item(item),
                }
            }
        };
        Some((notice.id, Standing { notice, about }))
    };
    Ok(notices.into_iter().filter_map(stands).collect())
}

impl Turn<'_> {
    fn next_step(&mut self, settings: &NoticeSettings) -> Step {
        let wanted = |Standing { notice, about }: &Standing| {
            let is_dropped = notice.kind == NoticeKind::LostWork
                && matches!(about, About::Item(item) if item.is_open());
            let patience = if is_dropped { DROPPED_FOR } else { TimeDelta::zero() };
            Wanted { id: notice.id, at: notice.at, patience }
        };
        let mut standing = Vec::from_iter(self.standing.values());
        standing.retain(|_| !settings.mutes(self.job.project));
        standing.sort_by_key(|it| (it.notice.seq, it.notice.id));
        let timing = Timing {
            patience: self.medium.patience(),
            touched_at: settings.touched_at,
            quiet_hours: settings.quiet_hours(),
            zone: self.project.time_zone.as_deref().and_then(Zone::named).unwrap_or_default(),
        };
        let (wanted, mut outbox) =
            (Vec::from_iter(standing.into_iter().map(wanted)), std::mem::take(&mut self.outbox));
        let step = outbox.next_step(&wanted, &timing, self.now, |ids| self.content(ids).digest());
        self.outbox = outbox;
        step
    }

    fn content(&self, notices: &[i64]) -> Content {
        let notices = Vec::from_iter(notices.iter().filter_map(|id| self.standing.get(id)));
        Content::of(
            &notices,
            &self.project,
            self.notices.accounts().public_url(),
            self.medium.room(),
        )
    }

    async fn take(&mut self, step: Step) -> Result<(), Undelivered> {
        let (place, notices) = match step {
            Step::Send(notices) => (None, notices),
            Step::Update(place, notices) => (Some(place), notices),
            Step::Withdraw(place) => (Some(place), Vec::new()),
            Step::Rest(_) => return Ok(()),
        };
        let old = place.map(|place| self.outbox.posts[place].clone());
        let content = self.content(&notices);
        let seal =
            |button| self.notices.seal_button(self.org, self.job.project, &self.channel, button);
        let delivery = Delivery {
            address: self.notices.address_of(&self.channel)?,
            email: self.project.email.as_deref(),
            id: old.as_ref().map_or_else(|| notices[0], |old| old.id),
            reference: old.as_ref().and_then(|old| old.reference.as_deref()),
            is_update: old.is_some(),
            buttons: content.buttons.iter().map(seal).collect::<Result<_, _>>()?,
            content: &content,
        };
        let posted = match notices.is_empty() {
            true => self.medium.withdraw(&delivery).await.map(|()| None),
            false => self.medium.post(&delivery).await.map(Some),
        };
        let (id, posts, now) = (delivery.id, &mut self.outbox.posts, self.now);
        match (posted, place) {
            // The post is past changing, as when its reader has deleted it. What was to join it goes anew.
            (Err(Undelivered::Refused(_)), Some(place)) => posts[place].is_final = true,
            (Err(undelivered), _) => return Err(undelivered),
            (Ok(None), _) => posts.retain(|post| post.id != id),
            (Ok(Some(posted)), _) => {
                let post = Post {
                    id,
                    notices,
                    digest: content.digest(),
                    reference: posted.reference,
                    sent_at: old.map_or(now, |old| old.sent_at),
                    changed_at: now,
                    is_final: posted.is_final,
                };
                match place {
                    Some(place) => posts[place] = post,
                    None => posts.push(post),
                }
            }
        }
        Ok(())
    }

    /// Pauses the channel after a failure, and tells its person of that in Settings.
    async fn note(&mut self, delivered: Result<(), Undelivered>) -> Result<(), Fault> {
        self.outbox.failures = if delivered.is_ok() { 0 } else { self.outbox.failures + 1 };
        if let Err(undelivered) = &delivered {
            let usual = back_off(self.outbox.failures).min(LONGEST_BACK_OFF);
            self.outbox.paused_until = Some(self.now + undelivered.pause().unwrap_or(usual));
        }
        self.notices.note_delivery(&self.channel, delivered.as_ref().err()).await
    }
}
