//! Reads across many projects. Each costs one transaction for an org, however many projects it has.

use std::collections::{BTreeMap, HashMap};

use accounts::Access;
use lists::{Key, List, ProjectId};

use crate::{Attention, AttentionCount, Fault, ProjectStats, Work};

impl Work {
    /// The counts, sessions and claims of these projects.
    pub async fn stats(
        &self,
        projects: &[Access],
    ) -> Result<HashMap<ProjectId, ProjectStats>, Fault> {
        let mut all = HashMap::new();
        for (access, ids) in by_org(projects) {
            all.extend(self.accounts.begin(access).await?.stats(&ids).await?);
        }
        Ok(all)
    }

    /// Their lists, with their counts.
    pub async fn lists_of(
        &self,
        projects: &[Access],
    ) -> Result<HashMap<ProjectId, Vec<List>>, Fault> {
        let mut all = HashMap::new();
        for (access, ids) in by_org(projects) {
            all.extend(self.accounts.begin(access).await?.lists_of(&ids).await?);
        }
        Ok(all)
    }

    /// What there is in each for the caller to look at. Nothing waits in an archived one.
    pub async fn attention(
        &self,
        projects: &[Access],
    ) -> Result<HashMap<ProjectId, Attention>, Fault> {
        let mut all = HashMap::new();
        for (access, ids) in by_org(projects) {
            let mut tenant = self.accounts.begin(access).await?;
            all.extend(
                tenant.attention(&ids, access.caller().person.id, AttentionCount::CAP + 1).await?,
            );
        }
        for archived in projects.iter().filter(|access| access.is_archived()) {
            all.entry(archived.project().id).and_modify(|attention| attention.waiting = 0);
        }
        Ok(all)
    }

    /// Those that have an item with this key.
    pub async fn projects_with(
        &self,
        projects: &[Access],
        key: Key,
    ) -> Result<Vec<ProjectId>, Fault> {
        let mut all = Vec::new();
        for (access, ids) in by_org(projects) {
            all.extend(self.accounts.begin(access).await?.projects_with(&ids, key).await?);
        }
        Ok(all)
    }
}

/// Each org's projects, with the access to one of them.
pub(crate) fn by_org<'a>(
    projects: impl IntoIterator<Item = &'a Access>,
) -> Vec<(&'a Access, Vec<ProjectId>)> {
    let mut orgs = BTreeMap::new();
    for access in projects {
        let project = access.project();
        orgs.entry(project.org).or_insert((access, Vec::new())).1.push(project.id);
    }
    orgs.into_values().collect()
}
