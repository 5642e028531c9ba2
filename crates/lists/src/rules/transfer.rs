//! Moving items to another project: a copy arrives there, and each old key is left to point the way.

use std::collections::HashMap;

use evidence::Evidence;

use super::{Changes, Draft, Facts, Halt, Step, Turn, Want, invalid, placing::Home, refuse};
use crate::{
    Actor, Derived, Event, Forwarding, Item, ItemId, Key, KeyAt, Letter, List, Note, Refusal,
    Revision, Seq, Start, What, limits, text,
};

#[derive(Clone, Debug)]
pub struct Transfer {
    pub keys: Vec<KeyAt>,
    /// Also what another session holds.
    pub force: bool,
}

/// All that goes along with the items.
#[derive(Debug, Default)]
pub struct Belongings {
    /// The project that they leave, as `org/project`, and its lists.
    pub from: String,
    pub lists: Vec<List>,
    /// Each comes after its parent.
    pub items: Vec<Item>,
    pub notes: HashMap<ItemId, Vec<Note>>,
    pub evidence: HashMap<ItemId, Evidence>,
    /// As they were last seen: the repository is mapped to the project that they leave.
    pub pulls: HashMap<ItemId, Vec<crate::Link>>,
    /// Oldest first.
    pub history: Vec<Event>,
}

/// The items that would go, each after its parent.
pub fn leaving(facts: &Facts, turn: &Turn, transfer: &Transfer) -> Result<Vec<Item>, Halt> {
    let draft = Draft::new(facts, turn);
    draft.need_items(transfer.keys.iter().map(|at| at.key.id))?;
    let mut named = Vec::new();
    for &at in &transfer.keys {
        named.push(draft.find_live(at.key)?.id);
        draft.check_version(at)?;
    }
    let all = draft.descendants(&named)?.into_iter().chain(named);
    let all: HashMap<_, _> = all.filter_map(|id| Some((id, draft.loaded(id)?))).collect();
    limits::BULK.check(all.len())?;
    let mut items = Vec::from_iter(all.values().copied());
    items.sort_by_key(|&item| (item.list.order(), &item.place));

    let cut = |waiter: Key, need: Key| {
        invalid(format!(
            "{waiter} waits on {need}, and no need reaches into another project. Move both, or drop that \
             need first."
        ))
    };
    let waiters = draft.dependents(&Vec::from_iter(all.keys().copied()))?;
    for item in waiters.into_iter().chain(items.iter().copied()).filter(|item| item.is_open()) {
        let is_apart = |need: &&Key| all.contains_key(&need.id) != all.contains_key(&item.id);
        if let Some(&need) = item.derived.waits_on.iter().find(is_apart) {
            return cut(item.key(), need);
        }
    }
    for item in items.iter().filter(|item| item.deleted_with.is_none()) {
        // A person too has to free a claim first, since no undo would give it back.
        if let Some(claim) = item.claim.clone().filter(|_| turn.actor.is_human()) {
            return refuse(Refusal::Held {
                item: item.mention(),
                claim: Box::new(claim),
                instead: None,
            });
        }
        draft.refuse_if_held(item, transfer.force)?;
        if item.unmerged().is_some() {
            return invalid(format!(
                "The work on {} is not merged, and is followed in this project. Move it once it is \
                 merged, or opened again.",
                item.key()
            ));
        }
    }
    Ok(items.into_iter().cloned().collect())
}

/// Gives each item's new key by its old id.
pub fn arrive(
    facts: &Facts,
    turn: &Turn,
    all: &Belongings,
) -> Result<(HashMap<ItemId, Key>, Changes), Halt> {
    let mut draft = Draft::new(facts, turn);
    draft.need([Want::Members])?;
    let mut keys = HashMap::new();
    for old in &all.items {
        let home = match old.parent.and_then(|parent| keys.get(&parent)) {
            Some(&parent) => Home::under(draft.find(parent)?),
            None => draft.home_like(old, &all.lists)?,
        };
        let id = draft.create(&home, old.title.clone())?;
        keys.insert(old.id, draft.item(id)?.key());
    }

    let before = draft.next_seq() - 1;
    all.history.iter().for_each(|event| draft.retell(event, &keys));
    let renumbered =
        |seq: Seq| before + all.history.partition_point(|event| event.seq <= seq) as Seq;
    for old in &all.items {
        draft.take_over(old, all, &keys, renumbered)?;
    }
    for old in all.items.iter().filter(|old| old.deleted_with.is_none()) {
        let id = keys[&old.id].id;
        draft.log(Some(id), What::Added);
        if draft.item(id)?.parent.is_none() {
            let home = draft.describe(&Home::of(draft.item(id)?))?;
            draft.log(
                Some(id),
                What::Moved { to: format!("{home}, from {} in {}", old.key(), all.from) },
            );
        }
    }
    draft.settle_without_reopening()?;
    Ok((keys, draft.into_changes()?))
}

