//! The parts of an export that have no bound, and so wait outside memory while it is imported.

use std::{fmt, io, sync::Arc};

use evidence::Evidence;
use serde::{Deserialize, Serialize};

use crate::{Event, ItemId, PlanNote, Seq};

pub type Spooled<T> = Box<dyn Iterator<Item = io::Result<T>> + Send>;

pub trait Spool: Send + Sync {
    /// The number and the item of each of [`Self::history`], in rising order.
    fn index(&self) -> &[(Seq, Option<ItemId>)];
    fn history(&self) -> io::Result<Spooled<Event>>;
    fn attachments(&self) -> io::Result<Spooled<Attachments>>;
}

/// What belongs to one exported item, and decides nothing about any other.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Attachments {
    pub item: ItemId,
    pub notes: Vec<PlanNote>,
    /// How many of them are from before it was last opened again.
    pub notes_before: i32,
    pub evidence: Option<Evidence>,
}

#[derive(Clone)]
pub struct SharedSpool(pub Arc<dyn Spool>);

impl PartialEq for SharedSpool {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl fmt::Debug for SharedSpool {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Spool({} events)", self.0.index().len())
    }
}
