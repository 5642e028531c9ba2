//! One call, from its transaction's start to the wake-up after its commit: `call` admits it, and
//! `attempt` enters the project, performs the command, words the reply and finishes.

use std::time::{Duration, Instant};

use accounts::Access;
use lists::{
    Actor, Agent, Change, Command, Outcome, Query, ReadOnly, Refusal, SessionId,
    news::Unheard,
    rules::{Changes, Turn},
};
use store::{Entry, Heard, Intent, ProjectTx, RetryKey, SessionKind, StoredReply};
use tokio_util::sync::CancellationToken;

use crate::{
    Fault, Presenter, ReplyContext, Retry, Session, Step, Work,
    hearing::{self, Delivery},
    read::Reader,
    session::is_picture,
};

/// An agent's or a script's call.
pub struct Call<'a> {
    pub access: &'a Access,
    pub session: &'a Session,
    /// A call whose arguments were refused still renews its lease and hears its news.
    pub command: Result<Command, Refusal>,
    pub retry: Option<Retry>,
    /// Fired when the caller has gone. A wait then ends, and no news counts as told.
    pub cancel: CancellationToken,
}

/// A call whose session and rights are settled. A wait tries it several times.
pub(crate) struct Attempt {
    pub access: Access,
    pub session: Session,
    pub cancel: CancellationToken,
    command: Result<Command, Refusal>,
    retry: Option<RetryKey>,
    handed: Option<SessionId>,
    began: Instant,
}

impl Attempt {
    /// The reply of a wait whose caller lost access to the project meanwhile.
    pub fn turned_away<V: Presenter>(&self, presenter: &V) -> V::Reply {
        let refusal = Refusal::invalid(
            "Your access to this project has ended. Tell your human, who can connect you again.",
        );
        let context = ReplyContext {
            project: self.access.project(),
            lists: &[],
            me: &agent(&self.access, &self.session),
            result: &Err(refusal),
            rules_due: false,
            instructions: None,
            handed: None,
            news: &Unheard::default(),
        };
        presenter.word(context).reply
    }
}

impl Work {
    /// Does the command, and words it with the rules and the news that are due.
    pub async fn call<V: Presenter>(
        &self,
        call: Call<'_>,
        presenter: &V,
    ) -> Result<V::Reply, Fault> {
        let Call { access, session, command, retry, cancel } = call;
        self.accounts.count_call(access, &session.agent);
        let command = command.and_then(|command| permit(access, command));
        let retry = retry.map(|retry| retry.key(session.id));
        let (session, handed) = match &command {
            Ok(command) if session.kind == SessionKind::Shared => {
                Box::pin(self.unshare(access, session, command)).await?
            }
            _ => (session.clone(), None),
        };
        let wait = match command {
            Ok(Command::Read(Query::News { wait })) => wait,
            _ => Duration::ZERO,
        };
        let _ticket = match &command {
            Ok(command) => Some(self.queues.join(access.project(), command).await?),
            Err(_) => None,
        };
        let attempt = Attempt {
            access: access.clone(),
            session,
            cancel,
            command,
            retry,
            handed,
            began: Instant::now(),
        };
        if !wait.is_zero() {
            return self.wait_for_news(attempt, wait, presenter).await;
        }
        let reply = Box::pin(self.attempt(&attempt, false, presenter)).await?;
        reply.ok_or_else(|| Fault::internal("a call that does not wait gave no reply"))
    }

