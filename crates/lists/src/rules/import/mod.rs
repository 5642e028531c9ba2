//! Bringing in a plan: all or nothing, as one piece of news, and safe to repeat.

mod backup;
mod content;
mod differences;
mod exported;
mod marks;
mod matching;
mod outline;
mod recurring;
mod remainder;

pub use remainder::{Remainder, attach};

use std::collections::HashMap;

use marks::Scope;
use outline::Outline;

use super::{Draft, Step, Want, bad_input, placing::Home};
use crate::{
    Actor, BadInput, Done, Import, Imported, Item, ItemId, Key, Kind, Letter, List, Outcome,
    PlanItem, PlanNote, Skipped, What, limits, text,
};

/// How many of the added items the outcome shows.
const SAMPLE: usize = 50;

const WARNINGS: usize = 100;

/// An import under way.
struct Run<'a> {
    import: &'a Import,
    outline: Outline<'a>,
    source: String,
    /// For each row of the plan, the item that it is or became.
    ids: Vec<Option<ItemId>>,
    /// The rows that became new items, in the order that they were made.
    added: Vec<(usize, ItemId)>,
    skipped: HashMap<&'static str, usize>,
    warnings: Vec<String>,
    /// Whether none of the rows was here already.
    is_first: bool,
}

impl Draft<'_> {
    pub fn import(&mut self, import: &Import) -> Step<Outcome> {
        let Import { plan, options } = import;
        // Deleted items take no room in a project, so its export may have more rows than it holds.
        let is_live =
            |row: &PlanItem| row.past.as_ref().is_none_or(|past| past.deleted_with.is_none());
        limits::ITEMS.check(plan.items.iter().filter(|row| is_live(row)).count())?;
        if plan.items.is_empty() && plan.skipped.is_empty() && plan.backup.is_none() {
            return bad_input(BadInput::NothingToImport);
        }
        let source = text::optional_line(options.source.as_deref().unwrap_or(""), limits::SOURCE)?;
        self.takes_only_iso_days = plan.format != crate::OWN_PLAN;
        let mut warnings = plan.warnings.clone();
        let list = options.kind.as_deref().and_then(|kind| List::find(&self.lists, kind).ok());
        let scope = Scope {
            source: source.as_deref(),
            list: list.map_or(Letter::BACKLOG, |list| list.letter),
            section: options.section.as_deref(),
        };
        let mut run = Run {
            import,
            outline: Outline::of(&plan.items, scope, &mut warnings),
            source: source.unwrap_or_else(|| plan.format.clone()),
            ids: vec![None; plan.items.len()],
            added: Vec::new(),
            skipped: HashMap::new(),
            warnings,
            is_first: true,
        };

        self.match_rows(&mut run)?;
        let existing = run.existing();
        run.is_first = existing == 0;
        let new = plan.items.iter().zip(&run.ids).filter(|(row, id)| id.is_none() && is_live(row));
        limits::ITEMS.check(self.size() + new.count())?;
        self.bring_in_all(&mut run)?;
        self.settle_without_reopening()?;
        run.warnings.extend(self.done_over_open_subtasks());
        if !run.added.is_empty() || (run.is_first && plan.backup.is_some()) {
            self.log(None, What::Imported { added: run.added.len(), source: run.source.clone() });
        }
        if run.warnings.len() > WARNINGS {
            let more = run.warnings.split_off(WARNINGS).len();
            run.warnings.push(format!("And {more} more like these."));
        }

        let added = run.added.iter().filter_map(|&(_, id)| self.loaded(id));
        let mut skipped: Vec<_> = run.skipped.into_iter().collect();
        skipped.sort_unstable();
        let skipped = skipped.into_iter().map(|(why, count)| Skipped { reason: why.into(), count });
        Ok(Outcome::Imported(Imported {
            format: plan.format.clone(),
            dry_run: options.dry_run,
            added: run.added.len(),
            done: added.clone().filter(|item| item.done.is_some()).count(),
            existing,
            skipped: plan.skipped.iter().cloned().chain(skipped).collect(),
            warnings: run.warnings,
            sample: added.take(SAMPLE).cloned().collect(),
            next_up: if options.dry_run { None } else { self.mention_next_up()? },
        }))
    }

    fn bring_in_all(&mut self, run: &mut Run) -> Step<()> {
        let plan = &run.import.plan;
        let mut kept_keys = None;
        if let Some(backup) = &plan.backup {
            self.restore_lists(run, backup)?;
            kept_keys = self.adopt_keys(backup, &plan.items).then_some(backup.keys_used);
        }
        self.add_exported_lists(run)?;
        self.load_for(run)?;
        if let Some(backup) = plan.backup.as_ref().filter(|_| run.is_first) {
            self.restore_sections(backup)?;
            self.restore_views(run, backup)?;
            self.restore_policy(run, backup)?;
        }
        for row in run.outline.in_order() {
            if let Some(past) = plan.items[row].past.as_ref().filter(|_| kept_keys.is_some()) {
                // The next item gets this serial, and with it the key that it had.
                self.keys_used = past.serial;
            }
            if run.ids[row].is_none() {
                self.bring_in(run, row)?;
            }
        }
        self.keys_used = kept_keys.unwrap_or(self.keys_used);
        self.link_needs(run)?;
        plan.backup.as_ref().map_or(Ok(()), |backup| self.restore_pasts(run, backup))
    }

    /// Loads what the new rows refer to in a few rounds, since each round runs the rule again.
    fn load_for(&self, run: &Run) -> Step<()> {
        let rows = run.import.plan.items.iter().zip(&run.ids).filter(|(_, id)| id.is_none());
        let rows = rows.map(|(row, _)| row);
        let links = rows.clone().flat_map(|row| row.needs.iter().chain(&row.parent));
        let items = links.filter_map(|link| run.resolve(link)).map(Want::Item);
        let sections = self.lists.iter().map(|list| Want::Sections(list.letter));
        let members =
            rows.clone().any(|row| row.fields.keys().any(|n| n.eq_ignore_ascii_case("for")));
        self.need(items.chain(sections).chain(members.then_some(Want::Members)))?;

        let parents = rows.filter_map(|row| self.loaded(run.resolve(row.parent.as_ref()?)?));
        let sections = self.facts.sections.values().map(|s| Home::in_section(s.list, Some(s)));
        let tops = self.lists.iter().map(|list| Home::in_section(list.letter, None));
        self.need(
            parents.map(Home::under).chain(sections).chain(tops).map(|home| home.want_end()),
        )?;
        self.next_up().map(drop)
    }

    fn bring_in(&mut self, run: &mut Run, row: usize) -> Step<()> {
        let given = &run.import.plan.items[row];
        let title = text::shorten(&text::one_line(&given.title), limits::TITLE.most);
        if title.is_empty() {
            *run.skipped.entry("without a title").or_default() += 1;
            return Ok(());
        }
        let parent = match (run.outline.parent(row), &given.parent) {
            (Some(parent), _) => run.ids[parent],
            (None, Some(link)) if run.outline.row(link).is_none() => {
                self.linked_item(run, given, link)
            }
            (None, _) => None,
        };
        let parent = parent.and_then(|id| self.loaded(id));
        let is_orphaned = run.outline.parent(row).is_some_and(|row| run.outline.is_dropped(row));
        if is_orphaned || parent.is_some_and(|parent| parent.deleted_with.is_some()) {
            run.outline.drop_row(row);
            *run.skipped.entry("under an item deleted here").or_default() += 1;
            return Ok(());
        }

        let home =
            match parent.map(|parent| self.adopter(run, given, parent)).transpose()?.flatten() {
                Some(home) => home,
                None => self.top_home(run, given)?,
            };
        let id = self.create(&home, title)?;
        self.fill(id, given, &run.source, &mut run.warnings)?;
        if given.done && home.list.kind() != Kind::Question {
            let at = given.exported.as_ref().and_then(|exported| exported.done_at);
            let by = Actor::imported(run.source.clone());
            let done = Done::new(by, at.unwrap_or(self.turn.now), self.next_seq());
            self.touch(id)?.done = Some(done);
        }
        self.pair(run, row, id);
        run.added.push((row, id));
        Ok(())
    }

    /// The home under `parent`, or under the nearest ancestor that has room below it.
    fn adopter(&self, run: &mut Run, given: &PlanItem, parent: &Item) -> Step<Option<Home>> {
        let list = given.kind.as_deref().and_then(|kind| List::find(&self.lists, kind).ok());
        if parent.kind() == Kind::Question || list.is_some_and(|l| l.letter.kind() != parent.kind())
        {
            run.warn(given, "can't be a subtask of an item of another kind, so it stands alone");
            return Ok(None);
        }
        if parent.place.depth() < limits::DEPTH.most {
            return Ok(Some(Home::under(parent)));
        }
        run.warn(given, "lies more than 8 deep, so it was put beside its parent");
        Ok(Some(Home::of(parent)))
    }

    fn top_home(&mut self, run: &Run, given: &PlanItem) -> Step<Home> {
        let options = &run.import.options;
        let list = match given.kind.as_ref().or(options.kind.as_ref()) {
            Some(kind) => self.list(kind)?.letter,
            None => Letter::BACKLOG,
        };
        let section = given.section.as_ref().or(options.section.as_ref());
        let section =
            section.map(|name| text::shorten(&text::one_line(name), limits::SECTION_NAME.most));
        self.home_in(list, section.as_deref())
    }

    /// The item that a row's link names, or a warning if there is none.
    fn linked_item(&self, run: &mut Run, given: &PlanItem, link: &str) -> Option<ItemId> {
        let item = run.resolve(link).and_then(|id| self.loaded(id));
        let is_by_key = run.outline.row(link).is_none();
        let item = item.filter(|item| !is_by_key || self.stored(item.id).is_some());
        if item.is_none() {
            run.warn(
                given,
                &format!("refers to {}, which is not in the file", text::excerpt(link)),
            );
        }
        item.map(|item| item.id)
    }

    fn link_needs(&mut self, run: &mut Run) -> Step<()> {
        for (row, id) in run.added.clone() {
            let given = &run.import.plan.items[row];
            let needs = given.needs.iter().filter_map(|link| self.linked_item(run, given, link));
            let mut needs: Vec<_> = needs.filter_map(|id| self.loaded(id)).map(Item::key).collect();
            if needs.len() > limits::NEEDS.most {
                run.warn(given, "has more than the 200 needs that fit, so a note names the others");
                // Needs that are met already hold nothing up, so those go first.
                needs
                    .sort_by_key(|key| self.loaded(key.id).is_some_and(|need| need.done.is_some()));
                let others =
                    needs.drain(limits::NEEDS.most..).map(|key| format!("{key}\n")).collect();
                let summary = Some("Needs that did not fit".to_owned());
                self.import_note(
                    id,
                    &PlanNote { summary, body: others, ..PlanNote::default() },
                    &run.source,
                )?;
            }
            self.set_needs(id, &needs)?;
        }
        let added: Vec<_> = run.added.iter().map(|&(_, id)| id).collect();
        for (id, need) in self.find_loops(&added)?.into_iter().map(|found| found.weakest) {
            let [item, needed] =
                [id, need].map(|id| self.item(id).map(|i| text::excerpt(&i.title)));
            let (item, needed) = (item?, needed?);
            run.warnings.push(format!(
                "\"{item}\" needs \"{needed}\" in a loop, so that need was left out"
            ));
            self.touch(id)?.needs.retain(|key| key.id != need);
        }
        Ok(())
    }
}

impl Run<'_> {
    /// How many rows are known to be items.
    fn existing(&self) -> usize {
        self.ids.iter().flatten().count()
    }

    /// A link names a row of the plan, or else an item of the project by its key.
    fn resolve(&self, link: &str) -> Option<ItemId> {
        match self.outline.row(link) {
            Some(row) => self.ids[row],
            None => link.parse::<Key>().ok().map(|key| key.id),
        }
    }

    fn warn(&mut self, row: &PlanItem, what: &str) {
        self.warnings.push(format!("\"{}\" {what}", text::excerpt(&row.title)));
    }
}
