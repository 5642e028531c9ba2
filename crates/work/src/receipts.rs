//! Telling an agent what became of its message to another.

use lists::{Actor, Agent, Event, OrgId, ProjectId, Reception, What, rules::Finding, text};
use store::{Intent, Record};

use crate::{Fault, Work};

const EXCERPT: usize = 60;

impl Work {
    /// Follows a call whose record has committed, so a failure here is not the call's. The receipts
    /// then go with the project's next ones.
    pub(crate) async fn after_hearing(&self, org: OrgId, project: ProjectId, record: &Record) {
        if !record.heard.told.messages.is_empty()
            && let Err(fault) = Box::pin(self.send_receipts(org, project)).await
        {
            tracing::warn!(%fault, "the receipts of messages could not be logged");
        }
    }

    pub(crate) async fn sweep_receipts(&self) -> Result<(), Fault> {
        for (org, project) in self.db.projects_with_ended_readers().await? {
            self.send_receipts(org, project).await?;
        }
        Ok(())
    }

    async fn send_receipts(&self, org: OrgId, project: ProjectId) -> Result<(), Fault> {
        let mut tx = self.db.tenant(org, None).await?.project(project);
        if !tx.has_due_receipts().await? {
            return tx.commit().await;
        }
        let entry = tx.enter(Intent::Write, None, None).await?;
        let findings: Vec<_> =
            tx.take_due_receipts().await?.into_iter().flat_map(receipt).collect();
        self.learn(tx, &entry, Actor::Crewlist, &findings, None).await.map(drop)
    }
}

fn receipt((message, reader, reception): (Event, Agent, Reception)) -> Option<Finding> {
    let What::Message { text, .. } = &message.what else { return None };
    let excerpt = text::shorten(&text::one_line(text), EXCERPT);
    let what = What::Receipt { message: message.seq, excerpt, reader, reception };
    Some(Finding::News { item: None, what, audience: Some(vec![message.actor.session()?]) })
}
