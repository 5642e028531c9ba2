//! Tells whether a command is a check, and of what kind.

mod call;
mod rows;

use call::{Call, either};

use crate::Kind;

/// The built-in checks, and a project's own.
#[derive(Clone, Debug, Default)]
pub struct Table {
    own: Vec<(Vec<String>, Kind)>,
}

impl Table {
    /// Makes every command that starts with the words of `command` a check.
    pub fn add(&mut self, command: &str, kind: Kind) {
        let words: Vec<String> = command.split_whitespace().map(str::to_owned).collect();
        if !words.is_empty() {
            self.own.push((words, kind));
        }
    }

    /// A quick test that lets most commands go unparsed. It errs towards yes.
    pub fn may_match(&self, line: &str) -> bool {
        let built_in = (rows::CHECKS.iter().map(|(row, _)| *row))
            .chain(rows::SCRIPT_RUNNERS.iter().copied())
            .chain(rows::TARGET_RUNNERS.iter().map(|(row, _)| *row))
            .chain(["tox|nox"])
            .flat_map(|row| row.split(' ').next().unwrap_or(row).split('|'));
        let own = self.own.iter().map(|(words, _)| words[0].trim_start_matches("./"));
        built_in.chain(own).any(|name| line.contains(name))
    }

    pub(crate) fn kind_of(&self, mut words: &[String]) -> Option<Kind> {
        loop {
            let call = Call::new(words)?;
            if rows::IDLE.iter().any(|row| call.after(row).is_some()) {
                return None;
            }
            if let Some(kind) = self.own_kind(words).or_else(|| listed(&call)) {
                return Some(kind);
            }
            let wrapped = rows::WRAPPERS.iter().find_map(|(row, own)| Some(call.after(row)? + own));
            match wrapped {
                Some(_) if call.is("python|py") && call.has_flag("-c") => return None,
                Some(operand) => words = call.starting_at(operand),
                None => match named(&call) {
                    Some(kind) => return Some(kind),
                    // These run a package's binary when no script has its name.
                    None if call.is("pnpm|yarn|bun") => {
                        words = call.starting_at(call.after("* run").unwrap_or(0));
                    }
                    None => return None,
                },
            }
        }
    }

    fn own_kind(&self, words: &[String]) -> Option<Kind> {
        let same =
            |(a, b): (&String, &String)| a.trim_start_matches("./") == b.trim_start_matches("./");
        self.own
            .iter()
            .filter(|(own, _)| own.len() <= words.len() && own.iter().zip(words).all(same))
            .max_by_key(|(own, _)| own.len())
            .map(|(_, kind)| *kind)
    }
}

fn listed(call: &Call<'_>) -> Option<Kind> {
    rows::CHECKS.iter().find(|(row, _)| call.after(row).is_some()).map(|(_, kind)| *kind)
}

/// The kind of a command that runs scripts or targets by name.
fn named(call: &Call<'_>) -> Option<Kind> {
    if call.is("tox|nox") {
        let chosen = call.operands().filter_map(kind_of_name).min();
        let subcommand = call.after("* list|config|devenv|exec|quickstart").is_some();
        return (!subcommand).then(|| chosen.unwrap_or(Kind::Test));
    }
    if let Some(operand) = rows::SCRIPT_RUNNERS.iter().find_map(|row| call.after(row)) {
        let workspace = if call.after("yarn workspace").is_some() { 2 } else { 0 };
        let script = call.operands().skip(operand + workspace).find(|word| *word != "run")?;
        // To bun, `test.js` is a file.
        return kind_of_name(script).filter(|_| !script.contains('.'));
    }
    let (_, default) = rows::TARGET_RUNNERS.iter().find(|(row, _)| call.is(row))?;
    let targets: Vec<&str> = call
        .operands()
        .filter(|word| !word.contains('=') && word.parse::<u32>().is_err())
        .collect();
    if targets.is_empty() {
        return *default;
    }
    let kind = targets.iter().filter_map(|target| kind_of_target(call, target)).min()?;
    let untested = call.has_flag("-DskipTests|-DskipTests=true|-Dmaven.test.skip=true|-x");
    Some(if kind == Kind::Test && untested { Kind::Build } else { kind })
}

fn kind_of_target(call: &Call<'_>, target: &str) -> Option<Kind> {
    match target {
        "check" => Some(Kind::Test),
        "all" => Some(Kind::Build),
        "install" if call.is("mvn|mvnw") => Some(Kind::Build),
        "test-compile" | "testClasses" | "build-for-testing" => Some(Kind::Build),
        "test-without-building" => Some(Kind::Test),
        _ => kind_of_name(target).filter(|_| !target.contains(['.', '/'])),
    }
}

/// Reads names such as `test:unit`, `type-check` and `testDebugUnitTest`.
fn kind_of_name(name: &str) -> Option<Kind> {
    let mut spaced = String::new();
    for c in name.chars() {
        if c.is_ascii_uppercase() {
            spaced.push(':');
        }
        spaced.push(c.to_ascii_lowercase());
    }
    let words: Vec<&str> = spaced.split([':', '-', '_', ',']).collect();
    let has = |names: &str| words.iter().any(|word| either(names, word));
    if has(rows::NOT_NAMES) {
        None
    } else if either("build|compile|assemble", words[0]) {
        Some(Kind::Build)
    } else if let Some((_, kind)) = rows::NAMES.iter().find(|(names, _)| has(names)) {
        Some(*kind)
    } else {
        // A bare `check` may be anything, and as a lint it can't clear a failed test.
        has("check").then_some(Kind::Lint)
    }
}
