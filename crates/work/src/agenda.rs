//! Today, a span of time and the days to come, over any number of projects.

use std::collections::HashMap;

use accounts::Access;
use chrono::NaiveDate;
use lists::{Concern, Grouped, ProjectId, Time, Upshot};
use store::{Dated, Ranked};

use crate::{Fault, Work, stats::by_org};

#[derive(Debug, Default)]
pub struct Today {
    /// Those that have anything, the most pressing first.
    pub groups: Vec<Grouped<Concern>>,
    /// How many unread messages the caller has in each project that has any.
    pub messages: Vec<(ProjectId, usize)>,
}

impl Work {
    /// With the first `most` items of each group. Nothing waits in an archived project.
    pub async fn today(
        &self,
        projects: &[Access],
        day: NaiveDate,
        most: usize,
    ) -> Result<Today, Fault> {
        let (mut found, mut messages) = (Vec::new(), Vec::new());
        for (access, ids) in by_org(projects.iter().filter(|access| !access.is_archived())) {
            let (mut tenant, me) = (self.accounts.begin(access).await?, access.caller().person.id);
            found.push(tenant.concerns(&ids, (me, day), most).await?);
            messages.extend(tenant.unread_counts(&ids, me).await?);
            tenant.commit().await?;
        }
        Ok(Today { groups: merged(found, &Concern::ALL, most), messages })
    }

    /// Each item that anything happened to since then, by what came of it.
    pub async fn digest(
        &self,
        projects: &[Access],
        since: Time,
        most: usize,
    ) -> Result<Vec<Grouped<Upshot>>, Fault> {
        let mut found = Vec::new();
        for (access, ids) in by_org(projects) {
            let _ticket = self.queues.for_search(access.project()).await?;
            let mut tenant = self.accounts.begin(access).await?;
            found.push(tenant.upshots(&ids, since, most).await?);
            tenant.commit().await?;
        }
        Ok(merged(found, &Upshot::ALL, most))
    }

    /// The first `limit` starts and due dates from one day up to and with another, in order.
    pub async fn dated(
        &self,
        projects: &[Access],
        days: (NaiveDate, NaiveDate),
        limit: usize,
    ) -> Result<Vec<Dated>, Fault> {
        let mut all = Vec::new();
        for (access, ids) in by_org(projects.iter().filter(|access| !access.is_archived())) {
            let mut tenant = self.accounts.begin(access).await?;
            all.extend(tenant.dated(&ids, access.caller().person.id, days, limit).await?);
            tenant.commit().await?;
        }
        all.sort_by_key(|it| (it.day, it.is_start, it.project, it.item.serial));
        all.truncate(limit);
        Ok(all)
    }
}

/// Joins the groups of several orgs.
fn merged<Kind: Copy>(orgs: Vec<Vec<Ranked>>, kinds: &[Kind], most: usize) -> Vec<Grouped<Kind>> {
    let totals =
        |org: &Vec<Ranked>| HashMap::<_, _>::from_iter(org.iter().map(|it| (it.group, it.total)));
    let totals = Vec::from_iter(orgs.iter().map(totals));
    let mut all = Vec::from_iter(orgs.into_iter().flatten());
    all.sort_by_key(|it| (it.rank, it.project, it.item.serial));
    let group = |(at, &kind): (usize, &Kind)| {
        let own = Vec::from_iter(all.extract_if(.., |it| it.group == at));
        let items = Vec::from_iter(own.into_iter().take(most).map(|it| (it.project, it.item)));
        let total = totals.iter().filter_map(|org| org.get(&at)).sum();
        (total > 0).then_some(Grouped { kind, total, items })
    };
    kinds.iter().enumerate().filter_map(group).collect()
}
