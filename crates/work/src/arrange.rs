//! A view's items in their groups and their order, each group with its own page and its true count.
//!
//! Unsorted groups by status or list, and the newest done items, come from indexes and stored counts.
//! No index has any other order, so that takes one pass over a few columns of the items that match.

use std::collections::{HashMap, HashSet};

use accounts::Access;
use lists::{
    Actor, Assignee, Filter, Item, ItemId, Kind, KnownField, List, Place, Progress, Refusal,
    SortKey, Status, group_key, terms,
};
use store::{Attribute, Intent, Selection, Sortable};

use crate::{
    Fault, Work,
    read::{Reader, Stop},
};

/// How many groups a page has.
pub const GROUPS_AT_ONCE: usize = 40;
/// Among how many of the items with a value one that is not deleted is looked for.
const BEARERS: usize = 5;

/// The stretch of a group that a page shows.
#[derive(Clone, Copy, Debug)]
pub struct Window {
    pub skip: usize,
    pub take: usize,
}

pub struct Arrangement<'a> {
    pub filter: &'a Filter,
    /// Both as [`lists::View::resolved`] has them.
    pub group_by: Option<&'a str>,
    pub sort: Option<&'a str>,
    /// Set for a board, which has empty groups too: these, or if there are none, every one there is.
    pub lanes: Option<&'a [String]>,
    pub first_group: usize,
    /// By a group's key.
    pub window: &'a (dyn Fn(&str) -> Window + Sync),
}

#[derive(Debug, Default)]
pub struct Group {
    /// A [`group_key`].
    pub key: String,
    /// As it is written. Empty for the items that have none.
    pub value: String,
    pub count: usize,
    /// How many come before `items`.
    pub skipped: usize,
    pub items: Vec<Item>,
}

#[derive(Debug, Default)]
pub struct Arranged {
    pub groups: Vec<Group>,
    /// How many groups follow these.
    pub groups_left: usize,
    /// The lanes asked for that are no status, or no list.
    pub unknown_lanes: Vec<String>,
}

/// A group before its items are loaded.
#[derive(Default)]
struct Bucket {
    key: String,
    value: String,
    count: usize,
    /// From its first item, at least to the end of its window.
    ids: Vec<ItemId>,
}

impl Work {
    pub async fn arrange(
        &self,
        access: &Access,
        asked: &Arrangement<'_>,
    ) -> Result<Result<Arranged, Refusal>, Fault> {
        let _ticket = match asked.is_indexed() {
            true => None,
            false => Some(self.queues.for_search(access.project()).await?),
        };
        let (mut tx, entry) = self.enter(access, Intent::Read, None, None).await?;
        let actor = Actor::Person(access.caller().person.clone());
        let arranged =
            Reader::new(&mut tx, &entry.head, &actor, access.caller().now()).arrange(asked).await;
        let arranged = Stop::split(arranged)?;
        tx.commit().await.map(|()| arranged)
    }
}

impl Arrangement<'_> {
    fn status(&self) -> Status {
        self.filter.status_meant()
    }

    fn is_search(&self) -> bool {
        self.filter.find.is_some() || !self.filter.fields.is_empty()
    }

    fn is_indexed(&self) -> bool {
        let has_index = match (self.group_by, self.status()) {
            (Some("status"), status) => matches!(status, Status::Open | Status::Done | Status::All),
            (None | Some("list"), _) => true,
            _ => false,
        };
        has_index && self.sort.is_none() && !self.is_search()
    }

    /// How many of a group's first items its window reaches.
    fn reach(&self, key: &str) -> usize {
        let Window { skip, take } = (self.window)(key);
        skip.saturating_add(take)
    }
}

impl Bucket {
    fn empty(by: &str, value: &str) -> Self {
        let key = group_key(by, value);
        let value =
            if key.is_empty() || !steps(by).is_empty() { key.clone() } else { value.to_owned() };
        Self { key, value, ..Self::default() }
    }
}

