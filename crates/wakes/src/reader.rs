//! Finds the sessions that each event is for.

use std::collections::HashMap;

use bus::Bus;
use jobs::LogReader;
use lists::{
    Event, ProjectId, Seq, SessionId,
    wake::{Cause, Party, Reason, Wake, parties},
};
use store::{Addressee, Fault, ProjectTx, log_cursors::Reader};

use crate::sender;

pub(crate) struct WakeReader(pub Bus);

impl LogReader for WakeReader {
    const READER: Reader = Reader::OfAll("wakes");

    /// Each session's latest wake.
    type Found = (ProjectId, HashMap<SessionId, Seq>);

    fn concerns(event: &Event) -> bool {
        !parties(event).is_empty()
    }

    async fn read(
        &self,
        tx: &mut ProjectTx,
        _: i64,
        events: &[Event],
    ) -> Result<Self::Found, Fault> {
        let meant = sessions_meant(tx, events).await?;
        let sessions = Vec::from_iter(meant.iter().map(|&(_, session, _)| session));
        let known = tx.addressees(&sessions).await?;
        let wake = |(event, session, reason)| {
            let addressee = known.get(&session)?;
            Some((addressee.credential, wake(event, session, addressee, reason)?))
        };
        let wakes: Vec<_> = meant.into_iter().filter_map(wake).collect();
        tx.add_wakes(&wakes).await?;

        let by_people = wakes.iter().filter(|(_, wake)| wake.by_person);
        let credentials = Vec::from_iter(by_people.map(|&(credential, _)| credential));
        for mut subscription in tx.lock_subscriptions(&credentials).await? {
            sender::start(tx, &mut subscription).await?;
        }
        Ok((tx.id(), wakes.iter().map(|(_, wake)| (wake.session, wake.seq)).collect()))
    }

    fn committed(&self, (project, latest): Self::Found) {
        latest.into_iter().for_each(|(session, seq)| self.0.announce_wake(project, session, seq));
    }
}

/// In the order of the events.
async fn sessions_meant<'a>(
    tx: &mut ProjectTx,
    events: &'a [Event],
) -> Result<Vec<(&'a Event, SessionId, Reason)>, Fault> {
    let of = |event| parties(event).into_iter().map(move |(party, reason)| (event, party, reason));
    let meant: Vec<(&Event, _, _)> = events.iter().flat_map(of).collect();
    let lookup = |event: &Event, party| match party {
        Party::Last(verb) => Some((event.item.as_ref()?.key.id, event.seq, verb)),
        Party::Session(_) => None,
    };
    let lookups =
        Vec::from_iter(meant.iter().filter_map(|&(event, party, _)| lookup(event, party)));
    let mut found = tx.last_sessions(&lookups).await?.into_iter();
    let resolve = |(event, party, reason)| match party {
        Party::Session(session) => Some((event, session, reason)),
        Party::Last(_) => lookup(event, party).and_then(|_| Some((event, found.next()??, reason))),
    };
    Ok(meant.into_iter().filter_map(resolve).collect())
}

fn wake(event: &Event, session: SessionId, addressee: &Addressee, reason: Reason) -> Option<Wake> {
    // A subagent is gone by the time that anyone is idle, so its parent takes what it can hear.
    let session = addressee.parent.filter(|&parent| event.is_news_to(parent)).unwrap_or(session);
    let cause = Cause { reason, key: event.item.as_ref().map(|item| item.key) };
    // An admin has connected the forge, and a nudge holds none of its words.
    let by = match reason {
        Reason::CheckFailed => addressee.person,
        _ => event.actor.person()?.id,
    };
    event.is_news_to(session).then(|| Wake {
        session,
        seq: event.seq,
        at: event.at,
        cause,
        by_person: event.actor.is_by_hand(),
        stranger: Some(by).filter(|&by| by != addressee.person && !reason.is_reply()),
    })
}
