use std::process::Command;

use crewlist_checks::Ending;
use evidence::{Outcome, wire};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::runs;

/// `FUZZ_TIMES=100` runs a hundred times as many cases.
fn seeded(cases: u32) -> ProptestConfig {
    let times = std::env::var("FUZZ_TIMES").map_or(1, |times| times.parse().expect("a number"));
    ProptestConfig {
        cases: cases * times,
        rng_seed: RngSeed::Fixed(5),
        failure_persistence: None,
        ..Default::default()
    }
}

const CHECKS: &[&str] = &[
    "pytest %",
    "pytest tests %",
    "cargo test %",
    "cargo test -- %",
    "go test ./... %",
    "npm test %",
    "npm test -- %",
    "npm run test:unit %",
    "make test %",
    "make % test",
    "mvn test %",
    "tox %",
    "yarn workspace % test",
    "uv run % pytest",
    "docker compose exec % pytest",
    "env % pytest",
    "cd % && pytest",
    "% pytest",
    "npx jest %",
    "cd web && npm test -- %",
    "nx run-many -t test %",
];
const BEFORE: &[&str] = &[
    "",
    "-p",
    "-p ",
    "-k ",
    "-D",
    "-e ",
    "-j ",
    "-w ",
    "-C ",
    "--pin ",
    "--pin=",
    "--tb=",
    "PIN=",
    "-Ddb.pw=",
    "+",
    "tests/",
    "tests/test_a.py::",
    "tests:",
    "../",
    "/",
    "~/",
    "app:",
    "https://h/",
];
const AFTER: &[&str] = &["", " -q", "/..", "/../tests", "/pytest", " tests"];

fn shell_soup() -> impl Strategy<Value = String> {
    let pieces = "pytest|cargo test|npm run|make|sh -c|env|timeout|uv run|yarn|if|then|fi|for|do|done|case|in|esac|\
        &&|&|;|;;|(|)|((|))|{|}|[[|]]|$(|${|$((|`|'|\"|\\|<<|<<-|<<<|END|>|2>&1|99999999999>|<(|!|=|#|\n|\t|é|\0|--token|-";
    let piece = prop::sample::select(pieces.split('|').chain(["|", "||"]).collect::<Vec<_>>());
    prop::collection::vec((piece, prop::bool::weighted(0.7)), 0..14).prop_map(|pieces| {
        pieces
            .into_iter()
            .flat_map(|(piece, spaced)| [piece, if spaced { " " } else { "" }])
            .collect()
    })
}

/// Valid shell around exactly one `pytest`.
fn script() -> impl Strategy<Value = String> {
    let other = || prop::sample::select(vec!["true", "false", "exit 0", "set -o pipefail", "cat"]);
    let joint = || prop::sample::select(vec!["&&", "||", ";", "|", "&"]);
    Just("pytest".to_owned()).prop_recursive(4, 8, 1, move |inner| {
        prop_oneof![
            (inner.clone(), joint(), other()).prop_map(|(a, joint, b)| format!("{a} {joint} {b}")),
            (other(), joint(), inner.clone()).prop_map(|(a, joint, b)| format!("{a} {joint} {b}")),
            inner.clone().prop_map(|a| format!("( {a} )")),
            inner.clone().prop_map(|a| format!("{{ {a}; }}")),
            inner.prop_map(|a| format!("! {{ {a}; }}")),
        ]
    })
}

proptest! {
    #![proptest_config(seeded(5000))]

    #[test]
    fn any_line_gives_runs_that_fit_the_wire(line in shell_soup(), output in "\\PC{0,40}") {
        for run in runs(&format!("pytest {line}"), Ending::Unknown, &output) {
            prop_assert!(run.checks.iter().all(|check| wire::fits(&check.command)));
        }
    }

    /// Wherever it stands, and however much it looks like a word.
    #[test]
    fn a_password_is_never_sent(
        check in prop::sample::select(CHECKS),
        before in prop::sample::select(BEFORE),
        password in "(zebra|Zebra|correct-zebra-battery)[a-z0-9_./:@-]{0,6}",
        after in prop::sample::select(AFTER),
    ) {
        let line = check.replace('%', &format!("{before}{password}{after}"));
        let sent = serde_json::to_string(&runs(&line, Ending::Exited(1), "")).unwrap();
        prop_assert!(!sent.to_lowercase().contains("zebra"), "{line}: {sent}");
    }
}

proptest! {
    #![proptest_config(seeded(400))]

    /// Bash is the judge: its `pytest` always fails, so no exit code may be read as a pass.
    #[test]
    fn a_failing_check_never_passes_in_real_bash(script in script()) {
        let program = format!("pytest() {{ return 1; }}; {script}");
        let code = Command::new("bash").args(["-c", &program]).output().unwrap().status.code();
        for run in runs(&script, Ending::Exited(code.unwrap()), "") {
            prop_assert_ne!(run.outcome(), Outcome::Passed);
        }
    }
}

#[test]
fn a_here_document_with_an_empty_tag_ends() {
    for line in ["pytest <<'' ", "pytest <<\"\" x ", "pytest $( << "] {
        assert!(runs(line, Ending::Unknown, "").len() <= 1);
    }
}

#[test]
fn deep_nesting_is_given_up_on() {
    for open in ["(", "{ ", "$(", "${", "\"$(", "if ", "[[ ( ", "<(", "! "] {
        assert_eq!(runs(&format!("{}pytest", open.repeat(5000)), Ending::Exited(0), ""), []);
    }
}
