//! Events in words.

use lists::{ChoiceSource, Event, How, LapseCause, Reception, SessionId, What, rules::ERASED};
use maud::{Markup, html};

use super::changes::notes::erase_form;
use crate::{look, web::InProject};

/// With `name_items` off, as in an item's own history, the item is "this". With it on, the events
/// stand under the heading of their day, and so give only their time.
pub fn feed(visit: &InProject, events: &[Event], name_items: bool) -> Markup {
    html! {
        ol.feed {
            @for event in events {
                @let item = html! {
                    @match event.item.as_ref().filter(|_| name_items) {
                        Some(item) => a href=(visit.item_url(item.key, "")) data-item=(item.key) {
                            (item.title)
                        },
                        None => "this",
                    }
                };
                li id=[name_items.then(|| format!("event-{}", event.seq))] {
                    (look::avatar(&event.actor))
                    .grow {
                        @let person = event.actor.agent().map(|agent| &agent.person.name);
                        b title=[person.map(|name| format!("For {name}"))] {
                            (look::name(&event.actor))
                        }
                        " " (what_was_done(event, &item))
                        @if let Some(words) = quoted(&event.what).filter(|_| name_items) {
                            p.quote { (words) (rest_of_note(visit, event)) }
                        }
                        (erasing(visit, event))
                    }
                    @if name_items { (look::clock(event.at)) } @else { (look::age(event.at)) }
                }
            }
        }
    }
}

/// A removed note is still quoted here, and has no menu of its own any more.
fn erasing(visit: &InProject, event: &Event) -> Markup {
    html! {
        @if let (What::NoteRemoved { summary }, Some(item), Some(note)) =
            (&event.what, &event.item, &event.note) && summary != ERASED && visit.may_edit() {
            details {
                summary.button.quiet { "Erase for good…" }
                (erase_form(visit, item.key, note.number, "button bad"))
            }
        }
    }
}