    /// Runs the call once. With `patient`, gives nothing rather than a reply without news.
    pub(crate) async fn attempt<V: Presenter>(
        &self,
        attempt: &Attempt,
        patient: bool,
        presenter: &V,
    ) -> Result<Option<V::Reply>, Fault> {
        let Attempt { access, session, command, retry, cancel, .. } = attempt;
        let pictured = matches!(command, Ok(Command::Read(query)) if is_picture(query));
        let intent = match command {
            _ if pictured && presenter.hears() => Intent::Picture,
            Ok(command) => intent(command),
            Err(_) => Intent::Read,
        };
        let (mut tx, entry) = self.enter(access, intent, Some(session), retry.as_ref()).await?;
        let me = agent(access, session);
        let is_shared = session.kind == SessionKind::Shared;
        let turn = Turn {
            actor: Actor::Agent(me.clone()),
            author: (!is_shared && presenter.forgives_own_versions()).then_some(session.id),
            term: session.term,
            watch: session.watch.clone(),
            now: entry.now,
        };
        let first_picture = pictured && presenter.hears() && (is_shared || !entry.listed);

        let (mut result, changes) = match (&entry.stored, command) {
            (Some(stored), _) => match self.replay(access, stored, retry.as_ref()).await? {
                Some(reply) => return tx.commit().await.map(|()| Some(reply)),
                None => (Err(Refusal::KeyReused), Changes::default()),
            },
            (None, Ok(command)) => perform(&mut tx, &entry, &turn, command, first_picture).await?,
            (None, Err(refusal)) => (Err(refusal.clone()), Changes::default()),
        };

        if let Some(refusal) = result.as_mut().err().filter(|_| presenter.hears()) {
            crate::search::name_imported(&mut tx, refusal).await?;
        }

        // These two get their reason alone: the one by contract, the other for having no place
        // to store a reply that carried news.
        let bare = matches!(result, Err(Refusal::ReadOnly(_) | Refusal::KeyReused));
        let hears = presenter.hears() && !bare && !cancel.is_cancelled();
        let news = if hears { tx.unheard(session.id, &entry).await? } else { Unheard::default() };
        if patient && !bare && news.events.is_empty() && !news.more {
            return tx.commit().await.map(|()| None);
        }
        // News from before the wait began was not delayed: nobody was listening.
        if let Some(event) = news.events.first().filter(|_| patient) {
            let age = (entry.now - event.at).to_std().unwrap_or_default();
            if age < attempt.began.elapsed() {
                tracing::trace!(news_delay = age.as_secs_f64());
            }
        }
        let tells_rules = hears && presenter.tells_rules();
        let briefs = tells_rules && !session.briefed && tx.brief(session.id).await?;
        let rules_due = briefs || (tells_rules && is_shared && pictured);
        let briefings = session.briefings + i32::from(briefs);
        let instructs = tells_rules && entry.instructed < briefings;
        let instructions = match entry.has_instructions && (instructs || rules_due) {
            true => tx.instructions().await?,
            false => None,
        };
        let handed = attempt.handed.filter(|_| result.is_ok());
        let project = access.project();
        let mut worded = presenter.word(ReplyContext {
            project,
            lists: &entry.head.lists,
            me: &me,
            result: &result,
            rules_due,
            instructions: instructions.as_ref(),
            handed,
            news: &news,
        });

        // An agent that can change nothing can't act on a decision, so it is kept for one that can.
        if access.read_only().is_some() {
            worded.told.decisions.clear();
        }
        let delivery = match (hears, presenter.is_deferred()) {
            (true, false) => Delivery::Tool,
            (true, true) if pictured => Delivery::Brief,
            (true, true) => Delivery::Inbox,
            (false, _) if bare || cancel.is_cancelled() => Delivery::Lost,
            (false, _) => Delivery::Script,
        };
        // A repeat of a tick that a note stopped is to be stopped too, and show the note.
        let tells_once = delivery != Delivery::Lost && !worded.told.is_empty();
        let is_instructed = instructs && (instructions.is_none() || worded.told.instructions);
        let own_last = changes.events.last().map(|event| event.seq);
        let heard = Some(Heard {
            listed: first_picture && !entry.listed,
            instructed: is_instructed.then_some(briefings),
            ..hearing::heard(&entry, delivery, worded.told, own_last)
        });
        let worth_storing = !changes.is_empty()
            || !news.events.is_empty()
            || rules_due
            || instructions.is_some()
            || tells_once;
        let stored = match retry.as_ref().filter(|_| worth_storing) {
            Some(key) => {
                Some((key, serde_json::to_string(&worded.reply).map_err(Fault::internal)?))
            }
            None => None,
        };
        self.finish(tx, &turn, &changes, heard, stored).await?;
        Ok(Some(worded.reply))
    }

