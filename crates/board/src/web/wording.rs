//! Refusals in words for a person, who has buttons where an agent has tools and arguments.

use lists::{Mention, ReadOnly, Refusal, SideEffect};

pub fn for_people(refusal: &Refusal) -> String {
    let named = |item: &Mention| format!("“{}”", lists::text::excerpt(&item.title));
    let all = |items: &[Mention], gap| items.iter().map(named).collect::<Vec<_>>().join(gap);
    match refusal {
        Refusal::Invalid(text) | Refusal::NotAKey { reason: text, .. } => text.clone(),
        Refusal::ImportedId { id, items } => {
            format!("{id} is the id that {} was imported under. Use its key.", all(items, ", "))
        }
        Refusal::TooLarge(limit) => format!(
            "Too much: {} can have at most {} {}. {}",
            limit.what, limit.most, limit.unit, limit.instead
        ),
        Refusal::UnknownKey { key, .. } => {
            format!("This project has no item {key}. Check the key, or search for its title.")
        }
        Refusal::UnknownList { asked, lists } => {
            format!("There is no list “{asked}”. The lists are: {}.", lists.join(", "))
        }
        Refusal::UnknownSection { asked, .. } => {
            format!("There is no section “{asked}”. It may have been renamed or removed.")
        }
        Refusal::UnknownView { asked, .. } => {
            format!("There is no view “{asked}”. It may have been renamed or removed.")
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
        Refusal::Waits { item, on, .. } => {
            format!("{} waits on {}. Finish that first.", named(item), all(on, ", "))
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
        Refusal::Unconfirmed { item, effect } => {
            let some = |items: &[Mention]| match items.len().saturating_sub(5) {
                0 => all(items, ", "),
                more => format!("{} and {more} more", all(&items[..5], ", ")),
            };
            match effect {
                SideEffect::Reopens(work) => format!(
                    "Work was finished on the earlier answer to {}: {}. Does it stand?",
                    named(item),
                    some(work)
                ),
                SideEffect::Frees(work) => format!(
                    "Deleting {} lets agents start what waits on it: {}.",
                    named(item),
                    some(work)
                ),
                SideEffect::EndsQuestion => format!(
                    "In another list {} is no longer a question. Its options and answer become a note.",
                    named(item)
                ),
            }
        }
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
        Refusal::BuiltInList { name } => format!("Every project has “{name}”, so it stays."),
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
        Refusal::ReadOnly(_) => {
            "You can only read this project. Ask an admin to make you an editor.".into()
        }
    }
}
