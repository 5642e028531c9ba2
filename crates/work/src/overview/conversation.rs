//! What people and sessions have written to each other.

use accounts::Access;
use chrono::TimeDelta;
use lists::{Agent, Event, Seq, SessionId};
use store::Message;

use crate::{Fault, Work};

/// For so long after its last message, a session that has ended is still shown.
const LATELY: TimeDelta = TimeDelta::hours(24);

impl Work {
    /// The last `limit` messages up to `through` in each of these sessions' threads, oldest first.
    pub async fn threads(
        &self,
        access: &Access,
        sessions: &[SessionId],
        through: Seq,
        limit: usize,
    ) -> Result<Vec<Message>, Fault> {
        let mut tx = self.open(access).await?;
        let messages = tx.threads(sessions, through, limit).await?;
        tx.commit().await.map(|()| messages)
    }

    /// The sessions, live or not, that have lately written to a person or been written to.
    pub async fn sessions_in_touch(&self, access: &Access) -> Result<Vec<Agent>, Fault> {
        let (mut tx, entry) = self.look(access).await?;
        let agents = tx.sessions_in_touch(entry.now - LATELY).await?;
        tx.commit().await.map(|()| agents)
    }

    /// The oldest messages that the caller has not dealt with, each with theirs that it follows.
    pub async fn unread_messages(
        &self,
        access: &Access,
        limit: usize,
    ) -> Result<Vec<(Message, Option<Event>)>, Fault> {
        let mut tx = self.open(access).await?;
        let unread = tx.unread_messages(access.caller().person.id, limit).await?;
        tx.commit().await.map(|()| unread)
    }

    /// It changes nothing of the project's, so a viewer may do it too.
    pub async fn mark_messages_read(&self, access: &Access, messages: &[Seq]) -> Result<(), Fault> {
        let mut tx = self.open(access).await?;
        tx.mark_messages_read(access.caller().person.id, messages).await?;
        tx.commit().await
    }
}
