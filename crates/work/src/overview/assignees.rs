//! Whom an item can be for.

use accounts::Access;
use lists::Person;

use crate::{Fault, Work};

impl Work {
    /// The people on the project, and the names of the agents at work in it. Both are in order.
    pub async fn assignees(&self, access: &Access) -> Result<(Vec<Person>, Vec<String>), Fault> {
        let mut tx = self.open(access).await?;
        let (members, crew) = (tx.members().await?, tx.crew(None).await?);
        let mut agents: Vec<_> = crew.into_iter().map(|mate| mate.agent.name).collect();
        agents.sort_unstable();
        agents.dedup();
        tx.commit().await.map(|()| (members, agents))
    }
}
