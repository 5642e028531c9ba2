//! The words of a simple command, as the program that it starts will see them.

use brush_parser::ast::{
    CommandPrefixOrSuffixItem as Part, IoFileRedirectKind, IoFileRedirectTarget, IoRedirect,
    SimpleCommand,
};

use evidence::table::base_name;

/// Commands that only start another, with the flags of theirs that take a value.
const LAUNCHERS: &[(&str, &[&str])] = &[
    ("env", &["-u", "-C", "--unset", "--chdir"]),
    ("time", &["-f", "-o"]),
    ("timeout", &["-k", "-s", "--kill-after", "--signal"]),
    ("nice", &["-n"]),
    ("nohup", &[]),
    ("stdbuf", &["-i", "-o", "-e"]),
    ("sudo", &["-u", "-g"]),
    ("xvfb-run", &["-s", "-n"]),
    ("cross-env", &[]),
    ("dotenv", &["-e", "-c"]),
    ("corepack", &[]),
    ("xcrun", &["--sdk"]),
];

pub(super) struct Words {
    pub words: Vec<String>,
    /// Under `timeout`, which may stop it halfway.
    pub timed: bool,
    /// The `NAME=value` words before it.
    pub variables: Vec<String>,
    /// From `env -C`.
    pub folder: Option<String>,
}

pub(super) fn words(command: &SimpleCommand) -> Words {
    let arguments =
        command.suffix.iter().flat_map(|suffix| &suffix.0).filter_map(|part| match part {
            Part::Word(word) | Part::AssignmentWord(_, word) => Some(word),
            Part::IoRedirect(_) | Part::ProcessSubstitution(..) => None,
        });
    let all: Vec<String> =
        command.word_or_name.iter().chain(arguments).map(|word| unquote(&word.value)).collect();

    let mut rest = all.as_slice();
    let mut timed = false;
    let before = command.prefix.iter().flat_map(|prefix| &prefix.0);
    let assignments = before.filter_map(|part| match part {
        Part::AssignmentWord(_, word) => Some(unquote(&word.value)),
        _ => None,
    });
    let (mut variables, mut folder): (Vec<_>, _) = (assignments.collect(), None);
    while let Some((launcher, valued)) =
        rest.first().and_then(|first| LAUNCHERS.iter().find(|(name, _)| *name == base_name(first)))
    {
        rest = &rest[1..];
        while let Some(word) =
            rest.first().filter(|word| word.starts_with('-') || word.contains('='))
        {
            match word.as_str() {
                "-C" | "--chdir" => folder = rest.get(1).cloned(),
                flag if flag.starts_with('-') => {
                    folder = flag.strip_prefix("--chdir=").map(str::to_owned).or(folder);
                }
                variable => variables.push(variable.to_owned()),
            }
            let taken = if valued.contains(&word.as_str()) { 2 } else { 1 };
            rest = rest.get(taken..).unwrap_or_default();
        }
        if *launcher == "timeout" {
            timed = true;
            rest = rest.get(1..).unwrap_or_default();
        }
    }
    Words { words: rest.to_vec(), timed, variables, folder }
}

pub(super) fn redirects(command: &SimpleCommand) -> impl Iterator<Item = &IoRedirect> {
    let before = command.prefix.iter().flat_map(|prefix| &prefix.0);
    let after = command.suffix.iter().flat_map(|suffix| &suffix.0);
    before.chain(after).filter_map(|part| match part {
        Part::IoRedirect(redirect) => Some(redirect),
        _ => None,
    })
}

/// The file that `redirect` sends standard output to, and whether it keeps what was there.
pub(super) fn output_file(redirect: &IoRedirect) -> Option<(String, bool)> {
    match redirect {
        IoRedirect::OutputAndError(file, append) => Some((unquote(&file.value), *append)),
        IoRedirect::File(None | Some(1), kind, IoFileRedirectTarget::Filename(file)) => {
            match kind {
                IoFileRedirectKind::Write | IoFileRedirectKind::Clobber => {
                    Some((unquote(&file.value), false))
                }
                IoFileRedirectKind::Append => Some((unquote(&file.value), true)),
                _ => None,
            }
        }
        _ => None,
    }
}

pub(super) fn hides_errors(redirect: &IoRedirect) -> bool {
    matches!(redirect, IoRedirect::File(Some(2), _, IoFileRedirectTarget::Filename(_)))
}

/// Unlike the parser's own `unquote_str`, keeps quotes inside quotes, which `sh -c` needs.
fn unquote(word: &str) -> String {
    let mut text = String::new();
    let mut quote = None;
    let mut chars = word.chars().peekable();
    while let Some(c) = chars.next() {
        match (quote, c) {
            (None, '\'' | '"') => quote = Some(c),
            (Some(open), _) if open == c => quote = None,
            (None, '\\') => text.extend(chars.next()),
            (Some('"'), '\\') => {
                text.push(
                    chars.next_if(|next| matches!(next, '"' | '\\' | '$' | '`')).unwrap_or(c),
                );
            }
            _ => text.push(c),
        }
    }
    text
}
