//! Which session changed a file, when several share a checkout. A hook with nothing to report can't
//! afford a look, so it notes only when its command ended, to compare with the file's time later.

use std::fs::File;
use std::io::Write;

use anyhow::Result;
use chrono::{DateTime, TimeDelta, Utc};
use serde::{Deserialize, Serialize};

use super::Session;
use crate::home;
use crate::ledger::{self, journal::Means};
use crate::link::Link;

/// How long a session that has fallen quiet may still have a command running.
const PRESENT_FOR: TimeDelta = TimeDelta::minutes(30);

#[derive(Serialize, Deserialize)]
struct Command {
    session: Session,
    /// What changed before this is not the session's doing.
    since: DateTime<Utc>,
    ended: DateTime<Utc>,
}

/// Notes that a command which may have written files has ended.
pub fn command_ended(link: &Link, session: &Session, since: DateTime<Utc>) -> Result<()> {
    let path = ledger::file(link, "commands");
    home::make_parent(&path)?;
    let line =
        serde_json::to_string(&Command { session: session.clone(), since, ended: Utc::now() })?
            + "\n";
    Ok(File::options().create(true).append(true).open(path)?.write_all(line.as_bytes())?)
}

pub struct Authors {
    commands: Vec<Command>,
    /// The sessions that have looked here lately, each with a time that falls within its work.
    present: Vec<(Session, DateTime<Utc>)>,
}

impl Authors {
    /// For a look by `looker` that began at `began`. Call it with the ledger open.
    pub fn take(link: &Link, looker: &Session, began: DateTime<Utc>, is_new: bool) -> Result<Self> {
        let path = ledger::file(link, "commands");
        let text = home::read_text(&path)?.unwrap_or_default();
        let commands: Vec<Command> =
            text.lines().filter_map(|line| serde_json::from_str(line).ok()).collect();
        // A command that ended during the look may have written more than the look saw.
        if commands.last().is_some_and(|last| last.ended < began) {
            std::fs::remove_file(path)?;
        }

        let path = ledger::file(link, "present.json");
        let mut seen: Vec<Command> = home::read(&path).ok().flatten().unwrap_or_default();
        let last = seen.iter().map(|it| it.ended).max().unwrap_or(began);
        let from = if is_new { last } else { began } - PRESENT_FOR;
        seen.retain(|it| it.session != *looker && it.ended > from);
        let others = seen.iter().filter(|it| !it.session.state().ended);
        let others = others.map(|it| (it.session.clone(), began.min(it.ended + PRESENT_FOR / 2)));
        let present = others.chain((!is_new).then(|| (looker.clone(), began))).collect();
        seen.push(Command { session: looker.clone(), since: began, ended: began });
        home::write(&path, &seen)?;
        Ok(Self { commands, present })
    }

    /// Who changed a file at this time, in nanoseconds, and by when. If no command tells, it counts
    /// for everyone here: a task must not be called done on the strength of a part of its work.
    pub fn of(&self, changed: i64) -> Vec<(Session, DateTime<Utc>, Means)> {
        let changed = DateTime::from_timestamp_nanos(changed);
        match self
            .commands
            .iter()
            .find(|command| (command.since..=command.ended).contains(&changed))
        {
            Some(command) => vec![(command.session.clone(), command.ended, Means::Command)],
            None => self.present.iter().map(|(it, at)| (it.clone(), *at, Means::Unseen)).collect(),
        }
    }
}
