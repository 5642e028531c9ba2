//! The reads: lists of items, one item, history.

use lists::{
    Actor, Assignee, Count, Cursor, Decision, Detail, Filter, History, Item, Key, Letter, List,
    Listing, Now, Outcome, Page, Picture, Place, Prio, Query, Refusal, Seq, Shelf, Status, limits,
    rules::Head, text,
};
use store::{ProjectTx, Selection, Span};

use crate::Fault;

/// Counting what a cut reply leaves out stops here, so that it costs little in any project.
const COUNT_UP_TO: usize = 1_000;
/// A parent's done subtasks are shown under it only if it has no more than these.
const FEW_DONE: i32 = 5;
const NOTES_AT_ONCE: usize = 50;
/// More would not fit a picture. The next one has the rest.
const DECISIONS_AT_ONCE: usize = 30;

pub(crate) struct Reader<'a> {
    pub tx: &'a mut ProjectTx,
    pub head: &'a Head,
    pub actor: &'a Actor,
    pub now: Now,
    pub first_picture: bool,
    /// The picture is to name lost work, and parents that are done over open subtasks.
    pub has_doubts: bool,
    /// Set if the picture is to have the unheard decisions up to this event. Later ones are news.
    pub decided_by: Option<Seq>,
}

/// Why a read stopped, so that `?` serves for both.
pub(crate) enum Stop {
    Refused(Refusal),
    Fault(Fault),
}

impl Stop {
    pub fn split<T>(result: Result<T, Self>) -> Result<Result<T, Refusal>, Fault> {
        match result {
            Ok(read) => Ok(Ok(read)),
            Err(Self::Refused(refusal)) => Ok(Err(refusal)),
            Err(Self::Fault(fault)) => Err(fault),
        }
    }
}

impl From<Refusal> for Stop {
    fn from(refusal: Refusal) -> Self {
        Self::Refused(refusal)
    }
}

impl From<Fault> for Stop {
    fn from(fault: Fault) -> Self {
        Self::Fault(fault)
    }
}

pub(crate) fn misplaced_cursor() -> Stop {
    Refusal::from(lists::BadInput::MisplacedCursor).into()
}

impl<'a> Reader<'a> {
    /// For a read that has no picture.
    pub fn new(tx: &'a mut ProjectTx, head: &'a Head, actor: &'a Actor, now: Now) -> Self {
        Self { tx, head, actor, now, first_picture: false, has_doubts: false, decided_by: None }
    }

    pub async fn read(mut self, query: &Query) -> Result<Result<Outcome, Refusal>, Fault> {
        let outcome = match query {
            Query::Items { filter, page } => self.listing(filter, page).await.map(Outcome::Items),
            Query::Item { key, from } => self.detail(*key, from.as_ref()).await.map(Outcome::Item),
            Query::History { key, page } => self.history(*key, page).await.map(Outcome::History),
            Query::Lists => Ok(Outcome::Lists(self.head.lists.clone())),
            Query::Views => Ok(Outcome::Views(self.tx.views().await?)),
            Query::News { .. } => Ok(Outcome::News),
        };
        Stop::split(outcome)
    }

    pub(crate) async fn selection(&mut self, filter: &Filter) -> Result<Selection, Stop> {
        let me = self.actor.person().map(|person| person.name.as_str());
        let ticked_by = filter
            .ticked_by()
            .map(|name| me.filter(|_| ["you", "me"].contains(&name)).unwrap_or(name));
        Ok(Selection {
            status: filter.status_meant(),
            since: filter.since.as_deref().map(|typed| self.now.since(typed)).transpose()?,
            ticked_by: ticked_by.map(text::one_line),
            verdict: filter.verdict(),
            session: self.actor.session(),
            assignee: Assignee::of(self.actor),
            prio: filter.asks_for_normal_prio().then_some(Prio::Normal),
            spans: self.spans(filter).await?,
        })
    }

