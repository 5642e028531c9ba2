//! Reads with `find` or `fields`, which go through the table of terms.

use std::collections::{BTreeSet, HashMap};

use lists::{
    Assignee, Cursor, Filter, Item, ItemId, Key, Rating, Refusal, Shelf, attribute_name, limits,
    terms::{self, Part, Sought},
    text,
};
use store::{AnyOf, ProjectTx, Selection};

use crate::{
    Fault,
    read::{Reader, Stop, misplaced_cursor},
};

/// Matches past the page are counted only this far: each one costs a look at its item.
const COUNT_UP_TO: usize = 50;
/// Up to so many words that start alike are looked up one by one; more are read as a range.
const FEW_ENDINGS: usize = 16;
/// A range's uses are counted this far, to tell whether it is rarer than the other words.
const RANGE_COUNTED: usize = 2_000;

/// What a filter asks of the terms.
pub(crate) struct Search {
    words: BTreeSet<Sought>,
    /// The terms of an item whose whole title or imported id is the text to find.
    names: Vec<String>,
    /// The text to find, if it is a key.
    key: Option<Key>,
    /// For each field, the terms of which a match has one.
    fields: Vec<Vec<String>>,
}

/// What a project's terms hold of a search.
pub(crate) struct Vocabulary {
    /// About how often each term is used, if it is.
    uses: HashMap<String, i64>,
    /// The same for each prefix with too many endings to look up one by one.
    ranges: HashMap<String, i64>,
    /// Pairs of any other prefix and a term that starts with it.
    endings: Vec<(String, String)>,
}

impl Reader<'_> {
    /// None if the filter is not a search.
    pub(crate) async fn search_of(&mut self, filter: &Filter) -> Result<Option<Search>, Stop> {
        let find = filter.find.as_deref().map(str::trim).unwrap_or_default();
        limits::SEARCH.check(find.chars().count())?;
        let words = terms::of_search(find);
        if words.is_empty() && !find.is_empty() {
            return Err(Refusal::from(lists::BadInput::NoSearchWord).into());
        }
        limits::SEARCH_TERMS.check(find.split_whitespace().count())?;
        let mut fields = Vec::new();
        for (name, value) in text::fields(&filter.fields)? {
            if value.is_empty() {
                let text = format!("The field {name} has no value to match. Give it one.");
                return Err(Refusal::Invalid(text).into());
            }
            // Most such items have no field, and so no term; the selection finds them.
            if attribute_name(&name) == "prio" && filter.asks_for_normal_prio() {
                continue;
            }
            if (name == "by" && filter.ticked_by().is_some())
                || (name == "verdict" && filter.verdict().is_some())
            {
                continue;
            }
            // A day is kept as it was understood.
            let day = self.now.day_ahead(&value).filter(|_| name == "start" || name == "due");
            let value = day.map_or(value, |day| day.to_string());
            fields.push(if name == "for" {
                let members = self.tx.members().await?;
                vec![terms::assignee(&Assignee::resolve(&value, self.actor.person(), &members).0)]
            } else {
                let names = BTreeSet::from([attribute_name(&name), name]);
                names.iter().map(|name| terms::field(name, &value)).collect()
            });
        }
        let find = text::one_line(find);
        let names = terms::of_source_id(&find).into_iter().chain([terms::title(&find)]).collect();
        // Only a key's id finds its item, but `e-mail` is a key only where there is a list E.
        let has_list = |key: &Key| self.head.lists.iter().any(|list| list.letter == key.list);
        let key = find.parse().ok().filter(|key| has_list(key) && fields.is_empty());
        let is_search = !words.is_empty() || !fields.is_empty();
        Ok(is_search.then_some(Search { words, names, key, fields }))
    }

    /// A page of matches, the best first, and how well each matches.
    pub(crate) async fn search(
        &mut self,
        selection: Selection,
        search: &Search,
        from: Option<&Cursor>,
        limit: usize,
    ) -> Result<(Vec<Shelf>, HashMap<ItemId, Rating>), Stop> {
        let most = limit + COUNT_UP_TO + 1;
        let mut found = self.matches(&selection, search, from, most).await?;
        let at_least = found.len() == most;
        let unloaded = found.len().min(most - 1).saturating_sub(limit + 1);
        found.truncate(limit + 1);
        let items = self.tx.items(&found.iter().map(|&(id, _)| id).collect::<Vec<_>>()).await?;
        let mut shelves = self.shelve(items);
        if let Some(shelf) = shelves.first_mut() {
            shelf.total.number += unloaded;
            shelf.total.at_least = at_least;
        }
        Ok((shelves, found.into_iter().collect()))
    }

    /// Up to `most` matches, the best first.
    pub(crate) async fn matches(
        &mut self,
        selection: &Selection,
        search: &Search,
        from: Option<&Cursor>,
        most: usize,
    ) -> Result<Vec<(ItemId, Rating)>, Stop> {
        let (from_rating, from_serial) = match from {
            Some(&Cursor::Found(rating, serial)) => (rating, serial),
            Some(_) => return Err(misplaced_cursor()),
            None => (Rating::Key, 0),
        };
        let (mut found, mut better) = (Vec::new(), Vec::new());
        let keyed = search.key.map(|key| key.id);
        if let Some(id) = keyed.filter(|_| from_rating == Rating::Key)
            && self.tx.is_selected(selection, id).await?
        {
            found.push((id, Rating::Key));
        }
        let vocabulary = Vocabulary::load(self.tx, search, self.head.keys_used).await?;
        for rating in Rating::ALL {
            let wanted = vocabulary.wanted(search, rating).filter(|it| !better.contains(it));
            let Some(wanted) = wanted else { continue };
            if rating >= from_rating && found.len() < most {
                let from = if rating == from_rating { from_serial } else { 0 };
                let room = (most - found.len()).saturating_add(usize::from(keyed.is_some()));
                let ids = self.tx.search(selection, (&wanted, &better), from, room).await?;
                let others = ids.into_iter().filter(|&id| Some(id) != keyed);
                found.extend(others.map(|id| (id, rating)));
            }
            better.push(wanted);
        }
        found.truncate(most);
        Ok(found)
    }
}

