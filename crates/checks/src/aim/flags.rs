//! What the runners' flags mean. One that is not here may mean anything.

use evidence::table::either;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Meaning {
    /// It changes how the run is shown or scheduled, and not what must pass.
    Neutral,
    /// It picks some of the tests.
    Narrows,
    /// It checks more, or more strictly.
    Widens,
    /// It runs other tests or other code.
    Alters,
    /// Its value is the folder to run in.
    Folder,
    /// Its value is a package of the workspace.
    Package,
    /// It takes in every package of the workspace.
    Everything,
}

use Meaning::{Alters, Everything, Folder, Narrows, Neutral, Package, Widens};

/// Programs, a meaning, their flags that stand alone, and their flags that take a value. The first
/// match counts.
#[rustfmt::skip]
const FLAGS: &[(&str, Meaning, &str, &str)] = &[
    ("pytest|py.test", Neutral, "-x|-s|-l|-ra|-rA|-rf|-rs|-rx|--exitfirst|--showlocals|--no-header|--no-summary|--disable-warnings|--ff|--failed-first|--full-trace|--no-cov|--cache-clear",
        "-n|-r|--tb|--maxfail|--durations|--capture|--junitxml|--junit-xml|--cov-report|--log-level|--log-cli-level|--timeout|--basetemp|--dist"),
    ("pytest|py.test", Narrows, "--lf|--last-failed|--sw|--stepwise", "-k|--deselect|--ignore|--ignore-glob"),
    ("pytest|py.test", Widens, "--cov|--doctest-modules|--strict-markers", "--cov-fail-under"),
    ("pytest|py.test", Alters, "", "-m|-c|-p|-o|-W|--rootdir"),
    ("unittest", Neutral, "-b|-f|--buffer|--failfast", ""),
    ("unittest", Narrows, "", "-k"),
    ("cargo", Neutral, "--locked|--frozen|--offline|--no-fail-fast|--nocapture|--no-capture|--show-output|--keep-going|--check|--no-deps",
        "-j|--jobs|--test-threads|--message-format|--target-dir|--format"),
    ("cargo", Narrows, "--lib|--bins|--tests|--doc|--exact", "--test|--bin|--skip|-E"),
    ("cargo", Widens, "--all-features|--all-targets|--include-ignored|-Dwarnings", "-D"),
    ("cargo", Alters, "--release|--ignored|--no-default-features|--no-run", "-F|--features|--target|--exclude|--profile"),
    ("cargo", Folder, "", "--manifest-path|-C"),
    ("cargo", Package, "", "-p|--package"),
    ("cargo", Everything, "--workspace|--all", ""),
    ("go", Neutral, "-json|-cover|-failfast", "-count|-timeout|-p|-parallel|-coverprofile"),
    ("go", Narrows, "-short", "-run|-skip"),
    ("go", Widens, "-race", ""),
    ("go", Alters, "", "-tags"),
    ("jest|vitest", Neutral, "-i|--ci|--run|--runInBand|--bail|--no-cache|--no-coverage|--forceExit|--detectOpenHandles|--passWithNoTests|--watch|--watchAll|--no-watch|--colors|--no-colors",
        "-w|--maxWorkers|--reporter|--reporters|--testTimeout|--outputFile"),
    ("jest|vitest", Narrows, "-o|--onlyChanged|--onlyFailures|--changed|--findRelatedTests|--runTestsByPath",
        "-t|--testNamePattern|--testPathPattern|--testPathPatterns|--shard|--project|--selectProjects"),
    ("jest|vitest", Widens, "--coverage", ""),
    ("mocha|playwright", Neutral, "--bail|--exit", "-R|--reporter|--timeout|--workers"),
    ("mocha|playwright", Narrows, "", "-g|--grep|--project"),
    ("node|tsx", Neutral, "--test", "--test-reporter|--test-concurrency"),
    ("node|tsx", Narrows, "", "--test-name-pattern"),
    ("rspec", Neutral, "--fail-fast", "-f|--format"),
    ("rspec", Narrows, "--only-failures", "-e|--example"),
    ("dotnet|phpunit|pest|swift", Narrows, "", "--filter"),
    ("gradle|gradlew", Narrows, "", "--tests"),
    ("mvn|mvnw", Neutral, "-B|--batch-mode", ""),
    ("mvn|mvnw", Narrows, "", "-Dtest"),
    ("mvn|mvnw", Alters, "-DskipTests", "-pl"),
    ("ctest", Neutral, "--output-on-failure", "-j"),
    ("ctest", Narrows, "", "-R"),
    ("ruff|eslint|biome", Neutral, "--fix|--cache|--no-cache|--check|--diff", "--output-format|--format"),
    ("eslint", Widens, "", "--max-warnings"),
    ("prettier|black|isort", Neutral, "--check|--check-only|-c", ""),
    ("mypy|tsc", Widens, "--strict", ""),
    ("tsc|vue-tsc", Neutral, "--noEmit|--pretty", ""),
    ("make|gmake", Neutral, "-s|-k|--keep-going|--no-print-directory", "-j"),
    ("make|gmake|go|ninja", Folder, "", "-C|--directory"),
    ("npm|npx", Neutral, "-s|-y|--yes|--no-install", ""),
    ("npm|npx", Folder, "", "--prefix"),
    ("npm|npx", Package, "", "-w|--workspace"),
    ("npm", Everything, "--workspaces|-ws|--ws", ""),
    ("pnpm", Folder, "", "-C|--dir"),
    ("pnpm|bun", Package, "", "-F|--filter"),
    ("pnpm", Everything, "-r|--recursive", ""),
    ("yarn|bun", Folder, "", "--cwd"),
    ("uv|poetry", Folder, "", "-C|--directory"),
    ("uv", Neutral, "--frozen|--locked|--no-sync", "--with"),
    ("python|py|coverage", Neutral, "-m|-u|-B", ""),
    ("docker|podman|docker-compose", Neutral, "-T|-it|--rm", ""),
    ("*", Neutral, "--|-v|-vv|-vvv|-q|-qq|--verbose|--quiet|--silent|--no-color|--color", ""),
];

