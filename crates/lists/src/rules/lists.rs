//! Lists of one's own.

use super::{Draft, Step, Want, invalid, refuse};
use crate::{How, Letter, List, ListChange, Outcome, Place, Refusal, What, limits, text};

impl Draft<'_> {
    pub fn change_list(&mut self, change: &ListChange) -> Step<Outcome> {
        let name = text::line(&change.name, limits::NAME, "name")?;
        if change.remove && change.rename.is_some() {
            return invalid("Give rename or remove, not both.");
        }
        let found = List::find(&self.lists, &name).cloned();
        let (list, how) = match (found, &change.rename) {
            (found, _) if change.remove => (self.remove_list(found?)?, How::Removed),
            (found, Some(rename)) => self.rename_list(found?, rename)?,
            (Ok(list), None) => (list, How::Unchanged),
            (Err(_), None) => (self.add_list(name, None)?, How::Added),
        };
        if how != How::Unchanged {
            self.log(None, What::ListChanged { name: list.name.clone(), how: how.clone() });
        }
        Ok(Outcome::ListChanged { list, how })
    }

    /// Adds a list under `letter` if that is free, and otherwise under a letter of its name.
    pub fn add_list(&mut self, name: String, letter: Option<Letter>) -> Step<List> {
        check_name(&name)?;
        let is_free = |letter: &Letter| self.lists.iter().all(|list| list.letter != *letter);
        let folded = text::fold(&name);
        let mut letters =
            letter.into_iter().chain(folded.chars().chain('A'..='Z').filter_map(Letter::new));
        let letter = letters.find(is_free).ok_or(Refusal::TooLarge(limits::LISTS))?;
        let list = List::new(letter, name);
        self.lists.push(list.clone());
        self.lists.sort_by_key(|list| list.letter.order());
        Ok(list)
    }

    fn rename_list(&mut self, list: List, name: &str) -> Step<(List, How)> {
        let name = text::line(name, limits::NAME, "rename")?;
        if name == list.name {
            return Ok((list, How::Unchanged));
        }
        if list.letter.is_built_in() {
            return refuse(Refusal::BuiltInList { name: list.name });
        }
        check_name(&name)?;
        if List::find(&self.lists, &name).is_ok_and(|other| other.letter != list.letter) {
            return refuse(Refusal::NameTaken { name });
        }
        let renamed = List { name, ..list.clone() };
        self.lists
            .iter_mut()
            .filter(|l| l.letter == list.letter)
            .for_each(|l| *l = renamed.clone());
        Ok((renamed, How::Renamed { from: list.name }))
    }

    /// Its done and deleted items go to the backlog, so that nothing is lost with it.
    fn remove_list(&mut self, list: List) -> Step<List> {
        if list.letter.is_built_in() {
            return refuse(Refusal::BuiltInList { name: list.name });
        }
        if list.open > 0 {
            return refuse(Refusal::ListNotEmpty { name: list.name, open: list.open });
        }
        // A view keeps its list's letter, which the next new list may be given.
        self.need([Want::Views])?;
        let letter = Some(list.letter.to_string());
        if let Some(view) = self.facts.views.iter().find(|view| view.filter.kind == letter) {
            return invalid(format!(
                "The view \"{}\" shows this list. Change or remove the view first.",
                text::excerpt(&view.name)
            ));
        }
        self.empty_into(list.letter, &Place::default(), Letter::BACKLOG)?;
        self.settle()?;
        self.drop_lists(&[list.letter]);
        Ok(list)
    }

    /// Takes away lists that have been emptied, once the draft is settled.
    pub fn drop_lists(&mut self, letters: &[Letter]) {
        self.lists.retain(|list| !letters.contains(&list.letter));
        self.changes.removed_lists.extend(letters);
    }
}

/// A list's name starts a line of the picture, so it must not be able to look like one of ours.
fn check_name(name: &str) -> Step<()> {
    let is_plain = name.starts_with(char::is_alphanumeric)
        && name.chars().all(|c| c.is_alphanumeric() || !c.is_ascii() || " -_&'+/".contains(c));
    let is_ours =
        ["crewlist", "refused", "next up", "taken"].map(|w| text::fold(name).starts_with(w));
    if !is_plain || is_ours.contains(&true) || name.parse::<Letter>().is_ok() {
        return invalid(
            "That can't be a list's name. Use a plain word or two, such as ideas or bugs.",
        );
    }
    Ok(())
}
