use crewlist_checks::Ending;

use crate::runs;

fn shown(line: &str) -> String {
    runs(line, Ending::Unknown, "")[0].command()
}

#[test]
fn only_words_known_to_be_harmless_stay() {
    for (line, expected) in [
        ("KEY=hunter2 pytest --token hunter2 -q", "pytest --token *** -q"),
        ("pytest hunter2 letmein test 1234", "pytest *** *** *** ***"),
        ("pytest --api-key=hunter2 -phunter2 -xvs", "pytest --api-key=*** -p*** -xvs"),
        ("pytest --db postgres://app:p@ss/w@db/app", "pytest --db ***"),
        (
            "pytest tests/test_a.py::test_x[hunter2] -k 'a and b'",
            "pytest tests/test_a.py::*** -k ***",
        ),
        ("pytest tests/gone.py /repo/tests/test_a.py", "pytest *** tests/test_a.py"),
        ("/home/dana/.venv/bin/pytest", "pytest"),
        ("npx vitest@hunter2 run", "npx vitest run"),
        ("make test hunter2 DB=hunter2", "make test *** ***"),
        ("npm run test:hunter2", "npm run ***"),
        ("mvn test -Ddb.password='two words'", "mvn test -D***"),
        ("docker compose exec -e PW=hunter2 db pytest", "docker compose exec -e *** *** pytest"),
        ("cargo test -p hunter2 auth::token", "cargo test -p *** ***"),
        ("npm --prefix web test", "npm test"),
    ] {
        assert_eq!(shown(line), expected);
    }
}

#[test]
fn ordinary_commands_stay_whole() {
    for line in [
        "python3.12 -m pytest tests/test_a.py -x --tb=short",
        "uv run pytest -n 4 tests",
        "cargo +nightly test -p store --all-features -- --nocapture",
        "cargo clippy --all-targets -- -D warnings",
        "npx jest web/a.test.js --maxWorkers=2 --detectOpenHandles",
        "npm run test:unit",
        "go test -race -count=1 ./...",
        "make -j4 test",
        "ruff check .",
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
