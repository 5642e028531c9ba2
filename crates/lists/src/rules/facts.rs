//! The part of a project that has been loaded, and the ways to ask for more.

use std::collections::{BTreeSet, HashMap, HashSet};

use super::{Taker, Target};
use crate::{
    Crewmate, Gate, Gathered, Instructions, Item, ItemId, Letter, List, Note, Person, Place,
    Section, Seq, SessionId, View, text,
};

/// What every call reads of its project.
#[derive(Clone, Debug)]
pub struct Head {
    pub last_event: Seq,
    /// With `keys_used`, gives the next id: see [`ItemId::nth`].
    pub key_seed: i64,
    pub keys_used: i32,
    /// In the order that they are shown.
    pub lists: Vec<List>,
    pub gate: Gate,
    pub has_instructions: bool,
    /// A repository is mapped to it. A read is not told.
    pub has_forge: bool,
}

/// Where a session was last seen at work.
#[derive(Clone, Debug)]
pub struct Whereabouts {
    pub checkout: String,
    pub branch: Option<String>,
}

/// A digest of where an imported item came from.
pub type Origin = [u8; 16];

/// The two moments of an item that others wait for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Edge {
    /// It can start when its needs have ended and its parent can start.
    Start,
    /// It can end when it can start and its subtasks have ended.
    End,
}

/// Something that a rule has to know. Most ask for items, which go to [`Facts::add_item`].
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Want {
    Item(ItemId),
    /// Its direct subtasks, in any state.
    Subtasks(ItemId),
    /// The items that need it, in any state.
    Dependents(ItemId),
    /// Every item that this moment waits for, however indirectly, and the item itself.
    Upstream(ItemId, Edge),
    /// Every item that the place contains.
    Within(Letter, Place),
    /// The last item before the place.
    Before(Letter, Place),
    /// The first item at or after the place.
    From(Letter, Place),
    /// The oldest open item under this title's term.
    Namesake(String),
    /// The task to offer, leaving out the given ones.
    NextUp(Taker, Vec<ItemId>),
    /// The same within a target.
    NextIn(Taker, Target),
    HeldBy(SessionId),
    /// Its note with this number.
    Note(ItemId, i32),
    /// So many of its newest notes.
    Notes(ItemId, usize),
    /// Those of its notes that may have criteria.
    Criteria(ItemId),
    Pulls(ItemId),
    /// The notes on it by people that this session has not been told.
    UnheardNotes(ItemId, SessionId),
    /// The tasks that wait for review, and that any item has needed.
    Unreviewed,
    /// Where the session works, if the program has told and that is in this project.
    Whereabouts(SessionId),
    Instructions,
    /// What the reports show of a task, were the turn's session to tick it now.
    Reports(ItemId),
    /// The section with this [`text::name_key`].
    Section(Letter, String),
    Sections(Letter),
    Views,
    /// The people on the project.
    Members,
    /// Those of them who can sign in, as this session knows them.
    Correspondents(SessionId),
    /// The live sessions, and this one even if it is quiet.
    Crew(Option<SessionId>),
    /// The item, if any, that was imported from there.
    Origin(Origin),
}

/// Items by what leads to them. An entry may be out of date, so check the item itself.
#[derive(Debug, Default)]
pub(super) struct Links {
    pub subtasks: HashMap<ItemId, Vec<ItemId>>,
    pub dependents: HashMap<ItemId, Vec<ItemId>>,
    pub places: BTreeSet<(Letter, Place)>,
}

#[derive(Debug)]
pub struct Facts {
    pub(super) head: Head,
    pub(super) known: HashSet<Want>,
    pub(super) items: HashMap<ItemId, Item>,
    pub(super) links: Links,
    pub(super) notes: HashMap<ItemId, Vec<Note>>,
    pub(super) sections: HashMap<(Letter, String), Section>,
    pub views: Vec<View>,
    pub members: Vec<Person>,
    /// The members who can only read.
    pub viewers: Vec<crate::PersonId>,
    pub correspondents: Vec<super::Correspondent>,
    pub crew: Vec<Crewmate>,
    pub origins: HashMap<Origin, ItemId>,
    /// Oldest first.
    pub unheard_notes: Vec<(ItemId, Note)>,
    pub whereabouts: HashMap<SessionId, Whereabouts>,
    pub instructions: Option<Instructions>,
    pub gathered: HashMap<ItemId, Gathered>,
    pub pulls: HashMap<ItemId, Vec<crate::Link>>,
}

impl Facts {
    pub fn new(head: Head) -> Self {
        Self {
            head,
            known: HashSet::new(),
            items: HashMap::new(),
            links: Links::default(),
            notes: HashMap::new(),
            sections: HashMap::new(),
            views: Vec::new(),
            members: Vec::new(),
            viewers: Vec::new(),
            correspondents: Vec::new(),
            crew: Vec::new(),
            origins: HashMap::new(),
            unheard_notes: Vec::new(),
            whereabouts: HashMap::new(),
            instructions: None,
            gathered: HashMap::new(),
            pulls: HashMap::new(),
        }
    }

    /// Records that all there is to these wants has been added.
    pub fn mark_known(&mut self, wants: Vec<Want>) {
        self.known.extend(wants);
    }

    /// How many items are loaded.
    pub fn item_count(&self) -> usize {
        self.items.len()
    }

    pub fn add_item(&mut self, item: Item) {
        if self.items.contains_key(&item.id) {
            return;
        }
        if let Some(parent) = item.parent {
            self.links.subtasks.entry(parent).or_default().push(item.id);
        }
        for need in &item.needs {
            self.links.dependents.entry(need.id).or_default().push(item.id);
        }
        self.links.places.insert((item.list, item.place.clone()));
        self.items.insert(item.id, item);
    }

    pub fn add_note(&mut self, item: ItemId, note: Note) {
        let notes = self.notes.entry(item).or_default();
        if let Err(at) = notes.binary_search_by_key(&note.number, |known| known.number) {
            notes.insert(at, note);
        }
    }

    pub fn add_section(&mut self, section: Section) {
        self.sections.insert((section.list, text::name_key(&section.name)), section);
    }
}
