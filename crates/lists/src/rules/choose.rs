//! Answers and assumptions, and the work that opens again when one changes.

use std::collections::HashSet;

use super::{Draft, Step, add::option_named, invalid, refuse};
use crate::{
    Actor, Choice, ChoiceSource, Did, Done, Item, ItemId, KeyAt, Mention, Outcome, Question,
    Refusal, Resting, SideEffect, What, limits, text,
};

impl Draft<'_> {
    pub fn answer(&mut self, key: KeyAt, answer: &str, resting: Resting) -> Step<Outcome> {
        let question = self.question(key)?;
        let answer = text::line(answer, limits::ANSWER, "answer")?;
        let is_human = self.turn.actor.is_human();
        // A person taps an option, so a number that they type is the answer itself.
        let option =
            if is_human { question.find_named(&answer) } else { question.find_option(&answer) };
        let text = option.map_or(&answer[..], |at| question.name_of(at));
        let source = if is_human { ChoiceSource::Given } else { ChoiceSource::Relayed };
        self.choose(key, text.to_owned(), source, None, resting)
    }

    pub fn assume(&mut self, key: KeyAt, option: Option<&str>, why: Option<&str>) -> Step<Outcome> {
        let question = self.question(key)?;
        let option = text::optional_line(option.unwrap_or_default(), limits::OPTION)?;
        let text = match (option, question.recommended) {
            (Some(words), _) if question.options.is_empty() => words,
            (Some(name), _) => question.name_of(option_named(question, &name)?).to_owned(),
            (None, Some(recommended)) => question.name_of(recommended).to_owned(),
            (None, None) => {
                return invalid(format!(
                    "{} recommends no option. Give the one to go on with as option.",
                    key.key
                ));
            }
        };
        self.choose(key, text, ChoiceSource::Assumed, why, Resting::Reopen)
    }

    fn question(&self, key: KeyAt) -> Step<&Question> {
        let item = self.find_live(key.key)?;
        self.refuse_if_declined(item)?;
        match &item.question {
            Some(question) => Ok(question),
            None => refuse(Refusal::NotAQuestion { item: item.mention(), kind: item.kind() }),
        }
    }

    fn choose(
        &mut self,
        key: KeyAt,
        text: String,
        source: ChoiceSource,
        why: Option<&str>,
        resting: Resting,
    ) -> Step<Outcome> {
        let id = key.key.id;
        let before = self.question(key)?.choice.clone();
        let same = before.as_ref().filter(|before| text::fold(&before.text) == text::fold(&text));
        if let Some(before) = &before {
            let is_outranked = weight(source) < weight(before.source);
            if is_outranked && (same.is_none() || source == ChoiceSource::Assumed) {
                let (item, choice) = (self.item(id)?.mention(), Box::new(before.clone()));
                return refuse(Refusal::Answered { item, choice });
            }
            if same.is_some() && (is_outranked || source == before.source) {
                let did = Did::Choose { overturned: None, reopened: Vec::new() };
                return self.changed_with(why, id, did);
            }
        }
        self.check_version(key)?;

        let (by, at, seq) = (self.turn.actor.clone(), self.turn.now, self.next_seq());
        let stands = before.as_ref().filter(|_| same.is_some() || resting == Resting::Keep);
        let since = stands.map_or(seq, |before| before.since);
        let overturned = before.as_ref().filter(|_| same.is_none());
        let item = self.revise(id)?;
        let is_answer = source != ChoiceSource::Assumed;
        item.done = is_answer.then(|| Done::new(by.clone(), at, seq));
        item.question.get_or_insert_default().choice =
            Some(Choice { text: text.clone(), source, by, at, since });
        self.add_note(id, None, why)?;
        let was = overturned.map(|before| before.text.clone());
        self.log_with_note(id, What::Chosen { text: text.clone(), source, was: was.clone() });

        let reopened = match overturned {
            Some(before) => self.overturn(id, before, &text, resting)?,
            None => Vec::new(),
        };
        self.settle()?;
        self.changed(id, Did::Choose { overturned: was, reopened })
    }

    /// The tasks that need the question, or whose ancestors do, and were ticked while the choice
    /// stood.
    pub fn work_resting_on(&self, question: ItemId, choice: &Choice) -> Step<Vec<ItemId>> {
        let mut work: Vec<_> = self.dependents(&[question])?.iter().map(|item| item.id).collect();
        work.extend(self.descendants(&work)?);
        let mut seen = HashSet::new();
        work.retain(|&id| seen.insert(id) && self.loaded(id).is_some_and(|it| it.rests_on(choice)));
        Ok(work)
    }

    /// Deals with the work that rests on the old choice, and gives what was opened again.
    pub fn overturn(
        &mut self,
        question: ItemId,
        old: &Choice,
        new: &str,
        resting: Resting,
    ) -> Step<Vec<Mention>> {
        let work = self.work_resting_on(question, old)?;
        if work.is_empty() {
            return Ok(Vec::new());
        }
        let named = work.iter().filter_map(|&id| self.loaded(id)).map(Item::mention).collect();
        self.note_side_effect(self.item(question)?.mention(), SideEffect::Reopens(named));
        if resting == Resting::Keep {
            return Ok(Vec::new());
        }
        let (key, title) = (self.item(question)?.key(), self.item(question)?.title.clone());
        let (was, now) = (&old.text, new);
        let (was_short, now_short) = (text::shorten(was, 100), text::shorten(now, 100));
        let summary = format!("Opened again: done on {was_short}, but {key} is now {now_short}");
        let body = format!("{key}: {title}\nDone on: {was}\nNow: {now}");

        let mut reopened = Vec::new();
        for id in work {
            // Not in the answerer's name, since it quotes what agents wrote.
            self.push_note(id, summary.clone(), body.clone(), Actor::Crewlist, self.turn.now)?;
            let (was, now) = (was_short.clone(), now_short.clone());
            self.unfinish(id, Actor::Crewlist, Some(summary.clone()))?;
            self.log(Some(id), What::Overturned { question: key, was, now });
            reopened.push(self.item(id)?.mention());
        }
        self.flag_work_on(&reopened.iter().map(|item| item.key.key.id).collect::<Vec<_>>())?;
        Ok(reopened)
    }
}

/// A choice can be replaced only by one of at least its weight.
fn weight(source: ChoiceSource) -> u8 {
    match source {
        ChoiceSource::Assumed => 0,
        ChoiceSource::Relayed => 1,
        ChoiceSource::Given => 2,
    }
}
