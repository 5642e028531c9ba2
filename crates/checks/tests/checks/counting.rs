//! `tests/output` holds what real runners printed, to a pipe and to a terminal.

use crewlist_checks::Ending;
use evidence::Outcome;

use crate::runs;

/// The file's name, a command, and its counting lines when passing and when failing.
const RUNNERS: &[(&str, &str, &str, &str)] = &[
    ("cargo-test", "cargo test", "2 passed; 0 failed; 0 ignored", "1 passed; 1 failed; 0 ignored"),
    ("nextest", "cargo nextest run", "2 tests run: 2 passed, 0 skipped", "1 passed, 1 failed"),
    ("clippy", "cargo clippy", "Finished `dev` profile", "error: could not compile"),
    ("pytest", "pytest", "2 passed", "1 failed, 1 passed"),
    ("pytest-quiet", "pytest -q", "2 passed", "1 failed, 1 passed"),
    ("unittest", "python -m unittest", "Ran 1 test", "FAILED (failures=1)"),
    ("ruff", "ruff check", "All checks passed!", "Found 1 error"),
    ("mypy", "mypy .", "Success: no issues found in 1 source file", "Found 1 error"),
    ("jest", "npm test", "2 passed, 2 total", "1 failed, 1 passed, 2 total"),
    ("vitest", "pnpm test", "2 passed (2)", "1 failed | 1 passed (2)"),
    ("node-test", "node --test", "pass 2, fail 0, cancelled 0", "pass 1, fail 1, cancelled 0"),
    ("mocha", "npx mocha", "2 passing", "1 failing"),
    ("eslint", "npx eslint", "1 problem (0 errors, 1 warning)", "1 problem (1 error, 0 warnings)"),
    ("go-test", "go test ./...", "ok", "FAIL"),
    ("tsc", "tsc", "", "error"),
];

fn captured(name: &str, ending: &str, look: &str) -> String {
    let folder = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/output");
    std::fs::read_to_string(format!("{folder}/{name}.{ending}.{look}.txt")).expect("captured")
}

#[test]
fn the_counting_line_decides_behind_a_pipe() {
    for (name, command, passing, failing) in RUNNERS {
        for look in ["plain", "colour"] {
            let piped = format!("{command} 2>&1 | tail -200");
            let run = runs(&piped, Ending::Exited(0), &captured(name, "passed", look)).remove(0);
            let silent = passing.is_empty();
            assert_eq!(
                run.outcome(),
                if silent { Outcome::Ran } else { Outcome::Passed },
                "{name} {look}"
            );
            assert_eq!(run.counting_line.unwrap_or_default(), *passing, "{name} {look}");

            let run = runs(&piped, Ending::Exited(0), &captured(name, "failed", look)).remove(0);
            assert_eq!(run.outcome(), Outcome::Failed, "{name} {look}");
            assert!(
                run.counting_line.as_ref().unwrap().contains(failing),
                "{name} {look}: {run:?}"
            );
        }
    }
}

#[test]
fn no_cut_of_a_failing_run_passes() {
    for (name, command, ..) in RUNNERS {
        let output = captured(name, "failed", "plain");
        let lines: Vec<&str> = output.lines().collect();
        for count in 0..lines.len().min(25) {
            let cuts = [("head", &lines[..count]), ("tail", &lines[lines.len() - count..])];
            for (filter, kept) in cuts {
                let line = format!("{command} | {filter} -{count}");
                let run = runs(&line, Ending::Exited(0), &kept.join("\n")).remove(0);
                assert_ne!(run.outcome(), Outcome::Passed, "{line}");
            }
        }
        for kept in &lines {
            let run = runs(&format!("{command} | grep x"), Ending::Exited(0), kept).remove(0);
            assert_ne!(run.outcome(), Outcome::Passed, "{command}: {kept}");
        }
    }
}

