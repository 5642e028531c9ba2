//! Tells whether a command is a check, and of what kind.

mod call;
mod names;
mod rows;

use self::call::Call;
pub use self::call::{base_name, either};
pub use self::names::{is_common_name, kind_of_name};

use crate::Kind;

/// How much stands between a command and the tool that checks.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Runner {
    Tool,
    /// It may run several tools, so one's summary is not the last word.
    Script,
    /// It goes on after a part fails, so the bad news need not come last.
    FanOut,
}

/// A command that is a check. The numbers are positions among its words.
#[derive(Clone, Debug)]
pub struct Match {
    pub kind: Kind,
    pub runner: Runner,
    /// The tool or the runner of scripts, without its folder or version. Empty for a project's own.
    pub program: String,
    /// The programs around it, with their subcommands.
    pub wrappers: Vec<usize>,
    /// Its program, then its subcommands.
    pub name: Vec<usize>,
    /// The scripts or targets that it runs.
    pub scripts: Vec<usize>,
}

/// The built-in checks, and a project's own.
#[derive(Clone, Debug, Default)]
pub struct Table {
    own: Vec<(Vec<String>, Kind)>,
}

impl Table {
    /// Makes every command that starts with the words of `command` a check.
    pub fn add(&mut self, command: &str, kind: Kind) {
        let words: Vec<String> = command.split_whitespace().map(str::to_owned).collect();
        if !words.is_empty() {
            self.own.push((words, kind));
        }
    }

    /// A quick test that lets most commands go unparsed. It errs towards yes.
    pub fn may_match(&self, line: &str) -> bool {
        let built_in = (rows::CHECKS.iter().map(|(row, _)| *row))
            .chain(rows::SCRIPT_RUNNERS.iter().copied())
            .chain(rows::TARGET_RUNNERS.iter().map(|(row, _)| *row))
            .chain(["tox|nox"])
            .flat_map(|row| row.split(' ').next().unwrap_or(row).split('|'));
        let own = self.own.iter().map(|(words, _)| words[0].trim_start_matches("./"));
        built_in.chain(own).any(|name| line.contains(name))
    }

    pub fn look_up(&self, all: &[String]) -> Option<Match> {
        let (mut words, mut wrappers) = (all, Vec::new());
        loop {
            let call = Call::new(words)?;
            if rows::IDLE.iter().any(|row| call.after(row).is_some()) {
                return None;
            }
            let start = all.len() - words.len();
            let at = |operands: &[usize]| operands.iter().map(|index| start + index).collect();
            let leading = |operands: usize| at(&[&[0], &call.positions()[..operands]].concat());
            let fans_out = rows::FAN_OUT.iter().any(|row| call.after(row).is_some());
            let found = |kind, runner, name: Vec<usize>, scripts: Vec<usize>| Match {
                kind,
                runner: if fans_out { Runner::FanOut } else { runner },
                program: call.program().to_owned(),
                wrappers: wrappers.clone(),
                name,
                scripts,
            };
            if let Some((length, kind)) = self.own_kind(words) {
                let own = found(kind, Runner::Script, (start..start + length).collect(), vec![]);
                return Some(Match { program: String::new(), ..own });
            }
            if let Some((operands, kind)) = listed(&call) {
                return Some(found(kind, Runner::Tool, leading(operands), Vec::new()));
            }
            let wrapped =
                rows::WRAPPERS.iter().find_map(|(row, own)| Some((call.after(row)?, own)));
            // `pdm run pytest` starts a tool, and `pdm run test` a script.
            let bare = call.after("pdm|hatch|pixi run").is_some() && call.operands().count() == 2;
            let (known, own) = match wrapped.filter(|_| !(bare && names::kind_of(&call).is_some()))
            {
                // To Python, what follows `-c` is code and names no tool.
                Some((known, _)) if call.is("python|py") && call.follows("-c", known) => {
                    return None;
                }
                Some((known, own)) => (known, *own),
                None => match names::kind_of(&call) {
                    Some(kind) => {
                        let (known, scripts) = names::split(&call);
                        return Some(found(kind, Runner::Script, leading(known), at(scripts)));
                    }
                    // These run a package's binary when no script has its name.
                    None if call.is("pnpm|yarn|bun") => (call.after("* run").unwrap_or(0), 0),
                    None => return None,
                },
            };
            wrappers.extend(leading(known));
            words = call.starting_at(known + own);
        }
    }

    /// The longest of the project's own checks that `words` start with: its length and kind.
    fn own_kind(&self, words: &[String]) -> Option<(usize, Kind)> {
        let same =
            |(a, b): (&String, &String)| a.trim_start_matches("./") == b.trim_start_matches("./");
        self.own
            .iter()
            .filter(|(own, _)| own.len() <= words.len() && own.iter().zip(words).all(same))
            .map(|(own, kind)| (own.len(), *kind))
            .max_by_key(|(length, _)| *length)
    }
}

fn listed(call: &Call<'_>) -> Option<(usize, Kind)> {
    rows::CHECKS.iter().find_map(|(row, kind)| Some((call.after(row)?, *kind)))
}

/// Whether the built-in table has this word.
pub fn is_known_word(word: &str) -> bool {
    let rows = (rows::CHECKS.iter().map(|(row, _)| *row))
        .chain(rows::SCRIPT_RUNNERS.iter().copied())
        .chain(rows::TARGET_RUNNERS.iter().map(|(row, _)| *row))
        .chain(["tox|nox|script"]);
    is_common_name(word) || rows.flat_map(|row| row.split([' ', '|'])).any(|known| known == word)
}
