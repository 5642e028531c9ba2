//! Follows the exit code and the output of each command through the syntax around it.

use brush_parser::ast::{
    AndOr, AndOrList, Command, CompoundCommand, CompoundList, CompoundListItem, Pipeline, Program,
    SeparatorOperator, SimpleCommand,
};

use super::{Loss, SOMEWHERE, Step, parse, word};
use evidence::table::base_name;

const MOST_NESTED_SHELLS: u8 = 3;

/// What the enclosing syntax has settled for everything inside it.
#[derive(Clone, Default)]
struct Context {
    chain: usize,
    proved_by_zero: bool,
    gates: bool,
    piped: bool,
    skippable: bool,
    loss: Loss,
    repeated: bool,
    /// It may be skipped, so an option that it sets can't be counted on.
    conditional: bool,
    written_to: Option<String>,
    shells: u8,
}

#[derive(Default)]
struct Walk {
    steps: Vec<Step>,
    chains: usize,
    pipefail: bool,
    /// The line may exit 0 without going on, or a name may no longer mean its program.
    diverted: bool,
    exported: Vec<String>,
    moves: Vec<String>,
    /// For each `pushd`, how many moves came before it.
    pushed: Vec<usize>,
}

pub(super) fn program(program: &Program) -> Vec<Step> {
    let mut walk = Walk::default();
    walk.program(program, &Context { proved_by_zero: true, ..Context::default() });
    walk.steps
}

impl Walk {
    fn program(&mut self, program: &Program, outer: &Context) {
        let items: Vec<_> = program.complete_commands.iter().flat_map(|list| &list.0).collect();
        self.items(&items, outer);
    }

    fn list(&mut self, list: &CompoundList, outer: &Context) {
        self.items(&list.0.iter().collect::<Vec<_>>(), outer);
    }

    fn items(&mut self, items: &[&CompoundListItem], outer: &Context) {
        for (index, CompoundListItem(list, separator)) in items.iter().enumerate() {
            let detached = matches!(separator, SeparatorOperator::Async);
            let decides = index + 1 == items.len() && !detached;
            let context = Context {
                proved_by_zero: outer.proved_by_zero && decides,
                loss: outer.loss.max(if detached { Loss::Lines } else { Loss::Nothing }),
                conditional: outer.conditional || detached,
                ..outer.clone()
            };
            let moves = self.moves.clone();
            self.and_or(list, &context);
            if detached {
                self.moves = moves;
            }
        }
    }

    /// For the end of something that may have been skipped, with the moves from before it.
    fn doubt_moves(&mut self, before: &[String]) {
        if self.moves != before {
            self.moves.push(SOMEWHERE.to_owned());
        }
    }

    fn and_or(&mut self, list: &AndOrList, outer: &Context) {
        let rest = list.additional.iter().map(|next| match next {
            AndOr::And(pipeline) => (false, pipeline),
            AndOr::Or(pipeline) => (true, pipeline),
        });
        let pipelines: Vec<_> = [(false, &list.first)].into_iter().chain(rest).collect();
        let last_or = pipelines.iter().rposition(|(after_or, _)| *after_or);
        let mut chain = 0;
        let mut certain = self.pipefail;
        let mut certain_moves = Vec::new();
        for (index, (after_or, pipeline)) in pipelines.iter().enumerate() {
            if index == 0 || *after_or || pipelines[index - 1].0 {
                self.chains += 1;
                chain = self.chains;
            }
            let context = Context {
                chain,
                proved_by_zero: outer.proved_by_zero && last_or.is_none_or(|or| or < index),
                gates: true,
                skippable: outer.skippable || index > 0,
                conditional: outer.conditional || last_or.is_some(),
                ..outer.clone()
            };
            self.pipeline(pipeline, &context);
            if index == 0 {
                certain = self.pipefail;
                certain_moves.clone_from(&self.moves);
            } else if *after_or {
                self.doubt_moves(&certain_moves);
            }
        }
        self.doubt_moves(&certain_moves);
        // `cd web && set -o pipefail && …` sets it for certain only within its own chain.
        self.pipefail &= certain;
    }

    fn pipeline(&mut self, pipeline: &Pipeline, outer: &Context) {
        for (index, command) in pipeline.seq.iter().enumerate() {
            let later = &pipeline.seq[index + 1..];
            let decides = !pipeline.bang && (later.is_empty() || self.pipefail);
            let context = Context {
                proved_by_zero: outer.proved_by_zero && decides,
                gates: decides,
                piped: outer.piped || index > 0,
                loss: later.iter().map(loss_in).fold(outer.loss, Loss::max),
                conditional: outer.conditional || pipeline.seq.len() > 1,
                ..outer.clone()
            };
            let moves = self.moves.clone();
            match command {
                Command::Simple(simple) => self.simple(simple, context),
                Command::Compound(compound, redirects) => {
                    let redirects = redirects.iter().flat_map(|list| &list.0);
                    self.compound(compound, &context.redirected(redirects));
                }
                Command::Function(_) => self.diverted = true,
                Command::ExtendedTest(..) => self.push(vec!["test".to_owned()], context),
            }
            if pipeline.seq.len() > 1 {
                self.moves = moves;
            }
        }
    }

