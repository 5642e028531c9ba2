//! A question's options, and the choice among them.

use serde::{Deserialize, Serialize};

use crate::{Actor, Seq, Time, text::fold};

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Question {
    /// Each is `Label: why`, or a label alone.
    pub options: Vec<String>,
    /// An index into `options`.
    pub recommended: Option<usize>,
    pub choice: Option<Choice>,
}

/// An answer, or an assumption that stands in for one.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Choice {
    /// An option's label, or free words.
    pub text: String,
    pub source: ChoiceSource,
    pub by: Actor,
    pub at: Time,
    /// The event that first chose this text. Work ticked after it rests on the choice.
    pub since: Seq,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ChoiceSource {
    /// A person answered on the board.
    Given,
    /// An agent says that a person answered so in the chat.
    Relayed,
    Assumed,
}

/// The part of an option before its reason.
pub fn option_label(option: &str) -> &str {
    option.split_once(": ").map_or(option, |(label, _)| label).trim()
}

impl Question {
    /// The index of the option that `text` names: by its whole text, its label or its number.
    /// A label wins over a number, so that "2" among "4", "2" and "1" means what it says.
    pub fn find_option(&self, text: &str) -> Option<usize> {
        self.find_named(text).or_else(|| {
            let number: usize = fold(text.trim()).trim_end_matches('.').parse().ok()?;
            (1..=self.options.len()).contains(&number).then(|| number - 1)
        })
    }

    /// Like [`Self::find_option`], for words in which a number is only a number.
    pub fn find_named(&self, text: &str) -> Option<usize> {
        let wanted = fold(text.trim());
        let by = |part: fn(&str) -> &str, wanted: &str| {
            self.options.iter().position(|option| fold(part(option)) == wanted)
        };
        let as_sentence = || by(option_label, wanted.trim_end_matches(['.', '!']));
        by(str::trim, &wanted).or_else(|| by(option_label, &wanted)).or_else(as_sentence)
    }

    /// The shortest text that tells this option from the others.
    pub fn name_of(&self, index: usize) -> &str {
        let label = option_label(&self.options[index]);
        let alike = self.options.iter().filter(|other| fold(option_label(other)) == fold(label));
        if alike.count() > 1 { &self.options[index] } else { label }
    }
}
