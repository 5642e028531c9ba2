//! What one channel shows of one project, and what it is to do next.

use std::collections::HashSet;

use chrono::{NaiveTime, SubsecRound, TimeDelta};
use lists::{Time, Zone};
use serde::{Deserialize, Serialize};

/// What follows a post within this time joins it.
const BURST: TimeDelta = TimeDelta::seconds(30);
/// Between two changes to one post.
const GAP: TimeDelta = TimeDelta::seconds(2);
/// Who touched the board this long before a notice is probably looking at it.
const AT_THE_BOARD: TimeDelta = TimeDelta::minutes(2);
const WHILE_AT_THE_BOARD: TimeDelta = TimeDelta::seconds(30);

/// It is stored.
#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Outbox {
    /// Oldest first.
    pub posts: Vec<Post>,
    /// In a row.
    pub failures: i32,
    pub paused_until: Option<Time>,
}

/// One message on a channel, which stands for one notice or for a burst.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Post {
    /// That of its first notice, so that one that is sent again replaces itself.
    pub id: i64,
    pub notices: Vec<i64>,
    /// Of what it says.
    pub digest: String,
    /// What the medium knows it by, where that is not `id`.
    pub reference: Option<String>,
    pub sent_at: Time,
    pub changed_at: Time,
    /// It can't be changed or taken back.
    pub is_final: bool,
}

/// A notice that stands, and that the channel is to have.
#[derive(Clone, Copy, Debug)]
pub struct Wanted {
    pub id: i64,
    pub at: Time,
    /// It often settles itself within this time, and is not sent before.
    pub patience: TimeDelta,
}

#[derive(Clone, Debug, Default)]
pub struct Timing {
    /// The medium's own.
    pub patience: TimeDelta,
    pub touched_at: Option<Time>,
    pub quiet_hours: Option<(NaiveTime, NaiveTime)>,
    pub zone: Zone,
}

#[derive(Debug, PartialEq)]
pub enum Step {
    Send(Vec<i64>),
    /// The post at this place is to show these notices.
    Update(usize, Vec<i64>),
    Withdraw(usize),
    /// Until then, or until something changes.
    Rest(Option<Time>),
}

impl Outbox {
    /// `digest` is of what a post of those notices would say.
    pub fn next_step(
        &mut self,
        wanted: &[Wanted],
        timing: &Timing,
        now: Time,
        digest: impl Fn(&[i64]) -> String,
    ) -> Step {
        let stands: HashSet<_> = wanted.iter().map(|it| it.id).collect();
        let left = |post: &Post| {
            Vec::from_iter(post.notices.iter().copied().filter(|id| stands.contains(id)))
        };
        self.posts.retain(|post| !(post.is_final && left(post).is_empty()));
        if let Some(until) = self.paused_until.filter(|&until| until > now) {
            return Step::Rest(Some(until));
        }

        // Each thing that there is to do, with the time from which it may be done.
        let mut steps = Vec::from_iter(self.for_fresh(wanted, timing, now, left));
        for (at, post) in self.posts.iter().enumerate().filter(|(_, post)| !post.is_final) {
            match left(post) {
                none if none.is_empty() => steps.push((now, Step::Withdraw(at))),
                some if digest(&some) != post.digest => {
                    steps.push((post.changed_at + GAP, Step::Update(at, some)));
                }
                _ => {}
            }
        }
        let next = steps.iter().map(|&(from, _)| from).min();
        steps.into_iter().find(|&(from, _)| from <= now).map_or(Step::Rest(next), |(_, step)| step)
    }

    /// What to do about the notices that no post has.
    fn for_fresh(
        &self,
        wanted: &[Wanted],
        timing: &Timing,
        now: Time,
        left: impl Fn(&Post) -> Vec<i64>,
    ) -> Option<(Time, Step)> {
        let posted: HashSet<_> = self.posts.iter().flat_map(|it| &it.notices).collect();
        let fresh = wanted.iter().filter(|notice| !posted.contains(&notice.id));
        let due =
            timing.outside_quiet_hours(fresh.clone().map(|it| timing.due(it)).min()?.max(now));
        let ripe = fresh.filter(|it| it.at + it.patience <= now).map(|it| it.id);
        let burst =
            self.posts.last().filter(|last| due < last.sent_at + BURST && !left(last).is_empty());
        Some(match burst {
            None => (due, Step::Send(ripe.collect())),
            Some(last) if last.is_final => (last.sent_at + BURST, Step::Send(ripe.collect())),
            Some(last) => {
                let all = left(last).into_iter().chain(ripe).collect();
                (due.max(last.changed_at + GAP), Step::Update(self.posts.len() - 1, all))
            }
        })
    }
}

impl Timing {
    fn due(&self, notice: &Wanted) -> Time {
        let is_at_board = self.touched_at.is_some_and(|at| at > notice.at - AT_THE_BOARD);
        let courtesy = if is_at_board { WHILE_AT_THE_BOARD } else { TimeDelta::zero() };
        notice.at + notice.patience.max(self.patience).max(courtesy)
    }

    /// `moment`, or a later one at which to look again. The clocks may change in the night, and the
    /// person their mind, so that is never far off.
    fn outside_quiet_hours(&self, moment: Time) -> Time {
        let Some((from, until)) = self.quiet_hours else { return moment };
        let ahead = |of: NaiveTime, to: NaiveTime| (to - of).num_seconds().rem_euclid(24 * 3600);
        let local = self.zone.local(moment).time().trunc_subsecs(0);
        if ahead(from, local) >= ahead(from, until) {
            return moment;
        }
        moment + TimeDelta::seconds(ahead(local, until)).min(TimeDelta::minutes(5))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn time(text: &str) -> Time {
        text.parse().unwrap()
    }

    /// When a notice from `at` is first sent, by looking whenever the outbox says to.
    fn sent_at(at: Time, timing: &Timing) -> Time {
        let (wanted, mut now) = ([Wanted { id: 1, at, patience: TimeDelta::zero() }], at);
        loop {
            match Outbox::default().next_step(&wanted, timing, now, |_| String::new()) {
                Step::Rest(Some(later)) if later > now => now = later,
                Step::Send(_) => return now,
                step => panic!("{step:?}"),
            }
        }
    }

    #[test]
    fn quiet_hours_end_by_the_persons_clock_also_on_the_nights_that_it_changes() {
        let hours = ("22:00:00".parse().unwrap(), "07:00:00".parse().unwrap());
        let zone = Zone::named("Europe/Berlin").unwrap();
        let timing = Timing { quiet_hours: Some(hours), zone, ..Timing::default() };
        for (asked, sent) in [
            ("2027-01-10T20:59:59Z", "2027-01-10T20:59:59Z"),
            ("2027-01-10T21:00:00Z", "2027-01-11T06:00:00Z"),
            ("2027-01-11T05:59:59Z", "2027-01-11T06:00:00Z"),
            ("2027-03-27T22:00:00Z", "2027-03-28T05:00:00Z"),
            ("2027-10-30T22:00:00Z", "2027-10-31T06:00:00Z"),
        ] {
            assert_eq!(sent_at(time(asked), &timing), time(sent), "{asked}");
        }
    }

    #[test]
    fn a_touch_delays_a_notice_once_however_long_the_person_stays() {
        let at = time("2027-01-10T12:00:00Z");
        for (touched, delay) in [(-121, 0), (-119, 30), (29, 30)] {
            let timing =
                Timing { touched_at: Some(at + TimeDelta::seconds(touched)), ..Timing::default() };
            assert_eq!((sent_at(at, &timing) - at).num_seconds(), delay, "{touched}");
        }
    }
}
