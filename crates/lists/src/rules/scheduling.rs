//! Reading `start`, `due` and `repeat` as they are set, and moving on when their time comes.

use chrono::NaiveDate;

use super::{Draft, Step};
use crate::{Due, Item, ItemId, Repeat, SOMEDAY, Schedule, Series, Start, What, iso_day, text};

impl Draft<'_> {
    /// A field's value as it is kept. One that is not understood stays as it was typed.
    pub fn as_kept(&self, name: &str, typed: String) -> String {
        let is_someday = ["someday", "some day", "parked"].contains(&text::fold(&typed).as_str());
        match name {
            "start" if is_someday => SOMEDAY.into(),
            "start" | "due" if !self.takes_only_iso_days => {
                self.turn.local().day_ahead(&typed).map_or(typed, |day| day.to_string())
            }
            _ => typed,
        }
    }

    /// Whether a field that is set to the text that it has would now mean more than it does.
    pub fn is_unread(&self, item: &Item, name: &str) -> bool {
        let (had, read) = (&item.schedule, self.schedule_with(item, name));
        (had.start.is_none() && read.start.is_some())
            || (had.series.is_none() && read.series.is_some())
    }

    /// Brings the schedule in step with these fields, which have just changed.
    pub fn reschedule(&mut self, id: ItemId, changed: &[String]) -> Step<()> {
        let has_changed = |name: &str| changed.iter().any(|it| it == name);
        let item = self.item(id)?;
        let leads = if item.fields.contains_key("due") { "due" } else { "start" };
        // Turns are counted from the item's own date, so a new date starts the series anew.
        let restarts =
            has_changed("repeat") || (has_changed(leads) && item.schedule.series.is_some());
        for (name, is_stale) in
            [("start", has_changed("start")), ("due", has_changed("due")), ("repeat", restarts)]
        {
            if is_stale {
                self.touch(id)?.schedule = self.schedule_with(self.item(id)?, name);
            }
        }
        Ok(())
    }

    /// The item's schedule, with this field read anew.
    fn schedule_with(&self, item: &Item, name: &str) -> Schedule {
        let (mut schedule, now) = (item.schedule.clone(), self.turn.local());
        let value = item.fields.get(name).map_or("", String::as_str);
        if let Some(series) = schedule.series.as_mut().filter(|_| name == "start") {
            series.lead = None;
        }
        match name {
            "start" if value == SOMEDAY => schedule.start = Some(Start::Someday),
            "start" => schedule.start = iso_day(value).and_then(|day| Start::on(day, &now)),
            "due" => schedule.due = iso_day(value).map(|day| Due::on(day, &now)),
            "repeat" => {
                let first = item.own_day().unwrap_or(now.today());
                let series = Series { first, zone: now.zone.name().into(), lead: None };
                schedule.series = Repeat::read(value, first).map(|_| series);
            }
            _ => {}
        }
        schedule
    }

    /// Takes away the moments that have come. The caller settles.
    pub fn ring(&mut self, alarms: &[ItemId]) -> Step<()> {
        self.need_items(alarms.iter().copied())?;
        let now = self.turn.now;
        for &id in alarms {
            let item = self.touch(id)?;
            let Schedule { start, due, .. } = &mut item.schedule;
            let started = start.take_if(|start| start.at().is_some_and(|at| at <= now));
            let fell_due = due.as_mut().and_then(|due| {
                due.soon_at.take_if(|at| *at <= now);
                due.tell_at.take_if(|at| *at <= now)
            });
            if item.is_open() {
                let events = [started.map(|_| What::Started), fell_due.map(|_| What::FellDue)];
                events.into_iter().flatten().for_each(|what| _ = self.log(Some(id), what));
            }
        }
        Ok(())
    }
}

impl Item {
    /// The day that a turn of a repeating item is known by.
    pub fn own_day(&self) -> Option<NaiveDate> {
        self.due().or_else(|| self.start_day())
    }
}
