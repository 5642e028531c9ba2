//! What can be assumed of the commands around a check.

use crate::shell::Step;

/// They change no file, and their failure is too rare to explain an exit code.
const HARMLESS: &[&str] = &[
    "", "cd", "pushd", "popd", "export", "unset", "set", "source", ".", "echo", "printf", "true",
    ":", "pwd", "date", "sleep", "exit",
];

/// They show text from elsewhere, which may hold the summary of some other run.
const READERS: &[&str] = &[
    "cat", "tail", "head", "grep", "egrep", "rg", "sed", "awk", "less", "more", "gh", "curl", "ssh",
];

/// They never print a summary.
const QUIET: &[&str] = &[
    "git",
    "ls",
    "wc",
    "rm",
    "cp",
    "mv",
    "mkdir",
    "touch",
    "chmod",
    "sed",
    "test",
    "[",
    "false",
    "kill",
    "pkill",
    "wait",
    "deactivate",
];

/// Subcommands of git that rewrite the working tree.
const REWRITING: &[&str] = &[
    "stash",
    "checkout",
    "switch",
    "restore",
    "reset",
    "apply",
    "am",
    "merge",
    "pull",
    "rebase",
    "revert",
    "cherry-pick",
    "clean",
    "rm",
    "mv",
];

pub(crate) fn cannot_fail(step: &Step) -> bool {
    let program = step.program();
    (HARMLESS.contains(&program) && program != "exit")
        || (step.piped && matches!(program, "tail" | "tee" | "cat"))
}

pub(crate) fn is_reader(step: &Step) -> bool {
    match step.program() {
        "sed" => !step.words.iter().any(|word| word.starts_with("-i")),
        "git" => has_any(step, &["log", "show", "diff"]),
        program => READERS.contains(&program),
    }
}

/// Whether all that it prints is its own arguments, or what an earlier command printed.
pub(crate) fn only_repeats(step: &Step) -> bool {
    HARMLESS.contains(&step.program()) || step.piped || is_reader(step)
}

/// Whether it could be a script that runs checks of its own.
pub(crate) fn is_unknown(step: &Step) -> bool {
    !only_repeats(step) && !QUIET.contains(&step.program())
}

/// Whether it does nothing but print or exit, like a script that stands in for missing tests.
pub(crate) fn does_nothing(step: &Step) -> bool {
    matches!(step.program(), "echo" | "printf" | "true" | "false" | ":" | "exit")
}

/// What a command may do to the files of a checkout, least first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Effect {
    Reads,
    /// Git runs the repository's hooks, if it has any, and they may write.
    RunsHooks,
    MayWrite,
    /// Git puts other content in place, and may put it back so that no trace is left.
    Swaps,
}

pub(crate) fn effect(step: &Step) -> Effect {
    let kept = |file: &String| !file.starts_with("/dev/") && !file.starts_with("/tmp/");
    match step.program() {
        "git" if has_any(step, REWRITING) => Effect::Swaps,
        _ if step.written_to.as_ref().is_some_and(kept) => Effect::MayWrite,
        "git" if has_any(step, &["commit", "push"]) => Effect::RunsHooks,
        "git" | "ls" | "wc" | "test" | "[" => Effect::Reads,
        "tee" | "xargs" | "source" | "." => Effect::MayWrite,
        _ if only_repeats(step) => Effect::Reads,
        _ => Effect::MayWrite,
    }
}

/// A check only reads, unless it is told to mend what it finds.
pub(crate) fn effect_of_check(step: &Step) -> Effect {
    let mends = |word: &String| word.contains("fix") || word == "--write" || word == "pre-commit";
    if step.words.iter().any(mends) { Effect::MayWrite } else { Effect::Reads }
}

fn has_any(step: &Step, words: &[&str]) -> bool {
    step.words.iter().any(|word| words.contains(&word.as_str()))
}
