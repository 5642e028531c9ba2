//! Stars out whatever resembles a secret.

use std::sync::LazyLock;

use regex::{Captures, Regex};

const STARS: &str = "***";

/// Longer than this, an argument is more likely a program or a key than a path.
const LONGEST_ARGUMENT: usize = 160;

/// Parts of a name that say its value is secret.
const SECRET_NAMES: &str = "token|secret|passw|passphrase|pwd|pass\\b|pw\\b|key\\b|apikey|key[_-]id|auth\\b|authorization|credential|cookie|session|signature|dsn|connection[_-]?string";

/// Each pattern keeps its first group and stars out the rest of the match.
static SECRETS: LazyLock<Vec<Regex>> = LazyLock::new(|| {
    [
        r"(://)[^ ]*@".to_owned(),
        r"(://[^ ?#]*[?#])[^ ]+".to_owned(),
        r"((?i-u:\bbearer +))[^ ]+".to_owned(),
        r"(?s)((?:^|[ =,])[A-Z][A-Z0-9_]+=).+".to_owned(),
        format!(r#"(?s)((?i-u:(?:{SECRET_NAMES})[a-z0-9_.-]*)(?: *=|["']? *: |["']:)).+"#),
        r"(^|[^A-Za-z0-9])(?:crw_|gh[pousr]_|github_pat_|glpat-|[sr]k[-_]|xox[a-z]-|npm_|pypi-|hf_|whsec_|AKIA|ASIA|AIza|eyJ)[A-Za-z0-9_.+/=-]{8,}".to_owned(),
        r"()[0-9a-fA-F]{8}(?:-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}".to_owned(),
        r"(?s)()-----BEGIN.*".to_owned(),
    ]
    .iter()
    .map(|source| pattern(source))
    .collect()
});

static SECRET_FLAG: LazyLock<Regex> = LazyLock::new(|| {
    pattern(&format!(r"(?i-u)^(?:-[a-z0-9_.-]*(?:{SECRET_NAMES})[a-z0-9_.-]*|-u|--user|bearer)$"))
});

static TOKEN: LazyLock<Regex> = LazyLock::new(|| pattern("[A-Za-z0-9+/_-]{16,}"));

fn pattern(source: &str) -> Regex {
    Regex::new(source).expect("the patterns are fixed, and tested")
}

/// Masks one argument, or one line of text.
pub fn mask(text: &str) -> String {
    let mut text = text.to_owned();
    for secret in SECRETS.iter() {
        let starred = |found: &Captures<'_>| {
            let kept = found.get(1).map_or("", |kept| kept.as_str());
            match kept {
                "://" => format!("://{STARS}@"),
                _ => format!("{kept}{STARS}"),
            }
        };
        text = secret.replace_all(&text, starred).into_owned();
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

/// Names are made of words; keys change between digits, capitals and small letters all the time.
fn looks_random(token: &str) -> bool {
    let has = |text: &str, class: fn(&u8) -> bool| text.as_bytes().iter().any(class);
    let mixed = has(token, u8::is_ascii_uppercase)
        && has(token, u8::is_ascii_lowercase)
        && has(token, u8::is_ascii_digit);
    (token.len() >= 24 && mixed && word_length(token) < 3.4)
        || token.split(|c: char| !c.is_ascii_alphanumeric()).any(|part| {
            let digits = part.bytes().filter(u8::is_ascii_digit).count();
            part.len() >= 16
                && (digits >= 5 || word_length(part) < if digits > 0 { 3.6 } else { 3.0 })
        })
}

/// The mean length of the words in `text`, split as in `parseHttp2Frame`.
fn word_length(text: &str) -> f32 {
    let (mut letters, mut words) = (0_u16, 0_u16);
    let mut last = b'/';
    for byte in text.bytes().take(1000) {
        if byte.is_ascii_alphanumeric() {
            let goes_on = (byte.is_ascii_lowercase() && last.is_ascii_alphabetic())
                || (byte.is_ascii_uppercase() && last.is_ascii_uppercase())
                || (byte.is_ascii_digit() && last.is_ascii_digit());
            letters += 1;
            words += u16::from(!goes_on);
        }
        last = byte;
    }
    f32::from(letters) / f32::from(words.max(1))
}
