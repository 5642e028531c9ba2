use crewlist_checks::Ending::{Exited, Unfinished, Unknown};
use crewlist_checks::{Effect, Plan};
use evidence::Outcome::{Failed, Passed, Ran};
use evidence::Table;

use crate::runs;

const GREEN: &str = "8 passed in 0.1s";
const RED: &str = "1 failed, 7 passed in 0.1s";
const CARGO_GREEN: &str = "test result: ok. 2 passed; 0 failed; 0 ignored; 0 measured\n";

#[test]
fn an_exit_code_decides_only_when_it_is_the_checks_own() {
    for (line, code, outcome) in [
        ("pytest", 0, Passed),
        ("pytest", 1, Failed),
        ("cd api && source env.sh && pytest && echo fine", 1, Failed),
        ("git stash; pytest", 1, Failed),
        ("pytest && git commit -m x", 0, Passed),
        ("pytest && git commit -m x", 1, Ran),
        ("pip install . && pytest", 1, Ran),
        ("(cd api && pytest)", 0, Passed),
        ("sh -c 'pytest'", 1, Failed),
        ("cd api || exit 1; pytest", 0, Passed),
        ("set -euo pipefail; pytest | tail", 0, Passed),
        ("set -o pipefail; pytest | tail", 1, Failed),
        ("pytest | tail", 0, Ran),
        ("pytest | grep x", 1, Ran),
        ("pytest; echo done", 0, Ran),
        ("pytest || true", 0, Ran),
        ("pytest && echo yes || echo no", 0, Ran),
        ("test -f skip || pytest", 0, Ran),
        ("test -f skip && exit 0; pytest", 0, Ran),
        ("! pytest", 0, Ran),
        ("pytest &", 0, Ran),
        ("(pytest; true)", 0, Ran),
        ("(set -o pipefail); pytest | tail", 0, Ran),
        ("false && set -o pipefail; pytest | tail", 0, Ran),
        ("set -o pipefail; sh -c 'pytest | tail'", 0, Ran),
        ("set -o pipefail; set +o pipefail -e; pytest | tail", 0, Ran),
        ("pytest() { true; }; pytest", 0, Ran),
        ("trap 'exit 0' EXIT; pytest", 0, Ran),
        ("if false; then pytest; fi", 0, Ran),
        ("for d in a b; do pytest $d; done", 0, Ran),
    ] {
        assert_eq!(runs(line, Exited(code), "")[0].outcome(), outcome, "{line} exited {code}");
    }
}

#[test]
fn a_counting_line_passes_only_the_run_that_printed_it() {
    let unfinished = format!("{CARGO_GREEN}\nrunning 3 tests\ntest slow ... ");
    for (line, ending, output, outcome) in [
        ("pytest", Unknown, GREEN, Passed),
        ("pytest", Unfinished, GREEN, Ran),
        ("pytest", Exited(1), GREEN, Failed),
        ("pytest", Exited(0), RED, Passed),
        ("pytest | tail", Exited(0), RED, Failed),
        ("pytest || true", Exited(0), GREEN, Passed),
        ("pytest; echo \"exit $?\"", Exited(0), GREEN, Passed),
        ("pytest | grep passed", Exited(0), GREEN, Passed),
        ("pytest > log 2>&1; tail log", Exited(0), GREEN, Passed),
        ("pytest && git commit", Exited(1), GREEN, Passed),
        ("pip install . && pytest", Exited(1), GREEN, Ran),
        ("cd nowhere && pytest", Exited(1), "bash: cd: nowhere: No such file or directory", Ran),
        ("source env && pytest", Exited(1), "bash: line 1: env: No such file or directory", Ran),
        ("cd api && make test", Exited(2), "cat: fixture: No such file or directory", Failed),
        ("pytest >/dev/null; echo '8 passed'", Exited(0), "8 passed", Ran),
        ("pytest | tail; echo '8 passed'", Exited(0), "8 passed", Ran),
        ("pytest | tail; cat old.log", Exited(0), GREEN, Ran),
        ("pytest >> log; cat log", Exited(0), GREEN, Ran),
        ("pytest a | tail; npm test | tail", Exited(0), GREEN, Ran),
        ("pytest a | tail; pytest b | tail", Exited(0), "8 passed\n2 passed", Passed),
        ("for d in a b; do pytest $d; done", Exited(0), GREEN, Ran),
        ("pytest | tail", Exited(0), "3 skipped in 0.1s", Ran),
        ("pytest | tail", Exited(0), "!!! KeyboardInterrupt !!!\n2 passed in 9s", Ran),
        ("ruff check | tail", Exited(0), GREEN, Ran),
        ("cargo test | head", Exited(0), CARGO_GREEN, Ran),
        ("cargo test > log; grep ok log", Exited(0), CARGO_GREEN, Ran),
        ("cargo test | tail", Exited(0), &unfinished, Ran),
        ("timeout 9 cargo test | tail", Exited(0), CARGO_GREEN, Ran),
        (
            "npm test | tail",
            Exited(0),
            "Test Suites: 1 failed, 1 total\nTests: 2 passed, 2 total",
            Failed,
        ),
        ("npm test | tail -3", Exited(0), "Tests: 2 passed, 2 total\nSnapshots: 0 total", Ran),
        ("make test | tail", Exited(0), "8 passed\nmake: *** [Makefile:2: test] Error 1", Failed),
    ] {
        assert_eq!(runs(line, ending, output)[0].outcome(), outcome, "{line}: {output}");
    }
}

