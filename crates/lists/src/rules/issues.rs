//! Tasks that follow a forge's issues, and a member's acceptance of an outsider's text.

use sha2::{Digest, Sha256};

use super::{Changes, Draft, Facts, Halt, Origin, Step, Turn, Want, invalid};
use crate::{
    Actor, Did, Issue, IssueState, ItemId, KeyAt, Kind, Letter, Note, Outcome, What, limits, text,
};

/// An issue as it now is.
#[derive(Clone, Debug)]
pub struct IssueSighting {
    pub issue: Issue,
    pub title: String,
    pub body: String,
    /// It is to become a task if it is none yet.
    pub is_wanted: bool,
    /// Crewlist has just closed it, so its new state asks nothing of the task.
    pub is_echo: bool,
}

/// By which the project knows an issue's task.
pub fn origin_of_issue(repository: &str, number: u32) -> Origin {
    let digest = Sha256::digest(format!("issue {number} of {repository}"));
    std::array::from_fn(|at| digest[at])
}

/// Only what has changed on the forge is changed here, so members' own edits stand until then.
pub fn see_issue(facts: &Facts, turn: &Turn, seen: &IssueSighting) -> Result<Changes, Halt> {
    let mut draft = Draft::new(facts, turn);
    let origin = origin_of_issue(&seen.issue.repository, seen.issue.number);
    draft.need([Want::Origin(origin)])?;
    match facts.origins.get(&origin) {
        Some(&id) => draft.follow_issue(id, seen)?,
        None if seen.is_wanted => draft.add_issue(origin, seen)?,
        None => {}
    }
    draft.settle()?;
    draft.into_changes()
}

impl IssueSighting {
    fn title(&self) -> String {
        let title = text::shorten(&text::one_line(&self.title), limits::TITLE.most);
        if title.is_empty() { format!("Issue {}", self.issue.number) } else { title }
    }

    /// As much as a note holds. The task links the whole.
    fn note(&self) -> Step<Option<(String, String)>> {
        const CUT: &str = "\n\n(The issue has more.)";
        let kept = &self.body[..self.body.floor_char_boundary(limits::BODY.most - CUT.len())];
        let cut = if kept.len() < self.body.len() { CUT } else { "" };
        Ok(text::note(None, Some(&[kept, cut].concat()))?)
    }

    fn author(&self) -> Actor {
        let Issue { forge, author, is_outsiders, .. } = self.issue.clone();
        Actor::Forge { forge, user: Some(author), is_outsider: is_outsiders }
    }
}

