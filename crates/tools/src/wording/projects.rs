//! The account's address: the caller's projects, and choosing among them.

use lists::{Key, Letter, List, Mention, Refusal, limits};

use super::{
    Reply, names,
    room::{fit, size, total},
};
use crate::quote::quoted;

#[derive(Clone, Debug)]
pub struct ProjectSummary {
    /// `org/project`
    pub path: String,
    pub name: String,
    pub read_only: bool,
    /// The one that the session last used.
    pub current: bool,
    pub lists: Vec<List>,
}

const NO_PROJECT: &str = "You are on no project yet. Start one with new_project.";

/// The answer of `projects`, under the lines that `today` fits into the room that it is given.
/// If not all fit, those in which something waits for a person go first.
pub fn projects(
    today: impl FnOnce(usize) -> Vec<String>,
    mut projects: Vec<ProjectSummary>,
) -> Reply {
    const ROOM: usize = limits::REPLY - 4_000;
    if projects.is_empty() {
        return Reply::answer(NO_PROJECT.into());
    }
    projects.sort_by(|a, b| a.path.cmp(&b.path));
    let mut projects = Vec::from_iter(projects.iter().map(|project| (project, summary(project))));
    if projects.iter().map(|(_, line)| size(line)).sum::<usize>() > ROOM {
        projects.sort_by_cached_key(|(project, _)| {
            let open = || project.lists.iter().filter(|list| list.open > 0);
            let asks = open().any(|list| list.letter.kind() != lists::Kind::Task);
            (!project.current, !asks, open().next().is_none())
        });
    }
    let lines = fit(projects.into_iter().map(|(_, line)| line).collect(), ROOM, |left| {
        format!("And {left} more, which the human can see on the board.")
    });
    // Twenty projects and their day fit 3 KB together.
    let today = today(2_600_usize.saturating_sub(total(&lines)).clamp(1_000, 1_600)).join("\n");
    let lines = lines.join("\n");
    Reply::answer(format!(
        "{today}\nYour projects:\n{lines}\nTo work in one, call list with project."
    ))
}

fn summary(project: &ProjectSummary) -> String {
    let open = |wanted: &dyn Fn(Letter) -> bool| -> i32 {
        project.lists.iter().filter(|list| wanted(list.letter)).map(|list| list.open).sum()
    };
    let tasks = open(&|letter| letter.kind() == lists::Kind::Task);
    let mut parts = vec![
        format!("  {}", project.path),
        quoted(&project.name, 100),
        names::counted(tasks, "open task"),
    ];
    let for_people = [(Letter::REQUESTS, "request"), (Letter::QUESTIONS, "question")];
    let for_people = for_people.map(|(list, noun)| (open(&|letter| letter == list), noun));
    let waiting = for_people.iter().filter(|(count, _)| *count > 0);
    let waiting: Vec<_> = waiting.map(|(count, noun)| names::counted(*count, noun)).collect();
    parts.extend((!waiting.is_empty()).then(|| format!("{} for the human", waiting.join(" and "))));
    parts.extend(project.read_only.then(|| "(read-only)".into()));
    parts.extend(project.current.then(|| "(current)".into()));
    parts.join("  ")
}

/// The answer of `new_project`. A shared session does not remember its project.
pub fn project_started(path: &str, public_url: &str, remembered: bool) -> Reply {
    let from_now = match remembered {
        true => "Your calls now go there.".into(),
        false => format!("Pass project: {path} on your calls."),
    };
    Reply::answer(format!(
        "Started {path}. {from_now} Begin with add or import.\nIts board: {public_url}{}",
        addresses::project_page(path, "")
    ))
}

/// `keys` has each item as it was, with its key in `project`.
pub fn transferred(keys: &[(Mention, Key)], subtasks: usize, project: &str) -> String {
    let each =
        names::some(keys.iter().map(|(was, key)| format!("{} is now {key}", was.key.key)), 100);
    let with = match subtasks {
        0 => String::new(),
        _ => format!(", with {}", names::counted(subtasks, "subtask")),
    };
    format!("Moved to {project}{with}: {each}.")
}

/// For a call that could be meant for any of `choices`.
pub fn which_project(choices: &[String]) -> Refusal {
    Refusal::Invalid(match choices {
        [] => NO_PROJECT.into(),
        _ => format!("Say which project, with project: one of {}.", listed(choices)),
    })
}

/// The same for a project that does not exist and one that the caller is not on.
pub fn no_such_project(asked: &str, choices: &[String]) -> Refusal {
    let next = match choices {
        [] => NO_PROJECT.into(),
        _ => format!("Yours: {}.", listed(choices)),
    };
    Refusal::Invalid(format!("You have no project called {}. {next}", quoted(asked, 140)))
}

fn listed(paths: &[String]) -> String {
    let all = if paths.len() > 20 { " (projects shows all)" } else { "" };
    format!("{}{all}", names::some(paths.iter().cloned(), 20))
}
