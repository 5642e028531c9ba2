//! A stretch of work, from a claim to a tick, and what is looked at on either end.

use std::time::Duration;

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::Session;
use crate::follow::{Away, away};
use crate::git::Git;
use crate::ledger::{Ledger, journal};
use crate::link::Link;
use crate::{home, visits};

#[derive(Default, Serialize, Deserialize)]
pub struct Stretch {
    /// The reports of its edits.
    reports: Vec<String>,
    /// It was ticked or let go. Its edits stay until there are new ones, since a parent may be ticked next.
    is_over: bool,
}

impl Stretch {
    pub fn end(&mut self) {
        self.is_over = true;
    }

    fn go_on(&mut self) {
        if self.is_over {
            *self = Self::default();
        }
    }

    pub(super) fn add(&mut self, report: String) {
        self.go_on();
        self.reports.push(report);
    }
}

impl Session {
    pub fn look_before_claim(&self, link: &Link) -> Result<()> {
        self.look_everywhere(link)?;
        self.change(|state| {
            state.places.settled_in &= !std::mem::take(&mut state.places.has_ticked);
            state.stretch.go_on();
        })
    }

    /// Also keeps the files as they are now, to tell later which of the task's edits it stood by.
    /// Gives a line for the agent if the work is not in them.
    pub fn look_before_tick(&self, link: &Link) -> Result<Option<String>> {
        self.look_everywhere(link)?;
        let (state, mut snapshots) = (self.state(), Vec::new());
        let working: Vec<Link> =
            state.places.working().filter_map(|(root, _)| self.link_at(root)).collect();
        for link in working.iter().filter(|link| link.checkout.has_git()) {
            snapshots.extend(Ledger::open(link)?.snapshots());
        }
        let (snapshot, first) =
            (journal::keep_snapshots(&snapshots)?, working.first().unwrap_or(link));
        visits::remember(&self.project, link, first)?;
        let refs = Git { root: &first.checkout.root, limit: Duration::from_secs(4) }.refs();

        // Checks count on the code that has the work. If there is none, on nothing.
        let away = away(&state.stretch.reports, &snapshots);
        let contents = match &away {
            Some(Away::Whole { clone, commit, .. }) if *clone == first.checkout.clone => {
                Some(Ledger::open(first)?.contents_at(commit).unwrap_or_default())
            }
            Some(_) => Some(vec![home::digest(home::random_id())]),
            None => None,
        };
        self.change(|state| {
            (state.places.snapshot, state.places.has_ticked) = (Some(snapshot), true);
            if let Some(mut place) = state.places.get(&first.checkout.root).cloned() {
                place.settled = place
                    .branch
                    .as_ref()
                    .zip(refs)
                    .is_some_and(|(name, refs)| refs.is_default(name));
                place.contents = contents.unwrap_or(place.contents);
                state.places.update(&first.checkout.root, place);
            }
            state.tell_place();
        })?;
        Ok(away.map(|away| away.advice()))
    }
}
