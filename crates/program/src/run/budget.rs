//! The caps on a run, and on all of this computer's runs in a day.

use std::fmt;

use anyhow::Result;
use chrono::{Local, NaiveDate};
use lists::run::{Cap, Usage};
use serde::{Deserialize, Serialize};

use crate::home::{self, Lock};

#[derive(Clone, Copy, clap::Args)]
#[command(next_help_heading = "Caps")]
pub struct Caps {
    /// Minutes of work for one run
    #[arg(long, default_value_t = 60.0, value_parser = positive)]
    max_minutes: f64,
    /// Dollars for one run, where the agent names a price
    #[arg(long, default_value_t = 10.0, value_parser = positive)]
    max_cost: f64,
    /// Tokens for one run, without those read from a cache
    #[arg(long, default_value_t = 2_000_000, value_parser = clap::value_parser!(i64).range(1..))]
    max_tokens: i64,
    /// Dollars for all runs on this computer in a day
    #[arg(long, default_value_t = 50.0, value_parser = positive)]
    max_daily_cost: f64,
    /// The same in tokens
    #[arg(long, default_value_t = 20_000_000, value_parser = clap::value_parser!(i64).range(1..))]
    max_daily_tokens: i64,
    /// Minutes of silence after which an agent counts as stalled
    #[arg(long, default_value_t = 15.0, value_parser = positive)]
    pub stall_minutes: f64,
}

fn positive(typed: &str) -> Result<f64, String> {
    let number = typed.parse().ok().filter(|&it: &f64| it > 0.0 && it < 1e6);
    number.ok_or_else(|| "give a number above 0, such as 30 or 2.5".to_owned())
}

impl Caps {
    pub fn reached_by(&self, run: Usage) -> Option<Cap> {
        let reached = [
            (Cap::Time, run.seconds as f64 >= self.max_minutes * 60.0),
            (Cap::Cost, run.dollars().is_some_and(|it| it >= self.max_cost)),
            (Cap::Tokens, run.tokens >= self.max_tokens),
        ];
        reached.into_iter().find_map(|(cap, is_reached)| is_reached.then_some(cap))
    }

    pub fn is_day_spent(&self, day: Usage) -> bool {
        day.tokens >= self.max_daily_tokens
            || day.dollars().is_some_and(|it| it >= self.max_daily_cost)
    }

    /// An agent tells its price only as it ends, so each of the `jobs` gets a share of what the day
    /// has left. One that uses up its share goes on with a new one.
    pub fn dollars_for(&self, run: Usage, day: Usage, jobs: u16) -> f64 {
        let left = |cap: f64, used: Usage| cap - used.dollars().unwrap_or(0.0);
        let share = left(self.max_daily_cost, day) / f64::from(jobs);
        left(self.max_cost, run).min(share).max(0.000_001)
    }
}

impl fmt::Display for Caps {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { max_minutes, max_cost, max_tokens, max_daily_cost, max_daily_tokens, .. } = self;
        write!(
            f,
            "A run may take {max_minutes} minutes, ${max_cost} and {max_tokens} tokens; \
             a day ${max_daily_cost} and {max_daily_tokens} tokens."
        )
    }
}

#[derive(Serialize, Deserialize)]
struct Day {
    date: NaiveDate,
    used: Usage,
}

/// By this computer's calendar.
pub fn spent_today() -> Result<Usage> {
    let day = home::read::<Day>(&home::path("runs/day.json"))?;
    Ok(day
        .filter(|day| day.date == Local::now().date_naive())
        .map(|day| day.used)
        .unwrap_or_default())
}

/// Gives the day's new total.
pub fn spend(more: Usage) -> Result<Usage> {
    let _lock = Lock::brief(&home::path("runs/day.lock"))?;
    let day = Day { date: Local::now().date_naive(), used: spent_today()? + more };
    home::write(&home::path("runs/day.json"), &day).map(|()| day.used)
}
