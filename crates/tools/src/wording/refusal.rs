//! Why a call was refused, and the way forward.

use itertools::Itertools;
use lists::{ChoiceSource, Claim, HeldNeed, Kind, Mention, ReadOnly, Refusal};

use super::names::{self, item as named};
use crate::quote::{inline, quoted};

/// The reason and the next step, as whole sentences on one line.
pub fn explain(refusal: &Refusal) -> String {
    match refusal {
        Refusal::Invalid(text) | Refusal::NotAKey { reason: text, .. } => inline(text, 3_000),
        Refusal::BadInput(input) => inline(&input.to_string(), 3_000),
        Refusal::ImportedId { id, items } => format!(
            "{} is no key here, but the id under which this was imported: {}. Call again with that \
             key.",
            quoted(id, 80),
            names::items(items)
        ),
        Refusal::TooLarge(limit) => {
            let (what, most) = (capital(limit.what), names::number(limit.most));
            format!("{what} can have at most {most} {}. {}", limit.unit, limit.instead)
        }
        Refusal::UnknownKey { key, found_in: Some(project) } => {
            format!(
                "No item here has the key {key}, but {project} has one. Call again with project: {project}."
            )
        }
        Refusal::UnknownKey { key, found_in: None } => {
            format!("No item here has the key {key}. Look for it by its words: list with find.")
        }
        Refusal::UnknownList { asked, lists } => unknown("list", asked, lists, 26),
        Refusal::UnknownSection { asked, sections } => unknown("section", asked, sections, 10),
        Refusal::UnknownView { asked, views } => unknown("view", asked, views, 20),
        Refusal::UnknownOption { asked, options } => unknown_option(asked, options),
        Refusal::Stale { item } => format!(
            "Someone else changed it since you read it: it is now {}. Read it again (list with \
             key), and redo your change with the new version if it still applies.",
            named(item)
        ),
        Refusal::Held { item, claim, instead } => held(item, claim, instead.as_ref()),
        Refusal::NotYours { item, kind, who, instead } => {
            let who = if who == "you" { "your human".into() } else { names::name(who) };
            let what = if *kind == Kind::Request { "a request for" } else { "for" };
            let (item, other) = (named(item), take_instead(instead.as_ref()));
            format!("{item} is {what} {who}. {other} If you were told to do it, pass force: true.")
        }
        Refusal::Waits { item, on, held, instead } => waits(item, on, held, instead.as_ref()),
        Refusal::Deferred { item, starts, instead } => format!(
            "{} {}. {} If you were told to do it now, pass force: true.",
            named(item),
            super::dates::deferral(*starts),
            take_instead(instead.as_ref())
        ),
        Refusal::Moved { item, to } => format!("{} {}", named(item), names::moved(to)),
        Refusal::UnheardNotes { item, notes } => format!(
            "{} is not ticked: a person wrote {} that you have not heard. Do as it says, and tick \
             again only if the work is still done.",
            named(item),
            names::counted(notes.len(), "note")
        ),
        Refusal::Declined { item, reason } => format!(
            "A person said no to {}{}. Only they can change that. If things have changed, ask anew.",
            named(item),
            reason.iter().map(|why| format!(": {}", quoted(why, 300))).collect::<String>()
        ),
        Refusal::Unconfirmed(_) => "That change has to be confirmed on the board.".into(),
        Refusal::IsQuestion { item } => format!(
            "{} is a question, and the choice is the human's. If they told you, record it with \
             answer; if nobody can be asked, use assume.",
            named(item)
        ),
        Refusal::NotAQuestion { item, kind } => format!(
            "{} is a {}, not a question. Finish it with tick, or add a note with edit.",
            named(item),
            kind.word()
        ),
        Refusal::Answered { item, choice } => {
            let next = match choice.source {
                ChoiceSource::Given => {
                    "Go on with that; only a person can change it, on the board."
                }
                _ => "Go on with that, or relay the human's new choice with answer.",
            };
            let how = if choice.source == ChoiceSource::Given { "given" } else { "relayed" };
            let (text, by) = (quoted(&choice.text, 300), names::actor(&choice.by));
            format!("{} has an answer, {how} by {by}: {text}. {next}", named(item))
        }
        Refusal::StaysWithPerson { item, kind } => format!(
            "{} is a {}, which is the human's, so an agent can't move it to another list. If there \
             is work in it for an agent, add a task.",
            named(item),
            kind.word()
        ),
        Refusal::OpenSubtasks { item, open } => format!(
            "{} has open subtasks: {}. Finish them first, or pass force: true to tick them too.",
            named(item),
            names::items(open)
        ),
        Refusal::IsLost { item, branch } => format!(
            "{} was ticked, but {}. Only a person can accept it, on the board. To redo it, open it \
             again with tick, done: false.",
            named(item),
            super::watch::branch(branch)
        ),
        Refusal::IsDone { item } => format!(
            "{} is done. Claim without a key for the next task, or open it again with tick, done: \
             false.",
            named(item)
        ),
        Refusal::IsDeleted { item } => {
            format!("{} is deleted. To bring it back, edit it with delete: false.", named(item))
        }
        Refusal::Loop { path } => format!(
            "That would make a loop, each waiting on the next: {}. Drop one of these needs, or \
             choose another parent.",
            the_loop(path)
        ),
        Refusal::BuiltInList { name } => format!(
            "{} is one of the three built-in lists, which stay as they are. Only a list of your own \
             can be changed this way.",
            quoted(name, 80)
        ),
        Refusal::ListNotEmpty { name, open } => format!(
            "The list {} has {}. Move (edit with kind), tick or delete what is open first.",
            quoted(name, 80),
            names::counted(*open, "open item")
        ),
        Refusal::NameTaken { name } => {
            format!("The name {} is in use. Choose another.", quoted(name, 200))
        }
        Refusal::NobodyOn { item } => format!(
            "No other agent is on {}, so nobody would hear it. Leave a note instead: edit with \
             add_note.",
            named(item)
        ),
        Refusal::NobodyToHear { live, .. } if live.is_empty() => {
            "No other agent is at work here, so nobody would hear it. Give you or a person's \
             name, or leave a note on an item instead: edit with add_note."
                .into()
        }
        Refusal::NobodyToHear { to, live } => format!(
            "Nobody here goes by {}. Give a key, all, you, a person's name, or one of: {}.",
            quoted(to, 80),
            names::some(live.iter().map(names::agent), 12)
        ),
        Refusal::KeyReused => "This Idempotency-Key was already used with other arguments. Send \
            each new call with a key of its own."
            .into(),
        Refusal::ReadOnly(why) => read_only(*why),
    }
}

