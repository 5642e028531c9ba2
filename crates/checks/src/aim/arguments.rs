//! Splits a check's words into the names that the table knew, flags and operands.

use super::flags::{self, Flag, Meaning};
use evidence::table::Match;
use evidence::table::base_name;

pub(super) enum Argument<'a> {
    /// A program or a subcommand that the table knew.
    Name(&'a str),
    Script(&'a str),
    Flag {
        name: &'a str,
        known: Option<Flag>,
        /// With what joins it to the name: `=`, a space or nothing.
        value: Option<(&'static str, &'a str)>,
    },
    /// An operand of a wrapper, such as a container's name.
    Outer(&'a str),
    Operand(&'a str),
}

pub(super) fn split<'a>(words: &'a [String], matched: &Match) -> Vec<Argument<'a>> {
    let is_name = |index: &usize| matched.wrappers.contains(index) || matched.name.contains(index);
    let is_free = |index: &usize| !is_name(index) && !matched.scripts.contains(index);
    let tool = matched.name.first().copied().unwrap_or_default();
    let mut words = words.iter().map(String::as_str).enumerate().peekable();
    let (mut arguments, mut programs) = (Vec::new(), Vec::new());
    while let Some((index, word)) = words.next() {
        if index == tool {
            programs = vec![matched.program.as_str()];
        } else if index < tool && is_name(&index) {
            programs
                .push(base_name(word).trim_end_matches(|c: char| c.is_ascii_digit() || c == '.'));
        }
        let argument = match word {
            _ if is_name(&index) => Argument::Name(word),
            _ if word.starts_with('-') && word != "-" => {
                let look_up = |name: &str| programs.iter().find_map(|it| flags::look_up(it, name));
                let (name, known, value) = read_flag(word, look_up);
                let wants_next = value.is_none() && known.is_some_and(|flag| flag.takes_value);
                let next = words.next_if(|(index, next)| {
                    let is_number = next.parse::<u32>().is_ok();
                    wants_next && !next.starts_with('-') && (is_free(index) || is_number)
                });
                Argument::Flag { name, known, value: value.or(next.map(|(_, next)| (" ", next))) }
            }
            _ if matched.scripts.contains(&index) => Argument::Script(word),
            _ if index < tool => Argument::Outer(word),
            _ => Argument::Operand(word),
        };
        arguments.push(argument);
        // What follows a script's name is for the tool that the script runs.
        if word == "--" && !matched.scripts.is_empty() {
            programs.clear();
        }
    }
    arguments
}

type Read<'a> = (&'a str, Option<Flag>, Option<(&'static str, &'a str)>);

/// Reads `--name=value`, `-jvalue` and clusters such as `-xvs`.
fn read_flag(word: &str, look_up: impl Fn(&str) -> Option<Flag>) -> Read<'_> {
    let (name, value) =
        word.split_once('=').map_or((word, None), |(name, value)| (name, Some(("=", value))));
    let known = look_up(name).or_else(|| flags::look_up("*", name));
    if known.is_some() || word.starts_with("--") {
        return (name, known, value);
    }
    let is_plain = |letter| {
        look_up(&format!("-{letter}"))
            .is_some_and(|it| it.meaning == Meaning::Neutral && !it.takes_value)
    };
    if word.chars().skip(1).all(is_plain) {
        return (word, Some(Flag { meaning: Meaning::Neutral, takes_value: false }), None);
    }
    let (name, rest) = word.split_at(word.char_indices().nth(2).map_or(word.len(), |(at, _)| at));
    let known = look_up(name).filter(|flag| flag.takes_value);
    (name, known, Some(("", rest)).filter(|_| !rest.is_empty()))
}

/// The folders that flags such as `make -C` name, to follow like a `cd`.
pub(crate) fn moves(words: &[String], matched: &Match) -> Vec<String> {
    let folder = |argument| match argument {
        Argument::Flag { known: Some(Flag { meaning: Meaning::Folder, .. }), value, .. } => {
            value.map(|(_, path)| path.trim_end_matches("Cargo.toml").to_owned())
        }
        _ => None,
    };
    split(words, matched).into_iter().filter_map(folder).collect()
}

impl Argument<'_> {
    /// The words that a runner of scripts hands on to the script, if this is not its own.
    pub(super) fn passed_on(&self) -> Option<Vec<String>> {
        match *self {
            Self::Operand(word) => Some(vec![word.to_owned()]),
            Self::Flag { name, known: None, value } => {
                let (joint, value) = value.unwrap_or_default();
                Some(vec![format!("{name}{joint}{value}")])
            }
            _ => None,
        }
    }
}
