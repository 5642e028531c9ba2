//! How a project or an organisation is doing.

use async_graphql::{ID, Object, SimpleObject};
use lists::figures::{self, Counts};

use super::Date;

pub(crate) struct Figures(pub figures::Figures);

/// Of a span of days in UTC. A tick, with its verdict and its reopening, counts on its own day. A wait
/// counts on the day that it ended, and for whoever ended it.
#[Object]
impl Figures {
    async fn from(&self) -> Date {
        Date(self.0.from)
    }

    async fn to(&self) -> Date {
        Date(self.0.to)
    }

    /// False while a long log is still being counted.
    async fn complete(&self) -> bool {
        self.0.is_complete
    }

    async fn total(&self) -> Sums {
        self.0.total().into()
    }

    /// Only days on which something happened.
    async fn by_day(&self) -> Vec<DayFigures> {
        self.0
            .by_day()
            .into_iter()
            .map(|(day, counts)| DayFigures { day: Date(day), sums: counts.into() })
            .collect()
    }

    /// By the agent's name, the busiest first.
    async fn by_agent(&self) -> Vec<AgentFigures> {
        self.0
            .by_agent()
            .into_iter()
            .map(|(agent, counts)| AgentFigures { agent, sums: counts.into() })
            .collect()
    }

    /// Each person with their agents, the busiest first.
    async fn by_person(&self) -> Vec<PersonFigures> {
        let person = |((name, id), counts): ((String, i64), Counts)| PersonFigures {
            id: (id > 0).then(|| id.into()),
            name,
            sums: counts.into(),
        };
        self.0.by_person().into_iter().map(person).collect()
    }
}

#[derive(SimpleObject)]
struct DayFigures {
    day: Date,
    sums: Sums,
}

#[derive(SimpleObject)]
struct AgentFigures {
    agent: String,
    sums: Sums,
}

#[derive(SimpleObject)]
struct PersonFigures {
    /// Null for someone whom only an import has named.
    id: Option<ID>,
    name: String,
    sums: Sums,
}

/// A share or a mean is null when there is nothing to take it of.
#[derive(SimpleObject)]
struct Sums {
    /// Ticks of tasks, less those that were undone.
    done: i64,
    /// Those of them that were opened again since.
    reopened: i64,
    share_reopened: Option<f64>,
    /// Those that an agent made, and so have a verdict.
    judged: i64,
    passed: i64,
    failed: i64,
    /// Of the judged, by their latest verdict.
    share_passed: Option<f64>,
    /// Those whose task is known to have become ready.
    timed: i64,
    /// From ready to done.
    mean_lead_seconds: Option<f64>,
    /// Questions and requests that were dealt with.
    answers: i64,
    mean_answer_seconds: Option<f64>,
    /// Agents' ticks that a person accepted or sent back.
    reviews: i64,
    mean_review_seconds: Option<f64>,
    /// For those answers and reviews together.
    waiting_seconds: f64,
    /// What runs used.
    tokens: f64,
    /// Those for which the agent named no price, and which `dollars` thus leaves out.
    unpriced_tokens: f64,
    dollars: Option<f64>,
}

impl From<Counts> for Sums {
    fn from(it: Counts) -> Self {
        Self {
            done: it.done,
            reopened: it.reopened,
            share_reopened: it.share_reopened(),
            judged: it.judged,
            passed: it.passed,
            failed: it.failed,
            share_passed: it.share_passed(),
            timed: it.timed,
            mean_lead_seconds: it.mean_lead_seconds(),
            answers: it.answers,
            mean_answer_seconds: it.mean_answer_seconds(),
            reviews: it.reviews,
            mean_review_seconds: it.mean_review_seconds(),
            // GraphQL's integers have 32 bits.
            waiting_seconds: (it.answer_seconds + it.review_seconds) as f64,
            tokens: it.tokens as f64,
            unpriced_tokens: (it.tokens - it.priced_tokens) as f64,
            dollars: it.dollars(),
        }
    }
}
