//! What the program saw, in words: evidence, branches and shared files.

use std::collections::BTreeSet;

use evidence::{Diff, Evidence, GitState, Line, PullRequest, Tested, Verdict};
use lists::{Branch, Editor, Item, Proof, SessionId, Time};

use super::names;
use crate::quote::inline;

const TEXT: usize = 300;
const PATH: usize = 120;
const MOST_FILES: usize = 20;
const MOST_COMMITS: usize = 10;
const MOST_FAILURES: usize = 4;

/// `done on feat/dark, pushed`
pub fn branch(branch: &Branch) -> String {
    branch.state.words(&names::name(&branch.name), branch.reverted)
}

/// The lines of an item in full that tell of its tick.
pub fn proof(item: &Item, proof: Option<&Proof>) -> Vec<String> {
    let mut lines: Vec<_> =
        item.branch().map(|on| format!("Git: {}", branch(on))).into_iter().collect();
    let Some(proof) = proof else { return lines };
    lines.extend(item.branch().zip(proof.diff.as_ref()).map(|(on, diff)| changes(on, diff)));
    lines.extend(proof.redone.as_ref().map(|lost| format!("Redone after {}.", branch(lost))));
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
        None if proof.by_forge.is_some() => {}
        None => lines.push(format!("Evidence: {}.", Verdict::NothingReported.title())),
    }
    lines.extend(proof.by_forge.map(|it| format!("Evidence, from the forge: {}.", it.title())));
    lines
}

fn changes(on: &Branch, diff: &Diff) -> String {
    let ids = names::some(diff.short_ids().map(str::to_owned), MOST_COMMITS);
    let ids = if ids.is_empty() { ids } else { format!(" ({ids})") };
    let link: String = diff.link().iter().map(|link| format!(": {}", inline(link, TEXT))).collect();
    format!("Changes on {}: {}{ids}{link}", names::name(&on.name), diff.words())
}

fn check(line: &Line) -> String {
    let count = line.counting_line.iter().map(|count| format!(" ({})", inline(count, TEXT)));
    format!("{}: {}{}", inline(&line.name(), TEXT), line.words(), count.collect::<String>())
}

fn paths(files: &BTreeSet<String>) -> String {
    names::some(files.iter().map(|path| inline(path, PATH)), MOST_FILES)
}

/// What a tick's reply says of work that is not shown to pass. It is silent where no hooks ran or
/// no code changed, since there the agent may have done all that it could.
pub fn talk_back(evidence: &Evidence) -> Option<String> {
    if evidence.unwatched.is_some() || !evidence.changes_code() || evidence.incomplete {
        return None;
    }
    let name = |line: &Line| inline(&line.name(), PATH);
    let failing: Vec<_> = evidence.standing().map(name).collect();
    let unclear = evidence.lines.iter().rfind(|line| line.outcome == evidence::Outcome::Ran);
    let but = match evidence.tested() {
        _ if !failing.is_empty() => format!(
            "But a failure stands: {}. Get that to pass; if it takes a change, open the task again first.",
            names::some(failing.into_iter(), MOST_FAILURES)
        ),
        Tested::Earlier { command } => {
            format!(
                "But code has changed since {} passed. Run it again now, and it counts.",
                inline(&command, PATH)
            )
        }
        Tested::Elsewhere { folder } => {
            let place =
                if folder.is_empty() { "the root".to_owned() } else { inline(&folder, PATH) };
            format!(
                "But code changed in {place}, and no test of it was seen. Run its tests now, and they count."
            )
        }
        Tested::Never => match unclear {
            Some(line) => format!(
                "But no test was seen to pass: how {} ended is not known. Run the tests by themselves now, and they count.",
                name(line)
            ),
            None => "But no test run was seen. Run the tests now, and they count.".to_owned(),
        },
        Tested::AsTicked | Tested::Unplaced => return None,
    };
    Some(but)
}

/// What a claim's reply says of the work of those who had the task before.
pub fn left_behind(evidence: &Evidence) -> Vec<String> {
    let files = (!evidence.files.is_empty())
        .then(|| format!("Files changed so far: {}", paths(&evidence.files)));
    let failures = evidence.standing().map(|line| format!("A failure stands: {}", check(line)));
    failures.chain(files).collect()
}

fn evidence(evidence: &Evidence) -> Vec<String> {
    let mut lines: Vec<_> = evidence.lines.iter().map(check).collect();
    lines.extend(evidence.doubt().map(|doubt| inline(&doubt, 2 * TEXT)));
    for (heading, files) in [
        ("Files changed", &evidence.files),
        ("Changed after the last passing check", &evidence.changed_after_pass),
    ] {
        lines.extend((!files.is_empty()).then(|| format!("{heading}: {}", paths(files))));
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
            "{item} no longer counts as done: {}. A person can accept it on the board; to redo it, \
             tick with done: false.",
            branch(on)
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