fn capital(text: &str) -> String {
    let mut rest = text.chars();
    rest.next().into_iter().flat_map(char::to_uppercase).chain(rest).collect()
}

fn unknown(thing: &str, asked: &str, known: &[String], most: usize) -> String {
    let choices = match known {
        [] => format!("There are no {thing}s here yet."),
        _ => format!(
            "Use one of: {}.",
            names::some(known.iter().map(|name| quoted(name, 200)), most)
        ),
    };
    format!("No {thing} is called {}. {choices}", quoted(asked, 80))
}

fn unknown_option(asked: &str, options: &[String]) -> String {
    let asked = quoted(asked, 80);
    let label = |(at, option): (usize, &String)| {
        format!("{} {}", at + 1, quoted(lists::option_label(option), 80))
    };
    match options {
        [] => {
            format!("{asked} is not an option, for the question has none. Give it options first.")
        }
        _ => {
            let options = options.iter().enumerate().map(label).join(", ");
            format!("{asked} is not one of the options. Give a number or a label: {options}.")
        }
    }
}

fn waits(item: &Mention, on: &[Mention], held: &[HeldNeed], instead: Option<&Mention>) -> String {
    let need = |need: &Mention| match HeldNeed::find(held, need.key.key) {
        Some(why) => format!("{} [{}]", named(need), why.words()),
        None => named(need),
    };
    let rule = match held {
        [] => "",
        _ => " By this project's gate, such work frees nothing until a person accepts it.",
    };
    let (item, on) = (named(item), names::some(on.iter().map(need), 6));
    let other = take_instead(instead);
    if held.iter().any(|need| need.why == lists::Hold::Declined) {
        return format!(
            "{item} waits on {on}. Only a person takes a No back, so leave it. {other}"
        );
    }
    format!("{item} waits on {on}.{rule} {other} To start anyway, pass force: true.")
}

fn held(item: &Mention, claim: &Claim, instead: Option<&Mention>) -> String {
    let (holder, since) = (names::agent_at_work(&claim.holder), names::time(claim.since));
    format!(
        "{} is claimed by {holder} since {since}. {} To reach them, message {}. To go ahead anyway, \
         pass force: true.",
        named(item),
        take_instead(instead),
        item.key.key
    )
}

fn take_instead(free: Option<&Mention>) -> String {
    free.map_or_else(
        || "No other task is ready for you.".into(),
        |free| format!("Free instead: {}.", named(free)),
    )
}

/// A loop can be as long as the project, so a long one shows its two ends.
fn the_loop(path: &[Mention]) -> String {
    const ENDS: usize = 10;
    let step = |item: &Mention| format!("{} {}", item.key.key, quoted(&item.title, 40));
    let mut steps: Vec<_> = path.iter().map(step).collect();
    if let Some(hidden @ 2..) = path.len().checked_sub(2 * ENDS) {
        steps.splice(ENDS..ENDS + hidden, [format!("{hidden} more")]);
    }
    steps.join(" → ")
}

fn read_only(why: ReadOnly) -> String {
    let (cause, cure) = match why {
        ReadOnly::Viewer => ("your human is a viewer here", "an admin can make them an editor"),
        ReadOnly::Credential => {
            ("this connection may only read", "the human can connect again with write access")
        }
        ReadOnly::Archived => ("it is archived", "an admin can take it out of the archive"),
        ReadOnly::Withdrawn => {
            return "Your right to change this project has just ended, so nothing was changed. \
                    Tell your human."
                .into();
        }
    };
    format!(
        "This project is read-only for you: {cause}. You can use list and news; for more, {cure}."
    )
}
