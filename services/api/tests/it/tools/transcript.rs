//! Writes down calls and replies, for a snapshot.

use std::fmt::Write;

use testkit::{Agent, Reply, Value, World};

pub struct Transcript<'a> {
    world: &'a World,
    agents: Vec<(&'static str, Agent)>,
    text: String,
}

impl<'a> Transcript<'a> {
    /// With Dana's `claude` and `codex`, who have yet to make their first call.
    pub fn from_the_start(world: &'a World) -> Self {
        let agents = ["claude", "codex"].map(|name| (name, world.agent(name))).into();
        Self { world, agents, text: String::new() }
    }

    /// With both past the rules and their first picture.
    pub async fn new(world: &'a World) -> Self {
        let transcript = Self::from_the_start(world);
        for (_, agent) in &transcript.agents {
            agent.ok("list", Value::Null).await;
        }
        transcript
    }

    pub fn join(&mut self, label: &'static str, agent: Agent) {
        self.agents.push((label, agent));
    }

    /// For calls that are not to be written down.
    pub fn agent(&self, label: &str) -> &Agent {
        &self.agents.iter().find(|(known, _)| *known == label).unwrap().1
    }

    pub async fn ok(&mut self, who: &str, tool: &str, arguments: Value) -> Reply {
        let reply = self.agent(who).ok(tool, arguments.clone()).await;
        self.write(who, tool, &arguments, reply)
    }

    pub async fn refused(&mut self, who: &str, tool: &str, arguments: Value) -> Reply {
        let reply = self.agent(who).refused(tool, arguments.clone()).await;
        self.write(who, tool, &arguments, reply)
    }

    pub fn meanwhile(&mut self, what: &str) {
        writeln!(self.text, "~~~ {what}\n").unwrap();
    }

    fn write(&mut self, who: &str, tool: &str, arguments: &Value, reply: Reply) -> Reply {
        writeln!(self.text, ">>> {who}: {tool} {arguments}\n{reply}\n").unwrap();
        reply
    }

    pub fn text(&self) -> String {
        self.world.redact(&self.text)
    }
}