    async fn listing(&mut self, filter: &Filter, page: &Page) -> Result<Listing, Stop> {
        limits::PAGE.check(page.limit)?;
        let limit = page.limit.max(1);
        let selection = self.selection(filter).await?;
        let (from, since) = (page.from.as_ref(), selection.since);
        let (shelves, ratings) = match self.search_of(filter).await? {
            Some(search) => {
                let (shelves, ratings) = self.search(selection, &search, from, limit).await?;
                (shelves, Some(ratings))
            }
            None => (self.browse(selection, from, limit).await?, None),
        };
        let few_done = |item: &&Item| (1..=FEW_DONE).contains(&item.derived.done_subtasks);
        let parents = shelves.iter().flat_map(|shelf| &shelf.items).filter(few_done);
        let parents: Vec<_> = parents.map(|item| item.id).collect();
        let mut done_subtasks = Vec::new();
        if filter.status.is_none()
            && ratings.is_none()
            && filter.fields.is_empty()
            && since.is_none()
            && !parents.is_empty()
        {
            done_subtasks = self.tx.done_subtasks(&parents).await?;
        }
        let is_picture = *filter == Filter::default() && page.from.is_none();
        let picture = if is_picture { Some(self.picture().await?) } else { None };
        Ok(Listing {
            filter: filter.clone(),
            since,
            limit,
            shelves,
            ratings,
            done_subtasks,
            picture,
        })
    }

    /// The stretches of the lists that `kind` and `section` leave.
    async fn spans(&mut self, filter: &Filter) -> Result<Vec<Span>, Stop> {
        let lists: Vec<Letter> = match &filter.kind {
            Some(kind) => vec![List::find(&self.head.lists, kind)?.letter],
            None => self.head.lists.iter().map(|list| list.letter).collect(),
        };
        let Some(name) = &filter.section else {
            return Ok(lists.into_iter().map(|list| Span::of(list, Place::default())).collect());
        };
        let name = text::section_name(name);
        let sections = self.tx.sections_named(&lists, &text::name_key(&name)).await?;
        if sections.is_empty() {
            let known = self.tx.sections(&lists).await?.into_iter().take(20);
            let sections = known.map(|section| section.name).collect();
            return Err(Refusal::UnknownSection { asked: text::excerpt(&name), sections }.into());
        }
        Ok(sections.iter().map(|s| Span::of(s.list, Place::of_section(Some(&s.rank)))).collect())
    }

    /// A page in the order of the lists.
    async fn browse(
        &mut self,
        mut selection: Selection,
        from: Option<&Cursor>,
        limit: usize,
    ) -> Result<Vec<Shelf>, Stop> {
        match from {
            Some(Cursor::Places(places)) => selection.spans.retain_mut(|span| {
                let next = places.iter().find(|(list, _)| *list == span.list);
                next.map(|(_, place)| span.from = span.from.clone().max(place.clone())).is_some()
            }),
            Some(_) => return Err(misplaced_cursor()),
            None => {}
        }
        let stored = |list: &List| match selection.status {
            _ if selection.is_narrowed() => None,
            Status::Open => Some(list.open),
            Status::Done => Some(list.done),
            Status::All => Some(list.open + list.done),
            _ => None,
        };
        let lists = &self.head.lists;
        let is_empty =
            |span: &Span| lists.iter().any(|l| l.letter == span.list && stored(l) == Some(0));
        let spans = selection.spans.iter().filter(|span| !is_empty(span)).cloned().collect();
        let selection = Selection { spans, ..selection.clone() };

        let items = self.tx.browse(&selection, limit + 1).await?;
        let mut shelves = self.shelve(items);
        for shelf in &mut shelves {
            shelf.items.sort_by(|a, b| a.place.cmp(&b.place));
            shelf.items.truncate(limit + 1);
            let span = selection.spans.iter().find(|span| span.list == shelf.list.letter);
            let Some(span) = span.filter(|_| shelf.items.len() > limit) else { continue };
            shelf.total = match stored(&shelf.list).filter(|_| span.from == Place::default()) {
                Some(number) => Count { number: number.unsigned_abs() as usize, at_least: false },
                None => self.tx.count(&selection, span, limit + COUNT_UP_TO).await?,
            };
        }
        Ok(shelves)
    }

    pub(crate) fn shelve(&self, mut items: Vec<Item>) -> Vec<Shelf> {
        let shelf = |list: &List| {
            let items: Vec<_> = items.extract_if(.., |item| item.list == list.letter).collect();
            let total = Count { number: items.len(), at_least: false };
            (!items.is_empty()).then(|| Shelf { list: list.clone(), items, total })
        };
        self.head.lists.iter().filter_map(shelf).collect()
    }

    async fn picture(&mut self) -> Result<Picture, Stop> {
        let next_up = self.tx.next_up(&lists::rules::Taker::of(self.actor), &[]).await?;
        let mut picture = Picture {
            next_up: next_up.map(|item| item.mention()),
            done: self.head.lists.iter().map(|list| i64::from(list.done)).sum(),
            ..Picture::default()
        };
        if self.first_picture {
            picture.taken = self.tx.claimed(None, Some(20)).await?;
            picture.field_words = self.tx.field_words().await?;
        }
        if self.has_doubts {
            picture.lost = self.tx.lost_work(None, Picture::DOUBTS + 1).await?;
            picture.done_too_soon = self.tx.done_too_soon(Picture::DOUBTS + 1).await?;
        }
        if let Some(through) = self.decided_by {
            let mut items = self.tx.unheard_decisions(through, DECISIONS_AT_ONCE + 1).await?;
            picture.more_decisions = items.len() > DECISIONS_AT_ONCE;
            items.truncate(DECISIONS_AT_ONCE);
            picture.decisions = self.with_last_words(items).await?;
        }
        Ok(picture)
    }

