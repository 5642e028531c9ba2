//! Loads what a rule asked for, with one query for each kind of want.

use std::collections::HashMap;

use lists::{
    ItemId, Letter, Person, PersonId, Place, Rank, Section, SessionId, View,
    rules::{Facts, Origin, Want},
};
use sqlx::types::Json;

use super::{Mode, ProjectTx, parsed};
use crate::{Fault, Miss};

/// A rule on more items than this costs too much to run again whenever another write comes first.
const FEW_ITEMS: usize = 200;

/// The wants that a rule may have many of at once.
#[derive(Default)]
struct Batches<'a> {
    items: Vec<ItemId>,
    parents: Vec<ItemId>,
    needs: Vec<ItemId>,
    moments: Vec<(ItemId, lists::rules::Edge)>,
    before: Vec<(Letter, &'a Place)>,
    notes: Vec<(ItemId, usize)>,
    criteria: Vec<ItemId>,
    pulls: Vec<ItemId>,
    unheard: HashMap<SessionId, Vec<ItemId>>,
    sessions: Vec<i32>,
    lists: Vec<Letter>,
    origins: Vec<&'a [u8]>,
}

impl ProjectTx {
    pub async fn load(&mut self, wants: Vec<Want>, facts: &mut Facts) -> Result<(), Fault> {
        let mut many = Batches::default();
        let (mut items, mut sections) = (Vec::new(), Vec::new());
        for want in &wants {
            match want {
                Want::Item(id) => many.items.push(*id),
                Want::Subtasks(id) => many.parents.push(*id),
                Want::Dependents(id) => many.needs.push(*id),
                Want::Upstream(id, edge) => many.moments.push((*id, *edge)),
                Want::Before(list, place) => many.before.push((*list, place)),
                Want::Notes(id, count) => many.notes.push((*id, *count)),
                Want::Criteria(id) => many.criteria.push(*id),
                Want::Pulls(id) => many.pulls.push(*id),
                Want::UnheardNotes(id, by) => many.unheard.entry(*by).or_default().push(*id),
                Want::Whereabouts(session) => many.sessions.push(session.0),
                Want::Sections(list) => many.lists.push(*list),
                Want::Origin(origin) => many.origins.push(origin),
                Want::Within(list, place) => {
                    items.extend(self.between(*list, (place, &place.end()), None).await?);
                }
                Want::From(list, place) => {
                    items.extend(
                        self.between(*list, (place, &Place::default().end()), Some(1)).await?,
                    );
                }
                Want::Note(id, number) => {
                    let from = self.notes_from(*id, *number, 1).await?.into_iter();
                    from.for_each(|note| facts.add_note(*id, note));
                }
                Want::Namesake(term) => items.extend(self.first_open_with(term).await?),
                Want::NextUp(taker, except) => items.extend(self.next_up(taker, except).await?),
                Want::NextIn(taker, target) => items.extend(self.next_in(taker, target).await?),
                Want::HeldBy(session) => items.extend(self.claimed(Some(*session), None).await?),
                Want::Section(list, key) => sections.extend(self.section(*list, key).await?),
                Want::Unreviewed => items.extend(self.unreviewed_needs().await?),
                Want::Instructions => facts.instructions = self.instructions().await?,
                // What they add up to is for the caller to say.
                Want::Reports(_) => {}
                Want::Views => facts.views = self.views().await?,
                Want::Members => {
                    (facts.members, facts.viewers) = self.members_and_viewers().await?;
                }
                Want::Correspondents(of) => facts.correspondents = self.correspondents(*of).await?,
                Want::Crew(also) => facts.crew = self.crew(*also).await?,
            }
        }

        items.extend(self.items(&many.items).await?);
        if !many.parents.is_empty() {
            items.extend(self.all_subtasks(&many.parents).await?);
        }
        if !many.needs.is_empty() {
            items.extend(self.all_dependents(&many.needs).await?);
        }
        if !many.moments.is_empty() {
            items.extend(self.upstream(&many.moments).await?);
        }
        if !many.before.is_empty() {
            items.extend(self.before(&many.before).await?);
        }
        if !many.notes.is_empty() {
            for (item, note) in self.newest_notes(&many.notes).await?.into_iter().rev() {
                facts.add_note(item, note);
            }
        }
        for (item, note) in self.notes_with_criteria(&many.criteria).await? {
            facts.add_note(item, note);
        }
        facts.pulls.extend(self.links(&many.pulls).await?);
        for (session, items) in many.unheard {
            facts.unheard_notes.extend(self.unheard_notes(&items, session).await?);
        }
        if !many.sessions.is_empty() {
            facts.whereabouts.extend(self.whereabouts(&many.sessions).await?);
        }
        if !many.lists.is_empty() {
            sections.extend(self.sections(&many.lists).await?);
        }
        if !many.origins.is_empty() {
            facts.origins.extend(self.origins(&many.origins).await?);
        }
        if matches!(self.mode, Mode::Optimistic(_)) && facts.item_count() + items.len() > FEW_ITEMS
        {
            return Err(Miss::NeedsLock.into());
        }
        items.into_iter().for_each(|item| facts.add_item(item));
        sections.into_iter().for_each(|section| facts.add_section(section));
        facts.mark_known(wants);
        Ok(())
    }

