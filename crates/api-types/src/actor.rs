//! Who did something.

use serde::Serialize;
use utoipa::ToSchema;

#[derive(Serialize, ToSchema)]
pub struct Actor {
    #[serde(rename = "type")]
    kind: ActorType,
    /// The person's name, or the agent's.
    name: String,
    /// An agent's session.
    session: Option<String>,
    /// The name of the person who acted, or whom the agent acts for.
    person: Option<String>,
}

/// Only a `person` is someone at the board. Every token, connected app, chat card and ntfy button is an `agent`.
#[derive(Serialize, ToSchema)]
#[serde(rename_all = "snake_case")]
enum ActorType {
    Person,
    Agent,
    Imported,
    Crewlist,
    Forge,
}

impl From<&lists::Actor> for Actor {
    fn from(actor: &lists::Actor) -> Self {
        let full_name = actor.full_name();
        let (kind, name) = match actor {
            lists::Actor::Person(person) => (ActorType::Person, person.name.as_str()),
            lists::Actor::Agent(agent) => (ActorType::Agent, agent.name.as_str()),
            lists::Actor::NtfyButton(_) => (ActorType::Agent, "ntfy button"),
            lists::Actor::Card { .. } => (ActorType::Agent, "chat card"),
            lists::Actor::Imported { name, .. } => (ActorType::Imported, name.as_str()),
            lists::Actor::Forge { .. } => (ActorType::Forge, full_name.as_str()),
            lists::Actor::Crewlist => (ActorType::Crewlist, "Crewlist"),
        };
        Self {
            kind,
            name: name.to_owned(),
            session: actor.session().map(|id| id.to_string()),
            person: actor.person().map(|person| person.name.clone()),
        }
    }
}

/// One agent's conversation, or a script's run.
#[derive(Serialize, ToSchema)]
pub struct Agent {
    #[schema(example = "51d0be77")]
    session: String,
    #[schema(example = "codex")]
    agent: String,
    /// The name of the person whom it acts for.
    person: String,
    checkout: Option<String>,
    branch: Option<String>,
}

impl From<&lists::Agent> for Agent {
    fn from(agent: &lists::Agent) -> Self {
        Self {
            session: agent.session.to_string(),
            agent: agent.name.clone(),
            person: agent.person.name.clone(),
            checkout: agent.checkout.clone(),
            branch: agent.branch.clone(),
        }
    }
}

/// Whom a message went to.
#[derive(Serialize, ToSchema)]
pub struct Sent {
    /// The sessions that will hear it.
    pub to: Vec<Agent>,
    /// The session has ended, and hears it only if it calls again.
    pub ended: bool,
    /// The name of the person for whom it waits on the board.
    pub person: Option<String>,
}
