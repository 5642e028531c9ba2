//! Reads a check's words: what it was aimed at, and which of them may be sent.

mod arguments;
mod flags;
mod mask;
mod scope;
mod workspace;

use self::arguments::Argument;
pub(crate) use self::arguments::moves;
use self::mask::Mask;
use self::scope::Choices;
use crate::programs::{does_nothing, is_unknown};
use crate::shell::{self, Step};
use evidence::table::{Match, either};
use evidence::{Kind, Repository, Scope, Site, Table};

pub(crate) struct Aim {
    /// Masked.
    pub command: String,
    pub kind: Kind,
    pub scope: Scope,
}

impl Aim {
    /// `None` for a script that turns out to check nothing.
    pub fn of(step: &Step, matched: &Match, site: &Site) -> Option<Self> {
        let (repository, folder) = (&*site.repository, site.folder.as_deref().unwrap_or_default());
        let arguments = arguments::split(&step.words, matched);
        let command = Mask { repository, folder, matched }.command(&arguments);
        let mut choices = Choices::read(&arguments, &step.variables, matched, folder, repository);
        let mut kind = matched.kind;
        if let Some(script) = package_script(&arguments, matched, &choices, repository) {
            let steps = shell::steps(&script.line);
            if !steps.is_empty() && steps.iter().all(does_nothing) {
                return None;
            }
            see_through(&script, &steps, &arguments, (&mut kind, &mut choices), repository);
        }
        let mut scope = choices.into_scope(repository);
        if site.folder.is_none() {
            // Nothing is known to cover it, and it is not known to have been here.
            scope.setting = Some(repository.seal(&format!("{:?}", step.moves)));
            (scope.vague, scope.targets) = (true, Vec::new());
        }
        Some(Self { command, kind, scope })
    }
}

/// An operand's path, and what follows it: a test's name, a line, or Go's `/...`.
fn split_operand(word: &str) -> (&str, &str) {
    word.split_at(
        word.find(':').or_else(|| word.strip_suffix("/...").map(str::len)).unwrap_or(word.len()),
    )
}

fn package_script(
    arguments: &[Argument],
    matched: &Match,
    choices: &Choices,
    repository: &dyn Repository,
) -> Option<workspace::Script> {
    let name = arguments.iter().find_map(|argument| match argument {
        Argument::Script(name) => Some(if *name == "t" { "test" } else { name }),
        _ => None,
    });
    let name = name.filter(|_| either("npm|pnpm|yarn|bun", &matched.program))?;
    workspace::script(name, choices.only_folder()?, repository)
}

/// Takes a script for the check that it runs, so that `npm test` covers `npx jest one.js`.
fn see_through(
    script: &workspace::Script,
    steps: &[Step],
    outer: &[Argument],
    (kind, choices): (&mut Kind, &mut Choices),
    repository: &dyn Repository,
) {
    let table = Table::default();
    let found: Vec<_> = steps.iter().map(|step| (step, table.look_up(&step.words))).collect();
    let checks = found.iter().filter_map(|(step, matched)| Some((*step, matched.as_ref()?)));
    let is_opaque = found.iter().any(|(step, matched)| matched.is_none() && is_unknown(step));
    if let Some(truly) =
        checks.clone().map(|(_, matched)| matched.kind).min().filter(|_| !is_opaque)
    {
        *kind = truly;
    }
    let own: Vec<_> = checks.filter(|(_, matched)| matched.kind == *kind).collect();
    let [(step, matched)] = own[..] else { return choices.run_anything(own.len() > 1) };
    if !step.moves.is_empty() || !matched.scripts.is_empty() {
        return choices.run_anything(true);
    }
    let passed_on = outer.iter().skip_while(|argument| !matches!(argument, Argument::Script(_)));
    let passed_on = passed_on.skip(1).filter_map(Argument::passed_on);
    let words: Vec<String> = step.words.iter().cloned().chain(passed_on.flatten()).collect();
    let arguments = arguments::split(&words, matched);
    let inner = Choices::read(&arguments, &step.variables, matched, &script.folder, repository);
    choices.become_tool(inner, steps.len() > 1 || script.has_hooks);
}
