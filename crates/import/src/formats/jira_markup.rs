//! Jira's wiki markup as Markdown, in which its `# step` would otherwise be a heading.

use std::sync::LazyLock;

use regex::{Captures, Regex};

use crate::pattern;

static FENCE: LazyLock<Regex> = LazyLock::new(|| pattern(r"\{(?:code|noformat)(?::[^}\n]*)?\}"));
static BLOCK: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?m)^ ?(?:h([1-6])\.|([#*]{1,8})) +"));
static MONOSPACE: LazyLock<Regex> = LazyLock::new(|| pattern(r"\{\{([^{}\n]+)\}\}"));
static LINK: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"\[([^\[\]|\n]+)\|(https?://[^\[\]|\s]+)(?:\|smart-[a-z]+)?\]"));

pub(super) fn to_markdown(wiki: &str) -> String {
    // Every second piece lies between two fences.
    let pieces = FENCE.split(wiki).enumerate().map(|(index, piece)| match index % 2 {
        0 => prose(piece.trim_matches('\n')),
        _ => format!("```\n{}\n```", piece.trim_matches('\n')),
    });
    pieces.filter(|piece| !piece.is_empty()).collect::<Vec<_>>().join("\n")
}

fn prose(wiki: &str) -> String {
    let text = BLOCK.replace_all(wiki, |found: &Captures<'_>| match found.get(2) {
        Some(marks) => {
            let marker = if marks.as_str().ends_with('#') { "1." } else { "-" };
            format!("{}{marker} ", "   ".repeat(marks.len() - 1))
        }
        None => format!("{} ", "#".repeat(found[1].parse().unwrap_or(1))),
    });
    LINK.replace_all(&MONOSPACE.replace_all(&text, "`$1`"), "[$1]($2)").into_owned()
}