/// Variables that change how a tool is found or what it prints, and not what must pass.
const NEUTRAL_VARIABLES: &str = "CI|PATH|TERM|NO_COLOR|FORCE_COLOR|PYTHONPATH|PYTHONUNBUFFERED|\
    PYTHONDONTWRITEBYTECODE|NODE_OPTIONS|NODE_ENV|RUST_BACKTRACE|RUST_LOG|RUST_TEST_THREADS|\
    CARGO_TARGET_DIR|CARGO_INCREMENTAL|CARGO_TERM_COLOR";

/// Values of known flags that are a runner's own words.
pub(super) const PLAIN_VALUES: &str = "warnings|short|long|line|no|auto|always|never|true|false";

#[derive(Clone, Copy, Debug)]
pub(super) struct Flag {
    pub meaning: Meaning,
    pub takes_value: bool,
}

pub(super) fn look_up(program: &str, name: &str) -> Option<Flag> {
    let rows = FLAGS.iter().filter(|(programs, ..)| *programs == "*" || either(programs, program));
    rows.into_iter().find_map(|&(_, meaning, alone, valued)| {
        let takes_value = either(valued, name);
        (takes_value || either(alone, name)).then_some(Flag { meaning, takes_value })
    })
}

pub(super) fn is_neutral_variable(assignment: &str) -> bool {
    either(NEUTRAL_VARIABLES, assignment.split('=').next().unwrap_or(assignment))
}

/// Whether it is, in full, some runner's flag that stands alone.
pub(super) fn is_known(word: &str) -> bool {
    FLAGS.iter().any(|(_, _, alone, _)| either(alone, word))
}
