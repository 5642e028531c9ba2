//! What a file is, by its path: code, prose, or what tools leave lying about.

use serde::{Deserialize, Serialize};

use crate::table::either;

/// A language with its tools. One toolchain's tests say nothing of another's package.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "snake_case")]
pub enum Toolchain {
    Rust,
    Python,
    Node,
    Go,
    Ruby,
    Jvm,
    Php,
    Elixir,
    Swift,
    Dart,
}

/// Each with the files that make a folder its package, its sources' endings, and its programs.
#[rustfmt::skip]
const TOOLCHAINS: &[(Toolchain, &str, &str, &str)] = &[
    (Toolchain::Rust, "Cargo.toml", "rs", "cargo"),
    (Toolchain::Python, "pyproject.toml|setup.py|setup.cfg|pytest.ini|tox.ini|requirements.txt", "py|pyi",
        "pytest|py.test|unittest|nose2|manage.py|django-admin|setup.py|tox|nox|hatch|ruff|mypy|pyright"),
    (Toolchain::Node, "package.json|deno.json", "js|jsx|mjs|cjs|ts|tsx|mts|cts|vue|svelte",
        "npm|pnpm|yarn|bun|deno|node|tsx|jest|vitest|mocha|ava|tap|jasmine|ng|react-scripts|tsc|eslint"),
    (Toolchain::Go, "go.mod", "go", "go|gotestsum"),
    (Toolchain::Ruby, "Gemfile", "rb", "rspec|rails|rake"),
    (Toolchain::Jvm, "pom.xml|build.gradle|build.gradle.kts|build.sbt", "java|kt|scala", "mvn|mvnw|gradle|gradlew|sbt"),
    (Toolchain::Php, "composer.json", "php", "phpunit|pest|paratest|artisan|composer"),
    (Toolchain::Elixir, "mix.exs", "ex|exs", "mix"),
    (Toolchain::Swift, "Package.swift", "swift", "swift"),
    (Toolchain::Dart, "pubspec.yaml", "dart", "dart|flutter"),
];

impl Toolchain {
    pub(crate) fn of_file(path: &str) -> Option<Self> {
        let (name, ending) = name_and_ending(path);
        let fits = |row: &&(_, _, _, _)| either(row.1, name) || either(row.2, ending);
        TOOLCHAINS.iter().find(fits).map(|row| row.0)
    }

    pub fn of_program(program: &str) -> Option<Self> {
        TOOLCHAINS.iter().find(|row| either(row.3, program)).map(|row| row.0)
    }

    /// The names of a toolchain's manifests, or of everyone's.
    pub(crate) fn manifests(toolchain: Option<Self>) -> impl Iterator<Item = &'static str> {
        let rows = TOOLCHAINS.iter().filter(move |row| toolchain.is_none_or(|it| it == row.0));
        rows.flat_map(|row| row.1.split('|'))
    }
}

const PROSE_ENDINGS: &str = "md|markdown|rst|adoc";
const PROSE_NAMES: &str = "README|CHANGELOG|CHANGES|NEWS|AUTHORS|NOTICE|COPYING|LICENSE|LICENCE";
const IN_DOCS: &str = "txt|png|jpg|jpeg|gif|svg|pdf";
/// Whatever is in these folders may be a test's input.
const TEST_DATA: &str = "test|tests|spec|__tests__|testdata|fixtures|__fixtures__|__snapshots__";

const LITTER_FOLDERS: &str = "__pycache__|.pytest_cache|.mypy_cache|.ruff_cache|.hypothesis|.tox|\
    .venv|node_modules|.nyc_output|htmlcov";
const LITTER_NAMES: &str = ".DS_Store|.coverage|coverage.xml|coverage.out|lcov.info|junit.xml|\
    nohup.out|.eslintcache|CACHEDIR.TAG|.rustc_info.json";
const LITTER_ENDINGS: &str = "pyc|swp|tsbuildinfo|profraw";
const OUTPUT_ENDINGS: &str = "txt|out|err|tmp|prof|diff";

fn name_and_ending(path: &str) -> (&str, &str) {
    let name = path.rsplit('/').next().unwrap_or(path);
    (name, name.rsplit_once('.').map_or("", |(_, ending)| ending))
}

fn is_under(folders: &str, path: &str) -> bool {
    path.rsplit('/').skip(1).any(|folder| either(folders, folder))
}

/// Whether a change to the file could change how a test ends. In doubt it could.
pub fn is_code(path: &str) -> bool {
    let (name, ending) = name_and_ending(path);
    let prose = either(PROSE_ENDINGS, ending)
        || (either("|txt", ending)
            && either(PROSE_NAMES, name.split(['.', '-']).next().unwrap_or(name)))
        || (either(IN_DOCS, ending)
            && is_under("doc|docs", path)
            && !name.contains("requirements"));
    !is_litter(path) && (!prose || is_under(TEST_DATA, path))
}

/// Whether it is a cache, a log or a build's output, which is nobody's work even if git shows it.
pub fn is_litter(path: &str) -> bool {
    let (name, ending) = name_and_ending(path);
    let built =
        |(_, rest): (&str, &str)| rest.starts_with("debug/") || rest.starts_with("release/");
    either(LITTER_NAMES, name)
        || either(LITTER_ENDINGS, ending)
        || is_under(LITTER_FOLDERS, path)
        || (ending == "log" && !is_under(TEST_DATA, path))
        || path.split_once("target/").is_some_and(built)
}

/// Whether the file is named as what a command's output is saved in.
pub fn is_output(path: &str) -> bool {
    let (name, ending) = name_and_ending(path);
    either(OUTPUT_ENDINGS, ending)
        && !["requirements", "constraints", "CMakeLists"].iter().any(|it| name.contains(it))
        && !path.contains('/')
}

/// Whether the file is named as runners expect a file of tests to be.
pub(crate) fn is_test(path: &str) -> bool {
    let (name, _) = name_and_ending(path);
    let marks = [".test.", ".spec.", "_test.", "_spec."];
    Toolchain::of_file(path).is_some()
        && (name.starts_with("test_") || marks.iter().any(|mark| name.contains(mark)))
}
