//! Who is at work in a project, and stopping them.

use std::collections::HashMap;

use accounts::Access;
use lists::{Crewmate, Item, Key, List, Refusal, Section, SessionId};
use serde_json::json;
use store::{Intent, ProjectTx, RetryKey, directory::NewAuditEntry};

use crate::{Fault, Retry, Work, retry::stored_reply};

pub(crate) async fn with_claims(tx: &mut ProjectTx) -> Result<Vec<(Crewmate, Vec<Item>)>, Fault> {
    let crew = tx.crew(None).await?;
    let claimed = if crew.is_empty() { Vec::new() } else { tx.claimed(None, None).await? };
    let mut held: HashMap<_, Vec<Item>> = HashMap::new();
    claimed.into_iter().for_each(|item| held.entry(item.holder()).or_default().push(item));
    let with_items = |mate: Crewmate| {
        let items = held.remove(&Some(mate.agent.session)).unwrap_or_default();
        (mate, items)
    };
    Ok(crew.into_iter().map(with_items).collect())
}

impl Work {
    /// The live sessions, newest first, each with the items that it holds.
    pub async fn crew(&self, access: &Access) -> Result<Vec<(Crewmate, Vec<Item>)>, Fault> {
        let (mut tx, _) = self.enter(access, Intent::Read, None, None).await?;
        let crew = with_claims(&mut tx).await?;
        tx.commit().await.map(|()| crew)
    }

    /// Those of these credentials with which a call has got through to the project.
    pub async fn connected(
        &self,
        access: &Access,
        credentials: &[lists::CredentialId],
    ) -> Result<Vec<lists::CredentialId>, Fault> {
        let mut tx = self.open(access).await?;
        let seated = tx.seated(credentials).await?;
        tx.commit().await.map(|()| seated)
    }

    /// The project's lists, and the sections in them, in order.
    pub async fn outline(&self, access: &Access) -> Result<(Vec<List>, Vec<Section>), Fault> {
        let mut tx = self.open(access).await?;
        let lists = tx.enter(Intent::Read, None, None).await?.head.lists;
        let letters: Vec<_> = lists.iter().map(|list| list.letter).collect();
        let mut sections = tx.sections(&letters).await?;
        sections.sort_by_key(|section| (section.list.order(), section.rank.clone()));
        tx.commit().await.map(|()| (lists, sections))
    }

    /// Ends the claim on an item, as an admin. False if there was none.
    pub async fn free_claim(
        &self,
        access: &Access,
        key: Key,
    ) -> Result<Result<bool, Refusal>, Fault> {
        let deed = access.did("claim.free").with(json!({ "key": key }));
        self.void(access, None, Some(key), &deed, None).await
    }

    /// Lets go of all that a session holds in this project. False if it held nothing.
    pub async fn end_session(
        &self,
        access: &Access,
        session: SessionId,
        retry: Option<Retry>,
    ) -> Result<Result<bool, Refusal>, Fault> {
        let deed = access.did("session.end").with(json!({ "id": session }));
        let retry = retry.map(|retry| retry.key(session));
        self.void(access, Some(session), None, &deed, retry.as_ref()).await
    }

    async fn void(
        &self,
        access: &Access,
        session: Option<SessionId>,
        key: Option<Key>,
        deed: &NewAuditEntry,
        retry: Option<&RetryKey>,
    ) -> Result<Result<bool, Refusal>, Fault> {
        if let Some(reason) = access.read_only() {
            return Ok(Err(Refusal::ReadOnly(reason)));
        }
        let mut tx = self.open(access).await?;
        if let Some(stored) = tx.enter(Intent::Read, None, retry).await?.stored {
            return Ok(self.replay(access, &stored, retry).await?.ok_or(Refusal::KeyReused));
        }
        // An org is locked before its projects, so the entry comes first, and may be rolled back.
        tx.audit(deed).await?;
        if !tx.void_claims(session, key.map(|key| key.id)).await? {
            return Ok(Ok(false));
        }
        self.settle(tx, retry.map(|key| stored_reply(access, key, json!(true).to_string())))
            .await?;
        self.bus.announce_audit(access.project().org);
        Ok(Ok(true))
    }
}
