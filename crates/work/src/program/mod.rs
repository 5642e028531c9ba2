//! The server's side of the program: reports, evidence, same-file warnings and git.

mod branches;
mod reports;

use accounts::Access;
use evidence::wire::Status;
use lists::{
    Actor, Letter, Time,
    rules::{self, Finding, Turn},
};
use store::{Entry, Intent, ProjectTx, Record, Reply};

pub use self::reports::Reported;
use crate::{Fault, SessionKey, Work, decide::decide};

const MOST_COUNTED: usize = 1_000;

impl Work {
    /// What the status line shows. It starts no session and renews no lease.
    pub async fn status(&self, access: &Access, key: &SessionKey) -> Result<Status, Fault> {
        let session = self.db.live_session(access.caller().credential, &key.digest()).await?;
        let (mut tx, entry) = self.enter(access, Intent::Read, None, None).await?;
        let held = match session {
            Some(id) => tx.claimed(Some(id), Some(20)).await?,
            None => Vec::new(),
        };
        let to_review = tx.count_to_review(MOST_COUNTED).await?;
        tx.commit().await?;
        let asks = entry
            .head
            .lists
            .iter()
            .filter(|list| [Letter::REQUESTS, Letter::QUESTIONS].contains(&list.letter));
        Ok(Status {
            holds: held.into_iter().map(|item| (item.key().to_string(), item.title)).collect(),
            needs_you: asks.map(|list| list.open.unsigned_abs()).sum(),
            to_review: to_review.try_into().unwrap_or_default(),
        })
    }

    /// Logs and commits what was found.
    pub(crate) async fn learn(
        &self,
        mut tx: ProjectTx,
        entry: &Entry,
        actor: Actor,
        findings: &[Finding],
        reply: Option<Reply>,
    ) -> Result<Time, Fault> {
        let turn = Turn::without_session(actor, entry.now);
        let changes =
            decide(&mut tx, &entry.head, &turn, |facts| rules::learn(facts, &turn, findings))
                .await?
                .map_err(|refusal| {
                    Fault::corrupt(format!("a finding was refused: {}", refusal.code()))
                })?;
        self.finish(tx, &Record { reply, ..Record::new(turn, changes) }).await?;
        Ok(entry.now)
    }
}
