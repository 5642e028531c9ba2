//! Scripts and targets, which are known only by their names.

use super::call::{Call, either};
use super::rows;
use crate::Kind;

/// The kind of a command that runs scripts or targets by name.
pub(super) fn kind_of(call: &Call<'_>) -> Option<Kind> {
    if call.is("tox|nox") {
        return kind_of_environments(call);
    }
    if call.after("nx run-many|affected").is_some() {
        return kind_of_name(call.value_of("-t|--target|--targets")?);
    }
    if let Some(operand) = rows::SCRIPT_RUNNERS.iter().find_map(|row| call.after(row)) {
        let workspace = if call.after("yarn workspace|workspaces").is_some() { 2 } else { 0 };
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
    let untested = call.has_flag("-DskipTests|-Dmaven.test.skip|-x|--exclude-task");
    Some(if kind == Kind::Test && untested { Kind::Build } else { kind })
}

/// For a command that [`kind_of`] knows: how many operands are subcommands, and where the names
/// of its scripts or targets stand.
pub(super) fn split<'a>(call: &'a Call<'_>) -> (usize, &'a [usize]) {
    let positions = call.positions();
    if call.after("yarn workspace|workspaces").is_some() {
        let script = call.operands().skip(2).position(|word| word != "run").unwrap_or(0) + 2;
        return (1, positions.get(script..=script).unwrap_or_default());
    }
    match rows::SCRIPT_RUNNERS.iter().find_map(|row| call.after(row)) {
        Some(_) if call.after("nx run-many|affected").is_some() => (1, &positions[1..]),
        Some(known) => (known, positions.get(known..=known).unwrap_or_default()),
        None => (0, positions),
    }
}

/// An environment named after a Python runs the tests; `docs` and `release` check nothing.
fn kind_of_environments(call: &Call<'_>) -> Option<Kind> {
    let Some(chosen) = call.value_of("-e|-s|--session|--sessions") else { return Some(Kind::Test) };
    let kind = |name: &str| {
        let version = name.strip_prefix("pypy").or(name.strip_prefix("py")).unwrap_or(name);
        let python = version.chars().next().is_none_or(|c| c.is_ascii_digit());
        kind_of_name(name).or(python.then_some(Kind::Test))
    };
    chosen.split(',').filter_map(kind).min()
}

fn kind_of_target(call: &Call<'_>, target: &str) -> Option<Kind> {
    match target {
        "check" | "test-without-building" => Some(Kind::Test),
        "all" | "testClasses" => Some(Kind::Build),
        "install" if call.is("mvn|mvnw") => Some(Kind::Build),
        _ => kind_of_name(target).filter(|_| !target.contains(['.', '/'])),
    }
}

/// Reads names such as `test:unit`, `type-check` and `testDebugUnitTest`.
pub fn kind_of_name(name: &str) -> Option<Kind> {
    let spaced = spaced(name);
    let has = |names: &str| spaced.split(':').any(|word| either(names, word));
    let found = rows::NAMES.iter().find(|(names, _)| has(names));
    found.map(|(_, kind)| *kind).filter(|_| !has(rows::NOT_NAMES))
}

/// Whether a script's name is made only of words that many projects use.
pub fn is_common_name(name: &str) -> bool {
    let known = || rows::NAMES.iter().map(|(names, _)| *names).chain([rows::COMMON_NAMES]);
    spaced(name).split(':').all(|word| known().any(|names| either(names, word)))
}

/// The name in lower case, with a colon between its words.
fn spaced(name: &str) -> String {
    let mut spaced = String::new();
    for c in name.chars() {
        if c.is_ascii_uppercase() {
            spaced.push(':');
        }
        spaced.push(c.to_ascii_lowercase());
    }
    spaced.replace(['-', '_', ','], ":")
}
