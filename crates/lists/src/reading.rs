//! What a read gives.

use std::collections::HashMap;

use crate::{Cursor, Event, Filter, Item, ItemId, Kind, List, Mention, Note, Rating};

/// Items that match a filter, loaded up to a page's limit in each list.
///
/// A door may have room for fewer, so it takes its page with [`Listing::page`].
#[derive(Clone, Debug)]
pub struct Listing {
    pub filter: Filter,
    /// What the filter's `since` was understood to mean.
    pub since: Option<crate::Time>,
    pub limit: usize,
    pub shelves: Vec<Shelf>,
    /// A search pages by rating, and then in the order that items were added; anything else in the
    /// order of the lists.
    pub ratings: Option<HashMap<ItemId, Rating>>,
    /// Done subtasks to show under their open parents. They do not count against the limit.
    pub done_subtasks: Vec<Item>,
    /// What the list picture has besides; present on the first page of an unfiltered listing.
    pub picture: Option<Picture>,
}

/// One list's part of a listing.
#[derive(Clone, Debug)]
pub struct Shelf {
    pub list: List,
    /// In paging order. One more than the limit is loaded, to tell where the next page starts.
    pub items: Vec<Item>,
    /// How many match from the first of `items` on.
    pub total: Count,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Count {
    pub number: usize,
    /// Counting stopped here; there may be more.
    pub at_least: bool,
}

#[derive(Clone, Debug, Default)]
pub struct Picture {
    pub next_up: Option<Mention>,
    /// How many items the project has that are done or declined.
    pub done: i64,
    /// Some of the claimed items. Loaded for a session's first picture only.
    pub taken: Vec<Item>,
    /// Some field names, each with some of its values. Loaded for the first picture only.
    pub field_words: Vec<(String, Vec<String>)>,
    /// The oldest of the tasks whose work was deleted unmerged or reverted.
    pub lost: Vec<Item>,
    /// The first of the parents that are done over an open subtask.
    pub done_too_soon: Vec<Item>,
    /// The oldest of people's decisions that no session has heard.
    pub decisions: Vec<Decision>,
    /// More of those wait.
    pub more_decisions: bool,
}

impl Picture {
    /// How many of `lost` and of `done_too_soon` it names. One more of each is loaded.
    pub const DOUBTS: usize = 5;
}

/// A question that a person answered, or a request that they did.
#[derive(Clone, Debug)]
pub struct Decision {
    pub item: Item,
    /// What they wrote with it.
    pub note: Option<Note>,
}

/// The part of a listing that a reply has room for.
#[derive(Debug)]
pub struct ListingPage<'a> {
    /// Lists that have something to show, each with its items in order. In a search, a list comes
    /// once for each rating, the best first.
    pub shelves: Vec<(&'a List, Vec<&'a Item>)>,
    pub left: Count,
    pub next: Option<Cursor>,
}

impl Listing {
    /// Takes items while the limit and `room` allow, where each costs `size`. At least one is taken.
    ///
    /// Requests and questions go first, up to a quarter of the page each, so that no backlog can
    /// push what waits for a person out of sight.
    pub fn page(&self, room: usize, size: impl Fn(&Item) -> usize) -> ListingPage<'_> {
        let mut taken = vec![0; self.shelves.len()];
        let (mut count, mut used) = (0, 0_usize);
        let mut take = |shelf: usize, share: usize| {
            let Some(item) = self.shelves[shelf].items.get(taken[shelf]) else { return false };
            let cost = size(item);
            let fits = count < self.limit * share / 4
                && (count == 0 || used.saturating_add(cost) <= room / 4 * share);
            if fits {
                (taken[shelf], count, used) = (taken[shelf] + 1, count + 1, used + cost);
            }
            fits
        };
        if self.ratings.is_some() {
            let mut order: Vec<_> = (self.shelves.iter().enumerate())
                .flat_map(|(at, shelf)| {
                    shelf.items.iter().map(move |item| (self.found_at(item), at))
                })
                .collect();
            order.sort_unstable();
            for (_, shelf) in order {
                if !take(shelf, 4) {
                    break;
                }
            }
        } else {
            let of_kind = |kind| self.shelves.iter().position(|s| s.list.letter.kind() == kind);
            let for_people = [(of_kind(Kind::Question), 1), (of_kind(Kind::Request), 2)];
            let for_people = for_people.into_iter().filter_map(|(at, share)| Some((at?, share)));
            for (shelf, share) in for_people.chain((0..self.shelves.len()).map(|at| (at, 4))) {
                while take(shelf, share) {}
            }
        }
        self.cut(&taken)
    }

    /// Where a search has the item.
    pub fn found_at(&self, item: &Item) -> (Rating, i32) {
        let rating = self.ratings.as_ref().and_then(|ratings| ratings.get(&item.id));
        (rating.copied().unwrap_or_default(), item.serial)
    }

    fn cut(&self, taken: &[usize]) -> ListingPage<'_> {
        let mut page = ListingPage { shelves: Vec::new(), left: Count::default(), next: None };
        let (mut rest, rating) = (Vec::new(), |item: &Item| self.found_at(item).0);
        for (shelf, &taken) in self.shelves.iter().zip(taken) {
            let mut items: Vec<_> = shelf.items[..taken].iter().collect();
            items.sort_by_key(|&item| (rating(item), &item.place));
            let alike = items.chunk_by(|a, b| rating(a) == rating(b));
            page.shelves.extend(alike.map(|items| (&shelf.list, items.to_vec())));
            rest.extend(shelf.items.get(taken));
            page.left.number += shelf.total.number.saturating_sub(taken);
            page.left.at_least |= shelf.total.at_least;
        }
        page.shelves.sort_by_key(|(_, items)| rating(items[0]));
        page.next = match rest.iter().map(|item| self.found_at(item)).min() {
            None => None,
            Some((rating, serial)) if self.ratings.is_some() => Some(Cursor::Found(rating, serial)),
            Some(_) => {
                Some(Cursor::Places(rest.iter().map(|i| (i.list, i.place.clone())).collect()))
            }
        };
        page
    }
}

/// One item in full.
#[derive(Clone, Debug)]
pub struct Detail {
    pub item: Item,
    pub list: List,
    pub parent: Option<Item>,
    pub needs: Vec<Item>,
    /// At most [`limits::RELATED`](crate::limits::RELATED) of the items that need it.
    pub needed_by: Vec<Item>,
    /// At most that many of its subtasks, in order; `item.derived` has the counts.
    pub subtasks: Vec<Item>,
    /// Oldest first, from the cursor's note on.
    pub notes: Vec<Note>,
    /// The number of the first note that was not loaded.
    pub next_note: Option<i32>,
    /// Set when this continues a cut reply: how many characters of the first note were shown.
    pub continues_at: Option<usize>,
    /// Set for a task that an agent ticked, or that was imported with evidence.
    pub proof: Option<crate::Proof>,
    pub pulls: Vec<crate::Link>,
}

/// Events, newest first.
#[derive(Clone, Debug)]
pub struct History {
    /// The item that they are about, or none for the project.
    pub item: Option<Mention>,
    pub events: Vec<Event>,
    /// How many older ones there are.
    pub older: Count,
    /// Where those start.
    pub next: Option<Cursor>,
}
