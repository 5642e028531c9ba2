//! Finishing work, and a person's look at it.

use super::{Draft, Step, bad_input, invalid, refuse};
use crate::{
    BadInput, Branch, Did, Done, Item, ItemId, KeyAt, Kind, Outcome, Refusal, Review, Round, What,
    text,
};

impl Draft<'_> {
    /// The tick, short of settling. Gives the subtasks that were ticked along.
    pub fn apply_tick(&mut self, key: KeyAt, note: Option<&str>, force: bool) -> Step<Vec<ItemId>> {
        let item = self.find_tickable(key)?;
        let (id, mut subtasks) = (item.id, Vec::new());
        if item.is_lost() {
            self.refuse_if_lost(item)?;
            self.count_done(id)?;
        } else if item.done.is_none() || item.is_declined() {
            self.refuse_if_held(item, force)?;
            if !force {
                self.refuse_if_any_declined(&Vec::from_iter(item.declined_needs()))?;
            }
            self.check_version(key)?;
            subtasks = self.finish_subtasks(id, force)?;
            let note = self.add_note(id, None, note)?;
            self.finish(id, note)?;
        } else if force && item.is_done_over_open_subtasks() {
            self.check_version(key)?;
            subtasks = self.finish_subtasks(id, force)?;
        }
        Ok(subtasks)
    }

    pub fn tick(&mut self, key: KeyAt, note: Option<&str>, force: bool) -> Step<Outcome> {
        let (id, subtasks) = (key.key.id, self.apply_tick(key, note, force)?);
        self.repeat_if_ticked(id)?;
        self.settle()?;
        let parent = self.item(id)?.parent.map(|parent| self.item(parent)).transpose()?;
        let is_own = |item: &&Item| item.holder().is_some() && item.holder() == self.session();
        let own_parent =
            parent.filter(|parent| parent.is_ready()).filter(is_own).map(Item::mention);
        let next_up = self.mention_next_up()?;
        let next_turn = self.next_turn(id).cloned().map(Box::new);
        let evidence = self.facts.gathered.get(&id).map(|it| Box::new(it.evidence.clone()));
        let (subtasks, (criteria, red)) = (subtasks.len(), self.judge_tick(id)?);
        self.changed_with(
            note,
            id,
            Did::Tick { subtasks, own_parent, next_up, next_turn, evidence, criteria, red },
        )
    }

    /// A subtask that is ticked with its parent has no next turn of its own, which would open that again.
    pub fn repeat_if_ticked(&mut self, id: ItemId) -> Step<()> {
        let is_ticked = |id| {
            self.stored(id).is_some_and(Item::is_open)
                && self.loaded(id).is_some_and(|it| !it.is_open())
        };
        match is_ticked(id) && !self.item(id)?.parent.is_some_and(is_ticked) {
            true => self.repeat(id),
            false => Ok(()),
        }
    }

    pub fn find_tickable(&self, key: KeyAt) -> Step<&Item> {
        let item = self.find_live(key.key)?;
        self.refuse_if_declined(item)?;
        match item.kind() {
            Kind::Question => refuse(Refusal::IsQuestion { item: item.mention() }),
            Kind::Task | Kind::Request => Ok(item),
        }
    }

    /// Checks what a tick of the item takes, and ticks the open subtasks that go with it.
    fn finish_subtasks(&mut self, id: ItemId, force: bool) -> Step<Vec<ItemId>> {
        let item = self.item(id)?;
        let subtasks = self.open_descendants(item, force)?;
        self.refuse_if_unheard(id, &subtasks)?;
        let ticked = subtasks.iter().copied().chain(item.is_open().then_some(id));
        self.need_reports(ticked.clone())?;
        self.need(ticked.filter_map(|id| self.want_links(id)))?;
        for &subtask in subtasks.iter().rev() {
            self.finish(subtask, None)?;
        }
        Ok(subtasks)
    }

    fn open_descendants(&self, item: &Item, force: bool) -> Step<Vec<ItemId>> {
        if item.derived.open_subtasks == 0 {
            return Ok(Vec::new());
        }
        if !force {
            let open = self.subtasks(&[item.id])?.into_iter().filter(|subtask| subtask.is_open());
            let open: Vec<_> = open.map(Item::mention).collect();
            // Until the draft is settled, the count includes those that this change has ticked.
            if open.is_empty() {
                return Ok(Vec::new());
            }
            return refuse(Refusal::OpenSubtasks { item: item.mention(), open });
        }
        let mut open = self.descendants(&[item.id])?;
        open.retain(|&id| self.loaded(id).is_some_and(Item::is_open));
        Ok(open)
    }

    pub fn finish(&mut self, id: ItemId, note: Option<String>) -> Step<()> {
        let (turn, seq) = (self.turn, self.next_seq());
        let (gathered, round) =
            (self.facts.gathered.get(&id), Round::of(self.item(id)?, self.links(id)?));
        let followed = gathered.and_then(|it| it.followed(seq)).as_ref().map(Branch::from);
        let branch = followed.or(round.branch().filter(|branch| !branch.reverted));
        let mut done =
            Done { note: note.clone(), branch, ..Done::new(turn.actor.clone(), turn.now, seq) };
        let by_forge = round.verdict().filter(|_| turn.actor.agent().is_some());
        done.judge(gathered.map(|it| it.evidence.verdict()), by_forge);
        self.changes.ticks.extend(gathered.map(|it| (id, seq, it.clone())));
        let item = self.revise(id)?;
        item.done = Some(done);
        item.claim = None;
        let is_agents_task = item.kind() == Kind::Task && turn.actor.agent().is_some();
        item.review = is_agents_task.then_some(Review::Pending);
        item.drop_mended_flags();
        self.log_with_note(id, What::Ticked { note });
        Ok(())
    }

    /// Repeating what is already so writes nothing, so the caller is told if that loses a note.
    pub fn changed_with(&self, note: Option<&str>, id: ItemId, did: Did) -> Step<Outcome> {
        let mut outcome = self.changed(id, did)?;
        if let (Outcome::Changed(changed), Some((summary, _))) =
            (&mut outcome, text::note(None, note)?)
        {
            changed.note_left_out = changed.item.summary != Some(summary);
        }
        Ok(outcome)
    }

    /// Deleting a task does not take it off To review, so a deleted one can be reviewed too.
    pub fn review(&mut self, key: KeyAt, accepted: bool) -> Step<Outcome> {
        self.apply_review(key, accepted)?;
        self.settle()?;
        self.changed(key.key.id, Did::Review)
    }

    /// The review, short of settling.
    pub fn apply_review(&mut self, key: KeyAt, accepted: bool) -> Step<()> {
        if !self.turn.actor.is_human() {
            return invalid("Only a person reviews work, on the board.");
        }
        let item = self.find(key.key)?;
        let id = item.id;
        let review = Some(if accepted { Review::Accepted } else { Review::Pending });
        if item.review.is_none() {
            return bad_input(BadInput::NotInReview { key: item.key() });
        }
        if item.review != review {
            self.check_version(key)?;
            let item = self.touch(id)?;
            item.review = review;
            item.drop_mended_flags();
            self.log(Some(id), What::Reviewed { accepted });
        }
        Ok(())
    }
}