#[test]
fn a_pass_that_may_not_be_the_whole_story_is_not_believed() {
    let jest = "Test Suites: 1 passed, 1 total\nTests: 2 passed, 2 total\n";
    let dotnet = "Passed!  - Failed: 0, Passed: 3, Skipped: 0";
    let stale = format!("bash: cd: api: No such file or directory\n{GREEN}");
    for (line, output) in [
        ("pytest | grep -oE '[0-9]+ passed'", "7 passed"),
        ("pytest | cut -d, -f2", " 7 passed in 0.1s"),
        ("pytest | tail -c 17", "7 passed in 0.1s"),
        ("pytest > log; sed 's/.*, //' log", GREEN),
        ("cargo test --no-fail-fast 2>/dev/null | tail -2", CARGO_GREEN),
        ("make test | grep passed", GREEN),
        ("dotnet test | tail -1", dotnet),
        ("npm test --workspaces | tail", jest),
        ("npm test | tail", &format!("{jest}Error: Cannot find module './e2e'")),
        ("npm test | tail", &format!("{jest}sh: 1: playwright: not found")),
        ("npm test; echo \"exit=$?\"", &format!("{jest}exit=1")),
        ("echo go; npm test | tail -2", "go\nTests: 2 passed, 2 total\nSnapshots: 0 total"),
        ("npx playwright test | tail -2", "    a.spec.ts:3:1 › signs in\n  2 passed (2.1s)"),
        ("pytest | tail", &format!("{GREEN}\nFatal Python error: Segmentation fault")),
        ("cd api && pytest > /tmp/log; tail /tmp/log", &stale),
        ("pip install . && pytest > log; tail log", GREEN),
        ("pytest | tail -1; ./other.sh", GREEN),
        ("cargo run; cargo fmt --check | tail", "Finished `dev` profile"),
    ] {
        assert_eq!(runs(line, Exited(0), output)[0].outcome(), Ran, "{line}: {output}");
    }
    for (line, output) in [
        ("cd api && pytest > log 2>&1; tail log", GREEN),
        ("pytest | tail; git commit -am x", &format!("{GREEN}\n[main 1a2b3c4] Handle an error")),
        ("npm test | tail", &format!("{jest} error.ts | 100 |\n0 errors")),
        ("npm test; echo \"exit code: $?\"", &format!("{jest}exit code: 0")),
        ("cargo fmt --check && cargo clippy 2>&1 | tail", "Finished `dev` profile"),
    ] {
        assert_eq!(runs(line, Exited(0), output)[0].outcome(), Passed, "{line}: {output}");
    }
}

