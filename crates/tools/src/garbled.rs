//! Calls that a model wrote wrongly, so that several values arrive as the text of one.

use serde_json::{Map, Value};

use crate::{argument::Argument, padding::is_blank};

/// An argument that is missing from the call and stands inside another's text, and that other.
pub(crate) fn swallowed(
    declared: &[Argument],
    sent: &Map<String, Value>,
) -> Option<(&'static str, &'static str)> {
    let is_missing = |it: &&Argument| sent.get(it.name).is_none_or(|value| is_blank(it, value));
    declared.iter().find_map(|host| {
        let text = sent.get(host.name)?.as_str().filter(|text| text.contains(['<', '"']))?;
        let prose = without_code(text);
        let mut missing = declared.iter().filter(is_missing);
        let lost =
            missing.find(|it| as_markup(&prose, host.name, it.name) || as_json(&prose, it.name));
        lost.map(|lost| (lost.name, host.name))
    })
}

/// Code may show any markup.
fn without_code(text: &str) -> String {
    let outside_fences = text.split("```").step_by(2);
    let lines = outside_fences.flat_map(|text| text.split_inclusive('\n'));
    lines.flat_map(|line| line.split('`').step_by(2)).collect()
}

/// `…</body><parameter name="needs">`, in the forms that different models write calls in.
fn as_markup(text: &str, host: &str, name: &str) -> bool {
    let (opens_host, closes_host) = (format!("<{host}>"), format!("</{host}>"));
    let first_opening = text.find(&opens_host).unwrap_or(usize::MAX);
    let as_parameter = [
        format!("parameter name=\"{name}\""),
        format!("parameter={name}>"),
        format!("arg_key>{name}<"),
    ];
    let as_tag = format!("{name}>");
    text.match_indices('<').any(|(at, _)| {
        let (before, tag) = (&text[..at], &text[at + 1..]);
        let namespace = tag.bytes().take_while(u8::is_ascii_alphabetic).count();
        let tag = tag[namespace..].strip_prefix(':').unwrap_or(tag);
        if as_parameter.iter().any(|form| tag.starts_with(form)) {
            return before.trim_end_matches(' ').ends_with(['>', '\n']);
        }
        let before = if tag.starts_with(&as_tag) { before.trim_end() } else { "" };
        before.ends_with("parameter>") || (before.ends_with(&closes_host) && first_opening > at)
    })
}

/// `…", "needs": [`, where the first quotation mark closes nothing that the text opened.
fn as_json(text: &str, name: &str) -> bool {
    let Some((before, after)) = text.split_once(&format!("\"{name}\"")) else { return false };
    let value = before.trim_end().strip_suffix(',').and_then(|it| it.trim_end().strip_suffix('"'));
    after.trim_start().starts_with(':')
        && value.is_some_and(|it| !it.contains('{') && it.matches('"').count() % 2 == 0)
}

/// Whether text that is not JSON is written like a list or an object: `['One', 'Two']`.
pub(crate) fn is_literal(text: &str) -> bool {
    let text = text.trim();
    let inside = text.strip_prefix(['[', '(', '{']).map(str::trim_start);
    let is_quoted = inside.is_some_and(|it| it.starts_with(['\'', '"', '{', '‘', '“']));
    let bracketed = text.strip_prefix('[').and_then(|it| it.strip_suffix(']'));
    let is_bare_list = bracketed.is_some_and(|it| it.contains(',') && !it.contains(']'));
    is_quoted
        || is_bare_list
        || (text.starts_with('<') && text.ends_with('>') && text.contains("</"))
}
