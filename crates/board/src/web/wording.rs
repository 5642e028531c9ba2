//! Refusals in words for a person, who has buttons where an agent has tools and arguments.
//!
//! No match here has a catch-all, so a new refusal does not compile until it has its words.

use lists::{BadInput, HeldNeed, Mention, ReadOnly, Refusal};

use crate::look::sentence_case;

pub fn for_people(refusal: &Refusal) -> String {
    let named = |item: &Mention| format!("“{}”", lists::text::excerpt(&item.title));
    let all = |items: &[Mention], gap| items.iter().map(named).collect::<Vec<_>>().join(gap);
    match refusal {
        Refusal::Invalid(text) | Refusal::NotAKey { reason: text, .. } => text.clone(),
        Refusal::BadInput(input) => bad_input(input),
        Refusal::ImportedId { id, items } => {
            format!("{id} is the id that {} was imported under. Use its key.", all(items, ", "))
        }
        Refusal::TooLarge(limit) => format!(
            "{} can have at most {} {}. {}",
            sentence_case(limit.what),
            limit.most,
            limit.unit,
            limit.instead
        ),
        Refusal::UnknownKey { key, .. } => {
            format!("This project has no item {key}. Check the key, or search for its title.")
        }
        Refusal::UnknownList { asked, lists } => {
            format!("There is no list “{asked}”. The lists are: {}.", lists.join(", "))
        }
        Refusal::UnknownSection { asked, .. } => {
            format!("There is no section “{asked}”. It may have been renamed: choose it again.")
        }
        Refusal::UnknownView { asked, .. } => {
            format!("There is no view “{asked}”. It may have been renamed: see All views.")
        }
        Refusal::UnknownOption { asked, options } => {
            format!("“{asked}” is not an option. Choose one of: {}.", options.join("; "))
        }
        Refusal::Stale { item } => {
            format!("{} was changed just now. Look at it again, then try once more.", named(item))
        }
        Refusal::Held { item, claim, .. } => {
            format!("{} is working on {}. Free its claim first.", claim.holder.name, named(item))
        }
        Refusal::NotYours { item, who, .. } => {
            format!("{} is for {who}. Change whom it is for first.", named(item))
        }
        Refusal::Waits { item, on, held, .. } => {
            let is_done = on.iter().all(|need| HeldNeed::find(held, need.key.key).is_some());
            let next = if is_done { "Look that over in To review" } else { "Finish that" };
            format!("{} waits on {}. {next} first.", named(item), all(on, ", "))
        }
        Refusal::Deferred { item, .. } => {
            format!("{} is parked, or yet to start. Change its start first.", named(item))
        }
        Refusal::Moved { item, to } => {
            format!(
                "{} has moved to {}, where it is {}. Change it there.",
                named(item),
                to.project,
                to.key
            )
        }
        Refusal::UnheardNotes { item, .. } => {
            format!("{} has notes that are new to you. Read them first.", named(item))
        }
        Refusal::IsQuestion { item } => format!("{} is a question. Answer it.", named(item)),
        Refusal::NotAQuestion { item, kind } => {
            format!("{} is a {}, so it takes no answer. Add a note.", named(item), kind.word())
        }
        Refusal::Answered { item, choice } => {
            format!("{} has the answer “{}”. Open it to change that.", named(item), choice.text)
        }
        Refusal::Declined { item, .. } => format!("Somebody said no to {}.", named(item)),
        Refusal::Unconfirmed(effects) => super::confirmation::question(effects),
        Refusal::StaysWithPerson { item, kind } => {
            format!("{} is a {}, and stays in its list.", named(item), kind.word())
        }
        Refusal::OpenSubtasks { item, open } => {
            format!("{} has open subtasks: {}. Tick those first.", named(item), all(open, ", "))
        }
        Refusal::IsDone { item } => format!("{} is done. Open it again first.", named(item)),
        Refusal::IsLost { item, branch } => {
            format!(
                "{} was ticked, but {}. Count it done or open it again.",
                named(item),
                branch.words()
            )
        }
        Refusal::IsDeleted { item } => format!("{} is deleted. Restore it first.", named(item)),
        Refusal::Loop { path } => {
            format!("These would wait on each other: {}. Remove a need first.", all(path, " → "))
        }
        Refusal::BuiltInList { name } => {
            format!("Every project has “{name}”, so it stays as it is. Add a list of your own.")
        }
        Refusal::ListNotEmpty { name, open } => {
            format!("“{name}” still has open items ({open}). Move, tick or delete them first.")
        }
        Refusal::NameTaken { name } => format!("“{name}” is in use. Choose another name."),
        Refusal::NobodyOn { item } => {
            format!("No agent is working on {}. Add a note to it instead.", named(item))
        }
        Refusal::NobodyToHear { .. } => {
            "That agent is no longer at work here. Add a note to an item instead.".into()
        }
        Refusal::KeyReused => "This was sent before. Reload the page, then try again.".into(),
        Refusal::ReadOnly(ReadOnly::Archived) => {
            "This project is archived. An admin can bring it back in Settings.".into()
        }
        Refusal::ReadOnly(ReadOnly::Withdrawn) => {
            "You can no longer change this project. Ask an admin why.".into()
        }
        Refusal::ReadOnly(ReadOnly::Viewer | ReadOnly::Credential) => {
            "You can only read this project. Ask an admin to make you an editor.".into()
        }
    }
}

