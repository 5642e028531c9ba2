//! A tool's reply, as an agent reads it.

use std::{fmt, sync::LazyLock};

use regex::Regex;
use serde_json::Value;

pub(crate) static KEY: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"\b([A-Z])-([0-9a-z]{4})\b(@[0-9a-z]+)?").expect("a regex"));

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Reply {
    /// All the blocks, with a blank line between them.
    pub text: String,
    pub blocks: Vec<String>,
    pub is_error: bool,
}

impl Reply {
    pub(crate) fn from_result(result: &Value) -> Option<Self> {
        let blocks = result["content"].as_array()?.iter();
        let blocks: Vec<_> =
            blocks.map(|block| block["text"].as_str().map(str::to_owned)).collect::<Option<_>>()?;
        Some(Self { text: blocks.join("\n\n"), blocks, is_error: result["isError"] == true })
    }

    /// The tool's own answer or refusal, without rules and news.
    pub fn answer(&self) -> &str {
        self.blocks.first().map_or("", String::as_str)
    }

    /// The news block, or nothing.
    pub fn news(&self) -> &str {
        self.blocks
            .iter()
            .find(|block| block.starts_with("Crewlist news"))
            .map_or("", String::as_str)
    }

    /// The first key in the answer, bare: `B-7m2d`.
    #[track_caller]
    pub fn key(&self) -> String {
        self.versioned_key()[..6].to_owned()
    }

    /// The first key in the answer, as it stands there: `B-7m2d@2`.
    #[track_caller]
    pub fn versioned_key(&self) -> String {
        match KEY.find(self.answer()) {
            Some(key) => key.as_str().to_owned(),
            None => panic!("no key in:\n{self}"),
        }
    }

    /// Every key in the answer, bare and in order.
    pub fn keys(&self) -> Vec<String> {
        KEY.find_iter(self.answer()).map(|key| key.as_str()[..6].to_owned()).collect()
    }

    /// Asserts that the reply holds these words.
    #[track_caller]
    pub fn says(&self, words: &str) -> &Self {
        assert!(self.text.contains(words), "expected {words:?} in:\n{self}");
        self
    }

    /// Asserts that the reply does not hold these words.
    #[track_caller]
    pub fn omits(&self, words: &str) -> &Self {
        assert!(!self.text.contains(words), "did not expect {words:?} in:\n{self}");
        self
    }
}

impl fmt::Display for Reply {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text)
    }
}
