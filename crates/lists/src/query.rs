//! What a caller can ask to read.

use std::{fmt, str::FromStr, time::Duration};

use evidence::Verdict;
use serde::{Deserialize, Serialize};

use crate::{Fields, Key, Letter, Malformed, Place, Seq};

#[derive(Clone, Debug)]
pub enum Query {
    Items {
        filter: Filter,
        page: Page,
    },
    Item {
        key: Key,
        from: Option<Cursor>,
    },
    /// What changed in an item or the project, newest first.
    History {
        key: Option<Key>,
        page: Page,
    },
    Lists,
    Views,
    /// Only the news; waits this long for some.
    News {
        wait: Duration,
    },
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Filter {
    /// A kind, or a list's name or letter. A saved view has the letter.
    #[serde(rename = "list")]
    pub kind: Option<String>,
    /// Left out, it is the open items, each with its done subtasks when they are few.
    pub status: Option<Status>,
    pub section: Option<String>,
    pub find: Option<String>,
    pub fields: Fields,
    /// As typed. Done items were ticked since then, and others changed.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub since: Option<String>,
}

impl Filter {
    /// The status that it comes to.
    pub fn status_meant(&self) -> Status {
        match (self.status, self.verdict(), &self.since) {
            (Some(status), ..) => status,
            (None, Some(_), None) => Status::Review,
            (None, Some(_), Some(_)) => Status::Done,
            (None, None, _) if self.fields.contains_key("by") => Status::Done,
            (None, None, None) => Status::Open,
            (None, None, Some(_)) => Status::All,
        }
    }

    /// Whether it lists finished work, of which `by` and `verdict` among the fields ask about the tick.
    pub fn is_of_ticks(&self) -> bool {
        matches!(self.status_meant(), Status::Done | Status::Review)
    }

    pub fn ticked_by(&self) -> Option<&str> {
        self.fields.get("by").map(|name| name.trim()).filter(|_| self.is_of_ticks())
    }

    pub fn verdict(&self) -> Option<Verdict> {
        let may_ask = matches!(self.status, None | Some(Status::Done | Status::Review));
        let word = self.fields.get("verdict").filter(|_| may_ask)?.trim().to_lowercase();
        Some(match word.as_str() {
            "failed" | "check_failed" => Verdict::CheckFailed,
            "changed" | "changed_since" => Verdict::ChangedSince,
            "untested" | "no_test_run_seen" => Verdict::NoTestRunSeen,
            "unreported" | "nothing_reported" => Verdict::NothingReported,
            "passed" | "checks_passed" => Verdict::ChecksPassed,
            _ => return None,
        })
    }

    /// Whether it asks for the priority that an item has without a `prio`.
    pub fn asks_for_normal_prio(&self) -> bool {
        let is_normal = |(name, value): (&String, &String)| {
            let prio = crate::KnownField::called(name).filter(|field| field.name == "prio");
            prio.is_some_and(|prio| !value.trim().is_empty() && prio.means_unset(value.trim()))
        };
        self.fields.iter().any(is_normal)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Status {
    Open,
    Ready,
    /// Open, with a need that is not met or a start that has not come.
    Waiting,
    Claimed,
    /// Held by the caller's session, or for the caller.
    Mine,
    /// Ticked by an agent and not yet looked over.
    Review,
    Done,
    Deleted,
    /// Open and done.
    All,
}

impl Status {
    pub const ALL: [Self; 9] = [
        Self::Open,
        Self::Ready,
        Self::Waiting,
        Self::Claimed,
        Self::Mine,
        Self::Review,
        Self::Done,
        Self::Deleted,
        Self::All,
    ];

    pub fn word(self) -> &'static str {
        match self {
            Self::Open => "open",
            Self::Ready => "ready",
            Self::Waiting => "waiting",
            Self::Claimed => "claimed",
            Self::Mine => "mine",
            Self::Review => "review",
            Self::Done => "done",
            Self::Deleted => "deleted",
            Self::All => "all",
        }
    }
}

impl FromStr for Status {
    type Err = Malformed;

    fn from_str(text: &str) -> Result<Self, Malformed> {
        let named = |status: &Self| status.word().eq_ignore_ascii_case(text.trim());
        Self::ALL.into_iter().find(named).ok_or(Malformed)
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Page {
    pub from: Option<Cursor>,
    /// From 1 to [`limits::PAGE`](crate::limits::PAGE).
    pub limit: usize,
}

impl Default for Page {
    fn default() -> Self {
        Self { from: None, limit: 100 }
    }
}

/// How well an item matches the words of a search, the best first.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Rating {
    Key,
    /// They are its whole title, or the id that it was imported under.
    Named,
    WordsInTitle,
    BeginningsInTitle,
    #[default]
    Words,
    Beginnings,
}

impl Rating {
    pub const ALL: [Self; 6] = [
        Self::Key,
        Self::Named,
        Self::WordsInTitle,
        Self::BeginningsInTitle,
        Self::Words,
        Self::Beginnings,
    ];
}

/// Where a cut reply goes on. Callers hold it as the opaque text `from`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Cursor {
    /// The next place in each list that has more.
    Places(Vec<(Letter, Place)>),
    /// The next serial of a search, among the matches of this rating.
    Found(Rating, i32),
    /// The next event of a history, going back.
    Event(Seq),
    /// The next note of an item, and how many characters of it were shown.
    Note { number: i32, offset: usize },
}

impl fmt::Display for Cursor {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Places(places) => {
                f.write_str("p")?;
                places.iter().try_for_each(|(list, at)| write!(f, "-{list}{}", hex::encode(&at.0)))
            }
            Self::Found(rating, serial) => write!(f, "f-{}-{serial}", *rating as u8),
            Self::Event(seq) => write!(f, "e-{seq}"),
            Self::Note { number, offset } => write!(f, "n-{number}-{offset}"),
        }
    }
}

impl FromStr for Cursor {
    type Err = Malformed;

    fn from_str(text: &str) -> Result<Self, Malformed> {
        fn parsed<T: FromStr>(text: &str) -> Result<T, Malformed> {
            text.parse().map_err(|_| Malformed)
        }
        let place = |part: &&str| {
            let (list, place) = part.split_at_checked(1).ok_or(Malformed)?;
            Ok((parsed(list)?, Place(hex::decode(place).map_err(|_| Malformed)?)))
        };
        match text.trim().split('-').collect::<Vec<_>>().as_slice() {
            ["p", places @ ..] if (1..=26).contains(&places.len()) => {
                places.iter().map(place).collect::<Result<_, _>>().map(Self::Places)
            }
            ["f", rating, serial] => {
                let rating = Rating::ALL.get(parsed::<usize>(rating)?).ok_or(Malformed)?;
                Ok(Self::Found(*rating, parsed(serial)?))
            }
            ["e", seq] => parsed(seq).map(Self::Event),
            ["n", n, offset] => Ok(Self::Note { number: parsed(n)?, offset: parsed(offset)? }),
            _ => Err(Malformed),
        }
    }
}