    /// All sections of these lists, in order.
    pub async fn sections(&mut self, lists: &[Letter]) -> Result<Vec<Section>, Fault> {
        let all = self.query(
            "SELECT list, name, rank, is_parked FROM sections
             WHERE org_id = $1 AND project_id = $2 AND list = ANY ($3) ORDER BY list, rank",
        );
        all.bind(letters(lists)).fetch_all(self.conn()).await?.into_iter().map(section).collect()
    }

    /// The names of a list's first sections, in order.
    pub async fn section_names(
        &mut self,
        list: Letter,
        limit: usize,
    ) -> Result<Vec<String>, Fault> {
        let first = self.query(
            "SELECT name FROM sections
             WHERE org_id = $1 AND project_id = $2 AND list = $3 ORDER BY rank LIMIT $4",
        );
        let first = first.bind(list.to_string()).bind(super::rows(limit));
        let names: Vec<(String,)> = first.fetch_all(self.conn()).await?;
        Ok(names.into_iter().map(|(name,)| name).collect())
    }

    pub async fn parked_sections(&mut self, list: Letter) -> Result<Vec<String>, Fault> {
        let parked = self.query("SELECT name FROM sections WHERE org_id = $1 AND project_id = $2 AND list = $3 AND is_parked");
        let names: Vec<(String,)> = parked.bind(list.to_string()).fetch_all(self.conn()).await?;
        Ok(names.into_iter().map(|(name,)| name).collect())
    }

    /// The sections of these lists that have this [`name_key`](lists::text::name_key).
    pub async fn sections_named(
        &mut self,
        lists: &[Letter],
        key: &str,
    ) -> Result<Vec<Section>, Fault> {
        let named = self.query(
            "SELECT s.* FROM unnest($3::text[]) asked (list), LATERAL (
                 SELECT list, name, rank, is_parked FROM sections
                 WHERE org_id = $1 AND project_id = $2 AND list = asked.list AND name_key = $4 OFFSET 0) s",
        );
        let named = named.bind(letters(lists)).bind(key).fetch_all(self.conn()).await?;
        named.into_iter().map(section).collect()
    }

    pub async fn views(&mut self) -> Result<Vec<View>, Fault> {
        let views: Vec<(Json<View>,)> = self
            .query("SELECT view FROM views WHERE org_id = $1 AND project_id = $2 ORDER BY name_key")
            .fetch_all(self.conn())
            .await?;
        Ok(views.into_iter().map(|(view,)| view.0).collect())
    }

    /// The people who can see the project.
    pub async fn members(&mut self) -> Result<Vec<Person>, Fault> {
        Ok(self.members_and_viewers().await?.0)
    }

    /// Also gives those among them who can only read.
    pub async fn members_and_viewers(&mut self) -> Result<(Vec<Person>, Vec<PersonId>), Fault> {
        let people: Vec<(i64, String, bool)> = self
            .query(
                "SELECT p.id, p.name, m.role = 'member' AND own.role = 'viewer'
                 FROM members m JOIN people p ON p.id = m.person_id
                 LEFT JOIN project_members own ON (own.org_id, own.project_id, own.person_id) = ($1, $2, p.id)
                 WHERE m.org_id = $1 AND (m.role <> 'member' OR own.role IS NOT NULL)
                 ORDER BY p.name, p.id",
            )
            .fetch_all(self.conn())
            .await?;
        let viewers = people.iter().filter(|it| it.2).map(|it| PersonId(it.0)).collect();
        let person = |(id, name, _)| Person { id: PersonId(id), name };
        Ok((people.into_iter().map(person).collect(), viewers))
    }

    pub async fn origins(&mut self, asked: &[&[u8]]) -> Result<Vec<(Origin, ItemId)>, Fault> {
        let found: Vec<(Origin, i32)> = self
            .query(
                "SELECT o.* FROM unnest($3::bytea[]) asked (origin), LATERAL (
                     SELECT origin, item FROM origins
                     WHERE org_id = $1 AND project_id = $2 AND origin = asked.origin OFFSET 0) o",
            )
            .bind(asked)
            .fetch_all(self.conn())
            .await?;
        Ok(found.into_iter().map(|(origin, item)| (origin, ItemId(item))).collect())
    }
}

pub(super) fn letters(lists: &[Letter]) -> Vec<String> {
    lists.iter().map(Letter::to_string).collect()
}

fn section(
    (list, name, rank, is_parked): (String, String, Vec<u8>, bool),
) -> Result<Section, Fault> {
    Ok(Section { list: parsed(&list)?, name, rank: Rank(rank), is_parked })
}
