//! Signs of a failure in output of no known form.

const SIGNS: &[&str] = &[
    "error",
    "errors",
    "err",
    "fail",
    "failed",
    "failing",
    "failure",
    "failures",
    "fatal",
    "panic",
    "panicked",
    "traceback",
    "exception",
    "segmentation",
    "aborted",
    "killed",
    "terminated",
    "timed",
    "✖",
    "✗",
    "✘",
    "×",
];

/// Whether any line tells of something going wrong. `0 errors` and `error.ts` do not.
pub(super) fn is_in(text: &str) -> bool {
    text.to_lowercase().lines().any(|line| {
        let words = line.split([' ', '\t', '=']);
        let words = words.map(|word| word.trim_matches(|c: char| c.is_ascii_punctuation()));
        let words: Vec<&str> = words.filter(|word| !word.is_empty()).collect();
        (0..words.len()).any(|index| is_sign(&words[..index], &words[index..]))
    })
}

fn is_sign(before: &[&str], from: &[&str]) -> bool {
    match from {
        ["exit" | "exited" | "exit_code" | "rc" | "status", rest @ ..] => {
            let code = rest.iter().find(|word| !matches!(**word, "with" | "code" | "status"));
            code.is_some_and(|code| code.parse::<u8>().is_ok_and(|code| code > 0))
        }
        ["not", "found", ..] => true,
        [_, "0", ..] | [] => false,
        [word, ..] => SIGNS.contains(word) && !matches!(before, [.., "0" | "no"]),
    }
}
