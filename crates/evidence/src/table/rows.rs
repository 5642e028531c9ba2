//! The commands that we know. To teach the program a tool, add a row.

use crate::Kind::{self, Build, Lint, Test, Types};

/// A program, then the subcommands and flags that make it a check. The first match counts.
/// `a|b` is either. A flag may stand anywhere; subcommands come first, in order.
pub(super) const CHECKS: &[(&str, Kind)] = &[
    ("cargo test|t|nextest --no-run", Build),
    ("cargo test|t|llvm-cov|tarpaulin", Test),
    ("cargo nextest run|r", Test),
    ("cargo insta|miri test", Test),
    ("cargo clippy|audit", Lint),
    ("cargo deny check", Lint),
    ("cargo fmt --check", Lint),
    ("cargo check|c", Types),
    ("cargo build|b|doc", Build),
    ("go test -c", Build),
    ("go test", Test),
    ("go vet", Lint),
    ("go build", Build),
    ("gotestsum", Test),
    ("golangci-lint run", Lint),
    ("staticcheck", Lint),
    ("pytest|py.test|unittest|nose2", Test),
    ("manage.py|django-admin|setup.py test", Test),
    ("ruff check", Lint),
    ("ruff format --check|--diff", Lint),
    ("black|isort --check|--check-only", Lint),
    ("flake8|pylint|bandit", Lint),
    ("pre-commit run", Lint),
    ("mypy|pyright|basedpyright", Types),
    ("ty|pyrefly check", Types),
    ("uv|poetry|hatch|pdm build", Build),
    ("hatch test", Test),
    ("jest|vitest|mocha|ava|tap|jasmine", Test),
    ("playwright|ng|bun|deno|react-scripts test", Test),
    ("cypress run", Test),
    ("node|tsx --test", Test),
    ("eslint|oxlint|stylelint|markdownlint", Lint),
    ("biome check|lint|ci", Lint),
    ("prettier --check|-c", Lint),
    ("deno|next|ng lint", Lint),
    ("deno fmt --check", Lint),
    ("deno|astro check", Types),
    ("tsc|tsgo|vue-tsc|svelte-check", Types),
    ("vite|next|ng|nuxt|astro|bun|react-scripts build", Build),
    ("rspec|cucumber", Test),
    ("rubocop|standardrb|brakeman", Lint),
    ("srb tc", Types),
    ("dotnet|swift|mix|flutter|dart|zig|stack|cabal|sbt|lein|bazel|meson|dune test", Test),
    ("zig build test", Test),
    ("dotnet|swift|flutter|zig|stack|cabal|bazel|dune build", Build),
    ("dotnet format --verify-no-changes", Lint),
    ("mix|sbt|meson compile", Build),
    ("mix credo", Lint),
    ("mix format --check-formatted", Lint),
    ("mix dialyzer", Types),
    ("flutter|dart analyze", Lint),
    ("phpunit|pest|paratest", Test),
    ("artisan test", Test),
    ("phpstan|psalm", Types),
    ("phpcs", Lint),
    ("ctest|bats", Test),
    ("cmake --build", Build),
    ("shellcheck|swiftlint|ktlint|clang-tidy|hadolint|actionlint|yamllint", Lint),
    ("terraform|tofu validate", Lint),
    ("terraform|tofu test", Test),
];

/// Subcommands and flags with which a check does not check.
pub(super) const IDLE: &[&str] = &[
    "* --help|-h|--version|--dry-run|--list|--list-tests|--listTests|--init|--showConfig",
    "* --show-config|--print-config|--show-files|--show-settings|--if-present|--exit-zero",
    "* --watch|--watchAll|--dry|--env-info|--fix-only|--add-noqa|--auto-gen-config",
    "* --generate-rcfile|--generate-baseline|--generate-configuration|--migrate-configuration",
    "* --list-suites|--list-groups|--issues-exit-code",
    "pytest|py.test --collect-only|--co|--fixtures|--markers|--setup-plan|--setup-only|-V",
    "jest --clearCache",
    "playwright|vitest --ui",
    "vitest|jasmine|mocha list|init|watch|dev|bench",
    "tsc|vue-tsc -w|--clean|--listFilesOnly|--all",
    "phpstan|swiftlint clear-result-cache|version|rules",
    "cargo llvm-cov clean|report|show-env",
    "cargo|mypy|mocha|shellcheck -V",
    "go -list|-n",
    "tsc|eslint|rspec|rubocop|make|jest|vitest -v",
    "make|gmake -n|-q|-t|-i|--just-print|--ignore-errors",
    "just|ninja|rake -n|-t|-T|-l|--show|--summary",
    "tox|nox -l|-a|--notest|--install-only",
    "tox list|config|devenv|exec|quickstart",
    "ctest -N|--show-only",
    "gradle|gradlew -m",
    "gradle|gradlew help|tasks|dependencies|dependencyInsight",
    "dotnet -t",
    "mvn|mvnw -fn|--fail-never|-Dmaven.test.failure.ignore",
    "xcodebuild -list|-version|-showBuildSettings|-showdestinations|-resolvePackageDependencies",
    "swift test list",
    "docker|podman|docker-compose -d|--detach",
];

