//! One change to several items, and what came of it.

use evidence::Evidence;

use crate::{Change, Did, Edit, Item, Key, KeyAt, Mention, NewItem};

/// Done to all of its items, or to none. A key that is given twice counts once.
#[derive(Clone, Debug)]
pub enum Bulk {
    Add(Vec<NewItem>),
    /// The edit's own key is not looked at.
    Edit {
        keys: Vec<KeyAt>,
        edit: Box<Edit>,
    },
    Tick {
        keys: Vec<KeyAt>,
        note: Option<String>,
        force: bool,
    },
    Reopen {
        keys: Vec<KeyAt>,
        note: Option<String>,
    },
    /// A person says that these look good.
    Accept {
        keys: Vec<KeyAt>,
    },
}

impl Bulk {
    /// The stored items that it names.
    pub fn keys(&self) -> &[KeyAt] {
        match self {
            Self::Add(_) => &[],
            Self::Edit { keys, .. }
            | Self::Tick { keys, .. }
            | Self::Reopen { keys, .. }
            | Self::Accept { keys } => keys,
        }
    }

    /// How many items it names or adds, without their subtasks.
    pub fn count(&self) -> usize {
        match self {
            Self::Add(items) => items.len(),
            _ => self.keys().len(),
        }
    }

    /// About how many bytes it writes to the items that it names, all together.
    pub fn text_size(&self) -> usize {
        let of = |text: &Option<String>| text.as_ref().map_or(0, String::len);
        let each = match self {
            Self::Edit { edit, .. } => {
                let fields = edit.fields.iter().map(|(name, value)| name.len() + value.len());
                let needs = edit.needs.iter().flatten().map(|need| need.to_string().len());
                of(&edit.add_note) + of(&edit.summary) + fields.chain(needs).sum::<usize>()
            }
            Self::Tick { note, .. } | Self::Reopen { note, .. } => of(note),
            Self::Add(_) | Self::Accept { .. } => 0,
        };
        each.saturating_mul(self.count())
    }
}

impl From<Bulk> for Change {
    fn from(bulk: Bulk) -> Self {
        Self::Bulk(bulk)
    }
}

#[derive(Clone, Debug)]
pub struct BulkChanged {
    /// What was done, in the past tense: `added`, `changed`, `deleted`, `ticked`, …
    pub verb: &'static str,
    /// As they now are, in the order given. Those that were already so are marked false.
    pub items: Vec<(Item, bool)>,
    /// How many subtasks that were not named were deleted, restored or ticked along.
    pub subtasks: usize,
    /// What an edit did to each item.
    pub edits: Vec<(Key, Did)>,
    /// The call had a note, and some items were already so and did not get it.
    pub note_left_out: bool,
    /// As in [`Changed`](crate::Changed).
    pub stays_with_asker: bool,
    pub reopened_parents: Vec<Mention>,
    /// Other tasks that this made ready.
    pub ready: Vec<Mention>,
    /// The ticked tasks that were needed, and that the project's gate keeps from freeing anything.
    pub held: Vec<Mention>,
    /// What the program saw, with the ticked tasks that it stands beside.
    pub evidence: Vec<(Evidence, Vec<Key>)>,
    /// Each ticked task's criteria, and its pull requests on which a check has failed.
    pub judged: Vec<(Key, Vec<crate::criteria::Judged>, Vec<crate::Pull>)>,
    /// The copies that repeating items made.
    pub next_turns: Vec<Mention>,
    /// After an agent's tick.
    pub next_up: Option<Mention>,
}

impl BulkChanged {
    /// The items that were not already so.
    pub fn changed(&self) -> impl Iterator<Item = &Item> {
        self.items.iter().filter(|(_, changed)| *changed).map(|(item, _)| item)
    }
}
