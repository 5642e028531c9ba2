//! One tool call: its session, its project, its command, and its reply.

use std::{ops::ControlFlow, sync::Arc, time::Duration};

use accounts::{Access, Caller, RateLimited};
use lists::{Change, Command, Import, ImportOptions, Query, Refusal, rules::Transfer};
use serde_json::{Map, Value, json};
use tokio_util::sync::CancellationToken;
use tools::{Address, Reply, Request, Tool};
use work::{Call, Fault, Retry, Session, Work};

use crate::{
    admissions::{Admission, Admissions, Key},
    identity::Sender,
    presenter::ToolPresenter,
};

/// An authenticated request.
pub struct Visit {
    pub work: Work,
    pub caller: Caller,
    /// The project of the address; none on `/mcp`.
    pub access: Option<Access>,
    pub sender: Sender,
    pub admitted: Admitted,
    /// It has counted against the rate limits already.
    pub is_paced: bool,
}

pub enum Admitted {
    /// By the database. The admission is to be remembered under this key, if there is one.
    Now(Option<(Admissions, Key)>),
    /// By an earlier request.
    Earlier(Arc<Admission>),
}

/// Why a call got no reply from its tool.
#[derive(Debug, thiserror::Error)]
pub enum Stop {
    #[error(transparent)]
    Fault(#[from] Fault),
    #[error(transparent)]
    Limited(#[from] RateLimited),
}

/// What a tool that acts in a project asks for.
pub enum ProjectRequest {
    Command(Command),
    ImportText { text: String, format: Option<String>, options: ImportOptions },
    Digest { since: String },
    Transfer { transfer: Transfer, to: String },
}

/// A call that is ready for its project.
struct Ready<'a> {
    access: Access,
    session: Session,
    command: Result<Command, Refusal>,
    retry: Option<Retry>,
    presenter: ToolPresenter<'a>,
    /// The same request would lead to the same project, whatever others the caller comes to have.
    is_unambiguous: bool,
}

type Prepared<'a> = ControlFlow<Reply, Box<Ready<'a>>>;

impl Visit {
    pub fn address(&self) -> Address {
        if self.access.is_some() { Address::Project } else { Address::Account }
    }

    pub async fn call(
        &self,
        tool: &Tool,
        arguments: Map<String, Value>,
        cancel: CancellationToken,
    ) -> Result<Reply, Stop> {
        if arguments.contains_key(crate::card::ARGUMENT) {
            return Box::pin(self.call_from_card(tool, arguments)).await;
        }
        // The steps before and after the call are boxed, so that one that waits holds none of them.
        let prepared = Box::pin(self.prepare(tool, arguments)).await?;
        let Ready { access, session, command, retry, presenter, is_unambiguous } = match prepared {
            ControlFlow::Break(reply) => return Ok(reply),
            ControlFlow::Continue(ready) => *ready,
        };
        let is_recalled = matches!(self.admitted, Admitted::Earlier(_));
        let call = Call { access: &access, session: &session, is_recalled, command, retry, cancel };
        let mut said = self.work.call(call, &presenter).await?;
        if let Some(key) = said.unknown_key.filter(|_| self.address() == Address::Account)
            && let Some(project) = Box::pin(self.project_with(key, &session, &access)).await?
        {
            said.reply.point_to(key, project);
        }
        if let (Admitted::Now(Some((admissions, key))), true) = (&self.admitted, is_unambiguous) {
            admissions.put(*key, access, session, self.sender.transport.clone());
        }
        Ok(said.reply)
    }

    /// Finds the session and the project, or gives the reply of a call that has no project.
    async fn prepare(
        &self,
        tool: &Tool,
        arguments: Map<String, Value>,
    ) -> Result<Prepared<'_>, Stop> {
        let asked = tool.read(self.address(), &arguments);
        let retry = self.sender.retry(|| self.fingerprint(tool, arguments));
        let session = match &self.admitted {
            Admitted::Earlier(admission) => admission.session.clone(),
            Admitted::Now(_) => {
                self.sender.session(&self.work, &self.caller, asked.session.as_deref()).await?
            }
        };

