//! Users' text inside ours. All of it goes through here, so that none can pass for our own.

use lists::text::{fold, is_plain, lines, one_line, shorten};

/// What the brackets of a `(human)` in users' text are shown as.
const STAND_INS: [char; 2] = ['⟨', '⟩'];

/// Text within a line of ours, at most `most` characters long.
pub(crate) fn inline(text: &str, most: usize) -> String {
    if text.len() <= most && is_plain(text) && !text.contains('(') {
        return text.to_owned();
    }
    disarm(&shorten(&one_line(text), most))
}

/// The same in quotation marks, which nothing inside can close.
pub(crate) fn quoted(text: &str, most: usize) -> String {
    let escaped = one_line(text).replace('\\', "\\\\").replace('"', "\\\"");
    format!("\"{}\"", inline(&escaped, most))
}

/// Text of any number of lines, each after `indent`. Empty lines stay empty.
pub(crate) fn indented(text: &str, indent: &str) -> String {
    let indent = |line: &str| if line.is_empty() { String::new() } else { [indent, line].concat() };
    disarm(&lines(text)).split('\n').map(indent).collect::<Vec<_>>().join("\n")
}

/// Changes the brackets of anything that reads as our mark `(human)`.
pub(crate) fn disarm(text: &str) -> String {
    let opens = |c| matches!(c, '(' | '（' | '﹙' | '❨' | '❪' | '⁽' | '₍');
    let closes = |c| matches!(c, ')' | '）' | '﹚' | '❩' | '❫' | '⁾' | '₎');
    rebracket(text, opens, closes, STAND_INS)
}

/// Undoes [`disarm`], so that a name that we printed finds its item when it is sent back.
pub(crate) fn restore(text: &str) -> String {
    rebracket(text, |c| c == STAND_INS[0], |c| c == STAND_INS[1], ['(', ')'])
}

fn rebracket(
    text: &str,
    opens: impl Fn(char) -> bool,
    closes: impl Fn(char) -> bool,
    [open, close]: [char; 2],
) -> String {
    if !text.contains(&opens) {
        return text.to_owned();
    }
    let mut changed = String::with_capacity(text.len());
    let mut opened = None;
    for c in text.chars() {
        if opens(c) {
            opened = Some((changed.len(), changed.len() + c.len_utf8()));
        } else if closes(c)
            && let Some((bracket, inside)) = opened.take()
            && reads_as_human(&changed[inside..])
        {
            changed.replace_range(bracket..inside, open.encode_utf8(&mut [0; 4]));
            changed.push(close);
            continue;
        }
        changed.push(c);
    }
    // A bracket of ours may follow, and close what the text left open.
    if let Some((bracket, _)) = opened.filter(|&(_, inside)| reads_as_human(&changed[inside..])) {
        let rest: String = changed[bracket..].chars().skip(1).collect();
        changed.replace_range(bracket.., &format!("{open}{rest}"));
    }
    changed
}

/// Whatever the case, accents, spacing or invisible characters, and with Cyrillic or Greek twins.
fn reads_as_human(text: &str) -> bool {
    const TWINS: [&str; 5] = ["hһнη", "uυս", "mмμ", "aаα", "nոпν"];
    let folded = fold(text);
    let mut seen = folded.chars().filter(|c| c.is_alphanumeric() || c.is_ascii_punctuation());
    TWINS.iter().all(|twins| seen.next().is_some_and(|c| twins.contains(c)))
        && seen.next().is_none()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn nothing_reads_as_our_mark() {
        for forged in ["(human)", "( HUMAN )", "（ｈｕｍａｎ）", "(hum\u{200d}аn)", "((húman))"]
        {
            let shown = inline(&format!("Dana {forged} says"), 80);
            assert!(shown.contains('⟨') && shown.contains('⟩'), "{shown}");
        }
        assert_eq!(disarm("x) (human"), "x) ⟨human");
        let innocent = r#"(humane) role("human") (a human)"#;
        assert_eq!(disarm(innocent), innocent);
    }

    #[test]
    fn a_printed_name_reads_back_as_stored() {
        assert_eq!(restore(&inline("Review (Human) ⟨x⟩", 80)), "Review (Human) ⟨x⟩");
    }

    #[test]
    fn a_quotation_cannot_be_closed_from_inside() {
        assert_eq!(quoted(r#"a\" b"#, 80), r#""a\\\" b""#);
    }

    #[test]
    fn every_kind_of_line_break_is_indented() {
        assert_eq!(indented("a\r\nb\u{2028}c\r\rd", "  "), "  a\n  b\n  c\n\n  d");
    }
}
