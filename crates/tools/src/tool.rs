//! A tool, and its definition as `tools/list` gives it.

use serde_json::{Map, Value, json};

use crate::{
    Request, TOOLS,
    argument::{Argument, Shape::Label},
    check::Given,
};

/// The reply that hands one out says what to do with it.
const SESSION: Argument = Label.named("session");
const TO_PROJECT: Argument = Label.named("to_project").about("Move it there");
const PROJECT: Argument = Label.named("project").about("org/project");

/// Where a client connects.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Address {
    /// `/mcp`: all of the caller's projects.
    Account,
    /// `/p/<org>/<project>/mcp`
    Project,
}

#[derive(Debug)]
pub struct Tool {
    pub name: &'static str,
    pub title: &'static str,
    pub description: &'static str,
    pub(crate) effect: Effect,
    /// Whether it acts in one project; the others are offered on the account's address only.
    pub(crate) in_project: bool,
    pub(crate) arguments: &'static [Argument],
    pub(crate) request: fn(Given) -> Result<Request, lists::Refusal>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Effect {
    Reads,
    /// Each call adds something.
    Adds,
    /// A repeat changes nothing more.
    Sets,
    /// It can take something away.
    Removes,
}

/// The `tools` of a `tools/list` result.
pub fn definitions(address: Address) -> Vec<Value> {
    Tool::at(address).map(|tool| tool.definition(address)).collect()
}

impl Tool {
    /// The tools that an address offers.
    pub fn at(address: Address) -> impl Iterator<Item = &'static Self> {
        TOOLS.iter().filter(move |tool| tool.in_project || address == Address::Account)
    }

    pub fn find(name: &str, address: Address) -> Option<&'static Self> {
        Self::at(address).find(|tool| tool.name == name)
    }

    pub fn acts_in_a_project(&self) -> bool {
        self.in_project
    }

    pub fn only_reads(&self) -> bool {
        self.effect == Effect::Reads
    }

    pub(crate) fn arguments_at(&self, address: Address) -> Vec<Argument> {
        let project = (self.in_project && address == Address::Account).then_some(PROJECT);
        let to_project = (self.name == "edit" && address == Address::Account).then_some(TO_PROJECT);
        self.arguments.iter().copied().chain(to_project).chain(project).chain([SESSION]).collect()
    }

    fn definition(&self, address: Address) -> Value {
        let arguments = self.arguments_at(address);
        let properties: Map<_, _> =
            arguments.iter().map(|argument| (argument.name.into(), argument.schema())).collect();
        let required: Vec<_> =
            arguments.iter().filter(|argument| argument.required).map(|a| a.name).collect();
        let mut schema = json!({"type": "object", "properties": properties});
        if !required.is_empty() {
            schema["required"] = required.into();
        }
        // Clients assume the worst of a hint that is left out. Every revision reads a title here.
        let mut hints = json!({
            "title": self.title,
            "readOnlyHint": self.only_reads(),
            "destructiveHint": self.effect == Effect::Removes,
            "openWorldHint": false,
        });
        if self.effect == Effect::Sets {
            hints["idempotentHint"] = true.into();
        }
        json!({ "name": self.name, "description": self.description, "inputSchema": schema, "annotations": hints })
    }
}
