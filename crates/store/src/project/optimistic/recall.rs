//! The queries that a snapshot can answer. Each looks there first, and adds what it had to load.
//!
//! In a transaction there is no snapshot, and they only load.

use lists::{
    Event, Item, ItemId, Letter, Place, Section, Seq, SessionId, Status, Time, rules::Taker,
};

use super::snapshot::{Snapshot, Whole};
use crate::{Fault, ProjectTx, Selection, project::Mode};

impl ProjectTx {
    /// Those of these items that exist, in the order asked.
    pub async fn items(&mut self, ids: &[ItemId]) -> Result<Vec<Item>, Fault> {
        let held = |it: &Snapshot| ids.iter().map(|&id| it.item(id).cloned()).collect();
        if let Some(items) = self.recalled(held).or(ids.is_empty().then(Vec::new)) {
            return Ok(items);
        }
        let items = self.load_items(ids).await?;
        self.remember(&items, |_| {});
        Ok(items)
    }

    /// The direct subtasks of these parents, in any state and in no order.
    pub(in crate::project) async fn all_subtasks(
        &mut self,
        parents: &[ItemId],
    ) -> Result<Vec<Item>, Fault> {
        let is_under = |item: &Item| item.parent.is_some_and(|parent| parents.contains(&parent));
        let is_whole = |whole: &Whole| parents.iter().all(|id| whole.subtasks.contains(id));
        if let Some(items) = self.recalled_set(is_whole, is_under) {
            return Ok(items);
        }
        let items = self.subtasks(parents, None).await?;
        self.remember(&items, |whole| whole.subtasks.extend(parents));
        Ok(items)
    }

    /// The items that need any of these, in any state and in no order.
    pub(in crate::project) async fn all_dependents(
        &mut self,
        needs: &[ItemId],
    ) -> Result<Vec<Item>, Fault> {
        let depends = |item: &Item| item.needs.iter().any(|need| needs.contains(&need.id));
        let is_whole = |whole: &Whole| needs.iter().all(|id| whole.dependents.contains(id));
        if let Some(items) = self.recalled_set(is_whole, depends) {
            return Ok(items);
        }
        let items = self.dependents(needs, None).await?;
        self.remember(&items, |whole| whole.dependents.extend(needs));
        Ok(items)
    }

    /// The last item before each place.
    pub(in crate::project) async fn before(
        &mut self,
        places: &[(Letter, &Place)],
    ) -> Result<Vec<Item>, Fault> {
        let &[(list, place)] = places else { return self.load_before(places).await };
        let key = (list, place.clone());
        let last = |it: &Snapshot| {
            let from = it.whole().before.get(&key)?;
            let within = it.items().filter(|i| i.list == list && (from..place).contains(&&i.place));
            let last = within.max_by_key(|item| &item.place);
            (last.is_some() || *from == Place::default()).then(|| Vec::from_iter(last.cloned()))
        };
        if let Some(items) = self.recalled(last) {
            return Ok(items);
        }
        let items = self.load_before(places).await?;
        let from = items.first().map(|item| item.place.clone()).unwrap_or_default();
        self.remember(&items, |whole| _ = whole.before.insert(key, from));
        Ok(items)
    }

    /// The task that [`Taker::is_offered`] and [`Item::offer_order`] put first.
    pub async fn next_up(
        &mut self,
        taker: &Taker,
        except: &[ItemId],
    ) -> Result<Option<Item>, Fault> {
        let order = |item: &Item| {
            let (urgency, due, place) = item.offer_order();
            (urgency, due, place.clone())
        };
        let best = |it: &Snapshot| {
            let through = it.whole().offered.get(taker)?.as_ref();
            let offered = it.items().filter(|i| taker.is_offered(i) && !except.contains(&i.id));
            let best = offered.min_by_key(|&item| item.offer_order());
            let is_sure = through.is_none_or(|last| best.is_some_and(|best| order(best) <= *last));
            is_sure.then(|| best.cloned())
        };
        if let Some(best) = self.recalled(best) {
            return Ok(best);
        }
        let best = self.load_next_up(taker, except).await?;
        // Those that were left out may come before it.
        if self.recalled(|it| except.iter().try_for_each(|&id| it.item(id).map(drop))).is_some() {
            let through = best.as_ref().map(order);
            self.remember(best.as_slice(), |whole| {
                whole.offered.insert(taker.clone(), through);
            });
        }
        Ok(best)
    }

