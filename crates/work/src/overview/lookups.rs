//! What a page looks up beside its items: others by id, and the names of fields.

use accounts::Access;
use lists::{Item, ItemId, Proof, Seq, Time, terms};

use crate::{Fault, Work};

/// An import can make a field of every column, and a menu has no use for thousands.
const MOST_FIELDS: usize = 200;

impl Work {
    /// Those of these items that exist.
    pub async fn items(&self, access: &Access, ids: &[ItemId]) -> Result<Vec<Item>, Fault> {
        if ids.is_empty() {
            return Ok(Vec::new());
        }
        let (mut tx, _) = self.look(access).await?;
        let items = tx.items(ids).await?;
        tx.commit().await.map(|()| items)
    }

    /// What stands beside these tasks' ticks, in their order.
    pub async fn proofs(&self, access: &Access, items: &[Item]) -> Result<Vec<Proof>, Fault> {
        let (mut tx, entry) = self.look(access).await?;
        let proofs = crate::proofs::load(&mut tx, Some(&entry.head), items).await?;
        tx.commit().await.map(|()| proofs)
    }

    /// The number of the project's last event before this moment.
    pub async fn last_event_before(&self, access: &Access, moment: Time) -> Result<Seq, Fault> {
        let mut tx = self.open(access).await?;
        let seq = tx.last_event_before(moment).await?;
        tx.commit().await.map(|()| seq)
    }

    /// The first names of the fields that the project's items have.
    pub async fn field_names(&self, access: &Access) -> Result<Vec<String>, Fault> {
        let (mut tx, _) = self.look(access).await?;
        let names = tx.field_names(MOST_FIELDS).await?;
        tx.commit().await.map(|()| names)
    }

    /// Those of these names that no item has a field of.
    pub async fn unused_fields(
        &self,
        access: &Access,
        mut names: Vec<String>,
    ) -> Result<Vec<String>, Fault> {
        if names.is_empty() {
            return Ok(names);
        }
        let prefixes: Vec<_> = names.iter().map(|name| terms::field(name, "")).collect();
        let prefixes: Vec<_> = prefixes.iter().map(String::as_str).collect();
        let (mut tx, _) = self.look(access).await?;
        let used = tx.terms_starting(&prefixes, 1).await?;
        names.retain(|name| used.iter().all(|(prefix, _)| *prefix != terms::field(name, "")));
        tx.commit().await.map(|()| names)
    }
}
