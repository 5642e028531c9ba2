//! One event in words, for news, history, the REST API and the board.

use lists::{Actor, ChoiceSource, Event, How, LapseCause, Reception, SessionId, What, limits};

use super::{names, watch};
use crate::quote::{disarm, indented, inline, quoted};

/// An event in one line, for a reader who took no part in it.
pub fn tell(event: &Event) -> String {
    match &event.what {
        What::Message { to, text, .. } => {
            let (from, to) = (names::actor(&event.actor), names::name(to));
            format!("{from} wrote to {to}: {}", inline(text, limits::MESSAGE.most))
        }
        _ => sentence(event, None),
    }
}

/// `text` after `heading`: on its line, or indented below if it has several.
pub(super) fn with_message(heading: &str, text: &str, after: &str) -> String {
    match text.lines().count() {
        ..=1 => format!("{heading}: {}{after}", disarm(&lists::text::lines(text))),
        // The longest message has to fit one reply even if every other character ends a line.
        2..=500 => format!("{heading}{after}:\n{}", indented(text, "    ")),
        _ => format!("{heading}{after}:\n{}", indented(text, " ")),
    }
}

/// What happened, as told to the session `me`. A message is only said to have been sent.
pub(super) fn sentence(event: &Event, me: Option<SessionId>) -> String {
    sentence_about(event, subject(event), me)
}

/// The same, with other words for the event's item.
pub(super) fn sentence_about(event: &Event, item: String, me: Option<SessionId>) -> String {
    let who = names::actor(&event.actor);
    let line = |text: &str| inline(text, limits::SUMMARY.most);
    let noted =
        |note: &Option<String>| note.iter().map(|n| format!(": {}", line(n))).collect::<String>();
    match &event.what {
        What::Released if me.is_some_and(|me| event.concerns(me)) => {
            format!("{who} freed your claim on {item}. Leave it, and take another task.")
        }
        What::Added | What::Released | What::Deleted | What::Restored => {
            format!("{who} {} {item}", event.what.verb())
        }
        What::Started => format!("The start of {item} has come"),
        What::Ready => format!("{item} became ready"),
        What::FellDue => format!("{item} is due"),
        What::Claimed { taken_from: None } => format!("{who} claimed {item}"),
        What::Claimed { taken_from: Some(holder) } if Some(holder.session) == me => {
            format!("{who} took {item} from you by force. Stop work on it, or message them.")
        }
        What::Claimed { taken_from: Some(holder) } => {
            format!("{who} took {item} from {} by force", names::agent(holder))
        }
        What::Lapsed { holder, cause } => {
            let why = match cause {
                LapseCause::Quiet => "after a long silence",
                LapseCause::Closed => "when the session was closed",
                LapseCause::Freed => "when an admin freed it",
            };
            match Some(holder.session) == me {
                true if *cause == LapseCause::Freed => {
                    format!("An admin freed your claim on {item}. Leave it, and take another task.")
                }
                true => format!(
                    "Your claim on {item} lapsed {why}. If you still work on it, claim it again."
                ),
                false => format!("The claim of {} on {item} lapsed {why}", names::agent(holder)),
            }
        }
        What::HandedOver { to } if Some(to.session) == me => {
            format!("Your subagent {who} stopped, and you now hold {item}")
        }
        What::HandedOver { to } => format!("{who} handed {item} over to {}", names::agent(to)),
        What::Git { branch } => watch::git_event(&item, branch),
        What::CountedDone => {
            format!("{who} counted {item} as done, though git no longer has its work")
        }
        What::PullRequest { pull } => {
            format!("Pull request #{} of {item}: {}", pull.number, watch::pull_state(pull))
        }
        What::ForgePull { pull, tie, review, fails_tick } => {
            let next = if *fails_tick {
                ". Whoever ticked it is to push a fix; list with its key has the logs."
            } else {
                ""
            };
            super::forge::event(&item, pull, *tie, *review) + next
        }
        What::Ran { run, state, .. } => format!("Run {run} of {item} is {}", state.word()),
        What::Admitted { accepted: true } => {
            format!("{who} accepted the outsider's text of {item}")
        }
        What::Admitted { accepted: false } => {
            format!("{who} no longer accepts the outsider's text of {item}")
        }
        What::LateEvidence { verdict } => {
            format!("A later report moved {item} to: {}", verdict.title())
        }
        What::SameFile { path, editors } => watch::same_file(path, editors, event.at, me),
        What::Ticked { note } => format!("{who} ticked {item}{}", noted(note)),
        What::Reopened { note } => format!("{who} reopened {item}{}", noted(note)),
        What::Overturned { question, was, now } => {
            let (was, now) = (quoted(was, 200), quoted(now, 200));
            format!("{item} is open again: it was done on {was}, and {question} is now {now}")
        }
        What::Noted { summary } => format!("{who} added a note to {item}: {}", line(summary)),
        What::NoteEdited { summary } => format!("{who} edited a note on {item}: {}", line(summary)),
        What::NoteRemoved { summary } => {
            format!("{who} removed a note from {item}, so it no longer holds: {}", line(summary))
        }
        What::Declined { reason } => format!("{who} said no to {item}{}", noted(reason)),
        What::Undone { doing } if event.item.is_some() => {
            format!("{who} undid {} {item}", line(doing))
        }
        What::Undone { doing } => format!("{who} undid {}", line(doing)),
        What::HandedBack { to } if Some(to.session) == me => {
            format!("You hold {item} again. Go on with it, or release it.")
        }
        What::HandedBack { to } => format!("{who} gave {item} back to {}", names::agent(to)),
        What::TickRestored { by } => format!("{who} put back {}'s tick of {item}", names::name(by)),
        What::NeedReopened { need, declined: true } => {
            format!("{item} rests on {need}, and a person has said no to that. Stop work on it.")
        }
        What::NeedReopened { need, .. } => {
            format!("{item} was built on {need}, which is open again. Check that it still holds.")
        }
        What::Edited { parts, values, .. } => {
            format!("{who} edited {item}: {}", edits(parts, values))
        }
        What::Moved { to } => format!("{who} moved {item}: {}", line(to)),
        What::Reviewed { accepted: true } => format!("{who} reviewed {item}: looks good"),
        What::Reviewed { accepted: false } => format!("{who} put {item} back to review"),
        What::Chosen { text, source, was } => {
            let was: String =
                was.iter().map(|was| format!(" (was {})", quoted(was, 100))).collect();
            let did = chose(&event.actor, *source);
            format!("{who} {did} {item}{was}: {}", inline(text, limits::ANSWER.most))
        }
        What::Message { to, .. } => format!("{who} wrote to {}", names::name(to)),
        What::Receipt { excerpt, reader, reception, .. } => {
            let whose = if me.is_some() { "your" } else { "the" };
            let (reader, message) = (names::agent(reader), quoted(excerpt, 80));
            match reception {
                Reception::Heard => format!("{reader} heard {whose} message {message}"),
                Reception::Unheard => {
                    format!("{reader} ended without hearing {whose} message {message}")
                }
                Reception::Unknown => {
                    format!("{reader} ended, and may not have heard {whose} message {message}")
                }
            }
        }
        What::Imported { added, source } if source == lists::OWN_PLAN => {
            format!("{who} imported a plan of {}", names::counted(*added, "item"))
        }
        What::Imported { added, source } => {
            format!(
                "{who} imported {} from {}",
                names::counted(*added, "item"),
                quoted(source, 100)
            )
        }
        What::ListChanged { name, how } => format!("{who} {}", arranged("list", name, how)),
        What::SectionChanged { list, name, how } => {
            format!("{who} {} in {}", arranged("section", name, how), names::name(list))
        }
        What::ViewChanged { name, how } => format!("{who} {}", arranged("view", name, how)),
        What::InstructionsChanged { text } if text.is_empty() => {
            format!("{who} removed the standing instructions")
        }
        What::InstructionsChanged { .. } => format!("{who} changed the standing instructions"),
        What::GateChanged { gate } => format!("{who} set the project's gate: {}", gate.meaning()),
    }
}

