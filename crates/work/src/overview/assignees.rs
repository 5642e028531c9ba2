//! Whom an item can be for.

use accounts::Access;
use lists::{Kind, Person};

use crate::{Fault, Work};

impl Work {
    /// The people whom this kind of item can be for, and the names of the agents at work in it. Both are in order.
    pub async fn assignees(
        &self,
        access: &Access,
        kind: Kind,
    ) -> Result<(Vec<Person>, Vec<String>), Fault> {
        let mut tx = self.open(access).await?;
        let ((mut members, viewers), crew) =
            (tx.members_and_viewers().await?, tx.crew(None).await?);
        members.retain(|member| kind == Kind::Task || !viewers.contains(&member.id));
        let mut agents: Vec<_> = crew.into_iter().map(|mate| mate.agent.name).collect();
        agents.sort_unstable();
        agents.dedup();
        tx.commit().await.map(|()| (members, agents))
    }
}
