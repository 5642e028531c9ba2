//! One call, from its admission to the wake-up after its commit.
//!
//! `call` admits it. `attempt` answers it optimistically, from what the node remembers, and failing
//! that in a transaction. Either way `answer` performs the command and words the reply.

use std::{
    sync::Arc,
    time::{Duration, Instant},
};

use accounts::Access;
use lists::{
    Actor, Agent, Change, Command, ItemId, Outcome, Query, ReadOnly, Refusal, SessionId,
    news::Unheard,
    rules::{Changes, Turn},
};
use store::{Entry, Heard, Intent, Miss, ProjectTx, Record, RetryKey, SessionKind};
use tokio_util::sync::CancellationToken;

use crate::{
    Fault, Presenter, ReplyContext, Retry, Session, Step, Work,
    hearing::{self, Delivery},
    presenter::{AnyPresenter, AnyReply},
    queue::is_costly,
    read::Reader,
    retry::stored_reply,
    session::is_picture,
};

/// A call whose beliefs have been wrong so often takes the locks instead.
const OPTIMISTIC_TRIES: usize = 5;

/// An agent's or a script's call.
pub struct Call<'a> {
    pub access: &'a Access,
    pub session: &'a Session,
    /// The two were found for an earlier request. If they no longer hold, the call does nothing and
    /// ends in [`Miss::Admission`].
    pub is_recalled: bool,
    /// A call whose arguments were refused still renews its lease and hears its news.
    pub command: Result<Command, Refusal>,
    pub retry: Option<Retry>,
    /// Fired when the caller has gone. A wait then ends, and no news counts as told.
    pub cancel: CancellationToken,
}

/// A call whose session and rights are settled. A wait tries it several times.
pub(crate) struct Attempt<'a> {
    pub access: Access,
    pub session: Session,
    pub is_recalled: bool,
    pub cancel: CancellationToken,
    /// It is to give nothing rather than a reply without news.
    pub is_patient: bool,
    presenter: &'a dyn AnyPresenter,
    command: Result<Command, Refusal>,
    retry: Option<RetryKey>,
    handed: Option<SessionId>,
    began: Instant,
}

impl Work {
    /// Does the command, and words it with the rules and the news that are due.
    pub async fn call<V: Presenter>(
        &self,
        call: Call<'_>,
        presenter: &V,
    ) -> Result<V::Reply, Fault> {
        let (access, agent) = (call.access, &call.session.agent);
        let reply = self.admit(call, presenter).await;
        if !matches!(reply, Err(Fault::Missed(_))) {
            self.accounts.count_call(access, agent);
        }
        reply?.downcast()
    }

    fn admit<'a>(&'a self, call: Call<'a>, presenter: &'a dyn AnyPresenter) -> Step<'a, AnyReply> {
        Box::pin(async move {
            let Call { access, session, is_recalled, command, retry, cancel } = call;
            let command = match command.and_then(|command| permit(access, command)) {
                Ok(command) if access.caller().kind == accounts::CredentialKind::Run => {
                    Box::pin(self.confine(access, command)).await?
                }
                command => command,
            };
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
            let mut attempt = Attempt {
                access: access.clone(),
                session,
                is_recalled,
                cancel,
                is_patient: false,
                presenter,
                command,
                retry,
                handed,
                began: Instant::now(),
            };
            if !wait.is_zero() {
                return self.wait_for_news(&mut attempt, wait).await;
            }
            let reply = self.attempt(&attempt).await?;
            reply.ok_or_else(|| Fault::internal("a call that does not wait gave no reply"))
        })
    }

    /// Runs the call once.
    pub(crate) fn attempt<'a>(&'a self, attempt: &'a Attempt<'_>) -> Step<'a, Option<AnyReply>> {
        Box::pin(async move {
            let Attempt { access, session, is_recalled, retry, .. } = attempt;
            let lease = self.options.lease;
            let mut tx =
                self.accounts.begin_optimistic(access, session, *is_recalled, retry, lease);
            for _ in 0..if attempt.may_be_optimistic() { OPTIMISTIC_TRIES } else { 0 } {
                match self.attempt_optimistically(attempt, &mut tx).await {
                    Err(Fault::Missed(Miss::Stale)) => {}
                    Err(Fault::Missed(Miss::NeedsLock)) => break,
                    answered => return answered,
                }
            }
            let session = tx.give_way().await?;
            Box::pin(self.attempt_in_transaction(attempt, &session)).await
        })
    }

    async fn attempt_optimistically(
        &self,
        attempt: &Attempt<'_>,
        tx: &mut ProjectTx,
    ) -> Result<Option<AnyReply>, Fault> {
        let (entry, session) = tx.recall(attempt.intent(), attempt.subject()).await?;
        let (reply, record) = answer(attempt, &session, tx, &entry).await?;
        let record = Arc::new(record);
        tx.confirm(record.clone()).await?;
        self.bus.announce(tx.org(), tx.id(), &record.changes.events);
        self.after_hearing(tx.org(), tx.id(), &record).await;
        Ok(reply)
    }

    async fn attempt_in_transaction(
        &self,
        attempt: &Attempt<'_>,
        session: &Session,
    ) -> Result<Option<AnyReply>, Fault> {
        let Attempt { access, command, retry, presenter, .. } = attempt;
        let _ticket = match command {
            Ok(command) => Some(self.queues.join(access.project(), command).await?),
            Err(_) => None,
        };
        let (mut tx, entry) =
            self.enter(access, attempt.intent(), Some(session), retry.as_ref()).await?;
        if let Some(stored) = &entry.stored
            && self.may_replay(access, stored, retry.as_ref()).await?
            && let Some(reply) = presenter.read_stored(&stored.reply)
        {
            return tx.commit().await.map(|()| Some(reply));
        }
        let (reply, record) = answer(attempt, session, &mut tx, &entry).await?;
        self.finish(tx, &record).await?;
        self.after_hearing(access.project().org, access.project().id, &record).await;
        Ok(reply)
    }
}