fn subject(event: &Event) -> String {
    let item = event.item.as_ref();
    item.map_or_else(|| "an item".into(), |it| format!("{} {}", it.key, names::title(&it.title)))
}

/// What happened, without the summary of the note that came with it.
pub(super) fn without_note(event: &Event, me: SessionId) -> String {
    let (who, item) = (names::actor(&event.actor), subject(event));
    match event.what {
        What::Noted { .. } => format!("{who} added a note to {item}"),
        What::NoteEdited { .. } => format!("{who} edited a note on {item}, which now says"),
        What::Declined { .. } => format!("{who} said no to {item}"),
        What::Ticked { .. } | What::Reopened { .. } => {
            format!("{who} {} {item}", event.what.verb())
        }
        _ => sentence(event, Some(me)),
    }
}

/// `title now "Export as CSV", prio removed`
fn edits(parts: &[String], values: &[String]) -> String {
    let edit = |(at, part): (usize, &String)| match (names::name(part), values.get(at)) {
        (part, None) => part,
        (part, Some(value)) if value.is_empty() => format!("{part} removed"),
        (part, Some(value)) => format!("{part} now {}", quoted(value, 400)),
    };
    names::some(parts.iter().enumerate().map(edit), 12)
}

fn chose(actor: &Actor, source: ChoiceSource) -> String {
    match (source, actor.person()) {
        (ChoiceSource::Given, _) => "answered".into(),
        _ if actor.is_by_hand() => "answered".into(),
        (ChoiceSource::Assumed, _) => "assumed an answer to".into(),
        (ChoiceSource::Relayed, None) => "relayed an answer to".into(),
        (ChoiceSource::Relayed, Some(person)) => {
            format!("relayed {}'s answer to", names::name(&person.name))
        }
    }
}

fn arranged(thing: &str, name: &str, how: &How) -> String {
    let name = quoted(name, usize::MAX);
    match how {
        How::Added => format!("added the {thing} {name}"),
        How::Renamed { from } => format!("renamed the {thing} {} to {name}", quoted(from, 200)),
        How::Moved => format!("moved the {thing} {name}"),
        How::Parked => format!("parked the {thing} {name}"),
        How::Unparked => format!("took up the {thing} {name} again"),
        How::Changed | How::Unchanged => format!("changed the {thing} {name}"),
        How::Removed => format!("removed the {thing} {name}"),
    }
}
