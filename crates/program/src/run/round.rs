//! One round of a run: from its worktree being made ready to its work being kept.

use std::fs::File;
use std::io::Write;
use std::path::PathBuf;
use std::process::Stdio;
use std::rc::Rc;
use std::time::Duration;

use anyhow::{Context, Result, bail};
use chrono::{DateTime, Utc};
use lists::run::wire::{Assignment, Ending};
use lists::run::{Pause, Progress, Run, Usage, Why};
use reqwest::Method;
use serde_json::Value;
use tokio::io::{AsyncBufReadExt, BufReader};
use tokio::process::Command;
use tokio::sync::watch;
use tokio::time::{Instant, interval, timeout};

use super::agent::{Agent, Reader, Start, Told};
use super::budget::{self, Caps};
use super::guard::{CUT_SHORT, Guard, Launch};
use super::logs::TRANSCRIPT;
use super::settings::Settings;
use super::shelf::{Memory, Shelf};
use super::worktree::Worktree;
use super::{denials, excerpt, prompt};
use crate::client::Client;
use crate::home::{self, Lock};
use crate::link::Link;

const LOOK_EVERY: Duration = Duration::from_millis(500);
const LAST_WORDS: Duration = Duration::from_secs(30);

/// What all of a runner's rounds share.
pub struct Workshop {
    pub link: Link,
    pub client: Client,
    pub agent: Agent,
    pub caps: Caps,
    pub jobs: u16,
    pub computer: String,
    /// Read at the start, since an upgrade may unlink the file that this process came from.
    pub program: PathBuf,
}

/// Until when a round may have a process. The runner extends it at each check-in, or ends it.
pub type Leave = watch::Receiver<Option<DateTime<Utc>>>;

pub struct Round {
    shop: Rc<Workshop>,
    assignment: Assignment,
    worktree: Worktree,
    folder: PathBuf,
    memory: Memory,
    leave: Leave,
    progress: watch::Sender<Progress>,
}

/// How a guarded program ended: as the runner made it, or by itself with this code.
enum Exit {
    Made(Ending),
    Own(Option<i32>),
}

impl Round {
    pub fn new(
        shop: Rc<Workshop>,
        assignment: Assignment,
        leave: Leave,
        progress: watch::Sender<Progress>,
    ) -> Self {
        let (worktree, folder) =
            (Worktree::of(&shop.link, assignment.task), Shelf::of(&shop.link).run(&assignment));
        Self { shop, assignment, worktree, folder, memory: Memory::default(), leave, progress }
    }

    pub async fn run(mut self) -> Ending {
        self.work().await.unwrap_or_else(|error| {
            let (task, error) = (self.assignment.task, format!("{error:#}"));
            let whole =
                format!("{task}: {error}\nIts worktree is {}", self.worktree.folder.display());
            self.transcript().and_then(|mut file| Ok(writeln!(file, "{whole}")?)).ok();
            super::runner::say(whole);
            Ending::Error { error: excerpt::of(error.lines().next().unwrap_or_default()) }
        })
    }

    async fn work(&mut self) -> Result<Ending> {
        let _lock = Lock::wait(&self.worktree.lock_file()).await?;
        self.memory = home::read(&self.folder.join("memory.json"))?.unwrap_or_default();
        self.worktree.prepare(&self.assignment.builds_on).await?;
        Link::at(&self.worktree.folder).context("in its worktree")?;
        self.memory.progress.branch = Some(self.worktree.branch.clone());
        self.remember()?;
        if let Some(ending) = self.set_up().await? {
            return Ok(ending);
        }
        let (ending, told) = match self.assignment.why {
            Some(Why::Unkept) => (Ending::Exited, Told::default()),
            _ => self.converse().await?,
        };
        // Before the commit, so that the last reports tell of the files as the agent left them.
        self.sync(&["sync", "--reports"]).await;
        self.memory.progress.commit = Some(self.worktree.keep().await?);
        self.remember()?;
        if self.leave.borrow().is_some() {
            self.ask_for(&told).await?;
            self.publish().await?;
            self.sync(&["sync"]).await;
        }
        Ok(ending)
    }

