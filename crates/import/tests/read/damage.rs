//! The samples, and seeded damage to them. The `fuzz` example uses this file too.

use proptest::prelude::{Rng, RngExt};

pub const SAMPLES: [&str; 14] = [
    include_str!("../samples/backlog-task.md"),
    include_str!("../samples/beads.jsonl"),
    include_str!("../samples/boxes.md"),
    include_str!("../samples/crewlist.json"),
    include_str!("../samples/github.json"),
    include_str!("../samples/jira.csv"),
    include_str!("../samples/kiro.md"),
    include_str!("../samples/linear.csv"),
    include_str!("../samples/sheet.csv"),
    include_str!("../samples/spec-kit.md"),
    include_str!("../samples/table.md"),
    include_str!("../samples/taskmaster.json"),
    include_str!("../samples/todo.txt"),
    include_str!("../samples/trello.json"),
];

#[rustfmt::skip]
const PIECES: [&str; 44] = [
    "\n", "\n\n", "\r", "\t", "    ", "\"", "'", ",", ";", "|", "\\", "[", "]", "{", "}", "(", ")", ":", "- ",
    "- [ ] ", "# ", "### ", "> ", "---\n", "```", "<!--", "-->", "<summary>", "**", "~~", "_", "é", "✅",
    "完", "\u{a0}", "\u{feff}", "null", "-1", "1e999", "99999999999999999999", "T001..T004", "&a *a", ".", "/",
];

/// A sample after a few cuts, copies and insertions.
pub fn damaged(samples: &[impl AsRef<[u8]>], rng: &mut impl Rng) -> Vec<u8> {
    let mut bytes = samples[rng.random_range(0..samples.len())].as_ref().to_vec();
    for _ in 0..1 << rng.random_range(0..5) {
        let start = rng.random_range(0..=bytes.len());
        let end = bytes.len().min(start + (1 << rng.random_range(0..8)));
        let piece = PIECES[rng.random_range(0..PIECES.len())];
        let (until, new) = match rng.random_range(0..20) {
            0 => (bytes.len(), Vec::new()),
            1 => (end, vec![rng.random()]),
            2 => (start, piece.repeat(rng.random_range(1..300)).into_bytes()),
            3..6 => (end, Vec::new()),
            6..9 => (start, bytes[start..end].repeat(rng.random_range(1..4))),
            9..12 => {
                let other = SAMPLES[rng.random_range(0..SAMPLES.len())].as_bytes();
                (
                    start,
                    other[rng.random_range(0..other.len())..].iter().take(80).copied().collect(),
                )
            }
            12..15 => (bytes.len().min(start + 1), piece.into()),
            _ => (start, piece.into()),
        };
        bytes.splice(start..until, new);
    }
    bytes
}

/// Reads the bytes as whatever they seem to be and as one given format, and checks that any
/// plan holds together. Gives the number of plans.
pub fn check(bytes: &[u8], rng: &mut impl Rng) -> usize {
    use crewlist_import::{Format, read};
    let given = Format::ALL[rng.random_range(0..Format::ALL.len())];
    let plans: Vec<_> =
        [None, Some(given)].into_iter().filter_map(|format| read(bytes, format).ok()).collect();
    for plan in plans.iter().filter(|plan| plan.format != "crewlist") {
        let known: std::collections::HashSet<_> =
            plan.items.iter().flat_map(|item| &item.reference).collect();
        assert_eq!(known.len(), plan.items.len(), "references repeat");
        for item in &plan.items {
            assert!(!item.title.trim().is_empty(), "an item has no title");
            assert!(
                item.needs.iter().chain(&item.parent).all(|link| known.contains(link)),
                "a link dangles"
            );
        }
    }
    plans.len()
}
