//! What a session counts as having heard, once a reply is worded.

use std::mem::take;

use lists::{Seq, news::Told};
use store::{Entry, Heard};

/// How a reply gets to the agent.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Delivery {
    /// The caller has gone, or the reply is a bare refusal.
    Lost,
    /// A tool's reply. The program shows all that it has fetched with it, at the latest.
    Tool,
    /// The program fetched it, and the agent may act before it is shown.
    Inbox,
    /// The program's brief, with which the agent starts.
    Brief,
    /// A reply to a script, which carries no news.
    Script,
}

/// `own_last` is the last event that the call itself logged.
pub(crate) fn heard(
    entry: &Entry,
    delivery: Delivery,
    mut told: Told,
    own_last: Option<Seq>,
) -> Heard {
    let through = told.through.take().filter(|_| delivery != Delivery::Lost);
    let through = through.unwrap_or(0).max(entry.cursor);
    // A session never hears its own events, so one that is up to date stays so.
    let cursor = own_last.filter(|_| through == entry.head.last_event).unwrap_or(through);

    let mut inbox = entry.inbox.clone();
    match delivery {
        Delivery::Lost => told = Told::default(),
        Delivery::Tool => told.add(take(&mut inbox)),
        Delivery::Inbox => inbox.add(take(&mut told)),
        Delivery::Brief => {
            inbox.notes.append(&mut told.notes);
            inbox.messages.append(&mut told.messages);
        }
        Delivery::Script => {}
    }
    Heard {
        cursor: Some(cursor).filter(|&cursor| cursor != entry.cursor),
        told,
        inbox: Some(inbox).filter(|inbox| *inbox != entry.inbox),
        ..Heard::default()
    }
}
