use evidence::Verdict::{self, ChangedSince, CheckFailed, ChecksPassed, NoTestRunSeen};
use evidence::{Ci, Evidence, PullRequest, PullState};
use serde_json::json;

use crate::project::Project;

#[test]
fn runs_fold_into_lines() {
    for (steps, expected, verdict) in [
        (&[][..], &[][..], NoTestRunSeen),
        (&["red pytest", "green pytest"], &["pytest: passed after 1 failed run"], ChecksPassed),
        (&["green pytest", "red pytest"], &["pytest: failed"], CheckFailed),
        (
            &["red pytest tests", "green pytest"],
            &["pytest tests: failed earlier", "pytest: passed"],
            ChecksPassed,
        ),
        (
            &["red pytest", "green pytest tests/test_a.py"],
            &["pytest: failed", "pytest tests/test_a.py: passed"],
            CheckFailed,
        ),
        (
            &["red cd api && npm test", "green cd web && npm test"],
            &["npm test (in api): failed", "npm test (in web): passed"],
            CheckFailed,
        ),
        (
            &["green cd api && npm test && cd ../web && npm test"],
            &["npm test (in api): passed", "npm test (in web): passed"],
            ChecksPassed,
        ),
        (
            &["red pytest -k a", "green pytest -k b"],
            &["pytest -k ***: failed", "pytest -k ***: passed"],
            CheckFailed,
        ),
        (&["red pytest", "green pytest | tail"], &["pytest: ran after 1 failed run"], CheckFailed),
        (&["green pytest", "green pytest | tail"], &["pytest: ran"], NoTestRunSeen),
        (
            &["red pytest", "red mypy", "green pytest && mypy"],
            &["pytest && mypy: passed after 2 failed runs"],
            ChecksPassed,
        ),
        (
            &["red pytest && mypy", "green mypy"],
            &["pytest && mypy: failed", "mypy: passed"],
            CheckFailed,
        ),
        (
            &["red pytest", "edit app.py", "green pytest", "undo app.py"],
            &["pytest: failed, and passed only on other code"],
            CheckFailed,
        ),
    ] {
        let evidence = Project::after(steps);
        let lines = evidence.lines.iter().map(|line| format!("{}: {}", line.name(), line.words()));
        assert_eq!(lines.collect::<Vec<_>>(), expected);
        assert_eq!(evidence.verdict(), verdict, "{steps:?}");
    }
}

#[test]
fn checks_passed_takes_tests_of_the_work_as_it_was_ticked() {
    let (api, web) = ("green cd api && npm test", "green cd web && npm test");
    for (steps, verdict, doubt) in [
        (&["green ruff check"][..], NoTestRunSeen, "Only linters"),
        (&["green cd rust && cargo build"], NoTestRunSeen, "Only linters"),
        (&["green cd site && npm test"], NoTestRunSeen, "Only linters"),
        (&["green cd site && npm run test:none"], NoTestRunSeen, "saw no check"),
        (&["green pytest", "edit app.py"], ChangedSince, "since pytest passed"),
        (
            &["green pytest", "edit requirements.txt", "green ruff check"],
            ChangedSince,
            "since pytest passed",
        ),
        (&["green pytest", "edit tests/expected.md"], ChangedSince, "since pytest passed"),
        (&["green pytest", "edit README.md"], ChecksPassed, ""),
        (&["green pytest", "edit app.py", "undo app.py"], ChecksPassed, ""),
        (&["edit api/a.js", web], NoTestRunSeen, "Code changed in api"),
        (&["edit web/a.js", "green pytest"], NoTestRunSeen, "Code changed in web"),
        (&["edit app.py", web], NoTestRunSeen, "Code changed in the root"),
        (
            &["edit rust/store/lib.rs", "green cd rust && cargo test"],
            NoTestRunSeen,
            "in rust/store",
        ),
        (&["edit api/a.js", "edit Makefile", api], ChecksPassed, ""),
        (&["edit api/a.js", "edit app.py", "green make test"], ChecksPassed, ""),
        (&["edit api/a.js", api, "edit web/a.js", web], ChecksPassed, ""),
        (&[api, "edit api/a.js", web], ChangedSince, "since npm test (in api) passed"),
        (
            &[
                "red pytest",
                "edit app.py",
                "green pytest",
                "edit app.py",
                "green pytest tests/test_a.py",
            ],
            ChangedSince,
            "since pytest passed",
        ),
    ] {
        let evidence = Project::after(steps);
        assert_eq!(evidence.verdict(), verdict, "{steps:?}");
        assert!(evidence.doubt().unwrap_or_default().contains(doubt), "{steps:?}: {evidence:?}");
    }
}

#[test]
fn files_changed_after_the_tests_passed_are_named() {
    let evidence = Project::after(&[
        "edit a",
        "green pytest",
        "edit b",
        "green pytest",
        "edit c",
        "green mypy",
    ]);
    assert_eq!(Vec::from_iter(evidence.files), ["a", "b", "c"]);
    assert_eq!(Vec::from_iter(evidence.changed_after_pass), ["c"]);
}

#[test]
fn only_a_red_pull_request_moves_the_verdict() {
    let with = |steps: &[&str], ci| {
        let pull_request = Some(PullRequest { number: 7, state: PullState::Open, url: None, ci });
        Evidence { pull_request, ..Project::after(steps) }.verdict()
    };
    assert_eq!(with(&["green pytest"], Ci::Red { failing: vec![] }), CheckFailed);
    assert_eq!(with(&[], Ci::Green), NoTestRunSeen);
    assert_eq!(Verdict::of(None), Verdict::NothingReported);
}

#[test]
fn evidence_from_the_first_release_is_judged_by_what_it_holds() {
    let line = |command: &str, outcome: &str| {
        json!({"command": command, "outcome": outcome, "counting_line": null, "runs": 1,
            "failures": u8::from(outcome == "failed"), "standing": []})
    };
    for (lines, changed, verdict) in [
        (
            json!([line("pytest a.py", "failed"), line("pytest", "passed")]),
            json!(["README.md"]),
            ChecksPassed,
        ),
        (
            json!([line("pytest", "failed"), line("pytest a.py", "passed")]),
            json!([]),
            NoTestRunSeen,
        ),
        (json!([line("ruff check", "passed")]), json!([]), NoTestRunSeen),
        (json!([line("pytest", "passed")]), json!(["app.py"]), ChangedSince),
    ] {
        let stored = json!({"lines": lines, "files": changed, "changed_after_pass": changed, "pull_request": null});
        assert_eq!(
            serde_json::from_value::<Evidence>(stored).unwrap().verdict(),
            verdict,
            "{lines}"
        );
    }
}
