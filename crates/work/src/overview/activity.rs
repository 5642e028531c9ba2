//! A project's history, sifted by who and what.

use std::collections::BTreeSet;

use accounts::Access;
use lists::{Actor, Event, Seq, text::one_line};
use store::{Bookmark, Day};

use super::absence::left_off;
use crate::{Fault, Work};

const SHOWN: usize = 50;
/// How many events one page looks through for those that match.
const WINDOW: Seq = 5_000;
const DAYS: u64 = 30;

#[derive(Clone, Debug, Default)]
pub struct ActivityFilter {
    /// A person's or an agent's name.
    pub who: Option<String>,
    /// Values of [`lists::What::verb`].
    pub verbs: Option<&'static [&'static str]>,
    /// The newest event to look at.
    pub from: Option<Seq>,
}

#[derive(Debug)]
pub struct Activity {
    /// Newest first.
    pub events: Vec<Event>,
    /// The [`ActivityFilter::from`] that goes on from here.
    pub older: Option<Seq>,
    /// In the caller's time zone.
    pub days: Vec<Day>,
    /// Where the caller left off, if they have missed anything.
    pub left: Option<Bookmark>,
    /// The names worth offering to sift by.
    pub names: BTreeSet<String>,
}

impl Work {
    pub async fn activity(
        &self,
        access: &Access,
        filter: &ActivityFilter,
    ) -> Result<Activity, Fault> {
        let (mut tx, entry) = self.look(access).await?;
        let through = filter.from.unwrap_or(Seq::MAX).clamp(0, entry.head.last_event);
        let (after, who) = ((through - WINDOW).max(0), filter.who.as_deref().map(one_line));
        let mut events = tx.sift((after, through), who.as_deref(), filter.verbs, SHOWN + 1).await?;
        let older = events.get(SHOWN).map(|next| next.seq).or((after > 0).then_some(after));
        events.truncate(SHOWN);

        let agents = events.iter().map(|event| &event.actor).filter_map(Actor::agent);
        let mut names: BTreeSet<_> = agents.map(|agent| agent.name.clone()).collect();
        names.extend(tx.members().await?.into_iter().map(|member| member.name));
        names.extend(tx.crew(None).await?.into_iter().map(|mate| mate.agent.name));
        let caller = access.caller();
        let days = tx.days(&caller.zone, caller.zone.local(entry.now).date(), DAYS).await?;
        let left = left_off(&mut tx, &entry, caller.person.id).await?;
        tx.commit().await.map(|()| Activity { events, older, days, left, names })
    }
}
