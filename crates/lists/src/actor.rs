//! Who did something, with enough to name them later without a look-up.

use serde::{Deserialize, Serialize};

use crate::{PersonId, SessionId};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Person {
    pub id: PersonId,
    pub name: String,
}

/// One agent's conversation, as others see it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Agent {
    pub session: SessionId,
    /// `claude`, `codex`, `cursor`, …
    pub name: String,
    pub person: Person,
    /// The folder that it works in, when the program reports one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub checkout: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub branch: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "is", rename_all = "snake_case")]
pub enum Actor {
    /// Someone signed in to the board, or known by their linked Slack user. Only this one is ever shown as `(human)`.
    Person(Person),
    Agent(Agent),
    /// Whoever had a button of this person's ntfy notice, which anyone who reads the topic does.
    NtfyButton(Person),
    /// A tap in the card that this person's chat app shows. Its model could have sent the same.
    Card {
        person: Person,
        app: String,
    },
    /// A name from an imported file, which nobody vouches for.
    Imported {
        name: String,
        /// The file says that this is a person, which is enough to keep agents off their notes.
        #[serde(default, skip_serializing_if = "std::ops::Not::not")]
        is_person: bool,
    },
    /// A forge by its name, or one of its users, whose words these are.
    Forge {
        forge: String,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        user: Option<String>,
        /// The user can't write to the repository.
        #[serde(default, skip_serializing_if = "std::ops::Not::not")]
        is_outsider: bool,
    },
    /// Crewlist itself, as when a claim lapses.
    Crewlist,
}

impl Actor {
    pub fn imported(name: String) -> Self {
        Self::Imported { name, is_person: false }
    }

    /// By name only, for where ids mean nothing.
    pub fn full_name(&self) -> String {
        match self {
            Self::Person(person) => person.name.clone(),
            Self::Agent(agent) => format!("{} for {}", agent.name, agent.person.name),
            Self::NtfyButton(person) => format!("ntfy button for {}", person.name),
            Self::Card { person, app } => format!("card in {app} for {}", person.name),
            Self::Imported { name, .. } => name.clone(),
            Self::Forge { forge, user: None, .. } => forge.clone(),
            Self::Forge { forge, user: Some(user), is_outsider } => {
                format!("{user} on {forge}{}", if *is_outsider { ", an outsider" } else { "" })
            }
            Self::Crewlist => "Crewlist".to_owned(),
        }
    }

    pub fn session(&self) -> Option<SessionId> {
        self.agent().map(|agent| agent.session)
    }

    pub fn agent(&self) -> Option<&Agent> {
        match self {
            Self::Agent(agent) => Some(agent),
            _ => None,
        }
    }

    /// The person who acts, or whom the agent acts for.
    pub fn person(&self) -> Option<&Person> {
        match self {
            Self::Person(person) | Self::NtfyButton(person) | Self::Card { person, .. } => {
                Some(person)
            }
            Self::Agent(agent) => Some(&agent.person),
            _ => None,
        }
    }

    pub fn is_human(&self) -> bool {
        matches!(self, Self::Person(_))
    }

    /// Whether it took somebody's tap, be that only on a notice's button or in a chat's card.
    pub fn is_by_hand(&self) -> bool {
        matches!(self, Self::Person(_) | Self::NtfyButton(_) | Self::Card { .. })
    }

    /// A person here, or by the word of an imported file.
    pub fn may_be_person(&self) -> bool {
        matches!(self, Self::Person(_) | Self::Imported { is_person: true, .. })
    }
}

/// A session that has used a project.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Crewmate {
    pub agent: Agent,
    /// Whether its lease still runs, or its program waits to wake it.
    pub live: bool,
    /// It has only used the REST API, whose replies carry no news.
    pub is_script: bool,
    pub heard_at: crate::Time,
    /// It has been told the news up to this event.
    pub cursor: crate::Seq,
    /// Its program waits to wake it, or did when its present turn began.
    pub can_be_woken: bool,
    /// News for it waits, since [agents have woken it too often](crate::wake::MOST_UNATTENDED).
    pub is_capped: bool,
    /// The sessions that have yet to hear a message of its own.
    pub unheard_by: Vec<SessionId>,
}

/// Whom an item is for.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Assignee {
    Person(PersonId),
    /// An agent's name, or any other word that names no member; in folded form.
    Named(String),
}

impl Assignee {
    /// Agents that work can be kept for before any of them has called.
    pub const KNOWN_AGENTS: [&str; 6] =
        ["claude", "codex", "cursor", "chatgpt", "gemini", "copilot"];

    /// The form that is stored and searched.
    pub fn code(&self) -> String {
        match self {
            Self::Person(id) => format!("person:{id}"),
            Self::Named(name) => format!("name:{name}"),
        }
    }

    pub fn from_code(code: &str) -> Option<Self> {
        match code.split_once(':')? {
            ("person", id) => id.parse().ok().map(|id| Self::Person(PersonId(id))),
            (_, name) => Some(Self::Named(name.to_owned())),
        }
    }

    /// The assignee of work meant for `actor` itself.
    pub fn of(actor: &Actor) -> Option<Self> {
        match actor {
            Actor::Person(person) => Some(Self::Person(person.id)),
            Actor::Agent(agent) => Some(Self::Named(crate::text::fold(&agent.name))),
            _ => None,
        }
    }

    /// Reads a value of the `for` field, and gives the text to store with it.
    ///
    /// A member is found by full name, or by a first name that only one member has.
    pub fn resolve(value: &str, me: Option<&Person>, members: &[Person]) -> (Self, String) {
        use crate::text::fold;
        let word = fold(value);
        let first_names: Vec<_> = members
            .iter()
            .filter(|member| fold(&member.name).split(' ').next() == Some(&word))
            .collect();
        let person = me
            .filter(|me| word == "you" || word == "me" || word == fold(&me.name))
            .or_else(|| members.iter().find(|member| fold(&member.name) == word))
            .or_else(|| first_names.first().copied().filter(|_| first_names.len() == 1));
        match person {
            Some(person) => (Self::Person(person.id), person.name.clone()),
            None => (Self::Named(crate::text::name_key(value)), value.to_owned()),
        }
    }
}
