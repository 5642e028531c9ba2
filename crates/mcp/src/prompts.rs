//! The three things that people ask most. A prompt holds only what its own user typed.

use serde_json::{Map, Value, json};
use tools::Address;

struct Prompt {
    name: &'static str,
    title: &'static str,
    description: &'static str,
    /// Its name and what it is.
    argument: Option<(&'static str, &'static str)>,
    text: fn(Address, Option<&str>) -> String,
}

const PROMPTS: [Prompt; 3] = [
    Prompt {
        name: "plan",
        title: "Plan this",
        description: "Break a goal into tasks on the list",
        argument: Some(("goal", "What to plan. Left out, what this chat is about.")),
        text: plan,
    },
    Prompt {
        name: "needs_me",
        title: "What needs me",
        description: "What waits for you, is due or failed its checks",
        argument: None,
        text: needs_me,
    },
    Prompt {
        name: "week",
        title: "Report on the week",
        description: "What was done, what failed and what is in hand",
        argument: Some(("since", "Such as monday, 14d or a date. Left out, monday.")),
        text: week,
    },
];

/// The `prompts` of a `prompts/list` result.
pub fn list() -> Value {
    let listed = |Prompt { name, title, description, argument, .. }: &Prompt| {
        let arguments = argument
            .map(|(name, about)| json!({ "name": name, "description": about, "required": false }));
        json!({ "name": name, "title": title, "description": description, "arguments": Vec::from_iter(arguments) })
    };
    PROMPTS.iter().map(listed).collect()
}

/// What the user is to say, or else the names that there are.
pub fn text(
    name: &str,
    address: Address,
    arguments: &Map<String, Value>,
) -> Result<String, String> {
    let prompt = PROMPTS.iter().find(|prompt| prompt.name == name);
    let prompt = prompt.ok_or_else(|| PROMPTS.map(|prompt| prompt.name).join(", "))?;
    let given = prompt.argument.and_then(|(name, _)| arguments.get(name)?.as_str());
    Ok((prompt.text)(address, given.map(str::trim).filter(|given| !given.is_empty())))
}

fn plan(_: Address, goal: Option<&str>) -> String {
    format!(
        "Plan this in Crewlist. Look with list first, so that you double nothing. Then add it all with one \
         import of items: tasks that one session can finish, each with a note that says when it is done, and \
         needs where order matters. Add a question, with options, for each choice that is mine, and a request \
         for each chore that takes a person. Set start or due only where I gave a date. Begin no task yet.\n\n\
         The goal: {}",
        goal.unwrap_or("what we have been talking about")
    )
}

fn needs_me(address: Address, _: Option<&str>) -> String {
    let look = match address {
        Address::Account => "Call Crewlist's projects tool",
        Address::Project => "Call Crewlist's list tool, and again with status: review",
    };
    format!(
        "{look}. Tell me what needs me, the most pressing first: questions with their options, requests, what \
         is overdue, and work that failed its checks. Answer nothing in my place."
    )
}

fn week(_: Address, since: Option<&str>) -> String {
    format!(
        "Call Crewlist's list tool with since: {}, and nothing else. Write me a short report: what was done \
         and by whom, what failed its checks or has none, what is in hand, and what was decided. Say that \
         checks passed only where the reply does.",
        json!(since.unwrap_or("monday"))
    )
}
