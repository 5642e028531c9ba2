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
        ("--url 'https://example.com/a?sig=hunter2'", "--url https://example.com/***"),
        ("-H 'Authorization: Basic aHVudGVy'", "-H ***"),
        ("--x 'Bearer hunter2'", "--x \"Bearer ***\""),
        ("--db 'postgres://app:two words@db'", "--db postgres://***@db"),
        ("--db 'app:hunter2@tcp(db)/app'", "--db app:***@tcp(db)/app"),
        ("--notify https://example.com/T1/B2/hunter2", "--notify https://example.com/***"),
        ("stripe=hunter2 X=hunter2", "stripe=*** X=***"),
        ("-eSTRIPE=hunter2 -DAPI=hunter2", "-eSTRIPE=*** -DAPI=***"),
        ("--user=app:hunter2 -uapp:hunter2", "--user=*** -uapp:***"),
        ("--auth_code hunter2 --pin 1234 --jwt=a.b.c", "--auth_code *** --pin *** --jwt=***"),
        ("--args '-v --password hunter2'", "--args \"-v --password ***\""),
        ("--db ${DB:-hunter2}", "--db ${DB:-***"),
        ("JBSWY3DPEHPK3PXP", "***"),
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
        "npx jest --passWithNoTests src/auth --detectOpenHandles",
        "make test JOBS=4",
        "mvn test -Dtest=LedgerTest#addsUp -pl :core",
        "npx playwright test --base-url http://localhost:3000 tests/login.spec.ts:12",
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
