//! Tells whether a command is a check, and of what kind.

mod call;
mod names;
mod rows;

use call::Call;

use crate::Kind;

/// How much stands between a command and the tool that checks.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Runner {
    Tool,
    /// It may run several tools, so one's summary is not the last word.
    Script,
    /// It goes on after a part fails, so the bad news need not come last.
    FanOut,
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
    pub(crate) fn may_match(&self, line: &str) -> bool {
        let built_in = (rows::CHECKS.iter().map(|(row, _)| *row))
            .chain(rows::SCRIPT_RUNNERS.iter().copied())
            .chain(rows::TARGET_RUNNERS.iter().map(|(row, _)| *row))
            .chain(["tox|nox"])
            .flat_map(|row| row.split(' ').next().unwrap_or(row).split('|'));
        let own = self.own.iter().map(|(words, _)| words[0].trim_start_matches("./"));
        built_in.chain(own).any(|name| line.contains(name))
    }

    pub(crate) fn look_up(&self, mut words: &[String]) -> Option<(Kind, Runner)> {
        loop {
            let call = Call::new(words)?;
            if rows::IDLE.iter().any(|row| call.after(row).is_some()) {
                return None;
            }
            let fans_out = rows::FAN_OUT.iter().any(|row| call.after(row).is_some());
            let found = |kind, runner| Some((kind, if fans_out { Runner::FanOut } else { runner }));
            if let Some(kind) = self.own_kind(words) {
                return found(kind, Runner::Script);
            }
            if let Some(kind) = listed(&call) {
                return found(kind, Runner::Tool);
            }
            let wrapped = rows::WRAPPERS.iter().find_map(|(row, own)| Some(call.after(row)? + own));
            // `pdm run pytest` starts a tool, and `pdm run test` a script.
            let bare = call.after("pdm|hatch|pixi run").is_some() && call.operands().count() == 2;
            match wrapped.filter(|_| !(bare && names::kind_of(&call).is_some())) {
                // To Python, what follows `-c` is code and names no tool.
                Some(operand) if call.is("python|py") && call.follows("-c", operand) => {
                    return None;
                }
                Some(operand) => words = call.starting_at(operand),
                None => match names::kind_of(&call) {
                    Some(kind) => return found(kind, Runner::Script),
                    // These run a package's binary when no script has its name.
                    None if call.is("pnpm|yarn|bun") => {
                        words = call.starting_at(call.after("* run").unwrap_or(0));
                    }
                    None => return None,
                },
            }
        }
    }

    fn own_kind(&self, words: &[String]) -> Option<Kind> {
        let same =
            |(a, b): (&String, &String)| a.trim_start_matches("./") == b.trim_start_matches("./");
        self.own
            .iter()
            .filter(|(own, _)| own.len() <= words.len() && own.iter().zip(words).all(same))
            .max_by_key(|(own, _)| own.len())
            .map(|(_, kind)| *kind)
    }
}

fn listed(call: &Call<'_>) -> Option<Kind> {
    rows::CHECKS.iter().find(|(row, _)| call.after(row).is_some()).map(|(_, kind)| *kind)
}