impl Reader<'_> {
    async fn arrange(&mut self, asked: &Arrangement<'_>) -> Result<Arranged, Stop> {
        let (by, status) = (asked.group_by.unwrap_or_default(), asked.status());
        // A board of open work shows beside it what was finished last, whatever its own order.
        let has_done_apart = by == "status"
            && ((status == Status::Open && asked.lanes.is_some())
                || (status == Status::All && asked.sort.is_none()));
        let mut selection = self.selection(asked.filter).await?;
        if has_done_apart {
            selection.status = Status::Open;
        }
        let mut filled = self.buckets(asked, &selection).await?;
        if has_done_apart {
            let done = Selection { status: Status::Done, ..selection.clone() };
            filled.extend(self.buckets(&Arrangement { sort: None, ..*asked }, &done).await?);
        }

        let mut unknown_lanes = Vec::new();
        let mut buckets = self.in_order(asked, &selection, filled, &mut unknown_lanes).await?;
        let first = if asked.first_group < buckets.len() { asked.first_group } else { 0 };
        let groups_left = buckets.len().saturating_sub(first + GROUPS_AT_ONCE);
        buckets = buckets.into_iter().skip(first).take(GROUPS_AT_ONCE).collect();

        let mut groups = Vec::new();
        for Bucket { key, value, count, ids } in &mut buckets {
            let Window { skip, take } = (asked.window)(key);
            // A page that has emptied since it was opened gives way to the first.
            let skipped = if skip < ids.len() { skip } else { 0 };
            *ids = ids.iter().skip(skipped).take(take).copied().collect();
            let (key, value) = (key.clone(), value.clone());
            groups.push(Group { key, value, count: *count, skipped, items: Vec::new() });
        }
        let ids: Vec<_> = buckets.iter().flat_map(|bucket| &bucket.ids).copied().collect();
        let items = self.tx.items(&ids).await?.into_iter().map(|item| (item.id, item));
        let mut items: HashMap<_, _> = items.collect();
        for (group, bucket) in groups.iter_mut().zip(&buckets) {
            group.items = bucket.ids.iter().filter_map(|id| items.remove(id)).collect();
        }
        Ok(Arranged { groups, groups_left, unknown_lanes })
    }

    /// The groups that have items.
    async fn buckets(
        &mut self,
        asked: &Arrangement<'_>,
        selection: &Selection,
    ) -> Result<Vec<Bucket>, Stop> {
        let by = asked.group_by.unwrap_or_default();
        let mut buckets = Vec::new();
        match by {
            _ if !asked.is_indexed() => return self.sift(asked, selection).await,
            "status" if selection.status == Status::Open => {
                buckets = self.open_lanes(asked, selection).await?;
            }
            "list" => {
                for list in &self.head.lists {
                    let mut own = selection.clone();
                    own.spans.retain(|span| span.list == list.letter);
                    let (bucket, stored) = (Bucket::empty(by, &list.name), self.stored(&own));
                    buckets.push(self.fill(asked, bucket, (&own, None), stored).await?);
                }
            }
            _ => {
                let value = if by == "status" { Progress::Done.label() } else { "" };
                let (bucket, stored) = (Bucket::empty(by, value), self.stored(selection));
                buckets.push(self.fill(asked, bucket, (selection, None), stored).await?);
            }
        }
        buckets.retain(|bucket| bucket.count > 0);
        Ok(buckets)
    }

    /// Ready is most of a project, so it is counted as what the other lanes leave.
    async fn open_lanes(
        &mut self,
        asked: &Arrangement<'_>,
        selection: &Selection,
    ) -> Result<Vec<Bucket>, Stop> {
        let mut buckets: Vec<Bucket> = Vec::new();
        for (lane, kind) in [
            (Progress::Claimed, None),
            (Progress::NeedsAnswer, Some(Kind::Question)),
            (Progress::Assumed, Some(Kind::Question)),
            (Progress::NeedsPerson, Some(Kind::Request)),
            (Progress::Waiting, Some(Kind::Task)),
            (Progress::Ready, Some(Kind::Task)),
        ] {
            let mut own = selection.clone();
            own.spans.retain(|span| kind.is_none_or(|kind| span.list.kind() == kind));
            let others: usize = buckets.iter().map(|bucket| bucket.count).sum();
            let left = self.stored(selection).filter(|_| lane == Progress::Ready);
            let count = self.stored(&own).filter(|&open| open == 0);
            let count = count.or(left.map(|open| open.saturating_sub(others)));
            let bucket = Bucket::empty("status", lane.label());
            buckets.push(self.fill(asked, bucket, (&own, Some(lane)), count).await?);
        }
        Ok(buckets)
    }

    /// Reads a group from an index. It is counted only if `count` and its first items don't tell.
    async fn fill(
        &mut self,
        asked: &Arrangement<'_>,
        bucket: Bucket,
        (selection, lane): (&Selection, Option<Progress>),
        count: Option<usize>,
    ) -> Result<Bucket, Fault> {
        if selection.spans.is_empty() || count == Some(0) {
            return Ok(bucket);
        }
        let reach = asked.reach(&bucket.key);
        let ids = match selection.status {
            Status::Done => self.tx.newest_done(selection, reach).await?,
            _ => self.tx.first_in_lane(selection, lane, reach).await?,
        };
        let count = match count {
            _ if ids.len() < reach => ids.len(),
            Some(count) => count.max(reach),
            None => self.tx.count_lane(selection, lane).await?.max(reach),
        };
        Ok(Bucket { count, ids, ..bucket })
    }

    /// The selection's size, if the lists' own counts give it.
    fn stored(&self, selection: &Selection) -> Option<usize> {
        let count = |span: &store::Span| {
            let list = self.head.lists.iter().find(|list| list.letter == span.list)?;
            let count = match selection.status {
                _ if span.from != Place::default() => return None,
                Status::Open => list.open,
                Status::Done => list.done,
                Status::All => list.open + list.done,
                _ => return None,
            };
            Some(count.unsigned_abs() as usize)
        };
        selection.spans.iter().map(count).sum()
    }

    /// Sorts and groups all that match.
    async fn sift(
        &mut self,
        asked: &Arrangement<'_>,
        selection: &Selection,
    ) -> Result<Vec<Bucket>, Stop> {
        let ratings: Option<HashMap<_, _>> = match self.search_of(asked.filter).await? {
            Some(search) => {
                let all = self.matches(selection, &search, None, usize::MAX).await?;
                Some(all.into_iter().collect())
            }
            None => None,
        };
        let by = asked.group_by.unwrap_or_default();
        let grouped = match by {
            "" => Attribute::Nothing,
            "section" => Attribute::Section,
            "list" => Attribute::List,
            "status" => Attribute::Progress,
            field => Attribute::Field(field),
        };
        let sort = asked.sort.map(|it| it.strip_prefix('-').map_or((it, false), |it| (it, true)));
        let (sorted, reversed) = match sort {
            Some((name, reversed)) => (sorted_by(name), reversed),
            None if selection.status == Status::Done => (Attribute::DoneAt, true),
            None => (Attribute::Nothing, false),
        };
        let only: Option<Vec<_>> = ratings.as_ref().map(|all| all.keys().copied().collect());
        let all = self.tx.sortables(selection, only.as_deref(), (grouped, sorted)).await?;

        let lists = &self.head.lists;
        let list_name = |row: &Sortable| {
            lists.iter().find(|list| list.letter == row.list).map(|list| list.name.as_str())
        };
        let sort_key = |row: &Sortable| match sorted {
            Attribute::List => SortKey::of(list_name(row)),
            Attribute::Field(name) if !steps(name).is_empty() => {
                let on_scale = |value| KnownField::named(name)?.step_of(value);
                let key = |value| match on_scale(value) {
                    Some(step) => SortKey::Step(step),
                    None => SortKey::of(Some(value)),
                };
                row.sort.as_deref().map_or(SortKey::Missing, key)
            }
            _ => SortKey::of(row.sort.as_deref()),
        };
        let rating = |row: &Sortable| ratings.as_ref().and_then(|all| all.get(&row.id));
        let mut all: Vec<_> = all.iter().map(|row| (sort_key(row), rating(row), row)).collect();
        all.sort_unstable_by(|(a_key, a_rating, a), (b_key, b_rating, b)| {
            a_key.compare(b_key, reversed).then_with(|| {
                (a_rating, a.list.order(), &a.place).cmp(&(b_rating, b.list.order(), &b.place))
            })
        });

        let mut buckets: HashMap<String, Bucket> = HashMap::new();
        for (_, _, row) in all {
            let value = match (grouped, row.group.as_deref()) {
                (Attribute::List, _) => list_name(row),
                (Attribute::Progress, Some(at)) => {
                    at.parse().ok().and_then(|at: usize| Progress::ALL.get(at)).map(|it| it.label())
                }
                (_, value) => value,
            };
            let value = value.unwrap_or_default();
            let bucket = buckets.entry(group_key(by, value));
            let bucket = bucket.or_insert_with(|| Bucket::empty(by, value));
            bucket.count += 1;
            bucket.ids.push(row.id);
        }
        Ok(buckets.into_values().collect())
    }

    /// Puts the groups in order, and for a board the empty ones among them.
    async fn in_order(
        &mut self,
        asked: &Arrangement<'_>,
        selection: &Selection,
        filled: Vec<Bucket>,
        unknown: &mut Vec<String>,
    ) -> Result<Vec<Bucket>, Fault> {
        let Some(by) = asked.group_by else { return Ok(filled) };
        let chosen = self.chosen_lanes(by, asked.lanes.unwrap_or_default(), unknown).await?;
        let shows_all = asked.lanes.is_some() && chosen.is_empty();
        let usual = self.usual_groups(by, selection, shows_all).await?;
        let mut filled: HashMap<_, _> = filled.into_iter().map(|it| (it.key.clone(), it)).collect();

        let (mut buckets, mut seen) = (Vec::new(), HashSet::new());
        let chosen = chosen.into_iter().map(|value| (value, true));
        let usual = usual.into_iter().map(|(value, is_lane)| (value, is_lane && shows_all));
        let mut fixed = 0;
        for (at, (value, stays_empty)) in chosen.clone().chain(usual).enumerate() {
            let empty = Bucket::empty(by, &value);
            if seen.insert(empty.key.clone()) {
                let items = filled.remove(&empty.key);
                buckets.extend(items.or(stays_empty.then_some(empty)));
            }
            if at < chosen.len()
                || matches!(by, "status" | "section" | "list")
                || !steps(by).is_empty()
            {
                fixed = buckets.len();
            }
        }
        buckets.extend(filled.into_values());
        // In the order of their items, a field's groups would change places at every drop.
        let key = |it: &Bucket| SortKey::of(Some(it.key.as_str()).filter(|key| !key.is_empty()));
        let mut rest: Vec<_> = buckets.drain(fixed..).map(|it| (key(&it), it)).collect();
        rest.sort_by(|a, b| a.0.compare(&b.0, false).then_with(|| a.1.key.cmp(&b.1.key)));
        buckets.extend(rest.into_iter().map(|(_, bucket)| bucket));
        Ok(buckets)
    }

    /// The values that a view's own lanes stand for.
    async fn chosen_lanes(
        &mut self,
        by: &str,
        lanes: &[String],
        unknown: &mut Vec<String>,
    ) -> Result<Vec<String>, Fault> {
        let is_for = by == "for" && !lanes.is_empty();
        let members = if is_for { self.tx.members().await? } else { Vec::new() };
        let mut values = Vec::new();
        for lane in lanes {
            let before = values.len();
            match by {
                "status" => values.extend(Progress::named(lane).iter().map(|it| it.label().into())),
                "list" => {
                    values.extend(List::find(&self.head.lists, lane).map(|it| it.name.clone()));
                }
                "for" => values.push(Assignee::resolve(lane, self.actor.person(), &members).1),
                _ => values.push(lane.clone()),
            }
            unknown.extend((values.len() == before).then(|| lane.clone()));
        }
        Ok(values)
    }

    /// The values that `by` is known to take, each with whether it is a lane even when empty.
    async fn usual_groups(
        &mut self,
        by: &str,
        selection: &Selection,
        with_empty: bool,
    ) -> Result<Vec<(String, bool)>, Fault> {
        let is_selected = |list: &&List| selection.spans.iter().any(|it| it.list == list.letter);
        let lists: Vec<_> = self.head.lists.iter().filter(is_selected).collect();
        let none = std::iter::once(String::new());
        let values: Vec<String> = match by {
            "status" => {
                use Progress::{Claimed, Done, Ready, Waiting};
                let is_lane = |it| matches!(it, Waiting | Ready | Claimed | Done);
                return Ok(Progress::ALL.map(|it| (it.label().to_owned(), is_lane(it))).into());
            }
            _ if !steps(by).is_empty() => steps(by).iter().map(ToString::to_string).collect(),
            "list" => lists.iter().map(|list| list.name.clone()).collect(),
            "section" => {
                let letters: Vec<_> = lists.iter().map(|list| list.letter).collect();
                let mut sections = self.tx.sections(&letters).await?;
                sections.sort_by_key(|section| section.list.order());
                none.chain(sections.into_iter().map(|section| section.name)).collect()
            }
            _ if !with_empty => Vec::new(),
            "for" => none.chain(self.tx.members().await?.into_iter().map(|it| it.name)).collect(),
            field => none.chain(self.values_of(field).await?).collect(),
        };
        Ok(values.into_iter().map(|value| (value, true)).collect())
    }

    /// What a field holds anywhere in the project. None if it has more values than a page has lanes,
    /// as ids and dates do.
    async fn values_of(&mut self, field: &str) -> Result<Vec<String>, Fault> {
        let found = self.tx.terms_starting(&[&terms::field(field, "")], GROUPS_AT_ONCE).await?;
        if found.len() == GROUPS_AT_ONCE {
            return Ok(Vec::new());
        }
        let terms: Vec<_> = found.into_iter().map(|(_, term)| term).collect();
        let items = self.tx.items_with(&terms, BEARERS).await?.into_iter();
        let kept = items.filter(|item| item.deleted_with.is_none());
        Ok(kept.filter_map(|mut item| item.fields.remove(field)).collect())
    }
}

/// The values of a known field's scale, or none.
fn steps(name: &str) -> &'static [&'static str] {
    KnownField::named(name).map_or(&[], KnownField::steps)
}

fn sorted_by(name: &str) -> Attribute<'_> {
    match name {
        "title" => Attribute::Title,
        "key" => Attribute::Key,
        "section" => Attribute::Section,
        "list" => Attribute::List,
        "status" => Attribute::Progress,
        "prio" => Attribute::Prio,
        "added" => Attribute::Added,
        "changed" => Attribute::Changed,
        field => Attribute::Field(field),
    }
}
