//! Which of a project's events a webhook or a reader wants.

use serde::{Deserialize, Serialize};

use crate::{Event, List, Refusal, What, text};

/// Each part lets all pass while it is empty.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct EventFilter {
    /// Of [`What::VERBS`]. `ready` also takes a task that is ready as it is added, opened again or let go.
    pub types: Vec<String>,
    /// Names or letters. An event without an item is in no list.
    pub lists: Vec<String>,
}

impl EventFilter {
    /// The same in its stored form, if it names only known types and some of `lists`. A list goes by
    /// its letter, which outlives a new name, unless that may be another list's in another project.
    pub fn checked(&self, lists: &[List], is_one_project: bool) -> Result<Self, Refusal> {
        let verb = |typed: &str| {
            let word = typed.to_lowercase();
            What::VERBS.contains(&word.as_str()).then_some(word).ok_or_else(|| {
                Refusal::Invalid(format!(
                    "No event has the type \"{}\". Choose from: {}.",
                    text::excerpt(typed),
                    What::VERBS.join(", ")
                ))
            })
        };
        let list = |typed: &str| {
            let list = List::find(lists, typed)?;
            Ok(if is_one_project || list.letter.is_built_in() {
                list.letter.to_string()
            } else {
                list.name.clone()
            })
        };
        Ok(Self { types: read(&self.types, verb)?, lists: read(&self.lists, list)? })
    }

    pub fn passes(&self, event: &Event, lists: &[List]) -> bool {
        let is_of =
            |verb: &String| verb == event.what.verb() || (verb == "ready" && event.makes_ready());
        let letter = event.item.as_ref().map(|item| item.key.list);
        let is_in = |name: &String| {
            let named =
                name.parse().ok().or_else(|| List::find(lists, name).ok().map(|list| list.letter));
            named.is_some() && named == letter
        };
        (self.types.is_empty() || self.types.iter().any(is_of))
            && (self.lists.is_empty() || self.lists.iter().any(is_in))
    }
}

fn read(
    typed: &[String],
    one: impl Fn(&str) -> Result<String, Refusal>,
) -> Result<Vec<String>, Refusal> {
    let words = typed.iter().map(|word| word.trim()).filter(|word| !word.is_empty());
    let mut words = words.map(one).collect::<Result<Vec<_>, _>>()?;
    words.sort();
    words.dedup();
    Ok(words)
}
