//! What starts a round: fixed words and a key. All that people wrote comes through the tools.

use lists::Key;
use lists::run::Why;

pub fn of(task: Key, why: Option<&Why>, is_resumed: bool) -> String {
    let brief = format!(
        "You work unattended on the Crewlist task {task}, in a git worktree and on a branch of its own. \
         Call claim with the key {task} to read it. Do the work, run the checks, commit if you may, and tick it. \
         Stay on this branch, and neither push nor merge. Take no other task. \
         If you need a person's decision, or something that you are not allowed to do, add a question or \
         request and end your turn: you will be resumed with the answer."
    );
    let next = match why {
        Some(Why::CheckFailed) => format!(
            "A check has failed on {task}. Call list with its key to see which. If it is ticked, open it \
             again by tick with done false. Mend it, run the checks, and tick it."
        ),
        _ if !is_resumed => return brief,
        Some(Why::Answered) => format!(
            "There is an answer for you, which may overturn what you assumed. Call news to hear it, and \
             go on with {task}. If ticked work has to change, open it again first."
        ),
        Some(Why::Reopened) => format!(
            "{task} was opened again. Call claim with its key to read why, do what it takes, and tick it."
        ),
        Some(Why::NoTick) => format!(
            "You ended your turn, and {task} is not ticked. Finish and tick it, or add a question that says \
             what stops you."
        ),
        Some(Why::Stalled) => format!(
            "You were stopped after a long silence. Run nothing that waits for input, and go on with {task}."
        ),
        _ => format!(
            "Call news, and list with the key {task}, to see how things stand. Then go on with it."
        ),
    };
    if is_resumed { next } else { format!("{brief}\n\n{next}") }
}
