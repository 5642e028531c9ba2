//! Taking items, letting them go, and losing them.

use super::{Draft, Step, Want, invalid, refuse};
use crate::{
    Assignee, Claim, Did, InterruptionCause, Item, ItemId, KeyAt, Kind, LapseCause, Letter,
    Outcome, Refusal, What,
};

impl Draft<'_> {
    pub fn claim(&mut self, key: Option<KeyAt>, force: bool) -> Step<Outcome> {
        let Some(me) = self.turn.actor.agent() else {
            return invalid("Only an agent claims. To take a task on, set its field for to you.");
        };
        let item = match key {
            Some(key) => self.find_live(key.key)?,
            None => match self.next_up()? {
                Some(item) => item,
                None => return Ok(self.nothing_to_claim()),
            },
        };
        let (id, mut taken_from) = (item.id, None);
        if !self.holds(item) {
            self.check_claim(item, force)?;
            key.map_or(Ok(()), |key| self.check_version(key))?;
            let claim = Claim { holder: me.clone(), since: self.turn.now, term: self.turn.term };
            taken_from = self.interrupt(id, InterruptionCause::Taken)?;
            self.touch(id)?.claim = Some(claim);
            self.log(Some(id), What::Claimed { taken_from: taken_from.clone() });
            self.settle()?;
        }
        self.changed(id, Did::Claim { taken_from, briefing: Box::new(self.briefing(id)?) })
    }

    fn check_claim(&self, item: &Item, force: bool) -> Step<()> {
        if item.kind() == Kind::Question {
            return refuse(Refusal::IsQuestion { item: item.mention() });
        }
        self.refuse_if_lost(item)?;
        self.refuse_if_declined(item)?;
        if item.done.is_some() {
            return refuse(Refusal::IsDone { item: item.mention() });
        }
        if item.awaits_acceptance() {
            return invalid(format!(
                "{} is an outsider's text, and no member has accepted it. Ask your human to, on the \
                 board. Meanwhile take another task: claim without a key.",
                item.key()
            ));
        }
        if force {
            return Ok(());
        }
        self.refuse_if_held(item, false)?;
        if item.was_freed_from(self.session()) {
            return invalid(format!(
                "Your claim on {} was freed to take you off it. Take another task: claim without \
                 a key. If you were told to go on with it, pass force: true.",
                item.key()
            ));
        }
        let is_mine = item.assignee == Assignee::of(&self.turn.actor);
        if item.kind() == Kind::Request || (item.assignee.is_some() && !is_mine) {
            let (kind, who, instead) = (item.kind(), self.owner(item)?, self.mention_next_up()?);
            return refuse(Refusal::NotYours { item: item.mention(), kind, who, instead });
        }
        if let Some(starts) = item.derived.starts {
            let instead = self.mention_next_up()?;
            return refuse(Refusal::Deferred { item: item.mention(), starts, instead });
        }
        if !item.derived.waits_on.is_empty() {
            let needs = item.derived.waits_on.iter().map(|need| need.id);
            self.need_items(needs.clone())?;
            let on = needs.filter_map(|id| self.loaded(id)).map(Item::mention).collect();
            return refuse(Refusal::Waits {
                item: item.mention(),
                on,
                held: item.derived.held_needs.as_slice().into(),
                instead: self.mention_next_up()?,
            });
        }
        Ok(())
    }

    /// Whom the item is for, as the caller would say it.
    fn owner(&self, item: &Item) -> Step<String> {
        let me = self.turn.actor.person().map(|person| Assignee::Person(person.id));
        if item.assignee == me {
            return Ok("you".into());
        }
        let family = [item].into_iter().chain(self.ancestors(item.id)?);
        let mut alike = family.take_while(|member| member.assignee == item.assignee);
        if let Some(name) = alike.find_map(|member| member.fields.get("for")) {
            return Ok(name.clone());
        }
        self.need([Want::Members])?;
        let mut members = self.facts.members.iter();
        let asker = members.find(|member| item.assignee == Some(Assignee::Person(member.id)));
        Ok(asker.map_or("a person", |asker| &asker.name).to_owned())
    }

    /// A subagent may act on its parent's claims.
    fn holds(&self, item: &Item) -> bool {
        item.holder().is_some() && [self.session(), self.turn.watch.parent].contains(&item.holder())
    }

    /// Refuses an agent what another session holds. A person may always step in.
    pub fn refuse_if_held(&self, item: &Item, force: bool) -> Step<()> {
        match &item.claim {
            Some(claim) if !force && !self.turn.actor.is_human() && !self.holds(item) => {
                let (claim, instead) = (Box::new(claim.clone()), self.mention_next_up()?);
                refuse(Refusal::Held { item: item.mention(), claim, instead })
            }
            _ => Ok(()),
        }
    }

    fn nothing_to_claim(&self) -> Outcome {
        let open = |letter| self.lists.iter().find(|l| l.letter == letter).map_or(0, |l| l.open);
        Outcome::NothingToClaim {
            tasks: open(Letter::BACKLOG),
            requests: open(Letter::REQUESTS),
            questions: open(Letter::QUESTIONS),
        }
    }

    pub fn release(&mut self, key: KeyAt, note: Option<&str>, force: bool) -> Step<Outcome> {
        let item = self.find(key.key)?;
        let id = item.id;
        if item.claim.is_some() {
            self.refuse_if_held(item, force)?;
            self.let_go(id, note)?;
            self.settle()?;
        }
        self.changed_with(note, id, Did::Release)
    }

    pub fn let_go(&mut self, id: ItemId, note: Option<&str>) -> Step<()> {
        let is_own = self.holds(self.item(id)?);
        if let Some(summary) = self.add_note(id, None, note)? {
            self.log_with_note(id, What::Noted { summary });
        }
        let cause = if is_own { InterruptionCause::Released } else { InterruptionCause::Freed };
        self.interrupt(id, cause)?;
        self.log(Some(id), What::Released);
        Ok(())
    }

    pub fn release_all(&mut self, note: Option<&str>) -> Step<Outcome> {
        let me = self.session();
        self.need(me.map(Want::HeldBy))?;
        let mut held: Vec<_> =
            self.all_loaded().filter(|i| me.is_some() && i.holder() == me).collect();
        held.sort_by_key(|item| item.serial);
        let held: Vec<_> = held.into_iter().map(Item::mention).collect();
        for id in held.iter().map(|item| item.key.key.id) {
            self.let_go(id, note)?;
        }
        self.settle()?;
        Ok(Outcome::ReleasedAll(held))
    }

    pub fn lapse(&mut self, lapsed: &[(ItemId, LapseCause)]) -> Step<()> {
        self.need_items(lapsed.iter().map(|&(id, _)| id))?;
        self.locate_holders(lapsed.iter().map(|&(id, _)| id))?;
        for &(id, cause) in lapsed {
            if let Some(holder) = self.interrupt(id, cause.into())? {
                let audience = Some(vec![holder.session]);
                self.log(Some(id), What::Lapsed { holder, cause }).audience = audience;
            }
        }
        self.settle()
    }
}
