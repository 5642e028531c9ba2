//! What a claim's answer holds, to save the agent a second call.

use super::{Draft, Step, Want};
use crate::{Briefing, Item, ItemId, Kind, Round, limits::BRIEFED_NOTES, suggested_branch};

impl Draft<'_> {
    pub fn briefing(&self, id: ItemId) -> Step<Briefing> {
        let (item, ancestors) = (self.item(id)?, self.ancestors(id)?);
        let family = ancestors.iter().copied().chain([item]);
        let mut needs: Vec<_> = family.flat_map(|item| &item.needs).map(|need| need.id).collect();
        self.need_items(needs.iter().copied())?;
        needs.sort_by_key(|&id| self.loaded(id).map(|need| need.serial));
        needs.dedup();
        let needs = needs.into_iter().filter_map(|id| self.loaded(id));
        let of_kind =
            |kind| needs.clone().filter(move |n| n.kind() == kind && n.deleted_with.is_none());

        // The more tasks it needs, the less of each a reply has room for.
        let findings = (BRIEFED_NOTES / of_kind(Kind::Task).count().max(1)).max(1);
        let with_notes = item.parent.into_iter().chain([id]).map(|id| (id, BRIEFED_NOTES));
        let with_notes = with_notes.chain(of_kind(Kind::Request).map(|request| (request.id, 1)));
        let with_notes = with_notes.chain(of_kind(Kind::Task).map(|task| (task.id, findings)));
        let wanted = with_notes.filter_map(|(id, count)| self.want_notes(id, count));
        self.need(wanted.chain(self.want_criteria(id)).chain(self.want_links(id)))?;
        let notes = |id, count| -> Step<Vec<_>> {
            Ok(self.notes(id, count)?.into_iter().cloned().collect())
        };

        let mut briefing = Briefing { notes: notes(id, BRIEFED_NOTES)?, ..Briefing::default() };
        if let Some(&parent) = ancestors.first() {
            briefing.parent = Some((parent.clone(), notes(parent.id, BRIEFED_NOTES)?));
        }
        if !item.interruptions.is_empty() {
            self.need([Want::Reports(id)])?;
            briefing.evidence = self.facts.gathered.get(&id).map(|it| it.evidence.clone());
        }
        briefing.criteria = self.criteria(id)?;
        briefing.pulls = Round::of(item, self.links(id)?).counted().into_iter().cloned().collect();
        let is_begun = briefing.pulls.iter().any(|pull| pull.ended_at.is_none());
        briefing.branch = (self.facts.head.has_forge && !is_begun).then(|| suggested_branch(item));
        briefing.questions = of_kind(Kind::Question).cloned().collect();
        briefing.unmerged =
            of_kind(Kind::Task).filter(|task| task.unmerged().is_some()).cloned().collect();
        for request in of_kind(Kind::Request) {
            briefing.requests.push((request.clone(), notes(request.id, 1)?.pop()));
        }
        for task in of_kind(Kind::Task) {
            briefing.tasks.push((task.clone(), notes(task.id, findings)?));
        }
        let open = self.subtasks(&[id])?.into_iter().filter(|subtask| subtask.is_open());
        briefing.open_subtasks = open.map(Item::mention).collect();
        Ok(briefing)
    }
}
