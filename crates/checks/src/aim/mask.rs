//! The words of a check that may leave the computer. A word stays only if it is known to be
//! harmless, since a password can look like any other.

use super::arguments::Argument;
use super::flags::{Meaning, PLAIN_VALUES};
use super::workspace;
use evidence::Repository;
use evidence::table::base_name;
use evidence::table::{Match, either, is_common_name, kind_of_name};
use evidence::wire::{self, MAX_TEXT};

const STARS: &str = "***";
const LONGEST_FLAG: usize = 40;
const SCRIPT_FILES: &[&str] = &[
    "package.json",
    "Makefile",
    "justfile",
    "Taskfile.yml",
    "tox.ini",
    "noxfile.py",
    "composer.json",
];

pub(super) struct Mask<'a> {
    pub repository: &'a dyn Repository,
    pub folder: &'a str,
    pub matched: &'a Match,
}

impl Mask<'_> {
    pub fn command(&self, arguments: &[Argument]) -> String {
        let words = arguments.iter().filter_map(|argument| self.word(argument));
        let line = words.collect::<Vec<_>>().join(" ").replace(wire::breaks_line, " ");
        match wire::fits(&line) {
            true => line,
            false => line.chars().take(MAX_TEXT - 1).chain(['…']).collect(),
        }
    }

    fn word(&self, argument: &Argument) -> Option<String> {
        Some(match *argument {
            Argument::Name(word) => self.name(word).to_owned(),
            Argument::Script(name) => self.script(name).to_owned(),
            Argument::Outer(_) => STARS.to_owned(),
            Argument::Operand(word) if either("run|discover|+nightly|+stable", word) => {
                word.to_owned()
            }
            Argument::Operand(word) => self.path(word),
            Argument::Flag { name, known, value } => {
                let meaning = known.map(|flag| flag.meaning);
                let name = if known.is_some() || is_flag_name(name) { name } else { STARS };
                let Some((joint, value)) = value else { return Some(name.to_owned()) };
                let is_plain = either(PLAIN_VALUES, value) || value.parse::<u8>().is_ok();
                let value = match meaning {
                    // The line names its folder.
                    Some(Meaning::Folder) => return None,
                    Some(Meaning::Neutral | Meaning::Widens) if is_plain => value.to_owned(),
                    Some(Meaning::Package) if self.is_package(value) => value.to_owned(),
                    Some(_) => self.path(value),
                    None => STARS.to_owned(),
                };
                format!("{name}{joint}{value}")
            }
        })
    }

    /// A project's own check is in its committed settings. Of a tool, the folder may be the user's.
    fn name<'a>(&self, word: &'a str) -> &'a str {
        if self.matched.program.is_empty() || (word.contains('/') && self.is_path(word)) {
            return word;
        }
        base_name(word).split('@').next().unwrap_or(STARS)
    }

    fn script<'a>(&self, name: &'a str) -> &'a str {
        let has_it = |file: &&str| {
            let text =
                self.repository.find(self.folder, file).and_then(|it| self.repository.read(&it));
            text.is_some_and(|text| text.contains(name))
        };
        let is_declared = || kind_of_name(name).is_some() && SCRIPT_FILES.iter().any(has_it);
        if is_common_name(name) || is_declared() { name } else { STARS }
    }

    /// As much of the word as is a path in the repository.
    fn path(&self, word: &str) -> String {
        let (path, rest) = super::split_operand(word);
        let Some(found) = self.repository.find(self.folder, path) else { return STARS.to_owned() };
        let shown = if self.is_path(path) {
            path
        } else if found.is_empty() {
            "."
        } else {
            &found
        };
        let shown = if shown.contains(' ') { format!("\"{shown}\"") } else { shown.to_owned() };
        match rest {
            "" | "/..." => format!("{shown}{rest}"),
            _ if rest.starts_with("::") => format!("{shown}::{STARS}"),
            _ => format!("{shown}:{STARS}"),
        }
    }

    /// Whether the word is a path that passes only through the repository.
    fn is_path(&self, word: &str) -> bool {
        !word.starts_with(['/', '~'])
            && !word.contains("..")
            && self.repository.find(self.folder, word).is_some()
    }

    fn is_package(&self, name: &str) -> bool {
        !name.starts_with(['/', '~'])
            && workspace::package(&self.matched.program, name, self.folder, self.repository)
                .is_some()
    }
}

fn is_flag_name(name: &str) -> bool {
    name.len() <= LONGEST_FLAG && name.chars().all(|c| c.is_ascii_alphabetic() || "-_".contains(c))
}