        let request = match asked.request {
            Ok(Request::Projects) => {
                return self.without_project(self.projects(&session).await?, &session).await;
            }
            Ok(Request::NewProject { name, org }) => {
                let reply = self.new_project(&session, &name, org.as_deref(), retry).await?;
                return self.without_project(reply, &session).await;
            }
            Err(refusal) if !tool.acts_in_a_project() => {
                return self.without_project(Reply::refusal(&refusal), &session).await;
            }
            Ok(Request::Command(command)) => Ok(ProjectRequest::Command(command)),
            Ok(Request::ImportText { text, format, options }) => {
                Ok(ProjectRequest::ImportText { text, format, options })
            }
            Ok(Request::Digest { since }) => Ok(ProjectRequest::Digest { since }),
            Ok(Request::Transfer { transfer, to }) => Ok(ProjectRequest::Transfer { transfer, to }),
            Err(refusal) => Err(refusal),
        };
        let chosen = self.choose_project(&session, asked.project.as_deref()).await?;
        let is_open_ended = self.address() == Address::Account && asked.project.is_none();
        if let (true, Ok(request)) = (is_open_ended, &request)
            && let Some(reply) = self.in_all_projects(request, chosen.is_ok()).await?
        {
            return self.without_project(reply, &session).await;
        }
        let access = match chosen {
            Ok(access) => access,
            Err(no_project) => {
                let refusal = request.err().unwrap_or(no_project);
                return self.without_project(Reply::refusal(&refusal), &session).await;
            }
        };

        if !self.is_paced {
            self.work.accounts().pace_org(&access)?;
        }
        let is_unambiguous = asked.project.is_none_or(|named| named == access.project().path());
        // What is done apart from the call leaves it only the news to bring.
        let apart = match &request {
            Ok(ProjectRequest::Digest { since }) => {
                self.digest(std::slice::from_ref(&access), since).await?
            }
            Ok(ProjectRequest::Transfer { transfer, to }) => {
                self.transfer(&session, &access, transfer, to).await?
            }
            Ok(ProjectRequest::Command(command)) if is_open_ended => {
                Ok(self.in_other_projects(command, &access).await?)
            }
            _ => Ok(Vec::new()),
        };
        let (command, more) = match apart {
            Ok(more) => (self.command(tool, request, &access).await?, more),
            Err(refusal) => (Err(refusal), Vec::new()),
        };
        let presenter = ToolPresenter {
            address: self.address(),
            public_url: self.work.accounts().public_url(),
            from: match &command {
                Ok(Command::Read(Query::Item { from, .. })) => from.clone(),
                _ => None,
            },
            elsewhere: self.elsewhere(&session, Some(&access)).await?,
            more,
        };
        Ok(ControlFlow::Continue(Box::new(Ready {
            access,
            session,
            command,
            retry,
            presenter,
            is_unambiguous,
        })))
    }

    async fn command(
        &self,
        tool: &Tool,
        request: Result<ProjectRequest, Refusal>,
        access: &Access,
    ) -> Result<Result<Command, Refusal>, Fault> {
        Ok(match (request, access.read_only().filter(|_| !tool.only_reads())) {
            (Ok(ProjectRequest::Command(command)), _) => Ok(command),
            (Ok(ProjectRequest::Digest { .. } | ProjectRequest::Transfer { .. }), _) => {
                Ok(Query::News { wait: Duration::ZERO }.into())
            }
            // Neither mending the arguments nor reading the file would get the caller anywhere.
            (_, Some(reason)) => Err(Refusal::ReadOnly(reason)),
            (Ok(ProjectRequest::ImportText { text, format, options }), None) => {
                let plan = self.work.read_file(text.into_bytes(), format.as_deref()).await?;
                plan.map(|plan| Change::Import(Import { plan, options }).into())
            }
            (Err(refusal), None) => Err(refusal),
        })
    }

    /// The same for two calls that differ only in the order of their arguments.
    fn fingerprint(&self, tool: &Tool, arguments: Map<String, Value>) -> String {
        let project = self.access.as_ref().map(|access| access.project().id);
        let mut call = Value::Array(vec![json!(project), json!(tool.name), arguments.into()]);
        call.sort_all_objects();
        call.to_string()
    }

    async fn without_project(&self, reply: Reply, session: &Session) -> Result<Prepared<'_>, Stop> {
        let elsewhere = self.elsewhere(session, None).await?;
        Ok(ControlFlow::Break(reply.followed_by(self.work.take_rules(session).await?, &elsewhere)))
    }
}
