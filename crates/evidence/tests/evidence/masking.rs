use crewlist_evidence::Ending;

use crate::runs;

fn shown(line: &str) -> String {
    runs(line, Ending::Unknown, "")[0].command()
}

#[test]
fn secrets_are_starred_out() {
    for (arguments, expected) in [
        ("--token hunter2 -q", "--token *** -q"),
        ("--api-key=hunter2", "--api-key=***"),
        ("-Ddb.password='two words'", "-Ddb.password=***"),
        ("DATABASE=hunter2", "DATABASE=***"),
        ("--db postgres://app:p@ss/w@db/app", "--db postgres://***@db/app"),
        ("--url 'https://example.com/a?sig=hunter2'", "--url https://example.com/a?***"),
        ("-H 'Authorization: Basic aHVudGVy'", "-H \"Authorization: ***\""),
        ("-H 'Bearer hunter2'", "-H \"Bearer ***\""),
        (r#"--env '{"secret":"hunter2"}'"#, r#"--env {"secret":***"#),
        ("-u app:hunter2", "-u ***"),
        ("ghp_abcdefghijklmnop", "***"),
        ("--x=sk-live-abcdefghij", "--x=***"),
        ("9f86d081884c7d659a2feaa0c55ad015", "***"),
        ("q8Zr/Lm2VxT0b+Wc7Hy/NdK4uPs1EgJa9Rf", "***"),
        ("123e4567-e89b-12d3-a456-426614174000", "***"),
        ("-k 'first\nsecond'", "-k ***"),
    ] {
        assert_eq!(shown(&format!("KEY=hunter2 pytest {arguments}")), format!("pytest {expected}"));
    }
}

#[test]
fn ordinary_arguments_stay() {
    for line in [
        "pytest tests/e2e/v2/test_password_reset.py::TestOAuth2Flow::test_token_is_sent",
        "npx jest src/components/UserProfileSettingsPanel.test.tsx --maxWorkers=2",
        "cargo test --target x86_64-unknown-linux-gnu session::keys",
        "go test -run TestHandlesExpiredRefreshToken -count=1 ./internal/auth/...",
    ] {
        assert_eq!(shown(line), line);
    }
}

#[test]
fn nothing_rides_along_on_a_counting_line() {
    let output = "test result: ok. 2 passed; 0 failed; 0 ignored; hunter2\n2 passed, 1 hunter2";
    let run = runs("cargo test", Ending::Exited(0), output).remove(0);
    assert_eq!(run.counting_line.unwrap(), "2 passed; 0 failed; 0 ignored");
}
