//! The account's address: which project a call is for, and what goes on in the others.

use accounts::Access;
use lists::{Key, Refusal};
use tools::{Address, Elsewhere, ProjectSummary, Reply, agenda};
use work::{Fault, Retry, Session};

use crate::dispatch::{Admitted, Visit};

pub fn paths(projects: &[Access]) -> Vec<String> {
    projects.iter().map(|access| access.project().path()).collect()
}

impl Visit {
    /// The address's project, or the one named, or the session's last, or the caller's only one.
    pub async fn choose_project(
        &self,
        session: &Session,
        named: Option<&str>,
    ) -> Result<Result<Access, Refusal>, Fault> {
        if let Admitted::Earlier(admission) = &self.admitted {
            return Ok(Ok(admission.access.clone()));
        }
        if let Some(access) = &self.access {
            return Ok(Ok(access.clone()));
        }
        let (accounts, caller) = (self.work.accounts(), &self.caller);
        let last = session.projects.iter().find(|(_, id)| Some(*id) == session.last_project);
        if let (None, Some(&(org, project))) = (named, last)
            && let Some(access) = accounts.access(caller, org, project).await?
        {
            return Ok(Ok(access));
        }
        let found = match named {
            Some(name) => accounts.find_projects(caller, name).await?,
            None => accounts.projects(caller).await?,
        };
        // A project just started, or listed before the id was handed out, has no seat yet.
        let is_last = |access: &&Access| Some(access.project().id) == session.last_project;
        if let Some(last) = found.iter().find(is_last).filter(|_| named.is_none()) {
            return Ok(Ok(last.clone()));
        }
        Ok(match (found.as_slice(), named) {
            ([only], _) => Ok(only.clone()),
            ([], _) if !caller.holds.is_empty() => {
                let reached = paths(&accounts.projects(caller).await?);
                let missing = named.map(|name| tools::no_such_project(name, &reached));
                let missing = missing.unwrap_or_else(|| tools::which_project(&reached));
                let holds = caller
                    .holds
                    .iter()
                    .map(|hold| accounts::Refusal::Held(hold.clone()).to_string());
                Err(Refusal::Invalid(
                    [tools::explain(&missing)]
                        .into_iter()
                        .chain(holds)
                        .collect::<Vec<_>>()
                        .join(" "),
                ))
            }
            ([], Some(name)) => {
                Err(tools::no_such_project(name, &paths(&accounts.projects(caller).await?)))
            }
            (choices, _) => Err(tools::which_project(&paths(choices))),
        })
    }

    pub async fn projects(&self, session: &Session) -> Result<Reply, Fault> {
        let all = self.work.accounts().projects(&self.caller).await?;
        let mut lists = self.work.lists_of(&all).await?;
        let summary = |access: &Access| ProjectSummary {
            path: access.project().path(),
            name: access.project().name.clone(),
            read_only: access.read_only().is_some(),
            current: session.last_project == Some(access.project().id),
            lists: lists.remove(&access.project().id).unwrap_or_default(),
        };
        let now = self.caller.now();
        let today = self.work.today(&all, now.today(), agenda::NAMED / 2).await?;
        let paths = crate::across::paths_by_id(&all);
        let today = |room| agenda::today(&today.groups, &today.messages, &paths, &now, room);
        Ok(tools::projects(today, all.iter().map(summary).collect()))
    }

    pub async fn new_project(
        &self,
        session: &Session,
        name: &str,
        org: Option<&str>,
        retry: Option<Retry>,
    ) -> Result<Reply, Fault> {
        let accounts = self.work.accounts();
        let access =
            match self.work.start_project(&self.caller, Some(session), retry, org, name).await {
                Ok(Some(access)) => access,
                Ok(None) => return Ok(Reply::refusal(&Refusal::KeyReused)),
                Err(accounts::Error::Fault(fault)) => return Err(fault),
                Err(accounts::Error::Refused(refusal)) => {
                    return Ok(Reply::refusal(&Refusal::Invalid(refusal.to_string())));
                }
            };
        self.work.remember_project(session, &access).await?;
        let path = access.project().path();
        Ok(tools::project_started(&path, accounts.public_url(), !session.is_shared()))
    }

    /// The session's projects, other than `here`, in which news waits.
    pub async fn elsewhere(
        &self,
        session: &Session,
        here: Option<&Access>,
    ) -> Result<Vec<Elsewhere>, Fault> {
        if self.address() == Address::Project {
            return Ok(Vec::new());
        }
        let waiting = self.work.elsewhere(&self.caller, session, here).await?.into_iter();
        let pointer = |(access, unread): (Access, work::Unread)| Elsewhere {
            project: access.project().path(),
            messages: unread.messages,
            changes: unread.changes,
        };
        Ok(waiting.map(pointer).collect())
    }

    /// Another project of the caller's that has an item with this key.
    pub async fn project_with(
        &self,
        key: Key,
        session: &Session,
        here: &Access,
    ) -> Result<Option<String>, Fault> {
        let mut others = self.work.accounts().projects(&self.caller).await?;
        others.retain(|access| access.project() != here.project());
        let found = self.work.projects_with(&others, key).await?;
        let found = others.iter().map(Access::project).filter(|it| found.contains(&it.id));
        let used_first = found.min_by_key(|it| session.projects.iter().all(|(_, id)| *id != it.id));
        Ok(used_first.map(|project| project.path()))
    }
}
