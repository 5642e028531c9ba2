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

pub(super) fn cannot_fail(step: &Step) -> bool {
    let program = step.program();
    (HARMLESS.contains(&program) && program != "exit")
        || (step.piped && matches!(program, "tail" | "tee" | "cat"))
}

pub(super) fn is_reader(step: &Step) -> bool {
    match step.program() {
        "sed" => !step.words.iter().any(|word| word.starts_with("-i")),
        "git" => has_any(step, &["log", "show", "diff"]),
        program => READERS.contains(&program),
    }
}

/// Whether all that it prints is its own arguments, or what an earlier command printed.
pub(super) fn only_repeats(step: &Step) -> bool {
    HARMLESS.contains(&step.program()) || step.piped || is_reader(step)
}

/// Whether it could be a script that runs checks of its own.
pub(super) fn is_unknown(step: &Step) -> bool {
    !only_repeats(step) && !QUIET.contains(&step.program())
}

pub(super) fn may_change_files(step: &Step) -> bool {
    step.written_to.is_some()
        || if step.program() == "git" { has_any(step, REWRITING) } else { !only_repeats(step) }
}

fn has_any(step: &Step, words: &[&str]) -> bool {
    step.words.iter().any(|word| words.contains(&word.as_str()))
}
