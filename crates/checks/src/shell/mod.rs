//! Parses a command line into the simple commands that it runs.

mod loss;
mod walk;
mod word;

use brush_parser::{ParserOptions, ast};

pub(crate) use self::loss::Loss;

/// Past these the parser, which recurses and backtracks, could stall the hook or crash it.
const LONGEST_LINE: usize = 64 * 1024;
const DEEPEST_NESTING: usize = 8;

/// A change of folder that may or may not have happened. Like a variable, it names no known folder.
const SOMEWHERE: &str = "$?";

/// One simple command, and what its place in the line lets us conclude about it.
#[derive(Clone, Debug)]
pub(crate) struct Step {
    /// Unquoted, without leading assignments and redirections.
    pub words: Vec<String>,
    /// The `NAME=value` words that it runs under: its own, and those that the line exported.
    pub variables: Vec<String>,
    /// The changes of folder that lead to it, as typed. See [`SOMEWHERE`].
    pub moves: Vec<String>,
    /// Steps joined by `&&` share this number.
    pub chain: usize,
    /// If the whole line exits 0, this ran and exited 0.
    pub proved_by_zero: bool,
    /// The rest of its chain runs only if this exits 0.
    pub gates: bool,
    /// It reads a pipe.
    pub piped: bool,
    /// The line may go on without having started it.
    pub skippable: bool,
    pub loss: Loss,
    /// It is in a loop, so one good run says nothing of the others.
    pub repeated: bool,
    /// The file that takes its standard output.
    pub written_to: Option<String>,
}

impl Step {
    pub fn program(&self) -> &str {
        self.words.first().map_or("", |word| evidence::table::base_name(word))
    }
}

/// The steps of `line` in the order written; none if it is not valid shell.
pub(crate) fn steps(line: &str) -> Vec<Step> {
    parse(line).map(|program| walk::program(&program)).unwrap_or_default()
}

fn parse(line: &str) -> Option<ast::Program> {
    if line.len() > LONGEST_LINE {
        return None;
    }
    // The parser unwraps in places, as on a file descriptor too large for its type.
    std::panic::catch_unwind(|| {
        let options = ParserOptions::default();
        let expansions = ["$(", "${", "$["].iter().map(|open| line.matches(open).count());
        if expansions.sum::<usize>() > 100 {
            return None;
        }
        // Without the newlines, a here-document with an empty tag loops for ever at the end.
        let line = format!("{line}\n\n");
        let tokens =
            brush_parser::uncached_tokenize_str(&line, &options.tokenizer_options()).ok()?;
        if nesting(&tokens) > DEEPEST_NESTING {
            return None;
        }
        brush_parser::parse_tokens(&tokens, &options).ok()
    })
    .ok()?
}

fn nesting(tokens: &[brush_parser::Token]) -> usize {
    let (mut depth, mut deepest) = (0_usize, 0);
    for token in tokens {
        match token.to_str() {
            "(" | "{" | "[[" | "if" | "case" | "do" | "coproc" | "!" => depth += 1,
            ")" | "}" | "]]" | "fi" | "esac" | "done" => depth = depth.saturating_sub(1),
            _ => {}
        }
        deepest = deepest.max(depth);
    }
    deepest
}
