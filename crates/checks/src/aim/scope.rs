//! Sorts a check's arguments by what they do to its scope.

use super::arguments::Argument;
use super::flags::{self, Meaning};
use super::{split_operand, workspace};
use evidence::manifest_over;
use evidence::table::base_name;
use evidence::table::{Match, Runner, either};
use evidence::wire::MAX_PATHS;
use evidence::{Depth, Repository, Scope, Target, Toolchain};

/// What a check's arguments chose, still in the user's words.
#[derive(Default)]
pub(super) struct Choices {
    program: String,
    runner: Vec<String>,
    toolchain: Option<Toolchain>,
    folder: String,
    /// The folders of the packages that were picked.
    packages: Vec<String>,
    everything: bool,
    paths: Vec<String>,
    /// An operand is no path, so the paths are not all that ran.
    has_names: bool,
    filter: Vec<String>,
    extras: Vec<String>,
    /// Flags and operands that we don't know.
    setting: Vec<String>,
    /// The same for what is around the tool: variables, wrappers, a package that was not found.
    surroundings: Vec<String>,
    vague: bool,
}

impl Choices {
    pub fn read(
        arguments: &[Argument],
        variables: &[String],
        matched: &Match,
        folder: &str,
        repository: &dyn Repository,
    ) -> Self {
        let mut choices = Self {
            program: matched.program.clone(),
            toolchain: Toolchain::of_program(&matched.program),
            folder: folder.to_owned(),
            surroundings: variables
                .iter()
                .filter(|it| !flags::is_neutral_variable(it))
                .cloned()
                .collect(),
            ..Self::default()
        };
        let (mut wrappers, mut may_be_value) = (matched.wrappers.len(), false);
        for argument in arguments {
            match *argument {
                Argument::Name(_) if wrappers > 0 => wrappers -= 1,
                Argument::Name(word) | Argument::Script(word) => choices.name(word),
                Argument::Outer(word) => choices.surroundings.push(word.to_owned()),
                Argument::Operand(word) if choices.runner == ["script", "workspace"] => {
                    choices.pick(word, repository);
                }
                Argument::Operand(word) if may_be_value => {
                    choices.setting.push(word.to_owned());
                    choices.paths.extend(repository.find(folder, word));
                }
                Argument::Operand(word) => choices.aim_at(word, matched, repository),
                Argument::Flag { name, known, value } => {
                    let value = value.map(|(_, value)| value).unwrap_or_default();
                    choices.flag(name, known.map(|flag| flag.meaning), value, repository);
                }
            }
            may_be_value = matches!(argument, Argument::Flag { known: None, value: None, .. });
        }
        choices
    }

    /// Adds to the runner's name, which is the same for all the ways to spell it.
    fn name(&mut self, word: &str) {
        let word = match word {
            _ if self.program.is_empty() => base_name(word),
            _ if self.runner.is_empty() => match self.program.as_str() {
                "npm" | "pnpm" | "yarn" => "script",
                "py.test" => "pytest",
                program => program,
            },
            "run" | "run-script" | "r" => return,
            "t" => "test",
            word => word,
        };
        self.runner.push(word.to_owned());
    }

    fn flag(
        &mut self,
        name: &str,
        meaning: Option<Meaning>,
        value: &str,
        repository: &dyn Repository,
    ) {
        let words = format!("{name} {value}");
        match meaning {
            Some(Meaning::Neutral | Meaning::Folder) => return,
            Some(Meaning::Everything) => self.everything = true,
            Some(Meaning::Package) => self.pick(value, repository),
            Some(Meaning::Narrows) => self.filter.push(words),
            Some(Meaning::Widens) => self.extras.push(words.replace(' ', "")),
            Some(Meaning::Alters) | None => self.setting.push(words),
        }
        self.vague |= is_expanded(value) && meaning == Some(Meaning::Narrows);
    }

    fn pick(&mut self, name: &str, repository: &dyn Repository) {
        self.runner.retain(|word| word != "workspace");
        match workspace::package(&self.program, name, &self.folder, repository) {
            Some(folder) => self.packages.push(folder),
            None => self.surroundings.push(format!("package {name}")),
        }
        self.vague |= is_expanded(name);
    }

