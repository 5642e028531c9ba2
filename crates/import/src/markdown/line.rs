//! What one line of Markdown is.

use super::inline;
use super::outline::SUMMARY;
use crate::bullets::box_of;

/// The width of a line's indent, and the rest. Quote marks are passed over, so that a list in a
/// quote or callout reads like any other.
pub(super) fn indent_of(line: &str) -> (usize, &str) {
    let mut width = 0;
    let mut after_quote = false;
    for (offset, c) in line.char_indices() {
        match c {
            '>' => {}
            ' ' if after_quote => {}
            '\t' => width += 4 - width % 4,
            '\u{3000}' => width += 2,
            '\u{feff}' | '\u{200b}' => {}
            c if c.is_whitespace() => width += 1,
            _ => return (width, line[offset..].trim_end()),
        }
        after_quote = c == '>';
    }
    (width, "")
}

pub(super) fn dedented(line: &str, indent: usize) -> &str {
    &line[line.bytes().take(indent).take_while(|&byte| byte == b' ').count()..]
}

/// How many lines at the top are YAML front matter.
pub(super) fn front_matter_lines(lines: &[&str]) -> usize {
    let is_key = |line: &&str| line.split_once(':').is_some_and(|(key, _)| !key.contains(' '));
    if lines.first().is_none_or(|line| line.trim_end() != "---")
        || !lines.get(1).is_some_and(is_key)
    {
        return 0;
    }
    lines[1..].iter().position(|line| line.trim_end() == "---").map_or(0, |end| end + 2)
}

/// The run of backticks or tildes that opens a code block.
pub(super) fn fence_of(content: &str) -> Option<&str> {
    let mark = content.chars().next().filter(|c| matches!(c, '`' | '~'))?;
    let info = content.trim_start_matches(mark);
    let fence = &content[..content.len() - info.len()];
    (fence.len() >= 3 && !info.contains(mark)).then_some(fence)
}

pub(super) fn is_rule(content: &str) -> bool {
    let made_of =
        |mark| content.chars().all(|c| c == mark || c == ' ') && content.matches(mark).count() >= 3;
    ['-', '=', '*', '_'].into_iter().any(made_of)
}

pub(super) fn is_link_definition(content: &str) -> bool {
    let target = content.strip_prefix('[').and_then(|rest| rest.split_once("]:"));
    target.is_some_and(|(label, target)| {
        let address = target.split_whitespace().next().unwrap_or_default();
        !label.contains(']') && address.contains(['/', '#', '.'])
    })
}

pub(super) fn heading_of(content: &str) -> Option<(usize, String)> {
    let text = content.trim_start_matches('#');
    let level = content.len() - text.len();
    // "##later" and "#TODO" are headings to their authors; "#12 is slow" and "#idea" are not.
    if (1..=6).contains(&level)
        && (text.starts_with(|c: char| c.is_whitespace() || c.is_uppercase())
            || (level > 1 && !text.is_empty()))
    {
        let closed = text.trim_end_matches('#');
        return Some((level, if closed.ends_with(' ') { closed } else { text }.trim().to_owned()));
    }
    if content.starts_with('<') {
        if let Some((_, summary)) = content.split_once("<summary>") {
            return Some((SUMMARY, inline::without_tags(summary)));
        }
        return content.starts_with("</details>").then(|| (SUMMARY, String::new()));
    }
    None
}

/// The box in what stands before an item's text, if it is neither empty nor ticked, as `[~]` is.
pub(super) fn sign_of(start: &str) -> &str {
    let sign = start.find('[').map_or("", |at| start[at..].trim_end());
    let is_empty = sign.trim_matches(['[', ']', '\\', ' ', 'o']).is_empty();
    if is_empty || box_of(sign).is_none_or(|(ticked, _)| ticked) { "" } else { sign }
}

/// Whether a line under a bullet is a labelled detail, such as `**Why:** …`, and not its wrapped end.
pub(super) fn starts_a_detail(content: &str) -> bool {
    let label = content.split_once(':').map_or("", |(label, _)| label);
    content.starts_with(['>', '|']) || (label.starts_with(['*', '_']) && label.len() < 40)
}
