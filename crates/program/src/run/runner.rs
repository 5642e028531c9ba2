//! The runner's loop: check in, start and stop rounds as told, and wait for a reason to do so again.

use std::collections::BTreeMap;
use std::process::ExitCode;
use std::rc::Rc;
use std::time::Duration;

use anyhow::{Context, Result, bail};
use chrono::{DateTime, TimeDelta, Utc};
use futures::future::{FutureExt, LocalBoxFuture};
use futures::stream::{FuturesUnordered, StreamExt};
use lists::run::wire::{Assignment, CheckIn, Ending, Orders, Outlook, Release, Report, Watch};
use lists::run::{Pause, Profile, Progress, RunId, State};
use reqwest::Method;
use serde_json::Value;
use tokio::signal::unix::{SignalKind, signal};
use tokio::sync::{Notify, watch};
use tokio::time::{Instant, sleep};

use super::agent::Agent;
use super::budget::{self, Caps};
use super::round::{Round, Workshop};
use super::settings::Settings;
use super::shelf::Shelf;
use super::worktree::Worktree;
use crate::client::{Client, Failure};
use crate::home::Lock;
use crate::link::Link;
use crate::{output, sync};

/// How often the board hears of rounds that are under way.
const REPORT_EVERY: Duration = Duration::from_secs(2);
const TIDY_EVERY: Duration = Duration::from_secs(180);
const CHECK_IN_PATIENCE: Duration = Duration::from_secs(10);
const FIRST_PAUSE: Duration = Duration::from_secs(60);
const LONGEST_PAUSE: Duration = Duration::from_secs(1800);
/// So many rounds in a row that fail before a word was said are no fault of their tasks.
const MOST_MUTE_FAILURES: u32 = 3;

pub struct Plan {
    pub jobs: u16,
    pub release: Option<Release>,
    pub until_empty: bool,
}

struct Job {
    task: lists::Key,
    round: i32,
    leave: watch::Sender<Option<DateTime<Utc>>>,
    progress: watch::Receiver<Progress>,
    ending: Rc<std::cell::OnceCell<Ending>>,
}

struct Runner {
    shop: Rc<Workshop>,
    key: String,
    plan: Plan,
    aimed_at: Option<DateTime<Utc>>,
    jobs: BTreeMap<RunId, Job>,
    rounds: tokio::sync::mpsc::UnboundedSender<LocalBoxFuture<'static, ()>>,
    /// A round has ended, or the runner is to leave.
    news: Rc<Notify>,
    is_leaving: Rc<std::cell::Cell<bool>>,
    pause: Option<(Pause, Instant)>,
    next_pause: Duration,
    mute_failures: u32,
    has_failed: bool,
}

pub async fn serve(link: Link, agent: Agent, caps: Caps, plan: Plan) -> Result<ExitCode> {
    let shelf = Shelf::of(&link);
    let _lock = Lock::if_free(&shelf.file(&format!("{}.lock", agent.word())))?.with_context(|| {
        format!("a runner of {} is at work in this repository already; use Start on the board, or end that one", agent.title())
    })?;
    let computer = nix::unistd::gethostname()?.to_string_lossy().replace(char::is_control, " ");
    let (key, client) = (shelf.key(agent.word())?, Client::new(&link.settings.server)?);
    let program = std::env::current_exe()?;
    let shop = Rc::new(Workshop { link, client, agent, caps, jobs: plan.jobs, computer, program });
    let (rounds, mut begun) = tokio::sync::mpsc::unbounded_channel();
    let mut runner = Runner {
        shop: shop.clone(),
        key,
        aimed_at: None,
        plan,
        jobs: BTreeMap::new(),
        rounds,
        news: Rc::default(),
        is_leaving: Rc::default(),
        pause: None,
        next_pause: FIRST_PAUSE,
        mute_failures: 0,
        has_failed: false,
    };
    let (news, is_leaving) = (runner.news.clone(), runner.is_leaving.clone());
    let [interrupt, terminate, hangup] =
        [SignalKind::interrupt(), SignalKind::terminate(), SignalKind::hangup()].map(signal);
    let (mut interrupt, mut terminate, mut hangup) = (interrupt?, terminate?, hangup?);
    let (mut work, mut tidying) = (Box::pin(runner.work()), Box::pin(keep_tidy(&shop)));
    let mut under_way = FuturesUnordered::new();
    loop {
        tokio::select! {
            code = &mut work => return code,
            () = &mut tidying => {}
            Some(round) = begun.recv() => under_way.push(round),
            Some(()) = under_way.next() => {}
            _ = async { tokio::select! { it = interrupt.recv() => it, it = terminate.recv() => it, it = hangup.recv() => it } } => {
                // The guards end their agents by themselves once this process is gone.
                if is_leaving.replace(true) {
                    return Ok(ExitCode::FAILURE);
                }
                news.notify_one();
            }
        }
    }
}

