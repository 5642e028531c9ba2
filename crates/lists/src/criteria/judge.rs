//! Holds criteria against what the program and the forge saw.

use evidence::{Ci, Evidence, Line, Outcome};

use super::{
    Criterion, Judged,
    Standing::{self, AgentsWord, CantTell, Met, Unmet},
    command::{Command, Likeness},
};
use crate::{CheckState, Pull, text};

/// A criterion is judged only if all that it says of its checks is that they pass. A pass shows
/// nothing of "`pytest` fails without the fix".
const OF_PASSING: &str = "pass passes passing passed green succeed succeeds successfully clean cleanly \
    ok work works run runs exit exits 0 zero code with without no error errors warning warnings failure \
    failures is are stay stays still must should the a all and both in on ci check checks job jobs test \
    tests suite pipeline build builds command pull request pr locally";

/// Unmet first. `pulls` are those whose checks count for the task.
pub fn judge(criteria: &[Criterion], evidence: Option<&Evidence>, pulls: &[&Pull]) -> Vec<Judged> {
    let judged = |criterion: &Criterion| {
        let (standing, proof) = match by_evidence(&criterion.text, evidence, pulls) {
            Some(found) => found,
            None if criterion.is_left_open => (Unmet, "the agent's own note leaves it open".into()),
            None => (AgentsWord, String::new()),
        };
        Judged { text: criterion.text.clone(), standing, proof }
    };
    let mut all = Vec::from_iter(criteria.iter().map(judged));
    all.sort_by_key(|judged| judged.standing);
    all
}

type Found = (Standing, String);

/// None if it names no check.
fn by_evidence(criterion: &str, evidence: Option<&Evidence>, pulls: &[&Pull]) -> Option<Found> {
    let (prose, named) = split(criterion);
    let prose = text::fold(&prose);
    let words = || prose.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
    let says = |any: &[&str]| words().any(|word| any.contains(&word));
    if !words().all(|word| OF_PASSING.split_whitespace().any(|it| it == word)) {
        return None;
    }
    let of_name = |name: &&str| {
        let by_forge = of_check(name, pulls);
        let by_program = of_commands(name, evidence.filter(|_| !says(&["ci"])));
        match (by_forge, by_program) {
            (Some(forge), Some(program)) if program.0 == Met => Some(forge.min(program)),
            (forge, program) => forge.or(program),
        }
        .or_else(|| {
            let is_of_check = says(&["ci", "check", "job", "green", "pass", "passes"]);
            is_of_check.then(|| (CantTell, format!("no check called {name} was seen")))
        })
    };
    if named.is_empty() {
        return says(&["ci", "pipeline"]).then(|| of_all_checks(pulls));
    }
    let mut found = named.iter().map(of_name).collect::<Option<Vec<_>>>()?;
    found.sort_by_key(|(standing, _)| *standing);
    let worst = found[0].0;
    let proofs = found.into_iter().filter(|it| it.0 == worst).map(|(_, proof)| proof);
    Some((worst, Vec::from_iter(proofs).join("; ")))
}

/// The words around the code spans, and those. `cargo test passes` needs no backticks.
fn split(criterion: &str) -> (String, Vec<&str>) {
    let bare = criterion.trim_end_matches('.').rsplit_once(' ').filter(|(command, verb)| {
        ["passes", "succeeds"].contains(verb)
            && !command.contains('`')
            && Command::chain(command).first().is_some_and(Command::is_bare)
    });
    if let Some((command, verb)) = bare {
        return (verb.to_owned(), vec![command]);
    }
    let parts = criterion.split('`');
    (Vec::from_iter(parts.clone().step_by(2)).join(" "), parts.skip(1).step_by(2).collect())
}

fn of_all_checks(pulls: &[&Pull]) -> Found {
    let of_pull = |pull: &&Pull| {
        let standing = match pull.ci() {
            Ci::Red { .. } => Unmet,
            Ci::Green if !pull.may_be_stale => Met,
            Ci::Green | Ci::None | Ci::Pending => CantTell,
        };
        (standing, format!("pull request #{}: {}", pull.number, pull.in_brief().words()))
    };
    pulls.iter().map(of_pull).min().unwrap_or((CantTell, "no pull request was seen".into()))
}

/// The jobs of a matrix are called `test (linux)`, and Gitea's `CI / test (push)`.
fn of_check(name: &str, pulls: &[&Pull]) -> Option<Found> {
    let is_it = |own: &str| {
        let plain = own.split(" (").next().unwrap_or(own);
        let forms = [own, plain, plain.rsplit(" / ").next().unwrap_or(plain)];
        forms.iter().any(|form| form.eq_ignore_ascii_case(name))
    };
    let checks = pulls.iter().flat_map(|pull| pull.checks.iter().map(move |check| (pull, check)));
    let found = checks.filter(|(_, check)| is_it(&check.name)).map(|(pull, check)| {
        let standing = match check.state {
            CheckState::Failed => Unmet,
            CheckState::Passed if !pull.may_be_stale => Met,
            _ => CantTell,
        };
        let state = check.state.words();
        (standing, format!("{} {state}, on pull request #{}", check.name, pull.number))
    });
    found.min()
}

/// None unless each of the commands is a known check, or was seen to run as one.
fn of_commands(line: &str, evidence: Option<&Evidence>) -> Option<Found> {
    let found = Command::chain(line).into_iter().map(|command| of_command(&command, evidence));
    found.collect::<Option<Vec<_>>>()?.into_iter().min()
}

fn of_command(command: &Command, evidence: Option<&Evidence>) -> Option<Found> {
    let likeness = |line: &Line| {
        let ran = Command::chain(&line.command);
        ran.iter().filter_map(|ran| command.likeness(ran, line.folder.as_deref())).max()
    };
    let lines = evidence.iter().flat_map(|evidence| &evidence.lines);
    let alike = Vec::from_iter(lines.filter_map(|line| Some((likeness(line)?, line))));
    let said = |line: &Line| format!("{} {}", line.name(), line.words());
    if let Some((_, line)) = alike.iter().find(|(_, line)| line.failure_stands()) {
        return Some((Unmet, said(line)));
    }
    let evidence = evidence.filter(|it| it.unwatched.is_none() || !it.lines.is_empty());
    let (Some(evidence), Some(&(likeness, line))) = (evidence, alike.iter().max_by_key(|it| it.0))
    else {
        return command.is_known.then(|| match evidence.filter(|it| !it.incomplete) {
            Some(_) => (Unmet, "it was not seen to run".into()),
            None => (CantTell, "no run of it was reported".into()),
        });
    };
    let has_changed =
        line.is_outdated || evidence.changed_after_pass.iter().any(|it| evidence::is_code(it));
    Some(match (likeness, line.outcome) {
        (Likeness::Narrower, _) => (Unmet, format!("only {} was seen to run", line.name())),
        (Likeness::Covers, Outcome::Passed) if has_changed => {
            (Unmet, format!("{} passed, but not on the code as it was ticked", line.name()))
        }
        (Likeness::Covers, Outcome::Passed) => (Met, said(line)),
        _ => (CantTell, said(line)),
    })
}
