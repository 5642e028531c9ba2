//! Cuts an agent's words down to what may leave the computer.

use lists::text;

const LONGEST: usize = 200;
const MASK: &str = "***";
const SECRET_NAMES: [&str; 6] = ["key", "token", "secret", "password", "passwd", "bearer"];

/// One short line, without code blocks, and without any word that may be a secret or a local path.
pub fn of(said: &str) -> String {
    let secrets = Vec::from_iter(std::env::vars_os().filter_map(|(name, value)| {
        let (name, value) = (name.into_string().ok()?.to_lowercase(), value.into_string().ok()?);
        (value.len() >= 6 && SECRET_NAMES.iter().any(|it| name.contains(it))).then_some(value)
    }));
    let prose = Vec::from_iter(said.split("```").step_by(2)).join(" ");
    let (mut words, mut is_announced) = (Vec::new(), false);
    for word in prose.split_whitespace().take(LONGEST) {
        let is_known = secrets.iter().any(|secret| word.contains(secret));
        let is_plain =
            word.trim_matches(|c: char| !c.is_alphanumeric()).chars().all(char::is_alphabetic);
        words.push(if is_known || is_suspect(word) || (is_announced && !is_plain) {
            MASK
        } else {
            word
        });
        let lower = word.to_lowercase();
        is_announced =
            SECRET_NAMES.iter().any(|it| lower.contains(it)) || (is_announced && lower == "is");
    }
    text::shorten(&text::one_line(&words.join(" ")), LONGEST)
}

fn is_suspect(word: &str) -> bool {
    let bare = word.trim_matches(|c: char| "`'\"()[]<>,.;:!?".contains(c));
    let mut parts = bare.split(|c: char| !c.is_alphanumeric());
    let is_random = |part: &str| {
        part.is_ascii()
            && (part.len() >= 24
                || (part.len() >= 8 && part.contains(|c: char| c.is_ascii_digit())))
    };
    bare.starts_with(['/', '~'])
        || bare.contains(['=', '@'])
        || bare.contains("://")
        || parts.any(is_random)
}