pub fn say(words: impl std::fmt::Display) {
    output::print(format_args!("{} {words}", chrono::Local::now().format("%H:%M:%S"))).ok();
}

impl Runner {
    async fn work(&mut self) -> Result<ExitCode> {
        let (mut is_new, mut is_cut_off, mut fatal) = (true, false, None);
        loop {
            if self.is_leaving.get() {
                self.jobs.values().for_each(|job| _ = job.leave.send_replace(None));
                while self.jobs.values().any(|job| job.ending.get().is_none()) {
                    self.news.notified().await;
                }
                if !is_new {
                    self.check_in().await.ok();
                }
                return fatal.map_or(
                    Ok(if self.has_failed { ExitCode::FAILURE } else { ExitCode::SUCCESS }),
                    Err,
                );
            }
            match self.check_in().await {
                Ok(outlook) => {
                    is_new = false;
                    if std::mem::take(&mut is_cut_off) {
                        say("The server is back.");
                    }
                    match self.is_finished(&outlook) {
                        Ok(false) => self.rest(outlook).await,
                        finished => (fatal, _) = (finished.err(), self.is_leaving.set(true)),
                    }
                }
                Err(failure) if failure.is_passing() && !is_new => {
                    if !std::mem::replace(&mut is_cut_off, true) {
                        say(format_args!(
                            "Trying again, and agents are ended if this lasts: {failure}"
                        ));
                    }
                    sleep(Duration::from_millis(rand::random_range(300..1000))).await;
                }
                Err(failure) => (fatal, _) = (Some(failure.into()), self.is_leaving.set(true)),
            }
        }
    }

    fn is_finished(&self, outlook: &Outlook) -> Result<bool> {
        let (is_idle, is_queued) = (self.jobs.is_empty(), outlook.queued > 0);
        if !(is_idle && self.plan.until_empty) {
            return Ok(is_idle && self.aimed_at.is_some() && !is_queued && outlook.waiting == 0);
        }
        match self.paused_for().filter(|_| is_queued) {
            Some(Pause::RateLimit | Pause::Outage) => return Ok(false),
            Some(pause) => bail!("{}; its runs stay queued for the next start", pause.words()),
            None if is_queued && outlook.others_work => return Ok(false),
            None => {}
        }
        say(format_args!(
            "Nothing more can go on: {} queued behind other work, {} waiting for a person. {}/runs says on what.",
            outlook.queued,
            outlook.waiting,
            self.shop.link.board()
        ));
        Ok(true)
    }

    fn paused_for(&self) -> Option<Pause> {
        let is_spent = budget::spent_today().is_ok_and(|day| self.shop.caps.is_day_spent(day));
        let pause = self.pause.filter(|(_, until)| Instant::now() < *until);
        is_spent.then_some(Pause::DailyCap).or(pause.map(|(pause, _)| pause))
    }

    fn free(&self) -> u16 {
        let busy = self.jobs.values().filter(|job| job.ending.get().is_none()).count() as u16;
        if self.is_leaving.get() || self.paused_for().is_some() {
            0
        } else {
            self.plan.jobs.saturating_sub(busy)
        }
    }

    async fn check_in(&mut self) -> Result<Outlook, Failure> {
        let report = |(&run, job): (&RunId, &mut Job)| {
            let progress = job.progress.borrow_and_update().clone();
            Report { run, round: job.round, progress, ending: job.ending.get().cloned() }
        };
        let reports = Vec::from_iter(self.jobs.iter_mut().map(report));
        reports.iter().for_each(|report| self.heed(report));
        let Workshop { link, client, agent, computer, .. } = &*self.shop.clone();
        let profile = Profile {
            computer: computer.clone(),
            agent: agent.word().into(),
            clone: link.clone_id.clone(),
            jobs: self.plan.jobs,
            trusts: Settings::read(link)?.trusted.into_iter().collect(),
            aimed_at: self.aimed_at,
            pause: self.paused_for(),
        };
        let (release, is_leaving) = (self.plan.release.clone(), self.is_leaving.get());
        let told = CheckIn {
            key: self.key.clone(),
            profile,
            reports,
            free: self.free(),
            release,
            is_leaving,
        };
        let (request, sent) =
            (client.request(Method::POST, &link.api("runner")).json(&told), Utc::now());
        let orders: Orders = client.json(request.timeout(CHECK_IN_PATIENCE)).await?;

        (self.plan.release, self.aimed_at) = (None, orders.aimed_at);
        told.reports
            .iter()
            .filter(|it| it.ending.is_some())
            .for_each(|it| _ = self.jobs.remove(&it.run));
        for ended in &orders.ended {
            self.has_failed |= ended.state == State::Failed;
            let why =
                ended.why.as_ref().map(|why| format!(": {}", why.words())).unwrap_or_default();
            match ended.state {
                State::Failed => say(format_args!(
                    "{0} has failed{why}. See `crewlist run logs {0}`.",
                    ended.task
                )),
                state => say(format_args!("{} is {}{why}", ended.task, state.word())),
            }
        }
        // The rest of the lease is for the agent to be ended in.
        let until = sent + TimeDelta::milliseconds(orders.lease_ms as i64 * 2 / 3);
        for (run, job) in self.jobs.iter().filter(|(_, job)| job.leave.borrow().is_some()) {
            let is_stopped = orders.stop.contains(run);
            job.leave.send_replace((!is_stopped).then_some(until));
            if is_stopped {
                say(format_args!(
                    "{}: ending its agent, since its run was stopped or taken back",
                    job.task
                ));
            }
        }
        orders.start.into_iter().for_each(|assignment| self.begin(assignment, until));
        Ok(orders.outlook)
    }