    async fn with_last_words(&mut self, items: Vec<Item>) -> Result<Vec<Decision>, Stop> {
        let noted = items.iter().filter(|item| item.had_persons_note).map(|item| (item.id, 1));
        let noted: Vec<_> = noted.collect();
        let notes =
            if noted.is_empty() { Vec::new() } else { self.tx.newest_notes(&noted).await? };
        let decision = |item: Item| {
            let note = notes.iter().find(|(id, note)| *id == item.id && note.author.is_human());
            Decision { note: note.map(|(_, note)| note.clone()), item }
        };
        Ok(items.into_iter().map(decision).collect())
    }

    async fn item(&mut self, key: Key) -> Result<Item, Stop> {
        let item = self.tx.items(&[key.id]).await?.pop();
        Ok(item.ok_or(Refusal::UnknownKey { key, found_in: None })?)
    }

    async fn detail(&mut self, key: Key, from: Option<&Cursor>) -> Result<Box<Detail>, Stop> {
        let (first_note, continues_at) = match from {
            Some(Cursor::Note { number, offset }) => (*number, Some(*offset)),
            Some(_) => return Err(misplaced_cursor()),
            None => (1, None),
        };
        let item = self.item(key).await?;
        let list = List::find(&self.head.lists, &item.list.to_string())?.clone();
        let related: Vec<_> = item.needs.iter().map(|need| need.id).chain(item.parent).collect();
        let mut needs = self.tx.items(&related).await?;
        let parent = item.parent.and_then(|_| needs.pop());
        let (mut needed_by, mut subtasks, mut notes) = (Vec::new(), Vec::new(), Vec::new());
        if item.derived.was_needed {
            needed_by = self.tx.dependents(&[item.id], Some(limits::RELATED)).await?;
            needed_by.retain(|other| other.deleted_with.is_none());
        }
        if item.derived.had_subtasks {
            subtasks = self.tx.subtasks(&[item.id], Some(limits::RELATED)).await?;
            subtasks.retain(|subtask| subtask.deleted_with == item.deleted_with);
        }
        if item.notes > 0 {
            notes = self.tx.notes_from(item.id, first_note, NOTES_AT_ONCE + 1).await?;
        }
        let mut proof = None;
        if item.review.is_some() || item.came_in_done() || item.had_pulls {
            proof = crate::proofs::load(self.tx, Some(self.head), std::slice::from_ref(&item))
                .await?
                .pop();
        }
        let pulls = proof.as_ref().map(|proof| proof.pulls.clone()).unwrap_or_default();
        let proof = proof.filter(|it| {
            item.review.is_some()
                || !it.criteria.is_empty()
                || (item.came_in_done() && it.evidence.is_some())
        });
        let next_note = notes.get(NOTES_AT_ONCE).map(|note| note.number);
        notes.truncate(NOTES_AT_ONCE);
        let detail = Detail {
            item,
            list,
            parent,
            needs,
            needed_by,
            subtasks,
            notes,
            next_note,
            continues_at,
            proof,
            pulls,
        };
        Ok(Box::new(detail))
    }

    async fn history(&mut self, key: Option<Key>, page: &Page) -> Result<History, Stop> {
        limits::PAGE.check(page.limit)?;
        let from = match page.from {
            Some(Cursor::Event(seq)) => seq,
            Some(_) => return Err(misplaced_cursor()),
            None => Seq::MAX,
        };
        let item = match key {
            Some(key) => Some(self.item(key).await?),
            None => None,
        };
        let id = item.as_ref().map(|item| item.id);
        let events = self.tx.history(id, from, page.limit.max(1)).await?;
        let before = events.last().map_or(0, |event| event.seq - 1);
        let older = match id {
            Some(id) => self.tx.count_history(id, before, COUNT_UP_TO).await?,
            None => Count { number: before.unsigned_abs() as usize, at_least: false },
        };
        let next = (older.number > 0).then_some(Cursor::Event(before));
        Ok(History { item: item.map(|item| item.mention()), events, older, next })
    }
}