    fn aim_at(&mut self, word: &str, matched: &Match, repository: &dyn Repository) {
        let (path, rest) = split_operand(word);
        let found = repository.find(&self.folder, path).filter(|_| self.program != "cargo");
        self.vague |= is_expanded(word);
        match (found, rest) {
            _ if either("run|discover", word) => {}
            // To Go a folder is one package, without those beneath it.
            (Some(path), "") if self.program == "go" => self.paths.push(format!("{path}/.")),
            (Some(path), "" | "/...") => self.paths.push(path),
            (Some(path), _) => {
                self.filter.push(format!("{path}{rest}"));
                self.paths.push(path);
            }
            // A script may take it for another suite, and so does cargo a `+toolchain`.
            (None, _) if matched.runner != Runner::Tool || word.starts_with('+') => {
                self.setting.push(word.to_owned());
            }
            (None, _) => {
                self.filter.push(word.to_owned());
                self.has_names = true;
            }
        }
    }

    /// Where it runs, unless it runs in several packages.
    pub fn only_folder(&self) -> Option<&str> {
        match &self.packages[..] {
            _ if self.everything => None,
            [] => Some(&self.folder),
            [only] => Some(only),
            _ => None,
        }
    }

    /// For a script that may test any toolchain's code.
    pub fn run_anything(&mut self, anything: bool) {
        self.toolchain = self.toolchain.filter(|_| !anything);
    }

    /// For a script that runs `tool` with the script's arguments, and perhaps `more` beside it.
    pub fn become_tool(&mut self, mut tool: Self, more: bool) {
        tool.surroundings.append(&mut self.surroundings);
        tool.extras.extend(more.then(|| self.runner.join(" ")));
        tool.vague |= self.vague;
        *self = tool;
    }

    pub fn into_scope(mut self, repository: &dyn Repository) -> Scope {
        if self.has_names || self.paths.len() > MAX_PATHS {
            self.filter.append(&mut self.paths);
        }
        let (paths, depth) = self.reach(repository);
        let target = |path: String| {
            let package = manifest_over(&path, self.toolchain, repository).unwrap_or_default();
            Target { path, package }
        };
        let sealed =
            |words: &[String]| (!words.is_empty()).then(|| repository.seal(&format!("{words:?}")));
        Scope {
            repository: repository.name(),
            runner: fingerprint(&self.runner.join(" "), repository),
            toolchain: self.toolchain,
            targets: paths.into_iter().map(target).collect(),
            depth,
            filter: sealed(&self.filter),
            extras: self.extras.iter().map(|extra| fingerprint(extra, repository)).collect(),
            setting: sealed(&[self.surroundings.clone(), self.setting.clone()].concat()),
            vague: self.vague,
            folder: self.folder.clone(),
        }
    }

    fn reach(&self, repository: &dyn Repository) -> (Vec<String>, Depth) {
        let folder = &self.folder;
        if self.program == "cargo" && self.packages.is_empty() {
            let (root, depth) = workspace::cargo_root(folder, self.everything, repository);
            return (vec![root], depth);
        }
        let depth = if self.everything { Depth::All } else { Depth::Unknown };
        match (&self.packages[..], &self.paths[..]) {
            ([], []) if self.program == "go" && !self.has_names => {
                (vec![format!("{folder}/.")], Depth::Own)
            }
            ([], []) => (vec![folder.clone()], depth),
            ([], paths) if self.program == "go" => (paths.to_vec(), Depth::Own),
            ([], paths) => (paths.to_vec(), depth),
            (packages, []) => (packages.to_vec(), Depth::Own),
            (_, paths) => (paths.to_vec(), Depth::Own),
        }
    }
}

fn is_expanded(word: &str) -> bool {
    word.contains('`') || word.split('$').skip(1).any(|rest| !rest.is_empty())
}

/// The text itself where it is the table's own words, so that another computer's run matches.
fn fingerprint(text: &str, repository: &dyn Repository) -> String {
    match text.split(' ').all(|word| evidence::table::is_known_word(word) || flags::is_known(word))
    {
        true => text.to_owned(),
        false => repository.seal(text),
    }
}
