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
    let found = rows::NAMES.iter().find(|(names, _)| has(names));
    found.map(|(_, kind)| *kind).filter(|_| !has(rows::NOT_NAMES))
}
