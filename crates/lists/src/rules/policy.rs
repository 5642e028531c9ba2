//! Changing a project's gate and its standing instructions.

use super::{Draft, Step, Want, invalid};
use crate::{Actor, Gate, Instructions, Outcome, What, limits, text};

impl Draft<'_> {
    pub fn change_gate(&mut self, gate: Gate) -> Step<Outcome> {
        self.set_gate(gate)?;
        self.settle().map(|()| Outcome::PolicySet)
    }

    /// Touches the tasks that now count otherwise, so that settling reaches what needs them.
    pub fn set_gate(&mut self, gate: Gate) -> Step<()> {
        let before = self.gate();
        if gate == before {
            return Ok(());
        }
        self.need([Want::Unreviewed])?;
        let affected = self.all_loaded().filter(|item| before.hold(item) != gate.hold(item));
        for id in affected.map(|item| item.id).collect::<Vec<_>>() {
            self.touch(id)?;
        }
        self.changes.gate = Some(gate);
        self.log(None, What::GateChanged { gate });
        Ok(())
    }

    pub fn set_instructions(&mut self, text: &str) -> Step<()> {
        let Actor::Person(by) = &self.turn.actor else {
            return invalid("Only a person changes the standing instructions, on the board.");
        };
        let text = text::lines(text);
        limits::INSTRUCTIONS.check(text.chars().count())?;
        limits::INSTRUCTION_LINES.check(text.lines().count())?;
        if text != self.instructions()? {
            let set = Instructions { text: text.clone(), by: by.clone(), at: self.turn.now };
            self.changes.instructions = Some(Some(set).filter(|_| !text.is_empty()));
            self.log(None, What::InstructionsChanged { text });
        }
        Ok(())
    }

    /// The stored text; empty for none.
    pub fn instructions(&self) -> Step<&str> {
        self.need([Want::Instructions])?;
        Ok(self.facts.instructions.as_ref().map_or("", |stored| &stored.text))
    }
}