impl Draft<'_> {
    fn add_issue(&mut self, origin: Origin, seen: &IssueSighting) -> Step<()> {
        let home = self.home_in(Letter::BACKLOG, None)?;
        let id = self.create(&home, seen.title())?;
        self.changes.origins.push((origin, id));
        self.touch(id)?.issue = Some(Box::new(seen.issue.clone()));
        if let Some((summary, body)) = seen.note()? {
            self.push_note(id, summary, body, seen.author(), self.turn.now)?;
        }
        self.log(Some(id), What::Added).actor = seen.author();
        self.follow_state(id, IssueState::Open, seen.issue.state)
    }

    fn follow_issue(&mut self, id: ItemId, seen: &IssueSighting) -> Step<()> {
        let task = self.item(id)?;
        let Some(old) = task.issue.clone().filter(|_| task.moved_to.is_none()) else {
            return Ok(());
        };
        // A withdrawn issue may be gone, and then has no words to follow.
        let new = match seen.issue.state {
            IssueState::Withdrawn => Issue { state: IssueState::Withdrawn, ..*old.clone() },
            _ if seen.issue.words == old.words => {
                Issue { state: seen.issue.state, url: seen.issue.url.clone(), ..*old.clone() }
            }
            _ => Issue { accepted: old.accepted.clone(), ..seen.issue.clone() },
        };
        self.touch(id)?.issue = Some(Box::new(new.clone()));
        if new.words[0] != old.words[0] {
            self.revise(id)?.title = seen.title();
            let what = What::edited(vec!["title".into()], vec![seen.title()]);
            self.log(Some(id), what).actor = seen.author();
        }
        if new.words[1] != old.words[1] {
            self.follow_body(id, seen)?;
        }
        if seen.is_echo { Ok(()) } else { self.follow_state(id, old.state, new.state) }
    }

    fn follow_body(&mut self, id: ItemId, seen: &IssueSighting) -> Step<()> {
        let (logged, notes) = (self.changes.events.len(), self.notes(id, usize::MAX)?);
        let is_body = |note: &&Note| matches!(note.author, Actor::Forge { user: Some(_), .. });
        self.need(self.want_notes(id, 2))?;
        match (notes.into_iter().find(is_body).cloned(), seen.note()?) {
            (Some(old), Some((summary, body))) => {
                self.replace_note(id, Note { summary, body, author: seen.author(), ..old })?;
                self.summarise(id, 2)?;
            }
            (Some(old), None) => {
                self.remove_note(id, old.number)?;
                self.log_removal(id, &old);
            }
            (None, Some((summary, body))) => {
                self.push_note(id, summary.clone(), body, seen.author(), self.turn.now)?;
                self.log_with_note(id, What::Noted { summary });
            }
            (None, None) => {}
        }
        self.changes.events[logged..].iter_mut().for_each(|event| event.actor = seen.author());
        Ok(())
    }

    fn follow_state(&mut self, id: ItemId, was: IssueState, now: IssueState) -> Step<()> {
        let task = self.item(id)?;
        if was == now || task.kind() != Kind::Task {
            return Ok(());
        }
        if was == IssueState::Withdrawn && task.deleted_with == Some(id) && task.parent.is_none() {
            self.restore(id)?;
        }
        let task = self.item(id)?;
        let is_bare = task.is_open() && task.derived.open_subtasks == 0;
        match now {
            IssueState::Completed if is_bare => {
                let note = self.add_note(id, None, Some("Its issue was closed."))?;
                self.finish(id, note)?;
            }
            IssueState::Open if was == IssueState::Completed && task.deleted_with.is_none() => {
                let reopened =
                    self.apply_reopen(task.key().into(), Some("Its issue was opened again."))?;
                if reopened.is_some() {
                    self.flag_work_on(&[id])?;
                }
            }
            // Work that is under way, or that others wait for, is for a person to drop.
            IssueState::Withdrawn
                if is_bare && task.claim.is_none() && !task.derived.was_needed =>
            {
                self.delete(id, false)?;
            }
            IssueState::Withdrawn if task.is_open() => {
                let summary = "Its issue was withdrawn: dropped, deleted or unlabelled.".to_owned();
                self.add_note(id, Some(&summary), None)?;
                self.log_with_note(id, What::Noted { summary });
            }
            _ => {}
        }
        Ok(())
    }

    pub fn admit(&mut self, key: KeyAt) -> Step<Outcome> {
        if !self.turn.actor.is_human() {
            return invalid("Only a person accepts an outsider's text, on the board.");
        }
        let task = self.find_live(key.key)?;
        let id = task.id;
        if let Some(words) =
            task.issue.as_ref().filter(|it| it.awaits_acceptance()).map(|it| it.words.clone())
        {
            self.set_acceptance(id, Some(words))?;
            self.settle()?;
        }
        self.changed(id, Did::Review)
    }

    pub fn set_acceptance(&mut self, id: ItemId, words: Option<[String; 2]>) -> Step<()> {
        let Some(issue) = &mut self.revise(id)?.issue else { return Ok(()) };
        issue.accepted = words;
        let accepted = !issue.awaits_acceptance();
        self.log(Some(id), What::Admitted { accepted });
        Ok(())
    }
}
