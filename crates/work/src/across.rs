//! One listing over several projects.

use std::collections::HashSet;

use accounts::Access;
use lists::{Filter, Listing, Outcome, Page, ProjectId, Query, Refusal, limits, terms};
use store::TermRange;

use crate::{Fault, Work, stats::by_org};

/// A search stops once so many projects have a match, which is more than a reply or a menu shows.
const ENOUGH: usize = 20;

#[derive(Debug, Default)]
pub struct Across {
    /// Those with a match, the best first.
    pub found: Vec<(Access, Listing)>,
    /// Those that have the words, and that the search did not get to.
    pub unsearched: Vec<Access>,
}

impl Work {
    /// Up to `limit` items of each project. A project that lacks the filter's list or section has no
    /// match, and only if all refuse the filter is that refused.
    pub async fn across(
        &self,
        projects: &[Access],
        filter: &Filter,
        limit: usize,
    ) -> Result<Result<Across, Refusal>, Fault> {
        let mut candidates = projects.to_vec();
        if let Some(find) = &filter.find {
            if let Err(too_long) = limits::SEARCH.check(find.chars().count()) {
                return Ok(Err(too_long));
            }
            let likely = self.projects_that_may_have(projects, find).await?;
            candidates.retain(|access| likely.contains(&access.project().id));
        }
        let (mut across, mut refusals, mut searched) = (Across::default(), Vec::new(), 0);
        // One at a time, since an org's searches take turns.
        while (filter.find.is_none() || across.found.len() < ENOUGH)
            && let Some(access) = candidates.get(searched).cloned()
        {
            searched += 1;
            let page = Page { from: None, limit };
            match self.act(&access, Query::Items { filter: filter.clone(), page }).await {
                Ok(Ok(Outcome::Items(listing))) if !listing.shelves.is_empty() => {
                    across.found.push((access, listing));
                }
                Ok(Ok(_)) => {}
                Ok(Err(refusal)) => refusals.push(refusal),
                Err(fault) if fault.is_project_gone() => {}
                Err(fault) => return Err(fault),
            }
        }
        if refusals.len() == searched
            && let Some(refusal) = refusals.pop()
        {
            return Ok(Err(refusal));
        }
        across.unsearched = candidates.split_off(searched);
        across
            .found
            .sort_by_key(|(_, it)| it.ratings.iter().flat_map(|all| all.values().copied()).min());
        Ok(Ok(across))
    }

    async fn projects_that_may_have(
        &self,
        projects: &[Access],
        find: &str,
    ) -> Result<HashSet<ProjectId>, Fault> {
        let mut ranges = Vec::new();
        for (word, sought) in (0..).zip(terms::of_search(find.trim())) {
            let exact = sought.whole().chain(&sought.part).map(|term| (term.clone(), term.clone()));
            let starting =
                sought.prefix.iter().map(|it| (it.clone(), format!("{it}{}", char::MAX)));
            ranges.extend(exact.chain(starting).map(|(from, to)| TermRange { word, from, to }));
        }
        let mut likely = HashSet::new();
        for (access, ids) in by_org(projects) {
            let mut tenant = self.accounts.begin(access).await?;
            likely.extend(tenant.projects_with_words(&ids, &ranges).await?);
            if let Ok(key) = find.trim().parse() {
                likely.extend(tenant.projects_with(&ids, key).await?);
            }
            tenant.commit().await?;
        }
        Ok(likely)
    }
}