/// Performs the command and words the reply. What that changes is yet to be saved.
fn answer<'a>(
    attempt: &'a Attempt<'_>,
    session: &'a Session,
    tx: &'a mut ProjectTx,
    entry: &'a Entry,
) -> Step<'a, (Option<AnyReply>, Record)> {
    Box::pin(async move {
        let Attempt { access, command, retry, cancel, presenter, .. } = attempt;
        let me = agent(access, session);
        let (is_shared, pictured) = (session.is_shared(), attempt.is_picture());
        let turn = Turn {
            actor: Actor::Agent(me.clone()),
            author: (!is_shared && presenter.forgives_own_versions()).then_some(session.id),
            term: session.term,
            watch: session.watch.clone(),
            now: entry.now,
            zone: access.caller().zone.clone(),
        };
        let first_picture = pictured && presenter.hears() && (is_shared || !entry.listed);

        let (mut result, changes) = match command {
            _ if entry.stored.is_some() => (Err(Refusal::KeyReused), Changes::default()),
            Ok(command) => perform(tx, entry, &turn, command, first_picture).await?,
            Err(refusal) => (Err(refusal.clone()), Changes::default()),
        };
        if let Some(refusal) = result.as_mut().err().filter(|_| presenter.hears()) {
            crate::search::name_imported(tx, refusal).await?;
        }

        // These two get their reason alone: the one by contract, the other for having no place
        // to store a reply that carried news.
        let bare = matches!(result, Err(Refusal::ReadOnly(_) | Refusal::KeyReused));
        let hears = presenter.hears() && !bare && !cancel.is_cancelled();
        let news = if hears { tx.unheard(session.id, entry).await? } else { Unheard::default() };
        if attempt.is_patient && !bare && news.events.is_empty() && !news.more {
            return Ok((None, Record::new(turn, changes)));
        }
        // News from before the wait began was not delayed: nobody was listening.
        if let Some(event) = news.events.first().filter(|_| attempt.is_patient) {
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
        let instructions = match entry.head.has_instructions && (instructs || rules_due) {
            true => tx.instructions().await?,
            false => None,
        };
        let mut worded = presenter.word(ReplyContext {
            project: access.project(),
            lists: &entry.head.lists,
            me: &me,
            now: &turn.local(),
            result: &result,
            rules_due,
            instructions: instructions.as_ref(),
            handed: attempt.handed.filter(|_| result.is_ok()),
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
        let heard = Heard {
            listed: first_picture && !entry.listed,
            instructed: is_instructed.then_some(briefings),
            ..hearing::heard(entry, delivery, worded.told, own_last)
        };
        let worth_storing = !changes.is_empty()
            || !news.events.is_empty()
            || rules_due
            || instructions.is_some()
            || tells_once;
        let reply = match retry.as_ref().filter(|_| worth_storing) {
            Some(key) => Some(stored_reply(access, key, worded.reply.to_json()?)),
            None => None,
        };
        Ok((Some(worded.reply), Record { turn, changes, heard, reply }))
    })
}

impl Attempt<'_> {
    fn is_picture(&self) -> bool {
        matches!(&self.command, Ok(Command::Read(query)) if is_picture(query))
    }

    fn intent(&self) -> Intent {
        match &self.command {
            _ if self.is_picture() && self.presenter.hears() => Intent::Picture,
            Ok(command) => intent(command),
            Err(_) => Intent::Read,
        }
    }

    fn subject(&self) -> Option<ItemId> {
        match &self.command {
            Ok(Command::Write(change)) => change.subject().map(|key| key.id),
            _ => None,
        }
    }

    /// False where that is sure to fail, as in a session's first call, or costly if it does.
    fn may_be_optimistic(&self) -> bool {
        let (project, presenter) = (self.access.project(), self.presenter);
        self.session.is_seated_in(project.org, project.id)
            && (self.session.briefed || !(presenter.hears() && presenter.tells_rules()))
            && !self.command.as_ref().is_ok_and(is_costly)
    }

    /// The reply of a wait whose caller lost access to the project meanwhile.
    pub fn turned_away(&self) -> AnyReply {
        let refusal = Refusal::invalid(
            "Your access to this project has ended. Tell your human, who can connect you again.",
        );
        let context = ReplyContext {
            project: self.access.project(),
            lists: &[],
            me: &agent(&self.access, &self.session),
            now: &self.access.caller().now(),
            result: &Err(refusal),
            rules_due: false,
            instructions: None,
            handed: None,
            news: &Unheard::default(),
        };
        self.presenter.word(context).reply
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
            let reader = Reader {
                first_picture,
                has_doubts,
                decided_by,
                ..Reader::new(tx, head, actor, turn.local())
            };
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