fn what_was_done(event: &Event, item: &Markup) -> Markup {
    html! {
        @match &event.what {
            What::Added => { "added " (item) }
            What::Claimed { taken_from: None } => { "claimed " (item) }
            What::Claimed { taken_from: Some(holder) } => {
                "took " (item) " over from " (holder.name)
            }
            What::Released => { "released " (item) }
            What::Lapsed { holder, cause } => {
                "freed " (item) " from " (holder.name)
                @if *cause == LapseCause::Quiet { ", which had gone quiet" }
            }
            What::Ticked { .. } => { "ticked " (item) }
            What::Reopened { .. } => { "opened " (item) " again" }
            What::Overturned { question, was, now } => {
                "opened " (item) " again, as " (question) " went from "
                b { (was) } " to " b { (now) }
            }
            What::Noted { .. } => { "added a note to " (item) }
            What::NoteEdited { .. } => { "edited a note on " (item) }
            What::NoteRemoved { .. } => { "removed a note from " (item) }
            What::Declined { .. } => { "said no to " (item) }
            What::Undone { doing } => { "undid " (doing) @if event.item.is_some() { " " (item) } }
            What::HandedBack { to } => { "gave " (item) " back to " (to.name) }
            What::TickRestored { by } => { "put back " (by) "’s tick of " (item) }
            What::NeedReopened { need, declined: true } => {
                "said no to " (need) ", on which " (item) " was built"
            }
            What::NeedReopened { need, .. } => {
                "opened " (need) " again, on which " (item) " was built"
            }
            What::Edited { parts, .. } => { "changed " (item) ": " (parts.join(", ")) }
            What::Moved { to } => { "moved " (item) ": " (to) }
            What::Reviewed { accepted: true } => { "said " (item) " looks good" }
            What::Reviewed { accepted: false } => { "put " (item) " back to review" }
            What::HandedOver { to } => { "handed " (item) " back to " (to.name) }
            What::Git { branch } => { "followed " (item) " in git: " (branch.words()) }
            What::CountedDone => { "counted " (item) " as done, though its branch is gone" }
            What::PullRequest { pull } => {
                "saw pull request #" (pull.number) " of " (item) ": " (pull.words())
            }
            What::ForgePull { pull, tie: None, .. } => { "saw that pull request #" (pull.number) " no longer names " (item) }
            What::ForgePull { pull, tie, review, .. } => {
                "saw pull request #" (pull.number)
                @if *tie == Some(lists::Tie::Mention) { ", which mentions " } @else { " of " } (item) ": " (pull.words())
                @if let Some(review) = review { ", " (review.words()) }
            }
            What::Ran { state, why, .. } => {
                @match state {
                    lists::run::State::Queued => "queued a run of ",
                    lists::run::State::Working => "began a run of ",
                    lists::run::State::Waiting => "parked a run of ",
                    lists::run::State::Done => "saw a run finish ",
                    lists::run::State::Failed => "gave up a run of ",
                    lists::run::State::Stopped => "stopped a run of ",
                }
                (item)
                @if let Some(why) = why.as_ref().filter(|_| !event.actor.is_human()) { ": " (why.words()) }
            }
            What::Admitted { accepted: true } => { "accepted the outsider’s text of " (item) }
            What::Admitted { accepted: false } => { "no longer accepts the outsider’s text of " (item) }
            What::LateEvidence { verdict } => {
                "got a late report, which moves " (item) " to " b { (verdict.title()) }
            }
            What::SameFile { path, editors } => {
                "told " (editors[0].agent.name) " and " (editors[1].agent.name)
                " that both edit " code { (path) }
            }
            What::Started => { "saw the start of " (item) " come" }
            What::Ready => { "saw " (item) " become ready" }
            What::FellDue => { "saw " (item) " fall due" }
            What::Deleted => { "deleted " (item) }
            What::Restored => { "restored " (item) }
            What::Chosen { text, source, was } => {
                @match source {
                    ChoiceSource::Given => { "answered " (item) " with " b { (text) } }
                    ChoiceSource::Relayed => { "relayed the answer " b { (text) } " to " (item) }
                    ChoiceSource::Assumed => { "assumed " b { (text) } " for " (item) }
                }
                @if let Some(was) = was.as_ref().filter(|was| *was != text) {
                    ", in place of " (was)
                }
            }
            What::Message { to, agent, .. } => {
                "sent a message to " (agent.as_deref().unwrap_or_else(|| addressee(to)))
            }
            What::Receipt { reader, reception, .. } => {
                "saw that " (reader.name)
                @match reception {
                    Reception::Heard => " heard a message",
                    Reception::Unheard => " ended without hearing a message",
                    Reception::Unknown => " ended, and may not have heard a message",
                }
            }
            What::Imported { added, source } => {
                "imported " (look::plural(added, "item")) " from " (source)
            }
            What::ListChanged { name, how } => (arranged("list", name, how)),
            What::SectionChanged { list, name, how } => {
                (arranged("section", name, how)) " in " (list)
            }
            What::ViewChanged { name, how } => (arranged("view", name, how)),
            What::InstructionsChanged { text } => {
                @if text.is_empty() { "removed" } @else { "changed" } " the standing instructions"
            }
            What::GateChanged { gate } => { "set the gate: " (gate.meaning()) }
        }
    }
}

/// A session's id says nothing to a person, and not every event has the name beside it.
fn addressee(to: &str) -> &str {
    let is_id = to.to_lowercase().trim_start_matches("session ").parse::<SessionId>().is_ok();
    if is_id { "an agent" } else { to }
}

/// An event has only its note's summary. This says so, if there is more.
fn rest_of_note(visit: &InProject, event: &Event) -> Markup {
    let is_cut = event.note.is_some_and(|note| note.length > 0);
    html! {
        @if let Some(item) = event.item.as_ref().filter(|_| is_cut) {
            @if quoted(&event.what).is_some_and(|words| words.ends_with('…')) { " " } @else { " … " }
            a.link href=(visit.item_url(item.key, "")) data-item=(item.key) { "Read the whole note" }
        }
    }
}

fn arranged(noun: &str, name: &str, how: &How) -> Markup {
    let verb = match how {
        How::Added => "added",
        How::Renamed { .. } => "renamed",
        How::Moved => "moved",
        How::Parked => "parked",
        How::Unparked => "took up",
        How::Changed | How::Unchanged => "changed",
        How::Removed => "removed",
    };
    html! {
        (verb) " the " (noun) " "
        @if let How::Renamed { from } = how { (from) " to " }
        b { (name) }
    }
}

fn quoted(what: &What) -> Option<&str> {
    match what {
        What::Ticked { note } | What::Reopened { note } | What::Declined { reason: note } => {
            note.as_deref()
        }
        What::Noted { summary: text }
        | What::NoteEdited { summary: text }
        | What::Message { text, .. } => Some(text),
        What::InstructionsChanged { text } if !text.is_empty() => Some(text),
        _ => None,
    }
}