    /// Begins a call's transaction and takes its locks, with every standing claim a live one.
    pub(crate) fn enter<'a>(
        &'a self,
        access: &'a Access,
        intent: Intent,
        session: Option<&'a Session>,
        retry: Option<&'a RetryKey>,
    ) -> Step<'a, (ProjectTx, Entry)> {
        Box::pin(async move {
            // Settling moves the next lapse into the future. With very short leases the future can
            // arrive at once, so a call settles at most twice.
            let mut rounds = 0;
            loop {
                let mut tx = self.open(access).await?;
                let entry = tx.enter(intent, session, retry).await?;
                if !entry.lapse_due || rounds == 2 {
                    return Ok((tx, entry));
                }
                // A read never upgrades its lock: lapses get a transaction of their own.
                tx.commit().await?;
                Box::pin(self.settle(self.open(access).await?, None)).await?;
                rounds += 1;
            }
        })
    }

    /// The first reply again, if this is the same request and the caller may still see it.
    pub(crate) async fn replay<R: serde::de::DeserializeOwned>(
        &self,
        access: &Access,
        stored: &StoredReply,
        retry: Option<&RetryKey>,
    ) -> Result<Option<R>, Fault> {
        let same_request = retry.is_some_and(|key| key.request[..] == stored.request);
        let visible = stored.project == access.project().id
            || self.accounts.access(access.caller(), stored.org, stored.project).await?.is_some();
        Ok(serde_json::from_str(&stored.reply).ok().filter(|_| same_request && visible))
    }

    pub(crate) async fn open(&self, access: &Access) -> Result<ProjectTx, Fault> {
        Ok(self.accounts.begin(access).await?.project(access.project().id))
    }

    /// Commits all that a call did, and then wakes whoever waits on the project.
    pub(crate) fn finish<'a>(
        &'a self,
        mut tx: ProjectTx,
        turn: &'a Turn,
        changes: &'a Changes,
        heard: Option<Heard>,
        reply: Option<(&'a RetryKey, String)>,
    ) -> Step<'a, ()> {
        Box::pin(async move {
            let (org, project) = (tx.org(), tx.id());
            crate::ticks::keep_ticks(&mut tx, turn, changes).await?;
            tx.save(turn, changes, heard, reply).await?;
            tx.commit().await?;
            if let Some(last) = changes.events.last() {
                self.bus.announce(org, project, last.seq);
            }
            Ok(())
        })
    }
}

pub(crate) fn perform<'a>(
    tx: &'a mut ProjectTx,
    entry: &'a Entry,
    turn: &'a Turn,
    command: &'a Command,
    first_picture: bool,
) -> Step<'a, (Result<Outcome, Refusal>, Changes)> {
    match command {
        Command::Read(query) => Box::pin(async move {
            let decided_by = entry.has_unheard_decisions.then_some(entry.cursor);
            let (head, actor) = (&entry.head, &turn.actor);
            let has_doubts = entry.has_doubts;
            let reader = Reader { tx, head, actor, first_picture, has_doubts, decided_by };
            Ok((reader.read(query).await?, Changes::default()))
        }),
        Command::Write(_) if intent(command) == Intent::Write && !entry.may_write => {
            Box::pin(async {
                Ok((Err(Refusal::ReadOnly(ReadOnly::Withdrawn)), Changes::default()))
            })
        }
        Command::Write(change) => Box::pin(crate::decide::change(tx, &entry.head, turn, change)),
    }
}

pub(crate) fn permit(access: &Access, command: Command) -> Result<Command, Refusal> {
    match (&command, access.read_only()) {
        (Command::Write(_), Some(reason)) => Err(Refusal::ReadOnly(reason)),
        _ => Ok(command),
    }
}

pub(crate) fn intent(command: &Command) -> Intent {
    match command {
        Command::Write(change) => match &**change {
            Change::Import(import) if import.options.dry_run => Intent::Read,
            _ => Intent::Write,
        },
        Command::Read(_) => Intent::Read,
    }
}

pub(crate) fn agent(access: &Access, session: &Session) -> Agent {
    Agent {
        session: session.id,
        name: session.agent.clone(),
        person: access.caller().person.clone(),
        checkout: session.checkout.clone(),
        branch: session.branch.clone(),
    }
}
