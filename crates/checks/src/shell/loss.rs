//! What happens to a command's output on its way to the agent.

use evidence::table::base_name;

/// The most that may be missing from it, least first.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Loss {
    #[default]
    Nothing,
    /// Its first lines. Most runners end with the bad news.
    Start,
    /// Any of its lines.
    Lines,
    /// Parts of lines, so that `1 failed, 7 passed` may arrive as `7 passed`.
    Words,
}

impl Loss {
    /// What a command loses of the text that it passes on.
    pub fn in_filter(words: &[String]) -> Self {
        let Some((program, arguments)) = words.split_first() else { return Self::Words };
        let has = |letter: char, long: &str| {
            arguments.iter().any(|word| match word.strip_prefix("--") {
                Some(name) => name.starts_with(long),
                None => word.starts_with('-') && word.contains(letter),
            })
        };
        match base_name(program) {
            "cat" | "tee" => Self::Nothing,
            "tail" if !has('c', "bytes") => Self::Start,
            "head" if !has('c', "bytes") => Self::Lines,
            "grep" | "egrep" | "rg" if !has('o', "only") && !has('r', "replace") => Self::Lines,
            "sort" | "uniq" => Self::Lines,
            _ => Self::Words,
        }
    }
}
