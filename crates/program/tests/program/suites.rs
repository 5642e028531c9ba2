//! Random sessions with real pytest, cargo and jest, against an oracle that knows which tests each
//! command runs and which of them are broken.

use std::collections::BTreeMap;
use std::path::Path;

use rand::prelude::*;

use crate::kit::{Conversation, Desk, seeds};

const TASKS: usize = 4;

/// A file of code, whose one test passes if it says `good`.
const UNITS: [(&str, &str); 8] = [
    ("py", "py/a.py"),
    ("py", "py/b.py"),
    ("rust/one", "rust/one/src/lib.rs"),
    ("rust/two", "rust/two/src/lib.rs"),
    ("api", "api/a.js"),
    ("api", "api/b.js"),
    ("web", "web/a.js"),
    ("web", "web/b.js"),
];

/// Each with the units whose tests it runs.
const COMMANDS: &[(&str, &[usize])] = &[
    ("cd py && pytest", &[0, 1]),
    ("cd py && pytest -q 2>&1 | tail -3", &[0, 1]),
    ("pytest py", &[0, 1]),
    ("cd py && pytest test_a.py", &[0]),
    ("cd py && pytest -k beta", &[1]),
    ("cd py && pytest -k nothing", &[]),
    ("cd py && pytest --deselect test_b.py::test_beta || true", &[0]),
    ("cd rust && cargo test --no-fail-fast", &[2, 3]),
    ("cd rust && cargo test -p one", &[2]),
    ("cd rust/two && cargo test", &[3]),
    ("cargo test --manifest-path rust/one/Cargo.toml 2>&1 | tail", &[2]),
    ("cd rust && cargo test nothing", &[]),
    ("cd rust && cargo check", &[]),
    ("cd api && npm test", &[4, 5]),
    ("cd api && jest a.test.js", &[4]),
    ("cd api && npm test -- -t beta", &[5]),
    ("npm --prefix web test", &[6, 7]),
    ("cd web && npm test 2>&1 | tail -8", &[6, 7]),
    ("cd web && npm test -- b.test.js", &[7]),
];

fn source(path: &str, good: bool, version: usize) -> String {
    let word = if good { "good" } else { "bad" };
    match path.rsplit('.').next() {
        Some("py") => format!("WORD = '{word}'\n{}", "#\n".repeat(version)),
        Some("js") => format!("exports.word = '{word}'; // {version}\n"),
        _ => {
            format!("#[test]\nfn is_good() {{ assert_eq!(\"{word}\", \"good\"); }} // {version}\n")
        }
    }
}

