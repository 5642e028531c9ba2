//! The next copy of a repeating item. The tick makes it, so no node can make it twice.

use std::collections::HashMap;

use chrono::{NaiveDate, TimeDelta};

use super::{Draft, Step, Want, placing::Home};
use crate::{Due, Item, ItemId, Now, Repeat, Series, Start, What, Zone, limits};

impl Draft<'_> {
    /// Hands the item's `repeat` on to a copy, so that opening it again and ticking it makes no second.
    pub fn repeat(&mut self, id: ItemId) -> Step<()> {
        let item = self.item(id)?.clone();
        let Some((series, rule)) = item.schedule.series.clone().zip(item.fields.get("repeat"))
        else {
            return Ok(());
        };
        limits::REPEATS.check(self.repeated.len() + 1)?;
        let mut family = self.descendants(&[id])?;
        family.retain(|&id| self.loaded(id).is_some_and(|it| it.deleted_with.is_none()));
        let noted = family
            .iter()
            .chain([&id])
            .filter(|&&id| self.stored(id).is_some_and(|it| it.notes > 0));
        self.need(
            noted.map(|&id| Want::Note(id, 1)).chain([Want::From(item.list, item.place.end())]),
        )?;

        let now = Now { time: self.turn.now, zone: Zone::named(&series.zone).unwrap_or_default() };
        let (today, last) = (now.today(), item.own_day().unwrap_or(now.today()));
        let next = Repeat::read(rule, series.first).and_then(|it| it.next_after(last.max(today)));
        let Some(next) = next else {
            self.repeated.push((id, None));
            return Ok(());
        };
        let place = self.place_after(&item)?;
        let copy = self.create_at(&Home::of(&item), place, item.title.clone())?;
        let mut copies = HashMap::from([(id, copy)]);
        self.fill_copy(copy, &item, next - last, &now)?;
        for &id in &family {
            let subtask = self.item(id)?.clone();
            let Some(&parent) = subtask.parent.and_then(|parent| copies.get(&parent)) else {
                continue;
            };
            let copy = self.create(&Home::under(self.item(parent)?), subtask.title.clone())?;
            self.fill_copy(copy, &subtask, next - last, &now)?;
            copies.insert(id, copy);
        }
        for id in family.into_iter().filter(|id| copies.contains_key(id)) {
            let needs =
                self.item(id)?.needs.iter().filter_map(|need| self.loaded(*copies.get(&need.id)?));
            self.set_needs(copies[&id], &Vec::from_iter(needs.map(Item::key)))?;
        }

        let own_lead = item.start_day().map_or(0, |start| (last - start).num_days());
        let lead = series.lead.unwrap_or(own_lead);
        // Were it ready today, the agent that ticked would take it at once, and again and again.
        let start = (next - TimeDelta::days(lead)).max(today + TimeDelta::days(1));
        let made = self.touch(copy)?;
        made.set_start(start, &now);
        made.fields.insert("repeat".into(), rule.clone());
        made.schedule.series = Some(Series { lead: Some(lead), ..series });
        let done = self.touch(id)?;
        (_, done.schedule.series) = (done.fields.remove("repeat"), None);
        self.repeated.push((id, Some(copy)));
        Ok(())
    }

    fn fill_copy(&mut self, copy: ItemId, of: &Item, later: TimeDelta, now: &Now) -> Step<()> {
        let made = self.touch(copy)?;
        made.fields.clone_from(&of.fields);
        made.fields.retain(|name, _| name != "repeat" && name != crate::terms::SOURCE_ID);
        (made.assignee, made.added_by) = (of.own_assignee().cloned(), of.added_by);
        if let Some(day) = of.start_day() {
            made.set_start(day + later, now);
        } else if of.schedule.start == Some(Start::Someday) {
            made.fields.remove("start");
        }
        if let Some(day) = of.due().map(|day| day + later) {
            made.fields.insert("due".into(), day.to_string());
            made.schedule.due = Some(Due::on(day, now));
        }
        // A note that came with a tick tells of that turn alone.
        let is_closing = |at| of.done.as_ref().is_some_and(|done| done.at == at);
        let first = self.facts.notes.get(&of.id).and_then(|notes| notes.first());
        if let Some(note) = first.filter(|note| !is_closing(note.at)).cloned() {
            self.push_note(copy, note.summary, note.body, note.author, note.at)?;
        }
        self.log(Some(copy), What::Added);
        Ok(())
    }

    /// The copy that this change has made of a repeating item.
    pub fn next_turn(&self, id: ItemId) -> Option<&Item> {
        self.loaded(self.repeated.iter().find(|(ticked, _)| *ticked == id)?.1?)
    }
}

impl Item {
    fn set_start(&mut self, day: NaiveDate, now: &Now) {
        self.fields.insert("start".into(), day.to_string());
        self.schedule.start = Start::on(day, now);
    }
}