/// `keys` are what `items` are called in `project`.
pub fn leave(
    facts: &Facts,
    turn: &Turn,
    items: &[Item],
    (project, keys): (&str, &HashMap<ItemId, Key>),
) -> Result<Changes, Halt> {
    let mut draft = Draft::new(facts, turn);
    draft.need_items(items.iter().map(|item| item.id))?;
    for item in items {
        let key = keys[&item.id];
        let is_live = draft.item(item.id)?.deleted_with.is_none();
        // A subtask has gone with its parent, but its holder needs its new key.
        if is_live || item.claim.is_some() {
            draft.log(Some(item.id), What::Moved { to: format!("{project}, as {key}") });
        }
        if is_live {
            draft.delete(item.id, true)?;
        }
        let gone = draft.touch(item.id)?;
        gone.moved_to = Some(Box::new(Forwarding { project: project.into(), key }));
        // It waits for that where it now is.
        gone.review = None;
    }
    // Scripts that follow the log see the items go. To an agent that would sound like their end.
    for event in draft.changes.events.iter_mut().filter(|event| event.what == What::Deleted) {
        event.audience = Some(Vec::new());
    }
    draft.settle()?;
    draft.into_changes()
}

impl Item {
    pub(super) fn refuse_if_moved(&self) -> Step<()> {
        match self.moved_to.clone() {
            Some(to) => refuse(Refusal::Moved { item: self.mention(), to }),
            None => Ok(()),
        }
    }
}

impl Draft<'_> {
    /// The list and section that are called as the item's were. Those that are missing are made.
    /// A section that would park the item is passed over.
    fn home_like(&mut self, old: &Item, lists: &[List]) -> Step<Home> {
        let name = lists.iter().find(|list| list.letter == old.list).map_or("", |list| &list.name);
        let named = |it: &Self| {
            it.lists
                .iter()
                .find(|own| text::fold(&own.name) == text::fold(name))
                .map(|own| own.letter)
        };
        if !old.list.is_built_in() && named(self).is_none() {
            self.add_list(name.to_owned(), Some(old.list))?;
        }
        let list =
            Some(old.list).filter(|it| it.is_built_in()).or(named(self)).unwrap_or(Letter::BACKLOG);
        let Some(name) = old.section.as_deref() else { return self.home_in(list, None) };
        match self.section(list, name)?.map(|section| section.is_parked) {
            Some(true) if old.is_open() && old.derived.starts != Some(Start::Someday) => {
                return self.home_in(list, None);
            }
            Some(_) => {}
            None => {
                self.section_or_new(list, name)?;
                if let Some(Some(made)) = self.sections.get_mut(&(list, text::name_key(name))) {
                    made.is_parked = old.in_parked_section;
                }
            }
        }
        self.home_in(list, Some(name))
    }

    /// Logs an event of the other project as history, which is news to nobody.
    fn retell(&mut self, event: &Event, keys: &HashMap<ItemId, Key>) {
        let actor = Actor::Imported {
            name: event.actor.full_name(),
            is_person: event.actor.may_be_person(),
        };
        let mut event =
            Event { seq: self.next_seq(), actor, audience: Some(Vec::new()), ..event.clone() };
        if let Some(subject) = &mut event.item {
            (subject.key, subject.holder) = (keys[&subject.key.id], None);
        }
        if let What::Overturned { question: key, .. } | What::NeedReopened { need: key, .. } =
            &mut event.what
        {
            *key = keys.get(&key.id).copied().unwrap_or(*key);
        }
        self.changes.events.push(event);
    }

    /// Gives the new item all of the old one that does not belong to the other project.
    fn take_over(
        &mut self,
        old: &Item,
        all: &Belongings,
        keys: &HashMap<ItemId, Key>,
        renumbered: impl Fn(Seq) -> Seq,
    ) -> Step<()> {
        let id = keys[&old.id].id;
        let here = |needs: &[Key]| {
            Vec::from_iter(needs.iter().filter_map(|need| keys.get(&need.id)).copied())
        };
        let is_member = |person| self.facts.members.iter().any(|member| member.id == person);
        let asker = old.added_by.filter(|&person| is_member(person));
        let bare = self.item(id)?.clone();
        let mut new = Item {
            assignee: None,
            needs: Vec::new(),
            reopened_needs: here(&old.reopened_needs),
            revision: Revision {
                current: old.revision.current,
                author: None,
                base: old.revision.current,
            },
            claim: None,
            deleted_with: old.deleted_with.map(|with| keys.get(&with).map_or(id, |key| key.id)),
            added_by: asker.or(bare.added_by),
            derived: Derived { was_needed: bare.derived.was_needed, ..Derived::default() },
            id,
            serial: bare.serial,
            list: bare.list,
            section: bare.section,
            in_parked_section: bare.in_parked_section,
            place: bare.place,
            parent: bare.parent,
            ..old.clone()
        };
        // What its parent or section held back stays held back without them.
        let is_on_its_own = new.is_open() && new.parent.is_none() && !new.in_parked_section;
        if let Some(start) = old.derived.starts.filter(|_| is_on_its_own) {
            new.fields.insert("start".into(), start.as_field());
            new.schedule.start = Some(start);
        }
        if let Some(choice) = new.question.as_mut().and_then(|question| question.choice.as_mut()) {
            choice.since = renumbered(choice.since);
        }
        if let Some(done) = &mut new.done {
            (done.seq, done.branch) = (renumbered(done.seq), None);
            let seen = all.evidence.get(&old.id).cloned();
            self.changes.imported_evidence.extend(seen.map(|seen| (id, done.clone(), seen)));
        }
        self.items.insert(id, Box::new(new));
        self.changes.pulls.extend(all.pulls.get(&old.id).map(|links| (id, links.clone())));
        self.new_notes.insert(id, all.notes.get(&old.id).cloned().unwrap_or_default());
        self.assign(id)?;
        self.set_needs(id, &here(&old.needs)).map(drop)
    }
}
