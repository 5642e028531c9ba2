//! A command split into its program, flags and operands, to be matched against rows.

use super::rows::{JOINING_FLAGS, VALUED_FLAGS};
pub fn base_name(word: &str) -> &str {
    word.rsplit('/').next().unwrap_or(word)
}

pub(super) struct Call<'a> {
    words: &'a [String],
    program: &'a str,
    /// Indexes into `words`.
    operands: Vec<usize>,
}

/// Whether `word` is one of the `|`-separated `choices`.
pub fn either(choices: &str, word: &str) -> bool {
    choices.split('|').any(|choice| choice == word)
}

impl<'a> Call<'a> {
    pub fn new(words: &'a [String]) -> Option<Self> {
        let name = base_name(words.first()?);
        let name = name.split('@').next().unwrap_or(name);
        let versioned = name.trim_end_matches(|c: char| c.is_ascii_digit() || c == '.');
        let program = if versioned == "python" { versioned } else { name };

        let valued = VALUED_FLAGS.iter().find(|(programs, _)| either(programs, program));
        let mut operands = Vec::new();
        let mut index = 1;
        while let Some(word) = words.get(index) {
            if valued.is_some_and(|(_, flags)| either(flags, word)) {
                index += 1;
            } else if !word.starts_with(['-', '+']) {
                operands.push(index);
            }
            index += 1;
        }
        Some(Self { words, program, operands })
    }

    pub fn is(&self, programs: &str) -> bool {
        programs == "*" || either(programs, self.program)
    }

    /// `--list=json` has `--list`, and `--watch=false` lacks `--watch`.
    pub fn has_flag(&self, flags: &str) -> bool {
        self.words[1..].iter().any(|word| {
            let (name, value) = word.split_once('=').unwrap_or((word, ""));
            let joined = name.strip_prefix('-').filter(|letters| {
                self.is(JOINING_FLAGS) && letters.len() <= 3 && !letters.starts_with('-')
            });
            let mut letters = joined.unwrap_or_default().chars();
            (either(flags, name) && value != "false")
                || letters.any(|letter| either(flags, &format!("-{letter}")))
        })
    }

    /// From `-e lint` or `--session=lint`, unless it comes after `--`.
    pub fn value_of(&self, flags: &str) -> Option<&'a str> {
        let mut own = self.words.iter().map(String::as_str).take_while(|word| *word != "--");
        loop {
            let word = own.next()?;
            match word.split_once('=') {
                Some((name, value)) if either(flags, name) => return Some(value),
                None if either(flags, word) => return own.next(),
                _ => {}
            }
        }
    }

    pub fn operands(&self) -> impl Iterator<Item = &'a str> {
        self.operands.iter().map(|&index| self.words[index].as_str())
    }

    /// If the call matches `row`, how many of its operands the row accounts for.
    pub fn after(&self, row: &str) -> Option<usize> {
        let mut parts = row.split(' ');
        parts.next().filter(|programs| self.is(programs))?;
        let mut operands = self.operands();
        let mut taken = 0;
        for part in parts {
            if part.starts_with('-') {
                self.has_flag(part).then_some(())?;
            } else {
                operands.next().filter(|operand| either(part, operand))?;
                taken += 1;
            }
        }
        Some(taken)
    }

    pub fn program(&self) -> &'a str {
        self.program
    }

    /// Where each operand stands among the words.
    pub fn positions(&self) -> &[usize] {
        &self.operands
    }

    /// Whether the `nth` operand comes right after `flag`.
    pub fn follows(&self, flag: &str, nth: usize) -> bool {
        self.operands.get(nth).is_some_and(|&index| self.words[index - 1] == flag)
    }

    /// The words from the `nth` operand on: the command that a wrapper runs.
    pub fn starting_at(&self, nth: usize) -> &'a [String] {
        self.operands.get(nth).map_or(&[], |&index| &self.words[index..])
    }
}
