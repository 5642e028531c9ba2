//! The calls that reach past one project: a search, a span of time, and a move.

use accounts::Access;
use lists::{Command, Filter, Query, Refusal, Status, rules::Transfer};
use tools::{
    Reply,
    agenda::{self, Matches, Paths},
};
use work::{Fault, Session};

use crate::{
    dispatch::{ProjectRequest, Visit},
    projects::paths,
};

/// Lines of an answer, or why there are none.
type Lines = Result<Result<Vec<String>, Refusal>, Fault>;

pub fn paths_by_id(projects: &[Access]) -> Paths {
    projects.iter().map(|access| (access.project().id, access.project().path())).collect()
}

/// The filter and limit of a listing's first page. A cursor is of one project.
fn filter_of(command: &Command) -> Option<(&Filter, usize)> {
    match command {
        Command::Read(Query::Items { filter, page }) if page.from.is_none() => {
            Some((filter, page.limit))
        }
        _ => None,
    }
}

impl Visit {
    /// The whole answer to a call that names no project, if it is about all of the caller's several.
    /// `has_own` says whether the session is at work in one.
    pub async fn in_all_projects(
        &self,
        request: &ProjectRequest,
        has_own: bool,
    ) -> Result<Option<Reply>, Fault> {
        let filter = match request {
            ProjectRequest::Digest { .. } => None,
            ProjectRequest::Command(command) => {
                let spans = |(filter, _): &(&Filter, usize)| {
                    let is_narrow = filter.find.is_some()
                        || !filter.fields.is_empty()
                        || filter.status.is_some_and(|it| it != Status::Open);
                    filter.since.is_some() || filter.verdict().is_some() || (is_narrow && !has_own)
                };
                let Some(filter) = filter_of(command).filter(spans) else { return Ok(None) };
                Some(filter)
            }
            _ => return Ok(None),
        };
        let all = self.work.accounts().projects(&self.caller).await?;
        if all.len() < 2 {
            return Ok(None);
        }
        let lines = match (filter, request) {
            (Some(filter), _) => self.matches(&all, filter, false).await?,
            (None, ProjectRequest::Digest { since }) => self.digest(&all, since).await?,
            (None, _) => return Ok(None),
        };
        Ok(Some(lines.map_or_else(
            |refusal| Reply::refusal(&refusal),
            |lines| Reply::answer(lines.join("\n")),
        )))
    }

    /// What follows a search of the session's own project.
    pub async fn in_other_projects(
        &self,
        command: &Command,
        own: &Access,
    ) -> Result<Vec<String>, Fault> {
        let Some(filter) = filter_of(command).filter(|(filter, _)| filter.find.is_some()) else {
            return Ok(Vec::new());
        };
        let mut others = self.work.accounts().projects(&self.caller).await?;
        others.retain(|access| access.project() != own.project());
        if others.is_empty() {
            return Ok(Vec::new());
        }
        Ok(self.matches(&others, filter, true).await?.unwrap_or_default())
    }

    async fn matches(
        &self,
        projects: &[Access],
        (filter, limit): (&Filter, usize),
        are_others: bool,
    ) -> Lines {
        Ok(self.work.across(projects, filter, agenda::NAMED).await?.map(|across| {
            let found = across
                .found
                .iter()
                .map(|(access, listing)| (access.project().path(), listing))
                .collect();
            let matches =
                Matches { filter, found, unsearched: paths(&across.unsearched), are_others, limit };
            agenda::matches(matches, &self.caller.now())
        }))
    }

    pub async fn digest(&self, projects: &[Access], since: &str) -> Lines {
        let now = self.caller.now();
        let since = match now.since(since) {
            Ok(since) => since,
            Err(refusal) => return Ok(Err(refusal)),
        };
        let groups = self.work.digest(projects, since, agenda::NAMED).await?;
        let paths = (projects.len() > 1).then(|| paths_by_id(projects));
        Ok(Ok(agenda::digest(&groups, since, paths.as_ref(), &now)))
    }

    pub async fn transfer(
        &self,
        session: &Session,
        from: &Access,
        transfer: &Transfer,
        to: &str,
    ) -> Lines {
        let to = match self.choose_project(session, Some(to)).await? {
            Ok(to) => to,
            Err(refusal) => return Ok(Err(refusal)),
        };
        let moved = self.work.transfer((from, &to), Some(session), transfer).await?;
        Ok(moved.map(|moved| {
            vec![tools::transferred(&moved.keys, moved.subtasks, &to.project().path())]
        }))
    }
}
