use crate::project::Project;

fn clears(failed: &str, passed: &str) -> bool {
    let evidence = Project::after(&[&format!("red {failed}"), &format!("green {passed}")]);
    assert_eq!(evidence.lines.iter().map(|line| line.runs).sum::<u32>(), 2, "{failed}; {passed}");
    evidence.standing().next().is_none()
}

#[test]
fn a_pass_clears_a_failure_that_it_covers() {
    for (failed, passed) in [
        ("pytest tests/test_a.py", "pytest"),
        ("pytest tests/test_a.py::test_x", "python -m pytest -q tests/test_a.py"),
        ("pytest -k export -x", "uv run pytest"),
        ("pytest $(git diff --name-only)", "pytest"),
        ("cd tests && pytest", "pytest tests"),
        ("pytest", "CI=1 PYTHONPATH=. pytest -vv --tb=short"),
        ("pytest --runslow tests", "pytest --runslow tests"),
        ("cd web && npx jest a.test.js", "cd web && npm test"),
        ("cd web && npm test -- -t dark", "npm --prefix web run test"),
        ("npm test -w @acme/web", "cd web && pnpm test"),
        ("cd web && npm test", "cd web && npm run test:all"),
        ("(cd api && cd ../web); cd api; npm test", "pushd api && npm test && popd"),
        ("cd rust && cargo test -p store token", "cd rust/store && cargo t"),
        (
            "cd rust && cargo test -p store",
            "cargo test --manifest-path rust/Cargo.toml --workspace",
        ),
        ("cd rust && cargo clippy", "cd rust && cargo clippy --all-targets -- -D warnings"),
        ("cd go && go test -run TestX ./auth", "cd go && go test ./..."),
        ("ruff check app.py", "ruff check ."),
    ] {
        assert!(clears(failed, passed), "{passed} left {failed} standing");
    }
}

#[test]
fn and_no_other() {
    for (failed, passed) in [
        ("pytest", "pytest tests/test_a.py"),
        ("pytest", "pytest -k export"),
        ("pytest", "pytest --lf"),
        ("pytest", "pytest --ignore tests/test_b.py"),
        ("pytest", "pytest --deselect=tests/test_b.py::test_x"),
        ("pytest", "SKIP_SLOW=1 pytest"),
        ("pytest", "export PYTEST_ADDOPTS='-k a'; pytest"),
        ("pytest", "cd tests && pytest"),
        ("pytest -k hunter2", "pytest -k hunter3"),
        ("pytest -m slow", "pytest"),
        ("pytest --runslow", "pytest"),
        ("pytest tests/test_a.py tests/test_b.py", "pytest tests/test_a.py"),
        ("pytest $FILE", "pytest $FILE"),
        ("cd $DIR && pytest", "pytest"),
        ("pytest", "python -m unittest"),
        ("pytest", "ruff check"),
        ("ruff check", "ruff format --check"),
        ("docker compose exec api pytest", "docker compose exec worker pytest"),
        ("cd api && npm test", "cd web && npm test"),
        ("cd api && npm test", "npm test"),
        ("cd api && npm test", "test -d x && cd api; npm test"),
        ("npm test -w api", "npm test -w web"),
        ("cd web && npm test", "cd web && npm test -- a.test.js"),
        ("cd web && npm run test:all", "cd web && npx jest"),
        ("cd rust && cargo test -p store", "cd rust && cargo test"),
        ("cd rust && cargo test --workspace", "cd rust && cargo test"),
        ("cd rust && cargo test", "cd rust && cargo test --lib"),
        ("cd rust && cargo test --features x", "cd rust && cargo test"),
        ("cd rust && cargo test -- --ignored", "cd rust && cargo test"),
        ("cd rust && cargo clippy -- -D warnings", "cd rust && cargo clippy"),
        ("cd go && go test ./...", "cd go && go test"),
        ("cd go && go test ./auth", "cd go && go test ."),
        ("make test SUITE=slow", "make test"),
    ] {
        assert!(!clears(failed, passed), "{passed} cleared {failed}");
    }
}
