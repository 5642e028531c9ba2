//! The summaries that runners print.
//!
//! The group `line` is what gets sent. It may match only numbers and a runner's fixed words,
//! never a name or a message, so no other output can leave the computer through it.

use evidence::Kind::{self, Build, Lint, Test, Types};

pub(super) struct Form {
    /// A command with one of these `|`-separated texts in it is known to print this form.
    pub runner: &'static str,
    pub kinds: &'static [Kind],
    /// Text without which the pattern can't match, to save compiling it.
    pub cue: &'static str,
    /// Matched at the start of a line, after its indent.
    pub pattern: &'static str,
    pub says: Says,
    pub scope: Scope,
}

pub(super) enum Says {
    /// Failed if it counts a failure, passed if it counts a pass, and otherwise nothing.
    Counts,
    /// Passed, unless it counts a failure.
    Passed,
    Failed,
    /// No test ran.
    Nothing,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Scope {
    /// Printed once, and tells of every failure itself.
    Whole,
    /// Printed once, but some failures are told on other lines.
    Headline,
    /// Printed for each package or binary.
    Part,
    /// Tells of a failure without counting anything, so it is not shown when a count is there.
    Alarm,
}

use Says::{Counts, Failed, Nothing, Passed};
use Scope::{Alarm, Headline, Part, Whole};

const TEST: &[Kind] = &[Test];
const LINT: &[Kind] = &[Lint];
const TYPES: &[Kind] = &[Types];
const COMPILED: &[Kind] = &[Lint, Types, Build];
/// A failure of whatever was running.
const ANY: &[Kind] = &[];

const fn form(
    runner: &'static str,
    kinds: &'static [Kind],
    says: Says,
    scope: Scope,
    cue: &'static str,
    pattern: &'static str,
) -> Form {
    Form { runner, kinds, cue, pattern, says, scope }
}

#[rustfmt::skip]
pub(super) const FORMS: &[Form] = &[
    form("cargo", TEST, Counts, Part, "test result: ", r"test result: (?:ok|FAILED)\. (?<line>\d+ passed; \d+ failed; \d+ ignored)"),
    form("cargo", TEST, Failed, Alarm, "error: ", r"(?<line>error: (?:test failed|test run failed|doctest failed|\d+ targets? failed))"),
    form("nextest", TEST, Counts, Whole, " run: ", r"(?:.* )?Summary \[ *[\d.]+s\] (?<line>\d+(?:/\d+)? tests? run: \d+ passed(?: \((?:\d+ (?:slow|flaky|leaky)(?:, )?)+\))?(?:, \d+ (?:failed|exec failed|timed out|skipped))*)"),
    form("cargo b|cargo c|cargo doc|clippy", COMPILED, Passed, Whole, "Finished `", r"(?<line>Finished `(?:dev|release)` profile)"),
    form("cargo", COMPILED, Failed, Alarm, "could not compile", r"(?<line>error: could not compile) "),
    form("cargo", LINT, Failed, Alarm, "Diff in ", r"(?<line>Diff in) /"),
    form("pytest", TEST, Counts, Whole, "", r"=* ?(?<line>\d+ (?:passed|failed|errors?|skipped|deselected)(?:, \d+ (?:passed|failed|errors?|skipped|deselected|xfailed|xpassed|warnings?|rerun|subtests passed))*)(?: in [\d.]+ ?s(?:econds)?)?(?: \([\d:]+\))? ?=*$"),
    form("pytest", TEST, Failed, Alarm, "equired test coverage", r"(?:FAIL|ERROR:) (?<line>Required test coverage of [\d.]+% not reached)"),
    form("unittest", TEST, Passed, Whole, "\nOK", r"(?<line>Ran [1-9]\d* tests?) in [\d.]+s\n+OK\b"),
    form("unittest", TEST, Nothing, Whole, "Ran 0 ", r"(?<line>Ran 0 tests) in "),
    form("tox", ANY, Failed, Alarm, "evaluation failed", r"(?<line>evaluation failed) :\("),
    form("nox", ANY, Failed, Alarm, "nox > ", r"nox > Session \S+ (?<line>failed)"),
    form("unittest", TEST, Failed, Whole, "FAILED (", r"(?<line>FAILED \((?:(?:failures|errors|skipped|expected failures|unexpected successes)=\d+(?:, )?)+\))$"),
    form("jest", TEST, Counts, Headline, "Tests:", r"Tests: +(?<line>(?:\d+ (?:failed|skipped|todo|passed), )*\d+ total)$"),
    form("jest", TEST, Failed, Alarm, "Test Suites:", r"(?<line>Test Suites: [1-9]\d* failed)"),
    form("jest", TEST, Failed, Alarm, "threshold", r"(?:Jest|ERROR): .*(?<line>threshold)"),
    form("vitest", TEST, Counts, Headline, "Tests  ", r"Tests  (?<line>\d+ (?:failed|passed|skipped|todo)(?: \| \d+ (?:failed|passed|skipped|todo))* \(\d+\))$"),
    form("vitest", TEST, Failed, Alarm, "Test Files", r"(?<line>Test Files  [1-9]\d* failed|Errors  [1-9]\d* errors?)"),
    form("jest|vitest|ctest", TEST, Nothing, Whole, "No test", r"(?<line>No (?:tests|test files|tests were) found)"),
    form("mocha", TEST, Counts, Headline, " passing", r"(?<line>\d+ passing) \(\d+m?s?\)$"),
    form("mocha", TEST, Counts, Headline, " failing", r"(?<line>\d+ failing)$"),
    form("node", TEST, Counts, Headline, " fail ", r"(?<line>(?:#|ℹ) pass \d+\n(?:#|ℹ) fail \d+\n(?:#|ℹ) cancelled \d+)$"),
    form("playwright", TEST, Counts, Headline, " passed (", r"(?<line>\d+ passed) \([\d.]+(?:ms|s|m)\)$"),
    form("bun", TEST, Counts, Headline, " pass\n", r"(?<line>\d+ pass\n(?: *\d+ (?:skip|todo)\n)* *\d+ fail(?:\n *\d+ errors?)?)$"),
    form("deno", TEST, Counts, Whole, " passed ", r"(?:ok|FAILED) \| (?<line>\d+ passed(?: \(\d+ steps?\))? \| \d+ failed)"),
    form("go", TEST, Passed, Part, "ok  \t", r"(?<line>ok)  \t\S+\t(?:[\d.]+s|\(cached\))(?:\tcoverage: .*)?$"),
    form("go", TEST, Nothing, Part, "[no test", r"(?:ok|\?) +\t.*\[(?<line>no test(?:s to run| files))\]$"),
    form("go", TEST, Failed, Alarm, "FAIL", r"(?:--- )?(?<line>FAIL)(?:$|\t|: )"),
    form("rspec", TEST, Counts, Whole, " example", r"(?<line>\d+ examples?, \d+ failures?(?:, \d+ pending)?(?:, \d+ errors?)?)"),
    form("rails", TEST, Counts, Part, " assertions, ", r"(?<line>\d+ runs, \d+ assertions, \d+ failures, \d+ errors, \d+ skips)$"),
    form("mix", TEST, Counts, Part, " failure", r"(?<line>(?:\d+ (?:doctests?|propert(?:y|ies)), )*\d+ tests?, \d+ failures?(?:, \d+ (?:invalid|excluded|skipped))*)$"),
    form("phpunit", TEST, Counts, Whole, "OK (", r"OK \((?<line>\d+ tests?, \d+ assertions?)\)$"),
    form("phpunit", TEST, Failed, Whole, "Assertions: ", r"(?<line>Tests: \d+, Assertions: \d+, (?:Errors|Failures): \d+)"),
    form("dotnet", TEST, Counts, Part, "!  - Failed:", r"(?:Passed|Failed)!  - (?<line>Failed: +\d+, Passed: +\d+, Skipped: +\d+)"),
    form("dotnet", ANY, Failed, Alarm, ": error ", r"\S.*: (?<line>error (?:CS|FS|BC|MSB|NU|NETSDK)\d+): "),
    form("ctest", TEST, Counts, Whole, "% tests passed", r"\d+% tests passed, (?<line>\d+ tests failed out of \d+)$"),
    form("swift", TEST, Counts, Part, "Executed ", r"Executed (?<line>\d+ tests?, with \d+ failures?)"),
    form("swift", TEST, Passed, Headline, "Test run with ", r"\S+ +Test run with (?<line>[1-9]\d* tests?)(?: in \d+ suites?)? passed"),
    form("swift", TEST, Failed, Alarm, "Test run with ", r"\S+ +Test run with \d+ tests?(?: in \d+ suites?)? (?<line>failed)"),
    form("mvn", TEST, Counts, Headline, "Tests run: ", r"(?:\[[A-Z]+\] )?(?<line>Tests run: \d+, Failures: \d+, Errors: \d+, Skipped: \d+)$"),
    form("gradle", &[Test, Lint, Build], Passed, Whole, "BUILD SUCCESSFUL", r"(?<line>BUILD SUCCESSFUL) in "),
    form("gradle", TEST, Failed, Headline, " completed, ", r"(?<line>\d+ tests? completed, [1-9]\d* failed)"),
    form("mvn", &[Build], Passed, Whole, "BUILD SUCCESS", r"\[INFO\] (?<line>BUILD SUCCESS)$"),
    form("ruff", LINT, Passed, Whole, "All checks passed!", r"(?<line>All checks passed!)$"),
    form("ruff", &[Lint, Types], Failed, Whole, "Found ", r"(?<line>Found [1-9]\d* errors?)(?:\.$| in | \(\d+ fixed, [1-9])"),
    form("ruff", LINT, Failed, Whole, " would be reformatted", r"(?<line>[1-9]\d* files? would be reformatted)"),
    form("prettier", LINT, Failed, Alarm, "Code style issues", r"\[warn\] (?<line>Code style issues found)"),
    form("pre-commit", LINT, Failed, Alarm, "..Failed", r"\S.*\.\.(?<line>Failed)$"),
    form("mypy", TYPES, Passed, Whole, "Success: ", r"(?<line>Success: no issues found in \d+ source files?)$"),
    form("pyright", TYPES, Passed, Whole, " informations", r"(?<line>\d+ errors?, \d+ warnings?), \d+ informations"),
    form("tsc", TYPES, Failed, Alarm, "error TS", r"(?:\S.*[:-] )?(?<line>error TS\d+): "),
    form("eslint", LINT, Passed, Headline, " problem", r"✖ (?<line>\d+ problems? \(\d+ errors?, \d+ warnings?\))$"),
    form("eslint", LINT, Failed, Alarm, "too many warnings", r"(?<line>ESLint found too many warnings)"),
    form("eslint", LINT, Failed, Alarm, "Oops! ", r"Oops! (?<line>Something went wrong)"),
    form("golangci-lint", LINT, Failed, Whole, " issues:", r"(?<line>[1-9]\d* issues):$"),
    form("flake8", LINT, Failed, Alarm, ".py:", r"\S+\.py:\d+:\d+: (?<line>[EF]\d{3}) "),
    form("rubocop", LINT, Passed, Whole, " inspected, ", r"(?<line>\d+ files? inspected, (?:no|\d+) offenses?) detected"),
    form("vite", &[Build], Failed, Alarm, "during build", r"(?<line>error during build):"),
    form("next", &[Build], Failed, Alarm, "Failed to compile", r"(?<line>Failed to compile)\.?$"),
    form("pnpm", ANY, Failed, Alarm, "ERR_PNPM_", r"\[?(?<line>ERR_PNPM_RECURSIVE(?:_RUN_FIRST|_EXEC_FIRST)?_FAIL)"),
    form("turbo", ANY, Failed, Alarm, "run failed", r"ERROR  (?<line>run failed)"),
    form("make", ANY, Failed, Alarm, "not remade", r"g?make(?:\[\d+\])?: Target .* (?<line>not remade because of errors)"),
    form("", ANY, Failed, Alarm, "FAIL", r"(?:\[INFO\] |\*\* )?(?<line>(?:BUILD|TEST|Build) FAIL(?:ED|URE))"),
    form("", ANY, Failed, Alarm, "*** ", r"g?make(?:\[\d+\])?: \*\*\* .*(?<line>Error \d+)$"),
    form("", ANY, Failed, Alarm, "failed", r"(?:npm (?:error|ERR!) Lifecycle script|ELIFECYCLE|error Command|error: Recipe)\b.* (?<line>failed)"),
];

/// These runners tell of some failures above their count, so a pass needs what stands there too.
pub(super) const HEADS: &[(&str, &str)] = &[
    ("jest", r"(?m)^Test Suites: "),
    ("vitest", r"(?m)^ *Test Files  "),
    ("playwright", r"(?m)^\n(?:  \d+ skipped\n)?  \d+ passed \("),
];

/// Output that shows that a summary is not the whole story: the run went on after it, or was stopped.
pub(super) const DOUBTS: &[(&str, &str)] = &[
    ("running ", r"(?m)^running \d+ tests?\n(?:(?:test \S+ .*\.\.\..*|[.iF]+.*)?\n)*\z"),
    ("Interrupt", r"(?m)^!+ (?:Keyboard)?Interrupt"),
    ("Terminated", r"(?m)^Terminated$"),
    ("Killed", r"(?m)\bKilled$"),
];

/// How a shell or a runner says that it was called wrongly, and so checked nothing.
pub(super) const MISCALLS: &[&str] = &[
    r"\S*(?:ba|z)sh: (?:line \d+: )?(?:\S+: )?command not found",
    r"\S*python[\d.]*: No module named \w+$",
    r"\S+: error: unrecognized arguments: ",
    r"ERROR: (?:file or directory )?not found: ",
    r"=* ?(?:no tests ran|\d+ deselected) in ",
    r"error: (?:unexpected argument|package ID specification|no such command|could not find `Cargo)",
    r"error: no (?:test|bin|example|library) targets? (?:named|found)",
    r"npm (?:error|ERR!) (?:Missing script|enoent Could not read package)",
    r"No (?:tests|test files) found",
    r"\S+ Unrecognized CLI Parameter",
    r"g?make: \*\*\* No (?:rule to make target \S+\.  Stop|targets specified)",
    r"(?:flag provided but not defined|no Go files in|go: go\.mod file not found)",
];
