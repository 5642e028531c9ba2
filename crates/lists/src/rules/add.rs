//! Adding items, and setting the parts that `add` and `edit` share.

use super::{Draft, Step, Want, invalid, placing::Home, refuse};
use crate::{
    Assignee, Derived, Did, Fields, Item, ItemId, Key, Kind, Letter, NewItem, Outcome, Place,
    Question, Refusal, Revision, Schedule, What,
    limits::{self, Limit},
    terms, text,
};

const KEYS: Limit = Limit {
    what: "a project",
    most: ItemId::COUNT as usize,
    unit: "items in its life, deleted ones included",
    instead: "Start another project.",
};

impl Draft<'_> {
    pub fn add(&mut self, new: &NewItem) -> Step<Outcome> {
        let title = text::line(&new.title, limits::TITLE, "title")?;
        let home = self.home_of_new(new)?;
        let term = terms::title(&title);
        let needs = all_needs(new).into_iter().map(|need| Want::Item(need.id));
        self.need(needs.chain([Want::Namesake(term.clone()), home.want_end()]))?;
        let alike = self.all_loaded().filter(|i| i.is_open() && terms::title(&i.title) == term);
        let namesake = alike.min_by_key(|item| item.serial).map(Item::mention);

        let mut added = Vec::new();
        self.add_with_subtasks(new, &home, &mut added)?;
        self.refuse_loops(&added)?;
        self.settle()?;
        let subtasks = added[1..].iter().filter_map(|&id| self.loaded(id));
        let unread = subtasks.clone().flat_map(|it| it.unread_dates().map(|name| (it.key(), name)));
        let (unread, subtasks) = (unread.collect(), subtasks.map(Item::mention).collect());
        self.changed(added[0], Did::Add { subtasks, namesake, unread })
    }

    pub fn home_of_new(&mut self, new: &NewItem) -> Step<Home> {
        let (kind, section) = (new.kind.as_deref(), new.section.as_deref());
        match new.parent {
            Some(parent) => self.home_under(self.find_live(parent)?, kind, section),
            None => {
                let list = kind.map(|kind| self.list(kind)).transpose()?;
                self.home_in(list.map_or(Letter::BACKLOG, |list| list.letter), section)
            }
        }
    }

    pub fn add_with_subtasks(
        &mut self,
        new: &NewItem,
        home: &Home,
        added: &mut Vec<ItemId>,
    ) -> Step<()> {
        let id = self.create(home, text::line(&new.title, limits::TITLE, "title")?)?;
        added.push(id);
        self.merge_fields(id, &new.fields)?;
        self.set_needs(id, &new.needs)?;
        if !new.options.is_empty() || new.recommended.is_some() {
            self.set_options(id, Some(&new.options), new.recommended.as_deref())?;
        }
        self.add_note(id, new.summary.as_deref(), new.body.as_deref())?;
        self.log_with_note(id, What::Added);
        for subtask in &new.subtasks {
            if subtask.parent.is_some() {
                return invalid("An entry of subtasks has its parent already. Leave parent out.");
            }
            let (kind, section) = (subtask.kind.as_deref(), subtask.section.as_deref());
            let home = self.home_under(self.item(id)?, kind, section)?;
            self.add_with_subtasks(subtask, &home, added)?;
        }
        Ok(())
    }

    /// Makes a bare open item at the end of `home`.
    pub fn create(&mut self, home: &Home, title: String) -> Step<ItemId> {
        self.create_at(home, self.last_place(home)?, title)
    }

    pub fn create_at(&mut self, home: &Home, place: Place, title: String) -> Step<ItemId> {
        limits::DEPTH.check(place.depth())?;
        KEYS.check(self.keys_used.unsigned_abs() as usize + 1)?;
        let serial = self.keys_used;
        let id = ItemId::nth(self.changes.key_seed.unwrap_or(self.facts.head.key_seed), serial);
        self.keys_used += 1;
        self.new_places.insert((home.list, place.clone()));
        let item = Item {
            id,
            serial,
            list: home.list,
            section: home.section.clone(),
            in_parked_section: home.is_parked,
            place,
            parent: home.parent,
            title,
            fields: Fields::new(),
            assignee: None,
            schedule: Schedule::default(),
            needs: Vec::new(),
            question: (home.list.kind() == Kind::Question).then(Box::default),
            revision: Revision::first(self.turn.author),
            claim: None,
            interruptions: Vec::new(),
            done: None,
            review: None,
            reopened: None,
            reopened_needs: Vec::new(),
            deleted_with: None,
            moved_to: None,
            notes: 0,
            last_note: 0,
            had_persons_note: false,
            had_criteria: false,
            had_pulls: false,
            issue: None,
            summary: None,
            added_by: self.turn.actor.person().map(|person| person.id),
            added_at: self.turn.now,
            changed_at: self.turn.now,
            derived: Derived::default(),
        };
        self.items.insert(id, Box::new(item));
        self.link(id);
        self.assign(id)?;
        Ok(id)
    }

    /// Merges fields in, and gives the names of those that changed.
    pub fn merge_fields(&mut self, id: ItemId, given: &Fields) -> Step<Vec<String>> {
        let mut changed = Vec::new();
        for (name, value) in text::fields(given)? {
            let (mut value, mut assignee) = (self.as_kept(&name, value), None);
            if name == "for" && !value.is_empty() {
                let (who, shown) = self.resolve_for(&value)?;
                (assignee, value) = (Some(self.stand_in(self.item(id)?, who)), shown);
            }
            let item = self.item(id)?;
            let is_same = item.fields.get(&name).map_or("", String::as_str) == value;
            let is_resolved = assignee.is_none() || assignee == item.assignee;
            if is_same && is_resolved && !self.is_unread(item, &name) {
                continue;
            }
            let item = self.revise(id)?;
            item.assignee = assignee.or(item.assignee.take());
            match value.is_empty() {
                true => item.fields.remove(&name),
                false => item.fields.insert(name.clone(), value),
            };
            changed.push(name);
        }
        limits::FIELDS.check(self.item(id)?.fields.len())?;
        if changed.iter().any(|name| name == "for") {
            self.assign(id)?;
        }
        self.reschedule(id, &changed)?;
        Ok(changed)
    }

    /// Without a `for` field, a request or question is for whoever asked. A task is for nobody,
    /// until [`Self::settle`] gives it its parent's assignee.
    pub fn assign(&mut self, id: ItemId) -> Step<()> {
        let item = self.item(id)?;
        let assignee =
            match item.fields.get("for").map(|name| self.resolve_for(name)).transpose()? {
                None => item.added_by.filter(|_| item.kind() != Kind::Task).map(Assignee::Person),
                Some((who, _)) => Some(match (&who, &item.assignee) {
                    // Two members may have this name, and the one who was chosen stays.
                    (Assignee::Person(_), Some(chosen @ Assignee::Person(_))) => {
                        self.stand_in(item, chosen.clone())
                    }
                    _ => self.stand_in(item, who),
                }),
            };
        self.touch(id)?.assignee = assignee;
        Ok(())
    }

    fn resolve_for(&self, value: &str) -> Step<(Assignee, String)> {
        self.need([Want::Members])?;
        Ok(Assignee::resolve(value, self.turn.actor.person(), &self.facts.members))
    }

    /// Only a member who is no viewer can deal with a question or request.
    pub(super) fn can_take(&self, item: &Item, who: &Assignee) -> bool {
        item.kind() == Kind::Task
            || matches!(who, Assignee::Person(id) if !self.facts.viewers.contains(id))
    }

    /// What `who` can't take would wait for nobody. Its asker stands in, or the caller if the asker
    /// has left.
    fn stand_in(&self, item: &Item, who: Assignee) -> Assignee {
        if self.can_take(item, &who) {
            return who;
        }
        let asker = self.facts.members.iter().find(|member| Some(member.id) == item.added_by);
        asker.or(self.turn.actor.person()).map_or(who, |person| Assignee::Person(person.id))
    }

    /// Whether this change gave a question or request a `for` that [`Self::stand_in`] overruled.
    pub fn stays_with_asker(&self, item: &Item) -> bool {
        let before = self.stored(item.id).and_then(|before| before.fields.get("for"));
        let given = item.fields.get("for").filter(|&name| Some(name) != before);
        let named = given.and_then(|name| self.resolve_for(name).ok());
        named.is_some_and(|(who, _)| !self.can_take(item, &who))
    }

    /// Replaces the item's needs. True if they differ. The caller checks for loops.
    pub fn set_needs(&mut self, id: ItemId, given: &[Key]) -> Step<bool> {
        limits::NEEDS.check(given.len())?;
        self.need_items(given.iter().map(|need| need.id))?;
        let mut needs = Vec::new();
        for &need in given {
            let need = self.find(need)?.key();
            if !needs.contains(&need) {
                needs.push(need);
            }
        }
        let before = &self.item(id)?.needs;
        if needs.len() == before.len() && needs.iter().all(|n| before.iter().any(|b| b.id == n.id))
        {
            return Ok(false);
        }
        let dropped = before.iter().filter(|old| needs.iter().all(|need| need.id != old.id));
        self.refuse_if_any_declined(&Vec::from_iter(dropped.copied()))?;
        for need in &needs {
            self.touch(need.id)?.derived.was_needed = true;
            self.links.dependents.entry(need.id).or_default().push(id);
        }
        self.revise(id)?.needs = needs;
        Ok(true)
    }

    /// Sets a question's options, its recommended one, or both. True if either differs.
    pub fn set_options(
        &mut self,
        id: ItemId,
        options: Option<&[String]>,
        recommended: Option<&str>,
    ) -> Step<bool> {
        let Some(before) = self.item(id)?.question.clone() else {
            return invalid("Only a question has options. Give kind: question, or leave them out.");
        };
        let mut question = before.clone();
        if let Some(options) = options {
            limits::OPTIONS.check(options.len())?;
            let option = |option: &String| text::line(option, limits::OPTION, "An option");
            question.options = options.iter().map(option).collect::<Result<_, _>>()?;
            let kept = before.recommended.map(|index| before.name_of(index));
            let is_kept = |&index: &usize| Some(question.name_of(index)) == kept;
            question.recommended = (0..question.options.len()).find(is_kept);
        }
        match recommended.map(text::one_line) {
            Some(name) if name.is_empty() => question.recommended = None,
            Some(name) => question.recommended = Some(option_named(&question, &name)?),
            None => {}
        }
        let differs = question != before;
        if differs {
            self.revise(id)?.question = Some(question);
        }
        Ok(differs)
    }
}

pub(super) fn option_named(question: &Question, name: &str) -> Step<usize> {
    match question.find_option(name) {
        Some(index) => Ok(index),
        None => refuse(Refusal::UnknownOption {
            asked: text::excerpt(name),
            options: question.options.clone(),
        }),
    }
}

fn all_needs(new: &NewItem) -> Vec<Key> {
    new.needs.iter().copied().chain(new.subtasks.iter().flat_map(all_needs)).collect()
}
