//! The agents that a runner can start. Another one is a row in [`KNOWN`], and a file like `codex.rs`.

mod claude;
mod codex;

use std::path::PathBuf;

use anyhow::{Context, Result};
use lists::run::{Pause, Usage};
use serde_json::Value;

use super::denials::Denial;
use super::guard::Launch;
use super::settings::Settings;
use crate::link::Link;
use crate::{doctor, install, output, process};

const KNOWN: [Kind; 2] = [claude::KIND, codex::KIND];

pub struct Kind {
    agent: install::Agent,
    takes_allow_list: bool,
    arguments: fn(&Start<'_>) -> Vec<String>,
    reader: fn() -> Box<dyn Reader>,
    /// An event's lines, for a person to read.
    retell: fn(&Value) -> Vec<String>,
}

/// What a round's flags are made from. All of it is this computer's own.
pub struct Start<'a> {
    /// To resume.
    pub conversation: Option<&'a str>,
    pub session: &'a str,
    pub settings: &'a Settings,
    /// What it may spend in this round.
    pub dollars: f64,
}

/// What an agent's output has told in one round.
#[derive(Default)]
pub struct Told {
    pub conversation: Option<String>,
    pub said: Option<String>,
    /// Of the whole conversation. It starts at what earlier rounds used.
    pub usage: Usage,
    pub denials: Vec<Denial>,
    /// Its provider is why it can't go on.
    pub pause: Option<Pause>,
    pub error: Option<String>,
    pub has_spent_its_dollars: bool,
}

pub trait Reader {
    fn line(&mut self, line: &str, told: &mut Told);

    /// Called twice a second, for what is not in its output. True if that showed it to be alive.
    fn look(&mut self, _: &mut Told) -> bool {
        false
    }
}

pub enum Agent {
    Known(&'static Kind, PathBuf),
    Plain(String),
}

struct Lines;

impl Reader for Lines {
    fn line(&mut self, line: &str, told: &mut Told) {
        told.said = Some(line.to_owned()).filter(|it| !it.trim().is_empty()).or(told.said.take());
    }
}

pub fn names() -> Vec<&'static str> {
    KNOWN.iter().map(|kind| kind.agent.word()).collect()
}

pub fn retell(event: &Value) -> Vec<String> {
    KNOWN.iter().flat_map(|kind| (kind.retell)(event)).collect()
}

/// An agent's id for its conversation, if it can safely be an argument.
fn conversation(id: &Value) -> Option<String> {
    let is_id = |id: &&str| {
        id.starts_with(char::is_alphanumeric)
            && id.chars().all(|c| c.is_ascii_hexdigit() || c == '-')
    };
    id.as_str().filter(is_id).map(str::to_owned)
}

impl Agent {
    pub fn installed(name: Option<&str>, link: &Link) -> Result<Self> {
        let mut kinds =
            KNOWN.iter().filter(|kind| name.is_none_or(|name| name == kind.agent.word()));
        let found = kinds.find_map(|kind| Some((kind, process::on_path(kind.agent.word())?)));
        let (kind, program) = found.with_context(|| {
            format!(
                "found no {} on PATH; install it, or give --command",
                name.unwrap_or("claude or codex")
            )
        })?;
        let title = kind.agent.title();
        for obstacle in doctor::obstacles(kind.agent, Some(link)).context(title)? {
            output::print(format_args!(
                "Runs may lack their tools or their evidence: {obstacle}."
            ))?;
        }
        Ok(Self::Known(kind, program))
    }

    pub fn word(&self) -> &'static str {
        match self {
            Self::Known(kind, _) => kind.agent.word(),
            Self::Plain(_) => "command",
        }
    }

    pub fn title(&self) -> &'static str {
        match self {
            Self::Known(kind, _) => kind.agent.title(),
            Self::Plain(_) => "your command",
        }
    }

    pub fn takes_allow_list(&self) -> bool {
        matches!(self, Self::Known(kind, _) if kind.takes_allow_list)
    }

    pub fn launch(&self, start: &Start<'_>, input: String) -> (Launch, Box<dyn Reader>) {
        match self {
            Self::Known(kind, program) => {
                let arguments = (kind.arguments)(start);
                (Launch { program: program.clone(), arguments, input }, (kind.reader)())
            }
            Self::Plain(line) => (Launch::shell(line, input), Box::new(Lines)),
        }
    }
}
