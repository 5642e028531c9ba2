//! Whether a command that ran is the one that a criterion names.

use std::collections::BTreeSet;

use evidence::{Table, table::base_name};

/// Words that leave a check as wide and as strict as it was, or make it more so.
const HARMLESS: &str = "-q --quiet -v -vv --verbose -x --no-fail-fast --workspace --all --all-targets \
    --all-features --locked --offline --noEmit . ./... -- -D warnings";

/// A command without its wrappers: `uv run pytest -q` is `pytest`, with `-q`.
pub(super) struct Command {
    name: Vec<String>,
    rest: BTreeSet<String>,
    /// The table of checks has it.
    pub is_known: bool,
    scripts: usize,
    /// Where an earlier `cd` led.
    pub folder: Option<String>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Likeness {
    /// The same tool, on what may be something else.
    Unsure,
    /// A part of it.
    Narrower,
    Covers,
}

impl Command {
    /// The commands that `&&` joins.
    pub fn chain(line: &str) -> Vec<Self> {
        let (words, mut folder) = (shlex::split(line).unwrap_or_default(), None);
        let mut chain = Vec::new();
        for words in words.split(|word| word == "&&") {
            let words = &words[words.iter().take_while(|word| word.contains('=')).count()..];
            match words {
                [cd, to] if cd == "cd" => folder = Some(to.trim_matches(['.', '/']).to_owned()),
                [] => {}
                words => chain.push(Self::new(words, folder.clone().filter(|it| !it.is_empty()))),
            }
        }
        chain
    }

    fn new(words: &[String], folder: Option<String>) -> Self {
        let found = Table::default().look_up(words);
        let named = found.as_ref().map_or(vec![0], |it| [&it.name[..], &it.scripts].concat());
        let name = named.iter().map(|&at| base_name(&words[at]).to_owned());
        let rest = (named[0]..words.len()).filter(|at| !named.contains(at));
        Self {
            name: name.filter(|word| word != "run").collect(),
            rest: rest.map(|at| words[at].clone()).collect(),
            is_known: found.is_some(),
            scripts: found.map_or(0, |it| it.scripts.len()),
            folder,
        }
    }

    /// Whether it is a check and nothing else, so that no word of a sentence passes for an argument.
    pub fn is_bare(&self) -> bool {
        self.is_known && self.scripts <= 1 && self.rest.iter().all(|word| word.starts_with('-'))
    }

    /// None if `ran` is another tool.
    pub fn likeness(&self, ran: &Self, ran_in: Option<&str>) -> Option<Likeness> {
        let is_harmless = |word: &String| HARMLESS.split_whitespace().any(|it| it == word);
        let has_all = self.rest.is_subset(&ran.rest) && self.folder.as_deref() == ran_in;
        (self.name == ran.name).then(|| match has_all {
            true if ran.rest.difference(&self.rest).all(is_harmless) => Likeness::Covers,
            true => Likeness::Narrower,
            false => Likeness::Unsure,
        })
    }
}
