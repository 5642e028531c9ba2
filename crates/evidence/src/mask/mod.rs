//! Stars out whatever resembles a secret.

mod random;

use std::sync::LazyLock;

use regex::{Captures, Regex};

use self::random::{SHORTEST, looks_random};

const STARS: &str = "***";

/// Longer than this, an argument is more likely a program or a key than a path.
const LONGEST_ARGUMENT: usize = 160;

/// Parts of a name that say its value is secret.
const SECRET_NAMES: &str = r"token|secret|passw[od]|passphrase|passcode|pwd|apikey|authorization|credential|cookie|session|signature|dsn|connection[_-]?string|jwt|bearer|private|licen[cs]e|mnemonic|webhook|(?:pass|pw|keys?|auth|creds?|pin|otp|salt|login)(?:\b|_)";

/// How well-known services begin their keys.
const PREFIXES: &str = r"crw_|gh[pousr]_|github_pat_|gl(?:pat-|sa_)|[srp]k[-_]|xox[a-z]-|xapp-|npm_|pypi-|hf_|whsec_|shp[a-z]{2}_|dop_v1_|lin_api_|sbp_|gsk_|xai-|tskey-|dckr_pat_|hvs\.|ya29\.|SG\.|AKIA|ASIA|AIza|eyJ";

/// Each pattern stars out its group `hidden`.
static SECRETS: LazyLock<Vec<Regex>> = LazyLock::new(|| {
    [
        r"(?s)://(?<hidden>.*)@".to_owned(),
        r"://[^ ?#]*[?#](?<hidden>[^ ]+)".to_owned(),
        // A webhook's path is its key.
        r"(?:http|ws)s?://[^ /]*/(?<hidden>[^ ]+)".to_owned(),
        // `app:hunter2@tcp(db)/app`
        r"[A-Za-z0-9_]:(?<hidden>[^ /][^ ]*)@".to_owned(),
        r"(?i-u:\b(?:bearer|basic) +)(?<hidden>[^ ]+)".to_owned(),
        // Any variable's value, but for a small number such as `errors=2`.
        r"(?s)(?:(?:^|[ =,;])[A-Za-z_][A-Za-z0-9_]*|^-[DPe][A-Z][A-Z0-9_]+|^--(?:user|header))=(?<hidden>[0-9]{0,3}[^0-9,)].*|[0-9]{4}.*)".to_owned(),
        r"(?s)(?:^-u[A-Za-z0-9_]+:|\$\{[A-Za-z0-9_]+:?[-=])(?<hidden>.+)".to_owned(),
        format!(r#"(?s)(?i-u:(?:{SECRET_NAMES})[a-z0-9_.-]*)(?: *=|["']? *: |["']:)(?<hidden>.+)"#),
        format!(r"(?s)(?i-u:--[a-z0-9_.-]*(?:{SECRET_NAMES})[a-z0-9_.-]*) +(?<hidden>.+)"),
        format!(r"(?:^|[^A-Za-z0-9])(?<hidden>(?:{PREFIXES})[A-Za-z0-9_.+/=-]{{8,}})"),
        r"(?<hidden>[0-9a-fA-F]{8}(?:-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12})".to_owned(),
        r"(?s)(?<hidden>-----BEGIN.*)".to_owned(),
    ]
    .iter()
    .map(|source| pattern(source))
    .collect()
});

/// The next argument is secret.
static SECRET_FLAG: LazyLock<Regex> = LazyLock::new(|| {
    pattern(&format!(
        r"^(?:-H|(?i-u:-[a-z0-9_.-]*(?:{SECRET_NAMES})[a-z0-9_.-]*|-u|--user|--header|bearer))$"
    ))
});

static TOKEN: LazyLock<Regex> =
    LazyLock::new(|| pattern(&format!("[A-Za-z0-9+/_-]{{{SHORTEST},}}")));

fn pattern(source: &str) -> Regex {
    Regex::new(source).expect("the patterns are fixed, and tested")
}

/// Masks one argument, or one line of text.
pub fn mask(text: &str) -> String {
    let mut text = text.to_owned();
    for secret in SECRETS.iter() {
        let found = secret.captures_iter(&text).filter_map(|found| found.name("hidden"));
        let hidden: Vec<_> = found.map(|hidden| hidden.range()).collect();
        hidden.into_iter().rev().for_each(|range| text.replace_range(range, STARS));
    }
    let starred = |found: &Captures<'_>| {
        if looks_random(&found[0]) { STARS.to_owned() } else { found[0].to_owned() }
    };
    TOKEN.replace_all(&text, starred).into_owned()
}

/// The words of a command as one masked line.
pub(crate) fn mask_command(words: &[String]) -> String {
    let mut shown = Vec::new();
    let mut after_secret_flag = false;
    for word in words {
        let hidden = (after_secret_flag && !word.starts_with("--"))
            || word.len() > LONGEST_ARGUMENT
            || word.contains(crate::wire::breaks_line)
            || word.contains("$(")
            || word.contains('`');
        after_secret_flag = SECRET_FLAG.is_match(word);
        let word = if hidden { STARS.to_owned() } else { mask(word) };
        shown.push(if word.is_empty() || word.contains(' ') {
            format!("\"{word}\"")
        } else {
            word
        });
    }
    let line = shown.join(" ");
    if crate::wire::fits(&line) {
        return line;
    }
    line.chars().take(crate::wire::MAX_TEXT - 1).chain(['…']).collect()
}
