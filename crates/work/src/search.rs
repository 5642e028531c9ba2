//! Reads with `find` or `fields`, which go through the table of terms.

use lists::{Assignee, Cursor, Filter, Refusal, Shelf, limits, terms, terms::Terms, text};
use store::Selection;

use crate::read::{Reader, Stop, misplaced_cursor};

/// Matches past the page are counted only this far: each one costs a look at its item.
const COUNT_UP_TO: usize = 50;
/// A shorter word is too vague to stand for the words that start with it.
const SHORTEST_PREFIX: usize = 3;

impl Reader<'_> {
    /// The terms that every match has, or none if the filter is not a search.
    pub(crate) async fn terms(&mut self, filter: &Filter) -> Result<Option<Terms>, Stop> {
        let find = filter.find.as_deref().map(str::trim).unwrap_or_default();
        limits::SEARCH.check(find.chars().count())?;
        let mut wanted = terms::of_search(find);
        if wanted.is_empty() && !find.is_empty() {
            return Err(Refusal::invalid("find has no word in it. Give letters or digits.").into());
        }
        limits::SEARCH_TERMS.check(find.split_whitespace().count())?;
        for (name, value) in text::fields(&filter.fields)? {
            if value.is_empty() {
                let text = format!("The field {name} has no value to match. Give it one.");
                return Err(Refusal::Invalid(text).into());
            }
            // Most such items have no field, and so no term; the selection finds them.
            if name == "prio" && filter.asks_for_normal_prio() {
                continue;
            }
            wanted.insert(if name == "for" {
                let members = self.tx.members().await?;
                terms::assignee(&Assignee::resolve(&value, self.actor.person(), &members).0)
            } else {
                terms::field(&name, &value)
            });
        }
        Ok((!wanted.is_empty()).then_some(wanted))
    }

    /// A page of matches, in the order that they were added.
    pub(crate) async fn search(
        &mut self,
        selection: Selection,
        terms: &Terms,
        from: Option<&Cursor>,
        limit: usize,
    ) -> Result<Vec<Shelf>, Stop> {
        let from = match from {
            Some(Cursor::Found(serial)) => *serial,
            Some(_) => return Err(misplaced_cursor()),
            None => 0,
        };
        // The rarest term goes first and drives the search. A word that no item has stands for
        // the words that start with it, so that "auth" finds "authentication".
        let mut choices = Vec::new();
        for (term, is_used) in self.tx.rarest_first(terms).await? {
            let is_prefix = terms::is_word(&term) && term.chars().count() >= SHORTEST_PREFIX;
            let any_of = match (is_used, is_prefix) {
                (true, _) => vec![term],
                (false, true) => self.tx.terms_starting(&term).await?,
                (false, false) => Vec::new(),
            };
            if any_of.is_empty() {
                return Ok(Vec::new());
            }
            choices.push(any_of);
        }
        let items = self.tx.search(&selection, &choices, from, limit + 1).await?;
        let rest = items.get(limit).map(|item| item.serial + 1);
        let mut shelves = self.shelve(items);
        if let (Some(rest), Some(shelf)) = (rest, shelves.first_mut()) {
            let more = self.tx.count_matches(&selection, &choices, rest, COUNT_UP_TO - 1).await?;
            shelf.total.number += more.number;
            shelf.total.at_least = more.at_least;
        }
        Ok(shelves)
    }
}
