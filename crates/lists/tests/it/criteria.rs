//! Reading criteria, and holding them against evidence.

use crewlist_lists::criteria::{Standing, judge, read};
use evidence::{Check, Evidence, Kind, Outcome, Run, Seen};

fn texts(markdown: &str) -> Vec<String> {
    read(markdown).into_iter().map(|criterion| criterion.text).collect()
}

#[test]
fn criteria_are_read_as_people_write_them() {
    for markdown in [
        "## Done when\n- [ ] A\n- [x] B\n\n## Notes\n- C",
        "# Acceptance Criteria\r\n\r\n- [x] #1 A\r\n- [ ] #2 B\r\n",
        "**Done when:**\n1. A\n2. B\n\nMore:\n- C",
        "Some words.\nDONE WHEN\n* A\n  * B",
        "Done when: A\n\nC\n\n### Definition of Done\nAll of these:\n- B",
        "## Acceptance criteria\n\nA\nB\n\n```\nC\n```\n<!-- C -->\n## Design\nC",
        "Done when:\n\nAll of these:\n\n- A\n- B",
        "- Done when:\n  - A\n  - B\n- C",
        "## ✅ Done when (test strategy)\n### First\n- A\n### Then\n- B",
    ] {
        assert_eq!(texts(markdown), ["A", "B"], "{markdown}");
    }
    assert_eq!(texts("## Done when\n- `a  b` and\n  *c*"), ["`a b` and c"]);
    for markdown in [
        "It is done when I say:\n- A",
        "```\n## Done when\n- A\n```",
        "Done whenever\n- A",
        "## Done when",
    ] {
        assert_eq!(texts(markdown), [""; 0], "{markdown}");
    }
}

#[test]
fn only_a_pass_of_the_whole_command_on_the_ticked_code_meets_one() {
    use Outcome::{Failed, Passed, Ran};
    use Standing::{AgentsWord, CantTell, Met, Unmet};
    let judged = |criterion: &str, seen: &[Seen]| {
        judge(&read(&format!("Done when: {criterion}")), Some(&Evidence::gather(seen, &[])), &[])[0]
            .standing
    };
    let ran = |command: &str, outcome| {
        let check = Check {
            command: command.into(),
            kind: Kind::Test,
            outcome,
            scope: None,
            content: None,
        };
        Seen::Run(Run { checks: vec![check], counting_line: None })
    };
    for (criterion, command, outcome, standing) in [
        ("`cargo test` passes", "cargo test --workspace", Passed, Met),
        ("cargo test passes.", "cargo test", Passed, Met),
        ("`npm test`", "npm run test", Passed, Met),
        ("`./scripts/ci` passes", "./scripts/ci", Passed, Met),
        ("`pytest` and `mypy` pass", "pytest && mypy", Passed, Met),
        ("`pytest` and `mypy` pass", "pytest", Passed, Unmet),
        ("`cargo test` passes", "cargo test -p api", Passed, Unmet),
        ("`cargo test` passes", "cargo build", Passed, Unmet),
        ("`pytest` passes", "pytest one.py", Failed, Unmet),
        ("`pytest` passes", "pytest", Ran, CantTell),
        ("`pytest -k export` passes", "pytest -k ***", Passed, CantTell),
        ("`cargo test --all-features` passes", "cargo test", Passed, CantTell),
        ("`cd web && npm test` passes", "npm test", Passed, CantTell),
        ("`pytest` passes in CI", "pytest", Passed, CantTell),
        ("`./scripts/ci` passes", "pytest", Passed, CantTell),
        ("CI is green", "pytest", Passed, CantTell),
        ("`pytest` fails without the fix", "pytest", Passed, AgentsWord),
        ("`pytest` does not pass", "pytest", Passed, AgentsWord),
        ("Users can run `backlog browser`", "pytest", Passed, AgentsWord),
        ("make sure that the test passes", "make test", Passed, AgentsWord),
    ] {
        assert_eq!(
            judged(criterion, &[ran(command, outcome)]),
            standing,
            "{criterion} by {command}"
        );
    }
    let edit = Seen::Edited { paths: vec!["a.py".into()], packages: Vec::new() };
    assert_eq!(judged("`pytest` passes", &[ran("pytest", Passed), edit]), Unmet);
}