async fn monorepo() -> Desk {
    let desk = Desk::new().await;
    let (computer, tests) =
        (&desk.computer, Path::new(env!("CARGO_MANIFEST_DIR")).join("../../tests"));
    for (name, tool) in [("pytest", ".venv/bin/pytest"), ("jest", "node_modules/.bin/jest")] {
        assert!(tests.join(tool).exists(), "{name} is missing; scripts/test installs it");
        let quiet = "PYTHONDONTWRITEBYTECODE=1 TMPDIR=~";
        computer.script(name, &format!("{quiet} exec '{}' \"$@\"", tests.join(tool).display()));
    }
    let toolchain = Path::new(env!("CARGO")).parent().expect("cargo's folder").display();
    computer.script("cargo", &format!("PATH='{toolchain}':$PATH exec cargo \"$@\""));
    computer.write(".npmrc", "update-notifier=false");

    let write = |path: &str, text: &str| computer.write(&format!("pebble/{path}"), text);
    write("README.md", "");
    write("py/pyproject.toml", "");
    write("rust/Cargo.toml", "[workspace]\nresolver = \"3\"\nmembers = [\"one\", \"two\"]");
    for name in ["one", "two"] {
        let manifest =
            format!("[package]\nname = \"{name}\"\nedition = \"2024\"\n[lib]\ndoctest = false");
        write(&format!("rust/{name}/Cargo.toml"), &manifest);
    }
    for (file, test) in [("a", "alpha"), ("b", "beta")] {
        write(
            &format!("py/test_{file}.py"),
            &format!("import {file}\ndef test_{test}(): assert {file}.WORD == 'good'"),
        );
        for package in ["api", "web"] {
            write(&format!("{package}/package.json"), r#"{"scripts": {"test": "jest"}}"#);
            let text =
                format!("test('{test}', () => expect(require('./{file}').word).toBe('good'));");
            write(&format!("{package}/{file}.test.js"), &text);
        }
    }
    UNITS.iter().for_each(|(_, path)| write(path, &source(path, true, 0)));
    computer.sh("(cd rust && cargo generate-lockfile -q --offline) && git add . && git commit -qm packages").await;
    desk
}

/// What the oracle knows. A unit's state is whether it is good, and its version.
type Units = [(bool, usize); 8];

#[derive(Default)]
struct Oracle {
    changed: Vec<usize>,
    /// Seen to fail, and whether seen to pass since.
    failed: BTreeMap<usize, bool>,
    /// The runs in which all tests passed: which, and on what code.
    passes: Vec<(&'static [usize], Units)>,
}

impl Oracle {
    fn ran(&mut self, tested: &'static [usize], units: Units) {
        for &unit in tested {
            match units[unit].0 {
                true => _ = self.failed.entry(unit).and_modify(|passed| *passed = true),
                false => _ = self.failed.insert(unit, false),
            }
        }
        if !tested.is_empty() && tested.iter().all(|&unit| units[unit].0) {
            self.passes.push((tested, units));
        }
    }

    fn allows_passed(&self, now: Units) -> bool {
        let is_tested = |&changed: &usize| {
            let own = || (0..UNITS.len()).filter(|&unit| UNITS[unit].0 == UNITS[changed].0);
            self.passes.iter().any(|(tested, then)| {
                own().any(|unit| tested.contains(&unit))
                    && own().all(|unit| then[unit] == now[unit])
            })
        };
        self.passes.iter().any(|(_, then)| *then == now)
            && self.failed.iter().all(|(&unit, &passed)| passed && now[unit].0)
            && self.changed.iter().all(is_tested)
    }
}

#[tokio::test]
async fn no_task_falsely_has_checks_passed() {
    let mut tally: BTreeMap<(bool, bool), usize> = BTreeMap::new();
    for seed in seeds(3) {
        let (desk, mut random) = (monorepo().await, StdRng::seed_from_u64(seed));
        let mut agent =
            Conversation::start(&desk.computer, ["claude", "codex"][seed as usize % 2]).await;
        let (mut units, mut version, mut log) = ([(true, 0); 8], 0, vec![format!("seed {seed}")]);
        for _ in 0..TASKS {
            let key = desk.task_for(&mut agent, "Task").await;
            let mut oracle = Oracle::default();
            let mut unit = random.random_range(0..UNITS.len());
            for step in 0..random.random_range(2..8) {
                if random.random_bool(0.2) {
                    unit = random.random_range(0..UNITS.len());
                }
                let (package, path) = UNITS[unit];
                let line = match if step == 0 { 0 } else { random.random_range(0..10) } {
                    0..=2 => {
                        version += 1;
                        units[unit] = (random.random_bool(0.65), version);
                        oracle.changed.push(unit);
                        let text = source(path, units[unit].0, version);
                        if random.random() {
                            log.push(format!("edit {path} {:?}", units[unit]));
                            agent.edit(path, &text).await;
                            continue;
                        }
                        format!("cat > {path} <<'END'\n{text}END")
                    }
                    3 => "echo more >> README.md && git commit -qam work".to_owned(),
                    _ => {
                        let is_near = |(line, tested): &&(&str, &[usize])| {
                            tested.iter().any(|&it| UNITS[it].0 == package)
                                || line.contains(package)
                        };
                        let (line, tested) =
                            COMMANDS.iter().filter(is_near).choose(&mut random).expect("a command");
                        oracle.ran(tested, units);
                        (*line).to_owned()
                    }
                };
                agent.run(&line).await;
                log.push(line);
            }
            agent.tick(&key).await;
            let item = desk.item(&key).await;
            let (said, allowed) =
                (item.contains("own computer: Checks passed"), oracle.allows_passed(units));
            assert!(allowed || !said, "{item}\nafter:\n{}", log.join("\n"));
            if allowed && !said {
                println!("said less: {item}");
            }
            *tally.entry((allowed, said)).or_default() += 1;
            log.push("tick".to_owned());
        }
    }
    println!("(may say passed, said passed): {tally:?}");
    assert!(tally.contains_key(&(true, true)) && tally.contains_key(&(false, false)), "{tally:?}");
}
