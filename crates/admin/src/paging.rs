//! Relay connections, paged forwards with `first` and `after`.

use std::str::FromStr;

use async_graphql::{
    ID, OutputType, SimpleObject,
    connection::{Connection, Edge},
};

use crate::{
    error::{Error, Result},
    limits::{DEFAULT_PAGE, LARGEST_PAGE},
};

/// A page of something that grows without bound, and so is not counted.
pub(crate) type Page<T> = Connection<String, T>;
/// A page of something that a limit keeps small enough to be loaded whole.
pub(crate) type CountedPage<T> = Connection<String, T, Total>;

#[derive(SimpleObject)]
pub(crate) struct Total {
    /// How many there are on all pages.
    total_count: usize,
}

pub(crate) struct Paging {
    pub size: u16,
    after: Option<String>,
}

impl Paging {
    pub fn new(first: Option<i32>, after: Option<String>) -> Result<Self> {
        let size =
            first.map_or(Ok(DEFAULT_PAGE), u16::try_from).ok().filter(|&n| n <= LARGEST_PAGE);
        let message = || format!("`first` must be from 0 to {LARGEST_PAGE}. Use `after` for more.");
        Ok(Self { size: size.ok_or_else(|| Error::invalid(message()))?, after })
    }

    pub fn after<C: FromStr>(&self) -> Result<Option<C>> {
        let unknown =
            |_| Error::invalid("`after` must be a cursor from an earlier page of this list.");
        self.after.as_deref().map(str::parse).transpose().map_err(unknown)
    }

    /// `entries` start after the cursor, and number one more than the size if there are more.
    pub fn page<T: OutputType>(&self, entries: impl IntoIterator<Item = (String, T)>) -> Page<T> {
        let mut edges: Vec<_> = entries.into_iter().map(|(at, node)| Edge::new(at, node)).collect();
        let mut page = Connection::new(self.after.is_some(), edges.len() > self.size.into());
        edges.truncate(self.size.into());
        page.edges = edges;
        page
    }

    /// Takes the page out of all entries. `key` sorts them and is the cursor, so a page goes on
    /// rightly even when the entry before it has been deleted.
    pub fn cut<R>(&self, mut all: Vec<R>, key: impl Fn(&R) -> String) -> Cut<R> {
        let total_count = all.len();
        all.sort_by_cached_key(&key);
        all.retain(|entry| self.after.as_ref().is_none_or(|after| key(entry) > *after));
        let has_next = all.len() > self.size.into();
        all.truncate(self.size.into());
        let cursors = all.iter().map(key).collect();
        Cut { entries: all, cursors, has_previous: self.after.is_some(), has_next, total_count }
    }
}

pub(crate) struct Cut<R> {
    pub entries: Vec<R>,
    cursors: Vec<String>,
    has_previous: bool,
    has_next: bool,
    total_count: usize,
}

impl<R> Cut<R> {
    pub fn into_page<T: OutputType>(self, node: impl FnMut(R) -> T) -> CountedPage<T> {
        let total = Total { total_count: self.total_count };
        let mut page = Connection::with_additional_fields(self.has_previous, self.has_next, total);
        let entries = self.cursors.into_iter().zip(self.entries.into_iter().map(node));
        page.edges = entries.map(|(at, node)| Edge::new(at, node)).collect();
        page
    }
}

/// A key that sorts oldest first.
pub(crate) fn by_age(time: lists::Time, id: i64) -> String {
    format!("{:014x}-{id:x}", time.timestamp_micros())
}

/// The number behind an id. One that is no number is no more found than a wrong one.
pub(crate) fn number<T: From<i64>>(id: &ID, what: &'static str) -> Result<T> {
    id.parse::<i64>().map(T::from).map_err(|_| Error::not_found(what, id))
}
