//! What runs use up.

use std::{fmt, iter::Sum, ops::Add};

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Usage {
    /// While it had a process.
    pub seconds: i64,
    /// In and out, without those read from the provider's cache.
    pub tokens: i64,
    /// None unless the agent itself named a price.
    pub microdollars: Option<i64>,
}

impl Usage {
    pub fn dollars(self) -> Option<f64> {
        self.microdollars.map(|amount| amount as f64 / 1e6)
    }

    /// Reports are totals, and may arrive twice or late.
    pub fn at_least(self, other: Self) -> Self {
        Self {
            seconds: self.seconds.max(other.seconds),
            tokens: self.tokens.max(other.tokens),
            microdollars: self.microdollars.max(other.microdollars),
        }
    }

    pub fn since(self, earlier: Self) -> Self {
        Self {
            seconds: self.seconds - earlier.seconds,
            tokens: self.tokens - earlier.tokens,
            microdollars: self.microdollars.map(|now| now - earlier.microdollars.unwrap_or(0)),
        }
    }
}

impl Add for Usage {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self {
            seconds: self.seconds + other.seconds,
            tokens: self.tokens + other.tokens,
            microdollars: self.microdollars.into_iter().chain(other.microdollars).reduce(i64::add),
        }
    }
}

impl Sum for Usage {
    fn sum<I: Iterator<Item = Self>>(all: I) -> Self {
        all.fold(Self::default(), Self::add)
    }
}

/// `12 min · 48k tokens · $0.31`
impl fmt::Display for Usage {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.seconds {
            seconds @ ..120 => write!(f, "{seconds} s"),
            seconds @ ..7200 => write!(f, "{} min", seconds / 60),
            seconds => write!(f, "{} h {} min", seconds / 3600, seconds / 60 % 60),
        }?;
        match self.tokens {
            0 => Ok(()),
            tokens @ ..10_000 => write!(f, " · {tokens} tokens"),
            tokens @ ..1_000_000 => write!(f, " · {}k tokens", tokens / 1000),
            tokens => write!(f, " · {:.1}M tokens", tokens as f64 / 1e6),
        }?;
        match self.dollars() {
            Some(dollars) if dollars > 0.0 && dollars < 0.01 => write!(f, " · under $0.01"),
            Some(dollars) => write!(f, " · ${dollars:.2}"),
            None => Ok(()),
        }
    }
}