impl Vocabulary {
    pub(crate) async fn of_words(
        tx: &mut ProjectTx,
        words: &BTreeSet<Sought>,
        serials: i32,
    ) -> Result<Self, Fault> {
        let (names, fields) = Default::default();
        Self::load(tx, &Search { words: words.clone(), names, key: None, fields }, serials).await
    }

    /// The terms by which any part of an item has the word.
    pub(crate) fn anywhere(&self, word: &Sought) -> AnyOf {
        self.widened(word, Part::LAST)
    }

    async fn load(tx: &mut ProjectTx, search: &Search, serials: i32) -> Result<Self, Fault> {
        let prefixes: BTreeSet<_> =
            search.words.iter().filter_map(|it| it.prefix.as_deref()).collect();
        let mut prefixes = Vec::from_iter(prefixes);
        let mut endings = tx.terms_starting(&prefixes, FEW_ENDINGS + 1).await?;
        prefixes
            .retain(|it| endings.iter().filter(|(prefix, _)| prefix == it).count() > FEW_ENDINGS);
        let ranges = tx.uses_starting(&prefixes, RANGE_COUNTED).await?;
        endings.retain(|(prefix, _)| !ranges.contains_key(prefix));

        let words = search.words.iter().flat_map(|word| word.whole().chain(&word.part));
        let terms = words.chain(endings.iter().map(|(_, term)| term));
        let terms = terms.chain(&search.names).chain(search.fields.iter().flatten());
        let uses = tx.uses(&terms.map(String::as_str).collect::<Vec<_>>(), serials).await?;
        Ok(Self { uses, ranges, endings })
    }

    /// What a match of at least this rating has, the rarest first. None if no item can have it.
    fn wanted(&self, search: &Search, rating: Rating) -> Option<Vec<AnyOf>> {
        let among = |terms, up_to| AnyOf { terms, prefix: None, up_to };
        let words = search.words.iter();
        let whole = |up_to| move |word: &Sought| among(word.whole().cloned().collect(), up_to);
        let mut wanted: Vec<_> = match rating {
            Rating::Words => words.map(whole(Part::LAST)).collect(),
            _ if search.words.is_empty() => return None,
            Rating::Key => return None,
            Rating::Named => vec![among(search.names.clone(), Part::DETAILS)],
            Rating::WordsInTitle => words.map(whole(Part::TITLE)).collect(),
            Rating::BeginningsInTitle => words.map(|it| self.widened(it, Part::TITLE)).collect(),
            Rating::Beginnings => words.map(|it| self.widened(it, Part::LAST)).collect(),
        };
        wanted.extend(search.fields.iter().map(|terms| among(terms.clone(), Part::DETAILS)));
        for any in &mut wanted {
            any.terms.retain(|term| self.uses.contains_key(term));
            if any.terms.is_empty() && any.prefix.is_none() {
                return None;
            }
        }
        wanted.sort_by_key(|any| {
            let range = any.prefix.iter().map(|prefix| self.ranges[prefix]);
            any.terms.iter().map(|term| self.uses[term]).chain(range).sum::<i64>()
        });
        wanted.dedup();
        Some(wanted)
    }

    /// The word, its part, and whatever starts with it.
    fn widened(&self, word: &Sought, up_to: Part) -> AnyOf {
        let endings =
            self.endings.iter().filter(|(prefix, _)| Some(prefix) == word.prefix.as_ref());
        let endings = endings.map(|(_, term)| term).filter(|term| word.is_widened_by(term));
        let prefix = word.prefix.clone().filter(|prefix| self.ranges.contains_key(prefix));
        let terms = word.whole().chain(&word.part).chain(endings).cloned().collect();
        AnyOf { terms, prefix, up_to }
    }
}

/// If what was refused as a key is the id that items were imported under, names those instead.
pub(crate) async fn name_imported(tx: &mut ProjectTx, refusal: &mut Refusal) -> Result<(), Fault> {
    let id = match refusal {
        Refusal::NotAKey { sent, .. } => sent.clone(),
        Refusal::UnknownKey { key, .. } => key.to_string(),
        _ => return Ok(()),
    };
    let items = tx.items_with(&terms::of_source_id(&id), limits::RELATED).await?;
    if !items.is_empty() {
        *refusal = Refusal::ImportedId { id, items: items.iter().map(Item::mention).collect() };
    }
    Ok(())
}