    /// At least the first `limit` items of each span, in no order.
    pub async fn browse(
        &mut self,
        selection: &Selection,
        limit: usize,
    ) -> Result<Vec<Item>, Fault> {
        if selection.status != Status::Open || selection.is_narrowed() {
            return self.load_spans(selection, limit).await;
        }
        let first = |it: &Snapshot| {
            let mut first = Vec::new();
            for span in &selection.spans {
                let through = it.whole().open.get(&span.list)?;
                let open = it.items().filter(|i| i.list == span.list && i.is_open());
                let within =
                    |i: &&Item| span.from <= i.place && i.place < span.to && i.place <= *through;
                let mut items: Vec<_> = open.filter(within).collect();
                if items.len() < limit && span.to > *through {
                    return None;
                }
                items.sort_unstable_by_key(|&item| &item.place);
                first.extend(items.into_iter().take(limit).cloned());
            }
            Some(first)
        };
        if let Some(items) = self.recalled(first) {
            return Ok(items);
        }
        let items = self.load_spans(selection, limit).await?;
        if selection.spans.iter().all(|span| span.from == Place::default()) {
            let through = |span: &crate::Span| {
                let places = items.iter().filter(|i| i.list == span.list).map(|i| &i.place);
                let last = places.clone().max().filter(|_| places.count() >= limit);
                (span.list, last.unwrap_or(&span.to).clone())
            };
            self.remember(&items, |whole| whole.open.extend(selection.spans.iter().map(through)));
        }
        Ok(items)
    }

    /// The section of this list that has this [`name_key`](lists::text::name_key).
    pub(in crate::project) async fn section(
        &mut self,
        list: Letter,
        name_key: &str,
    ) -> Result<Option<Section>, Fault> {
        let key = (list, name_key.to_owned());
        if let Some(section) = self.recalled(|it| it.whole().sections.get(&key).cloned()) {
            return Ok(Some(section));
        }
        let section = self.sections_named(&[list], name_key).await?.pop();
        if let Some(section) = section.clone() {
            self.remember(&[], |whole| _ = whole.sections.insert(key, section));
        }
        Ok(section)
    }

    pub async fn instructions(&mut self) -> Result<Option<lists::Instructions>, Fault> {
        if let Some(known) = self.recalled(|it| it.whole().instructions.clone()) {
            return Ok(Some(known));
        }
        let instructions = self.load_instructions().await?;
        self.remember(&[], |whole| whole.instructions.clone_from(&instructions));
        Ok(instructions)
    }

    /// Those of the events after `seq` that `is_wanted`, if they are all remembered.
    pub(in crate::project) fn recalled_events(
        &self,
        seq: Seq,
        is_wanted: impl Fn(&Event) -> bool,
    ) -> Option<Vec<Event>> {
        self.recalled(|it| Some(it.events_after(seq)?.filter(|e| is_wanted(e)).cloned().collect()))
    }

    pub(in crate::project) fn recalled_last_tick(
        &self,
        session: SessionId,
    ) -> Option<Option<Time>> {
        let Mode::Optimistic(it) = &self.mode else { return None };
        it.seat.as_ref().filter(|_| it.guest.session.id == session).map(|seat| seat.last_tick)
    }

    pub(in crate::project) fn recalled_has_reports(&self) -> Option<bool> {
        self.recalled(|it| Some(it.flags.has_reports))
    }

    fn recalled<T>(&self, find: impl FnOnce(&Snapshot) -> Option<T>) -> Option<T> {
        let Mode::Optimistic(optimistic) = &self.mode else { return None };
        find(optimistic.snapshot.as_ref()?)
    }

    fn recalled_set(
        &self,
        is_whole: impl FnOnce(&Whole) -> bool,
        belongs: impl Fn(&Item) -> bool,
    ) -> Option<Vec<Item>> {
        let members = |it: &Snapshot| it.items().filter(|item| belongs(item)).cloned().collect();
        self.recalled(|it| is_whole(it.whole()).then(|| members(it)))
    }

    fn remember(&mut self, items: &[Item], complete: impl FnOnce(&mut Whole)) {
        let Mode::Optimistic(optimistic) = &mut self.mode else { return };
        optimistic.learn(|snapshot| {
            items.iter().for_each(|item| snapshot.put(item.clone()));
            complete(snapshot.whole_mut());
        });
    }
}
