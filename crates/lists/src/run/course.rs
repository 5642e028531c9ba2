//! How a run goes from one state to the next. It follows from how things stand, and not from the
//! order in which they came about.

use evidence::Verdict;

use super::{Run, Runner, State, Why, wire::Ending};
use crate::{Assignee, Item, Kind, Link, Review, Seq, Tie, Time, text};

/// How often an agent is told to go on before its run fails.
pub const MOST_RETRIES: i32 = 2;

/// What a run's state rests on.
pub struct Situation {
    pub task: Item,
    pub asked: Vec<Item>,
    pub pulls: Vec<Link>,
}

impl Situation {
    fn open_ask(&self) -> Option<Why> {
        let open = self.asked.iter().find(|ask| ask.is_open() && !ask.meets_need());
        open.map(|ask| Why::Asked { key: ask.key() })
    }

    /// A No is a reply too, which the agent has to hear.
    fn waits_on_work(&self) -> bool {
        let task = &self.task;
        task.derived.open_subtasks > 0
            || task.derived.starts.is_some()
            || task.derived.waits_on.iter().any(|&need| !task.is_need_declined(need))
    }

    /// Whether a question got other words than it had at this event, or a No.
    fn has_answer_after(&self, seq: Seq) -> bool {
        self.asked.iter().any(|ask| {
            let choice = ask.question.as_ref().and_then(|it| it.choice.as_ref());
            let no = ask.done.as_ref().filter(|it| it.declined && ask.kind() == Kind::Question);
            choice.is_some_and(|it| it.since > seq && it.source != crate::ChoiceSource::Assumed)
                || no.is_some_and(|no| no.seq > seq)
        })
    }
}

impl Run {
    /// Follows what others have done.
    pub fn review(&mut self, now: Time, situation: &Situation) {
        let task = &situation.task;
        if self.state == State::Done {
            if task.is_open() && task.kind() == Kind::Task {
                self.go_on(Why::Reopened);
            } else if !self.has_ticked(task) || task.deleted_with.is_some() {
            } else if self.is_failing(situation) {
                self.retry(Why::CheckFailed);
            } else if situation.has_answer_after(self.heard) {
                self.go_on(Why::Answered);
            }
            return;
        }
        if let Some(why) = self.overtaken(task).filter(|_| self.state.is_live()) {
            return self.set(State::Stopped, why);
        }
        match (self.state, &self.why) {
            (State::Working, _) if self.alive_until.is_none_or(|until| until <= now) => {
                self.set(State::Queued, Why::RunnerLost);
            }
            (State::Waiting, Some(Why::Asked { .. })) => match situation.open_ask() {
                Some(ask) => self.why = Some(ask),
                None => self.go_on(Why::Answered),
            },
            // What it was to mend is mended, or was undone.
            (State::Queued, Some(Why::Reopened)) if task.done.is_some() => {
                self.set(State::Done, None);
            }
            (State::Queued, Some(Why::CheckFailed))
                if task.done.is_some() && task.verdict() != Some(Verdict::CheckFailed) =>
            {
                self.set(State::Done, None);
            }
            _ => {}
        }
    }

    /// Its process has ended. `has_asked` is whether it put anything to a person in this round.
    pub fn end_round(&mut self, ending: Ending, situation: &Situation, has_asked: bool) {
        let task = &situation.task;
        if let Some(why) = self.overtaken(task) {
            return self.set(State::Stopped, why);
        }
        self.tick = task.done.as_ref().map(|done| done.seq);
        let is_finished = task.done.is_some() && !self.is_failing(situation);
        let shortfall = match ending {
            Ending::Error { error } => return self.set(State::Failed, Why::Error { error }),
            _ if is_finished => return self.set(State::Done, None),
            Ending::Capped { cap } => return self.set(State::Failed, Why::Capped { cap }),
            Ending::Paused { pause } => return self.set(State::Queued, Why::Paused { pause }),
            Ending::Interrupted => return self.set(State::Queued, Why::Interrupted),
            Ending::Stalled => Why::Stalled,
            Ending::Crashed { error } => Why::Crashed { error },
            Ending::Exited if task.done.is_some() => Why::CheckFailed,
            Ending::Exited => Why::NoTick,
        };
        match situation.open_ask() {
            Some(ask) => self.set(State::Waiting, ask),
            None if task.is_open() && situation.waits_on_work() => {
                self.set(State::Queued, Why::OtherWork);
            }
            // The person was quicker than the agent's end.
            None if has_asked && situation.has_answer_after(self.heard) => {
                self.go_on(Why::Answered);
            }
            None => self.retry(shortfall),
        }
    }

    /// Whether the runner could go to work on it, as far as the task itself tells.
    pub fn suits(&self, runner: &Runner, situation: &Situation) -> bool {
        let task = &situation.task;
        let agent = Assignee::Named(text::fold(&runner.profile.agent));
        match task.holder() {
            _ if task.done.is_some() => self.has_ticked(task),
            None => task.is_ready() && task.assignee.as_ref().is_none_or(|whom| *whom == agent),
            holder => holder == self.session && !situation.waits_on_work(),
        }
    }

    /// For a cause that a person gave.
    pub fn go_on(&mut self, why: Why) {
        self.retries = 0;
        self.set(State::Queued, why);
    }

    fn retry(&mut self, why: Why) {
        self.retries += 1;
        self.set(if self.retries > MOST_RETRIES { State::Failed } else { State::Queued }, why);
    }

    fn has_ticked(&self, task: &Item) -> bool {
        task.done.as_ref().is_some_and(|it| Some(it.seq) == self.tick || self.owns(it.by.session()))
    }

    fn overtaken(&self, task: &Item) -> Option<Why> {
        let is_taken = task.claim.is_some() && !self.owns(task.holder());
        if task.deleted_with.is_some() || task.kind() != Kind::Task {
            Some(Why::Deleted)
        } else if task.done.is_some() {
            (!self.has_ticked(task)).then_some(Why::DoneElsewhere)
        } else {
            (self.session.is_some() && (is_taken || task.was_freed_from(self.session)))
                .then_some(Why::ClaimEnded)
        }
    }

    /// The forge's red counts only on the run's own commit: an earlier one's may be yet to clear.
    fn is_failing(&self, Situation { task, pulls, .. }: &Situation) -> bool {
        let Some(done) = task.done.as_ref().filter(|_| task.review == Some(Review::Pending)) else {
            return false;
        };
        let is_own = |link: &&Link| {
            link.tie() != Tie::Mention && self.progress.commit.as_ref() == Some(&link.pull.head)
        };
        done.reported() == Some(Verdict::CheckFailed)
            || pulls.iter().filter(is_own).any(|link| link.pull.is_red())
    }
}