/// What checks several packages or projects, and goes on after one has failed.
pub(super) const FAN_OUT: &[&str] = &[
    "npm --workspaces|-ws|--ws",
    "pnpm -r|--recursive|--no-bail",
    "yarn workspaces",
    "make|gmake -k|--keep-going",
    "turbo|nx|lerna|dotnet|mix",
];

/// The programs whose short flags we need to find inside a cluster, as in `docker run -itd`.
pub(super) const JOINING_FLAGS: &str = "make|gmake|docker|podman";

/// What runs another tool, and how many operands of its own come before that tool.
pub(super) const WRAPPERS: &[(&str, usize)] = &[
    ("npx|bunx|pnpx|uvx|php|c8|nyc|sail|spring", 0),
    ("npm|pnpm|yarn|bun exec|dlx|x", 0),
    ("uv|poetry|pipenv|pdm|hatch|pipx|rye|pixi|conda|coverage run", 0),
    ("op|doppler|infisical|dotenvx|devbox run", 0),
    ("direnv|rustup exec|run", 1),
    ("uv tool run", 0),
    ("bundle|mise|composer exec", 0),
    ("python|py", 0),
    ("docker|podman compose exec|run", 1),
    ("docker-compose exec|run", 1),
    ("docker|podman exec|run", 1),
];

/// What runs one script, whose name tells its kind.
pub(super) const SCRIPT_RUNNERS: &[&str] = &[
    "npm|pnpm|yarn|bun|composer|turbo|lerna|pdm|hatch|pixi|mise run|run-script",
    "deno task",
    "npm|pnpm|yarn|composer|turbo|nx|just|rails|poe",
];

/// What runs several targets, and the kind of running none.
pub(super) const TARGET_RUNNERS: &[(&str, Option<Kind>)] = &[
    ("make|gmake|ninja|xcodebuild", Some(Build)),
    ("rake", Some(Test)),
    ("mvn|mvnw|gradle|gradlew|task", None),
];

/// The words of a script's or target's name. The first match counts.
pub(super) const NAMES: &[(&str, Kind)] = &[
    ("build|compile|assemble", Build),
    ("typecheck|types|type|tsc|mypy|pyright", Types),
    ("lint|clippy|eslint|ruff|rubocop|vet|flake8|checkstyle|ktlint|detekt|analyze", Lint),
    ("test|tests|t|spec|e2e|pytest|jest|vitest|verify", Test),
    ("package", Build),
    // A bare `check` may be anything, and as a lint it can't clear a failed test.
    ("check", Lint),
];

/// Further words of a name that give nothing away.
pub(super) const COMMON_NAMES: &str = "|all|app|ci|classes|clean|client|coverage|debug|format|install|integration|release|server|unit";

/// Words of a name that make it something else, as in `test:setup` or `install-lint`.
pub(super) const NOT_NAMES: &str = "clean|setup|prepare|install|deps|db|seed|generate|gen|update|watch|\
    serve|start|stop|restart|kill|up|down|open|report|list|show|logs|shell|deploy|publish|upload|push|\
    pull|fetch|download|sync|copy|data|fixtures|env|image|help|new|create|init|reset|remove|delete|\
    destroy|teardown|migrate|codegen|record|openapi|swagger";

/// Flags whose value is the next word, so that it is not taken for a subcommand.
pub(super) const VALUED_FLAGS: &[(&str, &str)] = &[
    ("npm|npx", "--prefix|-w|--workspace|-p|--package"),
    ("pnpm|turbo", "-C|--dir|-F|--filter"),
    ("yarn|bun", "--cwd|--filter"),
    ("cargo", "--manifest-path|--config|-C|-Z|--color"),
    ("go|ninja", "-C"),
    (
        "uv|uvx|poetry|conda",
        "--with|--python|-p|--project|--directory|--group|--extra|--package|--from|--env-file|-C|-n|\
         -w|--with-requirements|--with-editable|--only-group|--no-group|--index|--name",
    ),
    ("python|py", "-W|-X"),
    ("make|gmake|just|task", "-C|-f|-d|--directory|--file|--justfile"),
    ("mvn|mvnw", "-f|-pl|-P|-s|-T"),
    ("gradle|gradlew", "-p|-x|--tests|--exclude-task"),
    (
        "xcodebuild",
        "-scheme|-project|-workspace|-destination|-configuration|-sdk|-target|-derivedDataPath",
    ),
    (
        "docker|podman|docker-compose",
        "-f|-p|-e|-v|-w|-u|--file|--env|--env-file|--volume|--workdir|--user|--name|--network|--profile|\
         --entrypoint|--platform|--mount|--publish",
    ),
];
