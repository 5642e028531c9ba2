use crewlist_evidence::{Ci, Ending, Evidence, PullRequest, PullState, Seen, Verdict};

use crate::runs;

fn ran(line: &str, code: i32) -> Seen {
    Seen::Run(runs(line, Ending::Exited(code), "").remove(0))
}

fn told(seen: &[Seen]) -> (Vec<String>, Verdict) {
    let evidence = Evidence::gather(seen, None);
    let lines = evidence.lines.iter().map(|line| format!("{}: {}", line.command, line.words()));
    (lines.collect(), evidence.verdict())
}

#[test]
fn runs_fold_into_lines_and_a_verdict() {
    use Verdict::{CheckFailed, ChecksPassed, NoTestRunSeen};
    for (commands, lines, verdict) in [
        (&[][..], &[][..], NoTestRunSeen),
        (&[("pytest", 1), ("pytest", 0)], &["pytest: passed after 1 failed run"], ChecksPassed),
        (&[("pytest", 0), ("pytest", 1)], &["pytest: failed"], CheckFailed),
        (
            &[("pytest a", 1), ("pytest", 0)],
            &["pytest a: failed earlier", "pytest: passed"],
            ChecksPassed,
        ),
        (
            &[("pytest", 1), ("ruff check", 0)],
            &["pytest: failed", "ruff check: passed"],
            CheckFailed,
        ),
        (&[("pytest", 1), ("pytest | tail", 0)], &["pytest: ran after 1 failed run"], CheckFailed),
        (&[("pytest", 0), ("pytest | tail", 0)], &["pytest: ran"], NoTestRunSeen),
        (
            &[("pytest", 1), ("mypy", 1), ("pytest && mypy", 0)],
            &["pytest && mypy: passed after 2 failed runs"],
            ChecksPassed,
        ),
        (
            &[("pytest && mypy", 1), ("mypy", 0)],
            &["pytest && mypy: failed", "mypy: passed"],
            CheckFailed,
        ),
    ] {
        let seen: Vec<_> = commands.iter().map(|(line, code)| ran(line, *code)).collect();
        let (found, found_verdict) = told(&seen);
        assert_eq!(found, lines);
        assert_eq!(found_verdict, verdict, "{lines:?}");
    }
}

#[test]
fn files_changed_after_the_last_pass_are_named() {
    let edit = |path: &str| Seen::Edited { paths: vec![path.to_owned()] };
    let seen =
        [edit("a"), ran("pytest", 0), edit("b"), ran("pytest", 0), edit("c"), ran("mypy", 1)];
    let evidence = Evidence::gather(&seen, None);
    assert_eq!(Vec::from_iter(evidence.files), ["a", "b", "c"]);
    assert_eq!(Vec::from_iter(evidence.changed_after_pass), ["c"]);
}

#[test]
fn only_a_red_pull_request_moves_the_verdict() {
    let with = |seen: &[Seen], ci| {
        let pull = PullRequest { number: 7, state: PullState::Open, url: None, ci };
        Evidence::gather(seen, Some(pull)).verdict()
    };
    assert_eq!(with(&[ran("pytest", 0)], Ci::Red { failing: vec![] }), Verdict::CheckFailed);
    assert_eq!(with(&[], Ci::Green), Verdict::NoTestRunSeen);
    assert_eq!(Verdict::of(None), Verdict::NothingReported);
}