    /// Pauses if the round's end says that the next would fare no better.
    fn heed(&mut self, report: &Report) {
        let pause = match &report.ending {
            None | Some(Ending::Interrupted | Ending::Paused { pause: Pause::DailyCap }) => return,
            Some(Ending::Paused { pause }) => *pause,
            Some(Ending::Crashed { .. })
                if report.progress.said.is_none() && report.progress.usage.tokens == 0 =>
            {
                self.mute_failures += 1;
                if self.mute_failures < MOST_MUTE_FAILURES
                    || matches!(self.shop.agent, Agent::Plain(_))
                {
                    return;
                }
                Pause::AgentBroken
            }
            Some(_) => return (self.next_pause, self.mute_failures) = (FIRST_PAUSE, 0),
        };
        if self.paused_for().is_none() {
            say(format_args!(
                "Pausing for {} min: {}.",
                self.next_pause.as_secs() / 60,
                pause.words()
            ));
            self.pause = Some((pause, Instant::now() + self.next_pause));
            self.next_pause = LONGEST_PAUSE.min(self.next_pause * 2);
        }
    }

    fn begin(&mut self, assignment: Assignment, until: DateTime<Utc>) {
        let (run, task, round) = (assignment.run, assignment.task, assignment.round);
        // The next check-in then says nothing of this round, and the server takes it back.
        if self.jobs.contains_key(&run) {
            return;
        }
        say(format_args!(
            "{task} is working{}",
            assignment
                .why
                .as_ref()
                .map(|why| format!(" again: {}", why.words()))
                .unwrap_or_default()
        ));
        let ((leave, granted), (tell, progress)) =
            (watch::channel(Some(until)), watch::channel(Progress::default()));
        let job = Job { task, round, leave, progress, ending: Rc::default() };
        let (ending, news) = (job.ending.clone(), self.news.clone());
        let work = Round::new(self.shop.clone(), assignment, granted, tell).run();
        self.rounds
            .send(work.map(move |it| (ending.set(it), news.notify_one())).map(drop).boxed_local())
            .ok();
        self.jobs.insert(run, job);
    }

    /// Until the server has something for it, or it has something for the server.
    async fn rest(&self, outlook: Outlook) {
        let Workshop { link, client, .. } = &*self.shop;
        let watch = Watch { key: self.key.clone(), is_free: self.free() > 0, known: Some(outlook) };
        let request = client.request(Method::POST, &link.api("runner/wait")).json(&watch);
        let waited = async {
            if client.send(request).await.is_err() {
                sleep(Duration::from_millis(200)).await;
            }
        };
        tokio::select! {
            () = waited => {}
            () = self.news.notified() => {}
            () = sleep(REPORT_EVERY), if !self.jobs.is_empty() => {}
        }
    }
}

/// Follows what becomes of the runs' branches, and removes the worktrees of merged work.
async fn keep_tidy(shop: &Workshop) {
    let Workshop { link, client, .. } = shop;
    loop {
        let worktrees = Worktree::all(link);
        if !worktrees.is_empty() {
            sync::later(link);
        }
        for worktree in worktrees {
            let Ok(item) =
                client.get::<Value>(&link.api(&format!("items/{}", worktree.task()))).await
            else {
                continue;
            };
            let is_merged = item["git"]["state"] == "merged";
            // Until someone has looked, even a file that git ignores may be the work.
            if item["done"] == true
                && (is_merged || item["review"] != "pending")
                && worktree.remove_if_merged(is_merged).await.unwrap_or(false)
            {
                say(format_args!(
                    "{}: removed its worktree, which held nothing unmerged",
                    worktree.task()
                ));
            }
            // Well within the credential's rate, however many there are.
            sleep(Duration::from_millis(200)).await;
        }
        sleep(TIDY_EVERY).await;
    }
}
