use crewlist_checks::{Ending, Plan};
use evidence::{Kind, Table};

use crate::runs;

const TESTS: &str = "npm test\nnpm t\nnpm run test:unit\nnpm --prefix web test\npnpm -r test\npnpm --filter web test
yarn test\nyarn workspace web test\nyarn jest src\npnpm exec vitest run\nbun test\nbun run test\nnpx jest --ci
npx -y vitest@3 run\nnpx playwright test\nnode --test\ndeno test -A\ndeno task test\npytest\npytest -x tests/test_auth.py::test_token_refresh
python -m pytest -q\npython -m pytest -c ci.ini\npython3.12 -m unittest discover\npython manage.py test\n.venv/bin/pytest\nuv run pytest
uv run --with httpx python -m pytest\npoetry run pytest\ncoverage run -m pytest\ntox\ntox -e py312\ncargo test
cargo +nightly test -p store auth::token\ncargo nextest run\ngo test ./...\nmake test\nmake -C lib -j 4 check\njust test
bin/rails test\nrake\nbundle exec rake spec\nbundle exec rspec\nmvn -q verify\n./gradlew :app:testDebugUnitTest\ndotnet test
swift test\nxcodebuild -scheme App test\nmix test\nvendor/bin/phpunit\nphp artisan test\nctest --output-on-failure
docker compose exec -T web pytest\nflutter test\nzig build test\nnpm run test:server\nnx run-many -t test
yarn workspaces foreach -A run test\nnpx ng test --watch=false\ndoppler run -- npm test\npdm run test\nnox -s tests\ntox -- -s docs";
const LINTS: &str = "npm run lint\npnpm lint\nnpm run format:check\nnpx eslint .\nnpx prettier --check .\nruff check .
uvx ruff format --check\ncargo clippy --all-targets -- -D warnings\ncargo fmt --all -- --check\ngo vet ./...
golangci-lint run\nmake lint\ntox -e lint\nbundle exec rubocop\nmix credo\nshellcheck run.sh";
const TYPES: &str = "tsc --noEmit\nnpx tsc -p .\nnpm run typecheck\npnpm type-check\nnpm run test:types\nmypy src\nuv run pyright\ncargo check";
const BUILDS: &str = "npm run build\nnpm run build:test\ncargo build --release\ncargo test --no-run\ngo build ./...\nmake\nmake -j8 all
mvn verify -DskipTests\n./gradlew build -x test\ndotnet build\nswift build\ncmake --build out\nnpx vite build\nnpm run test:build\nmvn test-compile";

const LOOK_ALIKES: &str = r#"echo "npm test"
git commit -m "fix pytest"
cat test.log
grep -r pytest .
which pytest
command -v pytest
test -f Cargo.toml
pip install pytest
uv add --dev pytest
npm install jest
npm ci
pnpm add -D vitest
yarn add jest
npm run dev
npm run test:setup
npm run test:watch
npm test --if-present
npm view test
cargo add test
cargo run -- test
cargo fmt
cargo nextest list
cargo test -- --list
pytest --version
pytest --collect-only -q
python -c pytest
python test.py
node test.js
bun run test.js
go run ./test
make clean
make -n test
make install
make test-data
rails generate test
rails db:test:prepare
ruff format .
prettier --write .
npx playwright install
tsc --init
man make
# cargo test
echo $(cargo test)
t() { cargo test; }
docker compose run -d web pytest
bash -n -c 'cargo test'
ssh host cargo test
docker run -itd app pytest
make -kn test
make test-logs
make openapi-spec
npm run e2e:codegen
tox -e docs
nox -s release
go test -list=. ./...
ctest --show-only=json-v1
turbo run test --dry=json
./gradlew help --task test
uv run -w pytest script.py
npx jest --watch
tsc --build --clean
cargo test 'unclosed"#;

#[test]
fn checks_are_known_by_kind() {
    for (lines, kind) in
        [(TESTS, Kind::Test), (LINTS, Kind::Lint), (TYPES, Kind::Types), (BUILDS, Kind::Build)]
    {
        for line in lines.lines() {
            let checks = runs(line, Ending::Exited(0), "").into_iter().flat_map(|run| run.checks);
            let found: Vec<_> = checks.map(|check| check.kind).collect();
            assert_eq!(found, [kind], "{line}");
        }
    }
}

#[test]
fn look_alikes_are_not_checks() {
    for line in LOOK_ALIKES.lines().chain(["cat > run.sh <<'END'\ncargo test\nEND"]) {
        assert_eq!(runs(line, Ending::Exited(0), "8 passed"), [], "{line}");
    }
}

#[test]
fn a_line_is_cut_down_to_what_checks() {
    for (line, expected) in [
        ("cd web && CI=1 pnpm test 2>&1 | tail -20", &["pnpm test"][..]),
        ("cargo test && cargo clippy", &["cargo test && cargo clippy"]),
        ("cargo test && git add . && cargo clippy", &["cargo test && cargo clippy"]),
        ("cargo test; cargo clippy", &["cargo test", "cargo clippy"]),
        ("ruff check\npytest", &["ruff check", "pytest"]),
        ("env -u HOME A=b timeout -s KILL 60 nice -n 5 pytest -x", &["pytest -x"]),
        ("time (cd api; go test ./...) > log", &["go test ./..."]),
        (r#"bash -lc "pytest -k 'a and b'""#, &["pytest -k ***"]),
        ("if make test; then echo fine; fi", &["make test"]),
        ("pytest \\\n  -q # quietly", &["pytest -q"]),
        ("pytest $(git diff --name-only)", &["pytest ***"]),
        ("python - <<'END'\nprint('(((((((((((')\nEND\npytest", &["pytest"]),
    ] {
        let found: Vec<_> =
            runs(line, Ending::Unknown, "").iter().map(|run| run.command()).collect();
        assert_eq!(found, expected, "{line}");
    }
}

#[test]
fn a_project_adds_its_own_checks() {
    let mut table = Table::default();
    table.add("./scripts/ci fast", Kind::Test);
    assert!(Plan::of(&table, "scripts/ci fast --all").is_some());
    assert!(Plan::of(&table, "./scripts/ci deploy").is_none());
}