    /// An ending, if it was cut short.
    async fn set_up(&mut self) -> Result<Option<Ending>> {
        let (shop, mark) = (self.shop.clone(), self.worktree.set_up_mark());
        let Some(line) = shop.link.settings.run.setup.as_ref().filter(|_| !mark.exists()) else {
            return Ok(None);
        };
        let mut command = Command::new(&shop.program);
        command.current_dir(&self.worktree.folder).env_remove("CREWLIST_TOKEN");
        match self.watch(command, &Launch::shell(line, String::new()), None).await?.0 {
            Exit::Own(Some(0)) => home::replace(&mark, b"").map(|()| None),
            Exit::Own(_) | Exit::Made(Ending::Stalled) => {
                bail!(
                    "the set-up command failed; `crewlist run logs {}` has its output",
                    self.assignment.task
                )
            }
            Exit::Made(ending) => Ok(Some(ending)),
        }
    }

    async fn converse(&mut self) -> Result<(Ending, Told)> {
        let (shop, session) = (self.shop.clone(), self.session());
        let (settings, conversation) =
            (Settings::read(&shop.link)?, self.memory.conversation.clone());
        let dollars =
            shop.caps.dollars_for(self.memory.progress.usage, budget::spent_today()?, shop.jobs);
        let start = Start {
            conversation: conversation.as_deref(),
            session: &session,
            settings: &settings,
            dollars,
        };
        let why = self.assignment.why.as_ref();
        let (launch, reader) = shop
            .agent
            .launch(&start, prompt::of(self.assignment.task, why, conversation.is_some()));
        let (exit, told) = self.watch(self.as_run(), &launch, Some(reader)).await?;
        let ending = match (exit, told.pause) {
            (Exit::Made(ending), _) => ending,
            (_, Some(pause)) => Ending::Paused { pause },
            _ if told.has_spent_its_dollars => {
                self.cap_reached(budget::spent_today()?).unwrap_or(Ending::Interrupted)
            }
            (Exit::Own(Some(0)), _) if told.error.is_none() => Ending::Exited,
            (Exit::Own(code), _) => {
                // The agent may have forgotten the conversation, and the next round then begins a new one.
                self.memory.conversation = told.conversation.clone();
                let exited = code.map_or("it was killed".to_owned(), |code| {
                    format!("it exited with code {code}")
                });
                Ending::Crashed { error: told.error.as_deref().map_or(exited, excerpt::of) }
            }
        };
        Ok((ending, told))
    }

    /// Runs a program under a guard, and ends it at a cap, a stall or the runner's word.
    async fn watch(
        &mut self,
        mut command: Command,
        launch: &Launch,
        mut reader: Option<Box<dyn Reader>>,
    ) -> Result<(Exit, Told)> {
        let before = self.memory.progress.usage;
        let mut told = Told { usage: before, ..Told::default() };
        let until = self.leave.borrow_and_update().filter(|&until| until > Utc::now());
        let (Some(until), None) = (until, self.cap_reached(budget::spent_today()?)) else {
            let ending = self.cap_reached(budget::spent_today()?).unwrap_or(Ending::Interrupted);
            return Ok((Exit::Made(ending), told));
        };
        let mut transcript = self.transcript()?;
        command.stderr(transcript.try_clone()?);
        let (mut guard, output) = Guard::start(command, launch, until).await?;
        let (mut lines, mut clock) = (BufReader::new(output).split(b'\n'), interval(LOOK_EVERY));
        let (began, mut written, mut heard) = (Instant::now(), 0, Instant::now());
        let (mut made, mut exit, mut is_open) = (None, None, true);
        let stall = Duration::from_secs_f64(self.shop.caps.stall_minutes * 60.0);
        while exit.is_none() || is_open {
            tokio::select! {
                line = lines.next_segment(), if is_open => match line {
                    Ok(Some(line)) => {
                        transcript.write_all(&[&line[..], b"\n"].concat())?;
                        reader.iter_mut().for_each(|it| it.line(&String::from_utf8_lossy(&line), &mut told));
                    }
                    _ => is_open = false,
                },
                code = guard.wait(), if exit.is_none() => exit = Some((code?, Instant::now())),
                Ok(()) = self.leave.changed() => {
                    let until = *self.leave.borrow_and_update();
                    match until {
                        Some(until) => guard.extend(until).await,
                        None => _ = made.get_or_insert(Ending::Interrupted),
                    }
                }
                _ = clock.tick() => {
                    let length = transcript.metadata()?.len();
                    if reader.as_mut().is_some_and(|it| it.look(&mut told)) | (length != written) {
                        (written, heard) = (length, Instant::now());
                    }
                    told.usage.seconds = before.seconds + began.elapsed().as_secs() as i64;
                    let day = self.take(&told)?;
                    let cause = (told.pause.map(|pause| Ending::Paused { pause }))
                        .or_else(|| self.cap_reached(day))
                        .or((heard.elapsed() >= stall).then_some(Ending::Stalled));
                    made = made.or(cause.filter(|_| exit.is_none()));
                    // What outlived a guard that was killed may hold its output open.
                    is_open &= exit.is_none_or(|(_, at): (_, Instant)| at.elapsed() < LOOK_EVERY);
                }
            }
            if made.is_some() {
                guard.stop();
            }
        }
        reader.iter_mut().for_each(|it| _ = it.look(&mut told));
        told.usage.seconds = before.seconds + began.elapsed().as_secs_f64().ceil() as i64;
        self.take(&told)?;
        let code = exit.and_then(|(code, _)| code);
        let has_lapsed =
            code == Some(CUT_SHORT.into()) && self.leave.borrow().is_none_or(|it| it <= Utc::now());
        let made = made.or(has_lapsed.then_some(Ending::Interrupted));
        Ok((made.map_or(Exit::Own(code), Exit::Made), told))
    }