#[test]
fn an_exit_of_zero_is_no_pass_when_the_runner_says_otherwise() {
    let no_cargo_test =
        "test result: ok. 0 passed; 0 failed; 0 ignored; 0 measured; 9 filtered out\n";
    for (line, output, outcome) in [
        ("npm test", RED, Failed),
        ("make test", "--- FAIL: TestExport (0.00s)", Failed),
        ("cargo test mistyped", no_cargo_test, Ran),
        ("cargo test", &format!("{CARGO_GREEN}{no_cargo_test}"), Passed),
        ("set -o pipefail; cargo test | tail -2", no_cargo_test, Passed),
        ("go test -run Mistyped ./...", "ok  \tpebble\t0.002s [no tests to run]", Ran),
        ("go test ./...", "?   \tpebble\t[no test files]\nok  \tpebble/a\t0.002s", Passed),
        ("npx jest --passWithNoTests", "No tests found, exiting with code 0", Ran),
        ("pytest", "3 skipped in 0.1s", Ran),
    ] {
        assert_eq!(runs(line, Exited(0), output)[0].outcome(), outcome, "{line}: {output}");
    }
    assert_eq!(runs("pytest; npm test", Exited(0), RED)[1].outcome(), Passed);
}

#[test]
fn a_chain_blames_every_check_that_may_have_failed() {
    let outcomes = |line: &str, code, output: &str| -> Vec<_> {
        runs(line, Exited(code), output)[0].checks.iter().map(|check| check.outcome).collect()
    };
    let chain = "cargo test && cargo clippy";
    let broken = "error: could not compile `pebble`";
    assert_eq!(outcomes(chain, 101, ""), [Failed, Failed]);
    assert_eq!(outcomes(chain, 101, broken), [Failed, Failed]);
    assert_eq!(outcomes(chain, 101, &format!("{CARGO_GREEN}{broken}")), [Ran, Failed]);
    assert_eq!(outcomes(chain, 101, "error: test failed, to rerun"), [Failed, Ran]);
    assert_eq!(outcomes("tsc && pytest; echo", 0, GREEN), [Passed, Passed]);
    assert_eq!(outcomes("tsc | tail && pytest", 0, GREEN), [Ran, Passed]);
}

#[test]
fn what_a_line_does_after_its_check_is_noticed() {
    for (line, expected) in [
        ("pytest && sed -i s/a/b/ app.py", Effect::MayWrite),
        ("pytest; echo x > app.py", Effect::MayWrite),
        ("pytest && ruff check --fix", Effect::MayWrite),
        ("git stash && pytest; git stash pop", Effect::Swaps),
        ("sed -i s/a/b/ app.py && pytest | tail && git commit -am fix", Effect::RunsHooks),
    ] {
        let mut effects = Vec::new();
        Plan::of(&Table::default(), line).unwrap().judge(Exited(0), "", |_, effect| {
            effects.push(effect);
            None
        });
        assert_eq!(effects[0], expected, "{line}");
    }
}

#[test]
fn a_check_that_was_mistyped_has_not_failed() {
    for (line, code, output, outcome) in [
        ("pytest", 127, "/bin/bash: line 1: pytest: command not found", Ran),
        ("python -m pytest", 1, "/usr/bin/python: No module named pytest", Ran),
        ("pytest tests/tset.py", 4, "ERROR: file or directory not found: tests/tset.py", Ran),
        ("pytest --bogus", 4, "pytest: error: unrecognized arguments: --bogus", Ran),
        ("cargo test -p nope", 101, "error: package ID specification `nope` did not match", Ran),
        ("npm run test:x", 1, "npm error Missing script: \"test:x\"", Ran),
        ("make test", 2, "make: *** No rule to make target 'test'.  Stop.", Ran),
        (
            "make test",
            2,
            "make: *** No rule to make target 'a.c', needed by 'test'.  Stop.",
            Failed,
        ),
        ("pytest", 4, "ImportError while loading conftest\nE   No module named 'app'", Failed),
        ("pytest", 1, "bash: x: command not found\n1 failed in 0.1s", Failed),
    ] {
        assert_eq!(runs(line, Exited(code), output)[0].outcome(), outcome, "{line}: {output}");
    }
}