/// These lines are written from the runners' formats, not captured.
#[test]
fn other_runners_are_read() {
    for (command, passing, failing) in [
        (
            "rspec",
            "3 examples, 0 failures",
            "0 examples, 0 failures, 1 error occurred outside of examples",
        ),
        ("mix test", "1 doctest, 3 tests, 0 failures", "3 tests, 1 failure"),
        (
            "rails test",
            "3 runs, 4 assertions, 0 failures, 0 errors, 0 skips",
            "3 runs, 4 assertions, 0 failures, 1 errors, 0 skips",
        ),
        ("phpunit", "OK (3 tests, 4 assertions)", "Tests: 3, Assertions: 4, Failures: 1."),
        (
            "ctest",
            "100% tests passed, 0 tests failed out of 3",
            "67% tests passed, 1 tests failed out of 3",
        ),
        (
            "mvn test",
            "[INFO] Tests run: 3, Failures: 0, Errors: 0, Skipped: 0",
            "[ERROR] Tests run: 3, Failures: 0, Errors: 1, Skipped: 0",
        ),
        ("gradle test", "BUILD SUCCESSFUL in 2s", "BUILD FAILED in 2s"),
        (
            "dotnet test",
            "Passed!  - Failed:     0, Passed:     3, Skipped:     0",
            "Failed!  - Failed:     1, Passed:     2, Skipped:     0",
        ),
        ("deno test", "ok | 3 passed | 0 failed (2ms)", "FAILED | 2 passed | 1 failed (2ms)"),
        (
            "tox",
            "8 passed in 1s",
            "8 passed in 1s\n  py311: FAIL code 1\n  evaluation failed :( (3s)",
        ),
        ("nox", "8 passed in 1s", "8 passed in 1s\nnox > Session lint failed."),
        (
            "swift test",
            "✔ Test run with 3 tests passed after 1s.",
            "✘ Test run with 3 tests failed after 1s",
        ),
        ("python -m unittest", "Ran 2 tests in 0.1s\n\nOK", "FAILED (failures=1, errors=2)"),
        ("bun test", " 3 pass\n 0 fail", " 2 pass\n 1 fail"),
        ("playwright test", "\n  3 passed (2.1s)", "  1 failed\n  2 passed (2.1s)"),
        (
            "swift test",
            "Executed 3 tests, with 0 failures (0 unexpected)",
            "Executed 3 tests, with 1 failure (0 unexpected)",
        ),
    ] {
        assert_eq!(
            runs(command, Ending::Unknown, passing)[0].outcome(),
            Outcome::Passed,
            "{passing}"
        );
        assert_eq!(
            runs(command, Ending::Unknown, failing)[0].outcome(),
            Outcome::Failed,
            "{failing}"
        );
    }
}

#[test]
fn tools_that_count_nothing_still_tell_of_failure() {
    for (command, failing) in [
        ("cargo fmt --check", "Diff in /pebble/src/lib.rs:1:"),
        ("ruff format --check", "Would reformat: a.py\n1 file would be reformatted"),
        ("prettier --check .", "[warn] Code style issues found in 2 files."),
        ("pre-commit run", "ruff.........Failed"),
        ("npm run build", "error during build:"),
        ("./gradlew test", "3 tests completed, 1 failed\nBUILD SUCCESSFUL in 2s"),
        ("npx eslint .", "Oops! Something went wrong! :("),
        ("golangci-lint run", "2 issues:\n* errcheck: 2"),
        ("flake8", "./a.py:1:1: F401 'os' imported but unused"),
        (
            "pnpm -r test",
            "\u{2009}ERR_PNPM_RECURSIVE_RUN_FIRST_FAIL\u{2009} web@1.0.0 test: `jest`",
        ),
        ("next build", "Failed to compile."),
        ("turbo run test", " ERROR  run failed: command  exited (1)"),
        ("make -k test", "make: Target 'test' not remade because of errors."),
        ("dotnet test", "/pebble/A.cs(3,1): error CS1002: ; expected"),
    ] {
        let run = runs(&format!("{command} | tail"), Ending::Exited(0), failing).remove(0);
        assert_eq!(run.outcome(), Outcome::Failed, "{command}");
    }
}