fn bad_input(input: &BadInput) -> String {
    match input {
        BadInput::Blank { argument } => {
            let what = match argument.as_str() {
                "rename" => "The name".to_owned(),
                word if word.starts_with(char::is_lowercase) => format!("The {word}"),
                phrase => phrase.to_owned(),
            };
            format!("{what} is empty. Type a few words.")
        }
        BadInput::BlankMessage => "The message is empty. Write it first.".into(),
        BadInput::NoSearchWord => "The search has no word in it. Type letters or digits.".into(),
        BadInput::MisplacedCursor => {
            "This address continues another page. Open the list or view again from the menu.".into()
        }
        BadInput::NothingToImport => {
            "No items were found in that. Check the text or the file, or choose its Format.".into()
        }
        BadInput::UnknownNote { .. } => {
            "That note has been removed. Reload the page to see those that are left.".into()
        }
        BadInput::NotInReview { key } => {
            format!("{key} no longer waits for review. Open it to see what happened.")
        }
        BadInput::NeighbourElsewhere { neighbour } => {
            format!("{neighbour} has just moved. Look where it is now, and move this again.")
        }
        BadInput::BesideItself => {
            "An item can’t go beside itself or among its own subtasks. Move it somewhere else."
                .into()
        }
        BadInput::SubtaskOfQuestion { parent } => format!(
            "{parent} is a question, which has no subtasks. Open the task, and add {parent} under \
             Needs."
        ),
        BadInput::SubtaskOfOtherKind { parent, kind } => format!(
            "Only a {} can be a subtask of {parent}. Open {parent}, and add this under Needs.",
            kind.word()
        ),
        BadInput::SubtaskElsewhere { parent, home } => format!(
            "A subtask stays with its parent, and {parent} is in {home}. Move {parent}, or move \
             this out of its parent first."
        ),
    }
}

/// The same for accounts. Those with a text of their own are worded for people already.
pub fn about_accounts(refusal: &accounts::Refusal) -> String {
    use accounts::Refusal::{
        Confined, DeadLink, Forbidden, Held, Invalid, LastOwner, LimitReached, NoOrg, NotFound,
        Revoked, Stale, StaleAtProvider, Taken, Throttled, WhichOrg, WrongFactor, WrongPassword,
    };
    match refusal {
        // A person chose it from the page, so a number or its spelling would tell them nothing.
        NotFound { what, .. } => {
            format!("That {what} is not there, or no longer. Reload the page to see what is.")
        }
        WhichOrg(_) => {
            "You are in several organisations. Reload the page, and choose one of them.".into()
        }
        NoOrg => {
            "You are in no organisation. Start one in Settings, or ask for an invitation.".into()
        }
        Revoked => "You have been signed out. Sign in, then try again.".into(),
        LastOwner(org) => format!(
            "{org} needs an owner. Make someone else an owner under Members, or delete the \
             organisation under General."
        ),
        Invalid(_)
        | Forbidden(_)
        | Taken(_)
        | LimitReached(_)
        | WrongPassword
        | Throttled { .. }
        | WrongFactor(_)
        | Stale
        | StaleAtProvider
        | Confined
        | Held(_)
        | DeadLink => refusal.to_string(),
    }
}

pub fn too_fast(limited: &accounts::RateLimited) -> String {
    format!(
        "That is more than this server takes from one browser. Close tabs that you don’t need, and \
         try again in {} s.",
        limited.retry_after
    )
}
