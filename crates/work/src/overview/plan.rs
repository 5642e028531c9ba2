//! The open items that wait on one another.

use std::collections::BTreeSet;

use accounts::Access;
use lists::{Item, Place, Status};
use store::{Selection, Span};

use crate::{Fault, Work};

/// More than these make a picture that tells nothing.
const WAITING: usize = 60;
const NEEDED: usize = 90;

impl Work {
    /// The first waiting items and what they wait on, and whether there are more.
    pub async fn plan(&self, access: &Access) -> Result<(Vec<Item>, bool), Fault> {
        let (mut tx, entry) = self.look(access).await?;
        let spans = entry.head.lists.iter().map(|list| Span::of(list.letter, Place::default()));
        let waiting = Selection {
            status: Status::Waiting,
            session: None,
            assignee: None,
            spans: spans.collect(),
        };
        let mut items = tx.browse(&waiting, WAITING + 1).await?;
        let cut = items.len() > WAITING;
        items.sort_by(|a, b| (a.list.order(), &a.place).cmp(&(b.list.order(), &b.place)));
        items.truncate(WAITING);

        let needs = items.iter().flat_map(|item| &item.derived.waits_on).map(|need| need.id);
        let mut needs: BTreeSet<_> = needs.collect();
        needs.retain(|&id| items.iter().all(|item| item.id != id));
        let more = cut || needs.len() > NEEDED;
        items.extend(tx.items(&needs.into_iter().take(NEEDED).collect::<Vec<_>>()).await?);
        tx.commit().await.map(|()| (items, more))
    }
}
