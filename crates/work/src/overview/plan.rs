//! The open items that wait on one another.

use std::collections::BTreeSet;

use accounts::Access;
use lists::{Item, Place, Status};
use store::{Selection, Span};

use crate::{Fault, Work};

impl Work {
    /// The first `most` waiting items and what they wait on, and whether there are more.
    pub async fn plan(&self, access: &Access, most: usize) -> Result<(Vec<Item>, bool), Fault> {
        let (mut tx, entry) = self.look(access).await?;
        let spans = entry.head.lists.iter().map(|list| Span::of(list.letter, Place::default()));
        let waiting = Selection {
            status: Status::Waiting,
            session: None,
            assignee: None,
            prio: None,
            spans: spans.collect(),
        };
        let mut items = tx.browse(&waiting, most + 1).await?;
        let cut = items.len() > most;
        items.sort_by(|a, b| (a.list.order(), &a.place).cmp(&(b.list.order(), &b.place)));
        items.truncate(most);

        let needs = items.iter().flat_map(|item| &item.derived.waits_on).map(|need| need.id);
        let mut needs: BTreeSet<_> = needs.collect();
        needs.retain(|&id| items.iter().all(|item| item.id != id));
        let most_needs = 2 * most;
        let more = cut || needs.len() > most_needs;
        items.extend(tx.items(&needs.into_iter().take(most_needs).collect::<Vec<_>>()).await?);
        tx.commit().await.map(|()| (items, more))
    }
}
