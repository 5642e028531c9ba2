//! Holds a post to the item as its page showed it.
//!
//! A form about one item carries [`field`], and [`InProject::act`] refuses a decision on an item
//! that has since become another. A person's own changes are reported back to the script, so that
//! those do not refuse the taps that wait behind them.

use std::sync::{Arc, OnceLock};

use axum::{http::HeaderValue, response::Response};
use lists::{
    Actor, ChoiceSource, Command, Difference, Item, Key, Outcome, Query, Refusal, Shown, State,
    text,
};
use maud::Markup;

use super::{InProject, PageError, Params};
use crate::look;

const FIELD: &str = "shown";
/// The item before and after the person's change, with a space between.
const HEADER: &str = "crewlist-shown";

/// For each form that decides on an item.
pub fn field(item: &Item) -> Markup {
    look::hidden(&[(FIELD, &Shown::of(item).to_string())])
}

/// What one post says that its page showed, and what the post then made of that.
#[derive(Clone, Default)]
pub(super) struct Seen {
    sent: Option<String>,
    /// The token of the side effects that the person has agreed to.
    pub agreed: Option<String>,
    own_change: Arc<OnceLock<(Shown, Shown)>>,
}

impl Seen {
    pub fn of(form: &Params) -> Self {
        Self { sent: form.owned(FIELD), agreed: form.owned("sure"), ..Self::default() }
    }

    pub fn report(&self, mut response: Response) -> Response {
        if let Some((before, after)) = self.own_change.get()
            && let Ok(change) = HeaderValue::try_from(format!("{before} {after}"))
        {
            response.headers_mut().insert(HEADER, change);
        }
        response
    }
}

impl InProject {
    /// What a command is to be held to, if anything.
    pub(super) fn shown_for(&self, command: &Command) -> Result<Option<(Key, Shown)>, PageError> {
        let (Command::Write(change), Some(sent)) = (command, &self.seen.sent) else {
            return Ok(None);
        };
        if !change.rests_on_what_was_shown() {
            return Ok(None);
        }
        let unreadable =
            |_| PageError::invalid("This page is out of date. Reload it, and try again.");
        Ok(Some((self.key()?, sent.parse().map_err(unreadable)?)))
    }

    /// Passes on the result of a change that was held to `shown`.
    pub(super) async fn judged(
        &self,
        (key, shown): (Key, Shown),
        result: Result<Outcome, Refusal>,
    ) -> Result<Outcome, PageError> {
        if let Err(Refusal::Stale { .. }) = result
            && let Outcome::Item(now) =
                self.work.act(&self.access, Query::Item { key, from: None }).await??
            && let Some(difference) = shown.difference(&now.item)
        {
            return Err(overtaken(&now.item, difference));
        }
        let outcome = result?;
        self.report_own_change(shown, &outcome);
        Ok(outcome)
    }

    /// `before` must be the item just as the change found it.
    pub fn report_own_change(&self, before: Shown, outcome: &Outcome) {
        if let Outcome::Changed(changed) = outcome {
            self.seen.own_change.get_or_init(|| (before, Shown::of(&changed.item)));
        }
    }
}

/// Says what happened, so that whoever then sends their words again has seen it.
fn overtaken(item: &Item, difference: Difference) -> PageError {
    let (happened, theirs) = match (difference, &item.claim) {
        (Difference::Standing, _) => standing(item),
        (Difference::Claim, Some(claim)) => (format!("was claimed by {}", claim.holder.name), None),
        _ => ("was reworded".to_owned(), Some(words(item))),
    };
    let title = text::shorten(&item.title, 48);
    let message =
        format!("“{title}” {happened} meanwhile, so nothing was changed. Look, then try again.");
    PageError::overtaken(message, theirs, Shown::of(item))
}

fn standing(item: &Item) -> (String, Option<String>) {
    let choice = item.question.as_ref().and_then(|question| question.choice.as_ref());
    match (item.state(), choice, &item.done, &item.reopened) {
        (State::Deleted, ..) => ("was deleted".to_owned(), None),
        (_, Some(choice), ..) => {
            let verb = if choice.source == ChoiceSource::Assumed { "assumed" } else { "answered" };
            let by = match choice.by {
                Actor::NtfyButton(_) | Actor::Card { .. } => look::name(&choice.by).to_lowercase(),
                _ => look::name(&choice.by).to_owned(),
            };
            (format!("was {verb} by {by}"), Some(choice.text.clone()))
        }
        (_, _, Some(done), _) => {
            let by = look::name(&done.by);
            (format!("was ticked by {by}, or its evidence changed,"), done.note.clone())
        }
        (_, _, None, Some(again)) => {
            (format!("was opened again by {}", look::name(&again.by)), again.reason.clone())
        }
        _ => ("was changed".to_owned(), None),
    }
}

fn words(item: &Item) -> String {
    let options = item.question.iter().flat_map(|question| &question.options);
    [&item.title].into_iter().chain(options).map(String::as_str).collect::<Vec<_>>().join(" · ")
}