    fn compound(&mut self, compound: &CompoundCommand, outer: &Context) {
        let branch =
            Context { proved_by_zero: false, conditional: true, skippable: true, ..outer.clone() };
        let looped = Context { repeated: true, ..branch.clone() };
        let moves = self.moves.clone();
        match compound {
            CompoundCommand::BraceGroup(group) => return self.list(&group.list, outer),
            CompoundCommand::Subshell(subshell) => {
                let pipefail = self.pipefail;
                self.list(&subshell.list, outer);
                (self.pipefail, self.moves) = (pipefail, moves);
                return;
            }
            CompoundCommand::IfClause(clause) => {
                self.list(&clause.condition, &branch);
                self.list(&clause.then, &branch);
                for other in clause.elses.iter().flatten() {
                    self.doubt_moves(&moves);
                    other.condition.iter().for_each(|condition| self.list(condition, &branch));
                    self.list(&other.body, &branch);
                }
            }
            CompoundCommand::CaseClause(clause) => {
                for list in clause.cases.iter().filter_map(|case| case.cmd.as_ref()) {
                    self.doubt_moves(&moves);
                    self.list(list, &branch);
                }
            }
            CompoundCommand::ForClause(clause) => self.list(&clause.body.list, &looped),
            CompoundCommand::ArithmeticForClause(clause) => self.list(&clause.body.list, &looped),
            CompoundCommand::WhileClause(clause) | CompoundCommand::UntilClause(clause) => {
                self.list(&clause.0, &looped);
                self.list(&clause.1.list, &looped);
            }
            CompoundCommand::Arithmetic(_) | CompoundCommand::Coprocess(_) => {
                self.push(vec!["test".to_owned()], branch);
            }
        }
        self.doubt_moves(&moves);
    }

    fn simple(&mut self, command: &SimpleCommand, context: Context) {
        let word::Words { words, timed, variables, folder } = word::words(command);
        let (exported, moves) = (self.exported.len(), self.moves.clone());
        self.exported.extend(variables);
        self.moves.extend(folder);
        self.run(command, &words, timed, context);
        self.exported.truncate(exported);
        self.moves = moves;
        self.follow(&words);
    }

    /// Keeps what a built-in command changes for the commands after it.
    fn follow(&mut self, words: &[String]) {
        let Some((program, arguments)) = words.split_first() else { return };
        let mut operands = arguments.iter().filter(|word| *word == "-" || !word.starts_with('-'));
        match program.as_str() {
            "export" => self.exported.extend(operands.cloned()),
            "cd" => self.moves.push(operands.next().map_or("~", String::as_str).to_owned()),
            "pushd" => {
                self.pushed.push(self.moves.len());
                self.moves.push(operands.next().map_or(SOMEWHERE, String::as_str).to_owned());
            }
            "popd" => match self.pushed.pop() {
                Some(before) => self.moves.truncate(before),
                None => self.moves.push(SOMEWHERE.to_owned()),
            },
            _ => {}
        }
    }

    fn run(&mut self, command: &SimpleCommand, words: &[String], timed: bool, context: Context) {
        let mut context = context.redirected(word::redirects(command));
        if timed {
            context.loss = context.loss.max(Loss::Lines);
        }

        let texts: Vec<&str> = words.iter().map(String::as_str).collect();
        match texts.as_slice() {
            ["set", options @ ..] if options.contains(&"pipefail") => {
                self.pipefail = sets_pipefail(options) && !context.conditional;
            }
            ["exit" | "return", code] if code.parse::<u8>().is_ok_and(|code| code > 0) => {}
            ["exit" | "return" | "exec" | "trap" | "alias" | "eval", ..] => self.diverted = true,
            [shell, flags @ .., script]
                if runs_script(shell, flags) && context.shells < MOST_NESTED_SHELLS =>
            {
                if let Some(program) = parse(script) {
                    let outer = std::mem::replace(&mut self.pipefail, sets_pipefail(flags));
                    context.shells += 1;
                    self.program(&program, &context);
                    self.pipefail = outer;
                    return;
                }
            }
            _ => {}
        }
        self.push(words.to_vec(), context);
    }

    fn push(&mut self, words: Vec<String>, context: Context) {
        self.steps.push(Step {
            words,
            variables: self.exported.clone(),
            moves: self.moves.clone(),
            chain: context.chain,
            proved_by_zero: context.proved_by_zero && !self.diverted,
            gates: context.gates && !self.diverted,
            piped: context.piped,
            skippable: context.skippable,
            loss: context.loss,
            repeated: context.repeated,
            written_to: context.written_to,
        });
    }
}

impl Context {
    fn redirected<'a>(
        mut self,
        redirects: impl Iterator<Item = &'a brush_parser::ast::IoRedirect>,
    ) -> Self {
        for redirect in redirects {
            if let Some((file, appended)) = word::output_file(redirect) {
                self.written_to = Some(file);
                // The file holds earlier runs too.
                self.repeated |= appended;
            } else if word::hides_errors(redirect) {
                self.loss = self.loss.max(Loss::Lines);
            }
        }
        self
    }
}

/// `sh -c` and its like, but not `sh -n`, which only reads the script.
fn runs_script(shell: &str, flags: &[&str]) -> bool {
    let has = |flag: &str, letter| {
        flag.strip_prefix('-')
            .is_some_and(|rest| !rest.starts_with('-') && rest.contains::<char>(letter))
    };
    matches!(base_name(shell), "sh" | "bash" | "zsh" | "dash")
        && flags.last().is_some_and(|flag| has(flag, 'c'))
        && !flags.iter().any(|flag| has(flag, 'n'))
}

fn sets_pipefail(options: &[&str]) -> bool {
    options
        .windows(2)
        .rfind(|pair| pair[1] == "pipefail")
        .is_some_and(|pair| pair[0].starts_with('-'))
}

fn loss_in(filter: &Command) -> Loss {
    match filter {
        Command::Simple(simple) => Loss::in_filter(&word::words(simple).words),
        _ => Loss::Words,
    }
}
