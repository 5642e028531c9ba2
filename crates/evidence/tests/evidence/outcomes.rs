use crewlist_evidence::Ending::{Exited, Unfinished, Unknown};
use crewlist_evidence::Outcome::{Failed, Passed, Ran};
use crewlist_evidence::{Table, observe};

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
fn an_edit_after_the_check_is_noticed() {
    let acts = |line| observe(&Table::default(), line, Exited(0), "").acts_afterwards;
    assert!(acts("pytest && sed -i s/a/b/ app.py"));
    assert!(acts("pytest; echo x > app.py"));
    assert!(!acts("sed -i s/a/b/ app.py && pytest | tail && git commit -am fix"));
}
