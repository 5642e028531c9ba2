//! Looks at a checkout for a session: reports what was written since, and where the session is.

use std::collections::BTreeSet;
use std::path::Path;

use anyhow::Result;
use chrono::{DateTime, Utc};
use evidence::wire::{self, MAX_PATHS, Workplace};
use evidence::{Package, Seen, is_code};

use super::authors::Authors;
use super::{Identity, Session, State};
use crate::home;
use crate::ledger::journal::{Entry, Means};
use crate::ledger::site::Files;
use crate::ledger::{self, Ledger, Look, Stamp};
use crate::link::Link;

/// What a look tells of the code.
pub struct Looked {
    /// Git answered, so the ledger has the files as they are.
    pub complete: bool,
    /// By when the last change of code that it found was made.
    pub last_change: Option<DateTime<Utc>>,
}

/// Who made an edit, by when, and how.
#[derive(PartialEq)]
struct Writer {
    session: Session,
    at: DateTime<Utc>,
    means: Means,
}

impl Session {
    /// The link that holds in `folder`, unless this session's server is not to hear of it.
    pub fn link_at(&self, folder: &Path) -> Option<Link> {
        Link::at(folder).ok().filter(|link| link.settings.server == self.server)
    }

    /// For the checkout that the session is in.
    pub fn look(&self, link: &Link) -> Result<Looked> {
        self.look_with(link, &[], true)
    }

    /// After one of the agent's tools has written `paths`.
    pub fn look_at_edits(&self, link: &Link, paths: &[String]) -> Result<()> {
        self.look_with(link, paths, true).map(drop)
    }

    /// Looks at every checkout that the session has been in.
    pub fn look_everywhere(&self, link: &Link) -> Result<()> {
        let mut links: Vec<Link> =
            self.state().places.roots().iter().filter_map(|root| self.link_at(root)).collect();
        links.extend(links.is_empty().then(|| link.clone()));
        // The checkout with the work comes last, and so stays first if several have news.
        links.iter().rev().try_for_each(|link| self.look_with(link, &[], false).map(drop))
    }

    fn look_with(&self, link: &Link, edited: &[String], is_there: bool) -> Result<Looked> {
        let (before, began, root) = (self.state(), Utc::now(), &link.checkout.root);
        let known = before.places.get(root);
        let (mut ledger, mut look) = (Ledger::open(link)?, Look::default());
        let is_quick = !edited.is_empty() && ledger.look_at(edited, &mut look).is_some();
        let since = before.looked.and_then(|time| time.timestamp_nanos_opt());
        let complete = is_quick || ledger.look(since, &mut look).is_some();
        if edited.iter().any(|path| is_code(path)) {
            ledger.note_edit();
        }
        let authors =
            if is_quick { None } else { Some(Authors::take(link, self, began, known.is_none())?) };

        let mut looked = Looked { complete, last_change: None };
        for entry in &look.entries {
            let mut shares: Vec<(Writer, Entry)> = Vec::new();
            for edit in &entry.edits {
                let path = entry.full_path(edit);
                let by_tool = edited.contains(&path);
                let writers = match authors.as_ref().filter(|_| !by_tool) {
                    Some(authors) => authors.of(Stamp::last_change(&root.join(&path))),
                    None => vec![(
                        self.clone(),
                        began,
                        if by_tool { Means::Tool } else { Means::Command },
                    )],
                };
                for (session, at, means) in writers {
                    looked.last_change = looked.last_change.max(is_code(&path).then_some(at));
                    let writer = Writer { session, at, means };
                    match shares
                        .iter_mut()
                        .find(|(other, share)| *other == writer && share.edits.len() < MAX_PATHS)
                    {
                        Some((_, share)) => share.edits.push(edit.clone()),
                        None => shares.push((writer, entry.with(means, vec![edit.clone()]))),
                    }
                }
            }
            for (Writer { session, at, means }, mut share) in shares {
                // Without hooks, nothing that an agent does is seen.
                if means == Means::Unseen && !session.state().watching {
                    share.means = Means::Command;
                }
                session.report_edits(link, &share, at, &mut ledger)?;
            }
        }
        let place = describe(link, &mut ledger, complete, known);
        ledger.save()?;
        self.change(|state| {
            (state.started, state.looked) = (state.started.or(Some(began)), Some(began));
            state.places.update(root, place);
            if look.merged || (is_there && !state.places.settled_in) {
                state.places.put_first(root);
            }
            state.tell_place();
        })?;
        Ok(looked)
    }

    fn report_edits(
        &self,
        link: &Link,
        entry: &Entry,
        at: DateTime<Utc>,
        ledger: &mut Ledger,
    ) -> Result<()> {
        let id = home::random_id();
        entry.write(&id)?;
        let paths: BTreeSet<String> =
            entry.edits.iter().map(|edit| entry.full_path(edit)).collect();
        let files = Files::of(link);
        let packages: BTreeSet<Package> =
            paths.iter().filter_map(|path| Package::of(path, &files)).collect();
        let packages = packages.into_iter().collect();
        let paths = paths.into_iter().filter(|path| wire::fits(path)).collect();
        let seen = if entry.means == Means::Tool {
            Seen::Edited { paths, packages }
        } else {
            Seen::Changed { paths, packages }
        };
        let (root, place) = (&link.checkout.root, describe(link, ledger, true, None));
        let settle_in = |state: &mut State| {
            state.places.update(root, place.clone());
            state.places.put_first(root);
            state.places.settled_in = true;
            state.stretch.add(id.clone());
        };
        // What a subagent writes counts for its parent's task, wherever it writes it.
        if self.identity.subagent.is_some() {
            let identity = Identity { subagent: None, ..self.identity.clone() };
            Self { identity, ..self.clone() }.change(settle_in)?;
        }
        self.change(|state| {
            state.record(id.clone(), at, seen);
            settle_in(state);
        })
    }
}

/// When git could not tell, the branch is still the one last seen, and the code is not known.
fn describe(
    link: &Link,
    ledger: &mut Ledger,
    complete: bool,
    known: Option<&Workplace>,
) -> Workplace {
    let contents = if complete { ledger.contents() } else { Vec::new() };
    let snapshot = ledger.snapshot();
    let branch = snapshot.and_then(|it| it.branch.clone()).filter(|branch| wire::fits(branch));
    Workplace {
        checkout: link.checkout.name(),
        checkout_id: home::digest(format!("{}{}", link.clone_id, link.checkout.root.display())),
        clone_id: link.clone_id.clone(),
        head: snapshot.and_then(|it| it.head.clone()),
        uncommitted: link.checkout.has_git() && snapshot.is_some_and(|it| !it.dirty.is_empty()),
        settled: known.is_some_and(|known| known.settled && known.branch == branch),
        branch,
        repository: ledger::repository_name(link),
        contents,
        snapshot: None,
    }
}

impl State {
    pub fn has_been_in(&self, link: &Link) -> bool {
        self.places.get(&link.checkout.root).is_some()
    }

    pub(super) fn tell_place(&mut self) {
        let place = self.places.place();
        if place.is_some() && self.place != place {
            (self.place, self.place_told, self.untried) = (place, false, true);
        }
    }
}
