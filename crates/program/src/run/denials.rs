//! Turns what an agent was denied into a request that names the command to allow it.

use serde_json::{Value, json};

use super::settings::Settings;

/// An agent may use these anyway, so they are not why a line was denied.
const HARMLESS: [&str; 12] = [
    "cd",
    "echo",
    "ls",
    "cat",
    "head",
    "tail",
    "grep",
    "wc",
    "true",
    "pwd",
    "git status",
    "git diff",
];

pub enum Denial {
    Command(String),
    Tool(String),
}

/// The arguments of `crewlist run allow` that would have let it through. They hold no more of a command
/// than its program and one word in lower case, so that no secret leaves the computer.
pub fn remedies(denial: &Denial, settings: &Settings) -> Vec<String> {
    let is_name =
        |word: &str| word.chars().all(|c| c.is_ascii_alphanumeric() || "._-/".contains(c));
    let line = match denial {
        Denial::Tool(name) => {
            return Vec::from_iter(is_name(name).then(|| format!("--tool {name}")));
        }
        Denial::Command(line) => line.lines().next().unwrap_or_default(),
    };
    let words = shlex::split(line).unwrap_or_default();
    let remedy = |command: &[String]| {
        let mut words = command.iter().skip_while(|word| word.contains('='));
        let program = words.next()?.trim_end_matches(';');
        let program = Some(program)
            .filter(|it| is_name(it) && !it.starts_with(['/', '-']) && it.len() < 60)?;
        let is_verb = |word: &&String| {
            (1..20).contains(&word.len()) && word.chars().all(|c| c.is_ascii_lowercase())
        };
        let rule = words
            .next()
            .filter(is_verb)
            .map_or(program.to_owned(), |verb| format!("{program} {verb}"));
        let starts =
            |allowed: &str| format!("{} ", command.join(" ")).starts_with(&format!("{allowed} "));
        let is_allowed =
            HARMLESS.into_iter().chain(settings.commands.iter().map(String::as_str)).any(starts);
        (!is_allowed).then(|| format!("'{rule}'"))
    };
    let is_joint =
        |word: &String| word.ends_with(';') || ["&&", "||", "|"].contains(&word.as_str());
    words.split_inclusive(is_joint).filter_map(remedy).collect()
}

pub fn request(task: lists::Key, computer: &str, remedies: &[String]) -> Value {
    let named =
        Vec::from_iter(remedies.iter().map(|it| it.trim_start_matches("--tool "))).join(", ");
    let lines = String::from_iter(remedies.iter().map(|it| format!("crewlist run allow {it}\n")));
    json!({
        "list": "requests",
        "title": lists::text::shorten(&format!("Allow {named} in runs on {computer}"), 150),
        "body": format!(
            "The run of {task} was denied this. `crewlist run logs {task}` shows what it tried. To allow it, \
             run this in the repository on that computer, and then mark this done:\n\n```sh\n{lines}```"
        ),
    })
}
