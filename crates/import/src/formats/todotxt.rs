//! todo.txt: `x (A) 2026-01-31 text +project @context key:value`.

use chrono::NaiveDate;
use lists::Prio;

use crate::Unreadable;
use crate::bullets::bullet_of;
use crate::row::{Link, Row, Rows, filled};
use crate::state::State;

/// Whether enough lines use its marks for the file not to be plain notes.
pub(crate) fn is_one(text: &str) -> bool {
    let lines: Vec<&str> =
        text.lines().map(str::trim).filter(|line| !line.is_empty()).take(200).collect();
    let is_markdown = |line: &&str| {
        line.starts_with(['|', '`']) || line.starts_with("##") || bullet_of(line).is_some()
    };
    let is_marked = |line: &&&str| {
        let first = line.split_whitespace().next().unwrap_or_default();
        let is_tag = |word: &str| {
            tag(word, '+').or(tag(word, '@')).is_some()
                || word.starts_with("due:") && word.len() > 4
        };
        first == "x"
            || letter(first).is_some()
            || is_date(first)
            || line.split_whitespace().any(is_tag)
    };
    let marked = lines.iter().filter(is_marked).count();
    marked > 0 && marked * 3 >= lines.len() && !lines.iter().any(is_markdown)
}

pub(crate) fn read(text: &str) -> Result<Rows, Unreadable> {
    let mut rows = Rows::default();
    for (number, line) in (1..).zip(text.lines()).filter(|(_, line)| !line.trim().is_empty()) {
        if line.starts_with("# ") {
            rows.left_out.line("of comments", number);
        } else {
            rows.push(row(line))?;
        }
    }
    Ok(rows)
}

fn row(line: &str) -> Row {
    let mut row = Row::default();
    let mut words = line.split_whitespace().peekable();
    // A capital X starts "X marks the spot" as well, so it needs the date after it.
    let is_dated = line.split_whitespace().nth(1).is_some_and(is_date);
    row.state =
        State::done_if(words.next_if(|&word| word == "x" || (word == "X" && is_dated)).is_some());
    while let Some(word) = words.next_if(|word| letter(word).is_some() || is_date(word)) {
        letter(word).into_iter().for_each(|letter| row.rank(priority(letter)));
    }
    let mut title = Vec::new();
    let mut last_plain = 0;
    for (position, word) in words.enumerate() {
        if position < 1_000
            && let Some((key, value)) = pair(word)
        {
            read_pair(&mut row, key, value);
            continue;
        }
        title.push(word);
        match (tag(word, '+'), tag(word, '@')) {
            (Some(project), _) if position < 1_000 => row.field("project", project),
            (_, Some(context)) if position < 1_000 => row.field("context", context),
            _ => last_plain = title.len(),
        }
    }
    // Tags inside the sentence are part of it; those after it are only fields.
    if last_plain > 0 {
        title.truncate(last_plain);
    }
    row.title = if title.is_empty() { line.to_owned() } else { title.join(" ") };
    row
}

fn read_pair(row: &mut Row, key: &str, value: &str) {
    match key.to_lowercase().as_str() {
        "pri" => row.rank(value.chars().next().map_or(Prio::Normal, priority)),
        "id" => row.id = filled(value),
        "dep" | "after" => row.needs.push(Link::Names(value.to_owned())),
        key => row.field(key, value),
    }
}

fn letter(word: &str) -> Option<char> {
    match word.as_bytes() {
        [b'(', letter @ b'A'..=b'Z', b')'] => Some(char::from(*letter)),
        _ => None,
    }
}

fn priority(letter: char) -> Prio {
    match letter.to_ascii_uppercase() {
        'A' => Prio::Urgent,
        'B' => Prio::High,
        'C' => Prio::Normal,
        _ => Prio::Low,
    }
}

fn is_date(word: &str) -> bool {
    word.len() == 10 && word.parse::<NaiveDate>().is_ok()
}

fn tag(word: &str, sign: char) -> Option<&str> {
    word.strip_prefix(sign).filter(|name| name.starts_with(char::is_alphabetic))
}

/// `due:2026-01-31`, but not `https://…`, `10:30` or `std::io`.
fn pair(word: &str) -> Option<(&str, &str)> {
    let (key, value) = word.split_once(':')?;
    let is_key =
        (1..=20).contains(&key.len()) && key.chars().all(|c| c.is_ascii_alphabetic() || c == '_');
    (is_key && value.starts_with(|c: char| c.is_alphanumeric() || c == '+') && !value.contains(':'))
        .then_some((key, value))
}