    /// Keeps what the agent has told so far, and gives the day's usage with it.
    fn take(&mut self, told: &Told) -> Result<Usage> {
        let Memory { conversation, progress, .. } = &mut self.memory;
        let more = told.usage.since(progress.usage);
        *conversation = told.conversation.clone().or(conversation.take());
        progress.said = told.said.as_deref().map(excerpt::of).or(progress.said.take());
        progress.usage = told.usage;
        self.remember()?;
        budget::spend(more)
    }

    fn cap_reached(&self, day: Usage) -> Option<Ending> {
        let caps = &self.shop.caps;
        let own = caps.reached_by(self.memory.progress.usage).map(|cap| Ending::Capped { cap });
        own.or(caps.is_day_spent(day).then_some(Ending::Paused { pause: Pause::DailyCap }))
    }

    fn remember(&self) -> Result<()> {
        self.progress.send_replace(self.memory.progress.clone());
        home::write(&self.folder.join("memory.json"), &self.memory)
    }

    fn transcript(&self) -> Result<File> {
        let path = self.folder.join(TRANSCRIPT);
        home::make_parent(&path)?;
        Ok(File::options().create(true).append(true).open(path)?)
    }

    fn session(&self) -> String {
        Run::session_name(self.assignment.run, self.assignment.queued_at)
    }

    /// This program, in the worktree and with the run's own credential.
    fn as_run(&self) -> Command {
        let mut command = Command::new(&self.shop.program);
        command.current_dir(&self.worktree.folder).env(super::VARIABLE, self.session());
        command
            .env("CREWLIST_URL", &self.shop.link.settings.server)
            .env("CREWLIST_TOKEN", &self.assignment.token);
        command.env("CREWLIST_TASK", self.assignment.task.to_string());
        command
    }

    /// What can't be sent now waits on disk for the next round.
    async fn sync(&self, arguments: &[&str]) {
        let mut command = self.as_run();
        command.args(arguments).stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null());
        timeout(LAST_WORDS, command.kill_on_drop(true).status()).await.ok();
    }

    async fn ask_for(&mut self, told: &Told) -> Result<()> {
        let Workshop { link, client, computer, .. } = &*self.shop;
        let settings = Settings::read(link)?;
        let mut remedies =
            Vec::from_iter(told.denials.iter().flat_map(|it| denials::remedies(it, &settings)));
        remedies.retain(|it| !self.memory.requested.contains(it));
        remedies.sort();
        remedies.dedup();
        if remedies.is_empty() {
            return Ok(());
        }
        let request = client
            .request(Method::POST, &link.api("items"))
            .header("Crewlist-Session", self.session());
        let request = request.json(&denials::request(self.assignment.task, computer, &remedies));
        // If it can't be sent, the next round is denied the same, and asks.
        if client.send_as(request, &self.assignment.token).await.is_ok() {
            self.memory.requested.extend(remedies);
        }
        self.remember()
    }

    /// Only ticked work is pushed.
    async fn publish(&self) -> Result<()> {
        let (Workshop { link, client, .. }, task) = (&*self.shop, self.assignment.task);
        let choices = &link.settings.run;
        if !(choices.push || choices.pull_request) {
            return Ok(());
        }
        let item = loop {
            match client.get::<Value>(&link.api(&format!("items/{task}"))).await {
                Err(failure) if failure.is_passing() && self.leave.borrow().is_some() => {
                    tokio::time::sleep(LOOK_EVERY * 4).await;
                }
                answer => break answer?,
            }
        };
        if item["done"] != true {
            return Ok(());
        }
        let title = format!("{task} {}", item["title"].as_str().unwrap_or_default());
        self.worktree.publish(&title, choices.pull_request).await
    }
}
