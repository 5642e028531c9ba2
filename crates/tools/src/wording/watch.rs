//! What the program saw, in words: evidence, branches and shared files.

use evidence::{Evidence, GitState, PullRequest, Verdict};
use lists::{Branch, Editor, Item, Proof, SessionId, Time};

use super::names;
use crate::quote::inline;

const TEXT: usize = 300;
const PATH: usize = 120;
const MOST_FILES: usize = 20;

/// `done on feat/dark, pushed`
pub fn branch(branch: &Branch) -> String {
    branch.state.words(&names::name(&branch.name))
}

/// The lines of an item in full that tell of its tick.
pub fn proof(item: &Item, proof: Option<&Proof>) -> Vec<String> {
    let mut lines: Vec<_> =
        item.branch().map(|on| format!("Git: {}", branch(on))).into_iter().collect();
    let Some(proof) = proof else { return lines };
    let redone = proof.redone.as_deref().map(names::name);
    lines.extend(redone.map(|lost| format!("Redone after {lost} was deleted unmerged.")));
    match &proof.evidence {
        Some(seen) => {
            let how = if item.came_in_done() {
                "imported"
            } else {
                "reported by the agent's own computer"
            };
            lines.push(format!("Evidence, as {how}: {}", seen.verdict().title()));
            lines.extend(evidence(seen).into_iter().map(|line| format!("  {line}")));
        }
        None => lines.push(format!("Evidence: {}.", Verdict::NothingReported.title())),
    }
    lines
}

fn evidence(evidence: &Evidence) -> Vec<String> {
    let check = |line: &evidence::Line| {
        let count = line.counting_line.iter().map(|count| format!(" ({})", inline(count, TEXT)));
        format!("{}: {}{}", inline(&line.command, TEXT), line.words(), count.collect::<String>())
    };
    let mut lines: Vec<_> = evidence.lines.iter().map(check).collect();
    lines.extend(evidence.doubt().map(str::to_owned));
    for (heading, files) in [
        ("Files changed", &evidence.files),
        ("Changed after the last passing check", &evidence.changed_after_pass),
    ] {
        let named = names::some(files.iter().map(|path| inline(path, PATH)), MOST_FILES);
        lines.extend((!files.is_empty()).then(|| format!("{heading}: {named}")));
    }
    let pull = evidence.pull_request.as_ref();
    lines.extend(pull.map(|pull| format!("Pull request #{}: {}", pull.number, pull_state(pull))));
    lines
}

pub fn pull_state(pull: &PullRequest) -> String {
    inline(&pull.words(), TEXT)
}

pub fn git_event(item: &str, on: &Branch) -> String {
    let name = names::name(&on.name);
    match on.state {
        GitState::OnBranch => format!("{item} is now done on {name}"),
        GitState::Pushed => format!("{name} was pushed, with the work of {item}"),
        GitState::Merged => format!("{item} is now done for everyone"),
        GitState::Lost => format!(
            "{item} no longer counts as done: {name} was deleted unmerged. A person can accept it \
             on the board; to redo it, tick with done: false."
        ),
    }
}

/// Tells `me` of the other editor, and anyone else of both.
pub fn same_file(path: &str, editors: &[Editor; 2], now: Time, me: Option<SessionId>) -> String {
    let path = inline(path, PATH);
    let Some(mine) = editors.iter().position(|editor| Some(editor.agent.session) == me) else {
        let [first, second] = editors.each_ref().map(|editor| names::agent(&editor.agent));
        return format!("{first} and {second} both edited {path}");
    };
    let Editor { agent, task, at } = &editors[1 - mine];
    let task = task.iter().map(|task| format!(", for {} {}", task.key, names::title(&task.title)));
    let when = match (now - *at).num_minutes() {
        ..=0 => "just now".to_owned(),
        minutes => format!("{} ago", names::counted(minutes, "minute")),
    };
    format!(
        "Same file: {} also edited {path} {when}{}. To agree who changes what: message, to: {}",
        names::agent_at_work(agent),
        task.collect::<String>(),
        agent.session
    )
}
